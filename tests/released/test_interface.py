"""Names, arguments, flags, exit codes and columns of version 0.1.0. Later versions may only add."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from interface import describe

import qcanon
from qcanon.cli import main
from qcanon.cli.shared import Exit

HERE = Path(__file__).parent
RELEASED = json.loads((HERE / "interface.json").read_text())
ORIGINAL = "corpus/Origin_programs/plain.qasm"
MUTANTS = "corpus/Mutated_programs/Mutants_plain"


def breaches(released, now, place=""):
    """Where `now` lacks or changes something that was released, or requires a new argument."""
    if place.endswith("/multiple") and now is True:
        # A flag may become repeatable.
        return []
    if not isinstance(released, dict):
        return [] if released == now else [f"{place} was {released!r} and is {now!r}"]
    found = [f"{place}/{name} is gone" for name in released if name not in now]
    if released.get("required") is True and "default" in now:
        # An argument may become optional.
        found = [one for one in found if one != f"{place}/required is gone"]
    for name, facts in now.items():
        if name in released:
            found += breaches(released[name], facts, f"{place}/{name}")
        elif place.endswith("/arguments") and facts.get("required"):
            found.append(f"{place}/{name} is new and required")
    return found


def test_names_arguments_defaults_and_flags_stay():
    assert breaches(RELEASED, describe()) == []


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"a": {"default": 1}, "b": {"default": 2}}, []),
        ({"a": {"default": 1}, "b": {"required": True}}, ["/arguments/b is new and required"]),
        ({"a": {"default": 2}}, ["/arguments/a/default was 1 and is 2"]),
        ({}, ["/arguments/a is gone"]),
    ],
)
def test_only_optional_additions_pass(arguments, expected):
    assert breaches({"arguments": {"a": {"default": 1}}}, {"arguments": arguments}) == expected


@pytest.fixture
def run(monkeypatch):
    monkeypatch.chdir(HERE)
    return lambda line: CliRunner().invoke(main, line.split())


@pytest.mark.parametrize(
    ("line", "code"),
    [
        (f"compare {ORIGINAL} {MUTANTS}/add_id.qasm", 0),
        (f"compare {ORIGINAL} {MUTANTS}/add_x.qasm", 1),
        (f"compare {ORIGINAL} {MUTANTS}/broken.qasm", 2),
        (f"compare {ORIGINAL} {MUTANTS}/add_x.qasm --method hash", 3),
        (f"dedup {MUTANTS}/add_x.qasm --original {ORIGINAL}", 0),
        ("dedup corpus", 2),
        (f"hash {MUTANTS}/broken.qasm", 2),
        ("dedup --no-such-flag", 2),
    ],
)
def test_exit_codes_stay(run, line, code):
    assert run(line).exit_code == code


def test_exit_codes_of_signals_stay():
    assert (Exit.INTERRUPTED, Exit.BROKEN_PIPE) == (130, 141)


def header(text):
    return text.splitlines()[0].split(",")


@pytest.mark.parametrize(
    ("line", "released"),
    [
        ("dedup corpus", (HERE / "full.csv").read_text()),
        ("dedup corpus --method tbe --verify -j 1", (HERE / "tbe.csv").read_text()),
        ("stability corpus --seeds 2 -o -", "program,mutant,path,seeds,tbe,hash,detail"),
        (
            f"sample {ORIGINAL} --seeds 1",
            "circuit,arm,seed,value,family,two_qubit_gates,depth,seconds,qiskit,detail",
        ),
    ],
    ids=["dedup", "tbe", "stability", "sample"],
)
def test_columns_stay_and_new_ones_go_at_the_end(run, line, released):
    assert header(run(line).stdout)[: len(header(released))] == header(released)


def test_attributes_of_instances_stay():
    assert qcanon.dedup(HERE / "corpus").summary.mutants == 10
    error = qcanon.QcanonError("io", "text", "file", 1, 2)
    expected = {"code": "io", "message": "text", "path": "file", "line": 1, "column": 2}
    assert expected.items() <= vars(error).items()

"""`report` and `evaluate` keep to the inputs and observed qubits of the run that they read."""

import csv
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

import qcanon
from qcanon.cli import main

HEAD = 'OPENQASM 3;\ninclude "stdgates.inc";\nqubit[2] q;\nbit[2] c;\n'


@pytest.fixture(autouse=True)
def files(write, tmp_path, monkeypatch):
    for name, body in {"a": "", "m/cx": "cx q[0],q[1];", "m/z": "z q[1];"}.items():
        write(f"{HEAD}{body} c = measure q;", f"{name}.qasm")
    monkeypatch.chdir(tmp_path)


def dedup(name="r.csv", **options):
    qcanon.dedup("m", original="a.qasm", **options).write(name)
    return name


def advice(results, **options):
    return {one.mutant: one.advice for one in qcanon.report(results, **options).survivors}


@pytest.mark.parametrize("name", ["r.csv", "r.jsonl", "r.parquet"])
def test_advice_outlives_the_file_of_inputs(write, name):
    inputs = write("01\n+0\n", "in.txt")
    dedup(name, inputs=inputs, observe=1)
    inputs.unlink()
    found = advice(name)
    assert found["cx"].startswith("Start from |01⟩ and count the outcome ")
    assert " on qubit 1. Its probability" in found["cx"]
    assert found["z"] == (
        "Plain counts cannot show it. "
        "Start from |+0⟩ and check the final state of qubit 1, which is off by 1."
    )


def test_advice_without_the_circuits_keeps_to_the_tests():
    dedup(level="outcome", inputs="basis", observe=1)
    Path("m/cx.qasm").unlink()
    assert advice("r.csv") == {
        "cx": "Start from each basis state, and compare the counts on qubit 1."
    }


def test_advice_binds_parameters(write):
    original, mutant = (
        write(f"{HEAD}input float t; rx({angle}) q[0]; c = measure q;") for angle in ("t", "2*t")
    )
    (survivor,) = qcanon.report(qcanon.dedup(mutant, original=original)).survivors
    assert survivor.advice.startswith(f"Bind t = {survivor.witness.parameters['t']!r}. Count")


def test_many_inputs_fit_in_a_cell(write):
    circuit = write('OPENQASM 2.0; include "qelib1.inc"; qreg q[14];')
    labels = [f"{value:014b}" for value in range(10_000)]
    qcanon.dedup(circuit, inputs=labels, method="hash").write("r.csv")
    assert "each of the 10,000 listed inputs" in str(qcanon.report("r.csv"))


def test_report_refuses_other_tests_than_the_run_s():
    dedup(inputs="basis:0-1", observe=1)
    assert advice("r.csv", inputs=("basis", [1, 0])) == advice("r.csv")
    result = CliRunner().invoke(main, ["report", "r.csv", "--observe", "0"])
    assert result.exit_code == 2
    assert "r.csv: has verdicts under --inputs basis:0-1 --observe 1, which do not" in result.stderr
    with pytest.raises(qcanon.QcanonError, match="under neither --inputs nor --observe, which"):
        qcanon.report(dedup(), inputs="basis")


def test_results_without_their_options_take_those_given():
    with open(dedup(inputs="basis", observe=1)) as file, open("cut.csv", "w", newline="") as cut:
        csv.writer(cut).writerows(row[:-1] for row in csv.reader(file))
    assert advice("cut.csv", inputs="basis", observe=1) == advice("r.csv")


def test_results_of_two_questions_are_not_mixed():
    first, second = (Path(dedup(inputs=inputs)).read_text() for inputs in ("basis", "any"))
    Path("r.csv").write_text(first + second)
    with pytest.raises(qcanon.QcanonError, match=r"r.csv:5: mixes a run under --inputs basis with"):
        qcanon.report("r.csv")


def test_the_report_names_each_cause_of_an_unknown(write):
    rows = "p,a,unknown,define it\np,b,unknown,raise --memory\np,c,unknown,raise --memory\n"
    (warning,) = qcanon.report(write(f"program,mutant,verdict,detail\n{rows}", "r.csv")).warnings
    assert warning.endswith("as killable. For 2, raise --memory. For 1, define it.")
    assert "--budget" not in warning


def test_evaluate_needs_labels_for_the_same_tests(write):
    results = dedup(inputs="basis")
    evaluation = qcanon.evaluate(results, labels=dedup("labels.csv", inputs="basis"))
    assert str(evaluation).startswith("Scored at level state under --inputs basis: 2 mutants")
    distances = "program,mutant,{}\na,cx,1.4\na,z,0\n"
    assert (
        qcanon.evaluate(results, labels=write(distances.format("distance"), "d.csv")).mutants == 2
    )
    for runs, labels, message in [
        (results, dedup("plain.csv"), "has labels under neither --inputs nor --observe, but"),
        (results, write(distances.format("state"), "s.csv"), "distances at level state alone"),
        ([results, "plain.csv"], results, "evaluate one at a time"),
    ]:
        with pytest.raises(qcanon.QcanonError, match=message):
            qcanon.evaluate(runs, labels=labels)


TOFFOLI = "ccx q[0],q[1],q[2];"


@pytest.mark.parametrize(
    ("body", "options", "expected"),
    [
        (TOFFOLI, {"level": "unitary"}, r"Start from \|.11⟩ and count .* one shot shows it"),
        (TOFFOLI, {"inputs": "any:0-1"}, r"Start from \|011⟩ and count .* one shot"),
        (TOFFOLI, {"inputs": ["0++", "111"]}, r"Start from \|111⟩ and count"),
        (TOFFOLI, {"inputs": ["0++", "000"]}, r"Start from \|0\+\+⟩ and count"),
        ("cx q[0],q[1];", {"level": "outcome", "inputs": "any"}, r"Start from \|[01]+⟩ and count"),
        # Only a qubit that must start in 0 would let counts show this one.
        ("cx q[0],q[1]; z q[2];", {"inputs": "any:2"}, "Plain counts cannot show it"),
        ("cz q[0],q[1];", {"level": "unitary"}, "Plain counts cannot show it"),
    ],
)
def test_advice_counts_on_a_basis_input_that_the_run_allows(write, body, options, expected):
    head = HEAD.replace("[2]", "[3]")
    original, mutant = write(f"{head}{body} c = measure q;"), write(f"{head}c = measure q;")
    (text,) = advice(qcanon.dedup(mutant, original=original, **options)).values()
    assert re.match(expected, text)


def test_advice_counts_on_a_superposition_if_no_basis_input_will_do(write):
    original, mutant = (write(f"{HEAD}{z} h q[0]; c = measure q;") for z in ("z q[0];", ""))
    (text,) = advice(qcanon.dedup(mutant, original=original, level="unitary")).values()
    assert re.match(r"Start from \|.[-+]⟩ and count", text)

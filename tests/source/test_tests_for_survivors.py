"""`qcanon test -o FILE.py` writes tests of the user's own functions."""

from pathlib import Path

import pytest
from click.testing import CliRunner

import qcanon
from qcanon.cli import main

CHAIN = """
    def chain(size, angle=0.0):
        c = QuantumCircuit(size)
        c.h(0)
        for k in range(1, size):
            c.cx(k - 1, k)
        c.rz(angle, 0)
        return c
"""
WEAK = """
    @pytest.mark.parametrize("size, angle", [(1, 0.0), (2, 0.7), (3, 0.7)])
    def test_width(size, angle): assert lib.chain(size, angle).num_qubits == size
"""


def invoke(*arguments):
    return CliRunner().invoke(main, ["test", *arguments])


def test_the_written_tests_kill_every_survivor(project):
    project(CHAIN, WEAK)
    first = invoke(".", "-o", "test_new.py", "--risk", "1e-8", "--shots", "100000")
    assert first.exit_code == 0 and "Wrote test_new.py." in first.output, first.output
    text = Path("test_new.py").read_text("utf-8")
    assert "from lib import chain\n\n    return chain(2, angle=0.7)" in text
    assert "qcanon" not in text.partition("\n")[2]
    second = invoke(".", "--fail-under", "100")
    assert second.exit_code == 0, second.output

    refused = invoke(".", "-o", "test_new.py")
    assert refused.exit_code == 2 and "holds tests of this run" in refused.output
    assert Path("test_new.py").read_text("utf-8") == text


def test_each_survivor_is_killed_or_listed_once(project):
    source = f"""{CHAIN}
    def extend(c): c.y(0)
    def unused():
        c = QuantumCircuit(1)
        c.x(0)
    """
    project(source, WEAK + "\n    def test_extend(): lib.extend(QuantumCircuit(1))")
    run = qcanon.test("lib.py")
    suite = run.suite(shots=200)
    killed = set().union(*(program.killed for program in suite.programs))
    unkilled = [name for program in suite.programs for name in program.unkilled]
    alive = {one.id: one for one in run.mutants if one.status in ("Survived", "NoCoverage")}
    assert sorted([*killed, *unkilled]) == sorted(alive)

    needs = [alive[name].replacement for one in suite.programs for name in one.shots_needed]
    assert needs == ["c.rz(angle + 0.1, 0)"]
    (out_of_reach,) = (one for one in suite.programs if one.program == "lib.py")
    assert {alive[name].original for name in out_of_reach.obstacles} == {"c.y(0)", "c.x(0)"}


@pytest.mark.parametrize(
    "arguments, message",
    [(["-o", "test_lib.py"], "code of your own"), (["--risk", "5"], "the risk is 5")],
)
def test_what_cannot_be_written_is_refused_before_the_run(project, arguments, message):
    project(CHAIN, "def test_broken(): assert False")
    result = invoke("lib.py", *arguments)
    assert result.exit_code == 2 and message in result.output

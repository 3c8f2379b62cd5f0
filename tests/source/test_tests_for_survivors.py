"""`qcanon test -o FILE.py` writes tests that pass on the original, and kill what they claim."""

from pathlib import Path

import pytest
from click.testing import CliRunner

import qcanon
from qcanon.cli import main

SOURCE = """
    from qiskit import transpile
    from qiskit.circuit import Gate

    def turned(size, angle=0.0):
        c = QuantumCircuit(size)
        c.rx(angle, size - 1)
        return c

    def in_place(circuit, qubit):
        circuit.cry(1.0, 0, qubit)

    class Phase(Gate):
        def __init__(self, angle): super().__init__("phase", 1, [angle])
        def _define(self):
            self.definition = QuantumCircuit(1)
            self.definition.p(self.params[0], 0)

    class Builder:
        def __init__(self, size): self.circuit = QuantumCircuit(size)
        def add(self): self.circuit.ry(2.0, 0)

    def routed():
        c = QuantumCircuit(3)
        c.cx(0, 1); c.cx(1, 2); c.cx(2, 0)  # pragma: no mutate
        c.rx(1.5, 0)
        c.measure_all()
        line = [[0, 1], [1, 0], [1, 2], [2, 1]]
        return {"circuit": transpile(c, coupling_map=line, initial_layout=[2, 0, 1])}
"""
WEAK = """
    def test_all():
        c = QuantumCircuit(2)
        lib.turned(1), lib.in_place(c, c.qubits[1]), lib.Phase(2.0).definition
        lib.Builder(1).add(), lib.routed()
"""


def invoke(*arguments):
    return CliRunner().invoke(main, ["test", ".", "-j1", "--operators", "replace", *arguments])


def test_the_written_tests_kill_every_survivor(project):
    project(SOURCE, WEAK)
    first = invoke("-o", "test_new.py", "--risk", "1e-8")
    assert first.exit_code == 0 and "kill 17 of 17 mutants" in first.output, first.output
    text = Path("test_new.py").read_text("utf-8")
    assert "from lib import turned\n\n    return turned(1, angle=0.7)" in text
    assert "qcanon" not in text.partition("\n")[2]

    second = invoke("-o", "test_new.py")
    assert "17 of 17" in second.output
    assert second.exit_code == 2 and "holds tests of this run" in second.output
    assert Path("test_new.py").read_text("utf-8") == text


def test_each_survivor_is_killed_or_listed_once(project):
    source = """
        def turned(angle):
            c = QuantumCircuit(1)
            c.rz(angle, 0)
            return c
        def unused(c): c.rx(1, 0)
    """
    project(source, "def test_width(): lib.turned(0.7)")
    run = qcanon.test("lib.py", operators="angle", jobs=1)
    texts = {one.id: one.replacement for one in run.mutants}
    suite = run.suite(shots=200)
    killed = set().union(*(program.killed for program in suite.programs))
    unkilled = [name for program in suite.programs for name in program.unkilled]
    assert sorted([*killed, *unkilled]) == sorted(texts) and len(killed) == 2
    needs = [texts[name] for one in suite.programs for name in one.shots_needed]
    assert needs == ["c.rz(angle + 0.1, 0)"]
    assert run.suite(noise="0.01,0.02,0.02").shots > suite.shots


@pytest.mark.parametrize(
    "arguments, message",
    [(["-o", "test_lib.py"], "code of your own"), (["--risk", "5"], "the risk is 5")],
)
def test_what_cannot_be_written_is_refused_before_the_run(project, arguments, message):
    project(SOURCE, "def test_broken(): assert False")
    result = invoke(*arguments)
    assert result.exit_code == 2 and message in result.output

"""Faults that a test kills although the circuit which the core reads stays equivalent."""

import qcanon

SOURCE = """
    import numpy as np
    from qiskit import qasm2
    from qiskit.circuit import Gate

    class WithMatrix(Gate):
        def __init__(self):
            super().__init__("flip", 1, [])
            matrix = QuantumCircuit(1); matrix.x(0)
            self.definition = matrix
        def __array__(self, dtype=None, copy=None):
            return np.array([[0, 1], [1, 0]], dtype=complex)

    def with_matrix():
        c = QuantumCircuit(1); c.append(WithMatrix(), [0])  # pragma: no mutate
        return c

    class Lazy(Gate):
        def __init__(self): super().__init__("lazy", 1, [])
        def _define(self):
            lazy = QuantumCircuit(1); lazy.z(0)
            self.definition = lazy

    class Controlled(Lazy):
        def _define(self):
            controlled = QuantumCircuit(1); controlled.p(0.5, 0)
            self.definition = controlled

    def carrier():
        carried = QuantumCircuit(1); carried.part = QuantumCircuit(1); carried.part.x(0)
        return carried

    def saves():
        saved = QuantumCircuit(1); saved.x(0)
        with open("saved.qasm", "w") as file: qasm2.dump(saved, file)
        return QuantumCircuit(1)
"""
TESTS = """
    import numpy as np
    from qiskit import qasm2
    def flips(circuit): return Statevector(circuit).equiv([0, 1])
    def test_matrix(): assert flips(lib.with_matrix().decompose())
    def test_lazy(): assert Operator(lib.Lazy()).equiv(Pauli("Z"))
    def test_controlled():
        assert Operator(lib.Controlled().control()).equiv(np.diag([1, 1, 1, np.exp(0.5j)]))
    def test_attribute(): assert flips(lib.carrier().part)
    def test_saves():
        lib.saves()
        assert flips(qasm2.load("saved.qasm"))
"""


def test_no_mutant_that_a_test_kills_is_called_equivalent(project):
    project(SOURCE, TESTS)
    run = qcanon.test("lib.py", level="state", cache=None, jobs=1)
    statuses = {one.replacement: one.status for one in run.mutants}
    faults = [
        "matrix.h(0)",
        "lazy.s(0)",
        "controlled.rz(0.5, 0)",
        "carried.part.h(0)",
        "saved.h(0)",
    ]
    assert {fault: statuses[fault] for fault in faults} == dict.fromkeys(faults, "Killed")
    assert statuses["carried.part.y(0)"] == "Ignored"


def test_a_circuit_that_is_kept_just_after_an_import_is_state(project):
    source = """
        KEPT = []
        def build():
            import plugin
            kept = QuantumCircuit(1)
            KEPT.append(kept)
            kept.x(0)
            return kept.compose(kept)
    """
    tests = """
        def test_builds(): lib.build()
        def test_kept():
            if not lib.KEPT: lib.build()
            assert Statevector(lib.KEPT[0]).equiv([0, 1])
    """
    project(source, tests, plugin="")
    statuses = {one.replacement: one.status for one in qcanon.test(".", jobs=1).mutants}
    assert statuses["kept.z(0)"] == statuses["pass"] == "Killed"

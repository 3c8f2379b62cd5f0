"""Which survivors are equivalent. No test here checks a circuit, so only the proofs decide."""

import qcanon

# Each way of building has `cp(0.5, 0, 1)`, which is the same with its qubits exchanged, and
# `cx(0, 1)`, which is not.
BODY = "c.cp(0.5, 0, 1); c.cx(0, 1)"
WAYS = f"""
    import dataclasses, functools, random, threading
    import numpy as np
    from qiskit import qasm2, transpile
    from qiskit.circuit import Gate
    from qiskit.primitives import StatevectorSampler
    KEPT = {{}}

    def nested():
        c = QuantumCircuit(2); {BODY}
        return {{"gates": [c.to_gate()]}}
    def in_place(c, *, unused): {BODY}
    class Holder:
        def __init__(self):
            self.lock, self.rows = threading.Lock(), {{1: 2}}.items()
            self.c = c = QuantumCircuit(2); {BODY}
    class Subclass(QuantumCircuit):
        def __init__(c):
            super().__init__(2); {BODY}
    class Lazy(Gate):
        def __init__(self): super().__init__("lazy", 2, [])
        def _define(self):
            self.definition = c = QuantumCircuit(2); {BODY}
    class WithMatrix(Gate):
        def __init__(self):
            super().__init__("matrix", 2, [])
            self.definition = c = QuantumCircuit(2); {BODY}
        def __array__(self, dtype=None, copy=None): return np.eye(4)
    def with_matrix():
        c = QuantumCircuit(2); c.append(WithMatrix(), [0, 1])  # pragma: no mutate
        return c
    @dataclasses.dataclass
    class Settings:
        size: int
        def build(self):
            c = QuantumCircuit(self.size); {BODY}
            return c
    def drawn():
        c = QuantumCircuit(2); c.rx(np.random.default_rng().random(), 0); {BODY}
        return c
    def sampled():
        c = QuantumCircuit(2); {BODY}; c.measure_all()
        return StatevectorSampler().run([c], shots=5).result()[0].data.meas.get_counts()
    def routed():
        c = QuantumCircuit(2); {BODY}
        return transpile(c, coupling_map=[[0, 1]], initial_layout=[1, 0], basis_gates=["u", "cx"])
    @functools.cache
    def cached():
        c = QuantumCircuit(2); {BODY}
        return c
    def kept():
        KEPT["c"] = c = QuantumCircuit(2); {BODY}
        return QuantumCircuit(1)
    def part():
        c = QuantumCircuit(2); {BODY}
        return c
    def saves_a_part(path): qasm2.dump(part(), path)
"""
CALLS = """
    def test_all(tmp_path):
        lib.nested(), lib.in_place(QuantumCircuit(2), unused=object()), lib.Holder()
        lib.Subclass(), lib.Lazy().definition, lib.with_matrix(), lib.Settings(2).build()
        lib.drawn(), lib.sampled(), lib.routed(), lib.cached(), lib.kept()
        lib.saves_a_part(tmp_path / "part.qasm")
"""


def test_every_way_of_building_has_proofs_and_near_misses(project):
    project(WAYS, CALLS)
    run = qcanon.test("lib.py", operators="exchange", cache=None, jobs=1)
    found = [(one.replacement, one.status, one.reason[:5]) for one in run.mutants]
    pair = [("c.cp(0.5, 1, 0)", "Ignored", "Prove"), ("c.cx(1, 0)", "Survived", "Call ")]
    assert found == pair * 13


def test_what_cannot_be_compared_is_not_called_equivalent(project):
    source = f"""
        from qiskit import qasm2
        ON_IMPORT = c = QuantumCircuit(2); {BODY}
        def yielded():
            c = QuantumCircuit(2); {BODY}
            yield c
        def factory():
            def closure():
                c = QuantumCircuit(2); {BODY}
                return c
            return closure
        def apply(function): return function()
        def saves(path):
            c = QuantumCircuit(2); {BODY}
            qasm2.dump(c, path)
            return QuantumCircuit(1)
        def counted():
            c = QuantumCircuit(2); {BODY}
            return c.size()
    """
    tests = """
        def test_all(tmp_path):
            next(lib.yielded()), lib.apply(lib.factory()), lib.saves(tmp_path / "c"), lib.counted()
    """
    project(source, tests)
    run = qcanon.test("lib.py", operators="exchange", cache=None, jobs=1)
    assert run.count("Survived") == 10
    causes = ["on import", "generator", "closure", "writes", "no circuit leaves"]
    assert all(cause in one.reason for cause, one in zip(causes, run.mutants[::2], strict=True))


HIDDEN = """
    import numpy as np
    from qiskit.circuit import Gate
    def repeated(n):
        c = QuantumCircuit(1)
        for _ in range(n): c.x(0)
        return c
    def turned(size, angle=0.0):
        c = QuantumCircuit(size)
        if size > 1: c.rz(angle, 0)
        return c
    def listed(angles):
        c = QuantumCircuit(1)
        for angle in angles[2:]: pass
        for angle in angles: c.ry(angle, 0)
        return c
    def prepared(state):
        c = QuantumCircuit(1)
        c.rx(np.angle(state[1]), 0)
        return c
    class Repeated(Gate):
        def __init__(self, n):
            super().__init__("repeated", 1, [])
            self.n = n
        def _define(self):
            self.definition = QuantumCircuit(1)
            for _ in range(self.n): self.definition.h(0)
    def started(size, start: QuantumCircuit | None = None):
        c = QuantumCircuit(size)
        c.compose(start or QuantumCircuit(1), inplace=True)
        return c
    def phased(matrix):
        c = QuantumCircuit(1); c.rz(np.angle(matrix[0, 1]), 0)
        return c
    def posed(problem): return QuantumCircuit(1).compose(problem.oracle)
    def _private(c, rounds):
        for _ in range(rounds): c.y(0)
    def public():
        _private(c := QuantumCircuit(1), 2)  # pragma: no mutate
        return c
    def counted():
        c = QuantumCircuit(1); c.id(0); c.rx(0, 0)
        return c, c.size()
    def idle():
        c = QuantumCircuit(1); c.ry(0, 0)
        return c
"""


def test_neighbours_show_what_the_tested_arguments_hide(project):
    tests = """
        import numpy as np, types
        def test_all():
            lib.repeated(2), lib.turned(2), lib.listed([0.0, 0.0]), lib.prepared(np.array([1.0, 0]))
            lib.Repeated(4).definition, lib.counted(), lib.idle(), lib.started(1), lib.public()
            lib.phased(np.array([[0, 1], [1, 0]]))
            lib.posed(types.SimpleNamespace(oracle=QuantumCircuit(1)))
    """
    project(HIDDEN, tests)
    run = qcanon.test("lib.py", operators="remove", cache=None, jobs=1)
    calls = ["repeated(3)", "turned(2, angle=0.7)", "listed([", "prepared(array([", "Repeated(5)"]
    calls += [
        "started(1, start=",
        "phased(",
        "posed(",
        "_private(QuantumCircuit(1), 3)",
        "counted()",
    ]
    for call, one in zip(calls, run.survivors, strict=True):
        assert one.reason.startswith(f"Call {call}"), one.reason
    assert run.mutants[-1].status == "Ignored"


def test_the_level_applies_to_results_and_not_to_parts(project):
    source = """
        def circuit():
            c = QuantumCircuit(1); c.p(0.5, 0)
            return c
        def in_place(c): c.p(0.5, 0)
        def gate():
            c = QuantumCircuit(1); c.p(0.5, 0)
            return c.to_gate()
    """
    project(source, "def test_all(): lib.circuit(), lib.in_place(QuantumCircuit(1)), lib.gate()")
    run = qcanon.test("lib.py", operators="remove,replace", level="state", cache=None, jobs=1)
    ignored = [(one.start[0], one.replacement) for one in run.mutants if one.status == "Ignored"]
    assert ignored == [(5, "pass"), (5, "c.rz(0.5, 0)"), (7, "c.rz(0.5, 0)")]
    assert "global phase" in run.mutants[-1].reason


def test_an_equivalent_mutant_is_run_unless_it_is_skipped(project):
    source = "def build():\n  c = QuantumCircuit(1); c.rz(0.3, 0)\n  return c"
    project(source, "def test_gates(): assert lib.build().count_ops() == {'rz': 1}")
    for skip, status, runs in (False, "Killed", 3), (True, "Ignored", 2):
        run = qcanon.test("lib.py", operators="replace", skip_equivalent=skip, jobs=1)
        assert (run.mutants[-1].status, run.run) == (status, runs)


def test_functions_of_one_name_each_get_their_neighbours(project):
    source = "def build(n):\n  c = QuantumCircuit(1)\n  for _ in range(n): c.x(0)\n  return c"
    project(source, "import other\ndef test_both(): lib.build(2), other.build(2)", other=source)
    run = qcanon.test(".", operators="remove", cache=None, jobs=1)
    assert [one.reason[:14] for one in run.mutants] == ["Call build(3)."] * 2


def test_a_late_call_on_a_long_circuit_counts(project):
    source = "def step(c, k):\n  c.cz(0, 1)\n  c.rz(0.1 * (k == 299), 0)"
    tests = "def test_long():\n  c = QuantumCircuit(2)\n  for k in range(300): lib.step(c, k)"
    project(source, tests)
    run = qcanon.test("lib.py", operators="remove,exchange", cache=None, jobs=1)
    assert [one.status for one in run.mutants] == ["Survived", "Ignored", "Survived"]
    assert run.mutants[-1].reason.startswith("Call step(QuantumCircuit(2), 299). ")

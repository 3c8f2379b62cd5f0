"""Ways in which circuits leave the source, and which of them allow a proof."""

import pytest

import qcanon

SOURCE = """
    import functools, random
    from qiskit.primitives import StatevectorSampler
    KEPT = {}

    def plain():
        c = QuantumCircuit(2); c.cz(0, 1)
        return {"circuits": [c.to_gate()]}

    def in_place(c, *, first):
        c.cz(first, 1)

    class Holder:
        def __init__(self):
            self.c = QuantumCircuit(2); self.c.cz(0, 1)

    def drawn():
        c = QuantumCircuit(2); c.cz(0, 1); random.random()
        return c

    def sampled():
        c = QuantumCircuit(2); c.cz(0, 1); c.measure_all()
        StatevectorSampler(seed=1).run([c], shots=1).result()
        return c

    def counted():
        c = QuantumCircuit(2); c.cz(0, 1)
        return c.num_qubits

    def yielded():
        c = QuantumCircuit(2); c.cz(0, 1)
        yield c

    def for_control():
        c = QuantumCircuit(2); c.cz(0, 1)
        return c

    def unreached(c, plot):
        c.cz(0, 1)
        plot.append(1)

    def no_circuit(plot):
        plot.cz(0, 1)
        QuantumCircuit(1).x(0)  # pragma: no mutate
"""
TESTS = """
    from unittest.mock import Mock
    def test_plain(): lib.plain()
    def test_in_place(): lib.in_place(QuantumCircuit(2), first=0)
    def test_holder(): lib.Holder()
    def test_drawn(): lib.drawn()
    def test_sampled(): lib.sampled()
    def test_counted(): lib.counted()
    def test_yielded(): next(lib.yielded())
    def test_for_control(): lib.for_control().control()
    def test_no_circuit(): lib.no_circuit(Mock())
"""


def test_only_calls_that_can_be_repeated_give_proofs(project):
    project(SOURCE, TESTS)
    run = qcanon.test("lib.py", cache=None, jobs=1)
    exchanged = [one for one in run.mutants if one.operator == "exchange"]
    assert [one.status for one in exchanged] == [*["Ignored"] * 3, *["Survived"] * 5, "NoCoverage"]
    causes = ["random numbers", "runs a circuit", "no circuit leaves", "generator", "controlled"]
    assert all(cause in one.reason for cause, one in zip(causes, exchanged[3:], strict=False))
    assert {one.original for one in run.mutants} == {one.original for one in exchanged}
    assert run.count("Ignored") == 3


BUILT_ONCE = {
    "on import": ("X = QuantumCircuit(1)\nX.x(0)\ndef get(): return X", ""),
    "cached": ("import functools\n@functools.cache\ndef get(): {body}return c", ""),
    "kept": ("K = []\ndef get():\n  if not K: {body}K.append(c)\n  return K[0]", ""),
    "closure": ("def make(q):\n  def get(): {body}return c\n  return get\nget = make(0)", ""),
    "shared fixture": ("def get(): {body}return c", "scope='module'"),
}


@pytest.mark.parametrize("kind", BUILT_ONCE)
def test_a_later_test_kills_what_an_earlier_one_has_built(project, kind):
    source, scope = BUILT_ONCE[kind]
    qubit = "q" if kind == "closure" else "0"
    tests = f"""
        @pytest.fixture({scope})
        def circuit(): return lib.get()
        def test_width(circuit): assert circuit.num_qubits == 1
        def test_flips(circuit): assert Statevector(circuit).equiv([0, 1])
    """
    project(source.format(body=f"c = QuantumCircuit(1); c.x({qubit}); "), tests)
    run = qcanon.test("lib.py", cache=None, jobs=1)
    killed = {
        one.replacement[2:3] or "-"
        for one in run.mutants
        if one.killed_by and one.operator == "replace"
    }
    assert killed == set("zhst")
    removed = next(one for one in run.mutants if one.operator == "remove")
    assert removed.killed_by == "test_lib.py::test_flips"


def test_builders_that_are_cached_or_registered_on_first_use(project):
    source = """
        import importlib
        BUILDERS, LOADED = {}, set()
        def build(name, size=2, mirror=False):
            importlib.import_module(name)
            LOADED.add(name)
            return BUILDERS[name](size)
    """
    plugin = """
        import functools, lib
        START = QuantumCircuit(2); START.cz(1, 0)
        @functools.cache
        def entangler(size):
            c = QuantumCircuit(size); c.cz(0, 1)
            return c
        lib.BUILDERS["plugin"] = lambda size: START.compose(entangler(size))
        def unused(c):
            c.x(0)
            c.y(0)
    """
    project(source, "def test_builds(): lib.build('plugin', 2, True)", plugin=plugin)
    run = qcanon.test(".", cache=None, jobs=1)
    found = {one.replacement: one for one in run.mutants}
    assert [text for text, one in found.items() if one.status == "Ignored"] == ["c.cz(1, 0)"]
    assert found["c.cx(0, 1)"].reason.startswith("Call build('plugin', mirror=True). ")
    assert "runs on import" in found["START.cz(0, 1)"].reason
    assert "plugin.py:12: no test reaches this line or line 13: 24 mutants survive" in str(run)


def test_what_is_returned_beside_a_circuit_counts(project):
    source = "def build():\n  c = QuantumCircuit(1); c.z(0)\n  return c, c.size()"
    project(source, "def test_size(): assert lib.build()[1] == 1")
    run = qcanon.test("lib.py", level="state", cache=None)
    statuses = {one.replacement: one.status for one in run.mutants}
    assert (statuses["pass"], statuses["c.s(0)"], statuses["c.x(0)"]) == (
        "Killed",
        "Ignored",
        "Survived",
    )


def test_run_all_lets_tests_of_structure_kill(project):
    source = "def build():\n  c = QuantumCircuit(1); c.rz(0.3, 0)\n  return c"
    project(source, "def test_gates(): assert lib.build().count_ops() == {'rz': 1}")
    for run_all, status in (False, "Ignored"), (True, "Killed"):
        run = qcanon.test("lib.py", run_all=run_all)
        assert [one.status for one in run.mutants if one.replacement == "c.p(0.3, 0)"] == [status]


def test_calls_as_people_write_them(project, tmp_path):
    source = """
        from qiskit.circuit.library import XGate
        def build(θ=0.5):
            '''<script>é'''
            c = QuantumCircuit(3); é = "é"; c.rx(qubit=0, theta=θ + 1)
            if θ: c.cx(
                0,  # the control
                1, ctrl_state=0)
            [c.h(q) for q in (0, 1)]
            (c
              .swap(*[1, 2]))
            c.append(XGate(), [2])
            c.mcx([0, 1], 2)
            return c
    """
    project(source, "def test_builds(): assert lib.build.__doc__ and lib.build().num_qubits == 3")
    path = tmp_path / "lib.py"
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    run = qcanon.test(tmp_path, cache=None)
    assert run.count("Killed", "NoCoverage") == 0 and "<script>" not in run.html()
    assert {one.replacement for one in run.mutants} >= {
        "c.ry(θ + 1, 0)",
        "c.rx(qubit=0, theta=-(θ + 1))",
        "(c.h(q), c.z(q))[0]",
        "c.mcx([0, 1], 2); c.t(2)",
    }
    assert len({one.original for one in run.mutants}) == 6

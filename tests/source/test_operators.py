"""The mutants that each operator makes, and the code that none may touch."""

import ast
from pathlib import Path

import pytest
import qiskit.circuit.library

import qcanon

FAULTS = [
    ("remove", "qc = qc.compose(other)", "qc = qc"),
    ("remove", "return other.compose(qc)", "return other"),
    ("remove", "other.append(gate, wires)", "pass"),
    ("remove", "qc.append(step)", "pass"),
    ("remove", "majority(qc, a, b)", "pass"),
    ("remove", "[qc.h(k) for k in wires]", "[None for k in wires]"),
    ("remove", "qc.if_test((a, 1), other, wires, [])", "pass"),
    ("loop", "with qc.for_loop(range(n)): pass", "with qc.for_loop(range(n - 1)): pass"),
    ("condition", "with qc.if_test(equal(a, 2)): pass", "with qc.if_test(equal(a, 1)): pass"),
    ("replace", "qc.rx(qubit=0, theta=θ + 1)", "qc.ry(θ + 1, 0)"),
    ("replace", "qc.append(SGate(), [0])", "qc.append(TGate(), [0])"),
    ("add", "qc.mcx([0, 1], 2)", "qc.mcx([0, 1], 2); qc.t(2)"),
    ("add", "return qc.h(0)", "return (qc.h(0), qc.z(0))[0]"),
    ("exchange", "qc.cx(\n    a,  # control\n    b, ctrl_state=0)", "qc.cx(b, a, ctrl_state=0)"),
    ("exchange", "majority(qc, a, b)", "majority(qc, b, a)"),
    ("angle", "qc.rx(θ + 1, 0)", "qc.rx(-(θ + 1), 0)"),
    ("angle", "return RYGate(0.4).control()", "return RYGate(2 * 0.4).control()"),
    ("measure", "qc.reset(a)", "pass"),
    ("measure", "qc.measure(a, b)", "qc.measure(b, a)"),
    ("measure", "with qc.if_test((bits[0], 1)): pass", "with qc.if_test((bits[0], 0)): pass"),
    ("phase", "qc.global_phase += θ", "qc.global_phase = θ"),
    ("phase", "qc = QuantumCircuit(n, global_phase=θ)", "qc = QuantumCircuit(n, global_phase=-θ)"),
    ("inverse", "qc.t(0)", "qc.tdg(0)"),
    ("inverse", "qc.compose(other, inplace=True)", "qc.compose(other.inverse(), inplace=True)"),
    ("inverse", "return other.inverse()", "return other"),
    ("control", "qc.ccx(0, 1, 2, ctrl_state='01')", "qc.ccx(0, 1, 2, ctrl_state='10')"),
    ("control", "return gate.control(2)", "return gate.control(2, ctrl_state=0)"),
    ("option", "qc.compose(other, wires)", "qc.compose(other)"),
    (
        "option",
        "qc.append(QFT(n, do_swaps=False), wires)",
        "qc.append(QFT(n, do_swaps=True), wires)",
    ),
    ("loop", "for k in range(n - 1): qc.h(k)", "for k in range(n): qc.h(k)"),
    ("loop", "for k in range(n // 2): qc.h(k)", "for k in range(n // 2 + 1): qc.h(k)"),
    ("loop", "for k in range(n, 0, -1): qc.h(k)", "for k in range(n, -1, -1): qc.h(k)"),
    ("loop", "for k in wires[1:]: qc.h(k)", "for k in wires[:]: qc.h(k)"),
    (
        "loop",
        "for k, x in enumerate(xs): qc.p(x, k)",
        "for k, x in enumerate([*xs][::-1]): qc.p(x, k)",
    ),
    ("order", "qc.append(gate, [a, b, n])", "qc.append(gate, [b, a, n])"),
    ("order", "qc.append(gate, [a] + wires)", "qc.append(gate, wires + [a])"),
    ("order", "qc.measure(wires, bits)", "qc.measure(wires, [*bits][::-1])"),
    ("order", "qc.initialize(f'{n:03b}')", "qc.initialize(f'{n:03b}'[::-1])"),
    ("index", "qc.cx(wires[a], wires[a + 1])", "qc.cx(wires[a], wires[a + 2])"),
    ("index", "last = n - 1; qc.h(last)", "last = n; qc.h(last)"),
    ("arithmetic", "qc.p(θ / 2 ** (a - b), 0)", "qc.p(θ / 2 ** (a - b + 1), 0)"),
    ("arithmetic", "half = 2 * acos(θ); qc.ry(half, 0)", "half = 2 * asin(θ); qc.ry(half, 0)"),
    ("arithmetic", "qc.u(θ, a, b, 0)", "qc.u(θ, b, a, 0)"),
    ("condition", "if a < n and b: qc.h(0)", "if a <= n and b: qc.h(0)"),
    ("condition", "if n >> a & 1: qc.h(0)", "if not n >> a & 1: qc.h(0)"),
    ("variable", "for k in range(n): qc.cx(k - 1, k)", "for k in range(n): qc.cx(0, k)"),
]
UNTOUCHED = [
    "found = []; found.append(qc)",
    "return np.append(a, b)",
    "page.p('text')",
    "print(qc)",
    "for k in range(n): total += k",
    "product = Operator(other); return product.compose(gate)",
    "qc.h(0)  # pragma: no mutate",
    "assert qc.h(0)",
]
HEAD = (
    "import numpy as np\nfrom somewhere import SGate, TGate\ndef build(qc, a, b, n, θ, wires):\n  "
)


def mutants(text, **options):
    Path("lib.py").write_text(HEAD + text, "utf-8")
    return qcanon.test("lib.py", list=True, **options).mutants


def written(source, one):
    lines = source.split("\n")
    a, b = (
        len("\n".join([*lines[: n - 1], lines[n - 1][: c - 1]])) for n, c in (one.start, one.end)
    )
    assert source[a:b] == one.original
    return source[:a] + one.replacement + source[b:]


@pytest.mark.parametrize(("operator", "right", "wrong"), FAULTS)
def test_each_fault_is_imitated(project, operator, right, wrong):
    found = {written(HEAD + right, one): one.operator for one in mutants(right)}
    assert found.get(HEAD + wrong) == operator
    assert {one.operator for one in mutants(right, operators=operator)} == {operator}


@pytest.mark.parametrize("text", UNTOUCHED)
def test_other_code_is_left_alone(project, text):
    assert {one.start[0] for one in mutants(f"{text}\n  qc.x(0)")} == {5}


def test_every_mutant_of_real_code_is_another_valid_program():
    folder = (
        Path(qiskit.circuit.library.__file__).parents[2] / "synthesis" / "arithmetic" / "adders"
    )
    run = qcanon.test(folder, list=True)
    assert len({one.id for one in run.mutants}) == len(run.mutants) > 500
    for one in run.mutants[::5]:
        source = run.sources[one.file]
        assert ast.dump(ast.parse(written(source, one))) != ast.dump(ast.parse(source))


def test_ids_survive_edits_elsewhere_even_in_their_function(project):
    before = {one.id: one.replacement for one in mutants("qc.h(0)\n  qc.cx(0, 1)")}
    after = {one.id: one.replacement for one in mutants("qc.y(1)\n\n  qc.h( 0 )\n  qc.cx(0, 1)")}
    assert before.items() < after.items()

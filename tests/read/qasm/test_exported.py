"""OpenQASM 3 as Qiskit exports it, against the circuits that it came from."""

from random import Random

import pytest
from qiskit import QuantumCircuit, qasm3
from qiskit.circuit import Parameter, ParameterVector
from qiskit.circuit.classical import expr, types

import oracle
import qcanon
from circuits import LIBRARY, generic_angle, program, random_gates

# Qiskit writes these through other gates in both versions.
NAMED = [name for name in LIBRARY if name not in ("c3x", "c4x", "rc3x")]


def exported(circuit):
    return qasm3.dumps(circuit, disable_constants=True)


@pytest.mark.parametrize("level", oracle.LEVELS)
def test_both_versions_have_one_hash(hash_of, level):
    for seed in range(40):
        text = program(4, random_gates(Random(seed), 4, 8, names=NAMED), range(4))
        assert hash_of(exported(oracle.load(text)), level=level) == hash_of(text, level=level), text


def test_every_gate_keeps_its_operator(compare_texts):
    for name in LIBRARY:
        text = program(5, random_gates(Random(name), 5, 1, generic_angle, [name]))
        other = exported(oracle.load(text))
        assert compare_texts(text, other, level="unitary").verdict == "equivalent", other


@pytest.mark.parametrize("angle", ["p0 * 1.0000000001", "p0 + 1e-10", "-p0", "p0 + pi"])
def test_a_changed_definition_is_not_taken_for_the_library_gate(compare_texts, angle):
    text = program(2, "rzz(1) q[0],q[1];")
    changed = exported(oracle.load(text)).replace("rz(p0)", f"rz({angle})")
    assert compare_texts(text, changed, level="unitary", tolerance=1e-12).verdict == "distinct"


def test_a_constant_in_a_bitwise_condition_keeps_its_width(write):
    circuit = QuantumCircuit(2, 2)
    circuit.h(0)
    circuit.measure(0, 0)
    with circuit.if_test(expr.equal(expr.bit_not(expr.bit_and(circuit.cregs[0], 1)), 2)):
        circuit.x(1)
    circuit.measure(1, 1)
    bell = write(program(2, "h q[0]; cx q[0],q[1];", range(2)))
    for one in (circuit, write(exported(circuit))):
        assert qcanon.compare(one, bell, level="outcome").verdict == "equivalent"


def dynamic(seed, miss=False):
    """A circuit with every kind of control flow, and a plain one with its outcomes."""
    rng, circuit = Random(seed), QuantumCircuit(3, 3)
    register, angles = circuit.cregs[0], [generic_angle(rng) for _ in range(4)]
    plain = f"ry({angles[0]}) q[0]; ry({angles[1]}) q[1];"
    plain += "measure q[0] -> c[0]; measure q[1] -> c[1];"
    circuit.ry(angles[0], 0)
    circuit.ry(angles[1], 1)
    circuit.measure([0, 1], [0, 1])
    limit, case = rng.randrange(4), rng.randrange(4)
    odd = circuit.add_var("odd", expr.bit_xor(circuit.clbits[0], circuit.clbits[1]))
    count = circuit.add_var("count", expr.lift(0, types.Uint(3)))
    with circuit.if_test(expr.logic_or(odd, expr.less(register, limit))) as otherwise:
        circuit.ry(angles[2], 2)
    with otherwise:
        circuit.ry(0.2, 2)
    with circuit.switch(register) as branch:
        with branch(case, 7):
            circuit.ry(angles[3], 2)
        with branch(branch.DEFAULT):
            circuit.ry(0.1, 2)
    with circuit.while_loop(expr.less(count, register)):
        circuit.store(count, expr.add(count, 1))
        circuit.ry(0.3, 2)
    with circuit.for_loop(range(3)):
        circuit.ry(0.05, 2)
        with circuit.if_test((circuit.clbits[0], 1)):
            circuit.break_loop()
    circuit.measure(2, 2)
    for value in range(4):
        angle = angles[2] if value in (1, 2) or value < limit else 0.2
        angle += (angles[3] if value == case else 0.1) + 0.3 * value + (0.05 if value % 2 else 0.15)
        plain += f"if (c == {value}) ry({angle + 0.01 * miss}) q[2];"
    return circuit, program(3, plain + "measure q[2] -> c[2];")


def test_control_flow_is_followed_in_circuits_and_in_their_files(write):
    for seed in range(20):
        circuit, plain = dynamic(seed)
        for source in (circuit, write(exported(circuit))):
            assert qcanon.hash(source).startswith("c2:")
            for text, verdict in ((plain, "equivalent"), (dynamic(seed, True)[1], "distinct")):
                assert qcanon.compare(source, write(text), level="outcome").verdict == verdict


def test_any_value_but_zero_tests_a_bit_for_being_set():
    circuits = [QuantumCircuit(1, 1) for _ in range(3)]
    for circuit, value in zip(circuits, (0, 1, 2), strict=True):
        circuit.measure(0, 0)
        with circuit.if_test((circuit.clbits[0], value)):
            circuit.x(0)
    clear, one, two = map(qcanon.hash, circuits)
    assert two == one != clear


def test_parameters_have_one_hash_in_both_forms(hash_of):
    a, b, circuit = Parameter("a"), Parameter("b"), QuantumCircuit(2)
    circuit.rx(2 * a - b / 4 + 1, 0)
    circuit.crz((a * b).sin(), 0, 1)
    head = 'OPENQASM 3; include "stdgates.inc"; input float a; input float b; qubit[2] q;'
    text = head + "rx(1 - b / 4 + a + a) q[0]; crz(sin(b * a)) q[0], q[1];"
    assert qcanon.hash(circuit) == hash_of(text) != hash_of(text.replace("sin", "cos"))


@pytest.mark.parametrize(
    "parameters",
    [
        ParameterVector("θ", 12),
        [*map(Parameter, ["t", "x", "angle", "a"]), *ParameterVector("t", 1)],
        [Parameter("t_0"), Parameter("t_1")],
    ],
)
def test_parameters_keep_their_names_through_an_export(write, parameters):
    circuit = QuantumCircuit(1)
    for k, parameter in enumerate(parameters):
        circuit.rx((k + 1) * parameter, 0)
    assert qcanon.hash(circuit) == qcanon.hash(write(exported(circuit)))


def test_an_imported_vector_has_the_names_of_its_file(write):
    circuit = QuantumCircuit(1)
    circuit.rx(ParameterVector("θ", 1)[0], 0)
    assert qcanon.hash(qasm3.loads(exported(circuit))) == qcanon.hash(circuit)


def test_no_two_parameters_get_one_name(hash_of):
    text = 'include "stdgates.inc"; input float[64] t; input float[64] t_0; qubit q; rx(#) q;'
    assert hash_of(text.replace("#", "t")) != hash_of(text.replace("#", "t_0"))


@pytest.mark.parametrize("jump", [None, "break_loop", "continue_loop"])
@pytest.mark.parametrize(
    "test",
    [
        lambda c: (c[0], 1),
        lambda c: (c[1], 0),
        lambda c: (c, 2),
        lambda c: expr.logic_and(expr.less(c, 2), expr.logic_not(c[1])),
        lambda c: expr.logic_or(expr.bit_and(c, 2), expr.index(c, 0)),
    ],
)
def test_a_while_loop_has_one_hash_in_both_forms(write, test, jump):
    circuit = QuantumCircuit(2, 2)
    circuit.h(0)
    circuit.measure(0, 0)
    with circuit.while_loop(test(circuit.cregs[0])):
        circuit.h([0, 1])
        circuit.measure([0, 1], [0, 1])
        if jump:
            with circuit.if_test(test(circuit.cregs[0])):
                getattr(circuit, jump)()
            circuit.t(0)
    assert qcanon.hash(circuit) == qcanon.hash(write(exported(circuit)))

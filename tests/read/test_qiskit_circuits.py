"""Qiskit circuits as input: each is read as what it means, and a near miss stays apart."""

import math
import subprocess
import sys

import numpy as np
import pytest
from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister, qasm2, qasm3, transpile
from qiskit.circuit import (
    AnnotatedOperation,
    ControlledGate,
    ControlModifier,
    Gate,
    Instruction,
    InverseModifier,
    Parameter,
    PowerModifier,
    library,
)
from qiskit.circuit.classical import expr
from qiskit.quantum_info import (
    Operator,
    SparseObservable,
    SparsePauliOp,
    Statevector,
    random_clifford,
    random_statevector,
    random_unitary,
)
from qiskit.synthesis import MatrixExponential
from qiskit.transpiler import CouplingMap
from scipy.linalg import block_diag

import qcanon
from qcanon.read.from_qiskit import convert

LEGACY_GATES = {gate.name: gate for gate in qasm2.LEGACY_CUSTOM_INSTRUCTIONS}
A, B = Parameter("a"), Parameter("b")


def holding(gate):
    circuit = QuantumCircuit(gate.num_qubits)
    circuit.append(gate, circuit.qubits)
    return circuit


def as_read(circuit):
    """What the core was given, back in Qiskit. Hashes cannot show how exact that is."""
    result = QuantumCircuit(circuit.num_qubits)
    for name, qubits, angles, _, _ in convert(circuit).ops():
        kind = library.Reset if name == "reset" else LEGACY_GATES[name].constructor
        result.append(kind(*angles), qubits)
    return result


def distance(a, b):
    return np.linalg.norm(a * np.exp(1j * np.angle(np.vdot(a, b))) - b, 2)


def under_control(matrix, count=1, state=None):
    chosen = np.zeros(1 << count)
    chosen[-1 if state is None else state] = 1
    return np.kron(matrix, np.diag(chosen)) + np.kron(np.eye(len(matrix)), np.diag(1 - chosen))


def unitary_hash(circuit):
    return qcanon.hash(circuit, level="unitary")


def custom(name="custom", angle=0.3, phase=0.4):
    body = QuantumCircuit(2, name=name, global_phase=phase)
    body.h(0)
    body.rzz(angle, 0, 1)
    body.swap(0, 1)
    body.csx(1, 0)
    return body.to_gate()


def unitary(qubits, seed=1):
    return library.UnitaryGate(random_unitary(1 << qubits, seed=seed))


def standard_gates():
    gates = library.get_standard_gate_name_mapping().values()
    angles = (0.3, -1.1, 2.5, 0.7)
    return [g.base_class(*angles[: len(g.params)]) for g in gates if isinstance(g, Gate)]


class Misdefined(Gate):
    def __init__(self):
        super().__init__("misdefined", 1, [])
        self.definition = holding(library.RXGate(0.3))

    def __array__(self, dtype=None, copy=None):
        return library.RXGate(0.3 + 1e-7).to_matrix()


class MatrixOnly(Gate):
    def __init__(self, angle):
        super().__init__("matrix_only", 1, [])
        self.angle = angle

    def to_matrix(self):
        return library.RYGate(self.angle).to_matrix()


def mutated():
    gate = library.RZXGate(0.1)
    assert gate.definition is not None
    gate.params = [0.2]
    return gate


NEARLY_CX = library.CXGate().to_matrix() @ library.RZZGate(1e-7).to_matrix()
MODIFIERS = [InverseModifier(), ControlModifier(2, ctrl_state=1), PowerModifier(-2)]
GATES = [
    *(gate for gate in standard_gates() if gate.num_qubits),
    *(unitary(qubits) for qubits in (1, 2, 3, 4)),
    library.UnitaryGate(NEARLY_CX),
    library.UnitaryGate(np.eye(8)[[3, 1, 0, 2, 7, 6, 5, 4]]),
    library.UnitaryGate(block_diag(np.eye(6), library.RXGate(1e-9).to_matrix())),
    library.CXGate(ctrl_state=0),
    library.CCXGate(ctrl_state=1),
    library.CCZGate(ctrl_state=2),
    library.CUGate(0.1, 0.2, 0.3, 0.4, ctrl_state=0),
    *(library.MCXGate(count, ctrl_state=1) for count in (2, 3, 4, 5, 6)),
    library.MCPhaseGate(1e-7, 4),
    library.MCMTGate(library.HGate(), 2, 2),
    library.PermutationGate([2, 0, 3, 1]),
    library.DiagonalGate(np.exp(1j * np.arange(8) ** 2)),
    library.QFTGate(4),
    library.PauliGate("XYZ"),
    library.LinearFunction([[1, 1], [0, 1]]),
    library.HamiltonianGate(SparsePauliOp(["XX", "ZI"]).to_matrix(), 0.4),
    library.PauliEvolutionGate(
        SparsePauliOp(["XXI", "ZIY"], [0.3, 0.9]), 0.7, synthesis=MatrixExponential()
    ),
    library.PauliEvolutionGate(SparsePauliOp(["XYZ", "YXI", "III"], [0.3, 0.9, 2]), 0.7),
    library.PauliEvolutionGate(SparseObservable("1+"), 0.7),
    random_clifford(3, seed=2),
    custom("h"),
    Misdefined(),
    mutated(),
    MatrixOnly(0.2),
    AnnotatedOperation(custom(), MODIFIERS),
    AnnotatedOperation(custom(), PowerModifier(0.3)),
    ControlledGate("liar", 2, [], definition=holding(library.CZGate()), base_gate=library.XGate()),
]


@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
@pytest.mark.parametrize("gate", GATES, ids=lambda gate: gate.name)
def test_a_gate_is_read_as_its_matrix(gate):
    circuit = holding(gate)
    assert distance(Operator(as_read(circuit)).data, Operator(circuit).data) < 1e-12


@pytest.mark.parametrize("gate", standard_gates(), ids=lambda gate: gate.name)
@pytest.mark.parametrize("count", [1, 2])
def test_modifiers_keep_the_phase_of_every_standard_gate(gate, count):
    modified = AnnotatedOperation(gate, [InverseModifier(), ControlModifier(count)])
    expected = under_control(Operator(gate).data.conj().T, count)
    assert distance(Operator(as_read(holding(modified))).data, expected) < 1e-12


@pytest.mark.parametrize(
    ("gate", "count", "state"),
    [
        (custom(), 1, 0),
        (custom(), 2, 2),
        (unitary(1), 2, 1),
        (library.UnitaryGate(NEARLY_CX), 1, 1),
        (library.RXGate(1e-9), 3, 7),
        (library.RYGate(0.3), 7, 5),
        (library.CUGate(0.1, 0.2, 0.3, 0.4), 1, 1),
    ],
)
@pytest.mark.parametrize("annotated", [False, True])
def test_controlled_gates_are_exact(gate, count, state, annotated):
    circuit = holding(gate.control(count, ctrl_state=state, annotated=annotated))
    probe = random_statevector(1 << circuit.num_qubits, seed=3)
    expected = under_control(Operator(gate).data, count, state) @ probe.data
    assert distance(probe.evolve(as_read(circuit)).data, expected) < 1e-12


def test_a_controlled_gate_is_read_with_the_values_bound_to_it():
    gate = custom(angle=A, phase=B).control(1, annotated=False)
    bound = holding(gate).assign_parameters({A: 0.3, B: 0.4})
    assert distance(Operator(as_read(bound)).data, under_control(Operator(custom()).data)) < 1e-12


@pytest.mark.parametrize(
    "amplitudes",
    [random_statevector(8, seed=4).data, [1, 1e-7, 0, 1], [1, 1, 1, 1 + 1e-6, 1, 1, 1, 1]],
)
def test_initialize_gives_its_amplitudes(amplitudes):
    state = np.array(amplitudes) / np.linalg.norm(amplitudes)
    circuit = holding(library.Initialize(state))
    assert [op[0] for op in convert(circuit).ops()].count("reset") == circuit.num_qubits
    assert distance(Statevector(as_read(circuit)).data, state) < 1e-12
    undone = as_read(holding(library.StatePreparation(state).inverse()))
    assert abs(Statevector(state).evolve(undone).data[1:]).max() < 1e-12


def bit_and_qubits():
    circuit = QuantumCircuit(QuantumRegister(3, "q"), ClassicalRegister(2, "c"))
    circuit.h([0, 1])
    circuit.measure([0, 1], [0, 1])
    return circuit


def looping(angle=0.1, bit=0, value=1, target=2):
    circuit = bit_and_qubits()
    with circuit.while_loop((circuit.clbits[bit], value)):
        circuit.rx(angle, target)
        circuit.measure(2, 0)
    return circuit


def breaking(rounds=3, jump="break_loop"):
    circuit = bit_and_qubits()
    with circuit.for_loop(range(rounds)) as index:
        with circuit.if_test((circuit.clbits[0], 1)):
            getattr(circuit, jump)()
        circuit.rx(index, 2)
        circuit.measure(2, 0)
    return circuit


def switching(value=1):
    circuit = bit_and_qubits()
    with circuit.switch(circuit.cregs[0]) as case:
        with case(value):
            circuit.x(2)
        with case(case.DEFAULT):
            circuit.h(2)
    return circuit


def storing(store_first=True, operator=expr.logic_and):
    circuit = bit_and_qubits()
    flag = circuit.add_var("flag", False)
    if store_first:
        circuit.store(flag, operator(*circuit.clbits))
    with circuit.if_test(flag):
        circuit.x(2)
    if not store_first:
        circuit.store(flag, operator(*circuit.clbits))
    return circuit


def rewriting(once=True):
    """A body that writes its own condition is tested once, not before each gate."""
    circuit = bit_and_qubits()
    with circuit.if_test((circuit.clbits[0], 1)):
        circuit.measure(2, 0)
        if once:
            circuit.x(1)
    if not once:
        with circuit.if_test((circuit.clbits[0], 1)):
            circuit.x(1)
    return circuit


class Pulse(Instruction):
    def __init__(self, shape):
        super().__init__("pulse", 1, 0, [])
        self.shape = shape


def wide_evolution(weight):
    return library.PauliEvolutionGate(SparsePauliOp(["X" * 12, "Z" + "I" * 11], [1, weight]))


def bound_late(matrix):
    body = QuantumCircuit(2)
    body.rx(A, 0)
    body.unitary(matrix, [0, 1])
    return holding(body.to_gate().control(1, annotated=False)).assign_parameters([0.3])


def rx(angle):
    return library.RXGate(angle)


NEAR_MISSES = {
    "a custom gate called h": lambda k: [library.HGate(), QuantumCircuit(1, name="h").to_gate()][k],
    "an opaque gate called h": lambda k: [library.HGate(), Gate("h", 1, [])][k],
    "an opaque gate called barrier": lambda k: [library.Barrier(1), Gate("barrier", 1, [])][k],
    "an opaque gate called rx": lambda k: [rx(A), Gate("rx", 1, [A])][k],
    "an open control": lambda k: library.CXGate(ctrl_state=k),
    "an open control, unbound": lambda k: library.CRXGate(A, ctrl_state=k),
    "a tiny rotation in a matrix": lambda k: library.UnitaryGate([library.CXGate(), NEARLY_CX][k]),
    "a matrix under control, bound late": lambda k: bound_late(library.RZZGate(k * 1e-7)),
    "a phase under control": lambda k: custom(phase=k * 1e-6).control(1, annotated=False),
    "an unbound phase under control": lambda k: custom(phase=[A, B][k]).control(1, annotated=True),
    "a matrix in an attribute": lambda k: MatrixOnly(0.2 + k * 1e-6),
    "an attribute of an opaque gate": lambda k: Pulse(["square", "gaussian"][k]),
    "the angle of an opaque gate": lambda k: Gate("g", 1, [0.1 + k * 1e-15]),
    "the inverse of an opaque gate": lambda k: AnnotatedOperation(Gate("g", 1, []), MODIFIERS[:k]),
    "the name of a parameter": lambda k: rx([A, B][k]),
    "a name like a formula": lambda k: rx([A + B, Parameter("a + b")][k]),
    "the last digits of a formula": lambda k: rx(A * (0.1 + k * 1e-12)),
    "the brackets of a formula": lambda k: rx([A / (B * A.sin()), A / B * A.sin()][k]),
    "the brackets of a power": lambda k: rx([(A**B) ** A, A ** (B**A)][k]),
    "the sign of a power": lambda k: rx([(-A) ** B, -(A**B)][k]),
    "a wide evolution": lambda k: wide_evolution(1 + k * 1e-6),
    "a loop's angle": lambda k: looping(angle=0.1 + k * 1e-6),
    "a loop's bit": lambda k: looping(bit=k),
    "a loop's value": lambda k: looping(value=k),
    "a loop's qubit": lambda k: looping(target=1 + k),
    "a loop's rounds": lambda k: breaking(rounds=3 + k),
    "a loop's jump": lambda k: breaking(jump=["break_loop", "continue_loop"][k]),
    "a switch's case": lambda k: switching(1 + k),
    "the place of a store": lambda k: storing(store_first=bool(k)),
    "the value of a store": lambda k: storing(operator=[expr.logic_and, expr.logic_or][k]),
    "a body that writes its condition": lambda k: rewriting(once=bool(k)),
}


@pytest.mark.parametrize("make", NEAR_MISSES.values(), ids=NEAR_MISSES)
def test_near_misses_stay_apart_and_copies_do_not(make):
    first, again, other = (
        unitary_hash(made if isinstance(made, QuantumCircuit) else holding(made))
        for made in (make(0), make(0), make(1))
    )
    assert first == again != other


def test_labels_are_the_same_in_every_process():
    script = """
import qcanon
from qiskit.circuit import Parameter, QuantumCircuit
circuit = QuantumCircuit(2, 2)
circuit.rx(Parameter("b") * Parameter("c") + 2 * Parameter("a") + Parameter("d"), 0)
with circuit.while_loop((circuit.clbits[0], 0)):
    circuit.h([0, 1])
    circuit.measure([0, 1], [0, 1])
print(qcanon.hash(circuit))
"""
    hashes = {subprocess.check_output([sys.executable, "-c", script]) for _ in range(3)}
    assert len(hashes) == 1


def test_a_circuit_has_the_hash_of_its_text(tmp_path):
    path = tmp_path / "circuit.qasm"
    path.write_text(
        'OPENQASM 2.0; include "qelib1.inc"; opaque g(a,b) p; gate mine a,b { h a; crz(0.2) a,b; }'
        "qreg q[2]; qreg r[1]; creg c[2]; mine q[1],r[0]; g(1,1e-7) q[0]; barrier q;"
        "measure q[1]->c[1]; if(c==2) x q[0]; reset q[1]; measure r[0]->c[0];"
    )
    circuit = qasm2.load(path, custom_instructions=qasm2.LEGACY_CUSTOM_INSTRUCTIONS)
    assert unitary_hash(circuit) == unitary_hash(path)


def test_loops_and_boxes_are_unrolled_and_delays_dropped():
    rolled, flat = QuantumCircuit(2), QuantumCircuit(2)
    with rolled.for_loop(range(1, 4)) as index, rolled.box():
        rolled.rx(index / 4, 1)
        rolled.delay(10, 0)
        rolled.cx(1, 0)
    for index in range(1, 4):
        flat.rx(index / 4, 1)
        flat.cx(1, 0)
    assert convert(rolled).ops() == convert(flat).ops()


def test_branches_become_conditions():
    circuit = bit_and_qubits()
    low, high = circuit.clbits
    with circuit.if_test((circuit.cregs[0], 2)) as otherwise:
        circuit.x(2)
    with otherwise:
        circuit.y(2)
    with circuit.if_test(expr.logic_not(high)), circuit.if_test((low, 1)):
        circuit.z(2)
    with circuit.if_test((high, 1)), circuit.if_test((high, 0)):
        circuit.s(2)
    with circuit.if_test((circuit.cregs[0], 4)):
        circuit.t(2)
    assert [(op[0], op[4]) for op in convert(circuit).ops()[4:]] == [
        ("x", ([(0, False), (1, True)], False)),
        ("y", ([(0, False), (1, True)], True)),
        ("z", ([(0, True), (1, False)], False)),
    ]


def tangled():
    circuit = QuantumCircuit(4)
    for k, (control, target) in enumerate([(0, 3), (1, 2), (0, 2), (3, 1), (0, 1), (2, 3)]):
        circuit.ry(0.3 + k, control)
        circuit.cx(control, target)
    circuit.swap(0, 2)
    return circuit


@pytest.mark.parametrize("optimisation", [0, 2])
@pytest.mark.parametrize("seed", range(4))
def test_layouts_are_read_through(optimisation, seed):
    routed = transpile(
        tangled(),
        coupling_map=CouplingMap.from_line(6),
        initial_layout=np.random.default_rng(seed).permutation(6)[:4].tolist(),
        optimization_level=optimisation,
        seed_transpiler=seed,
    )
    padded = np.kron(np.eye(4), Operator(tangled()).data)
    assert distance(Operator(as_read(routed)).data, padded) < 1e-9


@pytest.mark.parametrize("level", ["unitary", "state", "outcome"])
def test_a_routed_circuit_keeps_its_hash_and_measurements(level):
    circuit = tangled().measure_all(inplace=False)
    routed = transpile(
        circuit,
        coupling_map=CouplingMap.from_line(6),
        initial_layout=[5, 0, 3, 1],
        optimization_level=0,
        seed_transpiler=1,
    )
    assert qcanon.hash(routed, level=level) == qcanon.hash(circuit, level=level)


def test_physical_qubits_of_openqasm_3_keep_their_numbers():
    circuit = qasm3.loads('OPENQASM 3.0; include "stdgates.inc"; h $3; cx $3, $1;')
    assert [op[:2] for op in convert(circuit).ops()] == [("h", [3]), ("cx", [3, 1])]


def endless():
    circuit = QuantumCircuit(1)
    with circuit.for_loop(range(10**12)):
        circuit.x(0)
    return circuit


@pytest.mark.parametrize(
    ("circuit", "code", "words"),
    [
        (holding(rx(math.inf)), "invalid", "finite"),
        (holding(library.UnitaryGate(np.ones((2, 2)), check_input=False)), "invalid", "unitary"),
        (holding(Pulse(object())), "invalid", "has no definition"),
        (holding(AnnotatedOperation(library.Initialize(1), MODIFIERS)), "invalid", "only gates"),
        (endless(), "limit", "operations after expansion"),
    ],
)
def test_what_cannot_be_read_is_refused(circuit, code, words):
    with pytest.raises(qcanon.QcanonError, match=words) as caught:
        qcanon.hash(circuit)
    assert caught.value.code == code

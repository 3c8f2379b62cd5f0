"""Instructions that are not what a matrix or a definition says, or that have neither."""

import pytest
from qiskit import QuantumCircuit, transpile
from qiskit.circuit import Instruction, Parameter
from qiskit.circuit.library import PauliEvolutionGate
from qiskit.quantum_info import SparseObservable, SparsePauliOp
from qiskit.synthesis import LieTrotter, QDrift, SuzukiTrotter
from qiskit.transpiler.passes.routing.commuting_2q_gate_routing import FindCommutingPauliEvolutions

import qcanon

MIXED = SparsePauliOp(["XY", "ZI", "IX"], [1, 0.5, 0.25])
COMMUTING = SparsePauliOp(["IZZ", "XXX", "ZIZ"], [1, 0.5, 0.25])


def evolution(operator, time, synthesis=None):
    circuit = QuantumCircuit(operator.num_qubits)
    circuit.append(PauliEvolutionGate(operator, time, synthesis=synthesis), circuit.qubits)
    return circuit


def verdict(a, b):
    return qcanon.compare(a, b, level="unitary").verdict


def twice_as_long(circuit, pauli, time):
    circuit.append(PauliEvolutionGate(SparsePauliOp(pauli), time), circuit.qubits)


@pytest.mark.parametrize(
    ("operator", "time", "synthesis"),
    [
        (MIXED, 0.7, None),
        (MIXED, 0.7, SuzukiTrotter(reps=2)),
        (MIXED, 0.7, QDrift(seed=1)),
        (MIXED, Parameter("t"), None),
        (COMMUTING, 0.7, LieTrotter(atomic_evolution=twice_as_long)),
        (COMMUTING, Parameter("t"), None),
    ],
)
def test_an_evolution_is_what_its_synthesis_builds(operator, time, synthesis):
    circuit = evolution(operator, time, synthesis)
    built = circuit.data[0].operation.definition
    assert verdict(circuit, built) == "equivalent"
    finer = evolution(operator, 1.01 * time, SuzukiTrotter(reps=8))
    assert verdict(circuit, finer) == "distinct"


def test_a_wide_projector_is_not_multiplied_out():
    circuit = evolution(SparseObservable("1" * 12), 0.4)
    plain = transpile(circuit, basis_gates=["cx", "u"], optimization_level=0)
    assert verdict(circuit, plain) == "equivalent"


def test_a_commuting_block_is_its_gates():
    terms = ["IZZ", "ZZI", "ZIZ"]
    circuit, miss = (evolution(SparsePauliOp(terms, [1, 2, k]), Parameter("t")) for k in (3, 4))
    block = FindCommutingPauliEvolutions()(circuit)
    assert (verdict(block, circuit), verdict(block, miss)) == ("equivalent", "distinct")
    # In Qiskit 2.4 the block has no parameters to bind.
    bound = [block.assign_parameters([1])] if block.parameters else []
    for changed in (*bound, QuantumCircuit(3).compose(block, [1, 0, 2])):
        with pytest.raises(qcanon.QcanonError, match="moved or bound"):
            qcanon.hash(changed)


def midway(*names):
    circuit = QuantumCircuit(1, 1)
    circuit.ry(1, 0)
    for name in names:
        if name in ("measure", "reset"):
            circuit.measure(0, 0) if name == "measure" else circuit.reset(0)
        else:
            bits = [0] if name.startswith("measure") else []
            circuit.append(Instruction(name, 1, len(bits), []), [0], bits)
    circuit.ry(2, 0)
    return circuit


@pytest.mark.parametrize(
    ("name", "same"),
    [
        ("measure_2", ["measure"]),
        ("reset_2", ["reset"]),
        ("measure_reset", ["measure", "reset"]),
        ("save_statevector", []),
        *((name, None) for name in ("set_statevector", "measure_x", "save_me", "reset_to_one")),
    ],
)
def test_instructions_of_devices_and_simulators(name, same):
    known = [[], ["measure"], ["reset"], ["measure", "reset"]]
    matching = [one for one in known if qcanon.hash(midway(*one)) == qcanon.hash(midway(name))]
    assert matching == ([] if same is None else [same])

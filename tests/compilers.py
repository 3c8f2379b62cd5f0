"""Random circuits, and what Qiskit makes of them."""

from random import Random

from qiskit import QuantumCircuit, transpile
from qiskit.transpiler import CouplingMap

import oracle
import qcanon
from circuits import generic_angle, program, random_gates

DEVICE = ["cz", "rz", "sx", "x"]
NAMES = ("h", "t", "sx", "ry", "u3", "cx", "cz", "cp", "rzz", "rxx", "swap", "ccx")


def source(seed, width, count, measured=()):
    gates = random_gates(Random(seed), width, count, generic_angle, NAMES)
    return oracle.load(program(width, gates, measured))


def routed(circuit, level, wires=None, seed=1):
    line = CouplingMap.from_line(wires or circuit.num_qubits)
    options = {"basis_gates": DEVICE, "optimization_level": level, "seed_transpiler": seed}
    return transpile(circuit, coupling_map=line, **options)


def layout_of(circuit):
    starts = circuit.layout.initial_index_layout(filter_ancillas=True)
    return qcanon.Layout(starts, circuit.layout.final_index_layout())


def bare(circuit, width=0):
    """The operations alone, as a file would keep them."""
    copy = QuantumCircuit(max(width, circuit.num_qubits), circuit.num_clbits)
    return copy.compose(circuit, range(circuit.num_qubits), range(circuit.num_clbits))


def taken_home(circuit, layout):
    """A routed circuit on the qubits of its source, by plain swaps."""
    names = sorted(range(circuit.num_qubits), key=layout.initial.__getitem__)
    home = QuantumCircuit(circuit.num_qubits).compose(circuit, names)
    ends = [names[wire] for wire in layout.final]
    for qubit, _ in enumerate(ends):
        if (end := ends[qubit]) != qubit:
            home.swap(qubit, end)
            ends = [{qubit: end, end: qubit}.get(at, at) for at in ends]
    return home


def nudged(circuit, rng, angle):
    gates = [at for at, item in enumerate(circuit.data) if item.name not in ("measure", "barrier")]
    at, copy = rng.choice(gates), bare(circuit)
    copy.ry(angle, copy.data[at].qubits[0])
    copy.data.insert(at, copy.data.pop())
    return copy

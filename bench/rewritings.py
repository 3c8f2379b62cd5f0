"""Makes pairs whose second circuit was rewritten with ancillas or with measurements.

Each has a broken twin, which lacks one `cx` or one correction.
"""

import math
import random
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from qiskit import QuantumCircuit, synthesis, transpile

BASIS = ["h", "x", "s", "sdg", "t", "tdg", "rz", "cx"]
CONTROLS = (5, 12, 40)
ADDER_BITS = (4, 10, 24)
WIDTHS = (6, 16, 32)


class Rewriting(NamedTuple):
    """A pair, and the options of `qcanon.compare` under which it is equivalent."""

    kind: str
    name: str
    source: QuantumCircuit
    rewritten: QuantumCircuit
    broken: QuantumCircuit
    options: dict[str, Any]


def lowered(circuit: QuantumCircuit, qubits: int) -> QuantumCircuit:
    """In gates that every checker reads, on one register."""
    plain = QuantumCircuit(qubits)
    gates = transpile(circuit, basis_gates=BASIS, optimization_level=0, qubits_initially_zero=False)
    plain.compose(gates, range(gates.num_qubits), inplace=True)
    return plain


def without(circuit: QuantumCircuit, position: int) -> QuantumCircuit:
    """A copy that lacks one operation."""
    copy = circuit.copy_empty_like()
    for one in (*circuit.data[:position], *circuit.data[position + 1 :]):
        copy.append(one)
    return copy


def static(name: str, a: QuantumCircuit, b: QuantumCircuit, inputs: int | None) -> Rewriting:
    """Qubits from `inputs` on are clean ancillas."""
    qubits = max(a.num_qubits, b.num_qubits)
    a, b = lowered(a, qubits), lowered(b, qubits)
    flips = [at for at, one in enumerate(b.data) if one.name == "cx"]
    if inputs is None:
        broken = without(b, random.Random(name).choice(flips))
        return Rewriting("Whole operators", name, a, b, broken, {"level": "unitary"})
    first = next(at for at in flips if b.find_bit(b.data[at].qubits[0]).index < inputs)
    options = {"level": "unitary", "inputs": ("any", range(inputs))}
    return Rewriting("Clean ancillas", name, a, b, without(b, first), options)


def with_ancillas() -> Iterator[Rewriting]:
    """Qiskit's syntheses of one gate, against each other."""
    for n in CONTROLS:
        ladder = synthesis.synth_mcx_n_dirty_i15(n)
        yield static(f"mcx{n}_1_dirty", ladder, synthesis.synth_mcx_1_dirty_kg24(n), None)
        yield static(f"mcx{n}_n_clean", ladder, synthesis.synth_mcx_n_clean_m15(n), n + 1)
        yield static(f"mcx{n}_2_clean", ladder, synthesis.synth_mcx_2_clean_kg24(n), n + 1)
    for n in ADDER_BITS:
        fourier = synthesis.adder_qft_d00(n, kind="fixed")
        yield static(f"adder{n}_v17", fourier, synthesis.adder_modular_v17(n), None)
        yield static(f"adder{n}_c04", fourier, synthesis.adder_ripple_c04(n, kind="fixed"), 2 * n)
        fourier, ripple = synthesis.adder_qft_d00(n, "half"), synthesis.adder_ripple_v95(n, "half")
        yield static(f"adder{n}_v95", fourier, ripple, 2 * n + 1)


def layers(qubits: int) -> QuantumCircuit:
    """Three layers of Hadamard gates, phases and `cx`."""
    draws, circuit = random.Random(qubits), QuantumCircuit(qubits)
    for _ in range(3):
        order = draws.sample(range(qubits), qubits)
        for qubit in order:
            circuit.h(qubit)
            circuit.p(draws.choice([math.pi / 4, -math.pi / 4, draws.uniform(0.5, 1.5)]), qubit)
        circuit.cx(order[::2], order[1::2])
    return circuit


def by_injection(circuit: QuantumCircuit, qubit: int, spare: int, angle: float) -> None:
    """A phase gate, from a state that is prepared on a spare qubit."""
    circuit.h(spare)
    circuit.p(angle, spare)
    circuit.cx(qubit, spare)
    circuit.measure(spare, 0)
    with circuit.if_test((circuit.clbits[0], 1)):
        circuit.p(2 * angle, qubit)
    circuit.reset(spare)


def by_teleporting(circuit: QuantumCircuit, qubit: int, spare: int, angle: float) -> None:
    """A phase gate, by two steps of the one-way model: onto a spare qubit, and back."""
    for here, there, turn in (qubit, spare, angle), (spare, qubit, 0):
        circuit.h(there)
        circuit.cz(here, there)
        circuit.p(turn, here)
        circuit.h(here)
        circuit.measure(here, 0)
        with circuit.if_test((circuit.clbits[0], 1)):
            circuit.x(there)
        circuit.reset(here)


GADGETS: dict[str, Callable[[QuantumCircuit, int, int, float], None]] = {
    "injected": by_injection,
    "one_way": by_teleporting,
}


def with_measurements() -> Iterator[Rewriting]:
    """Each phase gate as a gadget."""
    for qubits in WIDTHS:
        for name, gadget in GADGETS.items():
            source, rewritten = layers(qubits), QuantumCircuit(qubits + 1, 1)
            for one in source.data:
                wires = [source.find_bit(qubit).index for qubit in one.qubits]
                if one.name == "p":
                    gadget(rewritten, wires[0], qubits, one.params[0])
                else:
                    rewritten.append(one.operation, wires)
            corrections = [at for at, one in enumerate(rewritten.data) if one.name == "if_else"]
            broken = without(rewritten, corrections[len(corrections) // 2])
            options = {"inputs": ("any", range(qubits)), "observe": range(qubits)}
            yield Rewriting(
                "Measured gadgets", f"{name}{qubits}", source, rewritten, broken, options
            )

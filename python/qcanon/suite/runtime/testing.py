"""Loads a circuit, samples it as a test asks, and counts outcomes."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from qiskit import QuantumCircuit, qasm3
from qiskit.circuit import Qubit

from qcanon.suite.runtime.sampler import run

RANDOM = np.random.default_rng()


def load(source: Path | str) -> QuantumCircuit:
    """The circuit under test. Set QCANON_CIRCUIT to test another file, such as a mutant."""
    other = os.environ.get("QCANON_CIRCUIT")
    return parse(Path(other) if other else source)


def parse(source: Path | str) -> QuantumCircuit:
    """The circuit in an OpenQASM file or text."""
    text = source.read_text("utf-8") if isinstance(source, Path) else source
    if "OPENQASM 3" in text:
        return qasm3.loads(text)
    if isinstance(source, Path):
        return QuantumCircuit.from_qasm_file(str(source))
    return QuantumCircuit.from_qasm_str(text)


def split(circuit: QuantumCircuit) -> tuple[QuantumCircuit, dict[int, int]]:
    """A circuit without its final measurements, and the qubit that each of their bits shows."""
    kept, readout, used = [], {}, set()
    # Where each qubit ends up, for as long as nothing but swaps is done to it.
    ends: dict[Qubit, int | None] = {qubit: at for at, qubit in enumerate(circuit.qubits)}
    for step in reversed(circuit.data):
        end = ends[step.qubits[0]] if step.qubits else None
        if step.name == "measure" and end is not None and step.clbits[0] not in used:
            readout[circuit.find_bit(step.clbits[0]).index] = end
        elif step.name == "swap":
            ends[step.qubits[0]], ends[step.qubits[1]] = ends[step.qubits[1]], end
            kept.append(step)
        elif step.name not in ("barrier", "delay"):
            ends.update(dict.fromkeys(step.qubits))
            kept.append(step)
        used.update(step.clbits)
    body = circuit.copy_empty_like()
    for step in reversed(kept):
        body.append(step)
    return body, readout


def sample(
    circuit: QuantumCircuit,
    start: str,
    shots: int,
    basis: str | None = None,
    bits: Sequence[int] | None = None,
    parameters: Mapping[str, float] | None = None,
) -> Counter[str]:
    """Runs a circuit from a product state, and counts its outcomes.

    Without a basis, an outcome is the circuit's own `bits`, by default all. With one, its final
    measurements are taken off, and an outcome is `bits` and then each qubit whose letter is not I.
    Every string has its highest qubit or bit first.
    """
    values = {one: (parameters or {}).get(one.name, 0.0) for one in circuit.parameters}
    body, readout = split(circuit.assign_parameters(values))
    whole = body.copy_empty_like()
    whole.add_bits([Qubit() for _ in range(len(start) - body.num_qubits)])
    gates = {"0": "", "1": "x", "+": "h", "-": "x h", "r": "h s", "l": "h sdg"}
    for qubit, letter in enumerate(reversed(start)):
        for gate in gates[letter].split():
            getattr(whole, gate)(qubit)
    for step in body.data:
        whole.append(step)
    measured = [qubit for qubit, letter in enumerate(reversed(basis or "")) if letter != "I"]
    for qubit, letter in enumerate(reversed(basis or "")):
        for gate in {"X": ["h"], "Y": ["sdg", "h"]}.get(letter, []):
            getattr(whole, gate)(qubit)

    if bits is None:
        bits = range(0 if basis else circuit.num_clbits)
    shown = {} if basis else readout
    counts: Counter[str] = Counter()
    for (early, qubits), n in run(whole, shots, RANDOM).items():
        digits = [qubits >> qubit & 1 for qubit in measured]
        digits += [qubits >> shown[bit] & 1 if bit in shown else early >> bit & 1 for bit in bits]
        counts["".join(map(str, reversed(digits)))] += n
    return counts


def among(counts: Counter[str], outcomes: str) -> int:
    """The shots that gave one of these outcomes."""
    return sum(counts[outcome] for outcome in outcomes.split())


def odd(counts: Counter[str], digits: str) -> int:
    """The shots with an odd number of ones in the digits that are marked with a *."""
    marked = [at for at, mark in enumerate(digits) if mark == "*"]
    return sum(n for outcome, n in counts.items() if sum(int(outcome[at]) for at in marked) % 2)


def within(counts: Counter[str], outcomes: str) -> int:
    """The shots in a large set, which is written as a hexadecimal number with a bit an outcome."""
    bitmap = int(outcomes, 16)
    return sum(n for outcome, n in counts.items() if bitmap >> int(outcome, 2) & 1)

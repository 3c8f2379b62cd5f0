"""Loads a circuit, samples it as a test asks, and counts outcomes."""

import base64
import io
import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from qiskit import QuantumCircuit, qasm3, qpy
from qiskit.circuit import Qubit

from qcanon.suite.runtime.running import run
from qcanon.suite.runtime.splitting import split

# Give it a seed to make the tests repeatable.
RANDOM = np.random.default_rng()


def load(source: Path | str | bytes) -> QuantumCircuit:
    """The circuit under test. Set QCANON_CIRCUIT to test another file, such as a mutant."""
    other = os.environ.get("QCANON_CIRCUIT")
    return parse(Path(other) if other else source)


def parse(source: Path | str | bytes) -> QuantumCircuit:
    """The circuit in a file, in OpenQASM text, or in the base 64 bytes of QPY."""
    if isinstance(source, bytes) or (isinstance(source, Path) and source.suffix.lower() == ".qpy"):
        packed = base64.b64decode(source) if isinstance(source, bytes) else source.read_bytes()
        circuit = qpy.load(io.BytesIO(packed))[0]
        if circuit.layout is not None:
            raise ValueError("a routed circuit has moved its qubits; save it as OpenQASM")
        return circuit
    text = source.read_text("utf-8") if isinstance(source, Path) else source
    if "OPENQASM 3" in text:
        return qasm3.loads(text)
    if isinstance(source, Path):
        return QuantumCircuit.from_qasm_file(str(source))
    return QuantumCircuit.from_qasm_str(text)


def value_for(name: str, parameters: Mapping[str, float]) -> float:
    """A parameter's value. Qiskit exports θ[0] as _θ_0_, and a reserved name such as t as t_0."""
    names = name, re.sub(r"^_(.*)_(\d+)_$", r"\1[\2]", name), re.sub(r"_\d+$", "", name)
    return next((parameters[one] for one in names if one in parameters), 0.0)


def sample(
    circuit: QuantumCircuit,
    start: str,
    shots: int,
    basis: str = "",
    bits: Sequence[int] = (),
    parameters: Mapping[str, float] | None = None,
    perform: bool = False,
) -> Counter[str]:
    """Runs a circuit from a product state, and counts its outcomes.

    Without a basis, an outcome is the circuit's own `bits`. With one, its final measurements are
    taken off unless it is to `perform` them, and an outcome is `bits` and then each qubit whose
    letter is X, Y or Z. If some have the letter =, a first digit says whether any of those changed.
    Every string has its highest qubit or bit first.
    """
    body, readout = split(circuit)
    values = {one: value_for(one.name, parameters or {}) for one in body.parameters}
    body = body.assign_parameters(values)
    if perform:
        for bit, qubit in readout.items():
            body.measure(qubit, bit)
    shown = {} if basis else readout
    used = {body.find_bit(qubit).index for step in body.data for qubit in step.qubits}
    start, basis = start[::-1], basis[::-1]
    measured = [qubit for qubit, letter in enumerate(basis) if letter in "XYZ"]
    watched = [qubit for qubit, letter in enumerate(basis) if letter == "=" and qubit in used]

    whole = body.copy_empty_like()
    whole.add_bits([Qubit() for _ in range(len(start) - body.num_qubits)])
    preparing = {"1": "x", "+": "h", "-": "x h", "r": "h s", "l": "h sdg"}
    for qubit in sorted(used.union(measured, shown.values()).intersection(range(len(start)))):
        for gate in preparing.get(start[qubit], "").split():
            getattr(whole, gate)(qubit)
    for step in body.data:
        whole.append(step)
    turning = dict.fromkeys("X+-", "h") | dict.fromkeys("Yrl", "sdg h")
    for qubit in measured + watched:
        for gate in turning.get((start if qubit in watched else basis)[qubit], "").split():
            getattr(whole, gate)(qubit)

    counts: Counter[str] = Counter()
    for (early, qubits), n in run(whole, shots, RANDOM).items():
        digits = [qubits >> qubit & 1 for qubit in measured]
        digits += [qubits >> shown[bit] & 1 if bit in shown else early >> bit & 1 for bit in bits]
        if "=" in basis:
            digits.append(int(any(qubits >> at & 1 != (start[at] in "1-l") for at in watched)))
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

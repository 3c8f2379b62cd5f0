"""OpenQASM as a Qiskit circuit, for the transpiler.

TBE compares text, so Qiskit's own reading is preferred: it keeps registers and barriers. Where
Qiskit cannot read a file, or reads another circuit, the core's operations take its place.
"""

from __future__ import annotations

import contextlib
import io
import os
import re

from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister, qasm2, qasm3
from qiskit.circuit import Measure, Reset
from qiskit.circuit.classical import expr

from qcanon import _core
from qcanon.errors import QcanonError
from qcanon.read import limits
from qcanon.read.from_qiskit import convert
from qcanon.read.from_qiskit.library import CLASSES

# Qiskit's importer approximates modifiers, and keeps loops that OpenQASM 2 text cannot hold.
_BEYOND_THE_IMPORTER = re.compile(r"@|\bfor\b")
_KINDS = {**CLASSES, "measure": Measure, "reset": Reset}


def from_qasm2(text: str, folder: str) -> QuantumCircuit:
    """With the settings of `QuantumCircuit.from_qasm_file`."""
    try:
        return qasm2.loads(
            text,
            include_path=(*([folder] if os.path.isdir(folder) else []), *qasm2.LEGACY_INCLUDE_PATH),
            custom_instructions=qasm2.LEGACY_CUSTOM_INSTRUCTIONS,
            custom_classical=qasm2.LEGACY_CUSTOM_CLASSICAL,
        )
    except qasm2.QASM2ParseError:
        return _rebuilt(_core.parse(text, folder))


def from_qasm3(text: str, folder: str) -> QuantumCircuit:
    """By Qiskit's importer, if what it reads has the core's hash."""
    circuit = _core.parse(text, folder)
    if len(text) <= limits.TREE_BYTES.most and not _BEYOND_THE_IMPORTER.search(text):
        # The importer raises all kinds of exception, and prints some first.
        with contextlib.suppress(Exception), contextlib.redirect_stderr(io.StringIO()):
            imported = qasm3.loads(text)
            if is_same(imported, circuit):
                return imported
    return _rebuilt(circuit)


def is_same(loaded: QuantumCircuit, circuit: _core.Circuit) -> bool:
    """Whether what Qiskit has read has the hash of what the core has."""
    options = _core.Options("unitary", False, "keep", 1e-10)
    first, second = (_core.Canonical(one, options).hash() for one in (convert(loaded), circuit))
    return first == second


def _rebuilt(circuit: _core.Circuit) -> QuantumCircuit:
    bits = ClassicalRegister(circuit.bits, "c")
    result = QuantumCircuit(QuantumRegister(circuit.qubits, "q"), *([bits] if bits.size else []))
    for name, qubits, angles, written, condition in circuit.ops():
        if name not in _KINDS:
            what = name.removeprefix("opaque:")[:60]
            raise QcanonError("invalid", f"'{what}' cannot be given to the transpiler; remove it")
        with result.if_test(_test(bits, *condition)) if condition else contextlib.nullcontext():
            result.append(_KINDS[name](*angles), qubits, written)
    return result


def _test(bits: ClassicalRegister, wanted: _core._Bits, negated: bool) -> object:
    if len(wanted) == bits.size and not negated:
        return bits, sum(value << bit for bit, value in wanted)
    test, *others = (expr.equal(bits[bit], value) for bit, value in wanted)
    for other in others:
        test = expr.logic_and(test, other)
    return expr.logic_not(test) if negated else test

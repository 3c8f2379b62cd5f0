"""OpenQASM 3 as a Qiskit circuit, by Qiskit's importer with its gaps and approximations mended."""

from __future__ import annotations

from qiskit import QuantumCircuit

from qcanon.read import limits
from qcanon.read.from_qasm3.statements import Importer
from qcanon.read.from_qasm3.syntax import parse


def read_qasm3(text: str, folder: str | None) -> QuantumCircuit:
    """The circuit of a program. `folder` holds what it includes, if it lies in one.

    Raises:
        QcanonError: With its line, if the program is malformed, unsupported or over a limit.
    """
    try:
        return Importer(folder, len(text)).convert(parse(text)).circuit
    except RecursionError:
        raise limits.NESTING.refusal() from None

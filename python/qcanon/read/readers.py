"""The formats that the core leaves to Python. Qiskit is imported only when one needs it."""

from __future__ import annotations

import io
import os
from typing import TYPE_CHECKING

from qcanon import _core
from qcanon.errors import QcanonError
from qcanon.read.from_script import read_script
from qcanon.read.text import decode, is_qasm3, is_script

if TYPE_CHECKING:
    from qiskit import QuantumCircuit


def _read_qasm3(text: str, folder: str | None) -> QuantumCircuit:
    from qcanon.read.from_qasm3 import read_qasm3

    return read_qasm3(text, folder)


def _read_qpy(content: bytes) -> QuantumCircuit:
    from qiskit import qpy

    try:
        circuits = qpy.load(io.BytesIO(content))
    except Exception as error:
        raise QcanonError("syntax", f"cannot be read as QPY: {error}") from error
    if len(circuits) != 1:
        raise QcanonError("invalid", f"holds {len(circuits)} circuits; save one to a file")
    return circuits[0]


def load_qiskit(content: bytes, folder: str) -> QuantumCircuit:
    """A file of any format as Qiskit's own circuit. `folder` is searched for what it includes."""
    from qiskit import qasm2

    if content.startswith(b"QISKIT"):
        return _read_qpy(content)
    text = decode(content)
    if is_qasm3(text):
        return _read_qasm3(text, folder if os.path.isdir(folder or ".") else None)
    if is_script(content):
        return read_script(text).to_qiskit()
    # These are the settings of `QuantumCircuit.from_qasm_file`.
    return qasm2.loads(
        text,
        include_path=(*([folder] if os.path.isdir(folder) else []), *qasm2.LEGACY_INCLUDE_PATH),
        custom_instructions=qasm2.LEGACY_CUSTOM_INSTRUCTIONS,
        custom_classical=qasm2.LEGACY_CUSTOM_CLASSICAL,
    )


def read_foreign(format: str, path: str, content: bytes) -> _core.Circuit:
    """Reads a file that is not OpenQASM 2. `format` is `qasm3`, `qpy` or `script`."""
    if format == "script":
        return read_script(decode(content)).to_core()

    from qcanon.read.from_qiskit import convert

    if format == "qpy":
        return convert(_read_qpy(content))
    folder = os.path.dirname(path) if os.path.isfile(path) else None
    return convert(_read_qasm3(decode(content), folder))

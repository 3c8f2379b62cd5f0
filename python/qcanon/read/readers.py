"""The formats that the core leaves to Python. Qiskit is imported only when one needs it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from qcanon import _core
from qcanon.read.from_script import read_script
from qcanon.read.qpy import read_qpy
from qcanon.read.text import decode

if TYPE_CHECKING:
    from qiskit import QuantumCircuit


def load_qiskit(content: bytes, folder: str) -> QuantumCircuit:
    """A file of any format as Qiskit's own circuit. `folder` is searched for what it includes."""
    from qcanon.read import to_qiskit

    match _core.format_of(content):
        case "qpy":
            return read_qpy(content)
        case "script":
            return read_script(decode(content)).to_qiskit()
        case "qasm3":
            return to_qiskit.from_qasm3(decode(content), folder)
    return to_qiskit.from_qasm2(decode(content), folder)


def read_foreign(format: str, path: str, content: bytes, on_device: bool = False) -> _core.Circuit:
    """Reads a file that is not OpenQASM. `format` is `qpy` or `script`."""
    if format == "script":
        return read_script(decode(content)).to_core()

    from qcanon.read.from_qiskit import convert

    return convert(read_qpy(content), on_device=on_device)

"""The formats that the core leaves to Qiskit, which is imported only when one turns up."""

from __future__ import annotations

import codecs
import contextlib
import io
import os
import re
import threading
from typing import TYPE_CHECKING

from qcanon import _core
from qcanon.errors import QcanonError

if TYPE_CHECKING:
    from qiskit import QuantumCircuit

# The core calls from many threads, and the OpenQASM 3 parser shares its caches between calls.
_LOCK = threading.Lock()
# The parser writes "L3:C7: ..." and the importer "3,7: ...". Both count columns from 0.
_POSITION = re.compile(r"L?(\d+)(?:,|:C)(\d+): (.*)", re.DOTALL)
# How the core, too, knows OpenQASM 3, whose version line is optional.
_VERSION_3 = re.compile(
    r'(?:\s|//.*\n)*(?:/\*|OPENQASM\s+3|include\s*"stdgates\.inc"|(?:qubit|bit|input|const)\b)'
)


def _qasm3_error(error: BaseException) -> QcanonError:
    code = "invalid" if type(error).__name__ == "QASM3ImporterError" else "syntax"
    message = str(getattr(error, "message", None) or error)
    if found := _POSITION.match(message):
        return QcanonError(code, found[3], None, int(found[1]), int(found[2]) + 1)
    cause = error.__cause__
    for suspect in (cause, *getattr(cause, "args", ())):
        if token := getattr(suspect, "offendingToken", None):
            message = f"unexpected '{token.text}' in OpenQASM 3"
            return QcanonError(code, message, None, token.line, token.column + 1)
    return QcanonError(code, f"cannot be read as OpenQASM 3: {message or type(error).__name__}")


def _read_qasm3(content: bytes) -> QuantumCircuit:
    from qiskit import qasm3

    try:
        # The parser prints each fault before it raises it.
        with contextlib.redirect_stderr(io.StringIO()):
            return qasm3.loads(content.decode(errors="replace"))
    except Exception as error:
        raise _qasm3_error(error) from error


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
    utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = content.decode("utf-16" if utf16 else "utf-8-sig", errors="replace")
    if _VERSION_3.match(text):
        return _read_qasm3(text.encode())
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
        message = "Python scripts are not read; save the circuit as OpenQASM or QPY"
        raise QcanonError("invalid", message, path)
    with _LOCK:
        from qcanon.from_qiskit import convert

        return convert({"qasm3": _read_qasm3, "qpy": _read_qpy}[format](content))

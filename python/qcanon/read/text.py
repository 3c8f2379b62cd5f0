"""Program text as people save it, and which language it is in."""

from __future__ import annotations

import codecs
import re

# How the core, too, knows OpenQASM 3, whose version line is optional.
_VERSION_3 = re.compile(
    r'(?:\s|//.*\n)*(?:/\*|OPENQASM\s+3|include\s*"stdgates\.inc"|(?:qubit|bit|input|const)\b)'
)
_IMPORTS_QISKIT = re.compile(r"^(?:from|import)[ \t][\w \t,]*\bqiskit\b", re.MULTILINE)


def decode(content: bytes) -> str:
    """UTF-8 or UTF-16, with or without a byte-order mark. Only comments may hold other bytes."""
    encoding = "utf-8-sig"
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    elif content[1:4:2] == b"\0\0":
        encoding = "utf-16-le"
    elif content[0:4:2] == b"\0\0":
        encoding = "utf-16-be"
    return content.decode(encoding, errors="replace")


def is_qasm3(text: str) -> bool:
    """Whether the text is OpenQASM 3: by its version line or, where it has none, how it opens."""
    return _VERSION_3.match(text) is not None


def is_script(content: bytes) -> bool:
    """Whether a file whose name is not known is a Qiskit script."""
    if content.startswith(b"QISKIT"):
        return False
    text = decode(content)
    return _IMPORTS_QISKIT.search(text) is not None and not is_qasm3(text)

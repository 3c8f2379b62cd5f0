"""Bytes to text, for every file that Python reads, and which language a program is in."""

from __future__ import annotations

import io
import json
import re

# The version line of OpenQASM 3 is optional. The core recognises the language by the same signs.
_VERSION_3 = re.compile(
    r'(?:\s|//.*\n)*(?:/\*|OPENQASM\s+3|include\s*"stdgates\.inc"|(?:qubit|bit|input|const)\b)'
)
_IMPORTS_QISKIT = re.compile(r"^(?:from|import)[ \t][\w \t,]*\bqiskit\b", re.MULTILINE)


def open_text(content: bytes, *fallbacks: str) -> io.TextIOWrapper:
    """The lines of UTF-8 or UTF-16, with or without a byte-order mark, and with their own endings.

    What is not valid UTF-8 is read in the first of the `fallbacks` that fits. Without any, invalid
    bytes become U+FFFD, which a program can hold in its comments.

    The encoding follows from fixed rules. A statistical detector will not do: on short files it
    takes valid UTF-8, such as a name with `π` or `±`, for another encoding.
    """
    encoding: str = json.detect_encoding(content)
    if fallbacks and encoding.startswith("utf-8"):
        encoding = next((one for one in (encoding, *fallbacks) if _fits(content, one)), encoding)
    errors = "strict" if fallbacks else "replace"
    return io.TextIOWrapper(io.BytesIO(content), encoding, errors, newline="")


def _fits(content: bytes, encoding: str) -> bool:
    try:
        content.decode(encoding)
    except UnicodeDecodeError:
        return False
    return True


def decode(content: bytes) -> str:
    """The whole text of a program, or of another file in which only comments hold stray bytes."""
    return open_text(content).read()


def is_qasm3(text: str) -> bool:
    """Whether the text is OpenQASM 3: by its version line or, where it has none, how it opens."""
    return _VERSION_3.match(text) is not None


def is_script(content: bytes) -> bool:
    """Whether a file whose name is not known is a Qiskit script."""
    if content.startswith(b"QISKIT"):
        return False
    text = decode(content)
    return _IMPORTS_QISKIT.search(text) is not None and not is_qasm3(text)

"""Bytes to text, for every file that Python reads, and which language a program is in."""

from __future__ import annotations

import io
import json

from qcanon import _core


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
    """Whether the core takes the text for OpenQASM 3."""
    return _core.format_of(text.encode(errors="replace")) == "qasm3"

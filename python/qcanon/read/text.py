"""Bytes to text, for every file that Python reads, and which language a program is in."""

from __future__ import annotations

import codecs
import io
import json

from qcanon import _core


def _as_windows_text(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("qcanon.windows", _as_windows_text)


def open_text(content: bytes) -> io.TextIOWrapper:
    """The lines of UTF-8 or UTF-16, with or without a byte-order mark, and with their own endings.

    Bytes that are neither are Windows-1252, as spreadsheets save it. A statistical detector will
    not do: on short files it takes valid UTF-8, such as a name with `π`, for another encoding.
    """
    encoding: str = json.detect_encoding(content)
    return io.TextIOWrapper(io.BytesIO(content), encoding, "qcanon.windows", newline="")


def decode(content: bytes) -> str:
    """The whole text of a file."""
    return open_text(content).read()


def is_qasm3(text: str) -> bool:
    """Whether the core takes the text for OpenQASM 3."""
    return _core.format_of(text.encode(errors="replace")) == "qasm3"

"""Where a suite may be written. A test file is replaced only while it is as qcanon wrote it."""

from __future__ import annotations

import os
from pathlib import Path

import xxhash

from qcanon.errors import QcanonError


def sealed(text: bytes) -> bytes:
    """A test file's text, with a last line by which any change to it can be seen."""
    digest = xxhash.xxh3_64_hexdigest(text)
    return text + f"\n\n# Once edited, this file is not overwritten. Digest: {digest}\n".encode()


def check_destination(path: str | os.PathLike[str]) -> None:
    """Refuses a path that names no kind of suite, and Python code that a user wrote or edited."""
    name = os.fspath(path)
    if not name.lower().endswith((".json", ".py")):
        raise QcanonError("option", "is no kind of suite; end it in .json or .py", name)
    is_code = any(one.lower().endswith(".py") for one in (name, os.path.realpath(name)))
    if is_code and os.path.isfile(name):
        try:
            # Git may have changed the ends of its lines.
            text = Path(name).read_bytes().replace(b"\r\n", b"\n")
        except OSError as error:
            raise QcanonError("io", f"cannot be read: {error.strerror}", name) from error
        if text and sealed(text.rpartition(b"\n\n#")[0]) != text:
            message = "holds code of your own, or was edited; remove it or write to another file"
            raise QcanonError("option", message, name)

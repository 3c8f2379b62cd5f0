"""Standard input, which a command takes as the path `-`."""

from __future__ import annotations

import sys

from qcanon.errors import QcanonError
from qcanon.read import limits
from qcanon.read.files_read import note
from qcanon.read.sources import Piped

_NAME = "<stdin>"
_ARCHIVES = (b"PK\x03\x04", b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18")
_TAR = slice(257, 263), (b"ustar\0", b"ustar ")


def with_stdin(*paths: str) -> list[str | Piped]:
    """The paths, with the content of standard input in place of `-`."""
    if paths.count("-") > 1:
        raise QcanonError("option", "standard input can be read only once; give '-' once")
    return [_read() if path == "-" else path for path in paths]


def _read() -> Piped:
    if sys.stdin is None:
        raise QcanonError("io", "is closed; pipe a circuit in", _NAME)
    # It may have been redirected from a file.
    note(["/dev/stdin"])
    content = bytearray()
    while piece := sys.stdin.buffer.read(1 << 20):
        content += piece
        if content.startswith(_ARCHIVES) or content[_TAR[0]] in _TAR[1]:
            raise QcanonError("io", "an archive cannot be piped in; give its path", _NAME)
        if len(content) > limits.FILE_BYTES.most:
            raise limits.FILE_BYTES.refusal().in_file(_NAME)
    return Piped(_NAME, bytes(content))

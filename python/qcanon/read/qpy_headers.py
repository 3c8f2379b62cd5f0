"""The sizes that a QPY file claims, held to the limits before Qiskit allocates for them."""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator
from typing import NamedTuple

from qcanon.errors import QcanonError
from qcanon.read import limits

MAGIC = b"QISKIT"
DAMAGED = "cannot be read as QPY: it is cut short or damaged; save or fetch it again"

_FILE_HEADER = struct.Struct("!6sB3xQ")
# The newest version of the format whose headers are known to be as this module reads them.
_KNOWN_VERSION = 18
# What a circuit's header holds from its third byte: a global phase that is a number of 8 bytes or
# an expression, the numbers of qubits and bits, and the top half of the metadata's size.
_HEADER_SIGNS = re.compile(rb"(?=(?:[fi]\x00\x08|[pev]..).{8}\x00{4}(?!\x00{4}))", re.DOTALL)


class _Header(NamedTuple):
    name_size: int
    phase_size: int
    qubits: int
    bits: int
    metadata_size: int
    registers: int
    instructions: int


def _layout(version: int) -> struct.Struct:
    # Version 1 has the phase itself here, and version 12 adds the number of variables.
    phase = "6xH" if version < 2 else "xH"
    return struct.Struct(f"!H{phase}IIQIQ{'4x' if version >= 12 else ''}")


def _outermost(content: bytes, version: int) -> _Header:
    # Version 5 adds the kind of program, 10 the encoding of symbols, and 16 a table of offsets.
    start = _FILE_HEADER.size + (version >= 5) + (version >= 10)
    if version >= 16:
        (start,) = struct.unpack_from("!Q", content, start)
    return _Header(*_layout(version).unpack_from(content, start))


def _nested(content: bytes, version: int) -> Iterator[_Header]:
    """The headers of definitions and blocks, known by the JSON object to which their sizes lead.

    To walk to them would take a second reader of the whole format.
    """
    layout = _layout(version)
    for found in _HEADER_SIGNS.finditer(content, 2):
        if (end := found.start() - 2 + layout.size) <= len(content):
            header = _Header(*layout.unpack_from(content, end - layout.size))
            start = end + header.name_size + header.phase_size
            stop = start + header.metadata_size
            if content.startswith(b"{", start) and content.endswith(b"}", start, stop):
                yield header


def _check(header: _Header, size: int) -> None:
    limits.QUBITS.check(header.qubits)
    limits.BITS.check(header.bits)
    limits.OPERATIONS.check(header.instructions)
    if max(header.metadata_size, header.registers, header.instructions) > size:
        raise QcanonError("syntax", DAMAGED)


def check_headers(content: bytes) -> None:
    """Refuses what is not QPY, does not hold one circuit, or claims more than the limits allow."""
    if not content.startswith(MAGIC):
        raise QcanonError("syntax", "cannot be read as QPY: it is not; save it with qpy.dump")
    try:
        _, version, circuits = _FILE_HEADER.unpack_from(content)
        if circuits != 1:
            raise QcanonError("invalid", f"holds {circuits} circuits; save one to a file")
        if version <= _KNOWN_VERSION:
            _check(_outermost(content, version), len(content))
    except (struct.error, OverflowError):
        raise QcanonError("syntax", DAMAGED) from None
    for header in _nested(content, version):
        _check(header, len(content))

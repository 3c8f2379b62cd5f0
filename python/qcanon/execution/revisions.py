"""Which pieces of a checkpoint are done again, because the code that wrote them had a fault.

Every piece holds the revision of the code that wrote it; one that holds none is revision 0. After
correcting a wrong result, raise `REVISION` and teach `is_suspect` to recognise the rows that the
fault could have touched, or `may_be_misread` the circuits. All other pieces are still reused.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

from qcanon import _core
from qcanon.errors import QcanonError
from qcanon.options import Equivalence, Level, Measurements
from qcanon.read.qpy_headers import MAGIC
from qcanon.read.text import decode, is_qasm3
from qcanon.verdicts import Proof

REVISION = 3

_Row: TypeAlias = Mapping[str, str]

# Revision 0 sums 2^n terms one after another, each with up to this much rounding.
_EPSILON = 2.2e-16
_MOST_QUBITS = 30
_LEAST_SAFE_TOLERANCE = 1e-9

_OWN_INCLUDE = re.compile(r"""\binclude(?:\s|//.*\n)*["'](?!qelib1\.inc["'])""")
# What revision 2 misread. Each pattern also matches some sound files, which costs only time.
_MISREAD_IN_QASM2 = re.compile(
    r"(?i:qibo)|opaque\s+(reset_\d|save_)|tk_SCRATCH_BIT|hqslib1_dev\.inc"
)
_MISREAD_IN_QASM3 = re.compile(
    # Classical types and statements, and Braket's results.
    r"\b(bool|u?int|angle|float|if|while|switch|def|for|include\s*.(?!stdgates))\b|braket\s+result"
    # An assignment of anything but a measurement.
    r"|=\s*(?!measure\b)\S"
    # A division of whole numbers.
    r"|(?<![.\w])\d+[\s)]*/[\s(+-]*\d+(?![.\w])"
)
_MISREAD_IN_QPY = re.compile(rb"PauliEvolution|WhileLoopOp|measure_|reset_|save_|_\d+_")


def _is_misread_qpy(content: bytes) -> bool:
    qpy_format, qiskit_major = content[len(MAGIC) : len(MAGIC) + 2].ljust(2, b"\0")
    return qpy_format <= 12 or qiskit_major < 2 or _MISREAD_IN_QPY.search(content) is not None


def may_be_misread(revision: int, corpus: _core.Corpus, program: int, circuit: int | None) -> bool:
    """Whether this revision may have taken a mutant, or with None the original, for another.

    Before revision 2 that goes for OpenQASM 3, QPY, a circuit in memory, and a member of an archive
    that has an include file of its own. In revision 2 it goes for a circuit in memory, and for the
    files that the patterns above describe.
    """
    if revision >= 3:
        return False
    part = corpus.select([(program, [] if circuit is None else [circuit])])
    path = part.programs()[0][1] if circuit is None else part.paths(0)[0]
    if path is None:
        return False
    try:
        content = corpus.content(program, circuit)
    except QcanonError:
        # Of what has no content, only a circuit in memory can be read.
        return part.digests(0)[-1] is not None
    if content.startswith(MAGIC):
        return revision < 2 or _is_misread_qpy(content)
    if path.lower().endswith(".py"):
        return False
    text = decode(content)
    if is_qasm3(text):
        return revision < 2 or _MISREAD_IN_QASM3.search(text) is not None
    is_archived = _OWN_INCLUDE.search(text) and not os.path.isfile(_core.text_path(path))
    return bool(revision < 2 and is_archived) or _MISREAD_IN_QASM2.search(text) is not None


def may_be_misjudged(
    revision: int, corpus: _core.Corpus, program: int, equivalence: Equivalence
) -> bool:
    """Whether the full method of this revision carried out a program's final measurements.

    Before revision 3 it did, for two circuits whose final measurements differ if one was dynamic.
    """
    must_match = (
        equivalence.level is not Level.OUTCOME
        and equivalence.measurements is Measurements.KEEP
        and equivalence.observe is None
    )
    return revision < 3 and must_match and corpus.has_dynamic_mismatch(program)


def is_suspect(revision: int, rows: Iterable[_Row], equivalence: Equivalence) -> bool:
    """Whether a program's rows by the full method, as this revision wrote them, may be wrong."""
    if revision >= 1:
        return False
    rows, tolerance = list(rows), equivalence.tolerance
    return (
        (tolerance < _LEAST_SAFE_TOLERANCE and _goes_beyond_the_hash(rows))
        or any(_is_borderline(row, tolerance) for row in rows)
        or _has_a_copied_distance(rows, equivalence)
    )


def _goes_beyond_the_hash(rows: Sequence[_Row]) -> bool:
    """Whether a verdict has another proof, or a class joins different hashes."""
    hashes: dict[str, str] = {}
    return any(
        row["proof"] not in ("", Proof.HASH)
        or hashes.setdefault(row["class"], row["hash"]) != row["hash"]
        for row in rows
    )


def _is_borderline(row: _Row, tolerance: float) -> bool:
    """Whether rounding could have put the distance on the wrong side of the tolerance."""
    if not row["distance"]:
        return False
    rounding = _EPSILON * (1 << min(int(row["qubits"]), _MOST_QUBITS))
    return abs(float(row["distance"]) - tolerance) <= rounding


def _has_a_copied_distance(rows: Sequence[_Row], equivalence: Equivalence) -> bool:
    """Whether a row has the distance of an earlier one with its hash, where that could show.

    Circuits with one hash may be a quarter of the tolerance apart. That changes the first six
    digits only of a distance below a million times as much.
    """
    small = 1e6 * equivalence.tolerance / 4
    seen: set[tuple[str, str]] = set()
    for row in rows:
        pair = row["hash"], row["distance"]
        may_be_copied = row["proof"] == Proof.SIMULATION or equivalence.level is Level.UNITARY
        if may_be_copied and pair in seen and row["distance"] and float(row["distance"]) < small:
            return True
        seen.add(pair)
    return False

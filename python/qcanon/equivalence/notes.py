"""Edits that a mutant's file states, since its content no longer shows them.

That is so once a mutant has been transpiled, or where one gate of a device is read as several.
`mutate` then marks the original, and notes each edit in a comment or in QPY's metadata. A note
names its original by a digest, and holds for no other.
"""

from __future__ import annotations

import re
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import quote, unquote

from qcanon import _core
from qcanon.errors import QcanonError

MARK = b"// Each mutant's file notes its edit, for qcanon.\n"
"""The end of such an original."""
_NOTE = re.compile(rb'qcanon\.edit (\w+) ([a-z]+) (\w*) (\d{1,9}) ([^"\r\n]*)')


class Change(NamedTuple):
    """The columns that describe an edit."""

    operator: str
    gate: str
    position: int
    edit: str


def _digest(original: bytes) -> str:
    import xxhash

    return xxhash.xxh3_64_hexdigest(b" ".join(original.split()))


def note(original: bytes, change: Change) -> str:
    """One line of ASCII that JSON needs no escape for."""
    *words, edit = change
    return " ".join(map(str, ["qcanon.edit", _digest(original), *words, quote(edit, " ()[],;*/")]))


def apply_notes(corpus: _core.Corpus, table: _core.Table) -> None:
    """Describes each noted mutant's edit as its note does."""
    for program, (_, path, count) in enumerate(corpus.programs()):
        original = b""
        with suppress(QcanonError):
            original = b"" if path is None else corpus.content(program, None)
        if not original.rstrip().endswith(MARK.rstrip()):
            continue
        digest = _digest(original).encode()
        for mutant in range(count):
            with suppress(QcanonError):
                if (found := _NOTE.search(corpus.content(program, mutant))) and found[1] == digest:
                    operator, gate, edit = found[2].decode(), found[3].decode(), unquote(found[5])
                    table.describe(program, mutant, (operator, gate, int(found[4]), edit))

"""A circuit's file in a form that needs no other file, to be stored or sent elsewhere."""

from __future__ import annotations

import re

from qcanon import _core
from qcanon.errors import QcanonError
from qcanon.read.readers import read_foreign
from qcanon.read.text import decode

_INCLUDE = re.compile(r"""\binclude\s*(["'])(.*?)\1\s*;""")


def is_same(a: _core.Circuit, b: _core.Circuit) -> bool:
    """Whether they have the same operations on the same wires."""
    return (a.qubits, a.bits, a.ops()) == (b.qubits, b.bits, b.ops())


def whole_file(corpus: _core.Corpus, program: int, mutant: int | None, path: str) -> bytes:
    """A file, with the text of those that it includes."""
    content, included = corpus.content(program, mutant), dict(corpus.included(program, mutant))
    if not included:
        return content

    def inlined(bytes: bytes, outer: frozenset[str] = frozenset()) -> str:
        def text(found: re.Match[str]) -> str:
            is_own = found[2] in included.keys() - outer
            return f"{inlined(included[found[2]], outer | {found[2]})}\n" if is_own else found[0]

        return _INCLUDE.sub(text, re.sub(r"//[^\r\n]*\binclude\b[^\r\n]*", "", decode(bytes)))

    content = inlined(content).encode()
    if not is_same(_core.read((path, content), read_foreign), corpus.circuit(program, mutant)):
        message = "cannot be joined with the files that it includes; put their text into it"
        raise QcanonError("invalid", message, path)
    return content

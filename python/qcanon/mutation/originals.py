"""The originals, read so that each native gate stays one gate.

The core would expand such a gate. So each call of one is first replaced by *markers*: library gates
that say which gate it was, with which angles and on which qubits. The markers come through any
reader, and are then put together again. A name proves nothing, so the result counts only if the
core proves it equivalent to the original. Otherwise the gates stay expanded.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from qcanon import _core
from qcanon.errors import QcanonError
from qcanon.mutation.markers import marker_definition, marker_steps
from qcanon.mutation.natives import NATIVES
from qcanon.mutation.program import Program
from qcanon.read.files_read import note
from qcanon.read.outlines import Outline, Outlines, of_qiskit
from qcanon.read.readers import load_qiskit, read_foreign
from qcanon.read.sources import Sources
from qcanon.read.text import decode

if TYPE_CHECKING:
    from qiskit import QuantumCircuit

_EXTENSION = re.compile(r"\.(?:qasm[23]?|qpy|py)$", re.IGNORECASE)
_NAMES = "|".join(NATIVES)
# Qiskit's exporter numbers the copies of a custom gate.
_CALL = re.compile(rf"((?:[;{{}})]|\belse\b)\s*)({_NAMES})(?:_\d+)?(?=\s*\(|\s+[\w$])")
_COMMENT = re.compile(r"//[^\r\n]*|/\*[\s\S]*?\*/")
_HEAD = re.compile(r"\s*(?:(?:OPENQASM|include)\b[^;]*;\s*)*")


def _marked_text(text: str) -> str | None:
    text = _COMMENT.sub(" ", text)
    called = dict.fromkeys(name for _, name in _CALL.findall(text))
    text, head = _CALL.sub(r"\1qcanon_\2", text), _HEAD.match(text)
    if not called or head is None:
        return None
    markers = "".join(marker_definition(f"qcanon_{name}", name) for name in called)
    return text[: head.end()] + markers + text[head.end() :]


def _marked_circuit(circuit: QuantumCircuit) -> QuantumCircuit:
    marked = circuit.copy_empty_like()
    for step in circuit.data:
        if step.is_control_flow():
            blocks = map(_marked_circuit, step.operation.blocks)
            marked._append(step.replace(operation=step.operation.replace_blocks(list(blocks))))
        elif step.name in NATIVES and NATIVES[step.name][:2] == (
            len(step.qubits),
            len(step.params),
        ):
            for name, qubit, angles in marker_steps(step.name, step.qubits, step.params):
                getattr(marked, name)(*angles, qubit)
        else:
            marked._append(step)
    return marked


def _has_natives(circuit: QuantumCircuit) -> bool:
    return circuit.has_control_flow_op() or not NATIVES.keys().isdisjoint(circuit.count_ops())


def _marked(source: QuantumCircuit | bytes, path: str) -> Outline | None:
    """The circuit with markers, if it may have a native gate."""
    if isinstance(source, bytes):
        if _core.format_of(source) != "script":
            text = _marked_text(decode(source))
            corpus = text and _core.Corpus([(path, text.encode())], None, read_foreign)
            return Outline(*corpus.outline(0, 0)) if corpus else None
        if not re.search(rf"\.({_NAMES})\(", decode(source)):
            return None
        source = load_qiskit(source, "")
    return of_qiskit(_marked_circuit(source)) if _has_natives(source) else None


def _is_equivalent(program: Program, circuit: _core.Circuit) -> bool:
    written, options = (
        _core.parse(program.text().decode(), ""),
        _core.Options("unitary", False, "keep", 1e-10),
    )
    limits = _core.DEFAULT_BUDGET, _core.DEFAULT_MEMORY
    return bool(
        _core.compare(circuit, written, options, "full", limits, None)["verdict"] == "equivalent"
    )


def _program(
    source: QuantumCircuit | bytes, outline: Outline, path: str, gates: Sequence[str]
) -> Program:
    plain = Program(outline, gates)
    with suppress(QcanonError):
        if marked := _marked(source, path):
            for in_turns in (False, True):
                program = Program(marked, gates, is_marked=True, in_turns=in_turns)
                if program.has_natives and _is_equivalent(program, outline.circuit):
                    return program
    return plain


def originals_of(sources: Sources, gates: Sequence[str]) -> Iterator[tuple[str, str, Program]]:
    """Each original's name, which is safe for a file, its path, and its program."""
    outlines = Outlines(sources)
    corpus, taken = outlines.corpus, dict[str, str]()
    note(corpus.files())
    for number, (_, original, _) in enumerate(corpus.programs()):
        members: Iterable[tuple[int | None, str]]
        members = enumerate(corpus.paths(number)) if original is None else [(None, original)]
        for member, path in members:
            stem = _EXTENSION.sub("", os.path.basename(path))
            name = re.sub(r'^\.|^$|[\x00-\x1f<>:"\\|?*]', "_", stem)
            if name.casefold() in taken:
                message = f"has the same name as {taken[name.casefold()]}; rename one"
                raise QcanonError("corpus", message, path)
            taken[name.casefold()] = path
            try:
                program = _program(*outlines.read(number, member, path), path, gates)
            except QcanonError as error:
                raise error.in_file(path) from None
            yield name, path, program

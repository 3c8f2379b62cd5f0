"""An original, ready to be written, or given to the core, with any edits.

It is written from the core's operations, so that every input format gives the same text and a
mutant differs from its original in the edited statements alone. Only those are written anew.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, pairwise

from qcanon import _core
from qcanon.errors import QcanonError
from qcanon.mutation.lines import (
    FLOW,
    Edit,
    Line,
    Op,
    Unconditional,
    nesting,
    to_lines,
    to_statements,
)
from qcanon.mutation.markers import unmarked
from qcanon.mutation.natives import NATIVES, SHAPES, definitions, library_gates
from qcanon.mutation.qasm import Qasm2
from qcanon.mutation.qasm3 import Qasm3
from qcanon.mutation.qasm3.names import input_of
from qcanon.read.outlines import Outline

MOST_OPERATIONS = 100_000
OWN_GATES = "native"


def _unwritable(what: str) -> QcanonError:
    return QcanonError("invalid", f"cannot be mutated, since {what}")


def _operations(lines: Iterable[Line | None]) -> list[Op]:
    found = (line.op if isinstance(line, Unconditional) else line for line in lines)
    return [line for line in found if isinstance(line, Op)]


class Program:
    """A circuit as lines. `gates` are those that its edits may add, where `native` is its own.

    An outline that `is_marked` has markers for its native gates, whose angles may be `in_turns`.

    Attributes:
        gates: Those that its edits may add, by their names.
        has_natives: Whether it has a native gate, or may get one.
        is_plain: Whether OpenQASM 2 can state it.
        depths: For each line and for the end, the number of blocks that are open before it.

    Raises:
        QcanonError: If it is too long, or OpenQASM cannot state it.
    """

    def __init__(
        self,
        outline: Outline,
        gates: Sequence[str],
        *,
        is_marked: bool = False,
        in_turns: bool = False,
    ) -> None:
        self.qubits, self.bits = outline.circuit.qubits, outline.circuit.bits
        flat = [Op(*op) for op in outline.circuit.ops()]
        self.lines = list(to_lines(outline.statements))
        if is_marked:
            self.lines = list(unmarked(self.lines))
            # With an opaque operation, such as a gate with a parameter, the list is of no use.
            if not any(op.name.startswith("opaque:") for op in flat):
                flat = _operations(unmarked(flat))
        own = sorted({op.gate for op in _operations(self.lines)} & SHAPES.keys())
        named = (own if name == OWN_GATES else [name] for name in gates)
        self.gates = list(dict.fromkeys(name for names in named for name in names))
        self._natives = definitions({*own, *self.gates}, in_turns)
        self._defined = library_gates({*own, *self.gates}).union(self.gates)
        self.has_natives = bool(self._natives)
        self._version_2 = Qasm2(self.qubits, self.bits, flat, self._natives)
        self.is_plain = self._version_2.text(flat) is not None
        if self.is_plain and len(_operations(self.lines)) != len(flat):
            # A branch that can never run is not written in version 2, so it has no gates to count.
            self.lines = list(to_lines(_core.normalised(flat)))
        self.ops = _operations(self.lines)
        self.depths = list(accumulate(map(nesting, self.lines), initial=0))
        self._starts = [at for at, depth in enumerate(self.depths) if depth == 0]
        self._check()

    def _check(self) -> None:
        if len(self.ops) > MOST_OPERATIONS:
            message = f"has {len(self.ops):,} operations; mutate a part of at most"
            raise QcanonError("limit", f"{message} {MOST_OPERATIONS:,}")
        for op in self.ops:
            if op.gate.startswith("opaque:") and not input_of(op):
                what = op.name.removeprefix("opaque:")[:60]
                raise _unwritable(f"'{what}' is opaque; define it, or bind its parameters")
        if not self.qubits:
            raise _unwritable("it has no qubits; declare some")
        try:
            if not self.is_plain:
                _core.parse(self.text().decode(), "")
        except RecursionError:
            raise QcanonError(
                "limit", "its expressions are nested too deeply; split them"
            ) from None
        except QcanonError as error:
            raise _unwritable(f"it would not be read back as OpenQASM 3: {error.message}") from None

    @cached_property
    def _statements(self) -> list[list[Op]]:
        """What each statement of the top level comes to, and an empty one to add to at the end."""
        return [to_statements(self.lines[a:b]) for a, b in pairwise(self._starts)] + [[]]

    def _changed(self, edits: Sequence[Edit]) -> dict[int, list[Op]]:
        """The same for those that the edits touch, of which no two remove the same line."""
        changed: dict[int, list[Line]] = {}
        for edit in sorted(edits, key=lambda edit: (edit.at, edit.removed))[::-1]:
            index = bisect_right(self._starts, edit.at) - 1
            start, stop = self._starts[index], self._starts[min(index + 1, len(self._starts) - 1)]
            lines, at = changed.setdefault(index, self.lines[start:stop]), edit.at - start
            lines[at : at + edit.removed] = [edit.line] if edit.line else []
        return {index: to_statements(lines) for index, lines in changed.items()}

    def _added_bits(self, edits: Sequence[Edit]) -> int:
        ops = _operations(edit.line for edit in edits)
        return max([0, *(bit + 1 - self.bits for op in ops for bit in op.bits)])

    @cached_property
    def _texts_2(self) -> list[str] | None:
        texts = _all_stated(dict(enumerate(map(self._version_2.text, self._statements))))
        return None if texts is None else list(texts.values())

    @cached_property
    def _version_3(self) -> tuple[Qasm3, list[str]]:
        writer = Qasm3(self.qubits, self.bits, self.lines, self._defined, self._natives)
        return writer, list(map(writer.text, self._statements))

    def text(self, edits: Sequence[Edit] = ()) -> bytes:
        """The file after these edits: OpenQASM 2 if that can state both it and the original."""
        changed, added_bits = self._changed(edits), self._added_bits(edits)
        if self.is_plain and self._texts_2:
            new = _all_stated({at: self._version_2.text(ops) for at, ops in changed.items()})
            if new is not None:
                return _file(self._version_2.header(added_bits), self._texts_2, new)
        writer, texts = self._version_3
        new = {index: writer.text(ops) for index, ops in changed.items()}
        return _file(writer.header(added_bits), texts, new)

    def statement(self, op: Op) -> str:
        """One gate, without its condition."""
        bare = [op._replace(condition=None)]
        return (self._version_2.text(bare) or self._version_3[0].text(bare)).rstrip(";\n")

    def position(self, at: int, otherwise: int) -> int:
        """How many operations the core reads before a line, if there is no control flow."""
        return self._positions[at] if len(self.ops) == len(self.lines) else otherwise

    @cached_property
    def _positions(self) -> list[int]:
        sizes = (len(NATIVES[op.gate].body) if op.is_native else 1 for op in self.ops)
        return list(accumulate(sizes, initial=0))

    def flat_circuit(self) -> _core.Circuit | None:
        """The circuit in its file, if each line is one operation of it, whatever the edits.

        That is not so with control flow: editing a block can renumber the hidden bits of all
        that follows it.
        """
        if (
            self.has_natives
            or len(self.ops) < len(self.lines)
            or any(op.name == FLOW or input_of(op) for op in self.ops)
        ):
            return None
        circuit = _core.parse(self.text().decode(), "")
        return circuit if len(circuit.ops()) == len(self.lines) else None


def _all_stated(texts: Mapping[int, str | None]) -> dict[int, str] | None:
    """The texts, unless one is missing."""
    stated = {index: text for index, text in texts.items() if text is not None}
    return stated if len(stated) == len(texts) else None


def _file(header: str, texts: Sequence[str], new: Mapping[int, str]) -> bytes:
    parts = list(texts)
    for index, text in new.items():
        parts[index] = text
    return (header + "".join(parts)).encode()

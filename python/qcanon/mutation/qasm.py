"""OpenQASM 2 text for a circuit and its mutants.

A circuit is written from the core's operations, one to a line, so that every input format gives
the same text and a mutant differs from its original in the edited lines alone.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from qcanon import _core
from qcanon.errors import QcanonError


class Op(NamedTuple):
    """An operation as the core gives it."""

    name: str
    qubits: Sequence[int]
    angles: Sequence[float] = ()
    bits: Sequence[int] = ()
    condition: tuple[Sequence[tuple[int, bool]], bool] | None = None


class Edit(NamedTuple):
    """Puts `op`, if there is one, in place of `removed` operations from index `at` on."""

    name: str
    at: int
    removed: int
    op: Op | None

    def for_core(self) -> tuple[int, int, list[Op]]:
        """The edit as the core takes it."""
        return self.at, self.removed, [self.op] if self.op else []


def angle_text(angle: float) -> str:
    """An expression that evaluates to exactly this number: a fraction of pi if a short one does."""
    if angle == 0:
        return "0"
    for denominator in (1, 2, 3, 4, 6, 8, 16, 32, 64) if abs(angle) < 100 else ():
        numerator = round(angle * denominator / math.pi)
        if numerator * math.pi / denominator == angle:
            factor = {1: "", -1: "-"}.get(numerator, f"{numerator}*")
            return f"{factor}pi" + (f"/{denominator}" if denominator > 1 else "")
    # The language's real numbers all have a point.
    return repr(angle) if "." in repr(angle) else repr(angle).replace("e", ".0e")


def _unwritable(what: str) -> QcanonError:
    return QcanonError("invalid", f"cannot be mutated, since mutants are OpenQASM 2 and {what}")


def _registers(bits: int, ops: Iterable[Op]) -> list[range]:
    """Cuts the bits into registers, since a condition must test one whole register."""
    tested = {tuple(sorted(bit for bit, _ in op.condition[0])) for op in ops if op.condition}
    cuts = {0, bits}.union(*((one[0], one[-1] + 1) for one in tested if one))
    registers = [range(start, stop) for start, stop in pairwise(sorted(cuts))]
    if not tested <= set(map(tuple, registers)):
        raise _unwritable("its conditions test overlapping or scattered bits; test whole registers")
    return registers


class Program:
    """An original, ready to be written with any edits.

    Raises:
        QcanonError: If OpenQASM 2 cannot express it.
    """

    def __init__(self, circuit: _core.Circuit) -> None:
        self.circuit = circuit
        self.qubits, self.bits = circuit.qubits, circuit.bits
        self.ops = [Op(*op) for op in circuit.ops()]
        if any(op.name.startswith("opaque:") for op in self.ops):
            raise _unwritable(
                "it has an opaque gate, an unbound parameter or a loop that runs on measured "
                "bits; define its gates and bind its parameters"
            )
        if not self.qubits:
            raise _unwritable("it has no qubits; declare some")
        registers = _registers(self.bits, self.ops)
        names = ["c"] if len(registers) == 1 else [f"c{n}" for n in range(len(registers))]
        named = list(zip(names, registers, strict=True))
        self._places = [(name, index) for name, bits in named for index in range(len(bits))]
        self._header = f'OPENQASM 2.0;\ninclude "qelib1.inc";\nqreg q[{self.qubits}];\n'
        self._header += "".join(f"creg {name}[{len(bits)}];\n" for name, bits in named)
        self._lines = list(map(self._line, self.ops))

    def _place(self, bit: int) -> tuple[str, int]:
        return self._places[bit] if bit < self.bits else ("added", bit - self.bits)

    def _guard(self, op: Op) -> str:
        if op.condition is None:
            return ""
        tests, negated = op.condition
        if negated and len(tests) > 1:
            raise _unwritable("it tests several bits for inequality; test them with ==")
        value = sum((wanted != negated) << self._place(bit)[1] for bit, wanted in tests)
        return f"if({self._place(tests[0][0])[0]}=={value}) "

    def _line(self, op: Op) -> str:
        angles = f"({','.join(map(angle_text, op.angles))})" if op.angles else ""
        qubits = ",".join(f"q[{qubit}]" for qubit in op.qubits)
        target = "".join(" -> {}[{}]".format(*self._place(bit)) for bit in op.bits)
        return f"{self._guard(op)}{op.name}{angles} {qubits}{target};\n"

    def text(self, edits: Sequence[Edit] = ()) -> bytes:
        """The file, after edits of which no two remove the same operation."""
        lines = self._lines.copy()
        for edit in sorted(edits, key=lambda edit: (edit.at, edit.removed))[::-1]:
            lines[edit.at : edit.at + edit.removed] = [self._line(edit.op)] if edit.op else []
        last = max((bit for edit in edits if edit.op for bit in edit.op.bits), default=-1)
        added = f"creg added[{last + 1 - self.bits}];\n" if last >= self.bits else ""
        return (self._header + added + "".join(lines)).encode()

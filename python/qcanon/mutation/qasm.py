"""OpenQASM 2 text, one operation to a line."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise

from qcanon import _core
from qcanon.mutation.lines import FLOW, Op


def real_text(number: float) -> str:
    """The shortest digits that read back as this number. The language's reals all have a point."""
    return repr(number) if "." in repr(number) else repr(number).replace("e", ".0e")


def angle_text(angle: float) -> str:
    """An expression that evaluates to exactly this number: a fraction of pi if a short one does."""
    if angle == 0:
        return "0"
    for denominator in (1, 2, 3, 4, 6, 8, 16, 32, 64) if abs(angle) < 100 else ():
        numerator = round(angle * denominator / math.pi)
        if numerator * math.pi / denominator == angle:
            factor = {1: "", -1: "-"}.get(numerator, f"{numerator}*")
            return f"{factor}pi" + (f"/{denominator}" if denominator > 1 else "")
    return real_text(angle)


def _registers(bits: int, ops: Iterable[Op]) -> list[range]:
    """Cuts the bits into registers, since a condition must test one whole register."""
    tested = ([bit for bit, _ in op.condition[0]] for op in ops if op.condition)
    cuts = {0, bits}.union(*((min(one), max(one) + 1) for one in tested if one))
    return [range(start, stop) for start, stop in pairwise(sorted(cuts)) if stop <= bits]


class Qasm2:
    """Writes statements on the registers that one circuit needs."""

    def __init__(self, qubits: int, bits: int, ops: Iterable[Op], definitions: str) -> None:
        self._qubits, self._bits = qubits, bits
        registers = _registers(bits, ops)
        names = ["c"] if len(registers) == 1 else [f"c{n}" for n in range(len(registers))]
        named = list(zip(names, registers, strict=True))
        self._names = {tuple(bits): name for name, bits in named}
        self._places = [(name, index) for name, bits in named for index in range(len(bits))]
        self._header = f'OPENQASM 2.0;\ninclude "qelib1.inc";\n{definitions}qreg q[{qubits}];\n'
        self._header += "".join(f"creg {name}[{len(bits)}];\n" for name, bits in named)

    def header(self, added_bits: int) -> str:
        """The declarations, with this many bits beyond the circuit's."""
        return self._header + (f"creg added[{added_bits}];\n" if added_bits else "")

    def text(self, statements: Sequence[Op]) -> str | None:
        """The statements, or None if version 2 cannot state them on these registers."""
        if any(op.name == FLOW for op in statements):
            flat = _core.Circuit(self._qubits, _core.FIRST_HIDDEN, statements).ops()
            statements = [Op(*op) for op in flat]
        lines = list(map(self._line, statements))
        return None if None in lines else "".join(filter(None, lines))

    def _place(self, bit: int) -> tuple[str, int]:
        return self._places[bit] if bit < self._bits else ("added", bit - self._bits)

    def _guard(self, op: Op) -> str | None:
        if op.condition is None:
            return ""
        tests, negated = op.condition
        name = self._names.get(tuple(bit for bit, _ in tests))
        if name is None or (negated and len(tests) > 1):
            return None
        value = sum((wanted != negated) << k for k, (_, wanted) in enumerate(tests))
        return f"if({name}=={value}) "

    def _line(self, op: Op) -> str | None:
        guard = self._guard(op)
        numbers = [angle for angle in op.formulas if not isinstance(angle, tuple)]
        if guard is None or op.gate.startswith("opaque:") or len(numbers) < len(op.formulas):
            return None
        angles = f"({','.join(map(angle_text, numbers))})" if numbers else ""
        qubits = ",".join(f"q[{qubit}]" for qubit in op.qubits)
        target = "".join(" -> {}[{}]".format(*self._place(bit)) for bit in op.bits)
        return f"{guard}{op.gate}{angles} {qubits}{target};\n"

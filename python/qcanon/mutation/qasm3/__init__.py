"""OpenQASM 3 text, for circuits that version 2 cannot state.

Of the ways to say a thing, it takes one that Qiskit's importer reads, if there is one.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from qcanon import _core
from qcanon.mutation.conditions import (
    Expression,
    as_condition,
    as_expression,
    opposite,
    whole_number,
)
from qcanon.mutation.lines import FLOW, Line, Op
from qcanon.mutation.qasm3.expressions import formula_text, stored_text, test_text, unsigned_text
from qcanon.mutation.qasm3.gates import definitions
from qcanon.mutation.qasm3.names import BIT, Names, input_of

_INDENT = "    "


def _labels(test: Expression) -> Iterator[tuple[Expression | None, int]]:
    """What a case of a `switch` compares, with each of its labels."""
    match test:
        case "||", first, second:
            yield from _labels(first)
            yield from _labels(second)
        case "==", target, ("value", _, bytes(label)):
            yield target, whole_number(label)
        case _:
            yield None, 0


class Qasm3:
    """Writes statements with the names that one circuit needs.

    `gates` are those that its mutants may add. Defining them for all lets `dedup` parse only the
    lines in which a mutant differs. `natives` are the definitions of the native ones.
    """

    def __init__(
        self, qubits: int, bits: int, lines: Sequence[Line], gates: Iterable[str], natives: str
    ) -> None:
        used = {line.gate for line in lines if isinstance(line, Op)}.union(gates)
        self._names = Names(qubits, bits, lines, used)
        self._start = f'OPENQASM 3.0;\ninclude "stdgates.inc";\n{definitions(used)}{natives}'

    def header(self, added_bits: int) -> str:
        """The declarations, with this many bits beyond the circuit's."""
        return self._start + self._names.declarations(added_bits)

    def text(self, statements: Iterable[Op], depth: int = 0) -> str:
        """The statements, inside this many blocks."""
        # An input is declared in the header.
        written = (op for op in statements if not input_of(op))
        return "".join(f"{_INDENT * depth}{self._statement(op, depth)}\n" for op in written)

    def _block(self, body: Iterable[Op], depth: int) -> str:
        return f"{{\n{self.text(body, depth + 1)}{_INDENT * depth}}}"

    def _statement(self, op: Op, depth: int) -> str:
        if op.condition:
            body = [op._replace(condition=None)]
            if op.condition[1]:
                return self._if(as_expression(opposite(op.condition)), [], body, depth)
            return self._if(as_expression(op.condition), body, [], depth)
        if op.name == FLOW:
            return self._flow(op, depth)
        qubits = ", ".join(f"q[{qubit}]" for qubit in op.qubits)
        if op.name == "measure":
            return f"{self._names.place(BIT, op.bits)[0]} = measure {qubits};"
        angles = ", ".join(formula_text(angle, self._names) for angle in op.formulas)
        return f"{'U' if op.name == 'u' else op.gate}{angles and f'({angles})'} {qubits};"

    def _flow(self, op: Op, depth: int) -> str:
        match op.detail:
            case "if" | "switch", cases, default:
                return self._select(cases, default, depth)
            case "while", test, body:
                return self._while(test, body, depth)
            case "rounds", rounds:
                return self._rounds(rounds, depth)
            case "store", kind, value:
                return stored_text(kind, op.bits, value, self._names)
        return f"{op.detail[0]};"

    def _if(self, test: Expression, then: list[Op], otherwise: list[Op], depth: int) -> str:
        text = f"if ({test_text(test, self._names)}) {self._block(then, depth)}"
        return f"{text} else {self._block(otherwise, depth)}" if otherwise else text

    def _select(
        self, cases: list[tuple[Expression, list[Op]]], default: list[Op], depth: int
    ) -> str:
        labels = [list(_labels(test)) for test, _ in cases]
        target = labels[0][0][0]
        if len(cases) == 1 or target is None:
            later = [Op(FLOW, (), detail=("switch", cases[1:], default))] if cases[1:] else default
            return self._if(*cases[0], later, depth)
        heads = ["case " + ", ".join(str(label) for _, label in case) for case in labels]
        branches = list(zip(heads, (body for _, body in cases), strict=True))
        branches += [("default", default)] if default else []
        inner = _INDENT * (depth + 1)
        text = "".join(f"{inner}{head} {self._block(body, depth + 1)}\n" for head, body in branches)
        return f"switch ({unsigned_text(target, self._names)}) {{\n{text}{_INDENT * depth}}}"

    def _while(self, test: Expression, body: list[Op], depth: int) -> str:
        text = f"while ({test_text(test, self._names)}) {self._block(body, depth)}"
        condition = as_condition(test)
        if condition and all(bit < _core.FIRST_HIDDEN for bit, _ in condition[0]):
            return text
        # The reader would unroll it while its test is known, which in a mutant can be for ever.
        return f"@qcanon.rolled\n{_INDENT * depth}{text}"

    def _rounds(self, rounds: list[list[Op]], depth: int) -> str:
        """Rounds that are written out still need a loop for `break` and `continue` to leave."""
        counter = f"round{depth}"
        head = f"for int {counter} in [0:{len(rounds) - 1}]"
        if len(rounds) == 1:
            return f"{head} {self._block(rounds[0], depth)}"
        text = "".join(
            f"{_INDENT * (depth + 1)}if ({counter} == {number}) {self._block(body, depth + 1)}\n"
            for number, body in enumerate(rounds)
        )
        return f"{head} {{\n{text}{_INDENT * depth}}}"

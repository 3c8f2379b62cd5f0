"""The declarations of a program, and the names by which its statements reach them.

The core has only numbered bits, so variables are found again from the way that bits are used. A
user's name is kept where it is a safe identifier, and otherwise goes, escaped, into an annotation.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, pairwise
from typing import NamedTuple, TypeAlias
from urllib.parse import quote

from qcanon import _core
from qcanon.mutation.conditions import Expression, as_expression
from qcanon.mutation.formulas import parameters_of
from qcanon.mutation.lines import FLOW, Line, Mark, Op

Type: TypeAlias = tuple[str, int]
BIT: Type = ("bit", 1)
BOOL: Type = ("bool", 1)
_Use: TypeAlias = tuple[Type, tuple[int, ...]]

_LETTERS = "A-Za-z_Α-ΡΣ-Ωα-ω"
_IDENTIFIER = re.compile(f"[{_LETTERS}][{_LETTERS}0-9]*")
_WORDS = """
    OPENQASM angle array barrier bit bool box break cal case complex const continue creg ctrl def
    default defcal defcalgrammar delay duration durationof else end extern false float for gate
    gphase if im in include input int inv let measure mutable negctrl nop opaque output pow pragma
    qreg qubit readonly reset return sizeof stretch switch true uint void while
    pi π tau τ euler U CX phase cphase
    abs arccos arcsin arctan ceiling cos exp floor imag log mod popcount real rotl rotr sin sqrt tan
"""
_RESERVED = frozenset([*_WORDS.split(), *_core.GATES, "q", "c", "added"])
_COUNTER = re.compile(r"round\d+")
# The reader could take such a name for one that Qiskit's exporter has changed.
_AS_IF_ESCAPED = re.compile(r"_\d+_?$")
_INPUT = re.compile(r"opaque:input (bool|(bit|int|uint)\[(\d+)\]) (.*)", re.DOTALL)


def type_text(kind: Type) -> str:
    """As it is declared."""
    return "bool" if kind == BOOL else f"{kind[0]}[{kind[1]}]"


def input_of(op: Op) -> tuple[Type, str] | None:
    """The type and the name of the classical input that this operation stands for, if any."""
    found = None if op.qubits else _INPUT.fullmatch(op.name)
    return found and ((found[2], int(found[3])) if found[2] else BOOL, found[4])


def _loads(expression: Expression) -> Iterator[_Use]:
    parts = [expression]
    while parts:
        match parts.pop():
            case "load", kind, bits:
                yield kind, tuple(bits)
            case "cast", _, operand:
                parts.append(operand)
            case sign, *operands if sign != "value":
                parts += operands


def uses_of(lines: Sequence[Line]) -> list[_Use]:
    """Each group of bits that is written, and then each that is read, with its type."""
    written, read = list[_Use](), list[_Use]()
    for line in lines:
        if isinstance(line, Mark) and line.test:
            read += _loads(as_expression(line.test) if line.word == "each" else line.test)
        elif isinstance(line, Op) and line.bits:
            written.append((line.detail[1] if line.name == FLOW else BIT, tuple(line.bits)))
            read += _loads(line.detail[2]) if line.name == FLOW else ()
    return list(dict.fromkeys(written)) + list(dict.fromkeys(read))


def _spans(outcome_bits: int, uses: Sequence[_Use], apart: Sequence[Sequence[int]]) -> list[range]:
    """Runs of bits that are used together, and those that must stand `apart`."""
    joined = set(range(1, outcome_bits))
    joined.update(b for _, bits in uses for a, b in pairwise(bits) if b == a + 1)
    joined -= {_core.FIRST_HIDDEN}.union(*((bits[0], bits[-1] + 1) for bits in apart))
    spans: list[range] = []
    for bit in sorted(set(range(outcome_bits)).union(*(bits for _, bits in uses))):
        spans.append(range(spans.pop().start if bit in joined else bit, bit + 1))
    return spans


class _Variable(NamedTuple):
    name: str
    kind: Type
    bits: range


class Names:
    """The parameters, variables and registers of one circuit."""

    def __init__(self, qubits: int, bits: int, lines: Sequence[Line], gates: Iterable[str]) -> None:
        ops = [line for line in lines if isinstance(line, Op)]
        parameters = parameters_of(angle for op in ops for angle in op.formulas)
        inputs = {tuple(op.bits): found for op in ops if (found := input_of(op))}
        self._bits, self._taken = bits, set(gates)
        self._numbers = count()
        self._inputs, self._outcome, self._hidden = list[str](), list[str](), list[str]()
        self.parameters = {name: self._input(("float", 64), name) for name in parameters}
        """The identifier of each parameter."""
        self._qubits = f"qubit[{qubits}] q;\n"

        uses = uses_of(lines)
        kinds = {used: kind for kind, used in uses if kind[0] != "bit"}
        floats = [used for used, kind in kinds.items() if kind[0] == "float"]
        self._variables: dict[int, _Variable] = {}
        for span in _spans(bits, uses, [*inputs, *floats]):
            if given := inputs.get(tuple(span)):
                variable = _Variable(self._input(*given), given[0], span)
            else:
                variable = self._declared(span, kinds.get(tuple(span)))
            self._variables.update(dict.fromkeys(span, variable))
        self._aliases: dict[tuple[int, ...], str] = {}
        for _, used in uses:
            if len({self._variables[bit] for bit in used}) > 1 and used not in self._aliases:
                self._aliases[used] = name = self._fresh("joined")
                parts = " ++ ".join(self.place(BIT, [bit])[0] for bit in used)
                self._hidden.append(f"let {name} = {parts};\n")

    def _fresh(self, stem: str) -> str:
        name = next(name for n in self._numbers if (name := f"{stem}{n}") not in self._taken)
        self._taken.add(name)
        return name

    def _input(self, kind: Type, name: str) -> str:
        """Declares an input, under the identifier that Qiskit would export if that is free."""
        is_safe = _IDENTIFIER.fullmatch(name) and not _COUNTER.fullmatch(name)
        identifier = name if is_safe else "_" + re.sub(f"[^{_LETTERS}0-9]", "_", name)
        if identifier in _RESERVED or identifier in self._taken:
            identifier = self._fresh(f"{identifier}_")
        self._taken.add(identifier)
        if identifier != name or _AS_IF_ESCAPED.search(name):
            escaped = "".join(one if one.isalnum() else quote(one, "[]") for one in name)
            self._inputs.append(f"@qcanon.name {escaped}".rstrip() + "\n")
        self._inputs.append(f"input {type_text(kind)} {identifier};\n")
        return identifier

    def _declared(self, span: range, kind: Type | None) -> _Variable:
        is_outcome = span.start < self._bits
        if is_outcome and (kind is None or kind[0] != "float"):
            kind = "bit", len(span)
        # A `bit` at the top level would be part of the outcome.
        kind = kind or (BOOL if len(span) == 1 else ("uint", len(span)))
        name = "c" if span == range(self._bits) else self._fresh("c" if is_outcome else "v")
        (self._outcome if is_outcome else self._hidden).append(f"{type_text(kind)} {name};\n")
        return _Variable(name, kind, span)

    def declarations(self, added_bits: int) -> str:
        """All of them, with this many bits beyond the circuit's."""
        outcome = self._outcome + ([f"bit[{added_bits}] added;\n"] if added_bits else [])
        # Where nothing is marked as an output, the specification makes every variable one.
        if any(variable.kind[0] != "bit" for variable in set(self._variables.values())):
            outcome = [f"output {declaration}" for declaration in outcome]
        return "".join([*self._inputs, self._qubits, *outcome, *self._hidden])

    def place(self, wanted: Type, bits: Sequence[int]) -> tuple[str, Type]:
        """Text that names these bits, and its type: the `wanted` one, or else plain bits."""
        plain = "bit", len(bits)
        if alias := self._aliases.get(tuple(bits)):
            return alias, plain
        if bits[0] not in self._variables:
            return f"added[{bits[0] - self._bits}]", plain
        name, kind, span = self._variables[bits[0]]
        indices = [bit - span.start for bit in bits]
        is_run = all(b == a + 1 for a, b in pairwise(indices))
        is_whole = is_run and len(bits) == len(span)
        if is_whole and kind != BIT and (kind in (wanted, plain, BOOL) or kind[0] == "float"):
            return name, kind
        if len(bits) == 1:
            return f"{name}[{indices[0]}]", plain
        index = f"{indices[0]}:{indices[-1]}" if is_run else f"{{{', '.join(map(str, indices))}}}"
        return f"{name}[{index}]", plain

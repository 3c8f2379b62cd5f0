"""Qiskit's conditions and classical expressions, as the tuples that the core takes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeAlias

from qiskit.circuit import Clbit
from qiskit.circuit.classical import expr, types

from qcanon import _core
from qcanon.errors import QcanonError

Type: TypeAlias = tuple[str, int]
Expression: TypeAlias = tuple[Any, ...]

_BOOL: Type = ("bool", 1)
_SIGNS = {
    **{"NEGATE": "-", "LOGIC_NOT": "!", "BIT_NOT": "~"},
    **{"ADD": "+", "SUB": "-", "MUL": "*", "DIV": "/", "SHIFT_LEFT": "<<", "SHIFT_RIGHT": ">>"},
    **{"BIT_AND": "&", "BIT_OR": "|", "BIT_XOR": "^", "LOGIC_AND": "&&", "LOGIC_OR": "||"},
    **{"EQUAL": "==", "NOT_EQUAL": "!=", "LESS": "<", "LESS_EQUAL": "<="},
    **{"GREATER": ">", "GREATER_EQUAL": ">="},
}
_LITERAL: Type = ("int", 0)
# The operators whose value does not depend on how wide their operands are.
_WIDTHLESS = {"!", "&&", "||", "&", "|", "^", "==", "!=", "<", "<=", ">", ">="}


def type_of(kind: Any) -> Type:
    """A Qiskit type as the core's."""
    if isinstance(kind, types.Bool):
        return _BOOL
    if isinstance(kind, types.Uint):
        return "uint", kind.width
    if isinstance(kind, types.Float):
        return "float", 64
    raise QcanonError("invalid", f"a condition or a store cannot depend on a {kind!r}; remove it")


def constant(value: float, kind: Type | None = None) -> Expression:
    """A number. Without a `kind` it is whole, and as wide as it needs to be."""
    kind = kind or ("int", int(value).bit_length() + 1)
    if kind[0] == "float":
        return "value", kind, float(value)
    return (
        "value",
        kind,
        int(value).to_bytes(int(value).bit_length() // 8 + 1, "little", signed=True),
    )


def equals_any(target: Expression, values: list[int]) -> Expression:
    """Whether the target has one of the values. The tree is balanced, so it stays shallow."""
    if len(values) == 1:
        return "==", target, constant(values[0])
    half = len(values) // 2
    return "||", equals_any(target, values[:half]), equals_any(target, values[half:])


class Variables:
    """Gives each variable of one circuit its hidden bits.

    Attributes:
        count: How many bits have been given out.
    """

    def __init__(self) -> None:
        self.count = 0
        self._bits: dict[Any, list[int]] = {}

    def bits(self, target: Any, positions: Mapping[Clbit, int]) -> list[int]:
        """The bits of a variable, a register or a bit, lowest first."""
        if not isinstance(target, expr.Var):
            return [positions[bit] for bit in ([target] if isinstance(target, Clbit) else target)]
        if not target.standalone:
            return self.bits(target.var, positions)
        if target not in self._bits:
            first = _core.FIRST_HIDDEN + self.count
            self._bits[target] = list(range(first, first + type_of(target.type)[1]))
            self.count += len(self._bits[target])
        return self._bits[target]

    def expression(self, node: Any, positions: Mapping[Clbit, int]) -> Expression:
        """An expression, a register, a bit, or a pair of one of these and its value."""

        def convert(node: Any) -> Expression:
            match node:
                case tuple():
                    # Qiskit takes any value but 0 to mean that a single bit is set.
                    target, value = node
                    wanted = bool(value) if isinstance(target, Clbit) else value
                    return "==", convert(target), constant(wanted)
                case expr.Value():
                    return constant(node.value, type_of(node.type))
                case expr.Var():
                    return "load", type_of(node.type), self.bits(node, positions)
                case expr.Cast():
                    return "cast", type_of(node.type), convert(node.operand)
                case expr.Unary():
                    return _SIGNS[node.op.name], convert(node.operand)
                case expr.Binary():
                    return _SIGNS[node.op.name], convert(node.left), convert(node.right)
                case expr.Index():
                    return "[]", convert(node.target), convert(node.index)
                case expr.Expr():
                    message = f"a classical {type(node).__name__} expression is not supported"
                    raise QcanonError("invalid", message)
            return convert(expr.lift(node))

        return convert(node)

    def as_exported(self, node: Any, positions: Mapping[Clbit, int]) -> Expression:
        """The same value, in the form in which the core reads Qiskit's OpenQASM 3 for it.

        This gives a `while` loop one hash in both forms. Other tests keep their released form.
        """

        def convert(node: Any) -> Expression:
            match node:
                case (Clbit() as bit, value):
                    return convert(expr.lift(bit) if value else expr.logic_not(bit))
                case (register, value):
                    return "==", convert(expr.lift(register)), constant(value, _LITERAL)
                case expr.Value(type=types.Uint()):
                    return constant(node.value, _LITERAL)
                case expr.Var(standalone=False):
                    bits = self.bits(node, positions)
                    return "load", ("bit", len(bits)), bits
                case expr.Index(target=expr.Var(), index=expr.Value()):
                    bits = self.bits(node.target, positions)
                    if node.index.value < len(bits):
                        return "load", ("bit", 1), [bits[node.index.value]]
                case expr.Cast(implicit=True):
                    return convert(node.operand)
                case expr.Cast():
                    return "cast", type_of(node.type), convert(node.operand)
                case expr.Unary() if _SIGNS[node.op.name] in _WIDTHLESS:
                    return _SIGNS[node.op.name], convert(node.operand)
                case expr.Binary() if _SIGNS[node.op.name] in _WIDTHLESS:
                    return _SIGNS[node.op.name], convert(node.left), convert(node.right)
            return self.expression(node, positions)

        return convert(node)

    def store(
        self, target: Any, value: Any, positions: Mapping[Clbit, int]
    ) -> tuple[list[int], Type, Expression]:
        """The bits that an assignment writes, their type, and what it writes to them."""
        new = self.expression(value, positions)
        if not isinstance(target, expr.Index):
            return self.bits(target, positions), type_of(target.type), new
        whole, index = (self.expression(part, positions) for part in (target.target, target.index))
        kind = type_of(target.target.type)
        mask = "<<", constant(1, kind), index
        updated = "|", ("&", whole, ("~", mask)), ("<<", ("cast", kind, new), index)
        return self.bits(target.target, positions), kind, updated

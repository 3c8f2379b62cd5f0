"""The expressions of a script: numbers, imported names, registers, their bits, and flat lists."""

from __future__ import annotations

import ast
import math
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from qcanon.errors import QcanonError
from qcanon.read import limits
from qcanon.read.from_script.arithmetic import FUNCTIONS, calculate, power

_CONSTANTS = {"pi": math.pi, "e": math.e, "tau": math.tau}
_CLASSES = ("QuantumCircuit", "QuantumRegister", "ClassicalRegister")
EXPORTS = {
    "math": (*_CONSTANTS, *FUNCTIONS),
    "numpy": (*_CONSTANTS, *FUNCTIONS),
    "qiskit": _CLASSES,
    "qiskit.circuit": _CLASSES,
}
"""The names that are understood in each module."""

_OPERATORS: dict[type[ast.AST], Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: power,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}


@dataclass(frozen=True)
class Imported:
    """A module, or a name in one. It is an error only if it is used and not understood."""

    module: str
    name: str = ""

    @property
    def known(self) -> str | None:
        """Its name, if that is understood."""
        return self.name if self.name in EXPORTS.get(self.module, ()) else None

    def member(self, name: str) -> object:
        """What `self.name` or `from self import name` gives."""
        found = Imported(f"{self.module}.{self.name}".rstrip("."), name)
        return _CONSTANTS.get(found.known or "", found)


@dataclass(frozen=True, eq=False)
class Register:
    """A register. Two of one size are still two."""

    quantum: bool
    size: int


@dataclass(frozen=True)
class Wires:
    """One qubit or bit of a register, or a slice of them."""

    register: Register
    at: int | range


def invalid(message: str) -> QcanonError:
    """An error in what a script says, where its syntax is sound."""
    return QcanonError("invalid", message)


def number(value: object) -> float:
    """The value, which must be a number."""
    if not isinstance(value, int | float):
        raise invalid("need a number here, such as 0.5 or pi/4")
    return value


def integer(value: object) -> int:
    """The value, which must be an integer."""
    if not isinstance(value, int):
        raise invalid("need an integer here")
    return value


def _subscript(whole: object, index: object) -> object:
    if isinstance(whole, Register):
        whole = Wires(whole, range(whole.size))
    items = whole.at if isinstance(whole, Wires) else whole
    if not isinstance(items, range | tuple):
        raise invalid("only a register or a list can be indexed")
    part: object
    if isinstance(index, slice):
        if index.step == 0:
            raise invalid("a slice's step cannot be 0")
        part = items[index]
    elif -len(items) <= integer(index) < len(items):
        part = items[integer(index)]
    else:
        raise invalid(f"index {index} is out of range for a size of {len(items)}")
    if isinstance(whole, Wires) and isinstance(part, int | range):
        return Wires(whole.register, part)
    return part


def _range(arguments: list[object]) -> range:
    if not 1 <= len(arguments) <= 3 or arguments[2:] == [0]:
        raise invalid("range takes one to three integers, and a step other than 0")
    values = range(*map(integer, arguments))
    if values[limits.BITS.most :]:
        raise limits.Limit(limits.BITS.most, "items in one range").refusal()
    return values


def evaluate(node: ast.expr, names: Mapping[str, object], depth: int = 0) -> object:
    """The value of an expression that has no effects."""
    limits.NESTING.check(depth)

    def value(inner: ast.expr) -> object:
        return evaluate(inner, names, depth + 1)

    match node:
        case ast.Constant(value=int() | float() as constant):
            return calculate(operator.pos, constant)
        case ast.Constant(value=str() | None):
            return node.value
        case ast.Name(id=name):
            if name not in names:
                raise invalid(f"'{name}' is not defined; import or assign it first")
            return names[name]
        case ast.Attribute(value=owner, attr=name) if isinstance(module := value(owner), Imported):
            return module.member(name)
        case ast.UnaryOp(op=sign, operand=operand) if type(sign) in _OPERATORS:
            return calculate(_OPERATORS[type(sign)], number(value(operand)))
        case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _OPERATORS:
            return calculate(_OPERATORS[type(sign)], number(value(left)), number(value(right)))
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return tuple(map(value, items))
        case ast.Subscript(value=whole, slice=index):
            return _subscript(value(whole), value(index))
        case ast.Slice(lower=lower, upper=upper, step=step):
            return slice(*(part and integer(value(part)) for part in (lower, upper, step)))
        case ast.Call(func=ast.Name(id="range"), args=given, keywords=[]) if "range" not in names:
            return _range(list(map(value, given)))
        case ast.Call(func=function, args=[argument], keywords=[]):
            if isinstance(called := value(function), Imported) and called.known in FUNCTIONS:
                return calculate(FUNCTIONS[called.name], number(value(argument)))
    raise invalid("this expression is not read; use numbers, arithmetic, registers and lists")

"""Tests that only compare bits with a constant, which OpenQASM 2 and Qiskit's importer need."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

Expression: TypeAlias = tuple[Any, ...]
"""A classical expression, as `_core.pyi` describes it."""
Condition: TypeAlias = tuple[Sequence[tuple[int, bool]], bool]
"""Bits with the value that each must have, and whether the test is negated."""

UNSIGNED = ("bit", "bool", "uint")


def whole_number(value: bytes) -> int:
    """The number that the core gives as these bytes."""
    return int.from_bytes(value, "little", signed=True)


def opposite(condition: Condition) -> Condition:
    """That of one bit asks for its other value, and is not negated."""
    match condition:
        case [(bit, value)], False:
            return [(bit, not value)], False
    return condition[0], not condition[1]


def as_condition(test: Expression) -> Condition | None:
    """The test as a condition, if it is one that can hold and can fail."""
    match test:
        case "load", ("bit" | "bool", 1), [bit]:
            return [(bit, True)], False
        case "!", operand:
            inner = as_condition(operand)
            return inner and opposite(inner)
        case "==" | "!=" as sign, ("load", (kind, _), bits), ("value", (other, _), bytes(value)):
            number = whole_number(value)
            fits = number >> len(bits) == 0 and len(set(bits)) == len(bits)
            if fits and kind in UNSIGNED and other != "angle":
                equal = [(bit, bool(number >> k & 1)) for k, bit in enumerate(bits)], False
                return equal if sign == "==" else opposite(equal)
    return None


def as_expression(condition: Condition) -> Expression:
    """The inverse of `as_condition`."""
    tests, negated = condition
    number = sum(value << k for k, (_, value) in enumerate(tests))
    constant = "value", ("int", 0), number.to_bytes(len(tests) // 8 + 1, "little")
    load = "load", ("bit", len(tests)), tuple(bit for bit, _ in tests)
    return "!=" if negated else "==", load, constant

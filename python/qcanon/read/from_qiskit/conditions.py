"""The tests of `if` statements, where they say that certain bits have certain values."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from qiskit.circuit import Clbit
from qiskit.circuit.classical import expr

from qcanon.read.from_qiskit.ops import Condition, Op

_ALWAYS: Condition = ((), False)
_NEVER: Condition = ((), True)


def negation(condition: Condition) -> Condition:
    """The opposite test. That of one bit stays unnegated, so it can be joined with others."""
    bits, negated = condition
    if len(bits) == 1 and not negated:
        return ((bits[0][0], not bits[0][1]),), False
    return bits, not negated


def _equality(target: Any, value: int, positions: Mapping[Clbit, int]) -> Condition:
    bits = [target] if isinstance(target, Clbit) else list(target)
    if not 0 <= value < 1 << len(bits):
        return _NEVER
    return tuple(
        sorted((positions[bit], bool(value >> k & 1)) for k, bit in enumerate(bits))
    ), False


def _is_bits(node: Any) -> bool:
    return isinstance(node, expr.Var) and not node.standalone


def to_condition(test: Any, positions: Mapping[Clbit, int]) -> Condition | None:
    """A Qiskit condition as the core's, or None if it is not of that form."""
    if isinstance(test, tuple):
        return _equality(test[0], int(test[1]), positions)
    if _is_bits(test) and isinstance(test.var, Clbit):
        return _equality(test.var, 1, positions)
    if isinstance(test, expr.Unary) and test.op == expr.Unary.Op.LOGIC_NOT:
        inner = to_condition(test.operand, positions)
        return None if inner is None else negation(inner)
    if isinstance(test, expr.Binary) and _is_bits(test.left) and isinstance(test.right, expr.Value):
        if test.op == expr.Binary.Op.EQUAL:
            return _equality(test.left.var, int(test.right.value), positions)
        if test.op == expr.Binary.Op.NOT_EQUAL:
            return negation(_equality(test.left.var, int(test.right.value), positions))
    return None


def conditioned(ops: list[Op], condition: Condition) -> list[Op] | None:
    """Each operation under the condition, or None, as when one of them writes a tested bit."""
    if condition in (_ALWAYS, _NEVER):
        return ops if condition == _ALWAYS else []
    tested = dict(condition[0])
    result = []
    for op in ops:
        if any(bit in tested for bit in op.bits):
            return None
        if op.condition is None:
            result.append(op._replace(condition=condition))
        elif condition[1] or op.condition[1]:
            return None
        elif all(tested.get(bit, value) == value for bit, value in op.condition[0]):
            both = tuple(sorted({*condition[0], *op.condition[0]}))
            result.append(op._replace(condition=(both, False)))
    return result

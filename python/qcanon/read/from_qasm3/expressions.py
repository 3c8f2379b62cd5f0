"""Qiskit's resolver of values, with powers, remainders, functions, exact slices and limits."""

from __future__ import annotations

import operator
from typing import Any

from openqasm3 import ast
from qiskit_qasm3_import import types
from qiskit_qasm3_import.expression import ValueResolver
from qiskit_qasm3_import.state import physical_qubit_index

from qcanon.errors import QcanonError
from qcanon.read import limits
from qcanon.read.arithmetic import FUNCTIONS, calculate, power

_OPERATORS = {"**": power, "%": operator.mod}


def constant(value: float) -> tuple[float, Any]:
    """A number with its type."""
    return value, (types.Int if isinstance(value, int) else types.Float)(const=True)


class Resolver(ValueResolver):  # type: ignore[misc]
    """Gives an expression's value and type."""

    def number(self, node: ast.Expression) -> float:
        """The value of an expression that must be a constant number."""
        value, _ = self.visit(node)
        if not isinstance(value, int | float):
            raise QcanonError("invalid", "need a constant number here")
        return value

    def visit_Identifier(self, node: ast.Identifier) -> Any:
        limits.QUBITS.check((physical_qubit_index(node.name) or 0) + 1)
        return super().visit_Identifier(node)

    def visit_BinaryExpression(self, node: ast.BinaryExpression) -> Any:
        if function := _OPERATORS.get(node.op.name):
            return constant(calculate(function, self.number(node.lhs), self.number(node.rhs)))
        value, kind = super().visit_BinaryExpression(node)
        return calculate(operator.pos, value) if isinstance(value, int | float) else value, kind

    def visit_FunctionCall(self, node: ast.FunctionCall) -> Any:
        if node.name.name not in FUNCTIONS or len(node.arguments) != 1:
            raise QcanonError("invalid", f"this call of '{node.name.name}' is not supported")
        return constant(calculate(FUNCTIONS[node.name.name], self.number(node.arguments[0])))

    def _index_collection(self, whole: Any, kind: Any, indexer: Any, base: ast.QASMNode) -> Any:
        """Qiskit takes `q[0:-1]` for empty, and cuts short a slice that runs past the end."""
        match indexer, kind:
            case [ast.RangeDefinition() as span], types.QubitArray() | types.BitArray():
                positions = range(len(whole))
                step: Any = 1 if span.step is None else self.number(span.step)
                first, last = (
                    positions[default if end is None else operator.index(self.visit(end)[0])]
                    for end, default in ((span.start, -(step < 0)), (span.end, -(step > 0)))
                )
                part = [whole[k] for k in range(first, last + (1 if step > 0 else -1), step)]
                return part, type(kind)(len(part))
        return super()._index_collection(whole, kind, indexer, base)

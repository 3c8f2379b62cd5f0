"""Qiskit's parameter expressions, as the formulas that the core takes.

Their text will not do, since Qiskit prints a/(-b*c) as a/-b*c. A linear one is read from its
gradient, which is quick, and any other through SymPy.
"""

from __future__ import annotations

import numbers
from collections.abc import Sequence
from typing import Any, TypeAlias

from qiskit import QuantumCircuit
from qiskit.circuit import Parameter, ParameterExpression

from qcanon import _core

Formula: TypeAlias = float | tuple[Any, ...]

_FUNCTIONS = {"sin", "cos", "tan", "asin", "acos", "atan", "exp", "log", "abs"}


def is_unbound(value: object) -> bool:
    """Whether a parameter has no value yet."""
    return isinstance(value, ParameterExpression) and bool(value.parameters)


def named_as_before_export(circuit: QuantumCircuit, names: Sequence[str]) -> QuantumCircuit:
    """The circuit with these parameters named as the core names them in an exported file."""
    taken = {parameter.name: parameter for parameter in circuit.parameters}
    pairs = zip(names, _core.names_before_export(names), strict=True)
    renamed = {taken[old]: Parameter(new) for old, new in pairs if new not in taken}
    return circuit.assign_parameters(renamed) if renamed else circuit


def formula_of(value: Any) -> Formula | None:
    """An angle as a formula, or None if the core has no such function or it is not real."""
    try:
        if not is_unbound(value):
            return float(value)
        if isinstance(value, Parameter):
            return "parameter", value.name
        return _linear(value) or _from_sympy(value.sympify())
    except (ArithmeticError, RuntimeError, TypeError, ValueError):
        return None


def _linear(value: ParameterExpression) -> Formula | None:
    # Such a function can have a constant gradient without being linear.
    if any(word in str(value) for word in ("sign(", "abs(", "conj(")):
        return None
    slopes = {parameter: value.gradient(parameter) for parameter in value.parameters}
    if not all(isinstance(slope, numbers.Real) for slope in slopes.values()):
        return None
    terms = (("*", float(slope), ("parameter", one.name)) for one, slope in slopes.items())
    return "+", float(value.bind(dict.fromkeys(slopes, 0))), *terms


def _from_sympy(node: Any) -> Formula:
    if node.is_number:
        return float(node)
    if node.is_Symbol:
        return "parameter", node.name
    name = {"Add": "+", "Mul": "*", "Pow": "**"}.get(kind := type(node).__name__, kind.lower())
    if name not in {"+", "*", "**", *_FUNCTIONS}:
        raise ValueError(f"the core has no function {name}")
    return name, *map(_from_sympy, node.args)

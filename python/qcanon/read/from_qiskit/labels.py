"""Labels for opaque operations.

Two operations with one label are taken to be the same, so a label leaves nothing out, and a
value that cannot be described is an error. It also holds nothing that differs between processes:
parameters go by name, bits by position, and arrays by a digest.
"""

from __future__ import annotations

import hashlib
import numbers
from collections.abc import Mapping
from enum import Enum
from typing import Any

import numpy as np
from qiskit.circuit import (
    CASE_DEFAULT,
    ClassicalRegister,
    Clbit,
    Gate,
    Instruction,
    Parameter,
    ParameterExpression,
)

from qcanon.errors import QcanonError
from qcanon.read.from_qiskit.ops import OPAQUE, Op
from qcanon.read.from_qiskit.steps import steps_of

# What every instruction has. Its name and parameters are described apart.
_COMMON = frozenset(vars(Gate("gate", 1, []))) | frozenset(vars(Instruction("step", 1, 0, [])))


def _real(value: float) -> str:
    """Digits as the core prints them, so that an opaque gate matches its OpenQASM 2 text."""
    return np.format_float_positional(float(value) + 0.0, trim="-")


def _expression(value: ParameterExpression) -> str:
    # A name may look like a number or a formula, so the formula is printed over stand-ins.
    parameters = sorted(value.parameters, key=lambda parameter: parameter.name)
    stand_ins = {old: Parameter(f"${k}") for k, old in enumerate(parameters)}
    names = ",".join(repr(parameter.name) for parameter in parameters)
    formula = value.subs(stand_ins)
    if value.is_symbol():
        return f"{{{formula} of {names}}}"
    # Qiskit prints a/(-b*c) as a/-b*c, so the text is for people and the steps tell formulas apart.
    steps = ";".join(
        f"{code}({_operand(left)},{_operand(right)})" for code, left, right in steps_of(value)
    )
    return f"{{{formula} of {names} by {steps}}}"


def _operand(value: Any) -> str:
    """An operand of one step of a formula in postfix. None is the result of an earlier step."""
    return "" if value is None else Describer().value(value)


def labelled(op: Op) -> Op:
    """The operation with its whole label, if that was put off."""
    if op.unlabelled is None:
        return op
    pattern, value = op.unlabelled
    return op._replace(name=OPAQUE + pattern.format(Describer().value(value)), unlabelled=None)


class Describer:
    """Describes values. `positions` gives the number of each classical bit."""

    def __init__(self, positions: Mapping[Clbit, int] | None = None) -> None:
        self._positions = positions or {}

    def operation(self, operation: Any) -> str:
        """An operation that has no definition, by its class or name and all that it holds."""
        kind = getattr(operation, "base_class", type(operation))
        name = operation.name
        label: str = name if name.isidentifier() else repr(name)
        if kind not in (Gate, Instruction):
            package = "qiskit" if kind.__module__.startswith("qiskit.") else kind.__module__
            label = f"{package}.{kind.__qualname__}:{label}"
        if parameters := getattr(operation, "params", ()):
            label += f"({','.join(map(self.value, parameters))})"
        if not hasattr(operation, "__dict__"):
            return self.value(operation)
        extras = {key: item for key, item in vars(operation).items() if key not in _COMMON}
        return label + self.value(extras) if extras else label

    def value(self, value: Any) -> str:
        """Any parameter or attribute."""
        if isinstance(value, ParameterExpression):
            return _expression(value) if value.parameters else self.value(value.numeric())
        if isinstance(value, Enum):
            return f"{type(value).__qualname__}.{value.name}"
        if value is None or value is CASE_DEFAULT or isinstance(value, bool | str | bytes | range):
            return repr(value)
        if isinstance(value, numbers.Integral):
            return str(value)
        if isinstance(value, numbers.Real):
            return _real(float(value))
        if isinstance(value, numbers.Complex):
            return repr(complex(value))
        if isinstance(value, np.ndarray | np.generic):
            return f"array:{hashlib.sha256(self.value(value.tolist()).encode()).hexdigest()}"
        if isinstance(value, Clbit):
            return f"c[{self._positions[value]}]"
        if isinstance(value, Op):
            # Its label already says all that its detail does.
            return self.value(labelled(value)[:5])
        if isinstance(value, list | tuple | ClassicalRegister):
            return f"[{','.join(map(self.value, value))}]"
        if isinstance(value, Mapping):
            pairs = (f"{self.value(key)}={self.value(item)}" for key, item in value.items())
            return f"{{{','.join(sorted(pairs))}}}"
        message = f"an operation holds a {type(value).__name__} and has no definition; give it one"
        raise QcanonError("invalid", message)

"""Angles that depend on parameters."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

Formula: TypeAlias = float | tuple[Any, ...]
"""An angle, as `_core.pyi` describes it."""


def _names(formula: Formula) -> Iterator[str]:
    match formula:
        case "parameter", name:
            yield name
        case _, *operands:
            for operand in operands:
                yield from _names(operand)


def _natural(name: str) -> list[tuple[int, str]]:
    parts = re.split("([0-9]+)", name)
    return [(len(part) if k % 2 else 0, part) for k, part in enumerate(parts)]


def parameters_of(formulas: Iterable[Formula]) -> list[str]:
    """Their parameters' names in order, with `θ[2]` before `θ[10]`."""
    return sorted({name for formula in formulas for name in _names(formula)}, key=_natural)


def substituted(formula: Formula, name: str, value: Formula) -> Formula:
    """The formula with `value` in place of a parameter."""
    match formula:
        case "parameter", own:
            return value if own == name else formula
        case sign, *operands:
            return sign, *(substituted(operand, name, value) for operand in operands)
    return formula


def shifted(formula: Formula, shift: float) -> Formula:
    """The sum of a number and a formula in the form that the core gives."""
    if isinstance(formula, tuple):
        return "+", formula[1] + shift, *formula[2:]
    return formula + shift

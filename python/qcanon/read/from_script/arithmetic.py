"""Arithmetic on the constants of a program, bounded so that no formula can take long."""

from __future__ import annotations

import math
from collections.abc import Callable

from qcanon.errors import QcanonError
from qcanon.read import limits

FUNCTIONS: dict[str, Callable[[float], float]] = {
    **{name: getattr(math, name) for name in ("sqrt", "exp", "log", "sin", "cos", "tan")},
    **{
        f"{prefix}{name}": getattr(math, f"a{name}")
        for prefix in ("a", "arc")
        for name in ("sin", "cos", "tan")
    },
}
"""The functions of one real number, by their names in `math` and NumPy."""


def calculate(function: Callable[..., float], *operands: float) -> float:
    """The function's value, which must be a finite real number or an integer within the limit."""
    try:
        value = function(*operands)
    except QcanonError:
        raise
    except (ArithmeticError, ValueError):
        value = math.nan
    if isinstance(value, int):
        limits.INTEGER_BITS.check(value.bit_length())
    elif not isinstance(value, float) or not math.isfinite(value):
        raise QcanonError("invalid", "this is not a finite, real number; correct the formula")
    return value


def power(base: float, exponent: float) -> float:
    """`base ** exponent`, with an oversized integer refused before it is computed."""
    if isinstance(base, int) and isinstance(exponent, int):
        limits.INTEGER_BITS.check(max(base.bit_length() - 1, 0) * exponent)
    result: float = base**exponent
    return result

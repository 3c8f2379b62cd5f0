"""Figures with 95% intervals, and the families that a bootstrap resamples.

Circuits of one family share their structure, so they succeed and fail together. An interval that
counts them as independent is too narrow, and one that resamples whole families is not.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Interval: TypeAlias = tuple[float, float]

_RESAMPLES = 2000
_SIZE = re.compile(r"[_-](?:n?\d+(?:_?qubits?|q)?|small|medium|large)$", re.IGNORECASE)


@dataclass(frozen=True)
class Estimate:
    """A figure and its 95% intervals. Each is None where it is not defined."""

    value: float | None
    wilson: Interval | None = None
    """Wilson's, which takes every mutant or circuit as independent."""
    bootstrap: Interval | None = None
    """From resampling whole families; it needs two or more."""


def family_of(program: str) -> str:
    """A program's name without its trailing size: `ghz_5_qubits` is of the family `ghz`."""
    return _SIZE.sub("", program) or program


@lru_cache(maxsize=4096)
def wilson(successes: int, trials: int) -> Interval | None:
    """Wilson's score interval for a proportion."""
    from scipy.stats import binomtest

    if not trials:
        return None
    low, high = binomtest(successes, trials).proportion_ci(0.95, method="wilson")
    return float(low), float(high)


def resample_families(totals: NDArray[np.float64], seed: int) -> NDArray[np.float64]:
    """Column sums of `totals`, which has a row for each family, in each of many resamples.

    There are none for a single family, whose resamples would all be the same.
    """
    import numpy as np

    count = len(totals)
    size = _RESAMPLES if count > 1 else 0
    return np.random.default_rng(seed).multinomial(count, [1 / count] * count, size) @ totals


def central_interval(values: Sequence[float | None]) -> Interval | None:
    """The middle 95% of the values that are defined."""
    import numpy as np

    defined = [value for value in values if value is not None]
    if not defined:
        return None
    low, high = np.quantile(defined, [0.025, 0.975])
    return float(low), float(high)

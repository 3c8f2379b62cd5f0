"""The keywords that say what "equivalent" means, for each function that takes them."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any, TypedDict, TypeVar

from qcanon.equivalence.question import InputsLike, QubitsLike, question
from qcanon.options import DEFAULT_TOLERANCE, Equivalence, Level, Measurements

_Function = TypeVar("_Function", bound=Callable[..., Any])


class Keywords(TypedDict, total=False):
    """`qcanon.hash` describes each."""

    level: Level | str
    relabel: bool
    measurements: Measurements | str
    tolerance: float
    inputs: InputsLike | None
    observe: QubitsLike | None


_DEFAULTS = Equivalence(Level.STATE, False, Measurements.KEEP, DEFAULT_TOLERANCE)._asdict()


def equivalence_from(keywords: Keywords) -> Equivalence:
    """What they ask, checked as `question` checks it."""
    for name in keywords.keys() - _DEFAULTS.keys():
        raise TypeError(f"got an unexpected keyword argument {name!r}")
    return question(**{**_DEFAULTS, **keywords})


def with_keywords(function: _Function) -> _Function:
    """Spells out a function's `**keywords` in its signature, for `help` and for notebooks."""
    signature = inspect.signature(function)
    *own, _ = signature.parameters.values()
    kind = inspect.Parameter.KEYWORD_ONLY
    added = [inspect.Parameter(name, kind, default=value) for name, value in _DEFAULTS.items()]
    vars(function)["__signature__"] = signature.replace(parameters=[*own, *added])
    return function

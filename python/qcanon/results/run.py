"""The `options` column: the settings of a run, as text that can be read back."""

from __future__ import annotations

import shlex

from qcanon.options import Equivalence, Level, Measurements, Method


def options_text(
    equivalence: Equivalence,
    method: Method,
    transpile: bool,
    budget: float,
    memory: int,
    any_layout: bool = False,
) -> str:
    """Every option that a row depends on, but for the level, which has its own column.

    Inputs from a file are there as their labels, so the results do not depend on that file.
    """
    words: dict[str, str] = {
        "method": method,
        "relabel": str(bool(equivalence.relabel)).lower(),
        "measurements": equivalence.measurements,
        "tolerance": repr(float(equivalence.tolerance)),
    }
    words |= {name: text for name, text in equivalence.scope._asdict().items() if text}
    if any_layout:
        words["layout"] = "auto"
    if transpile:
        words["transpile"] = "true"
    if method is Method.FULL:
        words |= {"budget": f"{budget:.15g}", "memory": str(memory)}
    return shlex.join(f"{name}={value}" for name, value in words.items())


def equivalence_of(level: Level, text: str) -> Equivalence:
    """What equivalent meant in the run with this `options` cell.

    Raises:
        ValueError: If the text is not such a cell.
    """
    words = dict(word.split("=", 1) for word in shlex.split(text))
    return Equivalence(
        level,
        words.get("relabel") == "true",
        Measurements(words.get("measurements")),
        float(words.get("tolerance", "")),
        words.get("inputs"),
        words.get("observe"),
    )

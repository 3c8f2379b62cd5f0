"""Figures as text, in aligned columns."""

from __future__ import annotations

from collections.abc import Sequence

from qcanon.estimates import Interval


def percent(value: float | None, form: str = ".1%") -> str:
    """A share, or a dash where it is not defined."""
    return "-" if value is None else format(value, form)


def span(interval: Interval | None, form: str = ".1%") -> str:
    """An interval, or a dash where it is not defined."""
    return "-" if interval is None else f"{interval[0]:{form}} to {interval[1]:{form}}"


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Indented lines, with the first column to the left and the others to the right."""
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return [
        "  ".join(["", row[0].ljust(first), *map(str.rjust, row[1:], widths)]).rstrip()
        for row in rows
    ]

"""Figures as text, in aligned columns."""

from __future__ import annotations

from collections.abc import Sequence

from qcanon.results.estimates import Interval


def percent(value: float | None, form: str = ".1%") -> str:
    """A share, or a dash where it is not defined. Only a perfect one reads as perfect."""
    if value is None:
        return "-"
    text = format(value, form)
    return {"100.0%": ">99.9%", "1.000": ">0.999"}.get(text, text) if value < 1 else text


def span(interval: Interval | None, form: str = ".1%") -> str:
    """An interval, or a dash where it is not defined."""
    return "-" if interval is None else " to ".join(percent(end, form) for end in interval)


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Indented lines, with the first column to the left and the others to the right."""
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return [
        "  ".join(["", row[0].ljust(first), *map(str.rjust, row[1:], widths)]).rstrip()
        for row in rows
    ]

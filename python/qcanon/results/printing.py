"""Figures as text, in aligned columns."""

from __future__ import annotations

from collections.abc import Sequence

from qcanon.results.estimates import Interval, wilson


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
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    columns = [Column(), *(Column(justify="right") for _ in rows[0][1:])]
    table = Table(*columns, box=None, show_header=False, padding=(0, 0, 0, 2))
    for row in rows:
        # As `Text`, a name in square brackets is not taken for markup.
        table.add_row(*map(Text, row))
    # Wide enough that nothing wraps, so the lines do not depend on the terminal.
    lines = Console(width=1 << 20, height=1, legacy_windows=False).render_lines(table, pad=False)
    return ["".join(segment.text for segment in line).rstrip() for line in lines]


def share(count: int, total: int) -> str:
    """A proportion with Wilson's interval, or a dash where it is not defined."""
    return f"{percent(count / total)} ({span(wilson(count, total))})" if total else "-"

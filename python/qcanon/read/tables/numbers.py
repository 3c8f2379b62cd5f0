"""Numbers as spreadsheets write them: with a decimal point or comma, and thousands grouped."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable

_GROUPED = {
    mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+(?:[{other}]\d*)?")
    for mark, other in (".,", ",.", (" '’\xa0\u202f", ".,"))
}
BLANKS = {"", "na", "n/a", "#n/a", "nan", "null", "none"}


def decimal_mark(column: Iterable[str], delimiter: str | None) -> str | None:
    """The mark that the column's cells prove, or None if `1,234` could go either way."""
    cells = [cell.strip() for cell in set(column)]
    for mark, other in (".,", ",."):
        for cell in cells:
            proves = cell.count(mark) == 1 and not _GROUPED[mark].fullmatch(cell)
            if proves or (cell.count(other) > 1 and _GROUPED[other].fullmatch(cell)):
                return mark
    # Where spreadsheets write semicolons, they also group thousands with a point.
    return None if delimiter == ";" or any("," in cell for cell in cells) else "."


def parse_number(cell: str, mark: str | None) -> float:
    """A finite number, or NaN for a blank. Anything else is a `ValueError` with advice."""
    if cell.lower() in BLANKS:
        return math.nan
    cell = cell.replace("−", "-")
    for marks, grouped in _GROUPED.items():
        if marks != mark and grouped.fullmatch(cell):
            plain = re.sub(f"[{marks}]", "", cell)
            if mark is None and marks in ".,":
                decimal = cell.replace(marks, ".")
                raise ValueError(f"that could be {plain} or {decimal}; write {plain} or {decimal}0")
            cell = plain
    if mark == "," and "." in cell:
        raise ValueError("other cells have a decimal comma; use one mark in a column")
    if mark == "." and "," in cell:
        raise ValueError("other cells have a decimal point; use one mark in a column")
    try:
        number = float(cell.replace(",", "."))
    except ValueError:
        number = math.nan
    if not math.isfinite(number) or "_" in cell:
        raise ValueError("write a finite number, or leave it empty")
    return number

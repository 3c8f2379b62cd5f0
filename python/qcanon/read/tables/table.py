"""A table as columns of text.

Cells stay text until a column is asked for as numbers or words, so that a decimal mark is decided
by the whole column and a fault can name its line.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from qcanon.errors import QcanonError
from qcanon.read.tables.numbers import BLANKS, decimal_mark, parse_number

_T = TypeVar("_T")
_TRUTHS = {
    **dict.fromkeys(("true", "t", "yes", "y", "1", "1.0", "wahr", "vrai", "verdadero"), True),
    **dict.fromkeys(("false", "f", "no", "n", "0", "0.0", "falsch", "faux", "falso"), False),
}


@dataclass(frozen=True)
class Table:
    """Columns of text, named in lower case with `_` for spaces and hyphens. Rows count from 0."""

    path: str
    columns: Mapping[str, list[str]]
    lines: Sequence[int]
    """The line on which each row starts; in Parquet, the row's number from 1."""
    delimiter: str | None = None

    def __len__(self) -> int:
        return len(self.lines)

    def __contains__(self, column: str) -> bool:
        return column in self.columns

    def error(self, row: int, message: str) -> QcanonError:
        """A fault in a row, for the caller to raise."""
        return QcanonError("invalid", message, self.path, self.lines[row])

    def texts(self, column: str) -> list[str]:
        """The cells exactly as they were meant; all empty if there is no such column."""
        return self.columns[column] if column in self else [""] * len(self)

    def names(self, column: str) -> list[str]:
        """The cells without the space around them."""
        return list(map(str.strip, self.texts(column)))

    def choices(self, column: str, meanings: Mapping[str, _T], wanted: str = "") -> list[_T]:
        """What each cell means, in any letter case. `wanted` describes the keys in an error."""

        def meaning(cell: str) -> _T:
            if cell.lower() not in meanings:
                raise ValueError(f"write {wanted or ', '.join(filter(None, meanings))}")
            return meanings[cell.lower()]

        return self._convert(column, meaning)

    def truths(self, column: str, others: Mapping[str, bool] | None = None) -> list[bool | None]:
        """True and false, yes and no, 1 and 0, or the `others`. A blank is None."""
        meanings: dict[str, bool | None] = {**_TRUTHS, **dict.fromkeys(BLANKS)}
        return self.choices(column, {**meanings, **(others or {})}, "true or false")

    def numbers(self, column: str) -> list[float]:
        """Finite numbers, with a decimal point or comma. A blank is NaN."""
        mark = decimal_mark(self.texts(column), self.delimiter)
        return self._convert(column, lambda cell: parse_number(cell, mark))

    def _convert(self, column: str, convert: Callable[[str], _T]) -> list[_T]:
        cells = self.texts(column)
        values = {}
        for cell in dict.fromkeys(cells):
            try:
                values[cell] = convert(cell.strip())
            except ValueError as cause:
                raise self.error(cells.index(cell), f"{column} is {cell!r}; {cause}") from None
        return list(map(values.__getitem__, cells))

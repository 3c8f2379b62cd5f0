"""Results as data frames, and as a notebook shows them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from types import ModuleType
from typing import TYPE_CHECKING, Any

from qcanon.errors import QcanonError
from qcanon.results import notebook

if TYPE_CHECKING:
    import pandas

_ROWS_IN_NOTEBOOK = 10


def import_pandas() -> ModuleType:
    """The module, or an error that says how to get it."""
    try:
        import pandas
    except ImportError as error:
        message = "a data frame needs pandas; run pip install 'qcanon[pandas]'"
        raise QcanonError("option", message) from error
    module: ModuleType = pandas
    return module


def _shown(value: object) -> object:
    return "" if value is None else f"{value:.3g}" if isinstance(value, float) else value


class Tabular(ABC):
    """A result that has rows."""

    @abstractmethod
    def _rows(self) -> list[dict[str, Any]]:
        """Plain values by column, with None where there is none."""

    def to_pandas(self) -> pandas.DataFrame:
        """Its rows as a data frame.

        Raises:
            QcanonError: If pandas is not installed.
        """
        return import_pandas().DataFrame(self._rows())

    def _repr_html_(self) -> str:
        rows = self._rows()
        cells = [list(map(_shown, row.values())) for row in rows[:_ROWS_IN_NOTEBOOK]]
        header = list(rows[0]) if rows else []
        return notebook.card(type(self).__name__, notebook.table(header, cells, len(rows)))

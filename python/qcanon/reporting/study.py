"""What the results of all studies share: a page with plots, a notebook's view, and their files."""

from __future__ import annotations

import base64
import copy
import json
import os
import re
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, NamedTuple

from qcanon.errors import QcanonError
from qcanon.read.files_read import FilesRead
from qcanon.reporting.pages import render
from qcanon.reporting.plots import MOST_LABELS, Plot
from qcanon.results import notebook
from qcanon.results.frames import Tabular
from qcanon.results.output import atomic_write

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_ROWS, _ROWS_IN_NOTEBOOK = 1000, 12


class Section(NamedTuple):
    """A table, whose first row is its header, and the plots of its figures."""

    title: str
    rows: Sequence[Sequence[str]]
    plots: Sequence[Plot] = ()
    caption: str = ""


def is_page(path: str | os.PathLike[str]) -> bool:
    """Whether its extension asks for HTML."""
    return os.fspath(path).lower().endswith((".html", ".htm"))


def check_extension(path: str | os.PathLike[str]) -> None:
    """Refuses a name that asks for neither a page nor JSON."""
    if not (is_page(path) or os.fspath(path).lower().endswith(".json")):
        raise QcanonError("option", "names no format; end it in .html or .json", os.fspath(path))


def _address(plot: Plot) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(plot.svg()).decode()


def _file_name(plot: Plot) -> str:
    return "-".join(re.findall(r"\w+", plot.title.lower())) + ".svg"


class Study(Tabular):
    """The result of `evaluate`, `bench`, `risk` or `stability`."""

    _read: FilesRead

    @abstractmethod
    def _heading(self) -> str:
        """What was studied, in a sentence or two."""

    @abstractmethod
    def _sections(self) -> list[Section]:
        """The figures. The first section has the main ones."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""

    def _cautions(self) -> Sequence[str]:
        return ()

    def _fields(self) -> dict[str, Any]:
        """The public fields of a dataclass, as nested dicts."""
        shown: Any = copy.copy(self)
        object.__setattr__(shown, "_read", None)
        return {name: value for name, value in asdict(shown).items() if name != "_read"}

    def plots(self) -> dict[str, Figure]:
        """The page's plots by their titles, as Matplotlib figures."""
        return {plot.title: plot.figure() for one in self._sections() for plot in one.plots}

    def to_html(self) -> str:
        """One page that needs no network and runs no script. Each plot can be saved as SVG."""
        return render(
            "study.html",
            title=type(self).__name__,
            heading=self._heading(),
            cautions=self._cautions(),
            sections=self._sections(),
            address=_address,
            file_name=_file_name,
            most_rows=_MOST_ROWS,
            most_labels=MOST_LABELS,
        )

    def write(self, file: str | os.PathLike[str]) -> None:
        """Writes the page to a path that ends in `.html`, or `to_dict()` to one in `.json`.

        Raises:
            QcanonError: If the path cannot be written, or the run read it. It is then untouched.
        """
        check_extension(file)
        self._read.check(file)
        text = self.to_html() if is_page(file) else json.dumps(self.to_dict(), indent=2) + "\n"
        with atomic_write(file) as opened:
            opened.write(text.encode(errors="replace"))

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self._heading()}>"

    def _repr_html_(self) -> str:
        main = self._sections()[0]
        header, *rows = main.rows
        images = (notebook.image(_address(plot), plot.title) for plot in main.plots[:1])
        return notebook.card(
            type(self).__name__,
            *map(notebook.line, (self._heading(), *self._cautions())),
            notebook.table(header, rows[:_ROWS_IN_NOTEBOOK], len(rows)),
            *images,
        )

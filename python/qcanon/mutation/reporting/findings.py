"""What a report says, as values, as a terminal summary and as a page."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from qcanon.mutation.reporting.counts import Score, Tally
from qcanon.mutation.reporting.rows import Kind
from qcanon.mutation.reporting.survivors import Survivor
from qcanon.options import Level, Scope
from qcanon.results.output import atomic_write
from qcanon.results.printing import aligned, percent

_SHOWN = 3
_MOST_ROWS = 1000
_MEANINGS = {
    Kind.KILLABLE: "killable, and unlike each other",
    Kind.DUPLICATE: "duplicates of one another",
    Kind.EQUIVALENT: "equivalent to the original",
    Kind.UNKNOWN: "not decided",
    Kind.ERROR: "unreadable",
}


class FalseKill(NamedTuple):
    """A mutant that is recorded as killed although it is equivalent to its original."""

    program: str
    mutant: str
    edit: str


@dataclass(frozen=True, repr=False)
class Report:
    """The findings on a run. Printing it gives a short summary."""

    source: str
    """The name of the results."""
    level: Level | None
    total: Tally
    by: Mapping[str, Mapping[str, Tally]]
    """Tallies under `program`, `operator`, `gate` and `position`, where the results state them."""
    class_sizes: Mapping[str, int]
    """The number of classes in each range of sizes, the originals' aside."""
    distances: Mapping[str, int]
    """The number of killable classes from each distance to the next."""
    score: Score | None
    """None without a table of kills."""
    false_kills: list[FalseKill]
    surviving: int
    """The killable classes that were tested and not killed; without kills, all of them."""
    survivors: list[Survivor]
    """The best of those to write a test for."""
    warnings: list[str]
    inputs: str | None = None
    """The inputs of the run, as `--inputs` takes them; None is the level's own."""
    observe: str | None = None
    """The qubits that it observed, as `--observe` takes them."""

    @property
    def meaning(self) -> str:
        """What equivalent meant in the run, in plain words; empty if it states no level."""
        return Scope(self.inputs, self.observe).meaning(self.level) if self.level else ""

    @property
    def kinds(self) -> list[Kind]:
        """The kinds to show: the first three always, and the others if they occur."""
        rare = (Kind.UNKNOWN, Kind.ERROR)
        return [kind for kind in Kind if kind not in rare or self.total.count(kind)]

    def __repr__(self) -> str:
        return f"<Report on {self.source}: {len(self.total)} mutants, {self.surviving} to kill>"

    def __str__(self) -> str:
        lines = []
        if self.level:
            lines.append(f"Level {self.level}: equivalent means {self.meaning}.")
        counts = [(len(self.total), "mutants")]
        counts += [(self.total.count(kind), _MEANINGS[kind]) for kind in self.kinds]
        width = len(f"{len(self.total):,}")
        lines += [f"  {count:>{width},}  {words}" for count, words in counts]
        if self.score:
            scores = (
                ("raw", self.score.raw),
                ("corrected, without equivalents", self.score.corrected),
                ("and with each class once", self.score.by_class),
            )
            lines.append("Mutation score:")
            lines += aligned(
                [(n, percent(r.value), f"{r.killed:,} of {r.of:,}") for n, r in scores]
            )
        if self.false_kills:
            program, mutant, _ = self.false_kills[0]
            count = len(self.false_kills)
            lines.append(f"Killed although equivalent: {count:,}, such as {program}/{mutant}.")
        lines.append(f"Classes worth a {'new ' if self.score else ''}test: {self.surviving:,}.")
        for one in self.survivors[:_SHOWN]:
            edit = f": {one.edit}" if one.edit else ""
            lines += [f"  {one.program}/{one.mutant}{edit}", f"    {one.advice}"]
        return "\n".join(lines)

    def html(self) -> str:
        """One page that needs no network and runs no script. All text in it is escaped."""
        import jinja2

        environment = jinja2.Environment(
            loader=jinja2.PackageLoader("qcanon.mutation.reporting", "templates"),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        environment.filters |= {"percent": percent, "number": "{:,}".format}
        page = environment.get_template("report.html")
        return page.render(report=self, meanings=_MEANINGS, most_rows=_MOST_ROWS)

    def write(self, path: str | os.PathLike[str]) -> None:
        """Writes the page, atomically.

        Raises:
            QcanonError: If the path cannot be written. What it held is then untouched.
        """
        with atomic_write(path) as file:
            file.write(self.html().encode(errors="replace"))

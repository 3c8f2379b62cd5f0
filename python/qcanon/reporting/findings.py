"""What a report says, as values, as JSON, as a terminal summary, as a page and in a notebook."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from qcanon.options import Level, Scope
from qcanon.read.files_read import FilesRead, files_read
from qcanon.reporting.counts import Ratio, Score, Tally
from qcanon.reporting.pages import render
from qcanon.reporting.rows import Kind
from qcanon.reporting.survivors import Survivor, Undecided
from qcanon.results import notebook
from qcanon.results.frames import Tabular
from qcanon.results.output import atomic_write
from qcanon.results.printing import aligned, percent

_SHOWN = 3
_SHOWN_IN_NOTEBOOK = 5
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


def _listed(one: Survivor | Undecided) -> dict[str, Any]:
    """The fields but for the drawing, with the position as a number."""
    fields = {name: value for name, value in asdict(one).items() if name != "drawing"}
    return fields | {"position": int(one.position) if one.position.isdecimal() else None}


def _headline(one: Survivor | Undecided) -> str:
    return f"{one.program}/{one.mutant}" + (f": {one.edit}" if one.edit else "")


def _shown(one: Survivor | Undecided, words: str) -> list[str]:
    edit = notebook.Safe(one.drawing) if one.drawing else one.edit
    return [f"{one.program}/{one.mutant}", edit, words]


@dataclass(frozen=True, repr=False)
class Report(Tabular):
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
    undecided: int = 0
    """The undecided classes that were tested and not killed; without kills, all of them."""
    undecided_survivors: list[Undecided] = field(default_factory=list)
    """The largest of those, each with its cause."""
    false_kill_drawings: Mapping[FalseKill, str] = field(default_factory=dict)
    """The edits of the first false kills, as safe markup."""
    noise: str | None = None
    """The device's rates of error in words, if they were given."""
    hidden: int = 0
    """The mutants whose difference that noise can hide. With kills, only tested ones count."""
    _read: FilesRead = field(default_factory=files_read, repr=False, compare=False)

    @property
    def survived(self) -> int | None:
        """The mutants that were tested and not killed. None without kills."""
        return self.score.raw.of - self.score.raw.killed if self.score else None

    @property
    def equivalent_survivors(self) -> int | None:
        """How many of those are equivalent to their original. None without kills."""
        return self.total.counts[Kind.EQUIVALENT, False] if self.score else None

    @property
    def meaning(self) -> str:
        """What equivalent meant in the run, in plain words; empty if it states no level."""
        return Scope(self.inputs, self.observe).meaning(self.level) if self.level else ""

    @property
    def kinds(self) -> list[Kind]:
        """The kinds to show: the first three always, and the others if they occur."""
        rare = (Kind.UNKNOWN, Kind.ERROR)
        return [kind for kind in Kind if kind not in rare or self.total.count(kind)]

    def _scores(self) -> list[tuple[str, str, str]]:
        if self.score is None:
            return []
        ratios: dict[str, Ratio] = {
            "raw": self.score.raw,
            "corrected, without equivalents": self.score.corrected,
            "and with each class once": self.score.by_class,
        }
        if self.score.on_device:
            ratios["corrected, of what the device can show"] = self.score.on_device
        return [(name, percent(r.value), f"{r.killed:,} of {r.of:,}") for name, r in ratios.items()]

    def _remarks(self) -> list[str]:
        lines = []
        if self.survived:
            lines.append(
                f"Survivors that are equivalent, so that no test can kill them: "
                f"{self.equivalent_survivors:,} of {self.survived:,}."
            )
        if self.false_kills:
            program, mutant, _ = self.false_kills[0]
            count = len(self.false_kills)
            lines.append(f"Killed although equivalent: {count:,}, such as {program}/{mutant}.")
        if self.noise:
            lines.append(f"Mutants that errors up to {self.noise} can hide: {self.hidden:,}.")
        lines.append(f"Classes worth a {'new ' if self.score else ''}test: {self.surviving:,}.")
        return lines

    def _undecided_heading(self) -> str:
        return (
            f"{'Surviving classes' if self.score else 'Classes'} not decided: {self.undecided:,}."
        )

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
            lines += ["Mutation score:", *aligned(self._scores())]
        lines += self._remarks()
        for one in self.survivors[:_SHOWN]:
            lines += [f"  {_headline(one)}", f"    {one.advice}"]
        if self.undecided:
            lines.append(self._undecided_heading())
        for other in self.undecided_survivors[:_SHOWN]:
            lines += [f"  {_headline(other)}", f"    Cause: {other.cause}."]
        return "\n".join(lines)

    def _rows(self) -> list[dict[str, Any]]:
        by = self.to_dict()["by"]
        return [
            {"by": name, "value": value, **tally}
            for name in by
            for value, tally in by[name].items()
        ]

    def _repr_html_(self) -> str:
        """The summary and the first few survivors, for a notebook."""
        counts = [(f"{self.total.count(kind):,}", _MEANINGS[kind]) for kind in self.kinds]
        scores = [(share, f"{name}: {ratio}") for name, share, ratio in self._scores()]
        most = _SHOWN_IN_NOTEBOOK
        killable = [_shown(one, one.advice) for one in self.survivors[:most]]
        undecided = [_shown(one, one.cause) for one in self.undecided_survivors[:most]]
        return notebook.card(
            f"Mutation report on {self.source}",
            notebook.line(
                f"Level {self.level}: equivalent means {self.meaning}." if self.level else ""
            ),
            notebook.figures(scores),
            notebook.figures([(f"{len(self.total):,}", "mutants"), *counts]),
            *map(notebook.line, self._remarks()),
            notebook.table(("mutant", "edit", "how to kill it"), killable, self.surviving),
            notebook.line(self._undecided_heading() if self.undecided else ""),
            notebook.table(("mutant", "edit", "cause"), undecided, self.undecided),
            *(notebook.line(f"Warning: {warning}") for warning in self.warnings),
        )

    def to_dict(self) -> dict[str, Any]:
        """The findings as nested dicts, ready for `json.dumps`. Drawings are left out."""
        scored = self.score is not None
        return {
            "source": self.source,
            "level": self.level.value if self.level else None,
            "inputs": self.inputs,
            "observe": self.observe,
            "total": self.total.to_dict(scored),
            "score": {n: r.to_dict() for n, r in vars(self.score).items() if r} if scored else None,
            "noise": self.noise,
            "hidden": self.hidden,
            "survived": self.survived,
            "equivalent_survivors": self.equivalent_survivors,
            "surviving": self.surviving,
            "survivors": list(map(_listed, self.survivors)),
            "undecided": self.undecided,
            "undecided_survivors": list(map(_listed, self.undecided_survivors)),
            "false_kills": [one._asdict() for one in self.false_kills],
            "by": {
                feature: {name: tally.to_dict(scored) for name, tally in groups.items()}
                for feature, groups in self.by.items()
            },
            "class_sizes": dict(self.class_sizes),
            "distances": dict(self.distances),
            "warnings": list(self.warnings),
        }

    def html(self) -> str:
        """One page that needs no network and runs no script. All text in it is escaped."""
        return render("report.html", report=self, meanings=_MEANINGS, most_rows=_MOST_ROWS)

    def write(self, path: str | os.PathLike[str]) -> None:
        """Writes the page, atomically.

        Raises:
            QcanonError: If the path cannot be written, or the run read it. It is then untouched.
        """
        self._read.check(path)
        with atomic_write(path) as file:
            file.write(self.html().encode(errors="replace"))

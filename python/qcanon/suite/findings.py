"""What `qcanon suite` has found: as values, as a terminal summary, as JSON and as a pytest file."""

from __future__ import annotations

import codecs
import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from qcanon.options import Level, Scope
from qcanon.read.files_read import FilesRead, files_read
from qcanon.results import notebook
from qcanon.results.frames import Tabular
from qcanon.results.output import atomic_write
from qcanon.suite.destination import check_destination as check_destination
from qcanon.suite.destination import sealed
from qcanon.suite.noise import Noise, Rates
from qcanon.suite.origins import Origin
from qcanon.suite.plans import ProgramSuite

_MOST_LISTED = 10
_MOST_DOMINATORS = 5
_COLUMNS = ("program", "input", "basis", "shots", "checks", "kills")


def counted(count: int, noun: str) -> str:
    """As in `1 test` and `2,000 shots`."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _size(program: ProgramSuite) -> str:
    """How near it is to the smallest, in words."""
    if program.smallest:
        return "proved smallest"
    if program.tried_all:
        return f"and no fewer than {program.at_least:,} could do"
    if program.at_least_among_tried == len(program.tests):
        return f"the fewest of the {program.tried:,} that were tried"
    fewest = program.at_least_among_tried
    return f"and no fewer than {fewest:,} of the {program.tried:,} tried could do"


def _cut(lines: Sequence[str], most: int) -> list[str]:
    return [*lines[:most], *([f"and {len(lines) - most:,} more"] if len(lines) > most else [])]


@dataclass(frozen=True, repr=False)
class Suite(Tabular):
    """The findings of `suite`. Printing it gives the tests and what they leave alive."""

    level: Level
    inputs: str | None
    observe: str | None
    most_shots: int
    risk: float
    programs: list[ProgramSuite]
    warnings: list[str]
    seconds: float = field(compare=False)
    _origins: Sequence[Origin | None] = field(compare=False)
    """Where a test gets the circuit of each program that has tests."""
    _read: FilesRead = field(default_factory=files_read, compare=False)

    @property
    def tests(self) -> int:
        """The number of tests of all programs."""
        return sum(len(program.tests) for program in self.programs)

    @property
    def shots(self) -> int:
        """The shots of all those."""
        return sum(program.shots for program in self.programs)

    @property
    def killed(self) -> int:
        """The number of mutants that they kill."""
        return len({(one.program, name) for one in self.programs for name in one.killed})

    @property
    def unkilled(self) -> int:
        """The number that they were to kill, and do not."""
        return sum(len(program.unkilled) for program in self.programs)

    @property
    def noise(self) -> Noise | None:
        """The errors that the tests allow for."""
        return next((one.noise for one in self.programs if one.noise is not None), None)

    def __repr__(self) -> str:
        return f"<Suite: {counted(self.tests, 'test')} kill {counted(self.killed, 'mutant')}>"

    def _heading(self) -> str:
        meaning = Scope(self.inputs, self.observe).meaning(self.level)
        return f"Level {self.level}: equivalent means {meaning}."

    def _listing(self, program: ProgramSuite) -> Iterator[str]:
        yield f"{program.program}: {counted(len(program.tests), 'test')}, {_size(program)}."
        for test in program.tests:
            basis = "" if self.level is Level.OUTCOME else f", basis {test.basis}"
            shots, kills = counted(test.shots, "shot"), len(test.kills)
            yield f"  input {test.input}{basis}, {shots}: kills {kills:,}"
        yield f"  Dominators: {', '.join(_cut(program.dominators, _MOST_DOMINATORS))}."

    def left_alive(self) -> Iterator[str]:
        """Lines on the mutants that no test kills."""
        needs = sorted(
            (shots, f"{program.program}/{name}")
            for program in self.programs
            for name, shots in program.shots_needed.items()
        )
        if needs:
            yield f"Killable with more than {self.most_shots:,} shots: {len(needs):,}."
            lines = [f"{name} needs about {shots:,}" for shots, name in needs]
            yield from (f"  {line}" for line in _cut(lines, _MOST_LISTED))
        hidden = sorted(
            (-program.hidden[name].share, f"{program.program}/{name} {program.hidden[name]}")
            for program in self.programs
            for name in program.obstacles
            if name in program.hidden
        )
        if hidden:
            yield f"Killable in theory, but the noise can hide them: {len(hidden):,}."
            yield from (f"  {line}" for line in _cut([line for _, line in hidden], _MOST_LISTED))
        blocked = [
            (cause, f"{program.program}/{name}")
            for program in self.programs
            for name, cause in program.obstacles.items()
            if name not in program.hidden
        ]
        examples = dict(reversed(blocked))
        for cause, count in Counter(cause for cause, _ in blocked).most_common():
            yield f"Not killed: {count:,}, such as {examples[cause]}, since {cause}."

    def promise(self) -> str:
        """What the risk means, in a sentence."""
        risk = f"{100 * self.risk:.3g}%"
        words = f"The original fails, and each killed mutant passes, with at most a {risk} chance."
        return (
            words if self.noise is None else f"{words}\nThat holds for errors up to {self.noise}."
        )

    def summary(self) -> str:
        """The totals."""
        if not self.killed + self.unkilled:
            return "No mutant is left to kill."
        return (
            f"{counted(self.tests, 'test')} of {counted(self.shots, 'shot')} in all "
            f"kill{'s' * (self.tests == 1)} {self.killed:,} of "
            f"{counted(self.killed + self.unkilled, 'mutant')}.\n{self.promise()}"
        )

    def __str__(self) -> str:
        tested = [program for program in self.programs if program.tests]
        lines = [line for program in tested[:_MOST_LISTED] for line in self._listing(program)]
        if len(tested) > _MOST_LISTED:
            smallest = sum(program.smallest for program in tested)
            more = counted(len(tested) - _MOST_LISTED, "more program")
            lines.append(f"And {more}. Proved smallest: {smallest:,} of {len(tested):,}.")
        took = f"Took {self.seconds:.1f} s."
        return "\n".join([self._heading(), *lines, *self.left_alive(), self.summary(), took])

    def _rows(self) -> list[dict[str, Any]]:
        return [
            {"program": one.program, "input": test.input, "basis": test.basis}
            | {"shots": test.shots, "checks": len(test.checks), "kills": len(test.kills)}
            for one in self.programs
            for test in one.tests
        ]

    def _repr_html_(self) -> str:
        rows = [
            (one.program, test.input, test.basis, test.shots, len(test.checks), len(test.kills))
            for one in self.programs
            for test in one.tests
        ]
        figures = ("tests", "shots", "killed", "unkilled")
        return notebook.card(
            "Test suite",
            notebook.line(self._heading()),
            notebook.figures([(f"{getattr(self, name):,}", name) for name in figures]),
            notebook.table(_COLUMNS, rows[:_MOST_LISTED], len(rows)),
            notebook.line(self.promise()),
        )

    def to_dict(self) -> dict[str, Any]:
        """What `suite.json` holds."""
        return {
            "level": self.level.value,
            "inputs": self.inputs,
            "observe": self.observe,
            "most_shots": self.most_shots,
            "risk": self.risk,
            "noise": list(self.noise)
            if isinstance(self.noise, Rates)
            else self.noise and str(self.noise),
            "programs": [program.to_dict() for program in self.programs],
            "warnings": list(self.warnings),
        }

    def write(self, path: str | os.PathLike[str]) -> None:
        """Writes JSON to a path that ends in `.json`, or pytest tests to one in `.py`, atomically.

        Raises:
            QcanonError: If the path cannot be written, the run read it, or it holds code that a
                user wrote or edited. It is then untouched.
        """
        self._read.check(path)
        check_destination(path)
        with atomic_write(path) as file:
            if os.fspath(path).lower().endswith(".json"):
                json.dump(self.to_dict(), codecs.getwriter("ascii")(file), indent=1)
                file.write(b"\n")
            else:
                file.write(
                    sealed(self._test_file(os.path.dirname(os.path.realpath(path))).encode())
                )

    def _test_file(self, folder: str) -> str:
        """The text of a pytest file in this folder. Tests that it has to skip get a warning."""
        from qcanon.suite.writing import test_file

        pairs = zip(self.programs, self._origins, strict=True)
        tested = [(one, origin.recipe(folder)) for one, origin in pairs if one.tests and origin]
        for program, recipe in tested:
            warning = f"The tests of {program.program} are skipped, since {recipe.obstacle}."
            if recipe.obstacle and warning not in self.warnings:
                self.warnings.append(warning)
        allowing = "\nThe bounds allow for no noise." * (self.noise is None)
        heading = f"Written by qcanon. It needs only Qiskit and pytest.\n\n{self.summary()}"
        return test_file(heading + allowing, tested)

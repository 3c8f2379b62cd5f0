"""What `qcanon suite` has found: as values, as a terminal summary, as JSON and as a pytest file."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from qcanon.errors import QcanonError
from qcanon.options import Level, Scope
from qcanon.results import notebook
from qcanon.results.output import atomic_write
from qcanon.suite.origins import Origin
from qcanon.suite.plans import ProgramSuite

MARK = "Written by qcanon."
_MARKED_BYTES = 100
_MOST_LISTED = 10
_MOST_DOMINATORS = 5
_COLUMNS = ("program", "input", "basis", "shots", "checks", "kills")


def counted(count: int, noun: str) -> str:
    """As in `1 test` and `2,000 shots`."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def check_destination(path: str | os.PathLike[str]) -> None:
    """Refuses a path that names no kind of suite, and Python code that is not an earlier one."""
    name = os.fspath(path)
    if not name.lower().endswith((".json", ".py")):
        raise QcanonError("option", "is no kind of suite; end it in .json or .py", name)
    if name.lower().endswith(".py") and os.path.isfile(name):
        with open(name, "rb") as file:
            if (start := file.read(_MARKED_BYTES)) and MARK.encode() not in start:
                raise QcanonError("option", "holds code of your own; write to another file", name)


def _size(program: ProgramSuite) -> str:
    """How near it is to the smallest, in words."""
    if program.smallest:
        return "proved smallest"
    if program.tried_all:
        return f"at least {program.at_least:,} are needed"
    if program.at_least_among_tried == len(program.tests):
        return f"the fewest of the {program.tried:,} that were tried"
    return f"at least {program.at_least_among_tried:,} of the {program.tried:,} tried are needed"


def _cut(lines: Sequence[str], most: int) -> list[str]:
    return [*lines[:most], *([f"and {len(lines) - most:,} more"] if len(lines) > most else [])]


@dataclass(frozen=True, repr=False)
class Suite:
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
        blocked = [
            (cause, f"{program.program}/{name}")
            for program in self.programs
            for name, cause in program.obstacles.items()
        ]
        examples = dict(reversed(blocked))
        for cause, count in Counter(cause for cause, _ in blocked).most_common():
            yield f"Not killed: {count:,}, such as {examples[cause]}, since {cause}."

    def promise(self) -> str:
        """What the risk means, in a sentence."""
        risk = f"{100 * self.risk:.3g}%"
        return f"The original fails, and each killed mutant passes, with at most a {risk} chance."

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
            "programs": [program.to_dict() for program in self.programs],
            "warnings": list(self.warnings),
        }

    def write(self, path: str | os.PathLike[str]) -> None:
        """Writes JSON to a path that ends in `.json`, or pytest tests to one in `.py`, atomically.

        Raises:
            QcanonError: If the path cannot be written. What it held is then untouched.
        """
        check_destination(path)
        if os.fspath(path).lower().endswith(".json"):
            text = json.dumps(self.to_dict(), indent=1) + "\n"
        else:
            from qcanon.suite.writing import test_file

            folder = os.path.dirname(os.path.realpath(path))
            heading = f"{MARK} It needs only Qiskit and pytest.\n\n{self.summary()}"
            text = test_file(heading, self.programs, self._origins, folder)
        with atomic_write(path) as file:
            file.write(text.encode())

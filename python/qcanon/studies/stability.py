"""How far a verdict that rests on the transpiler depends on its seed."""

from __future__ import annotations

import csv
import io
import itertools
import os
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

from qcanon import _core
from qcanon.errors import QcanonError
from qcanon.execution.inputs import Inputs
from qcanon.options import (
    DEFAULT_TOLERANCE,
    Equivalence,
    Level,
    Measurements,
    Method,
    check_resources,
)
from qcanon.read.files_read import FilesRead, files_read, recording
from qcanon.read.sources import Source, Sources
from qcanon.read.tables import escape
from qcanon.reporting.plots import Plot, Point
from qcanon.reporting.study import Section, Study, is_page
from qcanon.results.output import atomic_write
from qcanon.transpiler.configuration import Configuration, configurations
from qcanon.verdicts import Verdict
from qcanon.versions import qiskit_version

if TYPE_CHECKING:
    from distributed import Client

    from qcanon.transpiler.survey import Survey
    from qcanon.transpiler.tasks import Executor

DEFAULT_SEEDS = 20
DEFAULT_RUNS = (1, 3, 5, 10)
_MOST_SEEDS = 100_000
_METHODS = (Method.TBE, Method.HASH)
_MOST_FLIPS = 10


class Matches(NamedTuple):
    """The seeds under which one mutant matched its original."""

    program: str
    mutant: str
    path: str
    tbe: tuple[int, ...]
    """By the transpiled text."""
    hash: tuple[int, ...]
    """By the canonical hash of the transpiled circuit."""
    untranspiled: bool
    """Whether the canonical hashes match without transpiling, which takes no seed."""
    error: str
    """Why it is left out of the figures: it or its original failed under some seed."""


@dataclass(frozen=True)
class Spread:
    """One method's verdicts over the seeds."""

    per_seed: tuple[int, ...]
    """The number of mutants called equivalent under each seed."""
    always: int
    """Mutants called equivalent under every seed."""
    flipping: int
    """Mutants called equivalent under some seeds but not all."""
    risk: dict[int, float | None]
    """By k, the chance that k seeds all miss a mutant that some seed matches: the mean of
    (1 − p)^k over those mutants, where p is the share of seeds that match. None if there are
    no such mutants."""

    @classmethod
    def of(cls, matches: Sequence[Sequence[int]], seeds: int, runs: Sequence[int]) -> Spread:
        """From the seeds, counted from 0, under which each mutant matched."""
        per_seed = [0] * seeds
        for seed in (seed for matched in matches for seed in matched):
            per_seed[seed] += 1
        misses = [1 - len(matched) / seeds for matched in matches if matched]
        risk = {k: sum(miss**k for miss in misses) / len(misses) if misses else None for k in runs}
        always = misses.count(0)
        return cls(tuple(per_seed), always, len(misses) - always, risk)


@dataclass(frozen=True, repr=False)
class Stability(Study):
    """The result of `stability`. Printing it gives the two methods side by side."""

    level: Level
    configuration: str
    """That of the first seed."""
    qiskit: str
    seeds: int
    tbe: Spread
    hash: Spread
    """Of the canonical hash of the transpiled circuits."""
    mutants: tuple[Matches, ...]
    _read: FilesRead = field(default_factory=files_read, repr=False, compare=False)

    def flips(self) -> list[Matches]:
        """The mutants whose verdict, by either method, depends on the seed."""
        steady = (0, self.seeds)
        return [m for m in self.mutants if len(m.tbe) not in steady or len(m.hash) not in steady]

    def errors(self) -> list[str]:
        """The different errors."""
        return list(dict.fromkeys(mutant.error for mutant in self.mutants if mutant.error))

    def to_dict(self) -> dict[str, Any]:
        """The fields, ready for `json.dumps`, with the number of mutants and those that flip."""
        return {
            "level": self.level,
            "configuration": self.configuration,
            "qiskit": self.qiskit,
            "seeds": self.seeds,
            "mutants": len(self.mutants),
            "errors": sum(bool(mutant.error) for mutant in self.mutants),
            "untranspiled": sum(mutant.untranspiled for mutant in self.mutants),
            "tbe": asdict(self.tbe),
            "hash": asdict(self.hash),
            "flips": [mutant._asdict() for mutant in self.flips()],
        }

    def write(self, file: str | os.PathLike[str] | BinaryIO) -> None:
        """Writes a CSV row for each mutant, with its numbers of matching seeds; or to a path that
        ends in `.html`, the page.

        Raises:
            QcanonError: If the path cannot be written. What it held is then untouched.
        """
        if isinstance(file, str | os.PathLike):
            if is_page(file):
                return super().write(file)
            self._read.check(file)
            with atomic_write(file) as opened:
                return self.write(opened)
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(("program", "mutant", "path", "seeds", "tbe", "hash", "detail"))
        for m in self.mutants:
            counts = ("", "", "") if m.error else (self.seeds, len(m.tbe), len(m.hash))
            writer.writerow((*map(escape, m[:3]), *counts, escape(m.error)))
        file.write(text.getvalue().encode())

    def _rows(self) -> list[dict[str, Any]]:
        return [
            {"program": m.program, "mutant": m.mutant, "path": m.path, "seeds": self.seeds}
            | {name: None if m.error else len(getattr(m, name)) for name in ("tbe", "hash")}
            | {"detail": m.error}
            for m in self.mutants
        ]

    def _heading(self) -> str:
        errors = sum(bool(mutant.error) for mutant in self.mutants)
        return (
            f"{len(self.mutants):,} mutants ({errors:,} in error) "
            f"at level {self.level}, under {self.seeds} seeds."
        )

    def _sections(self) -> list[Section]:
        spreads = (self.tbe, self.hash)
        rows = [
            ["", "TBE", "transpiled hash"],
            ["Equivalent under one seed"]
            + [f"{min(s.per_seed):,} to {max(s.per_seed):,}" for s in spreads],
            ["Equivalent under every seed", *(f"{s.always:,}" for s in spreads)],
            ["Verdicts that flip", *(f"{s.flipping:,}" for s in spreads)],
        ]
        for k in self.tbe.risk:
            risks = ("-" if (risk := s.risk[k]) is None else f"{risk:.1%}" for s in spreads)
            rows.append([f"Risk of a miss with {k} seed{'s' * (k != 1)}", *risks])
        named = dict(zip(rows[0][1:], spreads, strict=True))
        found = {name: list(map(Point, one.per_seed)) for name, one in named.items()}
        missed = {name: list(map(Point, one.risk.values())) for name, one in named.items()}
        seeds, runs = list(map(str, range(self.seeds))), list(map(str, self.tbe.risk))
        plots = [
            Plot("Matches by seed", seeds, found, "Mutants called equivalent", "linear", "Seed"),
            Plot("Risk of a miss", runs, missed, "Risk of a miss", along="Seeds tried"),
        ]
        flips = [[m.path, str(len(m.tbe)), str(len(m.hash))] for m in self.flips()]
        return [
            Section(
                "Verdicts over the seeds",
                rows,
                plots,
                f"Qiskit {self.qiskit}, from {self.configuration}.",
            ),
            *(
                [Section("Matching seeds of the mutants that flip", [rows[0], *flips])]
                if flips
                else []
            ),
        ]

    def __str__(self) -> str:
        main, untranspiled = self._sections()[0], sum(m.untranspiled for m in self.mutants)
        lines = [
            self._heading(),
            main.caption,
            *(f"{name:<30}{tbe:>16}{hash:>18}" for name, tbe, hash in main.rows),
            f"With no transpiler and so no seed, the hash finds {untranspiled:,}.",
        ]
        if flips := self.flips():
            lines.append("Matching seeds of the mutants that flip (TBE, transpiled hash):")
            lines += [f"  {len(m.tbe):>4} {len(m.hash):>4}  {m.path}" for m in flips[:_MOST_FLIPS]]
            if len(flips) > _MOST_FLIPS:
                lines.append(f"  and {len(flips) - _MOST_FLIPS:,} more")
        return "\n".join(lines)


def _matches(found: Survey, seeded: Sequence[Configuration]) -> list[Matches]:
    columns, mutants = found.columns, []
    for program in found.programs:
        for mutant, row in enumerate(program.rows):
            name, path, verdict = (columns[key][row] for key in ("mutant", "path", "verdict"))
            error = columns["detail"][row] if verdict == Verdict.ERROR else ""
            if not error and program.original is None:
                error = f"{path}: it has no original"
            matched: dict[Method, list[int]] = {method: [] for method in _METHODS}
            for configuration, method in itertools.product(seeded, _METHODS):
                if error:
                    break
                run = program.digests[method, configuration]
                if run[mutant].error or run[None].error:
                    culprit = path if run[mutant].error else program.original
                    error = f"{culprit}: {run[mutant].error or run[None].error}"
                elif run[mutant].hash == run[None].hash:
                    matched[method].append(configuration.seed)
            tbe, hash = (() if error else tuple(matched[method]) for method in _METHODS)
            plain = not error and verdict == Verdict.EQUIVALENT
            mutants.append(Matches(columns["program"][row], name, path, tbe, hash, plain, error))
    return mutants


@recording()
def stability(
    corpus: Sources,
    *,
    original: Source | None = None,
    level: Level | str = Level.STATE,
    relabel: bool = False,
    measurements: Measurements | str = Measurements.KEEP,
    tolerance: float = DEFAULT_TOLERANCE,
    basis: str | None = None,
    optimization_level: int | None = None,
    coupling: str | os.PathLike[str] | None = None,
    seeds: int = DEFAULT_SEEDS,
    runs: Sequence[int] = DEFAULT_RUNS,
    jobs: int | None = None,
    executor: Executor | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    client: Client | str | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Stability:
    """Transpiles a corpus under many seeds, and reports which verdicts depend on the seed.

    Seed i runs in fresh processes, with `seed_transpiler` and `PYTHONHASHSEED` both i. Each
    transpiled circuit is judged twice: by its text, as in TBE, and by its canonical hash. The
    arguments not listed are those of `dedup`.

    Args:
        basis: One comma-separated list of gates.
        seeds: How many seeds to try, from 0; at least 2.
        runs: The numbers of seeds for which to give the risk.

    Raises:
        QcanonError: If no circuit has an original, or an option is out of range.
    """
    # Not at the top, where every command's start-up would pay for them.
    from qcanon.transpiler.resuming import executing
    from qcanon.transpiler.survey import survey

    _core.Options(level, relabel, measurements, tolerance)
    check_resources(0, _core.DEFAULT_MEMORY, jobs)
    if not 2 <= seeds <= _MOST_SEEDS:
        raise QcanonError("option", f"the number of seeds is {seeds}; give 2 to {_MOST_SEEDS}")
    if any(k < 1 for k in runs):
        raise QcanonError("option", f"a number of runs is {min(runs)}; give 1 or more")
    seeded = configurations(basis, optimization_level, range(seeds), coupling)
    if len(seeded) != seeds:
        raise QcanonError("option", "stability takes one basis; run it once for each")
    inputs = Inputs.of(corpus, original, as_files=True)
    opened = inputs.open()
    if all(path is None for _, path, _ in opened.programs()):
        raise QcanonError("corpus", "no circuit has an original, so no verdict; use --original")

    equivalence = Equivalence(Level(level), relabel, Measurements(measurements), tolerance)
    plan = [(configuration, configuration.seed) for configuration in seeded]
    with executing(opened, executor, checkpoint, client, jobs) as running:
        found = survey(inputs, opened, equivalence, plan, _METHODS, running, jobs, progress)
    mutants = _matches(found, seeded)
    return Stability(
        level=equivalence.level,
        configuration=str(seeded[0]),
        qiskit=qiskit_version(),
        seeds=seeds,
        tbe=Spread.of([mutant.tbe for mutant in mutants], seeds, runs),
        hash=Spread.of([mutant.hash for mutant in mutants], seeds, runs),
        mutants=tuple(mutants),
    )

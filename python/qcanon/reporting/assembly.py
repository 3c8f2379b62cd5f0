"""`report`: from a run's results, and the tests' kills, to its findings."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import chain

from qcanon import _core
from qcanon.equivalence.question import InputsLike, QubitsLike
from qcanon.errors import QcanonError
from qcanon.read.files_read import announce, note, recording
from qcanon.read.sources import Source, read
from qcanon.reporting import counts
from qcanon.reporting import survivors as listing
from qcanon.reporting.device import OnDevice, on_device
from qcanon.reporting.findings import FalseKill, Report
from qcanon.reporting.rows import Kind, Rows, read_rows, readable
from qcanon.results.kill_tables import KillsLike
from qcanon.results.kills import read_kills
from qcanon.results.reading import TableSource
from qcanon.suite.noise import NoiseLike, noise_of
from qcanon.verdicts import Proof

DEFAULT_SURVIVORS = 50
MOST_SURVIVORS = 1000
_MOST_CAUSES = 4


def _causes(rows: Rows) -> Iterator[str]:
    """Why classes were not decided, in the words of their rows, the most common cause first."""
    details = zip(rows.kinds, rows.table.names("detail"), strict=True)
    causes = Counter(detail for kind, detail in details if kind is Kind.UNKNOWN and detail)
    for cause, count in causes.most_common(_MOST_CAUSES):
        yield f"For {count:,}, {cause}."
    if len(causes) > _MOST_CAUSES:
        yield "The other causes are in the results' detail column."


def _caveats(rows: Rows, total: counts.Tally) -> Iterator[str]:
    if Proof.TRANSPILER in rows.table.texts("proof"):
        yield "These matches rest on the transpiler and may be false; --method full proves them."
    if "" in rows.table.texts("verdict"):
        yield "Some circuits had no original, so they were only grouped; give dedup --original."
    elif undecided := total.count(Kind.UNKNOWN):
        lead = f"Classes that were not decided: {undecided:,}. Scores count them as killable."
        yield " ".join([lead, *_causes(rows)])


def _circuit_files(rows: Rows) -> Iterator[str]:
    """The circuits that the results name outside archives, any of which a report may read."""
    is_folder = cache(os.path.isdir)
    for path in chain(rows.table.texts("path"), set(rows.table.texts("original"))):
        if path and is_folder(path.rpartition("/")[0] or "."):
            yield _core.text_path(path)


def _false_kills(rows: Rows, killed: list[bool | None]) -> dict[int, FalseKill]:
    programs, mutants, edits = map(rows.table.texts, FalseKill._fields)
    return {
        row: FalseKill(programs[row], mutants[row], readable(edits[row]))
        for row, kill in enumerate(killed)
        if kill and rows.kinds[row] is Kind.EQUIVALENT
    }


@recording()
def report(
    results: TableSource,
    output: str | os.PathLike[str] | None = None,
    *,
    kills: KillsLike | None = None,
    original: Source | None = None,
    inputs: InputsLike | None = None,
    observe: QubitsLike | None = None,
    survivors: int = DEFAULT_SURVIVORS,
    noise: NoiseLike | None = None,
) -> Report:
    """Sums up a run of `dedup` for a tester, and corrects a mutation score.

    Args:
        results: What `dedup` returned, or the file that it wrote.
        output: Where to write the report as HTML, if anywhere.
        kills: A table of `program,mutant,killed`, or of the QMutBench study's columns, as a
            file or a data frame; a folder of such files; a dict to true or false from
            `(program, mutant)`, a mutant's path or its name; or a list of any of these. A mutant
            is killed if any says so. One that none records is left out of the scores.
        original: The one given to `dedup`, if it is not where the results say.
        inputs: Those of the tests, as `hash` takes them. Results record their own, which are the
            default; others are refused, since the verdicts would not hold for them.
        observe: The qubits that the tests observe, likewise.
        survivors: How many killable classes to list, and how many undecided ones. Each is drawn,
            and a killable one is compared with its original again within a fixed budget, if both
            files are still found; otherwise its advice rests on its distance.
        noise: That of the device, as `suite` takes it. The mutants that it can hide are then left
            out of one more score, and of the survivors. This needs their files.

    Raises:
        QcanonError: If a table or `original` cannot be read, the kills fit no mutant, the results
            are for other `inputs` or `observe`, or `output` cannot be written.
    """
    if not 0 <= survivors <= MOST_SURVIVORS:
        message = f"the number of survivors is {survivors}; give 0 to {MOST_SURVIVORS}"
        raise QcanonError("option", message)
    announce(output)
    noise = noise_of(noise)
    if isinstance(original, str | os.PathLike):
        note([original])
    if original is not None:
        # The search for witnesses passes over what it cannot read, and would hide a mistyped path.
        read(original, "original")
    rows = read_rows(results, inputs, observe)
    note(_circuit_files(rows))
    killed: list[bool | None] = [None] * len(rows.kinds)
    warnings: list[str] = []
    if kills is not None:
        killed, warnings = read_kills(kills, rows.table)

    total = counts.Tally(Counter(zip(rows.kinds, killed, strict=True)))
    alone = (Kind.EQUIVALENT, Kind.ERROR)
    sizes = Counter(leader for leader in rows.leaders if rows.kinds[leader] not in alone)
    dead, alive = counts.class_fates(rows, killed)
    if split := dead & alive:
        warnings.append(
            f"Classes with both killed and surviving members: {len(split):,}. The tests are "
            "flaky, or see more than this level does."
        )
    by_class = counts.Ratio(len(dead), len(dead | alive))

    counted = [
        row
        for row, kind in enumerate(rows.kinds)
        if kind is not Kind.EQUIVALENT and (kills is None or killed[row] is not None)
    ]
    device = OnDevice(set(), set()) if noise is None else on_device(rows, counted, original, noise)
    shown = [row for row in counted if row not in device.hidden]
    among_shown = counts.Ratio(sum(bool(killed[row]) for row in shown), len(shown))
    score = counts.Score(total.raw, total.corrected, by_class, among_shown if noise else None)
    if device.unjudged:
        warnings.append(
            f"Mutants that could not be judged under the noise: {len(device.unjudged):,}. "
            "They count as ones that the device can show."
        )

    shown_classes = {rows.leaders[row] for row in shown}
    left = [row for row in (sizes if kills is None else alive - dead) if row in shown_classes]
    surviving = [row for row in left if rows.kinds[row] is Kind.KILLABLE]
    undecided = [row for row in left if rows.kinds[row] is Kind.UNKNOWN]
    false_kills = _false_kills(rows, killed)
    to_kill = listing.ranked(rows, surviving, sizes)[:survivors]
    to_decide = listing.ranked(rows, undecided, sizes)[:survivors]
    to_doubt = list(false_kills)[:survivors]
    drawings, evidence = listing.examine(rows, to_kill, [*to_decide, *to_doubt], original)

    found = Report(
        source=os.path.basename(rows.table.path),
        level=rows.level,
        total=total,
        by=counts.breakdowns(rows, killed),
        class_sizes=counts.class_sizes(sizes),
        distances=counts.distance_spread(rows),
        score=None if kills is None else score,
        false_kills=list(false_kills.values()),
        surviving=len(surviving),
        survivors=[
            listing.survivor(rows, row, sizes[row], evidence.get(row), drawings.get(row, ""))
            for row in to_kill
        ],
        warnings=[*_caveats(rows, total), *warnings],
        inputs=rows.scope.inputs,
        observe=rows.scope.observe,
        undecided=len(undecided),
        undecided_survivors=[
            listing.undecided(rows, row, sizes[row], drawings.get(row, "")) for row in to_decide
        ],
        noise=None if noise is None else str(noise),
        hidden=len(device.hidden),
        false_kill_drawings={false_kills[row]: drawings.get(row, "") for row in to_doubt},
    )
    if output is not None:
        found.write(output)
    return found

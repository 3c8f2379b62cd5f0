"""The JSON reports of several shards, as one run."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from qcanon.errors import QcanonError
from qcanon.options import Level
from qcanon.source.findings import MutationRun, Status, mutant_at


def _read(path: str) -> MutationRun:
    report: Any = json.loads(Path(path).read_bytes())
    mutants = [
        mutant_at(
            file["source"],
            *((at["line"], at["column"]) for at in map(one["location"].get, ("start", "end"))),
            id=one["id"],
            file=name,
            operator=one["mutatorName"],
            replacement=one["replacement"],
            status=Status(one["status"]),
            reason=one["statusReason"],
            killed_by=next(iter(one["killedBy"]), None),
            covered_by=tuple(one["coveredBy"]),
            crashed=one["crashed"],
        )
        for name, file in report["files"].items()
        for one in file["mutants"]
    ]
    sources = {name: file["source"] for name, file in report["files"].items()}
    tests = [test["id"] for file in report["testFiles"].values() for test in file["tests"]]
    settings = {**report["config"], "shard": tuple(report["config"]["shard"])}
    asked = Level(settings["level"]), settings["inputs"], settings["observe"]
    return MutationRun(*asked, sources, mutants, tests, {}, 0, {}, [], settings)


def merge_shards(reports: Iterable[str | os.PathLike[str]]) -> MutationRun:
    """Joins the JSON reports that `test` has written for each `shard` of one run.

    Raises:
        QcanonError: If one cannot be read, is of another run or is unfinished, or one is missing.
    """
    runs: list[MutationRun] = []
    for path in (os.fspath(one) for one in reports):
        try:
            runs.append(run := _read(path))
        except OSError as error:
            raise QcanonError("io", f"cannot be read: {error.strerror}", path) from None
        except (ValueError, LookupError, TypeError, AttributeError):
            message = "is no report of a shard; write one with qcanon test --shard K/N -o FILE.json"
            raise QcanonError("invalid", message, path) from None
        if {**run._settings, "shard": 0} != {**runs[0]._settings, "shard": 0}:
            message = "has other sources or options than the first report; run all shards alike"
            raise QcanonError("invalid", message, path)
        if run.count(Status.PENDING):
            raise QcanonError("invalid", "has mutants that were not run; run its shard again", path)
    shards = sorted(run._settings["shard"] for run in runs)
    if not runs or shards != [(k + 1, len(runs)) for k in range(len(runs))]:
        given = ", ".join(f"{k}/{n}" for k, n in shards) or "none"
        raise QcanonError("invalid", f"the shards are {given}; give each shard of one run once")
    first, sources = runs[0], {k: v for run in runs for k, v in run.sources.items()}
    mutants = sorted((m for run in runs for m in run.mutants), key=lambda m: (m.file, m.start))
    tests = list(dict.fromkeys(test for run in runs for test in run.tests))
    asked, settings = (
        (first.level, first.inputs, first.observe),
        {**first._settings, "shard": (1, 1)},
    )
    return MutationRun(
        *asked, dict(sorted(sources.items())), mutants, tests, {}, len(mutants), {}, [], settings
    )

"""Survivors as workflow commands, which GitHub Actions shows on their lines in a pull request."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterator

from qcanon.source.findings import ALIVE, MutationRun, Status
from qcanon.suite.findings import counted

_MOST_SHOWN = 3


def _escaped(text: str, special: str = "") -> str:
    return "".join(f"%{ord(one):02X}" if one in f"%\r\n{special}" else one for one in text)


def workflow_commands(run: MutationRun) -> Iterator[str]:
    """One for each line with survivors, since GitHub shows only the first few of a step."""
    lines = defaultdict(list)
    for one in run.mutants:
        if one.status in ALIVE:
            lines[one.file, one.start[0]].append(one)
    for (file, line), alive in lines.items():
        # The run may be in a folder below the repository's root.
        path = _escaped(os.path.relpath(file, os.environ.get("GITHUB_WORKSPACE") or "."), ":,")
        title = _escaped(f"{counted(len(alive), 'mutant')} survived", ":,")
        shown = alive[: 1 if alive[0].status is Status.NO_COVERAGE else _MOST_SHOWN]
        text = "\n\n".join(f"Mutant {one.id}\n{one.diff}\n{one.reason}" for one in shown)
        yield f"::warning file={path},line={line},title={title}::{_escaped(text)}"

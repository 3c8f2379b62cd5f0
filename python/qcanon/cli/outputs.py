"""The check of a command's output files, made before its work."""

from __future__ import annotations

import os
from collections.abc import Iterable

from qcanon.cli.streams import binary_stdout
from qcanon.errors import QcanonError
from qcanon.results.output import check_writable

STDOUT = "-"


def check_outputs(output: str, unique: str | None, inputs: Iterable[str]) -> None:
    """Refuses, before the run, outputs that cannot be written or would replace an input."""
    if unique is not None and os.path.realpath(unique) == os.path.realpath(output):
        raise QcanonError("option", "--unique and the results go to one place; set -o elsewhere")
    read = {os.path.realpath(path) for path in inputs}
    for path in (output, unique):
        if path == STDOUT:
            binary_stdout()
        elif path is not None:
            check_writable(path)
            if os.path.realpath(path) in read:
                raise QcanonError("option", "is both an input and an output; write elsewhere", path)

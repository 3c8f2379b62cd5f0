"""The check of a command's output files, made before its work."""

from __future__ import annotations

import os
from collections.abc import Iterable

import click

from qcanon.cli.streams import binary_stdout
from qcanon.errors import QcanonError
from qcanon.read.files_read import announce, note, recording
from qcanon.results.output import check_writable

STDOUT = "-"


def check_outputs(output: str, unique: str | None = None, inputs: Iterable[str] = ()) -> None:
    """Refuses, before the run, outputs that cannot be written.

    The rest of the command becomes one run, which ends as soon as it comes to read an output.
    `inputs` are files that it is already known to read.
    """
    if unique is not None and os.path.realpath(unique) == os.path.realpath(output):
        raise QcanonError("option", "--unique and the results go to one place; set -o elsewhere")
    click.get_current_context().with_resource(recording())
    note(inputs)
    for path in (output, unique):
        if path == STDOUT:
            binary_stdout()
        elif path is not None:
            check_writable(path)
            announce(path)

"""`qcanon dedup`."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import click

from qcanon.cli.progress import progress_bar
from qcanon.cli.shared import Exit, decision_options, equivalence_options, report
from qcanon.corpus import dedup
from qcanon.errors import QcanonError
from qcanon.output import atomic_write, check_writable

_STDOUT = "-"
_MOST_ERRORS = 5
_PATH = click.Path(readable=False)


def _check_outputs(output: str, unique: str | None, inputs: Iterable[str]) -> None:
    if unique is not None and os.path.realpath(unique) == os.path.realpath(output):
        raise QcanonError("option", "--unique and the results go to one place; set -o elsewhere")
    read = {os.path.realpath(path) for path in inputs}
    for path in (output, unique):
        if path is None or path == _STDOUT:
            continue
        check_writable(path)
        if os.path.realpath(path) in read:
            raise QcanonError("option", "is both an input and an output; write elsewhere", path)


@contextmanager
def _open(path: str) -> Iterator[BinaryIO]:
    if path == _STDOUT:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    else:
        with atomic_write(path) as file:
            yield file


@click.command("dedup")
@click.argument("corpus", nargs=-1, required=True, type=_PATH)
@click.option("--original", type=_PATH, help="Take every circuit as a mutant of this file.")
@equivalence_options
@decision_options
@click.option("-j", "--jobs", type=int, metavar="N", help="Threads.  [default: one a core]")
@click.option(
    "-o",
    "--output",
    type=_PATH,
    default=_STDOUT,
    show_default=False,
    help="Write the results here, as CSV.  [default: stdout]",
)
@click.option("--unique", type=_PATH, help="List here one mutant of each class left to test.")
@click.pass_context
def command(
    ctx: click.Context,
    /,
    corpus: tuple[str, ...],
    original: str | None,
    output: str,
    unique: str | None,
    **options: Any,
) -> None:
    """Find the equivalent and duplicate mutants in a corpus.

    CORPUS is any mix of files, folders and archives. Mutants in the QMutBench layout
    (Origin_programs/X.qasm, Mutated_programs/Mutants_X/) are paired with their originals.
    With neither that nor --original, circuits are only grouped.

    Exits 0 if every file was read, and 2, after writing all rows, if some were not.
    """
    _check_outputs(output, unique, corpus if original is None else (*corpus, original))
    with progress_bar("Mutants") as progress:
        results = dedup(corpus, original=original, progress=progress, **options)
    with _open(output) as file:
        results.write(file)
    if unique is not None:
        with _open(unique) as file:
            file.writelines(f"{path}\n".encode() for path in results.unique())

    errors = results.errors(_MOST_ERRORS + 1)
    for error in errors[:_MOST_ERRORS]:
        report(error)
    if len(errors) > _MOST_ERRORS:
        click.echo("The other errors are in the results' detail column.", err=True)
    click.echo(results.summary, err=True)
    ctx.exit(Exit.ERROR if results.summary.errors else Exit.SUCCESS)

"""`qcanon dedup`."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, BinaryIO

import click

from qcanon.cli.outputs import STDOUT, check_outputs
from qcanon.cli.progress import progress_bar
from qcanon.cli.shared import (
    Exit,
    budget_options,
    equivalence_options,
    inputs_and_observe_options,
    long_run_options,
    report,
)
from qcanon.cli.stdin import with_stdin
from qcanon.cli.streams import binary_stdout, flush_stdout
from qcanon.cli.transpiling import transpiler_options
from qcanon.equivalence.dedup import dedup
from qcanon.errors import QcanonError
from qcanon.options import Method
from qcanon.results.formats import writer_for
from qcanon.results.output import atomic_write, check_writable
from qcanon.transpiler.configuration import DEFAULT_SEED

_MOST_ERRORS = 5
_PATH = click.Path(readable=False)


def report_errors(errors: Sequence[str]) -> None:
    """Prints the first few errors."""
    for error in errors[:_MOST_ERRORS]:
        report(error)
    if len(errors) > _MOST_ERRORS:
        click.echo("The other errors are in the results' detail column.", err=True)


def _report_false_claims(claims: Sequence[str]) -> None:
    for claim in claims[:_MOST_ERRORS]:
        click.echo(claim, err=True)
    if len(claims) > _MOST_ERRORS:
        click.echo("The other false claims are in the results' verified column.", err=True)


def _line(path: str) -> bytes:
    """The path's own bytes. Only a line feed is escaped, in the way that qcanon takes back."""
    return os.fsencode(path).replace(b"\n", "\ufffd0A".encode()) + b"\n"


@contextmanager
def _open(path: str) -> Iterator[BinaryIO]:
    if path == STDOUT:
        yield binary_stdout()
        flush_stdout()
    else:
        with atomic_write(path) as file:
            yield file


@click.command("dedup")
@click.argument("corpus", nargs=-1, required=True, type=_PATH)
@click.option("--original", type=_PATH, help="Take every circuit as a mutant of this file.")
@equivalence_options
@inputs_and_observe_options
@click.option(
    "--method",
    type=click.Choice([method.value for method in Method], case_sensitive=False),
    default=Method.FULL.value,
    help="Decide what hashing leaves open, only hash, or compare transpiled text.",
)
@budget_options
@click.option("--transpile", is_flag=True, help="With --method hash, transpile first.")
@transpiler_options(several_bases=True)
@click.option(
    "--seed",
    type=int,
    multiple=True,
    metavar="N",
    help=f"The transpiler's seed; repeat for several.  [default: {DEFAULT_SEED}]",
)
@click.option("--verify", is_flag=True, help="Check the transpiler's claims by the full method.")
@long_run_options
@click.option("-j", "--jobs", type=int, metavar="N", help="Cores to use.  [default: all]")
@click.option(
    "-o",
    "--output",
    type=_PATH,
    default=STDOUT,
    show_default=False,
    help="Write the results here: CSV, or .jsonl or .parquet.  [default: stdout]",
)
@click.option("--unique", type=_PATH, help="List here one mutant of each class left to test.")
@click.option("--layout", metavar="auto", help="Allow any placement of each mutant's qubits.")
@click.option("--index", type=_PATH, help="Add the corpus to this file, and use its classes.")
@click.option("--export", type=_PATH, help="Write the corpus without duplicates: a folder or .zip.")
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
    With neither that nor --original, circuits are only grouped. The file - is standard input.

    Exits 0 if every file was read, and 2, after writing all rows, if some were not.
    """
    check_outputs(output, unique, corpus if original is None else (*corpus, original))
    for flag in ("index", "export"):
        taken = {os.path.realpath(path) for path in (output, unique) if path is not None}
        if options[flag] is not None and os.path.realpath(options[flag]) in taken:
            raise QcanonError("option", f"--{flag} and another output go to one place; name two")
    if options["index"] is not None:
        check_writable(options["index"])
    writer_for(output)
    sources = with_stdin(*corpus, *([] if original is None else [original]))
    first = None if original is None else sources.pop()
    with progress_bar("Mutants") as progress:
        results = dedup(sources, original=first, progress=progress, **options)
    results.write(binary_stdout() if output == STDOUT else output)
    flush_stdout()
    if unique is not None:
        with _open(unique) as file:
            file.writelines(map(_line, results.unique()))

    report_errors(results.errors(_MOST_ERRORS + 1))
    _report_false_claims(results.false_claims())
    click.echo(results.summary, err=True)
    ctx.exit(Exit.ERROR if results.summary.errors else Exit.SUCCESS)

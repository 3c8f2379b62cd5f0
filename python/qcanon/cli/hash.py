"""`qcanon hash`."""

from __future__ import annotations

import os
from typing import Any

import click

from qcanon import _core
from qcanon.cli.shared import Exit, equivalence_options, inputs_and_observe_options, report
from qcanon.cli.stdin import with_stdin
from qcanon.equivalence.question import question
from qcanon.errors import QcanonError
from qcanon.read.readers import read_foreign
from qcanon.read.sources import to_input


@click.command("hash")
@click.argument(
    "files", nargs=-1, required=True, metavar="FILE...", type=click.Path(readable=False)
)
@equivalence_options
@inputs_and_observe_options
@click.option("--show", is_flag=True, help="Print the canonical form below each hash.")
@click.pass_context
def command(ctx: click.Context, /, files: tuple[str, ...], show: bool, **options: Any) -> None:
    """Print each circuit's canonical hash and path. The file - is standard input.

    Equal hashes prove two circuits equivalent; different hashes prove nothing.
    Exits 2, after hashing the rest, if a file cannot be read or does not fit the options.
    """
    status, finder, equivalence = Exit.SUCCESS, _core.Finder(), question(**options).for_core()
    for source in with_stdin(*files):
        path = source if isinstance(source, str) else source.name
        try:
            circuit = finder.read(to_input(source, "circuit"), read_foreign)
            form = _core.Canonical(circuit, equivalence)
        except QcanonError as error:
            report(error.in_file(path))
            status = Exit.ERROR
            continue
        click.echo(os.fsencode(f"{form.hash()}  {path}"))
        if show:
            click.echo(form.text().rstrip("\n").encode())
    ctx.exit(status)

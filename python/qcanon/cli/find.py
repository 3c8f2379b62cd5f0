"""`qcanon find`."""

from __future__ import annotations

import json

import click

from qcanon.cli.shared import Exit, report
from qcanon.cli.stdin import with_stdin
from qcanon.equivalence.index.finding import Presence, find

_PATH = click.Path(readable=False)
_EXITS = {Presence.ERROR: Exit.ERROR, Presence.NEW: Exit.DISTINCT, Presence.UNKNOWN: Exit.UNKNOWN}


@click.command("find")
@click.argument("circuits", nargs=-1, required=True, metavar="CIRCUIT...", type=_PATH)
@click.option("--index", required=True, type=_PATH, help="A file that dedup --index has written.")
@click.option("-j", "--jobs", type=int, metavar="N", help="Cores to use.  [default: all]")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object instead of words.")
@click.pass_context
def command(
    ctx: click.Context, circuits: tuple[str, ...], index: str, jobs: int | None, as_json: bool
) -> None:
    """Look for circuits in an index, under the options that it was built with.

    Exits 2 if a circuit cannot be read, or else 1 if one is proved new, or else 3 if one is
    undecided, and 0 if each is found.
    """
    lookups = find(with_stdin(*circuits), index, jobs=jobs)
    click.echo(json.dumps(lookups.to_dict(), indent=2) if as_json else lookups)
    for lookup in lookups:
        if lookup.status is Presence.ERROR:
            report(lookup.detail)
    statuses = {lookup.status for lookup in lookups}
    ctx.exit(next((code for status, code in _EXITS.items() if status in statuses), Exit.SUCCESS))

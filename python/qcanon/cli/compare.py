"""`qcanon compare`."""

from __future__ import annotations

import json
from typing import Any

import click

from qcanon.cli.shared import (
    Exit,
    decision_options,
    equivalence_options,
    inputs_and_observe_options,
)
from qcanon.cli.stdin import with_stdin
from qcanon.equivalence.comparison import compare
from qcanon.equivalence.explain import explain
from qcanon.errors import QcanonError
from qcanon.verdicts import Verdict

_EXITS = {
    Verdict.EQUIVALENT: Exit.SUCCESS,
    Verdict.DISTINCT: Exit.DISTINCT,
    Verdict.ERROR: Exit.ERROR,
    Verdict.UNKNOWN: Exit.UNKNOWN,
}


@click.command("compare")
@click.argument("a", type=click.Path(readable=False))
@click.argument("b", type=click.Path(readable=False))
@equivalence_options
@inputs_and_observe_options
@decision_options
@click.option(
    "--layout",
    metavar="INITIAL[:FINAL]|auto",
    help="Read B as routed: the wire of B on which each qubit of A starts, and ends.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object instead of words.")
@click.pass_context
def command(ctx: click.Context, /, a: str, b: str, as_json: bool, **options: Any) -> None:
    """Decide whether two circuits are equivalent, and say why. One may be -, standard input.

    Exits 0 if they are equivalent, 1 if distinct, 2 on an error and 3 if unknown.
    """
    try:
        first, second = with_stdin(a, b)
        result = compare(first, second, **options)
    except QcanonError as error:
        if as_json:
            failure = {"verdict": Verdict.ERROR, "level": options["level"], "detail": str(error)}
            click.echo(json.dumps({**failure, "error": vars(error)}, indent=2))
        raise
    click.echo(json.dumps(result.to_dict(), indent=2) if as_json else explain(result))
    ctx.exit(_EXITS[result.verdict])

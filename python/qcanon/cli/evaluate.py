"""`qcanon evaluate`."""

from __future__ import annotations

from typing import Any

import click

from qcanon.cli.studies import output_options, show
from qcanon.studies.evaluation.figures import FEATURES
from qcanon.studies.evaluation.scoring import DEFAULT_APART, DEFAULT_SAME, evaluate

_PATH = click.Path(readable=False)


@click.command("evaluate")
@click.argument("results", nargs=-1, required=True, type=_PATH)
@click.option(
    "--labels",
    required=True,
    type=_PATH,
    help="A table of true and false, a table of distances, or the results of --method full.",
)
@click.option(
    "--survivors",
    type=_PATH,
    multiple=True,
    help="Score only the survivors in this list, table of kills or folder; repeat for several.",
)
@click.option(
    "--by",
    multiple=True,
    type=click.Choice([*FEATURES, "all"], case_sensitive=False),
    help="Print a breakdown; repeat for several. --json always has them all.",
)
@click.option("--same", default=DEFAULT_SAME, help="A distance up to this means equivalent.")
@click.option("--apart", default=DEFAULT_APART, help="A distance from this up means distinct.")
@click.option("--seed", default=0, help="Of the bootstrap over families.")
@output_options
def command(
    results: tuple[str, ...],
    by: tuple[str, ...],
    output: str | None,
    as_json: bool,
    survivors: tuple[str, ...],
    **options: Any,
) -> None:
    """Score the verdicts of one or more runs against labels.

    Gives each run's confusion matrix, precision, recall, accuracy, F1 and MCC on the mutants that
    all of them have, what its misses have in common, and the overlap of what the runs found.
    """
    evaluation = evaluate(results, survivors=survivors or None, **options)
    show(evaluation, evaluation.describe(FEATURES if "all" in by else by), output, as_json)
    for warning in evaluation.warnings:
        click.echo(f"warning: {warning}", err=True)

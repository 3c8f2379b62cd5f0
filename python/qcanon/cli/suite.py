"""`qcanon suite`."""

from __future__ import annotations

from typing import Any

import click

from qcanon.cli.outputs import check_outputs
from qcanon.cli.progress import progress_bar
from qcanon.cli.shared import (
    budget_options,
    equivalence_options,
    inputs_and_observe_options,
    noise_option,
    shots_and_risk_options,
)
from qcanon.suite.command import suite
from qcanon.suite.destination import check_destination

_PATH = click.Path(readable=False)


@click.command("suite")
@click.argument("corpus", nargs=-1, required=True, type=_PATH)
@click.option("--original", type=_PATH, help="The circuit of which all are mutants.")
@shots_and_risk_options
@noise_option
@click.option(
    "--kills",
    type=_PATH,
    multiple=True,
    help="What your tests kill already, as for report. Only the survivors are then targeted.",
)
@click.option(
    "-o",
    "--output",
    type=_PATH,
    multiple=True,
    help="Write pytest tests to a .py file, or the suite to a .json file; repeat for both.",
)
@equivalence_options
@inputs_and_observe_options
@budget_options
@click.option("-j", "--jobs", type=int, metavar="N", help="Cores to use.  [default: all]")
def command(
    corpus: tuple[str, ...], kills: tuple[str, ...], output: tuple[str, ...], **options: Any
) -> None:
    """Find the smallest set of tests that kills every killable mutant.

    CORPUS is as for dedup. A test starts from one of --inputs, measures, and bounds how often some
    outcomes come up. Mutants that would take more than --shots are listed with what they need.

    Exits 0, or 2 on an error.
    """
    for path in output:
        check_outputs(path)
        check_destination(path)
    with progress_bar("Classes") as progress:
        found = suite(corpus, kills=kills or None, progress=progress, **options)
    for path in output:
        found.write(path)
    click.echo(found)
    for warning in found.warnings:
        click.echo(f"warning: {warning}", err=True)

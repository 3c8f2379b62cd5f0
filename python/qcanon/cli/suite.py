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
    shots_and_risk_options,
)
from qcanon.equivalence.question import inputs_file
from qcanon.results.kill_tables import files_in
from qcanon.suite.command import suite
from qcanon.suite.findings import check_destination

_PATH = click.Path(readable=False)


@click.command("suite")
@click.argument("corpus", nargs=-1, required=True, type=_PATH)
@click.option("--original", type=_PATH, help="The circuit of which all are mutants.")
@shots_and_risk_options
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
    tables = [file for one in kills for file in files_in(one)[0]]
    read = (*corpus, *tables, options["original"], *inputs_file(options["inputs"]))
    for path in output:
        check_destination(path)
        check_outputs(path, None, filter(None, read))
    with progress_bar("Classes") as progress:
        found = suite(corpus, kills=kills or None, progress=progress, **options)
    for path in output:
        found.write(path)
    click.echo(found)
    for warning in found.warnings:
        click.echo(f"warning: {warning}", err=True)

"""`qcanon report`."""

from __future__ import annotations

import json

import click

from qcanon.cli.least_score import exit_if_under, fail_under_option
from qcanon.cli.outputs import check_outputs
from qcanon.cli.shared import noise_option
from qcanon.errors import QcanonError
from qcanon.reporting.assembly import DEFAULT_SURVIVORS, report

_PATH = click.Path(readable=False)


@click.command("report")
@click.argument("results", type=_PATH)
@click.option(
    "--kills",
    type=_PATH,
    multiple=True,
    help="A table of program,mutant,killed, or QMutBench's, or a folder of them; repeat for "
    "several. A mutant is killed if any says so.",
)
@click.option("--original", type=_PATH, help="The original, if it is not where the results say.")
@click.option(
    "--inputs",
    metavar="zero|basis[:QUBITS]|any[:QUBITS]|FILE",
    help="The tests' inputs, which must be those of dedup.  [default: as in the results]",
)
@click.option(
    "--observe",
    metavar="QUBITS",
    help="The qubits that they observe, likewise.  [default: as in the results]",
)
@noise_option
@click.option("--survivors", default=DEFAULT_SURVIVORS, metavar="N", help="How many to list.")
@click.option("-o", "--output", type=_PATH, help="Write the HTML here.  [default: only sum up]")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object instead of words.")
@fail_under_option
@click.pass_context
def command(
    ctx: click.Context,
    /,
    results: str,
    kills: tuple[str, ...],
    original: str | None,
    inputs: str | None,
    observe: str | None,
    noise: str | None,
    survivors: int,
    output: str | None,
    as_json: bool,
    fail_under: float | None,
) -> None:
    """Report on the results of dedup, and correct a mutation score.

    Prints a summary, and with -o writes one HTML file that needs no network: mutants by program,
    operator, gate and position, and the survivors worth a test with a way to kill each.

    Exits 1 if the corrected score is under --fail-under, and 2 on an error. With --noise, that is
    the score among the mutants that the device can show.
    """
    if fail_under is not None and not kills:
        raise QcanonError("option", "--fail-under needs a score to test; give --kills")
    piped = output == "-"
    if piped and as_json:
        raise QcanonError("option", "--json and -o - both go to standard output; give -o a file")
    if output is not None:
        check_outputs(output)
    path = None if piped else output
    found = report(
        results,
        path,
        kills=kills or None,
        original=original,
        inputs=inputs,
        observe=observe,
        survivors=survivors,
        noise=noise,
    )
    if piped:
        click.echo(found.html().encode(errors="replace"))
    click.echo(json.dumps(found.to_dict(), indent=2) if as_json else found, err=piped)
    for warning in found.warnings:
        click.echo(f"warning: {warning}", err=True)
    if found.score:
        exit_if_under(ctx, found.score.on_device or found.score.corrected, fail_under)

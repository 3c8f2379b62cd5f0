"""`qcanon report`."""

from __future__ import annotations

import click

from qcanon.cli.outputs import check_outputs
from qcanon.equivalence.question import inputs_file
from qcanon.mutation.reporting.assembly import DEFAULT_SURVIVORS, report

_PATH = click.Path(readable=False)


@click.command("report")
@click.argument("results", type=_PATH)
@click.option("--kills", type=_PATH, help="A table of program,mutant,killed, or QMutBench's.")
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
@click.option("--survivors", default=DEFAULT_SURVIVORS, metavar="N", help="How many to list.")
@click.option("-o", "--output", type=_PATH, help="Write the HTML here.  [default: only sum up]")
def command(
    results: str,
    kills: str | None,
    original: str | None,
    inputs: str | None,
    observe: str | None,
    survivors: int,
    output: str | None,
) -> None:
    """Report on the results of dedup, and correct a mutation score.

    Prints a summary, and with -o writes one HTML file that needs no network: mutants by program,
    operator, gate and position, and the survivors worth a test with a way to kill each.
    """
    if output is not None:
        check_outputs(output, None, filter(None, (results, kills, original, *inputs_file(inputs))))
    piped = output == "-"
    path = None if piped else output
    found = report(
        results,
        path,
        kills=kills,
        original=original,
        inputs=inputs,
        observe=observe,
        survivors=survivors,
    )
    if piped:
        click.echo(found.html().encode(errors="replace"))
    click.echo(found, err=piped)
    for warning in found.warnings:
        click.echo(f"warning: {warning}", err=True)

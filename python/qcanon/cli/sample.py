"""`qcanon sample`."""

from __future__ import annotations

import re
from typing import Any

import click

from qcanon.cli.outputs import STDOUT, check_outputs
from qcanon.cli.progress import progress_bar
from qcanon.cli.shared import Exit, report
from qcanon.cli.streams import binary_stdout, flush_stdout
from qcanon.studies.stochastic.sampling import DEFAULT_SEEDS, Arm, Metric, sample
from qcanon.transpiler.configuration import DEFAULT_BASIS, DEFAULT_OPTIMIZATION_LEVEL

_MOST_ERRORS = 5
_PATH = click.Path(readable=False)


def _arm(text: str) -> Arm:
    """Splits only before `key=`, so that names and paths may hold spaces."""
    name, *parts = re.split(r"\s+(?=[\w-]+=)", text.strip())
    settings = dict(part.split("=", 1) for part in parts)
    level = settings.pop("level", None)
    known = settings.keys() <= {"python", "basis", "coupling"}
    if "=" in name or not known or not (level is None or level.isdecimal()):
        raise click.BadParameter(
            f"got {text!r}; give a name, then any of python=, basis=, level= and coupling="
        )
    return Arm(name, optimization_level=None if level is None else int(level), **settings)


@click.command("sample")
@click.argument("circuits", nargs=-1, required=True, metavar="CIRCUIT...", type=_PATH)
@click.option(
    "--arm",
    "arms",
    multiple=True,
    type=_arm,
    metavar="'NAME KEY=VALUE...'",
    help="An arm, and its own python=, basis=, level= or coupling=. Repeat for each arm.",
)
@click.option("--basis", default=",".join(DEFAULT_BASIS), metavar="GATES", help="Qiskit's gates.")
@click.option("--optimization-level", default=DEFAULT_OPTIMIZATION_LEVEL, help="Qiskit's, 0 to 3.")
@click.option("--coupling", metavar="DEVICE", help="line[:N], grid[:RxC], heavy-hex[:D] or a file.")
@click.option("--seeds", default=DEFAULT_SEEDS, help="How many seeds.")
@click.option("--first-seed", default=0, help="The seeds count up from this.")
@click.option(
    "--metric",
    type=click.Choice([word.value for word in Metric], case_sensitive=False),
    default=Metric.TWO_QUBIT_GATES.value,
    help="The measurement for the value column. All three have a column of their own.",
)
@click.option("--timeout", type=float, metavar="SECONDS", help="Stop a run after this long.")
@click.option(
    "-j",
    "--jobs",
    type=int,
    metavar="N",
    help="Processes at a time.  [default: one a core; 1 for seconds]",
)
@click.option("-o", "--output", type=_PATH, help="Write the CSV here.  [default: stdout]")
@click.pass_context
def command(
    ctx: click.Context, /, circuits: tuple[str, ...], output: str | None, **options: Any
) -> None:
    """Measure transpiling circuits under many seeds, for `qcanon risk`.

    Each run has a fresh process. An arm is a configuration, or another Python interpreter, which
    needs only Qiskit. Exits 2, after writing all rows, if some runs failed.
    """
    output = STDOUT if output is None else output
    check_outputs(output)
    with progress_bar("Runs") as progress:
        samples = sample(circuits, progress=progress, **options)
    samples.write(binary_stdout() if output == STDOUT else output)
    flush_stdout()

    failures = [
        f"{row['circuit']}, {row['arm']}: {row['detail']}" for row in samples if row["detail"]
    ]
    for failure in list(dict.fromkeys(failures))[:_MOST_ERRORS]:
        report(failure)
    click.echo(f"Runs: {len(samples):,}. Failed: {len(failures):,}.", err=True)
    ctx.exit(Exit.ERROR if failures else Exit.SUCCESS)

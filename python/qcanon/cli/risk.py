"""`qcanon risk`."""

from __future__ import annotations

from typing import Any

import click

from qcanon.cli.progress import progress_bar
from qcanon.cli.studies import output_options, show
from qcanon.studies.stochastic.decision import DEFAULT_RUNS, risk
from qcanon.studies.stochastic.findings import Statistic


def _runs(text: str) -> list[int]:
    try:
        return [int(part) for part in text.split(",")]
    except ValueError:
        raise click.BadParameter(f"got {text!r}; give whole numbers, as in 1,3,20") from None


@click.command("risk")
@click.argument("samples", type=click.Path(readable=False))
@click.option("--baseline", required=True, metavar="ARM", help="The arm to compare against.")
@click.option("--candidate", required=True, metavar="ARM", help="The arm that may have changed.")
@click.option("--threshold", default=0.10, help="The relative change that counts; 0.1 is 10%.")
@click.option(
    "--runs",
    type=_runs,
    default=",".join(map(str, DEFAULT_RUNS)),
    metavar="K,...",
    help="The numbers of runs an arm to give a risk for.",
)
@click.option(
    "--statistic",
    type=click.Choice([word.value for word in Statistic], case_sensitive=False),
    default=Statistic.MEAN.value,
    help="How an arm's runs become one number.",
)
@click.option("--wanted-risk", default=0.05, help="Find the number of runs that reaches this.")
@click.option("--column", default="value", help="The column that holds the values.")
@click.option("--seed", default=0, help="Of the resampling.")
@output_options
def command(samples: str, output: str | None, as_json: bool, **options: Any) -> None:
    """Say how often a few runs give the wrong verdict on a benchmark.

    SAMPLES is a table of circuit,arm,seed,value, as `qcanon sample` writes it. The verdict is
    whether the candidate exceeds the baseline by the threshold or more, and it is wrong if the
    long-run means give the other. A family column adds rates for the whole suite.
    """
    with progress_bar("Circuits") as progress:
        result = risk(samples, progress=progress, **options)
    show(result, str(result), output, as_json)

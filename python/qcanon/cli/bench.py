"""`qcanon bench`."""

from __future__ import annotations

from typing import Any

import click

from qcanon.cli.progress import progress_bar
from qcanon.cli.shared import equivalence_options, inputs_and_observe_options
from qcanon.cli.studies import output_options, show
from qcanon.studies.benchmark.command import DEFAULT_LIMIT, DEFAULT_REPEATS, DEFAULT_SAMPLE, bench
from qcanon.studies.benchmark.comparators import BUILT_IN

_PATH = click.Path(readable=False)


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Lets one `--against` take several comparators."""
        spelled: list[str] = []
        for word in args:
            is_comparator = word in BUILT_IN or (":" in word and word.split(":")[-1].isidentifier())
            if is_comparator and spelled[-2:-1] == ["--against"]:
                spelled.append("--against")
            spelled.append(word)
        return super().parse_args(ctx, spelled)


@click.command("bench", cls=_Command)
@click.argument("corpus", nargs=-1, required=True, type=_PATH)
@click.option(
    "--against",
    multiple=True,
    required=True,
    metavar="NAME...",
    help=f"Comparators: {', '.join(BUILT_IN)} or MODULE:FUNCTION.",
)
@click.option("--original", type=_PATH, help="Take every circuit as a mutant of this file.")
@click.option("--sample", default=DEFAULT_SAMPLE, metavar="N", help="Mutants to draw.")
@click.option("--repeats", default=DEFAULT_REPEATS, metavar="N", help="Rounds over the sample.")
@click.option("--limit", default=DEFAULT_LIMIT, metavar="SECONDS", help="Time for one mutant.")
@click.option("--labels", type=_PATH, help="The truth.  [default: qcanon's proved verdicts]")
@click.option("--seed", default=0, help="Of the sample and the bootstrap.")
@equivalence_options
@inputs_and_observe_options
@output_options
def command(corpus: tuple[str, ...], output: str | None, as_json: bool, **options: Any) -> None:
    """Time comparators beside qcanon, and count what they find and get wrong.

    A comparator takes two QuantumCircuits, the original and a mutant, and returns True, False or
    None. Each runs in a process of its own, with the current folder on its import path.
    """
    with progress_bar("Mutants") as progress:
        result = bench(corpus, progress=progress, **options)
    for warning in result.warnings:
        click.echo(f"warning: {warning}", err=True)
    show(result, str(result), output, as_json)

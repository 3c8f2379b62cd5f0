"""`--fail-under`, which turns a mutation score into an exit code."""

from __future__ import annotations

from contextlib import suppress

import click

from qcanon.errors import QcanonError
from qcanon.reporting.counts import Ratio
from qcanon.results.printing import percent

_EXIT_UNDER = 1


def _percentage(_: click.Context, __: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    with suppress(ValueError):
        if 0 <= (least := float(text.strip().removesuffix("%"))) <= 100:
            return least
    raise QcanonError("option", f"--fail-under is {text!r}; give 0 to 100, as in 80 or 99.5")


fail_under_option = click.option(
    "--fail-under",
    metavar="PERCENT",
    callback=_percentage,
    help="Exit 1 if the corrected score is less.",
)


def exit_if_under(ctx: click.Context, score: Ratio, least: float | None) -> None:
    """Ends the command, and says why, if the score is too low."""
    if least is not None and score.is_under(least):
        share = f"{percent(score.value)} ({score.killed:,} of {score.of:,})"
        click.echo(f"The corrected score, {share}, is under {least:.15g}%.", err=True)
        ctx.exit(_EXIT_UNDER)

"""`qcanon test`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from qcanon.cli.least_score import exit_if_under, fail_under_option
from qcanon.cli.outputs import check_outputs
from qcanon.cli.progress import progress_bar
from qcanon.cli.shared import (
    Exit,
    budget_options,
    equivalence_options_at,
    inputs_and_observe_options,
    shots_and_risk_options,
)
from qcanon.errors import QcanonError
from qcanon.options import Level
from qcanon.source.command import DEFAULT_CACHE, replay, test
from qcanon.source.findings import MutationRun
from qcanon.suite.findings import check_destination
from qcanon.suite.plans import check_shots_and_risk

_PATH = click.Path(readable=False)
_PYTEST = "qcanon.pytest"
# What pytest's own exit codes 0 and 1 mean for a mutant.
_REPLAYED = {0: Exit.DISTINCT, 1: Exit.SUCCESS}


class _Command(click.Command):
    """Keeps what follows `--` for pytest, where click would take it for more sources."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        ctx.meta[_PYTEST] = args[end + 1 :]
        return super().parse_args(ctx, args[:end])

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- PYTEST ARGUMENTS]"]


def _write_tests(found: MutationRun, paths: list[str], shots: int, risk: float) -> None:
    """Writes tests for the survivors, but never over tests that have just killed other mutants."""
    for path in paths:
        place = Path(path).resolve().as_posix()
        if any(place.endswith(f"/{test.partition('::')[0]}") for test in found.tests):
            raise QcanonError("option", "holds tests of this run; write to another file", path)
    suite = found.suite(shots=shots, risk=risk)
    for path in paths:
        suite.write(path)
    click.echo("\n".join(["", *suite.left_alive(), suite.summary(), f"Wrote {', '.join(paths)}."]))


@click.command("test", cls=_Command)
@click.argument("source", nargs=-1, required=True, type=_PATH)
@fail_under_option
@click.option(
    "-o",
    "--output",
    type=_PATH,
    multiple=True,
    help="Write a page to a .html file, Stryker's report to a .json file, or tests that kill the "
    "survivors to a .py file; repeat for several.",
)
@shots_and_risk_options
@click.option("--replay", "mutant", metavar="ID", help="Only run pytest against this mutant.")
@click.option(
    "--run-all",
    is_flag=True,
    help="Run equivalent and duplicate mutants too, for tests that inspect a circuit's structure.",
)
@click.option(
    "--timeout",
    type=float,
    metavar="SECONDS",
    help="For one test.  [default: ten times its usual time, and 5 more]",
)
@click.option("--cache", type=_PATH, default=DEFAULT_CACHE, help="Keep results in this folder.")
@click.option("--no-cache", is_flag=True, help="Neither use nor keep any.")
@equivalence_options_at(Level.UNITARY)
@inputs_and_observe_options
@budget_options
@click.option("-j", "--jobs", type=int, metavar="N", help="Cores to use.  [default: all]")
@click.pass_context
def command(
    ctx: click.Context,
    /,
    source: tuple[str, ...],
    fail_under: float | None,
    output: tuple[str, ...],
    shots: int,
    risk: float,
    mutant: str | None,
    cache: str,
    no_cache: bool,
    **options: Any,
) -> None:
    """Mutate the gate calls in Python source, and score its pytest suite.

    SOURCE is any mix of Python files and folders; none is changed. Mutants that build the same
    circuits as the original are proved equivalent and never run, so 100% can be reached.

    Exits 0, or 1 under --fail-under, or 2 on an error. With --replay, 1 means that it survived.
    """
    arguments = ctx.meta[_PYTEST]
    if mutant is not None:
        ctx.exit(_REPLAYED.get(replay(source, mutant, arguments, click.echo), Exit.ERROR))
    check_shots_and_risk(shots, risk)
    test_files = [path for path in output if path.lower().endswith(".py")]
    for path in output:
        if path in test_files:
            check_destination(path)
        elif not path.lower().endswith((".html", ".htm", ".json")):
            raise QcanonError("option", "is no kind of report; end it in .html, .json or .py", path)
        check_outputs(path, None, source)
    with progress_bar("Mutants") as progress:
        folder = None if no_cache else cache
        found = test(source, pytest_args=arguments, cache=folder, progress=progress, **options)
    for path in output:
        if path not in test_files:
            found.write(path)
    click.echo(found)
    for warning in found.warnings:
        click.echo(f"warning: {warning}", err=True)
    if test_files:
        _write_tests(found, test_files, shots, risk)
    exit_if_under(ctx, found.corrected, fail_under)

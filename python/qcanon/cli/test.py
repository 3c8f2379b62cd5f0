"""`qcanon test`."""

from __future__ import annotations

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from qcanon.cli.annotations import workflow_commands
from qcanon.cli.least_score import exit_if_under, fail_under_option
from qcanon.cli.outputs import check_outputs
from qcanon.cli.progress import progress_bar
from qcanon.cli.settings import read_settings
from qcanon.cli.shared import (
    Exit,
    budget_options,
    equivalence_options_at,
    inputs_and_observe_options,
    noise_option,
    shots_and_risk_options,
)
from qcanon.errors import QcanonError
from qcanon.options import Level
from qcanon.source.command import DEFAULT_CACHE, Interrupted, replay, test
from qcanon.source.findings import MutationRun
from qcanon.source.merging import merge_shards
from qcanon.suite.destination import check_destination
from qcanon.suite.noise import noise_of
from qcanon.suite.plans import check_shots_and_risk

_PATH = click.Path(readable=False)
_PYTEST = "qcanon.pytest"
# What pytest's own exit codes 0 and 1 mean for a mutant.
_REPLAYED = {0: Exit.DISTINCT, 1: Exit.SUCCESS}
_SECONDS_BETWEEN_LINES = 10
_ASSUMPTION = (
    "With --skip-equivalent, no equivalent mutant was run. That assumes that no test looks at a "
    "circuit's gates or at its global phase."
)


class _Command(click.Command):
    """Keeps what follows `--` for pytest, and takes its defaults from `pyproject.toml`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        ctx.default_map, from_settings = read_settings(ctx)
        ctx.meta[_PYTEST] = args[end + 1 :] if "--" in args else from_settings
        return super().parse_args(ctx, args[:end])

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- PYTEST ARGUMENTS]"]


@contextmanager
def _progress() -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal, and elsewhere a plain line now and then."""
    counts, has_ended, start = (
        ["Running the tests without a mutant"],
        threading.Event(),
        time.time(),
    )

    def count(done: int, total: int) -> None:
        counts[0] = f"Tested {done:,} of {total:,} mutants{'; now proving' * (done == total)}"

    def write_lines() -> None:
        while not has_ended.wait(_SECONDS_BETWEEN_LINES):
            click.echo(f"{counts[0]} ({time.time() - start:.0f} s).", err=True)

    if not sys.stderr.isatty():
        threading.Thread(target=write_lines, daemon=True).start()
    try:
        with progress_bar("Mutants") as bar:
            yield bar or count
    finally:
        has_ended.set()


def _run(source: tuple[str, ...], **options: Any) -> tuple[MutationRun, int | None]:
    """The findings, and the signal that has cut them short, if any."""
    received = signal.SIGINT

    def stop(*_: object) -> None:
        nonlocal received
        received = signal.SIGTERM
        raise KeyboardInterrupt

    before = signal.signal(signal.SIGTERM, stop)
    try:
        with _progress() as progress:
            return test(source, progress=progress, **options), None
    except Interrupted as interrupted:
        return interrupted.run, received
    finally:
        signal.signal(signal.SIGTERM, before)


def _list(found: MutationRun) -> Iterator[str]:
    for one in found.mutants:
        change = " ".join(one.replacement.join(one.around).split())
        yield f"{one.place}: {one.id} {one.operator}: {change}"
    yield from (*found.by_operator(), f"{len(found.mutants):,} mutants.")


def _write_tests(found: MutationRun, paths: list[str], **options: Any) -> None:
    """Writes tests for the survivors, but never over tests that have just killed other mutants."""
    for path in paths:
        place = Path(path).resolve().as_posix()
        if any(place.endswith(f"/{test.partition('::')[0]}") for test in found.tests):
            raise QcanonError("option", "holds tests of this run; write to another file", path)
    suite = found.suite(**options)
    for path in paths:
        suite.write(path)
    click.echo("\n".join(["", *suite.left_alive(), suite.summary(), f"Wrote {', '.join(paths)}."]))


@click.command("test", cls=_Command)
@click.argument("source", nargs=-1, type=_PATH)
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
@noise_option
@click.option("--replay", "mutant", metavar="ID", help="Only run pytest against this mutant.")
@click.option("--diff", metavar="REF", help="Mutate only the lines changed since a git revision.")
@click.option("--operators", metavar="A,B", multiple=True, help="Use only these.  [default: all]")
@click.option("--list", is_flag=True, help="Only list the mutants.")
@click.option("--shard", metavar="K/N", help="Judge only the Kth of N parts, counted from 1.")
@click.option("--merge", is_flag=True, help="Join the JSON reports of shards, given as SOURCE.")
@click.option(
    "--run-all/--skip-equivalent",
    default=True,
    help="Run every mutant; or, for a slow suite, prove first and run no equivalent one. That "
    "assumes that no test looks at a circuit's gates or at its global phase.",
)
@click.option(
    "--timeout",
    type=float,
    metavar="SECONDS",
    help="For one test.  [default: ten times its usual time, and 5 more]",
)
@click.option(
    "--cache", type=_PATH, default=DEFAULT_CACHE, help="Keep here which tests to try first."
)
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
    noise: str | None,
    mutant: str | None,
    merge: bool,
    cache: str,
    no_cache: bool,
    **options: Any,
) -> None:
    """Mutate the Python code that builds circuits, and score its pytest suite.

    SOURCE is any mix of Python files and folders; none is changed. Survivors that are proved
    equivalent are left out of the corrected score, so 100% can be reached. The table
    [tool.qcanon.test] of pyproject.toml may hold sources, pytest-args and any option.

    Exits 0, or 1 under --fail-under, or 2 on an error. With --replay, 1 means that it survived.
    """
    arguments = ctx.meta[_PYTEST]
    if not source:
        raise click.UsageError(
            "Name a SOURCE, or set sources in [tool.qcanon.test] of pyproject.toml."
        )
    if mutant is not None:
        ctx.exit(_REPLAYED.get(replay(source, mutant, arguments, click.echo), Exit.ERROR))
    check_shots_and_risk(shots, risk)
    noise_of(noise)
    test_files = [path for path in output if path.lower().endswith(".py")]
    for path in output:
        if path in test_files:
            check_destination(path)
        elif not path.lower().endswith((".html", ".htm", ".json")):
            raise QcanonError("option", "is no kind of report; end it in .html, .json or .py", path)
        check_outputs(path, None, source)
    options |= {"operators": options["operators"] or None, "cache": None if no_cache else cache}
    found, stop = (
        (merge_shards(source), None) if merge else _run(source, pytest_args=arguments, **options)
    )
    for path in output:
        if path not in test_files:
            found.write(path)
    click.echo("\n".join(_list(found)) if options["list"] else found)
    for warning in found.warnings:
        click.echo(f"warning: {warning}", err=True)
    if stop is not None:
        click.echo("Interrupted. The report has the mutants that had finished.", err=True)
        ctx.exit(128 + stop)
    if options["list"]:
        return
    if not options["run_all"] and not merge:
        click.echo(_ASSUMPTION)
    if os.environ.get("GITHUB_ACTIONS") == "true":
        for line in workflow_commands(found):
            click.echo(line)
    if test_files:
        _write_tests(found, test_files, shots=shots, risk=risk, noise=noise)
    exit_if_under(ctx, found.corrected, fail_under)

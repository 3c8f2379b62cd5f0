"""The output of the commands whose results are studies."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any, TypeVar

import click

from qcanon.cli.outputs import check_outputs
from qcanon.reporting.study import Study, check_extension

_Command = TypeVar("_Command", bound=Callable[..., Any])


def _checked(_context: click.Context, _parameter: click.Parameter, path: str | None) -> str | None:
    if path is not None:
        check_extension(path)
        check_outputs(path)
    return path


def output_options(command: _Command) -> _Command:
    """Adds `--json` and `-o`, whose path is checked before the run."""
    help = "Print one JSON object instead of words."
    command = click.option("--json", "as_json", is_flag=True, help=help)(command)
    return click.option(
        "-o",
        "--output",
        type=click.Path(readable=False),
        callback=_checked,
        help="Also write a page with plots (.html), or the figures (.json).",
    )(command)


def show(study: Study, words: str, output: str | None, as_json: bool) -> None:
    """Prints the words or the JSON, and writes the file."""
    click.echo(json.dumps(study.to_dict(), indent=2) if as_json else words)
    if output is not None:
        study.write(output)

"""The options that `dedup` and `stability` pass to the transpiler."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import click

from qcanon.transpiler.configuration import DEFAULT_BASIS, DEFAULT_OPTIMIZATION_LEVEL

_Command = TypeVar("_Command", bound=Callable[..., Any])


def transpiler_options(*, several_bases: bool) -> Callable[[_Command], _Command]:
    """Adds `--basis`, `--optimization-level` and `--coupling`."""

    def add(command: _Command) -> _Command:
        command = click.option(
            "--coupling",
            metavar="DEVICE",
            help="Route to line[:N], grid[:RxC], heavy-hex[:D] or a file of edges.",
        )(command)
        command = click.option(
            "--optimization-level",
            type=int,
            metavar="N",
            help=f"Qiskit's, 0 to 3.  [default: {DEFAULT_OPTIMIZATION_LEVEL}]",
        )(command)
        repeat = "; repeat for several sets" if several_bases else ""
        return click.option(
            "--basis",
            multiple=several_bases,
            metavar="GATES",
            help=f"Gates to transpile to, with commas{repeat}.  "
            f"[default: {','.join(DEFAULT_BASIS)}]",
        )(command)

    return add

"""The options, exit codes and error line that the commands share."""

from __future__ import annotations

from collections.abc import Callable
from enum import IntEnum
from typing import Any, TypeVar

import click

from qcanon import _core
from qcanon.options import DEFAULT_TOLERANCE, Level, Measurements, Method, Word

_Command = TypeVar("_Command", bound=Callable[..., Any])


class Exit(IntEnum):
    """Exit codes. The last two are those that a shell gives for SIGINT and SIGPIPE."""

    SUCCESS = 0
    DISTINCT = 1
    ERROR = 2
    UNKNOWN = 3
    INTERRUPTED = 130
    BROKEN_PIPE = 141


def report(error: object) -> None:
    """Prints one error on stderr."""
    click.echo(f"error: {error}", err=True)


def _choice(name: str, default: Word, help: str) -> Callable[[_Command], _Command]:
    words = click.Choice([word.value for word in type(default)], case_sensitive=False)
    return click.option(name, type=words, default=default.value, help=help)


def equivalence_options_at(level: Level) -> Callable[[_Command], _Command]:
    """The same as `equivalence_options`, with another default level."""
    return lambda command: equivalence_options(command, level)


def equivalence_options(command: _Command, default: Level = Level.STATE) -> _Command:
    """Adds the options that say what "equivalent" means."""
    command = click.option(
        "--tolerance",
        default=DEFAULT_TOLERANCE,
        help="The largest distance that counts as equivalent; at least 1e-12.",
    )(command)
    command = _choice(
        "--measurements",
        Measurements.KEEP,
        "Final measurements must match (keep), are dropped (ignore), become qubit i into bit i "
        "(all), or are carried out like any other (perform).",
    )(command)
    command = click.option(
        "--relabel", is_flag=True, help="Allow one renaming of the qubits (always on at outcome)."
    )(command)
    meanings = "; ".join(f"{level}: {level.meaning}" for level in Level)
    return _choice("--level", default, f"What equivalent means. {meanings}.")(command)


def inputs_and_observe_options(command: _Command) -> _Command:
    """Adds the options that say what the tests feed in, and what they look at."""
    command = click.option(
        "--observe",
        metavar="LIST[:LIST]",
        help="Compare only these qubits, as in 0-3,7, or bits, as in c0-2. "
        "For compare, A:B gives a list for each circuit.",
    )(command)
    return click.option(
        "--inputs",
        metavar="zero|basis[:QUBITS]|any[:QUBITS]|FILE",
        help="The states to start from: all zeros, each basis state, every state, or those in a "
        "file, one a line as in 01+-. Qubits that are not named start in 0.  "
        "[default: zero; at unitary, any]",
    )(command)


def budget_options(command: _Command) -> _Command:
    """Adds the options that limit a decision."""
    command = click.option(
        "--memory",
        default=_core.DEFAULT_MEMORY,
        metavar="MIB",
        help="Memory for each thread's decisions. Past it a verdict is unknown.",
    )(command)
    return click.option(
        "--budget",
        type=float,
        default=f"{_core.DEFAULT_BUDGET:g}",
        help="Work for one decision, in units of a few nanoseconds. Past it a verdict is unknown.",
    )(command)


def shots_and_risk_options(command: _Command) -> _Command:
    """Adds the options that say what generated tests may take, and what they promise."""
    from qcanon.suite.plans import DEFAULT_RISK, DEFAULT_SHOTS

    command = click.option(
        "--risk",
        default=DEFAULT_RISK,
        metavar="P",
        help="The highest chance that the generated tests fail on the original, and that a mutant "
        "passes one that is said to kill it.",
    )(command)
    return click.option(
        "--shots", default=DEFAULT_SHOTS, metavar="N", help="The most shots of one generated test."
    )(command)


def noise_option(command: _Command) -> _Command:
    """Adds the option that says how noisy the device is."""
    return click.option(
        "--noise",
        metavar="P1,P2,READOUT",
        help="The highest chances of an error at a one-qubit gate, a wider gate and a measurement, "
        "as in 0.001,0.01,0.02.  [default: none]",
    )(command)


def decision_options(command: _Command) -> _Command:
    """Adds the options that say how far to go for a verdict, without transpiling."""
    return click.option(
        "--method",
        type=click.Choice([Method.FULL.value, Method.HASH.value], case_sensitive=False),
        default=Method.FULL.value,
        help="Decide what hashing leaves open, or only hash.",
    )(budget_options(command))


def long_run_options(command: _Command) -> _Command:
    """Adds the options for runs that must survive, or need more than one machine."""
    command = click.option(
        "--scheduler",
        "client",
        metavar="ADDRESS",
        help="Do the work on the Dask cluster with this scheduler.",
    )(command)
    return click.option(
        "--checkpoint", metavar="DIR", help="Keep finished work in this folder, and resume from it."
    )(command)

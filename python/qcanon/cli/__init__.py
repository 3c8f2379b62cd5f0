"""The `qcanon` command. Each subcommand is a thin layer over the function of its name.

Start-up is most of the cost of a small job, so only the subcommand that runs is imported, and
nothing imports Qiskit, NumPy or rich before it needs them.
"""

from __future__ import annotations

import traceback
import warnings
from collections.abc import Iterator, MutableMapping
from importlib import import_module
from typing import Any

import click

from qcanon.cli.shared import Exit
from qcanon.cli.shared import report as report_error
from qcanon.cli.streams import abandon_stdout, prepare_streams
from qcanon.errors import QcanonError
from qcanon.versions import __version__

_NAMES = "test dedup find compare hash stability evaluate bench sample risk mutate report suite"


class _Commands(MutableMapping[str, click.Command]):
    """The subcommands. Each is the `command` of the module of its name, imported on first use."""

    def __init__(self) -> None:
        self._loaded: dict[str, click.Command | None] = dict.fromkeys(_NAMES.split())

    def __getitem__(self, name: str) -> click.Command:
        return self._loaded[name] or import_module(f"qcanon.cli.{name}").command

    def __setitem__(self, name: str, command: click.Command) -> None:
        self._loaded[name] = command

    def __delitem__(self, name: str) -> None:
        del self._loaded[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._loaded)

    def __len__(self) -> int:
        return len(self._loaded)


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    click.echo(f"warning: {message}", err=True)


class _Group(click.Group):
    """Gives each failure an exit code other than 1, which is Python's and means `distinct`."""

    def main(self, *arguments: Any, **keywords: Any) -> Any:
        prepare_streams()
        return super().main(*arguments, **keywords)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.showwarning = _show_warning
                return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit):
            raise
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(Exit.INTERRUPTED)
        except BrokenPipeError:
            abandon_stdout()
            ctx.exit(Exit.BROKEN_PIPE)
        except QcanonError as error:
            report_error(error)
        except OSError as error:
            abandon_stdout()
            report_error(error)
        except BaseException:  # A Rust panic is not an `Exception`.
            traceback.print_exc()
        ctx.exit(Exit.ERROR)


@click.group(
    cls=_Group,
    commands=_Commands(),
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(__version__, prog_name="qcanon", message="%(prog)s %(version)s")
def main() -> None:
    """Find equivalent and duplicate quantum circuits."""

"""The `qcanon` command. Each subcommand is a thin layer over the function of its name.

Start-up is most of the cost of a small job, so nothing here imports Qiskit, NumPy or rich
before it needs them.
"""

from __future__ import annotations

import traceback
import warnings
from typing import Any

import click

from qcanon.cli import (
    compare,
    dedup,
    evaluate,
    hash,
    mutate,
    report,
    risk,
    sample,
    stability,
    suite,
    test,
)
from qcanon.cli.shared import Exit
from qcanon.cli.shared import report as report_error
from qcanon.cli.streams import abandon_stdout, prepare_streams
from qcanon.errors import QcanonError
from qcanon.versions import __version__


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
    commands=[
        test.command,
        dedup.command,
        compare.command,
        hash.command,
        stability.command,
        evaluate.command,
        sample.command,
        risk.command,
        mutate.command,
        report.command,
        suite.command,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(__version__, prog_name="qcanon", message="%(prog)s %(version)s")
def main() -> None:
    """Find equivalent and duplicate quantum circuits."""

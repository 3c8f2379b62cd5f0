"""`qcanon stability`."""

from __future__ import annotations

import json
from typing import Any

import click

from qcanon.cli.dedup import report_errors
from qcanon.cli.outputs import check_outputs
from qcanon.cli.progress import progress_bar
from qcanon.cli.shared import Exit, equivalence_options, long_run_options
from qcanon.cli.streams import binary_stdout, flush_stdout
from qcanon.cli.transpiling import transpiler_options
from qcanon.studies.stability import DEFAULT_RUNS, DEFAULT_SEEDS, stability

_PATH = click.Path(readable=False)


def _numbers(_context: click.Context, _parameter: click.Parameter, text: str) -> list[int]:
    try:
        return [int(word) for word in text.split(",")]
    except ValueError:
        raise click.BadParameter(f"got '{text}'; give whole numbers, as in 1,3,10") from None


@click.command("stability")
@click.argument("corpus", nargs=-1, required=True, type=_PATH)
@click.option("--original", type=_PATH, help="Take every circuit as a mutant of this file.")
@equivalence_options
@transpiler_options(several_bases=False)
@click.option("--seeds", default=DEFAULT_SEEDS, metavar="N", help="Transpiler seeds to try.")
@click.option(
    "--runs",
    default=",".join(map(str, DEFAULT_RUNS)),
    callback=_numbers,
    metavar="K,...",
    help="Give the risk of deciding from this many seeds.",
)
@long_run_options
@click.option("-j", "--jobs", type=int, metavar="N", help="Processes.  [default: one a core]")
@click.option(
    "-o", "--output", type=_PATH, help="Write each mutant's matches as CSV, or an .html page."
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object instead of words.")
@click.pass_context
def command(
    ctx: click.Context,
    /,
    corpus: tuple[str, ...],
    original: str | None,
    output: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Show how verdicts from the transpiler vary with its seed.

    Transpiles CORPUS under each seed, in fresh processes, and judges each result both by its
    text (TBE) and by its canonical hash.

    Exits 2, after reporting on the rest, if a circuit could not be read or transpiled.
    """
    if output is not None:
        check_outputs(output)
    with progress_bar("Transpiling") as progress:
        result = stability(corpus, original=original, progress=progress, **options)
    if output is not None:
        result.write(binary_stdout() if output == "-" else output)
        flush_stdout()
    words = json.dumps(result.to_dict(), indent=2) if as_json else str(result)
    click.echo(words, err=output == "-")
    errors = result.errors()
    report_errors(errors)
    ctx.exit(Exit.ERROR if errors else Exit.SUCCESS)

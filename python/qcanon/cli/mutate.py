"""`qcanon mutate`."""

from __future__ import annotations

from typing import Any

import click

from qcanon.cli.progress import progress_bar
from qcanon.cli.shared import budget_options, equivalence_options, inputs_and_observe_options
from qcanon.cli.stdin import with_stdin
from qcanon.cli.transpiling import transpiler_options
from qcanon.mutation.generation import mutate
from qcanon.mutation.operators import DEFAULT_ANGLES, DEFAULT_OPERATORS, MUSKIT_GATES, Operator
from qcanon.mutation.qasm import angle_text
from qcanon.read.files_read import recording

_PATH = click.Path(readable=False)


@click.command("mutate")
@click.argument("originals", nargs=-1, required=True, metavar="ORIGINAL...", type=_PATH)
@click.option("-o", "--output", required=True, type=_PATH, help="A folder, or a .zip archive.")
@click.option(
    "--operators",
    default=",".join(DEFAULT_OPERATORS),
    metavar="NAME,...",
    help=f"Any of {', '.join(Operator)}; or all.",
)
@click.option(
    "--gates",
    default=", ".join(MUSKIT_GATES),
    metavar="GATE,...",
    help="The gates to add and to replace by: any that qcanon reads, or native for the original's.",
)
@click.option(
    "--angles",
    default=",".join(map(angle_text, DEFAULT_ANGLES)),
    metavar="RADIANS,...",
    help="New gates draw their angles from these, and the angle operator shifts by each.",
)
@click.option(
    "--qubits",
    metavar="QUBITS|all",
    help="Wires to edit, as in 0-3,7.  [default: those in use]",
)
@click.option("--transpile", is_flag=True, help="Compile each mutant on its own, to QPY.")
@transpiler_options(several_bases=False)
@click.option("--order", default=1, help="The number of edits in each mutant.")
@click.option("--sample", type=int, metavar="N", help="Mutants of each original.  [default: all]")
@click.option("--seed", default=0, help="Of the sample, the angles and the transpiler.")
@click.option(
    "--distinct",
    is_flag=True,
    help="Write only mutants that are killable and unlike each other, under the options below.",
)
@equivalence_options
@inputs_and_observe_options
@budget_options
@click.option("-j", "--jobs", type=int, metavar="N", help="Cores to use.  [default: all]")
def command(originals: tuple[str, ...], output: str, **options: Any) -> None:
    """Write mutants of circuits, as a corpus that dedup reads.

    ORIGINAL is any mix of files, folders and archives. The corpus has the QMutBench layout
    (Origin_programs/X.qasm, Mutated_programs/Mutants_X/). It is OpenQASM 2 where that can state a
    circuit, and otherwise OpenQASM 3. Without --transpile, --coupling only limits added gates.
    """
    with recording(), progress_bar("Programs") as progress:
        mutants = mutate(with_stdin(*originals), output, progress=progress, **options)
    click.echo(mutants, err=True)

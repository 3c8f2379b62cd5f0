"""Files that note their edits: those with native gates, and those that are transpiled."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeAlias

from qcanon import _core
from qcanon.equivalence.notes import MARK, Change, note
from qcanon.errors import QcanonError
from qcanon.mutation.families import Recipe
from qcanon.mutation.lines import Edit, Op, Unconditional
from qcanon.mutation.program import Program
from qcanon.mutation.space import Space
from qcanon.read.readers import read_foreign
from qcanon.transpiler.configuration import Configuration

_Noted: TypeAlias = tuple[str, bytes, str]
"""A mutant's path, text and note."""
Finish: TypeAlias = Callable[[Sequence[_Noted]], Iterator[tuple[str, bytes]]]
"""Makes the files of such mutants."""

_BATCH, _TASK = 1024, 16


def _native_change(program: Program, edit: Edit, seen: Change) -> Change:
    """What an edit does, if it takes out or puts in a native gate, of which the core sees parts."""
    new = edit.line.op if isinstance(edit.line, Unconditional) else edit.line
    old = program.lines[edit.at] if edit.removed else None
    ops = {verb: op for verb, op in (("remove", old), ("add", new)) if isinstance(op, Op)}
    if not any(op.is_native for op in ops.values()):
        return seen
    names = [op.gate for op in ops.values()]
    operator = next(iter(ops)) if len(ops) == 1 else "angle" if len(set(names)) == 1 else "replace"
    text = "; ".join(f"{verb} {program.statement(op)}" for verb, op in ops.items())
    return Change(operator, names[-1], program.position(edit.at, seen.position), text)


def noted_files(
    recipe: Recipe, space: Space, numbers: Sequence[int], finish: Finish
) -> Iterator[tuple[str, bytes]]:
    """The path and content of the original, and of each of these mutants."""
    original, options = recipe.program.text(), _core.Options("unitary", False, "keep", 1e-8)
    yield recipe.original_path, original + MARK
    for start in range(0, len(numbers), _BATCH):
        batch = numbers[start : start + _BATCH]
        _, *files = recipe.files(space, batch)
        corpus = _core.Corpus(files, ("original.qasm", original), read_foreign)
        table = _core.dedup(corpus, options, "hash", 0, _core.DEFAULT_MEMORY, 1, None)
        noted = []
        rows = zip(batch, files, *map(table.texts, Change._fields), strict=True)
        for number, (path, content), operator, gate, position, text in rows:
            change = Change(operator or "several", gate, int(position or 0), text)
            if len(edits := space.edits(number)) == 1:
                change = _native_change(recipe.program, edits[0], change)
            noted.append((path, content, note(original + MARK, change)))
        yield from finish(noted)


def _as_text(mutants: Sequence[_Noted]) -> Iterator[tuple[str, bytes]]:
    return ((path, text + f"// {line}\n".encode()) for path, text, line in mutants)


@contextmanager
def finishing(configuration: Configuration | None, jobs: int | None) -> Iterator[Finish]:
    """Leaves the mutants as OpenQASM, or under a configuration has child processes make QPY."""
    if configuration is None:
        yield _as_text
        return

    from qcanon.execution.processes import Children, Died, Setup, cores
    from qcanon.execution.runner import ONE_THREAD
    from qcanon.transpiler.compiling import compiled

    children, setup = Children(), Setup(pickle.dumps(compiled), 0, environment=ONE_THREAD)

    def compile(mutants: Sequence[_Noted]) -> list[tuple[str, bytes]]:
        try:
            files: list[tuple[str, bytes]] | str = children.ask(setup, (configuration, mutants))
        except Died as died:
            files = f"its process ended with code {died.code} near {mutants[0][0]}"
        if isinstance(files, str):
            raise QcanonError("invalid", f"the transpiler failed: {files}")
        return files

    with children.threads(jobs or cores()) as threads:

        def finish(mutants: Sequence[_Noted]) -> Iterator[tuple[str, bytes]]:
            tasks = (mutants[start : start + _TASK] for start in range(0, len(mutants), _TASK))
            return (file for files in threads.map(compile, tasks) for file in files)

        yield finish

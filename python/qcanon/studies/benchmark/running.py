"""The rounds: every comparator on every mutant, in turns, so that a slow spell hits them alike."""

from __future__ import annotations

import pickle
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple

from qcanon.errors import QcanonError
from qcanon.execution.processes import Children, Died, Setup
from qcanon.execution.runner import ONE_THREAD
from qcanon.studies.benchmark.workers import Attempt, File, Own, Worker

# The time for importing a comparator or loading a circuit, which is not measured.
_PREPARING_SECONDS = 120
_TURN_MUTANTS = 10


class Program(NamedTuple):
    """An original and those of its mutants that were drawn."""

    original: File
    mutants: list[File]


class _Process:
    """That of one comparator. It is started again when it has died."""

    def __init__(self, name: str, worker: Worker, limit: float) -> None:
        self.name, self._limit = name, limit
        self.takes_all = isinstance(worker, Own)
        self._children, self._is_started = Children(), False
        self._setup = Setup(pickle.dumps(worker), 0, environment=ONE_THREAD)
        self.close = self._children.dismiss

    def _ask(self, timeout: float, *request: object) -> Any:
        start = time.perf_counter()
        try:
            return self._children.ask(self._setup, request, timeout)
        except Died as died:
            self._is_started = False
            if died.timed_out:
                return Attempt(None, timeout, f"it was stopped after {timeout:g} s", True)
            failure = f"its process ended with code {died.code}"
            return Attempt(None, min(time.perf_counter() - start, timeout), failure)

    def start(self) -> None:
        if not self._is_started and (failed := self._ask(_PREPARING_SECONDS, "start")):
            message = f"the comparator {self.name} cannot be started: {failed.failure}"
            raise QcanonError("option", message)
        self._is_started = True

    def attempt(self, original: File, mutants: list[File], is_first: bool) -> list[Attempt]:
        self.start()
        if failed := self._ask(_PREPARING_SECONDS, "load", original, mutants, is_first):
            failure = f"Qiskit cannot load the pair: {failed.failure}"
            return [Attempt(None, 0.0, failure)] * len(mutants)
        found: Attempt | list[Attempt] = self._ask(self._limit * len(mutants), "run")
        if isinstance(found, list):
            return found
        return [found._replace(seconds=found.seconds / len(mutants))] * len(mutants)


def run_rounds(
    workers: Mapping[str, Worker],
    programs: Sequence[Program],
    repeats: int,
    limit: float,
    progress: Callable[[int, int], object] | None,
) -> dict[str, list[list[Attempt]]]:
    """Each comparator's attempts, by round and by mutant. One that failed is not made again."""
    rounds = {name: [list[Attempt]() for _ in range(repeats)] for name in workers}
    total, turn = sum(len(program.mutants) for program in programs), 0
    with ExitStack() as stack:
        processes = [_Process(name, worker, limit) for name, worker in workers.items()]
        for process in processes:
            stack.callback(process.close)
            process.start()

        def take_turn(process: _Process, round: int, program: Program, start: int) -> None:
            made, first = rounds[process.name][round], rounds[process.name][max(round - 1, 0)]
            if process.takes_all:
                made += process.attempt(*program, True) if start == 0 else ()
                return
            for number, mutant in enumerate(program.mutants[start : start + _TURN_MUTANTS], start):
                if round and first[len(made)].failure:
                    made.append(first[len(made)])
                else:
                    made += process.attempt(program.original, [mutant], number == 0)

        for round in range(repeats):
            done = round * total
            for program in programs:
                for start in range(0, len(program.mutants), _TURN_MUTANTS):
                    turn = (turn + 1) % len(processes)
                    for process in processes[turn:] + processes[:turn]:
                        take_turn(process, round, program, start)
                    done += min(_TURN_MUTANTS, len(program.mutants) - start)
                    if progress:
                        progress(done, repeats * total)
    return rounds

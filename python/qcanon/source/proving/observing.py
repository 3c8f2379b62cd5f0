"""Makes calls in a fork, and takes a snapshot of each. Nothing that they do outlasts the fork."""

from __future__ import annotations

import io
import random
import sys
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import redirect_stdout
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from qiskit.primitives import BaseEstimatorV2, BaseSamplerV2
from qiskit.providers import Backend

from qcanon.errors import QcanonError
from qcanon.source.proving.calls import Call, Code
from qcanon.source.proving.circuits import PlainCircuit, Question, Strictness
from qcanon.source.proving.snapshots import Snapshot
from qcanon.source.running.effects import Randomness, outside_effect


class Observation(NamedTuple):
    """What came of a call. Without a snapshot, it has an obstacle to taking one, or an error."""

    snapshot: Snapshot | None
    reached: set[str]
    obstacle: str = ""
    error: str = ""
    is_random: bool = False
    seconds: float = 0


class Difference(NamedTuple):
    """A call on which a mutant is not equivalent."""

    call: str
    code: Code | None
    """If a test can make the call, and always gets the same circuit from the original."""
    original: PlainCircuit | None = None
    mutant: PlainCircuit | None = None
    """None if the two differ in something else than a circuit."""
    error: str = ""
    """What the mutant raises."""


def difference(question: Question, call: Call, a: Observation, b: Observation) -> Difference | str:
    """How `b` differs from the original `a`; or why that is not known; or "" if it does not."""
    assert a.snapshot is not None
    if b.snapshot is None:
        first = next((one for one in a.snapshot.circuits if one.path), None)
        raises = Difference(call.text, first and call.code, first, None, b.error)
        return raises if b.error else b.obstacle
    for ours, theirs in zip(a.snapshot.circuits, b.snapshot.circuits, strict=False):
        try:
            if pair := question.difference(ours, theirs):
                return Difference(call.text, call.code if ours.path else None, *pair)
        except QcanonError as error:
            return f"its circuits cannot be compared ({error})"
    return "" if a.snapshot.has_the_rest_of(b.snapshot) else Difference(call.text, None)


class _Forbidden(BaseException):
    """No `Exception`, so that the source does not catch it."""


def _forbid_effects(event: str, arguments: tuple[Any, ...]) -> None:
    effect = "deletes a file" if event in ("os.remove", "os.rmdir") else None
    if effect := effect or outside_effect(event, arguments, ()):
        raise _Forbidden(f"its function {effect}")


def _at_once(_: object, function: Any, /, *arguments: Any, **keywords: Any) -> Future[Any]:
    future = Future[Any]()
    future.set_result(function(*arguments, **keywords))
    return future


def _subclasses(kind: Any) -> Iterator[Any]:
    for subclass in kind.__subclasses__():
        yield from (subclass, *_subclasses(subclass))


@dataclass
class Observer:
    """Takes over its process, which must be a fork."""

    modules: list[dict[str, Any]]
    """The globals of the source files that take part."""
    reached: set[str]
    """Where the probes note their sites."""
    least: Strictness
    kept: Strictness
    seeds: int
    """How many to try on a call that draws random numbers."""
    is_live: bool
    """Whether to use the very arguments of a call, and not its code or copies of them."""

    def __post_init__(self) -> None:
        self._randomness, self._snapshot = Randomness(), Snapshot(self.kept)
        sys.addaudithook(_forbid_effects)
        # The threads of a pool do not survive a fork.
        ThreadPoolExecutor.submit = _at_once  # type: ignore[method-assign]
        for base in (Backend, BaseSamplerV2, BaseEstimatorV2):
            for kind in {one for one in _subclasses(base) if "run" in vars(one)}:
                kind.run = self._capturing(kind.run, is_backend=base is Backend)

    def _capturing(self, run: Any, is_backend: bool) -> Any:
        """A circuit also leaves the source when it is run. The simulator is then given a seed."""

        def captured(runner: Any, *arguments: Any, **keywords: Any) -> Any:
            arguments = tuple([*one] if isinstance(one, Iterator) else one for one in arguments)
            self._snapshot.add([arguments, keywords], None, Strictness.AS_ASKED)
            self._snapshot.forget()
            if is_backend and "seed_simulator" in runner.options:
                keywords["seed_simulator"] = keywords.get("seed_simulator") or 1
            return run(runner, *arguments, **keywords)

        return captured

    def _state(self) -> Iterator[Any]:
        """The variables of the source's modules and of their classes."""
        for names in self.modules:
            own = (one for one in names.values() if isinstance(one, type))
            for held in (names, *(vars(o) for o in own if o.__module__ == names["__name__"])):
                yield from (one for name, one in list(held.items()) if not name.startswith("__"))

    def _reset(self, seed: int) -> bool:
        """Empties the source's caches, and seeds its own generators. Tells whether it has any."""
        self._randomness.seed(seed)
        generators: list[object] = []
        for value in self._state():
            if hasattr(type(value), "cache_clear"):
                value.cache_clear()
            elif isinstance(value, np.random.Generator):
                value.bit_generator.state = type(value.bit_generator)(seed).state
                generators.append(value)
            elif isinstance(value, random.Random | np.random.RandomState):
                value.seed(seed)
                generators.append(value)
        return bool(generators)

    def _make(self, call: Call) -> tuple[bool, bool]:
        """Whether any circuit has left the call, and whether its result has real numbers."""
        snapshot, code = self._snapshot, None if self.is_live else call.code
        with redirect_stdout(io.StringIO()) as printed:
            if code is None:
                values = call.make(on_copies=not self.is_live)
            else:
                exec("\n".join(code.lines), {}, values := {})
        self._has_returned = True
        snapshot.add(values.pop("result"), code and "result", self.least)
        has_numbers = bool(snapshot.numbers)
        for name, value in values.items():
            snapshot.add(value, code and name, max(self.least, Strictness.OPERATOR))
        has_circuits = bool(snapshot.circuits)
        state = [one for one in self._state() if not callable(one) and not hasattr(one, "__get__")]
        snapshot.add([printed.getvalue(), state], None, max(self.kept, Strictness.OPERATOR))
        snapshot.forget()
        return has_circuits, has_numbers

    def observe(self, call: Call, seed: int) -> Observation:
        """Makes a call; with several seeds, if it draws random numbers."""
        self._snapshot, start, is_random = Snapshot(self.kept), time.process_time(), False
        self._has_returned = False
        self.reached.clear()
        try:
            for attempt in range(self.seeds):
                is_random |= self._reset(self.seeds * seed + attempt)
                before = self._randomness.state()
                has_circuits, has_numbers = self._make(call)
                if not (is_random := is_random or self._randomness.state() != before):
                    break
        except (_Forbidden, QcanonError) as error:
            return Observation(None, self.reached, str(error))
        except Exception as error:
            text = f"{type(error).__name__}: {error}".partition("\n")[0][:200]
            obstacle = f"its result cannot be read ({text})" if self._has_returned else ""
            return Observation(None, self.reached, obstacle, text)
        # Exact numbers, such as a state, stand for a circuit. Sampled ones could hide a fault.
        if not has_circuits and (is_random or not has_numbers):
            return Observation(None, self.reached, "no circuit leaves its function")
        seconds = (time.process_time() - start) / (attempt + 1)
        return Observation(self._snapshot, self.reached, is_random=is_random, seconds=seconds)

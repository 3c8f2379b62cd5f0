"""Compares mutants with the original on the calls that the tests make, and on their neighbours.

The suite runs once more, unmutated. Where a test calls into the source, the process forks: one
fork makes the call as it is, and one for each mutant makes it with that mutant's code. Such a
*live* call has the very arguments and state of the test, so nothing needs to be pickled. After each
test the same is done for *copies* of its calls, and for their neighbours.
"""

from __future__ import annotations

import ast
import os
from collections import Counter, defaultdict
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, partial
from types import CodeType
from typing import Any

import pytest

from qcanon.execution.forks import Limit, Send, in_fork
from qcanon.source.mutants.edits import SourceEdit, outer_functions, place
from qcanon.source.proving.calls import Call, Code, Constructions
from qcanon.source.proving.circuits import Question, Strictness
from qcanon.source.proving.neighbours import kind_of, neighbours
from qcanon.source.proving.observing import Difference, Observation, Observer, difference
from qcanon.source.running.overlay import TEST_VARIABLE, Probe

_LIVE_CALLS = 16
"""In one test, only so many calls of a function are live, since each takes forks of its own."""
_VARIED_CALLS = 2
"""So many calls of each kind get neighbours."""
_NEIGHBOUR_SECONDS = 0.5
"""A slow function gets only the first neighbours: two for each argument, or as many as fit this."""
_SEEDS = 8
"""A function that draws random numbers has its first live call made with so many seeds."""
_ENOUGH = 3
"""So many differences are enough for one mutant."""
HANDED_OUT = "it runs on import, in a generator, in a closure or in another process"


@dataclass
class Analysis:
    """What is known of one mutant."""

    calls: int = 0
    """The number of calls that reach it, and on which it is equivalent."""
    has_copies: bool = False
    """Whether those include some that are not live."""
    differs_live: bool = False
    doubt: str = ""
    """Why some call could not be compared."""
    differences: list[Difference] = field(default_factory=list)

    @property
    def is_proof(self) -> bool:
        return self.has_copies and not self.doubt and not self.differences

    @property
    def is_enough(self) -> bool:
        """Whether it has shown the mutant's fault, if possible by a call that can be written."""
        return len(self.differences) >= _ENOUGH or any(one.code for one in self.differences)


@cache
def _mutated_code(edit: SourceEdit) -> CodeType:
    """That of the function around a mutant."""
    tree = ast.parse(edit.applied_to(edit.file.text))
    found = next(f for _, f in outer_functions(tree) if place(edit.file, f) == edit.function)
    wanted = found.name, min(one.lineno for one in (found, *found.decorator_list))
    codes = [compile(tree, edit.file.path, "exec", dont_inherit=True)]
    while ((code := codes.pop()).co_name, code.co_firstlineno) != wanted:
        codes += (one for one in code.co_consts if isinstance(one, CodeType))
    return code


@dataclass(eq=False)
class Prover:
    """A pytest plugin, and the listener of the `Probe`."""

    question: Question
    suspects: dict[str, list[SourceEdit]]
    """For the place of each function, the mutants to compare when it is called."""
    limits: dict[str, float]
    """The tests that reach those mutants, with the seconds that one call may take."""
    is_inner: bool
    """Whether calls from within the source count. Their circuits must be exactly equal."""
    kept: Strictness

    def __post_init__(self) -> None:
        self.findings, self.reached = defaultdict[str, Analysis](Analysis), set[str]()
        self._constructions = Constructions()
        self._copies, self._seen = defaultdict[str, list[Call]](list), set[Code | None]()
        self._live_calls, self._kinds = Counter[str](), Counter[object]()
        self._seconds: dict[str, float] = {}
        self._mutant: SourceEdit | None = None
        self._is_busy, self._process = False, os.getpid()

    def swap_code(self) -> None:
        """Puts a fork's mutant in place: now, or later if a call has yet to import its function."""
        if self._mutant and (function := Probe.functions.get(self._mutant.function or "")):
            function.__code__ = _mutated_code(self._mutant)

    @contextmanager
    def _working(self, place: str) -> Iterator[None]:
        """The user's objects may raise anything when they are looked at. No test must notice."""
        self._is_busy = True
        try:
            yield
        except Exception as error:
            for edit in self.suspects.get(place, ()):
                self.findings[edit.id].doubt = f"its call cannot be repeated ({error!r})"
        finally:
            self._is_busy = False

    def entering(self, place: str, function: Any, args: Any, keywords: Any, stack: Any) -> None:
        """A function of the source is about to be called, within those on the stack."""
        is_wanted = place not in stack if self.is_inner else not stack
        is_wanted &= place in self.suspects and os.environ.get(TEST_VARIABLE) in self.limits
        is_own_work = self._is_busy or os.getpid() != self._process
        if is_own_work or not (is_wanted or function.__name__ == "__init__"):
            return
        with self._working(place):
            if (call := Call.of(function, args, keywords)) is None:
                return
            copy = call.detached(self._constructions)
            if isinstance(kind := call.function, type):
                self._constructions[kind] = self._constructions[kind, id(args[0])] = copy
            if is_wanted and self._open(place):
                self._live_calls[place] += 1
                if self._live_calls[place] <= _LIVE_CALLS:
                    self._compare(place, [call], is_live=True)
                self._copies[place] += self._with_neighbours(copy, self._seconds.get(place, 0))

    def _with_neighbours(self, call: Call, seconds: float) -> Iterator[Call]:
        """A call and its neighbours, but for those that have been made already."""
        if call.code and call.code in self._seen and self._kinds[kind_of(call)]:
            return
        self._kinds[kind_of(call)] += 1
        near = neighbours(call) if self._kinds[kind_of(call)] <= _VARIED_CALLS else []
        most = max(2 * len(call.values), int(_NEIGHBOUR_SECONDS / (seconds + 1e-3)))
        for one in [call, *near[:most]]:
            if one.code is None or one.code not in self._seen:
                self._seen.add(one.code)
                yield one

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self) -> Generator[None, Any, Any]:
        """Compares the copies once the test has undone its patches, as a new test would find it."""
        try:
            return (yield)
        finally:
            self._live_calls.clear()
            while self._copies:
                place, calls = self._copies.popitem()
                with self._working(place):
                    self._compare(place, calls, is_live=False)

    def _open(self, place: str) -> list[SourceEdit]:
        return [edit for edit in self.suspects[place] if not self.findings[edit.id].is_enough]

    def _observer(self, place: str, is_live: bool) -> Observer:
        places = [place, *(edit.function for edit in self.suspects[place])]
        functions = (Probe.functions[one] for one in places if one in Probe.functions)
        modules = list({id(one.__globals__): one.__globals__ for one in functions}.values())
        least = Strictness.EXACT if self.is_inner else Strictness.AS_ASKED
        seeds = _SEEDS if is_live and place not in self._seconds else 1
        return Observer(modules, self.reached, least, self.kept, seeds, is_live)

    def _originals(
        self, place: str, calls: Sequence[Call], is_live: bool, seed: int
    ) -> list[Observation]:
        """What each call gives without a mutant. After one that hangs, a new fork goes on."""
        found: list[Observation] = []

        def work(send: Send) -> None:
            observer = self._observer(place, is_live)
            for at in range(len(found), len(calls)):
                limit = self.limits.get(os.getenv(TEST_VARIABLE, ""), max(self.limits.values()))
                send(Limit(limit * observer.seeds))
                send(observer.observe(calls[at], seed + at))

        while len(found) < len(calls):
            found += in_fork(work)
            if len(found) < len(calls):
                sites = {edit.site for edit in self.suspects[place]}
                found.append(Observation(None, sites, "its function hangs or crashes in a fork"))
        return found

    def _compare(self, place: str, calls: Sequence[Call], is_live: bool) -> None:
        """Makes these calls of one function without a mutant, and with each that they reach."""
        edits = [e for e in self._open(place) if not (is_live and self.findings[e.id].differences)]
        originals = self._originals(place, calls, is_live, 0) if edits and calls else []
        # With other seeds, the copies also show whether a written test would always pass.
        again = cache(partial(self._originals, place, calls, is_live, 0 if is_live else len(calls)))

        @cache
        def is_steady(at: int) -> bool:
            """Whether the original gives the same twice, so that a difference is the mutant's."""
            return not difference(self.question, calls[at], originals[at], again()[at])

        for edit in edits:
            analysis = self.findings[edit.id]
            reaching = [at for at, one in enumerate(originals) if edit.site in one.reached]
            if is_live and reaching and originals[0].obstacle:
                analysis.doubt = originals[0].obstacle
            if not (usable := [at for at in reaching if originals[at].snapshot]):
                continue
            _mutated_code(edit)  # Compiled once, for all its forks.
            needed = originals[: usable[-1] + 1]
            work = partial(self._as_mutant, edit, place, calls, needed, is_live)
            if len(results := in_fork(work)) < len(usable):
                analysis.doubt = "it hangs or crashes on a call"
            for at, result in zip(usable, results, strict=False):
                if not isinstance(result, Difference):
                    analysis.calls += not result
                    analysis.has_copies |= not is_live
                    analysis.doubt = result or analysis.doubt
                elif is_steady(at) or (originals[at].is_random and not is_live):
                    analysis.differs_live |= is_live
                    code = result.code if is_steady(at) else None
                    analysis.differences.append(result._replace(code=code))
                else:
                    analysis.doubt = "its function gives something else when it is called again"
        if is_live and originals:
            self._seconds[place] = originals[0].seconds

    def _as_mutant(
        self,
        edit: SourceEdit,
        place: str,
        calls: Sequence[Call],
        originals: Sequence[Observation],
        is_live: bool,
        send: Send,
    ) -> None:
        """In a fork, sends the `difference` on each call that reaches the mutant."""
        observer, found, self._mutant = self._observer(place, is_live), 0, edit
        self.swap_code()
        # Calls that do not reach it are made too, since they may change the source's state.
        for at, original in enumerate(originals):
            if original.obstacle or found == _ENOUGH:
                continue
            send(Limit(5 + 10 * observer.seeds * original.seconds))
            mutant = observer.observe(calls[at], at)
            send(Limit())
            if original.snapshot and edit.site in original.reached:
                # The mutant's code has no probes, so a probe shows that the old code has run.
                result: Difference | str = HANDED_OUT
                if edit.site not in mutant.reached:
                    result = difference(self.question, calls[at], original, mutant)
                send(result)
                found += bool(result)

"""Follows instrumented source: which test reaches which gate, and within which call.

A *call* here is an outermost one, from the tests or from Qiskit into the source. Whatever the gates
within it do can only leave through its result and its arguments, unless it keeps some state. Its
arguments are pickled beforehand, so that it can be repeated under each mutant.
"""

from __future__ import annotations

import ast
import inspect
import pickle
import reprlib
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from types import FrameType, FunctionType, ModuleType
from typing import Any

from qiskit import QuantumCircuit

from qcanon.mutation.source.sites import SiteKey
from qcanon.mutation.source.workers.calls import Call, Obstacle, Raised
from qcanon.mutation.source.workers.patches import FunctionKey, key_of

_LAZY_BUILDERS = ("_define", "_build")


@dataclass
class Usage:
    """What a test, a shared fixture or importing has done in the source."""

    functions: set[FunctionKey] = field(default_factory=set)
    sites: set[SiteKey] = field(default_factory=set)
    calls: list[Call] = field(default_factory=list)
    loose_sites: set[SiteKey] = field(default_factory=set)
    """Those that were reached outside any call."""
    controls: bool = False
    """Whether it has given a gate a control, or raised one to a power."""


def _pickled(value: object) -> bytes | None:
    try:
        return pickle.dumps(value)
    except Exception:  # A class's own pickling may raise anything.
        return None


def _state(names: dict[str, Any], module: str) -> list[object]:
    """What a module or a class holds, in a form that shows any change."""
    state: list[object] = []
    for name, value in list(names.items()):
        if name.startswith("__") or isinstance(value, ModuleType):
            continue
        if isinstance(value, FunctionType):
            state += [id(value), _pickled(value.__defaults__), _pickled(vars(value))]
        elif isinstance(value, type):
            is_own = value.__module__ == module and value.__qualname__ == name
            state += _state(dict(vars(value)), "") if is_own else [id(value)]
        else:
            state.append(_pickled(value) or id(value))
    return state


def _arguments(frame: FrameType) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """The positional and the keyword arguments of a function that has just been entered."""
    names, starred, keywords, values = inspect.getargvalues(frame)
    count = frame.f_code.co_argcount
    positional = (*(values[name] for name in names[:count]), *values.get(starred or "", ()))
    named = {name: values[name] for name in names[count:]}
    return positional, {**named, **values.get(keywords or "", {})}


def _is_literal(value: object) -> bool:
    plain = (bool, int, float, complex, str, list, tuple, dict, type(None))
    with suppress(Exception):
        return type(value) in plain and bool(ast.literal_eval(repr(value)) == value)
    return False


def _shown(value: object) -> str:
    """Only a literal's `repr` is used. Another object's may have effects, or many lines."""
    return reprlib.repr(value) if _is_literal(value) else f"<{type(value).__name__}>"


def _is_importing(frame: FrameType | None) -> bool:
    while frame is not None:
        if frame.f_code.co_name == "<module>" and frame.f_globals.get("__name__") != "__main__":
            return True
        frame = frame.f_back
    return False


class _Inner:
    """A call from the source to itself, of which there is nothing to record."""

    def __enter__(self) -> _Inner:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def returning(self, value: object) -> object:
        return value


class _Outermost(_Inner):
    def __init__(self, recorder: Recorder, frame: FrameType) -> None:
        self.recorder, self.function = recorder, key_of(frame.f_code)
        self.module: str = frame.f_globals["__name__"]
        self.is_global = (
            frame.f_code.co_name in frame.f_globals
            and getattr(inspect.unwrap(frame.f_globals[frame.f_code.co_name]), "__code__", None)
            is frame.f_code
        )
        self.arguments = _arguments(frame)
        self.result: object = None
        self.sites: set[SiteKey] = set()
        self.files: set[str] = set()

    def __enter__(self) -> _Outermost:
        # Pickling may call the source too, which is then within this call.
        self.recorder.local.call = self
        self.before = _pickled(self.arguments)
        self.start = time.perf_counter()
        return self

    def returning(self, value: object) -> object:
        self.result = value
        return value

    def __exit__(self, *failure: Any) -> None:
        try:
            if self.sites:
                self._file(self.result if failure[1] is None else Raised.of(failure[1]))
        finally:
            self.recorder.local.call = None

    def _file(self, result: object) -> None:
        seconds = time.perf_counter() - self.start
        after = _pickled((result, self.arguments))
        obstacle = None
        if self.recorder.has_changed(self.files | {self.function[0]}):
            obstacle = Obstacle.STATEFUL
        elif self.before is None or after is None:
            obstacle = Obstacle.UNPICKLABLE
        positional, named = self.arguments
        shown = [*map(_shown, positional), *(f"{k}={_shown(v)}" for k, v in named.items())]
        literal = None
        if self.is_global and isinstance(result, QuantumCircuit) and self.before is not None:
            given = pickle.loads(self.before) if _is_literal(self.arguments) else None
            if given is not None:
                parts = [*map(repr, given[0]), *(f"{k}={v!r}" for k, v in given[1].items())]
                literal = f"{self.function[2]}({', '.join(parts)})"
        call = Call(
            function=self.function,
            arguments=self.before or b"",
            output=after or b"",
            sites=frozenset(self.sites),
            seconds=seconds,
            text=f"{self.function[2]}({', '.join(shown)})",
            module=self.module,
            literal=literal,
            obstacle=obstacle,
        )
        self.recorder.file(call, changes_arguments=_pickled(self.arguments) != self.before)


class Recorder:
    """What instrumented code reports to."""

    def __init__(self) -> None:
        self.local = threading.local()
        self.importing = self.usage = Usage()
        """`usage` is that of whatever is running now."""
        self.shared: list[Usage] = []
        """Those of the fixtures that the running test shares with others."""
        self.other_sites: set[SiteKey] = set()
        """Those that were seen to act on something that is no circuit."""
        self._modules: dict[str, tuple[dict[str, Any], list[object]]] = {}

    def _call(self) -> _Outermost | None:
        return getattr(self.local, "call", None)

    def imported(self) -> None:
        """A module has been run to its end. What it holds now is its state."""
        frame = sys._getframe(1)
        names = frame.f_globals
        self._modules[frame.f_code.co_filename] = names, _state(names, names["__name__"])

    def has_changed(self, paths: set[str]) -> bool:
        """Whether one of these modules holds something else than it did when it was imported."""
        modules = (self._modules[path] for path in paths if path in self._modules)
        return any(_state(names, names["__name__"]) != state for names, state in modules)

    def resumable(self) -> None:
        """A generator or a coroutine has been started."""
        self.usage.functions.add(key_of(sys._getframe(1).f_code))

    def entering(self) -> _Inner:
        """A function has been entered."""
        frame = sys._getframe(1)
        self.usage.functions.add(key_of(frame.f_code))
        if (call := self._call()) is None:
            return _Outermost(self, frame)
        call.files.add(frame.f_code.co_filename)
        return _Inner()

    def at(self, site: SiteKey, receiver: object) -> object:
        """The method at a site is about to be called on `receiver`."""
        if not isinstance(receiver, QuantumCircuit):
            self.other_sites.add(site)
            return receiver
        if site not in self.usage.sites:
            self.usage.sites.add(site)
            if _is_importing(sys._getframe(1)):
                self.importing.sites.add(site)
        call = self._call()
        (self.usage.loose_sites if call is None else call.sites).add(site)
        return receiver

    def file(self, call: Call, *, changes_arguments: bool) -> None:
        """Keeps a call. What it did to a shared fixture, later tests see without a call."""
        self.usage.calls.append(call)
        # Qiskit asks for a definition only when it needs one, which may be after the control.
        if self.usage.controls and call.function[2] in _LAZY_BUILDERS:
            call.obstacle = call.obstacle or Obstacle.CONTROLLED
        for usage in self.shared if changes_arguments else ():
            usage.sites |= call.sites
            usage.functions |= self.usage.functions

    def controlling(self) -> None:
        """A gate gets a control or a power. That shows its global phase, which proofs ignore."""
        self.usage.controls = True
        for usage in (self.importing, self.usage, *self.shared):
            for call in usage.calls:
                call.obstacle = call.obstacle or Obstacle.CONTROLLED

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
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from types import FrameType, FunctionType, ModuleType
from typing import Any

from qiskit import QuantumCircuit

from qcanon.source.sites import SiteKey
from qcanon.source.workers.calls import Call, Obstacle, Raised
from qcanon.source.workers.patches import FunctionKey, key_of
from qcanon.suite.origins import unrunnable

_LAZY_BUILDERS = ("_define", "_build")
_Arguments = tuple[tuple[Any, ...], dict[str, Any]]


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


def _signature(frame: FrameType) -> inspect.Signature | None:
    """That of a function which has just been entered, if its module has it by name."""
    function = inspect.unwrap(frame.f_globals.get(frame.f_code.co_name, _signature))
    is_same = getattr(function, "__code__", None) is frame.f_code
    return inspect.Signature.from_callable(function) if is_same else None


def _arguments(frame: FrameType) -> _Arguments:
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


def _is_importing(frame: FrameType | None, below: FrameType | None = None) -> bool:
    while frame is not None and frame is not below:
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
        self.frame: FrameType | None = frame
        self.module: str = frame.f_globals["__name__"]
        self.signature = _signature(frame)
        self.arguments = _arguments(frame)
        self.result: object = None
        self.sites: set[SiteKey] = set()
        self.files: set[str] = set()
        self.loading: set[str] = set()
        """The modules that held their first state when it imported one, before any gate."""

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
            self.recorder.take_as_first_state(self.loading)
            if self.sites:
                self._file(self.result if failure[1] is None else Raised.of(failure[1]))
        finally:
            self.recorder.local.call = self.frame = None

    def _written(self, arguments: _Arguments, show: Callable[[object], str]) -> str:
        """The call as a person would write it: options by name, and without their defaults."""
        positional, named = arguments
        parameters = self.signature.parameters if self.signature else {}
        if all(
            one.kind in (one.POSITIONAL_OR_KEYWORD, one.KEYWORD_ONLY) for one in parameters.values()
        ):
            given = zip(parameters.values(), positional, strict=False)
            options = {one.name: value for one, value in given if one.default is not one.empty}
            positional, named = positional[: len(positional) - len(options)], options | named
        defaults = {name: one.default for name, one in parameters.items()}
        chosen = (
            f"{name}={show(value)}"
            for name, value in named.items()
            if name not in defaults or value is not defaults[name]
        )
        return f"{self.function[2]}({', '.join([*map(show, positional), *chosen])})"

    def _is_builder(self, result: object) -> bool:
        """Whether a generated test could import this function, call it so, and run its result."""
        return (
            self.signature is not None
            and all(part.isidentifier() for part in self.module.split("."))
            and _is_literal(self.arguments)
            and isinstance(result, QuantumCircuit)
            and not any(unrunnable(result))
        )

    def _file(self, result: object) -> None:
        seconds = time.perf_counter() - self.start
        after = _pickled((result, self.arguments))
        obstacle = None
        if self.recorder.has_changed(self.files | {self.function[0]}):
            obstacle = Obstacle.STATEFUL
        elif self.before is None or after is None:
            obstacle = Obstacle.UNPICKLABLE
        literal = None
        if self.before is not None and self._is_builder(result):
            literal = self._written(pickle.loads(self.before), repr)
        call = Call(
            function=self.function,
            arguments=self.before or b"",
            output=after or b"",
            sites=frozenset(self.sites),
            seconds=seconds,
            text=self._written(self.arguments, _shown),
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
        self._unchanged: set[str] | None = None
        """During an import, the modules that still held their first state when it began."""

    def _call(self) -> _Outermost | None:
        return getattr(self.local, "call", None)

    def importing_module(self) -> AbstractContextManager[None]:
        """A module is about to be run."""
        frame = sys._getframe(1)
        return self._noting_state(frame.f_code.co_filename, frame.f_globals)

    @contextmanager
    def _noting_state(self, path: str, names: dict[str, Any]) -> Iterator[None]:
        """What an import adds to other modules, as to a registry, is their first state too.

        So is what the call that imports goes on to note, until its first gate: no mutant has acted.
        """
        is_outermost, call = self._unchanged is None, self._call()
        loading = call.loading if call is not None and not call.sites else set()
        if self._unchanged is None:
            self._unchanged = loading | {
                one for one in self._modules if not self.has_changed({one})
            }
        self._unchanged.add(path)
        try:
            yield
        finally:
            self._modules[path] = names, _state(names, names["__name__"])
            if is_outermost:
                loading |= self._unchanged
                self.take_as_first_state(self._unchanged)
                self._unchanged = None

    def take_as_first_state(self, paths: set[str]) -> None:
        """Notes what these modules hold now, and empties the set."""
        for path in paths & self._modules.keys():
            held, _ = self._modules[path]
            self._modules[path] = held, _state(held, held["__name__"])
        paths.clear()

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
        # A module that a call imports is not run again when the call is repeated.
        if (call := self._call()) is None or _is_importing(sys._getframe(1), call.frame):
            self.usage.loose_sites.add(site)
        else:
            self.take_as_first_state(call.loading)
            call.sites.add(site)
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

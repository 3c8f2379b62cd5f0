"""A call into the source, in a form that can be made again, varied and written out as code."""

from __future__ import annotations

import dataclasses
import inspect
import math
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from qiskit import QuantumCircuit, qasm2
from qiskit.circuit import Bit, Parameter, Register

_LAZY_BUILDERS = ("_define", "_build")
"""The methods that Qiskit calls when it first needs the gates of an object."""
_MOST_GATES, _MOST_CHARACTERS = 64, 4000
Constructions = dict[object, "Call"]
"""The call that made each object of the source, by its id; and the latest for each class."""


class Code(NamedTuple):
    """A call as a test would write it."""

    text: str
    """In one expression, for a person to read."""
    lines: tuple[str, ...]
    """Statements that leave its value in `result`, and objects that it may change in variables."""


@dataclass(frozen=True)
class Call:
    """A function or a class, with a value for each of its parameters. A value may be a `Call`."""

    function: Callable[..., Any]
    signature: inspect.Signature
    values: dict[str, Any]

    @classmethod
    def of(cls, function: Any, arguments: Any, keywords: dict[str, Any]) -> Call | None:
        """That of a constructor becomes a call of its class. None if the arguments do not fit."""
        if arguments and inspect.unwrap(type(arguments[0]).__init__) is function:
            function, arguments = type(arguments[0]), arguments[1:]
        with suppress(TypeError):
            bound = inspect.signature(function).bind(*arguments, **keywords)
            bound.apply_defaults()
            return cls(function, bound.signature, dict(bound.arguments))
        return None

    def with_values(self, values: dict[str, Any]) -> Call:
        """The same, but for these parameters."""
        return replace(self, values=self.values | values)

    def detached(self, constructions: Constructions) -> Call:
        """The same on copies of its arguments, with objects of the source made anew.

        A long circuit is emptied, or many calls on one circuit would take quadratic time.
        """

        def detach(value: Any) -> Any:
            if made := constructions.get((type(value), id(value)), constructions.get(type(value))):
                return made
            if dataclasses.is_dataclass(value) and not isinstance(value, type):
                fields = {
                    f.name: getattr(value, f.name, None)
                    for f in dataclasses.fields(value)
                    if f.init
                }
                return Call.of(type(value), (), fields) or value
            is_long = isinstance(value, QuantumCircuit) and len(value) > _MOST_GATES
            return value.copy_empty_like() if is_long else _copied(value)

        call = self.with_values({name: detach(one) for name, one in self.values.items()})
        subject = next(iter(call.values.values()), None)
        is_lazy = self.function.__name__ in _LAZY_BUILDERS and isinstance(subject, Call)
        return subject if is_lazy else call  # type: ignore[return-value]

    def make(self, *, on_copies: bool) -> dict[str, Any]:
        """Makes the call. Gives its `result`, and its arguments as they are afterwards."""
        values = {
            name: one.make(on_copies=True)["result"] if isinstance(one, Call) else one
            for name, one in self.values.items()
        }
        values = {name: _copied(one) for name, one in values.items()} if on_copies else values
        bound = inspect.BoundArguments(self.signature, values)
        return {**values, "result": self.function(*bound.args, **bound.kwargs)}

    @cached_property
    def code(self) -> Code | None:
        """None if some argument cannot be written out."""
        with suppress(_Unwritable, qasm2.QASM2ExportError):
            text, writer = _Writer(self, names_objects=False).call(self), _Writer(self)
            last = f"result = {writer.call(self)}"
            if len(text) <= _MOST_CHARACTERS:
                return Code(text, (*sorted(writer.imports), "", *writer.lines, last))
        return None

    @property
    def text(self) -> str:
        """For a person to read, with the types of the arguments that cannot be written out."""
        return _Writer(self, names_objects=False, is_sketch=True).call(self)


def _copied(value: Any) -> Any:
    """A copy of what a call might change in place."""
    if isinstance(value, QuantumCircuit | np.ndarray):
        return value.copy()
    if type(value) in (list, tuple):
        return type(value)(map(_copied, value))
    return {k: _copied(one) for k, one in value.items()} if type(value) is dict else value


class _Unwritable(Exception):
    pass


class _Writer:
    """What it writes need not be the very same call, since proofs and tests both run its text."""

    def __init__(self, call: Call, *, names_objects: bool = True, is_sketch: bool = False) -> None:
        self.imports, self.lines = set[str](), list[str]()
        self._outermost, self._is_sketch = call if names_objects else None, is_sketch
        circuits = (one for one in call.values.values() if isinstance(one, QuantumCircuit))
        self._circuit = next(circuits, None)

    def _imported(self, thing: Any, module: str | None = None) -> str:
        module, name = module or thing.__module__, str(thing.__qualname__)
        parts, first = module.split("."), name.partition(".")[0]
        is_usable = all(map(str.isidentifier, parts + name.split("."))) and parts[-1][:4] != "test"
        if not self._is_sketch and not (is_usable and hasattr(sys.modules.get(module), first)):
            raise _Unwritable
        self.imports.add(f"from {module} import {first}")
        return name

    def _argument(self, call: Call, name: str) -> str:
        text = self.value(value := call.values[name])
        if call is not self._outermost or not isinstance(value, QuantumCircuit | Call):
            return text
        variable = "subject" if name in ("self", "result") else name
        self.lines.append(f"{variable} = {text}")
        return variable

    def call(self, call: Call) -> str:
        names, name = list(call.values), call.function.__name__
        if names[:1] in (["self"], ["cls"]) and "." in call.function.__qualname__:
            owner = call.values[names[0]]
            kind = owner.function if isinstance(owner, Call) else type(owner)
            subject = self._argument(call, names.pop(0))
            head = f"{subject}.{name}"
            if isinstance(getattr(kind, name, None), property | cached_property):
                values = [self._argument(call, one) for one in names]
                return f"setattr({subject}, {name!r}, {values[0]})" if values else head
        else:
            head = self._imported(call.function)
        parameters, parts = call.signature.parameters, []
        has_star = any(one.kind is one.VAR_POSITIONAL for one in parameters.values())
        for one in map(parameters.__getitem__, names):
            value = call.values[one.name]
            if one.kind in (one.VAR_POSITIONAL, one.VAR_KEYWORD):
                stars = "**" if one.kind is one.VAR_KEYWORD else "*"
                parts += [stars + self.value(value)] if value else []
            elif one.kind is not one.KEYWORD_ONLY and (
                one.default is one.empty or has_star or one.kind is one.POSITIONAL_ONLY
            ):
                parts.append(self._argument(call, one.name))
            elif value is not one.default:
                parts.append(f"{one.name}={self._argument(call, one.name)}")
        return f"{head}({', '.join(parts)})"

    def value(self, value: Any) -> str:
        if isinstance(value, Call):
            return self.call(value)
        if isinstance(value, Enum) and value.name:
            return f"{self._imported(type(value))}.{value.name}"
        if isinstance(value, np.generic):
            return self.value(value.item())
        if type(value) in (bool, int, str, range, type(None)):
            return repr(value)
        if type(value) in (float, complex) and math.isfinite(abs(value)):
            return repr(value)
        if isinstance(value, Bit) and self._circuit is not None:
            with suppress(Exception):
                return str(self._circuit.find_bit(value).index)
        if type(value) is dict:
            return f"{{{', '.join(f'{self.value(k)}: {self.value(v)}' for k, v in value.items())}}}"
        if type(value) in (list, tuple) or (
            isinstance(value, Register) and self._circuit is not None
        ):
            items = ", ".join(map(self.value, value))
            return f"({items}{',' * (len(value) == 1)})" if type(value) is tuple else f"[{items}]"
        if isinstance(value, np.ndarray) and value.size <= (8 if self._is_sketch else 256):
            return f"{self._imported(np.array, 'numpy')}({self.value(value.tolist())})"
        if type(value) is Parameter:
            return f"{self._imported(Parameter, 'qiskit.circuit')}({value.name!r})"
        if type(value) is QuantumCircuit and not (self._is_sketch and len(value)):
            name = self._imported(QuantumCircuit, "qiskit")
            if len(value):
                return f"{name}.from_qasm_str({qasm2.dumps(value)!r})"
            return f"{name}({value.num_qubits}{f', {value.num_clbits}' * bool(value.num_clbits)})"
        if isinstance(value, type):
            return self._imported(value)
        if self._is_sketch:
            return f"<{type(value).__name__}>"
        raise _Unwritable

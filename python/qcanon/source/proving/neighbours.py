"""Calls near those of the tests: another size, other angles, a longer list.

Tests at even sizes, or at an angle of 0, hide real faults. A neighbour that the original refuses
is dropped later, so a wrong guess costs only time.
"""

from __future__ import annotations

import copy
import inspect
import re
from collections import ChainMap
from collections.abc import Iterator, Sequence
from enum import Enum
from itertools import chain, combinations, islice, zip_longest
from numbers import Integral, Number, Real
from types import ModuleType
from typing import Any

import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit import Qubit
from qiskit.quantum_info import Operator, Statevector, random_statevector, random_unitary

from qcanon.source.proving.calls import Call

_MOST = 40
_SMALL = 12


def _arrays(value: Any) -> Iterator[Any]:
    """States and unitaries stay such, since builders check that."""
    size = len(value)
    sizes = [size, *[2 * size] * (size <= 32), *[size // 2] * (size > 2)]
    if value.ndim == 1 and np.isclose(np.linalg.norm(value), 1) and size > 1:
        states = [random_statevector(one, seed=1).data for one in sizes]
        yield from states if np.iscomplexobj(value) else [*map(abs, states), states[0]]
    elif value.shape == (size, size) and np.allclose(value @ value.conj().T, np.eye(size)):
        unitaries = [random_unitary(one, seed=1).data for one in sizes]
        yield from (*unitaries, unitaries[0] / np.linalg.det(unitaries[0]) ** (1 / size))


def _sequences(items: list[Any]) -> Iterator[list[Any]]:
    changed = [[*islice(near(one), 4), one] for one in items[:64]]
    if all(isinstance(one, Integral) and one in (0, 1) for one in items):
        changed = [[type(one)(1 - one)] for one in items]
    yield [*items, changed[-1][0]]
    # Each item is changed in another way, so that equal ones come apart.
    yield [some[at % len(some)] for at, some in enumerate(changed)] + items[64:]
    yield from (items[:-1], items[::-1], [*items, items[0]], [changed[0][0], *items[1:]])


def near(value: Any, constants: Sequence[Any] = ()) -> Iterator[Any]:
    """Values like this one, the most telling first. `constants` are in the function's code."""
    if isinstance(value, Call):
        yield from neighbours(value)
    elif isinstance(value, Enum):
        yield from (one for one in type(value) if one is not value)
    elif isinstance(value, bool | np.bool_):
        yield not value
    elif isinstance(value, Integral):
        number = int(value)
        # Some builders take only every third or fourth size.
        steps = (1, -1, 2, 3, 4) if number <= _SMALL else (1, -1, -2, -3)
        smallest = [1] if number > 2 else []
        # A number in the code may be a threshold, as in `if n > 8`.
        beyond = [one + 1 for one in constants if type(one) is int and number + 4 <= one <= _SMALL]
        yield from (*(number + step for step in steps if number or step > 0), *smallest, *beyond)
    elif isinstance(value, Real):
        angle = float(value)
        yield from (
            round(one, 3) for one in (angle + 0.7, 0.3 * angle + 0.2, -angle - 1.1, angle + 4)
        )
    elif isinstance(value, str) and value:
        for letters in (one for one in ("01", "IXYZ", "01+-rl") if set(value) <= set(one)):
            shifted = value.translate(str.maketrans(letters, letters[1:] + letters[0]))
            yield from (
                value + shifted[-1],
                shifted,
                value[:-1] + shifted[-1],
                value[::-1],
                value[1:],
            )
            return
        yield from (one for one in constants if isinstance(one, str) and one.isidentifier())
    elif isinstance(value, Statevector | Operator):
        yield from map(type(value), _arrays(value.data))
    elif isinstance(value, np.ndarray) and value.ndim and value.size and value.dtype.kind in "iufc":
        yield from _arrays(value)
        yield from map(np.array, _sequences([*value])) if value.ndim == 1 else ()
        yield from (0.3 * value + 0.2, np.pad(value, (0, 1)))
    elif type(value) in (list, tuple, range) and value:
        kind = tuple if isinstance(value, tuple) else list
        if all(isinstance(one, Number) for one in value) and np.asarray(value).dtype.kind in "fc":
            yield from (kind(one.tolist()) for one in _arrays(np.asarray(value)))
        yield from map(kind, _sequences(list(value)))
    elif type(value) is dict:
        others = (one for one in near([*value.values()]) if len(one) <= len(value))
        yield from (dict(zip(value, one, strict=False)) for one in others)
    elif isinstance(value, QuantumCircuit):
        wider = value.copy()
        wider.add_bits([Qubit()])
        yield from (wider, _scrambled(value), _scrambled(wider))
    elif not isinstance(value, type | ModuleType):
        # Any other object is varied by the circuits that it holds.
        attributes = getattr(value, "__dict__", {}).items()
        held = {name: [*near(one)] for name, one in attributes if isinstance(one, QuantumCircuit)}
        for at in (1, 2) if held else ():
            vars(other := copy.copy(value)).update({name: held[name][at] for name in held})
            yield other


def _scrambled(circuit: QuantumCircuit) -> QuantumCircuit:
    """A circuit with more gates, after which it has no symmetry and is not its own inverse."""
    circuit = circuit.copy()
    for qubit in range(circuit.num_qubits):
        circuit.u(0.4 + qubit, 0.9, 1.7, qubit)
    return circuit


def _optional(call: Call, parameter: inspect.Parameter) -> Iterator[Any]:
    """None for an argument that may be left out; and if it is None, a value of its stated type."""
    stated, values = str(parameter.annotation), call.values.values()
    if call.values[parameter.name] is not None:
        if parameter.default is None:
            yield None
    elif "QuantumCircuit" in stated:
        widths = (one.num_qubits for one in values if isinstance(one, QuantumCircuit | Statevector))
        yield _scrambled(QuantumCircuit(next(widths, 1)))
    else:
        yield from (one for one in (2, 0.7) if re.search(rf"\b{type(one).__name__}\b", stated))


def _is_option(value: Any) -> bool:
    return isinstance(value, bool | Enum) or (isinstance(value, str) and value[:1].islower())


def kind_of(value: Any) -> object:
    """What calls share that are likely to take the same branches: all but their numbers."""
    if isinstance(value, Call):
        return value.function, *map(kind_of, value.values.values())
    return value if _is_option(value) else type(value)


def neighbours(call: Call) -> list[Call]:
    """The call with one argument changed; and with two or all, since one may hide another."""
    function = call.function.__init__ if isinstance(call.function, type) else call.function  # type: ignore[misc]
    constants: Any = getattr(getattr(inspect.unwrap(function), "__code__", None), "co_consts", ())
    constants = [*chain(*(c if isinstance(c, tuple) else [c] for c in constants))]
    singles = []
    for name, parameter in call.signature.parameters.items():
        others = chain(near(call.values[name], constants), _optional(call, parameter))
        singles.append([{name: other} for other in islice(others, _MOST)])
    rounds = [list(filter(None, one)) for one in zip_longest(*singles)] or [[]]
    together = [dict(ChainMap(*some)) for some in rounds[:2] if len(some) > 2]
    pairs = [a | b for a, b in combinations(rounds[0], 2)][: _MOST // 4]
    # Another option may need another size.
    options = [one for one in chain(*singles) if _is_option(*one.values())]
    pairs += [a | b for b in chain(*rounds[:4]) for a in options if b not in options]
    changes = chain(*rounds[:2], together, *rounds[2:5], pairs, *rounds[5:])
    return [call.with_values(one) for one in islice(changes, _MOST + 2 * len(rounds[0]))]

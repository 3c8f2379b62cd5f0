"""Calls that add to a circuit, such as `circuit.cx(0, 1)`, and what their arguments stand for."""

from __future__ import annotations

import ast
import inspect
import re
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

STANDARD = re.compile(
    r"[xyzhstpur]|sdg|tdg|sx|sxdg|r[xyzv]|c[xyzhspu]|csdg|csx|cr[xyz]|r(xx|yy|zz|zx)|ecr|dcx|i?swap"
    r"|cc[xz]|cswap|rccc?x|mc[xp]|mcr[xyz]"
)
"""The methods that add one of Qiskit's standard gates."""
COMPOSING = ("append", "_append", "compose", "tensor")
MEASURING = ("measure", "measure_all", "measure_active", "reset")
BRANCHING = ("if_test", "if_else", "while_loop", "for_loop", "switch")
_OTHERS = ("initialize", "prepare_state", "unitary", "pauli", "ms", "store")
# The names that Qiskit gives its parameters.
_ANGLE = re.compile(r"theta|phi|lam|gamma|beta|phase|time|v[xyz]")
_WIRE = re.compile(r".*(qubit|cbit|clbit).*|[qc]args|q_.*")


class Arguments(NamedTuple):
    """Those of a call, by the names of its parameters. None are known behind a `*`."""

    named: dict[str, ast.expr]
    angles: list[ast.expr]
    wires: list[ast.expr]
    """Its qubits and bits, or lists of them."""


def called_name(node: ast.AST) -> str:
    """The name of the function or method that a node calls, or "" if it is no call."""
    function = node.func if isinstance(node, ast.Call) else None
    return getattr(function, "attr", getattr(function, "id", ""))


def is_circuit_method(name: str) -> bool:
    """Whether circuits have a method of this name that adds to them."""
    return name in (*COMPOSING, *MEASURING, *BRANCHING, *_OTHERS) or bool(STANDARD.fullmatch(name))


@cache
def _signature(name: str) -> inspect.Signature | None:
    from qiskit.circuit import QuantumCircuit, library

    function: Callable[..., Any] | None = getattr(QuantumCircuit, name, None)
    if name.endswith("Gate") and hasattr(library, name):
        function = getattr(library, name).__init__
    return function and inspect.signature(function)


def arguments_of(call: ast.Call) -> Arguments | None:
    """Those of a circuit's method or of one of Qiskit's gate classes. None if they do not fit."""
    keywords = {one.arg: one.value for one in call.keywords if one.arg}
    if len(keywords) < len(call.keywords) or any(isinstance(a, ast.Starred) for a in call.args):
        return Arguments({}, [], [])
    if (signature := _signature(called_name(call))) is None:
        return None
    try:
        _, *given = signature.bind(None, *call.args, **keywords).arguments.items()
    except TypeError:
        return None
    named = {name: value for name, value in given if isinstance(value, ast.expr)}
    angles = [value for name, value in named.items() if _ANGLE.fullmatch(name)]
    wires = [v for name, v in named.items() if _WIRE.fullmatch(name) and "num_" not in name]
    return Arguments(named, angles, wires)

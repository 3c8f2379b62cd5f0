"""Finds the gate calls in a file, such as `circuit.cx(0, 1)`.

Syntax alone cannot tell a circuit from a list or a plot, so these are only candidates. The baseline
run sees what each is called on.
"""

from __future__ import annotations

import ast
import inspect
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from qcanon.source.files import SourceFile, Span

_GATES = re.compile(
    r"[xyzhstpur]|sdg|tdg|sx|sxdg|r[xyz]|c[xyzhspu]|csdg|csx|cr[xyz]|r(xx|yy|zz|zx)|ecr|dcx|i?swap"
    r"|cc[xz]|cswap|rccc?x|mc[xp]|mcr[xyz]"
)
_ADDING = ("append", "compose", "initialize", "prepare_state", "unitary")
"""Methods that add any operation. They are sites only where they are seen to act on a circuit."""
_ANGLES = ("theta", "phi", "lam", "gamma")
_EXEMPT = re.compile(r"#\s*pragma:\s*no mutate")

SiteKey = tuple[str, int]
"""A file's path, and the offset at which the method's name ends."""


@dataclass(frozen=True)
class Site:
    """One gate call."""

    file: SourceFile
    span: Span
    method: Span
    """The name of the method."""
    angles: tuple[Span, ...]
    qubits: tuple[Span, ...]
    """Empty if its operands cannot be told from its text."""
    has_options: bool
    """Whether it has further arguments, such as `ctrl_state`."""
    is_statement: bool
    scope: str
    """The names of the functions and classes around it."""
    number: int
    """How many sites come before it in that scope."""

    @property
    def key(self) -> SiteKey:
        """What the baseline run knows it by."""
        return self.file.path, self.method[1]

    @property
    def is_plainly_a_gate(self) -> bool:
        """Whether it counts even if no test reaches it."""
        return self.is_statement and bool(self.qubits)

    def text(self, span: Span | None = None) -> str:
        """The call, or a part of it."""
        return self.file.text[slice(*(span or self.span))]


def is_candidate(node: ast.Call) -> bool:
    """Whether a call is of a method that circuits have for adding an operation."""
    return isinstance(node.func, ast.Attribute) and (
        node.func.attr in _ADDING or _GATES.fullmatch(node.func.attr) is not None
    )


@cache
def _signature(method: str) -> inspect.Signature:
    from qiskit import QuantumCircuit

    return inspect.signature(getattr(QuantumCircuit, method))


def _arguments(call: ast.Call, method: str) -> tuple[list[ast.expr], list[ast.expr], bool]:
    """The angles, the qubits, and whether there are options. None are known behind a `*`."""
    keywords = {keyword.arg or "**": keyword.value for keyword in call.keywords}
    if method in _ADDING or any(isinstance(one, ast.Starred) for one in call.args):
        return [], [], True
    signature = _signature(method)
    try:
        _, *given = signature.bind(None, *call.args, **keywords).arguments.items()
    except TypeError:
        return [], [], True
    required = [
        pair for pair in given if signature.parameters[pair[0]].default is inspect.Parameter.empty
    ]
    angles = [value for name, value in required if name in _ANGLES]
    qubits = [value for name, value in required if name not in _ANGLES]
    return angles, qubits, len(required) < len(given)


def _calls(node: ast.AST, scope: str) -> Iterator[tuple[ast.Call, ast.AST, str]]:
    """Each candidate with its parent and scope. Positions within an f-string are unreliable."""
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        scope = f"{scope}.{node.name}".lstrip(".")
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Call) and is_candidate(child):
            yield child, node, scope
        if not isinstance(child, ast.JoinedStr):
            yield from _calls(child, scope)


def find_sites(file: SourceFile) -> Iterator[Site]:
    """The candidates, in the order of the text, but for lines marked `# pragma: no mutate`."""
    counts = Counter[str]()
    for call, parent, scope in _calls(ast.parse(file.text), ""):
        assert isinstance(call.func, ast.Attribute)
        method, span, end = call.func.attr, file.span(call), file.span(call.func)[1]
        is_statement = isinstance(parent, ast.Expr) and file.span(parent) == span
        is_exempt = any(map(_EXEMPT.search, file.lines[call.lineno - 1 : call.end_lineno]))
        if is_exempt or (method in _ADDING and not is_statement):
            continue
        angles, qubits, has_options = _arguments(call, method)
        yield Site(
            file,
            span,
            method=(end - len(method), end),
            angles=tuple(map(file.span, angles)),
            qubits=tuple(map(file.span, qubits)),
            has_options=has_options,
            is_statement=is_statement,
            scope=scope,
            number=counts[scope],
        )
        counts[scope] += 1

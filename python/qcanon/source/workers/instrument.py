"""Rewrites a source file's tree so that it tells a recorder what it does.

    def build(n):                    def build(n):
        circuit.h(0)         →           with __qcanon__.entering() as __qcanon_call__:
        return circuit                       __qcanon__.at(SITE, circuit).h(0)
                                             return __qcanon_call__.returning(circuit)

No function is wrapped, so names, signatures, tracebacks and the levels of warnings stay the same.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from types import CodeType

from qcanon.source.files import SourceFile
from qcanon.source.sites import is_candidate

RECORDER = "__qcanon__"
"""The name under which the recorder must be in `builtins`."""
_CALL = "__qcanon_call__"

Function = ast.FunctionDef | ast.AsyncFunctionDef


def outer_functions(node: ast.AST) -> Iterator[Function]:
    """The functions and methods that are not inside another function."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, Function):
            yield child
        else:
            yield from outer_functions(child)


def _own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """What is in a function, but not in the functions that it defines."""
    for child in ast.iter_child_nodes(node):
        yield child
        if not isinstance(child, Function | ast.Lambda):
            yield from _own_nodes(child)


def _call(owner: str, method: str, *arguments: ast.expr) -> ast.Call:
    function = ast.Attribute(ast.Name(owner, ast.Load()), method, ast.Load())
    return ast.Call(function, list(arguments), [])


def _record_calls(function: Function) -> None:
    nodes = list(_own_nodes(function))
    start = int(ast.get_docstring(function, clean=False) is not None)
    if isinstance(function, ast.AsyncFunctionDef) or any(
        isinstance(node, ast.Yield | ast.YieldFrom) for node in nodes
    ):
        # It runs in pieces, between which its caller goes on, so it is no call to be repeated.
        function.body.insert(start, ast.Expr(_call(RECORDER, "resumable")))
        return
    for node in nodes:
        if isinstance(node, ast.Return) and node.value is not None:
            node.value = _call(_CALL, "returning", node.value)
    entering = ast.withitem(_call(RECORDER, "entering"), ast.Name(_CALL, ast.Store()))
    function.body[start:] = [ast.With([entering], function.body[start:] or [ast.Pass()])]


def _record_import(module: ast.Module) -> None:
    """The docstring and imports from `__future__` have to stay at the top."""
    start = int(ast.get_docstring(module, clean=False) is not None)
    start += sum(getattr(node, "module", None) == "__future__" for node in module.body)
    importing = ast.withitem(_call(RECORDER, "importing_module"))
    module.body[start:] = [ast.With([importing], module.body[start:] or [ast.Pass()])]


def instrumented(path: str, text: str) -> CodeType:
    """The code of a file, with its calls and its sites reported."""
    file, tree = SourceFile(path, path, text), ast.parse(text)
    sites = [
        node.func for node in ast.walk(tree) if isinstance(node, ast.Call) and is_candidate(node)
    ]
    for method in sites:
        assert isinstance(method, ast.Attribute)
        key = ast.Tuple([ast.Constant(path), ast.Constant(file.span(method)[1])], ast.Load())
        method.value = _call(RECORDER, "at", key, method.value)
    for function in outer_functions(tree):
        _record_calls(function)
    _record_import(tree)
    return compile(ast.fix_missing_locations(tree), path, "exec", dont_inherit=True)

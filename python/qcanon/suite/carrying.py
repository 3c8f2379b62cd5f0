"""The part of `runtime` that a test file needs, copied so that the file needs only Qiskit."""

from __future__ import annotations

import ast
import inspect
import sys
from collections import defaultdict
from typing import NamedTuple

from qcanon.suite.runtime import running, splitting, testing


class Carried(NamedTuple):
    """Pieces of source, in the order of `runtime`."""

    imports: list[str]
    """Those of Python's own library, and then the others."""
    constants: list[str]
    functions: list[str]


def _names(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def _import_lines(statements: list[ast.Import | ast.ImportFrom], needed: set[str]) -> list[str]:
    """Two groups of lines that import the needed names, with one line for each module."""
    plain, names = dict[str, str](), defaultdict[str, set[str]](set)
    for statement in statements:
        for alias in (one for one in statement.names if (one.asname or one.name) in needed):
            if isinstance(statement, ast.Import):
                plain[alias.name] = f"import {ast.unparse(alias)}"
            elif statement.module and not statement.module.startswith("qcanon"):
                names[statement.module].add(ast.unparse(alias))
    lines = sorted(plain.items())
    lines += [(one, f"from {one} import {', '.join(sorted(names[one]))}") for one in sorted(names)]
    own, others = list[str](), list[str]()
    for module, line in lines:
        (own if module.partition(".")[0] in sys.stdlib_module_names else others).append(line)
    return ["\n".join(own), "\n".join(others)]


def carried(tests: str) -> Carried:
    """All that some code uses of `runtime`, directly or not."""
    imports: list[ast.Import | ast.ImportFrom] = [ast.Import([ast.alias("pytest")])]
    definitions: dict[str, tuple[ast.stmt, str]] = {}
    for module in (testing, running, splitting):
        source = inspect.getsource(module)
        lines = source.splitlines()
        for node in ast.parse(source).body:
            # A comment on the line above belongs to it.
            first = node.lineno - 1 - lines[node.lineno - 2].startswith("#")
            text = "\n".join(lines[first : node.end_lineno])
            match node:
                case ast.Import() | ast.ImportFrom():
                    imports.append(node)
                case (
                    ast.FunctionDef(name)
                    | ast.Assign([ast.Name(name)])
                    | ast.AnnAssign(ast.Name(name))
                ):
                    definitions[name] = node, text

    needed, new = set[str](), _names(ast.parse(tests))
    while new:
        needed |= new
        new = {name for one in new & definitions.keys() for name in _names(definitions[one][0])}
        new -= needed
    found = Carried(_import_lines(imports, needed), [], [])
    for node, text in (definitions[name] for name in definitions if name in needed):
        (found.functions if isinstance(node, ast.FunctionDef) else found.constants).append(text)
    return found

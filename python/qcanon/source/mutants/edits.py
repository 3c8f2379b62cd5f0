"""Each mutant as a text to write over a part of its file."""

from __future__ import annotations

import ast
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import xxhash

from qcanon.errors import QcanonError
from qcanon.source.mutants.changes import changed_lines
from qcanon.source.mutants.files import SourceFile, Span
from qcanon.source.mutants.operators import OPERATORS, chosen_operators
from qcanon.source.mutants.scopes import CodeScope

Function = ast.FunctionDef | ast.AsyncFunctionDef
_EXEMPT = re.compile(r"#\s*pragma:\s*no mutate")
_LOOSE = ast.BinOp | ast.UnaryOp | ast.BoolOp | ast.Compare | ast.IfExp
"""Expressions that may need brackets where they are part of another."""


class SourceEdit(NamedTuple):
    """One mutant, before it is judged."""

    id: str
    """It depends on no statement of the file but its own."""
    file: SourceFile
    span: Span
    operator: str
    replacement: str
    site: str
    """The `place` of its statement's head."""
    function: str | None
    """The `place` of the outermost function around it."""

    def applied_to(self, text: str) -> str:
        """The text of its file, with the mutant in it."""
        return text[: self.span[0]] + self.replacement + text[self.span[1] :]

    @property
    def lines(self) -> range:
        """The numbers of those that it is on."""
        return range(self.file.position(self.span[0])[0], self.file.position(self.span[1])[0] + 1)


def digest(*parts: object) -> str:
    """Twelve hex digits, too many to collide."""
    return xxhash.xxh3_64_hexdigest(ascii(parts).encode())[:12]


def place(file: SourceFile, node: ast.expr | ast.stmt) -> str:
    """What a function or an expression is known by in every process."""
    return f"{file.name}:{node.lineno}:{node.col_offset}"


def outer_functions(node: ast.AST, prefix: str = "") -> Iterator[tuple[str, Function]]:
    """The functions and methods that are not inside another function, with their full names."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, Function):
            yield prefix + child.name, child
        else:
            name = f"{child.name}." if isinstance(child, ast.ClassDef) else ""
            yield from outer_functions(child, prefix + name)


def heads(statement: ast.AST) -> list[ast.expr]:
    """What a statement evaluates first: the value that it assigns, the range that it loops over."""
    if isinstance(statement, ast.With):
        return [item.context_expr for item in statement.items]
    if not isinstance(statement, ast.stmt) or isinstance(statement, ast.Assert):
        return []
    found = (getattr(statement, field, None) for field in ("value", "iter", "test"))
    return [one for one in found if one is not None]


def _walk(node: ast.AST, skipped: Collection[ast.AST] = ()) -> Iterator[ast.AST]:
    """In the order of the text. Positions within an f-string are unreliable."""
    for child in ast.iter_child_nodes(node):
        if child not in skipped:
            yield child
            yield from () if isinstance(child, ast.JoinedStr) else _walk(child, skipped)


def _tidied(text: str, node: ast.AST, parent: ast.AST, is_in_brackets: bool) -> str:
    """An operator's text, with just the brackets that it needs in place of `node`."""
    if isinstance(node, ast.stmt):
        return text
    tree = ast.parse(text, mode="eval").body
    binds_tighter = isinstance(parent, _LOOSE | ast.Attribute | ast.Starred | ast.Await)
    binds_tighter |= isinstance(parent, ast.Subscript) and node is parent.value
    binds_tighter &= not (isinstance(parent, ast.BoolOp) and isinstance(tree, ast.Compare))
    binds_tighter &= not (isinstance(parent, ast.Compare) and isinstance(tree, ast.BinOp))
    needs_brackets = isinstance(tree, _LOOSE) and binds_tighter and not is_in_brackets
    return f"({ast.unparse(tree)})" if needs_brackets else ast.unparse(tree)


def _edits(
    file: SourceFile, name: str, scope: CodeScope, nodes: list[ast.AST]
) -> Iterator[SourceEdit]:
    function = place(file, scope.root) if isinstance(scope.root, Function) else None
    repeats = Counter[str]()
    for statement, head in ((one, head) for one in nodes for head in heads(one)):
        is_simple = not hasattr(statement, "body")
        whole: Any = statement if is_simple else head
        (start, end), inside = file.span(whole), [whole, *_walk(whole)]
        repeats[original := ast.unparse(whole)] += 1
        if any(map(_EXEMPT.search, file.lines[whole.lineno - 1 : whole.end_lineno])):
            continue
        # Outside a function, only the calls on a circuit are known to be about one.
        shown = [
            one for one in dict.fromkeys([statement, *inside]) if function or one in scope.calls
        ]
        seen = {"".join(file.text[start:end].split())}
        for operator in OPERATORS:
            for node, text in (change for one in shown for change in operator.changes(one, scope)):
                if node not in inside or isinstance(node, ast.Starred | ast.GeneratorExp):
                    continue
                if isinstance(getattr(node, "ctx", None), ast.Store):
                    continue
                a, b = file.span(node)
                is_in_brackets = file.text[a - 1 : a] + file.text[b : b + 1] == "()"
                text = _tidied(text, node, scope.parents[node], is_in_brackets)
                result = "".join((file.text[start:a] + text + file.text[b:end]).split())
                if result not in seen and text != ast.unparse(node):
                    seen.add(result)
                    identity = digest(file.name, name, original, repeats[original], result)
                    yield SourceEdit(
                        identity, file, (a, b), operator.name, text, place(file, head), function
                    )


def edits_of(file: SourceFile) -> list[SourceEdit]:
    """The mutants of every operator, but for statements marked `# pragma: no mutate`."""
    tree = ast.parse(file.text)
    functions = list(outer_functions(tree))
    outside = list(_walk(tree, {function for _, function in functions}))
    aliases = (one for one in outside if isinstance(one, ast.alias))
    imported = {one.asname or one.name for one in aliases}
    edits, repeats = list[SourceEdit](), Counter[str]()
    for name, root in [("", tree), *functions]:
        nodes = outside if root is tree else list(_walk(root))
        # A property's setter has the name of its getter.
        repeats[name] += 1
        if (scope := CodeScope(root, nodes, imported)).touches_circuit:
            edits += _edits(file, f"{name}#{repeats[name]}", scope, nodes)
    return sorted(edits, key=lambda edit: edit.lines.start)


def choose_edits(
    files: Sequence[SourceFile], operators: str | Iterable[str] | None, revision: str | None
) -> list[SourceEdit]:
    """The mutants of these operators; with a git revision, only on lines that are newer than it."""
    names = chosen_operators(operators)
    if revision is not None:
        changed = changed_lines(files, revision)
        edits = (edit for file in files if changed.get(file.name) for edit in edits_of(file))
        return [e for e in edits if e.operator in names and changed[e.file.name] & {*e.lines}]
    if found := [edit for file in files for edit in edits_of(file) if edit.operator in names]:
        return found
    message = "found nothing to mutate, such as circuit.h(0); name the files that build circuits"
    raise QcanonError("corpus", message)


def mutated_files(edits: Iterable[SourceEdit]) -> dict[str, bytes]:
    """By their paths, the files with these edits, of which no two may be at one site."""
    texts = dict[SourceFile, str]()
    for edit in sorted(edits, key=lambda one: one.span, reverse=True):
        texts[edit.file] = edit.applied_to(texts.get(edit.file, edit.file.text))
    return {f.path: text.encode(f.encoding, "backslashreplace") for f, text in texts.items()}

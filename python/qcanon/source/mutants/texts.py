"""The text of an expression with one thing changed. The node itself stays as it is."""

from __future__ import annotations

import ast
import copy
from ast import unparse
from collections.abc import Iterable
from typing import Any

from qcanon.source.mutants.calls import called_name


def changed(node: ast.AST, **fields: object) -> str:
    """A node with other values for some fields."""
    other = copy.copy(node)
    vars(other).update(fields)
    return unparse(other)


def with_arguments(call: ast.Call, texts: dict[ast.expr, str]) -> str:
    """A call with other texts for some arguments."""
    new = {old: ast.Name(f"({text})") for old, text in texts.items()}
    keywords = [ast.keyword(one.arg, new.get(one.value, one.value)) for one in call.keywords]
    return changed(call, args=[new.get(one, one) for one in call.args], keywords=keywords)


def without(call: ast.Call, argument: ast.expr) -> str:
    """A call without a keyword, or without a positional argument and those after it."""
    args = call.args[: call.args.index(argument)] if argument in call.args else call.args
    return changed(call, args=args, keywords=[k for k in call.keywords if k.value is not argument])


def adding(call: ast.Call, keyword: str, text: str) -> str:
    """A call with one more keyword."""
    return changed(call, keywords=[*call.keywords, ast.keyword(keyword, ast.Name(text))])


def renamed(call: Any, name: str, arguments: Iterable[ast.expr] | None = None) -> str:
    """A call of another function or method, by default with the same arguments."""
    function = ast.Name(unparse(call.func).removesuffix(called_name(call)) + name)
    fields = {} if arguments is None else {"args": list(arguments), "keywords": []}
    return changed(call, func=function, **fields)


def plus(node: ast.expr, step: int) -> str:
    """An integer that is off by `step`, as a person would write it: `n - 2` for `n - 1 - 1`."""
    match node:
        case ast.Constant(int(number)):
            return str(number + step)
        case ast.UnaryOp(ast.USub(), ast.Constant(int(number))):
            return str(step - number)
        case ast.BinOp(rest, ast.Add() | ast.Sub() as sign, ast.Constant(int(number))):
            node, step = rest, step + (number if isinstance(sign, ast.Add) else -number)
    return f"({unparse(node)}) {step:+}" if step else unparse(node)


def backwards(node: ast.expr) -> str:
    """A sequence in the other order."""
    match node:
        case ast.Call(func=ast.Name(id="reversed"), args=[inner]):
            return unparse(inner)
        case ast.Subscript(value=inner) if unparse(node.slice) == "::-1":
            return unparse(inner)
        case ast.List(elts=parts) if not any(isinstance(one, ast.Starred) for one in parts):
            return changed(node, elts=parts[::-1])
    can_be_sliced = called_name(node) in ("range", "list")
    return f"{unparse(node)}[::-1]" if can_be_sliced else f"[*({unparse(node)})][::-1]"

"""The reference parser, with its faults as `QcanonError`s."""

from __future__ import annotations

import contextlib
import io
import re

import openqasm3
from openqasm3 import ast

from qcanon.errors import QcanonError
from qcanon.read import limits

# The parser writes "L3:C7: ..." and the importer "3,7: ...". Both count columns from 0.
_POSITION = re.compile(r"L?(\d+)(?:,|:C)(\d+): (.*)", re.DOTALL)


def translated(error: Exception, code: str) -> QcanonError:
    """An error of the parser or the importer, with its position if it has one."""
    message = str(getattr(error, "message", None) or error)
    if found := _POSITION.match(message):
        return QcanonError(code, found[3], None, int(found[1]), int(found[2]) + 1)
    cause = error.__cause__
    for suspect in (cause, *getattr(cause, "args", ())):
        if token := getattr(suspect, "offendingToken", None):
            message = f"unexpected '{token.text}' in OpenQASM 3"
            return QcanonError(code, message, None, token.line, token.column + 1)
    return QcanonError(code, f"cannot be read as OpenQASM 3: {message or type(error).__name__}")


def parse(text: str) -> ast.Program:
    """The syntax tree of a program or an include file."""
    limits.TREE_BYTES.check(len(text))
    try:
        # The parser prints each fault before it raises it.
        with contextlib.redirect_stderr(io.StringIO()):
            return openqasm3.parse(text)
    except RecursionError:
        raise limits.NESTING.refusal() from None
    except Exception as error:
        raise translated(error, "syntax") from error

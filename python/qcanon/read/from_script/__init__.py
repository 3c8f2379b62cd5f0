"""Straight-line Qiskit scripts, as Muskit writes them. They are parsed and never run.

Whatever is outside the subset is an error, never skipped: it might have changed the circuit.
Qiskit is imported only for a gate that the core's library lacks.
"""

from __future__ import annotations

import ast
import warnings

from qcanon.errors import QcanonError
from qcanon.read import limits
from qcanon.read.from_script.circuit import ScriptCircuit
from qcanon.read.from_script.statements import Interpreter


def _parse(text: str) -> ast.Module:
    limits.TREE_BYTES.check(len(text))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(text)
    except SyntaxError as error:
        fault = QcanonError("syntax", f"cannot be read as Python: {error.msg}")
        if "too many nested" in error.msg:
            fault = limits.NESTING.refusal()
        raise fault.at(error.lineno, error.offset or None) from None
    except ValueError as error:
        raise QcanonError("syntax", f"cannot be read as Python: {error}") from None
    except (RecursionError, MemoryError):
        # The second is how the parser says that its own stack is full.
        raise limits.NESTING.refusal() from None


def read_script(text: str) -> ScriptCircuit:
    """The one circuit that a script builds.

    Raises:
        QcanonError: With its line, if a statement is malformed, over a limit or outside the subset.
    """
    interpreter = Interpreter()
    for statement in _parse(text).body:
        try:
            interpreter.statement(statement)
        except QcanonError as error:
            raise error.at(statement.lineno, statement.col_offset + 1) from None
    if interpreter.circuit is None:
        message = "there is no circuit here; a script needs 'qc = QuantumCircuit(...)'"
        raise QcanonError("invalid", message)
    return interpreter.circuit

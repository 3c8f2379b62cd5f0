"""The steps by which a parameter expression is worked out, as QPY records them.

Qiskit has no public way to walk an expression. Its text is ambiguous, and SymPy rearranges it, so
neither gives the steps that the labels of scheme `c1` hold. The format of QPY is documented and
versioned, and has them. Saving is slow, so this is only for operations that stay opaque.
"""

from __future__ import annotations

import io
import struct
from typing import Any, NamedTuple

from qiskit import QuantumCircuit
from qiskit.circuit import ParameterExpression

from qcanon.errors import QcanonError

_VERSION = 13
# After an instruction's name: its qubit, the type and size of its angle, the number of symbols,
# and the size of the steps.
_BEFORE_STEPS = struct.Struct("!5x9x8xQ")
_STEP = struct.Struct("!Bc16sc16s")


class Step(NamedTuple):
    """An operation's code and its operands: numbers, parameters, or None for an earlier result."""

    code: int
    left: Any
    right: Any


def steps_of(value: ParameterExpression) -> list[Step]:
    """The steps in postfix order."""
    from qiskit import qpy

    holder, file = QuantumCircuit(1, name="holder"), io.BytesIO()
    holder.rz(value, 0)
    qpy.dump(holder, file, version=_VERSION)
    rest = file.getvalue().partition(b"RZGate")[2]
    (size,) = _BEFORE_STEPS.unpack_from(rest)
    parameters = {parameter.uuid.bytes: parameter for parameter in value.parameters}

    def operand(kind: bytes, data: bytes) -> Any:
        match kind:
            case b"n":
                return None
            case b"p":
                return parameters[data]
            case b"i":
                return struct.unpack("!8xq", data)[0]
            case b"f":
                return struct.unpack("!8xd", data)[0]
            case b"c":
                return complex(*struct.unpack("!dd", data))
        message = f"an opaque gate has the angle {value}, which cannot be described; bind it"
        raise QcanonError("invalid", message)

    steps = _STEP.iter_unpack(rest[_BEFORE_STEPS.size :][:size])
    return [Step(code, operand(*both[:2]), operand(*both[2:])) for code, *both in steps]

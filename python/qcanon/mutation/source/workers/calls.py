"""A recorded call into the source, and a picture of what came out of it."""

from __future__ import annotations

import io
import pickle
import re
from dataclasses import dataclass
from enum import Enum
from typing import Any, NamedTuple

import xxhash
from qiskit import QuantumCircuit
from qiskit.circuit import Bit, Instruction, ParameterExpression, ParameterVector, Register

from qcanon import _core
from qcanon.mutation.source.sites import SiteKey
from qcanon.mutation.source.workers.patches import FunctionKey
from qcanon.read.from_qiskit import lowered


class Obstacle(Enum):
    """Why the circuits of a gate call cannot be compared. Each value ends that sentence."""

    LOOSE = "it runs on import, in a generator, or in a function that is handed out"
    UNPICKLABLE = "its function's arguments or results cannot be pickled"
    STATEFUL = "its module keeps state"
    CONTROLLED = "a circuit is controlled afterwards, which shows its global phase"
    RANDOM = "its function draws random numbers"
    RUNS = "its function runs a circuit"
    CALLS_BACK = "its function calls back into the tests"
    NO_CIRCUIT = "no circuit leaves its function"
    VARIES = "its function gives something else when it is called again"


@dataclass
class Call:
    """One outermost call during which gates were added."""

    function: FunctionKey
    arguments: bytes
    """A pickle of the positional and the keyword arguments, as they were before."""
    output: bytes
    """A pickle of the result and the arguments, as they were afterwards."""
    sites: frozenset[SiteKey]
    seconds: float
    text: str
    """The call, for a person to read."""
    module: str
    literal: str | None
    """The call as code, if it is of a module's function, on literals, and returns a circuit."""
    obstacle: Obstacle | None

    @property
    def key(self) -> str:
        """The same for calls of one function on the same arguments."""
        path, _, name = self.function
        return xxhash.xxh3_128_hexdigest(repr((path, name, self.text)).encode() + self.arguments)


class Raised(NamedTuple):
    """An exception, as the result of a call."""

    kind: str
    message: str

    @classmethod
    def of(cls, error: BaseException) -> Raised:
        """What a test could assert of it."""
        return cls(type(error).__qualname__, str(error))


class Lowered(NamedTuple):
    """A circuit as the core's statements, which can be pickled."""

    qubits: int
    bits: int
    ops: list[Any]
    variable_bits: int

    def for_core(self) -> _core.Circuit:
        """The same, as the core takes it."""
        return _core.Circuit(*self)


class Picture(NamedTuple):
    """The output of a call: its circuits, and a digest of everything else."""

    circuits: list[Lowered]
    rest: str


def _unnumbered(value: object) -> str:
    """Qiskit names registers and circuits by a counter, which differs from run to run."""
    return re.sub(r"""(["'][a-z]+)-?\d+(["'])""", r"\1\2", repr(value))


class _Photographer(pickle.Pickler):
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        # Without the memo, the bytes do not depend on which equal objects are the same object.
        self.fast = True
        self.circuits: list[Lowered] = []

    def persistent_id(self, value: Any) -> str | None:
        if isinstance(value, Instruction):
            holder = QuantumCircuit(value.num_qubits, value.num_clbits)
            holder.append(value, holder.qubits, holder.clbits)
            return f"{type(value).__name__} {self.persistent_id(holder)}"
        if isinstance(value, QuantumCircuit):
            self.circuits.append(Lowered(value.num_qubits, value.num_clbits, *lowered(value)))
            names = [parameter.name for parameter in value.parameters]
            return f"{_unnumbered((value.qregs, value.cregs))} {names} {value.metadata!r}"
        if isinstance(value, Bit | Register):
            return _unnumbered(value)
        # A parameter's pickle has a random identity in it.
        return str(value) if isinstance(value, ParameterExpression | ParameterVector) else None


def picture_of(output: object) -> Picture:
    """Finds the circuits and gates in any object that can be pickled."""
    file = io.BytesIO()
    photographer = _Photographer(file)
    photographer.dump(output)
    return Picture(photographer.circuits, xxhash.xxh3_128_hexdigest(file.getvalue()))

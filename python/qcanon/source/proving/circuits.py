"""The circuits that leave the source, in a plain form, and how two of them are compared."""

from __future__ import annotations

from enum import IntEnum
from typing import Any, NamedTuple

from qiskit import QuantumCircuit
from qiskit.circuit.library import MCXGate

from qcanon import _core
from qcanon.errors import QcanonError
from qcanon.options import Equivalence, Level, Method
from qcanon.read.from_qiskit import lowered, modifiers
from qcanon.read.from_qiskit.lower import Lowering
from qcanon.read.from_qiskit.ops import FLOW, Op
from qcanon.suite.origins import unrunnable


class Strictness(IntEnum):
    """How much of a circuit matters to those who get it."""

    AS_ASKED = 0
    """It is a result, so `--level` and its like apply."""
    OPERATOR = 1
    """It is a part of a larger circuit, so it may meet any state."""
    EXACT = 2
    """It may be put under a control, which shows even its global phase."""


def _holding(operation: Any) -> QuantumCircuit:
    circuit = QuantumCircuit(operation.num_qubits, operation.num_clbits)
    circuit.append(operation, circuit.qubits, circuit.clbits)
    return circuit


class PlainCircuit(NamedTuple):
    """A circuit as the core's operations, with global phases among them."""

    qubits: int
    bits: int
    ops: list[Op]
    variable_bits: int
    strictness: Strictness
    path: str | None
    """The code by which a written test gets it, if it can, and can run it."""
    form: str
    """What that gives: a `circuit`, a `routed` one, a `gate`, or one to put under `control`."""

    @classmethod
    def of(cls, circuit: Any, path: str | None, strictness: Strictness) -> PlainCircuit:
        """Of a circuit or a gate. A transpiled circuit is read through its layout."""
        form = "routed" if getattr(circuit, "layout", None) else "circuit"
        if not isinstance(circuit, QuantumCircuit):
            circuit, form, strictness = _holding(circuit), "gate", Strictness.EXACT
        if circuit.layout:
            ops, variables = lowered(circuit)
        else:
            ops, variables = (lowering := Lowering()).circuit(circuit), lowering.variables.count
        path = path if path and circuit.num_qubits and not any(unrunnable(circuit)) else None
        return cls(circuit.num_qubits, circuit.num_clbits, ops, variables, strictness, path, form)

    def for_core(self) -> _core.Circuit:
        """The same, up to global phase."""
        ops: list[Any] = [op for op in self.ops if not op.is_phase]
        return _core.Circuit(self.qubits, self.bits, ops, self.variable_bits)

    def controlled(self, ops: list[Op]) -> PlainCircuit:
        """These operations under the control of one more qubit."""
        ops = modifiers.controlled(
            ops, (self.qubits,), lambda count: Lowering().circuit(_holding(MCXGate(count)))
        )
        return self._replace(qubits=self.qubits + 1, ops=ops, form="control")


class Question(NamedTuple):
    """What the core is asked, and what it may spend."""

    equivalence: Equivalence
    budget: float
    memory: int

    def about(self, circuit: PlainCircuit) -> Equivalence:
        """What equivalent means for this circuit."""
        asked = self.equivalence
        if circuit.strictness is Strictness.AS_ASKED:
            return asked
        return asked._replace(level=Level.UNITARY, relabel=False, inputs=None, observe=None)

    def _differ(self, a: PlainCircuit, b: PlainCircuit) -> bool:
        options, budget = self.about(a).for_core(), (self.budget, self.memory)
        found = _core.compare(a.for_core(), b.for_core(), options, Method.FULL, budget, None)
        if found["verdict"] == "unknown":
            raise QcanonError("limit", found["detail"])
        return bool(found["verdict"] == "distinct")

    def difference(
        self, a: PlainCircuit, b: PlainCircuit
    ) -> tuple[PlainCircuit, PlainCircuit] | None:
        """None if the two are equivalent; or else the two, under a control if only that shows it.

        Raises:
            QcanonError: If the core can prove neither.
        """
        if a.ops == b.ops:
            return None
        if self._differ(a, b):
            return a, b
        is_gate = not any(op.bits or op.name in ("reset", FLOW) for op in a.ops + b.ops)
        if a.strictness is not Strictness.EXACT or not is_gate:
            return None
        # Operations that the two start or end with cannot change the phase between them.
        ours, theirs = a.ops, b.ops
        for _ in range(2):
            pairs = list(zip(ours, theirs, strict=False))
            shared = next((at for at, (x, y) in enumerate(pairs) if x != y), len(pairs))
            ours, theirs = ours[shared:][::-1], theirs[shared:][::-1]
        if self._differ(a.controlled(ours), b.controlled(theirs)):
            return a.controlled(a.ops), b.controlled(b.ops)
        return None

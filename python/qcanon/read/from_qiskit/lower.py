"""The walk over a circuit: its instructions, their definitions, and its control flow.

Each block is lowered on its own qubits 0, 1, … and then placed, so that a label never names an
outer qubit and renaming stays sound. Bits are never renamed, and keep their outermost positions.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from qiskit import QuantumCircuit
from qiskit.circuit import (
    Barrier,
    BoxOp,
    BreakLoopOp,
    Clbit,
    ContinueLoopOp,
    ControlFlowOp,
    Delay,
    ForLoopOp,
    IfElseOp,
    Measure,
    Parameter,
    Reset,
    Store,
    SwitchCaseOp,
    WhileLoopOp,
)

from qcanon.errors import QcanonError
from qcanon.read.from_qiskit.conditions import conditioned, negation, to_condition
from qcanon.read.from_qiskit.gates import Gates, global_phase
from qcanon.read.from_qiskit.labels import Describer
from qcanon.read.from_qiskit.ops import Op, check_count, opaque, placed

# Stands for a classical variable among an operation's bits, until the outermost circuit.
_VARIABLES = -1


def _jumps(block: QuantumCircuit) -> bool:
    """Whether the body of a loop has a `break` or `continue` of its own."""
    return any(
        isinstance(operation, BreakLoopOp | ContinueLoopOp)
        or (
            isinstance(operation, ControlFlowOp)
            and not isinstance(operation, ForLoopOp | WhileLoopOp)
            and any(map(_jumps, operation.blocks))
        )
        for operation in (instruction.operation for instruction in block.data)
    )


class Lowering:
    """Lowers one outermost circuit."""

    def __init__(self, qubits: int) -> None:
        self._qubits = qubits
        self._gates = Gates(lambda definition: self._block(definition, ()))

    def circuit(self, circuit: QuantumCircuit, bits: Sequence[int]) -> list[Op]:
        """The operations of the outermost circuit."""
        return [self._pinned(op) if op.bits else op for op in self._block(circuit, bits)]

    def _pinned(self, op: Op) -> Op:
        """The core has no variables, so what uses one is kept in order by taking every qubit."""
        if _VARIABLES not in op.bits:
            return op
        others = sorted(set(range(self._qubits)).difference(op.qubits))
        return op._replace(
            name=f"{op.name} on {len(op.qubits)}",
            qubits=(*op.qubits, *others),
            bits=tuple(bit for bit in op.bits if bit != _VARIABLES),
        )

    def _block(self, block: QuantumCircuit, bits: Sequence[int]) -> list[Op]:
        if block.num_clbits != len(bits):
            message = f"'{block.name}' has {block.num_clbits} classical bits but gets {len(bits)}"
            raise QcanonError("invalid", message)
        qubits = {qubit: index for index, qubit in enumerate(block.qubits)}
        positions = dict(zip(block.clbits, bits, strict=True))
        ops = global_phase(block.global_phase)
        for instruction in block.data:
            operands = [positions[bit] for bit in instruction.clbits]
            inner = self._operation(instruction.operation, operands, positions)
            check_count(len(ops) + len(inner))
            ops += placed(inner, [qubits[qubit] for qubit in instruction.qubits])
        return ops

    def _operation(self, step: Any, bits: list[int], positions: Mapping[Clbit, int]) -> list[Op]:
        kind = getattr(step, "base_class", None)
        if kind in (Barrier, Delay):
            return []
        if kind is Measure:
            return [Op("measure", (0,), (), (bits[0],))]
        if kind is Reset:
            return [Op("reset", (0,))]
        if kind in (BoxOp, IfElseOp, ForLoopOp, WhileLoopOp, SwitchCaseOp):
            return self._flow(step, bits, positions)
        if kind is Store:
            return self._opaque("store", [step.lvalue, step.rvalue], step, [], positions)
        if kind in (BreakLoopOp, ContinueLoopOp):
            # Marked as using a variable, so that a jump on no qubits is not taken for a phase.
            return [opaque(f"qiskit.{step.name}", (), [_VARIABLES])]
        if not bits:
            return self._gates.ops(step)
        if getattr(step, "definition", None) is not None:
            return self._block(step.definition, bits)
        return [opaque(Describer(positions).operation(step), range(step.num_qubits), bits)]

    def _body(self, block: QuantumCircuit, bits: list[int]) -> list[Op]:
        """A block of control flow, whose phase nothing can observe."""
        return [op for op in self._block(block, bits) if not op.is_phase]

    def _flow(self, step: Any, bits: list[int], positions: Mapping[Clbit, int]) -> list[Op]:
        if isinstance(step, ForLoopOp):
            return self._for(step, bits, positions)
        if isinstance(step, BoxOp):
            return self._block(step.body, bits)
        bodies = [self._body(block, bits) for block in step.blocks]
        if isinstance(step, SwitchCaseOp):
            cases = [values for values, _ in step.cases_specifier()]
            return self._opaque("switch", [step.target, cases], step, bodies, positions)
        if isinstance(step, WhileLoopOp):
            return self._opaque("while", step.condition, step, bodies, positions)
        if (condition := to_condition(step.condition, positions)) is not None:
            then = conditioned(bodies[0], condition)
            otherwise = conditioned(bodies[1] if len(bodies) > 1 else [], negation(condition))
            if then is not None and otherwise is not None:
                return then + otherwise
        return self._opaque("if", step.condition, step, bodies, positions)

    def _for(self, loop: Any, bits: list[int], positions: Mapping[Clbit, int]) -> list[Op]:
        values, counter, block = loop.params
        if not isinstance(values, Sequence) or not isinstance(counter, Parameter | None):
            return self._opaque(
                "for", [values, counter], loop, [self._body(block, bits)], positions
            )
        check_count(len(values) * max(len(block.data), 1))
        if counter is None or counter not in block.parameters:
            rounds = [self._body(block, bits)] * len(values)
            check_count(sum(map(len, rounds)))
        else:
            rounds, count = [], 0
            for value in values:
                rounds.append(self._body(block.assign_parameters({counter: value}), bits))
                check_count(count := count + len(rounds[-1]))
        if _jumps(block):
            return self._opaque("rounds", None, loop, rounds, positions)
        return [op for ops in rounds for op in ops]

    def _opaque(
        self,
        word: str,
        head: Any,
        step: Any,
        bodies: list[list[Op]],
        positions: Mapping[Clbit, int],
    ) -> list[Op]:
        """One operation for a whole statement, on every bit that it reads or writes."""
        describer = Describer(positions)
        label = f"qiskit.{word}{describer.value([head, bodies])}"
        bits = describer.bits | ({_VARIABLES} if describer.has_variables else set())
        for op in (op for body in bodies for op in body):
            bits.update(op.bits, (bit for bit, _ in (op.condition or ((),))[0]))
        return [opaque(label, range(step.num_qubits), sorted(bits))]

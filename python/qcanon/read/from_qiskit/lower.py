"""The walk over a circuit: its instructions, their definitions, and its control flow.

Each block is lowered on its own qubits 0, 1, … and then placed, so that a label never names an
outer qubit and renaming stays sound. Bits are never renamed, and keep their outermost positions.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from qiskit import QuantumCircuit
from qiskit.circuit import (
    CASE_DEFAULT,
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
    Qubit,
    Reset,
    Store,
    SwitchCaseOp,
    WhileLoopOp,
)
from qiskit.circuit.classical import expr, types

from qcanon.errors import QcanonError
from qcanon.read.from_qiskit.classical import Variables, constant, equals_any, type_of
from qcanon.read.from_qiskit.gates import Gates, global_phase
from qcanon.read.from_qiskit.instructions import block_steps, is_commuting_block, native
from qcanon.read.from_qiskit.labels import Describer
from qcanon.read.from_qiskit.library import NAMES
from qcanon.read.from_qiskit.ops import FLOW, Op, check_count, opaque, placed


def _statement(qubits: int, *detail: Any, bits: Sequence[int] = ()) -> Op:
    """Control flow, for the core to turn into a flat list."""
    return Op(FLOW, tuple(range(qubits)), (), tuple(bits), None, detail)


def _size(ops: Sequence[Op]) -> int:
    """How many operations these are, with those in their bodies."""
    size = len(ops)
    for op in ops:
        match op.detail:
            case "if" | "switch", cases, default:
                size += _size(default) + sum(_size(body) for _, body in cases)
            case "while", _, body:
                size += _size(body)
            case "rounds", rounds:
                size += sum(map(_size, rounds))
    return size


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


def _steps(block: QuantumCircuit, qubits: Mapping[Qubit, int]) -> Iterator[Any]:
    """Its instructions, with the gates of each `Commuting2qBlock` in that block's place."""
    for step in block.data:
        if not step.is_standard_gate() and is_commuting_block(step.operation):
            yield from block_steps(step, qubits)
        else:
            yield step


class Lowering:
    """Lowers one outermost circuit."""

    def __init__(self) -> None:
        self.variables = Variables()
        self._open_whiles = 0
        self._gates = Gates(lambda definition: self._block(definition, ()))

    def circuit(self, circuit: QuantumCircuit) -> list[Op]:
        """The operations of the outermost circuit. Nothing is known of an input variable."""
        inputs = []
        for variable in sorted(circuit.iter_input_vars(), key=lambda variable: variable.name):
            if not isinstance(variable.type, types.Duration):
                kind, width = type_of(variable.type)
                label = f"input {kind if kind == 'bool' else f'{kind}[{width}]'} {variable.name}"
                inputs.append(opaque(label, (), self.variables.bits(variable, {})))
        return inputs + self._block(circuit, range(circuit.num_clbits))

    def _block(self, block: QuantumCircuit, bits: Sequence[int]) -> list[Op]:
        if block.num_clbits != len(bits):
            message = f"'{block.name}' has {block.num_clbits} classical bits but gets {len(bits)}"
            raise QcanonError("invalid", message)
        qubits = {qubit: index for index, qubit in enumerate(block.qubits)}
        positions = dict(zip(block.clbits, bits, strict=True))
        ops, size = global_phase(block.global_phase), 0
        for instruction in _steps(block, qubits):
            operands = [positions[bit] for bit in instruction.clbits]
            inner = self._operation(instruction.operation, operands, positions)
            size += _size(inner)
            check_count(size)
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
            if isinstance(step.lvalue.type, types.Duration):
                return []
            written, kind, value = self.variables.store(step.lvalue, step.rvalue, positions)
            return [_statement(0, "store", kind, value, bits=written)]
        if kind in (BreakLoopOp, ContinueLoopOp):
            return [_statement(0, "break" if kind is BreakLoopOp else "continue")]
        if kind not in NAMES and (ops := native(step, bits)) is not None:
            return ops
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
            return self._for(step, bits)
        if isinstance(step, BoxOp):
            return self._block(step.body, bits)
        is_while = isinstance(step, WhileLoopOp)
        self._open_whiles += is_while
        bodies = [self._body(block, bits) for block in step.blocks]
        self._open_whiles -= is_while
        if isinstance(step, SwitchCaseOp):
            target, cases, default = self.variables.expression(step.target, positions), [], []
            for (values, _), body in zip(step.cases_specifier(), bodies, strict=True):
                if CASE_DEFAULT in values:
                    default = body
                else:
                    cases.append((equals_any(target, list(values)), body))
            return [_statement(step.num_qubits, "switch", cases, default)]
        in_loop = is_while or self._open_whiles
        convert = self.variables.as_exported if in_loop else self.variables.expression
        test = convert(step.condition, positions)
        if is_while:
            return [_statement(step.num_qubits, "while", test, bodies[0])]
        otherwise = bodies[1] if len(bodies) > 1 else []
        return [_statement(step.num_qubits, "if", [(test, bodies[0])], otherwise)]

    def _for(self, loop: Any, bits: list[int]) -> list[Op]:
        values, counter, block = loop.params
        if not isinstance(values, Sequence):
            raise QcanonError("invalid", "a for loop must run over a range or a list of numbers")
        check_count(len(values) * max(len(block.data), 1))
        if isinstance(counter, Parameter) and counter in block.parameters:
            rounds, count = [], 0
            for value in values:
                rounds.append(self._body(block.assign_parameters({counter: value}), bits))
                check_count(count := count + _size(rounds[-1]))
        else:
            rounds = [self._body(block, bits)] * len(values)
            check_count(sum(map(_size, rounds[:1])) * len(rounds))
        if isinstance(counter, expr.Var):
            kind, written = type_of(counter.type), self.variables.bits(counter, {})
            rounds = [
                [_statement(0, "store", kind, constant(value), bits=written), *ops]
                for value, ops in zip(values, rounds, strict=True)
            ]
        if _jumps(block):
            return [_statement(loop.num_qubits, "rounds", rounds)]
        return [op for ops in rounds for op in ops]

"""Qiskit's importer, with constants, include files, unrolled loops, exact gates and limits.

Left alone, it binds a gate's arguments in alphabetical order and applies modifiers by approximate
synthesis. Here a definition is expanded afresh for its arguments, and modifiers stay symbolic.
"""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

from openqasm3 import ast
from qiskit.circuit import (
    AnnotatedOperation,
    ControlModifier,
    Gate,
    InverseModifier,
    PowerModifier,
    Qubit,
)
from qiskit.circuit.library import GlobalPhaseGate
from qiskit_qasm3_import import types
from qiskit_qasm3_import.converter import ConvertVisitor
from qiskit_qasm3_import.data import Scope, Symbol
from qiskit_qasm3_import.state import GateScope, LocalScope, State

from qcanon.errors import QcanonError
from qcanon.read import limits
from qcanon.read.arithmetic import calculate
from qcanon.read.from_qasm3.expressions import Resolver, constant
from qcanon.read.from_qasm3.syntax import parse, translated
from qcanon.read.text import decode

# Opening a file is charged too, or small files that include one another could take for ever.
_INCLUDE_BYTES = 1 << 12


def _jumps(statements: Iterable[ast.QASMNode]) -> bool:
    """Whether the body of a loop has a `break` or `continue` of its own."""
    return any(
        isinstance(node, ast.BreakStatement | ast.ContinueStatement)
        or (isinstance(node, ast.BranchingStatement) and _jumps([*node.if_block, *node.else_block]))
        or (isinstance(node, ast.Box) and _jumps(node.body))
        for node in statements
    )


class Importer(ConvertVisitor):  # type: ignore[misc]
    """Converts one program, whose text has `size` bytes."""

    def __init__(self, folder: str | None, size: int) -> None:
        super().__init__()
        self._folder, self._bytes = folder, size
        self._including: list[str] = []
        # Each defined gate's number of operations, and its depth of definitions.
        self._sizes: dict[str, tuple[int, int]] = {}
        self._steps = 0
        # How often the enclosing loops will repeat this statement, to refuse them in round one.
        self._rounds = 1
        self._in_kept_loop = False

    def visit(self, node: ast.QASMNode, context: Any = None) -> Any:
        try:
            if not isinstance(node, ast.QuantumGate):
                self._charge(1, context)
            return super().visit(node, context)
        except RecursionError:
            raise
        except Exception as error:
            fault = error if isinstance(error, QcanonError) else translated(error, "invalid")
            if node.span is not None:
                fault = fault.at(node.span.start_line, node.span.start_column + 1)
            raise fault from None

    def _charge(self, steps: int, context: Any) -> None:
        # A definition's operations are charged as a whole, where it is called.
        if context.scope is not Scope.GATE:
            self._steps += steps
            limits.QASM3_STEPS.check(max(self._steps, steps * self._rounds))

    def _resolve_generic(self, node: Any, context: Any, strict: bool) -> Any:
        value, kind = Resolver(context, strict).resolve(node)
        if isinstance(kind, types.QubitArray | types.BitArray):
            self._charge(len(value), context)
        return value, kind

    def _resolve_angle(self, node: ast.Expression, context: Any) -> Any:
        value = super()._resolve_angle(node, context)
        return calculate(float, value) if isinstance(value, int | float) else value

    def visit_Include(self, node: ast.Include, context: Any) -> Any:
        name = node.filename
        if name == "stdgates.inc":
            return super().visit_Include(node, context)
        if self._folder is None:
            message = f"OpenQASM 3 can include '{name}' only from a folder; paste its text in"
            raise QcanonError("io", message)
        if not os.path.isfile(path := os.path.join(self._folder, name)):
            message = f"cannot find the include file '{name}'; put it beside this file"
            raise QcanonError("io", message)
        if name in self._including:
            raise QcanonError("invalid", f"'{name}' includes itself; remove this line")
        self._including.append(name)
        limits.NESTING.check(len(self._including))
        self._bytes += max(os.path.getsize(path), _INCLUDE_BYTES)
        limits.TREE_BYTES.check(self._bytes)
        try:
            self.visit_Program(parse(decode(Path(path).read_bytes())), context)
        except QcanonError as error:
            raise error.in_file(name) from None
        self._including.pop()
        return context

    def _size(self, size: ast.Expression | None, context: Any) -> int:
        return 1 if size is None else int(self._resolve_constant_int(size, context))

    def visit_QubitDeclaration(self, node: ast.QubitDeclaration, context: Any) -> Any:
        limits.QUBITS.check(context.circuit.num_qubits + self._size(node.size, context))
        return super().visit_QubitDeclaration(node, context)

    def visit_ClassicalDeclaration(self, node: ast.ClassicalDeclaration, context: Any) -> Any:
        if isinstance(node.type, ast.BitType):
            limits.BITS.check(context.circuit.num_clbits + self._size(node.type.size, context))
        return super().visit_ClassicalDeclaration(node, context)

    def visit_ConstantDeclaration(self, node: ast.ConstantDeclaration, context: Any) -> Any:
        value, kind = Resolver(context, False).number(node.init_expression), node.type
        size = getattr(kind, "size", None)
        width = 64 if size is None else self._size(size, context)
        if isinstance(kind, ast.IntType | ast.UintType):
            signed = isinstance(kind, ast.IntType)
            magnitude = ~value if isinstance(value, int) and signed and value < 0 else value
            if not isinstance(magnitude, int) or magnitude < 0 or magnitude >> width - signed:
                raise QcanonError("invalid", f"{value} does not fit this integer type")
        elif isinstance(kind, ast.FloatType | ast.AngleType) and width == 64:
            value = float(value) if isinstance(kind, ast.FloatType) else value % math.tau
        else:
            message = "a constant must be an int, a uint, or a float or angle of 64 bits"
            raise QcanonError("invalid", message)
        name = node.identifier.name
        context.symbol_table.insert(Symbol(name, *constant(value), context.scope, node))
        return context

    def visit_ForInLoop(self, node: ast.ForInLoop, context: Any) -> Any:
        if _jumps(node.block):
            outer, self._in_kept_loop = self._in_kept_loop, True
            super().visit_ForInLoop(node, context)
            self._in_kept_loop = outer
            return context
        values, kind = self._resolve_generic(node.set_declaration, context, strict=True)
        if isinstance(kind, types.Range) and None not in (values.start, values.stop):
            values = range(values.start, values.stop, 1 if values.step is None else values.step)
        elif not isinstance(kind, types.Sequence):
            raise QcanonError("invalid", "a loop must run over [start:end] or a set of integers")
        if not isinstance(node.type, ast.IntType | ast.UintType):
            raise QcanonError("invalid", "a loop's variable must be an int or a uint")
        count = len(values[: limits.QASM3_STEPS.most + 1])
        limits.QASM3_STEPS.check(self._rounds * count * len(node.block))
        self._charge(count, context)
        rounds, self._rounds = self._rounds, self._rounds * count
        for value in values:
            with LocalScope(context) as inner:
                name = node.identifier.name
                inner.symbol_table.insert(Symbol(name, *constant(value), Scope.LOCAL, node))
                for statement in node.block:
                    self.visit(statement, inner)
        self._rounds = rounds
        return context

    def visit_QuantumGateDefinition(self, node: ast.QuantumGateDefinition, context: Any) -> Any:
        size, depth = 1, 1
        for step in node.body:
            if isinstance(step, ast.QuantumGate):
                self._builder(step, context)
                inner = self._sizes.get(step.name.name, (1, 0))
                size, depth = size + inner[0], max(depth, inner[1] + 1)
            elif not isinstance(step, ast.QuantumPhase | ast.QuantumBarrier):
                raise QcanonError("invalid", "a gate's definition may hold only gates")
        limits.QASM3_STEPS.check(size)
        limits.NESTING.check(depth)
        self._sizes[node.name.name] = size, depth

        def expand(*arguments: Any) -> Any:
            return self._expand(node, arguments, context.symbol_table[0].symbols)

        cached = cache(expand)

        def build(*arguments: Any) -> Any:
            # Qiskit's equality of formulas is too loose for a key.
            bound = all(isinstance(argument, float) for argument in arguments)
            return (cached if bound else expand)(*arguments)

        shape = len(node.arguments), len(node.qubits)
        return self._define_gate(node.name.name, build, *shape, node, context)

    def _expand(self, node: ast.QuantumGateDefinition, arguments: Any, symbols: Any) -> Any:
        name, wanted = node.name.name, len(node.arguments)
        if len(arguments) != wanted:
            raise QcanonError("invalid", f"{name} takes {wanted} angles but got {len(arguments)}")
        # The body sees the global names, and none of its caller's.
        outermost = State()
        outermost.symbol_table[0].symbols = symbols
        with GateScope(outermost) as inner:
            for formal, value in zip(node.arguments, arguments, strict=True):
                kind = types.Float(const=isinstance(value, float))
                inner.symbol_table.insert(Symbol(formal.name, value, kind, Scope.GATE, node))
            for formal in node.qubits:
                inner.circuit.add_bits([bit := Qubit()])
                inner.symbol_table.insert(Symbol(formal.name, bit, types.Qubit(), Scope.GATE, node))
            for statement in node.body:
                self.visit(statement, inner)
        gate = Gate(name, len(node.qubits), list(arguments))
        gate.definition = inner.circuit
        return gate

    def _builder(self, node: ast.QuantumGate, context: Any) -> Any:
        symbol = context.symbol_table.get(node.name.name, node)
        if symbol is None or not isinstance(symbol.type, types.Gate):
            message = f"the gate '{node.name.name}' is not defined; define it or include its file"
            raise QcanonError("invalid", message)
        return symbol.data

    def visit_QuantumGate(self, node: ast.QuantumGate, context: Any) -> Any:
        if node.duration is not None:
            raise QcanonError("invalid", "a gate with a duration is not supported")
        size = self._sizes.get(node.name.name, (1, 0))[0]
        return self._apply(node, self._builder(node, context), node.arguments, size, context)

    def visit_QuantumPhase(self, node: ast.QuantumPhase, context: Any) -> Any:
        return self._apply(node, GlobalPhaseGate, [node.argument], 1, context)

    def _apply(
        self,
        node: ast.QuantumGate | ast.QuantumPhase,
        build: Callable[..., Any],
        angles: list[ast.Expression],
        size: int,
        context: Any,
    ) -> Any:
        operands = [self._resolve_qarg(qubit, context) for qubit in node.qubits]
        rows = list(self._broadcast_gate(operands, node)) if operands else [()]
        self._charge(size * len(rows), context)
        values = [self._resolve_angle(angle, context) for angle in angles]
        gate = build(*values)
        if node.modifiers:
            if self._in_kept_loop and not all(isinstance(value, float) for value in values):
                # Qiskit would not bind the loop's variable inside the modified gate.
                message = "in a loop with break or continue, a modified gate needs constant angles"
                raise QcanonError("invalid", message)
            modifiers = [self._modifier(modifier, context) for modifier in reversed(node.modifiers)]
            gate = AnnotatedOperation(gate, modifiers)
        for row in rows:
            if len(row) != gate.num_qubits:
                message = f"this gate takes {gate.num_qubits} qubits but got {len(row)}"
                raise QcanonError("invalid", message)
            if len(set(row)) < len(row):
                raise QcanonError("invalid", "a gate gets the same qubit twice; they must differ")
            context.circuit.append(gate, row, [])
        return context

    def _modifier(self, node: ast.QuantumGateModifier, context: Any) -> Any:
        if node.modifier is ast.GateModifierName.inv:
            return InverseModifier()
        if node.modifier is ast.GateModifierName.pow:
            return PowerModifier(self._resolve_constant_float(node.argument, context))
        limits.QUBITS.check(count := self._size(node.argument, context))
        return ControlModifier(count, None if node.modifier is ast.GateModifierName.ctrl else 0)

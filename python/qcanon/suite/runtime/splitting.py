"""Takes a circuit's final measurements off, by the rule of the core's `Circuit::split`."""

import re
from collections import defaultdict
from typing import Any

from qiskit import QuantumCircuit
from qiskit.circuit import CircuitInstruction
from qiskit.circuit.classical import expr

BASIC_GATES = (
    "id x y z h s sdg t tdg sx sxdg rx ry rz p u1 u2 u3 u cx cy cz ch csx crx cry crz cp cu1 cu3 "
    "cu swap rxx rzz ccx cswap rccx mcx c3sx rcccx"
)


def written_out(circuit: QuantumCircuit) -> QuantumCircuit:
    """A circuit without barriers, and with its definitions and `for` loops written out."""
    result, basic = circuit.copy_empty_like(), BASIC_GATES.split()
    for step in circuit.data:
        operation, parts = step.operation, []
        blocks = [written_out(block) for block in getattr(operation, "blocks", ())]
        if step.name == "for_loop" and not jumps(blocks[0]):
            values, index = operation.params[:2]
            parts = [blocks[0].assign_parameters({index: one}, strict=False) for one in values]
        elif step.name == "box":
            parts = blocks
        elif blocks:
            if any(block.data for block in blocks):
                result.append(operation.replace_blocks(blocks), step.qubits, step.clbits)
        elif step.name not in basic and getattr(operation, "definition", None) is not None:
            parts = [written_out(operation.definition)]
        elif native := re.fullmatch(r"(measure|reset|measure_reset)(_\d*)?", step.name):
            # A device's own variants of these differ only in their pulses.
            if "measure" in native[1]:
                result.measure(step.qubits, step.clbits)
            if "reset" in native[1]:
                result.reset(step.qubits)
        elif step.name not in ("barrier", "delay") and not step.name.startswith("save_"):
            result.append(step)
        for part in parts:
            result.compose(part, step.qubits, step.clbits, inplace=True, inline_captures=True)
    return result


def jumps(block: QuantumCircuit) -> bool:
    """Whether it has a `break` or a `continue`."""
    inner = (one for step in block.data for one in getattr(step.operation, "blocks", ()))
    return bool({"break_loop", "continue_loop"} & set(block.count_ops())) or any(map(jumps, inner))


def condition_of(operation: Any) -> Any:
    """The expression that a branch or a loop looks at."""
    if operation.name == "switch_case":
        return expr.lift(operation.target)
    condition = getattr(operation, "condition", True)
    return expr.equal(*condition) if isinstance(condition, tuple) else expr.lift(condition)


def undoes(second: CircuitInstruction, first: CircuitInstruction) -> bool:
    """Whether a gate is written as the inverse of the one before it."""
    if first.name not in BASIC_GATES.split() or first.name in ("u2", "csx", "c3sx", "rcccx"):
        return False
    name = first.name + "dg" if first.name in ("s", "t", "sx") else first.name.removesuffix("dg")
    angles = [-angle for angle in first.params]
    angles[1:3] = angles[2:0:-1]
    return (second.name, second.params) == (name, angles) and not first.is_parameterized()


def split(circuit: QuantumCircuit) -> tuple[QuantumCircuit, dict[int, int]]:
    """A circuit without its final measurements, and the qubit that each of their bits shows.

    A measurement is final if nothing later uses its bit, and nothing but final measurements its
    wire. Swaps only rename wires, and a gate that the next one undoes does not count.
    """
    circuit = written_out(circuit)
    steps, wire = list(circuit.data), {qubit: qubit for qubit in circuit.qubits}
    left: dict[int, list[Any]] = {}
    stacks = defaultdict[Any, list[int]](list)
    for at, step in enumerate(steps):
        wires = [wire[qubit] for qubit in step.qubits]
        tops = {stacks[one][-1] if stacks[one] else None for one in wires}
        last = tops.pop() if len(tops) == 1 else None
        if step.name == "id":
            continue
        cancels = last is not None and left[last] == wires and undoes(step, steps[last])
        # cx b,a; cx a,b is cx a,b; swap a,b.
        crosses = last is not None and not cancels and step.name == steps[last].name == "cx"
        if last is not None and (cancels or crosses):
            for one in left.pop(last):
                stacks[one].pop()
        if crosses or step.name == "swap":
            wire.update(zip(step.qubits, reversed(wires), strict=True))
        if not cancels and step.name != "swap":
            left[at] = wires
            for one in wires:
                stacks[one].append(at)

    ends = {one: circuit.find_bit(qubit).index for qubit, one in wire.items()}
    readout, finals, used = {}, set(), set[Any]()
    for at, wires in reversed(left.items()):
        step = steps[at]
        if step.name == "measure" and used.isdisjoint([*wires, *step.clbits]):
            readout[circuit.find_bit(step.clbits[0]).index] = ends[wires[0]]
            finals.add(at)
        else:
            used.update(wires)
        used.update(step.clbits)
        for read in expr.iter_vars(condition_of(step.operation)) if step.is_control_flow() else ():
            used.update(read.var if hasattr(read.var, "size") else [read.var])
    body = circuit.copy_empty_like()
    body.data = [step for at, step in enumerate(steps) if at not in finals]
    return body, dict(sorted(readout.items()))

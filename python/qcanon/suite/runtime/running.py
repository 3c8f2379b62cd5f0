"""Runs a circuit, on the user's sampler or on exact states."""

import operator
import os
import pkgutil
from collections import Counter
from typing import Any

from numpy.random import Generator
from qiskit import ClassicalRegister, QuantumCircuit, transpile
from qiskit.circuit import CASE_DEFAULT, Clbit
from qiskit.circuit.classical import expr
from qiskit.quantum_info import Operator, Statevector

from qcanon.suite.runtime.splitting import condition_of

# Put a Qiskit sampler here, or name one as QCANON_SAMPLER=module:name. With none, runs are exact.
SAMPLER: Any = None


def chosen_sampler() -> Any:
    """The user's sampler, if there is one."""
    named = os.environ.get("QCANON_SAMPLER")
    return pkgutil.resolve_name(named) if named else SAMPLER


def run(circuit: QuantumCircuit, shots: int, random: Generator) -> Counter[tuple[int, int]]:
    """How often it ends with each value of its bits and of its qubits. Idle qubits stay 0."""
    used = sorted({circuit.find_bit(one).index for step in circuit.data for one in step.qubits})
    if sampler := chosen_sampler():
        ends = sampled(circuit, used or [0], shots, sampler)
    else:
        ends = simulated(circuit, used or [0], shots, random)
    counts: Counter[tuple[int, int]] = Counter()
    for (ones, value), n in ends.items():
        bits = sum(1 << circuit.find_bit(bit).index for bit in ones)
        counts[bits, sum((value >> at & 1) << qubit for at, qubit in enumerate(used))] += n
    return counts


def sampled(circuit: QuantumCircuit, used: list[int], shots: int, sampler: Any) -> Counter[Any]:
    """How often a sampler gives each set of bits that are 1, with each value of `used`."""
    ends, own = ClassicalRegister(len(used), "final_qubits"), circuit.clbits
    measured = circuit.copy()
    measured.add_register(ends)
    if loose := [bit for bit in own if not circuit.find_bit(bit).registers]:
        measured.add_register(ClassicalRegister(bits=loose, name="loose_bits"))
    measured.measure(used, ends)
    registers = measured.cregs
    if backend := getattr(sampler, "backend", None):
        # Gates are only translated, since the bounds count the errors of these gates and qubits.
        measured = transpile(
            measured,
            backend() if callable(backend) else backend,
            initial_layout=list(range(circuit.num_qubits)),
            routing_method="none",
            optimization_level=0,
        )
    data = sampler.run([measured], shots=shots).result()[0].data
    bits = [bit for register in registers for bit in reversed(register)]
    rows = zip(*(data[one.name].get_bitstrings() for one in registers if one.size), strict=True)
    counts: Counter[Any] = Counter()
    for row, n in Counter(map("".join, rows)).items():
        ones = frozenset(bit for bit, digit in zip(bits, row, strict=True) if digit == "1")
        counts[ones.intersection(own), value_of(expr.lift(ends), ones)] += n
    return counts


def value_of(node: Any, ones: frozenset[Clbit]) -> int:
    """The value of a classical expression, when just these bits are 1."""
    if isinstance(node, expr.Value):
        return int(node.value)
    if isinstance(node, expr.Var):
        bits = [node.var] if isinstance(node.var, Clbit) else node.var
        return sum((bit in ones) << at for at, bit in enumerate(bits))
    if isinstance(node, expr.Index):
        return value_of(node.target, ones) >> value_of(node.index, ones) & 1
    if isinstance(node, expr.Binary):
        words = "bit_and bit_or bit_xor logic_and logic_or equal not_equal less less_equal greater"
        words += " greater_equal shift_left shift_right add sub mul div"
        names = "and_ or_ xor and_ or_ eq ne lt le gt ge lshift rshift add sub mul floordiv"
        name = names.split()[words.split().index(node.op.name.lower())]
        value = getattr(operator, name)(value_of(node.left, ones), value_of(node.right, ones))
    else:
        value = value_of(node.operand, ones)
        if isinstance(node, expr.Unary):
            value = ~value if hasattr(node.type, "width") else not value
    return int(value % 2**node.type.width if hasattr(node.type, "width") else bool(value))


def chosen_blocks(operation: Any, ones: frozenset[Clbit]) -> Any:
    """The block that a branch or a loop runs next, if any."""
    value = value_of(condition_of(operation), ones)
    if operation.name == "switch_case":
        cases = operation.cases_specifier()
        return [block for values, block in cases if value in values or CASE_DEFAULT in values][:1]
    return operation.blocks[:1] if value else operation.blocks[1:]


def simulated(
    circuit: QuantumCircuit, used: list[int], shots: int, random: Generator
) -> Counter[Any]:
    """The same from exact states. Each measurement and reset divides the shots in two."""
    place = {circuit.qubits[qubit]: at for at, qubit in enumerate(used)}
    start = Statevector.from_int(0, 2 ** len(used))
    branches = [(list(circuit.data), start, frozenset[Clbit](), shots)]
    counts: Counter[Any] = Counter()
    while branches:
        steps, state, ones, shots = branches.pop()
        if not steps:
            chances = state.probabilities()
            drawn = random.multinomial(shots, chances / chances.sum())
            counts.update({(ones, int(at)): int(drawn[at]) for at in drawn.nonzero()[0]})
            continue
        step, rest = steps[0], steps[1:]
        qubits = [place[qubit] for qubit in step.qubits]
        if step.name in ("if_else", "while_loop", "switch_case"):
            for block in chosen_blocks(step.operation, ones):
                inner = circuit.copy_empty_like().compose(block, step.qubits, step.clbits)
                rest = [*inner.data, *(steps if step.name == "while_loop" else rest)]
            branches.append((rest, state, ones, shots))
        elif step.name in ("measure", "reset"):
            chances = state.probabilities(qubits)
            for result, share in enumerate(random.multinomial(shots, chances / chances.sum())):
                left = result if step.clbits else 0
                collapse = [[(row, at) == (left, result) for at in (0, 1)] for row in (0, 1)]
                written = ones.union(step.clbits) if result else ones.difference(step.clbits)
                if share:
                    after = state.evolve(Operator(collapse), qubits) / chances[result] ** 0.5
                    branches.append((rest, after, written, share))
        else:
            branches.append((rest, state.evolve(step.operation, qubits), ones, shots))
    return counts

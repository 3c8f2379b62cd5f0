"""Distances under chosen inputs and observed qubits, for dynamic circuits too.

It takes only gate matrices from Qiskit, and shares no code with qcanon. For each value of the
classical bits, a circuit is a stack of Kraus operators K on the allowed inputs, and the density
matrix that it makes from ψ is the sum of Kψψ†K†. Distances are taken from differences of such
matrices, which keeps their digits near the tolerance.

Over every input state the largest trace distance has no closed form, so each distance here is a
pair of bounds. They are equal in all other cases.
"""

import math
import operator
from collections import defaultdict
from itertools import product
from typing import NamedTuple

import numpy as np
from qiskit.circuit import CASE_DEFAULT, Clbit
from qiskit.circuit.classical import expr
from qiskit.quantum_info import Operator, Statevector
from scipy.optimize import minimize_scalar

# A branch of less probability than this is dropped, which also ends a `while` loop.
NEGLIGIBLE = 1e-18
_OPERATORS = {
    **dict.fromkeys(("BIT_AND", "LOGIC_AND"), operator.and_),
    **dict.fromkeys(("BIT_OR", "LOGIC_OR"), operator.or_),
    "BIT_XOR": operator.xor,
    "EQUAL": operator.eq,
    "NOT_EQUAL": operator.ne,
    "LESS": operator.lt,
    "GREATER_EQUAL": operator.ge,
}


class Question(NamedTuple):
    """`kind` is zero, basis, any or states. `named` has the input qubits, or else the labels."""

    level: str
    kind: str
    named: tuple | None = None
    observe: tuple[int, ...] | None = None
    performs: bool = False

    def meaning(self, circuit):
        """The steps that are run, and the map of final measurements, from one circuit alone."""
        if self.performs or (self.level == "outcome" and self.observe is None):
            return circuit.data, {}
        body, readout = split(circuit)
        return body, readout if self.observe is None else {}

    def input_qubits(self, width):
        return () if self.kind == "zero" else self.named or tuple(range(width))

    def labels(self, width):
        """The inputs; for `any`, a basis of them."""
        if self.kind == "states":
            return self.named
        free = self.input_qubits(width)
        letters = ("01" if qubit in free else "0" for qubit in reversed(range(width)))
        return tuple(map("".join, product(*letters)))

    def allows(self, label):
        if self.kind != "any":
            return label in self.labels(len(label))
        free = self.input_qubits(len(label))
        return all(letter == "0" or qubit in free for qubit, letter in enumerate(label[::-1]))


def value_of(test, bits, circuit):
    """A condition, or the target of a switch, when the classical bits hold the number `bits`."""

    def of(part):
        return value_of(part, bits, circuit)

    if isinstance(test, tuple):
        return of(test[0]) == test[1]
    if isinstance(test, Clbit):
        return bits >> circuit.find_bit(test).index & 1
    if isinstance(test, expr.Var):
        return of(test.var)
    if isinstance(test, expr.Value):
        return test.value
    if isinstance(test, expr.Unary):
        assert test.op is expr.Unary.Op.LOGIC_NOT
        return not of(test.operand)
    if isinstance(test, expr.Binary):
        return _OPERATORS[test.op.name](int(of(test.left)), int(of(test.right)))
    return sum(of(bit) << place for place, bit in enumerate(test))


def block_for(operation, bits, circuit):
    """The block that an `if` or `switch` runs, or that a `while` runs once more; else None."""
    if operation.name == "switch_case":
        value = value_of(operation.target, bits, circuit)
        cases = operation.cases_specifier()
        return next((one for values, one in cases if {value, CASE_DEFAULT} & set(values)), None)
    blocks = (*operation.blocks, None)
    return blocks[0] if value_of(operation.condition, bits, circuit) else blocks[1]


def _apply(matrix, qubits, stack):
    """Applies `matrix` to each operator of a stack. As in Qiskit, qubit 0 is the lowest bit."""
    width, count = stack.shape[1].bit_length() - 1, len(qubits)
    axes = [width - qubit for qubit in reversed(qubits)]
    tensor = np.moveaxis(stack.reshape([len(stack)] + [2] * width + [-1]), axes, range(count))
    result = (matrix @ tensor.reshape(2**count, -1)).reshape(tensor.shape)
    return np.moveaxis(result, range(count), axes).reshape(stack.shape)


def _merged(branches):
    stacks = defaultdict(list)
    for bits, stack in branches:
        if len(kept := stack[(abs(stack) ** 2).sum(axis=(1, 2)) > NEGLIGIBLE]):
            stacks[bits].append(kept)
    return [(bits, np.concatenate(parts)) for bits, parts in stacks.items()]


def _run(steps, circuit, branches):
    """Blocks of control flow must be on the qubits and bits of `circuit` itself."""
    for step in steps:
        qubits = [circuit.find_bit(qubit).index for qubit in step.qubits]
        if step.is_control_flow():
            waiting, branches = branches, []
            while waiting:
                ran = []
                for bits, stack in waiting:
                    if (block := block_for(step.operation, bits, circuit)) is None:
                        branches.append((bits, stack))
                    else:
                        ran += _run(block.data, circuit, [(bits, stack)])
                loops = step.name == "while_loop"
                waiting, branches = (_merged(ran), branches) if loops else ([], branches + ran)
            branches = _merged(branches)
        elif step.name in ("measure", "reset"):
            place = sum(1 << circuit.find_bit(bit).index for bit in step.clbits)
            parts = []
            for (bits, stack), result in product(branches, (0, 1)):
                collapse = np.zeros((2, 2))
                collapse[result if place else 0, result] = 1
                parts.append((bits & ~place | place * result, _apply(collapse, qubits, stack)))
            branches = _merged(parts)
        else:
            matrix = Operator(step.operation).data
            branches = [(bits, _apply(matrix, qubits, stack)) for bits, stack in branches]
    return branches


def split(circuit):
    """All but the final measurements, and the qubit that each of those measures, by its bit.

    A measurement is final if nothing later uses its bit, and only swaps and other final
    measurements use its qubit.
    """
    body, readout, used = [], {}, set()
    ends = {qubit: index for index, qubit in enumerate(circuit.qubits)}
    for step in reversed(circuit.data):
        end = ends[step.qubits[0]] if step.qubits else None
        if step.name == "measure" and end is not None and step.clbits[0] not in used:
            readout[circuit.find_bit(step.clbits[0]).index] = end
        elif step.name == "swap":
            first, second = step.qubits
            ends[first], ends[second] = ends[second], ends[first]
            body.append(step)
        else:
            ends |= dict.fromkeys(step.qubits)
            body.append(step)
        used.update(step.clbits)
    return body[::-1], readout


def is_dynamic(steps):
    return any(step.is_control_flow() or step.name in ("measure", "reset") for step in steps)


def _observed(branches, observe):
    """Discards the bits and all other qubits, whose basis states then number the operators."""
    stack = np.concatenate([stack for _, stack in branches])
    width = stack.shape[1].bit_length() - 1
    axes = [width - qubit for qubit in sorted(observe, reverse=True)]
    tensor = stack.reshape([len(stack)] + [2] * width + [-1])
    tensor = np.moveaxis(tensor, axes, range(-1 - len(axes), -1))
    return tensor.reshape(-1, 2 ** len(axes), stack.shape[2])


def _behaviour(steps, circuit, question, columns):
    """The Kraus operators for each classical result, on these input columns."""
    branches = _run(steps, circuit, [(0, columns[None])])
    if question.observe is not None:
        stack = _observed(branches, question.observe)
        if question.level != "outcome":
            return {0: stack}
        branches = [(value, stack[:, value : value + 1]) for value in range(stack.shape[1])]
    if question.level == "outcome":
        return {bits: stack.reshape(-1, 1, stack.shape[2]) for bits, stack in branches}
    return dict(branches)


def _spectrum(first, second):
    """Eigenvalues, and eigenvectors as columns, of Σ|K⟩⟨K| over one stack less the other's."""
    columns = np.concatenate([first, second]).reshape(len(first) + len(second), -1).T
    basis, small = np.linalg.qr(columns)
    signs = np.repeat([1, -1], [len(first), len(second)])
    values, vectors = np.linalg.eigh((small * signs) @ small.conj().T)
    return values, basis @ vectors


def _paired(first, second):
    """The two stacks for each classical result. One that cannot occur is a zero operator."""
    zero = 0 * next(iter(first.values()))[:1]
    return [(first.get(bits, zero), second.get(bits, zero)) for bits in first.keys() | second]


def _trace_distance(pairs, state):
    """From an input whose rows are its own basis, and whose columns are a reference system's."""
    return sum(abs(_spectrum(a @ state, b @ state)[0]).sum() for a, b in pairs) / 2


def _telling_state(pairs):
    """For two distributions: a state, its likelier outcomes, the state that favours them most, …"""
    flat = ([stack[:, 0] for stack in pair] for pair in pairs)
    gaps = np.array([a.conj().T @ a - b.conj().T @ b for a, b in flat])
    state = np.exp(np.arange(gaps.shape[1]) ** 2 * 1j + np.sin(np.arange(gaps.shape[1])))
    for _ in range(4):
        likelier = (state.conj() @ gaps @ state).real > 0
        state = np.linalg.eigh(gaps[likelier].sum(axis=0))[1][:, -1]
    return state[:, None]


def _over_every_state(pairs, has_reference):
    """Bounds on the largest trace distance, from the absolute value of the Choi difference."""
    size = pairs[0][0].shape[2]
    marginal = np.zeros((size, size), complex)
    for a, b in pairs:
        values, vectors = _spectrum(a, b)
        weighted = (vectors * np.sqrt(abs(values))).T.reshape(-1, size)
        marginal += weighted.conj().T @ weighted / 2
    values, vectors = np.linalg.eigh(marginal)
    tries = [vectors[:, -1:], vectors.sum(axis=1, keepdims=True) / math.sqrt(size)]
    tries.append(np.eye(size) / math.sqrt(size) if has_reference else _telling_state(pairs))
    return max(_trace_distance(pairs, state) for state in tries), min(values[-1], 1)


def _at_best_phase(first, second):
    """Bounds on the distance of two isometries at one common phase. For vectors they are equal.

    Up to √2 the best phase for all inputs is also the best for the worst one. Beyond, an input can
    be sent to two orthogonal states, and the two ways to read "largest" part.
    """
    centre = np.angle(np.vdot(second, first))

    def at(shift):
        return np.linalg.norm(first - np.exp(1j * (centre + shift)) * second, 2)

    least = at(0)
    if first.shape[1] > 1 and least > 1e-13:
        reach = min(math.pi, 4 * least)
        grid = np.linspace(-reach, reach, 17)
        best, step = min(grid, key=at), grid[1] - grid[0]
        options = {"bounds": (-1, 1), "method": "bounded", "options": {"xatol": 1e-9}}
        least = min(least, minimize_scalar(lambda part: at(best + part * step), **options).fun)
    return min(least, math.sqrt(2)), least


def distance(first, second, question) -> tuple[float, float]:
    """Bounds on the distance between two `QuantumCircuit`s of one width, with no free parameter."""
    circuits = first, second
    bodies, readouts = zip(*map(question.meaning, circuits), strict=True)
    if readouts[0] != readouts[1]:
        return math.inf, math.inf
    is_whole = question.observe is None and question.level != "outcome"
    is_pure = is_whole and not any(map(is_dynamic, bodies))
    labels = question.labels(first.num_qubits)
    columns = np.array([Statevector.from_label(label).data for label in labels]).T
    both = zip(bodies, circuits, strict=True)
    pairs = _paired(*(_behaviour(*one, question, columns) for one in both))
    if question.kind == "any" and is_pure:
        return _at_best_phase(pairs[0][0][0], pairs[0][1][0])
    if question.kind == "any":
        return _over_every_state(pairs, question.level != "outcome")
    inputs = np.eye(len(labels))[:, :, None]
    if is_pure:
        worst = max(_at_best_phase(*(stack[0] @ one for stack in pairs[0]))[1] for one in inputs)
    else:
        worst = max(_trace_distance(pairs, one) for one in inputs)
    return worst, worst

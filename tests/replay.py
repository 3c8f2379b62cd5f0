"""A witness, run as a user would: on Qiskit's own `Statevector` and `DensityMatrix`."""

import numpy as np
import pytest
from qiskit.quantum_info import DensityMatrix, Operator, Statevector, partial_trace

from density import NEGLIGIBLE, block_for, is_dynamic, split
from oracle import vector_distance

_PROJECTORS = [Operator.from_label(result) for result in "01"]


def _add(states, bits, state):
    if state.trace().real > 100 * NEGLIGIBLE:
        states[bits] = states[bits] + state if bits in states else state


def _run(steps, circuit, states):
    """For each value of the bits, `states` has a density matrix whose trace is its probability."""
    for step in steps:
        qubits = [circuit.find_bit(qubit).index for qubit in step.qubits]
        waiting, states = states, {}
        while waiting:
            bits, state = waiting.popitem()
            if step.name == "measure":
                place = 1 << circuit.find_bit(step.clbits[0]).index
                for result, projector in enumerate(_PROJECTORS):
                    _add(states, bits & ~place | place * result, state.evolve(projector, qubits))
            elif step.name == "reset":
                _add(states, bits, state.reset(qubits))
            elif not step.is_control_flow():
                _add(states, bits, state.evolve(Operator(step.operation), qubits))
            elif (block := block_for(step.operation, bits, circuit)) is None:
                _add(states, bits, state)
            else:
                for branch in _run(block.data, circuit, {bits: state}).items():
                    _add(waiting if step.name == "while_loop" else states, *branch)
    return states


def _final(circuit, steps, start, observe):
    states = _run(steps, circuit, {0: DensityMatrix(start)})
    if observe is None:
        return states
    whole = DensityMatrix(sum(state.data for state in states.values()))
    return {0: partial_trace(whole, [q for q in range(circuit.num_qubits) if q not in observe])}


def _probability(circuit, start, outcome, observe):
    if observe is None:
        states = _final(circuit, circuit.data, start, None)
        chances = {bits: state.trace().real for bits, state in states.items()}
    else:
        assert len(outcome) == len(observe)
        (state,) = _final(circuit, split(circuit)[0], start, observe).values()
        chances = dict(enumerate(state.data.diagonal().real))
    fixed = [(place, int(letter)) for place, letter in enumerate(outcome[::-1]) if letter != "x"]
    return sum(
        chance
        for bits, chance in chances.items()
        if all(bits >> place & 1 == value for place, value in fixed)
    )


def _evolved(state, circuit, steps, backwards=False):
    for step in reversed(steps) if backwards else steps:
        matrix = Operator(step.operation)
        qubits = [circuit.find_bit(qubit).index for qubit in step.qubits]
        state = state.evolve(matrix.adjoint() if backwards else matrix, qubits)
    return state


def _apart(circuits, start, question):
    bodies, observe = [question.meaning(circuit)[0] for circuit in circuits], question.observe
    if observe is None and not any(map(is_dynamic, bodies)):
        ends = (_evolved(start, *one).data for one in zip(circuits, bodies, strict=True))
        return vector_distance(*ends)
    a, b = (_final(*one, start, observe) for one in zip(circuits, bodies, strict=True))
    gaps = (
        (a[bits].data if bits in a else 0) - (b[bits].data if bits in b else 0)
        for bits in a.keys() | b
    )
    return sum(abs(np.linalg.eigvalsh(gap)).sum() for gap in gaps) / 2


def bound(circuit, values):
    """The circuit with a value for each of its parameters, found by name."""
    return circuit.assign_parameters({one: values[one.name] for one in circuit.parameters})


def replay(witness, first, second, question, tolerance):
    """Asserts that the witness is an allowed test, and shows the figures that it states."""
    if witness.kind == "measurements":
        assert question.observe is None
        qubits = [split(circuit)[1].get(witness.bit) for circuit in (first, second)]
        assert qubits == [witness.qubit_a, witness.qubit_b]
        assert qubits[0] != qubits[1]
        return
    circuits = [bound(circuit, witness.parameters or {}) for circuit in (first, second)]
    label = witness.input or "0" * first.num_qubits
    assert len(label) == first.num_qubits
    assert question.allows(label)
    start = Statevector.from_label(label)
    if witness.kind == "outcome":
        a, b = (_probability(one, start, witness.outcome, question.observe) for one in circuits)
        assert (witness.probability_a, witness.probability_b) == pytest.approx((a, b), abs=1e-9)
        assert abs(a - b) > 1e-13
        return
    assert question.level != "outcome"
    if witness.undo:
        assert question.allows("+" * len(label))
        start = _evolved(start, circuits[0], split(circuits[0])[0][: witness.undo], backwards=True)
    apart = _apart(circuits, start, question)
    assert witness.distance == pytest.approx(apart, rel=1e-5, abs=tolerance / 4)
    assert apart > tolerance

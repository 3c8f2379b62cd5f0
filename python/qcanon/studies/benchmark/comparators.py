"""The comparators that come with qcanon, each used as its own users would use it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

from qcanon.options import Equivalence, Level, Measurements
from qcanon.transpiler.configuration import Configuration

if TYPE_CHECKING:
    from qiskit import QuantumCircuit

Comparator: TypeAlias = "Callable[[QuantumCircuit, QuantumCircuit], bool | None]"
"""Takes an original and a mutant. None says that it cannot tell."""
_Readout: TypeAlias = dict[int, int]

# Qiskit's arrays then take 256 MiB.
_MOST_QUBITS = {Level.UNITARY: 12, Level.STATE: 24, Level.OUTCOME: 24}


def _split(circuit: QuantumCircuit) -> tuple[QuantumCircuit, _Readout]:
    """A circuit through its layout without its final measurements, and the qubit of each bit."""
    from qiskit import QuantumCircuit

    from qcanon.read.from_qiskit.layout import wiring

    names, swaps = wiring(circuit, on_device=False)
    steps, readout, busy = [], _Readout(), set[Any]()
    for step in reversed(circuit.data):
        qubits = [names[circuit.find_bit(qubit).index] for qubit in step.qubits]
        bits = [circuit.find_bit(bit).index for bit in step.clbits]
        if step.name == "measure" and busy.isdisjoint((*step.qubits, *step.clbits)):
            readout.setdefault(bits[0], qubits[0])
        elif step.name != "barrier":
            busy.update(step.qubits, step.clbits)
            steps.append((step.operation, qubits, bits))
    body = QuantumCircuit(circuit.num_qubits, circuit.num_clbits)
    for operation, qubits, bits in reversed(steps):
        body.append(operation, qubits, bits, copy=False)
    for a, b in (swap.qubits for swap in swaps):
        body.swap(a, b)
        readout = {bit: {a: b, b: a}.get(qubit, qubit) for bit, qubit in readout.items()}
    return body, readout


def _on(body: QuantumCircuit, wires: list[int]) -> QuantumCircuit | None:
    """The gates on just these wires, or None if they are not all known gates."""
    from qiskit.circuit import Gate, QuantumCircuit

    if body.parameters or not all(isinstance(step.operation, Gate) for step in body.data):
        return None
    narrow = QuantumCircuit(len(wires))
    for step in body.data:
        qubits = [wires.index(body.find_bit(qubit).index) for qubit in step.qubits]
        narrow.append(step.operation, qubits, copy=False)
    return narrow


class _BuiltIn:
    """Keeps what it has made of the last original, as qcanon does among a program's mutants."""

    def __init__(self, equivalence: Equivalence) -> None:
        self.level, self.measurements = equivalence.level, equivalence.measurements
        self._original: object = None
        self._made: dict[object, Any] = {}

    def once(self, original: QuantumCircuit, key: object, make: Callable[[], Any]) -> Any:
        if original is not self._original:
            self._original, self._made = original, {}
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]


class Tbe(_BuiltIn):
    """Transpiles at level 3 to `u3 cx`, and compares the text. A difference proves nothing."""

    def text(self, circuit: QuantumCircuit) -> str:
        """The transpiled circuit's OpenQASM."""
        from qiskit import qasm2

        from qcanon.transpiler.digest import measured, passes

        if circuit.layout is not None:
            circuit, readout = _split(circuit)
            for bit, qubit in sorted(readout.items()):
                circuit.measure(qubit, bit)
        circuit = measured(circuit, self.measurements)
        return str(qasm2.dumps(passes(Configuration(), 0, from_zeros=True).run(circuit)))

    def __call__(self, original: QuantumCircuit, mutant: QuantumCircuit) -> bool | None:
        return self.text(mutant) == self.once(original, "", lambda: self.text(original)) or None


class _OnGates(_BuiltIn):
    """Compares the gates of static circuits, on the wires that either uses."""

    def judge(
        self,
        original: QuantumCircuit,
        gates: list[QuantumCircuit],
        seen: list[_Readout],
        wires: list[int],
    ) -> bool | None:
        raise NotImplementedError

    def __call__(self, original: QuantumCircuit, mutant: QuantumCircuit) -> bool | None:
        (a, first), (b, second) = self.once(original, "", lambda: _split(original)), _split(mutant)
        used = {one.find_bit(q).index for one in (a, b) for step in one.data for q in step.qubits}
        wires = sorted(used.union(first.values(), second.values())) or [0]
        gates = [self.once(original, ("on", *wires), lambda: _on(a, wires)), _on(b, wires)]
        if any(one is None for one in gates):
            return None
        if self.measurements in (Measurements.IGNORE, Measurements.ALL):
            first = second = dict(enumerate(wires))
        if first != second and self.level is not Level.OUTCOME:
            return False
        return self.judge(original, gates, [first, second], wires)


class Statevector(_OnGates):
    """Qiskit's `Statevector.equiv`, `Operator.equiv`, or the probabilities of the outcomes."""

    def _result(self, gates: QuantumCircuit, readout: _Readout, wires: list[int]) -> Any:
        from qiskit import quantum_info

        if self.level is Level.UNITARY:
            return quantum_info.Operator(gates)
        state = quantum_info.Statevector(gates)
        if self.level is Level.STATE:
            return state
        outcomes: dict[int, float] = {}
        read = sorted(set(readout.values()))
        chances = state.probabilities([wires.index(qubit) for qubit in read])
        for index in chances.nonzero()[0].tolist():
            outcomes[sum((index >> read.index(q) & 1) << bit for bit, q in readout.items())] = (
                chances[index]
            )
        return outcomes

    def judge(
        self,
        original: QuantumCircuit,
        gates: list[QuantumCircuit],
        seen: list[_Readout],
        wires: list[int],
    ) -> bool | None:
        if len(wires) > _MOST_QUBITS[self.level]:
            return None
        a = self.once(original, tuple(wires), lambda: self._result(gates[0], seen[0], wires))
        b = self._result(gates[1], seen[1], wires)
        if self.level is Level.OUTCOME:
            return all(abs(a.get(key, 0) - b.get(key, 0)) <= 1e-8 for key in {*a, *b})
        return bool(a.equiv(b))


class Qcec(_OnGates):
    """MQT QCEC. "Probably equivalent" counts as equivalent.

    It compares operators. For a state, every qubit is declared an ancilla, which starts in |0⟩,
    and one simulation decides. It has no notion of outcomes, so there it only finds equal states.
    """

    def judge(
        self,
        original: QuantumCircuit,
        gates: list[QuantumCircuit],
        seen: list[_Readout],
        wires: list[int],
    ) -> bool | None:
        from mqt import core, qcec

        circuits, options = list(map(core.load, gates)), dict[str, Any](parallel=False)
        if self.level is not Level.UNITARY:
            for circuit in circuits:
                for qubit in range(len(wires)):
                    circuit.set_circuit_qubit_ancillary(qubit)
            options |= {"run_zx_checker": False, "run_alternating_checker": False, "max_sims": 1}
            # The default, 1e-8 of fidelity, passes distances of up to 1e-4.
            options["fidelity_threshold"] = 1e-12
        results = qcec.verify(*circuits, **options)
        if results.considered_equivalent():
            return seen[0] == seen[1] or None
        is_proved = results.equivalence.name == "not_equivalent" and self.level is not Level.OUTCOME
        return False if is_proved else None


BUILT_IN: dict[str, Callable[[Equivalence], Comparator]] = {
    "tbe": Tbe,
    "statevector": Statevector,
    "qcec": Qcec,
}

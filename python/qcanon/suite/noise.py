"""A device's rates of error, as the highest chance that each operation errs."""

from __future__ import annotations

import reprlib
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from qcanon import _core
from qcanon.errors import QcanonError
from qcanon.read.limits import QUBITS

if TYPE_CHECKING:
    from qiskit.providers import BackendV2
    from qiskit.transpiler import Target

Operation: TypeAlias = tuple[str, Sequence[int]]
"""The name of a gate, `measure` or `reset`, with its qubits."""
NoiseLike: TypeAlias = "str | Iterable[float] | Target | BackendV2 | Noise"
"""The text of `--noise`, its three numbers, or a device."""

# A device states averages over all states. Under damping the worst state fares twice as badly.
_WORST_OVER_AVERAGE = 2
# An angle at which no translation can leave a rotation out.
_ANGLE = 0.3


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%"


class Rates(NamedTuple):
    """The highest chance of any error at each kind of operation."""

    one_qubit: float
    wider: float
    readout: float

    def __str__(self) -> str:
        one, wider, readout = map(_percent, self)
        return f"{one} a one-qubit gate, {wider} a wider gate and {readout} a readout"

    def chances(self, operations: Sequence[Operation]) -> list[float]:
        """A reset counts as a readout and a gate."""
        named = {"measure": self.readout, "reset": min(1, self.readout + self.one_qubit)}
        return [
            named.get(name, self.one_qubit if len(qubits) == 1 else self.wider)
            for name, qubits in operations
        ]


class Device:
    """The rates of a Qiskit `Target`, for each of its gates and qubits."""

    def __init__(self, target: Target, name: str) -> None:
        self._target, self._name = target, name
        self._chances: dict[tuple[str, tuple[int, ...]], float] = {}

    def __str__(self) -> str:
        return f"the rates of {self._name}"

    def _native(self, name: str, qubits: tuple[int, ...]) -> float:
        by_qubits = self._target[name]
        error = getattr(by_qubits.get(qubits) or by_qubits.get(None), "error", None) or 0.0
        # A gate's figure is an average infidelity, which is less than the chance of an error.
        of_error = 1 if name == "measure" else 1 + 0.5 ** len(qubits)
        return min(1.0, float(_WORST_OVER_AVERAGE * of_error * error))

    def _translated(self, name: str, qubits: tuple[int, ...]) -> float:
        """The chance of an error among the gates that stand for one. It is 1 if none can."""
        from qiskit import QuantumCircuit
        from qiskit.transpiler import TranspilerError

        from qcanon.read.from_qiskit.library import CLASSES

        circuit = QuantumCircuit(self._target.num_qubits or max(qubits) + 1)
        circuit.append(CLASSES[name](*[_ANGLE] * _core.GATES[name][1]), qubits)
        try:
            circuit = self._translation.run(circuit)
        except TranspilerError:
            return 1.0
        flawless = 1.0
        for step in circuit.data:
            flawless *= 1 - self._chance(
                step.name, [circuit.find_bit(q).index for q in step.qubits], False
            )
        return 1 - flawless

    @cached_property
    def _translation(self) -> Any:
        from qiskit.transpiler import generate_preset_pass_manager

        return generate_preset_pass_manager(
            0, target=self._target, layout_method="trivial", routing_method="none"
        )

    def _chance(self, name: str, qubits: Sequence[int], may_translate: bool = True) -> float:
        key = name, tuple(qubits)
        if self._target.instruction_supported(*key):
            return self._native(*key)
        if (
            not may_translate
            or name not in _core.GATES
            or max(qubits) >= (self._target.num_qubits or QUBITS.most)
        ):
            return 1.0
        if key not in self._chances:
            self._chances[key] = self._translated(*key)
        return self._chances[key]

    def chances(self, operations: Sequence[Operation]) -> list[float]:
        """A gate that the device lacks counts as its translation, and without one, as an error."""
        return [self._chance(name, qubits) for name, qubits in operations]

    def obstacle(self, circuit: _core.Circuit) -> str | None:
        """Why the device cannot run a circuit, if so."""
        for name, qubits, *_ in circuit.ops():
            if name in _core.GATES and self._chance(name, qubits) == 1:
                gate = f"{name} on {', '.join(map(str, qubits))}"
                return f"the device has no way to run the original's {gate}; transpile it first"
        return None


Noise: TypeAlias = Rates | Device


def noise_of(given: NoiseLike | None) -> Noise | None:
    """Noise from any of its forms.

    Raises:
        QcanonError: If it is neither a device nor three rates.
    """
    if given is None or isinstance(given, Device):
        return given
    target = getattr(given, "target", given)
    if hasattr(target, "instruction_supported"):
        return Device(target, getattr(given, "name", None) or "the given target")
    try:
        words = given.replace(",", " ").split() if isinstance(given, str) else given
        rates = Rates(*map(_rate, words))
        if all(0 <= rate < 1 for rate in rates):
            return rates
    except (TypeError, ValueError):
        pass
    raise QcanonError(
        "option",
        f"the noise is {reprlib.repr(given)}; give the chances of an error at a one-qubit gate, a "
        "wider gate and a readout, each from 0 to below 1, as in 0.001,0.01,0.02",
    )


def _rate(word: Any) -> float:
    return float(word[:-1]) / 100 if str(word).endswith("%") else float(word)

"""Checks a Qiskit pass manager one pass at a time."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from qcanon.equivalence.comparison import Comparison, compare
from qcanon.equivalence.explain import explain
from qcanon.errors import QcanonError
from qcanon.options import Level
from qcanon.read.sources import read
from qcanon.verdicts import Verdict

if TYPE_CHECKING:
    from qiskit import QuantumCircuit
    from qiskit.dagcircuit import DAGCircuit
    from qiskit.passmanager import GenericPass, PropertySet
    from qiskit.transpiler import PassManager


@dataclass(frozen=True)
class PassStep:
    """A pass that changed the circuit. It prints as its name, its verdict and the reasons."""

    name: str
    comparison: Comparison = field(repr=False)
    """Of the circuit before the pass, as A, with the one after it, as B."""
    before: QuantumCircuit = field(repr=False)
    after: QuantumCircuit = field(repr=False)
    """Each of the two carries the layout that held for it."""

    @property
    def verdict(self) -> Verdict:
        """Whether the pass kept the circuit's meaning."""
        return self.comparison.verdict

    @property
    def distance(self) -> float | None:
        """How far it moved the circuit, where that was computed."""
        return self.comparison.distance

    def __str__(self) -> str:
        return f"{self.name}: {explain(self.comparison)}"

    def __repr__(self) -> str:
        apart = f", {self.distance:.3g} apart" if self.distance else ""
        return f"<PassStep {self.name}: {self.verdict}{apart}>"


class _Watcher:
    """A pass manager's callback, which compares the circuit after each pass with the one before."""

    def __init__(self, circuit: QuantumCircuit, options: dict[str, Any]) -> None:
        from qiskit.converters import circuit_to_dag, dag_to_circuit

        self.options = options
        self.steps: list[PassStep] = []
        # A manager takes the circuit on its own wires, whatever layout it came with.
        self.circuit = dag_to_circuit(circuit_to_dag(circuit))
        self.contents = _contents(self.circuit)
        self.chosen: dict[int, object] | None = None
        self.is_laid_out = False

    def __call__(
        self, pass_: GenericPass, dag: DAGCircuit, property_set: PropertySet, **_: object
    ) -> None:
        from qiskit.converters import dag_to_circuit
        from qiskit.passmanager import PropertySet
        from qiskit.transpiler import TranspileLayout
        from qiskit.transpiler.passes import ApplyLayout

        layout = property_set["layout"]
        earlier, self.chosen = self.chosen, layout and dict(layout.get_physical_bits())
        if getattr(pass_, "is_analysis_pass", False):
            return
        # A layout is chosen by one pass and applied by a later one, unless a pass that chooses it
        # also routes the circuit.
        is_routed = self.chosen != earlier and property_set["final_layout"] is not None
        self.is_laid_out |= isinstance(pass_, ApplyLayout) or is_routed
        in_force = PropertySet(property_set)
        if not self.is_laid_out:
            in_force["layout"] = None
            in_force["original_qubit_indices"] = {bit: k for k, bit in enumerate(dag.qubits)}
        circuit = dag_to_circuit(dag)
        circuit._layout = TranspileLayout.from_property_set(dag, in_force)
        contents = _contents(circuit)
        if contents != self.contents:
            comparison = compare(self.circuit, circuit, **self.options)
            self.steps.append(PassStep(pass_.name(), comparison, self.circuit, circuit))
        self.circuit, self.contents = circuit, contents


def _contents(circuit: QuantumCircuit) -> object:
    """What a pass may change. Qiskit's own `==` would pass over small changes to angles."""
    from qcanon.read.from_qiskit.layout import wiring

    names = [instruction.name for instruction in circuit.data]
    return sorted(names), wiring(circuit, on_device=False), read(circuit, "B").ops()


def check_passes(manager: PassManager, circuit: QuantumCircuit, **options: Any) -> list[PassStep]:
    """Runs a pass manager, and compares the circuit before and after each pass that changes it.

    Each circuit is read through the layout of its moment, so layout and routing are sound steps.

    Args:
        manager: A `PassManager` or a `StagedPassManager`.
        circuit: The circuit to run it on, which is left as it is.
        **options: Those of `compare`, but for `layout`. Unless `level` or `inputs` is given, the
            level is `unitary`, since many faults do not show from all zeros.

    Raises:
        QcanonError: If an option is out of range, or a circuit cannot be read.
    """
    from qiskit import QuantumCircuit

    if not isinstance(circuit, QuantumCircuit):
        raise TypeError(f"check_passes takes one QuantumCircuit, not {type(circuit).__name__}")
    if options.get("layout") is not None:
        raise QcanonError("option", "check_passes follows the manager's layout; leave out layout")
    if options.get("inputs") is None:
        options.setdefault("level", Level.UNITARY)
    watcher = _Watcher(circuit, options)
    # A manager that changes nothing must not hide a bad option.
    compare(watcher.circuit, watcher.circuit, **options)
    manager.run(circuit, callback=watcher)
    return watcher.steps

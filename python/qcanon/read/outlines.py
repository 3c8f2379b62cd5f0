"""Circuits with their control flow as it was written, which the core's flat lists have lost."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from qcanon import _core
from qcanon.errors import QcanonError
from qcanon.read.qpy import read_qpy
from qcanon.read.readers import read_foreign
from qcanon.read.sources import Sources, flatten, is_circuit, to_input

if TYPE_CHECKING:
    from qiskit import QuantumCircuit


class Outline(NamedTuple):
    """A circuit, and the same operations as a tree of the statements in `_core.pyi`."""

    circuit: _core.Circuit
    statements: Sequence[Any]


def of_qiskit(circuit: QuantumCircuit) -> Outline:
    """That of a circuit in memory, on the wires that it has."""
    from qcanon.read.from_qiskit import lowered

    ops, variable_bits = lowered(circuit, on_device=True)
    flat = _core.Circuit(circuit.num_qubits, circuit.num_clbits, ops, variable_bits)
    return Outline(flat, _core.normalised(ops))


class Outlines:
    """Reads the members of a corpus. One that Qiskit has routed stays on its device's wires.

    Attributes:
        corpus: What there is to read.
    """

    def __init__(self, sources: Sources) -> None:
        named = flatten(sources)
        self._in_memory = {name: source for name, source in named if is_circuit(source)}
        # The corpus needs only the names of those in memory.
        inputs = [(name, b"") if is_circuit(one) else to_input(one, name) for name, one in named]
        self.corpus = _core.Corpus(inputs, None, partial(read_foreign, on_device=True))

    def read(
        self, program: int, member: int | None, path: str
    ) -> tuple[QuantumCircuit | bytes, Outline]:
        """A mutant, or with None the original, given its path: as it came, and its outline."""
        try:
            content = self.corpus.content(program, member)
            if not content and path in self._in_memory:
                return self._in_memory[path], of_qiskit(self._in_memory[path])
            if _core.format_of(content) == "qpy":
                circuit = read_qpy(content)
                return circuit, of_qiskit(circuit)
            return content, Outline(*self.corpus.outline(program, member))
        except QcanonError as error:
            raise error.in_file(path) from None

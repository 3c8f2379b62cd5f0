"""One circuit's canonical form: as a hash, bytes, text or a graph."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from qcanon import _core
from qcanon.options import DEFAULT_TOLERANCE, Level, Measurements
from qcanon.read.sources import Source, read

if TYPE_CHECKING:
    import rustworkx


class Node(NamedTuple):
    """A node of the canonical DAG."""

    layer: int
    """Its layer. Every edge leads to a later one."""
    label: str | None
    """None for a Pauli rotation; otherwise what the node is, such as a reset."""
    paulis: tuple[str, ...]
    """A rotation's axis, or the Paulis that another node acts on, each as in `+X0 Z3`."""
    angle: float | None
    """A rotation's θ in exp(−iθP/2), in radians."""


def canonicalise(
    circuit: Source, level: str, relabel: bool, measurements: str, tolerance: float
) -> _core.Canonical:
    """The core's canonical form of a circuit."""
    options = _core.Options(level, relabel, measurements, tolerance)
    return _core.Canonical(read(circuit), options)


def hash(
    circuit: Source,
    *,
    level: Level | str = Level.STATE,
    relabel: bool = False,
    measurements: Measurements | str = Measurements.KEEP,
    tolerance: float = DEFAULT_TOLERANCE,
) -> str:
    """The canonical hash: a scheme such as `c1:`, then 32 hex digits.

    Equal hashes prove two circuits equivalent; different hashes prove nothing. A hash depends on
    the circuit and the options alone.

    Args:
        circuit: The path of an OpenQASM 2, OpenQASM 3 or QPY file, or a `QuantumCircuit`, which
            is read through its transpiler layout if it has one.
        level: What equivalent circuits share. Global phase never counts.
        relabel: Whether one renaming of the qubits is allowed. At `outcome` it always is.
        measurements: What becomes of the final measurements.
        tolerance: The largest distance that counts as equivalent, at least 1e-12.

    Raises:
        QcanonError: If the circuit cannot be read, or an option is out of range.
    """
    return canonicalise(circuit, level, relabel, measurements, tolerance).hash()


def canonical_bytes(
    circuit: Source,
    *,
    level: Level | str = Level.STATE,
    relabel: bool = False,
    measurements: Measurements | str = Measurements.KEEP,
    tolerance: float = DEFAULT_TOLERANCE,
) -> bytes:
    """The bytes of which `xxhash.xxh3_128_hexdigest` gives the digits of the hash.

    The arguments and errors are those of `hash`.
    """
    return canonicalise(circuit, level, relabel, measurements, tolerance).encoded()


def canonical_text(
    circuit: Source,
    *,
    level: Level | str = Level.STATE,
    relabel: bool = False,
    measurements: Measurements | str = Measurements.KEEP,
    tolerance: float = DEFAULT_TOLERANCE,
) -> str:
    """The canonical form for people to read. Its layout may change between releases.

    The arguments and errors are those of `hash`.
    """
    return canonicalise(circuit, level, relabel, measurements, tolerance).text()


def canonical_dag(
    circuit: Source,
    *,
    level: Level | str = Level.STATE,
    relabel: bool = False,
    measurements: Measurements | str = Measurements.KEEP,
    tolerance: float = DEFAULT_TOLERANCE,
) -> rustworkx.PyDAG[Node, None]:
    """The canonical DAG: `Node`s in canonical order, with edges where order matters.

    Clifford gates have no nodes, so equal graphs do not prove equivalence: compare hashes.
    The arguments and errors are those of `hash`.
    """
    import rustworkx

    form = canonicalise(circuit, level, relabel, measurements, tolerance)
    dag: rustworkx.PyDAG[Node, None] = rustworkx.PyDAG()
    dag.add_nodes_from(
        [Node(layer, label, tuple(paulis), angle) for layer, label, paulis, angle in form.nodes()]
    )
    dag.add_edges_from_no_data(form.edges())
    return dag

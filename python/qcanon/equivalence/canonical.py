"""One circuit's canonical form: as a hash, bytes, text or a graph."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from qcanon import _core
from qcanon.equivalence.keywords import Keywords, equivalence_from, with_keywords
from qcanon.errors import QcanonError
from qcanon.read.sources import Source, name_of, read

if TYPE_CHECKING:
    import rustworkx
    from typing_extensions import Unpack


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


def _form(circuit: Source, keywords: Keywords) -> _core.Canonical:
    equivalence, loaded = equivalence_from(keywords), read(circuit)
    try:
        return _core.Canonical(loaded, equivalence.for_core())
    except QcanonError as error:
        raise error.in_file(name_of(circuit, "circuit")) from None


@with_keywords
def hash(circuit: Source, **keywords: Unpack[Keywords]) -> str:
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
        inputs: The states to start from; the distance is the largest over them. It is `zero`,
            `basis` or `any`; one of the last two for only some qubits, as `basis:0-3,7` or
            `("basis", [0, 1])`; labels such as `["01+", "0-r"]`; or a file with one on each line.
            The default is `zero`, and at `unitary`, which takes no other kind, `any`.
        observe: The only qubits to compare, in place of the final measurements: `0-3,7`, a number,
            or several. Bits, as `c0-2`, are compared by their distribution, at the level `outcome`.

    Raises:
        QcanonError: If the circuit cannot be read, an option is out of range, or `inputs` or
            `observe` does not fit the circuit.
    """
    return _form(circuit, keywords).hash()


@with_keywords
def canonical_bytes(circuit: Source, **keywords: Unpack[Keywords]) -> bytes:
    """The bytes of which `xxhash.xxh3_128_hexdigest` gives the digits of the hash.

    The arguments and errors are those of `hash`.
    """
    return _form(circuit, keywords).encoded()


@with_keywords
def canonical_text(circuit: Source, **keywords: Unpack[Keywords]) -> str:
    """The canonical form for people to read. Its layout may change between releases.

    The arguments and errors are those of `hash`.
    """
    return _form(circuit, keywords).text()


@with_keywords
def canonical_dag(circuit: Source, **keywords: Unpack[Keywords]) -> rustworkx.PyDAG[Node, None]:
    """The canonical DAG: `Node`s in canonical order, with edges where order matters.

    Clifford gates have no nodes, so equal graphs do not prove equivalence: compare hashes.
    The arguments and errors are those of `hash`.
    """
    import rustworkx

    form = _form(circuit, keywords)
    dag: rustworkx.PyDAG[Node, None] = rustworkx.PyDAG()
    dag.add_nodes_from(
        [Node(layer, label, tuple(paulis), angle) for layer, label, paulis, angle in form.nodes()]
    )
    dag.add_edges_from_no_data(form.edges())
    return dag

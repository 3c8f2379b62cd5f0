"""What is known of a pair of circuits, and how."""

from qcanon.options import Word


class Verdict(Word):
    """The answer for one circuit against another."""

    EQUIVALENT = "equivalent"
    """Proved to be within the tolerance."""
    DISTINCT = "distinct"
    """Proved to be past the tolerance."""
    UNKNOWN = "unknown"
    """Neither could be proved."""
    ERROR = "error"
    """One of the two could not be read."""


class Proof(Word):
    """What established a verdict."""

    HASH = "hash"
    """The canonical hashes are equal."""
    WINDOW = "window"
    """The part in which the circuits differ was examined on its own."""
    SIMULATION = "simulation"
    """States or distributions were computed."""
    TRANSPILER = "transpiler"
    """The circuits match once transpiled. This inherits Qiskit's approximations."""

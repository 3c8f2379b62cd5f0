"""The sizes past which the readers in Python refuse input. The first five are the core's too."""

from __future__ import annotations

from typing import NamedTuple

from qcanon.errors import QcanonError


class Limit(NamedTuple):
    """The largest amount that is accepted, and what is counted."""

    most: int
    what: str

    def refusal(self) -> QcanonError:
        """The error for an amount past the ceiling."""
        message = f"over the limit of {self.most} {self.what}; split or shrink the input"
        return QcanonError("limit", message)

    def check(self, amount: int) -> None:
        """Refuses an amount past the ceiling."""
        if amount > self.most:
            raise self.refusal()


FILE_BYTES = Limit(256 << 20, "bytes in one file")
QUBITS = Limit(16_384, "qubits")
BITS = Limit(65_536, "classical bits")
OPERATIONS = Limit(10_000_000, "operations after expansion")
NESTING = Limit(128, "levels of nesting")

# A syntax tree in Python takes hundreds of times the memory of its text.
TREE_BYTES = Limit(4 << 20, "bytes in one script")
INTEGER_BITS = Limit(1024, "bits in one integer")

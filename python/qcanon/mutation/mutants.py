"""What `mutate` returns: its counts, and the mutants themselves if it wrote none."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from qcanon import _core
from qcanon.mutation.families import Family, open_corpus
from qcanon.read.sources import Generated


@dataclass(frozen=True)
class Mutants(Generated):
    """What `mutate` made: a corpus that `dedup` takes. Printing it gives the counts in words."""

    path: str
    """Where they were written. It is empty if they were not."""
    programs: Mapping[str, int]
    """The number of mutants of each original."""
    possible: int
    """The number of mutants that the operators and the order allow."""
    equivalent: int
    """Those that `distinct` passed over as equivalent to their original."""
    duplicates: int
    """Those that it passed over as equivalent to one that was kept."""
    unknown: int
    """Those that it passed over as not proved killable."""
    _families: Sequence[Family] = field(default=(), repr=False, compare=False)

    def __len__(self) -> int:
        return sum(self.programs.values())

    def __str__(self) -> str:
        programs = "1 program" if len(self.programs) == 1 else f"{len(self.programs):,} programs"
        counts = f"{len(self):,} of {self.possible:,} mutants of {programs}"
        lines = [f"Wrote {counts} to {self.path}." if self.path else f"Holds {counts}."]
        if self.equivalent or self.duplicates or self.unknown:
            lines.append(
                f"Passed over: {self.equivalent:,} equivalent to the original, "
                f"{self.duplicates:,} duplicates, {self.unknown:,} not proved killable."
            )
        return "\n".join(lines)

    def _written_to(self) -> str | None:
        return None if self._families else self.path

    def _open(self) -> _core.Corpus:
        return open_corpus(self._families)

    def _files(self) -> list[tuple[str, bytes]]:
        return [file for family in self._families for file in family.files()]

"""What `mutate` returns: its counts, and the mutants themselves if it wrote none."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from qcanon import _core
from qcanon.mutation.families import ROOT, Family, open_corpus
from qcanon.read.readers import load_qiskit, read_foreign
from qcanon.read.sources import Generated
from qcanon.results.destination import MUTANTS
from qcanon.results.frames import Tabular

if TYPE_CHECKING:
    from qiskit import QuantumCircuit


@dataclass(frozen=True)
class Mutants(Generated, Tabular):
    """What `mutate` made: a corpus that `dedup` takes. Printing it gives the counts in words.

    It iterates as Qiskit circuits, each with its mutant's `name` and its `metadata["program"]`.
    """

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
    _held: Sequence[tuple[str, bytes]] = field(default=(), repr=False, compare=False)

    def __len__(self) -> int:
        return sum(self.programs.values())

    def __iter__(self) -> Iterator[QuantumCircuit]:
        for path, content in self._contents():
            folder, _, file = path.rpartition("/")
            circuit = load_qiskit(content, "")
            circuit.name = file.rpartition(".")[0]
            circuit.metadata = {"program": folder.rpartition("/")[2].removeprefix("Mutants_")}
            yield circuit

    def _contents(self) -> Iterator[tuple[str, bytes]]:
        """Each mutant's path and file, in the order of the rows of `dedup`."""
        for family in sorted(self._families, key=lambda one: one.recipe.name):
            yield from (file for file in family.files() if file[0].startswith(ROOT + MUTANTS))
        if not self._families:
            corpus = _core.Corpus([self.path], None, read_foreign) if self.path else self._open()
            for program, (_, original, _) in enumerate(corpus.programs()):
                for mutant, path in enumerate(corpus.paths(program) if original else ()):
                    yield path.replace("\\", "/"), corpus.content(program, mutant)

    def _rows(self) -> list[dict[str, Any]]:
        return [{"program": name, "mutants": count} for name, count in self.programs.items()]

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
        return self.path or None

    def _open(self) -> _core.Corpus:
        if self._held:
            return _core.Corpus(self._held, None, read_foreign)
        return open_corpus(self._families)

    def _files(self) -> list[tuple[str, bytes]]:
        return [*self._held, *(file for family in self._families for file in family.files())]

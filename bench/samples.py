"""Small corpora that are made from a seeded sample of a large one: transpiled, or saved as QPY.

Mutants are drawn in families, so that an original's cost is shared as it is in a real run. A
program is drawn in proportion to its mutants, so the circuits are as large as the corpus's.
"""

import io
import random
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import harness

if TYPE_CHECKING:
    from qiskit import QuantumCircuit

FAMILY_SIZE = 40
BASIS = ("rz", "sx", "x", "cz")


class Family(NamedTuple):
    """The text of an original, and that of some of its mutants by name."""

    program: str
    original: str
    mutants: dict[str, str]


class Transpiling(NamedTuple):
    """How a set is transpiled, and the level at which its mutants can be compared."""

    optimization_level: int
    is_routed: bool
    level: str


# From level 2 on, Qiskit drops what the measurements cannot see.
TRANSPILINGS = {
    "level1": Transpiling(1, False, "state"),
    "level3": Transpiling(3, False, "outcome"),
    "routed": Transpiling(2, True, "outcome"),
}


def draw_families(corpus: Path, size: int, seed: int) -> list[Family]:
    """About `size` mutants of a folder or zip."""
    rng, families = random.Random(seed), []
    with harness.files_of(corpus) as (names, read):
        originals, mutants = harness.layout_of(names)
        by_program = defaultdict(list)
        for found in mutants:
            by_program[found[1]].append(found)
        drawn = Counter(found[1] for found in rng.choices(mutants, k=-(-size // FAMILY_SIZE)))
        for program, times in drawn.items():
            count = min(times * FAMILY_SIZE, size, len(by_program[program]))
            texts = {
                one[2]: read(one[0]).decode() for one in rng.sample(by_program[program], count)
            }
            families.append(Family(program, read(originals[program]).decode(), texts))
    return families


def copy_originals(corpus: Path, folder: Path) -> dict[str, int]:
    """Writes the originals that have mutants into a new folder, and gives their numbers of them."""
    folder.mkdir()
    with harness.files_of(corpus) as (names, read):
        originals, mutants = harness.layout_of(names)
        counts = Counter(found[1] for found in mutants)
        for program in counts:
            (folder / f"{program}.qasm").write_bytes(read(originals[program]))
    return counts


def load(text: str) -> "QuantumCircuit":
    """The circuit as TBE loads it. Only the child processes that call this import Qiskit."""
    from qiskit import QuantumCircuit

    return QuantumCircuit.from_qasm_str(text)


def _write(
    families: list[Family], target: Path, suffix: str, convert: Callable[[str], bytes | str]
) -> None:
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for program, original, mutants in families:
            archive.writestr(f"Origin_programs/{program}{suffix}", convert(original))
            for name, text in mutants.items():
                archive.writestr(
                    f"Mutated_programs/Mutants_{program}/{name}{suffix}", convert(text)
                )


def write_transpiled(families: list[Family], target: Path, how: Transpiling, seed: int) -> None:
    """Writes a zip in which each original and each mutant is transpiled on its own."""
    from qiskit import qasm2, transpile
    from qiskit.transpiler import CouplingMap

    def convert(text: str) -> str:
        circuit = load(text)
        transpiled = transpile(
            circuit,
            basis_gates=list(BASIS),
            coupling_map=CouplingMap.from_line(circuit.num_qubits) if how.is_routed else None,
            optimization_level=how.optimization_level,
            seed_transpiler=seed,
        )
        return str(qasm2.dumps(transpiled))

    _write(families, target, ".qasm", convert)


def write_qpy(families: list[Family], target: Path) -> None:
    """Writes a zip with a QPY file for each original and each mutant."""
    from qiskit import qpy

    def convert(text: str) -> bytes:
        qpy.dump(load(text), file := io.BytesIO())
        return file.getvalue()

    _write(families, target, ".qpy", convert)

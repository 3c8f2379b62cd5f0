"""The Rust core. Private: only the rest of this package may rely on it.

Every fault in the input is raised as `qcanon.errors.QcanonError`.
"""

from collections.abc import Callable, Sequence
from os import PathLike
from typing import Any, TypeAlias, final

__all__ = [
    "DEFAULT_BUDGET",
    "DEFAULT_MEMORY",
    "FIRST_HIDDEN",
    "GATES",
    "OVERLAP_SPREAD",
    "TOOLCHAIN_GATES",
    "Canonical",
    "Circuit",
    "Corpus",
    "Finder",
    "Options",
    "Space",
    "Table",
    "compare",
    "dedup",
    "differences",
    "format_of",
    "included_files",
    "misplaced",
    "names_before_export",
    "native_instruction",
    "normalised",
    "parse",
    "path_text",
    "read",
    "read_only",
    "signatures",
    "suite",
    "text_path",
]

# Bits, with the value that each must have.
_Bits: TypeAlias = Sequence[tuple[int, bool]]
# Such bits, and whether the test is negated.
_Condition: TypeAlias = tuple[_Bits, bool]
# Name, qubits, angles, bits, condition. The name is a key of GATES, "measure", "reset", or
# "opaque:" and a label. Opaque operations with one label are taken to be the same operation.
_Op: TypeAlias = tuple[str, Sequence[int], Sequence[float], Sequence[int], _Condition | None]
# The same, followed by None or by what the operation really is. Bodies name its qubits 0, 1, ….
#   (gate, formulas), for a gate with parameters. A formula is a number, ("parameter", name), or
#       "+", "*", "**" or a function, followed by formulas
#   ("if" | "switch", [(test, body), …], default), ("while", test, body), ("rounds", bodies),
#   ("break",), ("continue",), and ("store", type, expression), which writes the operation's bits
# An expression is ("value", type, float or little-endian bytes), ("load", type, bits),
# ("cast", type, expression), or an operator's sign and its operands. A type is like ("uint", 8),
# and that of a whole number as written is ("int", 0). A block that lists no qubits uses the
# names of the one around it.
# Any items after these six are passed over.
_Statement: TypeAlias = tuple[
    str, Sequence[int], Sequence[float], Sequence[int], _Condition | None, Any
]
# A path, or a name with a file's content, a circuit, or the QcanonError that converting it raised.
_Input: TypeAlias = str | PathLike[str] | tuple[str, bytes | Circuit | Exception]
# A name, a position in the original, whether the operation there goes, and one to put there.
_Edit: TypeAlias = tuple[str, int, int, Any]
# A program's name, its original's path and text, what the paths of its mutants start with, their
# space, and their numbers, or None for all.
_Family: TypeAlias = tuple[str, str, bytes, str, Space, Sequence[int] | None]
# Reads any file but OpenQASM, given its format ("qpy" or "script"), path and content.
# For a mutant that cannot be spliced, the format is "number" and the content is its digits.
# It is called on the thread that called the core.
_Reader: TypeAlias = Callable[[str, str, bytes], Circuit]

GATES: dict[str, tuple[int, int]]
"""The library: each gate's number of qubits and of angles."""
FIRST_HIDDEN: int
"""Bits from this number on hold variables, and are no part of the outcome."""
TOOLCHAIN_GATES: list[str]
"""Files that define the gates of other toolchains by the library's."""
OVERLAP_SPREAD: float
"""The overlaps in two signatures differ by at most this many times the circuits' distance."""
DEFAULT_BUDGET: float
DEFAULT_MEMORY: int

@final
class Options:
    def __new__(
        cls,
        level: str,
        relabel: bool,
        measurements: str,
        tolerance: float,
        inputs: str | None = None,
        observe: str | None = None,
    ) -> Options: ...
    @staticmethod
    def qubit_list(text: str, option: str) -> list[int]:
        """The qubits of a list such as `0-3,7`. `option` names it in an error."""
    @staticmethod
    def spelled(inputs: str | None, observe: str | None) -> tuple[str | None, str | None]:
        """The qubits that `inputs` names, and `observe`, each in its one spelling."""

@final
class Circuit:
    def __new__(
        cls, qubits: int, bits: int, ops: Sequence[_Op | _Statement], variable_bits: int = 0
    ) -> Circuit: ...
    @staticmethod
    def of_instructions(
        qubits: int,
        bits: int,
        steps: list[Any],
        classes: dict[type, tuple[str, int | None]],
        places: dict[Any, int],
    ) -> Circuit | None:
        """Qiskit's instructions, or None unless all are of the `classes` and make a circuit.

        A class has the name of a gate, "measure", "reset", or "" if it does nothing; and the state
        that its controls must have, unless that cannot change. `places` numbers qubits and bits.
        """
    @property
    def qubits(self) -> int: ...
    @property
    def bits(self) -> int: ...
    def depth(self) -> int: ...
    def ops(self) -> list[_Op]: ...

@final
class Canonical:
    def __new__(cls, circuit: Circuit, options: Options) -> Canonical: ...
    def hash(self) -> str: ...
    def encoded(self) -> bytes: ...
    def text(self) -> str: ...
    def nodes(self) -> list[tuple[int, str | None, list[str], float | None]]:
        """Layer, label (None for a rotation), Paulis as in "+X0 Z3", and a rotation's radians."""
    def edges(self) -> list[tuple[int, int]]: ...

@final
class Space:
    """The mutants that have `order` edits, each at another site, by their numbers. With an
    `original`, the core splices the edits into it, and otherwise uses only their names."""

    def __new__(
        cls, sites: Sequence[Sequence[_Edit]], order: int, original: Circuit | None
    ) -> Space: ...
    @property
    def size(self) -> int: ...
    def under_one_scheme(self) -> Space:
        """The same mutants, of which even one with no parameter left has the original's scheme."""
    def choices(self, number: int) -> list[tuple[int, int]]:
        """Each edit of a mutant, as its site and its place among that site's edits."""
    def name(self, number: int) -> str: ...

@final
class Corpus:
    def __new__(
        cls, inputs: Sequence[_Input], original: _Input | None, reader: _Reader
    ) -> Corpus: ...
    @staticmethod
    def of_edits(programs: Sequence[_Family], by_path: bool, reader: _Reader) -> Corpus:
        """Programs whose mutants are never written out. Those that are given by their numbers
        stay in that order, unless they are to go `by_path`."""
    def __len__(self) -> int:
        """The number of mutants."""
    def programs(self) -> list[tuple[str, str | None, int]]:
        """Each program's name, its original's path if it has one, and its number of mutants."""
    def files(self) -> list[str]:
        """The circuit files and archives on disk that it was listed from."""
    def paths(self, program: int) -> list[str]: ...
    def content(self, program: int, mutant: int | None) -> bytes:
        """The bytes of a mutant's file, or with None of the original's."""
    def circuit(self, program: int, mutant: int | None) -> Circuit: ...
    def outline(self, program: int, mutant: int | None) -> tuple[Circuit, list[_Statement]]:
        """The circuit, and its statements in the form that `normalised` gives. Those of OpenQASM 3
        have its branches and loops."""
    def has_dynamic_mismatch(self, program: int) -> bool:
        """Whether a program has a dynamic circuit, and two whose final measurements differ."""
    def select(self, parts: Sequence[tuple[int, Sequence[int] | None]]) -> Corpus:
        """Some programs, each with some of its mutants, or with None all of them."""
    def included(self, program: int, mutant: int | None) -> list[tuple[str, bytes]]:
        """The name and content of each file that one includes, directly or not."""
    def assembled(
        self, parts: Sequence[tuple[str, _Input | None, Sequence[_Input], int, Sequence[int]]]
    ) -> Corpus:
        """New programs. Each has a name, an original unless it keeps that of the program that it
        is made from, its first mutants, that program, and the mutants that follow from there."""
    def digests(self, program: int) -> list[str | None]:
        """A key of the content of the original and of each mutant, with the files that they
        include. It is None for what is missing or cannot be read."""

@final
class Finder:
    def __new__(cls) -> Finder: ...
    def read(self, input: _Input, reader: _Reader) -> Circuit:
        """As the function `read`, but an archive is listed once for all its members."""

@final
class Table:
    def __new__(cls, columns: dict[str, Sequence[str]]) -> Table:
        """The inverse of `texts`. Columns that the core does not know are kept. A `class` may be
        any label, with "0" for the original's: the classes are numbered afresh."""
    @staticmethod
    def joined(tables: Sequence[Table]) -> Table:
        """The rows of tables that have the same columns, one table after another."""
    def record(self, corpus: Corpus, options: str) -> None:
        """Fills in the columns that say of what run these are the results."""
    def rename(self, program: int, name: str, classes: Sequence[int | None]) -> None:
        """Gives a program another name, and its rows these classes."""
    def describe(self, program: int, mutant: int, edit: tuple[str, str, int, str]) -> None:
        """Sets a row's `operator`, `gate`, `position` and `edit`."""
    def columns(self) -> dict[str, str]:
        """The kind of each column, in order: "text", "word", "integer" or "real"."""
    def __len__(self) -> int: ...
    def texts(self, column: str) -> list[str]:
        """A column as text, with "" where it is empty."""
    def classes(self) -> bytes:
        """Native int64 values; -1 in the row of a file that could not be read."""
    def distances(self) -> bytes:
        """Native float64 values; NaN where there is none."""
    def counts(self) -> dict[str, int]:
        """`mutants` = `equivalent` + `duplicates` + `left` + `errors`; `programs`, `unknown`."""
    def unique(self) -> list[str]:
        """The path of the first member of each class that is left to test."""
    def errors(self, most: int) -> list[str]:
        """The first few different error details."""
    def write_csv(self, write: Callable[[bytes], object], jobs: int) -> None:
        """Passes the header and rows to `write`, in large pieces that `jobs` threads make."""

def format_of(content: bytes) -> str:
    """One of "qasm2", "qasm3", "qpy" and "script"."""

def names_before_export(names: Sequence[str]) -> list[str]:
    """The names of parameters, as they were before Qiskit made identifiers of them."""

def native_instruction(name: str) -> str | None:
    """What IBM's or Aer's instruction does: "measure", "reset", "measure_reset" or "save"."""

def normalised(statements: Sequence[_Op | _Statement]) -> list[_Statement]:
    """The same statements as the core understands them. Blocks list no qubits, and a formula is a
    number or ("+", constant, ("*", number, atom), …). Operations under a condition come back as
    ("each", condition, body), in which each operation is tested anew."""

def parse(text: str, folder: str) -> Circuit:
    """OpenQASM of either version, with the files that it includes from a folder."""

def path_text(path: str | PathLike[str]) -> str:
    """A path as the core's tables and errors hold it: with what is not UTF-8 escaped."""

def included_files(path: str) -> list[str]:
    """The files that an OpenQASM file includes, directly or not. Any other file includes none."""

def text_path(text: str) -> str:
    """The inverse of `path_text`."""

def read(input: _Input, reader: _Reader) -> Circuit: ...
def dedup(
    corpus: Corpus,
    options: Options,
    method: str,
    budget: float,
    memory: int,
    jobs: int,
    progress: Callable[[int, int], object] | None,
    any_layout: bool = False,
) -> Table:
    """Calls `progress(done, total)` on this thread ten times a second, and stops on Ctrl-C."""

def misplaced(corpus: Corpus, table: Table, options: Options, jobs: int) -> str | None:
    """The path of a distinct mutant that is equivalent under another layout. A few are tried."""

def signatures(
    corpus: Corpus, options: Options, jobs: int
) -> list[list[tuple[int, float | None] | None]]:
    """By program, what each mutant that can be read shares with all that are equivalent to it: a
    digest of its final measurements, and if it is narrow, its overlap with a fixed state."""

def differences(
    corpus: Corpus, program: int, base: bytes, jobs: int
) -> list[tuple[bytes, tuple[int, bytes, int] | None] | None]:
    """Each mutant's digest. Unless it includes other files, also how many bytes at its start are
    those of `base`, the bytes that follow, and how many at its end are those of `base`."""

def compare(
    a: Circuit,
    b: Circuit,
    options: Options,
    method: str,
    budget: tuple[float, int],
    layout: str | None,
) -> dict[str, Any]:
    """`verdict`, `proof` (or None), `distance` (or None), `detail`, `hash_a`, `hash_b`, `agree_at`
    (the strongest level proved, or None), `edit` (None, or a dict of `position`, `removed` and
    `added`), `witness` and `place` (None, or a dict), `layout` and `passing_layout` (None, or two
    lists) and `passing_tolerance`. The budget is the work and the memory."""

def read_only(corpus: Corpus, jobs: int, parse: bool) -> int:
    """Reads each mutant, and perhaps parses it, only to count it: the floor of a run's time."""

def suite(
    corpus: Corpus,
    program: int,
    targets: Sequence[tuple[int, bool]],
    options: Options,
    goal: tuple[int, float, float, float],
    rates: Callable[[list[tuple[str, list[int]]]], Sequence[float]] | None,
    budget: tuple[float, int],
    jobs: int,
) -> dict[str, Any]:
    """The tests that kill some mutants of a program, each given with whether it is proved distinct.
    The result names them by their positions in that list. `goal` is the most shots of a test, the
    risks of a false alarm and of a miss, and how far a mutant's probabilities may be from those of
    one that it stands for. `rates` gives the chance of an error at each of some operations. If the
    original cannot be simulated, the one key is `obstacle`."""

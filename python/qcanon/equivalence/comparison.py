"""One pair of circuits: the verdict, and the reasons for it."""

from __future__ import annotations

import math
import reprlib
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, NoReturn, TypeAlias

from qcanon import _core
from qcanon.equivalence.layout import Layout, LayoutLike, layout_text
from qcanon.equivalence.question import InputsLike, PairsLike, QubitsLike, question
from qcanon.errors import QcanonError
from qcanon.options import (
    DEFAULT_TOLERANCE,
    Equivalence,
    Level,
    Measurements,
    Method,
    Scope,
    check_resources,
)
from qcanon.read.sources import Source, name_of, read
from qcanon.results import notebook
from qcanon.results.frames import Tabular
from qcanon.verdicts import Proof, Verdict

# Between two compilations, an edit has thousands of statements.
_SHORT = reprlib.Repr()
_SHORT.maxlist, _SHORT.maxstring = 4, 80
_SHOWN_IN_NOTEBOOK = 10


@dataclass(frozen=True)
class Edit:
    """What turns A into B, with gate definitions written out."""

    position: int
    """The index, among A's operations, at which the two part."""
    removed: list[str]
    """The statements that only A has."""
    added: list[str]
    """The statements that only B has."""

    def __repr__(self) -> str:
        removed, added = _SHORT.repr(self.removed), _SHORT.repr(self.added)
        return f"Edit(position={self.position}, removed={removed}, added={added})"


@dataclass(frozen=True)
class Operation:
    """One operation of a circuit, with gate definitions written out."""

    position: int
    """Its index among the circuit's operations."""
    line: int | None
    """The line of the OpenQASM statement that it comes from."""
    statement: str
    qubits: list[int]


@dataclass(frozen=True)
class Place:
    """What is left of A and of B once all that matches has been cancelled."""

    qubits: list[int]
    """The qubits of A on which the two differ there."""
    a: list[Operation]
    b: list[Operation]
    distance: float | None
    """Between the two as operators, leaving aside small rotations that were dropped elsewhere."""

    def __repr__(self) -> str:
        a, b = (_SHORT.repr([op.statement for op in ops]) for ops in (self.a, self.b))
        return f"<Place on qubits {self.qubits}: {a} in A, {b} in B>"


@dataclass(frozen=True)
class InputWitness:
    """An input state that A and B take to different states."""

    kind: Literal["input"] = field(default="input", init=False)
    input: str
    """A label for Qiskit's `Statevector.from_label`: the highest qubit comes first."""
    undo: int
    """First run the inverse of this many of A's first gates on that state."""
    distance: float
    """The distance between the two final states. For dynamic circuits, and where only some qubits
    are observed, it is the trace distance."""
    parameters: dict[str, float] | None = field(default=None, hash=False)
    """A value for each unbound parameter, by its name; None if there are none."""


@dataclass(frozen=True)
class OutcomeWitness:
    """An outcome to which A and B give different probabilities."""

    kind: Literal["outcome"] = field(default="outcome", init=False)
    outcome: str
    """The bits, highest first, with `x` for one that is summed over. What is observed takes the
    place of the bits, with its bits above its qubits."""
    probability_a: float
    probability_b: float
    shots: float
    """Roughly how many shots tell the two whole distributions apart, 19 times in 20."""
    input: str | None = None
    """The state to start from, as in `InputWitness`; None is all zeros."""
    parameters: dict[str, float] | None = field(default=None, hash=False)
    """A value for each unbound parameter, by its name; None if there are none."""


@dataclass(frozen=True)
class MeasurementsWitness:
    """A bit into which A and B finally measure different qubits; None is no qubit."""

    kind: Literal["measurements"] = field(default="measurements", init=False)
    bit: int
    qubit_a: int | None
    qubit_b: int | None
    parameters: dict[str, float] | None = field(default=None, hash=False)
    """A value for each unbound parameter, by its name; None if there are none."""


@dataclass(frozen=True)
class Mismatch:
    """A final measurement in which A and B differ, which makes them distinct."""

    bit: int
    qubit_a: int | None
    """The qubit that A finally measures into the bit; None is no qubit."""
    qubit_b: int | None
    blamed_a: Operation | None
    """If A measures into the bit but not finally, the operation that keeps it from being final."""
    blamed_b: Operation | None
    passes_performed: bool
    """Whether they were proved equivalent with every measurement carried out."""


Witness: TypeAlias = InputWitness | OutcomeWitness | MeasurementsWitness

_WITNESSES: dict[str, type[Witness]] = {
    "input": InputWitness,
    "outcome": OutcomeWitness,
    "measurements": MeasurementsWitness,
}


@dataclass(frozen=True)
class Comparison(Tabular):
    """The answer for one pair. It has no truth value, which would hide `unknown`."""

    verdict: Verdict
    level: Level
    """The level asked for."""
    proof: Proof | None
    """What established the verdict; None if it is `unknown`."""
    distance: float | None
    """The distance at that level, where it was computed. It is never a mere bound."""
    detail: str
    """For `unknown`, what stopped the decision."""
    hash_a: str
    hash_b: str
    agree_at: Level | None
    """The strongest level at which the two were proved equivalent."""
    edit: Edit | None
    witness: Witness | None
    """For `distinct`, a way to see the difference."""
    place: Place | None = None
    """Where the two differ, if they are not equivalent and it is a small part of them."""
    layout: Layout | None = None
    """The layout under which B was read, if one was asked for."""
    passing_layout: Layout | None = None
    """If they differ only by a permutation of the wires, a layout that makes them equivalent."""
    passing_tolerance: float | None = None
    """If they differ only by small rotations, a tolerance that makes them equivalent."""
    inputs: str | None = None
    """The inputs asked for, as `--inputs` takes them; None is the level's own."""
    observe: str | None = None
    """The qubits and bits that were observed, as `--observe` takes them."""
    lower: float = 0.0
    """The distance was proved to be at least this."""
    upper: float = 2.0
    """The distance was proved to be at most this."""
    steps: list[str] = field(default_factory=list)
    """The reductions and the engine that proved these bounds, in order."""
    mismatch: Mismatch | None = None
    """A final measurement in which the two differ, where they must measure alike."""

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "a Comparison is neither true nor false, since it may be unknown; "
            'test its verdict, as in `result.verdict == "equivalent"`'
        )

    def _rows(self) -> list[dict[str, Any]]:
        return [self.to_dict()]

    def _repr_html_(self) -> str:
        """The verdict and its reasons, for a notebook."""
        meaning = Scope(self.inputs, self.observe).meaning(self.level)
        agree_at = None if self.agree_at is self.level else self.agree_at
        facts = {
            "Proof": self.proof,
            "Steps": "; ".join(self.steps),
            "Reason": self.detail,
            "Distance": None if self.distance is None else f"{self.distance:.3g}",
            "They agree at level": agree_at,
            "Layout": self.layout,
            "A layout that passes": self.passing_layout,
            "A tolerance that passes": self.passing_tolerance,
            **_difference_facts(self.edit, self.place),
            **(_witness_facts(self.witness) if self.witness else {}),
        }
        return notebook.card(
            f"{self.verdict.capitalize()} at level {self.level}",
            notebook.line(f"Equivalent means {meaning}."),
            notebook.facts({name: value for name, value in facts.items() if value}),
        )

    def to_dict(self) -> dict[str, Any]:
        """The fields as nested dicts, ready for `json.dumps`."""
        return asdict(self)

    @classmethod
    def _from_core(cls, fields: dict[str, Any], equivalence: Equivalence) -> Comparison:
        witness = dict(fields["witness"] or {})
        return cls(
            verdict=Verdict(fields["verdict"]),
            level=equivalence.level,
            proof=Proof(fields["proof"]) if fields["proof"] else None,
            distance=fields["distance"],
            detail=fields["detail"],
            hash_a=fields["hash_a"],
            hash_b=fields["hash_b"],
            agree_at=Level(fields["agree_at"]) if fields["agree_at"] else None,
            edit=Edit(**fields["edit"]) if fields["edit"] else None,
            witness=_WITNESSES[witness.pop("kind")](**witness) if witness else None,
            place=_place(**fields["place"]) if fields["place"] else None,
            layout=Layout(*fields["layout"]) if fields["layout"] else None,
            passing_layout=Layout(*fields["passing_layout"]) if fields["passing_layout"] else None,
            passing_tolerance=fields["passing_tolerance"],
            inputs=equivalence.inputs,
            observe=equivalence.observe,
            lower=fields["lower"],
            upper=fields["upper"],
            steps=fields["steps"],
            mismatch=_mismatch(**fields["mismatch"]) if fields["mismatch"] else None,
        )


def _difference_facts(edit: Edit | None, place: Place | None) -> dict[str, object]:
    """The edit; or where that is long, what is left once all that matches has been cancelled."""
    if edit is None:
        return {}
    where, a, b = f"at operation {edit.position}, counted from 0", edit.removed, edit.added
    if place and max(len(a), len(b)) > _SHOWN_IN_NOTEBOOK:
        where = f"on qubits {', '.join(map(str, place.qubits))} of A"
        a, b = ([op.statement for op in ops] for ops in (place.a, place.b))
    return {
        "They differ": where,
        "Only in A": notebook.code(a, _SHOWN_IN_NOTEBOOK),
        "Only in B": notebook.code(b, _SHOWN_IN_NOTEBOOK),
    }


def _witness_facts(witness: Witness) -> dict[str, object]:
    values = [f"{name} = {value!r}" for name, value in (witness.parameters or {}).items()]
    facts: dict[str, object] = {"To see it, bind": notebook.code(values, _SHOWN_IN_NOTEBOOK)}
    if isinstance(witness, MeasurementsWitness):
        a, b = (
            "nothing" if q is None else f"qubit {q}" for q in (witness.qubit_a, witness.qubit_b)
        )
        return facts | {f"Bit {witness.bit} measures": f"{a} in A, {b} in B"}
    facts["Start from"] = (
        f"|{witness.input}⟩, highest qubit first" if witness.input else "all zeros"
    )
    if isinstance(witness, InputWitness):
        return facts | {
            "First undo": witness.undo and f"A's gates 1 to {witness.undo:,}",
            "The final states are": f"{witness.distance:.3g} apart",
        }
    a, b = (f"{round(p, 15):.12g}" for p in (witness.probability_a, witness.probability_b))
    shots = f"{math.ceil(witness.shots):,}" if witness.shots < 1e6 else f"{witness.shots:.1e}"
    return facts | {
        "Count the outcome": f"{witness.outcome}, highest first",
        "Its probability": f"{a} in A, {b} in B",
        "Shots": f"about {shots}, if every outcome is counted",
    }


def _place(qubits: list[int], a: list[Any], b: list[Any], distance: float | None) -> Place:
    return Place(qubits, [Operation(*op) for op in a], [Operation(*op) for op in b], distance)


def _mismatch(blamed: list[Any], **fields: Any) -> Mismatch:
    a, b = (Operation(*op) if op else None for op in blamed)
    return Mismatch(blamed_a=a, blamed_b=b, **fields)


def compare(
    a: Source,
    b: Source,
    *,
    level: Level | str = Level.STATE,
    relabel: bool = False,
    measurements: Measurements | str = Measurements.KEEP,
    tolerance: float = DEFAULT_TOLERANCE,
    inputs: InputsLike | None = None,
    observe: QubitsLike | PairsLike | None = None,
    method: Method | str = Method.FULL,
    budget: float = _core.DEFAULT_BUDGET,
    memory: int = _core.DEFAULT_MEMORY,
    layout: LayoutLike | None = None,
) -> Comparison:
    """Decides whether two circuits are equivalent. The narrower is padded with idle qubits.

    `level`, `relabel`, `measurements`, `tolerance`, `inputs` and `observe` are those of `hash`.

    Args:
        a: The original: a path or a `QuantumCircuit`.
        b: The circuit to compare with it.
        observe: May also pair the outputs of `a` with others of `b`, as `0,1:c3,c2` does, or
            `{0: "c3", 1: "c2"}`.
        method: `hash` only compares hashes; `full` also decides what they leave open.
        budget: The work allowed, in units of a few nanoseconds. Past it the verdict is `unknown`.
        memory: The memory allowed, in MiB. Past it the verdict is `unknown`.
        layout: Reads `b` as routed. It is `auto`, or for each qubit of `a` the wire of `b` on which
            it starts, or a pair of such lists for the start and the end, or their text, as in
            `2,0,1:0,2,1`. It takes the place of a layout that a Qiskit circuit carries.

    Raises:
        QcanonError: If a circuit cannot be read, an option is out of range, `inputs` or
            `observe` does not fit `a`, or the level is `outcome` and there is nothing to count.
    """
    equivalence = question(level, relabel, measurements, tolerance, inputs, observe, is_of_two=True)
    check_resources(budget, memory)
    text = None if layout is None else layout_text(layout)
    first, second = read(a, "A"), read(b, "B", on_device=layout is not None)
    try:
        fields = _core.compare(
            first, second, equivalence.for_core(), method, (budget, memory), text
        )
    except QcanonError as error:
        # Unless it is the method, the layout or B's list, the fault is the original's.
        is_of_b = error.message.startswith("the layout") or " but B has " in error.message
        if method in (Method.HASH, Method.FULL) and not is_of_b:
            raise error.in_file(name_of(a, "A")) from None
        raise
    return Comparison._from_core(fields, equivalence)

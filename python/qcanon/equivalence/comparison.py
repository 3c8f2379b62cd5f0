"""One pair of circuits: the verdict, and the reasons for it."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import Any, Literal, NoReturn, TypeAlias

from qcanon import _core
from qcanon.errors import QcanonError
from qcanon.options import DEFAULT_TOLERANCE, Level, Measurements, Method, check_resources
from qcanon.read.sources import Source, name_of, read
from qcanon.verdicts import Proof, Verdict


@dataclass(frozen=True)
class Edit:
    """What turns A into B, with gate definitions written out."""

    position: int
    """The index, among A's operations, at which the two part."""
    removed: list[str]
    """The statements that only A has."""
    added: list[str]
    """The statements that only B has."""


@dataclass(frozen=True)
class InputWitness:
    """An input state that A and B take to different states."""

    kind: Literal["input"] = field(default="input", init=False)
    input: str
    """A label for Qiskit's `Statevector.from_label`: the highest qubit comes first."""
    undo: int
    """First run the inverse of this many of A's first gates on that state."""
    distance: float
    """The distance between the two final states."""


@dataclass(frozen=True)
class OutcomeWitness:
    """An outcome to which A and B give different probabilities."""

    kind: Literal["outcome"] = field(default="outcome", init=False)
    outcome: str
    """The bits, highest first, with `x` for one that is summed over."""
    probability_a: float
    probability_b: float
    shots: float
    """Roughly how many shots tell the two whole distributions apart, 19 times in 20."""


@dataclass(frozen=True)
class MeasurementsWitness:
    """A bit into which A and B finally measure different qubits; None is no qubit."""

    kind: Literal["measurements"] = field(default="measurements", init=False)
    bit: int
    qubit_a: int | None
    qubit_b: int | None


Witness: TypeAlias = InputWitness | OutcomeWitness | MeasurementsWitness

_WITNESSES: dict[str, type[Witness]] = {
    "input": InputWitness,
    "outcome": OutcomeWitness,
    "measurements": MeasurementsWitness,
}


@dataclass(frozen=True)
class Comparison:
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

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "a Comparison is neither true nor false, since it may be unknown; "
            'test its verdict, as in `result.verdict == "equivalent"`'
        )

    def to_dict(self) -> dict[str, Any]:
        """The fields as nested dicts, ready for `json.dumps`."""
        return asdict(self)

    @classmethod
    def _from_core(cls, fields: dict[str, Any], level: Level) -> Comparison:
        witness = dict(fields["witness"] or {})
        return cls(
            verdict=Verdict(fields["verdict"]),
            level=level,
            proof=Proof(fields["proof"]) if fields["proof"] else None,
            distance=fields["distance"],
            detail=fields["detail"],
            hash_a=fields["hash_a"],
            hash_b=fields["hash_b"],
            agree_at=Level(fields["agree_at"]) if fields["agree_at"] else None,
            edit=Edit(**fields["edit"]) if fields["edit"] else None,
            witness=_WITNESSES[witness.pop("kind")](**witness) if witness else None,
        )


def compare(
    a: Source,
    b: Source,
    *,
    level: Level | str = Level.STATE,
    relabel: bool = False,
    measurements: Measurements | str = Measurements.KEEP,
    tolerance: float = DEFAULT_TOLERANCE,
    method: Method | str = Method.FULL,
    budget: float = _core.DEFAULT_BUDGET,
    memory: int = _core.DEFAULT_MEMORY,
) -> Comparison:
    """Decides whether two circuits are equivalent. The narrower is padded with idle qubits.

    `level`, `relabel`, `measurements` and `tolerance` are those of `hash`.

    Args:
        a: The original: a path or a `QuantumCircuit`.
        b: The circuit to compare with it.
        method: `hash` only compares hashes; `full` also decides what they leave open.
        budget: The work allowed, in amplitude updates. Past it the verdict is `unknown`.
        memory: The memory allowed, in MiB. Past it the verdict is `unknown`.

    Raises:
        QcanonError: If a circuit cannot be read, an option is out of range, or the level is
            `outcome` and `a` measures nothing.
    """
    options = _core.Options(level, relabel, measurements, tolerance)
    check_resources(budget, memory)
    first, second = read(a, "A"), read(b, "B")
    try:
        fields = _core.compare(first, second, options, method, budget, memory)
    except QcanonError as error:
        # Unless it is the method, the fault is the original's.
        if method in (Method.HASH, Method.FULL):
            raise error.in_file(name_of(a, "A")) from None
        raise
    return Comparison._from_core(fields, Level(level))

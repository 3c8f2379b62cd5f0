"""A comparison in plain words."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from itertools import islice

from qcanon.equivalence.comparison import (
    Comparison,
    Edit,
    InputWitness,
    MeasurementsWitness,
    Mismatch,
    Operation,
    OutcomeWitness,
    Place,
)
from qcanon.options import Level, Scope
from qcanon.verdicts import Proof, Verdict

# Angles printed to six or seven digits leave circuits about this far apart.
ROUNDING_DISTANCE = 1e-5
_MOST_STATEMENTS = 10
_MOST_PARAMETERS = 8

_CLAIMS = {
    Verdict.EQUIVALENT: "A and B have",
    Verdict.DISTINCT: "A and B do not have",
    Verdict.UNKNOWN: "it was not decided whether A and B have",
}
_PROOFS = {
    Proof.HASH: "their canonical hashes are equal",
    Proof.WINDOW: "the part in which they differ was examined on its own",
    Proof.SIMULATION: "they were simulated",
    Proof.TRANSPILER: "they match once transpiled",
}


def _edit(edit: Edit, place: Place | None) -> Iterator[str]:
    sides = (("A", place.a), ("B", place.b)) if place else ()
    lines = [f", line {ops[0].line} of {name}" for name, ops in sides if ops and ops[0].line]
    yield f"Edit from A to B, at operation {edit.position} (counted from 0){''.join(lines)}:"
    for sign, statements in (("-", edit.removed), ("+", edit.added)):
        yield from (f"  {sign} {statement}" for statement in statements[:_MOST_STATEMENTS])
        if len(statements) > _MOST_STATEMENTS:
            yield f"  {sign} and {len(statements) - _MOST_STATEMENTS:,} more"


def _where(op: Operation) -> str:
    return f"operation {op.position}" if op.line is None else f"line {op.line}"


def _operations(sign: str, name: str, ops: list[Operation]) -> Iterator[str]:
    def line(op: Operation) -> str:
        return f"  {sign} {name}, {_where(op)}: {op.statement}"

    if len(ops) <= _MOST_STATEMENTS:
        yield from map(line, ops)
        return
    shown = _MOST_STATEMENTS // 2
    yield from map(line, ops[:shown])
    yield f"  {sign} and {len(ops) - 2 * shown + 1:,} more"
    yield from map(line, ops[1 - shown :])


def _place(place: Place, distance: float | None) -> Iterator[str]:
    qubits = ("qubit " if len(place.qubits) == 1 else "qubits ") + ", ".join(map(str, place.qubits))
    is_new = place.distance is not None and f"{place.distance:.3g}" != f"{distance or 0:.3g}"
    apart = f", {place.distance:.3g} apart as operators" if is_new else ""
    yield f"All else matches. What is left is on {qubits} of A{apart}:"
    yield from _operations("-", "A", place.a)
    yield from _operations("+", "B", place.b)


def _difference(result: Comparison) -> Iterator[str]:
    if result.passing_tolerance:
        yield (
            "They differ only by small rotations, such as a compiler drops or rounds; "
            f"--tolerance {result.passing_tolerance:g} passes."
        )
    elif result.passing_layout:
        yield (
            "They differ only by a permutation of the wires, as after routing; "
            f"--layout {result.passing_layout} passes, and --layout auto finds it."
        )
    elif result.edit and max(len(result.edit.removed), len(result.edit.added)) <= _MOST_STATEMENTS:
        yield from _edit(result.edit, result.place)
    elif result.place:
        yield from _place(result.place, result.distance)
    elif result.edit and result.verdict is not Verdict.EQUIVALENT:
        yield from _edit(result.edit, None)


def told_apart(a: float, b: float) -> tuple[str, str]:
    """Two numbers, with enough digits that they read differently."""
    digits = next((n for n in range(4, 17) if f"{a:.{n - 1}g}" != f"{b:.{n - 1}g}"), 17)
    return f"{a:.{digits}g}", f"{b:.{digits}g}"


def binding(parameters: Mapping[str, float]) -> str:
    """Values of parameters, with all their digits, so that they can be typed back in."""
    shown = [f"{name} = {value!r}" for name, value in islice(parameters.items(), _MOST_PARAMETERS)]
    if more := len(parameters) - len(shown):
        return f"{', '.join(shown)} and {more:,} more (compare --json gives them all)"
    return ", ".join(shown)


def _witness(witness: InputWitness | OutcomeWitness, scope: Scope) -> str:
    if isinstance(witness, InputWitness):
        state = f"the input |{witness.input}> (highest qubit first)"
        if witness.undo:
            gates = "gate" if witness.undo == 1 else f"{witness.undo:,} gates"
            state += f", after the inverse of A's first {gates} has been run on it"
        seen = scope.final_state().replace("state", "states")
        return f"on {state}, the {seen} are {witness.distance:.3g} apart."
    key = f"{scope.observed()}, highest first" if scope.observe else "highest bit first"
    key += ", x for either value" if "x" in witness.outcome else ""
    start = f"on the input |{witness.input}> (highest qubit first), " if witness.input else ""
    in_a, in_b = told_apart(witness.probability_a, witness.probability_b)
    shots = f"{math.ceil(witness.shots):,}" if witness.shots < 1e6 else f"{witness.shots:.1e}"
    return (
        f"{start}the outcome {witness.outcome} ({key}) "
        f"has probability {in_a} in A and {in_b} in B. "
        f"About {shots} {'shot reveals' if shots == '1' else 'shots reveal'} it, "
        "if every outcome is counted."
    )


def _mismatch(mismatch: Mismatch, agree_at: Level | None) -> Iterator[str]:
    in_a, in_b = (
        "nothing" if qubit is None else f"qubit {qubit}"
        for qubit in (mismatch.qubit_a, mismatch.qubit_b)
    )
    yield (
        f"The final measurements differ: into bit {mismatch.bit}, "
        f"A measures {in_a} and B measures {in_b}."
    )
    for name, op in ("A", mismatch.blamed_a), ("B", mismatch.blamed_b):
        if op:
            yield (
                f"{name} does measure into that bit, but the measurement is not final, "
                f"because of {_where(op)}: {op.statement}"
            )
    if mismatch.passes_performed:
        yield "--measurements perform passes: it carries out every measurement."
    if agree_at is Level.OUTCOME:
        yield "--level outcome passes."
    if not mismatch.passes_performed and agree_at is None:
        yield (
            "Neither carrying out the measurements nor counting their results was found to make "
            "them agree. --measurements ignore leaves final measurements out."
        )


def explain(result: Comparison) -> str:
    """The verdict and its reasons, one to a line. The first word is the verdict."""
    scope = Scope(result.inputs, result.observe)
    claim = f"{_CLAIMS[result.verdict]} {scope.meaning(result.level)}"
    lines = [f"{result.verdict} at level {result.level}: {claim}."]
    if result.proof:
        lines.append(f"Proof: {_PROOFS[result.proof]}.")
    if result.steps and result.proof is not Proof.HASH:
        lines.append(f"Steps: {'; '.join(result.steps)}.")
    if result.detail:
        lines.append(f"Reason: {result.detail}.")
        lines.append(f"The distance is between {result.lower:.3g} and {result.upper:.3g}.")
    if result.distance is not None:
        lines.append(f"Distance: {result.distance:.3g}")
        is_tiny = result.verdict is Verdict.DISTINCT and 0 < result.distance < ROUNDING_DISTANCE
        if is_tiny and not result.passing_tolerance:
            lines.append(
                "So small a distance may be the rounding of printed angles; "
                "--tolerance 1e-5 allows for it."
            )
    if result.agree_at and result.agree_at is not result.level:
        lines.append(f"They agree at level {result.agree_at}: {scope.meaning(result.agree_at)}.")
    if result.layout:
        lines.append(f"Layout: {result.layout}")
    lines += _difference(result)
    if result.mismatch:
        lines += _mismatch(result.mismatch, result.agree_at)
    if result.witness and not isinstance(result.witness, MeasurementsWitness):
        values = result.witness.parameters
        bound = f"with {binding(values)}, " if values else ""
        lines.append(f"Witness: {bound}{_witness(result.witness, scope)}")
    return "\n".join(lines)

"""A comparison in plain words."""

from __future__ import annotations

import math
from collections.abc import Iterator

from qcanon.equivalence.comparison import Comparison, Edit, InputWitness, OutcomeWitness, Witness
from qcanon.verdicts import Proof, Verdict

# Angles printed to six or seven digits leave circuits about this far apart.
ROUNDING_DISTANCE = 1e-5
_MOST_STATEMENTS = 10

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


def _edit(edit: Edit) -> Iterator[str]:
    yield f"Edit from A to B, at operation {edit.position} (counted from 0):"
    for sign, statements in (("-", edit.removed), ("+", edit.added)):
        yield from (f"  {sign} {statement}" for statement in statements[:_MOST_STATEMENTS])
        if len(statements) > _MOST_STATEMENTS:
            yield f"  {sign} and {len(statements) - _MOST_STATEMENTS:,} more"


def told_apart(a: float, b: float) -> tuple[str, str]:
    """Two numbers, with enough digits that they read differently."""
    digits = next((n for n in range(4, 17) if f"{a:.{n - 1}g}" != f"{b:.{n - 1}g}"), 17)
    return f"{a:.{digits}g}", f"{b:.{digits}g}"


def _witness(witness: Witness) -> str:
    if isinstance(witness, InputWitness):
        state = f"the input |{witness.input}> (highest qubit first)"
        if witness.undo:
            gates = "gate" if witness.undo == 1 else f"{witness.undo:,} gates"
            state += f", after the inverse of A's first {gates} has been run on it"
        return f"on {state}, the final states are {witness.distance:.3g} apart."
    if isinstance(witness, OutcomeWitness):
        key = "highest bit first" + (", x for either value" if "x" in witness.outcome else "")
        in_a, in_b = told_apart(witness.probability_a, witness.probability_b)
        shots = f"{math.ceil(witness.shots):,}" if witness.shots < 1e6 else f"{witness.shots:.1e}"
        return (
            f"the outcome {witness.outcome} ({key}) has probability {in_a} in A and {in_b} in B. "
            f"About {shots} {'shot reveals' if shots == '1' else 'shots reveal'} it, "
            "if every outcome is counted."
        )
    in_a, in_b = (
        "nothing" if qubit is None else f"qubit {qubit}"
        for qubit in (witness.qubit_a, witness.qubit_b)
    )
    return (
        f"into bit {witness.bit}, A measures {in_a} and B measures {in_b}. "
        "--measurements ignore leaves final measurements out."
    )


def explain(result: Comparison) -> str:
    """The verdict and its reasons, one to a line. The first word is the verdict."""
    claim = f"{_CLAIMS[result.verdict]} {result.level.meaning}"
    lines = [f"{result.verdict} at level {result.level}: {claim}."]
    if result.proof:
        lines.append(f"Proof: {_PROOFS[result.proof]}.")
    if result.detail:
        lines.append(f"Reason: {result.detail}.")
    if result.distance is not None:
        lines.append(f"Distance: {result.distance:.3g}")
        if result.verdict is Verdict.DISTINCT and 0 < result.distance < ROUNDING_DISTANCE:
            lines.append(
                "So small a distance may be the rounding of printed angles; "
                "--tolerance 1e-5 allows for it."
            )
    if result.agree_at and result.agree_at is not result.level:
        lines.append(f"They agree at level {result.agree_at}: {result.agree_at.meaning}.")
    if result.edit:
        lines += _edit(result.edit)
    if result.witness:
        lines.append(f"Witness: {_witness(result.witness)}")
    return "\n".join(lines)

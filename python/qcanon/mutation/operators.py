"""Every single edit of a program, grouped by the site at which it is made.

A site is an operation, a condition or a gap. There is a gap before each gate, and one at the end
of each qubit, ahead of its final measurement. Names and numbers follow Muskit's, so that tables of
kills that know a mutant by operator, gate and position apply.
"""

from __future__ import annotations

import math
import random
from bisect import bisect_left
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from qcanon import _core
from qcanon.errors import QcanonError
from qcanon.mutation.coupling import Edges
from qcanon.mutation.formulas import Formula, parameters_of, shifted, substituted
from qcanon.mutation.lines import Edit, Line, Mark, Op, Unconditional, gate, inverted
from qcanon.mutation.natives import SHAPES
from qcanon.mutation.program import Program
from qcanon.options import Word
from qcanon.read.devices import Coupling

MUSKIT_GATES = (
    *("x", "y", "z", "h", "s", "t", "sx", "id", "p", "rx", "ry", "rz"),
    *("cx", "cz", "swap", "rxx", "rzz", "ccx", "cswap"),
)
DEFAULT_ANGLES = (math.pi / 2, math.pi, 3 * math.pi / 2)


class Operator(Word):
    """A kind of edit."""

    ADD = "add"
    """Puts a gate into a gap."""
    REMOVE = "remove"
    """Takes a gate out."""
    REPLACE = "replace"
    """Puts another gate on the same qubits."""
    ANGLE = "angle"
    """Shifts one angle of a gate."""
    ADD_MEASUREMENT = "add-measurement"
    """Measures a qubit in a gap."""
    REMOVE_MEASUREMENT = "remove-measurement"
    """Takes a measurement out."""
    EXCHANGE_PARAMETER = "exchange-parameter"
    """Puts the previous or the next parameter, by name, in place of one in an angle."""
    NEGATE_PARAMETER = "negate-parameter"
    """Changes the sign of a parameter in an angle."""
    SCALE_PARAMETER = "scale-parameter"
    """Doubles or halves a parameter in an angle."""
    DROP_CONDITION = "drop-condition"
    """Runs the body of an `if` always, and its `else` never."""
    INVERT_CONDITION = "invert-condition"
    """Gives an `if` the opposite test."""


DEFAULT_OPERATORS = (Operator.ADD, Operator.REMOVE, Operator.REPLACE)
_PARAMETER_WORDS = {
    Operator.EXCHANGE_PARAMETER: "ExchangeParameter",
    Operator.NEGATE_PARAMETER: "NegateParameter",
    Operator.SCALE_PARAMETER: "ScaleParameter",
}


def _operands(beside: Sequence[int], count: int, wires: Sequence[int]) -> list[int]:
    """The qubits of a new gate: the last `count` in `beside`, with others first if too few."""
    at, size = bisect_left(wires, beside[-1]), len(wires)
    following = (wires[(at + step) % size] for step in range(1, min(count + 1, size)))
    return [*(qubit for qubit in following if qubit not in beside), *beside][-count:]


def _fitting(
    beside: Sequence[int], count: int, wires: Sequence[int], edges: Edges | None
) -> Sequence[int] | None:
    """The same, or None if the circuit or its device has no room for such a gate."""
    if edges and count > 1:
        return edges.edge_at(beside, wires) if count == 2 else None
    return _operands(beside, count, wires) if count <= len(wires) else None


def _ends(program: Program) -> list[int]:
    """For each qubit, where a gate goes that only its final measurements are to follow."""
    lines = program.lines
    if program.is_plain:
        places = [at for at, line in enumerate(lines) if isinstance(line, Op)]
    else:
        places = list(range(len(lines)))
    end, ends, busy = len(lines), dict[int, int](), set[int]()
    only_measurements_follow = True
    for at in reversed(places):
        line = lines[at]
        qubits = line.qubits if isinstance(line, Op) else ()
        is_outermost = program.is_plain or program.depths[at] == 0
        if not (isinstance(line, Op) and line.name == "measure" and is_outermost):
            only_measurements_follow = False
            busy.update(qubits)
        elif only_measurements_follow:
            end = at
        elif qubits[0] not in busy:
            ends[qubits[0]] = at
    return [ends.get(qubit, end) for qubit in range(program.qubits)]


def _added_at(program: Program, at: int, op: Op) -> Line:
    """A new operation joins the branch of its gap, except in OpenQASM 2, which has no branches."""
    return Unconditional(op) if program.is_plain and program.depths[at] else op


def _with_angle(old: Op, index: int, angle: Formula) -> Op | None:
    """The gate with one other angle, unless that is not finite."""
    try:
        (angle,) = Op(*_core.normalised([gate("rz", [0], [angle])])[0]).formulas
    except QcanonError:
        return None
    return gate(old.gate, old.qubits, [*old.formulas[:index], angle, *old.formulas[index + 1 :]])


def _neighbours(names: Sequence[str]) -> dict[str, list[str]]:
    """For each name, the one before it and the one after it, in a circle."""
    around = {name: [names[k - 1], names[(k + 1) % len(names)]] for k, name in enumerate(names)}
    return {name: list(dict.fromkeys(others)) for name, others in around.items()}


def _substitutes(operator: Operator, name: str, neighbours: Sequence[str]) -> list[Formula]:
    """What an operator puts in place of a parameter."""
    if operator == Operator.EXCHANGE_PARAMETER:
        return [("parameter", other) for other in neighbours]
    factors = [-1.0] if operator == Operator.NEGATE_PARAMETER else [2.0, 0.5]
    return [("*", factor, ("parameter", name)) for factor in factors]


@dataclass(frozen=True)
class Mutator:
    """The edits to make. A new gate's angles are drawn from `angles`."""

    operators: Collection[Operator]
    angles: Sequence[float]
    coupling: Coupling | None = None
    qubits: Collection[int] | None = None
    """The only wires that an edit may touch. None stands for those that the program uses."""

    def _wires(self, program: Program) -> list[int]:
        used = {qubit for op in program.ops for qubit in op.qubits} or range(program.qubits)
        chosen = used if self.qubits is None else self.qubits
        return [qubit for qubit in range(program.qubits) if qubit in chosen]

    def sites(self, program: Program, draws: random.Random) -> list[list[Edit]]:
        """The edits at each site that has any."""
        edges = Edges(self.coupling, program) if self.coupling else None
        ops = [(at, line) for at, line in enumerate(program.lines) if isinstance(line, Op)]
        gates = [(at, op) for at, op in ops if op.gate in SHAPES]
        measurements = [(at, op) for at, op in ops if op.name == "measure"]
        gaps = [(at, op.qubits) for at, op in gates]
        gaps += [(at, [qubit]) for qubit, at in enumerate(_ends(program))]
        # An added measurement borrows the qubit's own bit, so that only the collapse shows.
        bits = {op.qubits[0]: op.bits[0] for _, op in measurements if op.bits[0] < program.bits}
        unmeasured = [qubit for qubit in range(program.qubits) if qubit not in bits]
        bits |= {qubit: bit for bit, qubit in enumerate(unmeasured, program.bits)}

        wires, sites = self._wires(program), []
        allowed = set(wires)
        for number, (at, qubits) in enumerate(gaps, 1):
            if not (beside := [qubit for qubit in qubits if qubit in allowed]):
                continue
            new = self._added(beside, program.gates, wires, edges, draws)
            added = [(f"AddGate_{op.gate}", op) for op in new]
            # A second final measurement would only repeat the first.
            repeats = number > len(gates) and bits[beside[-1]] < program.bits
            if Operator.ADD_MEASUREMENT in self.operators and not repeats:
                added += [("AddMeasurement", Op("measure", beside[-1:], bits=[bits[beside[-1]]]))]
            lines = ((name, _added_at(program, at, op)) for name, op in added)
            sites.append([Edit(f"{name}_inGap_{number}_", at, 0, line) for name, line in lines])
        neighbours = _neighbours(parameters_of(angle for _, op in gates for angle in op.formulas))
        for number, (at, op) in enumerate(gates, 1):
            if allowed.issuperset(op.qubits):
                site = list(self._changed(number, at, op, program.gates, draws))
                sites.append(site + list(self._reparameterised(number, at, op, neighbours)))
        if Operator.REMOVE_MEASUREMENT in self.operators:
            for number, (at, op) in enumerate(measurements, 1):
                if op.qubits[0] in allowed:
                    sites.append([Edit(f"RemoveMeasurement_{number}_", at, 1, None)])
        sites += self._conditions(program)
        return list(filter(None, sites))

    def _added(
        self,
        beside: Sequence[int],
        gates: Sequence[str],
        wires: Sequence[int],
        edges: Edges | None,
        draws: random.Random,
    ) -> Iterator[Op]:
        operands_by_width: dict[int, Sequence[int] | None] = {}
        for name in gates if Operator.ADD in self.operators else ():
            width, angles = SHAPES[name]
            if width not in operands_by_width:
                operands_by_width[width] = _fitting(beside, width, wires, edges)
            if operands := operands_by_width[width]:
                yield gate(name, operands, self._drawn(angles, draws))

    def _drawn(self, count: int, draws: random.Random) -> Sequence[float]:
        return draws.choices(self.angles, k=count) if count else ()

    def _changed(
        self, number: int, at: int, old: Op, gates: Sequence[str], draws: random.Random
    ) -> Iterator[Edit]:
        if Operator.REMOVE in self.operators:
            yield Edit(f"RemoveGate_{number}_", at, 1, None)
        for name in gates if Operator.REPLACE in self.operators else ():
            width, count = SHAPES[name]
            if name != old.gate and width == len(old.qubits):
                angles = [*old.formulas, *self._drawn(count, draws)][:count]
                new = gate(name, old.qubits, angles)
                yield Edit(f"ReplaceGate_{name}_inPositionOfGate_{number}", at, 1, new)
        if Operator.ANGLE in self.operators:
            shifts = [(k, by) for k in range(len(old.formulas)) for by in self.angles if by]
            for variant, (index, shift) in enumerate(shifts, 1):
                angles = list(old.formulas)
                angles[index] = shifted(angles[index], shift)
                new = gate(old.gate, old.qubits, angles)
                yield Edit(f"ChangeAngle_{variant}_inPositionOfGate_{number}", at, 1, new)

    def _reparameterised(
        self, number: int, at: int, old: Op, neighbours: Mapping[str, Sequence[str]]
    ) -> Iterator[Edit]:
        for operator, word in _PARAMETER_WORDS.items():
            if operator not in self.operators:
                continue
            variants = (
                _with_angle(old, index, substituted(angle, name, value))
                for index, angle in enumerate(old.formulas)
                for name in parameters_of([angle])
                for value in _substitutes(operator, name, neighbours[name])
            )
            changed = (new for new in variants if new and new.formulas != old.formulas)
            for variant, new in enumerate(changed, 1):
                yield Edit(f"{word}_{variant}_inPositionOfGate_{number}", at, 1, new)

    def _conditions(self, program: Program) -> Iterator[list[Edit]]:
        marks = ((at, line) for at, line in enumerate(program.lines) if isinstance(line, Mark))
        tests = ((at, mark) for at, mark in marks if mark.word in ("if", "each"))
        for number, (at, mark) in enumerate(tests, 1):
            site = []
            if Operator.DROP_CONDITION in self.operators:
                site.append(Edit(f"DropCondition_{number}_", at, 1, Mark("always")))
            if Operator.INVERT_CONDITION in self.operators:
                site.append(Edit(f"InvertCondition_{number}_", at, 1, inverted(mark)))
            yield site

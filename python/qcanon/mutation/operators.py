"""Every single edit of a program, grouped by the site at which it is made.

A site is an operation or a gap. There is a gap before each gate, and one at the end of each qubit,
ahead of its final measurement. Names and numbers follow Muskit's, so that tables of kills that know
a mutant by operator, gate and position apply.
"""

from __future__ import annotations

import math
import random
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from qcanon import _core
from qcanon.mutation.coupling import Edges
from qcanon.mutation.qasm import Edit, Op, Program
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


DEFAULT_OPERATORS = (Operator.ADD, Operator.REMOVE, Operator.REPLACE)


def _operands(beside: Sequence[int], count: int, qubits: int) -> list[int]:
    """The qubits of a new gate: the last `count` in `beside`, with others first if too few."""
    following = ((beside[-1] + step) % qubits for step in range(1, min(count + 1, qubits)))
    return [*(qubit for qubit in following if qubit not in beside), *beside][-count:]


def _ends(program: Program) -> list[int]:
    """For each qubit, where a gate goes that only its final measurements are to follow."""
    ops = program.ops
    end = next((at + 1 for at in reversed(range(len(ops))) if ops[at].name != "measure"), 0)
    ends, busy = [end] * program.qubits, set[int]()
    for at in reversed(range(end)):
        if ops[at].name != "measure":
            busy.update(ops[at].qubits)
        elif ops[at].qubits[0] not in busy:
            ends[ops[at].qubits[0]] = at
    return ends


@dataclass(frozen=True)
class Mutator:
    """The edits to make. A new gate's angles are drawn from `angles`."""

    operators: Collection[Operator]
    gates: Sequence[str]
    angles: Sequence[float]
    coupling: Coupling | None = None

    def sites(self, program: Program, draws: random.Random) -> list[list[Edit]]:
        """The edits at each site that has any."""
        edges = Edges(self.coupling, program) if self.coupling else None
        gates = [(at, op) for at, op in enumerate(program.ops) if op.name in _core.GATES]
        measurements = [(at, op) for at, op in enumerate(program.ops) if op.name == "measure"]
        gaps = [(at, op.qubits) for at, op in gates]
        gaps += [(at, [qubit]) for qubit, at in enumerate(_ends(program))]
        # An added measurement borrows the qubit's own bit, so that only the collapse shows.
        bits = {op.qubits[0]: op.bits[0] for _, op in measurements}
        unmeasured = [qubit for qubit in range(program.qubits) if qubit not in bits]
        bits |= {qubit: bit for bit, qubit in enumerate(unmeasured, program.bits)}

        sites = []
        for number, (at, beside) in enumerate(gaps, 1):
            site = list(self._added(number, at, beside, program.qubits, edges, draws))
            # A second final measurement would only repeat the first.
            repeats = number > len(gates) and bits[beside[-1]] < program.bits
            if Operator.ADD_MEASUREMENT in self.operators and not repeats:
                measure = Op("measure", beside[-1:], bits=[bits[beside[-1]]])
                site.append(Edit(f"AddMeasurement_inGap_{number}_", at, 0, measure))
            sites.append(site)
        sites += [list(self._changed(n, at, op, draws)) for n, (at, op) in enumerate(gates, 1)]
        if Operator.REMOVE_MEASUREMENT in self.operators:
            numbered = enumerate(measurements, 1)
            sites += [[Edit(f"RemoveMeasurement_{n}_", at, 1, None)] for n, (at, _) in numbered]
        return list(filter(None, sites))

    def _added(
        self,
        number: int,
        at: int,
        beside: Sequence[int],
        qubits: int,
        edges: Edges | None,
        draws: random.Random,
    ) -> Iterator[Edit]:
        for gate in self.gates if Operator.ADD in self.operators else ():
            width, angles = _core.GATES[gate]
            if edges and width > 1:
                operands = edges.edge_at(beside) if width == 2 else None
            else:
                operands = _operands(beside, width, qubits) if width <= qubits else None
            if operands:
                op = Op(gate, operands, draws.choices(self.angles, k=angles))
                yield Edit(f"AddGate_{gate}_inGap_{number}_", at, 0, op)

    def _changed(self, number: int, at: int, old: Op, draws: random.Random) -> Iterator[Edit]:
        if Operator.REMOVE in self.operators:
            yield Edit(f"RemoveGate_{number}_", at, 1, None)
        for gate in self.gates if Operator.REPLACE in self.operators else ():
            width, count = _core.GATES[gate]
            if gate != old.name and width == len(old.qubits):
                angles = [*old.angles, *draws.choices(self.angles, k=count)][:count]
                op = old._replace(name=gate, angles=angles)
                yield Edit(f"ReplaceGate_{gate}_inPositionOfGate_{number}", at, 1, op)
        if Operator.ANGLE in self.operators:
            shifts = [(k, shift) for k in range(len(old.angles)) for shift in self.angles if shift]
            for variant, (index, shift) in enumerate(shifts, 1):
                angles = list(old.angles)
                angles[index] += shift
                name = f"ChangeAngle_{variant}_inPositionOfGate_{number}"
                yield Edit(name, at, 1, old._replace(angles=angles))

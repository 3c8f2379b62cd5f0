"""Tests for the survivors, each of which makes a call on which some of them differ.

The call that shows the most survivors is taken first, and gets the tests that `qcanon suite` would
give its circuit.
"""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from qcanon import _core
from qcanon.read.from_qiskit.ops import Op
from qcanon.read.readers import read_foreign
from qcanon.source.proving.calls import Code
from qcanon.source.proving.circuits import PlainCircuit
from qcanon.source.proving.observing import Difference
from qcanon.suite.findings import Suite
from qcanon.suite.origins import Recipe
from qcanon.suite.plans import Planner, ProgramSuite, Target

# A wider circuit makes a slow test, so it is called only for what the narrow ones leave.
_NARROW = 12
_LONGEST_NAME = 40
_NO_CALL = "it shows in the circuit of no call that can be written out, as f(3) can"
# For each form of `PlainCircuit`, the code that turns `{0}` into the circuit that was compared.
_FORMS = {
    "circuit": "return {0}",
    "gate": """whole = QuantumCircuit({0}.num_qubits, {0}.num_clbits)
whole.append({0}, whole.qubits, whole.clbits)
return whole""",
    "control": """whole = QuantumCircuit({0}.num_qubits + 1)
whole.append({0}.control(1), [whole.qubits[-1], *whole.qubits[:-1]])
return whole""",
    "routed": """# Undo the layout, so that each qubit starts and ends on its own wire.
starts = {0}.layout.initial_index_layout()
ends = [starts.index({0}.layout.routing_permutation()[wire]) for wire in starts]
whole = QuantumCircuit({0}.qubits, {0}.clbits, *{0}.cregs)
whole.compose({0}, [starts.index(wire) for wire in range(len(starts))], inplace=True)
for qubit, wire in enumerate(ends):
    if wire != qubit:
        whole.swap(qubit, wire)
        ends[ends.index(qubit, qubit)] = wire
return whole""",
}


class _Builder(NamedTuple):
    """The code that gives a test its circuit."""

    code: Code
    path: str
    form: str
    bits: int

    def recipe(self, folder: str) -> Recipe:
        """The tests import the source as the user's own do, wherever they are saved."""
        lines = [*self.code.lines, *_FORMS[self.form].format(self.path).split("\n")]
        if lines[-1] == "return result":
            lines[-2:] = [lines[-2].replace("result =", "return", 1)]
        text = self.code.text
        return Recipe(
            text if len(text) <= _LONGEST_NAME else text.partition("(")[0], lines, self.bits
        )


def _plans(
    planner: Planner, differences: Mapping[str, Sequence[Difference]]
) -> Iterator[tuple[_Builder, ProgramSuite]]:
    """The tests of each call in turn, for the survivors that earlier ones have left."""
    shown, originals = (
        defaultdict[_Builder, dict[str, PlainCircuit]](dict),
        dict[_Builder, PlainCircuit](),
    )
    for name, some in differences.items():
        for _, code, original, mutant, _ in some:
            if code and original and original.path:
                builder = _Builder(code, original.path, original.form, original.bits)
                originals[builder] = original
                # Any test of the call kills a mutant that raises. This sees to it that one exists.
                spoilt = original._replace(ops=[*original.ops, Op("u", (0,), (2.0, 1.0, 0.0))])
                shown[builder][name] = mutant or spoilt
    # No more than so many calls can get tests, and they share the risk of a false alarm.
    sharing = min(len(shown), len(differences))
    while shown:
        builder = min(shown, key=lambda b: (originals[b].qubits > _NARROW, -len(shown[b])))
        mutants = shown.pop(builder)
        named = [(f"{at:09}", one.for_core()) for at, one in enumerate(mutants.values())]
        targets = [Target(at, [name]) for at, name in enumerate(mutants)]
        corpus = _core.Corpus(named, ("original", originals[builder].for_core()), read_foreign)
        yield builder, (plan := planner.plan(corpus, 0, builder.code.text, targets, sharing))
        killed = plan.killed
        left = (
            (b, {k: v for k, v in some.items() if k not in killed}) for b, some in shown.items()
        )
        shown = defaultdict(dict, {builder: some for builder, some in left if some})


def tests_for(
    planner: Planner, files: Mapping[str, str], differences: Mapping[str, Sequence[Difference]]
) -> Suite:
    """Each survivor in `files` is killed, or is listed once, under the call that comes nearest."""
    start, plans = time.perf_counter(), dict(_plans(planner, differences))
    left = set(files).difference(*(plan.killed for plan in plans.values()))
    needs: dict[str, tuple[int, _Builder]] = {}
    for builder, plan in plans.items():
        for name, shots in plan.shots_needed.items():
            if name in left and shots < needs.get(name, (shots + 1,))[0]:
                needs[name] = shots, builder
    left -= needs.keys()
    programs, origins = list[ProgramSuite](), list[_Builder | None]()
    for builder, plan in plans.items():
        causes = {name: cause for name, cause in plan.obstacles.items() if name in left}
        own = {name: shots for name, (shots, best) in needs.items() if best == builder}
        left -= causes.keys()
        if plan.tests or own or causes:
            programs.append(replace(plan, shots_needed=own, obstacles=causes))
            origins.append(builder)
    for file in dict.fromkeys(files[name] for name in files if name in left):
        causes = {name: _NO_CALL for name in files if name in left and files[name] == file}
        programs.append(ProgramSuite(file, obstacles=causes))
        origins.append(None)
    asked, seconds = planner.equivalence, time.perf_counter() - start
    return Suite(
        asked.level, *asked.scope, planner.shots, planner.risk, programs, [], seconds, origins
    )

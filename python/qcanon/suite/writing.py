"""A suite as a pytest file that needs only Qiskit.

The tests come first, then the functions of `runtime` that they use, copied as they are, and last
the sets that are too large to read. Names from a user's files appear only inside string literals,
or cut down to letters and digits.
"""

from __future__ import annotations

import inspect
import re
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence

from qcanon.suite.origins import Origin, Recipe, literal
from qcanon.suite.plans import Check, ProgramSuite, SuiteTest
from qcanon.suite.runtime import branching, sampler, testing

_WIDTH = 100
_MOST_SPELLED = 32
_MOST_BITMAP_DIGITS = 20
_MOST_NAMED = 2
# Each import, after the names that call for it.
_IMPORTS = (
    {
        r"os\.environ": "import os",
        r"\bCounter\[": "from collections import Counter",
        r"\bMapping\[": "from collections.abc import Mapping, Sequence",
        r"\bPath\(": "from pathlib import Path",
        r"\[Any\]": "from typing import Any",
    },
    {
        r"np\.": "import numpy as np",
        r"@pytest": "import pytest",
        r": Generator": "from numpy.random import Generator",
        r": QuantumCircuit": "from qiskit import QuantumCircuit",
        r"qasm3\.loads": "from qiskit import qasm3",
        r", Clbit\)": "from qiskit.circuit import Clbit",
        r"\bQubit\(": "from qiskit.circuit import Qubit",
        r"StatevectorSampler\(": "from qiskit.primitives import StatevectorSampler",
        r"\bOperator\(": "from qiskit.quantum_info import Operator, Statevector",
    },
)


def _indented(lines: Sequence[str]) -> str:
    return "\n".join(f"    {line}".rstrip() for line in lines)


def _imports(group: Mapping[str, str], code: str) -> str:
    """Those that the code calls for, with one line for each module."""
    lines: dict[str, str] = {}
    for line in (line for use, line in group.items() if re.search(use, code)):
        module, _, names = line.partition(" import ")
        lines[module] = f"{lines[module]}, {names}" if module in lines else line
    return "\n".join(lines.values())


def _strings(text: str) -> list[str]:
    """A long text without quotes in it, as literals that join."""
    pieces = textwrap.wrap(text, _WIDTH - 12, drop_whitespace=False)
    return [f'    "{piece}"' for piece in pieces]


def _bounded(count: str, check: Check, shots: int) -> str:
    if check.least == check.most:
        return f"assert {count} == {check.least}"
    if check.least and check.most < shots:
        return f"assert {check.least} <= {count} <= {check.most}"
    bound = f">= {check.least}" if check.least else f"<= {check.most}"
    return f"assert {count} {bound}"


def _comment(program: ProgramSuite, index: int) -> str:
    """Names a few mutants that a test is there for: dominators that no earlier one kills."""
    earlier = {name for test in program.tests[:index] for name in test.kills}
    kills, dominators = program.tests[index].kills, set(program.dominators)
    telling = sorted(kills, key=lambda name: (name in earlier, name not in dominators))
    count = f"{len(kills):,}, such as " if len(kills) > _MOST_NAMED else ""
    return f"# Kills {count}{', '.join(map(literal, telling[:_MOST_NAMED]))}."


class _File:
    """The parts of a test file, as they are written."""

    def __init__(self) -> None:
        self.tests: list[str] = []
        self.sets: list[str] = []
        self.helpers: dict[Callable[..., object], None] = {}
        self._names: set[str] = set()

    def _name(self, text: str) -> str:
        """A new identifier, which is no keyword and no name of the file's own."""
        stem = re.sub(r"[^a-z0-9]+", "_", text.lower()).strip("_")[:50]
        stem = stem if stem[:1].isalpha() and not stem.startswith("test") else f"the_{stem}"
        name, number = stem, 1
        while name in self._names:
            number += 1
            name = f"{stem}_v{number}"
        self._names.add(name)
        return name

    def _call(self, helper: Callable[..., object], argument: str) -> str:
        self.helpers[helper] = None
        return f"{helper.__name__}(counts, {argument})"

    def _set(self, text: str) -> str:
        name = f"SET_{len(self.sets) + 1}"
        self.sets.append("\n".join([f"{name} = (", *_strings(text), ")"]))
        return name

    def _count(self, check: Check) -> str:
        outcomes, spelled = check.outcomes, " ".join(check.outcomes)
        if check.odd is not None:
            return self._call(testing.odd, literal(check.odd))
        if len(outcomes) == 1:
            return f"counts[{literal(spelled)}]"
        if len(spelled) <= _WIDTH // 2:
            return self._call(testing.among, literal(spelled))
        digits = len(outcomes[0])
        if len(outcomes) <= _MOST_SPELLED or digits > _MOST_BITMAP_DIGITS:
            return self._call(testing.among, self._set(spelled))
        bitmap = sum(1 << int(outcome, 2) for outcome in outcomes)
        return self._call(testing.within, self._set(f"{bitmap:x}"))

    def _sampling(self, program: ProgramSuite, test: SuiteTest, bits: int) -> Iterator[str]:
        """The arguments of `sample` after the circuit."""
        view, width = program.view, len(test.basis)
        yield f"start={literal(test.input)}"
        yield f"shots={test.shots}"
        if not view.keeps_measurements:
            seen = (test.basis[-1 - at] if at in view.qubits else "I" for at in range(width))
            yield f"basis={literal(''.join(seen)[::-1])}"
        if view.bits != tuple(range(bits if view.keeps_measurements else 0)):
            yield f"bits={list(view.bits)}"
        if test.parameters:
            values = (f"{literal(name)}: {value}" for name, value in test.parameters.items())
            yield f"parameters={{{', '.join(values)}}}"

    def _test(self, program: ProgramSuite, index: int, fixture: str, bits: int) -> Iterator[str]:
        test = program.tests[index]
        yield _comment(program, index)
        if index == 0 and program.final_measurements is not None:
            yield f"assert split({fixture})[1] == {dict(program.final_measurements)}"
        if test.checks:
            arguments = [fixture, *self._sampling(program, test, bits)]
            if len(call := f"counts = sample({', '.join(arguments)})") <= _WIDTH - 4:
                yield call
            else:
                yield from ("counts = sample(", *(f"    {one}," for one in arguments), ")")
        for check in test.checks:
            is_certain = check.least == check.most
            expected = f"  # about {check.probability * test.shots:.1f}" * (not is_certain)
            yield _bounded(self._count(check), check, test.shots) + expected

    def add(self, program: ProgramSuite, recipe: Recipe) -> None:
        """Writes a program's fixture and its tests."""
        name, lines = self._name(recipe.name), recipe.lines
        if recipe.obstacle is not None:
            lines = [f"pytest.skip({literal(recipe.obstacle)})", *lines]
        if any(line.startswith("return load(") for line in lines):
            self.helpers |= {testing.load: None, testing.parse: None}
        fixture = f"{name}_circuit"
        self.tests.append(f"@pytest.fixture\ndef {fixture}():\n{_indented(lines)}")
        for index in range(len(program.tests)):
            body = _indented(list(self._test(program, index, fixture, recipe.bits)))
            self.tests.append(f"def test_{name}_case{index + 1}({fixture}):\n{body}")


def test_file(
    heading: str, programs: Sequence[ProgramSuite], origins: Sequence[Origin | None], folder: str
) -> str:
    """The text of a file that is to be saved in `folder`."""
    head = f'"""{heading}\n"""\n'
    file = _File()
    for program, origin in zip(programs, origins, strict=True):
        if program.tests and origin is not None:
            file.add(program, origin.recipe(folder))
    if not file.tests:
        return head

    is_dynamic = any(program.is_dynamic for program in programs if program.tests)
    running = (branching.run, branching.steps_of) if is_dynamic else (sampler.run,)
    helpers = (testing.sample, *running, testing.split, *file.helpers)
    copied = [inspect.getsource(helper).rstrip() for helper in helpers]
    random = "# Give it a seed to make the tests repeatable.\nRANDOM = np.random.default_rng()"
    needs = "\n".join([random, "@pytest", *copied])
    imports = [_imports(group, needs) for group in _IMPORTS]
    sets = ["\n".join(file.sets)] if file.sets else []
    top = "\n\n".join([head.rstrip(), *imports, random])
    return "\n\n\n".join([top, *file.tests, *copied, *sets]) + "\n"

"""A suite as a pytest file that needs only Qiskit.

The tests come first, then the functions of `runtime` that they use, copied as they are, and last
the sets that are too large to read. Names from a user's files appear only inside string literals,
or cut down to letters and digits.
"""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Sequence

from qcanon.suite.carrying import carried
from qcanon.suite.origins import Recipe, literal
from qcanon.suite.plans import Check, ProgramSuite, SuiteTest

_WIDTH = 100
_MOST_SPELLED = 32
_MOST_BITMAP_DIGITS = 20
_MOST_NAMED = 2


def _indented(lines: Sequence[str]) -> str:
    return "\n".join(f"    {line}".rstrip() for line in lines)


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

    def _set(self, text: str) -> str:
        name = f"SET_{len(self.sets) + 1}"
        self.sets.append("\n".join([f"{name} = (", *_strings(text), ")"]))
        return name

    def _count(self, check: Check) -> str:
        outcomes, spelled = check.outcomes, " ".join(check.outcomes)
        if check.odd is not None:
            return f"odd(counts, {literal(check.odd)})"
        if len(outcomes) == 1:
            return f"counts[{literal(spelled)}]"
        if len(spelled) <= _WIDTH // 2:
            return f"among(counts, {literal(spelled)})"
        digits = len(outcomes[0])
        if len(outcomes) <= _MOST_SPELLED or digits > _MOST_BITMAP_DIGITS:
            return f"among(counts, {self._set(spelled)})"
        bitmap = bytearray(-(-(2**digits) // 8))
        for outcome in outcomes:
            bitmap[int(outcome, 2) // 8] |= 1 << int(outcome, 2) % 8
        return f"within(counts, {self._set(bitmap[::-1].hex())})"

    def _sampling(self, program: ProgramSuite, test: SuiteTest) -> Iterator[str]:
        """The arguments of `sample` after the circuit."""
        view, width = program.view, len(test.basis)
        yield f"start={literal(test.input)}"
        yield f"shots={test.shots}"
        letters = dict.fromkeys(view.idle, "=") | {at: test.basis[-1 - at] for at in view.qubits}
        if letters or not view.keeps_measurements:
            yield f"basis={literal(''.join(letters.get(at, 'I') for at in range(width))[::-1])}"
        if letters and view.keeps_measurements:
            yield "perform=True"
        if view.bits:
            count = len(view.bits)
            yield f"bits={f'range({count})' if view.bits[-1] == count - 1 else list(view.bits)}"
        if test.parameters:
            values = (f"{literal(name)}: {value}" for name, value in test.parameters.items())
            yield f"parameters={{{', '.join(values)}}}"

    def _test(self, program: ProgramSuite, index: int, fixture: str) -> Iterator[str]:
        test = program.tests[index]
        yield _comment(program, index)
        if index == 0 and program.final_measurements is not None:
            yield f"assert split({fixture})[1] == {dict(program.final_measurements)}"
        if test.checks:
            arguments = [fixture, *self._sampling(program, test)]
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
            skip = f"pytest.skip({literal(recipe.obstacle)})"
            lines = ["if not chosen_sampler():", f"    {skip}", *lines] if lines else [skip]
        fixture = f"{name}_circuit"
        self.tests.append(f"@pytest.fixture\ndef {fixture}():\n{_indented(lines)}")
        for index in range(len(program.tests)):
            body = _indented(list(self._test(program, index, fixture)))
            self.tests.append(f"def test_{name}_case{index + 1}({fixture}):\n{body}")


def test_file(heading: str, programs: Sequence[tuple[ProgramSuite, Recipe]]) -> str:
    """The text of a file with the tests of these programs."""
    head = heading.replace("\\", "\\\\").replace('"', '\\"')
    head, file = f'"""{head}\n"""', _File()
    for program, recipe in programs:
        file.add(program, recipe)
    imports, constants, functions = carried("\n".join(file.tests))
    top = "\n\n".join(filter(None, [head, *imports, "\n".join(constants)]))
    return "\n\n\n".join(filter(None, [top, *file.tests, *functions, "\n".join(file.sets)])) + "\n"

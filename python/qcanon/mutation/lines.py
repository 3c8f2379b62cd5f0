"""A circuit as a list of lines, in which any mutation is the edit of one line.

A line is an operation, or a mark at which a block opens, goes on or ends. So a gate inside a loop
is edited as any other is, and a condition by replacing the mark of its `if`. Edits at different
lines can be made together.
"""

from __future__ import annotations

from ast import literal_eval
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from qcanon import _core
from qcanon.mutation.conditions import Condition, as_condition, as_expression, opposite
from qcanon.mutation.formulas import Formula

FLOW = "flow"
# A native gate is opaque to the core. Its label has its name and its angles.
_NATIVE = "opaque:native "


@lru_cache(maxsize=4096)
def _native(label: str) -> tuple[str, Sequence[Formula]]:
    name, _, angles = label.removeprefix(_NATIVE).partition(" ")
    return name, literal_eval(angles)


class Op(NamedTuple):
    """A statement as the core gives and takes it."""

    name: str
    qubits: Sequence[int]
    angles: Sequence[float] = ()
    bits: Sequence[int] = ()
    condition: Condition | None = None
    detail: Any = None

    @property
    def is_native(self) -> bool:
        """Whether it is a gate that the library lacks."""
        return self.name.startswith(_NATIVE)

    @property
    def gate(self) -> str:
        """The name by which a file calls it."""
        return _native(self.name)[0] if self.is_native else self.name

    @property
    def formulas(self) -> Sequence[Formula]:
        """A gate's angles, whether or not they have parameters."""
        if self.is_native:
            return _native(self.name)[1]
        return self.detail[1] if self.detail and self.name != FLOW else self.angles


def gate(name: str, qubits: Sequence[int], angles: Sequence[Formula]) -> Op:
    """A library gate, or a native one."""
    if name not in _core.GATES:
        return Op(f"{_NATIVE}{name} {list(angles)!r}", qubits)
    numbers = [angle for angle in angles if not isinstance(angle, tuple)]
    if len(numbers) == len(angles):
        return Op(name, qubits, numbers)
    return Op(name, qubits, detail=(name, list(angles)))


class Mark(NamedTuple):
    """Where a block opens, goes on to its next branch, or ends.

    `if`, `each`, `switch`, `while` and `rounds` open the statements of those names. `next` starts a
    further case or round, and `else` the last branch. Mutants also have `unless`, an `if` with its
    branches exchanged, and `always`, an `if` of which only the first branch is left.
    """

    word: str
    test: Any = None


class Unconditional(NamedTuple):
    """An operation that runs whatever the `if`s around it say."""

    op: Op


Line: TypeAlias = Op | Mark | Unconditional
_NEXT, _ELSE, _END = Mark("next"), Mark("else"), Mark("end")


class Edit(NamedTuple):
    """Puts `line`, if there is one, in place of `removed` lines from index `at` on."""

    name: str
    at: int
    removed: int
    line: Line | None


def nesting(line: Line) -> int:
    """1 where a block opens, -1 where it ends, and otherwise 0."""
    if not isinstance(line, Mark) or line.word in ("next", "else"):
        return 0
    return -1 if line.word == "end" else 1


def inverted(mark: Mark) -> Mark:
    """The mark of an `if` or `each`, with the opposite test."""
    if mark.word == "each":
        return Mark("each", opposite(mark.test))
    condition = as_condition(mark.test)
    if condition and len(condition[0]) > 1 and not condition[1]:
        # Qiskit's importer cannot test a register for inequality.
        return Mark("unless", mark.test)
    return Mark("if", mark.test[1] if mark.test[0] == "!" else ("!", mark.test))


def _jumps(statements: Iterable[Any]) -> set[str]:
    """Which of `break` and `continue` the body of a loop has."""
    found = set()
    for *_, detail in statements:
        match detail:
            case ("break" | "continue" as word,):
                found.add(word)
            case "if" | "switch", cases, default:
                found |= _jumps(default).union(*(_jumps(body) for _, body in cases))
    return found


def _loops(rounds: Sequence[Any]) -> list[Sequence[Any]]:
    """The rounds of a loop as loops of one round where that does the same, which are plainer."""
    whole = [statement for one in rounds for statement in one]
    jumps = _jumps(whole)
    if "continue" not in jumps:
        return [[whole]]
    return [rounds] if "break" in jumps else [[one] for one in rounds]


def _block(branches: Iterable[tuple[Mark, Any]]) -> Iterator[Line]:
    for mark, body in branches:
        yield mark
        yield from to_lines(body)
    yield _END


def to_lines(statements: Iterable[Any]) -> Iterator[Line]:
    """The lines of statements that come from the core."""
    for op in map(Op._make, statements):
        match op.detail:
            case "each", condition, body if any(inner[0] == FLOW for inner in body):
                yield from _block([(Mark("if", as_expression(condition)), body)])
            case "each" | "while" as word, test, body:
                yield from _block([(Mark(word, test), body)])
            case "switch", [], default:
                yield from to_lines(default)
            case "if" | "switch" as word, [(test, body), *others], default:
                later = [(Mark("next", test), body) for test, body in others]
                yield from _block([(Mark(word, test), body), *later, (_ELSE, default)])
            case "rounds", rounds:
                for first, *rest in _loops(rounds):
                    yield from _block([(Mark("rounds"), first), *((_NEXT, one) for one in rest)])
            case _:
                yield op


_Branches: TypeAlias = list[tuple[Mark, list[Op]]]


def _closed(branches: _Branches) -> list[Op]:
    """The statements that a block comes to."""
    (word, test), first = branches[0]
    cases = [(mark.test, body) for mark, body in branches if mark != _ELSE]
    default = branches[-1][1] if len(cases) < len(branches) else []
    detail: tuple[Any, ...]
    match word:
        case "always":
            return first
        case "each":
            return [op._replace(condition=test) for op in first]
        case "if" | "unless" if not first and not default and as_condition(test):
            return []
        case "unless":
            detail = "if", [(test, default)], first
        case "if" | "switch":
            detail = word, cases, default
        case "while":
            detail = word, test, first
        case _:
            detail = word, [body for _, body in branches]
    return [Op(FLOW, (), detail=detail)]


def to_statements(lines: Iterable[Line]) -> list[Op]:
    """The statements of lines in which every block ends."""
    top: list[Op] = []
    blocks: list[_Branches] = []

    def body() -> list[Op]:
        return blocks[-1][-1][1] if blocks else top

    def close() -> None:
        statements = _closed(blocks.pop())
        body().extend(statements)

    for line in lines:
        if isinstance(line, Op):
            body().append(line)
        elif isinstance(line, Unconditional):
            reopened: list[_Branches] = [[(mark, []) for mark, _ in block] for block in blocks]
            while blocks:
                close()
            top.append(line.op)
            blocks += reopened
        elif line == _END:
            close()
        elif nesting(line):
            blocks.append([(line, [])])
        else:
            blocks[-1].append((line, []))
    return top

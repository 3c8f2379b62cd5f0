"""The mutation operators. Each imitates one kind of fault that people make in building circuits.

An operator is shown each node of a function, and yields `(node, text)` for each mutant: the text
takes the place of that node. It may use brackets freely, since needless ones are dropped later.
"""

from __future__ import annotations

import ast
import re
from ast import unparse
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations, islice, pairwise
from typing import Any, NamedTuple

from qcanon.errors import QcanonError
from qcanon.source.mutants import calls
from qcanon.source.mutants.calls import called_name
from qcanon.source.mutants.scopes import CodeScope, Role, global_phase_in
from qcanon.source.mutants.texts import (
    adding,
    backwards,
    changed,
    plus,
    renamed,
    with_arguments,
    without,
)

Changes = Iterator[tuple[Any, str]]

_ON_ONE_QUBIT = ("x", "y", "z", "h", "s", "t")
# The gates that can stand in for one another, by their numbers of angles and of qubits.
_ALIKE = {
    (0, 1): _ON_ONE_QUBIT,
    (1, 1): ("rx", "ry", "rz", "p"),
    (0, 2): ("cx", "cy", "cz", "swap"),
    (1, 2): ("cp", "crx", "cry", "crz", "rxx", "rzz"),
    (0, 3): ("ccx", "ccz", "cswap"),
}
_WRONG_ANGLES = ("-({})", "2 * ({})", "({}) + 0.1")
_PAIRS = "s sdg t tdg sx sxdg cs csdg sin cos asin acos arcsin arccos floor ceil min max"
_OPPOSITE = {name: _PAIRS.split()[at ^ 1] for at, name in enumerate(_PAIRS.split())}
_OTHER_SIGN: dict[type, Any] = {
    **{ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult, ast.Pow: ast.Mult},
    **{ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt},
    **{ast.And: ast.Or, ast.Or: ast.And, ast.LShift: ast.RShift, ast.RShift: ast.LShift},
}


def _exchanged(call: ast.Call, pairs: Iterable[tuple[ast.expr, ast.expr]]) -> Changes:
    return ((call, with_arguments(call, {a: unparse(b), b: unparse(a)})) for a, b in pairs)


def _removal(call: Any, scope: CodeScope) -> Changes:
    if isinstance(statement := scope.parents[call], ast.Expr):
        yield statement, "pass"
    elif called_name(call) in ("compose", "tensor"):
        yield call, unparse(call.func.value)
    elif called_name(call) not in calls.BRANCHING:
        yield call, "None"


def _is_count(node: Any, parent: ast.AST, role: Role) -> bool:
    """Whether an expression is a whole number that people get wrong by one."""
    is_literal = isinstance(node, ast.Constant)
    if is_literal and type(node.value) is not int:
        return False
    if role not in (Role.ANGLE, Role.CONDITION):
        is_qubit = role is Role.WIRE and isinstance(node, ast.Subscript | ast.Call)
        return not is_qubit and not isinstance(parent, ast.BinOp | ast.UnaryOp)
    match parent:
        case ast.BinOp(op=ast.Pow() | ast.LShift() | ast.RShift(), right=exponent):
            return is_literal or node is exponent
        case ast.Compare(left=left):
            return node is not left
    return is_literal and isinstance(parent, ast.BinOp if role is Role.ANGLE else ast.expr)


def _slips(node: Any, scope: CodeScope, role: Role) -> Changes:
    """Slips in the arithmetic of an expression that has this role."""
    is_number = not isinstance(node, ast.Slice | ast.IfExp | ast.GeneratorExp | ast.Compare)
    if scope.roles.get(node) is not role or not is_number or scope.is_list(node):
        return
    parent, name = scope.parents[node], called_name(node)
    if isinstance(node, ast.BinOp):
        sign = type(node.op)
        if sign in _OTHER_SIGN and (role is Role.ANGLE or sign is not ast.Mult):
            yield node, changed(node, op=_OTHER_SIGN[sign]())
        if sign is ast.Sub and not isinstance(node.right, ast.Constant):
            yield node, changed(node, left=node.right, right=node.left)
        # A term is forgotten. A number alone is left only as a factor of an angle.
        terms = (node.left, node.right) if sign in (ast.Add, ast.Mult, ast.Sub) else (node.left,)
        is_factor = isinstance(parent, ast.BinOp) and role is Role.ANGLE
        yield from ((node, unparse(t)) for t in terms if is_factor or type(t) is not ast.Constant)
    elif name in _OPPOSITE:
        yield node, renamed(node, _OPPOSITE[name])
    elif name in ("sqrt", "abs") and node.args:
        yield node, unparse(node.args[0])
    if _is_count(node, parent, role):
        yield from ((node, plus(node, step)) for step in (1, -1))


def _remove(node: Any, scope: CodeScope) -> Changes:
    extends_circuit = isinstance(node, ast.AugAssign) and scope.is_circuit(node.target)
    if node in scope.calls and called_name(node) not in calls.MEASURING:
        yield from _removal(node, scope)
    elif node in scope.helpers or extends_circuit:
        yield node, "pass"


def _standard(node: Any, scope: CodeScope) -> calls.Arguments | None:
    """The arguments of a call such as `circuit.cx(0, 1)`."""
    found = scope.calls.get(node)
    return found if found and found.wires and calls.STANDARD.fullmatch(called_name(node)) else None


def _replace(node: Any, scope: CodeScope) -> Changes:
    name = called_name(node)
    if (gate := _standard(node, scope)) and not name.startswith("mc"):
        if len(operands := gate.angles + gate.wires) == len(gate.named):
            others = _ALIKE.get((len(gate.angles), len(gate.wires)), ())
            yield from ((node, renamed(node, one, operands)) for one in others if one != name)
    elif name.endswith("Gate"):
        for alike in _ALIKE.values():
            classes = [f"{one.upper()}Gate" for one in alike]
            is_in_reach = name in classes and isinstance(node.func, ast.Attribute)
            known = (one for one in classes if is_in_reach or one in scope.imported)
            yield from ((node, renamed(node, one)) for one in known if name in classes)


def _add(node: Any, scope: CodeScope) -> Changes:
    if gate := _standard(node, scope):
        target = gate.named.get("target_qubit", gate.named.get("q_target", gate.wires[-1]))
        for added in (unparse(node), *(renamed(node, one, [target]) for one in _ON_ONE_QUBIT)):
            if isinstance(statement := scope.parents[node], ast.Expr):
                yield statement, f"{unparse(node)}; {added}"
            else:
                yield node, f"({unparse(node)}, {added})[0]"


def _exchange(node: Any, scope: CodeScope) -> Changes:
    if (gate := _standard(node, scope)) and not called_name(node).startswith("mc"):
        yield from _exchanged(node, pairwise(gate.wires))
    elif scope.parents[node] in scope.helpers:
        plain = [one for one in node.args if not isinstance(one, ast.Starred)]
        pairs = pairwise(one for one in plain if not scope.is_circuit(one))
        alike = ((a, b) for a, b in pairs if scope.is_list(a) == scope.is_list(b))
        yield from _exchanged(node, alike)


def _angles_of(node: Any, scope: CodeScope) -> list[ast.expr]:
    gate = calls.arguments_of(node) if called_name(node).endswith("Gate") else scope.calls.get(node)
    return gate.angles if gate else []


def _angle(node: Any, scope: CodeScope) -> Changes:
    for angle in _angles_of(node, scope):
        for form in _WRONG_ANGLES:
            yield node, with_arguments(node, {angle: form.format(unparse(angle))})


def _arithmetic(node: Any, scope: CodeScope) -> Changes:
    yield from _slips(node, scope, Role.ANGLE)
    yield from ((one, f"({unparse(one)}) / 2") for one in _angles_of(node, scope))
    yield from _exchanged(node, combinations(_angles_of(node, scope), 2))
    is_assigned = isinstance(scope.parents[node], ast.Assign) and isinstance(node, ast.BinOp)
    if is_assigned and scope.roles.get(node) is Role.ANGLE and not scope.is_list(node):
        yield node, f"-({unparse(node)})"


def _loop(node: Any, scope: CodeScope) -> Changes:
    yield from _slips(node, scope, Role.BOUND)
    if node not in scope.roles:
        return
    name, loop = called_name(node), scope.parents[node]
    if name == "range" and len(node.args) == 1:
        yield node, f"range(1, {unparse(node.args[0])})"
    cut = getattr(node, "slice", None)
    if isinstance(cut, ast.Slice) and (cut.lower or cut.upper):
        yield node, changed(node, slice=ast.Slice(step=cut.step))
    is_looped_over = isinstance(loop, ast.For | ast.comprehension) and unparse(loop.target) != "_"
    if is_looped_over:
        parts = {"zip": node.args, "enumerate": node.args[:1]}.get(name, []) if name else []
        if name == "enumerate":
            yield node, changed(node, args=[*parts, ast.Constant(1)], keywords=[])
        yield from ((one, backwards(one)) for one in (node, *parts))
        if "range(" not in unparse(node):
            yield from ((node, f"[*({unparse(node)})][{ends}]") for ends in ("1:", ":-1"))


def _index(node: Any, scope: CodeScope) -> Changes:
    yield from _slips(node, scope, Role.WIRE)
    yield from _slips(node, scope, Role.INDEX)


def _variable(node: Any, scope: CodeScope) -> Changes:
    role = scope.roles.get(node)
    if role in (None, Role.SEQUENCE) or not isinstance(node, ast.Name | ast.Constant):
        return
    counters = list(scope.loop_variables(node))
    if unparse(node) in counters:
        yield from ((node, other) for other in counters[:2])
    if isinstance(node, ast.Constant):
        if role in (Role.WIRE, Role.INDEX) and not isinstance(scope.parents[node], ast.BinOp):
            yield from ((node, counter) for counter in counters[:1])
    elif role is not Role.CONDITION:
        if role in (Role.WIRE, Role.INDEX) and not scope.is_list(node):
            parent = scope.parents[node]
            yield parent if isinstance(parent, ast.BinOp) else node, "0"
        if node.id not in counters:
            yield from ((node, other) for other in islice(scope.lookalikes(node), 1))


def _order(node: Any, scope: CodeScope) -> Changes:
    role, name, parent = scope.roles.get(node), called_name(node), scope.parents[node]
    if name == "reversed" or (isinstance(node, ast.Subscript) and unparse(node.slice) == "::-1"):
        yield node, backwards(node)
    elif name in ("reverse_bits", "reverse_ops") and isinstance(node.func, ast.Attribute):
        yield node, unparse(node.func.value)
    elif name in ("format", "zfill", "binary_repr") or re.fullmatch(r"f.\{.*b\}.", unparse(node)):
        yield node, f"{unparse(node)}[::-1]"
    elif name == "int" and len(node.args) == 2:
        yield node.args[0], f"({unparse(node.args[0])})[::-1]"
    elif name == "QuantumCircuit":
        yield from _exchanged(node, pairwise(one for one in node.args if scope.is_list(one)))
    elif arguments := scope.calls.get(node):
        is_broadcast = calls.STANDARD.fullmatch(name) and len(arguments.wires) == 1
        lists = (one for one in arguments.wires if name in calls.COMPOSING or scope.is_list(one))
        if not is_broadcast and name != "reset" and (name[:2] != "mc" or node.keywords):
            yield from ((one, backwards(one)) for one in lists)
        if name == "compose" and node.args and not arguments.wires:
            yield node.args[0], f"({unparse(node.args[0])}).reverse_bits()"
        if name in ("initialize", "prepare_state", "pauli") and node.args:
            yield node.args[0], f"({unparse(node.args[0])})[::-1]"
    if role is Role.WIRE and isinstance(node, ast.List):
        for at, (a, b) in enumerate(pairwise(node.elts)):
            yield node, changed(node, elts=[*node.elts[:at], b, a, *node.elts[at + 2 :]])
    elif role is Role.WIRE and isinstance(node, ast.BinOp) and scope.is_list(node):
        yield node, changed(node, left=node.right, right=node.left)
    elif role is Role.WIRE and isinstance(parent, ast.Starred):
        yield node, backwards(node)
    elif role in (Role.WIRE, Role.INDEX) and not isinstance(parent, ast.BinOp):
        # Counted from the other end.
        yield from (
            (node, f"-1 - {one}") for one in scope.loop_variables(node) if one == unparse(node)
        )


def _condition(node: Any, scope: CodeScope) -> Changes:
    yield from _slips(node, scope, Role.CONDITION)
    if scope.roles.get(node) is not Role.CONDITION:
        return
    parent = scope.parents[node]
    if node is getattr(parent, "test", None) or isinstance(parent, ast.comprehension):
        yield node, f"not ({unparse(node)})"
        yield from ((node, one) for one in ("False", "True") if not isinstance(parent, ast.While))
    if isinstance(node, ast.BoolOp):
        yield node, changed(node, op=_OTHER_SIGN[type(node.op)]())
        yield from ((node, unparse(one)) for one in node.values)
    elif isinstance(node, ast.Compare) and type(node.ops[0]) in _OTHER_SIGN:
        yield node, changed(node, ops=[_OTHER_SIGN[type(node.ops[0])](), *node.ops[1:]])


def _inverse(node: Any, scope: CodeScope) -> Changes:
    name = called_name(node)
    if name in ("inverse", "adjoint", "conj") and isinstance(node.func, ast.Attribute):
        yield node, unparse(node.func.value)
    elif node in scope.calls and name in _OPPOSITE:
        yield node, renamed(node, _OPPOSITE[name])
    added = node in scope.calls and name in calls.COMPOSING and node.args
    if added and not re.search(r"\.inverse\(\)|^[XYZH]Gate\(\)$", unparse(node.args[0])):
        yield node.args[0], f"({unparse(node.args[0])}).inverse()"


def _control(node: Any, scope: CodeScope) -> Changes:
    name = called_name(node)
    if not isinstance(node, ast.Call):
        return
    state = next((one.value for one in node.keywords if one.arg == "ctrl_state"), None)
    if state is not None:
        yield node, without(node, state)
        if isinstance(value := getattr(state, "value", None), str):
            flipped = value.translate(str.maketrans("01", "10"))
            yield from ((state, repr(other)) for other in (value[::-1], flipped))
        elif isinstance(value, int):
            yield from ((state, str(other)) for other in (value ^ 1, *[value ^ 3] * (value > 0)))
        else:
            yield state, "({0})[::-1] if isinstance({0}, str) else ({0}) ^ 1".format(unparse(state))
    elif re.fullmatch(r"control|(C+|MC)[A-Z][A-Z3]*Gate", name) or (
        _standard(node, scope) and re.match(r"c|mc[xp]", name)
    ):
        yield node, adding(node, "ctrl_state", "0")


def _option(node: Any, scope: CodeScope) -> Changes:
    if isinstance(node, ast.keyword) and isinstance(getattr(node.value, "value", None), bool):
        if re.search(r"inverse|swaps|front|endian|reverse|diagonal|phase", node.arg or ""):
            yield node.value, f"{not node.value.value}"  # type: ignore[attr-defined]
    elif called_name(node) == "compose" and (arguments := scope.calls.get(node)):
        if arguments.named and "front" not in arguments.named:
            yield node, adding(node, "front", "True")
        yield from ((node, without(node, one)) for one in arguments.wires)
    elif called_name(node) in ("power", "repeat") and isinstance(node.func, ast.Attribute):
        yield node, unparse(node.func.value)


def _phase(node: Any, scope: CodeScope) -> Changes:
    if (value := global_phase_in(node)) is not None:
        yield (value, "0") if isinstance(node, ast.keyword) else (node, "pass")
        for form in ("-({})", "2 * ({})", "({}) / 2"):
            yield value, form.format(unparse(value))
        if isinstance(node, ast.AugAssign):
            yield node, f"{unparse(node.target)} = {unparse(value)}"


def _measure(node: Any, scope: CodeScope) -> Changes:
    name, arguments = called_name(node), scope.calls.get(node)
    if arguments and name in calls.MEASURING:
        yield from _removal(node, scope)
        if not any(isinstance(one, ast.Subscript) or scope.is_list(one) for one in arguments.wires):
            yield from _exchanged(node, pairwise(arguments.wires))
    elif arguments and isinstance(test := arguments.named.get("condition"), ast.Tuple):
        value = test.elts[-1]
        number = getattr(value, "value", None)
        yield value, str(number ^ 1) if isinstance(number, int) else f"({unparse(value)}) ^ 1"
        if isinstance(number, int) and number and scope.is_list(test.elts[0]):
            yield value, str(number ^ 3)


class SourceOperator(NamedTuple):
    """One kind of fault."""

    name: str
    changes: Callable[[Any, CodeScope], Changes]


OPERATORS = (
    SourceOperator("remove", _remove),
    SourceOperator("replace", _replace),
    SourceOperator("add", _add),
    SourceOperator("exchange", _exchange),
    SourceOperator("angle", _angle),
    SourceOperator("measure", _measure),
    SourceOperator("phase", _phase),
    SourceOperator("inverse", _inverse),
    SourceOperator("control", _control),
    SourceOperator("option", _option),
    SourceOperator("loop", _loop),
    SourceOperator("order", _order),
    SourceOperator("index", _index),
    SourceOperator("arithmetic", _arithmetic),
    SourceOperator("condition", _condition),
    SourceOperator("variable", _variable),
)
"""Where two make the same mutant, it is the first one's."""


def chosen_operators(names: str | Iterable[str] | None) -> list[str]:
    """The names in the value of `--operators`, checked. None stands for all."""
    known = [one.name for one in OPERATORS]
    text = names if isinstance(names, str) else ",".join(known if names is None else names)
    chosen = text.lower().replace(",", " ").split() or [""]
    if unknown := [name for name in chosen if name not in known]:
        message = f"there is no operator {unknown[0]!r}; choose among {', '.join(known)}"
        raise QcanonError("option", message)
    return chosen

"""What the syntax of one function tells of it: its circuits, and the role of each expression.

The arguments of gate calls have known roles. A role spreads to the parts of an expression, and from
a variable to the values assigned to it: in `half = pi / 2; circuit.rx(half, 0)`, `pi / 2` is an
angle. A wrong guess here costs a useless mutant or a missing one, and never a wrong status.
"""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from enum import Enum, auto
from typing import Any

from qcanon.source.mutants import calls
from qcanon.source.mutants.calls import Arguments, called_name

# Names that suggest what a variable holds, or what a function makes.
_CIRCUIT_NAME = re.compile(r"(.*[._])?(qc|circ|circuit)_?\d*|qc_.*[^s]", re.IGNORECASE)
_LIST_NAME = re.compile(r".*([a-z]{2}s|reg|register|list)\d*|[qc]r(_.*|\d*)")
_MAKES_LIST = re.compile(r"range|list|tuple|reversed|sorted|.*Register")
_MAKES_CIRCUIT = re.compile(r"QuantumCircuit|copy_empty_like|transpile|decompose")
_MAKES_NO_CIRCUIT = re.compile(r"Operator|.*Pauli.*|Clifford|Statevector|DAG.*|.*_to_dag|list")
_NO_SPREADING = re.compile(r"len|isinstance|.*(Register|Circuit)")
_NO_HELPER = re.compile(r"print|display|log|dump|draw|plot|valid|check|append")
_BUILDING = re.compile(r".*Gate|inverse|control|reverse_bits")
_COMPREHENSION = ast.ListComp | ast.GeneratorExp


class Role(Enum):
    """What an expression stands for."""

    ANGLE = auto()
    WIRE = auto()
    """A qubit or a bit, or a list of them."""
    INDEX = auto()
    """A position in a list or a register."""
    BOUND = auto()
    """An argument of `range`, or an end of a slice."""
    SEQUENCE = auto()
    """What a loop runs over."""
    CONDITION = auto()


class CodeScope:
    """An outermost function or method, or the code of a file that is outside those."""

    def __init__(self, root: ast.AST, nodes: list[ast.AST], imported: Collection[str]) -> None:
        self.root, self.imported = root, imported
        self.parents = {part: one for one in (root, *nodes) for part in ast.iter_child_nodes(one)}
        self._values = defaultdict[str, list[ast.expr]](list)
        self._items = defaultdict[str, list[ast.expr]](list)
        """What is put into each list, and the list from which each loop variable is taken."""
        self._lists, self._circuits = set[str](), set[str]()
        self._first_set = {one.arg: 0 for one in nodes if isinstance(one, ast.arg)}
        """The line from which on each variable has a value."""
        for node in nodes:
            self._learn(node)
        found = ((one, self._arguments(one)) for one in nodes if isinstance(one, ast.Call))
        self.calls: dict[ast.AST, Arguments] = {call: args for call, args in found if args}
        """Those that add to a circuit."""
        self.helpers = {one for one in nodes if self._is_helper(one)}
        """The statements that hand a circuit to a function, as `majority(circuit, a, b)` does."""
        self.roles: dict[ast.AST, Role] = {}
        for node in nodes:
            for part, role in self._known_roles(node):
                self._spread(part, role)
        self.touches_circuit = any(map(self._builds, nodes))
        for node in nodes:
            if isinstance(node, ast.For | ast.While | ast.If | ast.IfExp | _COMPREHENSION):
                self._find_control(node)

    def _learn(self, node: ast.AST) -> None:
        """Notes what a node tells of a variable."""
        match node:
            case (
                ast.Assign(targets=[target, *_], value=value)
                | ast.AnnAssign(target=target, value=ast.expr() as value)
                | ast.AugAssign(target=target, value=value)
            ):
                self._values[ast.unparse(target)].append(value)
                if isinstance(target, ast.Subscript):
                    self._items[ast.unparse(target.value)].append(value)
                if self.parents[node] is self.root:
                    self._first_set.setdefault(ast.unparse(target), node.lineno)
            case ast.arg(arg=name, annotation=ast.expr() as annotation):
                if re.match(r"\W*(\w+\.)*QuantumCircuit", ast.unparse(annotation)):
                    self._circuits.add(name)
            case ast.Subscript(value=whole) | ast.Starred(value=whole) | ast.For(iter=whole):
                self._lists.add(ast.unparse(whole))
                if isinstance(node, ast.For) and not isinstance(whole, ast.Call):
                    self._items[ast.unparse(node.target)].append(whole)
            case ast.Call(func=ast.Attribute(value=whole, attr="append"), args=[item]):
                self._items[ast.unparse(whole)].append(item)
            case ast.Expr(value=ast.Call(func=ast.Attribute(value=receiver, attr=method)) as call):
                if calls.STANDARD.fullmatch(method) and self._arguments(call):
                    self._circuits.add(ast.unparse(receiver))

    def _is_assigned(self, node: ast.AST, maker: re.Pattern[str]) -> bool:
        values = [node, *self._values.get(ast.unparse(node), ())]
        return any(maker.fullmatch(called_name(value)) for value in values)

    def is_circuit(self, node: ast.AST) -> bool:
        """Whether an expression is known to be one."""
        if not isinstance(node, ast.Name | ast.Attribute | ast.Call):
            return False
        text = ast.unparse(node)
        is_named_so = not isinstance(node, ast.Call) and bool(_CIRCUIT_NAME.fullmatch(text))
        return is_named_so or text in self._circuits or self._is_assigned(node, _MAKES_CIRCUIT)

    def is_list(self, node: ast.AST, depth: int = 3) -> bool:
        """Whether an expression looks like a list or a register, and not like one number."""
        match node:
            case ast.Name() | ast.Attribute():
                text = ast.unparse(node)
                if depth and (values := self._values.get(text)):
                    return text in self._lists or self.is_list(values[0], depth - 1)
                is_count = re.search(r"\b_?(n|num)_", text)
                return text in self._lists or bool(_LIST_NAME.fullmatch(text) and not is_count)
            case ast.BinOp(left=left, right=right):
                return self.is_list(left, depth) or self.is_list(right, depth)
            case ast.List() | ast.Tuple() | ast.ListComp() | ast.Subscript(slice=ast.Slice()):
                return True
        return bool(_MAKES_LIST.fullmatch(called_name(node)))

    def _arguments(self, call: ast.Call) -> Arguments | None:
        """Those of a call that adds to a circuit, and None for any other."""
        method = called_name(call)
        if not isinstance(call.func, ast.Attribute) or not calls.is_circuit_method(method):
            return None
        receiver, arguments = call.func.value, calls.arguments_of(call)
        if arguments is None or self.is_circuit(receiver):
            is_list = isinstance(self._values.get(ast.unparse(receiver), [None])[0], ast.List)
            return None if is_list else arguments
        if ast.unparse(receiver) in self.imported or self._is_assigned(receiver, _MAKES_NO_CIRCUIT):
            return None
        if any(isinstance(getattr(one, "value", 0), str) for one in arguments.wires):
            return None
        # Lists and other objects have methods of these names too, but they take no qubits.
        needs_wires = method in ("append", "_append", "initialize", "tensor", "store", "switch")
        return None if needs_wires and not arguments.wires else arguments

    def _known_roles(self, node: ast.AST) -> Iterator[tuple[ast.expr, Role]]:
        name = called_name(node)
        if isinstance(node, ast.Call) and name.endswith("Gate"):
            gate = calls.arguments_of(node)
            yield from ((one, Role.ANGLE) for one in (gate.angles if gate else ()))
        elif isinstance(node, ast.Call) and name in ("power", "repeat") and len(node.args) == 1:
            yield node.args[0], Role.ANGLE
        elif arguments := self.calls.get(node):
            yield from ((one, Role.ANGLE) for one in arguments.angles)
            yield from ((one, Role.WIRE) for one in arguments.wires)
            if condition := arguments.named.get("condition"):
                yield condition, Role.WIRE if isinstance(condition, ast.Tuple) else Role.CONDITION
            if rounds := arguments.named.get("indexset"):
                yield rounds, Role.SEQUENCE
        elif isinstance(node, ast.Call) and (self.parents[node] in self.helpers or name == "case"):
            yield from ((one, Role.WIRE) for one in node.args)
        elif (phase := global_phase_in(node)) is not None:
            yield phase, Role.ANGLE

    def _spread(self, node: ast.AST, role: Role) -> None:
        if node in self.roles or not isinstance(node, ast.expr) or self.is_circuit(node):
            return
        self.roles[node], name = role, called_name(node)
        parts = list(ast.iter_child_nodes(node))
        if isinstance(node, ast.Name):
            parts = [*self._values.get(node.id, ()), *self._items.get(node.id, ())]
        elif isinstance(node, ast.Slice) or name == "range":
            role = Role.BOUND
        elif isinstance(node, ast.Subscript):
            self._spread(node.slice, Role.INDEX)
        elif isinstance(node, ast.IfExp):
            parts = [node.body, node.orelse]
        elif isinstance(node, ast.Attribute | ast.JoinedStr) or _NO_SPREADING.fullmatch(name):
            parts = []
        for part in parts:
            if part is not getattr(node, "func", None) and part is not getattr(node, "step", None):
                self._spread(part, role)

    def _is_helper(self, node: ast.AST) -> bool:
        match node:
            case ast.Expr(value=ast.Call(func=function, args=arguments) as call):
                is_other = call in self.calls or _NO_HELPER.search(ast.unparse(function))
                return not is_other and any(map(self.is_circuit, arguments))
        return False

    def _builds(self, node: ast.AST) -> bool:
        is_known = node in self.calls or node in self.helpers or node in self.roles
        return is_known or bool(_BUILDING.fullmatch(called_name(node)))

    def _find_control(self, node: Any) -> None:
        """Gives roles to the loops and the conditions that decide which gates are added."""
        tests = [node.test] if hasattr(node, "test") else []
        inside = set(ast.walk(node)).difference(*map(ast.walk, tests))
        jumps = any(isinstance(one, ast.Continue | ast.Break | ast.Return) for one in inside)
        if jumps or any(map(self._builds, inside)):
            for loop in [node] if isinstance(node, ast.For) else getattr(node, "generators", ()):
                self._spread(loop.iter, Role.SEQUENCE)
                tests += getattr(loop, "ifs", ())
            for test in tests:
                self._spread(test, Role.CONDITION)

    def lookalikes(self, node: ast.Name) -> Iterator[str]:
        """Other variables that could be mistaken for this one, those used nearest to it first."""

        def kind(name: ast.Name) -> object:
            makers = map(called_name, self._values.get(name.id, ()))
            return self.roles[name], self.is_list(name), {*filter(_MAKES_LIST.fullmatch, makers)}

        names = (one for one in self.roles if isinstance(one, ast.Name) and one.id != node.id)
        for other in sorted(names, key=lambda one: abs(one.lineno - node.lineno)):
            is_set = self._first_set.get(other.id, node.lineno) < node.lineno
            if is_set and kind(other) == kind(node):
                yield other.id

    def loop_variables(self, node: ast.AST) -> Iterator[str]:
        """The counters of the loops that a node is in the body of, the innermost first."""
        while (outer := self.parents.get(node)) is not None:
            if isinstance(outer, ast.For) and node in outer.body:
                match outer.target:
                    case ast.Name(id=name) | ast.Tuple(elts=[ast.Name(id=name), *_]):
                        if name != "_" and re.search(r"range|enumerate", ast.unparse(outer.iter)):
                            yield name
            node = outer


def global_phase_in(node: ast.AST) -> ast.expr | None:
    """The value that a statement or a keyword gives to a `global_phase`."""
    match node:
        case (
            ast.Assign(targets=[ast.Attribute(attr="global_phase")], value=value)
            | ast.AugAssign(target=ast.Attribute(attr="global_phase"), value=value)
            | ast.keyword(arg="global_phase", value=value)
        ):
            return value
    return None

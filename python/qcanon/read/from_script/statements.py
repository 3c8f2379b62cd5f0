"""The statements of a script: imports, assignments, and calls on its one circuit."""

from __future__ import annotations

import ast

from qcanon.read import limits
from qcanon.read.from_script.circuit import ScriptCircuit
from qcanon.read.from_script.values import EXPORTS, Imported, Register, evaluate, integer, invalid

# Keyword arguments that change nothing: with any value, or with this one.
_COSMETIC = ("name", "label")
_DEFAULTS = {"mode": "noancilla", "ancilla_qubits": None, "ctrl_state": None}


def _register(quantum: bool, size: object) -> Register:
    if integer(size) < 0:
        raise invalid(f"a register cannot have the size {size}")
    (limits.QUBITS if quantum else limits.BITS).check(integer(size))
    return Register(quantum, integer(size))


class Interpreter:
    """Follows statements in order.

    Attributes:
        circuit: The circuit, once a statement has made it.
    """

    def __init__(self) -> None:
        self.circuit: ScriptCircuit | None = None
        self._names: dict[str, object] = {}
        self._has_assigned = False

    def statement(self, node: ast.stmt) -> None:
        """Follows one statement."""
        match node:
            case ast.Pass() | ast.Expr(value=ast.Constant(value=str())):
                pass
            case ast.Import(names=aliases):
                for alias in aliases:
                    module = alias.name if alias.asname else alias.name.partition(".")[0]
                    self._names[alias.asname or module] = Imported(module)
            case ast.ImportFrom(module=str() as module, names=aliases, level=0):
                for alias in aliases:
                    for name in self._starred(module) if alias.name == "*" else [alias.name]:
                        self._names[alias.asname or name] = Imported(module).member(name)
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                self._names[name] = self._assigned(value)
                self._has_assigned = True
            case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Call() as gate)) as outer):
                if getattr(outer.func, "attr", None) != "c_if":
                    raise invalid("only c_if may follow a gate")
                self._method(gate, self._arguments(outer))
            case ast.Expr(value=ast.Call() as call):
                self._method(call, None)
            case _:
                raise invalid(
                    "this statement is not read: a script is never run, so it may hold only "
                    "imports, assignments and calls on its circuit; save it as OpenQASM or QPY"
                )

    def _starred(self, module: str) -> tuple[str, ...]:
        if module not in EXPORTS or self._has_assigned:
            raise invalid(f"cannot tell what 'from {module} import *' replaces; import by name")
        return EXPORTS[module]

    def _arguments(self, call: ast.Call) -> list[object]:
        for keyword in call.keywords:
            value = evaluate(keyword.value, self._names)
            is_default = keyword.arg in _DEFAULTS and _DEFAULTS[keyword.arg] == value
            if keyword.arg not in _COSMETIC and not is_default:
                raise invalid(f"the keyword argument '{keyword.arg or '**'}' is not read")
        return [evaluate(argument, self._names) for argument in call.args]

    def _method(self, call: ast.Call, test: list[object] | None) -> None:
        if isinstance(call.func, ast.Attribute) and isinstance(call.func.value, ast.Name):
            owner = evaluate(call.func.value, self._names)
            if isinstance(owner, ScriptCircuit):
                return owner.call(call.func.attr, self._arguments(call), test)
        raise invalid("this call is not read: only the circuit's own methods are; remove it")

    def _assigned(self, node: ast.expr) -> object:
        if not isinstance(node, ast.Call) or getattr(node.func, "id", None) == "range":
            return evaluate(node, self._names)
        called = evaluate(node.func, self._names)
        kind = called.known if isinstance(called, Imported) else None
        if kind == "QuantumCircuit":
            return self._circuit(self._arguments(node))
        if kind not in ("QuantumRegister", "ClassicalRegister"):
            return evaluate(node, self._names)
        match self._arguments(node):
            case [size] | [size, str()]:
                return _register(kind == "QuantumRegister", size)
        raise invalid(f"{kind} takes a size, and perhaps a name")

    def _circuit(self, arguments: list[object]) -> ScriptCircuit:
        if self.circuit is not None:
            raise invalid("this is a second circuit; keep one to a file")
        if len(arguments) <= 2 and all(isinstance(size, int) for size in arguments):
            arguments = [_register(k == 0, size) for k, size in enumerate(arguments)]
        self.circuit = ScriptCircuit()
        for register in arguments:
            self.circuit.add_register(register)
        return self.circuit

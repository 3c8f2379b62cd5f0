"""The circuit that a script builds, with `QuantumCircuit`'s methods past and present.

Calls are counted as they come and broadcast only at the end, so that a refusal is quick.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from qcanon import _core
from qcanon.read import limits
from qcanon.read.from_script.arithmetic import calculate
from qcanon.read.from_script.values import Register, Wires, integer, invalid, number

if TYPE_CHECKING:
    from qiskit import QuantumCircuit

_Condition: TypeAlias = tuple[tuple[tuple[int, bool], ...], bool]
_Op: TypeAlias = tuple[str, Sequence[int], Sequence[float], Sequence[int], _Condition | None]

_ALIASES = {
    "cnot": "cx",
    "toffoli": "ccx",
    "fredkin": "cswap",
    "i": "id",
    "iden": "id",
    "mct": "mcx",
    "mcu1": "mcp",
    "rcccx": "rc3x",
    "u_base": "u",
    "cx_base": "cx",
}
# Qubits and angles. The gates after the core's own are expanded by Qiskit.
_SHAPES = {
    **_core.GATES,
    "reset": (1, 0),
    **dict.fromkeys(("cs", "csdg", "dcx", "ecr", "iswap"), (2, 0)),
    "ccz": (3, 0),
    "r": (1, 2),
    "ryy": (2, 1),
    "rzx": (2, 1),
}
# The library's gates by their number of controls.
_CONTROLLED = {"mcx": ("x", "cx", "ccx", "c3x", "c4x"), "mcp": ("p", "cp")}
_NATIVE = {*_core.GATES, "measure", "reset"}


class _Call(NamedTuple):
    name: str
    angles: tuple[float, ...]
    # One sequence for each operand, of length `times` or 1. A measurement's second is its bit.
    operands: list[Sequence[int]]
    times: int

    def rows(self) -> Iterator[list[int]]:
        for k in range(self.times):
            yield [operand[k % len(operand)] for operand in self.operands]


class ScriptCircuit:
    """Registers in the order in which they were added, and the calls made on them."""

    def __init__(self) -> None:
        self._sizes = {True: 0, False: 0}
        self._starts: dict[Register, int] = {}
        self._calls: list[tuple[_Call, _Condition | None]] = []
        self._cost = 0

    def add_register(self, register: object) -> None:
        """Puts a register's qubits or bits after those that the circuit has."""
        if not isinstance(register, Register) or register in self._starts:
            raise invalid("need registers, each given once")
        self._starts[register] = self._sizes[register.quantum]
        self._sizes[register.quantum] += register.size
        limits.QUBITS.check(self._sizes[True])
        limits.BITS.check(self._sizes[False])

    def call(self, method: str, arguments: list[object], test: list[object] | None) -> None:
        """Applies `qc.method(*arguments)`, followed by `.c_if(*test)` if there is a test."""
        call = self._call(_ALIASES.get(method, method), method, arguments)
        if call is None:
            if test is not None:
                raise invalid(f"c_if cannot follow {method}")
            return
        self._charge(call.times)
        if test is None:
            self._calls.append((call, None))
            return
        if len(test) != 2 or isinstance(test[0], tuple | range) or integer(test[1]) < 0:
            raise invalid("c_if takes a classical register or bit, and a value of 0 or more")
        bits, value = self._positions(test[0], quantum=False), integer(test[1])
        self._charge(len(bits) * call.times)
        if not isinstance(test[0], Register):
            value = bool(value)
        # A register never holds a value that is too wide for it.
        if value.bit_length() <= len(bits):
            wanted = tuple(sorted((bit, bool(value >> k & 1)) for k, bit in enumerate(bits)))
            self._calls.append((call, (wanted, False)))

    def _charge(self, cost: int) -> None:
        self._cost += cost
        limits.OPERATIONS.check(self._cost)

    def _positions(self, operand: object, quantum: bool = True) -> Sequence[int]:
        kind, size = "qubit" if quantum else "classical bit", self._sizes[quantum]
        if isinstance(operand, Register):
            operand = Wires(operand, range(operand.size))
        if isinstance(operand, Wires) and operand.register.quantum == quantum:
            if (start := self._starts.get(operand.register)) is None:
                raise invalid("this register is not in the circuit; pass it to QuantumCircuit")
            at = operand.at
            if isinstance(at, int):
                return [start + at]
            return range(start + at.start, start + at.stop, at.step)
        if isinstance(operand, int):
            if not -size <= operand < size:
                raise invalid(f"{kind} {operand} is out of range; the circuit has {size}")
            return [operand % size]
        if isinstance(operand, tuple | range):
            self._charge(len(operand))
            if all(
                isinstance(item.at if isinstance(item, Wires) else item, int) for item in operand
            ):
                return [self._positions(item, quantum)[0] for item in operand]
        raise invalid(f"need a {kind}, a register of them, or a flat list of them")

    def _call(self, name: str, method: str, arguments: list[object]) -> _Call | None:
        if name == "barrier":
            for operand in arguments:
                self._positions(operand)
            return None
        if name == "add_register":
            for register in arguments:
                self.add_register(register)
            return None
        if name == "measure_all":
            _check_arguments(method, arguments, 0, 0)
            self.add_register(fresh := Register(False, self._sizes[True]))
            self.call("measure", [range(fresh.size), fresh], None)
            return None
        if name == "measure":
            _check_arguments(method, arguments, 2, 0)
            qubits, bits = self._positions(arguments[0]), self._positions(arguments[1], False)
            if len(qubits) not in (1, len(bits)) or not bits:
                raise invalid(f"cannot measure {len(qubits)} qubits into {len(bits)} bits")
            return _Call(name, (), [qubits, bits], len(bits))
        if name not in _SHAPES and name not in _CONTROLLED:
            raise invalid(f"the method '{method}' is not read; save the circuit as OpenQASM or QPY")

        width, count = _SHAPES.get(name) or (2, int(name == "mcp"))
        _check_arguments(method, arguments, width, count)
        angles = tuple(calculate(float, number(angle)) for angle in arguments[:count])
        operands = [self._positions(operand) for operand in arguments[count:]]
        if name in _CONTROLLED:
            controls, target = operands
            if len(target) != 1:
                raise invalid(f"{method} takes one target but got {len(target)}")
            self._charge(len(controls) ** 2)
            operands = [*([control] for control in controls), target]
            if len(controls) < len(_CONTROLLED[name]):
                name = _CONTROLLED[name][len(controls)]
        return _broadcast(name, method, angles, operands)

    def _ops(self) -> Iterator[_Op]:
        for call, condition in self._calls:
            for row in call.rows():
                split = 1 if call.name == "measure" else len(row)
                yield call.name, row[:split], call.angles, row[split:], condition

    def to_core(self) -> _core.Circuit:
        """The circuit as the core takes it."""
        if all(call.name in _NATIVE for call, _ in self._calls):
            return _core.Circuit(self._sizes[True], self._sizes[False], list(self._ops()))

        from qcanon.read.from_qiskit import convert

        return convert(self.to_qiskit())

    def to_qiskit(self) -> QuantumCircuit:
        """The circuit in today's Qiskit."""
        from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister
        from qiskit.circuit import library

        from qcanon.read.from_qiskit.library import CLASSES, STANDARD

        circuit = QuantumCircuit()
        tested: dict[tuple[bool, int, int], object] = {}
        for register, start in self._starts.items():
            added = (QuantumRegister if register.quantum else ClassicalRegister)(
                register.size, f"{'q' if register.quantum else 'c'}{len(tested)}"
            )
            circuit.add_register(added)
            tested[register.quantum, start, register.size] = added
        for name, qubits, angles, bits, condition in self._ops():
            if name in _CONTROLLED:
                kind = library.MCXGate if name == "mcx" else library.MCPhaseGate
                gate = kind(*angles, len(qubits) - 1)
            else:
                gate = (CLASSES.get(name) or STANDARD[name])(*angles)
            if condition is None or not (wanted := condition[0]):
                circuit.append(gate, qubits, bits)
                continue
            target = tested.get((False, wanted[0][0], len(wanted)), circuit.clbits[wanted[0][0]])
            with circuit.if_test((target, sum(on << k for k, (_, on) in enumerate(wanted)))):
                circuit.append(gate, qubits, bits)
        return circuit


def _check_arguments(method: str, arguments: list[object], operands: int, angles: int) -> None:
    if len(arguments) != angles + operands:
        wanted = f"{angles} angles and {operands} operands"
        raise invalid(f"{method} takes {wanted} but got {len(arguments)} arguments")


def _broadcast(
    name: str, method: str, angles: tuple[float, ...], operands: list[Sequence[int]]
) -> _Call:
    """Lists of operands are zipped. As in Qiskit, only a two-qubit gate repeats a lone one."""
    lengths = [len(operand) for operand in operands]
    call = _Call(name, angles, operands, max(lengths))
    allowed = (1, call.times) if len(operands) == 2 else (call.times,)
    if any(length not in allowed or not length for length in lengths):
        raise invalid(f"{method} cannot pair operands of lengths {lengths}; make them equal")
    if len(operands) > 1 and any(len(set(row)) < len(row) for row in call.rows()):
        raise invalid(f"{method} gets the same qubit twice; its qubits must differ")
    return call

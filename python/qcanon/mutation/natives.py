"""Gates of devices and toolchains that the core's library lacks, such as `ecr`, `r` and `gpi`.

The core reads each as a few library gates. A mutant is to have it as one gate, so files call it by
its name and carry its definition.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from qcanon import _core

IN_TURNS = ("gpi", "gpi2", "ms")
"""IonQ gives the angles of these in turns, and Braket in radians."""
_DEFINITION = re.compile(r"^gate (\w+)(?:\((.*?)\))? (.*?) \{(.*)\}", re.MULTILINE)


class Native(NamedTuple):
    """A gate whose body names its angles p0, p1, … and its qubits a0, a1, …."""

    qubits: int
    angles: int
    body: tuple[str, ...]

    def call(self, name: str) -> str:
        """The gate on its own angles and qubits."""
        angles = ",".join(f"p{k}" for k in range(self.angles))
        qubits = ",".join(f"a{k}" for k in range(self.qubits))
        return f"{name}{angles and f'({angles})'} {qubits}"


def _toolchain_gates() -> Iterator[tuple[str, Native]]:
    for name, angle_list, qubit_list, body in _DEFINITION.findall("\n".join(_core.TOOLCHAIN_GATES)):
        angles, qubits = re.findall(r"\w+", angle_list), re.findall(r"\w+", qubit_list)
        names = {one: f"p{k}" for k, one in enumerate(angles)}
        names |= {one: f"a{k}" for k, one in enumerate(qubits)}
        statements = []
        for statement in filter(None, map(str.strip, body.replace(", ", ",").split(";"))):
            gate, *rest = re.split(r"(\W+)", statement)
            if gate != "gphase":
                statements.append(gate + "".join(names.get(part, part) for part in rest))
        # OpenQASM 2 has no modifiers.
        if statements and "@" not in body:
            yield name, Native(len(qubits), len(angles), tuple(statements))


def _catalogue() -> tuple[dict[str, Native], dict[str, str]]:
    natives, aliases = dict[str, Native](), dict[str, str]()
    for name, gate in _toolchain_gates():
        same = [one for one in _core.GATES if gate.body == (gate.call(one),)]
        # The names of OpenQASM 2 start in lower case.
        same += [one for one in natives if natives[one] == gate and not name[0].islower()]
        if same:
            aliases.setdefault(name.lower(), same[0])
        elif name[0].islower():
            natives.setdefault(name, gate)
    return natives, {name: same for name, same in aliases.items() if name not in _core.GATES}


NATIVES, ALIASES = _catalogue()
"""The gates by name, and the names that only stand for another gate."""
SHAPES = {**_core.GATES, **{name: gate[:2] for name, gate in NATIVES.items()}}
"""The numbers of qubits and of angles of every gate that a mutant can have."""


def library_gates(gates: Collection[str]) -> set[str]:
    """Those that the definitions of these use."""
    bodies = (NATIVES[name].body for name in gates if name in NATIVES)
    return {re.split(r"\W", statement)[0] for body in bodies for statement in body}


def definitions(gates: Collection[str], in_turns: bool) -> str:
    """A line for each of these gates that is native, in the syntax of both versions."""
    lines = []
    for name, gate in NATIVES.items():
        if name in gates:
            body = "; ".join(gate.body)
            if in_turns and name in IN_TURNS:
                body = re.sub(r"\bp\d\b", r"2*pi*\g<0>", body)
            lines.append(f"gate {gate.call(name)} {{ {body}; }}\n")
    return "".join(lines)

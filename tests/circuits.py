"""Seeded circuits over the whole gate library, as lists of gates and as OpenQASM 2 text."""

import math
from random import Random
from typing import NamedTuple

from qiskit import qasm2

HEADER = 'OPENQASM 2.0;\ninclude "qelib1.inc";\n'
# Qiskit's list, not qcanon's, so that a gate which qcanon lacks fails a test.
LIBRARY = {
    gate.name: gate
    for gate in qasm2.LEGACY_CUSTOM_INSTRUCTIONS
    if gate.name not in ("delay", "u0")  # they take a duration, not an angle
}
CLIFFORD = ("h", "s", "sdg", "x", "y", "z", "sx", "sxdg", "cx", "cy", "cz", "swap")


class Gate(NamedTuple):
    name: str
    angles: tuple[float, ...]
    qubits: tuple[int, ...]

    def __str__(self):
        angles = f"({','.join(map(repr, self.angles))})" if self.angles else ""
        return f"{self.name}{angles} {','.join(f'q[{qubit}]' for qubit in self.qubits)};"


def program(width: int, body, measured=()) -> str:
    """A program on `q` and `c`. `body` is text or gates; the k-th of `measured` goes into bit k."""
    lines = [body] if isinstance(body, str) else [str(gate) for gate in body]
    lines += [f"measure q[{qubit}] -> c[{bit}];" for bit, qubit in enumerate(measured)]
    return HEADER + "\n".join([f"qreg q[{width}];", f"creg c[{width}];", *lines, ""])


def generic_angle(rng: Random) -> float:
    return rng.uniform(-math.tau, math.tau)


def special_angle(rng: Random) -> float:
    """A multiple of π/4, where rotations turn Clifford, vanish or tie."""
    return rng.randint(-16, 16) * math.pi / 4


def mixed_angle(rng: Random) -> float:
    return rng.choice([generic_angle, special_angle])(rng)


def random_gate(rng: Random, width: int, angle=mixed_angle, names=LIBRARY) -> Gate:
    record = LIBRARY[rng.choice([name for name in names if LIBRARY[name].num_qubits <= width])]
    angles = tuple(angle(rng) for _ in range(record.num_params))
    return Gate(record.name, angles, tuple(rng.sample(range(width), record.num_qubits)))


def random_gates(rng: Random, width: int, count: int, angle=mixed_angle, names=LIBRARY):
    return [random_gate(rng, width, angle, names) for _ in range(count)]


def edited(rng: Random, gates, width: int, edits=1, angle=mixed_angle, names=LIBRARY):
    """A copy with gates added, removed, replaced or exchanged with the next."""
    gates = list(gates)
    for _ in range(edits):
        kind = rng.choice(["add", "add", "remove", "replace", "exchange"]) if gates else "add"
        at = rng.randrange(len(gates) + (kind == "add"))
        if kind == "exchange":
            gates[at : at + 2] = reversed(gates[at : at + 2])
        else:
            added = [] if kind == "remove" else [random_gate(rng, width, angle, names)]
            gates[at : at + (kind != "add")] = added
    return gates


def renamed(gates, names):
    return [gate._replace(qubits=tuple(names[qubit] for qubit in gate.qubits)) for gate in gates]


def inverse(gate: Gate) -> list[Gate]:
    """Library gates that undo `gate`."""
    name, angles, qubits = gate
    if name in ("csx", "c3sqrtx", "rc3x"):  # of order four
        return [gate] * 3
    if name == "u2":
        name, angles = "u3", (math.pi / 2, *angles)
    if len(angles) >= 3:
        angles = (angles[0], angles[2], angles[1], *angles[3:])
    adjoints = {"s": "sdg", "sdg": "s", "t": "tdg", "tdg": "t", "sx": "sxdg", "sxdg": "sx"}
    return [Gate(adjoints.get(name, name), tuple(-angle for angle in angles), qubits)]


def dynamic_statement(rng: Random, width: int) -> str:
    """A gate, measurement or reset, under a condition one time in four."""
    qubit, bit = rng.randrange(width), rng.randrange(width)
    gate = str(random_gate(rng, width, names=("h", "h", "x", "z", "t", "ry", "cx", "cz", "swap")))
    statement = rng.choice([gate] * 4 + [f"measure q[{qubit}] -> c[{bit}];", f"reset q[{qubit}];"])
    return f"if (c == {rng.randrange(3)}) {statement}" if rng.random() < 0.25 else statement


def dynamic_family(rng: Random, width: int, mutants: int) -> list[str]:
    """A dynamic program, then mutants that add, drop or move one statement."""
    body = [f"ry({generic_angle(rng)}) q[0];", "measure q[0] -> c[1];"]
    body += [dynamic_statement(rng, width) for _ in range(7)]
    bodies = [body]
    for _ in range(mutants):
        mutant, kind = list(body), rng.choice(["add", "drop", "move"])
        moved = dynamic_statement(rng, width) if kind == "add" else mutant.pop(rng.randrange(9))
        if kind != "drop":
            mutant.insert(rng.randint(0, len(mutant)), moved)
        bodies.append(mutant)
    measured = rng.sample(range(width), rng.randint(1, width))
    return [program(width, "\n".join(lines), measured) for lines in bodies]

"""Seeded static, dynamic and parameterised Qiskit circuits, each with mutants.

A program is a list of statements, which is easy to edit, until `build` makes a circuit of it. A
statement is a `Gate`, or a tuple that starts with its kind.
"""

import math
from random import Random

from qiskit import QuantumCircuit
from qiskit.circuit import Parameter
from qiskit.circuit.classical import expr

from circuits import LIBRARY, Gate, mixed_angle, random_gate

# Many gates that keep basis states, so that many mutants are equivalent for some tests only.
NAMES = (
    *("x", "cx", "cx", "ccx", "swap", "cswap", "z", "s", "t", "cz", "cp", "rz", "rzz"),
    *("h", "h", "y", "sx", "ry", "rx", "u3", "cry", "ch", "rxx"),
)
ROTATIONS = ("rx", "ry", "rz", "rz", "p", "cp", "crz", "cry", "rzz", "rxx")
PARAMETERS = [Parameter(name) for name in ("a", "b", "t")]
BITS = 3


def _condition(circuit, kind, first, second, value):
    register, bits = circuit.cregs[0], circuit.clbits
    return {
        "bit": (bits[first], value % 2),
        "register": (register, value),
        "parity": expr.bit_xor(bits[first], bits[second]),
        "either": expr.logic_or(bits[first], expr.logic_not(bits[second])),
        "less": expr.less(register, value),
    }[kind]


def _append(circuit, statements):
    for statement in statements:
        if isinstance(statement, Gate):
            circuit.append(LIBRARY[statement.name].constructor(*statement.angles), statement.qubits)
            continue
        match statement:
            case "measure", qubit, bit:
                circuit.measure(qubit, bit)
            case "reset", qubit:
                circuit.reset(qubit)
            case "if", test, taken, otherwise:
                with circuit.if_test(_condition(circuit, *test)) as else_:
                    _append(circuit, taken)
                if otherwise:
                    with else_:
                        _append(circuit, otherwise)
            case "switch", value, *blocks:
                with circuit.switch(circuit.cregs[0]) as case:
                    values = [value], [value + 1, value + 3], [case.DEFAULT]
                    for matched, block in zip(values, blocks, strict=True):
                        with case(*matched):
                            _append(circuit, block)
            case "while", bit, block:
                with circuit.while_loop((circuit.clbits[bit], 1)):
                    _append(circuit, block)


def build(width, statements):
    circuit = QuantumCircuit(width, BITS)
    _append(circuit, statements)
    return circuit


def static(rng: Random, width):
    return random_gate(rng, width, mixed_angle, NAMES)


def _formula(rng: Random):
    first, second = rng.sample(PARAMETERS, 2)
    return rng.choice([first] * 4 + [-first, first / 2, 2 * first + 0.3, first + second])


def parameterised(rng: Random, width):
    return (
        random_gate(rng, width, _formula, ROTATIONS) if rng.random() < 0.5 else static(rng, width)
    )


def dynamic(rng: Random, width):
    def block():
        return [rng.choice([static] * 7 + [_collapse])(rng, width)]

    kind = rng.choice(["gate"] * 5 + ["collapse"] * 2 + ["if"] * 2 + ["switch"])
    if kind == "if":
        kind = rng.choice(["bit", "bit", "register", "parity", "either", "less"])
        test = kind, *rng.sample(range(BITS), 2), rng.randrange(4)
        return "if", test, block(), block() if rng.random() < 0.4 else []
    if kind == "switch":
        return "switch", rng.randrange(3), block(), block(), block()
    return (static if kind == "gate" else _collapse)(rng, width)


def _collapse(rng: Random, width):
    qubit = rng.randrange(width)
    return ("reset", qubit) if rng.random() < 0.3 else ("measure", qubit, rng.randrange(BITS))


def _loop(rng: Random, width, bit):
    """Each round turns the measured qubit by about π/2, so that the loop ends."""
    qubit, other = rng.sample(range(width), 2)
    gate = static(rng, 1)._replace(qubits=(other,))
    turn = Gate("ry", (math.pi / 2 + rng.uniform(0, 0.5),), (qubit,))
    return "while", bit, [gate, turn, ("measure", qubit, bit)]


def original(rng: Random, width, draw):
    """The statements before the final measurements."""
    body = [draw(rng, width) for _ in range(rng.randint(3, 8))]
    if draw is parameterised:
        body.insert(rng.randrange(3), random_gate(rng, width, _formula, ROTATIONS))
    if draw is dynamic:
        qubit, bit = rng.randrange(width), rng.randrange(BITS)
        start = [Gate("ry", (rng.uniform(0.5, 2.5),), (qubit,)), ("measure", qubit, bit)]
        loop = [_loop(rng, width, bit)] if rng.random() < 0.3 else []
        at = rng.randrange(3)
        body[at:at] = [*start, *loop, ("if", ("bit", bit, bit, 1), [static(rng, width)], [])]
    return body


def readout(rng: Random, width):
    count = rng.randint(1, min(width, BITS))
    pairs = zip(rng.sample(range(width), count), rng.sample(range(BITS), count), strict=True)
    return [("measure", qubit, bit) for qubit, bit in pairs]


def _rewritten(rng: Random, width, statement):
    """Statements that are close kin to this one, and often do the same."""
    if isinstance(statement, Gate):
        if statement.name not in ROTATIONS:
            return [statement._replace(qubits=statement.qubits[::-1])]
        (angle,) = statement.angles
        parts = rng.choice([[angle / 2, angle / 2], [-angle], [angle + math.tau], [2 * angle]])
        return [statement._replace(angles=(part,)) for part in parts]
    match statement:
        case "if", (kind, first, second, value), taken, otherwise:
            other = "if", (kind, first, second, value ^ 1)
            return rng.choice([taken, [(*other, taken, otherwise)], [(*other, otherwise, taken)]])
        case "switch", value, *blocks:
            return [("switch", value, *rng.sample(blocks, 3))]
        case "while", bit, (gate, *rest):
            return [("while", bit, [static(rng, 1)._replace(qubits=gate.qubits), *rest])]
    return [statement, Gate(rng.choice(["z", "t", "x"]), (), statement[1:2])]


def mutant(rng: Random, width, body, draw):
    body, at = list(body), rng.randrange(len(body))
    match rng.choice(["add", "add", "add at an end", "remove", "replace", "exchange", "rewrite"]):
        case "add":
            body.insert(at, draw(rng, width))
        case "add at an end":
            body.insert(rng.choice([0, len(body)]), draw(rng, width))
        case "remove":
            del body[at]
        case "replace":
            body[at] = draw(rng, width)
        case "exchange":
            body[at : at + 2] = reversed(body[at : at + 2])
        case "rewrite":
            body[at : at + 1] = _rewritten(rng, width, body[at])
    return body


def family(seed, draw, mutants):
    """An original of two to five qubits, and then its mutants."""
    rng = Random(seed)
    width = rng.choice([2, 3, 3, 3, 4, 4, 5])
    body, finals = original(rng, width, draw), readout(rng, width)
    programs = [body + finals]
    for _ in range(mutants):
        if rng.random() < 0.05:
            programs.append(body + readout(rng, width))
        else:
            programs.append(mutant(rng, width, body, draw) + finals)
    return [build(width, statements) for statements in programs]

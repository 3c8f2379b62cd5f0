"""The classical part of OpenQASM 3, against a small evaluator of its own.

A random program measures three biased coins, computes with them, and flips qubits as it goes. The
evaluator runs it for each of the eight results, which gives a plain circuit with the same outcomes.
"""

from random import Random

import pytest

from circuits import HEADER

COINS = "ry(0.9) q[0]; ry(1.3) q[1]; ry(2.1) q[2];"
WIDTHS = {"a": (3, False), "b": (4, True), "n": (8, True)}


def wrapped(value, width, signed):
    value %= 1 << width
    return value - (1 << width) if signed and value >> (width - 1) else value


def quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


OPERATORS = {
    **{"+": int.__add__, "-": int.__sub__, "*": int.__mul__},
    **{"&": int.__and__, "|": int.__or__, "^": int.__xor__},
    **{"<": int.__lt__, "==": int.__eq__, "!=": int.__ne__, ">=": int.__ge__},
    **{"&&": lambda a, b: bool(a and b), "||": lambda a, b: bool(a or b)},
}


def term(rng, depth=2):
    """Text, and its value as a function of the variables. All arithmetic is in `int[16]`."""
    kind = rng.randrange(4) if depth == 0 else rng.randrange(11)
    if kind == 0:
        number = rng.randint(-3, 9)
        return f"int[16]({number})", lambda _: number
    if kind == 1:
        name = rng.choice([*WIDTHS, "c"])
        return f"int[16]({name})", lambda state: state[name]
    if kind == 2:
        name, k = rng.choice(["a", "c"]), rng.randint(-3, 2)
        return f"int[16]({name}[{k}])", lambda state: state[name] >> k % 3 & 1
    if kind == 3:
        return "int[16](c[1:-1])", lambda state: state["c"] >> 1
    (left, f), (right, g), by = term(rng, depth - 1), term(rng, depth - 1), rng.choice([2, 3, -2])
    if kind == 4:
        return f"int[16]({left} / {by})", lambda state: quotient(f(state), by)
    if kind == 5:
        return f"int[16]({left} % {by})", lambda state: f(state) - by * quotient(f(state), by)
    if kind == 6:
        return f"half({left})", lambda s: 7 if f(s) < 0 else wrapped(f(s), 16, True) >> 1
    sign = rng.choice(list(OPERATORS))
    text = f"int[16]({left} {sign} {right})"
    return text, lambda state: wrapped(int(OPERATORS[sign](f(state), g(state))), 16, True)


def block(rng, depth, in_loop):
    """Text, and a function that runs it and gives the jump that ended it, if any."""
    parts = [statement(rng, depth, in_loop) for _ in range(rng.randint(1, 3))]

    def run(state):
        return next(filter(None, (step(state) for _, step in parts)), None)

    return "{ " + " ".join(text for text, _ in parts) + " }", run


def statement(rng, depth, in_loop):
    kind, (text, value) = rng.randrange(4 if depth == 0 else 9), term(rng)
    if kind == 0:
        name = rng.choice(list(WIDTHS))
        return f"{name} += {text};", lambda s: s.update(
            {name: wrapped(s[name] + value(s), *WIDTHS[name])}
        )
    if kind == 1 and in_loop:
        word = rng.choice(["break", "continue"])
        return f"if ({text} > 1) {word};", lambda state: word if value(state) > 1 else None
    if kind <= 3:
        text = f"{{ uint[1] k = {text}; x out[k]; }}"
        return text, lambda s: s.update(out=s["out"] ^ 1 << (value(s) & 1))
    if kind <= 5:
        (then, f), (otherwise, g) = (block(rng, depth - 1, in_loop) for _ in range(2))
        return f"if ({text} != 0) {then} else {otherwise}", lambda s: f(s) if value(s) else g(s)
    if kind == 6:
        (first, f), (default, g) = (block(rng, depth - 1, in_loop) for _ in range(2))
        text = f"switch ({text}) {{ case 0, 2 {first} case 1 {{ }} default {default} }}"
        return text, lambda s: f(s) if value(s) in (0, 2) else None if value(s) == 1 else g(s)
    body, run = block(rng, depth - 1, True)

    def loop(count):
        return lambda state: any(run(state) == "break" for _ in range(count(state))) and None

    if kind == 7:
        return f"for int i in [4:-2:0] {body}", loop(lambda _: 3)
    text = f"{{ uint[2] left = {text}; while (left != 0) {{ left -= 1; {body} }} }}"
    return text, loop(lambda state: value(state) % 4)


def programs(seed):
    """A random program, a plain one with its outcomes, and a near miss of that."""
    rng = Random(seed)
    body, run = block(rng, 2, False)
    text = (
        'OPENQASM 3; include "stdgates.inc"; qubit[3] q; qubit[2] out; bit[3] c; bit[2] d;'
        "def half(int[16] x) -> int[16] { if (x < 0) return 7; return x >> 1; }"
        f"uint[3] a = 5; int[4] b = -3; int[8] n; {COINS} c = measure q; {body}"
        "if (a[0] ^ b[1] ^ n[0]) x out[0]; d = measure out;"
    )
    plain = f"{HEADER} qreg q[3]; qreg out[2]; creg c[3]; creg d[2]; {COINS} measure q -> c;"
    for coins in range(8):
        run(state := {"a": 5, "b": -3, "n": 0, "c": coins, "out": 0})
        out = state["out"] ^ (state["a"] ^ state["b"] >> 1 ^ state["n"]) & 1
        plain += "".join(f"if (c == {coins}) x out[{k}];" for k in range(2) if out >> k & 1)
    miss = f"if (c == {seed % 8}) x out[1];"
    return text, f"{plain} measure out -> d;", f"{plain} {miss} measure out -> d;"


@pytest.mark.filterwarnings("ignore::qcanon.QcanonWarning")
@pytest.mark.parametrize("first_seed", range(0, 400, 100))
def test_random_programs(compare_texts, first_seed):
    for seed in range(first_seed, first_seed + 100):
        text, plain, miss = programs(seed)
        verdicts = [compare_texts(text, one, level="outcome").verdict for one in (plain, miss)]
        assert verdicts == ["equivalent", "distinct"], text

"""Angles and classical expressions as text that reads back with the same value."""

from __future__ import annotations

from collections.abc import Sequence

from qcanon.mutation.conditions import (
    UNSIGNED,
    Expression,
    as_condition,
    as_expression,
    whole_number,
)
from qcanon.mutation.formulas import Formula
from qcanon.mutation.qasm import angle_text, real_text
from qcanon.mutation.qasm3.names import BIT, BOOL, Names, Type, type_text

_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_CHAINED = ("&&", "||", "&", "|", "^", "+", "-", "*")


def _atom(atom: Formula, names: Names) -> str:
    def operand(formula: Formula) -> str:
        text = formula_text(formula, names) if isinstance(formula, tuple) else real_text(formula)
        return text if text.isidentifier() else f"({text})"

    match atom:
        case "parameter", name:
            return names.parameters[name]
        case "**", base, -1.0:
            return f"(1.0/{operand(base)})"
        case "*" | "**" as sign, first, second:
            return f"({operand(first)}{sign}{operand(second)})"
        case kind, inner if kind.startswith("angle"):
            # Arithmetic on an angle would wrap again.
            return f"float({kind}({formula_text(inner, names)}))"
        case function, inner:
            return f"{function}({formula_text(inner, names)})"
    raise ValueError(f"{atom!r} is no term of a formula")


def formula_text(formula: Formula, names: Names) -> str:
    """An angle as the core gives it: a number, or a sum of multiples of atoms."""
    if not isinstance(formula, tuple):
        return angle_text(formula)
    _, constant, *multiples = formula
    terms = [
        (times, ("" if abs(times) == 1 else f"{real_text(abs(times))}*") + _atom(atom, names))
        for _, times, atom in multiples
    ]
    terms += [(constant, angle_text(abs(constant)))] if constant else []
    text = ("-" if terms[0][0] < 0 else "") + terms[0][1]
    return text + "".join(f" {'-' if sign < 0 else '+'} {term}" for sign, term in terms[1:])


def _constant(kind: Type, value: float | bytes) -> str:
    if not isinstance(value, bytes):
        return f"({real_text(value)})" if value < 0 else real_text(value + 0.0)
    number = whole_number(value)
    if kind == BOOL:
        return "true" if number else "false"
    if kind[0] in ("bit", "angle"):
        bits = f'"{number:0{kind[1]}b}"'
        return bits if kind[0] == "bit" else f"{type_text(kind)}({bits})"
    # Python refuses to print a very long number in decimal.
    text = f"{number:#x}" if number.bit_length() > 64 else str(number)
    if kind[1]:
        return f"{type_text(kind)}({text})"
    return f"({text})" if number < 0 else text


def _is_whole(expression: Expression) -> bool:
    """Whether it is plain to see that this is no angle."""
    return expression[0] in ("value", "load", "cast") and expression[1][0] != "angle"


def unsigned_text(expression: Expression, names: Names) -> str:
    """An expression of which the value matters, and not the width."""
    match expression:
        case "load", kind, bits if kind[0] in UNSIGNED:
            return names.place(kind, bits)[0]
        case "value", ("int" | "uint", _), value:
            return _constant(("int", 0), value)
    return _text(expression, names)


def _text(expression: Expression, names: Names) -> str:
    """An operand: whatever has an operator is in parentheses."""
    match expression:
        case "value", kind, value:
            return _constant(kind, value)
        case "load", kind, bits:
            text, own = names.place(kind, bits)
            return text if own == kind else f"{type_text(kind)}({text})"
        case "cast", ("int", 0), operand:
            # The reader promotes a narrow operand by itself.
            return _text(operand, names)
        case "cast", kind, operand:
            return f"{type_text(kind)}({_bare(operand, names)})"
        case "[]", whole, index:
            return f"{unsigned_text(whole, names)}[{unsigned_text(index, names)}]"
        case function, *operands if function.isalpha():
            return f"{function}({', '.join(_bare(operand, names) for operand in operands)})"
    return f"({_bare(expression, names)})"


def _bare(expression: Expression, names: Names) -> str:
    """An expression without parentheses around the whole."""
    match expression:
        case sign, *_ if sign.isalpha() or sign == "[]":
            return _text(expression, names)
        case sign, operand:
            return f"{sign}{(unsigned_text if sign == '!' else _text)(operand, names)}"
    sign, *operands = expression
    # A chain such as a parity of many bits has no parentheses, which could nest too deeply.
    while sign in _CHAINED and operands[0][0] == sign and len(operands[0]) == 3:
        operands[:1] = operands[0][1:]
    by_value = sign in ("&&", "||") or (sign in _COMPARISONS and all(map(_is_whole, operands)))
    return f" {sign} ".join((unsigned_text if by_value else _text)(one, names) for one in operands)


def test_text(test: Expression, names: Names) -> str:
    """What stands in the parentheses of an `if` or a `while`."""
    match as_condition(test):
        case None:
            return _bare(test, names)
        case [(bit, value)], negated:
            return ("!" if value == negated else "") + names.place(BIT, [bit])[0]
        case condition:
            return _bare(as_expression(condition), names)


def stored_text(kind: Type, bits: Sequence[int], value: Expression, names: Names) -> str:
    """An assignment of a value of this type."""
    target, own = names.place(kind, bits)
    # Assigning converts to the target's type, except between bits of different widths.
    if value[0] == "cast" and own == kind and kind[0] != "bit":
        value = value[2]
    return f"{target} = {_bare(value, names)};"

"""An edit as a small circuit diagram in inline SVG.

Neighbours are packed into columns, and each changed gate has a tinted column of its own, under a
sign for those who cannot tell the tints apart. The markup needs no style sheet and no known
background: it is drawn in the colour of the text around it, and wires stop at the boxes.
"""

from __future__ import annotations

import re
from html import escape
from itertools import pairwise
from typing import NamedTuple

from qcanon import _core
from qcanon.mutation.qasm import angle_text
from qcanon.reporting.excerpts import Change, Excerpt, Step, excerpts

# Lengths are in pixels.
_ROW = 30
_TOP = 12
_BOX = 11
"""Half the height of a box."""
_GAP = 8
_TAIL = 10
_LETTER, _SMALL_LETTER = 6.8, 5.2
_MOST_LETTERS = 16
_COLOURS = {Change.KEPT: "currentColor", Change.REMOVED: "#dc4437", Change.ADDED: "#1a9850"}
_CONTROLS = re.compile(r"(c[34]|c+)(.+)")
_CALL = re.compile(r"(\w+)\((.*)\)", re.DOTALL)

_DOT = '<circle cx="{x:g}" cy="{y:g}" r="3" fill="currentColor"/>'
_PLUS = '<circle cx="{x:g}" cy="{y:g}" r="7"/><path d="M{x:g} {y:g}m-7 0h14m-7 -7v14"/>'
_CROSS = '<path d="M{x:g} {y:g}m-4 -4l8 8m0 -8l-8 8"/>'


class _Symbol(NamedTuple):
    """What a gate shows on one wire: a shape, or else a box with a name above a note."""

    shape: str = ""
    name: str = ""
    note: str = ""

    @property
    def width(self) -> int:
        text = max(_LETTER * len(self.name), _SMALL_LETTER * len(self.note))
        return 14 if self.shape else max(2 * _BOX, round(text) + 8)


def _short(text: str) -> str:
    return text if len(text) <= _MOST_LETTERS else f"{text[: _MOST_LETTERS - 1]}…"


def _angle(angle: float) -> str:
    text = angle_text(angle)
    return text.replace("*", "").replace("pi", "π") if "pi" in text else f"{angle:.4g}"


def _call(step: Step) -> tuple[str, str]:
    """The name and its arguments. A gate with parameters has both in its opaque label."""
    label = step.name.removeprefix("opaque:")
    if call := _CALL.fullmatch(label):
        return call[1], call[2]
    return label, ",".join(map(_angle, step.angles))


def _condition(step: Step) -> str:
    if step.condition is None:
        return ""
    bits, negated = step.condition
    test = ",".join(f"c{bit}={value:d}" for bit, value in bits)
    return f"{'unless' if negated else 'if'} {test}"


def _symbols(step: Step) -> list[_Symbol]:
    """One for each of the step's qubits, in their order."""
    name, note = _call(step)
    count, controls = len(step.qubits), 0
    is_standard = _core.GATES.get(name, (0, 0))[0] == count
    if is_standard and (controlled := _CONTROLS.fullmatch(name)):
        name = controlled[2]
        controls = count - (2 if name == "swap" else 1)
    if step.name == "measure":
        name, note = "M", ",".join(f"c{bit}" for bit in step.bits)
    elif step.name == "reset":
        name = "|0⟩"
    note = _short(" ".join(filter(None, (note, _condition(step)))))
    shapes = {"x": _PLUS, "z": _DOT} if controls else {}
    if is_standard and not note and (shape := {"swap": _CROSS, **shapes}.get(name)):
        targets = [_Symbol(shape)] * (count - controls)
    elif count - controls == 1:
        targets = [_Symbol("", _short(name), note)]
    else:
        # The number of each operand shows an edit that only exchanges them.
        targets = [_Symbol("", f"{_short(name)}:{n}", note) for n in range(count - controls)]
    return [_Symbol(_DOT)] * controls + targets


def _columns(steps: list[Step], rows: dict[int, int]) -> list[list[Step]]:
    """Each step as far to the left as the wires that it spans allow."""
    columns: list[list[Step]] = []
    free = [0] * len(rows)
    for step in steps:
        own = [rows[qubit] for qubit in step.qubits]
        spanned = range(min(own), max(own) + 1)
        # A condition may read what a measurement on another wire wrote.
        column = len(columns) if step.condition else max(free[row] for row in spanned)
        if column == len(columns):
            columns.append([])
        columns[column].append(step)
        for row in spanned:
            free[row] = column + 1
    return columns


def _text(x: float, y: float, text: str, size: float = 11) -> str:
    style = f'font-size="{size:g}" fill="currentColor" stroke="none"'
    return f'<text x="{x:g}" y="{y:g}" {style}>{escape(text)}</text>'


def _box(symbol: _Symbol, x: float, y: int) -> str:
    size = f'width="{symbol.width}" height="{2 * _BOX}"'
    frame = f'<rect x="{x - symbol.width / 2:g}" y="{y - _BOX}" {size} rx="3"/>'
    if not symbol.note:
        return frame + _text(x, y + 4, symbol.name)
    return frame + _text(x, y - 1.5, symbol.name, 10) + _text(x, y + 8, symbol.note, 8.5)


def _statement(step: Step) -> str:
    name, arguments = _call(step)
    call = f"{name}({arguments})" if arguments else name
    qubits = ",".join(f"q[{qubit}]" for qubit in step.qubits)
    return " ".join(filter(None, (step.change, _condition(step)[:200], call[:200], qubits)))


def _gate(step: Step, x: float, heights: dict[int, int]) -> str:
    placed = sorted(zip((heights[qubit] for qubit in step.qubits), _symbols(step), strict=True))
    parts = [one.shape.format(x=x, y=y) if one.shape else _box(one, x, y) for y, one in placed]
    for (top, upper), (bottom, lower) in pairwise(placed):
        start, end = top + (0 if upper.shape else _BOX), bottom - (0 if lower.shape else _BOX)
        parts.append(f'<path d="M{x:g} {start}V{end}"/>')
    colour = "" if step.change is Change.KEPT else f' color="{_COLOURS[step.change]}"'
    title = f"<title>{escape(_statement(step))}</title>"
    return f'<g{colour} stroke="currentColor">{title}{"".join(parts)}</g>'


def _band(change: Change, x: float, width: float, height: int) -> str:
    size = f'width="{width - 2:g}" height="{height}"'
    tint = f'<rect x="{x + 1:g}" {size} rx="4" fill="currentColor" opacity=".13"/>'
    return f'<g color="{_COLOURS[change]}">{tint}{_text(x + width / 2, 11, change, 12)}</g>'


def _svg(excerpt: Excerpt) -> str:
    steps = excerpt.before + excerpt.changes + excerpt.after
    qubits = sorted({qubit for step in steps for qubit in step.qubits})
    rows = {qubit: row for row, qubit in enumerate(qubits)}
    heights = {qubit: _TOP + _ROW * row + _ROW // 2 for qubit, row in rows.items()}
    height = _TOP + _ROW * len(qubits)
    columns = _columns(excerpt.before, rows) + [[step] for step in excerpt.changes]
    columns += _columns(excerpt.after, rows)

    margin = round(_LETTER * len(f"q{qubits[-1]}")) + 4
    x = start = margin + _TAIL
    wires = {qubit: f"M{start} {y}" for qubit, y in heights.items()}
    parts = [_text(margin / 2 - 1, y + 4, f"q{qubit}") for qubit, y in heights.items()]
    for column in columns:
        width = _GAP + max(symbol.width for step in column for symbol in _symbols(step))
        middle = x + width / 2
        if column[0].change is not Change.KEPT:
            parts.append(_band(column[0].change, x, width, height))
        for step in column:
            parts.append(_gate(step, middle, heights))
            for qubit, symbol in zip(step.qubits, _symbols(step), strict=True):
                if not symbol.shape:
                    wires[qubit] += f"H{middle - symbol.width / 2:g}m{symbol.width} 0"
        x += width
    solid = "".join(f"{wire}H{x}" for wire in wires.values())
    # A wire ends in dots where the circuit goes on.
    dotted = "".join(
        f"M{left} {heights[qubit]}h{_TAIL}"
        for left, open_wires in ((margin, excerpt.open_before), (x + 2, excerpt.open_after))
        for qubit in qubits
        if qubit in open_wires
    )
    lines = f'<path d="{solid}"/>' + (dotted and f'<path d="{dotted}" stroke-dasharray="1.5 2"/>')
    label = escape("; ".join(_statement(step) for step in excerpt.changes if step.change))
    width = x + _TAIL + 2
    return (
        f'<svg role="img" aria-label="{label}" viewBox="0 0 {width} {height}" width="{width}" '
        f'height="{height}" fill="none" text-anchor="middle" style="display:block;max-width:100%;'
        'height:auto;margin:0 0 4px;font-family:ui-monospace,Menlo,Consolas,monospace">'
        f'<g stroke="currentColor" opacity=".5">{lines}</g>{"".join(parts)}</svg>'
    )


def drawn_edit(a: _core.Circuit, b: _core.Circuit) -> str:
    """What turns `a` into `b`, among its neighbouring gates: an `<svg>` for each place.

    All text in it is escaped, and a template takes it as it is. It is "" if the two have the same
    operations, or differ in more than 4 places, or in one by more than 12 operations or 10 qubits.
    """
    from markupsafe import Markup

    return Markup("".join(map(_svg, excerpts(a, b))))

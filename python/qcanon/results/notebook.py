"""Pieces of HTML for a notebook's output cell.

A style sheet there would restyle the whole notebook, so every style is an attribute of its own
element. Colours are inherited or translucent, which suits light and dark themes alike. Text is
escaped and cut short unless it is `Safe`, so the size of a cell never depends on the data.
"""

from __future__ import annotations

import html
from collections.abc import Mapping, Sequence

_MOST_CHARACTERS = 400
_RULE = "1px solid rgba(128,128,128,.3)"
_CELL = f"text-align:left;vertical-align:top;padding:4px 14px 4px 4px;border-bottom:{_RULE}"
_TABLE = "border-collapse:collapse;table-layout:auto;margin:6px 0;color:inherit;font-size:inherit"


class Safe(str):
    """Markup in which all of the user's text has been escaped."""


def _escaped(value: object) -> str:
    if isinstance(value, Safe):
        return value
    # A path need not be valid Unicode, which a notebook's messages must be.
    text = str(value).encode(errors="replace").decode()
    return html.escape(text if len(text) <= _MOST_CHARACTERS else f"{text[:_MOST_CHARACTERS]}…")


def _cell(tag: str, value: object) -> str:
    return f'<{tag} style="{_CELL}">{_escaped(value)}</{tag}>'


def _table(rows: Sequence[str]) -> Safe:
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return Safe(f'<div style="overflow-x:auto"><table style="{_TABLE}">{body}</table></div>')


def line(text: str) -> Safe:
    """A sentence; nothing if it is empty."""
    return Safe(text and f'<div style="margin:4px 0;opacity:.8">{_escaped(text)}</div>')


def code(lines: Sequence[str], most: int) -> Safe:
    """The first `most` lines of code, and the number of the others."""
    shown = [f"<code>{_escaped(one)}</code>" for one in lines[:most]]
    more = [f"and {len(lines) - most:,} more"] if len(lines) > most else []
    return Safe("<br>".join(shown + more))


def figures(pairs: Sequence[tuple[str, str]]) -> Safe:
    """A row of large figures, each above its meaning."""
    items = "".join(
        f'<div><div style="font-size:1.5em;font-weight:600">{_escaped(figure)}</div>'
        f'<div style="opacity:.7">{_escaped(words)}</div></div>'
        for figure, words in pairs
    )
    style = "display:flex;flex-wrap:wrap;gap:6px 28px;margin:8px 0"
    return Safe(items and f'<div style="{style}">{items}</div>')


def facts(values: Mapping[str, object]) -> Safe:
    """Values beside their names."""
    return _table([_cell("th", name) + _cell("td", value) for name, value in values.items()])


def table(header: Sequence[str], rows: Sequence[Sequence[object]], total: int) -> Safe:
    """The first rows of `total`; nothing if there are none."""
    if not rows:
        return Safe()
    head = "".join(_cell("th", name) for name in header)
    body = ["".join(_cell("td", value) for value in row) for row in rows]
    cut = line(f"The first {len(rows):,} of {total:,}." if total > len(rows) else "")
    return Safe(_table([head, *body]) + cut)


def image(address: str, words: str) -> Safe:
    """A picture from a `data:` address."""
    return Safe(
        f'<img src="{html.escape(address)}" alt="{_escaped(words)}" style="max-width:100%">'
    )


def card(title: str, *parts: Safe) -> str:
    """A whole output. Its classes keep MathJax from reading a `$` in a name as a formula."""
    style = f"border:{_RULE};border-radius:8px;padding:10px 14px;max-width:960px;line-height:1.4"
    heading = f'<div style="font-size:1.15em;font-weight:600">{_escaped(title)}</div>'
    body = heading + "".join(parts)
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{body}</div>'

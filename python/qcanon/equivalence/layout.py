"""Where the qubits of a source lie in a circuit that was routed from it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias


@dataclass(frozen=True)
class Layout:
    """For each qubit of A, the wire of B on which it starts and ends. It prints as `--layout`."""

    initial: list[int]
    final: list[int]

    def __str__(self) -> str:
        lists = [self.initial] if self.initial == self.final else [self.initial, self.final]
        return ":".join(map(_listed, lists))


LayoutLike: TypeAlias = str | Layout | Sequence[int] | Sequence[Sequence[int]]


def _listed(wires: Iterable[int]) -> str:
    return ",".join(map(str, wires))


def layout_text(layout: LayoutLike) -> str:
    """A layout in any of its forms, as the core takes it."""
    if isinstance(layout, str | Layout):
        return str(layout)
    if not isinstance(layout, Iterable):
        raise TypeError(f"a layout is text or lists of wires, not {type(layout).__name__}")
    items: list[Any] = list(layout)
    if all(isinstance(item, Iterable) for item in items):
        return ":".join(map(_listed, items))
    return _listed(items)

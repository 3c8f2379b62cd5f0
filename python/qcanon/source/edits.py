"""The mutants of one gate call. Each is a text to write over the call, on the user's own terms."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import xxhash

from qcanon.source.files import Span
from qcanon.source.sites import Site
from qcanon.source.workers.patches import Patch

_ON_ONE_QUBIT = ("x", "y", "z", "h", "s", "t")
# The gates that can stand in for one another, by their numbers of angles and of qubits.
_REPLACEMENTS = {
    (0, 1): _ON_ONE_QUBIT,
    (1, 1): ("rx", "ry", "rz", "p"),
    (0, 2): ("cx", "cy", "cz", "swap"),
    (1, 2): ("cp", "crx", "cry", "crz", "rxx", "rzz"),
    (0, 3): ("ccx", "ccz", "cswap"),
}
_WRONG_ANGLES = ("-{}", "2 * {}", "{} + 0.1")


@dataclass(frozen=True)
class SourceEdit:
    """One mutant, before it is judged."""

    site: Site
    operator: str
    replacement: str

    @cached_property
    def id(self) -> str:
        """Twelve hex digits, too many to collide, that outlast changes to other functions."""
        site = self.site
        identity = repr((site.file.name, site.scope, site.number, site.text(), self.replacement))
        return xxhash.xxh3_64_hexdigest(identity.encode(errors="replace"))[:12]

    @property
    def patch(self) -> Patch:
        """What a worker needs to put it in place."""
        return Patch(self.site.file.path, *self.site.span, self.replacement)


def _rewritten(site: Site, parts: dict[Span, str]) -> str:
    """The call with other text for some of its parts."""
    text, start = site.text(), site.span[0]
    for (first, end), new in sorted(parts.items(), reverse=True):
        text = text[: first - start] + new + text[end - start :]
    return text


def _call(site: Site, gate: str, arguments: tuple[Span, ...]) -> str:
    """Another gate on the same circuit."""
    circuit = site.text((site.span[0], site.method[0]))
    return f"{circuit}{gate}({', '.join(map(site.text, arguments))})"


def _replacements(site: Site) -> Iterator[tuple[str, str]]:
    gate = site.text(site.method)
    yield "remove", "pass" if site.is_statement else "None"
    if not site.qubits:
        return
    # The controls of these are one list, which no other gate takes.
    has_plain_operands = not gate.startswith("mc")
    if has_plain_operands and not site.has_options:
        for other in _REPLACEMENTS.get((len(site.angles), len(site.qubits)), ()):
            yield "replace", _call(site, other, site.angles + site.qubits)
    for added in (site.text(), *(_call(site, one, site.qubits[-1:]) for one in _ON_ONE_QUBIT)):
        yield "add", ("{}; {}" if site.is_statement else "({}, {})[0]").format(site.text(), added)
    for first, second in pairwise(site.qubits if has_plain_operands else ()):
        yield "exchange", _rewritten(site, {first: site.text(second), second: site.text(first)})
    for angle in site.angles:
        text = site.text(angle)
        atom = text if re.fullmatch(r"[\w.]+(\[\w+\])?", text) else f"({text})"
        for form in _WRONG_ANGLES:
            yield "angle", _rewritten(site, {angle: form.format(atom)})


def edits_of(site: Site) -> list[SourceEdit]:
    """Each different text that an operator makes of a call."""
    gate = site.text(site.method)
    unchanged = (site.text(), _call(site, gate, site.angles + site.qubits))
    operators = {text: operator for operator, text in _replacements(site) if text not in unchanged}
    return [SourceEdit(site, operator, text) for text, operator in operators.items()]

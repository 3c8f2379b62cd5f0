"""One program under the names that different tables give it.

QMutBench's kill tables keep MQT Bench's names, such as `groundstate_small_indep_qiskit_4`. Its
files have another ending and may run the words together: `groundstatesmall_4_qubits`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import cache

_SIZED = re.compile(r"(.+)_(?:indep_qiskit_(\d+)|(\d+)_qubits)")


def _plain(name: str) -> str:
    found = _SIZED.fullmatch(name)
    return f"{re.sub('[-_]', '', found[1])}_{found[2] or found[3]}_qubits" if found else name


def spelling_of(programs: Iterable[str]) -> Callable[[str], str]:
    """Gives a name as it is among `programs`. One that fits none, or several, stays as it is."""
    namesakes: dict[str, list[str]] = {}
    for program in set(programs):
        namesakes.setdefault(_plain(program), []).append(program)

    @cache
    def spell(name: str) -> str:
        found = namesakes.get(_plain(name), [])
        return found[0] if len(found) == 1 else name

    return spell

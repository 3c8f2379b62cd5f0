"""Definitions of the library's gates that `stdgates.inc` lacks.

The core recognises each as the library's gate. `u` needs none, since it is the built-in `U`.
"""

from __future__ import annotations

from collections.abc import Collection

# Qiskit's importer binds a gate's angles in the alphabetical order of their names.
_DEFINITIONS = {
    "sxdg": "sxdg a { s a; h a; s a; }",
    "csx": "csx a, b { h b; cp(pi/2) a, b; h b; }",
    "cu1": "cu1(p0) a, b { cp(p0) a, b; }",
    "cu3": "cu3(p0, p1, p2) a, b { cu(p0, p1, p2, 0) a, b; }",
    "rxx": "rxx(p0) a, b { cx a, b; rx(p0) a; cx a, b; }",
    "rzz": "rzz(p0) a, b { cx a, b; rz(p0) b; cx a, b; }",
    "rccx": "rccx a, b, d { h d; t d; cx b, d; tdg d; cx a, d; t d; cx b, d; tdg d; h d; }",
    "c3x": "c3x a, b, d, e { ctrl(3) @ x a, b, d, e; }",
    "c3sqrtx": "c3sqrtx a, b, d, e { ctrl(3) @ sx a, b, d, e; }",
    "rc3x": (
        "rc3x a, b, d, e { h e; t e; cx d, e; tdg e; h e; cx a, e; t e; cx b, e; tdg e; "
        "cx a, e; t e; cx b, e; tdg e; h e; t e; cx d, e; tdg e; h e; }"
    ),
    "c4x": "c4x a, b, d, e, f { ctrl(4) @ x a, b, d, e, f; }",
}


def definitions(gates: Collection[str]) -> str:
    """A line for each of these gates that needs one."""
    return "".join(f"gate {text}\n" for name, text in _DEFINITIONS.items() if name in gates)

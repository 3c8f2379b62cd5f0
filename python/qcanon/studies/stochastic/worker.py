"""Transpiles one circuit once: a JSON request on stdin, and a JSON reply on stdout.

Another interpreter runs this file as a script, so it imports nothing but Qiskit, of any version
from 1.0.
"""

from __future__ import annotations

import base64
import io
import json
import os
import sys
import time
from typing import Any


def _measure(request: dict[str, Any]) -> dict[str, Any]:
    from qiskit import qasm2, qpy, transpile

    if "qpy" in request:
        (circuit,) = qpy.load(io.BytesIO(base64.b64decode(request["qpy"])))
    else:
        circuit = qasm2.loads(
            request["qasm"],
            include_path=[request["folder"], *qasm2.LEGACY_INCLUDE_PATH],
            custom_instructions=qasm2.LEGACY_CUSTOM_INSTRUCTIONS,
            custom_classical=qasm2.LEGACY_CUSTOM_CLASSICAL,
        )
    start = time.perf_counter()
    result = transpile(circuit, **request["keywords"])
    seconds = time.perf_counter() - start
    return {
        "two_qubit_gates": _two_qubit_gates(result),
        "depth": result.depth(),
        "seconds": seconds,
    }


def _two_qubit_gates(circuit: Any) -> int:
    """Every block of a branch or loop counts once."""
    count = 0
    for step in circuit.data:
        if blocks := getattr(step.operation, "blocks", None):
            count += sum(map(_two_qubit_gates, blocks))
        else:
            count += len(step.qubits) == 2 and step.operation.name != "barrier"
    return count


def main() -> None:
    """Answers one request. An empty one asks only for Qiskit's version."""
    request = json.load(sys.stdin)
    # Whatever Qiskit or a plugin prints must stay out of the reply.
    with os.fdopen(os.dup(1), "w") as output:
        os.dup2(2, 1)
        reply: dict[str, Any] = {}
        try:
            import qiskit

            reply["qiskit"] = qiskit.__version__
            if request:
                reply.update(_measure(request))
        except BaseException as error:  # A panic in Qiskit's Rust is not an `Exception`.
            message = " ".join(str(getattr(error, "message", error)).split())
            reply["detail"] = f"{type(error).__name__}: {message}"
        json.dump(reply, output)


if __name__ == "__main__":
    main()

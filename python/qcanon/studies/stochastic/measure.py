"""Transpiles one circuit once, and measures the result. `sample` has a child process call `answer`.

That child may be another interpreter, so this file imports nothing but Qiskit, of any version
from 1.0.
"""

from __future__ import annotations

import io
import time
from typing import Any


def _measure(request: dict[str, Any]) -> dict[str, Any]:
    from qiskit import qasm2, qpy, transpile

    if "qpy" in request:
        (circuit,) = qpy.load(io.BytesIO(request["qpy"]))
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


def answer(request: dict[str, Any]) -> dict[str, Any]:
    """The measurements, or the `detail` of a failure. An empty request gets only the version."""
    reply: dict[str, Any] = {}
    try:
        import qiskit

        reply["qiskit"] = qiskit.__version__
        if request:
            reply.update(_measure(request))
    except BaseException as error:  # A panic in Qiskit's Rust is not an `Exception`.
        message = " ".join(str(getattr(error, "message", error)).split())
        reply["detail"] = f"{type(error).__name__}: {message}"
    return reply

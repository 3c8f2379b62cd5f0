"""Running a task: load each circuit into Qiskit, transpile it, and digest the result."""

from __future__ import annotations

import os
import time
from functools import lru_cache
from typing import Any

import xxhash
from qiskit import QuantumCircuit, generate_preset_pass_manager, qasm2
from qiskit.circuit import ClassicalRegister
from qiskit.transpiler import CouplingMap

from qcanon import _core
from qcanon.errors import QcanonError
from qcanon.options import Level, Measurements, Method
from qcanon.read.from_qiskit import convert
from qcanon.read.readers import load_qiskit
from qcanon.transpiler.configuration import Configuration
from qcanon.transpiler.tasks import Digest, Digests, Equivalence, Inputs, Task


@lru_cache(maxsize=1)
def _open(inputs: Inputs) -> _core.Corpus:
    return inputs.open()


@lru_cache(maxsize=4)
def _paths(corpus: _core.Corpus, program: int) -> tuple[str | None, list[str]]:
    return corpus.programs()[program][1], corpus.paths(program)


@lru_cache(maxsize=64)
def _passes(configuration: Configuration, qubits: int, from_zeros: bool) -> Any:
    """The pass manager that `qiskit.transpile` would build anew for each circuit."""
    keywords = configuration.keywords(qubits)
    edges = keywords.pop("coupling_map")
    return generate_preset_pass_manager(
        **keywords, coupling_map=edges and CouplingMap(edges), qubits_initially_zero=from_zeros
    )


def _measured(circuit: QuantumCircuit, measurements: Measurements) -> QuantumCircuit:
    """Settles the final measurements first, since the transpiler drops phases before them."""
    if measurements is Measurements.KEEP:
        return circuit
    kept, busy = [], set[Any]()
    for step in reversed(circuit.data):
        wires = (*step.qubits, *step.clbits)
        if step.name in ("measure", "barrier") and busy.isdisjoint(wires):
            continue
        kept.append(step)
        if step.name != "barrier":
            busy.update(wires)
    result = circuit.copy_empty_like()
    for step in reversed(kept):
        result.append(step)
    if measurements is Measurements.ALL:
        if (missing := result.num_qubits - result.num_clbits) > 0:
            result.add_register(ClassicalRegister(missing, "qcanon_bits"))
        result.measure(range(result.num_qubits), range(result.num_qubits))
    return result


def _text_hash(circuit: QuantumCircuit) -> str:
    return f"t1:{xxhash.xxh3_128_hexdigest(qasm2.dumps(circuit).encode())}"


def _canonical_hash(circuit: QuantumCircuit, equivalence: Equivalence) -> str:
    """Under a scheme of its own: it need not be the hash of the circuit before transpiling."""
    options = _core.Options(*equivalence._replace(measurements=Measurements.KEEP))
    return "x" + _core.Canonical(convert(circuit), options).hash()[1:]


def _digests(task: Task, path: str, content: bytes) -> Digests:
    digests: dict[Method, Digest] = {}
    transpiled: dict[bool, tuple[QuantumCircuit, float]] = {}
    for method in task.methods:
        # TBE keeps Qiskit's default, which may use idle qubits as ancillas that hold |0⟩.
        from_zeros = method is Method.TBE or task.equivalence.level is not Level.UNITARY
        try:
            if from_zeros not in transpiled:
                start = time.process_time()
                circuit = load_qiskit(content, os.path.dirname(path))
                if circuit.layout is not None:
                    message = "it has a layout, which transpiling again would lose; give its source"
                    raise QcanonError("invalid", message)
                circuit = _measured(circuit, task.equivalence.measurements)
                circuit = _passes(task.configuration, circuit.num_qubits, from_zeros).run(circuit)
                transpiled[from_zeros] = circuit, time.process_time() - start
            circuit, seconds = transpiled[from_zeros]
            start = time.process_time()
            if method is Method.TBE:
                hash = _text_hash(circuit)
            else:
                hash = _canonical_hash(circuit, task.equivalence)
            digests[method] = Digest(hash, "", seconds + time.process_time() - start)
        except (KeyboardInterrupt, SystemExit):
            raise
        except QcanonError as error:
            digests[method] = Digest("", error.message)
        except BaseException as error:  # A panic in Qiskit's Rust is not an `Exception`.
            message = " ".join(str(getattr(error, "message", error)).split())
            digests[method] = Digest("", f"Qiskit rejects it: {message or type(error).__name__}")
    return digests


def run(task: Task, corpus: _core.Corpus | None = None) -> list[Digests]:
    """The digests of each circuit of a task. A circuit that fails has its error in them.

    Without the task's opened `corpus`, it is opened here and remembered, so the process must not
    outlive the run.
    """
    corpus = _open(task.inputs) if corpus is None else corpus
    original, paths = _paths(corpus, task.program)
    results: list[Digests] = []
    for mutant in task.mutants:
        try:
            content = corpus.content(task.program, mutant)
        except QcanonError as error:
            results.append(dict.fromkeys(task.methods, Digest("", error.message)))
        else:
            path = (original or "") if mutant is None else paths[mutant]
            results.append(_digests(task, path, content))
    return results

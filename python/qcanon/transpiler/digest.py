"""Loading each circuit into Qiskit, transpiling it, and hashing the result into a digest."""

from __future__ import annotations

import os
import time
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from qcanon import _core
from qcanon.errors import QcanonError
from qcanon.execution.inputs import Inputs
from qcanon.execution.tasks import Task
from qcanon.options import Equivalence, Level, Measurements, Method
from qcanon.read.readers import load_qiskit
from qcanon.transpiler.configuration import Configuration

if TYPE_CHECKING:
    from qiskit import QuantumCircuit


class Digest(NamedTuple):
    """What one method made of one transpiled circuit."""

    hash: str
    """Empty if there is an error."""
    error: str = ""
    seconds: float = 0.0
    """The CPU time of loading, transpiling and digesting it."""


Digests: TypeAlias = Mapping[Method, Digest]
"""One circuit's digest by each method of its task."""


@lru_cache(maxsize=1)
def _open(inputs: Inputs) -> _core.Corpus:
    return inputs.reopen()


@lru_cache(maxsize=4)
def _paths(corpus: _core.Corpus, program: int) -> tuple[str | None, list[str]]:
    return corpus.programs()[program][1], corpus.paths(program)


@lru_cache(maxsize=64)
def passes(configuration: Configuration, qubits: int, from_zeros: bool) -> Any:
    """The pass manager that `qiskit.transpile` would build anew for each circuit."""
    from qiskit import generate_preset_pass_manager
    from qiskit.transpiler import CouplingMap

    keywords = configuration.keywords(qubits)
    edges = keywords.pop("coupling_map")
    return generate_preset_pass_manager(
        **keywords, coupling_map=edges and CouplingMap(edges), qubits_initially_zero=from_zeros
    )


def measured(circuit: QuantumCircuit, measurements: Measurements) -> QuantumCircuit:
    """Settles the final measurements first, since the transpiler drops phases before them."""
    from qiskit.circuit import ClassicalRegister

    if measurements in (Measurements.KEEP, Measurements.PERFORM):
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


def _digests(
    path: str,
    content: bytes,
    configuration: Configuration,
    equivalence: Equivalence,
    methods: Sequence[Method],
) -> Digests:
    # Before the clock starts, so that no circuit is charged for importing Qiskit.
    import xxhash
    from qiskit import qasm2

    from qcanon.read.from_qiskit import convert

    # The final measurements are settled before transpiling.
    is_settled = equivalence.measurements in (Measurements.IGNORE, Measurements.ALL)
    left = Measurements.KEEP if is_settled else equivalence.measurements
    options = equivalence._replace(measurements=left).for_core()
    digests: dict[Method, Digest] = {}
    transpiled: dict[bool, tuple[QuantumCircuit, float]] = {}
    for method in methods:
        # TBE keeps Qiskit's default, which may use idle qubits as ancillas that hold |0⟩.
        from_zeros = method is Method.TBE or equivalence.level is not Level.UNITARY
        try:
            if from_zeros not in transpiled:
                start = time.process_time()
                circuit = load_qiskit(content, os.path.dirname(path))
                if circuit.layout is not None:
                    message = "it has a layout, which transpiling again would lose; give its source"
                    raise QcanonError("invalid", message)
                circuit = measured(circuit, equivalence.measurements)
                circuit = passes(configuration, circuit.num_qubits, from_zeros).run(circuit)
                transpiled[from_zeros] = circuit, time.process_time() - start
            circuit, seconds = transpiled[from_zeros]
            start = time.process_time()
            if method is Method.TBE:
                hash = f"t1:{xxhash.xxh3_128_hexdigest(qasm2.dumps(circuit).encode())}"
            else:
                # A scheme of its own: this need not be the hash of the circuit before transpiling.
                hash = "x" + _core.Canonical(convert(circuit), options).hash()[1:]
            digests[method] = Digest(hash, "", seconds + time.process_time() - start)
        except (KeyboardInterrupt, SystemExit):
            raise
        except QcanonError as error:
            digests[method] = Digest("", error.message)
        except BaseException as error:  # A panic in Qiskit's Rust is not an `Exception`.
            message = " ".join(str(getattr(error, "message", error)).split())
            digests[method] = Digest("", f"Qiskit rejects it: {message or type(error).__name__}")
    return digests


def digest_circuits(
    corpus: _core.Corpus,
    program: int,
    mutants: Sequence[int | None],
    configuration: Configuration,
    equivalence: Equivalence,
    methods: Sequence[Method],
) -> list[Digests]:
    """The digests of some mutants of a program, where None stands for its original."""
    original, paths = _paths(corpus, program)
    results: list[Digests] = []
    for mutant in mutants:
        try:
            content = corpus.content(program, mutant)
        except QcanonError as error:
            results.append(dict.fromkeys(methods, Digest("", error.message)))
        else:
            path = (original or "") if mutant is None else paths[mutant]
            results.append(_digests(path, content, configuration, equivalence, methods))
    return results


def run(task: Task, corpus: _core.Corpus | None = None) -> list[Digests]:
    """What a caller's own executor does with a task: the digests of each of its circuits.

    Without the task's opened `corpus`, it is opened here and remembered, so the process must not
    outlive the run.
    """
    results: list[Digests] = task.run(_open(task.inputs) if corpus is None else corpus)
    return results

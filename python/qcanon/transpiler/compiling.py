"""Mutants compiled for a device, as QPY, which keeps the layout."""

from __future__ import annotations

import io
from collections.abc import Sequence

from qcanon.read.readers import load_qiskit
from qcanon.transpiler.configuration import Configuration
from qcanon.transpiler.digest import passes


def _compiled(configuration: Configuration, name: str, text: bytes, note: str) -> bytes:
    from qiskit import qpy
    from qiskit.transpiler.passes import BarrierBeforeFinalMeasurements

    # The barrier keeps the phases before the measurements, so the mutant keeps its operator.
    source = BarrierBeforeFinalMeasurements()(load_qiskit(text, ""))
    circuit = passes(configuration, source.num_qubits, from_zeros=False).run(source)
    circuit.data = [step for step in circuit.data if step.name != "barrier"]
    circuit.name, circuit.metadata = name, {"note": note}
    file = io.BytesIO()
    qpy.dump(circuit, file, version=qpy.QPY_COMPATIBILITY_VERSION)
    return file.getvalue()


def compiled(
    request: tuple[Configuration, Sequence[tuple[str, bytes, str]]],
) -> list[tuple[str, bytes]] | str:
    """The path and content of each mutant, given its path, text and note; or the first failure."""
    configuration, mutants = request
    files = []
    for path, text, note in mutants:
        stem = path.removesuffix(".qasm")
        try:
            files.append(
                (f"{stem}.qpy", _compiled(configuration, stem.rpartition("/")[2], text, note))
            )
        except Exception as error:
            return f"{path}: {' '.join(str(getattr(error, 'message', error)).split())}"
    return files

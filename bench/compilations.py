"""Compiles MQT Bench circuits with Qiskit, TKET and PyZX, and breaks a copy of each compilation.

Each pair is a folder with `source.qasm`, `compiled.qasm` and `broken.qasm`. A broken copy lacks one
gate on two qubits, or has an extra `rz(0.1)`.
"""

import random
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pyzx
from mqt.bench import BenchmarkLevel, get_benchmark
from pytket.passes import DecomposeBoxes, FullPeepholeOptimise
from pytket.qasm import circuit_from_qasm_str, circuit_to_qasm_str
from qiskit import QuantumCircuit, qasm2, transpile
from qiskit.transpiler import CouplingMap

CIRCUITS = {
    "cdkm_ripple_carry_adder": 30,
    "draper_qft_adder": 16,
    "graphstate": 50,
    "qaoa": 20,
    "qft": 18,
    "qpeinexact": 16,
    "randomcircuit": 12,
    "vqe_su2": 32,
    "vqe_two_local": 16,
    "wstate": 40,
}
PLAIN_GATES = ["h", "x", "s", "t", "rx", "ry", "rz", "cx", "cz", "cp", "rzz", "swap", "ccx"]
DEVICE_GATES = ["cz", "rz", "sx", "x"]


def with_layout_as_swaps(routed: QuantumCircuit) -> QuantumCircuit:
    """A routed circuit between the swaps that take each qubit to its wire and back."""

    def swaps_home(wires: list[int]) -> list[tuple[int, int]]:
        holder, swaps = sorted(range(len(wires)), key=wires.__getitem__), []
        for wire in range(len(holder)):
            while (home := holder[wire]) != wire:
                holder[wire], holder[home] = holder[home], home
                swaps.append((wire, home))
        return swaps

    circuit = QuantumCircuit(routed.num_qubits)
    for pair in reversed(swaps_home(routed.layout.initial_index_layout())):
        circuit.swap(*pair)
    circuit.compose(routed, inplace=True)
    for pair in swaps_home(routed.layout.final_index_layout(filter_ancillas=False)):
        circuit.swap(*pair)
    return circuit


def by_qiskit(level: int, source: QuantumCircuit) -> str:
    """Routed onto a heavy-hex device of 57 qubits."""
    device = {"coupling_map": CouplingMap.from_heavy_hex(5), "basis_gates": DEVICE_GATES}
    routed = transpile(source, optimization_level=level, seed_transpiler=1, **device)
    return str(qasm2.dumps(with_layout_as_swaps(routed)))


def by_tket(source: QuantumCircuit) -> str:
    """Through the full peephole optimisation."""
    circuit = circuit_from_qasm_str(qasm2.dumps(source))
    DecomposeBoxes().apply(circuit)
    FullPeepholeOptimise(allow_swaps=False).apply(circuit)
    return str(circuit_to_qasm_str(circuit))


def by_pyzx(source: QuantumCircuit) -> str:
    """Reduced as a diagram, and extracted again."""
    # PyZX reads no exponents.
    text = re.sub(r"[\d.]+e-\d+", lambda number: f"{float(number[0]):.25f}", qasm2.dumps(source))
    graph = pyzx.Circuit.from_qasm(text).to_graph()
    pyzx.full_reduce(graph)
    return str(pyzx.extract_circuit(graph).to_basic_gates().to_qasm())


COMPILERS: dict[str, Callable[[QuantumCircuit], str]] = {
    "qiskit1": partial(by_qiskit, 1),
    "qiskit3": partial(by_qiskit, 3),
    "tket": by_tket,
    "pyzx": by_pyzx,
}


def broken(text: str, draws: random.Random) -> str:
    """The program with one fault."""
    lines = text.splitlines()
    at = draws.choice([at for at, line in enumerate(lines) if line.startswith(("cx ", "cz "))])
    qubit = re.findall(r"\w+\[\d+\]", lines[at])[0]
    lines[at : at + 1] = draws.choice([[], [f"rz(0.1) {qubit};", lines[at]]])
    return "\n".join(lines) + "\n"


def build(folder: Path) -> None:
    """Writes every circuit's compilation by every compiler."""
    for name, qubits in CIRCUITS.items():
        circuit = get_benchmark(name, BenchmarkLevel.INDEP, qubits, opt_level=0)
        circuit = transpile(
            circuit.remove_final_measurements(inplace=False),
            basis_gates=PLAIN_GATES,
            optimization_level=0,
        )
        source = QuantumCircuit(circuit.num_qubits)
        for item in (item for item in circuit.data if item.name != "barrier"):
            source.append(item.operation, [circuit.find_bit(qubit).index for qubit in item.qubits])
        for compiler, compile_circuit in COMPILERS.items():
            pair, text = folder / f"{name}_{qubits}-{compiler}", compile_circuit(source)
            pair.mkdir(parents=True)
            files = {
                "source": qasm2.dumps(source),
                "compiled": text,
                "broken": broken(text, random.Random(pair.name)),
            }
            for kind, content in files.items():
                (pair / f"{kind}.qasm").write_text(content, encoding="utf-8")

"""Flat Qiskit circuits and QPY files take a quick way in, and are read as by the general one.

An empty custom gate does nothing, and sends a circuit or a file the general way.
"""

import io
import math
import subprocess
import sys
from random import Random

import pytest
from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister, qpy, transpile
from qiskit.circuit import ControlledGate, Gate, Qubit, library
from qiskit.transpiler import CouplingMap

import qcanon

STANDARD = [
    *(one for one in library.get_standard_gate_name_mapping().values() if isinstance(one, Gate)),
    library.C3XGate(),
    library.C4XGate(),
]
VERSIONS = range(qpy.QPY_COMPATIBILITY_VERSION, qpy.QPY_VERSION + 1)


def drawn(seed):
    """A few instructions, so that most circuits are flat and each oddity comes alone."""
    rng = Random(seed)
    first, second = QuantumRegister(2, "a"), QuantumRegister(3, "b")
    qubits = rng.choice(
        [[first, second]] * 6 + [[first, [Qubit()], second], [second[::-1], first, second]]
    )
    circuit = QuantumCircuit(*qubits, ClassicalRegister(1, "c"), ClassicalRegister(2, "d"))
    circuit.global_phase = rng.choice([0, 0.3])
    for _ in range(rng.randrange(6)):
        sample = rng.choice(STANDARD)
        angles = [rng.choice([rng.uniform(-7, 7), math.pi / 2, 1, -0.0]) for _ in sample.params]
        extra = {"label": "named"} if rng.random() < 0.05 else {}
        if isinstance(sample, ControlledGate) and rng.random() < 0.1:
            extra["ctrl_state"] = 0
        wires = rng.sample(range(circuit.num_qubits), sample.num_qubits)
        circuit.append(sample.base_class(*angles, **extra), wires)
        match rng.randrange(12):
            case 0 | 1:
                circuit.measure(rng.randrange(5), rng.randrange(3))
            case 2:
                circuit.reset(rng.randrange(5))
            case 3:
                circuit.barrier()
            case 4 if rng.random() < 0.3:
                circuit.delay(3, 0)
    return circuit


def general(circuit):
    padded = circuit.copy()
    padded.append(QuantumCircuit(1, name="nothing").to_gate(), [0])
    return padded


def saved(circuit, path, version=qpy.QPY_VERSION):
    with path.open("wb") as file:
        qpy.dump(circuit, file, version=version)
    return path


def assert_same_operations(circuit, other):
    """The edit from one to the other is empty, and the hashes agree."""
    results = qcanon.dedup([circuit], original=other, method="hash", level="unitary", jobs=1)
    assert (results.operator[0], results.verdict[0]) == ("none", "equivalent")


def test_circuits_are_read_as_by_the_general_walk():
    for seed in range(400):
        assert_same_operations(drawn(seed), general(drawn(seed)))


@pytest.mark.parametrize("version", VERSIONS)
def test_files_are_read_as_qiskit_loads_them(version, tmp_path):
    for seed in range(100):
        path = saved(drawn(1000 * version + seed), tmp_path / "c.qpy", version)
        try:
            (loaded,) = qpy.load(io.BytesIO(path.read_bytes()))
        except TypeError:
            # Qiskit cannot load some of the labels that it saves.
            with pytest.raises(qcanon.QcanonError):
                qcanon.hash(path)
        else:
            assert_same_operations(path, general(loaded))


@pytest.mark.parametrize("seed", range(4))
def test_a_layout_is_followed(seed, tmp_path):
    circuit = library.quantum_volume(4, 2, seed=seed)
    line = CouplingMap.from_line(5)
    routed = transpile(circuit, basis_gates=["u", "cx"], coupling_map=line, seed_transpiler=seed)
    assert_same_operations(routed, general(routed))
    assert_same_operations(saved(routed, tmp_path / "c.qpy"), general(routed))


def test_a_subclass_and_an_angle_changed_in_place_are_seen():
    class Doubled(library.RXGate):
        def __array__(self, dtype=None, copy=None):
            return library.RXGate(2 * self.params[0]).to_matrix()

    plain, subclassed, changed, expected = (QuantumCircuit(1) for _ in range(4))
    plain.rx(0.1, 0)
    expected.rx(0.2, 0)
    subclassed.append(Doubled(0.1), [0])
    changed.append(library.RXGate(0.1), [0])
    changed.data[0].operation.params[0] = 0.2
    for circuit in (subclassed, changed):
        assert qcanon.compare(circuit, expected).verdict == "equivalent"
        assert qcanon.compare(circuit, plain).verdict == "distinct"


@pytest.mark.parametrize("version", VERSIONS)
def test_a_flat_file_needs_no_qiskit(version, tmp_path):
    circuit = QuantumCircuit(3, 1)
    names = "id x y z h s sdg t tdg sx sxdg rx ry rz p u1 u2 u3 u cx cy cz ch csx crx cry crz cp"
    for name in f"{names} cu1 cu3 swap rxx rzz ccx cswap rccx".split():
        sample = library.get_standard_gate_name_mapping()[name]
        gate = sample.base_class(*[0.1, 0.2, 0.3][: len(sample.params)])
        circuit.append(gate, range(gate.num_qubits))
    circuit.measure_all()
    code = "import qcanon, sys; print(qcanon.hash(sys.argv[1]), 'qiskit' in sys.modules)"
    command = [sys.executable, "-c", code, saved(circuit, tmp_path / "c.qpy", version)]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert output.split() == [qcanon.hash(general(circuit)), "False"]

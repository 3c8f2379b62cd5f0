"""QPY: its headers, its damage, and what it does not keep."""

import io
import struct

import pytest
from qiskit import QuantumCircuit, qpy
from qiskit.circuit import AnnotatedOperation, Gate, InverseModifier, library

import qcanon
from qcanon.errors import QcanonWarning

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")
VERSIONS = [qpy.QPY_COMPATIBILITY_VERSION, qpy.QPY_VERSION]


def holding(gate):
    circuit = QuantumCircuit(gate.num_qubits, 1)
    circuit.append(gate, circuit.qubits)
    return circuit


def defined_by(gate):
    circuit = QuantumCircuit(gate.num_qubits)
    circuit.append(gate, circuit.qubits)
    return circuit.to_gate()


def under_if(gate):
    circuit = QuantumCircuit(gate.num_qubits, 1)
    with circuit.if_test((0, False)):
        circuit.append(gate, circuit.qubits)
    return circuit


def dumped(circuit, version=qpy.QPY_VERSION):
    qpy.dump(circuit, file := io.BytesIO(), version=version)
    return file.getvalue()


PLACES = {
    "alone": holding,
    "definition": lambda gate: holding(defined_by(gate)),
    "block": under_if,
    "controlled": lambda gate: holding(gate.control(1, ctrl_state=0, annotated=False)),
    "wide": lambda gate: holding(gate.control(7, annotated=False)),
}


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("state", [[0.6, 0.8], "r"], ids=["amplitudes", "letters"])
def test_an_inverted_state_preparation(write, state, place, version):
    gate = library.StatePreparation(state)
    circuits = [PLACES[place](one) for one in (gate, gate.inverse())]
    files = [write(dumped(circuit, version)) for circuit in circuits]
    assert qcanon.compare(*files, level="unitary").verdict != "equivalent"
    for circuit, file in zip(circuits, files, strict=True):
        assert qcanon.compare(circuit, file, level="unitary").verdict == "equivalent"


LOST = {
    "is inverted": lambda: library.StatePreparation([0.6, 0.8], label="mine").inverse(),
    "StatePreparation": lambda: AnnotatedOperation(
        library.StatePreparation("r").inverse(), InverseModifier()
    ),
    "are dirty": lambda: library.MCXVChain(3, dirty_ancillas=True),
    "QuadraticForm": lambda: library.QuadraticFormGate(1, linear=[1]),
}


@pytest.mark.parametrize("place", ["alone", "definition", "block"])
@pytest.mark.parametrize("cause", LOST)
def test_a_gate_that_qpy_does_not_keep_is_refused(write, cause, place):
    with pytest.raises(qcanon.QcanonError, match=f"QPY does not keep .*{cause}"):
        qcanon.hash(write(dumped(PLACES[place](LOST[cause]()))))


def test_a_gate_that_may_have_had_a_matrix_is_named(write):
    with pytest.warns(QcanonWarning, match="'mine' has no definition"):
        qcanon.hash(write(dumped(holding(Gate("mine", 1, [])))))


def test_a_lossy_gate_in_memory_reaches_the_transpiler_whole(inline):
    clean, dirty = (holding(library.MCXVChain(3, dirty_ancillas=one)) for one in (False, True))
    results = qcanon.dedup([clean, dirty], original=clean, method="tbe", executor=inline)
    assert list(results.verdict) == ["equivalent", "unknown"]


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("controls", [2, 3, 5])
def test_open_controls_are_kept(write, controls, version):
    circuit = holding(library.MCXGate(controls, ctrl_state=1))
    assert qcanon.hash(write(dumped(circuit, version))) == qcanon.hash(circuit)


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("find", [bytes.index, bytes.rindex], ids=["outermost", "definition"])
@pytest.mark.parametrize(
    ("at", "what"), [(3, "16384 qubits"), (7, "65536 classical bits"), (27, "10000000 operations")]
)
def test_headers_are_checked_before_loading(write, monkeypatch, version, find, at, what):
    content = dumped(holding(defined_by(library.HGate())), version)
    start = find(content, b"f\0\x08") + at
    content = content[:start] + struct.pack("!I", 50_000_000) + content[start + 4 :]
    monkeypatch.delattr(qpy, "load")
    with pytest.raises(qcanon.QcanonError, match=f"over the limit of {what}"):
        qcanon.hash(write(content))


@pytest.mark.parametrize("version", VERSIONS)
def test_a_cut_file_is_one_line(write, capfd, version):
    content = dumped(holding(defined_by(library.RXGate(0.5))), version)
    for length in range(0, len(content), 3):
        with pytest.raises(qcanon.QcanonError, match=r"cannot be read as QPY: [^\n\\]{1,200}$"):
            qcanon.hash(write(content[:length], "cut.qpy"))
    assert capfd.readouterr().err == ""


def test_a_panic_is_one_line(write, capfd):
    """The gate's qubit is one that the circuit does not have."""
    head, _, tail = dumped(holding(library.HGate()), VERSIONS[0]).rpartition(b"q\0\0\0\0")
    with pytest.raises(qcanon.QcanonError, match=r"^[^\n]{1,400}$"):
        qcanon.hash(write(head + b"q\0\0\0\x09" + tail))
    assert capfd.readouterr().err == ""

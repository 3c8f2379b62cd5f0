"""QPY: its headers, its damage, and what it does not keep."""

import io
import struct

import pytest
from qiskit import QuantumCircuit, qpy
from qiskit.circuit import AnnotatedOperation, Gate, InverseModifier, library

import qcanon
from qcanon.errors import QcanonWarning
from qcanon.read.qpy_losses import without_losses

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


def as_qiskit_1_saves(circuit, version, condition_on=None):
    """Format 13 changed by hand. The gate of the class `condition_on` gets `c_if(0, 1)`."""
    content = bytearray(dumped(circuit, 13))
    content[6:8] = version, 1
    if condition_on:
        name = content.rindex(condition_on)
        end = name + struct.unpack_from("!H", content, name - 33)[0]
        struct.pack_into("!BHq", content, name - 19, 1, 2, 1)
        content[end:end] = b"\x000"
    if version < 12:
        del content[53:57]  # The number of variables.
    return bytes(content)


@pytest.mark.parametrize(
    "gate",
    [
        library.MCXGate(5, ctrl_state=1),
        library.MCPhaseGate(0.3, 2, ctrl_state=2),
        library.StatePreparation([0.6, 0.8j]).inverse(),
    ],
)
def test_an_old_format_is_read_whole_or_refused(write, gate):
    old, older = (write(as_qiskit_1_saves(holding(gate), v), f"{v}.qpy") for v in (12, 11))
    assert qcanon.hash(old, level="unitary") == qcanon.hash(holding(gate), level="unitary")
    with pytest.raises(qcanon.QcanonError, match="format 11, Qiskit 2 does not load"):
        qcanon.hash(older)


@pytest.mark.parametrize("version", [11, 12, 13])
@pytest.mark.parametrize("qubits", [[0, 1], [1, 0], [2, 1]])
def test_a_gate_with_c_if_keeps_its_qubits(write, version, qubits):
    saved = QuantumCircuit(3, 1)
    saved.ry(1, [0, 1, 2])
    saved.measure(0, 0)
    expected = saved.copy()
    saved.cx(*qubits)
    with expected.if_test((0, 1)):
        expected.cx(*qubits)
    path = write(as_qiskit_1_saves(saved, version, b"CXGate"), "c.qpy")
    assert qcanon.hash(path) == qcanon.hash(expected)


class HGate(Gate):
    """It has the name of one of Qiskit's classes, and only a matrix."""

    def __init__(self):
        super().__init__("mine", 1, [])

    def __array__(self, dtype=None, copy=None):
        return library.RYGate(0.3).to_matrix()


def relabelled_inverse():
    gate = library.StatePreparation([0.6, 0.8j]).inverse()
    gate.label = "mine"
    return gate


@pytest.mark.parametrize("place", ["alone", "definition", "block"])
@pytest.mark.parametrize("gate", [HGate(), relabelled_inverse()])
def test_a_circuit_reaches_a_worker_whole(write, gate, place):
    circuit = PLACES[place](gate)
    sent = write(dumped(without_losses(circuit)), "c.qpy")
    assert qcanon.compare(sent, circuit, level="unitary").verdict == "equivalent"

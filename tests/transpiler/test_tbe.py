"""TBE and the hash of transpiled circuits: their rows, and what `verify` makes of them."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import pytest
import qiskit
import xxhash
from qiskit import QuantumCircuit, qasm2, qasm3, transpile
from qiskit.transpiler import CouplingMap

import qcanon
from qcanon.transpiler import digest

BELL = "h q[0]; cx q[0],q[1];"
TRIANGLE = "ry(0.3) q[0]; ry(0.7) q[1]; cx q[0],q[1]; t q[1]; cx q[1],q[2]; h q[2]; cx q[2],q[0];"
HASHED = {"method": "hash", "transpile": True}


def column(rows, name):
    return [row[name] for row in rows]


@pytest.mark.parametrize(
    ("basis", "level", "seed", "coupling"),
    [("u3,cx", 3, 0, None), ("rz,sx,x,cz", 1, 5, None), ("rz,sx,x,cx", 3, 7, "line")],
)
def test_rows_equal_plain_qiskit(examples, dedup_rows, basis, level, seed, coupling):
    def text(path):
        circuit = QuantumCircuit.from_qasm_file(path)
        return qasm2.dumps(
            transpile(
                circuit,
                basis_gates=basis.split(","),
                optimization_level=level,
                seed_transpiler=seed,
                coupling_map=coupling and CouplingMap.from_line(circuit.num_qubits),
            )
        )

    options = {"basis": basis, "optimization_level": level, "seed": seed, "coupling": coupling}
    rows = dedup_rows(examples, method="tbe", jobs=2, **options)
    for row in rows:
        own = text(row["path"])
        same = own == text(examples / "Origin_programs" / f"{row['program']}.qasm")
        assert row["hash"] == f"t1:{xxhash.xxh3_128_hexdigest(own.encode())}"
        expected = ("equivalent", "transpiler") if same else ("unknown", "")
        assert (row["verdict"], row["proof"]) == expected
    assert set(column(rows, "verdict")) == {"equivalent", "unknown"}


def test_rows_have_classes_edits_and_the_configuration(rows_of):
    mutants = [BELL + "x q[1];", BELL + "id q[0];", BELL + "h q[1];", BELL + "x q[1]; id q[2];"]
    rows = rows_of(BELL, mutants)
    assert column(rows, "class") == ["1", "0", "2", "1"]
    assert (rows[0]["operator"], rows[0]["gate"]) == ("add", "x")
    assert set(column(rows, "configuration")) == {"basis=u3,cx level=3 seed=0"}
    assert set(column(rows, "qiskit")) == {qiskit.__version__}


def test_circuits_without_an_original_are_only_grouped(rows_of):
    rows = rows_of(None, [BELL, "x q[0];", BELL + "id q[0];"], verify=True)
    assert column(rows, "class") == ["1", "2", "1"]
    assert column(rows, "verdict") == ["", "", ""]
    assert column(rows, "verified") == ["", "", "true"]


def test_classes_are_joined_across_configurations(rows_of):
    # Level 0 only translates, so each basis erases just the gate that it lacks.
    original = "swap q[0],q[1]; cz q[1],q[2];"
    swap, cz = "cx q[0],q[1]; cx q[1],q[0]; cx q[0],q[1];", "h q[2]; cx q[1],q[2]; h q[2];"
    mutants = [swap + "cz q[1],q[2];", "swap q[0],q[1];" + cz, "x q[0];"]
    bases = ["h,x,cx,cz", "h,x,cx,swap"]
    for basis, classes in zip(bases, (["0", "1", "2"], ["1", "0", "2"]), strict=True):
        rows = rows_of(original, mutants, basis=basis, optimization_level=0)
        assert column(rows, "class") == classes
    rows = rows_of(original, [*mutants, swap + cz], basis=bases, optimization_level=0)
    assert column(rows, "class") == ["0", "0", "1", "0"]
    assert column(rows, "matched") == ["1", "2", "", ""]


@pytest.mark.parametrize(
    "edit", ["swap q[0],q[1];", "cp(1e-6) q[0],q[1];"], ids=["elided_swap", "tiny_cp"]
)
def test_verify_catches_a_false_claim(rows_of, edit):
    original = "ry(1) q[0]; ry(2) q[1];"
    false, true, apart = rows_of(
        original, [original + edit, original + "id q[0];", original + "x q[0];"], verify=True
    )
    assert (false["verdict"], false["verified"]) == ("equivalent", "false")
    assert false["detail"].startswith("false claim: it is distinct from the original")
    assert float(false["distance"]) > 1e-8
    assert (true["verdict"], true["verified"], true["detail"]) == ("equivalent", "true", "")
    assert (apart["verdict"], apart["verified"]) == ("unknown", "")


def test_verify_catches_a_false_duplicate(rows_of):
    first = "ry(1) q[0]; ry(2) q[1];"
    rows = rows_of(BELL, [first, first + "swap q[0],q[1];", first + "id q[0];"], verify=True)
    assert column(rows, "class") == ["1", "1", "1"]
    assert column(rows, "verified") == ["", "false", "true"]
    assert rows[0]["path"] in rows[1]["detail"]


def test_a_claim_that_cannot_be_decided_is_unknown(rows_of):
    original = "ry(1) q[0]; ry(2) q[1];"
    (row,) = rows_of(original, [original + "cp(1e-6) q[0],q[1];"], verify=True, budget=0)
    assert row["verified"] == "unknown"
    assert row["detail"].startswith("not verified against the original: ")


@pytest.mark.parametrize("coupling", [None, "line", "grid", "heavy-hex"])
def test_the_transpiled_hash_reads_through_layouts(rows_of, coupling):
    mutants = [TRIANGLE + "id q[0];", TRIANGLE + "swap q[0],q[1];"]
    rows = rows_of(TRIANGLE, mutants, coupling=coupling, **HASHED)
    assert column(rows, "verdict") == ["equivalent", "unknown"]
    assert column(rows, "proof") == ["transpiler", ""]
    assert rows[0]["hash"].startswith("x1:")


def test_only_tbe_borrows_idle_qubits_at_unitary(inline):
    def spelled(circuit, from_zeros):
        options = {"basis_gates": ["u3", "cx"], "optimization_level": 0, "seed_transpiler": 0}
        return transpile(circuit, qubits_initially_zero=from_zeros, **options)

    original = QuantumCircuit(7)
    original.mcx([0, 1, 2, 3], 4)
    mutants = [spelled(original, True), spelled(original, False)]
    options = {"level": "unitary", "optimization_level": 0, "executor": inline}
    tbe = qcanon.dedup(mutants, original=original, method="tbe", verify=True, **options)
    assert (tbe.verdict[0], tbe["verified"][0]) == ("equivalent", "false")
    hashed = qcanon.dedup(mutants, original=original, **HASHED, **options)
    assert list(hashed.verdict) == ["unknown", "equivalent"]


@pytest.mark.parametrize("options", [{}, HASHED], ids=["tbe", "hash"])
def test_measurements_are_settled_before_transpiling(rows_of, options):
    mutants = [BELL + "measure q[1] -> c[0];", BELL + "t q[0]; measure q -> c;"]

    def verdicts(**more):
        return column(rows_of(BELL + "measure q -> c;", mutants, **options, **more), "verdict")

    assert verdicts(measurements="ignore") == ["equivalent", "unknown"]
    assert verdicts(measurements="all", level="outcome") == ["equivalent", "equivalent"]
    assert verdicts(level="outcome") == ["unknown", "equivalent"]


def test_every_kind_of_input_reaches_the_workers(write, program):
    original = QuantumCircuit.from_qasm_file(program(BELL))
    other = original.copy()
    other.x(0)
    write("gate bell a,b { h a; cx a,b; }", "bell.inc")
    files = [write(qasm3.dumps(original)), program('include "bell.inc"; bell q[0],q[1];')]
    files.append(write(qasm3.dumps(original).removeprefix("OPENQASM 3.0;")))
    files.append(write(qasm2.dumps(original).encode("utf-16")))
    corpus = [*files, {"same": original, "other": other}]
    results = qcanon.dedup(corpus, original=original, method="tbe", jobs=1)
    assert dict(zip(results.path, results.verdict, strict=True)) == {
        **dict.fromkeys([*map(str, files), "same"], "equivalent"),
        "other": "unknown",
    }


def test_rows_do_not_depend_on_jobs_or_order(examples, dedup_rows, inline):
    options = {"coupling": "line", "seed": [1, 2], **HASHED}
    assert dedup_rows(examples, jobs=2, **options) == dedup_rows(
        examples, executor=inline, **options
    )


def test_a_pool_of_the_callers_own_can_be_the_executor(examples, dedup_rows, inline):
    def executor(tasks):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            yield from enumerate(pool.map(digest.run, tasks))

    rows = dedup_rows(examples, method="tbe", executor=executor)
    assert rows == dedup_rows(examples, method="tbe", executor=inline)

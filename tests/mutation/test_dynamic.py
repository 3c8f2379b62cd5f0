"""Mutants of dynamic circuits, against the same edits made in Qiskit."""

import hashlib
from itertools import count
from random import Random

import pytest
from qiskit import QuantumCircuit, qasm3
from qiskit.circuit.classical import expr, types

import density
import qcanon

HEAD = 'OPENQASM 3; include "stdgates.inc"; qubit[3] q; bit[3] c;'
START = f"{HEAD} ry(1) q; c[0:1] = measure q[0:1];"
CONDITIONS = "drop-condition,invert-condition"


def drawn(seed, edits=(), *, everything):
    """A random circuit with the edits of these names. Qiskit's importer lacks `everything`."""
    rng, circuit = Random(seed), QuantumCircuit(3, 3)
    gates, conditions, register = count(1), count(1), circuit.cregs[0]
    total = circuit.add_var("total", expr.lift(0, types.Uint(3))) if everything else None

    def gate(qubit):
        number, angle = next(gates), rng.uniform(0.5, 1.5)
        if f"AddGate_sx_inGap_{number}_" in edits:
            circuit.sx(qubit)
        if f"RemoveGate_{number}_" not in edits:
            circuit.ry(angle, qubit)

    def branch(depth):
        number, bit = next(conditions), rng.choice(circuit.clbits)
        tests = [expr.equal(register, rng.randrange(4)), expr.lift(bit), expr.logic_not(bit)]
        if everything:
            tests += [expr.less(total, register), expr.bit_xor(bit, circuit.clbits[0])]
        test, has_else = rng.choice(tests), rng.random() < 0.5
        if f"DropCondition_{number}_" in edits:
            block(depth)
            # The `else` is drawn all the same, into a branch that never runs.
            with circuit.if_test(expr.lift(False)):
                block(depth, has_else)
            return
        with circuit.if_test(
            expr.logic_not(test) if f"InvertCondition_{number}_" in edits else test
        ) as otherwise:
            block(depth)
        with otherwise:
            block(depth, has_else)

    def block(depth, is_there=True):
        kinds = ["gate", "measure"] + ["if", "if"] * (depth > 0)
        kinds += ["store", "switch" if depth else "gate"] * everything
        for kind in rng.choices(kinds, k=2 * is_there):
            if kind == "gate":
                gate(rng.randrange(1, 3))
            elif kind == "measure":
                circuit.measure(rng.randrange(1, 3), rng.randrange(1, 3))
            elif kind == "if":
                branch(depth - 1)
            elif kind == "store":
                circuit.store(total, expr.add(total, register))
            else:
                with circuit.switch(register) as case:
                    for labels in ((0, 3), (2,), (case.DEFAULT,)):
                        with case(*labels):
                            gate(2)

    for qubit in range(3):
        gate(qubit)
    circuit.measure([0, 1], [0, 1])
    branch(1)
    with circuit.while_loop((circuit.clbits[0], True)):
        circuit.reset(0)
        gate(0)
        circuit.measure(0, 0)
        gate(2)
    block(1)
    circuit.measure(2, 2)
    return circuit


def edited(mutants, last_gap):
    """The edits and the text of each mutant. Gaps at the ends of qubits are left out."""
    for name, text in mutants.items():
        edits = name.split("+")
        if all(int(edit.split("_")[-2]) <= last_gap for edit in edits if "Gap" in edit):
            yield edits, text


def gates_in(text):
    return text.count("ry(")


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("seed", range(3))
def test_qiskit_loads_each_mutant_as_the_intended_circuit(mutants_of, seed, order):
    options = {"operators": f"add,remove,{CONDITIONS}", "gates": "sx", "sample": 8}
    mutants = mutants_of(drawn(seed, everything=False), order=order, **options)
    question = density.Question("outcome", "zero")
    for edits, text in edited(mutants, gates_in(mutants["p"])):
        intended = drawn(seed, edits, everything=False)
        assert density.distance(qasm3.loads(text), intended, question)[1] < 1e-9, edits


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("seed", range(3))
def test_each_mutant_is_read_back_as_the_intended_circuit(mutants_of, write, seed, order):
    options = {"operators": f"add,remove,{CONDITIONS}", "gates": "sx", "sample": 8}
    mutants = mutants_of(drawn(seed, everything=True), order=order, **options)
    for edits, text in edited(mutants, gates_in(mutants["p"])):
        intended = drawn(seed, edits, everything=True)
        assert qcanon.compare(write(text), intended, level="outcome").verdict == "equivalent", edits


@pytest.mark.filterwarnings("ignore:.*no part of the outcome")
@pytest.mark.parametrize(
    "body",
    [
        "if (c == 1) { x q[2]; if (c[1]) h q[2]; } else { c[0] = measure q[2]; }",
        "if (c[{2, 0}] != 2) h q[2]; else s q[2];",
        "switch (uint[3](c)) { case 0, 3 { h q[2]; } case 1 { x q[2]; } default { t q[2]; } }",
        "while (c[0]) { h q[0]; c[0] = measure q[0]; if (c[1]) continue; if (c[0]) break; x q; }",
        "while (true) { h q[0]; c[0] = measure q[0]; if (c[0]) break; ry(0.2) q[2]; }",
        "for int k in [0:1] { if (c[k]) continue; h q[2]; if (c[1]) break; ry(0.4) q[2]; }",
        "if (c[0]) end; h q[2];",
        "def f(qubit a) -> bit { h a; bit b = measure a; if (b) x a; return b; } c[1] = f(q[2]);",
        "def f(qubit a) -> bit { for int k in [0:1] { h a; if (measure a) return 1; } return 0; }"
        "c[1] = f(q[0]);",
        "rx(uint[2](c[0:1]) * 0.3) q[2]; if (c[0] ^ c[1]) x q[2];",
        "int[4] n = -1; if (c[0]) n += 3; if (n * n > 2 && -n != 1) h q[2]; c[1] = n[1];",
        "angle[3] t = pi / 4; if (c[0]) t += t; if (t > pi / 4) h q[2]; c[0:1] = t[1:2];",
        "float[32] f = 0.1; if (c[1]) f = -f / 3; if (sin(f) < -0.03) h q[2];",
        "output float f; output uint[2] n; f = c[0] + 0.5; n = popcount(c); c[1] = measure q[2];",
        "{ bit[2] b = c[0:1]; let j = b[1] ++ c[0]; if (j == 1) h q[2]; j = rotl(b, 1); }",
        "measure q[2]; h q[2]; uint[2] k = c[0]; if (c[k]) t q[2];",
    ],
)
def test_an_original_is_written_faithfully(mutants_of, compare_texts, tmp_path, body):
    source = f"{START} {body} ry(0.7) q[2]; c[2] = measure q[2];"
    copy = mutants_of(source, operators="all", gates="x")["p"]
    assert compare_texts(copy, source, level="outcome").verdict == "equivalent", copy
    assert compare_texts(copy.replace("0.7", "0.8"), source, level="outcome").verdict == "distinct"
    assert qcanon.dedup(tmp_path / "m.zip", method="hash").errors() == []


@pytest.mark.parametrize("jumps", [["break"], ["continue"], ["continue", "break"]])
def test_a_for_loop_keeps_its_jumps(mutants_of, write, jumps):
    circuit = QuantumCircuit(2, 2)
    with circuit.for_loop(range(3)):
        for bit, jump in enumerate(jumps):
            circuit.ry(1, bit)
            circuit.measure(bit, bit)
            with circuit.if_test((bit, True)):
                getattr(circuit, f"{jump}_loop")()
        circuit.ry(0.3, 1)
    circuit.measure(1, 1)
    copy = mutants_of(circuit, operators="remove")["p"]
    assert qcanon.compare(write(copy), circuit, level="outcome").verdict == "equivalent"
    assert len(jumps) == 2 or "for_loop" in qasm3.loads(copy).count_ops()


def test_a_mutant_that_never_ends_is_still_read(mutants_of, dedup_rows, tmp_path):
    circuit = QuantumCircuit(1, 1)
    again = circuit.add_var("again", True)
    with circuit.while_loop(again):
        circuit.h(0)
        circuit.measure(0, 0)
        with circuit.if_test((0, True)) as otherwise:
            circuit.x(0)
        with otherwise:
            circuit.store(again, False)
    mutants_of(circuit, operators="drop-condition,remove")
    rows = {row["mutant"]: row for row in dedup_rows(tmp_path / "m.zip", method="hash")}
    assert rows["DropCondition_1_"]["hash"].startswith("c2:")
    assert rows["RemoveGate_1_"]["edit"] == "remove h q[0]"


def test_an_input_variable_keeps_its_name(mutants_of, hash_of):
    circuit = QuantumCircuit(1)
    with circuit.if_test(circuit.add_input("is on", types.Bool())):
        circuit.x(0)
    assert hash_of(mutants_of(circuit, operators="remove")["p"]) == qcanon.hash(circuit)


def test_a_long_parity_is_written_flat(mutants_of, hash_of):
    parity = " ^ ".join(f"b[{bit}]" for bit in range(1500))
    source = f"{HEAD} bit[1500] b; b[0] = measure q[0]; if ({parity}) x q[1];"
    assert hash_of(mutants_of(source, operators="remove")["p"]) == hash_of(source)


def test_a_condition_is_one_if_as_it_was_written(mutants_of, hash_of):
    def source(outer="if (c[0])", inner="if (c[1])", otherwise="else y q[2];"):
        return f"{START} {outer} {{ x q; {inner} h q[2]; }} {otherwise} if (c[0]) t q[2];"

    mutants = mutants_of(source(), operators=CONDITIONS)
    assert len(mutants) == 1 + 2 * 3
    for name, intended in {
        "DropCondition_1_": source(outer="", otherwise=""),
        "InvertCondition_1_": source(outer="if (!c[0])"),
        "DropCondition_2_": source(inner=""),
        "InvertCondition_2_": source(inner="if (!c[1])"),
    }.items():
        assert hash_of(mutants[name], level="unitary") == hash_of(intended, level="unitary"), name


def test_version_2_is_written_wherever_it_will_do(mutants_of, compare_texts):
    head = 'OPENQASM 2.0; include "qelib1.inc"; qreg q[3]; creg c[3]; h q; measure q[0] -> c[0];'
    mutants = mutants_of(f"{head} if(c==1) h q; if(c==1) measure q -> c;", operators=CONDITIONS)
    versions = {name: text[9] for name, text in mutants.items()}
    assert versions == {
        **dict.fromkeys(["p", "DropCondition_1_", "DropCondition_2_"], "2"),
        **dict.fromkeys(["InvertCondition_1_", "InvertCondition_2_"], "3"),
    }
    each = "".join(f"if (c != 1) c[{k}] = measure q[{k}];" for k in range(3))
    intended = f"{HEAD} h q; c[0] = measure q[0]; if (c == 1) h q; {each}"
    inverted = mutants["InvertCondition_2_"]
    assert compare_texts(inverted, intended, level="outcome").verdict == "equivalent"
    assert qasm3.loads(inverted).count_ops()["if_else"] == 6


def test_a_conditioned_circuit_keeps_its_released_mutants(mutants_of):
    body = "if (c[0]) { x q[2]; if (!c[0]) h q; } else { cx q[1], q[2]; c[2] = measure q[2]; }"
    digests = []
    for source in (body, body.replace("if (!c[0]) h q;", "rz(0.2) q[1];")):
        for options in ({}, {"order": 2, "sample": 200}):
            files = sorted(mutants_of(f"{START} {source}", **options).items())
            digests.append(hashlib.sha256(repr(files).encode()).hexdigest()[:8])
    assert digests == ["3a13135a", "1d6e85c6", "4697f247", "f4564dc1"]


@pytest.mark.parametrize(
    ("name", "operator", "gate", "edit"),
    [
        ("DropCondition_1_", "remove", "if", "remove if ((c[0] ^ c[1])) x q[2]; add x q[2]"),
        (
            "InvertCondition_1_",
            "replace",
            "if",
            "remove if ((c[0] ^ c[1])) x q[2]; add unless ((c[0] ^ c[1])) x q[2]",
        ),
        (
            "DropCondition_2_",
            "remove",
            "if",
            "remove if ((bit{c[0],c[1],c[2]} > 1)) rz(1) q[2]; "
            "remove unless ((bit{c[0],c[1],c[2]} > 1)) y q[2]; "
            "add rz(1) q[2]",
        ),
        (
            "InvertCondition_2_",
            "replace",
            "if",
            "remove if ((bit{c[0],c[1],c[2]} > 1)) rz(1) q[2]; "
            "remove unless ((bit{c[0],c[1],c[2]} > 1)) y q[2]; "
            "add unless ((bit{c[0],c[1],c[2]} > 1)) rz(1) q[2]; "
            "add unless (!((bit{c[0],c[1],c[2]} > 1))) y q[2]",
        ),
        ("InvertCondition_3_", "replace", "if", "remove if (c[1]) s q[1]; add if (!c[1]) s q[1]"),
        ("RemoveGate_5_", "remove", "rz", "remove if ((bit{c[0],c[1],c[2]} > 1)) rz(1) q[2]"),
        (
            "ChangeAngle_1_inPositionOfGate_5",
            "angle",
            "rz",
            "remove if ((bit{c[0],c[1],c[2]} > 1)) rz(1) q[2]; "
            "add if ((bit{c[0],c[1],c[2]} > 1)) rz(2.5707963267948966) q[2]",
        ),
        ("RemoveGate_7_", "remove", "h", "remove h q[2]"),
        ("AddGate_z_inGap_8_", "add", "z", "add if (c[1]) z q[1]"),
        ("ReplaceGate_z_inPositionOfGate_7", "replace", "z", "remove h q[2]; add z q[2]"),
    ],
)
def test_dedup_describes_an_edit_in_a_block(
    mutants_of, dedup_rows, tmp_path, name, operator, gate, edit
):
    source = f"{START} if (c[0] ^ c[1]) x q[2]; if (c > 1) rz(1) q[2]; else y q[2];"
    source += "while (c[0]) { h q[2]; c[0] = measure q[2]; if (c[1]) s q[1]; }"
    mutants_of(source, operators="all", gates="z")
    (row,) = (one for one in dedup_rows(tmp_path / "m.zip", method="hash") if one["mutant"] == name)
    assert (row["operator"], row["gate"], row["edit"]) == (operator, gate, edit)


@pytest.mark.parametrize(
    ("options", "question"),
    [
        ({"level": "outcome"}, density.Question("outcome", "zero")),
        ({"observe": 2}, density.Question("state", "zero", None, (2,))),
        ({"inputs": "basis:0", "observe": "2"}, density.Question("state", "basis", (0,), (2,))),
        ({"inputs": "any:0", "observe": [2]}, density.Question("state", "any", (0,), (2,))),
    ],
)
def test_distinct_keeps_one_teleportation_of_each_kind(mutants_of, options, question):
    def are_equal(first, second):
        return density.distance(first, second, question)[1] < 1e-9

    source = f"{HEAD} h q[1]; cx q[1], q[2]; cx q[0], q[1]; h q[0]; c[0:1] = measure q[0:1];"
    source += "if (c[0:1] == 3) y q[2]; else { if (c[1]) x q[2]; if (c[0]) z q[2]; }"
    source += "c[2] = measure q[2];"
    options = {"operators": f"remove,{CONDITIONS}", **options}
    every = mutants_of(source, operators=options["operators"]).values()
    kept = list(map(qasm3.loads, mutants_of(source, distinct=True, **options).values()))
    for circuit in map(qasm3.loads, every):
        assert sum(are_equal(circuit, one) for one in kept) == 1

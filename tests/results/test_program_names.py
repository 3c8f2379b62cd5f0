"""A table may spell a program as MQT Bench does, or as QMutBench's files do."""

import pytest

import qcanon
from circuits import program

MUTANT = "AddGate_x_inGap_1_"


@pytest.fixture
def results_of(write, tmp_path):
    def results_of(*names):
        for name in names:
            write(program(1, "h q[0];"), f"c/Origin_programs/{name}.qasm")
            mutant = f"c/Mutated_programs/Mutants_{name}/{MUTANT}.qasm"
            write(program(1, "x q[0]; h q[0];"), mutant)
        return qcanon.dedup(tmp_path / "c")

    return results_of


@pytest.mark.parametrize(
    ("files", "table"),
    [
        ("groundstatesmall_4_qubits", "groundstate_small_indep_qiskit_4"),
        ("groundstate_small_4_qubits", "groundstate_small_indep_qiskit_4"),
        ("qwalkvchain_3_qubits", "qwalk-v-chain_indep_qiskit_3"),
        ("a_b_indep_qiskit_2", "ab_2_qubits"),
    ],
)
def test_both_spellings(results_of, write, files, table):
    results = results_of(files)
    kills = write(f"Origin_program,Operator,Gate,Position,Killed\n{table},Add,x,1,WOO\n", "k.csv")
    assert not qcanon.report(results, kills=kills).survivors
    labels = write(f"program,mutant,equivalent\n{table},{MUTANT},false\n", "labels.csv")
    assert qcanon.evaluate(results, labels=labels, survivors=labels).mutants == 1


def test_programs_that_differ_only_in_spelling_stay_apart(results_of, write):
    rows = f"a_b_2_qubits,{MUTANT},true\nab_2_qubits,{MUTANT},false\n"
    kills = write(f"program,mutant,killed\n{rows}", "k.csv")
    found = qcanon.report(results_of("a_b_2_qubits", "ab_2_qubits"), kills=kills)
    assert [one.program for one in found.survivors] == ["ab_2_qubits"]

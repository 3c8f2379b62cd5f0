"""Scoring verdicts against labels."""

import json

import pytest
from click.testing import CliRunner

import qcanon
from qcanon.cli import main
from qcanon.studies.evaluation.figures import Confusion

FIGURES = ("precision", "recall", "accuracy", "f1", "mcc")
RESULTS = """program,mutant,level,verdict,operator,gate,qubits,depth
ghz_2_qubits,a,state,equivalent,add,z,2,3
ghz_2_qubits,b,state,distinct,add,x,2,3
ghz_10_qubits,a,state,equivalent,add,z,10,11
ghz_10_qubits,b,state,unknown,add,swap,10,11
qft_2_qubits,a,state,unknown,remove,swap,2,4
qft_2_qubits,b,state,error,,,2,4
"""
LABELS = """program,mutant,equivalent
ghz_2_qubits,a,true
ghz_2_qubits,b,false
ghz_10_qubits,a,TRUE
ghz_10_qubits,b,yes
qft_2_qubits,a,1
qft_2_qubits,b,0
"""


@pytest.fixture
def evaluate(write):
    def evaluate(results=RESULTS, labels=LABELS, **options):
        results = {"run": results} if isinstance(results, str) else results
        paths = {name: write(text, f"{name}.csv") for name, text in results.items()}
        return qcanon.evaluate(paths, labels=write(labels, "labels.csv"), **options)

    return evaluate


def relabelled(header, cells):
    keys = [line.rpartition(",")[0] for line in LABELS.splitlines()]
    return "".join(f"{key},{cell}\n" for key, cell in zip(keys, [header, *cells], strict=True))


def test_the_tbe_papers_counts_give_its_figures(evaluate):
    mutants, equivalent, found = 348_299, 92_011, 29_536
    results = (f"p,{n},{'equivalent' if n < found else 'unknown'}\n" for n in range(mutants))
    labels = (f"p,{n},{n < equivalent}\n" for n in range(mutants))
    score = evaluate(
        "program,mutant,verdict\n" + "".join(results),
        "program,mutant,equivalent\n" + "".join(labels),
    ).scores["run"]
    assert score.precision.value == 1
    assert round(score.recall.value, 3) == 0.321
    assert round(score.accuracy.value, 2) == 0.82


def test_one_false_positive_never_prints_as_perfect_precision(evaluate):
    results = "program,mutant,verdict\n" + "".join(f"p,{n},equivalent\n" for n in range(3000))
    labels = "program,mutant,equivalent\n" + "".join(f"p,{n},{n > 0}\n" for n in range(3000))
    assert "Precision >99.9%" in " ".join(str(evaluate(results, labels)).split())


def test_figures_and_intervals(evaluate):
    score = evaluate().scores["run"]
    assert score.confusion == Confusion(2, 0, 2, 2)
    values = [getattr(score, name).value for name in FIGURES]
    assert values == pytest.approx([1, 1 / 2, 2 / 3, 2 / 3, 1 / 2])
    assert score.recall.wilson == pytest.approx((0.1500, 0.8500), abs=1e-4)
    assert score.precision.wilson == pytest.approx((0.3424, 1), abs=1e-4)
    assert score.recall.bootstrap == pytest.approx((0, 2 / 3))  # All qft, or all ghz.
    assert (score.unknown, score.errors, score.false_distinct) == (2, 1, 0)


@pytest.mark.parametrize(
    ("results", "labels", "moved"),
    [
        (RESULTS, LABELS.replace("a,true", "a,false"), FIGURES),
        (RESULTS, LABELS.replace("b,false", "b,true"), FIGURES[1:]),
        (RESULTS.replace("distinct", "equivalent"), LABELS, ("precision", *FIGURES[2:])),
        (RESULTS.replace("equivalent", "unknown", 1), LABELS, FIGURES[1:]),
    ],
    ids=["true label", "false label", "negative verdict", "positive verdict"],
)
def test_one_corrupted_cell_lowers_the_figures(evaluate, results, labels, moved):
    clean, corrupt = evaluate().scores["run"], evaluate(results, labels).scores["run"]
    lower = (name for name in FIGURES if getattr(corrupt, name).value < getattr(clean, name).value)
    assert tuple(lower) == moved


@pytest.mark.parametrize(
    "labels",
    [
        relabelled("state", ["0", "1.41", "1e-12", "0", "3e-8", "2e-6"]),
        relabelled("distance", ["0", "1.41", "1e-12", "0", "", "2e-6"]),
        relabelled(
            "verdict", ["equivalent", "distinct", *["equivalent"] * 2, "unknown", "distinct"]
        ),
    ],
    ids=["level", "distance", "verdict"],
)
def test_other_kinds_of_label_leave_out_the_undecided(evaluate, labels):
    score = evaluate(labels=labels).scores["run"]
    assert score.confusion == Confusion(2, 0, 1, 2)
    assert score.left_out == {"with an undecided label": 1}


def test_breakdowns_and_misses(evaluate):
    score = evaluate().scores["run"]
    families = {"ghz": Confusion(2, 0, 1, 1), "qft": Confusion(0, 0, 1, 1)}
    assert score.breakdowns["family"] == families
    assert score.breakdowns["operator"]["remove"] == Confusion(0, 0, 1, 0)
    assert list(score.breakdowns["qubits"]) == ["2", "10"]
    assert list(score.breakdowns["depth"]) == ["2-3", "4-7", "8-15"]
    first = score.misses[0]
    assert (first.value, first.share_of_misses, first.share_of_found) == ("swap", 1, 0)


def test_labels_may_name_the_families(evaluate):
    labels = relabelled("equivalent,family", [f"{n % 2},f{n % 3}" for n in range(6)])
    assert list(evaluate(labels=labels).scores["run"].breakdowns["family"]) == ["f0", "f1", "f2"]


def test_methods_are_scored_on_the_mutants_that_all_have(evaluate):
    other = "program,mutant,verdict\nghz_10_qubits,b,equivalent\nghz_10_qubits,a,equivalent\n"
    evaluation = evaluate({"one": RESULTS, "other": other + "qft_2_qubits,a,unknown"})
    assert evaluation.mutants == 3
    assert evaluation.scores["one"].left_out == {"not in all the results": 3}
    overlap = {group.found_by: group.count for group in evaluation.overlap}
    assert overlap == {("one", "other"): 1, ("other",): 1, (): 1}
    assert "precision cannot fail" in evaluation.warnings[0]


def test_overlap_of_basis_sets(evaluate):
    settings = '"basis=u3,cx seed=0; basis=u3,cx seed=1; basis=r,cz seed=0"'
    cells = [f"equivalent,{settings},{matched}" for matched in ("1 2", "1", "2", "2 3", "3", "1")]
    score = evaluate(relabelled("verdict,configuration,matched", cells)).scores["run"]
    overlap = {group.found_by: group.count for group in score.bases}
    assert overlap == {("u3,cx",): 2, ("u3,cx", "r,cz"): 1, ("r,cz",): 1}
    assert score.false_equivalents == ("ghz_2_qubits/b", "qft_2_qubits/b")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("s.csv", "program,mutant\nghz_2_qubits,a\nqft_2_qubits,a.qasm\n"),
        ("s.csv", relabelled("killed", ["Survivor", "WOO", "OPO", "true", "false", "1"])),
        ("s.txt", "c.zip/Mutants_ghz_2_qubits/a.qasm\n\nMutants_qft_2_qubits\\a.qasm\n"),
    ],
)
def test_survivors(evaluate, write, name, text):
    score = evaluate(survivors=write(text, name)).scores["run"]
    assert score.confusion == Confusion(1, 0, 1, 0)
    assert score.left_out == {"not among the survivors": 4}


@pytest.mark.parametrize(
    ("results", "labels", "message"),
    [
        (RESULTS, LABELS.replace("yes", "maybe"), "labels.csv:5: equivalent is 'maybe'"),
        (RESULTS, LABELS + "ghz_2_qubits,a,false", "labels.csv:8: .* also on line 2"),
        (RESULTS, LABELS.replace("_qubits", ""), "no mutant is left .*6 not in the labels"),
        (RESULTS, RESULTS.replace("state", "outcome"), "labels at level outcome"),
        (RESULTS, relabelled("unitary", "000000"), "needs the columns"),
        (RESULTS, relabelled("verdict,proof", ["equivalent,transpiler"] * 6), "is no label"),
        (RESULTS.replace("state", "unitary", 1), LABELS, "run.csv:3: mixes the levels"),
    ],
    ids=range(7),
)
def test_bad_tables(evaluate, results, labels, message):
    with pytest.raises(qcanon.QcanonError, match=message):
        evaluate(results, labels)


def test_results_in_memory_score_as_their_files_do(write, tmp_path):
    bell = 'OPENQASM 2.0; include "qelib1.inc"; qreg q[2]; h q[0]; cx q[0],q[1];'
    mutants = [write(bell + "x q[0];", "=flip.qasm"), write(bell + "barrier q;", "-same.qasm")]
    original = write(bell)
    hashed, full = (qcanon.dedup(mutants, original=original, method=m) for m in ("hash", "full"))
    hashed.write(tmp_path / "hash.csv")
    memory, file = qcanon.evaluate([hashed, tmp_path / "hash.csv"], labels=full).scores.values()
    assert memory == file
    assert file.confusion == Confusion(1, 0, 0, 1)


def test_command(write):
    results = str(write(RESULTS, "results.csv"))
    command = ["evaluate", results, "--labels", str(write(LABELS, "labels.csv"))]
    words = " ".join(CliRunner().invoke(main, [*command, "--by", "all"]).stdout.split())
    assert "Recall 50.0% 15.0% to 85.0% 0.0% to 66.7%" in words
    assert "swap 2 2 0.0% (0.0% to 65.8%) 0" in words
    score = json.loads(CliRunner().invoke(main, [*command, "--json"]).stdout)["scores"][results]
    assert score["recall"]["value"] == 0.5
    assert score["breakdowns"]["gate"]["z"]["recall"] == 1

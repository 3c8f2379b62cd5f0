"""`dedup` of what `mutate` returns without an output gives the rows of the written files."""

import pickle

import pytest

import qcanon

QASM2 = 'OPENQASM 2.0; include "qelib1.inc"; qreg q[3]; creg c[2];'
QASM3 = 'OPENQASM 3; include "stdgates.inc"; qubit[3] q; bit[2] c;'
PROGRAMS = {
    "plain": f"{QASM2} h q[0]; h q[0]; rz(0.3) q[0]; cx q[0],q[1]; measure q[1] -> c[0];",
    "plain-long": QASM2 + "h q[0]; cx q[0],q[1]; t q[1]; u3(1,2,3) q[2]; cp(0.4) q[2],q[0];" * 3,
    "measured early": f"{QASM2} h q; measure q[0] -> c[0]; reset q[0]; cx q[1],q[2];",
    "Empty": QASM2,
    "conditioned": f"{QASM2} h q[0]; measure q[0] -> c[0]; if(c==1) x q[1]; t q[1];",
    "one_parameter": f"{QASM3} input float a; h q[0]; rx(a) q[0]; c[0] = measure q[0];",
    "parameters": f"{QASM3} input float a; input float b; ry(a/3+0.1) q[0];"
    "cp(sin(a)*b) q[0],q[1]; U(b,7,a-b) q[2];",
    "loop": f"{QASM3} h q[0]; c[0] = measure q[0]; while (c[0]) {{ h q[0]; c[0] = measure q[0]; }}",
    "variable": f"{QASM3} bool v; h q[0]; c[0] = measure q[0]; v = !c[0]; if (v) x q[1];",
}
pytestmark = pytest.mark.filterwarnings("ignore:.*is no part of the outcome")
# A loop that is made endless takes all the budget.
BUDGET = 1e5
FEW = {"gates": "x,rz,cx", "angles": "pi"}


@pytest.fixture
def originals(write):
    return [write(text, f"{name}.qasm") for name, text in PROGRAMS.items()]


def rows(results, root):
    columns = {name: list(map(str, column)) for name, column in dict(results).items()}
    return {name: [one.replace(root, "") for one in cells] for name, cells in columns.items()}


def assert_same_rows(originals, folder, options, **settings):
    settings["budget"] = BUDGET
    written = qcanon.mutate(originals, folder / "m.zip", **options)
    held = qcanon.mutate(originals, **options)
    assert (held.programs, held.possible, held.path) == (written.programs, written.possible, "")
    expected = rows(qcanon.dedup(written, **settings), f"{folder / 'm.zip'}/")
    found = rows(qcanon.dedup(held, **settings), "<edits>/")
    assert [name for name in expected if found[name] != expected[name]] == []
    assert len(expected["hash"]) == len(held)
    assert "error" not in expected["verdict"]
    return expected


@pytest.mark.parametrize(
    ("options", "settings"),
    [
        ({}, {"method": "hash"}),
        ({"gates": "u,cu,rccx,c3x,c4x,sxdg,u2,cu1,csx", "angles": "0.1,-7"}, {"method": "hash"}),
        (FEW, {}),
        (FEW, {"level": "outcome", "measurements": "all"}),
        ({"sample": 20, "seed": 3}, {"level": "unitary"}),
        ({"order": 2, "gates": "h", "angles": "pi"}, {"method": "hash"}),
        ({"order": 2, "sample": 40}, {}),
        ({"order": 3, "sample": 200}, {"method": "hash"}),
        ({"order": 24, "sample": 20}, {"method": "hash"}),
        ({"distinct": True, "budget": BUDGET, **FEW}, {}),
    ],
)
def test_rows_are_those_of_the_files(originals, tmp_path, options, settings):
    assert_same_rows(originals, tmp_path, {"operators": "all", **options}, **settings)


def test_long_names_give_way_to_numbers_and_are_sorted_as_such(originals, tmp_path):
    options = {"operators": "remove", "order": 14}
    names = assert_same_rows(originals[1], tmp_path, options)["mutant"]
    assert any(name.startswith("Order_14_mutant_") for name in names)


def test_the_transpiler_takes_them_too(originals, tmp_path):
    assert_same_rows(originals[:2], tmp_path, {"sample": 3}, method="tbe", jobs=1)


@pytest.mark.parametrize("method", ["hash", "full"])
def test_they_survive_pickling_and_checkpoints(originals, tmp_path, method):
    held = qcanon.mutate(originals, order=2, sample=10)
    expected = rows(qcanon.dedup(held, method=method, budget=BUDGET), "")
    for corpus in (pickle.loads(pickle.dumps(held)), held):
        results = qcanon.dedup(corpus, method=method, budget=BUDGET, checkpoint=tmp_path / "kept")
        assert rows(results, "") == expected


def test_millions_are_held_without_being_listed(originals):
    held = qcanon.mutate(originals[1], order=3)
    assert len(held) == held.possible > 10_000_000
    assert str(held) == f"Holds {len(held):,} of {len(held):,} mutants of 1 program."
    with pytest.raises(qcanon.QcanonError, match="more than 100,000,000; add --sample"):
        qcanon.mutate(originals[1], order=5)


def test_they_are_a_whole_corpus(originals):
    held = qcanon.mutate(originals[0])
    for corpus, original in (([held, originals[1]], None), (held, originals[0])):
        with pytest.raises(qcanon.QcanonError, match="give them alone"):
            qcanon.dedup(corpus, original=original)


def test_a_report_needs_no_files(originals):
    results = qcanon.dedup(qcanon.mutate(originals[0], **FEW))
    assert "plain" in qcanon.report(results).html()


def test_distinct_matches_a_mutant_that_has_lost_its_last_parameter(write):
    original = write(PROGRAMS["one_parameter"])
    held = qcanon.mutate(original, operators="remove", distinct=True, budget=BUDGET)
    assert (len(held), held.equivalent, held.unknown) == (1, 1, 0)

"""Decision risk against closed forms, and the cases that have a name."""

import json
import math
from statistics import NormalDist

import pytest
from click.testing import CliRunner

import qcanon
from qcanon.cli import main

FLAT = [100] * 100
# 130 one time in five and otherwise 100: a long-run change of 6%.
SPIKY = [130] * 20 + [100] * 80


def rows(baseline, candidate, circuit="c", **more):
    return [
        {"circuit": circuit, "arm": arm, "seed": seed, "value": value, **more}
        for arm, values in (("old", baseline), ("new", candidate))
        for seed, value in enumerate(values)
    ]


def risk(samples, **options):
    return qcanon.risk(samples, **{"baseline": "old", "candidate": "new", "runs": [3], **options})


def assess(baseline, candidate, **options):
    return risk(rows(baseline, candidate), **options).circuits[0]


def normal(mean, deviation, size=400):
    return [NormalDist(mean, deviation).inv_cdf((n + 0.5) / size) for n in range(size)]


def at_least(spikes, runs):
    return sum(math.comb(runs, n) * 0.2**n * 0.8 ** (runs - n) for n in range(spikes, runs + 1))


@pytest.mark.parametrize(
    ("statistic", "spikes"),
    [
        ("mean", {1: 1, 3: 1, 7: 3, 20: 7}),  # One spike in three is exactly 10%, which counts.
        ("median", {1: 1, 2: 1, 3: 2, 4: 2, 9: 5}),
        ("minimum", {1: 1, 2: 2, 3: 3}),
    ],
)
def test_two_valued_arm_gives_binomial_tails(statistic, spikes):
    found = assess(FLAT, SPIKY, runs=spikes, statistic=statistic)
    assert found.change == pytest.approx(0.06)
    assert found.risk == pytest.approx({k: at_least(n, k) for k, n in spikes.items()}, abs=0.005)
    assert found.notes == ("Constant arm: old is always 100.",)


@pytest.mark.parametrize("mean", [106, 114])
def test_normal_arms_give_normal_tails_on_either_side(mean):
    found = assess(normal(100, 8), normal(mean, 8), runs=[1, 3, 20])
    distance = 4 / math.hypot(8, 8.8)
    assert (found.status, found.reaches_threshold) == ("decided", mean > 110)
    for runs, (low, high) in found.risk_interval.items():
        exact = NormalDist().cdf(-distance * math.sqrt(runs))
        assert found.risk[runs] == pytest.approx(exact, abs=0.005)
        assert low < exact < high
    assert found.runs_needed == pytest.approx((1.645 / distance) ** 2, abs=1.5)
    margin = 1.963 * math.hypot(8, 8 * mean / 100) / math.sqrt(400) / 100
    expected = (mean / 100 - 1 - margin, mean / 100 - 1 + margin)
    assert found.change_interval == pytest.approx(expected, abs=1e-4)


def test_no_number_of_runs_saves_a_minimum_that_misses_the_change():
    result = risk(rows(FLAT, [130] * 80 + [100] * 20), statistic="minimum")
    assert result.circuits[0].risk[3] == pytest.approx(1 - 0.8**3, abs=0.005)
    assert result.circuits[0].runs_needed is None
    assert "No number of runs up to 10,000" in str(result)


@pytest.mark.parametrize(
    ("baseline", "candidate", "status", "verdict", "needed"),
    [
        (FLAT, [110] * 5, "constant arms", True, 1),
        (FLAT, [109] * 5, "constant arms", False, 1),
        ([0] * 5, [0] * 5, "constant arms", False, 1),
        ([0] * 5, SPIKY, "zero baseline", None, None),
        (FLAT, [1, 2, 3, 4], "too few samples", None, None),
        (FLAT, [None], "too few samples", None, None),
        (normal(100, 8), normal(110.2, 8), "on the threshold", True, None),
    ],
)
def test_cases_are_called_by_name(baseline, candidate, status, verdict, needed):
    result = risk(rows(baseline, candidate))
    (found,) = result.circuits
    assert (found.status, found.reaches_threshold, found.runs_needed) == (status, verdict, needed)
    assert f"c: {status}" in str(result)


def test_failed_runs_and_a_fixed_seed_are_noted():
    found = risk(rows([1, 2, 3, 4, 5, None], SPIKY, seed=7)).circuits[0]
    assert found.samples == (5, 100)
    assert {note.partition(":")[0] for note in found.notes} == {"Failed runs", "Repeated seeds"}


def test_suite_resamples_families_and_not_circuits():
    def suite(family):
        arms = [[150] * 5] * 10 + [[100] * 5] * 10
        circuits = (rows(FLAT, arm, f"c{n}", family=family(n)) for n, arm in enumerate(arms))
        return risk([row for circuit in circuits for row in circuit]).suite.reaches_threshold

    together, apart = suite(lambda n: n // 10), suite(lambda n: n)
    assert together.value == apart.value == 0.5
    assert together.bootstrap == (0, 1)
    assert apart.bootstrap == pytest.approx((0.3, 0.7), abs=0.051)
    assert suite(lambda n: "one").bootstrap is None
    assert risk(rows(FLAT, FLAT)).suite is None


def test_figures_do_not_depend_on_row_order_or_other_circuits():
    mixed = rows(FLAT, SPIKY, "other") + rows(FLAT, SPIKY)[::-1]
    assert risk(mixed).circuits[1] == assess(FLAT, SPIKY)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"candidate": "newer"}, "no arm 'newer'; choose from old, new"),
        ({"candidate": "old"}, "both arms"),
        ({"runs": [0]}, "from 1 to"),
        ({"threshold": math.nan}, "threshold"),
        ({"wanted_risk": 5}, "between 0 and 1"),
        ({"statistic": "mode"}, "mean, median, minimum"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(qcanon.QcanonError, match=message):
        risk(rows(FLAT, SPIKY), **options)


def test_command_prints_json(write):
    lines = [",".join(map(str, row.values())) for row in rows(FLAT, SPIKY)]
    path = write("\n".join(["circuit,arm,seed,value", *lines]), "samples.csv")
    command = ["risk", str(path), "--baseline", "old", "--candidate", "new", "--json", "--runs"]
    (found,) = json.loads(CliRunner().invoke(main, [*command, "1,3"]).stdout)["circuits"]
    assert (found["circuit"], found["change"]) == ("c", pytest.approx(0.06))
    assert found["risk"] == pytest.approx({"1": 0.2, "3": 0.488}, abs=0.005)
    assert CliRunner().invoke(main, [*command, "few"]).exit_code == 2


def test_no_figure_depends_on_a_name():
    def figures(names):
        rows = [
            {"circuit": name, "family": name, "arm": arm, "value": 20 + seed * (k + step) % 11}
            for k, name in enumerate(names)
            for arm, step in (("old", 1), ("new", 3))
            for seed in range(8)
        ]
        found = qcanon.risk(rows, baseline="old", candidate="new", threshold=0.02, runs=[3])
        return [(one.risk, one.risk_interval) for one in found.circuits], found.suite

    assert figures("abcde") == figures("zwyvx")

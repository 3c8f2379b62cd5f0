"""Results in each format, and that they read back as they were."""

import json
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from pyarrow import parquet
from qiskit import QuantumCircuit

import qcanon
from qcanon.cli import main
from qcanon.read.tables import read_table

CORPUS = str(Path(__file__).parents[2] / "examples/corpus")
NAMES = ["=1+1", "'=quoted", "-x", "007", "null", " é;\u2028😀 ", 'a,"b"\r\nc', "<i>"]


@pytest.mark.parametrize("name", ["r.csv", "r.jsonl", "r.PARQUET", "r.ndjson.gz", "r.csv.gz"])
def test_text_reads_back_unchanged(tmp_path, name):
    mutants = {text: QuantumCircuit(1) for text in NAMES}
    for angle, circuit in enumerate(mutants.values()):
        circuit.rx(angle / 3, 0)
    results = qcanon.dedup([mutants, tmp_path / "missing.qasm"], original=QuantumCircuit(1))
    results.write(tmp_path / name)
    table = read_table(tmp_path / name, ["mutant"])
    assert tuple(table.columns) == results.keys()
    assert set(NAMES) < set(table.texts("path"))
    for column in set(results.keys()) - {"class", "distance"}:
        assert table.texts(column) == list(results[column])
    np.testing.assert_array_equal(table.numbers("distance"), results.distance)
    assert list(np.nan_to_num(table.numbers("class"), nan=-1)) == list(results.classes)


def test_the_command_writes_typed_values(tmp_path):
    for name in ("r.jsonl", "r.parquet"):
        assert (
            CliRunner().invoke(main, ["dedup", CORPUS, "-o", str(tmp_path / name)]).exit_code == 0
        )
    rows = list(map(json.loads, (tmp_path / "r.jsonl").read_text().splitlines()))
    assert rows == parquet.read_table(tmp_path / "r.parquet").to_pylist()
    assert [rows[0][key] for key in ("class", "distance", "detail", "qubits")] == [0, None, "", 3]


def test_parquet_without_pyarrow_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    result = CliRunner().invoke(main, ["dedup", CORPUS, "-o", str(tmp_path / "r.parquet")])
    assert result.exit_code == 2
    assert "qcanon[parquet]" in result.stderr
    assert not list(tmp_path.iterdir())


def test_a_long_table_keeps_its_order_on_any_threads(tmp_path):
    with zipfile.ZipFile(tmp_path / "many.zip", "w") as archive:
        for number in range(17_000):
            archive.writestr(f"m{number:05}.qasm", f"qreg q[1]; U({number % 3},0,0) q[0];")
    for jobs in (1, 3):
        qcanon.dedup(tmp_path / "many.zip", method="hash", jobs=jobs).write(tmp_path / "r.csv")
        table = read_table(tmp_path / "r.csv", ["mutant"])
        assert list(table.texts("mutant")) == [f"m{number:05}" for number in range(17_000)]
        assert list(table.texts("class")) == [str(number % 3 + 1) for number in range(17_000)]

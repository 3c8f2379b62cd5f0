"""Tables as people save them give what clean ones give, or a message that names the cause."""

import gzip
import io
import json

import pytest

import qcanon

CLEAN = "circuit,arm,seed,value\nqé,a,1,1.5\nqé,a,2,2.5\nqé,b,1,1002\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
RECORDS = [
    {"Circuit": "qé", "arm": arm, "value": value}
    for arm, value in [("a", 1.5), ("a", 2.5), ("b", 1002.0), ("b", None)]
]
JSON_LINES = "".join(f"{json.dumps(record)}\n" for record in RECORDS)
SAVED = {
    "clean.csv": CLEAN,
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "utf16.txt": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf16_unmarked.csv": CLEAN.encode("utf-16-be"),
    "latin1.csv": CLEAN.encode("latin-1"),
    "crlf.csv": CLEAN.replace("\n", "\r\n"),
    "cr.csv": CLEAN.replace("\n", "\r"),
    "semicolons.csv": SEMICOLONS,
    "hint.csv": "sep=;\n" + SEMICOLONS,
    "thousands.csv": SEMICOLONS.replace("1002", "1.002"),
    "thousands_quoted.csv": CLEAN.replace("1002", '"1,002"'),
    "case.CSV": CLEAN.replace("circuit,arm", "CIRCUIT,Arm").replace(",b,", ",B,"),
    "spaces.csv": CLEAN.replace(",", " , "),
    "empty_rows.csv": CLEAN.replace("\n", "\n\n,,,\n"),
    "title.csv": 'Runs, "first try,,\n\n' + CLEAN,
    "trailing.csv": CLEAN.replace("5\n", "5,,\n"),
    "joined.csv": CLEAN.replace("qé,b", "circuit,arm,seed,value\nqé,b"),
    "lists.csv": "Runs, by seed, May\n"
    + SEMICOLONS.replace("\n", ";1|0|0|1|1|0|1\n").replace("1|0|0|1|1|0|1", "passed", 1),
    "commas_in_names.csv": SEMICOLONS.replace("seed", "seed (a, b, c, d, e)"),
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "lines.jsonl": JSON_LINES,
    "lines.JSONL.gz": gzip.compress(JSON_LINES.encode()),
}
FAULTS = [
    ("t.csv", CLEAN.replace("2.5", "2,5"), "t.csv:3: has 5 cells but the header has 4"),
    ("t.csv", CLEAN.replace(",2.5", ""), "t.csv:3: has 3 cells"),
    ("t.csv", "Title\n\n" + CLEAN.replace("2.5", "fast"), "t.csv:5: value is 'fast'; write a"),
    ("t.csv", CLEAN.replace("2.5", "inf"), "t.csv:3: value is 'inf'"),
    ("t.csv", SEMICOLONS.replace("1,5", "1.5"), "t.csv:3: value is '2,5'; other cells have a"),
    ("t.csv", "circuit;arm;value\nq;a;1,234\nq;b;7", "t.csv:2: .* could be 1234 or 1.234"),
    ("t.csv", "circuit;arm;value\nq;a;7\nq;b;1.234", "t.csv:3: .* could be 1234 or 1.234"),
    ("t.csv", CLEAN.replace("qé,a,2", '"qé,a,2'), "t.csv:3: is not valid CSV"),
    ("t.csv", CLEAN.replace("seed", "Value"), "t.csv:1: has two columns named value"),
    ("t.csv", CLEAN.replace("value", "time"), "t.csv:1: needs .* but has circuit, arm, seed, time"),
    ("t.csv", "circuit,arm,value\n", "t.csv: has no rows"),
    ("t.csv", "", "t.csv: needs the columns"),
    ("t.xlsx", b"PK\x03\x04", "is a workbook"),
    ("t.csv.gz", gzip.compress(CLEAN.encode())[:30], "cannot be read"),
    ("t.jsonl", JSON_LINES + "[1]\n", "t.jsonl:5: is not a JSON object"),
]


def change(path):
    (found,) = qcanon.risk(path, baseline="a", candidate="b").circuits
    return found.circuit, found.samples, found.change


@pytest.mark.parametrize("name", SAVED)
def test_saved_forms_agree(write, name):
    assert change(write(SAVED[name], name)) == ("qé", (2, 1), 500)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *(("π/2", "utf-8"), ("±1", "utf-8"), ("€5", "utf-8-sig"), ("量子", "utf-16-le")),
        *(("ÅÄÖ", "cp1252"), ("€5", "cp1252"), ("Müller", "latin-1")),
    ],
)
def test_a_short_file_is_read_in_its_own_encoding(write, name, encoding):
    text = f"circuit,arm,value\n{name},a,1\n{name},b,2\n"
    assert change(write(text.encode(encoding), "t.csv")) == (name, (1, 1), 1)


def test_parquet(tmp_path):
    pyarrow = pytest.importorskip("pyarrow")
    parquet = pytest.importorskip("pyarrow.parquet")
    parquet.write_table(pyarrow.Table.from_pylist(RECORDS), tmp_path / "t.parquet")
    assert change(tmp_path / "t.parquet") == ("qé", (2, 1), 500)


@pytest.mark.parametrize(("name", "content", "message"), FAULTS, ids=[f[2] for f in FAULTS])
def test_faults_name_their_line_and_cause(write, name, content, message):
    with pytest.raises(qcanon.QcanonError, match=message):
        change(write(content, name))


@pytest.mark.parametrize("name", ["=1+1", "'=1", "''@a", "-x", "'plain", 'a,"b"\nc'])
def test_text_is_no_formula_and_comes_back_unchanged(write, name):
    rows = ({"circuit": name, "arm": arm, "seed": 0, "value": 1} for arm in "ab")
    file = io.BytesIO()
    qcanon.Samples(tuple(rows)).write(file)
    assert file.getvalue().splitlines()[1][:1] not in b"=+-@"
    assert change(write(file.getvalue(), "t.csv")) == (name, (1, 1), 0)

"""The bundled example gives what the README says, and that is right."""

import re
from pathlib import Path

import pytest

import oracle
import qcanon

ROOT = Path(__file__).parents[2]
CORPUS = ROOT / "examples/corpus"


def test_the_readme_shows_the_real_summary():
    shown = re.search(r"```text\n(.*?)Took ", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)
    assert shown[1] == str(qcanon.dedup(CORPUS).summary).partition("Took ")[0]


@pytest.mark.parametrize("level", oracle.LEVELS)
def test_every_verdict(dedup_rows, level):
    rows = dedup_rows(CORPUS, level=level)
    assert len(rows) == 30
    for row in rows:
        paths = CORPUS / f"Origin_programs/{row['program']}.qasm", Path(row["path"])
        distance = oracle.distance(*(path.read_text() for path in paths), level)
        assert row["verdict"] == ("equivalent" if distance <= 1e-8 else "distinct"), row

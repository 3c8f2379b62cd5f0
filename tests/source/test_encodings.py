"""Source files as editors save them."""

import pytest
from click.testing import CliRunner

import qcanon
from qcanon.cli import main

TEXT = """from qiskit import QuantumCircuit
def flip():
    c = QuantumCircuit(1, name="é"); c.x(0)
    return c
"""
FORMS = {
    "bom": TEXT.encode("utf-8-sig"),
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "cr": TEXT.replace("\n", "\r").encode(),
    "tabs": TEXT.replace("    ", "\t").encode(),
    "form_feed": TEXT.replace("def", "\f\n# \u2028\ndef").encode(),
    "latin": f"# coding: latin-1\n{TEXT}".encode("latin-1"),
    "japanese": f"# coding: shift_jis\n{TEXT}".replace("é", "表").encode("shift_jis"),
}


def test_each_form_gives_the_same_mutants(project, tmp_path):
    tests = f"""
        @pytest.mark.parametrize("name", {list(FORMS)})
        def test_flips(name): assert Statevector(__import__(name).flip()).equiv([0, 1])
    """
    project("", tests)
    for name, content in FORMS.items():
        (tmp_path / f"{name}.py").write_bytes(content)
    run = qcanon.test(".", operators="replace", cache=None, jobs=1)
    found = {file: [] for file in run.sources}
    for one in run.mutants:
        line = run.sources[one.file].split("\n")[one.start[0] - 1]
        assert line[one.start[1] - 1 : one.end[1] - 1] == "c.x(0)"
        found[one.file].append((one.replacement, one.status))
    assert list(found.values()) == [found["bom.py"]] * len(FORMS)
    assert {("c.h(0)", "Killed"), ("c.y(0)", "Survived")} <= {*found["bom.py"]}


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_an_encoding_that_python_refuses(tmp_path, encoding):
    (tmp_path / "lib.py").write_bytes(TEXT.encode(encoding))
    run = CliRunner().invoke(main, ["test", str(tmp_path / "lib.py")])
    assert run.exit_code == 2 and "lib.py: " in run.stderr and "save it as UTF-8" in run.stderr

import textwrap

import pytest


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Writes `lib.py`, `test_lib.py` and other modules into the current folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)

    def write(source, tests="", **others):
        imports = "from qiskit import QuantumCircuit\nfrom qiskit.quantum_info import *\n"
        texts = {"lib": source, "test_lib": tests, **others}
        for name, text in texts.items():
            head = imports + ("import pytest\nimport lib\n" if name == "test_lib" else "")
            (tmp_path / f"{name}.py").write_text(head + textwrap.dedent(text), "utf-8")

    return write

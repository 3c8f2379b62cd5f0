"""Only what a run uses is imported."""

import subprocess
import sys

import pytest

import qcanon


def printed(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout


def test_a_command_loads_no_other():
    code = "import sys, qcanon.cli as c; c.main.get_command(None, 'hash'); print(*sys.modules)"
    loaded = printed(code).decode().split()
    assert "qcanon.cli.hash" in loaded
    unused = ("qcanon.cli.dedup", "qcanon.source", "qcanon.suite", "qcanon.studies", "qiskit")
    assert [name for name in loaded if name.startswith(unused)] == []


def test_the_package_suite_does_not_hide_the_function():
    assert printed("import qcanon.suite.plans; print(qcanon.suite.__name__, end='')") == b"suite"


def test_each_public_name_has_a_module():
    assert sorted(qcanon._MODULES) == sorted(qcanon.__all__)
    assert all(getattr(qcanon, name) is not None for name in qcanon.__all__)


def test_a_misspelt_keyword_is_refused():
    with pytest.raises(TypeError, match="'levle'"):
        qcanon.hash("a.qasm", levle="state")

"""Each limit refuses its input in a process that has little memory to spare."""

import io
import json
import subprocess
import sys
import tarfile
import zipfile

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="caps the address space")

# The cap leaves some MiB beyond what the imports take.
CAPPED = """
import json, resource, sys
import qcanon, qcanon.read.from_qiskit
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + (int(sys.argv[1]) << 20),) * 2)
errors = [qcanon.dedup(path, method="hash", jobs=1).errors(1) for path in sys.argv[2:]]
print(json.dumps(errors))
"""
TWO = 'include "qelib1.inc"; qreg q[2];'
THREE = 'OPENQASM 3; include "stdgates.inc"; qubit[2] q;'
EACH = "".join(f"r[{k}], " for k in range(4000))
CASES = "".join(f"case {k} {{ }}" for k in range(2000))
SCRIPT = "from qiskit import *\nq = QuantumRegister(16384)\nqc = QuantumCircuit(q)\n"


def definitions(depth, calls):
    lines = [f"gate g{k + 1} a {{ {f'g{k} a; ' * calls}}}" for k in range(depth)]
    return "\n".join(["gate g0 a { t a; }", *lines, f"g{depth} q[0];"])


TEXTS = {
    "qubits.qasm": (TWO + "qreg r[16383];", "16384 qubits"),
    "bits.qasm": (TWO + "creg c[4000000000];", "65536 classical bits"),
    "operations.qasm": (TWO + definitions(40, 2), "10000000 operations"),
    "nesting.qasm": (TWO + definitions(200, 1), "128 levels"),
    "qubits.qasm3": (THREE + "qubit[4000000000] r;", "16384 qubits"),
    "physical.qasm3": ("OPENQASM 3; reset $4000000000;", "16384 qubits"),
    "bits.qasm3": (THREE + "bit[4000000000] c;", "65536 classical bits"),
    "loop.qasm3": (THREE + "for int i in [0:10**30] { }", "operations"),
    "loops.qasm3": (THREE + "for int i in [0:999] {" * 3 + "h q; }}}", "operations"),
    "power.qasm3": (THREE + "pow(4000000000) @ t q[0];", "operations"),
    "operations.qasm3": (THREE + definitions(40, 2), "operations"),
    "nesting.qasm3": (THREE + definitions(130, 1), "128 levels"),
    "parentheses.qasm3": (THREE + f"rx({'(' * 2000}1{')' * 2000}) q;", "128 levels"),
    "integer.qasm3": (THREE + "rx(9**9**9) q;", "65536 bits in one integer"),
    "forever.qasm3": (THREE + "while (true) { }", "operations"),
    "terms.qasm3": (THREE + f"while (true) {{ float a = {'0.5 + ' * 9999}1; }}", "operations"),
    "recursion.qasm3": (THREE + "def f() { f(); } f();", "128 levels"),
    "controls.qasm3": (THREE + "qubit[4000] r; ctrl(4000) @ x " + EACH + "q[0];", "operations"),
    "hidden.qasm3": (THREE + "bit c; for int i in [0:99] { uint[65536] n = c; }", "bits of var"),
    "expression.qasm3": (THREE + f"bit c; c = {'c ^ ' * 3000}c;", "2048 operators"),
    "formula.qasm3": (THREE + "input float a; float b = a;" + "b = b * sin(b);" * 40, "formula"),
    "cases.qasm3": (THREE + "bit[12] c; switch (c) {" + CASES + "}", "1024 cases"),
    "deciding.qasm3": (THREE + "bit[40] c; rx(uint(c)) q;", "12 measured bits"),
    "matrix.qasm3": (THREE + "qubit[9] r;\npragma braket unitary([]) r", "8 qubits in one matrix"),
    "qubits.py": (SCRIPT + "r = QuantumRegister(10**12)", "16384 qubits"),
    "bits.py": (SCRIPT + "c = ClassicalRegister(10**12)", "65536 classical bits"),
    "operations.py": (SCRIPT + "qc.h(q)\n" * 700, "10000000 operations"),
    "range.py": (SCRIPT + "qc.h(range(10**30))", "65536 items"),
    "integer.py": (SCRIPT + "qc.rx(9**9**9, 0)", "1024 bits"),
    "squares.py": (SCRIPT + "a = 9\n" + "a = a * a\n" * 99, "1024 bits"),
    "parentheses.py": (SCRIPT + f"a = {'(' * 9999}1{')' * 9999}", "128 levels"),
    "signs.py": (SCRIPT + f"a = {'-' * 9999}1", "128 levels"),
    "sum.py": (SCRIPT + f"a = {'1+' * 200}1", "128 levels"),
    "size.py": (SCRIPT + " " * (4 << 20), "4194304 bytes"),
}
SIZES = dict.fromkeys(["size.qasm", "size.zip", "size.tar"], "268435456 bytes")
LIMITS = {**{name: limit for name, (_, limit) in TEXTS.items()}, **SIZES}
LIMITS |= {"ratio.tar.zst": "10000 times"}


def header(name, size):
    member = tarfile.TarInfo(name)
    member.size = size
    return member.tobuf()


def zstd(*members, run):
    """A Zstandard frame of a tar. Each member is one byte repeated, in blocks that give `run`."""

    def block(kind, length, last=False):
        return (length << 3 | kind << 1 | last).to_bytes(3, "little")

    blocks = [
        block(0, 512) + header(name, size) + (block(1, run) + byte) * (size // run)
        for name, size, byte in members
    ]
    return b"\x28\xb5\x2f\xfd\x00\x38" + b"".join(blocks) + block(0, 0, last=True)


def capped(folder, mebibytes, *names):
    command = [sys.executable, "-c", CAPPED, str(mebibytes), *names]
    return json.loads(subprocess.check_output(command, cwd=folder, timeout=300))


def write_oversized(folder):
    size = (256 << 20) + 512
    for name, start in (("size.qasm", b""), ("size.tar", header("a.qasm", size))):
        with open(folder / name, "wb") as sparse:
            sparse.write(start)
            sparse.truncate(size + 2048)

    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.qasm", TWO)
        archive.getinfo("a.qasm").file_size = size
    (folder / "size.zip").write_bytes(packed.getvalue())

    (folder / "ratio.tar.zst").write_bytes(zstd(("padding", 512 << 20, b"\0"), run=1 << 17))


@pytest.fixture(scope="module")
def errors(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    for name, (text, _) in TEXTS.items():
        (folder / name).write_text(text)
    write_oversized(folder)
    return dict(zip(LIMITS, capped(folder, 768, *LIMITS), strict=True))


def test_each_limit_is_named(errors):
    for name, limit in LIMITS.items():
        [error] = errors[name]
        assert error.startswith(name)
        assert "over the limit of" in error
        assert limit in error


def test_a_tar_of_unlike_members_is_refused_before_they_are_all_held(tmp_path):
    members = [(f"{k}.qasm", 32 << 20, bytes([k])) for k in range(100)]
    (tmp_path / "unlike.tar.zst").write_bytes(zstd(*members, run=1 << 15))
    [[error]] = capped(tmp_path, 2048, "unlike.tar.zst")
    assert "over the limit of 1073741824 bytes of differing text" in error


def test_endless_standard_input_is_refused():
    with open("/dev/zero", "rb") as endless:
        command = [sys.executable, "-m", "qcanon", "hash", "-"]
        done = subprocess.run(command, stdin=endless, capture_output=True, text=True, timeout=120)
    assert done.returncode == 2
    assert "<stdin>: over the limit of 268435456 bytes" in done.stderr

"""Ctrl-C ends a command, wherever it is."""

import signal
import subprocess
import sys
import time
from random import Random

import pytest

from circuits import HEADER

# The child says when it is about to start, so that the signal cannot arrive during its imports.
COMMAND = "import qcanon.cli; print('ready', flush=True); qcanon.cli.main()"


def slow_to_hash():
    rng, width, layers = Random(0), 16_384, []
    for _ in range(20):
        order = rng.sample(range(width), width)
        pairs = zip(order[::2], order[1::2], strict=True)
        layers.append("h q; t q;" + "".join(f"cx q[{a}],q[{b}];" for a, b in pairs))
    return "wide.qasm", f"{HEADER}qreg q[{width}];" + "\n".join(layers)


def slow_to_read():
    head = "from qiskit import QuantumCircuit\nqc = QuantumCircuit(16000)\n"
    return "long.py", head + "qc.h(range(16000))\n" * 600


@pytest.mark.parametrize("command", ["hash", "dedup"])
@pytest.mark.parametrize("make", [slow_to_hash, slow_to_read])
@pytest.mark.usefixtures("interruptible")
def test_the_exit_code_is_130(write, command, make):
    name, text = make()
    arguments = [sys.executable, "-c", COMMAND, command, write(text, name)]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        child.stdout.readline()
        time.sleep(1)
        child.send_signal(signal.SIGINT)
        try:
            output, errors = child.communicate(timeout=30)
        finally:
            child.kill()
    assert (child.returncode, output, errors.strip()) == (130, b"", b"Interrupted.")

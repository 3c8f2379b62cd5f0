"""Children end with their parent, whatever they are doing and whoever started them."""

import os
import select
import signal
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals and named pipes")

PROGRAM = 'OPENQASM 2.0;\ninclude "qelib1.inc";\nqreg q[1];\nh q[0];\n'

# Run by each interpreter as it starts. A child that is given work sends its process id down a
# named pipe, which stays open for as long as it lives, and never finishes.
SITE = """
import os, re, sys, time

def stall(*arguments, **keywords):
    os.write(os.open(os.environ["PIPE"], os.O_WRONLY), b"%d" % os.getpid())
    {stall}

if sys.orig_argv[-1].endswith("child.py"):
    import qiskit
    from qcanon.execution.runner import Runner

    Runner.__call__ = qiskit.transpile = stall
"""
SLEEP = "time.sleep(600)"
HOLD_THE_GIL = 're.match("(a+)+b", "a" * 99)'

TBE = "qcanon.dedup(path, method='tbe')"
SAMPLE = "qcanon.sample(path, seeds=1)"
# The shell stays between the parent and the interpreter.
WRAPPED = "qcanon.sample(path, arms=[qcanon.Arm('other', wrapper)], seeds=1)"
# The scheduler and the worker are threads of the process that is killed.
DASK = """
import distributed
options = dict(host="127.0.0.1", protocol="tcp://", scheduler_port=0, dashboard_address=None)
quiet = dict(dashboard=False, dashboard_address="127.0.0.1:0")
cluster = distributed.LocalCluster(
    n_workers=1, processes=False, **options,
    scheduler_kwargs=quiet, worker_dashboard_address="127.0.0.1:0",
)
qcanon.dedup(path, client=distributed.Client(cluster))
"""
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux kills it from outside")


@pytest.mark.parametrize(
    ("call", "stall"),
    [
        pytest.param(TBE, SLEEP, id="tbe"),
        pytest.param(SAMPLE, SLEEP, id="sample"),
        pytest.param(WRAPPED, SLEEP, id="wrapped interpreter"),
        pytest.param(DASK, SLEEP, id="dask"),
        pytest.param(DASK, HOLD_THE_GIL, id="dask, in native code", marks=linux_only),
    ],
)
def test_a_busy_child_ends_when_its_parent_is_killed(write, tmp_path, call, stall):
    site = write(SITE.format(stall=stall), "site/sitecustomize.py").parent
    wrapper = write(f'#!/bin/sh\nPYTHONPATH="{site}" "{sys.executable}" "$@"\nexit $?\n', "python")
    wrapper.chmod(0o755)
    os.mkfifo(tmp_path / "pipe")
    pipe = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    environment = {**os.environ, "PYTHONPATH": str(site), "PIPE": str(tmp_path / "pipe")}
    script = f"import sys, qcanon\npath, wrapper = sys.argv[1:]\n{call}"
    command = [sys.executable, "-c", script, write(PROGRAM), wrapper]
    with subprocess.Popen(command, env=environment) as parent:
        try:
            while not select.select([pipe], [], [], 0.1)[0]:
                assert parent.poll() is None, "no child started its work"
            child = int(os.read(pipe, 32))
        finally:
            parent.kill()
    ended = bool(select.select([pipe], [], [], 5)[0])
    os.close(pipe)
    if not ended:
        os.kill(child, signal.SIGKILL)
    assert ended

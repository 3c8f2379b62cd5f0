"""A real scheduler and two worker processes on loopback give the rows of a run on one machine."""

import os
import socket
import subprocess
import sys

import dask
import distributed
import pytest
from click.testing import CliRunner
from qiskit import QuantumCircuit

import qcanon
from qcanon.cli import main

HEAD = 'OPENQASM 2.0;\ninclude "qelib1.inc";\nqreg q[2];\n'

# A worker with no nanny to restart it, and no HTTP server beyond loopback.
WORKER = """
import asyncio, sys, distributed

async def main():
    options = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}
    async with distributed.Worker(sys.argv[1], nthreads=1, **options) as worker:
        await worker.finished()

asyncio.run(main())
"""
# Run by each of the workers' children. It notes hash seeds, and obeys files: the first child to
# find `kill` kills its Dask worker, which is thus certain to have a task in hand.
SITE = """
import os, signal, sys

if sys.orig_argv[-1].endswith("child.py"):
    import pickle
    from qcanon.execution.runner import Runner

    def run(runner, packed, run=Runner.__call__):
        task, notes = pickle.loads(packed)[1], os.environ["NOTES"]
        with open(f"{notes}/seeds", "a") as file:
            print(task["hash_seed"], os.environ["PYTHONHASHSEED"], file=file)
        try:
            os.rename(f"{notes}/kill", f"{notes}/killed")
        except FileNotFoundError:
            if os.path.exists(f"{notes}/crash"):
                os._exit(9)
            return run(runner, packed)
        os.kill(os.getppid(), signal.SIGKILL)
        os._exit(0)

    Runner.__call__ = run
"""


class Rig:
    """A scheduler in this process, with worker processes that start in another directory."""

    def __init__(self, client, notes):
        self.client, self.notes, self.address = client, notes, client.scheduler.address
        self.workers = []

    def start(self, count):
        path = os.pathsep.join(filter(None, [str(self.notes), os.environ.get("PYTHONPATH")]))
        env = {**os.environ, "PYTHONPATH": path, "NOTES": str(self.notes)}
        command = [sys.executable, "-c", WORKER, self.address]
        self.workers += [subprocess.Popen(command, cwd=self.notes, env=env) for _ in range(count)]
        self.client.wait_for_workers(2, timeout=120)


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    notes = tmp_path_factory.mktemp("notes")
    (notes / "sitecustomize.py").write_text(SITE)
    options = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": None}
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=0, scheduler_kwargs=scheduler, **options) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        rig = Rig(client, notes)
        try:
            rig.start(2)
            yield rig
        finally:
            for worker in rig.workers:
                worker.kill()
                worker.wait()


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
@pytest.mark.parametrize("method", ["full", "tbe"])
def test_a_worker_killed_in_mid_run_changes_no_row(rig, make_corpus, csv_of, method):
    corpus = make_corpus(3)
    (rig.notes / "kill").touch()
    assert csv_of(corpus, method=method, client=rig.client) == csv_of(corpus, method=method, jobs=1)
    assert not (rig.notes / "kill").exists()
    assert len(rig.client.nthreads()) == 1
    rig.start(1)


def test_the_command_with_relative_paths_and_a_checkpoint(rig, make_corpus, tmp_path, monkeypatch):
    make_corpus(2)
    monkeypatch.chdir(tmp_path)
    command = ["dedup", "corpus", "--method", "hash"]
    expected = CliRunner().invoke(main, command).stdout
    assert expected.count("\n") == 50
    command += ["--checkpoint", "kept"]
    assert CliRunner().invoke(main, [*command, "--scheduler", rig.address]).stdout == expected
    assert any(tmp_path.glob("kept/*/*.piece"))
    assert CliRunner().invoke(main, command).stdout == expected


def test_circuits_in_memory(rig, csv_of):
    circuits = [QuantumCircuit(2) for _ in range(3)]
    circuits[1].z(0)
    circuits[2].x(0)
    options = {"original": circuits[0]}
    assert csv_of(circuits, client=rig.client, **options) == csv_of(circuits, **options)


def test_mutants_that_were_not_written(rig, write, csv_of):
    mutants = qcanon.mutate(write(HEAD + "h q[0]; cx q[0],q[1];"), order=2, sample=50)
    assert csv_of(mutants, client=rig.client) == csv_of(mutants)


def test_stability_has_its_hash_seeds(rig, write):
    (rig.notes / "seeds").write_text("")
    mutant, original = write(HEAD + "h q[0]; x q[1]; x q[1];"), write(HEAD + "h q[0];")
    result = qcanon.stability(mutant, original=original, seeds=2, client=rig.client)
    assert result.tbe.per_seed == (1, 1)
    assert set((rig.notes / "seeds").read_text().splitlines()) == {"0 0", "1 1"}


def test_workers_remember_no_corpus_between_runs(rig, make_corpus, write, csv_of):
    corpus = make_corpus(2)
    before = csv_of(corpus, client=rig.client)
    write(HEAD + "y q[1];", "corpus/Mutated_programs/Mutants_p0/a.qasm")
    assert before != csv_of(corpus, client=rig.client) == csv_of(corpus)


def test_a_worker_that_sees_other_files_ends_the_run(rig, make_corpus, write):
    def add(done, total):
        write(HEAD, "corpus/Mutated_programs/Mutants_p0/a.qasm")

    with pytest.raises(qcanon.QcanonError, match="finds other files than the client"):
        qcanon.dedup(make_corpus(1), client=rig.client, progress=add)


def test_a_worker_with_another_version_ends_the_run(rig, make_corpus, monkeypatch):
    monkeypatch.setattr("qcanon.execution.cluster.__version__", "0.0.0")
    with pytest.raises(qcanon.QcanonError, match=r"but the client has 0\.0\.0"):
        qcanon.dedup(make_corpus(1), client=rig.client)


def test_a_shard_that_crashes_twice_ends_the_run(rig, make_corpus):
    (rig.notes / "crash").touch()
    try:
        with pytest.raises(qcanon.QcanonError, match=r"m00\.qasm: .* exited with code 9, twice"):
            qcanon.dedup(make_corpus(1), client=rig.client)
    finally:
        (rig.notes / "crash").unlink()
    assert len(rig.client.nthreads()) == 2


def test_a_scheduler_that_is_not_there(make_corpus):
    with socket.socket() as deaf, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(qcanon.QcanonError, match="cannot reach a Dask scheduler at"):
            qcanon.dedup(make_corpus(1), client=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")


def test_workers_need_no_file_of_inputs(rig, make_corpus, csv_of, write):
    corpus, inputs = make_corpus(2), write("01\n+0\n", "inputs.txt")
    options = {"inputs": inputs, "observe": 1}
    expected = csv_of(corpus, **options)
    assert expected != csv_of(corpus, observe=1)
    options["progress"] = lambda *_: inputs.unlink(missing_ok=True)
    assert csv_of(corpus, client=rig.client, **options) == expected
    assert not inputs.exists()

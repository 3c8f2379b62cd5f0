"""What the benchmarks share: one core, sampling a corpus, timing the command, and the report."""

import multiprocessing
import os
import platform
import random
import re
import resource
import subprocess
import sys
import time
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple, TypeVar

import qcanon

T = TypeVar("T")

COMMAND = (sys.executable, "-m", "qcanon")
ORIGINAL = re.compile(r"(?:.*/)?Origin_programs/([^/.][^/]*)\.qasm")
MUTANT = re.compile(r"(?:.*/)?Mutated_programs/(?:.*/)?Mutants_([^/]+)/([^/.][^/]*)\.qasm")


class Pair(NamedTuple):
    """A mutant and its original."""

    program: str
    mutant: str
    original_text: str
    mutant_text: str


def use_one_core() -> None:
    """Confines this process and its children to one thread each and, on Linux, to one core."""
    for name in ("RAYON_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ[name] = "1"
    os.environ["QISKIT_PARALLEL"] = "FALSE"
    if sys.platform == "linux":
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def in_child(function: Callable[..., T], *arguments: object) -> T:
    """Calls `function` in a new process.

    A child's peak memory starts from its parent's, so the parent of a measured run must stay small.
    """
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


@contextmanager
def files_of(corpus: Path) -> Iterator[tuple[list[str], Callable[[str], bytes]]]:
    """The names of the files in a folder or zip, and a function that reads one."""
    if zipfile.is_zipfile(corpus):
        with zipfile.ZipFile(corpus) as archive:
            yield archive.namelist(), archive.read
    else:
        names = [path.as_posix() for path in corpus.rglob("*.qasm")]
        yield names, lambda name: Path(name).read_bytes()


def sample_pairs(corpus: Path, size: int, seeds: Iterable[int]) -> tuple[int, list[list[Pair]]]:
    """The number of mutants in a folder or zip, and a uniform sample of them for each seed."""
    with files_of(corpus) as (names, read):
        return _sample(names, read, size, seeds)


def layout_of(names: list[str]) -> tuple[dict[str, str], list[re.Match[str]]]:
    """The path of each program's original, and each mutant as a match of `MUTANT`."""
    originals = {found[1]: found[0] for found in map(ORIGINAL.fullmatch, names) if found}
    mutants = [found for found in map(MUTANT.fullmatch, sorted(names)) if found]
    if not mutants or any(found[1] not in originals for found in mutants):
        sys.exit(
            "the corpus must be a folder or zip with Mutated_programs/Mutants_X/*.qasm, "
            "and Origin_programs/X.qasm for each X"
        )
    return originals, mutants


def _sample(
    names: list[str], read: Callable[[str], bytes], size: int, seeds: Iterable[int]
) -> tuple[int, list[list[Pair]]]:
    originals, mutants = layout_of(names)
    return len(mutants), [
        [
            Pair(found[1], found[2], read(originals[found[1]]).decode(), read(found[0]).decode())
            for found in random.Random(seed).sample(mutants, min(size, len(mutants)))
        ]
        for seed in seeds
    ]


def time_dedup(
    corpus: Path, level: str, method: str, output: Path, jobs: int = 1, flags: Sequence[str] = ()
) -> tuple[float, float]:
    """The seconds and peak MiB of one `qcanon dedup`, from start-up to the written results."""
    command = [*COMMAND, "dedup", str(corpus), *flags]
    command += ["-j", str(jobs), "--level", level, "--method", method, "-o", str(output)]
    log = output.with_suffix(".log")
    with log.open("wb") as file:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=file, stderr=file)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{log.read_text()}")
    return seconds, peak_mib(usage)


def peak_mib(usage: resource.struct_rusage) -> float:
    """The most memory that a process has held."""
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def machine(*packages: str) -> str:
    """The processor and the versions, for the line under a table."""
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    versions = "".join(f", {name} {version(name)}" for name in packages)
    return (
        f"One core of {model[1] if model else platform.machine()}, {platform.system()}; "
        f"Python {platform.python_version()}, qcanon {qcanon.__version__}{versions}."
    )


def against(goal: str, met: bool) -> str:
    """A goal with its result."""
    return f"{goal}: {'met' if met else 'MISSED'}"


def duration(seconds: float) -> str:
    """A time in the unit that suits it."""
    scale, unit = (1e6, "µs") if seconds < 1e-3 else (1e3, "ms") if seconds < 1 else (1, "s")
    return f"{seconds * scale:.1f} {unit}"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints a Markdown table, each row as soon as it is known."""
    print("|", " | ".join(header), "|\n" + "|---" * len(header) + "|")
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)
    print()

"""`sample`: measurements of transpiling circuits, for each arm and seed."""

from __future__ import annotations

import csv
import io
import itertools
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, TypedDict

from qcanon.errors import QcanonError
from qcanon.options import Word
from qcanon.read.files_read import FilesRead, files_read, note, recording
from qcanon.read.readers import load_qiskit
from qcanon.read.sources import Source
from qcanon.read.tables import escape
from qcanon.read.text import decode
from qcanon.results.estimates import family_of
from qcanon.results.frames import Tabular
from qcanon.results.output import atomic_write
from qcanon.studies.stochastic import measure
from qcanon.transpiler.configuration import Configuration, configurations

if TYPE_CHECKING:
    from qiskit import QuantumCircuit

    from qcanon.execution.processes import Children

DEFAULT_SEEDS = 20
_MOST_SEEDS = 1_000_000
_QASM2 = re.compile(r"^\s*OPENQASM\s+2", re.MULTILINE)


class Metric(Word):
    """What is measured of a transpilation."""

    TWO_QUBIT_GATES = "two_qubit_gates"
    DEPTH = "depth"
    SECONDS = "seconds"
    """The time that `qiskit.transpile` took, with the first call's loading of plugins."""


@dataclass(frozen=True)
class Arm:
    """One side of a comparison. What is None is taken from the arguments of `sample`."""

    name: str
    python: str | os.PathLike[str] | None = None
    """The interpreter that transpiles, which needs only Qiskit. By default, this one."""
    basis: str | None = None
    optimization_level: int | None = None
    coupling: str | os.PathLike[str] | None = None


class Sample(TypedDict):
    """One run. If it failed, its measurements are None and `detail` says why."""

    circuit: str
    arm: str
    seed: int
    value: float | None
    family: str
    two_qubit_gates: int | None
    depth: int | None
    seconds: float | None
    qiskit: str
    detail: str


@dataclass(frozen=True, repr=False)
class Samples(Tabular):
    """The rows of `sample`, by circuit, arm and seed. `risk` takes them as they are."""

    rows: tuple[Sample, ...]
    _read: FilesRead = field(default_factory=files_read, init=False, repr=False, compare=False)

    def __iter__(self) -> Iterator[Sample]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def _rows(self) -> list[dict[str, Any]]:
        return list(map(dict, self.rows))

    def __repr__(self) -> str:
        return f"<Samples: {len(self):,} rows>"

    def write(self, file: str | os.PathLike[str] | BinaryIO) -> None:
        """Writes the rows as UTF-8 CSV, to a path (atomically) or to an open binary file."""
        if isinstance(file, str | os.PathLike):
            self._read.check(file)
            with atomic_write(file) as opened:
                return self.write(opened)
        text = io.StringIO()
        writer = csv.writer(text)
        writer.writerow(Sample.__annotations__)
        for row in self.rows:
            writer.writerow(
                escape(cell) if isinstance(cell, str) else cell for cell in row.values()
            )
        file.write(text.getvalue().encode(errors="backslashreplace"))


@recording()
def sample(
    circuits: Source | Iterable[Source] | Mapping[str, Source],
    *,
    arms: Iterable[Arm] = (),
    basis: str | None = None,
    optimization_level: int | None = None,
    coupling: str | os.PathLike[str] | None = None,
    seeds: int = DEFAULT_SEEDS,
    first_seed: int = 0,
    metric: Metric | str = Metric.TWO_QUBIT_GATES,
    timeout: float | None = None,
    jobs: int | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Samples:
    """Transpiles each circuit in each arm under each seed, every time in a fresh process.

    A circuit that cannot be read, that Qiskit rejects, or whose process dies costs only its rows.

    Args:
        circuits: Paths or Qiskit circuits: one, several, or a dict of them by name.
        arms: What to compare. By default there is one arm, named `default`.
        basis: Comma-separated gates, for the arms that give none; as in `dedup`.
        optimization_level: Likewise.
        coupling: Likewise.
        seeds: How many seeds. Each is both `seed_transpiler` and `PYTHONHASHSEED`.
        first_seed: The seeds count up from this.
        metric: The measurement to copy to `value`. Every row has all three.
        timeout: The seconds after which a run's process is stopped.
        jobs: Processes at a time. By default one a core, or only one if the metric is `seconds`.
        progress: Called with the number of runs done and their total.

    Raises:
        QcanonError: If an option is out of range, or an arm's interpreter cannot import Qiskit.
    """
    # Not at the top, where every command's start-up would pay for `subprocess`.
    from qcanon.execution.processes import Children

    arms = list(arms) or [Arm("default")]
    _check(arms, seeds, metric, timeout, jobs)
    plans = {}
    for arm in arms:
        level = optimization_level if arm.optimization_level is None else arm.optimization_level
        own = configurations(arm.basis or basis, level, first_seed, arm.coupling or coupling)
        plans[arm] = None if arm.python is None else os.path.expanduser(arm.python), own[0]
    children = Children()
    for arm, (python, _) in plans.items():
        if python is not None and (fault := _ask(children, python, {}, 0, None).get("detail")):
            message = f"{fault}; the arm {arm.name} needs a Python interpreter with Qiskit"
            raise QcanonError("option", message, python)

    named = _named(circuits)
    note(source for source in named.values() if isinstance(source, str | os.PathLike))
    requests = {
        (name, arm): request
        for name, source in named.items()
        for arm, request in zip(
            arms, _requests(source, [p[1] for p in plans.values()]), strict=True
        )
    }

    def run(job: tuple[int, tuple[str, Arm]]) -> Sample:
        seed, (name, arm) = job
        reply = request = requests[name, arm]
        if "detail" not in request:
            keywords = {**request["keywords"], "seed_transpiler": seed}
            reply = _ask(children, plans[arm][0], {**request, "keywords": keywords}, seed, timeout)
        return Sample(
            circuit=name,
            arm=arm.name,
            seed=seed,
            value=reply.get(metric),
            family=family_of(name),
            two_qubit_gates=reply.get(Metric.TWO_QUBIT_GATES),
            depth=reply.get(Metric.DEPTH),
            seconds=reply.get(Metric.SECONDS),
            qiskit=reply.get("qiskit", ""),
            detail=reply.get("detail", ""),
        )

    # The arms take turns, so that a machine's drift does not pass for a change in time.
    turns = list(itertools.product(range(first_seed, first_seed + seeds), requests))
    rows: dict[tuple[int, tuple[str, Arm]], Sample] = {}
    jobs = jobs or (1 if metric == Metric.SECONDS else None)
    with closing(children.map(run, turns, jobs)) as finished:
        for position, row in finished:
            rows[turns[position]] = row
            if progress:
                progress(len(rows), len(turns))
    return Samples(tuple(rows[first_seed + n, key] for key in requests for n in range(seeds)))


def _ask(
    children: Children,
    python: str | None,
    request: dict[str, Any],
    seed: int,
    timeout: float | None,
) -> dict[str, Any]:
    """The reply of a fresh process, which no other run has warmed. A failure has a `detail`."""
    from qcanon.execution.processes import Died, Setup

    setup = Setup(measure.__file__, seed % 2**32, python, single_use=True)
    try:
        return dict(children.ask(setup, request, timeout))
    except OSError as error:
        return {"detail": f"cannot be started: {error.strerror}"}
    except Died as death:
        if death.timed_out:
            return {"detail": f"stopped after {timeout:g} s; raise --timeout"}
        cause = f"signal {-death.code}" if death.code < 0 else f"exit code {death.code}"
        return {"detail": f"the worker died with {cause}: {death.last_line}".removesuffix(": ")}


def _check(
    arms: list[Arm], seeds: int, metric: str, timeout: float | None, jobs: int | None
) -> None:
    names = [arm.name.strip() for arm in arms]
    if not all(names) or len(set(names)) < len(names):
        raise QcanonError("option", f"the arms are named {names}; give each a name of its own")
    if not 1 <= seeds <= _MOST_SEEDS:
        raise QcanonError("option", f"the number of seeds is {seeds}; give 1 to {_MOST_SEEDS}")
    if metric not in list(Metric):
        raise QcanonError("option", f"the metric is {metric!r}; give {', '.join(Metric)}")
    if timeout is not None and not 0 < timeout <= 1e6:
        raise QcanonError("option", f"the timeout is {timeout} s; give more than 0, up to 1e6")
    if jobs is not None and jobs < 1:
        raise QcanonError("option", f"the number of jobs is {jobs}; give 1 or more")


def _named(circuits: Source | Iterable[Source] | Mapping[str, Source]) -> Mapping[str, Source]:
    """A file is named by its stem, or by its path if the stem is shared."""
    if not isinstance(circuits, Mapping):
        listed: list[Any] = [circuits]
        if isinstance(circuits, Iterable) and not isinstance(circuits, str):
            listed = list(circuits)
        paths = {n: Path(one) for n, one in enumerate(listed) if isinstance(one, str | os.PathLike)}
        stems = Counter(path.stem for path in set(paths.values()))
        names = {n: path.stem if stems[path.stem] == 1 else str(path) for n, path in paths.items()}
        circuits = {names.get(n, f"circuit-{n}"): one for n, one in enumerate(listed)}
    if not circuits:
        raise QcanonError("option", "there are no circuits; give one or more")
    return circuits


def _requests(source: Source, settings: list[Configuration]) -> list[dict[str, Any]]:
    """The request for a circuit under each configuration, or the `detail` of why there is none."""
    try:
        circuit, encoded = _load(source)
    except Exception as error:
        cause = getattr(error, "strerror", None) or error
        return [{"detail": f"cannot be read: {cause}"}] * len(settings)
    return [{**encoded, "keywords": one.keywords(circuit.num_qubits)} for one in settings]


def _load(source: Source) -> tuple[QuantumCircuit, dict[str, Any]]:
    """OpenQASM 2 travels as written, since any Qiskit reads it; the rest as the oldest QPY."""
    from qiskit import qpy

    circuit: QuantumCircuit = source
    if isinstance(source, str | os.PathLike):
        content, folder = Path(source).read_bytes(), os.path.dirname(os.path.abspath(source))
        circuit = load_qiskit(content, folder)
        if _QASM2.search(text := decode(content)):
            return circuit, {"qasm": text, "folder": folder}
    file = io.BytesIO()
    qpy.dump(circuit, file, version=qpy.QPY_COMPATIBILITY_VERSION)
    return circuit, {"qpy": file.getvalue()}

"""From digests to rows: group by hash under each configuration, then join the groups."""

from __future__ import annotations

from collections.abc import Sequence

from qcanon.options import Method
from qcanon.transpiler.configuration import Configuration
from qcanon.transpiler.digest import Digest
from qcanon.transpiler.survey import Program, Survey
from qcanon.verdicts import Proof, Verdict
from qcanon.versions import qiskit_version

_NO_MATCH = {
    Method.TBE: "the transpiled texts differ, which proves nothing; use --method full",
    Method.HASH: "the transpiled circuits' hashes differ, which proves nothing; use --method full",
}

_Run = dict[int | None, Digest]


def _components(runs: Sequence[_Run]) -> dict[int | None, int]:
    """A label for each circuit, shared by those that a chain of equal hashes connects."""
    import rustworkx

    graph: rustworkx.PyGraph[int | None, None] = rustworkx.PyGraph()
    nodes = {circuit: graph.add_node(circuit) for circuit in runs[0]}
    for run in runs:
        first: dict[str, int] = {}
        graph.add_edges_from_no_data(
            [
                (first.setdefault(digest.hash, nodes[circuit]), nodes[circuit])
                for circuit, digest in run.items()
                if digest.hash
            ]
        )
    components = rustworkx.connected_components(graph)
    return {graph[node]: label for label, members in enumerate(components) for node in members}


def _failure(runs: Sequence[_Run], circuit: int | None, path: str) -> str:
    """A circuit's error, if no configuration could transpile it."""
    if any(run[circuit].hash for run in runs):
        return ""
    return f"{path}: {runs[0][circuit].error}"


def _fill(columns: dict[str, list[str]], program: Program, runs: list[_Run], no_match: str) -> None:
    labels = _components(runs)
    paired = program.original is not None
    broken = "" if program.original is None else _failure(runs, None, program.original)
    for mutant, row in enumerate(program.rows):
        if mutant not in labels:
            continue
        hashes = [run[mutant].hash for run in runs]
        cells = {"hash": next(filter(None, hashes), ""), "verdict": "", "detail": ""}
        if error := _failure(runs, mutant, columns["path"][row]) or broken:
            cells.update(verdict=Verdict.ERROR, detail=error)
        else:
            matches = paired and labels[mutant] == labels[None]
            # The table turns these labels into numbers.
            cells["class"] = "0" if matches else f"component {labels[mutant]}"
            if matches:
                same = (n for n, h in enumerate(hashes) if h and h == runs[n][None].hash)
                matched = " ".join(str(n + 1) for n in same)
                cells.update(verdict=Verdict.EQUIVALENT, proof=Proof.TRANSPILER, matched=matched)
            elif paired:
                cells.update(verdict=Verdict.UNKNOWN, detail=no_match)
                for n, run in enumerate(runs, 1):
                    if error := run[mutant].error or run[None].error:
                        cells["detail"] += f" (configuration {n} failed: {error})"
        for name, text in cells.items():
            columns[name][row] = text


def classify(
    found: Survey, method: Method, configurations: Sequence[Configuration]
) -> dict[str, list[str]]:
    """The columns of the results, with the method's hashes, classes and verdicts."""
    count = len(found.columns["path"])
    columns = {name: list(cells) for name, cells in found.columns.items()}
    columns["configuration"] = ["; ".join(map(str, configurations))] * count
    columns["qiskit"] = [qiskit_version()] * count
    for name in ("hash", "class", "proof", "matched"):
        columns[name] = [""] * count
    for program in found.programs:
        if program.digests:
            runs = [program.digests[method, configuration] for configuration in configurations]
            _fill(columns, program, runs, _NO_MATCH[method])
    return columns

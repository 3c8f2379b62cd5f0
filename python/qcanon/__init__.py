"""Find equivalent and duplicate quantum circuits.

`dedup` sorts a corpus into equivalence classes, `compare` decides one pair, and `hash` names a
circuit by its canonical form. Each takes paths or Qiskit circuits. A name's module is imported
when the name is first used, and Qiskit, NumPy and rustworkx only by the calls that need them.
"""

import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from qcanon.versions import __version__ as __version__

if TYPE_CHECKING:
    from qcanon.equivalence.canonical import (
        Node,
        canonical_bytes,
        canonical_dag,
        canonical_text,
        hash,
    )
    from qcanon.equivalence.comparison import (
        Comparison,
        Edit,
        InputWitness,
        MeasurementsWitness,
        Mismatch,
        Operation,
        OutcomeWitness,
        Place,
        Witness,
        compare,
    )
    from qcanon.equivalence.dedup import dedup
    from qcanon.equivalence.index.finding import Lookup, Lookups, Match, Presence, find
    from qcanon.equivalence.layout import Layout
    from qcanon.equivalence.passes import PassStep, check_passes
    from qcanon.errors import QcanonError, QcanonWarning
    from qcanon.mutation.generation import mutate
    from qcanon.mutation.mutants import Mutants
    from qcanon.mutation.operators import Operator
    from qcanon.options import Level, Measurements, Method
    from qcanon.reporting.assembly import report
    from qcanon.reporting.findings import Report
    from qcanon.results.table import Results, Summary, Verification
    from qcanon.source.command import test
    from qcanon.source.findings import MutationRun, SourceMutant, Status
    from qcanon.source.merging import merge_shards
    from qcanon.studies.benchmark.command import bench
    from qcanon.studies.benchmark.findings import Benchmark, Performance
    from qcanon.studies.evaluation.figures import Evaluation
    from qcanon.studies.evaluation.scoring import evaluate
    from qcanon.studies.stability import Stability, stability
    from qcanon.studies.stochastic.decision import risk
    from qcanon.studies.stochastic.findings import Risk
    from qcanon.studies.stochastic.sampling import Arm, Samples, sample
    from qcanon.suite.command import suite
    from qcanon.suite.findings import Suite
    from qcanon.suite.plans import Check, ProgramSuite, SuiteTest
    from qcanon.verdicts import Proof, Verdict

_NAMES_BY_MODULE = {
    "equivalence.canonical": "Node canonical_bytes canonical_dag canonical_text hash",
    "equivalence.comparison": (
        "Comparison Edit InputWitness MeasurementsWitness Mismatch Operation "
        "OutcomeWitness Place Witness compare"
    ),
    "equivalence.dedup": "dedup",
    "equivalence.index.finding": "Lookup Lookups Match Presence find",
    "equivalence.layout": "Layout",
    "equivalence.passes": "PassStep check_passes",
    "errors": "QcanonError QcanonWarning",
    "mutation.generation": "mutate",
    "mutation.mutants": "Mutants",
    "mutation.operators": "Operator",
    "options": "Level Measurements Method",
    "reporting.assembly": "report",
    "reporting.findings": "Report",
    "results.table": "Results Summary Verification",
    "source.command": "test",
    "source.findings": "MutationRun SourceMutant Status",
    "source.merging": "merge_shards",
    "studies.benchmark.command": "bench",
    "studies.benchmark.findings": "Benchmark Performance",
    "studies.evaluation.figures": "Evaluation",
    "studies.evaluation.scoring": "evaluate",
    "studies.stability": "Stability stability",
    "studies.stochastic.decision": "risk",
    "studies.stochastic.findings": "Risk",
    "studies.stochastic.sampling": "Arm Samples sample",
    "suite.command": "suite",
    "suite.findings": "Suite",
    "suite.plans": "Check ProgramSuite SuiteTest",
    "verdicts": "Proof Verdict",
}
_MODULES = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names.split()}


class _Package(ModuleType):
    def __getattr__(self, name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'qcanon' has no attribute {name!r}")
        value = vars(self)[name] = getattr(import_module(f"qcanon.{_MODULES[name]}"), name)
        return value

    def __setattr__(self, name: str, value: object) -> None:
        # Importing the package `qcanon.suite` must not hide the function of that name.
        if not (name in _MODULES and isinstance(value, ModuleType)):
            super().__setattr__(name, value)

    def __dir__(self) -> list[str]:
        return sorted({*vars(self), *_MODULES})


sys.modules[__name__].__class__ = _Package

__all__ = [
    "Arm",
    "Benchmark",
    "Check",
    "Comparison",
    "Edit",
    "Evaluation",
    "InputWitness",
    "Layout",
    "Level",
    "Lookup",
    "Lookups",
    "Match",
    "Measurements",
    "MeasurementsWitness",
    "Method",
    "Mismatch",
    "Mutants",
    "MutationRun",
    "Node",
    "Operation",
    "Operator",
    "OutcomeWitness",
    "PassStep",
    "Performance",
    "Place",
    "Presence",
    "ProgramSuite",
    "Proof",
    "QcanonError",
    "QcanonWarning",
    "Report",
    "Results",
    "Risk",
    "Samples",
    "SourceMutant",
    "Stability",
    "Status",
    "Suite",
    "SuiteTest",
    "Summary",
    "Verdict",
    "Verification",
    "Witness",
    "bench",
    "canonical_bytes",
    "canonical_dag",
    "canonical_text",
    "check_passes",
    "compare",
    "dedup",
    "evaluate",
    "find",
    "hash",
    "merge_shards",
    "mutate",
    "report",
    "risk",
    "sample",
    "stability",
    "suite",
    "test",
]

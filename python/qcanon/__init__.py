"""Find equivalent and duplicate quantum circuits.

`dedup` sorts a corpus into equivalence classes, `compare` decides one pair, and `hash` names a
circuit by its canonical form. Each takes paths or Qiskit circuits. Qiskit, NumPy and rustworkx
are imported only by the calls that need them.
"""

from qcanon.equivalence.canonical import Node, canonical_bytes, canonical_dag, canonical_text, hash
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
from qcanon.equivalence.layout import Layout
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
from qcanon.versions import __version__ as __version__

__all__ = [
    "Arm",
    "Check",
    "Comparison",
    "Edit",
    "Evaluation",
    "InputWitness",
    "Layout",
    "Level",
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
    "Place",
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
    "canonical_bytes",
    "canonical_dag",
    "canonical_text",
    "compare",
    "dedup",
    "evaluate",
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

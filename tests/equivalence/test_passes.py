"""`check_passes` follows a pass manager through its layouts, and names the pass at fault."""

import math
import re
from pathlib import Path

import pytest
from qiskit import QuantumCircuit
from qiskit.synthesis import synth_qft_full
from qiskit.transpiler import (
    CouplingMap,
    PassManager,
    TransformationPass,
    generate_preset_pass_manager,
)
from qiskit.transpiler.passes import RemoveIdentityEquivalent

import qcanon

DEVICE = {"coupling_map": CouplingMap.from_grid(2, 4), "basis_gates": ["cx", "rz", "sx", "x"]}


class DropOne(TransformationPass):
    def run(self, dag):
        dag.remove_op_node(dag.two_qubit_ops()[7])
        return dag


class Nudge(TransformationPass):
    def run(self, dag):
        node = dag.named_nodes("rz")[0]
        dag.substitute_node(node, node.op.base_class(node.op.params[0] + 1e-11))
        return dag


def at_fault(steps):
    return [step.name for step in steps if step.verdict != "equivalent"]


def test_the_example_in_the_docs():
    page = (Path(__file__).parents[2] / "docs/compilers.md").read_text("utf-8")
    names = {}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names)
    names["test_passes"]()


@pytest.mark.parametrize(
    ("level", "methods"),
    [
        (0, {}),
        (1, {"layout_method": "dense", "routing_method": "basic"}),
        (2, {}),
        (3, {"layout_method": "trivial"}),
    ],
)
def test_layout_and_routing_are_sound(level, methods):
    manager = generate_preset_pass_manager(level, seed_transpiler=1, **DEVICE, **methods)
    steps = qcanon.check_passes(manager, synth_qft_full(6), tolerance=1e-6)
    assert at_fault(steps) == []
    assert {"BasicSwap", "SabreLayout", "SabreSwap"} & {step.name for step in steps}


@pytest.mark.parametrize("stage", ["pre_init", "post_layout", "post_routing", "post_optimization"])
def test_a_pass_that_drops_a_gate_is_named(stage):
    manager = generate_preset_pass_manager(1, seed_transpiler=1, **DEVICE)
    setattr(manager, stage, PassManager([DropOne()]))
    assert at_fault(qcanon.check_passes(manager, synth_qft_full(6))) == ["DropOne"]


def test_small_changes_are_named_with_their_distance():
    circuit = QuantumCircuit(2)
    circuit.rz(0.3, 0)
    circuit.rzz(1e-4, 0, 1)
    manager = PassManager([Nudge(), RemoveIdentityEquivalent(approximation_degree=0.999)])
    nudged, dropped = qcanon.check_passes(manager, circuit, tolerance=1e-12)
    assert (nudged.name, nudged.verdict, dropped.verdict) == ("Nudge", "distinct", "distinct")
    assert dropped.distance == pytest.approx(2 * math.sin(1e-4 / 4))
    assert str(dropped).startswith("RemoveIdentityEquivalent: distinct at level unitary")


def test_options_are_checked_although_no_pass_runs():
    assert qcanon.check_passes(PassManager(), QuantumCircuit(1)) == []
    with pytest.raises(qcanon.QcanonError, match="unknown level"):
        qcanon.check_passes(PassManager(), QuantumCircuit(1), level="exact")

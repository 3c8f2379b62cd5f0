"""What one gate means, as operations on its own qubits 0, 1, ….

A gate means its matrix if it has one, and otherwise its definition. The definition is preferred
wherever it is exact, since it is what the circuit will contain once it is transpiled.
"""

from __future__ import annotations

import cmath
from collections.abc import Callable
from typing import Any

import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit import (
    AnnotatedOperation,
    ControlledGate,
    ControlModifier,
    InverseModifier,
    library,
)
from qiskit.quantum_info import Clifford, Operator, SparsePauliOp
from scipy.linalg import expm

from qcanon.errors import QcanonError
from qcanon.read.from_qiskit import evolution, modifiers, synthesis
from qcanon.read.from_qiskit.labels import Describer, labelled
from qcanon.read.from_qiskit.library import (
    CONTROLLED_X,
    NAMES,
    STANDARD,
    Matrix,
    evolve,
    gives_matrix,
    matrix_of,
)
from qcanon.read.from_qiskit.ops import OPAQUE, Op, check_count, opaque, permuted, phase, placed
from qcanon.read.from_qiskit.parameters import formula_of, is_unbound

# The widest matrix that is built or decomposed. It takes about 160,000 gates.
_MATRIX_QUBITS = 8
# The widest controlled gate whose definition is checked against its base gate.
_CONTROL_QUBITS = 7
# Distances, in operator norm. Within the first, two matrices differ by arithmetic alone; past
# the second, by more than any of Qiskit's approximations.
_EXACT = 2e-13
_UNRELATED = 1e-2

_STANDARD_CLASSES = set(STANDARD.values())
_MULTIPLEXED_ROTATIONS = (
    library.UCPauliRotGate,
    library.UCRXGate,
    library.UCRYGate,
    library.UCRZGate,
)
_EXACTLY_DEFINED = {*_STANDARD_CLASSES, library.QFTGate, library.MCXGate, library.PauliGate}


def _angle(value: Any) -> float:
    number = complex(value)
    if number.imag or not cmath.isfinite(number):
        raise QcanonError("invalid", f"a gate has the angle {value}; give it a finite, real one")
    return number.real


def global_phase(value: Any) -> list[Op]:
    """A global phase, bound or not."""
    if is_unbound(value):
        return [Op(OPAQUE, (), unlabelled=("qiskit.phase({})", value))]
    return phase(_angle(value))


def _known(ops: list[Op]) -> bool:
    return all(op.is_known_unitary for op in ops)


def _rephased(ops: list[Op], actual: Matrix, wanted: Matrix) -> list[Op] | None:
    """`ops`, if their `actual` matrix differs from the `wanted` one only by a global phase."""
    angle = cmath.phase(np.vdot(actual, wanted))
    error = np.linalg.norm(actual * cmath.exp(1j * angle) - wanted, 2)
    return ops + phase(angle) if error <= _EXACT else None


class Gates:
    """Expands gates. `expand` turns a definition into operations."""

    def __init__(self, expand: Callable[[QuantumCircuit], list[Op]]) -> None:
        self._expand = expand
        # Keyed by `id`. Each entry holds its gate, so that no other object gets that `id`.
        self._seen: dict[int, tuple[Any, list[Op]]] = {}
        self._wide_xs: dict[int, list[Op]] = {}

    def ops(self, gate: Any) -> list[Op]:
        """The operations of a gate, or of any instruction that has no classical bits."""
        kind = getattr(gate, "base_class", type(gate))
        if kind in NAMES:
            return self._library(gate, NAMES[kind])
        if id(gate) not in self._seen:
            self._seen[id(gate)] = gate, self._other(gate, kind)
        return self._seen[id(gate)][1]

    def _library(self, gate: Any, name: str) -> list[Op]:
        qubits = tuple(range(gate.num_qubits))
        if any(map(is_unbound, gate.params)):
            formulas = list(map(formula_of, gate.params))
            op = Op(OPAQUE, qubits, unlabelled=(f"qiskit.{name}{{}}", tuple(gate.params)))
            ops = [labelled(op) if None in formulas else op._replace(detail=(name, formulas))]
        else:
            ops = [Op(name, qubits, tuple(map(_angle, gate.params)))]
        if isinstance(gate, ControlledGate):
            return modifiers.on_state(ops, qubits[: gate.num_ctrl_qubits], gate.ctrl_state)
        return ops

    def _other(self, gate: Any, kind: type) -> list[Op]:
        if kind is library.GlobalPhaseGate:
            return global_phase(gate.params[0])
        if kind is library.MCXGate and gate.num_ctrl_qubits < len(CONTROLLED_X):
            return self._library(gate, CONTROLLED_X[gate.num_ctrl_qubits])
        if kind is library.PermutationGate:
            return permuted([int(source) for source in gate.pattern])
        if kind is library.DiagonalGate:
            return synthesis.diagonal(np.angle(np.array(gate.params, dtype=np.complex128)))
        if kind is library.UnitaryGate:
            if gate.num_qubits > _MATRIX_QUBITS:
                return [opaque(Describer().operation(gate), range(gate.num_qubits))]
            return synthesis.decompose(gate.to_matrix())
        if kind is library.PauliEvolutionGate:
            return self._evolution(gate)
        if kind is library.StatePreparation:
            return self._preparation(gate)
        if kind is library.Isometry:
            return self._isometry(gate)
        if kind is library.UCGate:
            return self._checked(gate, _multiplexer(gate))
        if kind in _MULTIPLEXED_ROTATIONS and not any(map(is_unbound, gate.params)):
            return self._checked(gate, _multiplexed_rotation(gate))
        if kind is AnnotatedOperation:
            return self._annotated(gate)
        if kind is ControlledGate:
            return self._controlled(gate)
        if kind in _STANDARD_CLASSES and gate.params:
            # Qiskit keeps a definition once made, even when the angles are then changed.
            return self._defined(kind(*gate.params), kind)
        return self._defined(gate, kind)

    def _definition(self, gate: Any) -> list[Op] | None:
        if isinstance(gate, Clifford):
            return self._expand(gate.to_circuit())
        if getattr(gate, "definition", None) is None:
            return None
        if gate.definition.num_qubits != gate.num_qubits:
            message = f"'{gate.name}' and its definition have different numbers of qubits"
            raise QcanonError("invalid", message)
        return self._expand(gate.definition)

    def _defined(self, gate: Any, kind: type) -> list[Op]:
        qubits = gate.num_qubits
        unbound = any(map(is_unbound, getattr(gate, "params", ())))
        if unbound and kind is library.HamiltonianGate:
            return [opaque(Describer().operation(gate), range(qubits))]
        ops = self._definition(gate)
        has_matrix = not unbound and kind not in _EXACTLY_DEFINED and gives_matrix(gate)
        if has_matrix and qubits <= _MATRIX_QUBITS:
            matrix = np.asarray(gate.to_matrix(), dtype=np.complex128)
            if matrix.shape != (1 << qubits, 1 << qubits):
                raise QcanonError("invalid", f"the matrix of '{gate.name}' does not fit its qubits")
            if ops is not None and _known(ops):
                exact = _rephased(ops, matrix_of(ops, qubits), matrix)
                if exact is not None:
                    return exact
            return synthesis.decompose(matrix)
        if ops is not None:
            return ops
        if has_matrix:
            message = (
                f"'{gate.name}' is a matrix on over {_MATRIX_QUBITS} qubits; define it by gates"
            )
            raise QcanonError("limit", message)
        return [opaque(Describer().operation(gate), range(qubits))]

    def _wide_x(self, controls: int) -> list[Op]:
        if controls not in self._wide_xs:
            self._wide_xs[controls] = self.ops(library.MCXGate(controls))
        return self._wide_xs[controls]

    def _control(self, ops: list[Op], qubits: int, count: int, state: int) -> list[Op]:
        controls = tuple(range(count))
        shifted = placed(ops, range(count, count + qubits))
        closed = modifiers.controlled(shifted, controls, self._wide_x)
        return modifiers.on_state(closed, controls, state)

    def _controlled(self, gate: Any) -> list[Op]:
        """The result of `Gate.control`, whose definition may come from approximate synthesis."""
        base, count, qubits = gate.base_gate, gate.num_ctrl_qubits, gate.num_qubits
        defined = self._definition(gate)
        if base is None or count + base.num_qubits != qubits:
            if defined is None:
                raise QcanonError("invalid", f"'{gate.name}' has no definition; give it one")
            return defined
        if base.base_class is library.UGate and len(base.params) == 4:
            # Controlling a `cu` leaves its phase as a fourth parameter of the base `u`.
            inner = self.ops(library.UGate(*base.params[:3])) + global_phase(base.params[3])
        else:
            inner = self.ops(base)
        if defined is not None and not _known(inner):
            # Binding parameters reaches the definition, but not always that of the base gate.
            if not _holds_synthesis(base):
                return defined
            parts = [count, gate.ctrl_state, gate.params, inner, defined]
            return [opaque(f"qiskit.control{Describer().value(parts)}", range(qubits))]
        own = self._control(inner, base.num_qubits, count, gate.ctrl_state)
        if defined is None or qubits > _CONTROL_QUBITS or not _known(defined):
            return own
        error = np.linalg.norm(matrix_of(defined, qubits) - matrix_of(own, qubits), 2)
        return own if _EXACT < error < _UNRELATED else defined

    def _annotated(self, gate: Any) -> list[Op]:
        ops, qubits = self.ops(gate.base_op), gate.base_op.num_qubits
        for modifier in gate.modifiers:
            if isinstance(modifier, InverseModifier):
                ops = modifiers.inverse(ops)
            elif isinstance(modifier, ControlModifier):
                ops = self._control(ops, qubits, modifier.num_ctrl_qubits, modifier.ctrl_state)
                qubits += modifier.num_ctrl_qubits
            else:
                ops = _power(ops, qubits, modifier.power)
        return ops

    def _evolution(self, gate: Any) -> list[Op]:
        by_matrix, is_bound = evolution.is_by_matrix(gate), not is_unbound(gate.time)
        if not (by_matrix or (is_bound and evolution.is_exact_product(gate))):
            return self._expand(evolution.synthesised(gate))
        terms = evolution.pauli_terms(gate)
        if is_bound and (not by_matrix or evolution.all_commute(terms)):
            time = _angle(gate.time)
            return [
                op
                for paulis, qubits, weight in terms
                for op in synthesis.pauli_rotation(paulis, qubits, 2 * time * weight.real)
            ]
        if is_bound and gate.num_qubits <= _MATRIX_QUBITS:
            energy = SparsePauliOp.from_sparse_list(terms, gate.num_qubits).to_matrix()
            return synthesis.decompose(expm(-1j * _angle(gate.time) * energy))
        label = f"qiskit.evolution{Describer().value([gate.time, terms])}"
        return [opaque(label, range(gate.num_qubits))]

    def _preparation(self, gate: Any) -> list[Op]:
        """Qiskit's isometry, with its first column corrected where it misses the amplitudes."""
        if gate._inverse:
            return modifiers.inverse(self.ops(gate.inverse()))
        ops = self._expand(gate.definition)
        if gate._from_label or gate._from_int:
            return ops
        state = np.array(gate.params, dtype=np.complex128)[:, None]
        state /= np.linalg.norm(state)
        if (exact := _with_columns(ops, state, gate.num_qubits <= _MATRIX_QUBITS)) is not None:
            return exact
        return [opaque(f"qiskit.prepare({Describer().value(state)})", range(gate.num_qubits))]

    def _isometry(self, gate: Any) -> list[Op]:
        """Qiskit's circuit, whose multiplexers merge blocks that are nearly equal, corrected."""
        data, qubits = np.array(gate.iso_data, dtype=np.complex128), gate.num_qubits
        columns = np.pad(data, ((0, (1 << qubits) - len(data)), (0, 0)))
        correctable = qubits <= _MATRIX_QUBITS and not gate.num_ancillas_dirty
        if (
            exact := _with_columns(self._expand(gate.definition), columns, correctable)
        ) is not None:
            return exact
        parts = [data, gate.num_ancillas_zero, gate.num_ancillas_dirty, gate._epsilon]
        return [opaque(f"qiskit.isometry{Describer().value(parts)}", range(qubits))]

    def _checked(self, gate: Any, own: list[Op]) -> list[Op]:
        """The gate's definition if it checks out as equal to `own`, and otherwise `own`."""
        if (qubits := gate.num_qubits) > _CONTROL_QUBITS:
            return own
        ops = self._expand(gate.definition)
        exact = _rephased(ops, matrix_of(ops, qubits), matrix_of(own, qubits))
        return own if exact is None else exact


def _with_columns(ops: list[Op], columns: Matrix, correctable: bool) -> list[Op] | None:
    """`ops` if these are its matrix's first columns; else, if allowed, a corrected unitary."""
    rows, count = columns.shape
    actual = evolve(ops, np.eye(rows, count, dtype=np.complex128))
    if (exact := _rephased(ops, actual, columns)) is not None or not correctable:
        return exact
    others = matrix_of(ops, rows.bit_length() - 1)[:, count:]
    orthogonal, triangle = np.linalg.qr(np.hstack([columns, others]))
    return synthesis.decompose(orthogonal * np.exp(1j * np.angle(np.diag(triangle))))


def _multiplexer(gate: Any) -> list[Op]:
    """A `UCGate` by its blocks. Those that its constructor merged are gone from it for good."""
    simplified, kept = gate.simp_contr
    qubits = gate.num_qubits
    controls = sorted(qubits - k for k in kept) if simplified else list(range(1, qubits))
    ops = synthesis.multiplexer(
        [np.asarray(block, np.complex128) for block in gate.params], controls
    )
    if gate.up_to_diagonal and controls:
        # The gate is D†U, for the diagonal D that Qiskit's decomposition leaves over.
        left_over = np.angle(np.array(gate._dec_ucg()[1], dtype=np.complex128))
        ops += placed(synthesis.diagonal(-left_over), [0, *controls])
    return ops


def _multiplexed_rotation(gate: Any) -> list[Op]:
    """A `UCPauliRotGate` by its angles, of which Qiskit drops the smallest."""
    angles = np.array([_angle(angle) for angle in gate.params])
    name = "ry" if gate.rot_axes == "Y" else "rz"
    turn = [Op("h", (0,))] if gate.rot_axes == "X" else []
    return turn + synthesis.multiplexed(name, angles, range(1, gate.num_qubits), 0) + turn


def _holds_synthesis(gate: Any) -> bool:
    """Whether Qiskit may approximate the gate, or a part of it, when it expands it."""
    if getattr(gate, "base_class", None) in _EXACTLY_DEFINED:
        return False
    if gives_matrix(gate) or isinstance(gate, library.StatePreparation | AnnotatedOperation):
        return True
    parts = [step.operation for step in gate.definition.data] if gate.definition else []
    if isinstance(gate, ControlledGate):
        parts.append(gate.base_gate)
    return any(_holds_synthesis(part) for part in parts if part is not None)


def _power(ops: list[Op], qubits: int, power: Any) -> list[Op]:
    if not is_unbound(power):
        power = _angle(power)
        if power.is_integer():
            check_count(len(ops) * abs(int(power)))
            return (ops if power > 0 else modifiers.inverse(ops)) * abs(int(power)) if ops else []
        if qubits <= _MATRIX_QUBITS and _known(ops):
            return synthesis.decompose(Operator(matrix_of(ops, qubits)).power(power).data)
    return [opaque(f"qiskit.power{Describer().value([power, ops])}", range(qubits))]

//! Drops what does nothing to the state that reaches it, starting from |0…0⟩.
//!
//! Each qubit's Bloch vector is followed for as long as the qubit has a pure state of its own. Where that is an
//! eigenstate of the only Pauli letter that a gate has on it, the letter is replaced by its eigenvalue:
//! exp(−iθ·A⊗B/2)(|a⟩⊗|ψ⟩) = |a⟩ ⊗ exp(−iθ·aB/2)|ψ⟩. So a control on |0⟩ removes a gate, and one on |1⟩
//! removes itself.

use smallvec::SmallVec;

use crate::circuit::{Angle, Gate, GateOp, Op, PauliRotation, Qubit};
use crate::interrupt;
use crate::pauli::{ErrorBudget, Step, ones};

/// The coordinates along X, Z and Y, so that a Pauli letter less one is an index.
#[derive(Clone, Copy)]
struct Bloch {
    vector: [f64; 3],
    /// A bound on the rounding in `vector`, which is booked when something is concluded from it.
    drift: f64,
}

const ZERO_STATE: Bloch = Bloch { vector: [0.0, 1.0, 0.0], drift: 0.0 };
const DRIFT_PER_ROTATION: f64 = 4.0 * f64::EPSILON;

impl Bloch {
    fn rotate(&mut self, letter: u8, angle: Angle) {
        let (from, to) = [(2, 1), (0, 2), (1, 0)][usize::from(letter - 1)];
        let (sin, cos) = match angle.split_quarters() {
            (quarters, Angle::ZERO) => {
                [(0.0, 1.0), (1.0, 0.0), (0.0, -1.0), (-1.0, 0.0)][usize::from(quarters)]
            }
            _ => {
                self.drift += DRIFT_PER_ROTATION;
                libm::sincos(angle.radians())
            }
        };
        let (u, v) = (self.vector[from], self.vector[to]);
        (self.vector[from], self.vector[to]) = (cos * u - sin * v, sin * u + cos * v);
    }

    /// Whether the two differ only by noise, which is then booked.
    fn matches(&self, other: &Self, budget: &mut ErrorBudget) -> bool {
        let gap: f64 = self.vector.iter().zip(other.vector).map(|(a, b)| (a - b).abs()).sum();
        gap <= budget.noise && budget.spend(2.0 * (gap + self.drift + other.drift))
    }

    /// If this is an eigenstate of `letter`, whether the eigenvalue is −1.
    #[inline]
    fn eigenvalue(&mut self, letter: u8, budget: &mut ErrorBudget) -> Option<bool> {
        let axis = usize::from(letter - 1);
        if self.vector[axis].abs() < 0.5 {
            return None;
        }
        let mut pole = Self { vector: [0.0; 3], drift: 0.0 };
        pole.vector[axis] = self.vector[axis].signum();
        self.matches(&pole, budget).then(|| {
            *self = pole;
            pole.vector[axis] < 0.0
        })
    }
}

pub struct Tracker<'a> {
    states: Vec<Option<Bloch>>,
    steps: Vec<Step<'a>>,
    rotations: SmallVec<[PauliRotation; 32]>,
    budget: ErrorBudget,
}

/// Steps that do the same as `ops` where the qubits that are clean start in |0⟩, up to global phase and `budget`'s
/// allowance.
pub fn drop_idle<'a>(
    is_clean: impl ExactSizeIterator<Item = bool>,
    ops: &[&'a Op],
    budget: &mut ErrorBudget,
) -> Vec<Step<'a>> {
    let mut tracker = Tracker::new(is_clean, ops.len(), *budget);
    for (index, &op) in ops.iter().enumerate() {
        interrupt::poll();
        if index.is_power_of_two() && tracker.states.iter().all(Option::is_none) {
            tracker.steps.extend(ops[index..].iter().copied().map(Step::Op));
            break;
        }
        tracker.push(op);
    }
    *budget = tracker.budget;
    tracker.steps
}

impl<'a> Tracker<'a> {
    pub fn new(is_clean: impl ExactSizeIterator<Item = bool>, capacity: usize, budget: ErrorBudget) -> Self {
        let steps = Vec::with_capacity(capacity + is_clean.len());
        let states = is_clean.map(|is_clean| is_clean.then_some(ZERO_STATE)).collect();
        Self { states, steps, rotations: SmallVec::new(), budget }
    }

    /// Whether a qubit's state is still known. Once it is not, it never is again.
    #[inline]
    pub fn follows(&self, qubit: Qubit) -> bool {
        self.states[usize::from(qubit)].is_some()
    }

    /// How many steps it has emitted.
    pub fn length(&self) -> usize {
        self.steps.len()
    }

    /// The distance that its approximations have cost.
    pub fn spent(&self) -> f64 {
        self.budget.spent
    }

    #[inline]
    pub fn push(&mut self, op: &'a Op) {
        if !op.qubits().iter().any(|qubit| self.follows(*qubit)) {
            self.steps.push(Step::Op(op));
        } else if !op.as_gate().is_some_and(|gate| self.simplify(gate)) && !self.is_always_idle(op) {
            op.qubits().iter().for_each(|qubit| self.states[usize::from(*qubit)] = None);
            self.steps.push(Step::Op(op));
        }
    }

    /// Emits what `gate` comes to, or returns false if nothing is gained over the gate itself.
    fn simplify(&mut self, gate: &'a GateOp) -> bool {
        if self.is_plainly_idle(gate) {
            return true;
        }
        self.rotations.clear();
        gate.for_each_rotation(|rotation| self.rotations.push(rotation));
        if let [qubit] = gate.qubits() {
            self.single_qubit(gate, usize::from(*qubit));
            return true;
        }
        let mut changed = self.rotations.is_empty();
        while (0..gate.qubits().len()).any(|operand| self.substitute(gate, operand)) {
            changed = true;
        }
        if changed {
            self.emit(gate);
        }
        changed
    }

    /// Whether it is a gate with parameters that does nothing here, whatever their values.
    fn is_always_idle(&mut self, op: &Op) -> bool {
        let Op::Symbolic(gate) = op else { return false };
        self.is_plainly_idle(&gate.with_angles(|_| 0.0))
            || gate.rotations().all(|(rotation, _)| {
                ones(rotation.support().into()).all(|operand| {
                    let state = self.states[usize::from(gate.qubits[operand])].as_mut();
                    state
                        .and_then(|state| state.eigenvalue(rotation.letter(operand), &mut self.budget))
                        .is_some()
                })
            })
    }

    /// A control on |0⟩, or a controlled swap of two equal states.
    fn is_plainly_idle(&mut self, gate: &GateOp) -> bool {
        let state = |operand: usize| self.states[usize::from(gate.operands[operand])].as_ref();
        let symmetric = matches!(gate.gate, Gate::Cp | Gate::Cu1 | Gate::Cz);
        let controls = gate.gate.record().controls + usize::from(symmetric);
        (0..controls)
            .filter_map(state)
            .any(|control| control.vector == ZERO_STATE.vector && control.drift == 0.0)
            || (gate.gate == Gate::Cswap
                && state(1).zip(state(2)).is_some_and(|(a, b)| a.matches(b, &mut self.budget)))
    }

    /// Emits a one-qubit gate, unless as a whole it leaves the state where it was.
    fn single_qubit(&mut self, gate: &'a GateOp, qubit: usize) {
        let (before, length) = (self.states[qubit], self.steps.len());
        self.emit(gate);
        if self.steps.len() > length + 1
            && before
                .zip(self.states[qubit])
                .is_some_and(|(before, after)| before.matches(&after, &mut self.budget))
        {
            self.steps.truncate(length);
            self.states[qubit] = before;
        }
    }

    /// Replaces an operand's letter by its eigenvalue, if it has just one letter and is in an eigenstate of it.
    fn substitute(&mut self, gate: &GateOp, operand: usize) -> bool {
        let Some(state) = &mut self.states[usize::from(gate.operands[operand])] else { return false };
        let mut letters =
            self.rotations.iter().map(|rotation| rotation.letter(operand)).filter(|letter| *letter != 0);
        let Some(letter) = letters.next().filter(|first| letters.all(|letter| letter == *first)) else {
            return false;
        };
        let Some(negative) = state.eigenvalue(letter, &mut self.budget) else { return false };
        let mut kept = 0;
        for index in 0..self.rotations.len() {
            let PauliRotation { x, z, angle } = self.rotations[index];
            let angle = angle.signed(negative && (x | z) >> operand & 1 == 1);
            let rotation = PauliRotation { x: x & !(1 << operand), z: z & !(1 << operand), angle };
            let mut reachable = (self.rotations[..kept].iter_mut().rev())
                .take_while(|earlier| earlier.angle == Angle::ZERO || earlier.commutes_with(rotation));
            if let Some(earlier) =
                reachable.find(|earlier| (earlier.x, earlier.z) == (rotation.x, rotation.z))
            {
                earlier.angle = earlier.angle + angle;
            } else {
                self.rotations[kept] = rotation;
                kept += 1;
            }
        }
        self.rotations.truncate(kept);
        self.rotations.retain(|rotation| rotation.support() != 0 && rotation.angle != Angle::ZERO);
        true
    }

    fn emit(&mut self, gate: &'a GateOp) {
        for &rotation in &self.rotations {
            let alone = rotation.support().is_power_of_two();
            let mut idle = false;
            for operand in ones(rotation.support().into()) {
                match &mut self.states[usize::from(gate.operands[operand])] {
                    Some(state) if alone => {
                        idle = state.eigenvalue(rotation.letter(operand), &mut self.budget).is_some();
                        if !idle {
                            state.rotate(rotation.letter(operand), rotation.angle);
                        }
                    }
                    state => *state = None,
                }
            }
            if !idle {
                self.steps.push(Step::Rotation(rotation, &gate.operands));
            }
        }
    }
}

//! Folds a circuit into a word of small Pauli rotations that is followed by one Clifford operator.
//!
//! Whole quarter turns go into the frame. What is left of a rotation joins the last one about the same axis if
//! all between commute with it, and otherwise goes on the end. The part of an angle that depends on parameters is a
//! rotation of its own, which joins others of its kind in the same way.

use foldhash::{HashMap, HashMapExt};

use super::ErrorBudget;
use super::blockers::Blockers;
use super::{Frame, Pauli, Phased};
use crate::circuit::{Angle, Bit, Formula, Gate, GateOp, Op, Operands, PauliRotation, Symbolic};
use crate::interrupt;

/// What a fold is given: an operation, or one Pauli rotation of a gate.
#[derive(Clone, Copy)]
pub enum Step<'a> {
    Op(&'a Op),
    Rotation(PauliRotation, &'a Operands),
}

/// exp(−iθP/2), with θ in (−π/4, π/4] up to sign.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rotation<P> {
    /// P.
    pub axis: P,
    /// θ.
    pub angle: Angle,
}

/// An operation that is not a unitary gate of the library.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Node<P> {
    /// What it is.
    pub label: String,
    /// What X and Z of each of its qubits have become. Whatever commutes with these commutes with it.
    pub wires: Vec<Phased<P>>,
    /// The classical bits that it uses.
    pub bits: Vec<Bit>,
}

/// One letter of a word.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Item<P> {
    /// A rotation.
    Rotation(Rotation<P>),
    /// A rotation about an axis by a formula, which is given as text.
    Symbolic(Box<(P, String)>),
    /// Anything else.
    Node(Box<Node<P>>),
}

impl<P: Pauli> Item<P> {
    /// The Paulis that something must commute with to pass it.
    #[inline]
    pub fn axes(&self) -> impl Iterator<Item = &P> {
        let count = if let Self::Node(node) = self { node.wires.len() } else { 1 };
        (0..count).map(move |k| match self {
            Self::Rotation(rotation) => &rotation.axis,
            Self::Symbolic(rotation) => &rotation.0,
            Self::Node(node) => &node.wires[k].pauli,
        })
    }

    /// Its axis, if it is a rotation of either kind.
    #[inline]
    pub fn axis(&self) -> Option<&P> {
        match self {
            Self::Rotation(rotation) => Some(&rotation.axis),
            Self::Symbolic(rotation) => Some(&rotation.0),
            Self::Node(_) => None,
        }
    }

    /// The classical bits that it uses.
    pub fn bits(&self) -> &[Bit] {
        if let Self::Node(node) = self { &node.bits } else { &[] }
    }

    /// Changes each Pauli in a way that keeps its sign.
    #[inline]
    pub fn map_axes(&mut self, change: impl Fn(&P) -> P) {
        match self {
            Self::Rotation(rotation) => rotation.axis = change(&rotation.axis),
            Self::Symbolic(rotation) => rotation.0 = change(&rotation.0),
            Self::Node(node) => node.wires.iter_mut().for_each(|wire| wire.pauli = change(&wire.pauli)),
        }
    }
}

/// What stands at one position of the word. An angle of zero is a gap.
#[derive(Clone, Copy, Default)]
struct Slot {
    angle: Angle,
    /// The position of the previous rotation about the same axis, or 0.
    earlier: u32,
}

/// A circuit as a word, followed by a Clifford operator.
pub struct Folded<P> {
    /// The word, first item first.
    pub items: Vec<Item<P>>,
    pub frame: Frame<P>,
    /// The distance from the circuit that snapping angles has cost.
    pub moved: f64,
}

/// A word being built.
#[derive(Clone)]
pub struct Fold<P> {
    frame: Frame<P>,
    axes: Blockers<P>,
    slots: Vec<Slot>,
    last_about: HashMap<P, u32>,
    nodes: Vec<(u32, Node<P>)>,
    /// For each axis, the position and the angle of each rotation by a formula.
    formulas: HashMap<P, Vec<(u32, Formula)>>,
    budget: ErrorBudget,
}

impl<P: Pauli> Fold<P> {
    /// An empty word before `frame`, with room for about `capacity` rotations.
    pub fn new(frame: Frame<P>, capacity: usize, budget: ErrorBudget) -> Self {
        let mut slots = Vec::with_capacity(capacity + 1);
        slots.push(Slot::default());
        let (axes, last_about) =
            (Blockers::new(frame.rows.len(), capacity), HashMap::with_capacity(capacity.min(512)));
        Self { frame, axes, slots, last_about, nodes: Vec::new(), formulas: HashMap::new(), budget }
    }

    /// A copy, with room for about `capacity` more rotations.
    pub fn resumed(&self, capacity: usize) -> Self {
        let mut slots = Vec::with_capacity(self.slots.len() + capacity);
        slots.extend_from_slice(&self.slots);
        Self {
            frame: self.frame.clone(),
            axes: self.axes.with_room(capacity),
            slots,
            last_about: self.last_about.clone(),
            nodes: self.nodes.clone(),
            formulas: self.formulas.clone(),
            budget: self.budget,
        }
    }

    /// Appends a step, or its inverse. A node or a formula stands for itself either way.
    #[inline]
    pub fn push(&mut self, step: Step, inverted: bool) {
        interrupt::poll();
        match step {
            Step::Rotation(rotation, operands) => {
                self.push_rotation(if inverted { rotation.inverse() } else { rotation }, operands)
            }
            Step::Op(Op::Gate(gate)) => {
                if !self.frame.shortcut(gate) {
                    self.gate(&if inverted { gate.inverse() } else { *gate });
                    match gate.gate {
                        Gate::C3x | Gate::C3sqrtx => self.unwind(GateOp { gate: Gate::C3x, ..*gate }),
                        Gate::C4x => self.unwind(*gate),
                        _ => {}
                    }
                }
            }
            Step::Op(Op::Symbolic(gate)) => self.symbolic(gate, inverted),
            Step::Op(op) => self.node(op),
        }
    }

    #[inline]
    fn gate(&mut self, gate: &GateOp) {
        gate.for_each_rotation(|rotation| self.push_rotation(rotation, &gate.operands));
    }

    /// On four or more qubits, the rotations of a controlled X do not cancel against themselves although X·X = 1.
    /// So that identity is added whenever it shortens the rotation about all the gate's qubits.
    fn unwind(&mut self, not: GateOp) {
        let mut widest = PauliRotation::default();
        not.for_each_rotation(|rotation| {
            widest = std::cmp::max_by_key(widest, rotation, |rotation| rotation.support())
        });
        let image = self.frame.pull_back(widest, &not.operands);
        let step = widest.angle.signed(image.is_negative()).units();
        let held =
            self.last_about.get(&image.pauli).map_or(0, |last| self.slots[*last as usize].angle.units());
        if held > step.abs() || held <= -step.abs() {
            let shortening = if (held > 0) == (step > 0) { not.inverse() } else { not };
            (0..2).for_each(|_| self.gate(&shortening));
        }
    }

    fn symbolic(&mut self, gate: &Symbolic, inverted: bool) {
        let operands = gate.with_angles(|_| 0.0).operands;
        let mut rotations: Vec<_> = gate.rotations().collect();
        if inverted {
            rotations.reverse();
        }
        for (rotation, formula) in rotations {
            self.push_rotation(if inverted { rotation.inverse() } else { rotation }, &operands);
            if !formula.terms.is_empty() {
                let image = self.frame.pull_back(rotation, &operands);
                self.rotate_by(
                    &image.pauli,
                    if image.is_negative() { formula.scaled(-1.0) } else { formula },
                );
            }
        }
    }

    fn rotate_by(&mut self, axis: &P, formula: Formula) {
        let formula = formula.without_whole_turns();
        if formula.terms.is_empty() {
            return;
        }
        let earlier = self.formulas.entry(axis.clone()).or_default();
        match earlier.last_mut() {
            Some((at, sum)) if !sum.swallows(&formula) && !self.axes.blocks(axis, *at) => {
                *sum = sum.plus(&formula).without_whole_turns();
                if let Some((at, _)) = earlier.pop_if(|(_, sum)| sum.terms.is_empty()) {
                    self.axes.take(at);
                }
            }
            _ => {
                earlier.push((self.axes.push(axis.clone()), formula));
                self.slots.push(Slot::default());
            }
        }
    }

    fn node(&mut self, op: &Op) {
        let wires: Vec<_> =
            op.qubits().iter().flat_map(|qubit| self.frame.rows[usize::from(*qubit)].clone()).collect();
        for axis in wires.iter().map(|wire| wire.pauli.clone()).chain([P::default()]) {
            self.axes.push(axis);
            self.slots.push(Slot::default());
        }
        self.nodes.push((self.slots.len() as u32 - 1, Node { label: op.label(), wires, bits: op.bits() }));
    }

    #[inline]
    fn push_rotation(&mut self, rotation: PauliRotation, operands: &Operands) {
        let image = self.frame.pull_back(rotation, operands);
        let quarters = self.push_image(&image, rotation.angle);
        self.frame.quarter_turns(rotation, operands, &image, quarters);
    }

    /// Appends a rotation about any axis, by any angle.
    pub fn push_about(&mut self, rotation: &Rotation<P>) {
        interrupt::poll();
        let image = self.frame.pull_back_any(&Phased::hermitian(rotation.axis.clone(), false));
        let quarters = self.push_image(&image, rotation.angle);
        self.frame.quarter_turns_about(&rotation.axis, &image, quarters);
    }

    /// Appends a Clifford operator.
    pub fn push_clifford(&mut self, later: &Frame<P>) {
        let rows = later.rows.iter().map(|rows| rows.each_ref().map(|row| self.frame.pull_back_any(row)));
        self.frame = Frame { rows: rows.collect() };
    }

    /// Takes a rotation whose axis has been pulled back, and gives the quarter turns that are left for the frame.
    #[inline]
    fn push_image(&mut self, image: &Phased<P>, angle: Angle) -> u8 {
        match self.budget.snap(angle).split_quarters() {
            (quarters, Angle::ZERO) => quarters,
            _ => {
                let negative = image.is_negative();
                let quarters = self.rotate(&image.pauli, angle.signed(negative));
                if negative { (4 - quarters) & 3 } else { quarters }
            }
        }
    }

    /// Adds a rotation to the word, and gives back the quarter turns that do not belong there.
    #[inline]
    fn rotate(&mut self, axis: &P, angle: Angle) -> u8 {
        let last = self.last_about.entry(axis.clone()).or_insert(0);
        if *last != 0 && !self.axes.blocks(axis, *last) {
            let slot = &mut self.slots[*last as usize];
            let quarters;
            (quarters, slot.angle) = self.budget.snap(slot.angle + angle).split_quarters();
            if slot.angle == Angle::ZERO {
                self.axes.take(std::mem::replace(last, slot.earlier));
            }
            return quarters;
        }
        let (quarters, angle) = self.budget.snap(angle).split_quarters();
        if angle != Angle::ZERO {
            self.slots.push(Slot { angle, earlier: std::mem::replace(last, self.axes.push(axis.clone())) });
        }
        quarters
    }

    pub fn finish(mut self) -> Folded<P> {
        self.nodes.reverse();
        let mut formulas: Vec<_> = self.formulas.into_values().flatten().collect();
        formulas.sort_unstable_by_key(|(at, _)| std::cmp::Reverse(*at));
        let mut items = Vec::with_capacity(self.slots.len());
        for (index, Slot { angle, .. }) in (0..).zip(self.slots) {
            if angle != Angle::ZERO {
                items.push(Item::Rotation(Rotation { axis: self.axes.take(index), angle }));
            } else if let Some((_, node)) = self.nodes.pop_if(|(at, _)| *at == index) {
                items.push(Item::Node(Box::new(node)));
            } else if let Some((_, formula)) = formulas.pop_if(|(at, _)| *at == index) {
                items.push(Item::Symbolic(Box::new((self.axes.take(index), formula.to_string()))));
            }
        }
        Folded { items, frame: self.frame, moved: self.budget.spent }
    }
}

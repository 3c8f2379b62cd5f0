//! The steps of a circuit.

use std::fmt;
use std::sync::Arc;

use super::classical::Expression;
use super::formula::Formula;
use super::gate_op::GateOp;
use super::gates::Gate;
use super::wires::{Bit, BitName, Qubit};

/// A test on classical bits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Condition {
    /// The bits, in rising order, with the value that each must have.
    pub bits: Vec<(Bit, bool)>,
    /// Whether the test passes when they do *not* all have those values.
    pub negated: bool,
}

/// An operation whose effect is not known. Two with the same label are taken to be the same operation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Opaque {
    /// Its name and parameters.
    pub label: String,
    /// The qubits that it may act on.
    pub qubits: Vec<Qubit>,
    /// The bits that it may read or write.
    pub bits: Vec<Bit>,
}

/// A library gate with an angle that depends on a parameter.
#[derive(Clone, Debug, PartialEq)]
pub struct Symbolic {
    /// Which gate.
    pub gate: Gate,
    /// Its operands, controls first.
    pub qubits: Vec<Qubit>,
    /// Its angles.
    pub angles: Vec<Formula>,
}

/// A classical value that is worked out and stored.
#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    /// Where its bits go, lowest first.
    pub bits: Vec<Bit>,
    /// The value.
    pub value: Expression,
}

/// Operations that are repeated for as long as a test is true.
#[derive(Clone, Debug, PartialEq)]
pub struct Loop {
    /// The test, which comes before each round.
    pub test: Expression,
    /// One round. It names each qubit by its position in `qubits`, so that renaming them leaves it alone.
    pub body: Vec<Op>,
    /// The qubits that it acts on.
    pub qubits: Vec<Qubit>,
}

/// One step of a circuit.
#[derive(Clone, Debug, PartialEq)]
#[repr(u8)]
pub enum Op {
    /// A library gate.
    Gate(GateOp),
    /// A measurement of a qubit into a bit.
    Measure(Qubit, Bit),
    /// A reset to |0⟩.
    Reset(Qubit),
    /// An operation that runs only if a condition holds.
    If(Arc<Condition>, Arc<Op>),
    /// An operation whose effect is not known.
    Opaque(Arc<Opaque>),
    /// A library gate with a parameter.
    Symbolic(Arc<Symbolic>),
    /// A classical assignment.
    Assign(Arc<Assignment>),
    /// A `while` loop.
    While(Arc<Loop>),
}

impl Op {
    /// A library gate, whether or not its angles have parameters. It must get as many of each as it takes.
    pub fn gate(gate: Gate, qubits: &[Qubit], angles: &[Formula]) -> Self {
        if angles.iter().all(|angle| angle.number().is_some()) {
            let mut op = GateOp::new(gate, qubits, &[]);
            op.angles.iter_mut().zip(angles).for_each(|(slot, angle)| *slot = angle.constant + 0.0);
            return Self::Gate(op);
        }
        // A full turn more is at most a global phase, except in a rotation under a control.
        let periodic =
            |k: usize| k > 0 || !matches!(gate, Gate::Crx | Gate::Cry | Gate::Crz | Gate::Cu3 | Gate::Cu);
        let angles = angles
            .iter()
            .enumerate()
            .map(|(k, angle)| if periodic(k) { angle.unwrapped() } else { angle.clone() });
        Self::Symbolic(Arc::new(Symbolic { gate, qubits: qubits.to_vec(), angles: angles.collect() }))
    }

    /// The qubits that it acts on.
    #[inline(always)]
    pub fn qubits(&self) -> &[Qubit] {
        if let Self::Gate(gate) = self { gate.qubits() } else { self.qubits_of_any() }
    }

    /// The same, out of line, since a function that calls itself cannot be inlined.
    fn qubits_of_any(&self) -> &[Qubit] {
        match self {
            Self::Gate(gate) => gate.qubits(),
            Self::Measure(qubit, _) | Self::Reset(qubit) => std::slice::from_ref(qubit),
            Self::If(_, op) => op.qubits(),
            Self::Opaque(opaque) => &opaque.qubits,
            Self::Symbolic(gate) => &gate.qubits,
            Self::Assign(_) => &[],
            Self::While(inner) => &inner.qubits,
        }
    }

    /// The classical bits that it reads or writes.
    pub fn bits(&self) -> Vec<Bit> {
        match self {
            Self::Gate(_) | Self::Symbolic(_) | Self::Reset(_) => Vec::new(),
            Self::Measure(_, bit) => vec![*bit],
            Self::If(condition, op) => condition.bits.iter().map(|(bit, _)| *bit).chain(op.bits()).collect(),
            Self::Opaque(opaque) => opaque.bits.clone(),
            Self::Assign(assignment) => [assignment.value.bits(), assignment.bits.clone()].concat(),
            Self::While(inner) => {
                inner.test.bits().into_iter().chain(inner.body.iter().flat_map(Op::bits)).collect()
            }
        }
    }

    /// The same operation on other bits. `name` meets them in a fixed order.
    pub fn with_bits(&self, name: &mut dyn FnMut(Bit) -> Bit) -> Self {
        let mut op = self.clone();
        match &mut op {
            Self::Gate(_) | Self::Symbolic(_) | Self::Reset(_) => {}
            Self::Measure(_, bit) => *bit = name(*bit),
            Self::If(condition, inner) => {
                let bits = &mut Arc::make_mut(condition).bits;
                bits.iter_mut().for_each(|(bit, _)| *bit = name(*bit));
                bits.sort_unstable();
                *inner = inner.with_bits(name).into();
            }
            Self::Opaque(opaque) => Arc::make_mut(opaque).bits.iter_mut().for_each(|bit| *bit = name(*bit)),
            Self::Assign(assignment) => {
                let Assignment { bits, value } = Arc::make_mut(assignment);
                *value = value.with_bits(name);
                bits.iter_mut().for_each(|bit| *bit = name(*bit));
            }
            Self::While(inner) => {
                let Loop { test, body, .. } = Arc::make_mut(inner);
                *test = test.with_bits(name);
                body.iter_mut().for_each(|op| *op = op.with_bits(name));
            }
        }
        op
    }

    /// The same as `==`, with the common case inlined for loops over whole circuits.
    #[inline(always)]
    pub fn is(&self, other: &Self) -> bool {
        if let (Self::Gate(a), Self::Gate(b)) = (self, other) { a == b } else { self == other }
    }

    /// Appends a copy to `ops`. A gate is copied in one piece, which is three times as quick as `clone`.
    #[inline(always)]
    pub(crate) fn copy_to(&self, ops: &mut Vec<Self>) {
        if let Self::Gate(gate) = self { ops.push(Self::Gate(*gate)) } else { ops.push(self.clone()) }
    }

    /// The gate, if it is one and has no condition.
    #[inline]
    pub fn as_gate(&self) -> Option<&GateOp> {
        if let Self::Gate(gate) = self { Some(gate) } else { None }
    }

    /// Whether it is a gate, with or without parameters, and has no condition.
    pub fn is_unitary(&self) -> bool {
        matches!(self, Self::Gate(_) | Self::Symbolic(_))
    }

    /// What it does if its conditions hold.
    pub fn unconditioned(&self) -> &Self {
        if let Self::If(_, op) = self { op.unconditioned() } else { self }
    }

    /// Calls `visit` with each of its gates that has parameters, and with whether that is inside a loop.
    pub(crate) fn for_each_symbolic<'a>(&'a self, in_loop: bool, visit: &mut impl FnMut(&'a Symbolic, bool)) {
        match self {
            Self::Symbolic(gate) => visit(gate, in_loop),
            Self::If(_, inner) => inner.for_each_symbolic(in_loop, visit),
            Self::While(inner) => inner.body.iter().for_each(|op| op.for_each_symbolic(true, visit)),
            _ => {}
        }
    }

    /// The same operation on other qubits.
    pub fn renamed(&self, name: &impl Fn(Qubit) -> Qubit) -> Self {
        let mut op = self.clone();
        op.rename(name);
        op
    }

    /// Moves it to other qubits.
    #[inline]
    pub fn rename(&mut self, name: &impl Fn(Qubit) -> Qubit) {
        let qubits = match self {
            Self::Gate(gate) => &mut gate.operands[..gate.gate.record().qubits],
            Self::Measure(qubit, _) | Self::Reset(qubit) => std::slice::from_mut(qubit),
            Self::If(_, op) => return Arc::make_mut(op).rename(name),
            Self::Opaque(opaque) => &mut Arc::make_mut(opaque).qubits,
            Self::Symbolic(gate) => &mut Arc::make_mut(gate).qubits,
            Self::Assign(_) => return,
            Self::While(inner) => &mut Arc::make_mut(inner).qubits,
        };
        qubits.iter_mut().for_each(|qubit| *qubit = name(*qubit));
    }

    /// Everything about it but its qubits. Different operations have different labels.
    pub fn label(&self) -> String {
        match self {
            Self::Gate(gate) => gate.head(),
            Self::Measure(_, bit) => format!("{} = measure", BitName(*bit)),
            Self::Reset(_) => "reset".to_owned(),
            Self::If(condition, op) => {
                let test = |(bit, value): &(Bit, bool)| {
                    format!("{}{}", if *value { "" } else { "!" }, BitName(*bit))
                };
                let tests: Vec<_> = condition.bits.iter().map(test).collect();
                let word = if condition.negated { "unless" } else { "if" };
                format!("{word} ({}) {}", tests.join(" && "), op.label())
            }
            Self::Symbolic(gate) => {
                let angles: Vec<_> = gate.angles.iter().map(Formula::to_string).collect();
                format!("{}({})", gate.gate.record().name, angles.join(","))
            }
            Self::Assign(assignment) => format!("{} = {}", BitName::list(&assignment.bits), assignment.value),
            Self::While(inner) => {
                let body: String = inner.body.iter().map(|op| format!(" {op};")).collect();
                format!("while ({}) {{{body} }}", inner.test)
            }
            Self::Opaque(opaque) => {
                let bits: String = opaque.bits.iter().map(|bit| format!(" {}", BitName(*bit))).collect();
                format!("opaque \"{}\"{bits}", opaque.label.replace('\\', "\\\\").replace('"', "\\\""))
            }
        }
    }
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            // The edit between two compilations has thousands of these.
            Self::Gate(gate) if gate.gate.record().angles == 0 && !gate.adjoint => {
                f.write_str(gate.gate.record().name)?
            }
            _ => f.write_str(&self.label())?,
        }
        let separators = std::iter::once(" ").chain(std::iter::repeat(","));
        separators.zip(self.qubits()).try_for_each(|(separator, qubit)| write!(f, "{separator}q[{qubit}]"))
    }
}

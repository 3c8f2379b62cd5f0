//! What the interpreter knows at one point of a program: its names, and what it has written out so far.
//!
//! A variable is *known* while its value is the same whatever has been measured. Once that ends, it is *stored* in
//! hidden bits, and what is done to it becomes part of the circuit.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::braket::Request;
use super::hindsight::Hindsight;
use super::outline::Outline;
use super::syntax::{GateDefinition, Jump, Name, Subroutine};
use crate::circuit::classical::{Expression, Type, Value};
use crate::circuit::flow::HiddenBits;
use crate::circuit::{Bit, Formula, Gate, Op, Qubit, Scheme};
use crate::error::{Code, Error, Result};
use crate::read::synthesis::Unitary;
use crate::{interrupt, limits};

pub fn invalid(message: impl Into<String>) -> Box<Error> {
    Error::new(Code::Invalid, message)
}

/// What a term comes to.
#[derive(Clone, Debug)]
pub enum Operand {
    Classical(Expression),
    /// A float or an angle that depends on parameters.
    Symbolic(Formula, Type),
    Qubit(Qubit),
    Register(Arc<[Qubit]>),
    Duration,
    /// Items that are known before the circuit runs, or arrays of them.
    Array(Arc<Vec<Operand>>),
    /// The result of a subroutine that has none.
    Nothing,
}

impl From<Value> for Operand {
    fn from(value: Value) -> Self {
        Self::Classical(value.into())
    }
}

/// Counts the changes in what must have been measured for a statement to run. Two statements with one epoch run
/// together or not at all.
pub type Epoch = usize;

#[derive(Clone, Debug)]
pub enum Symbol {
    /// Qubits, a constant, or an argument of a gate.
    Fixed(Operand),
    /// A parameter of the program.
    Input(Operand),
    /// `loops` is the number of `while` loops, of those that stay in the circuit, around its declaration.
    Known {
        ty: Type,
        value: Operand,
        epoch: Epoch,
        loops: usize,
    },
    Stored(Type, Arc<[Bit]>),
}

#[derive(Clone)]
pub enum Routine {
    /// A gate, and the library gate that it is but for a global phase, if it was recognised as one.
    Gate(Arc<GateDefinition>, Option<Gate>),
    Subroutine(Arc<Subroutine>),
}

#[derive(Clone)]
pub struct Defined {
    pub routine: Routine,
    /// How many were defined before it. Its body sees only those.
    pub number: usize,
    /// The file that it stands in, counted as they are opened.
    pub file: usize,
}

/// All that one statement at the top level leaves to the next.
#[derive(Clone, Default)]
pub struct Globals {
    pub symbols: HashMap<Name, Symbol>,
    pub defined: HashMap<Name, Defined>,
    pub qubits: usize,
    pub bits: usize,
    pub hidden: HiddenBits,
    pub has_stdgates: bool,
    pub scheme: Scheme,
}

/// The body that is being run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Body {
    Program,
    /// A gate or a subroutine of the program, with its [`Defined::number`].
    Gate(usize),
    Subroutine(usize),
    /// The definition of a toolchain's gate.
    Toolchain,
}

/// A construct that a jump may leave.
pub struct Exit {
    pub jump: Jump,
    /// The epoch at its start, and the number of operations before it.
    pub epoch: Epoch,
    pub start: usize,
    /// The bit that is set by a jump which depends on a measurement, if there has been one.
    pub flag: Option<Bit>,
    /// For a subroutine: its type, and what it returns.
    pub ty: Option<Type>,
    pub result: Option<Operand>,
}

/// What a program has shown of itself, beyond its operations.
#[derive(Default)]
pub struct Findings {
    pub warnings: Vec<String>,
    /// Whether it has a pragma or a gate that only Braket has.
    pub is_braket: bool,
    /// Whether the global phase of `U` has had an effect.
    pub phase_mattered: bool,
    /// Whether it declares an `output`.
    pub has_outputs: bool,
    /// The variables of the top level that are neither bits nor outputs.
    pub variables: Vec<Name>,
    /// Whether it declares or measures into one of them as Qiskit's exporter never does.
    pub is_not_qiskits: bool,
    /// The parameters that are declared as Qiskit's exporter does it.
    pub exported_inputs: Vec<Name>,
    /// What its `#pragma braket result` lines ask for.
    pub requests: Vec<Request>,
    /// One more than the highest physical qubit of the current statement.
    pub physical: usize,
}

pub struct Interpreter<'g> {
    /// Borrowed from the original while a mutant is read.
    pub globals: Cow<'g, Globals>,
    /// Whether the globals have changed since this was last cleared.
    pub changed: bool,
    /// The names of the open blocks and calls, innermost last. Those from `first_visible` on are in scope.
    pub locals: Vec<(Name, Symbol)>,
    pub first_visible: usize,
    /// Where the names of the innermost block start, unless this is the top level.
    pub block_start: Option<usize>,
    pub body: Body,
    pub output: Unitary,
    /// Where control flow goes if it is to stay a tree.
    pub outline: Option<Outline>,
    pub epoch: Epoch,
    pub last_epoch: Epoch,
    pub exits: Vec<Exit>,
    /// For the program and each open `while` loop, what gives its newly stored variables their values.
    pub prologues: Vec<Vec<Op>>,
    /// The values of measured bits in the case that is being written out.
    pub assumed: HashMap<Bit, bool>,
    /// The measured bits without whose values the last error arose.
    pub needed: Vec<Bit>,
    pub hindsight: Hindsight,
    /// Whether a control or a power around the running gate would show its global phase.
    pub phase_matters: bool,
    /// How many gates have had a global phase that Qiskit does not give them.
    pub foreign_phases: usize,
    /// Whether the term that is being worked out goes into a float or an angle.
    pub wants_real: bool,
    /// Whether the error that is being passed up is none, but an `end` inside a subroutine.
    pub is_ending: bool,
    pub findings: Findings,
    /// The file that is being read, the one that the running body stands in, and where in the first an error arose.
    pub file: usize,
    pub body_file: usize,
    pub failed_at: Option<usize>,
    pub depth: usize,
    pub cost: usize,
    /// The work on terms that has not been charged yet.
    steps: usize,
}

impl<'g> Interpreter<'g> {
    pub fn new(globals: Cow<'g, Globals>) -> Self {
        Self {
            globals,
            changed: false,
            locals: Vec::new(),
            first_visible: 0,
            block_start: None,
            body: Body::Program,
            output: Unitary::default(),
            outline: None,
            epoch: 0,
            last_epoch: 0,
            exits: Vec::new(),
            prologues: vec![Vec::new()],
            assumed: HashMap::default(),
            needed: Vec::new(),
            hindsight: Hindsight::default(),
            phase_matters: false,
            foreign_phases: 0,
            wants_real: false,
            is_ending: false,
            findings: Findings::default(),
            file: 0,
            body_file: 0,
            failed_at: None,
            depth: 0,
            cost: 0,
            steps: 0,
        }
    }

    pub fn globals_mut(&mut self) -> &mut Globals {
        self.changed = true;
        self.globals.to_mut()
    }

    /// Notes that the program has what scheme `c1` does not cover.
    pub fn needs_c2(&mut self) {
        if self.globals.scheme == Scheme::C1 {
            self.globals_mut().scheme = Scheme::C2;
        }
    }

    /// Counts work against the limit on operations.
    pub fn charge(&mut self, cost: usize) -> Result<()> {
        interrupt::poll();
        self.cost = self.cost.saturating_add(cost);
        limits::OPERATIONS.check(self.cost)
    }

    /// Counts the work on one term, so that a long expression in a loop cannot take for ever. Many local names make
    /// it slow to find one.
    pub fn charge_term(&mut self) -> Result<()> {
        const STEPS_PER_OPERATION: usize = 8;
        self.steps += 1 + (self.locals.len() - self.first_visible) / 8;
        let cost = self.steps / STEPS_PER_OPERATION;
        self.steps %= STEPS_PER_OPERATION;
        if cost == 0 { Ok(()) } else { self.charge(cost) }
    }

    pub fn emit(&mut self, op: Op) -> Result<()> {
        if let Op::Assign(assignment) = &op {
            self.charge(assignment.bits.len() / 8)?;
            self.needs_c2();
        }
        self.output.ops.push(op);
        self.charge(1)
    }

    pub fn warn(&mut self, message: &str) {
        if !self.findings.warnings.iter().any(|earlier| earlier == message) {
            self.findings.warnings.push(message.to_owned());
        }
    }

    pub fn new_epoch(&mut self) {
        self.last_epoch += 1;
        self.epoch = self.last_epoch;
    }

    /// The position of a local name that is in scope.
    pub fn local(&self, name: &str) -> Option<usize> {
        self.locals[self.first_visible..]
            .iter()
            .rposition(|(own, _)| own == name)
            .map(|at| self.first_visible + at)
    }

    pub fn symbol(&self, name: &str) -> Result<Option<&Symbol>> {
        if let Some(at) = self.local(name) {
            return Ok(Some(&self.locals[at].1));
        }
        let symbol = self.globals.symbols.get(name);
        let is_visible = match symbol {
            Some(Symbol::Known { .. } | Symbol::Stored(..)) => self.body == Body::Program,
            Some(Symbol::Fixed(Operand::Qubit(_) | Operand::Register(_))) => {
                !matches!(self.body, Body::Gate(_))
            }
            _ => true,
        };
        if is_visible {
            Ok(symbol)
        } else {
            Err(invalid(format!("'{name}' cannot be used inside a definition; pass it as an argument")))
        }
    }

    /// Changes what a name that is in scope stands for.
    pub fn rebind(&mut self, name: &Name, symbol: Symbol) {
        match self.local(name) {
            Some(at) => self.locals[at].1 = symbol,
            None => _ = self.globals_mut().symbols.insert(name.clone(), symbol),
        }
    }

    pub fn declare(&mut self, name: &Name, symbol: Symbol) -> Result<()> {
        let is_taken = match self.block_start {
            Some(start) => {
                self.charge(self.locals.len() / 16)?;
                self.locals.push((name.clone(), symbol));
                self.locals[start..self.locals.len() - 1].iter().any(|(own, _)| own == name)
            }
            None => self.globals_mut().symbols.insert(name.clone(), symbol).is_some(),
        };
        if is_taken {
            Err(invalid(format!("'{name}' is already defined; choose another name")))
        } else {
            Ok(())
        }
    }

    /// Runs `work` in a scope of its own.
    pub fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        limits::NESTING.check(self.depth + 1)?;
        let (start, outer) = (self.locals.len(), self.block_start.replace(self.locals.len()));
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        self.locals.truncate(start);
        self.block_start = outer;
        result
    }

    /// Runs `work` with [`Self::wants_real`] as given.
    pub fn wanting_real<T>(
        &mut self,
        wants_real: bool,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let outer = std::mem::replace(&mut self.wants_real, wants_real);
        let result = work(self);
        self.wants_real = outer;
        result
    }

    /// Runs `work` as the body of a definition in `file`, which sees none of its caller's names.
    pub fn called<T>(
        &mut self,
        body: Body,
        file: usize,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let outer = (self.body, self.body_file, self.first_visible);
        (self.body, self.body_file, self.first_visible) = (body, file, self.locals.len());
        let result = self.wanting_real(false, |inner| inner.scoped(work));
        (self.body, self.body_file, self.first_visible) = outer;
        result
    }

    /// The gate or subroutine that the program has defined under this name, before the running body.
    pub fn defined(&self, name: &str) -> Option<&Defined> {
        let seen = match self.body {
            Body::Program => usize::MAX,
            Body::Gate(number) => number,
            // A subroutine may call itself.
            Body::Subroutine(number) => number + 1,
            Body::Toolchain => 0,
        };
        self.globals.defined.get(name).filter(|defined| defined.number < seen)
    }
}

impl Operand {
    /// The qubits that it names.
    pub fn qubits(&self) -> Result<SmallVec<[Qubit; 8]>> {
        match self {
            Self::Qubit(qubit) => Ok(SmallVec::from_slice(&[*qubit])),
            Self::Register(qubits) => Ok(SmallVec::from_slice(qubits)),
            _ => Err(self.is_not("a qubit")),
        }
    }

    pub fn classical(self) -> Result<Expression> {
        if let Self::Classical(expression) = self {
            Ok(expression)
        } else {
            Err(self.is_not("a classical value"))
        }
    }

    /// The error for an operand that is not what is `wanted`.
    pub fn is_not(&self, wanted: &str) -> Box<Error> {
        let found = match self {
            Self::Classical(_) => "a classical value",
            Self::Symbolic(..) => "a parameter, which can only go into the angle of a gate",
            Self::Qubit(_) | Self::Register(_) => "qubits",
            Self::Duration => "a duration, whose length is not known here",
            Self::Array(_) => "an array, whose items must not depend on a measurement",
            Self::Nothing => "the call of a subroutine that returns nothing",
        };
        invalid(format!("need {wanted} but got {found}"))
    }
}

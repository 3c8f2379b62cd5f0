//! The syntax tree of OpenQASM 3, as far as it has a meaning here.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::circuit::classical::{Binary, Kind, Unary, Value};

pub type Name = smol_str::SmolStr;
pub type Block = Vec<Statement>;

#[derive(Clone, Debug)]
pub enum Term {
    Literal(Value),
    /// Any length of time. None changes what a circuit does.
    Duration,
    Name(Name),
    /// `$3`.
    Physical(usize),
    Unary(Unary, Box<Term>),
    /// Operators that are applied from left to right. A long sum is then no deep tree.
    Chain(Box<Term>, Vec<(Binary, Term)>),
    /// `a ++ b`.
    Joined(Vec<Term>),
    Cast(TypeName, Box<Term>),
    Call(Name, Vec<Term>),
    Indexed(Box<(Term, Selector)>),
    Measure(Box<Term>),
    /// The items of an array, in braces.
    List(Vec<Term>),
}

/// What stands in square brackets, or after the `in` of a loop.
#[derive(Clone, Debug)]
pub enum Selector {
    One(Term),
    /// Start, step and end. The end is included.
    Range(Box<[Option<Term>; 3]>),
    Set(Vec<Term>),
}

/// A type, with its size if it has one.
#[derive(Clone, Debug)]
pub enum TypeName {
    Classical(Kind, Option<Box<Term>>),
    Qubit(Option<Box<Term>>),
    Duration,
    /// The type of the items, and the length of each dimension unless a subroutine leaves that open.
    Array(Box<TypeName>, Vec<Term>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Variable,
    Constant,
    Input,
    Output,
}

#[derive(Clone, Debug)]
pub enum Modifier {
    Inverse,
    Power(Term),
    /// How many controls, and the value that they must have.
    Control(Option<Term>, bool),
}

/// The use of a gate, or of a subroutine whose result is not needed.
#[derive(Clone, Debug)]
pub struct Call {
    /// Outermost first.
    pub modifiers: Vec<Modifier>,
    pub name: Name,
    pub arguments: Vec<Term>,
    pub operands: SmallVec<[Term; 2]>,
}

#[derive(Debug)]
pub struct GateDefinition {
    pub name: Name,
    pub angles: Vec<Name>,
    pub qubits: Vec<Name>,
    pub body: Block,
}

#[derive(Debug)]
pub struct Subroutine {
    pub name: Name,
    pub parameters: Vec<(TypeName, Name)>,
    pub result: Option<TypeName>,
    pub body: Block,
}

/// The ways to leave a block early.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Jump {
    Break,
    Continue,
    Return,
    End,
}

#[derive(Debug)]
pub struct Statement {
    /// Its offset in its file.
    pub at: usize,
    pub action: Action,
}

#[derive(Debug)]
pub enum Action {
    Include(String),
    /// The text after the word `pragma`.
    Pragma(String),
    Declare(Role, TypeName, Name, Option<Term>),
    /// An input, its name in the program, and the name by which other circuits know it.
    NamedInput(TypeName, Name, String),
    Alias(Name, Term),
    Gate(Arc<GateDefinition>),
    Subroutine(Arc<Subroutine>),
    Call(Call),
    /// A target, the operator of a compound assignment, and a value.
    Assign(Term, Option<Binary>, Term),
    Reset(Term),
    /// A measurement whose result is dropped, or the operands of a barrier or a delay.
    Evaluate(Vec<Term>),
    Block(Block),
    If(Term, Block, Block),
    /// A value, each case with its labels, and the default.
    Switch(Term, Vec<(Vec<Term>, Block)>, Block),
    For(TypeName, Name, Selector, Block),
    /// A test, a body, and whether no round of it is to be unrolled.
    While(Term, Block, bool),
    Jump(Jump, Option<Term>),
}

/// Calls `visit` with every statement of a block, at any depth.
pub fn walk<'a>(block: &'a [Statement], visit: &mut impl FnMut(&'a Statement)) {
    for statement in block {
        visit(statement);
        match &statement.action {
            Action::Block(body) | Action::For(.., body) | Action::While(_, body, _) => walk(body, visit),
            Action::If(_, then, otherwise) => {
                [then, otherwise].into_iter().for_each(|body| walk(body, visit))
            }
            Action::Switch(_, cases, default) => {
                cases.iter().map(|(_, body)| body).chain([default]).for_each(|body| walk(body, visit));
            }
            _ => {}
        }
    }
}

impl Term {
    /// The names of the variables that it is a part of, if it is one.
    pub fn roots(&self) -> Vec<&Name> {
        match self {
            Self::Name(name) => vec![name],
            Self::Indexed(indexed) => indexed.0.roots(),
            Self::Joined(parts) => parts.iter().flat_map(Self::roots).collect(),
            _ => Vec::new(),
        }
    }
}

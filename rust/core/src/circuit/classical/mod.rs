//! Classical values and expressions, with OpenQASM 3's rules, which Qiskit's expressions follow too.
//!
//! One evaluator serves twice: for what a reader can work out at once, and for what depends on measured bits and is
//! worked out in each branch of a simulation.

mod expression;
mod operators;
mod value;

pub use expression::Expression;
pub use operators::{Binary, Unary};
pub use value::{Integer, Kind, Type, Value};

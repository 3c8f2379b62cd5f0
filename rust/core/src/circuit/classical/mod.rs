//! Classical values and expressions, for OpenQASM and for Qiskit's expressions.
//!
//! One evaluator serves twice: for what a reader can work out at once, and for what depends on measured bits and is
//! worked out in each branch of a simulation.

mod expression;
mod operators;
mod promotion;
mod value;

pub use expression::Expression;
pub use operators::{Binary, Unary};
pub use value::{Integer, Kind, Type, Value};

/// A Boolean function as a sum of products, modulo 2. Bit k of a row of its `table`, and of each product, is operand k.
pub fn monomials(mut table: Vec<bool>) -> impl Iterator<Item = usize> {
    for operand in (0..table.len().ilog2()).map(|k| 1 << k) {
        for row in (0..table.len()).filter(|row| row & operand != 0) {
            table[row] ^= table[row ^ operand];
        }
    }
    (0..table.len()).filter(move |row| table[*row])
}

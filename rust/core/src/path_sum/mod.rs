//! Circuits as sums over paths, which rewriting makes small (Amy, "Towards large-scale functional verification of
//! universal quantum circuits", 2018).
//!
//! On the basis input x, a circuit makes the state √2ˢ Σ_y exp(iφ(x, y)) |f(x, y)⟩. Each Hadamard gate adds a *path
//! variable* to y, each rotation a term to the phase φ, and each flip changes the Boolean functions f. A measurement
//! keeps the function of its qubit as a *record*. The [`rules`] take variables out again as soon as they can: the two
//! that a Toffoli gate needs, or those of a measured gadget once its corrections are made. So the size of a sum follows
//! what is alive, and not how a circuit was spelled.
//!
//! The functions are decision diagrams and not polynomials, since a carry has exponentially many monomials. Angles are
//! integers, so every rule is exact. What is approximated is always the angle of a gate, and is added to a `slack`.

mod boolean;
mod phases;
mod rules;
mod run;
mod state;
mod sum;
mod value;

#[cfg(test)]
mod tests;

pub use boolean::{Diagrams, Variable};
pub use run::{Begin, Run};
pub use state::State;
pub use value::Clue;

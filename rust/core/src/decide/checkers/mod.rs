//! The checkers for one problem at a time, one to a file. The schedule says when each is tried.

pub mod bases;
pub mod bindings;
pub mod branches;
pub mod chains;
pub mod cosets;
pub mod deferring;
pub mod difference;
pub mod edit_by_edit;
pub mod final_phases;
pub mod folding;
pub mod forms;
pub mod grid;
pub mod inputs;
pub mod measurements;
pub mod miter;
pub mod padding;
pub mod peeling;
pub mod product_inputs;
pub mod reduced;
pub mod reductions;
pub mod renamings;
pub mod spectrum;
pub mod state;
pub mod table;
pub mod tree;

#[cfg(test)]
pub mod density;
#[cfg(test)]
pub mod harness;

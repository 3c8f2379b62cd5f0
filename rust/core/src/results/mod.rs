//! The results of a run: one row for each mutant, under one schema of columns.

mod columns;
mod csv;
mod table;

pub use columns::{Column, Kind};
pub use table::{Row, Section, Table};

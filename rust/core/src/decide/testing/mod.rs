//! What the tests of the methods share: seeded cases, their true distances, and ways to run one method by itself.

mod density;
mod harness;

pub use density::*;
pub use harness::*;

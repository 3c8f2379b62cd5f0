//! From files, folders and archives to circuits.

pub mod corpus;
mod format;
pub mod qasm;
mod text;

pub use format::Format;
pub use text::decode;

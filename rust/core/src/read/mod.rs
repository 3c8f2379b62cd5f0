//! From files, folders and archives to circuits.

pub mod corpus;
mod format;
pub mod qasm;
mod qpy;
mod synthesis;
mod text;

pub use format::Format;
pub use text::decode;

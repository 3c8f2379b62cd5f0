//! From files, folders and archives to circuits.

pub mod corpus;
mod format;
mod native;
pub mod qasm;
mod qpy;
mod synthesis;
mod text;

pub use format::Format;
pub use native::Native;
pub use text::decode;

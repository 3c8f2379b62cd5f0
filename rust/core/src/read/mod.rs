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
pub(crate) use text::{common_prefix, common_suffix};

/// The definitions of the gates of other toolchains. Of two with one name, the first counts.
pub const TOOLCHAIN_GATES: [&str; 4] = [
    include_str!("qasm/v3/toolchains/common.inc"),
    include_str!("qasm/v3/toolchains/braket.inc"),
    include_str!("qasm/v3/toolchains/quantinuum.inc"),
    include_str!("qasm/v3/toolchains/bqskit_and_quafu.inc"),
];

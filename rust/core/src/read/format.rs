//! The one place that tells what language a circuit file is in.

use std::borrow::Cow;

use strum::IntoStaticStr;

use super::qasm::is_version_3;
use super::text::decode;

/// A language that circuits are written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Format {
    /// OpenQASM 2.
    Qasm2,
    /// OpenQASM 3.
    Qasm3,
    /// Qiskit's binary format.
    Qpy,
    /// A Qiskit script.
    Script,
    /// No file at all, but the decimal number of a mutant that the host can make.
    Number,
}

/// Whether some line imports Qiskit.
fn imports_qiskit(text: &[u8]) -> bool {
    let imports = |line: &[u8]| line.starts_with(b"from ") || line.starts_with(b"import ");
    text.split(|byte| *byte == b'\n')
        .any(|line| imports(line) && memchr::memmem::find(line, b"qiskit").is_some())
}

/// The extensions that mark a file in a folder or an archive as a circuit.
pub const EXTENSIONS: [&str; 5] = ["qasm", "qasm2", "qasm3", "qpy", "py"];

pub fn has_extension(path: &str, extension: &str) -> bool {
    let tail = path.len().checked_sub(extension.len() + 1).map(|at| &path.as_bytes()[at..]);
    matches!(tail, Some([b'.', found @ ..]) if found.eq_ignore_ascii_case(extension.as_bytes()))
}

impl Format {
    /// The format of a file, and its content: as UTF-8, if it is text.
    pub fn detect<'a>(path: &str, bytes: &'a [u8]) -> (Self, Cow<'a, [u8]>) {
        if bytes.starts_with(b"QISKIT") || has_extension(path, "qpy") {
            return (Self::Qpy, bytes.into());
        }
        let text: Cow<[u8]> = match decode(bytes) {
            Cow::Borrowed(text) => text.as_bytes().into(),
            Cow::Owned(text) => text.into_bytes().into(),
        };
        let format = if has_extension(path, "py") {
            Self::Script
        } else if is_version_3(&text) {
            Self::Qasm3
        } else if !EXTENSIONS.iter().any(|extension| has_extension(path, extension)) && imports_qiskit(&text)
        {
            Self::Script
        } else {
            Self::Qasm2
        };
        (format, text)
    }
}

//! What is wrong with an input, where, and what to do about it.

use std::fmt;

/// The kind of a fault. Its name in lower case is stable across releases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Code {
    /// A file could not be read or written.
    Io,
    /// The text is not in the language.
    Syntax,
    /// The text is in the language, but describes no circuit.
    Invalid,
    /// One of the [`limits`](crate::limits) was passed.
    Limit,
    /// The files do not make a corpus.
    Corpus,
    /// An option is out of range, or does not suit the circuit.
    Option,
}

/// A fault in the input. It prints as `path:line:column: message`, leaving out what is not known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The kind of fault.
    pub code: Code,
    /// What was found, what was needed, and the way out.
    pub message: String,
    /// The file at fault.
    pub path: Option<String>,
    /// Line and column, each counted from 1.
    pub position: Option<(usize, usize)>,
}

/// A value, or a fault in the input.
pub type Result<T> = std::result::Result<T, Box<Error>>;

impl Error {
    /// An error that has no place yet.
    pub fn new(code: Code, message: impl Into<String>) -> Box<Self> {
        Box::new(Self { code, message: message.into(), path: None, position: None })
    }

    /// A failure to read `path`.
    pub fn unreadable(path: impl fmt::Display, cause: impl fmt::Display) -> Box<Self> {
        Self::new(Code::Io, format!("cannot be read: {cause}")).in_file(&path.to_string())
    }

    /// Names the file, unless a file that it includes is already named.
    pub fn in_file(mut self: Box<Self>, path: &str) -> Box<Self> {
        self.path.get_or_insert_with(|| path.to_owned());
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.path, self.position) {
            (Some(path), Some((line, column))) => write!(f, "{path}:{line}:{column}: ")?,
            (Some(path), None) => write!(f, "{path}: ")?,
            (None, Some((line, column))) => write!(f, "{line}:{column}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// `count` followed by `noun`, in the plural where English wants it.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

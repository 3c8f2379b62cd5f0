//! What the two versions share: include files, and the record of a parse that a mutant resumes from.

use crate::circuit::Circuit;
use crate::error::{Code, Error, Result};
use crate::limits;
use crate::read::text::decode;

/// The surroundings of the file that is being read.
pub trait Surroundings {
    /// Fetches an include file by the name that the program gives it.
    fn include(&self, name: &str) -> Result<Vec<u8>>;

    /// Hears of something that was read, but perhaps not as its author meant.
    fn warn(&self, _warning: Error) {}
}

impl<F: Fn(&str) -> Result<Vec<u8>>> Surroundings for F {
    fn include(&self, name: &str) -> Result<Vec<u8>> {
        self(name)
    }
}

/// Surroundings, as the parser takes them.
pub type Includes<'a> = &'a dyn Surroundings;

/// For text that has no folder to include from.
pub fn no_includes(name: &str) -> Result<Vec<u8>> {
    Err(Error::new(Code::Io, format!("cannot include '{name}' here; paste its text in")))
}

/// The include files of one program.
pub struct Files<'a> {
    includes: Includes<'a>,
    /// Those that are being read, outermost first.
    open: Vec<String>,
    /// How many have been opened so far, and their size.
    pub opened: usize,
    bytes: usize,
}

impl<'a> Files<'a> {
    pub fn new(includes: Includes<'a>) -> Self {
        Self { includes, open: Vec::new(), opened: 0, bytes: 0 }
    }

    /// The text of an include file, which counts as being read until [`close`](Self::close).
    pub fn open(&mut self, name: &str) -> Result<String> {
        if self.open.iter().any(|open| open == name) {
            return Err(Error::new(Code::Invalid, format!("'{name}' includes itself; remove this line")));
        }
        limits::NESTING.check(self.open.len() + 1)?;
        let bytes = self.includes.include(name)?;
        // Opening a file is charged too, or empty files that include one another could take for ever.
        (self.opened, self.bytes) = (self.opened + 1, self.bytes + bytes.len().max(1 << 14));
        limits::FILE_BYTES.check(self.bytes)?;
        self.open.push(name.to_owned());
        Ok(decode(&bytes).into_owned())
    }

    pub fn close(&mut self) {
        self.open.pop();
    }

    /// If so, no mutant can resume from the program, since the same line in a mutant may name another file.
    pub fn has_included(&self) -> bool {
        self.opened > 0
    }
}

/// A parser's progress at the end of a statement at the top level.
#[derive(Clone, Copy)]
pub struct Mark {
    pub offset: usize,
    pub ops: usize,
    pub cost: usize,
    /// Whether the statement changed what later ones mean.
    pub declared: bool,
    /// One more than the highest physical qubit that the statement names.
    pub physical: usize,
}

/// A program that has been read.
pub struct Parsed<N> {
    pub circuit: Circuit,
    /// What it has declared, unless a mutant cannot resume from it.
    pub names: Option<N>,
}

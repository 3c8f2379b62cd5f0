//! One circuit file, wherever it lies, and the way from it to a circuit.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::tar::{Delta, Shelf};
use super::zip::{Member, Zip};
use crate::circuit::Circuit;
use crate::error::{Error, Result};
use crate::options::named_enum;
use crate::{limits, qasm};

named_enum! {
    /// A format that the core leaves to a [`Reader`].
    Format, "format" {
        /// OpenQASM 3.
        Qasm3 = "qasm3",
        /// Qiskit's binary format.
        Qpy = "qpy",
        /// A Qiskit script.
        Script = "script",
    }
}

/// Reads a file in another format than OpenQASM 2, given its path and content.
pub type Reader<'a> = &'a (dyn Fn(Format, &str, &[u8]) -> Result<Circuit> + Sync);

/// Where an entry's content is.
#[derive(Clone)]
pub enum Place {
    /// In a file.
    File(PathBuf),
    /// In a zip archive.
    Zip(Arc<Zip>, Member),
    /// From a tar archive.
    Tar(Arc<Shelf>, Arc<Delta>),
    /// In memory.
    Bytes(Arc<[u8]>),
    /// Already read.
    Circuit(Arc<Circuit>),
    /// Nowhere, for this reason.
    Broken(Box<Error>),
}

/// One circuit of a corpus.
#[derive(Clone)]
pub struct Entry {
    /// Its path. That of an archive's member continues the archive's own.
    pub path: Arc<str>,
    /// Its content.
    pub place: Place,
}

/// The last part of a path, without an extension that marks a circuit.
pub fn stem(path: &str) -> &str {
    let name = &path[last_separator(path).map_or(0, |at| at + 1)..];
    name.rsplit_once('.').filter(|_| super::layout::is_circuit(name)).map_or(name, |(stem, _)| stem)
}

pub(super) fn has_extension(path: &str, extension: &str) -> bool {
    let tail = path.len().checked_sub(extension.len() + 1).map(|at| &path.as_bytes()[at..]);
    matches!(tail, Some([b'.', found @ ..]) if found.eq_ignore_ascii_case(extension.as_bytes()))
}

/// Where the last folder of a path ends.
pub(super) fn last_separator(path: &str) -> Option<usize> {
    memchr::memrchr2(b'/', b'\\', path.as_bytes())
}

/// The path of `name`, relative to the archive member at `path`.
fn beside(path: &str, name: &str) -> String {
    let mut parts: Vec<_> = path.split('/').collect();
    parts.pop();
    for part in name.split('/').filter(|part| *part != ".") {
        if part == ".." { _ = parts.pop() } else { parts.push(part) }
    }
    parts.join("/")
}

fn read_file(path: &Path) -> Result<Vec<u8>> {
    let unreadable = |cause| Error::unreadable(path.display(), cause);
    let file = File::open(path).map_err(unreadable)?;
    let size = file.metadata().map_err(unreadable)?.len() as usize;
    limits::FILE_BYTES.check(size)?;
    let mut bytes = Vec::with_capacity(size + 1);
    file.take(limits::FILE_BYTES.most as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    limits::FILE_BYTES.check(bytes.len()).map(|()| bytes)
}

impl Entry {
    /// The entry for a file on disk.
    pub fn file(path: PathBuf) -> Self {
        Self { path: path.to_string_lossy().into(), place: Place::File(path) }
    }

    /// The entry for a path that a user named. A pipe can be read only once, so that is done now.
    pub fn named(path: PathBuf) -> Self {
        if path.metadata().is_ok_and(|found| !found.is_file()) {
            let place = read_file(&path).map_or_else(Place::Broken, |bytes| Place::Bytes(bytes.into()));
            return Self { place, ..Self::file(path) };
        }
        Self::file(path)
    }

    /// A key of all that the circuit is read from, or `None` if that cannot be had.
    pub fn digest(&self, reader: Reader) -> Option<u128> {
        let has_own_include = |text: &[u8]| {
            let text = qasm::decode(text);
            let mut places = memchr::memmem::find_iter(&text, "include")
                .map(|at| text[at + "include".len()..].trim_ascii_start());
            places.any(|rest| !rest.starts_with(b"\"qelib1.inc\"") && !rest.starts_with(b"\"stdgates.inc\""))
        };
        let bytes = match self.content() {
            Ok(bytes) if !has_own_include(&bytes) => bytes,
            _ => format!("{:?}", self.circuit(reader, None).ok()?).into_bytes().into(),
        };
        Some(twox_hash::XxHash3_128::oneshot(&bytes))
    }

    /// The bytes of the file.
    pub fn content(&self) -> Result<Cow<'_, [u8]>> {
        match &self.place {
            Place::File(path) => read_file(path).map(Cow::Owned),
            Place::Zip(zip, member) => zip.read(member).map(Cow::Owned),
            Place::Tar(_, delta) => Ok(Cow::Owned(delta.bytes())),
            Place::Bytes(bytes) => limits::FILE_BYTES.check(bytes.len()).map(|()| Cow::Borrowed(&bytes[..])),
            Place::Circuit(_) => Err(Error::unreadable(&self.path, "it is a circuit in memory, not a file")),
            Place::Broken(error) => Err(error.clone()),
        }
        .map_err(|error| error.in_file(&self.path))
    }

    /// Looks for an include file beside this one.
    fn include(&self, name: &str) -> Result<Vec<u8>> {
        let found = match &self.place {
            Place::File(path) => {
                Some(path.with_file_name(name)).filter(|path| path.is_file()).map(|path| read_file(&path))
            }
            Place::Zip(zip, _) => zip.read_include(&beside(&self.path, name)),
            Place::Tar(shelf, _) => shelf.get(&beside(&self.path, name)).cloned().map(Ok),
            _ => return qasm::no_includes(name),
        };
        let missing = || {
            Error::new(
                crate::Code::Io,
                format!("cannot find the include file '{name}'; put it beside this file"),
            )
        };
        found.unwrap_or_else(|| Err(missing()))
    }

    /// Reads the circuit, leaving OpenQASM 2 text to `parse`.
    fn read_with<T>(
        &self,
        reader: Reader,
        other: fn(Circuit) -> T,
        parse: impl FnOnce(&[u8], qasm::Includes) -> Result<T>,
    ) -> Result<T> {
        if let Place::Circuit(circuit) = &self.place {
            return Ok(other(Circuit::clone(circuit)));
        }
        let bytes = self.content()?;
        let result = if bytes.starts_with(b"QISKIT") || has_extension(&self.path, "qpy") {
            reader(Format::Qpy, &self.path, &bytes).map(other)
        } else {
            let text = qasm::decode(&bytes);
            if has_extension(&self.path, "py") {
                reader(Format::Script, &self.path, &text).map(other)
            } else if qasm::is_version_3(&text) {
                reader(Format::Qasm3, &self.path, &text).map(other)
            } else {
                parse(&text, &|name| self.include(name))
            }
        };
        result.map_err(|error| error.in_file(&self.path))
    }

    /// Reads the circuit, with the help of its original's template if there is one.
    pub fn circuit(&self, reader: Reader, template: Option<&qasm::Template>) -> Result<Circuit> {
        self.read_with(
            reader,
            |circuit| circuit,
            |text, includes| {
                template
                    .and_then(|template| template.resume(text))
                    .map_or_else(|| qasm::parse(text, includes), Ok)
            },
        )
    }

    /// Reads the circuit as a template for its mutants.
    pub fn template(&self, reader: Reader) -> Result<qasm::Template> {
        self.read_with(reader, qasm::Template::from, qasm::Template::new)
    }
}

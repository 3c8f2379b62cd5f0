//! One circuit file, wherever it lies, and the way from it to a circuit.

use std::borrow::Cow;
use std::cell::RefCell;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::escape::path_text;
use super::includes::{self, IncludeFiles};
use super::names::is_archive;
use super::tar::Delta;
use super::zip::{Member, Zip};
use crate::circuit::{Circuit, Nested};
use crate::error::{Error, Result};
use crate::mutants::{Mutant, Number, Space};
use crate::read::{Format, decode, qasm, qpy};
use crate::{interrupt, limits};

/// What the core needs of the program around it, to read circuits.
pub trait Host: Sync {
    /// Reads a file in a format that the core does not, given its path and content.
    fn read(&self, format: Format, path: &str, content: &[u8]) -> Result<Circuit>;

    /// Hears of something that was read, but perhaps not as its author meant.
    fn warn(&self, warning: Error);
}

/// The host, as readers take it.
pub type Reader<'a> = &'a dyn Host;

/// An entry that is being read.
struct Reading<'a>(&'a Entry, Reader<'a>);

impl qasm::Surroundings for Reading<'_> {
    fn include(&self, name: &str) -> Result<Vec<u8>> {
        self.0.include(name)
    }

    fn warn(&self, warning: Error) {
        self.1.warn(*Box::new(warning).in_file(&self.0.path));
    }
}

/// Where an entry's content is.
#[derive(Clone)]
pub enum Place {
    /// In a file.
    File(PathBuf),
    /// In a zip archive.
    Zip(Arc<Zip>, Member),
    /// From a tar archive.
    Tar(Arc<IncludeFiles<Result<Vec<u8>>>>, Arc<Delta>),
    /// In memory.
    Bytes(Arc<[u8]>),
    /// Already read.
    Circuit(Arc<Circuit>),
    /// Never written out: the mutant with this number.
    Edits(Arc<Space>, Number),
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

fn read_file(path: &Path) -> Result<Vec<u8>> {
    let unreadable = |cause| Error::unreadable(path_text(path), cause);
    let file = File::open(path).map_err(unreadable)?;
    let size = file.metadata().map_err(unreadable)?.len() as usize;
    limits::FILE_BYTES.check(size)?;
    let mut bytes = Vec::with_capacity(size + 1);
    file.take(limits::FILE_BYTES.most as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    limits::FILE_BYTES.check(bytes.len()).map(|()| bytes)
}

/// Whether a text may include another file than the standard libraries.
fn has_own_include(text: &[u8]) -> bool {
    let text = decode(text);
    let text = text.as_bytes();
    let mut places =
        memchr::memmem::find_iter(text, "include").map(|at| text[at + "include".len()..].trim_ascii_start());
    places.any(|rest| !rest.starts_with(b"\"qelib1.inc\"") && !rest.starts_with(b"\"stdgates.inc\""))
}

/// The files that the OpenQASM file at `path` includes, directly or not. Any other file includes none.
pub fn included_files(path: &Path) -> Vec<PathBuf> {
    let found = RefCell::new(Vec::new());
    let include = |name: &str| {
        let Some(file) = includes::on_disk(path, name) else { return qasm::no_includes(name) };
        found.borrow_mut().push(file.clone());
        read_file(&file)
    };
    let label = path_text(path);
    if is_archive(&label) || !path.is_file() {
        return Vec::new();
    }
    if let Ok(bytes) = read_file(path)
        && let (Format::Qasm2 | Format::Qasm3, text) = Format::detect(&label, &bytes)
        && has_own_include(&text)
    {
        _ = qasm::parse(&text, &include);
    }
    found.into_inner()
}

impl Entry {
    /// The entry for a file on disk.
    pub fn file(path: PathBuf) -> Self {
        Self { path: path_text(&path).into(), place: Place::File(path) }
    }

    /// The entry for a path at which nothing can be read.
    pub(super) fn broken(path: &Path, error: Box<Error>) -> Self {
        Self { path: path_text(path).into(), place: Place::Broken(error) }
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
        self.digest_and_content(reader).map(|(digest, _)| digest)
    }

    /// That key, with the bytes of the file if they are all that the circuit is read from.
    pub fn digest_and_content(&self, reader: Reader) -> Option<(u128, Option<Cow<'_, [u8]>>)> {
        let digest = twox_hash::XxHash3_128::oneshot;
        if let Some(bytes) = self.content().ok().filter(|bytes| !has_own_include(bytes)) {
            return Some((digest(&bytes), Some(bytes)));
        }
        // Checkpoints are keyed by this very text.
        let Circuit { qubits, bits, ops, .. } = self.circuit(reader).ok()?;
        Some((digest(format!("Circuit {{ qubits: {qubits}, bits: {bits}, ops: {ops:?} }}").as_bytes()), None))
    }

    /// The name and content of each file that it includes, directly or not.
    pub fn included(&self) -> Result<Vec<(String, Vec<u8>)>> {
        let (found, bytes) = (RefCell::new(Vec::new()), self.content()?);
        let include = |name: &str| {
            self.include(name).inspect(|bytes| found.borrow_mut().push((name.to_owned(), bytes.clone())))
        };
        if let (Format::Qasm2 | Format::Qasm3, text) = Format::detect(&self.path, &bytes)
            && has_own_include(&text)
        {
            _ = qasm::parse(&text, &include);
        }
        Ok(found.into_inner())
    }

    /// Whether two entries hold the same operations on the same wires, in whatever format and spelling. Two that cannot
    /// be read are the same if their bytes are.
    pub(super) fn holds_the_same(&self, other: &Self, reader: Reader) -> bool {
        match (self.content(), other.content()) {
            (Ok(own), Ok(others)) if own == others && !has_own_include(&own) => true,
            _ => self.circuit(reader).is_ok_and(|own| Ok(own) == other.circuit(reader)),
        }
    }

    /// The bytes of the file.
    pub fn content(&self) -> Result<Cow<'_, [u8]>> {
        interrupt::poll();
        match &self.place {
            Place::File(path) => read_file(path).map(Cow::Owned),
            Place::Zip(zip, member) => zip.read(member).map(Cow::Owned),
            Place::Tar(_, delta) => Ok(Cow::Owned(delta.bytes())),
            Place::Bytes(bytes) => limits::FILE_BYTES.check(bytes.len()).map(|()| Cow::Borrowed(&bytes[..])),
            Place::Circuit(_) | Place::Edits(..) => {
                Err(Error::unreadable(&self.path, "it is a circuit in memory, not a file"))
            }
            Place::Broken(error) => Err(error.clone()),
        }
        .map_err(|error| error.in_file(&self.path))
    }

    /// Looks for an include file beside this one.
    fn include(&self, name: &str) -> Result<Vec<u8>> {
        let found = match &self.place {
            Place::File(path) => includes::on_disk(path, name).map(|path| read_file(&path)),
            Place::Zip(zip, _) => zip.read_include(&self.path, name),
            Place::Tar(includes, _) => includes.get(&self.path, name).cloned(),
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

    /// The whole circuit of a mutant that has no file. The host makes one whose edits cannot be spliced.
    fn edited(&self, space: &Space, number: &Number, reader: Reader) -> Result<Circuit> {
        interrupt::poll();
        match space.mutant(number).zip(space.original()) {
            Some((mutant, original)) => Ok(mutant.circuit(original)),
            None => reader.read(Format::Number, &self.path, number.to_string().as_bytes()),
        }
        .map_err(|error| error.in_file(&self.path))
    }

    /// Reads the circuit. OpenQASM 2 text goes to `parse`, and a circuit from anywhere else to `convert`.
    fn read_with<T>(
        &self,
        reader: Reader,
        convert: impl FnOnce(Cow<Circuit>) -> T,
        parse: impl FnOnce(&[u8], qasm::Includes) -> Result<T>,
    ) -> Result<T> {
        let bytes = match &self.place {
            Place::Circuit(circuit) => return Ok(convert(Cow::Borrowed(circuit))),
            Place::Edits(space, number) => {
                return self.edited(space, number, reader).map(Cow::Owned).map(convert);
            }
            _ => self.content()?,
        };
        match Format::detect(&self.path, &bytes) {
            (Format::Qasm2 | Format::Qasm3, text) => parse(&text, &Reading(self, reader)),
            (Format::Qpy, content) => qpy::read_flat(&content)
                .map_or_else(|| reader.read(Format::Qpy, &self.path, &content), Ok)
                .map(Cow::Owned)
                .map(convert),
            (format, content) => reader.read(format, &self.path, &content).map(Cow::Owned).map(convert),
        }
        .map_err(|error| error.in_file(&self.path))
    }

    /// Reads the circuit.
    pub fn circuit(&self, reader: Reader) -> Result<Circuit> {
        self.read_with(reader, |circuit| circuit.into_owned(), qasm::parse)
    }

    /// Reads the circuit, with the line of each operation if it is OpenQASM.
    pub fn circuit_with_lines(&self, reader: Reader) -> Result<(Circuit, qasm::Lines)> {
        self.read_with(
            reader,
            |circuit| (circuit.into_owned(), qasm::Lines::default()),
            qasm::parse_with_lines,
        )
    }

    /// Reads the circuit, and its control flow as a tree if it is OpenQASM 3.
    pub fn circuit_with_tree(&self, reader: Reader) -> Result<(Circuit, Option<Vec<Nested>>)> {
        self.read_with(reader, |circuit| (circuit.into_owned(), None), qasm::parse_with_tree)
    }

    /// Reads the circuit as a mutant of its program's original.
    pub fn mutant(&self, reader: Reader, original: &qasm::Template) -> Result<Mutant> {
        if let Place::Edits(space, number) = &self.place
            && let Some(mutant) = space.mutant(number)
        {
            interrupt::poll();
            return Ok(mutant);
        }
        let compared = |circuit: &Circuit| Mutant::between(original.circuit(), circuit);
        let parse = |text: &[u8], includes: qasm::Includes| match original.resume(text) {
            Some(mutant) => Ok(mutant),
            None => Ok(compared(&qasm::parse(text, includes)?)),
        };
        self.read_with(reader, |circuit| compared(&circuit), parse)
    }

    /// Reads the circuit as a template for its mutants.
    pub fn template(&self, reader: Reader) -> Result<qasm::Template> {
        self.read_with(reader, |circuit| circuit.into_owned().into(), qasm::Template::new)
    }
}

//! Corpora: any mix of files, folders and archives, sorted into programs with their mutants.
//!
//! Opening a corpus only lists it. A file is read when its turn comes, and one that cannot be read is an entry
//! like any other, which gives its error then.

mod entry;
mod layout;
mod names;
mod tar;
mod zip;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use entry::{Entry, Host, Place, Reader};
pub use layout::Program;
pub use names::stem;

use crate::circuit::Circuit;
use crate::error::{Code, Error, Result};
use crate::interrupt;
use crate::mutants::Mutant;
use crate::read::format::has_extension;

/// One of the things that make up a corpus.
pub enum Input {
    /// A file, a folder or an archive.
    Path(PathBuf),
    /// One circuit.
    Entry(Entry),
}

impl Input {
    /// The input, taken as one circuit.
    pub fn into_entry(self) -> Entry {
        match self {
            Self::Path(path) => Entry::named(path),
            Self::Entry(entry) => entry,
        }
    }
}

/// Programs in the order of their names.
pub struct Corpus {
    /// The programs.
    pub programs: Vec<Program>,
}

impl Corpus {
    /// Lists the inputs. With an `original`, every other circuit is a mutant of it.
    ///
    /// Fails only if there is no circuit at all.
    pub fn open(inputs: Vec<Input>, original: Option<Entry>) -> Result<Self> {
        let (mut entries, mut given) = (Vec::new(), Vec::new());
        for input in inputs {
            match input {
                Input::Path(path) => list(&path, true, &mut entries),
                Input::Entry(entry) => given.push(entry),
            }
        }
        entries.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        entries.dedup_by(|a, b| a.path == b.path && matches!(a.place, Place::File(_)));
        entries.append(&mut given);
        let programs = match original {
            None => layout::pair(entries),
            Some(original) => {
                entries.retain(|entry| !is_same_file(entry, &original));
                vec![Program {
                    name: stem(&original.path).to_owned(),
                    original: Some(original),
                    mutants: entries,
                }]
            }
        };
        let corpus = Self { programs };
        if corpus.mutants() == 0 {
            return Err(Error::new(
                Code::Corpus,
                "no circuits were found; give .qasm files, or folders or archives of them",
            ));
        }
        Ok(corpus)
    }

    /// One program whose mutants are given by their edits, and named by their numbers.
    pub fn of_mutants(name: &str, original: Arc<Circuit>, mutants: Vec<Mutant>) -> Self {
        let entry = |(number, mutant): (usize, Mutant)| Entry {
            path: number.to_string().into(),
            place: Place::Mutant(original.clone(), Arc::new(mutant)),
        };
        let mutants = mutants.into_iter().enumerate().map(entry).collect();
        let original = Some(Entry { path: name.into(), place: Place::Circuit(original) });
        Self { programs: vec![Program { name: name.to_owned(), original, mutants }] }
    }

    /// How many mutants there are.
    pub fn mutants(&self) -> usize {
        self.programs.iter().map(|program| program.mutants.len()).sum()
    }
}

fn is_same_file(a: &Entry, b: &Entry) -> bool {
    let (Place::File(a), Place::File(b)) = (&a.place, &b.place) else { return false };
    a.file_name() == b.file_name() && a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

fn broken(path: &Path, error: Box<Error>) -> Entry {
    Entry { path: path.to_string_lossy().into(), place: Place::Broken(error) }
}

/// The circuits in an archive.
fn members(path: &Path, label: &str) -> Result<Vec<Entry>> {
    if tar::is_tar(label) {
        let (includes, members) = tar::read(path)?;
        let place = |delta| Place::Tar(includes.clone(), Arc::new(delta));
        let entry = |(path, delta): (String, Result<_>)| Entry {
            path: path.into(),
            place: delta.map_or_else(Place::Broken, place),
        };
        return Ok(members.into_iter().map(entry).collect());
    }
    let (zip, members) = zip::open(path)?;
    Ok(members
        .into_iter()
        .map(|(path, member)| Entry { path, place: Place::Zip(zip.clone(), member) })
        .collect())
}

/// Adds the circuits at `path`. A file that was `named` by the user is one whatever its extension.
fn list(path: &Path, named: bool, entries: &mut Vec<Entry>) {
    interrupt::poll();
    let label = path.to_string_lossy();
    if named && path.is_dir() {
        let walk = walkdir::WalkDir::new(path).follow_links(true).into_iter();
        for found in walk.filter_entry(|found| {
            found.depth() == 0 || !names::is_litter(&found.file_name().to_string_lossy())
        }) {
            match found {
                Ok(found) if found.file_type().is_file() => list(found.path(), false, entries),
                Err(error) if error.loop_ancestor().is_none() => {
                    let at = error.path().unwrap_or(path);
                    entries.push(broken(at, Error::unreadable(at.display(), &error)));
                }
                _ => {}
            }
        }
    } else if has_extension(&label, "zip") || tar::is_tar(&label) {
        match members(path, &label) {
            Ok(members) if entries.is_empty() => *entries = members,
            Ok(members) => entries.extend(members),
            Err(error) => entries.push(broken(path, error)),
        }
    } else if named {
        entries.push(Entry::named(path.to_owned()));
    } else if names::is_circuit(&label) {
        entries.push(Entry::file(path.to_owned()));
    }
}

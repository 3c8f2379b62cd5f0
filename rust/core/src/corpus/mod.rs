//! Corpora: any mix of files, folders and archives, sorted into programs with their mutants.
//!
//! Opening a corpus only lists it. A file is read when its turn comes, and one that cannot be read is an entry
//! like any other, which gives its error then.

mod entry;
mod layout;
mod tar;
mod zip;

use std::path::{Path, PathBuf};

pub use entry::{Entry, Format, Place, Reader, stem};

use crate::error::{Code, Error, Result};
use entry::has_extension;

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

/// An original and its mutants.
pub struct Program {
    /// The original's file name without its extension, or empty if there is no original.
    pub name: String,
    /// The original. Without one the circuits are only grouped.
    pub original: Option<Entry>,
    /// The mutants: files by path, then circuits in memory as they were given.
    pub mutants: Vec<Entry>,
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

/// Adds the circuits at `path`. A file that was `named` by the user is one whatever its extension.
fn list(path: &Path, named: bool, entries: &mut Vec<Entry>) {
    let label = path.to_string_lossy();
    if named && path.is_dir() {
        let walk = walkdir::WalkDir::new(path).follow_links(true).into_iter();
        for found in walk.filter_entry(|found| {
            found.depth() == 0 || !layout::is_litter(&found.file_name().to_string_lossy())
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
        match if tar::is_tar(&label) { tar::entries(path) } else { zip::entries(path) } {
            Ok(members) if entries.is_empty() => *entries = members,
            Ok(members) => entries.extend(members),
            Err(error) => entries.push(broken(path, error)),
        }
    } else if named {
        entries.push(Entry::named(path.to_owned()));
    } else if layout::is_circuit(&label) {
        entries.push(Entry::file(path.to_owned()));
    }
}

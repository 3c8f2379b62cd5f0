//! Corpora: any mix of files, folders and archives, sorted into programs with their mutants.
//!
//! Opening a corpus only lists it. A file is read when its turn comes, and one that cannot be read is an entry
//! like any other, which gives its error then.

mod archive;
mod entry;
mod escape;
mod finder;
mod includes;
mod layout;
mod listing;
mod members;
mod names;
mod tar;
mod zip;

use std::path::{Path, PathBuf, absolute};

pub use entry::{Entry, Host, Place, Reader, included_files};
pub use escape::{path_text, text_path};
pub use finder::Finder;
pub use layout::Program;
pub use members::{Choice, Members};
pub use names::stem;

use crate::error::{Code, Error, Result};

/// One of the things that make up a corpus.
pub enum Input {
    /// A file, a folder, an archive or an archive's member.
    Path(PathBuf),
    /// One circuit.
    Entry(Entry),
}

/// Programs in the order of their names.
pub struct Corpus {
    /// The programs.
    pub programs: Vec<Program>,
    /// The circuit files and archives on disk that it was listed from.
    pub files: Vec<PathBuf>,
}

impl Corpus {
    /// Lists the inputs. With an `original`, every other circuit is a mutant of it.
    ///
    /// Fails only if there is no circuit at all.
    pub fn open(inputs: Vec<Input>, original: Option<Input>, host: Reader) -> Result<Self> {
        let mut finder = Finder::default();
        let original = original.map(|original| finder.entry(original));
        let (mut entries, mut given) = (Vec::new(), Vec::new());
        for input in inputs {
            match input {
                Input::Path(path) => listing::list(path, &mut finder, host, &mut entries),
                Input::Entry(entry) => given.push(entry),
            }
        }
        entries.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        entries.dedup_by(|a, b| a.path == b.path);
        entries.append(&mut given);
        let programs = match original {
            None => layout::pair(entries, &mut finder, host),
            Some(original) => {
                entries.retain(|entry| !is_same_file(entry, &original));
                vec![Program {
                    name: stem(&original.path).to_owned(),
                    original: Some(original),
                    mutants: entries.into(),
                }]
            }
        };
        let corpus = Self { programs, files: finder.files };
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
        self.programs.iter().map(|program| program.mutants.count()).sum()
    }
}

fn is_same_file(a: &Entry, b: &Entry) -> bool {
    let agree = |a: &Path, b: &Path, resolve: fn(&Path) -> std::io::Result<PathBuf>| {
        a.file_name() == b.file_name() && resolve(a).is_ok_and(|a| resolve(b).is_ok_and(|b| a == b))
    };
    match (&a.place, &b.place) {
        (Place::File(a), Place::File(b)) => agree(a, b, Path::canonicalize),
        (Place::Zip(..), Place::Zip(..)) | (Place::Tar(..), Place::Tar(..)) => {
            agree(Path::new(&*a.path), Path::new(&*b.path), |path| absolute(path))
        }
        _ => false,
    }
}

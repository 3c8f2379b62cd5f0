//! The way from a path back to its circuit, for every path that results can hold.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::Input;
use super::archive::Contents;
use super::entry::Entry;
use super::escape::{path_text, text_path};
use super::names::{is_archive, normal};
use crate::error::{Error, Result};

/// Finds single circuits. It lists each archive once, however many of its members are asked for.
#[derive(Default)]
pub struct Finder {
    archives: HashMap<PathBuf, Result<Vec<Entry>>>,
    /// The circuit files and archives that have been come across.
    pub(super) files: Vec<PathBuf>,
}

/// The path as it stands or, if there is nothing there, the one that it is the escaped text of.
pub fn unescaped(path: PathBuf) -> PathBuf {
    match path.to_str().map(text_path) {
        Some(other) if other != path && !path.exists() => other,
        _ => path,
    }
}

impl Finder {
    /// The input, taken as one circuit.
    pub fn entry(&mut self, input: Input) -> Entry {
        match input {
            Input::Path(path) => self.named(unescaped(path)),
            Input::Entry(entry) => entry,
        }
    }

    /// The file or the archive's member at `path`.
    pub(super) fn named(&mut self, path: PathBuf) -> Entry {
        match self.member(&path) {
            Some(member) => member.unwrap_or_else(|error| Entry::broken(&path, error)),
            None => {
                self.files.push(path.clone());
                Entry::named(path)
            }
        }
    }

    /// The file or the archive's member whose path has this text, if there is one.
    pub(super) fn existing(&mut self, text: &str) -> Option<Entry> {
        let path = text_path(text);
        if path.is_file() { Some(self.named(path)) } else { self.member(&path)?.ok() }
    }

    /// `None` unless the path leads into an archive.
    fn member(&mut self, path: &Path) -> Option<Result<Entry>> {
        let archive =
            path.ancestors().skip(1).find(|outer| is_archive(&path_text(outer)) && outer.is_file())?;
        let (text, start) = (path_text(path), path_text(archive).len() + 1);
        let list = || {
            self.files.push(archive.to_owned());
            Contents::of(archive).map(|contents| contents.entries)
        };
        let entries = match self.archives.entry(archive.to_owned()).or_insert_with(list) {
            Ok(entries) => entries,
            Err(error) => return Some(Err(error.clone())),
        };
        let name = normal(&text[start..]);
        let found = entries.binary_search_by(|entry| normal(&entry.path[start..]).cmp(&name));
        let missing = |_| Error::unreadable(&text, "the archive has no circuit of that name");
        Some(found.map(|at| entries[at].clone()).map_err(missing))
    }
}

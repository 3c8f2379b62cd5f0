//! What zip and tar archives have in common: which members count.

use std::path::Path;

use super::entry::Entry;
use super::escape::path_text;
use super::names::{is_normal, is_tar, last_separator, normal};
use super::{tar, zip};
use crate::error::{Code, Error, Result};

/// What an archive holds.
#[derive(Default)]
pub struct Contents {
    /// Its circuits.
    pub entries: Vec<Entry>,
    /// What in it is not read, though it may hold circuits.
    pub warnings: Vec<Error>,
}

/// The warning for an archive that is not opened. The path is in the message, so that each archive gets its own.
pub fn unopened(path: &str, reason: &str) -> Error {
    *Error::new(Code::Corpus, format!("{path} is not read, since {reason}; unpack it if it holds circuits"))
}

impl Contents {
    /// Lists an archive. Its circuits come in the order of their [`normal`] names, one for each name.
    pub fn of(path: &Path) -> Result<Self> {
        let label = path_text(path);
        let mut contents = if is_tar(&label) { tar::list(path, &label) } else { zip::list(path, &label) }?;
        let replaced = keep_last(&mut contents.entries, label.len() + 1);
        // That is how a tar archive is updated, but the tools that unpack a zip disagree.
        if let Some(first) = replaced.first().filter(|_| !is_tar(&label)) {
            let message =
                format!("{label} repeats names, such as {first}; only the last member of each name is read");
            contents.warnings.push(*Error::new(Code::Corpus, message));
        }
        Ok(contents)
    }

    /// Notes a member that is itself an archive.
    pub(super) fn pass_over(&mut self, path: &str) {
        self.warnings.push(unopened(path, "it is an archive inside an archive"));
    }
}

/// A stable sort. Sorting is most of the time of listing, and an archive keeps each folder's members together, so
/// each such run is sorted first, by short names and within the cache. That leaves the last sort little to do.
fn sort_by_path(entries: &mut Vec<Entry>) {
    let mut runs: Vec<(String, Vec<Entry>)> = Vec::new();
    for entry in entries.drain(..) {
        let folder = &entry.path[..last_separator(&entry.path).map_or(0, |at| at + 1)];
        match runs.last_mut() {
            Some((last, run)) if last == folder => run.push(entry),
            _ => runs.push((folder.to_owned(), vec![entry])),
        }
    }
    runs.sort_by(|a, b| a.0.cmp(&b.0));
    for (folder, mut run) in runs {
        run.sort_by(|a, b| a.path.as_bytes()[folder.len()..].cmp(&b.path.as_bytes()[folder.len()..]));
        entries.append(&mut run);
    }
    if !entries.is_sorted_by(|a, b| a.path <= b.path) {
        entries.sort_by(|a, b| a.path.cmp(&b.path));
    }
}

/// Sorts members by their names, which begin at `start`, and keeps the last of each. Gives the names of the others.
fn keep_last(entries: &mut Vec<Entry>, start: usize) -> Vec<String> {
    let all_normal = entries.iter().all(|entry| is_normal(&entry.path[start..]));
    let name = |entry: &Entry| normal(&entry.path[start..]);
    if all_normal {
        sort_by_path(entries);
    } else {
        entries.sort_by_cached_key(name);
    }
    let mut replaced = Vec::new();
    entries.dedup_by(|later, kept| {
        let is_repeat = if all_normal { later.path == kept.path } else { name(later) == name(kept) };
        if is_repeat {
            replaced.push(name(kept));
            std::mem::swap(later, kept);
        }
        is_repeat
    });
    replaced
}

//! The mutants of one program: entries that were listed, or numbers in a space of edits.
//!
//! Numbers become entries only when their program's turn comes, and those entries go when it is done. So a corpus of
//! edits takes the memory of its tables, however many mutants they make. The entries have the paths, and so the
//! order, that files of the same mutants would have.

use std::borrow::Cow;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::entry::{Entry, Place};
use crate::error::{Code, Error, Result};
use crate::interrupt;
use crate::mutants::{Number, Space};

/// The most entries that one thread sorts alone.
const SERIAL_SORT: usize = 1 << 14;

/// Which mutants of a space are taken, and in what order.
pub enum Choice {
    /// All of them, by path.
    All,
    /// These, by path.
    Sample(Vec<Number>),
    /// These, in the order given.
    Sequence(Vec<Number>),
}

/// Mutants that have no files.
struct Unwritten {
    /// What their paths start with.
    folder: String,
    space: Arc<Space>,
    choice: Choice,
    count: usize,
}

impl Unwritten {
    fn entries(&self) -> Vec<Entry> {
        let mut path = self.folder.clone();
        let mut entry = |number: Number| {
            interrupt::poll();
            path.truncate(self.folder.len());
            self.space.write_name(&number, &mut path);
            path.push_str(".qasm");
            Entry { path: path.as_str().into(), place: Place::Edits(self.space.clone(), number) }
        };
        let mut entries: Vec<_> = match &self.choice {
            Choice::All => (0..self.count).map(|number| entry(number.into())).collect(),
            Choice::Sample(numbers) => numbers.iter().cloned().map(entry).collect(),
            Choice::Sequence(numbers) => return numbers.iter().cloned().map(entry).collect(),
        };
        let name = self.folder.len()..;
        let by_name =
            |a: &Entry, b: &Entry| a.path.as_bytes()[name.clone()].cmp(&b.path.as_bytes()[name.clone()]);
        // Outside a run there is no pool, and none is started.
        match rayon::current_thread_index() {
            Some(_) if entries.len() > SERIAL_SORT => entries.par_sort_unstable_by(by_name),
            _ => entries.sort_unstable_by(by_name),
        }
        entries
    }
}

/// A program's mutants. Using them as a slice lists them, for good.
pub struct Members {
    listed: OnceLock<Vec<Entry>>,
    unwritten: Option<Unwritten>,
}

impl From<Vec<Entry>> for Members {
    fn from(entries: Vec<Entry>) -> Self {
        Self { listed: entries.into(), unwritten: None }
    }
}

impl Members {
    /// Mutants of a space, with paths that start with `folder`. Fails if the space does not have them.
    pub fn of_space(folder: String, space: Arc<Space>, choice: Choice) -> Result<Self> {
        let count = match &choice {
            Choice::All => u32::try_from(space.size()).ok().map(|count| count as usize),
            Choice::Sample(numbers) | Choice::Sequence(numbers) => {
                numbers.iter().all(|number| number < space.size()).then_some(numbers.len())
            }
        };
        let count = count.ok_or_else(|| Error::new(Code::Invalid, "these mutants cannot be listed"))?;
        Ok(Self { listed: OnceLock::new(), unwritten: Some(Unwritten { folder, space, choice, count }) })
    }

    /// How many there are. This does not list them.
    pub fn count(&self) -> usize {
        self.unwritten.as_ref().map_or_else(|| self.len(), |unwritten| unwritten.count)
    }

    /// What the paths of mutants without files start with, and otherwise nothing.
    pub fn folder(&self) -> &str {
        self.unwritten.as_ref().map_or("", |unwritten| &unwritten.folder)
    }

    /// The entries, which are not kept if they have to be made.
    pub fn entries(&self) -> Cow<'_, [Entry]> {
        self.listed.get().map_or_else(|| self.list().into(), Cow::from)
    }

    /// The entries that have files, or are circuits in memory. This lists no others.
    pub fn listed(&self) -> &[Entry] {
        if self.unwritten.is_some() { &[] } else { self }
    }

    fn list(&self) -> Vec<Entry> {
        self.unwritten.as_ref().map(Unwritten::entries).unwrap_or_default()
    }

    /// Adds entries after these.
    pub(super) fn extend(&mut self, more: Vec<Entry>) {
        let mut entries = self.listed.take().unwrap_or_else(|| self.list());
        entries.extend(more);
        *self = entries.into();
    }
}

impl Deref for Members {
    type Target = [Entry];

    fn deref(&self) -> &[Entry] {
        self.listed.get_or_init(|| self.list())
    }
}

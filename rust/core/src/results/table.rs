//! The results of a run: one row for each mutant.

use std::sync::Arc;

use crate::canon::Hash;
use crate::mutants::Change;
use crate::question::Level;
use crate::verdict::{Proof, Verdict};

/// What was found for one mutant.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row {
    /// Where it was read, without its section's `folder`.
    pub path: Arc<str>,
    /// Its canonical hash, if it could be read.
    pub hash: Option<Hash>,
    /// Its class within the program, if it could be read. Class 0 is the original's.
    pub class: Option<u32>,
    /// Its verdict against the original, if there is one.
    pub verdict: Option<Verdict>,
    /// What established the verdict.
    pub proof: Option<Proof>,
    /// Its distance to the original, where that was computed.
    pub distance: Option<f64>,
    /// Why the verdict is `unknown` or `error`. Few rows have one, so it is behind a thin pointer.
    pub detail: Option<Arc<String>>,
    /// How it differs from the original, if there is one.
    pub change: Option<Change>,
}

impl Row {
    /// A row of which nothing is known yet.
    pub fn new(path: Arc<str>) -> Self {
        Self { path, ..Self::default() }
    }

    pub(crate) fn fail(&mut self, error: &crate::Error) {
        (self.verdict, self.detail) = (Some(Verdict::Error), Some(error.to_string().into()));
    }
}

/// The rows of one program.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Section {
    /// The program's name.
    pub program: String,
    /// What is left out at the start of each row's path, to save memory. It may be empty.
    pub folder: String,
    /// The original's path, if there is an original.
    pub original: Option<String>,
    /// The original's number of qubits, if it could be read.
    pub qubits: Option<usize>,
    /// The original's depth, if it could be read.
    pub depth: Option<usize>,
    /// Its mutants.
    pub rows: Vec<Row>,
}

/// The rows of a corpus.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    /// The level asked for.
    pub level: Level,
    /// The other options of the run, as text.
    pub options: String,
    /// One section a program.
    pub sections: Vec<Section>,
    /// Further columns, each with its name and a text for every row.
    pub extra: Vec<(String, Vec<String>)>,
}

impl Table {
    /// Every row, with its section.
    pub fn rows(&self) -> impl Iterator<Item = (&Section, &Row)> {
        self.sections.iter().flat_map(|section| section.rows.iter().map(move |row| (section, row)))
    }

    /// Adds the rows of a table that has the same columns.
    pub fn append(&mut self, other: &Self) -> crate::Result<()> {
        if self.level != other.level
            || !self.extra.iter().map(|own| &own.0).eq(other.extra.iter().map(|other| &other.0))
        {
            return Err(crate::Error::new(
                crate::Code::Invalid,
                "tables of different levels or columns cannot be joined",
            ));
        }
        self.sections.extend_from_slice(&other.sections);
        self.extra.iter_mut().zip(&other.extra).for_each(|(own, more)| own.1.extend_from_slice(&more.1));
        Ok(())
    }

    /// The path of the first member of each class that is left to test.
    pub fn unique(&self) -> impl Iterator<Item = String> {
        self.sections.iter().flat_map(|section| {
            let mut seen = foldhash::HashSet::default();
            let is_open = |row: &&Row| !matches!(row.verdict, Some(Verdict::Error | Verdict::Equivalent));
            let firsts = section.rows.iter().filter(is_open).filter(move |row| seen.insert(row.class));
            firsts.map(|row| format!("{}{}", section.folder, row.path))
        })
    }
}

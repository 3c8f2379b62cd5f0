//! The results of a run: one row for each mutant.

use std::borrow::Cow;
use std::fmt::Write;
use std::sync::Arc;

use crate::canon::Hash;
use crate::corpus::stem;
use crate::options::Level;
use crate::verdict::{Proof, Verdict};

/// The columns of a results file, in order.
pub const COLUMNS: [&str; 10] =
    ["program", "mutant", "path", "level", "hash", "class", "verdict", "proof", "distance", "detail"];

/// What was found for one mutant.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// Where it was read.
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
    /// Why the verdict is `unknown` or `error`.
    pub detail: Option<Arc<str>>,
}

impl Row {
    /// A row of which nothing is known yet.
    pub fn new(path: Arc<str>) -> Self {
        Self { path, hash: None, class: None, verdict: None, proof: None, distance: None, detail: None }
    }

    pub(super) fn fail(&mut self, error: &crate::Error) {
        (self.verdict, self.detail) = (Some(Verdict::Error), Some(error.to_string().into()));
    }
}

/// The rows of one program.
#[derive(Clone, Debug, PartialEq)]
pub struct Section {
    /// The program's name.
    pub program: String,
    /// Its mutants.
    pub rows: Vec<Row>,
}

/// The rows of a corpus.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    /// The level asked for.
    pub level: Level,
    /// One section a program.
    pub sections: Vec<Section>,
}

impl Table {
    /// Every row, with its program's name.
    pub fn rows(&self) -> impl Iterator<Item = (&str, &Row)> {
        self.sections
            .iter()
            .flat_map(|section| section.rows.iter().map(|row| (section.program.as_str(), row)))
    }

    /// The first member of each class that is left to test.
    pub fn unique(&self) -> impl Iterator<Item = &Row> {
        self.sections.iter().flat_map(|section| {
            let mut seen = foldhash::HashSet::default();
            let is_open = |row: &&Row| !matches!(row.verdict, Some(Verdict::Error | Verdict::Equivalent));
            section.rows.iter().filter(is_open).filter(move |row| seen.insert(row.class))
        })
    }

    /// The text of one cell. `column` is a position in [`COLUMNS`].
    pub fn cell<'a>(&self, program: &'a str, row: &'a Row, column: usize) -> Cow<'a, str> {
        let shown = |value: Option<String>| value.unwrap_or_default().into();
        match COLUMNS[column] {
            "program" => program.into(),
            "mutant" => stem(&row.path).into(),
            "path" => (&*row.path).into(),
            "level" => self.level.name().into(),
            "hash" => shown(row.hash.map(|hash| hash.to_string())),
            "class" => shown(row.class.map(|class| class.to_string())),
            "verdict" => row.verdict.map_or("", Verdict::name).into(),
            "proof" => row.proof.map_or("", Proof::name).into(),
            "distance" => shown(
                row.distance
                    .map(|distance| if distance == 0.0 { "0".to_owned() } else { format!("{distance:.9e}") }),
            ),
            _ => row.detail.as_deref().unwrap_or("").into(),
        }
    }

    /// Passes the table as CSV to `write`, about a megabyte at a time.
    pub fn write_csv<E>(&self, mut write: impl FnMut(&[u8]) -> Result<(), E>) -> Result<(), E> {
        let mut text = COLUMNS.join(",") + "\n";
        for (program, row) in self.rows() {
            for column in 0..COLUMNS.len() {
                let cell = self.cell(program, row, column);
                if cell.bytes().fold(false, |found, byte| found | matches!(byte, b',' | b'"' | b'\n' | b'\r'))
                {
                    _ = write!(text, "\"{}\"", cell.replace('"', "\"\""));
                } else {
                    text.push_str(&cell);
                }
                text.push(if column + 1 == COLUMNS.len() { '\n' } else { ',' });
            }
            if text.len() >= 1 << 20 {
                write(text.as_bytes())?;
                text.clear();
            }
        }
        write(text.as_bytes())
    }
}

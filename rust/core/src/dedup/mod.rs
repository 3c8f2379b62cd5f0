//! The main job: read each mutant, hash it, and group the hashes.
//!
//! Programs run side by side on the current `rayon` pool, and so do the mutants of each. No result depends on
//! which thread did what.

mod table;

use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;

pub use table::{COLUMNS, Row, Section, Table};

use crate::Monitor;
use crate::canon::{self, Hash};
use crate::circuit::Split;
use crate::corpus::{Corpus, Entry, Program, Reader};
use crate::error::{Code, Error, Result};
use crate::options::{Level, Options};
use crate::qasm::Template;
use crate::verdict::{Method, Proof, Verdict};

/// Everything about a run but its corpus.
pub struct Job<'a> {
    /// What "equivalent" is to mean.
    pub options: Options,
    /// How far to go for a verdict.
    pub method: Method,
    /// Reads the formats that the core does not.
    pub reader: Reader<'a>,
    /// Follows the run.
    pub monitor: &'a Monitor,
}

/// The `detail` of a pair that only hashing was tried on.
pub const HASHES_DIFFER: &str = "the hashes differ; --method full decides";

/// Refuses an original that has no outcomes to compare.
pub fn check_original(original: &Split, options: &Options) -> Result<()> {
    if options.level != Level::Outcome || original.measures_something() {
        return Ok(());
    }
    Err(Error::new(
        Code::Option,
        "the original measures nothing, so it has no outcomes; pass --measurements all",
    ))
}

impl Job<'_> {
    /// One row for each mutant. A file that cannot be read costs its own row, or if it is an original, the
    /// verdicts of its mutants.
    pub fn dedup(&self, corpus: &Corpus) -> Table {
        let sections =
            corpus.programs.par_iter().with_max_len(1).map(|program| self.section(program)).collect();
        Table { level: self.options.level, sections }
    }

    fn original(&self, entry: &Entry) -> Result<Template> {
        let template = entry.template(self.reader)?;
        check_original(&template.circuit().split(&self.options), &self.options)
            .map_err(|error| error.in_file(&entry.path))?;
        Ok(template)
    }

    fn section(&self, program: &Program) -> Section {
        let original = program.original.as_ref().map(|entry| self.original(entry));
        let template = original.as_ref().and_then(|original| original.as_ref().ok());
        let hashes: Vec<Result<Hash>> = (program.mutants.par_iter())
            .filter(|_| !self.monitor.is_stopped())
            .map(|entry| {
                self.monitor.advance(1);
                Ok(canon::hash(&entry.circuit(self.reader, template)?, &self.options))
            })
            .collect();
        let mut classes: HashMap<Hash, u32> = template
            .map(|template| (canon::hash(template.circuit(), &self.options), 0))
            .into_iter()
            .collect();
        let first = u32::from(template.is_none());
        let differ: Arc<str> = HASHES_DIFFER.into();
        let rows = program.mutants.iter().zip(hashes).map(|(entry, hash)| {
            let mut row = Row {
                path: entry.path.clone(),
                hash: None,
                class: None,
                verdict: None,
                proof: None,
                distance: None,
                detail: None,
            };
            if let Ok(hash) = hash {
                let next = classes.len() as u32 + first;
                (row.hash, row.class) = (Some(hash), Some(*classes.entry(hash).or_insert(next)));
            }
            match (&hash, &original) {
                (Err(error), _) | (_, Some(Err(error))) => {
                    (row.verdict, row.detail) = (Some(Verdict::Error), Some(error.to_string().into()))
                }
                (_, None) => {}
                _ if row.class == Some(0) => {
                    (row.verdict, row.proof) = (Some(Verdict::Equivalent), Some(Proof::Hash))
                }
                _ => (row.verdict, row.detail) = (Some(Verdict::Unknown), Some(differ.clone())),
            }
            row
        });
        Section { program: program.name.clone(), rows: rows.collect() }
    }
}

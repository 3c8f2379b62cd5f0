//! The main job: read each mutant, hash it, group the hashes, and decide what is left.
//!
//! Programs run side by side on the current `rayon` pool, and so do the mutants of each. No result depends on
//! which thread did what.

mod cells;
mod change;
mod table;

use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;

pub use cells::COLUMNS;
pub use change::{Change, Operator};
pub use table::{Row, Section, Table};

use crate::Monitor;
use crate::canon::{Hash, Hasher};
use crate::circuit::Split;
use crate::corpus::{Corpus, Entry, Program, Reader};
use crate::decide::{Budget, Family, Judge, Meter, Mutant, Obstacle, check_original, representatives};
use crate::error::{Code, Error, Result};
use crate::options::Options;
use crate::qasm::Template;
use crate::verdict::{Method, Proof, Verdict};

/// The most mutants that a thread reads in one go. Left to itself, `rayon` cuts a program into a few pieces for
/// each thread, and the others wait while the slowest finishes its last.
const PIECE_MUTANTS: usize = 256;

/// Everything about a run but its corpus.
pub struct Job<'a> {
    /// What "equivalent" is to mean.
    pub options: Options,
    /// How far to go for a verdict.
    pub method: Method,
    /// What each decision may cost.
    pub budget: Budget,
    /// Reads the formats that the core does not.
    pub reader: Reader<'a>,
    /// Follows the run.
    pub monitor: &'a Monitor,
}

/// A mutant's hash, its change if it has an original, and its edit if it is to be decided.
type Hashed = (Hash, Option<Change>, Option<Mutant>);

impl Job<'_> {
    /// One row for each mutant. A file that cannot be read costs its own row, or if it is an original, the
    /// verdicts of its mutants.
    pub fn dedup(&self, corpus: &Corpus) -> Table {
        let sections =
            corpus.programs.par_iter().with_max_len(1).map(|program| self.section(program)).collect();
        Table { level: self.options.level, sections, extra: Vec::new() }
    }

    fn original(&self, entry: &Entry) -> Result<Template> {
        let template = entry.template(self.reader)?;
        check_original(&template.circuit().split(&self.options), &self.options)
            .map_err(|error| error.in_file(&entry.path))?;
        Ok(template)
    }

    /// Reads and hashes each mutant. Where the hash will not be the last word, its edit is kept too.
    fn read(
        &self,
        program: &Program,
        template: Option<&Template>,
        hasher: &Hasher,
        base: Option<&Split>,
    ) -> Vec<Result<Hashed>> {
        let read = |entry: &Entry| {
            if self.monitor.is_stopped() {
                return Err(Error::new(Code::Io, "the run was stopped"));
            }
            self.monitor.advance(1);
            let circuit = entry.circuit(self.reader, template)?;
            let change = template
                .filter(|_| program.original.is_some())
                .map(|template| Change::between(template.circuit(), &circuit));
            let circuit = circuit.split(&self.options);
            let hash = hasher.hash(&circuit);
            Ok((
                hash,
                change,
                base.filter(|_| hasher.original != Some(hash)).map(|base| Mutant::new(base, circuit)),
            ))
        };
        program.mutants.par_iter().with_max_len(PIECE_MUTANTS).map(read).collect()
    }

    fn section(&self, program: &Program) -> Section {
        let original = program.original.as_ref().map(|entry| self.original(entry));
        // Circuits that have no original are still sorted into classes, as edits of the first among them.
        let stand_in = original
            .is_none()
            .then(|| program.mutants.iter().find_map(|entry| entry.template(self.reader).ok()))
            .flatten();
        let template = original.as_ref().and_then(|original| original.as_ref().ok()).or(stand_in.as_ref());
        let base = template.map(|template| template.circuit().split(&self.options));
        let hasher = Hasher::new(base.as_ref(), self.options);
        let decided = base.as_ref().filter(|_| self.method == Method::Full);

        let mut rows = Vec::with_capacity(program.mutants.len());
        let mut open = Open::default();
        for (entry, read) in program.mutants.iter().zip(self.read(program, template, &hasher, decided)) {
            let mut row = Row::new(entry.path.clone());
            match read {
                Err(error) => row.fail(&error),
                Ok((hash, change, mutant)) => {
                    (row.hash, row.change) = (Some(hash), change);
                    if row.hash == hasher.original {
                        (row.class, row.verdict, row.proof) =
                            (Some(0), Some(Verdict::Equivalent), Some(Proof::Hash));
                    } else {
                        open.add(rows.len(), hash, mutant);
                    }
                }
            }
            rows.push(row);
        }
        self.judge(decided, open, &mut rows);
        match &original {
            Some(Ok(_)) => {}
            Some(Err(error)) => {
                rows.iter_mut().filter(|row| row.hash.is_some()).for_each(|row| row.fail(error))
            }
            None => rows.iter_mut().filter(|row| row.hash.is_some()).for_each(|row| {
                *row = Row {
                    hash: row.hash,
                    class: row.class.map(|class| class + 1),
                    ..Row::new(row.path.clone())
                };
            }),
        }
        self.monitor.advance(rows.len());
        let size = template
            .filter(|_| original.is_some())
            .map(|template| (template.circuit().qubits, template.circuit().depth()));
        Section { program: program.name.clone(), size, rows }
    }

    /// Gives the open rows their verdicts and classes, deciding them against `base` if there is one.
    fn judge(&self, base: Option<&Split>, open: Open, rows: &mut [Row]) {
        let (options, Open { rows: places, groups, mutants, .. }) = (self.options, open);
        let (findings, links) = match base {
            Some(base) => Family::decide(
                Judge { options, meter: Meter::new(self.budget, self.monitor) },
                base,
                &mutants,
                &groups,
            ),
            None => (vec![Err(Obstacle::NotTried); groups.len()], Vec::new()),
        };
        let leaders = representatives(&groups, &links, options.hash_radius(), options.tolerance);
        let (mut classes, mut details) = (HashMap::default(), HashMap::default());
        for ((place, group), finding) in places.into_iter().zip(groups).zip(findings) {
            let row = &mut rows[place];
            let verdict = finding.map_or(Verdict::Unknown, |finding| finding.verdict(options.tolerance));
            let next = classes.len() as u32 + 1;
            row.class = Some(if verdict == Verdict::Equivalent {
                0
            } else {
                *classes.entry(leaders[group]).or_insert(next)
            });
            row.verdict = Some(verdict);
            match finding {
                Ok(finding) => (row.proof, row.distance) = (Some(finding.proof), finding.distance),
                Err(obstacle) => {
                    row.detail = Some(Arc::clone(
                        details.entry(obstacle).or_insert_with(|| obstacle.detail(self.budget).into()),
                    ))
                }
            }
        }
    }
}

/// The mutants whose hash is not the original's.
#[derive(Default)]
struct Open {
    rows: Vec<usize>,
    groups: Vec<usize>,
    /// Their edits, if they are to be decided.
    mutants: Vec<Mutant>,
    group_of: HashMap<Hash, usize>,
}

impl Open {
    fn add(&mut self, row: usize, hash: Hash, mutant: Option<Mutant>) {
        let next = self.group_of.len();
        self.groups.push(*self.group_of.entry(hash).or_insert(next));
        self.rows.push(row);
        self.mutants.extend(mutant);
    }
}

//! Mutants that were each routed on their own, and whose files have lost the layout.
//!
//! Each is held against its original under any placement, which gives its verdict. Read through the best placement,
//! the mutants are then sorted into classes as any others are.

use std::sync::Arc;

use rayon::prelude::*;

use crate::budget::Meter;
use crate::compare::routed::{best, likeliest};
use crate::decide::{Finding, Judge};
use crate::dedup::Job;
use crate::group::Numbering;
use crate::mutants::Operator;
use crate::question::Level;
use crate::read::corpus::{Corpus, Entry, Place, Program};
use crate::results::{Row, Section, Table};
use crate::verdict::Verdict;

/// How many mutants with no distance are tried for a hint, which is how those that measure other qubits show, and how
/// many others.
const TRIED: [usize; 2] = [32, 8];
/// The work of one such try, and what each operation adds to it.
const TRY_WORK: f64 = 2e6;
const OPERATION_WORK: f64 = 4e3;

impl Job<'_> {
    /// As [`Job::dedup`], under `--layout auto`.
    pub fn dedup_routed(&self, corpus: &Corpus) -> Table {
        self.table(corpus, |program| self.routed_section(program))
    }

    fn routed_section(&self, program: &Program) -> Section {
        let Some(Ok(source)) = program.original.as_ref().map(|entry| self.original(entry)) else {
            return self.section(program);
        };
        let place = |entry: &Entry| {
            let judge = Judge::new(self.options.simplified(), Meter::new(self.budget));
            let read = entry.circuit(self.reader);
            match read.and_then(|routed| best([source.circuit(), &routed], self.method, &judge)) {
                Ok((finding, placed)) => (
                    Entry { path: entry.path.clone(), place: Place::Circuit(Arc::new(placed)) },
                    Some(finding),
                ),
                Err(error) => (
                    Entry { path: entry.path.clone(), place: Place::Broken(error.in_file(&entry.path)) },
                    None,
                ),
            }
        };
        let (entries, findings): (Vec<_>, Vec<_>) = program.mutants.entries().par_iter().map(place).unzip();
        let placed = Program {
            name: program.name.clone(),
            original: program.original.clone(),
            mutants: entries.into(),
        };
        let (mut section, mut numbering) = (self.section(&placed), Numbering::new());
        for (row, finding) in section.rows.iter_mut().zip(findings) {
            let Some(finding) = finding.filter(|_| row.verdict != Some(Verdict::Equivalent)) else {
                continue;
            };
            self.overrule(row, &finding);
            row.class =
                Some(numbering.number(row.class.filter(|_| row.verdict != Some(Verdict::Equivalent))));
        }
        section
    }

    /// A difference under one placement proves nothing, so the verdict is what holds over all.
    fn overrule(&self, row: &mut Row, finding: &Finding) {
        let (bounds, obstacle) = (finding.bounds, finding.cause());
        row.verdict = Some(bounds.verdict(self.options.tolerance));
        row.detail = obstacle.map(|obstacle| obstacle.detail(self.budget).into());
        (row.proof, row.distance) =
            if obstacle.is_none() { (Some(bounds.proof), bounds.distance) } else { (None, None) };
    }

    /// A mutant that the table calls distinct, and that is equivalent under another placement. Only a few are tried,
    /// among those that are no single edit.
    pub fn misplaced(&self, corpus: &Corpus, table: &Table) -> Option<Arc<str>> {
        if self.options.level == Level::Outcome {
            return None;
        }
        let mut suspects = [Vec::new(), Vec::new()];
        for (program, section) in corpus.programs.iter().zip(&table.sections) {
            for (row, entry) in section.rows.iter().zip(program.mutants.listed()) {
                let is_rewritten = row.change.as_ref().is_some_and(|one| one.operator == Operator::Several);
                if is_rewritten && row.verdict == Some(Verdict::Distinct) {
                    suspects[usize::from(row.distance.is_some())].push((program, entry));
                }
            }
        }
        let spread =
            suspects.iter().zip(TRIED).flat_map(|(all, most)| all.iter().step_by(all.len() / most + 1));
        spread.collect::<Vec<_>>().into_par_iter().find_map_first(|(program, entry)| {
            let (source, routed) =
                (program.original.as_ref()?.circuit(self.reader).ok()?, entry.circuit(self.reader).ok()?);
            let work = TRY_WORK + OPERATION_WORK * (source.ops.len() + routed.ops.len()) as f64;
            let judge = Judge::new(self.options.simplified(), Meter::of(work, self.budget.bytes() as f64));
            let [a, b] = judge.split([&source, &routed]);
            if judge.options.starts_from_zeros() && a.readout == b.readout && a.readout.len() == a.qubits {
                return None;
            }
            let found = judge.decide([&source, &likeliest([&source, &routed], &judge)]);
            (found.bounds.high <= self.options.tolerance).then(|| entry.path.clone())
        })
    }
}

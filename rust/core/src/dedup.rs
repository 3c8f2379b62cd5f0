//! The main job: read each mutant, hash it, group the hashes, and decide what is left.
//!
//! Programs run side by side on the current `rayon` pool, and so do the mutants of each. No result depends on
//! which thread did what.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use foldhash::HashMap;
use rayon::prelude::*;

use crate::budget::{Attempt, Budget, Obstacle};
use crate::canon::{Digest, Hash, Hasher};
use crate::circuit::{Circuit, Split};
use crate::compare::check_original;
use crate::decide::{Accounts, Bounds, Done, Family, Member, Pair, Room, SCHEDULES};
use crate::error::Result;
use crate::group::{Link, Numbering, representatives};
use crate::mutants::{Change, Mutant, SplitMutant};
use crate::question::{Options, Question};
use crate::read::corpus::{Corpus, Entry, Program, Reader};
use crate::read::qasm::Template;
use crate::results::{Row, Section, Table};
use crate::verdict::{Method, Proof, Verdict};

/// The most mutants that a thread reads in one go. Left to itself, `rayon` cuts a program into a few pieces for
/// each thread, and the others wait while the slowest finishes its last.
const PIECE_MUTANTS: usize = 256;

/// Lets another thread watch a run.
#[derive(Debug, Default)]
pub struct Progress {
    /// Each mutant counts once when it is read, and once more when it has its row.
    halves: AtomicUsize,
}

impl Progress {
    /// How many mutants' worth of work is finished.
    pub fn done(&self) -> usize {
        self.halves.load(Relaxed) / 2
    }
}

/// Everything about a run but its corpus.
pub struct Job<'a> {
    /// What "equivalent" is to mean.
    pub options: Options<'a>,
    /// How far to go for a verdict.
    pub method: Method,
    /// What each decision may cost.
    pub budget: Budget,
    /// Reads the formats that the core does not.
    pub reader: Reader<'a>,
    /// Follows the run.
    pub progress: &'a Progress,
}

impl Job<'_> {
    /// One row for each mutant. A file that cannot be read costs its own row, or if it is an original, the
    /// verdicts of its mutants.
    pub fn dedup(&self, corpus: &Corpus) -> Table {
        self.table(corpus, |program| self.section(program))
    }

    pub(crate) fn table(
        &self,
        corpus: &Corpus,
        section: impl Fn(&Program) -> Section + Send + Sync,
    ) -> Table {
        let sections = corpus.programs.par_iter().with_max_len(1).map(section).collect();
        Table { level: self.options.level, options: String::new(), sections, extra: Vec::new() }
    }

    pub(crate) fn original(&self, entry: &Entry) -> Result<Template> {
        let template = entry.template(self.reader)?;
        let circuit = template.circuit();
        (self.options.scope.check(circuit.qubits, circuit.qubits))
            .and_then(|()| check_original(&circuit.split(&self.options), &self.options))
            .map_err(|error| error.in_file(&entry.path))?;
        Ok(template)
    }

    pub(crate) fn section(&self, program: &Program) -> Section {
        let folder = program.mutants.folder().to_owned();
        let mut section = Section { program: program.name.clone(), folder, ..Section::default() };
        match program.original.as_ref().map(|entry| self.original(entry)) {
            Some(Ok(original)) => {
                section.rows = self.rows(program, &original, Role::Original);
                (section.qubits, section.depth) =
                    (Some(original.circuit().qubits), Some(original.circuit().depth()));
            }
            Some(Err(error)) => {
                section.rows = self.rows(program, &Circuit::default().into(), Role::Missing);
                section.rows.iter_mut().filter(|row| row.hash.is_some()).for_each(|row| row.fail(&error));
            }
            None => {
                let first = program.mutants.iter().find_map(|entry| entry.template(self.reader).ok());
                section.rows =
                    self.rows(program, &first.unwrap_or_else(|| Circuit::default().into()), Role::First);
            }
        }
        self.progress.halves.fetch_add(section.rows.len(), Relaxed);
        section
    }

    fn rows(&self, program: &Program, template: &Template, role: Role) -> Vec<Row> {
        let split = template.circuit().split(&self.options);
        let hasher =
            Hasher::new((role != Role::Missing).then_some((&split, template.circuit().scheme)), self.options);
        let base = Base {
            job: self,
            template,
            split: &split,
            hasher,
            role,
            room: Room::new(self.budget.bytes() as f64 / 2.0),
        };
        let entries = program.mutants.entries();
        let read = entries
            .par_iter()
            .with_max_len(PIECE_MUTANTS)
            .map(|entry| base.row(entry, program.mutants.folder()));
        let (mut rows, members): (Vec<_>, Vec<_>) = read.unzip();
        Change::share_words(rows.iter_mut().filter_map(|row| row.change.as_mut()));
        let open = Open::new(&rows, members, base.hasher.original());
        let (bounds, links) =
            base.decide(&open, |member| (&entries[open.rows[member]], rows[open.rows[member]].hash));
        let leaders =
            representatives(&open.groups, &links, self.options.hash_radius(), self.options.tolerance);

        let mut decided = open.groups.iter().zip(bounds);
        let (mut numbering, mut details) = (Numbering::new(), HashMap::default());
        for row in rows.iter_mut().filter(|row| row.hash.is_some()) {
            let (group, bounds) = match row.hash == base.hasher.original() {
                true => (None, Ok(Bounds::at_most(self.options.hash_radius(), Proof::Hash))),
                false => decided.next().map(|(group, bounds)| (Some(*group), bounds)).expect("it is open"),
            };
            let verdict = bounds.map_or(Verdict::Unknown, |bounds| bounds.verdict(self.options.tolerance));
            let leader = group.filter(|_| verdict != Verdict::Equivalent).map(|group| leaders[group]);
            if role == Role::First {
                // With no original there are no verdicts, and the first circuit's class is one like any other.
                row.class = Some(numbering.number(Some(leader)));
                continue;
            }
            (row.class, row.verdict) = (Some(numbering.number(leader.map(Some))), Some(verdict));
            match bounds {
                Ok(bounds) => (row.proof, row.distance) = (Some(bounds.proof), bounds.distance),
                Err(obstacle) => {
                    let detail =
                        details.entry(obstacle).or_insert_with(|| obstacle.detail(self.budget).into());
                    row.detail = Some(Arc::clone(detail));
                }
            }
        }
        rows
    }
}

/// What the circuit is that a program's mutants are read as edits of.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Original,
    /// The first of circuits that have no original.
    First,
    /// An empty stand-in for an original that cannot be read.
    Missing,
}

/// The circuit that a program's mutants are read as edits of.
struct Base<'a> {
    job: &'a Job<'a>,
    template: &'a Template,
    split: &'a Split<'a>,
    hasher: Hasher<'a>,
    role: Role,
    /// Limits how many large edits stay in memory until they are decided.
    room: Room,
}

impl Base<'_> {
    fn decides(&self) -> bool {
        self.job.method == Method::Full && self.role != Role::Missing
    }

    fn read(&self, entry: &Entry) -> Result<(SplitMutant, Digest, Option<Change>)> {
        let original = self.template.circuit();
        let mutant = match self.role {
            Role::Missing => Mutant::between(original, &entry.circuit(self.job.reader)?),
            _ => entry.mutant(self.job.reader, self.template)?,
        };
        let change = (self.role == Role::Original).then(|| Change::of(&original.ops, &mutant.edits));
        let (scheme, mutant) = (mutant.scheme, mutant.split(original, self.split, &self.job.options));
        let digest = self.hasher.digest(mutant.of(self.split), scheme);
        Ok((mutant, digest, change))
    }

    /// A mutant's row as far as hashing fills it in, and what deciding needs of it if the hash is not the last word.
    fn row(&self, entry: &Entry, folder: &str) -> (Row, Option<Member>) {
        self.job.progress.halves.fetch_add(1, Relaxed);
        let mut row =
            Row::new(if folder.is_empty() { entry.path.clone() } else { entry.path[folder.len()..].into() });
        let Ok((mutant, digest, change)) = self.read(entry).inspect_err(|error| row.fail(error)) else {
            return (row, None);
        };
        (row.hash, row.change) = (Some(digest.hash), change);
        let is_open = self.decides() && row.hash != self.hasher.original();
        let member = is_open.then(|| Member::new(self.split, mutant, digest.exact_angles, &self.room));
        (row, member)
    }

    /// The bounds on each open mutant, and the links among them. `source` gives a mutant's entry and its hash.
    fn decide<'e>(
        &self,
        open: &Open,
        source: impl Fn(usize) -> (&'e Entry, Option<Hash>) + Sync,
    ) -> (Vec<Attempt<Bounds>>, Vec<Link>) {
        if !self.decides() {
            return (vec![Err(Obstacle::NotTried); open.rows.len()], Vec::new());
        }
        let reread = |member: usize| {
            let (entry, hash) = source(member);
            self.read(entry)
                .ok()
                .filter(|(_, digest, _)| Some(digest.hash) == hash)
                .map(|(mutant, ..)| mutant)
        };
        let (budget, members) = (self.job.budget, &open.members);
        let qubits = members.iter().map(|member| member.qubits).fold(self.split.qubits, usize::max);
        let subject = Pair::of_family(self.split, qubits, Question::new(&self.job.options, qubits));
        let subject = subject.after(Done { hashed: true, ..Done::default() });
        let accounts =
            Accounts::new(members.iter().map(|_| budget.work), budget.bytes() as f64 - self.room.taken());
        let mut family = Family::new(&subject, members, &reread, accounts, SCHEDULES);
        family.decide();
        let in_range = |bounds: Attempt<Bounds>| bounds.map(|bounds| bounds.up_to(subject.question.ceiling));
        (family.bounds.into_iter().map(in_range).collect(), family.links)
    }
}

/// The mutants whose hash is not the original's.
#[derive(Default)]
struct Open {
    rows: Vec<usize>,
    /// The hash group of each, numbered as they first appear.
    groups: Vec<usize>,
    /// The same mutants, if they are to be decided.
    members: Vec<Member>,
}

impl Open {
    fn new(rows: &[Row], members: Vec<Option<Member>>, original: Option<Hash>) -> Self {
        let (mut open, mut group_of) = (Self::default(), HashMap::default());
        for (index, (row, member)) in rows.iter().zip(members).enumerate() {
            let Some(hash) = row.hash.filter(|_| row.hash != original) else { continue };
            let next = group_of.len();
            let group = *group_of.entry(hash).or_insert(next);
            open.rows.push(index);
            open.groups.push(group);
            open.members.extend(member.map(|member| Member { group, ..member }));
        }
        open
    }
}

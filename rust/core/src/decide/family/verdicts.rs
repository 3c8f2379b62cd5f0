//! An original with the mutants whose hash is not its own, and what has been proved of each so far.

use std::borrow::Cow;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::accounts::Accounts;
use super::member::Member;
use crate::budget::{Attempt, Meter, Obstacle};
use crate::circuit::{GateOp, Split, only_gates};
use crate::decide::bounds::{Bounds, Relation};
use crate::decide::finding::Finding;
use crate::decide::pair::{Context, Done, Pair, Schedule};
use crate::decide::reduce::Aim;
use crate::decide::window::Window;
use crate::group::{Link, match_fingerprints};
use crate::mutants::SplitMutant;
use crate::peel::identity;
use crate::question::Question;
use crate::sim::Fingerprint;

/// The share of the memory that the windows of one sweep may take.
const WINDOWS_SHARE: f64 = 1.0 / 8.0;
/// The most work for comparing two members whose fingerprints match.
pub const LINK_WORK: f64 = 2.5e8;

/// The table of methods, for the smaller pairs and families that a method makes.
#[derive(Clone, Copy)]
pub struct Schedules {
    pub pair: Schedule,
    pub family: fn(&mut Family),
}

/// Reads a member again. It fails if the file no longer holds what was hashed.
pub type Reread<'a> = &'a (dyn Fn(usize) -> Option<SplitMutant> + Sync);

/// What is known of a member, beside its distance.
#[derive(Clone, Copy, Default)]
pub struct Progress {
    /// Whether no method has anything more to try.
    pub is_closed: bool,
    /// Whether the distance by which its window moves the state is known.
    pub is_swept: bool,
    /// Whether its amplitudes at some likely outcomes have been looked at.
    pub is_probed: bool,
    /// Members with one number here have been compared with one another, and all that are close have been linked.
    pub compared_in: Option<u64>,
}

/// Members are known by their positions.
pub struct Family<'a> {
    /// The original beside itself, at the width of the widest circuit, with the question.
    pub subject: &'a Pair<'a>,
    pub original: &'a Split<'a>,
    pub question: &'a Question,
    pub qubits: usize,
    /// The original's body, if it has nothing but gates.
    pub gates: Option<Vec<GateOp>>,
    pub members: &'a [Member],
    reread: Reread<'a>,
    pub aim: Aim,
    pub accounts: Accounts,
    pub schedules: Schedules,
    /// Each member's distance from the original, or why it has no verdict yet.
    pub bounds: Vec<Attempt<Bounds>>,
    pub progress: Vec<Progress>,
    /// Members that are proved close to one another.
    pub links: Vec<Link>,
    /// Whether some method was stopped by the budget, and not by the cap of a round.
    pub is_cut_short: bool,
}

impl<'a> Family<'a> {
    pub fn new(
        subject: &'a Pair,
        members: &'a [Member],
        reread: Reread<'a>,
        accounts: Accounts,
        schedules: Schedules,
    ) -> Self {
        Self {
            subject,
            original: &subject.original,
            question: &subject.question,
            qubits: subject.qubits(),
            gates: only_gates(subject.original.body.iter()),
            members,
            reread,
            aim: Aim::Everything,
            accounts,
            schedules,
            bounds: vec![Err(Obstacle::NotTried); members.len()],
            progress: vec![Progress::default(); members.len()],
            links: Vec::new(),
            is_cut_short: false,
        }
    }

    /// Runs the table of methods.
    pub fn decide(&mut self) {
        (self.schedules.family)(self);
    }

    /// Gives a method its turn, with so much work for each member. Says whether it could use more.
    pub fn take_turn(&mut self, allowance: f64, method: impl FnOnce(&mut Self)) -> bool {
        let is_capped = self.undecided().any(|member| allowance < self.accounts.left(member));
        self.accounts.allowance = allowance;
        method(self);
        let ran_out = self.accounts.ran_out.swap(false, Relaxed);
        self.is_cut_short |= ran_out && !is_capped;
        ran_out && is_capped
    }

    /// The original's gates, for the methods that suit only where it has nothing else.
    pub fn gates(&self) -> &[GateOp] {
        self.gates.as_deref().expect("the original is static")
    }

    pub fn mutant(&self, member: usize) -> Attempt<Cow<'a, SplitMutant>> {
        match &self.members[member].mutant {
            Some(mutant) => Ok(Cow::Borrowed(mutant)),
            None => (self.reread)(member).map(Cow::Owned).ok_or(Obstacle::Changed),
        }
    }

    /// Whether it is of a kind that one pass over the original can decide.
    pub fn has_sweeps(&self) -> bool {
        self.subject.is_of_operators() || (self.subject.is_static && self.question.is_simulated_whole())
    }

    pub fn measures_every_qubit(&self) -> bool {
        self.original.readout.iter().map(|(_, qubit)| qubit).collect::<HashSet<_>>().len() == self.qubits
    }

    /// Whether the members that measure as the original does have to keep the names of their qubits.
    pub fn is_pinned(&self) -> bool {
        self.question.renaming.is_none() || self.measures_every_qubit()
    }

    /// What a relation of a pair to its window comes to here, where a renaming may yet hide a difference.
    pub fn unless_renamed(&self, relation: Relation) -> Relation {
        if self.is_pinned() { relation } else { Relation::AtMost }
    }

    pub fn undecided(&self) -> impl Iterator<Item = usize> {
        (0..self.members.len())
            .filter(|member| self.bounds[*member].is_err() && !self.progress[*member].is_closed)
    }

    /// Whether a member's measurements are settled only once it is paired with another circuit.
    pub fn needs_padding(&self, member: usize) -> bool {
        self.question.measures_padding && self.members[member].qubits != self.original.qubits
    }

    /// The undecided members that can be held against the original as they are.
    pub fn open(&self) -> Vec<usize> {
        let is_comparable = |member: &usize| {
            self.members[*member].keeps_readout
                || (self.question.sees_outcomes() && !self.needs_padding(*member))
        };
        self.undecided().filter(is_comparable).collect()
    }

    pub fn is_equivalent(&self, member: usize) -> bool {
        self.bounds[member].is_ok_and(|bounds| bounds.high <= self.question.tolerance)
    }

    /// Keeps bounds that prove a verdict. Any others leave the member open.
    pub fn offer(&mut self, member: usize, bounds: Bounds) {
        if let Ok(bounds) = bounds.decisive(self.question.tolerance) {
            self.bounds[member] = Ok(bounds);
        }
    }

    /// Decides a pair of its circuits.
    pub fn decide_pair(
        &self,
        original: &Split,
        mutant: Cow<SplitMutant>,
        done: Done,
        meter: &Meter,
    ) -> Finding {
        let question = self.question.on(&identity(original.qubits.max(mutant.qubits)));
        let context = Context { meter: meter.at_most(f64::INFINITY), schedule: self.schedules.pair };
        context.decide(&Pair::new(original, mutant, question).after(done))
    }

    /// The undecided members that measure as the original does, in batches whose windows fit in memory together.
    pub fn batches(&self, is_wanted: fn(&Progress) -> bool) -> Vec<Vec<usize>> {
        let room = (self.accounts.bytes * WINDOWS_SHARE) as usize;
        let (mut batches, mut held) = (Vec::<Vec<usize>>::new(), usize::MAX);
        for member in self
            .undecided()
            .filter(|member| self.members[*member].keeps_readout && is_wanted(&self.progress[*member]))
        {
            let bytes = self.members[member].window_gates * size_of::<GateOp>();
            held = held.saturating_add(bytes);
            match batches.last_mut() {
                Some(batch) if held <= room => batch.push(member),
                _ => {
                    batches.push(vec![member]);
                    held = bytes;
                }
            }
        }
        batches
    }

    /// Those of a batch that have a window, or with `only_small` a small one, and their windows.
    pub fn windows(&self, batch: &[usize], only_small: bool) -> (Vec<usize>, Vec<Window>) {
        let window = |member: &usize| {
            let window = Window::new(&self.original.body, &self.mutant(*member).ok()?.edits)?;
            (window.operator.is_small() || !only_small).then_some((*member, window))
        };
        let gates: usize = batch.iter().map(|member| 1 + self.members[*member].window_gates).sum();
        batch.par_iter().with_min_len((8192 * batch.len() / gates.max(1)).max(1)).filter_map(window).unzip()
    }

    /// Has `decide` bound the first of `open` in each hash group, and passes its verdict on to the others.
    ///
    /// A member is decided itself where the group's radius leaves its verdict in doubt. It shares a distance only
    /// with a member that is the same circuit to the last digits, and is otherwise given its own.
    pub fn by_groups(
        &mut self,
        open: Vec<usize>,
        mut decide: impl FnMut(&Self, &[usize]) -> Vec<Attempt<Bounds>>,
    ) {
        let (question, members) = (self.question, self.members);
        let mut leader_of = HashMap::default();
        let (leaders, followers): (Vec<_>, Vec<_>) = open
            .into_iter()
            .partition(|member| *leader_of.entry(members[*member].group).or_insert(*member) == *member);
        if leaders.is_empty() {
            return;
        }
        let found = leaders.iter().zip(decide(self, &leaders));
        found
            .filter(|(_, bounds)| *bounds != Err(Obstacle::NotTried))
            .for_each(|(leader, bounds)| self.bounds[*leader] = bounds);

        let mut first_copy: HashMap<_, _> =
            leaders.iter().filter_map(|leader| Some((members[*leader].identity()?, *leader))).collect();
        let (mut on_their_own, mut copies) = (Vec::new(), Vec::new());
        for member in followers {
            let led = self.bounds[leader_of[&members[member].group]];
            self.bounds[member] =
                led.and_then(|bounds| bounds.widened(question.hash_radius()).decisive(question.tolerance));
            if self.bounds[member] == Err(Obstacle::Borderline) {
                on_their_own.push(member);
            } else if led.is_ok_and(|bounds| bounds.distance.is_some()) {
                match members[member].identity().map(|identity| *first_copy.entry(identity).or_insert(member))
                {
                    Some(first) if first != member => copies.push((member, first)),
                    _ => on_their_own.push(member),
                }
            }
        }
        if !on_their_own.is_empty() {
            for (member, own) in on_their_own.iter().zip(decide(self, &on_their_own)) {
                if own.is_ok() || self.bounds[*member].is_err() {
                    self.bounds[*member] = own;
                }
            }
        }
        for (member, first) in copies {
            let distance = self.bounds[first].ok().and_then(|bounds| bounds.distance);
            self.bounds[member] = self.bounds[member].map(|bounds| Bounds { distance, ..bounds });
        }
    }

    /// Links members whose fingerprints match, on the bound that `proved` gives or else by comparing the two. If the
    /// fingerprints are of just what the question looks at, which `relation` says, no link among these is missed.
    pub fn link(
        &mut self,
        mut fingerprints: Vec<(usize, Fingerprint)>,
        relation: Relation,
        proved: impl Fn(Link) -> Option<f64>,
    ) {
        if self.aim == Aim::Differences {
            return;
        }
        fingerprints.retain(|(member, _)| !self.is_equivalent(*member));
        if self.unless_renamed(relation) == Relation::Equal {
            fingerprints
                .iter()
                .for_each(|(member, one)| self.progress[*member].compared_in = Some(one.space));
        }
        let (mut seen, mut unproved) = (HashSet::default(), Vec::new());
        for (a, b, gap) in match_fingerprints(fingerprints, self.question.tolerance) {
            let groups = (self.members[a].group, self.members[b].group);
            match proved((a, b, gap)) {
                _ if groups.0 == groups.1 => {}
                Some(bound) => self.links.push((a, b, bound)),
                None => unproved.extend(seen.insert(groups).then_some((a, b))),
            }
        }
        self.confirm(unproved, LINK_WORK);
    }

    /// Links the pairs of members that prove to be close within so much `work`, and gives those that prove not to be.
    pub fn confirm(&mut self, mut pairs: Vec<(usize, usize)>, work: f64) -> Vec<(usize, usize)> {
        // The second of each pair pays.
        let mut payers = HashSet::default();
        pairs.retain(|(_, b)| payers.insert(*b));
        let allowance = std::mem::replace(&mut self.accounts.allowance, work);
        let compare = |&(a, b): &(usize, usize)| {
            let [first, second] = [a, b].map(|member| Ok(self.mutant(member)?.of(self.original).to_split()));
            // Two small edits of one circuit are no compilation, however far apart they lie.
            let done = Done {
                hashed: true,
                peeled: self.members[a].is_near && self.members[b].is_near,
                ..Done::default()
            };
            let (first, second) = (first?, second?);
            let mutant = Cow::Owned(SplitMutant::between(&first, &second));
            self.accounts.spend(&[b], |meter| Ok(self.decide_pair(&first, mutant, done, meter).bounds))
        };
        let found: Vec<Attempt<Bounds>> = pairs.par_iter().with_max_len(1).map(compare).collect();
        self.accounts.allowance = allowance;
        let (tolerance, found) = (
            self.question.tolerance,
            pairs.into_iter().zip(found).filter_map(|(pair, found)| Some((pair, found.ok()?))),
        );
        let (close, others): (Vec<_>, Vec<_>) = found.partition(|(_, bounds)| bounds.high <= tolerance);
        self.links.extend(close.into_iter().map(|((a, b), bounds)| (a, b, bounds.high)));
        others.into_iter().filter(|(_, bounds)| bounds.low > tolerance).map(|(pair, _)| pair).collect()
    }
}

//! An original with the mutants whose hash is not its own, and what has been proved of each so far.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::bounds::Bounds;
use super::problem::{Context, Pair, Problem, Relation};
use super::window::Window;
use crate::budget::{Attempt, Obstacle};
use crate::circuit::{GateOp, Op, Split, only_gates};
use crate::group::{Link, match_fingerprints};
use crate::mutants::SplitMutant;
use crate::options::Level;
use crate::sim::Fingerprint;
use crate::verdict::Verdict;

/// The share of the memory that the windows of one sweep may take.
const WINDOWS_SHARE: f64 = 1.0 / 4.0;

/// A mutant that adds more operations than this has been through a compiler.
const FEW_ADDED: usize = 8;

/// What is wanted of a family. One that stands in for another need only give what carries over.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Aim {
    /// Every verdict and link, at the cost of taking members one by one.
    Everything,
    /// The verdicts and links that shared work gives.
    Shared,
    /// Only the proofs of `distinct` among those.
    Differences,
    /// Only the proofs of `equivalent` and the links among those.
    Closeness,
}

impl Aim {
    pub fn wants_links(self) -> bool {
        self != Self::Differences
    }

    pub fn wants_differences(self) -> bool {
        self != Self::Closeness
    }

    /// The same aim, but that no member is taken by itself.
    pub fn shared_only(self) -> Self {
        if self == Self::Everything { Self::Shared } else { self }
    }
}

/// One mutant of a family.
pub struct Member {
    /// Its hash group. Groups are numbered in the order of their first members.
    group: usize,
    /// See [`crate::canon::Digest`].
    exact_angles: Option<u64>,
    pub qubits: usize,
    /// The stretch of the original from its first edit to its last.
    pub span: Range<usize>,
    /// The most gates that its window can have.
    window_gates: usize,
    keeps_readout: bool,
    /// Whether its edits add as little as a few mutations do.
    is_near: bool,
    /// Its edits, unless they were too large to keep, and have to be read again.
    mutant: Option<SplitMutant>,
}

impl Member {
    pub fn new(original: &Split, mutant: SplitMutant, exact_angles: Option<u64>, keep: bool) -> Self {
        let span = mutant.edits.span(&original.body);
        Self {
            group: 0,
            exact_angles,
            qubits: mutant.qubits,
            window_gates: 2 * span.len() + mutant.edits.added(),
            keeps_readout: mutant.readout.is_none(),
            is_near: Self::is_small(&mutant),
            mutant: keep.then_some(mutant),
            span,
        }
    }

    /// Whether a mutant's edits take about as much memory as its row, and so are always worth keeping.
    pub fn is_small(mutant: &SplitMutant) -> bool {
        mutant.edits.added() <= FEW_ADDED
    }

    pub fn in_group(self, group: usize) -> Self {
        Self { group, ..self }
    }

    pub fn is_near(&self) -> bool {
        self.is_near
    }

    /// What it shares with just those members that are the same circuit, but for rounding.
    fn identity(&self) -> Option<(usize, u64)> {
        self.exact_angles.map(|angles| (self.group, angles))
    }
}

/// The memory for the edits of a family's members. Those that find no room are read again when they are needed.
pub struct Room {
    bytes: usize,
    asked_for: AtomicUsize,
}

impl Room {
    pub fn new(bytes: usize) -> Self {
        Self { bytes, asked_for: AtomicUsize::new(0) }
    }

    /// Whether a mutant's edits may be kept.
    pub fn takes(&self, mutant: &SplitMutant) -> bool {
        let bytes = mutant.edits.added() * size_of::<Op>();
        Member::is_small(mutant) || self.asked_for.fetch_add(bytes, Relaxed) + bytes <= self.bytes
    }
}

/// Reads a member again. It fails if the file no longer holds what was hashed.
type Reread<'a> = &'a (dyn Fn(usize) -> Option<SplitMutant> + Sync);

/// Members are known by their positions.
pub struct Family<'a> {
    pub context: Context<'a>,
    pub aim: Aim,
    pub original: &'a Split<'a>,
    /// The original's body, if it has nothing but gates.
    pub gates: Option<Vec<GateOp>>,
    /// The width of the widest circuit.
    pub qubits: usize,
    pub members: &'a [Member],
    pub(super) reread: Reread<'a>,
    /// Whether its members are what peeling has left of another family's.
    pub is_recovered: bool,
    /// Whether each member's window has been examined.
    pub window_seen: Vec<bool>,
    /// Each member's distance from the original. It is open while this is [`Obstacle::NotTried`].
    pub bounds: Vec<Attempt<Bounds>>,
    /// Members that are proved close to one another.
    pub links: Vec<Link>,
}

impl<'a> Family<'a> {
    pub fn new(context: Context<'a>, original: &'a Split, members: &'a [Member], reread: Reread<'a>) -> Self {
        Self {
            context,
            aim: Aim::Everything,
            original,
            gates: only_gates(original.body.iter()),
            qubits: members.iter().map(|member| member.qubits).fold(original.qubits, usize::max),
            members,
            reread,
            is_recovered: false,
            window_seen: vec![false; members.len()],
            bounds: vec![Err(Obstacle::NotTried); members.len()],
            links: Vec::new(),
        }
    }

    /// The original's gates, for the checkers that are scheduled only where it has nothing else.
    pub fn gates(&self) -> &[GateOp] {
        self.gates.as_deref().expect("the original is static")
    }

    pub fn mutant(&self, member: usize) -> Attempt<Cow<'a, SplitMutant>> {
        match &self.members[member].mutant {
            Some(mutant) => Ok(Cow::Borrowed(mutant)),
            None => (self.reread)(member).map(Cow::Owned).ok_or(Obstacle::Changed),
        }
    }

    pub fn measures_every_qubit(&self) -> bool {
        self.original.readout.iter().map(|(_, qubit)| qubit).collect::<HashSet<_>>().len() == self.qubits
    }

    /// What a window's distance says of its mutant's. A renaming, a measurement or a scope may yet hide a difference.
    pub fn window_relation(&self) -> Relation {
        let options = self.context.options;
        let is_pinned = self.measures_every_qubit() || !options.renames_qubits();
        let is_all_seen = options.level != Level::Outcome && !options.is_scoped() && is_pinned;
        if is_all_seen { Relation::Equal } else { Relation::AtMost }
    }

    pub fn open(&self) -> impl Iterator<Item = usize> {
        (0..self.members.len()).filter(|member| self.bounds[*member] == Err(Obstacle::NotTried))
    }

    /// Keeps bounds that prove a verdict. Any others leave the member open.
    pub fn offer(&mut self, member: usize, bounds: Bounds) {
        if let Ok(bounds) = bounds.decisive(self.context.options.tolerance) {
            self.bounds[member] = Ok(bounds);
        }
    }

    /// The open members that measure as the original does, in batches whose windows fit in memory together.
    pub fn batches(&self) -> Vec<Vec<usize>> {
        let room = (self.context.meter.bytes * WINDOWS_SHARE) as usize;
        let (mut batches, mut held) = (Vec::<Vec<usize>>::new(), usize::MAX);
        for member in self.open().filter(|member| self.members[*member].keeps_readout) {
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

    /// Has `decide` bound the first open member of each hash group, and passes its verdict on to the others.
    ///
    /// A member is decided itself where the group's radius leaves its verdict in doubt. It shares a distance only
    /// with a member that is the same circuit to the last digits, and is otherwise given its own.
    pub fn by_groups(&mut self, mut decide: impl FnMut(&Self, &[usize]) -> Vec<Attempt<Bounds>>) {
        let (options, members) = (self.context.options, self.members);
        let mut leader_of = HashMap::default();
        let (leaders, followers): (Vec<_>, Vec<_>) = self
            .open()
            .partition(|member| *leader_of.entry(members[*member].group).or_insert(*member) == *member);
        if leaders.is_empty() {
            return;
        }
        leaders.iter().zip(decide(self, &leaders)).for_each(|(leader, bounds)| self.bounds[*leader] = bounds);

        let mut first_copy: HashMap<_, _> =
            leaders.iter().filter_map(|leader| Some((members[*leader].identity()?, *leader))).collect();
        let (mut on_their_own, mut copies) = (Vec::new(), Vec::new());
        for member in followers {
            let led = self.bounds[leader_of[&members[member].group]];
            self.bounds[member] =
                led.and_then(|bounds| bounds.widened(options.hash_radius()).decisive(options.tolerance));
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

    /// Links members whose fingerprints match, on the bound that `proved` gives or else by comparing the two.
    pub fn link(
        &mut self,
        mut fingerprints: Vec<(usize, Fingerprint)>,
        proved: impl Fn(Link) -> Option<f64>,
    ) {
        if !self.aim.wants_links() {
            return;
        }
        let tolerance = self.context.options.tolerance;
        let is_equivalent = |bounds: Bounds| bounds.verdict(tolerance) == Verdict::Equivalent;
        fingerprints.retain(|(member, _)| !self.bounds[*member].is_ok_and(is_equivalent));
        let (mut seen, mut unproved) = (HashSet::default(), Vec::new());
        for (a, b, gap) in match_fingerprints(fingerprints, tolerance) {
            let groups = (self.members[a].group, self.members[b].group);
            match proved((a, b, gap)) {
                _ if groups.0 == groups.1 => {}
                Some(bound) => self.links.push((a, b, bound)),
                None => unproved.extend(seen.insert(groups).then_some((a, b))),
            }
        }
        self.confirm(unproved);
    }

    /// Links the pairs of members that prove to be close.
    pub fn confirm(&mut self, unproved: Vec<(usize, usize)>) {
        let circuit =
            |member: usize| self.mutant(member).ok().map(|mutant| mutant.of(self.original).to_split());
        let confirm = |(a, b): (usize, usize)| {
            let (first, second) = (circuit(a)?, circuit(b)?);
            // States are compared at another point where the final measurements differ, so no path may mix the two.
            (self.context.options.level == Level::Outcome || first.readout == second.readout).then_some(())?;
            // Two small edits of one circuit are no compilation, however far apart they lie.
            let is_peeled = self.members[a].is_near && self.members[b].is_near;
            let pair = Pair { is_peeled, ..Pair::between(&first, &second) };
            Some((a, b, self.context.decide(&Problem::Pair(pair)).ok()?.bounds.high))
        };
        let confirmed: Vec<_> = unproved.into_par_iter().with_max_len(1).filter_map(confirm).collect();
        self.links.extend(confirmed);
    }
}

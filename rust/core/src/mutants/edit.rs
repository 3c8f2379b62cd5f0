//! How one list of operations is made from another.

use std::ops::Range;

use smallvec::SmallVec;

use crate::circuit::{Op, Qubit};

/// Puts some operations in place of a stretch of the original's.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    /// Where the stretch starts in the original.
    pub at: usize,
    /// How many operations go.
    pub removed: usize,
    /// What takes their place.
    pub added: Vec<Op>,
}

impl Edit {
    /// The positions of the operations that go.
    pub fn range(&self) -> Range<usize> {
        self.at..self.at + self.removed
    }
}

/// Two differences are separate edits if this many equal operations lie between them.
const SEPARATION: usize = 4;
/// How many operations, of both lists together, are skipped in search of the place where they agree again.
const REACH: usize = 32;
/// The most operations, of both lists together, in a stretch that counts as short.
const NEAR_OPERATIONS: usize = 16;
/// A mutant that adds more operations than this has been through a compiler.
const FEW_ADDED: usize = 8;

/// Edits that do not overlap, in the order of their positions.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Edits(SmallVec<[Edit; 1]>);

fn common_prefix<'a>(a: impl IntoIterator<Item = &'a Op>, b: impl IntoIterator<Item = &'a Op>) -> usize {
    a.into_iter().zip(b).take_while(|(a, b)| a.is(b)).count()
}

/// The fewest operations to skip in each list, so that the two then agree for a while.
fn realignment(before: &[Op], after: &[Op]) -> Option<(usize, usize)> {
    let agree = |&(removed, added): &(usize, usize)| {
        let runs = before.get(removed..removed + SEPARATION).zip(after.get(added..added + SEPARATION));
        runs.is_some_and(|(a, b)| common_prefix(a, b) == SEPARATION)
    };
    if before.len().min(after.len()) < SEPARATION {
        return None;
    }
    (1..=REACH).flat_map(|both| (0..=both).map(move |removed| (removed, both - removed))).find(agree)
}

impl Edits {
    /// The edits that make `after` from `before`.
    pub fn between(before: &[Op], after: &[Op]) -> Self {
        Self::replacing(before, 0..before.len(), after)
    }

    /// What [`between`](Self::between) gives for `before` with `middle` in place of its operations in `range`.
    pub fn replacing(before: &[Op], range: Range<usize>, middle: &[Op]) -> Self {
        let (old, rest) = (&before[range.clone()], &before[range.end..]);
        let after = || middle.iter().chain(rest);
        let shorter = old.len().min(middle.len());
        let prefix = if old.len() == middle.len() {
            common_prefix(old, middle)
        } else {
            common_prefix(&before[range.start..], after())
        };
        let at = range.start + prefix;
        let mut edits = Self::default();
        if prefix >= shorter {
            // Operations were only put in or only taken out, perhaps among copies of themselves.
            let added = after().skip(prefix).take(middle.len() - shorter).cloned().collect();
            edits.push(Edit { at, removed: old.len() - shorter, added });
        } else {
            let (old, new) = (&old[prefix..], &middle[prefix..]);
            let suffix = common_prefix(old.iter().rev(), new.iter().rev());
            edits.push_differences(at, &old[..old.len() - suffix], &new[..new.len() - suffix]);
        }
        edits
    }

    fn push(&mut self, edit: Edit) {
        if edit.removed > 0 || !edit.added.is_empty() {
            self.0.push(edit);
        }
    }

    /// Adds the edits between two lists that differ at both ends. `old` starts at `at` in the original.
    fn push_differences(&mut self, mut at: usize, mut old: &[Op], mut new: &[Op]) {
        while let Some((removed, added)) = realignment(old, new) {
            self.push(Edit { at, removed, added: new[..added].to_vec() });
            let shared = common_prefix(&old[removed..], &new[added..]);
            (at, old, new) = (at + removed + shared, &old[removed + shared..], &new[added + shared..]);
        }
        self.push(Edit { at, removed: old.len(), added: new.to_vec() });
    }

    /// Where a lone edit doubles an operation, puts the new copy first. That is the position at which the other
    /// edits of this operation are examined, so they can share the work.
    pub(super) fn put_double_first(&mut self, before: &[Op]) {
        if let [Edit { at, removed: 0, added }] = &mut self.0[..]
            && let ([added], [.., last]) = (&added[..], &before[..*at])
        {
            *at -= usize::from(added.is(last));
        }
    }

    /// The edits.
    pub fn list(&self) -> &[Edit] {
        &self.0
    }

    /// The edit, if there is just one.
    pub fn lone(&self) -> Option<&Edit> {
        self.0.first().filter(|_| self.0.len() == 1)
    }

    /// The stretch of the original from the first edit to the last.
    pub fn span(&self, before: &[Op]) -> Range<usize> {
        match (self.0.first(), self.0.last()) {
            (Some(first), Some(last)) => first.at..last.range().end,
            _ => before.len()..before.len(),
        }
    }

    /// The number of operations that they put in.
    pub fn added(&self) -> usize {
        self.0.iter().map(|edit| edit.added.len()).sum()
    }

    /// Whether they lie within a short stretch, as those of a mutation do and those of a compiler do not.
    pub fn is_near(&self, before: &[Op]) -> bool {
        self.span(before).len() + self.added() <= NEAR_OPERATIONS
    }

    /// Whether they add as little as a few mutations do, however far apart.
    pub fn is_few(&self) -> bool {
        self.added() <= FEW_ADDED
    }

    /// The same edits, with their operations on other qubits.
    pub fn renamed(&self, name: &impl Fn(Qubit) -> Qubit) -> Self {
        let mut edits = self.clone();
        edits.0.iter_mut().flat_map(|edit| &mut edit.added).for_each(|op| op.rename(name));
        edits
    }

    /// One edit that does the work of all, by taking in whatever lies between them.
    pub fn joined(&self, before: &[Op]) -> Edit {
        let span = self.span(before);
        Edit { at: span.start, removed: span.len(), added: self.apply(before, span).cloned().collect() }
    }

    /// What becomes of the original's operations in `range`, which covers all the edits.
    pub fn apply<'a>(&'a self, before: &'a [Op], range: Range<usize>) -> impl Iterator<Item = &'a Op> {
        self.pieces(before, range).flatten()
    }

    /// The same as [`apply`](Self::apply), as stretches that are kept and stretches that are put in.
    pub(super) fn pieces<'a>(
        &'a self,
        before: &'a [Op],
        range: Range<usize>,
    ) -> impl Iterator<Item = &'a [Op]> {
        let (mut from, last) = (range.start, self.0.last().map_or(range.start, |last| last.range().end));
        let around = self.0.iter().flat_map(move |edit| {
            [&before[std::mem::replace(&mut from, edit.range().end)..edit.at], &edit.added[..]]
        });
        around.chain([&before[last..range.end]])
    }
}

/// One edit, as it is given.
impl From<Edit> for Edits {
    fn from(edit: Edit) -> Self {
        Self([edit].into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Few different operations, so that many of them repeat.
    fn ops(random: &mut fastrand::Rng, count: usize) -> Vec<Op> {
        (0..count).map(|_| Op::Reset(random.u16(..3))).collect()
    }

    #[test]
    fn edits_found_within_a_range_are_those_of_the_whole_lists() {
        let mut random = fastrand::Rng::with_seed(7);
        for round in 0..20_000 {
            let (before, middle) = (ops(&mut random, 30), ops(&mut random, round % 14));
            let start = random.usize(..=30);
            let range = start..random.usize(start..=30);
            let after = [&before[..range.start], &middle, &before[range.end..]].concat();
            let edits = Edits::replacing(&before, range, &middle);
            assert!(edits.apply(&before, 0..30).eq(&after));
            assert_eq!(edits, Edits::between(&before, &after));
        }
    }

    #[test]
    fn distant_edits_stay_apart() {
        let before: Vec<_> = (0..1000).map(Op::Reset).collect();
        let mut after = before.clone();
        after[990] = Op::Measure(0, 0);
        after.drain(500..502);
        after.insert(10, Op::Measure(1, 0));
        let edits = Edits::between(&before, &after);
        let found: Vec<_> =
            edits.list().iter().map(|edit| (edit.at, edit.removed, edit.added.len())).collect();
        assert_eq!(found, [(10, 0, 1), (500, 2, 0), (990, 1, 1)]);
    }
}

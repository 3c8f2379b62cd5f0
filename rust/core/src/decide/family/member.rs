//! What a family holds of each mutant.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::circuit::{Op, Split};
use crate::mutants::SplitMutant;

/// One mutant of a family.
pub struct Member {
    /// Its hash group. Groups are numbered in the order of their first members.
    pub group: usize,
    /// See [`crate::canon::Digest`].
    pub exact_angles: Option<u64>,
    pub qubits: usize,
    /// The stretch of the original from its first edit to its last.
    pub span: Range<usize>,
    /// The most gates that its window can have.
    pub window_gates: usize,
    pub keeps_readout: bool,
    /// Whether its edits add as little as a few mutations do.
    pub is_near: bool,
    /// Whether they add nothing but gates with known angles.
    pub is_static: bool,
    /// Its edits, unless they were too large to keep, and have to be read again.
    pub mutant: Option<SplitMutant>,
}

impl Member {
    /// A member of group 0, whose edits are kept if there is `room`.
    pub fn new(original: &Split, mutant: SplitMutant, exact_angles: Option<u64>, room: &Room) -> Self {
        let span = mutant.edits.span(&original.body);
        Self {
            group: 0,
            exact_angles,
            qubits: mutant.qubits,
            window_gates: 2 * span.len() + mutant.edits.added(),
            keeps_readout: mutant.readout.is_none(),
            is_static: mutant
                .edits
                .list()
                .iter()
                .flat_map(|edit| &edit.added)
                .all(|op| op.as_gate().is_some()),
            is_near: mutant.edits.is_few(),
            mutant: room.takes(&mutant).then_some(mutant),
            span,
        }
    }

    /// What it shares with just those members that are the same circuit, but for rounding.
    pub fn identity(&self) -> Option<(usize, u64)> {
        self.exact_angles.map(|angles| (self.group, angles))
    }
}

/// The memory for the edits of a family's members. Those that find no room are read again when they are needed.
pub struct Room {
    bytes: usize,
    asked_for: AtomicUsize,
}

impl Room {
    pub fn new(bytes: f64) -> Self {
        Self { bytes: bytes as usize, asked_for: AtomicUsize::new(0) }
    }

    /// Whether a mutant's edits may be kept. A few take about as much memory as its row, and always are.
    fn takes(&self, mutant: &SplitMutant) -> bool {
        let bytes = mutant.edits.added() * size_of::<Op>();
        mutant.edits.is_few() || self.asked_for.fetch_add(bytes, Relaxed) + bytes <= self.bytes
    }

    /// A bound on the memory that is taken, which does not depend on the order of the asking.
    pub fn taken(&self) -> f64 {
        self.asked_for.load(Relaxed).min(self.bytes) as f64
    }
}

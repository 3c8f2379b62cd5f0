//! The one rule by which classes get their numbers.

use std::hash::Hash;

use foldhash::HashMap;

/// Numbers the classes of one program. 0 is the original's, and the others count from 1 as they first appear.
pub struct Numbering<L>(HashMap<L, u32>);

impl<L: Hash + Eq> Numbering<L> {
    pub fn new() -> Self {
        Self(HashMap::default())
    }

    /// The number of the class with this label. `None` stands for the original's class.
    pub fn number(&mut self, label: Option<L>) -> u32 {
        let next = self.0.len() as u32 + 1;
        label.map_or(0, |label| *self.0.entry(label).or_insert(next))
    }
}

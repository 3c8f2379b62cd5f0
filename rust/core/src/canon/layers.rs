//! Orders a word by what commutes with what, and drops what can reach either end without effect.

use foldhash::HashMap;

use crate::interrupt;
use crate::pauli::{Blockers, Item, Pauli};

/// Gives each item the length of the longest chain of anticommuting items that ends in it. A rotation that could
/// come first, and whose axis `stabilises` the starting state, is only a phase and is dropped.
pub fn layered<P: Pauli>(
    qubits: usize,
    items: Vec<Item<P>>,
    stabilises: impl Fn(&P) -> bool,
) -> Vec<(u32, Item<P>)> {
    let mut earlier = Blockers::new(qubits, items.len());
    let mut layer_of_bit = HashMap::default();
    let mut layered = Vec::with_capacity(items.len());
    for item in items {
        interrupt::poll();
        let mut below =
            item.bits().iter().filter_map(|bit| layer_of_bit.get(bit).copied()).max().unwrap_or(0);
        item.axes().for_each(|axis| below = earlier.blocker(axis, below).unwrap_or(below));
        if below == 0 && item.axis().is_some_and(&stabilises) {
            continue;
        }
        item.axes().for_each(|axis| _ = earlier.insert(axis.clone(), below + 1));
        item.bits().iter().for_each(|bit| _ = layer_of_bit.insert(*bit, below + 1));
        layered.push((below + 1, item));
    }
    layered
}

/// Drops each rotation that commutes with the observables and with all that is kept after it, and says whether
/// there was one.
pub fn trim_unobserved<'a, P: Pauli>(
    qubits: usize,
    items: &mut Vec<Item<P>>,
    observables: impl Iterator<Item = &'a P>,
) -> bool {
    let (mut later, before) = (Blockers::new(qubits, items.len() + qubits), items.len());
    observables.for_each(|observable| _ = later.push(observable.clone()));
    items.reverse();
    items.retain(|item| {
        let kept = item.axis().is_none_or(|axis| later.blocker(axis, 0).is_some());
        item.axes().filter(|_| kept).for_each(|axis| _ = later.push(axis.clone()));
        kept
    });
    items.reverse();
    items.len() < before
}

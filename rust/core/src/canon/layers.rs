//! Orders a word by what commutes with what, and drops what can reach either end without effect.

use foldhash::HashMap;
use pulp::Arch;

use crate::circuit::Angle;
use crate::pauli::layers::{Layers, Listed, Packed};
use crate::pauli::{Blockers, Item, Pauli, Rotation};
use crate::simd::with_simd;

/// Gives each item the length of the longest chain of anticommuting items that ends in it. A rotation that could
/// come first, and whose axis `stabilises` the starting state, is only a phase and is dropped.
pub fn layered<P: Pauli>(
    qubits: usize,
    items: Vec<Item<P>>,
    stabilises: impl Fn(&P) -> bool,
) -> Vec<(u32, Item<P>)> {
    match Packed::new(qubits, items.iter().map(|item| item.axes().count()).sum()) {
        Some(packed) => with_simd!(Arch::new(), |_simd| into_layers(packed, items, stabilises)),
        None => into_layers(Listed::new(qubits), items, stabilises),
    }
}

#[inline(always)]
fn into_layers<P: Pauli>(
    mut earlier: impl Layers<P>,
    items: Vec<Item<P>>,
    stabilises: impl Fn(&P) -> bool,
) -> Vec<(u32, Item<P>)> {
    let mut layer_of_bit = HashMap::default();
    let mut layered = Vec::with_capacity(items.len());
    for item in items {
        let mut below =
            item.bits().iter().filter_map(|bit| layer_of_bit.get(bit).copied()).max().unwrap_or(0);
        for axis in item.axes() {
            below = earlier.blocker(axis, below);
        }
        if below == 0 && item.axis().is_some_and(&stabilises) {
            continue;
        }
        for axis in item.axes() {
            earlier.insert(axis, below + 1);
        }
        item.bits().iter().for_each(|bit| _ = layer_of_bit.insert(*bit, below + 1));
        layered.push((below + 1, item));
    }
    layered
}

/// Sorts items by their layers, and within each. Layers are many and small, so they are first counted out.
pub fn sorted<P: Pauli>(mut items: Vec<(u32, Item<P>)>) -> Vec<(u32, Item<P>)> {
    let mut ends = vec![0; items.iter().map(|(layer, _)| *layer as usize + 1).max().unwrap_or(0)];
    items.iter().for_each(|(layer, _)| ends[*layer as usize] += 1);
    ends.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    let blank = || (0, Item::Rotation(Rotation { axis: P::default(), angle: Angle::ZERO }));
    let mut sorted: Vec<_> = std::iter::repeat_with(blank).take(items.len()).collect();
    for item in &mut items {
        let end = &mut ends[item.0 as usize];
        std::mem::swap(&mut sorted[*end], item);
        *end += 1;
    }
    for layer in ends.windows(2) {
        sorted[layer[0]..layer[1]].sort_unstable_by(|(_, a), (_, b)| match (a, b) {
            (Item::Rotation(a), Item::Rotation(b)) => a.cmp(b),
            _ => a.cmp(b),
        });
    }
    sorted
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
        let kept = item.axis().is_none_or(|axis| later.blocks(axis, 0));
        item.axes().filter(|_| kept).for_each(|axis| _ = later.push(axis.clone()));
        kept
    });
    items.reverse();
    items.len() < before
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pauli::Narrow;

    #[test]
    fn counting_layers_out_gives_the_order_of_a_plain_sort() {
        let mut random = fastrand::Rng::with_seed(0);
        for length in 0..100 {
            let item = |_| {
                let (axis, angle) = (Narrow::single(random.usize(..4)), Angle::from_units(random.i64(-2..3)));
                let item = match random.u8(..5) {
                    0 => Item::Symbolic(Box::new((axis, "t".to_owned()))),
                    _ => Item::Rotation(Rotation { axis, angle }),
                };
                (random.u32(1..9), item)
            };
            let mut items: Vec<_> = (0..length).map(item).collect();
            let counted = sorted(items.clone());
            items.sort();
            assert_eq!(counted, items);
        }
    }
}

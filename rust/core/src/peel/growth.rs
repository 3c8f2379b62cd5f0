//! Multiplies one more gate into a block on two wires, and sees whether it still entangles them.

use super::core::{Core, ENTANGLEMENT_FLOOR};
use super::memo::{Inputs, Memo};
use super::single::{Double, Single, as_gate, double_of, side_by_side, size};
use crate::circuit::GateOp;

/// U is kept unless SWAP·U is less entangling by this much, so that rounding breaks no tie.
const MIRROR_MARGIN: f64 = 1e-3;

/// A block with one more gate on its two wires.
#[derive(Clone)]
pub struct Grown {
    pub matrix: Double,
    /// Whether it is less entangling with a swap after it.
    pub prefers_mirror: bool,
    /// If it is nearly a product, after a swap if it prefers one: each wire's gate and its size, and the error.
    pub factors: Option<([(GateOp, f64); 2], f64)>,
}

/// `earlier` is the block so far, with what has come since on each wire.
pub fn grown(earlier: Option<(&Double, &[Single; 2])>, gate: &GateOp, is_reversed: bool) -> Grown {
    thread_local!(static BLOCKS: Memo<Grown> = Memo::new());
    let mut inputs = Inputs::default();
    inputs.gate(gate).words(&[is_reversed.into()]);
    if let Some((block, [first, second])) = earlier {
        inputs.numbers(block.as_slice()).numbers(first.as_slice()).numbers(second.as_slice());
    }
    let work = || {
        let own = double_of(gate, is_reversed);
        let matrix = earlier.map_or(own, |(block, loose)| own * side_by_side(loose) * block);
        let mut core = Core::of(&matrix);
        let (plain, mirrored) = (core.entanglement(0, 0), core.entanglement(1, 0));
        let prefers_mirror = mirrored < plain - MIRROR_MARGIN;
        if prefers_mirror {
            core.trade_rows([0, 1]);
        }
        let factors = (plain.min(mirrored) < ENTANGLEMENT_FLOOR).then(|| {
            let (singles, error) = core.into_product();
            ([0, 1].map(|k| (as_gate(&singles[k].1, 0), size(&singles[k].1))), error)
        });
        Grown { matrix, prefers_mirror, factors }
    };
    BLOCKS.with(|blocks| blocks.get(&inputs, work))
}

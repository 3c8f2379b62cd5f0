//! Bounds a wide window's distance from the identity by folding it into Pauli rotations.
//!
//! Folding sees through changes of gate set, routing and commutation. If no Clifford operator is left, the window
//! is no further from the identity than the sum of the rotations that are.

use crate::budget::Attempt;
use crate::circuit::Op;
use crate::decide::bounds::Bounds;
use crate::decide::problem::{Answer, Context, Cut};
use crate::pauli::{ErrorBudget, Fold, Folded, Frame, Item, Step, Wide};
use crate::verdict::Proof;

/// The work of folding one gate.
const GATE_COST: f64 = 500.0;

pub fn check<'a>(cut: &'a Cut, context: Context) -> Attempt<Answer<'a>> {
    let (window, tolerance) = (cut.window.within(&cut.window.qubits), context.options.tolerance);
    context.meter.afford(GATE_COST * window.gates.len() as f64)?;
    let identity = Frame::<Wide>::identity(window.qubits.len());
    let mut fold =
        Fold::new(identity.clone(), window.gates.len(), ErrorBudget::new(tolerance / 16.0, tolerance));
    window.gates.iter().for_each(|gate| fold.push(Step::Op(&Op::Gate(*gate)), false));
    let Folded { items, frame, moved } = fold.finish();
    if frame != identity {
        return Ok(Answer::Pass);
    }
    let size = |item: &Item<Wide>| match item {
        Item::Rotation(rotation) => rotation.angle.radians().abs() / 2.0,
        Item::Node(_) => 2.0,
    };
    Ok(Bounds::at_most(moved + items.iter().map(size).sum::<f64>(), Proof::Window).into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decide::checkers::harness::*;

    #[test]
    fn it_proves_equivalence_and_nothing_else() {
        cancels_equal_windows(check);
    }
}

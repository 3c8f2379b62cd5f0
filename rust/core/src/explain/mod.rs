//! What a user can do with a pair that is not equivalent: look at the place, run a witness, or change an option.
//!
//! An option is named only after the pair has been proved equivalent under it.

mod diagnosis;
mod input_witness;
mod measurements;
mod place;
mod sliding;
mod witness;

pub(crate) use diagnosis::Diagnosis;
pub use measurements::Mismatch;
pub use place::Place;
pub use witness::Witness;

use crate::circuit::{Circuit, Gate, Op};
use crate::decide::engines::path_sum;
use crate::decide::{Binding, Bounds, Finding, Judge, bound, finite_bindings, parameters};
use crate::layout::Placement;
use crate::mutants::Edits;
use crate::peel::{End, Residue, negligible};
use crate::question::{Level, Measurements, Options};
use crate::verdict::Proof;
use place::suspects;

/// Circuits further apart than this differ by more than small rotations.
const LOOSEST_TOLERANCE: f64 = 0.03;
/// Where peeling leaves more operations than this, a narrower place is looked for.
const SHORT_PLACE: usize = 24;
/// Circuits that only a sum over paths tells apart have no blocks in common. Past this length none are looked for.
const LONGEST_NETWORK: usize = 8000;
/// In a circuit of no more operations than this, even one changed gate may be a matter of layout.
const FEW_OPERATIONS: usize = 8;

/// Why a pair is not equivalent.
#[derive(Clone, Debug, Default)]
pub struct Explanation {
    /// Where the two differ.
    pub place: Option<Place>,
    /// For a distinct pair, something that shows it.
    pub witness: Option<Witness>,
    /// The values of the parameters for which the witness holds.
    pub parameters: Option<Binding>,
    /// A final measurement in which they differ, where that makes them distinct.
    pub mismatch: Option<Mismatch>,
    /// A tolerance under which they are equivalent, if they differ only by small rotations.
    pub passing_tolerance: Option<f64>,
    /// A placement under which they are equivalent.
    pub passing_layout: Option<Placement>,
}

/// `placed` is `b` under the layout that was asked for, and `edits` make it from `a`.
pub(crate) fn explain(
    [a, b]: [&Circuit; 2],
    placed: &Circuit,
    edits: &Edits,
    finding: &Finding,
    judge: &Judge,
) -> Explanation {
    let (finding, is_near) =
        (Some(finding).filter(|found| found.obstacles.is_empty()), edits.is_near(&a.ops));
    let parameters = finding.and_then(|found| found.parameters.clone().or_else(|| any_binding([a, placed])));
    let with_values = parameters.as_ref().map(|values| [a, placed].map(|circuit| bound(circuit, values)));
    let tried = with_values.as_ref().map_or([a, placed], |circuits| circuits.each_ref());
    let is_long_network = a.ops.len() + b.ops.len() > LONGEST_NETWORK
        && finding.is_some_and(|found| found.steps.last() == Some(&path_sum::NAME));
    let diagnosis = (!is_near && !is_long_network).then(|| Diagnosis::new(tried, judge.share(1.0))).flatten();
    let residue = diagnosis.as_ref().and_then(|diagnosis| diagnosis.residue([End::Front, End::Back]));
    let peeled = diagnosis.as_ref().zip(residue.as_ref());

    let witness = finding.and_then(|found| witness::find(tried, found, peeled, &judge.share(0.75)));
    let performed = judge.under(Options { measurements: Measurements::Perform, ..judge.options }, 0.5);
    let mismatch = Mismatch::find([a, placed], judge)
        .map(|found| Mismatch { passes_performed: performed.proof_of([a, placed]).is_some(), ..found });
    let may_be_close =
        !is_near && !is_long_network && finding.is_none_or(|found| found.bounds.low < LOOSEST_TOLERANCE);
    let passing_tolerance =
        may_be_close.then(|| passing_tolerance(a, placed, residue.as_ref(), &judge.share(0.75))).flatten();
    // Under a wrong placement, peeling gets nowhere, or leaves a permutation.
    let is_local = |(diagnosis, residue): (&Diagnosis, &Residue)| {
        !residue.moves_wires && 2 * residue.window.gates.len() < diagnosis.blocks[0].circuit.gates.len()
    };
    let may_be_permuted = passing_tolerance.is_none()
        && !is_long_network
        && !judge.options.renames_qubits()
        && !is_one_gate(a, edits)
        && !peeled.is_some_and(is_local);
    let passing_layout = may_be_permuted.then(|| passing_layout(a, b, &judge.share(0.75))).flatten();
    let place = match peeled {
        _ if passing_tolerance.is_some() || passing_layout.is_some() => None,
        _ if is_near => Some(Place::of_edits(a, edits)).filter(|place| !place.qubits.is_empty()),
        Some((diagnosis, residue)) => {
            let peeled = Place::of_residue(diagnosis, residue);
            let others = || {
                gate_to_blame([a, placed], diagnosis, finding?.bounds, &judge.share(0.5))
                    .or_else(|| Place::by_sliding(diagnosis, judge))
            };
            let other =
                peeled.as_ref().is_none_or(|place| place.length() > SHORT_PLACE).then(others).flatten();
            // Of two long places, the one on fewer qubits says more.
            let rank = |place: &Place| {
                (if place.length() > SHORT_PLACE { place.qubits.len() } else { 0 }, place.length())
            };
            peeled.into_iter().chain(other).min_by_key(rank)
        }
        None => None,
    };
    Explanation { place, witness, parameters, mismatch, passing_tolerance, passing_layout }
}

/// Whether the edits add, remove or replace one gate among many, and no swap. No routing looks like that.
fn is_one_gate(a: &Circuit, edits: &Edits) -> bool {
    edits.lone().is_some_and(|edit| {
        let mut changed = a.ops[edit.range()].iter().chain(&edit.added).map(Op::as_gate);
        edit.removed.max(edit.added.len()) == 1
            && a.ops.len() > FEW_OPERATIONS
            && changed.all(|gate| gate.is_some_and(|gate| gate.gate != Gate::Swap))
    })
}

/// Values under which every angle of two circuits is finite, if they have parameters.
fn any_binding(circuits: [&Circuit; 2]) -> Option<Binding> {
    let ops = || circuits.iter().flat_map(|circuit| &circuit.ops);
    parameters(ops()).first()?;
    finite_bindings(&ops().collect::<Vec<_>>()).next()
}

fn passing_tolerance(a: &Circuit, b: &Circuit, residue: Option<&Residue>, judge: &Judge) -> Option<f64> {
    let under = |tolerance: f64| judge.under(Options { tolerance, ..judge.options }, 0.5).proof_of([a, b]);
    let bound = match residue.filter(|residue| residue.is_slight) {
        Some(residue) => residue.slack + residue.size_of_strays,
        // A simulation may find two circuits close on one state, whatever their gates.
        None => under(LOOSEST_TOLERANCE / 30.0).filter(|bounds| bounds.proof == Proof::Window)?.high,
    };
    let round = (-12..0).flat_map(|power| [1, 2, 5].map(|digit| format!("{digit}e{power}").parse::<f64>()));
    let larger = round.flatten().filter(|round| *round > bound.max(judge.options.tolerance));
    larger.take(3).find(|tolerance| under(*tolerance).is_some())
}

fn passing_layout(a: &Circuit, b: &Circuit, judge: &Judge) -> Option<Placement> {
    let diagnosis = Diagnosis::new([a, b], judge.share(1.0))?;
    let [ours, theirs] = diagnosis.blocks.each_ref().map(|blocks| blocks.blocks.len());
    // Routing adds no block, and a compiler that adds many leaves none to go by.
    if theirs > ours + ours / 8 + 2 {
        return None;
    }
    let (placement, _) = diagnosis.placement().filter(|(_, leaves_no_block)| *leaves_no_block)?;
    placement.missing_wire([a, b], judge.options.scope).is_none().then_some(())?;
    judge.proof_of([a, &placement.undone(b, negligible(judge.options.tolerance))]).map(|_| placement)
}

/// Where no blocks match, the distance may still point to a gate without which the two are equivalent.
fn gate_to_blame(
    circuits: [&Circuit; 2],
    diagnosis: &Diagnosis,
    bounds: Bounds,
    judge: &Judge,
) -> Option<Place> {
    if judge.options.level != Level::Unitary || judge.options.is_scoped() || bounds.high.is_infinite() {
        return None;
    }
    let distance = (bounds.low + bounds.high) / 2.0;
    let (side, gate) =
        suspects(diagnosis, distance, bounds.high - distance).into_iter().find(|(side, gate)| {
            let (mut without, mut both) = (circuits[*side].clone(), circuits);
            without.ops.remove(diagnosis.positions[*side][*gate]);
            both[*side] = &without;
            judge.proof_of(both).is_some()
        })?;
    let mut place = Place {
        qubits: diagnosis.gates[side][gate].qubits().to_vec(),
        distance: Some(distance),
        ..Place::default()
    };
    place.ops[side].push(diagnosis.positions[side][gate]);
    Some(place)
}

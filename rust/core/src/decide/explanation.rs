//! What a user can do with a pair that is not equivalent: look at the place, run a witness, or change an option.
//!
//! An option is named only after the pair has been proved equivalent under it.

use super::bounds::Bounds;
use super::diagnosis::Diagnosis;
use super::layout::Placement;
use super::place::{Place, suspects};
use super::problem::{Context, Finding};
use super::trial::Binding;
use super::witness::{self, Witness};
use crate::circuit::Circuit;
use crate::mutants::Edits;
use crate::options::Level;
use crate::peel::{End, Residue, negligible};
use crate::verdict::{Proof, Verdict};

/// The share of the budget for each decision that only serves to explain another.
const SHARE: f64 = 1.0 / 16.0;
/// Circuits further apart than this differ by more than small rotations.
const LOOSEST_TOLERANCE: f64 = 0.03;

/// Why a pair is not equivalent.
#[derive(Clone, Debug, Default)]
pub struct Explanation {
    /// Where the two differ.
    pub place: Option<Place>,
    /// For a distinct pair, something that shows it.
    pub witness: Option<Witness>,
    /// The values of the parameters for which the witness holds.
    pub parameters: Option<Binding>,
    /// A tolerance under which they are equivalent, if they differ only by small rotations.
    pub passing_tolerance: Option<f64>,
    /// A placement under which they are equivalent.
    pub passing_layout: Option<Placement>,
}

/// `placed` is `b` under the layout that was asked for, and `edits` make it from `a`. A `finding` proves `distinct`.
pub fn explain(
    [a, b]: [&Circuit; 2],
    placed: &Circuit,
    edits: &Edits,
    finding: Option<&Finding>,
    context: Context,
) -> Explanation {
    let (brief, is_near) = (context.at_most(context.meter.work * SHARE), edits.is_near(&a.ops));
    let diagnosis = Diagnosis::new([a, placed], brief);
    let residue = diagnosis
        .as_ref()
        .filter(|_| !is_near)
        .and_then(|diagnosis| diagnosis.residue([End::Front, End::Back]));
    let peeled = diagnosis.as_ref().zip(residue.as_ref());

    let witness = finding.and_then(|found| witness::find([a, placed], found, peeled, context));
    let parameters = finding.and_then(|found| found.trial.parameters.clone());
    let may_be_close = !is_near && finding.is_none_or(|found| found.bounds.low < LOOSEST_TOLERANCE);
    let passing_tolerance =
        may_be_close.then(|| passing_tolerance(a, placed, residue.as_ref(), brief)).flatten();
    // Under a wrong placement, peeling gets nowhere, or leaves a permutation.
    let is_local = |(diagnosis, residue): (&Diagnosis, &Residue)| {
        !residue.moves_wires && 2 * residue.window.gates.len() < diagnosis.blocks[0].circuit.gates.len()
    };
    let may_be_permuted =
        passing_tolerance.is_none() && !context.options.renames_qubits() && !peeled.is_some_and(is_local);
    let passing_layout = may_be_permuted.then(|| passing_layout(a, b, brief)).flatten();
    let place = match peeled {
        _ if passing_tolerance.is_some() || passing_layout.is_some() => None,
        _ if is_near => Some(Place::of_edits(a, edits)).filter(|place| !place.qubits.is_empty()),
        Some((diagnosis, residue)) => Place::of_residue(diagnosis, residue)
            .or_else(|| gate_to_blame([a, placed], diagnosis, finding?.bounds, brief)),
        None => None,
    };
    Explanation { place, witness, parameters, passing_tolerance, passing_layout }
}

/// The bounds that prove two circuits equivalent, if any are found.
fn proof_of(a: &Circuit, b: &Circuit, context: Context) -> Option<Bounds> {
    let [a, b] = [a, b].map(|circuit| circuit.split(&context.options));
    let bounds = context.decide_between(&a, &b).ok()?.bounds;
    (bounds.verdict(context.options.tolerance) == Verdict::Equivalent).then_some(bounds)
}

fn passing_tolerance(a: &Circuit, b: &Circuit, residue: Option<&Residue>, context: Context) -> Option<f64> {
    let under = |tolerance: f64| proof_of(a, b, context.within(tolerance));
    let bound = match residue.filter(|residue| residue.is_slight) {
        Some(residue) => residue.slack + residue.size_of_strays,
        // A simulation may find two circuits close on one state, whatever their gates.
        None => under(LOOSEST_TOLERANCE / 30.0).filter(|bounds| bounds.proof == Proof::Window)?.high,
    };
    let round = (-12..0).flat_map(|power| [1, 2, 5].map(|digit| format!("{digit}e{power}").parse::<f64>()));
    let larger = round.flatten().filter(|round| *round > bound.max(context.options.tolerance));
    larger.take(3).find(|tolerance| under(*tolerance).is_some())
}

fn passing_layout(a: &Circuit, b: &Circuit, context: Context) -> Option<Placement> {
    let diagnosis = Diagnosis::new([a, b], context)?;
    let [ours, theirs] = diagnosis.blocks.each_ref().map(|blocks| blocks.blocks.len());
    // Routing adds no block, and a compiler that adds many leaves none to go by.
    if theirs > ours + ours / 8 + 2 {
        return None;
    }
    let (placement, _) = diagnosis.placement().filter(|(_, leaves_no_block)| *leaves_no_block)?;
    proof_of(a, &placement.undone(b, negligible(context.options.tolerance)), context).map(|_| placement)
}

/// Where no blocks match, the distance may still point to a gate without which the two are equivalent.
fn gate_to_blame(
    circuits: [&Circuit; 2],
    diagnosis: &Diagnosis,
    bounds: Bounds,
    context: Context,
) -> Option<Place> {
    if context.options.level != Level::Unitary || context.options.is_scoped() || bounds.high.is_infinite() {
        return None;
    }
    let distance = (bounds.low + bounds.high) / 2.0;
    let (side, gate) =
        suspects(diagnosis, distance, bounds.high - distance).into_iter().find(|(side, gate)| {
            let (mut without, mut both) = (circuits[*side].clone(), circuits);
            without.ops.remove(diagnosis.positions[*side][*gate]);
            both[*side] = &without;
            proof_of(both[0], both[1], context).is_some()
        })?;
    let mut place = Place {
        qubits: diagnosis.gates[side][gate].qubits().to_vec(),
        distance: Some(distance),
        ..Place::default()
    };
    place.ops[side].push(diagnosis.positions[side][gate]);
    Some(place)
}

//! Two circuits, with reasons that a user can check.

use std::borrow::Cow;
use std::cmp::Ordering;

use super::bounds::Bounds;
use super::explanation::{Explanation, explain};
use super::layout::{Layout, Placement};
use super::open_layout::Routing;
use super::problem::{Context, Finding};
use super::schedule::context;
use super::sweep::DENSE_QUBITS;
use super::witness::Witness;
use crate::budget::{Attempt, Budget, Meter, Obstacle};
use crate::canon::{Hash, Hasher};
use crate::circuit::{Circuit, Split};
use crate::error::{Code, Error, Result};
use crate::mutants::{Edit, Edited, Edits};
use crate::options::{Inputs, Level, Options};
use crate::peel::negligible;
use crate::verdict::{Method, Proof, Verdict};

/// The share of the budget for each level that was not asked about.
const OTHER_LEVEL_SHARE: f64 = 1.0 / 8.0;
/// The same for two wide compilations, which a simulation follows either soon or never.
const OTHER_LEVEL_SHARE_OF_COMPILATIONS: f64 = 1.0 / 256.0;

/// All that was found for a pair.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// The verdict at the level asked for.
    pub verdict: Verdict,
    /// What proves it, or what stood in the way.
    pub bounds: std::result::Result<Bounds, Obstacle>,
    /// The two canonical hashes.
    pub hashes: [Hash; 2],
    /// The strongest level at which the two were proved equivalent.
    pub agree_at: Option<Level>,
    /// How the second circuit's operations come from the first's, if they differ.
    pub edit: Option<Edit>,
    /// The placement under which the second circuit was read.
    pub placement: Option<Placement>,
    /// Why they are not equivalent.
    pub explanation: Explanation,
}

/// Refuses an original that has no outcomes to compare.
pub fn check_original(original: &Split, options: &Options) -> Result<()> {
    if options.level != Level::Outcome || original.measures_something() {
        return Ok(());
    }
    Err(Error::new(
        Code::Option,
        "the original measures nothing, so it has no outcomes; pass --measurements all",
    ))
}

/// The hashes of two circuits at one level, and what is found of their distance there.
fn at_level(
    circuits: [&Circuit; 2],
    method: Method,
    context: Context,
) -> Result<([Hash; 2], Attempt<Finding>)> {
    let options = context.options.simplified();
    let context = Context { options, ..context };
    let [a, b] = circuits.map(|circuit| circuit.split(&options));
    check_original(&a, &options)?;
    let hasher = Hasher::new(None, options);
    let hashes = [(&a, circuits[0]), (&b, circuits[1])]
        .map(|(split, circuit)| hasher.digest(Edited::unchanged(split), circuit.scheme).hash);
    let finding = match method {
        _ if hashes[0] == hashes[1] => Ok(Bounds::at_most(options.hash_radius(), Proof::Hash).into()),
        Method::Hash => Err(Obstacle::NotTried),
        Method::Full => context.decide_between(&a, &b),
    };
    Ok((hashes, finding))
}

fn verdict_of(finding: &Attempt<Finding>, options: Options) -> Verdict {
    finding.as_ref().map_or(Verdict::Unknown, |finding| finding.bounds.verdict(options.tolerance))
}

/// Compares `b` with the original `a`.
///
/// Fails if `a` has no outcomes and those were asked about, or if the scope or the layout does not fit the circuits.
pub fn compare(
    [a, b]: [&Circuit; 2],
    layout: Option<&Layout>,
    options: Options,
    method: Method,
    budget: Budget,
) -> Result<Comparison> {
    options.scope.check(a.qubits, if layout.is_some() { a.qubits } else { a.qubits.max(b.qubits) })?;
    // The spare wires of a routed circuit take no input.
    let on_source =
        (layout.is_some() && options.has_inputs()).then(|| options.scope.fixed_at(options.level, a.qubits));
    let options = Options { scope: on_source.as_ref().unwrap_or(options.scope), ..options };
    let (as_asked, context) =
        (context(options, Meter::new(budget)), context(options.simplified(), Meter::new(budget)));
    if let Some(Layout::Given(placement)) = layout {
        placement.check(a, b)?;
    }
    let routing = layout.map(|layout| Routing { source: a, routed: b, layout, context });
    let mut placement = routing.map(Routing::likeliest);
    let under = |placement: &Option<Placement>| match placement {
        Some(placement) => Cow::Owned(placement.undone(b, negligible(options.tolerance))),
        None => Cow::Borrowed(b),
    };
    let mut placed = under(&placement);
    let (mut hashes, mut finding) = at_level([a, &placed], method, context)?;
    if let (Some(routing), Some(likeliest), Method::Full) = (routing, &placement, method)
        && verdict_of(&finding, options) != Verdict::Equivalent
    {
        let least = routing.least(likeliest, finding);
        if let Ok((_, Some(better))) = &least {
            placement = Some(better.clone());
            placed = under(&placement);
            hashes = at_level([a, &placed], Method::Hash, context)?.0;
        }
        finding = least.map(|(found, _)| found);
    }

    let (verdict, edits) = (verdict_of(&finding, options), Edits::between(&a.ops, &placed.ops));
    let explanation = match (verdict, method) {
        (Verdict::Equivalent, _) | (_, Method::Hash) => Explanation::default(),
        _ => explain([a, b], &placed, &edits, finding.as_ref().ok(), context),
    };
    let any_input = options.scope.without_inputs();
    let agrees_at = |level: &Level| match (level.cmp(&options.level), verdict, &explanation.witness) {
        (Ordering::Equal, ..) => verdict == Verdict::Equivalent,
        (Ordering::Less, Verdict::Distinct, _) => false,
        (_, _, Some(witness)) if *level == Level::State && Witness::starts_from_zeros(witness) => false,
        _ => {
            let is_cheap = edits.is_near(&a.ops) || a.qubits.max(b.qubits) <= DENSE_QUBITS;
            let share = if is_cheap { OTHER_LEVEL_SHARE } else { OTHER_LEVEL_SHARE_OF_COMPILATIONS };
            let mut context = as_asked.at(*level).at_most(context.meter.work * share);
            if *level == Level::Unitary && !matches!(options.scope.inputs, Inputs::Any(_)) {
                context.options.scope = &any_input;
                context.options.relabel &= !options.has_inputs();
            }
            at_level([a, &placed], method, context)
                .is_ok_and(|(_, finding)| verdict_of(&finding, options) == Verdict::Equivalent)
        }
    };
    let agree_at = [Level::Unitary, Level::State, Level::Outcome].into_iter().find(agrees_at);
    let edit = (!edits.list().is_empty()).then(|| edits.joined(&a.ops));
    let bounds = finding.map(|finding| finding.bounds);
    Ok(Comparison { verdict, bounds, hashes, agree_at, edit, placement, explanation })
}

//! Two circuits, with reasons that a user can check.

mod pairing;
mod placements;
pub(crate) mod routed;

use std::borrow::Cow;
use std::cmp::Ordering;

use crate::budget::{Budget, Meter, Obstacle};
use crate::canon::{Hash, Hasher};
use crate::circuit::{Circuit, Split};
use crate::decide::{Bounds, Done, Finding, Judge};
use crate::error::{Code, Error, Result};
use crate::explain::{Explanation, Witness, explain};
use crate::layout::{Layout, Placement};
use crate::mutants::{Edit, Edited, Edits};
use crate::peel::negligible;
use crate::question::{Inputs, Level, Options, Question};
use crate::verdict::{Method, Proof, Verdict};
use placements::Routing;

/// Explaining a verdict may take this much work, and so many times what the verdict took, up to a share of the budget.
/// A larger budget therefore does not slow a pair that is decided anyway.
const EXPLAINING_WORK: f64 = 1e8;
const EXPLAINING_TIMES: f64 = 8.0;
const EXPLAINING_SHARE: f64 = 1.0 / 4.0;
/// The part of what is then left for each level that was not asked about.
const OTHER_LEVEL_SHARE: f64 = 1.0 / 2.0;
/// The same for two compilations, which a simulation follows either soon or never.
const OTHER_LEVEL_SHARE_OF_COMPILATIONS: f64 = 1.0 / 16.0;

/// All that was found for a pair.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// The verdict at the level asked for.
    pub verdict: Verdict,
    /// What was proved of the distance.
    pub bounds: Bounds,
    /// The methods that proved it, in order.
    pub steps: Vec<&'static str>,
    /// What stood in the way of a verdict.
    pub obstacle: Option<Obstacle>,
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
    let message = match options.scope.has_bits() {
        true => "the original writes none of the bits in --observe; count them from c0, across all registers",
        false => "the original measures nothing, so it has no outcomes; pass --measurements all",
    };
    Err(Error::new(Code::Option, message))
}

/// The hashes of two circuits, and what is found of their distance.
fn examine(circuits: [&Circuit; 2], method: Method, judge: &Judge) -> Result<([Hash; 2], Finding)> {
    let (options, splits) = (judge.options, judge.split(circuits));
    check_original(&splits[0], &options)?;
    let hasher = Hasher::new(None, options);
    let hashes =
        [0, 1].map(|side| hasher.digest(Edited::unchanged(&splits[side]), circuits[side].scheme).hash);
    let finding = match method {
        _ if hashes[0] == hashes[1] => Finding {
            steps: vec!["compare the canonical hashes"],
            ..Bounds::at_most(options.hash_radius(), Proof::Hash).into()
        },
        Method::Hash => Obstacle::NotTried.into(),
        Method::Full => judge.decide_after(
            &splits,
            Done { hashed: circuits[0].scheme == circuits[1].scheme, ..Done::default() },
        ),
    };
    Ok((hashes, finding))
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
    pairing::check([a, b], options.scope, layout.is_some())?;
    let conformed = (!options.scope.pairs.is_empty()).then(|| pairing::conformed(b, &options.scope.pairs));
    let b = conformed.as_ref().unwrap_or(b);
    if let Some(Layout::Given(placement)) = layout {
        placement.check([a, b], options.scope)?;
    }
    let judge = Judge::new(options.simplified(), Meter::new(budget));
    let routing = layout.map(|layout| Routing { source: a, routed: b, layout, judge: &judge });
    let mut placement = routing.map(Routing::likeliest);
    let under = |placement: &Option<Placement>| match placement {
        Some(placement) => Cow::Owned(placement.undone(b, negligible(options.tolerance))),
        None => Cow::Borrowed(b),
    };
    let mut placed = under(&placement);
    let (mut hashes, mut finding) = examine([a, &placed], method, &judge)?;
    if let (Some(routing), Some(likeliest), Method::Full) = (routing, &placement, method)
        && finding.bounds.high > options.tolerance
    {
        let better;
        (finding, better) = routing.least(likeliest, finding);
        if better.is_some() {
            (placed, placement) = (under(&better), better);
            hashes = examine([a, &placed], Method::Hash, &judge)?.0;
        }
    }

    let (verdict, spent) = (finding.bounds.verdict(options.tolerance), judge.context.meter.spent());
    let more = (EXPLAINING_WORK + EXPLAINING_TIMES * spent).min(EXPLAINING_SHARE * budget.work);
    let (judge, edits) = (
        Judge::new(judge.options, Meter::new(Budget { work: more, ..budget })),
        Edits::between(&a.ops, &placed.ops),
    );
    let explanation = match (verdict, method) {
        (Verdict::Equivalent, _) | (_, Method::Hash) => Explanation::default(),
        _ => explain([a, b], &placed, &edits, &finding, &judge.share(0.75)),
    };
    let any_input = options.scope.without_inputs();
    let agrees_at = |level: &Level| match (level.cmp(&options.level), verdict, &explanation.witness) {
        (Ordering::Equal, ..) => verdict == Verdict::Equivalent,
        (Ordering::Less, Verdict::Distinct, _) => false,
        _ if options.scope.has_bits() => false,
        (_, _, Some(witness)) if *level == Level::State && witness.starts_from_zeros() => false,
        (_, _, Some(Witness::Outcome { .. })) => false,
        _ => {
            let mut other = Options { level: *level, ..options };
            if *level == Level::Unitary && !matches!(options.scope.inputs, Inputs::Any(_)) {
                (other.scope, other.relabel) = (&any_input, options.relabel && !options.has_inputs());
            }
            if other.simplified() == options.simplified() {
                return verdict == Verdict::Equivalent;
            }
            let part = if edits.is_few() { OTHER_LEVEL_SHARE } else { OTHER_LEVEL_SHARE_OF_COMPILATIONS };
            examine([a, &placed], method, &judge.under(other.simplified(), part))
                .is_ok_and(|(_, found)| found.bounds.high <= options.tolerance)
        }
    };
    Ok(Comparison {
        verdict,
        bounds: finding.bounds.up_to(Question::new(&options, placed.qubits).ceiling),
        obstacle: finding.cause(),
        agree_at: [Level::Unitary, Level::State, Level::Outcome].into_iter().find(agrees_at),
        edit: (!edits.list().is_empty()).then(|| edits.joined(&a.ops)),
        steps: finding.steps,
        hashes,
        placement,
        explanation,
    })
}

//! Two circuits, with reasons that a user can check.

use std::cmp::Ordering;

use super::bounds::Bounds;
use super::problem::{Finding, Pair, Problem};
use super::schedule::context;
use super::witness::{self, Witness};
use crate::budget::{Attempt, Budget, Meter, Obstacle};
use crate::canon::{Hash, Hasher};
use crate::circuit::{Circuit, Split};
use crate::error::{Code, Error, Result};
use crate::mutants::{Edit, Edited, Edits};
use crate::options::{Level, Options};
use crate::verdict::{Method, Proof, Verdict};

/// The share of the budget for each level that was not asked about.
const OTHER_LEVEL_SHARE: f64 = 1.0 / 8.0;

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
    /// For a distinct pair, something that shows it.
    pub witness: Option<Witness>,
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
    options: Options,
    method: Method,
    meter: Meter,
) -> Result<([Hash; 2], Attempt<Finding>)> {
    let [a, b] = circuits.map(|circuit| circuit.split(&options));
    check_original(&a, &options)?;
    let hasher = Hasher::new(None, options);
    let hashes = [(&a, circuits[0]), (&b, circuits[1])]
        .map(|(split, circuit)| hasher.digest(Edited::unchanged(split), circuit.scheme).hash);
    let finding = match method {
        _ if hashes[0] == hashes[1] => {
            Ok(Finding { bounds: Bounds::at_most(options.hash_radius(), Proof::Hash), event: None })
        }
        Method::Hash => Err(Obstacle::NotTried),
        Method::Full => context(options, meter).decide(&Problem::Pair(Pair::between(&a, &b))),
    };
    Ok((hashes, finding))
}

/// Compares `b` with the original `a`. Fails only if `a` has no outcomes and those were asked about.
pub fn compare(
    a: &Circuit,
    b: &Circuit,
    options: Options,
    method: Method,
    budget: Budget,
) -> Result<Comparison> {
    let meter = Meter::new(budget);
    let verdict_of = |finding: &Attempt<Finding>| {
        finding.as_ref().map_or(Verdict::Unknown, |finding| finding.bounds.verdict(options.tolerance))
    };
    let (hashes, finding) = at_level([a, b], options, method, meter)?;
    let verdict = verdict_of(&finding);
    if std::env::var("QQ").is_ok() { eprintln!("   {:?}", finding.as_ref().map(|f| f.bounds)); return Ok(Comparison { verdict, bounds: finding.map(|f| f.bounds), hashes, agree_at: None, edit: None, witness: None }); }
    let agrees_at = |level: &Level| match (level.cmp(&options.level), verdict) {
        (Ordering::Equal, _) => verdict == Verdict::Equivalent,
        (Ordering::Less, Verdict::Distinct) => false,
        _ => {
            let meter = meter.at_most(meter.work * OTHER_LEVEL_SHARE);
            at_level([a, b], Options { level: *level, ..options }, method, meter)
                .is_ok_and(|(_, finding)| verdict_of(&finding) == Verdict::Equivalent)
        }
    };
    let agree_at = [Level::Unitary, Level::State, Level::Outcome].into_iter().find(agrees_at);
    let bounds = finding.as_ref().map(|finding| finding.bounds).map_err(|obstacle| *obstacle);
    let witness = (finding.ok().filter(|_| verdict == Verdict::Distinct))
        .and_then(|finding| witness::find(a, b, finding.event, context(options, meter)));
    let edits = Edits::between(&a.ops, &b.ops);
    let edit = (!edits.list().is_empty()).then(|| edits.joined(&a.ops));
    Ok(Comparison { verdict, bounds, hashes, agree_at, edit, witness })
}

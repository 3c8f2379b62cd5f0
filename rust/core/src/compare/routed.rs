//! A mutant under any placement that its measurements allow, without the reasons that a comparison gives.

use super::examine;
use super::placements::Routing;
use crate::circuit::Circuit;
use crate::decide::{Finding, Judge};
use crate::error::Result;
use crate::layout::{Layout, Placement};
use crate::peel::negligible;
use crate::verdict::Method;

/// `routed` on the qubits of `source` under the likeliest placement.
pub fn likeliest([source, routed]: [&Circuit; 2], judge: &Judge) -> Circuit {
    let placement = Routing { source, routed, layout: &Layout::Auto, judge }.likeliest();
    placement.undone(routed, negligible(judge.options.tolerance))
}

/// What holds over all placements, and `routed` on the qubits of `source` under the best that was found.
pub fn best([source, routed]: [&Circuit; 2], method: Method, judge: &Judge) -> Result<(Finding, Circuit)> {
    let routing = Routing { source, routed, layout: &Layout::Auto, judge };
    let under = |placement: &Placement| placement.undone(routed, negligible(judge.options.tolerance));
    let placement = routing.likeliest();
    let placed = under(&placement);
    let (_, finding) = examine([source, &placed], method, judge)?;
    if method == Method::Hash || finding.bounds.high <= judge.options.tolerance {
        return Ok((finding, placed));
    }
    let (finding, better) = routing.least(&placement, finding);
    Ok((finding, better.as_ref().map_or(placed, under)))
}

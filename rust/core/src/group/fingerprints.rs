//! Finds the mutants whose fingerprints agree, without comparing all pairs.

use crate::circuit::matrix::distance_up_to_phase;
use crate::sim::Fingerprint;

/// Pairs each fingerprint with the nearest earlier one, within `near`, that was not itself paired. Gives the two
/// mutants and the gap between their fingerprints.
pub fn match_fingerprints(
    mut fingerprints: Vec<(usize, Fingerprint)>,
    near: f64,
) -> Vec<(usize, usize, f64)> {
    /// Leaders that one fingerprint is held against, which bounds the work where many crowd together.
    const CANDIDATES: usize = 64;
    let key = |fingerprint: &Fingerprint| fingerprint.amplitudes[0].norm_sqr().sqrt();
    fingerprints.sort_by(|(_, a), (_, b)| {
        a.space.cmp(&b.space).then(a.amplitudes[0].norm_sqr().total_cmp(&b.amplitudes[0].norm_sqr()))
    });
    let (mut leaders, mut matches) = (Vec::<(usize, Fingerprint)>::new(), Vec::new());
    for (mutant, fingerprint) in fingerprints {
        let close = leaders.iter().rev().take(CANDIDATES).take_while(|(_, other)| {
            other.space == fingerprint.space && key(&fingerprint) - key(other) <= near
        });
        let gaps = close.map(|(leader, other)| {
            (*leader, distance_up_to_phase(&other.amplitudes, &fingerprint.amplitudes))
        });
        match gaps.filter(|(_, gap)| *gap <= near).min_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((leader, gap)) => matches.push((leader, mutant, gap)),
            None => leaders.push((mutant, fingerprint)),
        }
    }
    matches
}

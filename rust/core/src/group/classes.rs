//! From proofs that pairs of mutants are close, to classes that have no chains.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Two mutants, and a bound on the distance between them.
pub type Link = (usize, usize, f64);

/// For each group, the group that represents its class.
///
/// `groups[m]` is mutant m's hash group. Groups are numbered in the order of their first members, and all of one
/// lie within `radius` of one another. A group joins a class only if the bounds along some path of links put all
/// its members within `tolerance` of the class's first member.
pub fn representatives(groups: &[usize], links: &[Link], radius: f64, tolerance: f64) -> Vec<usize> {
    let (mutants, count) = (groups.len(), groups.iter().max().map_or(0, |last| last + 1));
    // Each group has a hub, half the radius from each of its members. Only linked members need an edge to it.
    let mut edges = Vec::with_capacity(6 * links.len());
    for &(a, b, bound) in links.iter().filter(|(a, b, _)| groups[*a] != groups[*b]) {
        for (from, to, length) in
            [(a, b, bound), (a, mutants + groups[a], radius / 2.0), (b, mutants + groups[b], radius / 2.0)]
        {
            edges.extend([(from, to, length), (to, from, length)]);
        }
    }
    edges.sort_unstable_by_key(|(from, ..)| *from);
    let (mut leaders, mut seen_from) = (vec![usize::MAX; count], vec![usize::MAX; mutants + count]);
    for first in 0..mutants {
        let leader = groups[first];
        if leaders[leader] != usize::MAX {
            continue;
        }
        // Lengths are not negative, so their bits order as they do.
        let mut frontier =
            BinaryHeap::from([Reverse((0, first)), Reverse(((radius / 2.0).to_bits(), mutants + leader))]);
        while let Some(Reverse((bits, node))) = frontier.pop() {
            let so_far = f64::from_bits(bits);
            let group = node.checked_sub(mutants).unwrap_or_else(|| groups[node]);
            let is_taken = ![usize::MAX, leader].contains(&leaders[group]);
            if is_taken
                || so_far + radius / 2.0 > tolerance
                || std::mem::replace(&mut seen_from[node], first) == first
            {
                continue;
            }
            if node >= mutants {
                leaders[group] = leader;
            }
            let from_here = edges[edges.partition_point(|(from, ..)| *from < node)..]
                .iter()
                .take_while(|(from, ..)| *from == node);
            frontier.extend(from_here.map(|(_, to, length)| Reverse(((so_far + length).to_bits(), *to))));
        }
    }
    leaders
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chain_of_near_mutants_is_cut_at_the_tolerance() {
        let links = [(0, 1, 0.4), (1, 2, 0.3), (2, 3, 0.3), (3, 4, 0.1)];
        assert_eq!(representatives(&[0, 1, 2, 3, 4], &links, 0.25, 1.0), [0, 0, 0, 3, 3]);
    }

    #[test]
    fn passing_through_a_group_costs_its_radius() {
        let links = [(1, 2, 0.0), (3, 4, 0.01), (5, 6, 0.0)];
        assert_eq!(representatives(&[0, 0, 1, 1, 2, 2, 3], &links, 0.25, 1.0), [0, 0, 0, 3]);
    }
}

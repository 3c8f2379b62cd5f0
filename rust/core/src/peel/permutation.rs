//! Permutations of wires, as lists that give the image of each.

use crate::circuit::{Gate, GateOp, Qubit};

pub fn identity(qubits: usize) -> Vec<Qubit> {
    (0..qubits).map(|qubit| qubit as Qubit).collect()
}

pub fn inverted(permutation: &[Qubit]) -> Vec<Qubit> {
    let mut inverse = vec![0; permutation.len()];
    permutation.iter().enumerate().for_each(|(from, to)| inverse[usize::from(*to)] = from as Qubit);
    inverse
}

/// Fills the gaps of a one-to-one list: with the `preferred` image where that is free, and otherwise in rising order.
pub fn completed(partial: &[Option<Qubit>], preferred: &[Qubit]) -> Vec<Qubit> {
    let mut is_free = vec![true; partial.len()];
    partial.iter().flatten().for_each(|image| is_free[usize::from(*image)] = false);
    let mut take = |image: Qubit| std::mem::take(&mut is_free[usize::from(image)]).then_some(image);
    let filled: Vec<_> =
        partial.iter().zip(preferred).map(|(image, wish)| image.or_else(|| take(*wish))).collect();
    let mut rest = identity(partial.len()).into_iter().filter(|image| is_free[usize::from(*image)]);
    filled.into_iter().map(|image| image.or_else(|| rest.next()).expect("the list is one-to-one")).collect()
}

/// All the permutations of this many wires, unless there are more than `most`.
pub fn all_permutations(wires: usize, most: usize) -> Option<Vec<Vec<Qubit>>> {
    (0..wires).try_fold(vec![Vec::new()], |shorter: Vec<Vec<Qubit>>, wire| {
        let inserted = |list: &[Qubit], at: usize| [&list[..at], &[wire as Qubit], &list[at..]].concat();
        let longer = shorter.iter().flat_map(|list| (0..=wire).rev().map(|at| inserted(list, at)));
        (shorter.len() * (wire + 1) <= most).then(|| longer.collect())
    })
}

/// Swaps that take what is on qubit k to qubit `destinations[k]`, first one first.
pub fn swaps_to(destinations: &[Qubit]) -> Vec<GateOp> {
    let (mut destinations, mut swaps) = (destinations.to_vec(), Vec::new());
    for qubit in 0..destinations.len() {
        while usize::from(destinations[qubit]) != qubit {
            let other = destinations[qubit];
            swaps.push(GateOp::new(Gate::Swap, &[qubit as Qubit, other], &[]));
            destinations.swap(qubit, other.into());
        }
    }
    swaps
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn swaps_take_each_qubit_to_its_destination() {
        let mut random = fastrand::Rng::with_seed(1);
        for qubits in 0..9 {
            let (mut destinations, mut held) = (identity(qubits), identity(qubits));
            random.shuffle(&mut destinations);
            for swap in swaps_to(&destinations) {
                held.swap(swap.operands[0].into(), swap.operands[1].into());
            }
            assert_eq!(held, inverted(&destinations));
        }
    }

    #[test]
    fn permutations_are_all_there_or_refused() {
        let all = all_permutations(4, 24).unwrap();
        assert_eq!(all.iter().collect::<std::collections::BTreeSet<_>>().len(), 24);
        assert!(all.iter().all(|one| inverted(&inverted(one)) == *one) && all_permutations(4, 23).is_none());
    }

    #[test]
    fn gaps_take_the_preferred_image_where_it_is_free() {
        assert_eq!(completed(&[Some(2), None, None, None], &[0, 3, 2, 1]), [2, 3, 0, 1]);
    }
}

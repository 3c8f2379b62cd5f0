//! What subcircuits do to a matrix-product state.
//!
//! Small subcircuits that lie close together share one reduced state, which also shows which of them agree.

use smallvec::SmallVec;

use super::{LazySwaps, Mps};
use crate::budget::{Attempt, Meter};
use crate::circuit::Qubit;
use crate::circuit::matrix::{Matrix, ZERO, distance_up_to_phase};
use crate::sim::factor::{Factors, factor};
use crate::sim::simulator::{Displacement, Simulator};
use crate::sim::subcircuit::{Subcircuit, position};

/// Subcircuits, each with its position among those being read.
type Members<'a> = Vec<(usize, &'a Subcircuit)>;

/// The most qubits whose reduced state is taken for several subcircuits together.
const SHARED_QUBITS: usize = 4;

impl Mps {
    /// One displacement for each subcircuit, for no more than `each` work apiece.
    pub(super) fn displace_by_each(
        &self,
        subcircuits: &[&Subcircuit],
        meter: &Meter,
        each: f64,
    ) -> Vec<Attempt<Displacement>> {
        let mut displacements = vec![Ok(Displacement::default()); subcircuits.len()];
        let mut widest_first: Vec<_> = subcircuits
            .iter()
            .copied()
            .enumerate()
            .filter(|(_, subcircuit)| !subcircuit.qubits.is_empty())
            .collect();
        widest_first.sort_by_key(|(_, subcircuit)| std::cmp::Reverse(subcircuit.qubits.len()));
        let mut groups: Vec<(Vec<Qubit>, Members)> = Vec::new();
        for (index, subcircuit) in widest_first {
            if !subcircuit.is_small() {
                displacements[index] = self.displace_by_large(subcircuit, &meter.at_most(each));
                continue;
            }
            let missing = |qubits: &[Qubit]| -> SmallVec<[Qubit; 8]> {
                subcircuit.qubits.iter().copied().filter(|qubit| !qubits.contains(qubit)).collect()
            };
            let has_room =
                |qubits: &[Qubit]| qubits.len() + missing(qubits).len() <= SHARED_QUBITS.max(qubits.len());
            let host = (0..groups.len())
                .filter(|k| has_room(&groups[*k].0))
                .min_by_key(|k| missing(&groups[*k].0).len())
                .unwrap_or(groups.len());
            groups.resize(groups.len().max(host + 1), Default::default());
            let (qubits, members) = &mut groups[host];
            missing(qubits)
                .into_iter()
                .for_each(|qubit| qubits.insert(position(qubits, qubit).into(), qubit));
            members.push((index, subcircuit));
        }
        for (qubits, members) in groups {
            let together = self.displace_together(&qubits, &members, &meter.at_most(each));
            for (k, (index, _)) in members.iter().enumerate() {
                displacements[*index] = together.as_ref().map(|all| all[k]).map_err(|obstacle| *obstacle);
            }
        }
        displacements
    }

    /// Reads subcircuits that all lie within `qubits`, and pairs up those that give one state.
    fn displace_together(
        &self,
        qubits: &[Qubit],
        subcircuits: &[(usize, &Subcircuit)],
        meter: &Meter,
    ) -> Attempt<Vec<Displacement>> {
        meter.spend(self.entries as f64)?;
        let mut copy = self.clone();
        let (first, _) = copy.gather(qubits, meter)?;
        let Factors { left, dropped, .. } = factor(copy.gathered(first, qubits, meter)?, self.cutoff);
        let padded = |row, column| if column < left.columns() { left[(row, column)] } else { ZERO };
        let state = Matrix::from_fn(left.rows(), left.columns().next_power_of_two(), padded);
        let mut leaders: Vec<(usize, f64, Matrix)> = Vec::new();
        let near = 1e3 * self.cutoff;
        let displacements = subcircuits.iter().map(|(index, subcircuit)| {
            let moved = subcircuit.times(qubits, state.clone());
            let (distance, state_error) = (
                distance_up_to_phase(state.entries(), moved.entries()),
                copy.error + dropped + subcircuit.rounding(),
            );
            let candidates = leaders.iter().filter(|(_, other, _)| (other - distance).abs() <= near);
            let twin = candidates
                .map(|(other, _, state)| (*other, distance_up_to_phase(state.entries(), moved.entries())))
                .find(|twin| twin.1 <= near);
            leaders.extend(twin.is_none().then_some((*index, distance, moved)));
            Displacement { distance, error: 2.0 * state_error, state_error, fingerprint: None, twin }
        });
        Ok(displacements.collect())
    }

    /// Applies the subcircuit to a copy. Both states are then written, site by site, in one orthonormal basis, in
    /// which they end as two short vectors.
    fn displace_by_large(&self, subcircuit: &Subcircuit, meter: &Meter) -> Attempt<Displacement> {
        let mut moved = LazySwaps::from(self.clone());
        moved.apply_all(&subcircuit.gates, meter)?;
        let mut moved = moved.settled(meter)?;
        moved.arrange(&self.qubit_at, meter)?;
        moved.focus(0, meter)?;
        let mut still = self.clone();
        still.focus(0, meter)?;
        let mut pair = [Matrix::identity(1), Matrix::identity(1)];
        for site in 0..self.tensors.len() {
            let [a, b] = [(&pair[0], &still.tensors[site]), (&pair[1], &moved.tensors[site])].map(
                |(carried, tensor)| {
                    (carried * &tensor.clone().with_columns(2 * tensor.columns()))
                        .with_columns(tensor.columns())
                },
            );
            let width = a.columns();
            let joined = Matrix::from_fn(a.rows(), width + b.columns(), |row, k| {
                if k < width { a[(row, k)] } else { b[(row, k - width)] }
            });
            let (_, carried) = still.split(joined, true, meter)?;
            pair = [(0, width), (width, b.columns())].map(|(from, count)| {
                Matrix::from_fn(carried.rows(), count, |row, k| carried[(row, from + k)])
            });
        }
        let distance = distance_up_to_phase(pair[0].entries(), pair[1].entries());
        Ok(Displacement { distance, error: 2.0 * still.error + moved.error, ..Displacement::default() })
    }
}

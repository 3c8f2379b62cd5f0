//! What windows do to a matrix-product state.
//!
//! Small windows that lie close together share one reduced state, which also shows which of them agree.

use smallvec::SmallVec;

use super::Mps;
use super::split::{Factors, factor};
use crate::circuit::Qubit;
use crate::circuit::matrix::{Matrix, ZERO, distance_up_to_phase};
use crate::decide::budget::{Attempt, Meter};
use crate::decide::engine::{Engine, Reading};
use crate::decide::window::{Window, position};

/// Windows, each with its position among those being read.
type Members<'a> = Vec<(usize, &'a Window)>;

/// The most qubits whose reduced state is taken for several windows together.
const SHARED_QUBITS: usize = 4;

impl Mps {
    /// One reading for each window, each with the whole `meter` to spend.
    pub(super) fn read_all(&self, windows: &[&Window], meter: Meter) -> Vec<Attempt<Reading>> {
        let mut readings = vec![Ok(Reading::default()); windows.len()];
        let mut widest_first: Vec<_> =
            windows.iter().copied().enumerate().filter(|(_, window)| !window.qubits.is_empty()).collect();
        widest_first.sort_by_key(|(_, window)| std::cmp::Reverse(window.qubits.len()));
        let mut groups: Vec<(Vec<Qubit>, Members)> = Vec::new();
        for (index, window) in widest_first {
            if !window.is_small() {
                readings[index] = self.read_large(window, meter);
                continue;
            }
            let missing = |qubits: &[Qubit]| -> SmallVec<[Qubit; 8]> {
                window.qubits.iter().copied().filter(|qubit| !qubits.contains(qubit)).collect()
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
            members.push((index, window));
        }
        for (qubits, members) in groups {
            let together = self.read_together(&qubits, &members, meter);
            for (k, (index, _)) in members.iter().enumerate() {
                readings[*index] = together.as_ref().map(|all| all[k]).map_err(|obstacle| *obstacle);
            }
        }
        readings
    }

    /// Reads windows that all lie within `qubits`, and pairs up those that give one state.
    fn read_together(
        &self,
        qubits: &[Qubit],
        windows: &[(usize, &Window)],
        mut meter: Meter,
    ) -> Attempt<Vec<Reading>> {
        let mut copy = self.clone();
        let (first, _) = copy.gather(qubits, &mut meter)?;
        let Factors { left, dropped, .. } = factor(copy.gathered(first, qubits, &mut meter)?, self.cutoff);
        let padded = |row, column| if column < left.columns() { left[(row, column)] } else { ZERO };
        let state = Matrix::from_fn(left.rows(), left.columns().next_power_of_two(), padded);
        let mut leaders: Vec<(usize, f64, Matrix)> = Vec::new();
        let near = 1e3 * self.cutoff;
        let readings = windows.iter().map(|(index, window)| {
            let moved = window.times(qubits, state.clone());
            let (distance, drift) = (
                distance_up_to_phase(state.entries(), moved.entries()),
                copy.error + dropped + window.rounding(),
            );
            let candidates = leaders.iter().filter(|(_, other, _)| (other - distance).abs() <= near);
            let twin = candidates
                .map(|(other, _, state)| (*other, distance_up_to_phase(state.entries(), moved.entries())))
                .find(|twin| twin.1 <= near);
            leaders.extend(twin.is_none().then_some((*index, distance, moved)));
            Reading { distance, error: 2.0 * drift, drift, print: None, twin }
        });
        Ok(readings.collect())
    }

    /// Applies the window to a copy. Both states are then written, site by site, in one orthonormal basis, in
    /// which they end as two short vectors.
    fn read_large(&self, window: &Window, mut meter: Meter) -> Attempt<Reading> {
        let mut moved = self.clone();
        moved.apply_all(&window.gates, &mut meter)?;
        moved.arrange(&self.qubit_at, &mut meter)?;
        moved.focus(0, &mut meter)?;
        let mut still = self.clone();
        still.focus(0, &mut meter)?;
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
            let (_, carried) = still.split(joined, true, &mut meter)?;
            pair = [(0, width), (width, b.columns())].map(|(from, count)| {
                Matrix::from_fn(carried.rows(), count, |row, k| carried[(row, from + k)])
            });
        }
        let distance = distance_up_to_phase(pair[0].entries(), pair[1].entries());
        Ok(Reading { distance, error: 2.0 * still.error + moved.error, ..Reading::default() })
    }
}

//! The state as a vector of all its amplitudes, alone or beside probes that undergo the same gates.
//!
//! Small windows within the same qubits share one pass over the vector, which sums just the entries of the reduced
//! transition matrix that they need. That gives a distance to half the digits, so one that comes out small is
//! computed again from differences.

use pulp::Arch;
use rayon::prelude::*;

use super::kernel::{self, Amplitude, Lanes};
use super::{Engine, PROBES, Print, Reading, gaussian};
use crate::circuit::matrix::{Complex, Matrix, ONE, ZERO, phase_of};
use crate::circuit::{GateOp, Qubit};
use crate::decide::budget::{Attempt, Meter};
use crate::decide::window::{ROUNDING_PER_GATE, Window, covers};

#[derive(Clone)]
pub struct Dense<A = Complex> {
    vector: Vec<A>,
    /// The overlaps of the state with itself and with each probe, which no gate changes.
    overlaps: A,
    error: f64,
}

/// Below this, a distance is not taken from an overlap.
const COARSE: f64 = 1e-3;

impl Dense {
    /// Applies a gate to any vector.
    pub fn apply_to(vector: &mut [Complex], gate: &GateOp) {
        kernel::apply(Arch::new(), vector, gate);
    }

    pub fn amplitudes(&self) -> &[Complex] {
        &self.vector
    }

    pub fn amplitudes_mut(&mut self) -> &mut [Complex] {
        &mut self.vector
    }
}

impl Dense<Lanes> {
    /// |0…0⟩ beside probes whose entries are independent complex normal variates.
    pub fn with_gaussian_probes(qubits: usize, meter: &Meter) -> Attempt<Self> {
        let mut random = fastrand::Rng::with_seed(0x70_726f_6265);
        Self::with_probes(qubits, meter, |_, _| gaussian(&mut random))
    }

    /// |0…0⟩ beside probes whose amplitude at an index is `amplitude(probe, index)`.
    pub fn with_probes(
        qubits: usize,
        meter: &Meter,
        mut amplitude: impl FnMut(usize, usize) -> Complex,
    ) -> Attempt<Self> {
        let mut dense = Self::new(qubits, meter)?;
        for (index, lanes) in dense.vector.iter_mut().enumerate() {
            (0..PROBES).for_each(|probe| lanes.set_probe(probe, amplitude(probe, index)));
        }
        dense.overlaps = dense.vector[0].bra_times(ONE);
        Ok(dense)
    }
}

impl<A: Amplitude> Dense<A> {
    /// The work of one gate.
    pub fn gate_cost(qubits: usize) -> f64 {
        (qubits as f64).exp2() * A::LANES as f64
    }

    /// Fails unless there is room for the vector and for one copy of the state.
    pub fn fits(qubits: usize, meter: &Meter) -> Attempt<()> {
        meter.hold((qubits as f64).exp2() * (A::LANES + 1) as f64)
    }

    pub fn new(qubits: usize, meter: &Meter) -> Attempt<Self> {
        Self::fits(qubits, meter)?;
        let mut vector = vec![A::default(); 1 << qubits];
        vector[0] = A::of_state(ONE);
        Ok(Self { overlaps: vector[0], vector, error: 0.0 })
    }

    /// A bound on the distance from the exact state.
    pub fn error(&self) -> f64 {
        self.error
    }

    fn reading(&self, window: &Window, distance: f64, overlaps: A) -> Reading {
        let drift = self.error + window.rounding();
        let print = overlaps.probes().map(|amplitudes| Print { space: 0, amplitudes });
        Reading { distance, error: 2.0 * drift, drift, print, twin: None }
    }

    /// The length of the pieces in which an operation on `qubits` goes to the threads. It does not depend on
    /// their number, so neither does any sum.
    fn piece(qubits: &[Qubit]) -> usize {
        qubits.iter().map(|qubit| 2 << qubit).fold((1 << 15) / A::LANES, usize::max)
    }

    /// A bound on the rounding in a sum over the whole vector.
    fn summing_error(&self) -> f64 {
        (self.vector.len() as f64).sqrt() * f64::EPSILON
    }

    fn read_large(&self, window: &Window, mut meter: Meter) -> Attempt<Reading> {
        meter.afford((window.gates.len() * self.vector.len()) as f64)?;
        let mut moved =
            Dense { vector: self.vector.iter().map(A::state).collect(), overlaps: ONE, error: 0.0 };
        moved.apply_all(&window.gates, &mut meter)?;
        let pairs = || self.vector.iter().zip(&moved.vector);
        let overlaps = pairs().fold(A::default(), |sum, (bra, ket)| sum + bra.bra_times(*ket));
        let phase = phase_of(overlaps.state());
        let distance = pairs().map(|(a, b)| (b - phase * a.state()).norm_sqr()).sum::<f64>().sqrt();
        let reading = self.reading(window, distance, overlaps);
        Ok(Reading { error: reading.error + self.summing_error(), ..reading })
    }

    fn read_small(&self, qubits: &[Qubit], windows: &[&Window], meter: Meter) -> Attempt<Vec<Reading>> {
        let size = 1 << qubits.len();
        meter.afford((size * self.vector.len() * A::LANES) as f64)?;
        let mut changes: Vec<_> =
            windows.iter().map(|window| window.times(qubits, Matrix::identity(size))).collect();
        changes.iter_mut().for_each(|change| (0..size).for_each(|k| change[(k, k)] -= ONE));
        let all = (0..size * size).map(|k| (k / size, k % size));
        let entries: Vec<_> =
            all.filter(|entry| changes.iter().any(|change| change[*entry] != ZERO)).collect();
        let span = Self::piece(&[]).min(self.vector.len());
        let starts: Vec<_> =
            kernel::bases(self.vector.len(), kernel::spread(usize::MAX, qubits) | (span - 1)).collect();
        let sums: Vec<_> = (starts.into_par_iter())
            .map(|start| kernel::transitions(Arch::new(), &self.vector[start..], span, qubits, &entries))
            .collect();
        let transitions: Vec<_> =
            (0..entries.len()).map(|k| sums.iter().fold(A::default(), |total, sum| total + sum[k])).collect();
        let readings = windows.iter().zip(changes).map(|(window, mut change)| {
            let overlaps = entries
                .iter()
                .zip(&transitions)
                .fold(self.overlaps, |sum, (entry, value)| sum + *value * change[*entry]);
            let coarse = (2.0 - 2.0 * overlaps.state().norm_sqr().sqrt()).max(0.0).sqrt();
            let reading = self.reading(window, coarse, overlaps);
            if coarse >= COARSE {
                return Reading { error: 4.0 * (reading.error + self.summing_error()) / coarse, ..reading };
            }
            (0..size).for_each(|k| change[(k, k)] += ONE - phase_of(overlaps.state()));
            let distance = kernel::image_length(&self.vector, qubits, &change);
            Reading { distance, error: reading.error + self.summing_error(), ..reading }
        });
        Ok(readings.collect())
    }
}

impl<A: Amplitude> Engine for Dense<A> {
    fn apply(&mut self, gate: &GateOp, meter: &mut Meter) -> Attempt<()> {
        meter.spend((self.vector.len() * A::LANES) as f64)?;
        match Self::piece(gate.qubits()) {
            piece if piece < self.vector.len() => {
                self.vector.par_chunks_mut(piece).for_each(|piece| kernel::apply(Arch::new(), piece, gate))
            }
            _ => kernel::apply(Arch::new(), &mut self.vector, gate),
        }
        self.error += ROUNDING_PER_GATE;
        Ok(())
    }

    fn read(&self, windows: &[&Window], _: &[GateOp], meter: Meter) -> Vec<Attempt<Reading>> {
        let mut widest_first: Vec<_> = (0..windows.len()).collect();
        widest_first.sort_by_key(|index| std::cmp::Reverse(windows[*index].qubits.len()));
        // The first member of a group has all its qubits.
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for index in widest_first {
            let mut small = groups.iter_mut().rev().take_while(|group| windows[group[0]].is_small());
            match small.find(|group| covers(&windows[group[0]].qubits, &windows[index].qubits)) {
                Some(group) => group.push(index),
                None => groups.push(vec![index]),
            }
        }
        let read_group = |members: Vec<usize>| {
            let group: Vec<_> = members.iter().map(|index| windows[*index]).collect();
            let readings = match group[..] {
                [window] if !window.is_small() => self.read_large(window, meter).map(|reading| vec![reading]),
                _ => self.read_small(&group[0].qubits, &group, meter),
            };
            members.into_iter().enumerate().map(move |(k, index)| {
                (index, readings.as_ref().map(|all| all[k]).map_err(|obstacle| *obstacle))
            })
        };
        let share = (1 << 12) / self.vector.len() + 1;
        let mut readings: Vec<_> =
            groups.into_par_iter().with_min_len(share).flat_map_iter(read_group).collect();
        readings.sort_unstable_by_key(|(index, _)| *index);
        readings.into_iter().map(|(_, reading)| reading).collect()
    }
}

//! The state as a vector of all its amplitudes, alone or beside probes that undergo the same gates.
//!
//! Small subcircuits within the same qubits share one pass over the vector, which sums just the entries of the reduced
//! transition matrix that they need. That gives a distance to half the digits, so one that comes out small is
//! computed again from differences.

use std::sync::OnceLock;

use pulp::Arch;
use rayon::prelude::*;

use super::amplitude::{Amplitude, Lanes};
use super::fusion::{Pass, in_passes};
use super::kernel;
use super::simulator::{Displacement, Fingerprint, PROBES, Simulator};
use super::subcircuit::{ROUNDING_PER_GATE, Subcircuit, covers};
use crate::budget::{AMPLITUDE_COST, Attempt, Meter};
use crate::circuit::matrix::{Complex, Matrix, ONE, ZERO, phase_of};
use crate::circuit::{GateOp, Qubit};
use crate::random::gaussian;
use crate::sum::{self, sum};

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
    pub fn amplitudes(&self) -> &[Complex] {
        &self.vector
    }

    pub fn into_amplitudes(self) -> Vec<Complex> {
        self.vector
    }
}

impl Dense<Lanes> {
    /// |0…0⟩ beside probes whose entries are independent complex normal variates.
    pub fn with_gaussian_probes(qubits: usize, meter: &Meter) -> Attempt<Self> {
        // Drawing the variates takes as long as dozens of gates, so the common widths keep theirs.
        static DRAWN: [OnceLock<Dense<Lanes>>; 17] = [const { OnceLock::new() }; 17];
        Self::fits(qubits, meter)?;
        let draw = || {
            let mut random = fastrand::Rng::with_seed(0x70_726f_6265);
            Self::with_probes(qubits, meter, |_, _| gaussian(&mut random)).expect("it fits")
        };
        Ok(DRAWN.get(qubits).map_or_else(draw, |drawn| drawn.get_or_init(draw).clone()))
    }

    /// |0…0⟩ beside probes whose amplitude at an index is `amplitude(probe, index)`.
    pub fn with_probes(
        qubits: usize,
        meter: &Meter,
        mut amplitude: impl FnMut(usize, usize) -> Complex,
    ) -> Attempt<Self> {
        Self::fits(qubits, meter)?;
        let at = |index| {
            Lanes::side_by_side([ZERO].into_iter().chain((0..PROBES).map(|probe| amplitude(probe, index))))
        };
        Ok(Self { vector: (0..1 << qubits).map(at).collect(), overlaps: Lanes::default(), error: 0.0 }
            .restarted())
    }

    /// |0…0⟩ beside the probes as they are now.
    pub fn restarted(mut self) -> Self {
        for (index, lanes) in self.vector.iter_mut().enumerate() {
            lanes.0[0] = if index == 0 { ONE } else { ZERO };
        }
        Self { overlaps: self.vector[0].bra_times(ONE), error: 0.0, ..self }
    }
}

impl<A: Amplitude> Dense<A> {
    /// The work of one gate.
    pub fn gate_cost(qubits: usize) -> f64 {
        (qubits as f64).exp2() * A::LANES as f64 * AMPLITUDE_COST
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

    fn book_gate(&mut self, meter: &Meter) -> Attempt<()> {
        self.error += ROUNDING_PER_GATE;
        meter.spend(20.0 + (self.vector.len() * A::LANES) as f64 * AMPLITUDE_COST)
    }

    /// Applies gates, each with a matrix in place of its [`GateOp::target_matrix`].
    fn apply_with(&mut self, gates: &[(GateOp, Matrix)]) {
        let apply = |piece: &mut [A]| kernel::apply_all(Arch::new(), piece, gates);
        match gates.iter().map(|(gate, _)| Self::piece(gate.qubits())).max() {
            Some(piece) if piece < self.vector.len() => self.vector.par_chunks_mut(piece).for_each(apply),
            _ => apply(&mut self.vector),
        }
    }

    /// Where `control` is 1, multiplies by the phase of each other qubit that is.
    fn apply_phases(&mut self, control: Qubit, phases: &[(Qubit, Complex)]) {
        let qubits = self.vector.len().ilog2() as Qubit;
        let middle = qubits.div_ceil(2);
        let [low, high] = [0..middle, middle..qubits].map(|some| kernel::phase_products(some, phases));
        let (on, least) = (1usize << control, (Self::piece(&[]) / low.len()).max(1));
        let pieces = self.vector.par_chunks_mut(low.len()).zip(high).enumerate().with_min_len(least);
        pieces.filter(|(k, _)| control < middle || k << middle & on != 0).for_each(|(_, (piece, common))| {
            kernel::turn(Arch::new(), piece, on % low.len(), |k| low[k] * common)
        });
    }

    fn displacement(&self, subcircuit: &Subcircuit, distance: f64, overlaps: A) -> Displacement {
        let state_error = self.error + subcircuit.rounding();
        let fingerprint = overlaps.probes().map(|amplitudes| Fingerprint { space: 0, amplitudes });
        Displacement { distance, error: 2.0 * state_error, state_error, fingerprint, twin: None }
    }

    /// The length of the pieces in which an operation on `qubits` goes to the threads. It does not depend on
    /// their number, so neither does any sum.
    fn piece(qubits: &[Qubit]) -> usize {
        qubits.iter().map(|qubit| 2 << qubit).fold((1 << 15) / A::LANES, usize::max)
    }

    /// A bound on the rounding in a sum over the whole vector.
    fn summing_error(&self) -> f64 {
        sum::rounding(self.vector.len())
    }

    /// The work of reading a subcircuit, and any others within its qubits.
    fn reading_cost(&self, subcircuit: &Subcircuit) -> f64 {
        let passes =
            if subcircuit.is_small() { A::LANES << subcircuit.qubits.len() } else { subcircuit.gates.len() };
        (passes * self.vector.len()) as f64 * AMPLITUDE_COST
    }

    fn displace_by_large(&self, subcircuit: &Subcircuit) -> Displacement {
        let mut moved =
            Dense { vector: self.vector.iter().map(A::state).collect(), overlaps: ONE, error: 0.0 };
        moved.apply_all(&subcircuit.gates, &Meter::of(f64::INFINITY, 0.0)).expect("it has been paid for");
        let pairs = || self.vector.iter().zip(&moved.vector);
        let overlaps = sum(pairs().map(|(bra, ket)| bra.bra_times(*ket)));
        let phase = phase_of(overlaps.state());
        let distance = sum(pairs().map(|(a, b)| (b - phase * a.state()).norm_sqr())).sqrt();
        let displacement = self.displacement(subcircuit, distance, overlaps);
        Displacement { error: displacement.error + self.summing_error(), ..displacement }
    }

    fn displace_by_small(&self, qubits: &[Qubit], subcircuits: &[&Subcircuit]) -> Vec<Displacement> {
        let size = 1 << qubits.len();
        let mut changes: Vec<_> =
            subcircuits.iter().map(|subcircuit| subcircuit.times(qubits, Matrix::identity(size))).collect();
        changes.iter_mut().for_each(|change| (0..size).for_each(|k| change[(k, k)] -= ONE));
        let all = (0..size * size).map(|k| (k / size, k % size));
        let entries: Vec<_> =
            all.filter(|entry| changes.iter().any(|change| change[*entry] != ZERO)).collect();
        let span = kernel::LONGEST_SPAN.min(self.vector.len());
        let starts: Vec<_> =
            kernel::bases(self.vector.len(), kernel::spread(usize::MAX, qubits) | (span - 1)).collect();
        let sums: Vec<_> = (starts.into_par_iter())
            .map(|start| kernel::transitions(Arch::new(), &self.vector[start..], span, qubits, &entries))
            .collect();
        let transitions: Vec<_> =
            (0..entries.len()).map(|k| sum(sums.iter().map(|piece| piece[k]))).collect();
        let displacements = subcircuits.iter().zip(changes).map(|(subcircuit, mut change)| {
            let terms = entries.iter().zip(&transitions).map(|(entry, value)| *value * change[*entry]);
            let overlaps = if entries.len() <= sum::RUN {
                terms.fold(self.overlaps, A::add)
            } else {
                self.overlaps + sum(terms)
            };
            // The terms' magnitudes add up to no more than the Frobenius norm of the change, and each is a sum
            // of runs of runs.
            let summing_error = 4.0 * (size as f64).sqrt() * self.summing_error();
            let coarse = (2.0 - 2.0 * overlaps.state().norm_sqr().sqrt()).max(0.0).sqrt();
            let displacement = self.displacement(subcircuit, coarse, overlaps);
            if coarse >= COARSE {
                return Displacement {
                    error: 4.0 * (displacement.error + summing_error) / coarse,
                    ..displacement
                };
            }
            (0..size).for_each(|k| change[(k, k)] += ONE - phase_of(overlaps.state()));
            let distance = kernel::image_length(&self.vector, qubits, &change);
            Displacement { distance, error: displacement.error + summing_error, ..displacement }
        });
        displacements.collect()
    }
}

impl<A: Amplitude> Simulator for Dense<A> {
    fn apply(&mut self, gate: &GateOp, meter: &Meter) -> Attempt<()> {
        self.apply_all([gate], meter)
    }

    fn apply_all<'a>(&mut self, gates: impl IntoIterator<Item = &'a GateOp>, meter: &Meter) -> Attempt<()> {
        let gates: Vec<_> = gates.into_iter().collect();
        gates.iter().try_for_each(|_| self.book_gate(meter))?;
        in_passes(gates, |pass| match pass {
            Pass::Gates(gates) => self.apply_with(gates),
            Pass::Phases(control, phases) => self.apply_phases(control, phases),
        });
        Ok(())
    }

    fn displace(
        &self,
        subcircuits: &[&Subcircuit],
        _: &[GateOp],
        meter: &Meter,
        each: f64,
    ) -> Vec<Attempt<Displacement>> {
        let mut widest_first: Vec<_> = (0..subcircuits.len()).collect();
        widest_first.sort_by_key(|index| std::cmp::Reverse(subcircuits[*index].qubits.len()));
        // The first member of a group has all its qubits.
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for index in widest_first {
            let mut small = groups.iter_mut().rev().take_while(|group| subcircuits[group[0]].is_small());
            match small.find(|group| covers(&subcircuits[group[0]].qubits, &subcircuits[index].qubits)) {
                Some(group) => group.push(index),
                None => groups.push(vec![index]),
            }
        }
        let pay =
            |members: &Vec<usize>| meter.at_most(each).spend(self.reading_cost(subcircuits[members[0]]));
        let groups: Vec<_> = groups.into_iter().map(|members| (pay(&members), members)).collect();
        let read_group = |(paid, members): (Attempt<()>, Vec<usize>)| {
            let group: Vec<_> = members.iter().map(|index| subcircuits[*index]).collect();
            let displacements = paid.map(|()| match group[..] {
                [subcircuit] if !subcircuit.is_small() => vec![self.displace_by_large(subcircuit)],
                _ => self.displace_by_small(&group[0].qubits, &group),
            });
            members.into_iter().enumerate().map(move |(k, index)| {
                (index, displacements.as_ref().map(|all| all[k]).map_err(|obstacle| *obstacle))
            })
        };
        let share = (1 << 12) / self.vector.len() + 1;
        let mut displacements: Vec<_> =
            groups.into_par_iter().with_min_len(share).flat_map_iter(read_group).collect();
        displacements.sort_unstable_by_key(|(index, _)| *index);
        displacements.into_iter().map(|(_, displacement)| displacement).collect()
    }
}

//! The state as a Clifford operator applied to a short sum of basis states.
//!
//! Clifford gates change only the tableau. Any other rotation is pulled back through it and at most doubles the
//! sum. A subcircuit is pulled back in the same way, so mutants at different places give vectors that can be compared.

use super::simulator::{Displacement, Fingerprint, PROBES, Simulator};
use super::subcircuit::{ROUNDING_PER_GATE, Subcircuit};
use crate::budget::{Attempt, Meter, Obstacle};
use crate::circuit::matrix::{Complex, I, Matrix, ONE, ZERO, distance_up_to_phase};
use crate::circuit::{Angle, Bit, GateOp, Operands, PauliRotation, Qubit, Readout};
use crate::pauli::{BitSet, Frame, Parities, Pauli, Phased, flip_span};
use crate::random::{gaussian, mix};
use crate::sum::{self, sum};

/// Whether a gate is made of whole quarter turns, but for rounding.
pub fn is_clifford(gate: &GateOp) -> bool {
    let mut whole = true;
    gate.for_each_rotation(|rotation| whole &= rotation.angle.split_quarters().1.radians().abs() < 1e-14);
    whole
}

/// The work of one term.
const TERM_COST: f64 = 40.0;

/// Basis states, named by the X pattern that makes them, with their amplitudes, in order.
#[derive(Clone)]
struct Superposition<P> {
    terms: Vec<(P, Complex)>,
    /// Terms below this are dropped.
    cutoff: f64,
    error: f64,
}

impl<P: Pauli> Superposition<P> {
    fn weight(&self) -> f64 {
        sum(self.terms.iter().map(|(_, amplitude)| amplitude.norm_sqr()))
    }

    /// (`own` + `other`·`pauli`) applied to the sum, and the weight of the terms that were dropped.
    fn combined(
        &self,
        own: Complex,
        other: Complex,
        pauli: &Phased<P>,
        meter: &Meter,
    ) -> Attempt<(Self, f64)> {
        meter.spend(TERM_COST * (self.terms.len() * (1 + pauli.pauli.blocks().count())) as f64)?;
        meter.hold((16 * self.terms.len() * (1 + pauli.pauli.blocks().count())) as f64)?;
        let (other, flips) = (other * [ONE, I, -ONE, -I][usize::from(pauli.phase)], pauli.pauli.flips());
        let mut terms = Vec::with_capacity(2 * self.terms.len());
        for (state, amplitude) in &self.terms {
            let mut flipped = state.clone();
            flipped.xor(&flips);
            terms.push((state.clone(), own * amplitude));
            terms.push((flipped, if pauli.pauli.crosses(state) { -other } else { other } * amplitude));
        }
        terms.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        terms.dedup_by(|later, first| {
            first.1 += if later.0 == first.0 { later.1 } else { ZERO };
            later.0 == first.0
        });
        let mut dropped = 0.0;
        terms.retain(|(_, amplitude)| {
            let kept = amplitude.norm_sqr() > self.cutoff * self.cutoff;
            dropped += if kept { 0.0 } else { amplitude.norm_sqr() };
            kept
        });
        Ok((Self { terms, ..*self }, dropped))
    }

    fn rotate(&mut self, axis: &Phased<P>, angle: Angle, meter: &Meter) -> Attempt<()> {
        let (sin, cos) = libm::sincos(angle.radians() / 2.0);
        let (rotated, dropped) = self.combined(cos.into(), -I * sin, axis, meter)?;
        *self = Self { error: self.error + dropped.sqrt() + ROUNDING_PER_GATE, ..rotated };
        Ok(())
    }

    fn distance(&self, other: &Self) -> f64 {
        let mut both: Vec<_> = self.terms.iter().map(|(state, a)| (state, *a, ZERO)).collect();
        for (state, b) in &other.terms {
            match self.terms.binary_search_by(|term| term.0.cmp(state)) {
                Ok(at) => both[at].2 = *b,
                Err(_) => both.push((state, ZERO, *b)),
            }
        }
        let (a, b): (Vec<_>, Vec<_>) = both.into_iter().map(|(_, a, b)| (a, b)).unzip();
        distance_up_to_phase(&a, &b)
    }

    /// The overlaps with Gaussian probes, whose entries are drawn from the name of each basis state.
    fn fingerprint(&self) -> [Complex; PROBES] {
        let mut amplitudes = [ZERO; PROBES];
        for (state, amplitude) in &self.terms {
            let seed = state.blocks().fold(1, |seed, (index, word)| mix(mix(seed ^ index as u64) ^ word));
            let mut random = fastrand::Rng::with_seed(seed);
            amplitudes.iter_mut().for_each(|sum| *sum += gaussian(&mut random) * amplitude);
        }
        amplitudes
    }
}

#[derive(Clone)]
pub struct Stabiliser<P> {
    frame: Frame<P>,
    state: Superposition<P>,
    /// How often the sum has changed. Fingerprints from two epochs are not on one basis.
    epoch: u64,
}

/// A distribution that is uniform on each of some cosets of one subspace of the outcomes.
pub struct Cosets {
    /// A basis of the subspace.
    pub directions: Vec<BitSet>,
    /// A member of each coset, and the probability of the whole coset.
    pub atoms: Vec<(BitSet, f64)>,
    /// A bound on the total variation from the exact distribution.
    pub error: f64,
}

impl<P: Pauli> Stabiliser<P> {
    pub fn new(qubits: usize, tolerance: f64) -> Self {
        let state = Superposition {
            terms: vec![(P::default(), ONE)],
            cutoff: (tolerance * 1e-6).clamp(1e-15, 1e-12),
            error: 0.0,
        };
        Self { frame: Frame::identity(qubits), state, epoch: 0 }
    }

    /// The distribution of some measurements: coins as directions, and a branch for each value of the parities.
    pub fn cosets(&self, readout: &Readout, meter: &Meter) -> Attempt<Cosets> {
        let span = flip_span(self.frame.rows.len(), self.state.terms.iter().map(|(state, _)| state));
        let Parities { coins, parities } = Parities::new(&self.frame, readout, &span);
        let mut directions: Vec<_> = coins.iter().map(|coin| BitSet::single(*coin as usize)).collect();
        let mut branches = vec![(BitSet::default(), Superposition { cutoff: 1e-15, ..self.state.clone() })];
        let mut projecting = 0.0;
        for parity in &parities {
            for coin in parity.coins.columns() {
                directions[coins.partition_point(|other| (*other as usize) < coin)]
                    .toggle(parity.bit as usize);
            }
            let (mut held, mut dropped) = (0, 0.0);
            for (mut outcome, branch) in std::mem::take(&mut branches) {
                for half in [0.5, -0.5] {
                    let (projected, weight) =
                        branch.combined(ONE / 2.0, ONE * half, &parity.observable, meter)?;
                    dropped += weight;
                    held += projected.terms.len() + 2;
                    meter.hold(8.0 * held as f64)?;
                    branches.extend((!projected.terms.is_empty()).then(|| (outcome.clone(), projected)));
                    outcome.toggle(parity.bit as usize);
                }
            }
            // The branches are orthogonal, so what they lose adds up in squares.
            projecting += f64::sqrt(dropped) + ROUNDING_PER_GATE;
        }
        let atoms = branches.into_iter().map(|(outcome, branch)| (outcome, branch.weight())).collect();
        Ok(Cosets { directions, atoms, error: 2.0 * (self.state.error + projecting) })
    }

    /// The density matrix of a few qubits, as the sum of each Pauli times its expectation, and the state's error.
    pub fn density(&self, qubits: &[Qubit], meter: &Meter) -> Attempt<(Matrix, f64)> {
        let (size, mut operands) = (1usize << qubits.len(), Operands::default());
        operands[..qubits.len()].copy_from_slice(qubits);
        let (mut matrix, state) =
            (Matrix::zeros(size, size), Superposition { cutoff: 0.0, ..self.state.clone() });
        for (x, z) in (0..size).flat_map(|x| (0..size).map(move |z| (x, z))) {
            let axis =
                self.frame.pull_back(PauliRotation { x: x as u8, z: z as u8, angle: Angle::ZERO }, &operands);
            // The weight of the part with eigenvalue +1 is (1 + ⟨P⟩)/2.
            let expectation =
                2.0 * state.combined(ONE / 2.0, ONE / 2.0, &axis, meter)?.0.weight() - state.weight();
            for column in 0..size {
                let quarters = (x & z).count_ones() + 2 * (z & column).count_ones();
                matrix[(column ^ x, column)] += I.powu(quarters % 4) * expectation / size as f64;
            }
        }
        Ok((matrix, self.state.error + sum::rounding(state.terms.len()) * size as f64))
    }

    fn displace_by_small(&self, subcircuit: &Subcircuit, meter: &Meter) -> Attempt<Displacement> {
        let (mut moved, mut result) = (self.state.clone(), Ok(()));
        for gate in &subcircuit.gates {
            gate.for_each_rotation(|rotation| {
                result = result.and_then(|()| {
                    moved.rotate(&self.frame.pull_back(rotation, &gate.operands), rotation.angle, meter)
                });
            });
        }
        let fingerprint = Some(Fingerprint { space: 1 + self.epoch, amplitudes: moved.fingerprint() });
        let state_error = moved.error + subcircuit.rounding();
        result.map(|()| Displacement {
            distance: self.state.distance(&moved),
            error: 2.0 * state_error + sum::rounding(moved.terms.len()),
            state_error,
            fingerprint,
            twin: None,
        })
    }

    /// Applies the subcircuit, undoes the prefix, and sees how much of the state is then not |0…0⟩.
    fn displace_by_large(
        &self,
        subcircuit: &Subcircuit,
        prefix: &[GateOp],
        meter: &Meter,
    ) -> Attempt<Displacement> {
        let mut moved = self.clone();
        moved.apply_all(&subcircuit.gates, meter)?;
        moved.undo_all(prefix, meter)?;
        let readout = (0..self.frame.rows.len()).map(|qubit| (qubit as Bit, qubit as Qubit)).collect();
        let Cosets { directions, atoms, error } = moved.cosets(&readout, meter)?;
        let share = (-(directions.len() as f64)).exp2();
        let (zero, others): (Vec<_>, Vec<_>) = atoms.iter().partition(|(outcome, _)| outcome.is_identity());
        let (zero, others) = (zero.first().map_or(0.0, |atom| atom.1), sum(others.iter().map(|atom| atom.1)));
        let (stay, leave) = (zero * share, others + zero * (1.0 - share));
        let distance = (leave + (1.0 - stay.sqrt()).powi(2)).sqrt();
        Ok(Displacement { distance, error: error + subcircuit.rounding(), ..Displacement::default() })
    }
}

impl<P: Pauli> Simulator for Stabiliser<P> {
    fn apply(&mut self, gate: &GateOp, meter: &Meter) -> Attempt<()> {
        let mut result: Result<(), Obstacle> = meter.spend(TERM_COST + self.frame.rows.len() as f64 / 8.0);
        if !self.frame.shortcut(gate) {
            gate.for_each_rotation(|rotation| {
                let (image, (quarters, rest)) =
                    (self.frame.pull_back(rotation, &gate.operands), rotation.angle.split_quarters());
                if rest.radians().abs() < self.state.cutoff {
                    self.state.error += rest.radians().abs() / 2.0;
                } else {
                    result = result.and_then(|()| self.state.rotate(&image, rest, meter));
                    self.epoch += 1;
                }
                self.frame.quarter_turns(rotation, &gate.operands, &image, quarters);
            });
        }
        result
    }

    fn displace(
        &self,
        subcircuits: &[&Subcircuit],
        prefix: &[GateOp],
        meter: &Meter,
        each: f64,
    ) -> Vec<Attempt<Displacement>> {
        let read = |subcircuit: &&Subcircuit| {
            if subcircuit.is_small() {
                self.displace_by_small(subcircuit, &meter.at_most(each))
            } else {
                self.displace_by_large(subcircuit, prefix, &meter.at_most(each))
            }
        };
        subcircuits.iter().map(read).collect()
    }
}

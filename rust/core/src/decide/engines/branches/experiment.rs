//! Runs a circuit on many inputs at once, and keeps what a test could see of the results.
//!
//! A *batch* of inputs shares one vector, whose lowest bits say which input an amplitude belongs to. Where any state
//! may come in, the batch is a whole basis, and those bits are qubits outside the circuit that the input is entangled with.

use std::collections::BTreeMap;
use std::f64::consts::FRAC_1_SQRT_2;
use std::ops::Range;

use crate::budget::{AMPLITUDE_COST, Attempt, Meter};
use crate::circuit::matrix::{Complex, I, ONE, ZERO};
use crate::circuit::{Op, Qubit, Readout, wires_of};
use crate::decide::light_cone::seen;
use crate::pauli::{BitSet, Pauli};
use crate::peel::identity;
use crate::question::{InputSet, Label, Question, View};
use crate::random::mix;
use crate::sim::{Branches, Fingerprint, Loss, PROBES, position, write_bit};
use crate::sum::Sum;

/// A batch has about this many amplitudes, unless its fewest inputs have more.
const BATCH_AMPLITUDES: usize = 1 << 14;
/// The work of filing the amplitudes of one basis state, apart from their number.
const FILING_COST: f64 = 100.0;
/// So many inputs share that work, where a circuit has only one branch and they fit with room to spare.
const FILED_TOGETHER: usize = 32;

/// What one batch gives, for each value of the bits.
#[derive(Default)]
pub struct Output {
    /// At `outcome`, unless any state may come in: its probability under each input.
    pub probabilities: BTreeMap<BitSet, Vec<Sum>>,
    /// Otherwise: the mixture that goes with it, on the inputs' bits and then the qubits that are kept.
    pub mixtures: BTreeMap<BitSet, Vec<Complex>>,
    /// Whether it is one vector, from a circuit that has only gates.
    pub is_pure: bool,
    pub loss: Loss,
    /// About how much memory it takes.
    pub bytes: f64,
}

/// The qubits, inputs and view that two circuits are run with.
pub struct Experiment<'a> {
    /// The inputs, on the qubits that are simulated.
    pub inputs: InputSet,
    pub question: &'a Question,
    /// The width of the circuits.
    pub qubits: usize,
    /// The qubits that are simulated. All others have no bearing on the distance.
    used: Vec<Qubit>,
    /// The positions, among those, of the qubits whose state is compared.
    kept: Vec<Qubit>,
}

impl<'a> Experiment<'a> {
    /// One on all the qubits.
    pub fn on_all(qubits: usize, question: &'a Question) -> Self {
        Self::on(identity(qubits), qubits, question)
    }

    /// One on just the qubits that these bodies and readouts need.
    pub fn for_both(
        bodies: &[Vec<&Op>; 2],
        readouts: [&Readout; 2],
        qubits: usize,
        question: &'a Question,
    ) -> Self {
        let seen = readouts.into_iter().flat_map(|readout| seen(readout, question));
        Self::on(wires_of(bodies.iter().flatten().map(|op| op.qubits()), seen), qubits, question)
    }

    fn on(used: Vec<Qubit>, qubits: usize, question: &'a Question) -> Self {
        let Question { inputs, view, .. } = question.on(&used);
        let kept = match view {
            View::State => identity(used.len()),
            View::Qubits(observed) => observed,
            View::Bits | View::FinalBits => Vec::new(),
        };
        Self { inputs, question, qubits, used, kept }
    }

    /// One of its inputs, on all the qubits.
    pub fn label(&self, input: usize) -> Label {
        if let InputSet::Listed(_) = self.inputs {
            return self.question.inputs.label(input, self.qubits);
        }
        let mut label = vec![b'0'; self.qubits];
        self.used
            .iter()
            .zip(self.inputs.label(input, self.used.len()))
            .for_each(|(qubit, letter)| label[usize::from(*qubit)] = letter);
        label
    }

    /// The least work of running so many operations on every input.
    pub fn cost(&self, operations: usize) -> f64 {
        self.amplitudes() * (4.0 + AMPLITUDE_COST * operations as f64)
    }

    /// How many amplitudes all its inputs have together.
    pub fn amplitudes(&self) -> f64 {
        self.inputs.count() * (self.used.len() as f64).exp2()
    }

    /// Whether its inputs stand for every state in their span.
    pub fn is_entangled(&self) -> bool {
        matches!(self.inputs, InputSet::Any(_))
    }

    /// The dimension of the state that is compared.
    pub fn kept_size(&self) -> usize {
        1 << self.kept.len()
    }

    /// The numbers of the inputs in each batch. Fails if a batch does not fit.
    pub fn batches(
        &self,
        is_static: bool,
        meter: &Meter,
    ) -> Attempt<impl Iterator<Item = Range<usize>> + use<>> {
        meter.hold(
            2.0 * if self.is_entangled() { self.amplitudes() } else { (self.used.len() as f64).exp2() },
        )?;
        let count = self.inputs.count() as usize;
        let has_room = meter.hold((8 * FILED_TOGETHER) as f64 * (self.used.len() as f64).exp2()).is_ok();
        let least = if is_static && self.question.sees_outcomes() && has_room { FILED_TOGETHER } else { 1 };
        let size = if self.is_entangled() { count } else { (BATCH_AMPLITUDES >> self.used.len()).max(least) };
        Ok((0..count).step_by(size).map(move |first| first..count.min(first + size)))
    }

    fn start(&self, batch: Range<usize>, columns: usize) -> Vec<Complex> {
        let mut vector = vec![ZERO; columns << self.used.len()];
        for (column, input) in batch.enumerate() {
            let mut terms = vec![(column, ONE)];
            for (k, letter) in self.inputs.label(input, self.used.len()).into_iter().enumerate() {
                let phase = match letter {
                    b'0' => continue,
                    b'1' => {
                        terms.iter_mut().for_each(|(index, _)| *index += columns << k);
                        continue;
                    }
                    b'+' => ONE,
                    b'-' => -ONE,
                    b'r' => I,
                    _ => -I,
                };
                terms.iter_mut().for_each(|(_, amplitude)| *amplitude *= FRAC_1_SQRT_2);
                let ones: Vec<_> =
                    terms.iter().map(|(index, a)| (index + (columns << k), a * phase)).collect();
                terms.extend(ones);
            }
            terms.into_iter().for_each(|(index, amplitude)| vector[index] = amplitude);
        }
        vector
    }

    /// Runs one circuit on one batch.
    pub fn run(
        &self,
        body: &[&Op],
        readout: &Readout,
        batch: Range<usize>,
        meter: &Meter,
    ) -> Attempt<Output> {
        let columns = batch.len().next_power_of_two();
        let wire = |qubit: Qubit| position(&self.used, qubit) + columns.ilog2() as Qubit;
        let circuit = Branches::new(body.iter().map(|op| op.renamed(&wire)), self.question.sees_bits());
        let is_pure = self.question.view == View::State;
        let mut output =
            Output { is_pure: is_pure && body.iter().all(|op| op.is_unitary()), ..Output::default() };
        let mut held = 0;
        output.loss = circuit.follow(self.start(batch, columns), meter, &mut |bits, vector, meter| {
            meter.spend(2.0 * vector.len() as f64)?;
            if self.question.sees_outcomes() {
                return self.file_outcomes(&mut output, (bits, readout), &vector, &mut held, meter);
            }
            held += vector.len();
            meter.hold(2.0 * held as f64)?;
            output.mixtures.entry(bits.clone()).or_default().extend(self.kept_first(vector, columns));
            Ok(())
        })?;
        Ok(Output { bytes: 16.0 * held as f64, ..output })
    }

    fn file_outcomes(
        &self,
        output: &mut Output,
        (bits, readout): (&BitSet, &Readout),
        vector: &[Complex],
        held: &mut usize,
        meter: &Meter,
    ) -> Attempt<()> {
        let columns = vector.len() >> self.used.len();
        let read: Vec<_> = readout.iter().map(|(bit, qubit)| (*bit, position(&self.used, *qubit))).collect();
        for (index, row) in
            vector.chunks(columns).enumerate().filter(|(_, row)| row.iter().any(|a| *a != ZERO))
        {
            meter.spend(FILING_COST)?;
            meter.hold((vector.len() + *held) as f64)?;
            let mut outcome = bits.clone();
            read.iter().for_each(|(bit, wire)| write_bit(&mut outcome, *bit, index >> wire & 1 == 1));
            if self.is_entangled() {
                *held += 2 * columns;
                output.mixtures.entry(outcome).or_default().extend(row);
                continue;
            }
            let sums = output.probabilities.entry(outcome).or_insert_with(|| {
                *held += columns + 7;
                vec![Sum::default(); columns]
            });
            sums.iter_mut().zip(row).for_each(|(sum, amplitude)| *sum += amplitude.norm_sqr());
        }
        Ok(())
    }

    /// A vector with its kept qubits lowest, which makes it the vectors of their reduced state, end to end.
    fn kept_first(&self, vector: Vec<Complex>, columns: usize) -> Vec<Complex> {
        if self.kept.len() == self.used.len() {
            return vector;
        }
        let others = identity(self.used.len()).into_iter().filter(|wire| !self.kept.contains(wire));
        let order: Vec<_> = self.kept.iter().copied().chain(others).collect();
        let source =
            |index: usize| order.iter().enumerate().map(|(k, wire)| (index >> k & 1) << wire).sum::<usize>();
        (0..1 << order.len())
            .flat_map(|index| &vector[source(index) * columns..][..columns])
            .copied()
            .collect()
    }

    /// Seeded expectations that equivalent circuits share. The output is that of a batch with so many columns. Where
    /// qubits may be renamed, the weight of a basis state depends only on how many ones it has.
    pub fn fingerprint(&self, output: &Output, columns: usize) -> Fingerprint {
        let seeded = |seed: u64| mix(seed) as f64 / u64::MAX as f64 - 0.5;
        let seed_of = |bits: &BitSet, probe: usize| {
            bits.columns().fold(mix(probe as u64 + 1), |seed, bit| mix(seed ^ bit as u64))
        };
        let amplitudes = std::array::from_fn::<_, PROBES, _>(|probe| {
            let mut total = 0.0;
            for (bits, sums) in &output.probabilities {
                let seed = seed_of(bits, probe);
                total += (0..).zip(sums).map(|(k, sum)| sum.total() * seeded(seed ^ k).abs()).sum::<f64>();
            }
            for (bits, vectors) in &output.mixtures {
                let seed = seed_of(bits, probe);
                for vector in vectors.chunks(columns * self.kept_size()) {
                    let mut overlaps = vec![ZERO; if self.is_entangled() { 1 } else { columns }];
                    for (k, amplitude) in vector.iter().enumerate() {
                        let ones = k % columns + columns * (k / columns).count_ones() as usize;
                        let name = if self.question.renaming.is_some() { ones } else { k };
                        let (key, at) = (seed ^ (2 * name) as u64, k % overlaps.len());
                        overlaps[at] += amplitude * Complex::new(seeded(key), seeded(key ^ 1));
                    }
                    total += overlaps.iter().map(Complex::norm_sqr).sum::<f64>();
                }
            }
            Complex::from(total / columns as f64)
        });
        Fingerprint { space: 0, amplitudes }
    }
}

//! Runs a circuit on many inputs at once, and keeps what a test could see of the results.
//!
//! A *batch* of inputs shares one vector, whose lowest bits say which input an amplitude belongs to. Where any state
//! may come in, the batch is a whole basis, and those bits are qubits outside the circuit that the input is entangled with.

use std::collections::BTreeMap;
use std::f64::consts::FRAC_1_SQRT_2;
use std::ops::Range;

use crate::budget::{Attempt, Meter};
use crate::circuit::matrix::{Complex, I, ONE, ZERO};
use crate::circuit::{Op, Qubit, Readout};
use crate::mutants::Edited;
use crate::options::{InputSet, Level, Options};
use crate::pauli::{BitSet, Pauli};
use crate::peel::identity;
use crate::random::mix;
use crate::sim::{Branches, Fingerprint, Loss, PROBES, position, write_bit};
use crate::sum::Sum;

/// A batch has about this many amplitudes, unless a single input has more.
const BATCH_AMPLITUDES: usize = 1 << 14;
/// The work of filing the amplitudes of one basis state, apart from their number.
const FILING_COST: f64 = 100.0;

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
}

/// The qubits, inputs and view that two circuits are run with.
pub struct Experiment<'a> {
    pub inputs: InputSet<'a>,
    pub options: Options<'a>,
    /// The width of the circuits.
    pub qubits: usize,
    /// The qubits that are simulated. All others have no bearing on the distance.
    used: Vec<Qubit>,
    /// The positions, among those, of the qubits whose state is compared.
    kept: Vec<Qubit>,
}

/// The operations of two circuits that can bear on their distance.
pub fn relevant<'a>(circuits: [Edited<'a>; 2], options: &Options) -> [Vec<&'a Op>; 2] {
    let [mut a, mut b] = circuits.map(|circuit| circuit.body());
    if options.level != Level::Outcome && !options.discards_qubits() {
        // The same gates at the end move both states alike.
        while a.last().zip(b.last()).is_some_and(|(a, b)| a.is_unitary() && a.is(b)) {
            (_, _) = (a.pop(), b.pop());
        }
        return [a, b];
    }
    [(a, circuits[0]), (b, circuits[1])]
        .map(|(body, circuit)| light_cone(body, seen(circuit.readout, options)))
}

/// The qubits that are looked at in the end, where that is not all of them.
fn seen<'a>(readout: &'a Readout, options: &'a Options) -> impl Iterator<Item = Qubit> {
    let measured = readout.iter().map(|(_, qubit)| *qubit).filter(|_| options.level == Level::Outcome);
    measured.chain(options.scope.observe.iter().flatten().copied().filter(|_| options.discards_qubits()))
}

/// The operations that write a bit, and those that can reach one of them or a qubit that is seen.
fn light_cone(mut body: Vec<&Op>, seen: impl Iterator<Item = Qubit>) -> Vec<&Op> {
    let mut reached: foldhash::HashSet<_> = seen.collect();
    body.reverse();
    body.retain(|op| {
        let bare = op.unconditioned();
        let is_local = bare.is_unitary() || matches!(bare, Op::Reset(_));
        let matters = !is_local || op.qubits().iter().any(|qubit| reached.contains(qubit));
        reached.extend(op.qubits().iter().filter(|_| matters));
        matters
    });
    body.reverse();
    body
}

impl<'a> Experiment<'a> {
    /// One on all the qubits.
    pub fn on_all(qubits: usize, options: Options<'a>) -> Self {
        Self::on(identity(qubits), qubits, options)
    }

    /// One on just the qubits that these bodies and readouts need.
    pub fn for_both(
        bodies: &[Vec<&Op>; 2],
        readouts: [&Readout; 2],
        qubits: usize,
        options: Options<'a>,
    ) -> Self {
        let mut used: Vec<_> = bodies.iter().flatten().flat_map(|op| op.qubits()).copied().collect();
        used.extend(readouts.into_iter().flat_map(|readout| seen(readout, &options)));
        used.sort_unstable();
        used.dedup();
        Self::on(used, qubits, options)
    }

    fn on(used: Vec<Qubit>, qubits: usize, options: Options<'a>) -> Self {
        let kept = match &options.scope.observe {
            _ if options.level == Level::Outcome => Vec::new(),
            Some(observed) => observed.iter().map(|qubit| position(&used, *qubit)).collect(),
            None => identity(used.len()),
        };
        Self { inputs: options.inputs(qubits).on(&used), options, qubits, used, kept }
    }

    /// How many amplitudes all its inputs have together.
    pub fn amplitudes(&self) -> f64 {
        self.inputs.count() * (self.used.len() as f64).exp2()
    }

    /// Whether its inputs stand for every state in their span.
    pub fn is_entangled(&self) -> bool {
        matches!(&self.inputs, InputSet::Any(list) if !list.is_empty())
    }

    /// The dimension of the state that is compared.
    pub fn kept_size(&self) -> usize {
        1 << self.kept.len()
    }

    /// The numbers of the inputs in each batch. Fails if a batch does not fit.
    pub fn batches(&self, meter: &Meter) -> Attempt<impl Iterator<Item = Range<usize>> + use<>> {
        meter.hold(
            2.0 * if self.is_entangled() { self.amplitudes() } else { (self.used.len() as f64).exp2() },
        )?;
        let count = self.inputs.count() as usize;
        let size = if self.is_entangled() { count } else { (BATCH_AMPLITUDES >> self.used.len()).max(1) };
        Ok((0..count).step_by(size).map(move |first| first..count.min(first + size)))
    }

    fn start(&self, batch: Range<usize>, columns: usize) -> Vec<Complex> {
        let mut vector = vec![ZERO; columns << self.used.len()];
        for (column, input) in batch.enumerate() {
            let label = self.inputs.label(input, self.qubits);
            let mut terms = vec![(column, ONE)];
            for (k, qubit) in self.used.iter().enumerate() {
                let phase = match label[usize::from(*qubit)] {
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
        meter: &mut Meter,
    ) -> Attempt<Output> {
        let columns = batch.len().next_power_of_two();
        let wire = |qubit: Qubit| position(&self.used, qubit) + columns.ilog2() as Qubit;
        let circuit =
            Branches::new(body.iter().map(|op| op.renamed(&wire)), self.options.scope.observe.is_none());
        let is_pure = self.kept.len() == self.used.len() && !self.options.discards_qubits();
        let mut output =
            Output { is_pure: is_pure && body.iter().all(|op| op.is_unitary()), ..Output::default() };
        let mut held = 0;
        output.loss = circuit.follow(self.start(batch, columns), meter, &mut |bits, vector, meter| {
            meter.spend(2.0 * vector.len() as f64)?;
            if self.options.level == Level::Outcome {
                return self.file_outcomes(&mut output, (bits, readout), &vector, &mut held, meter);
            }
            held += vector.len();
            meter.hold(2.0 * held as f64)?;
            output.mixtures.entry(bits.clone()).or_default().extend(self.kept_first(vector, columns));
            Ok(())
        })?;
        Ok(output)
    }

    fn file_outcomes(
        &self,
        output: &mut Output,
        (bits, readout): (&BitSet, &Readout),
        vector: &[Complex],
        held: &mut usize,
        meter: &mut Meter,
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

    /// Seeded expectations that equivalent circuits share. The output is that of a batch with so many columns.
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
                        let (key, at) = (seed ^ (2 * k) as u64, k % overlaps.len());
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

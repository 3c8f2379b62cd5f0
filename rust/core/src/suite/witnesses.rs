//! Settings for the mutants that escape a sample.
//!
//! The input comes from the witness that `compare` gives. The basis comes from the difference Δ of the two density
//! matrices: a large entry Δ[i, j] says that some Pauli string which flips the qubits of i ⊕ j has different means, and
//! one Walsh–Hadamard transform gives the means of all those strings.

use super::asked::bound;
use super::candidates::{Setting, input_count};
use super::kernels::walsh_hadamard;
use super::runs::{Ending, Run};
use super::table::Table;
use super::testbed::Testbed;
use crate::budget::Attempt;
use crate::circuit::matrix::{Complex, ZERO};
use crate::question::Label;

/// The most settings that are added.
const MOST_WITNESSES: usize = 256;
/// The search ends once it has been in vain for so many mutants in a row.
const PATIENCE: usize = 32;
/// How many rows of Δ are searched. For pure states, any one with some weight would do.
const ROWS: usize = 8;

/// Adds settings for mutants that no setting so far kills within the shots, beginning with those that none shows.
/// One that is neither shown nor proved distinct has no witness.
pub fn add(table: &mut Table, is_distinct: &[bool]) {
    let has_hope = |mutant: &usize| {
        table.obstacles[*mutant].is_none() && (is_distinct[*mutant] || table.is_shown(*mutant))
    };
    let mut escaped: Vec<_> = (0..table.least.len()).filter(has_hope).collect();
    let clarity = |mutant: &usize| table.clearest[*mutant].1.clarity();
    escaped.sort_by(|a, b| clarity(b).total_cmp(&clarity(a)));
    escaped.sort_by_key(|mutant| (table.is_shown(*mutant), table.least[*mutant] as u64));
    let (most, mut in_vain) = (table.settings.len() + MOST_WITNESSES, 0);
    for mutant in escaped {
        let is_shown = table.is_shown(mutant);
        if table.can_kill(mutant) || (is_shown && in_vain >= PATIENCE) {
            continue;
        }
        let found = best_setting(table, mutant);
        in_vain += usize::from(is_shown);
        match found {
            Some((setting, shots)) if shots <= table.risks.most_shots && table.settings.len() < most => {
                in_vain = 0;
                table.add(vec![setting]).expect("the original has been run in this setting");
            }
            Some((_, shots)) => {
                table.least[mutant] = table.least[mutant].min(shots.max(table.risks.most_shots * 1.01))
            }
            None => {}
        }
    }
}

/// A new setting for a mutant, and the shots that it takes there.
fn best_setting(table: &Table, mutant: usize) -> Option<(Setting, f32)> {
    let testbed = table.testbed;
    let entries =
        table.settings.iter().zip(&table.columns).map(|(setting, column)| (setting, column[mutant]));
    let (quickest, _) = entries.min_by(|a, b| a.1.total_cmp(&b.1))?;
    let best_so_far = match table.least[mutant] {
        f32::INFINITY => &table.settings[table.clearest[mutant].0],
        _ => quickest,
    };
    let binding = best_so_far.binding;
    let inputs = [best_so_far.input.clone()].into_iter().chain(witness_input(testbed, binding, mutant));
    let mut found = Vec::new();
    for input in inputs {
        let bases = match !testbed.turnable.is_empty() {
            true => telling_bases(testbed, binding, &input, mutant).unwrap_or_default(),
            false => Vec::new(),
        };
        let bases = bases.into_iter().chain([vec![b'Z'; input.len()]]);
        let settings: Vec<_> = bases.map(|basis| Setting { binding, input: input.clone(), basis }).collect();
        for (settings, entries) in table.blocks(&settings, &[mutant]).ok()? {
            let entries = entries.into_iter().flatten().flat_map(|entries| entries.each);
            found.extend(settings.into_iter().zip(entries.map(|(shots, _)| shots)));
        }
    }
    found.into_iter().min_by(|a, b| a.1.total_cmp(&b.1))
}

fn witness_input(testbed: &Testbed, binding: usize, mutant: usize) -> Option<Label> {
    (input_count(testbed) > 1.0).then_some(())?;
    let circuits = [testbed.original, &testbed.mutants[mutant].circuit(testbed.original)];
    let [a, b] = circuits.map(|circuit| bound(circuit, &testbed.bindings[binding]));
    let mut label = testbed.asked.witness_input(&a, &b)?;
    label.resize(testbed.width, b'0');
    Some(label)
}

/// Δ, as the vectors of both endings, each with its settled digits and its sign.
struct Difference {
    vectors: Vec<(u128, f64, Vec<Complex>)>,
    /// The qubits that are measured, as a mask. The others are traced out.
    measured: usize,
}

fn largest(values: impl Iterator<Item = (usize, f64)>) -> usize {
    values.max_by(|a, b| a.1.total_cmp(&b.1).then(b.0.cmp(&a.0))).map_or(0, |(index, _)| index)
}

impl Difference {
    fn new(testbed: &Testbed, endings: [Ending; 2]) -> Attempt<Self> {
        let mut vectors = Vec::new();
        for (sign, ending) in [-1.0, 1.0].into_iter().zip(endings) {
            for (settled, vector) in ending {
                vectors.push((settled, sign, vector.into_dense(&testbed.asked.meter())?));
            }
        }
        let shown =
            testbed.shared.iter().enumerate().filter(|(_, qubit)| testbed.view.qubits.contains(qubit));
        Ok(Self { vectors, measured: shown.map(|(wire, _)| 1 << wire).sum() })
    }

    /// The vectors of the branches with these settled digits, and their signs.
    fn branch(&self, settled: u128) -> impl Iterator<Item = (f64, &[Complex])> {
        self.vectors
            .iter()
            .filter(move |(own, ..)| *own == settled)
            .map(|(_, sign, vector)| (*sign, &vector[..]))
    }

    /// The qubits that the largest entry of a row flips.
    fn flips(&self, settled: u128, row: usize) -> usize {
        let mut entries = vec![ZERO; self.measured + 1];
        for (sign, vector) in self.branch(settled) {
            for (column, amplitude) in vector.iter().enumerate() {
                let partner = vector[column & !self.measured | row & self.measured];
                entries[(column ^ row) & self.measured] += sign * partner * amplitude.conj();
            }
        }
        largest(entries.iter().map(Complex::norm_sqr).enumerate())
    }

    /// The basis of the Pauli string with the most different means, among those that flip these qubits.
    fn basis(&self, settled: u128, flips: usize, testbed: &Testbed) -> Vec<u8> {
        let mut means = vec![0.0; (self.measured + 1).next_power_of_two()];
        for (sign, vector) in self.branch(settled) {
            for (index, amplitude) in vector.iter().enumerate() {
                // Each string's sum is either real or imaginary, so one transform serves for both.
                let product = amplitude * vector[index ^ flips].conj();
                means[index & self.measured] += sign * (product.re + product.im);
            }
        }
        walsh_hadamard(&mut means, usize::MAX);
        let signs = largest(means.iter().map(|mean| mean.abs()).enumerate());
        let mut basis = vec![b'Z'; testbed.width];
        for (wire, qubit) in
            testbed.shared.iter().enumerate().filter(|(_, qubit)| testbed.turnable.contains(qubit))
        {
            basis[usize::from(*qubit)] = b"ZZXY"[2 * (flips >> wire & 1) + (signs >> wire & 1)];
        }
        basis
    }
}

fn telling_bases(testbed: &Testbed, binding: usize, input: &[u8], mutant: usize) -> Attempt<Vec<Vec<u8>>> {
    let run = Run::new(testbed, binding, input)?;
    let difference = Difference::new(testbed, [run.alone(mutant)?, run.ending])?;
    let mut random = fastrand::Rng::with_seed(mutant as u64);
    let basis = |_| {
        let (settled, _, vector) = &difference.vectors[random.usize(..difference.vectors.len())];
        // A row with some weight, and another one each time.
        let row = largest(vector.iter().map(|amplitude| amplitude.norm_sqr() * random.f64()).enumerate());
        difference.basis(*settled, difference.flips(*settled, row), testbed)
    };
    let mut bases: Vec<_> = (0..ROWS).map(basis).collect();
    bases.sort_unstable();
    bases.dedup();
    Ok(bases)
}

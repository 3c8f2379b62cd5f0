//! The settings that are worth trying: all of them where they are few, and otherwise telling ones and a seeded sample.

use super::family::Family;
use super::runs::{Ending, Run};
use crate::budget::{Attempt, Obstacle};
use crate::circuit::matrix::{Complex, ZERO};
use crate::decide::telling_inputs;
use crate::options::{InputSet, LETTERS, Label};
use crate::sim::Vector;

/// The most settings, apart from witnesses.
const MOST_SETTINGS: f64 = 4096.0;
/// So many are tried even if that takes longer than planned.
const FEWEST_SETTINGS: f64 = 6.0;
/// The most settings in a sample. More seldom make a suite smaller, and they make it hard to prove smallest.
const MOST_SAMPLED: f64 = 256.0;
/// The work that is planned for the table, and the most that one setting may take, in budgets.
const PLANNED_WORK: f64 = 4.0;
const MOST_WORK_OF_ONE: f64 = 64.0;

/// How a test runs its circuit.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Setting {
    /// Which of the suite's sets of values the parameters have.
    pub binding: usize,
    /// The input. Letter k is for qubit k.
    pub input: Label,
    /// `X`, `Y` or `Z` for each qubit, in the same order. One that is not measured has `Z`.
    pub basis: Vec<u8>,
}

/// Words that have a choice of letters in some places, and one fixed letter in the others.
struct Words<'a> {
    length: usize,
    places: &'a [u16],
    /// The first is the fixed one.
    letters: &'a [u8],
}

impl Words<'_> {
    fn count(&self) -> f64 {
        (self.letters.len() as f64).powi(self.places.len() as i32)
    }

    fn with(&self, mut choice: impl FnMut(usize) -> usize) -> Vec<u8> {
        let mut word = vec![self.letters[0]; self.length];
        self.places
            .iter()
            .map(|place| usize::from(*place))
            .for_each(|at| word[at] = self.letters[choice(at)]);
        word
    }

    fn all(&self) -> Vec<Vec<u8>> {
        let base = self.letters.len();
        let word = |mut number: usize| self.with(|_| (number % base, number /= base).0);
        (0..self.count() as usize).map(word).collect()
    }

    /// `first`, and then seeded words, up to `count` different ones.
    fn sample(&self, first: Vec<Vec<u8>>, count: usize, random: &mut fastrand::Rng) -> Vec<Vec<u8>> {
        let (count, mut words) = (count.min(self.count() as usize), Vec::new());
        let seeded = std::iter::repeat_with(|| self.with(|_| random.usize(..self.letters.len())));
        for word in first.into_iter().chain(seeded) {
            if words.len() == count {
                break;
            }
            if !words.contains(&word) {
                words.push(word);
            }
        }
        words
    }
}

/// The inputs as words, unless they are listed.
fn input_words<'a>(inputs: &'a InputSet, length: usize) -> Option<Words<'a>> {
    match inputs {
        InputSet::Basis(places) => Some(Words { length, places, letters: b"01" }),
        InputSet::Any(places) => Some(Words { length, places, letters: LETTERS }),
        InputSet::Listed(_) => None,
    }
}

/// How many product states a test may start from.
pub fn input_count(family: &Family) -> f64 {
    let inputs = family.options.inputs(family.original.qubits);
    input_words(&inputs, family.original.qubits).map_or(inputs.count(), |words| words.count())
}

/// All the inputs, or `most` of them.
fn inputs(family: &Family, most: usize, random: &mut fastrand::Rng) -> Vec<Label> {
    let qubits = family.original.qubits;
    let inputs = family.options.inputs(qubits);
    match input_words(&inputs, qubits) {
        Some(words) if words.count() <= most as f64 => words.all(),
        Some(words) => words.sample(telling_inputs(&inputs, qubits), most, random),
        None => {
            let mut indices = random.choose_multiple(0..inputs.count() as usize, most);
            indices.sort_unstable();
            indices.into_iter().map(|index| inputs.label(index, qubits)).collect()
        }
    }
}

/// Whether the original ends in one basis state. Then Z shows every other state as well as any basis does.
fn is_classical(ending: &Ending) -> bool {
    matches!(&ending[..], [(_, Vector::Sparse(terms, _))] if terms.len() == 1)
}

/// Which of Z, X and Y is most nearly certain on a qubit.
fn clearest_axis(ending: &Ending, qubit: usize) -> usize {
    let (mut z, mut coherence): (f64, Complex) = (0.0, ZERO);
    for (_, vector) in ending {
        let Vector::Dense(amplitudes) = vector else { return 0 };
        for (zeros, ones) in amplitudes.chunks(2 << qubit).map(|block| block.split_at(1 << qubit)) {
            for (zero, one) in zeros.iter().zip(ones) {
                z += zero.norm_sqr() - one.norm_sqr();
                coherence += 2.0 * zero.conj() * one;
            }
        }
    }
    let means = [z.abs(), coherence.re.abs(), coherence.im.abs()];
    (1..3).fold(0, |best, axis| if means[axis] > means[best] + 1e-9 { axis } else { best })
}

/// All the bases, or `most` of them.
fn bases(words: &Words, ending: &Ending, most: usize, random: &mut fastrand::Rng) -> Vec<Vec<u8>> {
    if words.count() <= most as f64 {
        return words.all();
    }
    let mut first = vec![words.with(|qubit| clearest_axis(ending, qubit))];
    first.extend((0..words.letters.len()).map(|letter| words.with(|_| letter)));
    // With few bases to an input, the inputs take turns with the uniform ones.
    if most < first.len() {
        random.shuffle(&mut first[1..]);
    }
    words.sample(first, most, random)
}

/// The work of one setting for all mutants, if it shares its input with none.
fn work_of_one(family: &Family, ending: &Ending) -> f64 {
    let gate: f64 = ending.iter().map(|(_, vector)| vector.gate_cost()).sum();
    // On average a mutant has half of the circuit behind it, and a fused tail costs a quarter of its gates.
    let (ops, is_shared) = (family.circuits[0].body.len(), family.circuits[0].gates.is_some());
    let running = if input_count(family) == 1.0 {
        0
    } else if is_shared {
        ops / 8
    } else {
        ops
    };
    let looking = family.view.digits() * if family.has_bases() { 3 } else { 1 };
    family.mutants.len() as f64 * (gate * (running + looking) as f64 + 1000.0)
}

/// The settings to try first, and whether there are no others that could do better.
pub fn settings(family: &Family) -> Attempt<(Vec<Setting>, bool)> {
    let (mut random, qubits) = (fastrand::Rng::with_seed(0), family.original.qubits);
    let trials = inputs(family, FEWEST_SETTINGS as usize, &mut random);
    let endings = trials.iter().map(|input| Ok(Run::new(family, 0, input)?.ending));
    let endings: Vec<_> = endings.collect::<Attempt<_>>()?;
    let work = endings.iter().map(|ending| work_of_one(family, ending)).fold(1.0, f64::max);
    if work > MOST_WORK_OF_ONE * family.budget.work {
        return Err(Obstacle::Work);
    }

    let is_reversible = endings.iter().all(is_classical);
    let places = if family.has_bases() { &family.view.qubits[..] } else { &[] };
    let words = Words { length: qubits, places, letters: b"ZXY" };
    let basis_count = if is_reversible { 1.0 } else { words.count() };
    let fitting = family.meter().bytes / (8 * family.mutants.len().max(1)) as f64;
    let affordable = if is_reversible { MOST_SETTINGS } else { PLANNED_WORK * family.budget.work / work };
    let mut room = affordable.min(fitting).min(MOST_SETTINGS) / family.bindings.len() as f64;
    if input_count(family) * basis_count > room {
        room = room.clamp(FEWEST_SETTINGS, MOST_SAMPLED);
    }
    // Where both are sampled, each input gets a few bases, since they share its runs.
    let inputs = inputs(family, (room / basis_count.min(3.0)) as usize, &mut random);
    let bases_each = (room as usize / inputs.len()).max(1);

    let mut settings = Vec::new();
    let mut has_all = inputs.len() as f64 == input_count(family) && family.bindings[0].is_empty();
    for (binding, input) in
        (0..family.bindings.len()).flat_map(|k| inputs.iter().map(move |input| (k, input)))
    {
        let ending = if places.is_empty() { Ending::new() } else { Run::new(family, binding, input)?.ending };
        let most = if is_classical(&ending) { 1 } else { bases_each };
        has_all &= is_classical(&ending) || words.count() <= most as f64;
        let bases = bases(&words, &ending, most, &mut random);
        settings.extend(bases.into_iter().map(|basis| Setting { binding, input: input.clone(), basis }));
    }
    Ok((settings, has_all))
}

//! The settings that are worth trying: all of them where they are few, and otherwise telling ones and a seeded sample.

use super::asked::telling_inputs;
use super::runs::{Ending, Run};
use super::testbed::Testbed;
use crate::budget::{Attempt, Obstacle};
use crate::circuit::Qubit;
use crate::circuit::matrix::{Complex, ZERO};
use crate::question::{InputSet, LETTERS, Label};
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
/// The share of the memory for the table, and the bytes of an entry with its copy in a row.
const TABLE_SHARE: f64 = 1.0 / 2.0;
const ENTRY_BYTES: usize = 8;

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
struct Words {
    length: usize,
    /// Each choice, as the places that it fills.
    choices: Vec<Vec<Qubit>>,
    /// The first is the fixed one.
    letters: &'static [u8],
}

impl Words {
    fn count(&self) -> f64 {
        (self.letters.len() as f64).powi(self.choices.len() as i32)
    }

    /// The word with the letters that `choose` gives, from the first place of each choice.
    fn with(&self, mut choose: impl FnMut(Qubit) -> usize) -> Vec<u8> {
        let mut word = vec![self.letters[0]; self.length];
        for places in &self.choices {
            let letter = self.letters[choose(places[0])];
            places.iter().for_each(|place| word[usize::from(*place)] = letter);
        }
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

/// The inputs as words, unless they are listed. Idle wires start in 0, and all the spare ones alike.
fn input_words(testbed: &Testbed) -> Option<Words> {
    let (places, letters): (_, &[u8]) = match testbed.asked.inputs(testbed.original.qubits) {
        InputSet::Basis(places) => (places, b"01"),
        InputSet::Any(places) => (places, LETTERS),
        InputSet::Listed(_) => return None,
    };
    let among = |wires: &[Qubit]| {
        Vec::from_iter(wires.iter().copied().filter(|wire| places.binary_search(wire).is_ok()))
    };
    let choices = among(&testbed.shared).into_iter().map(|wire| vec![wire]).chain([among(&testbed.spare)]);
    Some(Words {
        length: testbed.width,
        choices: choices.filter(|places| !places.is_empty()).collect(),
        letters,
    })
}

/// How many product states the tests choose from.
pub fn input_count(testbed: &Testbed) -> f64 {
    input_words(testbed)
        .map_or_else(|| testbed.asked.inputs(testbed.original.qubits).count(), |words| words.count())
}

/// All the inputs, or `most` of them.
fn inputs(testbed: &Testbed, most: usize, random: &mut fastrand::Rng) -> Vec<Label> {
    let inputs = testbed.asked.inputs(testbed.original.qubits);
    match input_words(testbed) {
        Some(words) if words.count() <= most as f64 => words.all(),
        Some(words) => words.sample(telling_inputs(&inputs.on(&testbed.shared), testbed.width), most, random),
        None => {
            let mut indices = random.choose_multiple(0..inputs.count() as usize, most);
            indices.sort_unstable();
            indices.into_iter().map(|index| inputs.label(index, testbed.width)).collect()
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
fn bases(
    testbed: &Testbed,
    words: &Words,
    ending: &Ending,
    most: usize,
    random: &mut fastrand::Rng,
) -> Vec<Vec<u8>> {
    if words.count() <= most as f64 {
        return words.all();
    }
    let mut first =
        vec![words.with(|qubit| clearest_axis(ending, testbed.shared.partition_point(|wire| *wire < qubit)))];
    first.extend((0..words.letters.len()).map(|letter| words.with(|_| letter)));
    // With few bases to an input, the inputs take turns with the uniform ones.
    if most < first.len() {
        random.shuffle(&mut first[1..]);
    }
    words.sample(first, most, random)
}

/// The work of one setting for all mutants, if it shares its input with none.
fn work_of_one(testbed: &Testbed, ending: &Ending) -> f64 {
    let gate: f64 = ending.iter().map(|(_, vector)| vector.gate_cost()).sum();
    // On average a mutant has half of the circuit behind it, and a fused tail costs a quarter of its gates.
    let (ops, is_shared) = (testbed.circuits[0].body.len(), testbed.circuits[0].gates.is_some());
    let running = if input_count(testbed) == 1.0 {
        0
    } else if is_shared {
        ops / 8
    } else {
        ops
    };
    let looking = testbed.view.digits() * if testbed.turnable.is_empty() { 1 } else { 3 };
    testbed.mutants.len() as f64 * (gate * (running + looking) as f64 + 1000.0)
}

/// The settings to try first, and whether there are no others that could do better.
pub fn settings(testbed: &Testbed) -> Attempt<(Vec<Setting>, bool)> {
    let mut random = fastrand::Rng::with_seed(0);
    let (mut work, mut is_reversible) = (1.0_f64, true);
    for input in inputs(testbed, FEWEST_SETTINGS as usize, &mut random) {
        let ending = Run::new(testbed, 0, &input)?.ending;
        (work, is_reversible) =
            (work.max(work_of_one(testbed, &ending)), is_reversible && is_classical(&ending));
    }
    if work > MOST_WORK_OF_ONE * testbed.asked.work() {
        return Err(Obstacle::Work);
    }

    let places = &testbed.turnable;
    let words = Words {
        length: testbed.width,
        choices: places.iter().map(|one| vec![*one]).collect(),
        letters: b"ZXY",
    };
    let basis_count = if is_reversible { 1.0 } else { words.count() };
    let fitting = testbed.asked.bytes() * TABLE_SHARE / (ENTRY_BYTES * testbed.mutants.len().max(1)) as f64;
    let affordable = if is_reversible { MOST_SETTINGS } else { PLANNED_WORK * testbed.asked.work() / work };
    let mut room = affordable.min(fitting).min(MOST_SETTINGS) / testbed.bindings.len() as f64;
    if input_count(testbed) * basis_count > room {
        room = room.clamp(FEWEST_SETTINGS, MOST_SAMPLED);
    }
    // Where both are sampled, each input gets a few bases, since they share its runs.
    let inputs = inputs(testbed, (room / basis_count.min(3.0)) as usize, &mut random);
    let bases_each = (room as usize / inputs.len()).max(1);

    let mut settings = Vec::new();
    let mut has_all = inputs.len() as f64 == input_count(testbed) && testbed.bindings[0].is_empty();
    // Spare wires are not given every input, nor measured in every basis.
    has_all &= testbed.spare.is_empty() || (testbed.view.idle.is_empty() && input_count(testbed) == 1.0);
    for (binding, input) in
        (0..testbed.bindings.len()).flat_map(|k| inputs.iter().map(move |input| (k, input)))
    {
        let ending =
            if places.is_empty() { Ending::new() } else { Run::new(testbed, binding, input)?.ending };
        let most = if is_classical(&ending) { 1 } else { bases_each };
        has_all &= is_classical(&ending) || words.count() <= most as f64;
        let bases = bases(testbed, &words, &ending, most, &mut random);
        settings.extend(bases.into_iter().map(|basis| Setting { binding, input: input.clone(), basis }));
    }
    Ok((settings, has_all))
}

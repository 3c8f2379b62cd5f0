//! The table of settings against mutants. Each entry estimates the shots that tell that mutant from the original.

use rayon::prelude::*;

use super::candidates::Setting;
use super::events::Reference;
use super::family::Family;
use super::runs::Run;
use super::statistics::Risks;
use crate::budget::{Attempt, Obstacle};
use crate::interrupt;

pub struct Table<'a> {
    pub family: &'a Family<'a>,
    pub risks: Risks,
    pub settings: Vec<Setting>,
    /// For each setting, the shots for each mutant. They are infinite where it shows no difference.
    pub columns: Vec<Vec<f32>>,
    /// For each mutant, its least entry.
    pub least: Vec<f32>,
    /// For each mutant, what has kept it from being run, if anything.
    pub obstacles: Vec<Option<Obstacle>>,
}

/// One mutant's entries, in which more shots than a test may take have become infinite.
pub struct Row {
    pub mutant: usize,
    pub shots: Vec<f32>,
}

/// The settings of one input that could be tried, and each mutant's entries for them.
type Block = (Vec<Setting>, Vec<Attempt<Vec<f32>>>);

impl<'a> Table<'a> {
    pub fn new(family: &'a Family, risks: Risks) -> Self {
        let (least, obstacles) =
            (vec![f32::INFINITY; family.mutants.len()], vec![None; family.mutants.len()]);
        Self { family, risks, settings: Vec::new(), columns: Vec::new(), least, obstacles }
    }

    /// The entries of some mutants, in settings that share their input and their binding.
    pub fn block(&self, settings: &[Setting], mutants: &[usize]) -> Attempt<Block> {
        let run = Run::new(self.family, settings[0].binding, &settings[0].input)?;
        let reference = |setting: &Setting| {
            let reference = Reference::new(self.family, &run.circuits.original, &run.ending, &setting.basis);
            // A sparse state that is too wide for a dense vector cannot be turned into every basis.
            Some((setting.clone(), reference.ok()?))
        };
        let (settings, references): (Vec<_>, Vec<_>) = settings.iter().filter_map(reference).unzip();
        let entries = run.each(mutants, |mutant, ending| {
            let shots = |reference: &Reference| match reference
                .distribution(&run.circuits.mutants[mutant], &ending)
            {
                Ok(found) => reference.best_choice(&found, &self.risks).1,
                Err(_) => f32::INFINITY,
            };
            Ok(references.iter().map(shots).collect())
        });
        Ok((settings, entries))
    }

    /// Adds a column for each setting. Fails if the original cannot be run in one.
    pub fn add(&mut self, settings: Vec<Setting>) -> Attempt<()> {
        let mutants: Vec<_> = (0..self.least.len()).collect();
        let by_input: Vec<_> =
            settings.chunk_by(|a, b| (a.binding, &a.input) == (b.binding, &b.input)).collect();
        // A block takes far more room than its columns, so only a few are held at once.
        for inputs in by_input.chunks(64) {
            let blocks = inputs.par_iter().map(|settings| self.block(settings, &mutants));
            blocks.collect::<Attempt<Vec<_>>>()?.into_iter().for_each(|block| self.append(block));
        }
        Ok(())
    }

    fn append(&mut self, (settings, entries): Block) {
        for (obstacle, entries) in self.obstacles.iter_mut().zip(&entries) {
            *obstacle = obstacle.or(entries.as_ref().err().copied());
        }
        for index in 0..settings.len() {
            let entry = |(mutant, entries): (usize, &Attempt<Vec<f32>>)| match entries {
                _ if self.family.has_other_readout(mutant) => 1.0,
                Ok(entries) => entries[index],
                Err(_) => f32::INFINITY,
            };
            let column: Vec<_> = entries.iter().enumerate().map(entry).collect();
            self.least.iter_mut().zip(&column).for_each(|(least, shots)| *least = least.min(*shots));
            self.columns.push(column);
        }
        self.settings.extend(settings);
    }

    /// Whether some setting kills a mutant within the shots.
    pub fn can_kill(&self, mutant: usize) -> bool {
        self.least[mutant] <= self.risks.most_shots
    }

    /// The limit on shots under which a mutant that survives would be killed.
    pub fn shots_needed(&self, mutant: usize) -> Attempt<f64> {
        match (self.least[mutant], self.obstacles[mutant]) {
            (f32::INFINITY, Some(obstacle)) => Err(obstacle),
            (least, _) => Ok(least.max(self.risks.most_shots + 1.0).into()),
        }
    }

    /// The rows of the mutants that can be killed, the hardest first, but for those that are nowhere harder than another.
    pub fn hardest_rows(&self) -> Vec<Row> {
        let within_reach = |shots: f32| if shots <= self.risks.most_shots { shots } else { f32::INFINITY };
        let entries = |mutant: usize| self.columns.iter().map(move |column| within_reach(column[mutant]));
        let mut order: Vec<_> = (0..self.least.len()).filter(|mutant| self.can_kill(*mutant)).collect();
        // A row that is nowhere harder than another comes after it in this order.
        order.sort_by_cached_key(|mutant| {
            let finite = || entries(*mutant).filter(|shots| shots.is_finite()).map(|shots| shots as i64);
            (-(self.least[*mutant] as i64), finite().count(), -finite().sum::<i64>())
        });
        let mut rows: Vec<Row> = Vec::new();
        for mutant in order {
            interrupt::poll();
            let shots: Vec<_> = entries(mutant).collect();
            if !rows.iter().any(|row| row.shots.iter().zip(&shots).all(|(harder, own)| harder >= own)) {
                rows.push(Row { mutant, shots });
            }
        }
        rows
    }
}

//! The table of settings against mutants.
//!
//! Each entry estimates, on the high side, the shots that tell that mutant from the original. That serves to choose
//! tests. It cannot show that no fewer tests would do, so the table also records where a kill is possible at all.

use fixedbitset::FixedBitSet;
use rayon::prelude::*;

use super::Survival;
use super::candidates::Setting;
use super::events::Events;
use super::outcomes::Outcomes;
use super::runs::Run;
use super::statistics::{Contrast, Risks};
use super::testbed::Testbed;
use crate::budget::{Attempt, Obstacle};
use crate::interrupt;

/// The share of the memory for the original's outcomes in the settings that are tried together.
const OUTCOMES_SHARE: f64 = 1.0 / 8.0;
/// The most settings in a block.
const BLOCK: usize = 256;

pub struct Table<'a> {
    pub testbed: &'a Testbed<'a>,
    pub risks: Risks,
    pub settings: Vec<Setting>,
    /// Whether every setting that it was given could be tried.
    pub is_whole: bool,
    /// For each setting, the shots for each mutant. They are infinite where it shows no difference.
    pub columns: Vec<Vec<f32>>,
    /// For each mutant, its least entry.
    pub least: Vec<f32>,
    /// For each mutant, the settings in which it is not proved that every test within the shots misses it.
    pub possible: Vec<FixedBitSet>,
    /// For each mutant, the setting and the event that stand the most noise.
    pub clearest: Vec<(usize, Contrast)>,
    /// For each mutant, what has kept it from being run, if anything.
    pub obstacles: Vec<Option<Obstacle>>,
}

/// One mutant's entries, in which more shots than a test may take have become infinite.
pub struct Row {
    pub mutant: usize,
    pub shots: Vec<f32>,
}

impl Row {
    /// The mutant, with the settings that kill it.
    pub fn killers(&self) -> (usize, FixedBitSet) {
        let mut killers = FixedBitSet::with_capacity(self.shots.len());
        killers.extend((0..self.shots.len()).filter(|setting| self.shots[*setting].is_finite()));
        (self.mutant, killers)
    }
}

/// One mutant in the settings of a block.
#[derive(Default)]
pub struct Entries {
    /// For each setting, the shots, and whether a kill is possible.
    pub each: Vec<(f32, bool)>,
    pub clearest: (usize, Contrast),
    obstacle: Option<Obstacle>,
}

/// Settings of one input, and each mutant's entries for them.
pub type Block = (Vec<Setting>, Vec<Attempt<Entries>>);

impl<'a> Table<'a> {
    pub fn new(testbed: &'a Testbed, risks: Risks) -> Self {
        let count = testbed.mutants.len();
        Self {
            testbed,
            risks,
            settings: Vec::new(),
            is_whole: true,
            columns: Vec::new(),
            least: vec![f32::INFINITY; count],
            possible: vec![FixedBitSet::new(); count],
            clearest: vec![Default::default(); count],
            obstacles: vec![None; count],
        }
    }

    fn block(&self, run: &Run, all: &[Events], mutants: &[usize]) -> Block {
        let entries = run.each(mutants, |mutant, ending| {
            let mut entries = Entries::default();
            for (index, events) in all.iter().enumerate() {
                let found = events.outcomes.distribution(mutant, &ending);
                let Ok(found) = found.inspect_err(|obstacle| entries.obstacle = Some(*obstacle)) else {
                    entries.each.push((f32::INFINITY, true));
                    continue;
                };
                let best = events.best(mutant, &found, &self.risks);
                let shots = self.risks.sharpened(best.shots, &best.contrast);
                let is_possible =
                    shots <= self.risks.most_shots || self.risks.may_tell(events.outcomes.overlap(&found));
                entries.each.push((shots, is_possible));
                if best.clearest.clarity() > entries.clearest.1.clarity() {
                    entries.clearest = (index, best.clearest);
                }
            }
            Ok(entries)
        });
        (all.iter().map(|events| events.outcomes.setting.clone()).collect(), entries)
    }

    /// The entries of some mutants in settings that share their input and their binding, as far as they can be tried.
    pub fn blocks(&self, settings: &[Setting], mutants: &[usize]) -> Attempt<Vec<Block>> {
        let run = Run::new(self.testbed, settings[0].binding, &settings[0].input)?;
        // A sparse state that is too wide for a dense vector cannot be turned into every basis.
        let mut all = settings.iter().flat_map(|setting| Outcomes::new(self.testbed, setting, &run.ending));
        let next_block = || {
            let (mut held, mut room) = (Vec::new(), self.testbed.asked.bytes() * OUTCOMES_SHARE);
            while room > 0.0
                && let Some(outcomes) = all.next()
            {
                room -= outcomes.bytes();
                held.push(Events::new(outcomes));
            }
            (!held.is_empty()).then(|| self.block(&run, &held, mutants))
        };
        Ok(std::iter::from_fn(next_block).collect())
    }

    /// Adds a column for each setting. Fails if the original cannot be run in one.
    pub fn add(&mut self, settings: Vec<Setting>) -> Attempt<()> {
        let (mutants, whole) = (Vec::from_iter(0..self.least.len()), self.settings.len() + settings.len());
        let by_input = settings.chunk_by(|a, b| (a.binding, &a.input) == (b.binding, &b.input));
        let groups: Vec<_> = by_input.flat_map(|settings| settings.chunks(BLOCK)).collect();
        // Each group may take the memory of a thread.
        for groups in groups.chunks(rayon::current_num_threads()) {
            let blocks = groups.par_iter().map(|settings| self.blocks(settings, &mutants));
            blocks.collect::<Attempt<Vec<_>>>()?.into_iter().flatten().for_each(|block| self.append(block));
        }
        self.is_whole &= self.settings.len() == whole;
        Ok(())
    }

    fn append(&mut self, (settings, entries): Block) {
        let (first, end) = (self.settings.len(), self.settings.len() + settings.len());
        self.columns.resize(end, vec![f32::INFINITY; entries.len()]);
        for (mutant, entries) in entries.into_iter().enumerate() {
            let all_alike =
                |shots| Entries { each: vec![(shots, true); settings.len()], ..Entries::default() };
            let Entries { each, clearest, obstacle } = match entries {
                _ if self.testbed.has_other_readout(mutant) => all_alike(1.0),
                Ok(entries) => entries,
                Err(obstacle) => Entries { obstacle: Some(obstacle), ..all_alike(f32::INFINITY) },
            };
            self.obstacles[mutant] = self.obstacles[mutant].or(obstacle);
            self.possible[mutant].grow(end);
            for (setting, (shots, is_possible)) in (first..).zip(each) {
                self.columns[setting][mutant] = shots;
                self.least[mutant] = self.least[mutant].min(shots);
                self.possible[mutant].set(setting, is_possible);
            }
            if clearest.1.clarity() > self.clearest[mutant].1.clarity() {
                self.clearest[mutant] = (first + clearest.0, clearest.1);
            }
        }
        self.settings.extend(settings);
    }

    /// Whether some setting kills a mutant within the shots.
    pub fn can_kill(&self, mutant: usize) -> bool {
        self.least[mutant] <= self.risks.most_shots
    }

    /// Whether some setting shows a difference, at least without noise.
    pub fn is_shown(&self, mutant: usize) -> bool {
        self.clearest[mutant].1.shows_anything()
    }

    /// Why a mutant that no test kills survives.
    pub fn survival(&self, mutant: usize) -> Survival {
        match (self.least[mutant], self.obstacles[mutant]) {
            (f32::INFINITY, _) if self.is_shown(mutant) => self.risks.under_noise(&self.clearest[mutant].1),
            (f32::INFINITY, Some(obstacle)) => Survival::Blocked(obstacle),
            (f32::INFINITY, None) => Survival::Unseen,
            // Its check was passed over.
            _ if self.can_kill(mutant) => Survival::Blocked(Obstacle::Memory),
            (least, _) => Survival::Slight(least.into()),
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

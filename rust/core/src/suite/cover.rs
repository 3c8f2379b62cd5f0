//! The fewest settings that kill every mutant, which is a set cover.
//!
//! A greedy cover is improved by local search. Then branch and bound asks whether 1, 2, 3… settings are enough, so that
//! wherever its work runs out, it has proved a lower bound. Work is counted, so the answer is the same everywhere.

use std::cmp::Reverse;

use fixedbitset::FixedBitSet;

use super::asked::work_meter;
use crate::budget::{Attempt, Meter};
use crate::interrupt;

/// How many exchanges the local search makes in a row without finding a smaller cover.
const PATIENCE: usize = 400;

pub struct Cover {
    pub chosen: Vec<usize>,
    /// No cover is smaller than this.
    pub at_least: usize,
}

/// Of mutants that are given with their killers, those whose killers include no other's, the fewest first. To cover
/// them is to cover all.
pub fn dominators(mut all: Vec<(usize, FixedBitSet)>) -> (Vec<usize>, Vec<FixedBitSet>) {
    all.sort_by_cached_key(|(_, killers)| killers.count_ones(..));
    let mut kept: Vec<(usize, FixedBitSet)> = Vec::new();
    for (mutant, killers) in all {
        interrupt::poll();
        if !kept.iter().any(|(_, fewer)| fewer.is_subset(&killers)) {
            kept.push((mutant, killers));
        }
    }
    kept.into_iter().unzip()
}

/// `killers` has the settings that kill each mutant, of which there must be some, the fewest first.
pub fn smallest(killers: &[FixedBitSet], settings: usize, work: f64) -> Cover {
    let mut kills = vec![FixedBitSet::with_capacity(killers.len()); settings];
    for (mutant, killers) in killers.iter().enumerate() {
        killers.ones().for_each(|setting| kills[setting].insert(mutant));
    }
    let problem = Problem { killers, kills };
    let (mut chosen, meter) = (problem.local_search(), work_meter(work));
    let (alive, allowed) = (full(killers.len()), full(settings));
    let mut at_least = 0;
    while at_least < chosen.len() {
        match problem.search(&alive, allowed.clone(), at_least, &meter) {
            Ok(Some(smaller)) => chosen = smaller,
            Ok(None) => at_least += 1,
            Err(_) => break,
        }
    }
    Cover { chosen, at_least }
}

fn full(length: usize) -> FixedBitSet {
    let mut set = FixedBitSet::with_capacity(length);
    set.insert_range(..);
    set
}

struct Problem<'a> {
    killers: &'a [FixedBitSet],
    /// The mutants that each setting kills.
    kills: Vec<FixedBitSet>,
}

impl Problem<'_> {
    /// A small cover. Whenever it has one, it drops a setting, and exchanges others until all mutants are dead again.
    /// A mutant that stays alive gains weight, which leads the search out of dead ends.
    fn local_search(&self) -> Vec<usize> {
        let (mut weights, mut hits) = (vec![1_u64; self.killers.len()], vec![0_u32; self.killers.len()]);
        let (mut chosen, mut best): (Vec<usize>, Option<Vec<usize>>) = (Vec::new(), None);
        let (mut random, mut idle, mut dropped) = (fastrand::Rng::with_seed(0), 0, usize::MAX);
        loop {
            interrupt::poll();
            let alive: FixedBitSet = (0..hits.len()).filter(|mutant| hits[*mutant] == 0).collect();
            if alive.is_clear() {
                (best, idle) = (Some(chosen.clone()), 0);
            }
            match &best {
                Some(best) if idle == PATIENCE || best.len() <= 1 => return best.clone(),
                Some(best) if chosen.len() + 1 >= best.len() => {
                    let loss = |at: &usize| -> u64 {
                        self.kills[chosen[*at]]
                            .ones()
                            .filter(|one| hits[*one] == 1)
                            .map(|one| weights[one])
                            .sum()
                    };
                    // The newest stays, or the search would only undo its last step.
                    let older = 0..chosen.len() - usize::from(chosen.len() > 1 && !alive.is_clear());
                    dropped = chosen.remove(older.min_by_key(loss).expect("some are chosen"));
                    self.kills[dropped].ones().for_each(|mutant| hits[mutant] -= 1);
                    alive.ones().for_each(|mutant| weights[mutant] += 1);
                    idle += 1;
                }
                _ => {
                    let target =
                        alive.ones().nth(random.usize(..alive.count_ones(..))).expect("one is alive");
                    let gain = |setting: &usize| {
                        let gain: u64 =
                            self.kills[*setting].intersection(&alive).map(|one| weights[one]).sum();
                        (*setting != dropped, gain, Reverse(*setting))
                    };
                    let added = self.killers[target].ones().max_by_key(gain).expect("it has a killer");
                    self.kills[added].ones().for_each(|mutant| hits[mutant] += 1);
                    chosen.push(added);
                }
            }
        }
    }

    /// How many of the mutants have no killer in common, when taken in turn. Each needs a setting of its own.
    fn unrelated(&self, alive: &FixedBitSet, allowed: &FixedBitSet) -> usize {
        let (mut unclaimed, mut count) = (allowed.clone(), 0);
        for killers in alive.ones().map(|mutant| &self.killers[mutant]) {
            if killers.intersection_count(&unclaimed) == killers.intersection_count(allowed) {
                unclaimed.difference_with(killers);
                count += 1;
            }
        }
        count
    }

    /// At most `room` of the `allowed` settings that kill all that are `alive`, if there are such.
    fn search(
        &self,
        alive: &FixedBitSet,
        mut allowed: FixedBitSet,
        room: usize,
        meter: &Meter,
    ) -> Attempt<Option<Vec<usize>>> {
        if alive.is_clear() || room == 0 {
            return Ok(alive.is_clear().then(Vec::new));
        }
        let (setting_words, mutant_words) = (allowed.as_slice().len() + 4, alive.as_slice().len() + 4);
        if room == 1 {
            for mutant in alive.ones() {
                meter.spend(setting_words as f64)?;
                allowed.intersect_with(&self.killers[mutant]);
                if allowed.is_clear() {
                    break;
                }
            }
            return Ok(allowed.minimum().map(|setting| vec![setting]));
        }
        meter.spend((4 * alive.count_ones(..) * setting_words) as f64)?;
        if self.unrelated(alive, &allowed) > room {
            return Ok(None);
        }

        // One of the killers of the hardest mutant must be chosen.
        let hardest = alive.ones().min_by_key(|mutant| self.killers[*mutant].intersection_count(&allowed));
        let options = self.killers[hardest.expect("one is alive")].intersection(&allowed);
        let left_by = |setting: usize| {
            let mut left = alive.clone();
            left.difference_with(&self.kills[setting]);
            (setting, left)
        };
        let mut options: Vec<_> = options.map(left_by).collect();
        options.sort_by_cached_key(|(_, left)| left.count_ones(..));
        let mut failed: Vec<FixedBitSet> = Vec::new();
        for (setting, left) in options {
            meter.spend((10 * mutant_words) as f64)?;
            // A cover with this setting is found in this branch, so later branches do without it.
            allowed.remove(setting);
            if room > 2 {
                meter.spend((failed.len() * mutant_words) as f64)?;
                if failed.iter().any(|fewer| fewer.is_subset(&left)) {
                    continue;
                }
            }
            if let Some(mut cover) = self.search(&left, allowed.clone(), room - 1, meter)? {
                cover.push(setting);
                return Ok(Some(cover));
            }
            failed.push(left);
        }
        Ok(None)
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::super::table::Row;
    use super::*;

    /// Rows in which each entry is finite with some probability, and one always is.
    pub fn random_rows(random: &mut fastrand::Rng, mutants: usize, settings: usize) -> Vec<Row> {
        let density = 0.1 + 0.4 * random.f64();
        let row = |mutant: usize| {
            let sure = random.usize(..settings);
            let entry = |at| {
                if at == sure || random.f64() < density { random.u8(1..60).into() } else { f32::INFINITY }
            };
            Row { mutant, shots: (0..settings).map(entry).collect() }
        };
        (0..mutants).map(row).collect()
    }

    pub fn covers(rows: &[Row], chosen: &[usize]) -> bool {
        rows.iter().all(|row| chosen.iter().any(|setting| row.shots[*setting].is_finite()))
    }

    pub fn subsets(settings: usize) -> impl Iterator<Item = Vec<usize>> {
        (0..1_usize << settings).map(move |set| (0..settings).filter(|at| set >> at & 1 == 1).collect())
    }

    #[test]
    fn is_as_small_as_any_subset_and_bounds_itself_when_cut_short() {
        let mut random = fastrand::Rng::with_seed(5);
        for mutants in 0..120 {
            let rows = random_rows(&mut random, mutants / 2, 11);
            let least = subsets(11).filter(|set| covers(&rows, set)).map(|set| set.len()).min().unwrap();
            let (_, killers) = dominators(rows.iter().map(Row::killers).collect());
            let (whole, cut_short) = (smallest(&killers, 11, 1e9), smallest(&killers, 11, 300.0));
            assert!(covers(&rows, &whole.chosen) && covers(&rows, &cut_short.chosen));
            assert_eq!((whole.chosen.len(), whole.at_least), (least, least));
            assert!(cut_short.at_least <= least);

            // Branch and bound finds the cover by itself, too.
            let kills =
                (0..11).map(|at| (0..killers.len()).filter(|one| killers[*one][at]).collect()).collect();
            let (problem, meter) = (Problem { killers: &killers, kills }, work_meter(1e9));
            let found = problem.search(&full(killers.len()), full(11), least, &meter).unwrap();
            assert!(covers(&rows, &found.unwrap()));
        }
    }
}

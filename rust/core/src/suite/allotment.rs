//! Of the covers with as few settings as a given one, that with the fewest shots.
//!
//! A setting takes the shots of the hardest mutant that is left to it. Branch and bound takes a mutant that is still
//! alive, and raises each setting in turn to the shots that kill it. It is run on the given settings, then on those
//! and one more, which finds good exchanges early, and at last on all.

use super::asked::work_meter;
use super::table::Row;
use crate::budget::{Attempt, Meter};

/// The share of the budget that it may take.
const SHARE: f64 = 1.0 / 16.0;

/// Settings, each with its shots.
pub type Allotment = Vec<(usize, f32)>;

fn total(allotment: &Allotment) -> f64 {
    allotment.iter().map(|(_, shots)| f64::from(*shots)).sum()
}

/// The allotment, and whether it is proved to have the fewest shots. `cover` must kill every row.
pub fn fewest_shots(rows: &[Row], cover: &[usize], work: f64) -> (Allotment, bool) {
    let mut best: Allotment = cover.iter().map(|setting| (*setting, 0.0)).collect();
    for row in rows {
        let rise = |(setting, shots): &(usize, f32)| row.shots[*setting] - shots;
        let (setting, shots) =
            best.iter_mut().min_by(|a, b| rise(a).total_cmp(&rise(b))).expect("it is a cover");
        *shots = shots.max(row.shots[*setting]);
    }
    best.retain(|(_, shots)| *shots > 0.0);
    let mut search = Search { rows, best, meter: work_meter(work * SHARE) };
    let is_proved = search.run(rows.first().map_or(0, |row| row.shots.len())).is_ok();
    search.best.sort_by_key(|(setting, _)| *setting);
    (search.best, is_proved)
}

struct Search<'a> {
    rows: &'a [Row],
    best: Allotment,
    meter: Meter,
}

impl Search<'_> {
    fn run(&mut self, settings: usize) -> Attempt<()> {
        let alive: Vec<_> = self.rows.iter().collect();
        let mut before = f64::INFINITY;
        while total(&self.best) < before {
            before = total(&self.best);
            for other in 0..settings {
                let mut allowed: Vec<_> = self.best.iter().map(|(setting, _)| *setting).collect();
                allowed.extend((!allowed.contains(&other)).then_some(other));
                self.extend(&Allotment::new(), &alive, &allowed)?;
            }
        }
        self.extend(&Allotment::new(), &alive, &(0..settings).collect::<Vec<_>>())
    }

    /// Tries all ways to kill the rows that `so_far` leaves `alive`.
    fn extend(&mut self, so_far: &Allotment, alive: &[&Row], allowed: &[usize]) -> Attempt<()> {
        if alive.is_empty() {
            self.best = so_far.clone();
            return Ok(());
        }
        let is_full = so_far.len() >= self.best.len();
        let open: Vec<_> = match is_full {
            true => so_far.clone(),
            false => {
                let shots =
                    |setting: usize| so_far.iter().find(|(own, _)| *own == setting).map(|(_, shots)| *shots);
                allowed.iter().map(|setting| (*setting, shots(*setting).unwrap_or(0.0))).collect()
            }
        };
        self.meter.spend((100 + alive.len() * open.len()) as f64)?;
        let least_rise = |row: &Row| {
            open.iter().map(|(setting, shots)| row.shots[*setting] - shots).fold(f32::INFINITY, f32::min)
        };
        let rises = alive.iter().map(|row| (*row, least_rise(row)));
        let (dearest, _) = rises.reduce(|a, b| if b.1 > a.1 { b } else { a }).expect("one is alive");

        let mut options: Vec<_> = open.iter().map(|(at, shots)| (*at, dearest.shots[*at] - shots)).collect();
        options.sort_by(|a, b| a.1.total_cmp(&b.1));
        for (setting, rise) in options {
            if total(so_far) + f64::from(rise) >= total(&self.best) || so_far.len() > self.best.len() {
                break;
            }
            let shots = dearest.shots[setting];
            let mut raised: Allotment = so_far.iter().copied().filter(|(own, _)| *own != setting).collect();
            raised.push((setting, shots));
            if raised.len() <= self.best.len() {
                self.meter.spend(alive.len() as f64)?;
                let left: Vec<_> = alive.iter().copied().filter(|row| row.shots[setting] > shots).collect();
                self.extend(&raised, &left, allowed)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::super::cover::tests::{covers, random_rows, subsets};
    use super::*;

    /// The fewest shots over all ways to give each row to one of the settings.
    fn brute_force(rows: &[Row], settings: &[usize], shots: &[f32]) -> f32 {
        let Some((row, rest)) = rows.split_first() else { return shots.iter().sum() };
        let give = |at: usize| {
            let mut shots = shots.to_vec();
            shots[at] = shots[at].max(row.shots[settings[at]]);
            if shots[at].is_finite() { brute_force(rest, settings, &shots) } else { f32::INFINITY }
        };
        (0..settings.len()).map(give).fold(f32::INFINITY, f32::min)
    }

    #[test]
    fn takes_no_more_shots_than_any_smallest_cover() {
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..100 {
            let rows = random_rows(&mut random, 9, 7);
            let first = subsets(7).filter(|set| covers(&rows, set)).min_by_key(Vec::len).unwrap();
            let as_small = subsets(7).filter(|set| set.len() == first.len());
            let least = as_small.map(|set| brute_force(&rows, &set, &vec![0.0; set.len()])).reduce(f32::min);

            let (found, is_proved) = fewest_shots(&rows, &first, 1e9);
            assert!(is_proved && found.len() == first.len());
            assert!(rows.iter().all(|row| found.iter().any(|(at, shots)| row.shots[*at] <= *shots)));
            assert_eq!(Some(total(&found) as f32), least);
        }
    }
}

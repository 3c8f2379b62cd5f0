//! Decides all the mutants of one original together.
//!
//! The work is per original wherever it can be. A sweep reads every small edit for next to nothing, so each such
//! mutant gets its own distance. What costs a simulation of its own is done once for each hash group.

use std::borrow::Cow;

use foldhash::HashMap;
use rayon::prelude::*;

use super::budget::{Attempt, Obstacle};
use super::classes::{Link, match_prints};
use super::engine::{Dense, Engine, Print, Reading, is_clifford};
use super::finding::Finding;
use super::outcome::{self, are_parallel, probes, table};
use super::pair::Judge;
use super::sweep::{DENSE_QUBITS, sweep};
use super::window::{Edit, Window, only_gates};
use crate::circuit::matrix::Complex;
use crate::circuit::{Gate, GateOp, Qubit, Readout, Split};
use crate::options::{Level, Options};
use crate::verdict::{Proof, Verdict};

/// Up to this width, every mutant is simulated whole at `outcome`, and prints are taken at `unitary`.
const WHOLE_QUBITS: usize = 14;
/// Gaussian prints that agree to this share of the tolerance prove their states within [`PRINT_RADIUS`] of it.
/// States further apart come as close with a probability below (PRINT_GAP / PRINT_RADIUS)⁵ = 3.2e-14.
const PRINT_GAP: f64 = 1.0 / 4000.0;
const PRINT_RADIUS: f64 = 1.0 / 8.0;
/// The share of the budget for a wide mutant whose state differs while no probe sees its outcomes differ. A
/// program can have hundreds, and few yield to more work.
const LEFTOVER_SHARE: f64 = 1.0 / 16.0;

/// A mutant, as it differs from its original.
pub struct Mutant {
    pub qubits: usize,
    pub edit: Edit,
    /// Its readout, if that is not the original's.
    pub readout: Option<Readout>,
}

impl Mutant {
    pub fn new(original: &Split, mutant: Split) -> Self {
        let edit = Edit::between(&original.body, &mutant.body).before_its_double(&original.body);
        Self {
            qubits: mutant.qubits,
            edit,
            readout: Some(mutant.readout).filter(|readout| *readout != original.readout),
        }
    }
}

/// An original with the mutants whose hash is not its own.
pub struct Family<'a> {
    judge: Judge<'a>,
    original: &'a Split<'a>,
    mutants: &'a [Mutant],
    /// Each mutant's hash group.
    groups: &'a [usize],
    qubits: usize,
    /// Whether a sweep has read each mutant's window.
    swept: Vec<bool>,
    findings: Vec<Attempt<Finding>>,
    links: Vec<Link>,
}

impl<'a> Family<'a> {
    /// Each mutant's finding against the original, and the links found among the mutants.
    pub fn decide(
        judge: Judge<'a>,
        original: &'a Split,
        mutants: &'a [Mutant],
        groups: &'a [usize],
    ) -> (Vec<Attempt<Finding>>, Vec<Link>) {
        let qubits = mutants.iter().map(|mutant| mutant.qubits).fold(original.qubits, usize::max);
        let findings = vec![Err(Obstacle::NotTried); mutants.len()];
        let mut family = Self {
            judge,
            original,
            mutants,
            groups,
            qubits,
            swept: vec![false; mutants.len()],
            findings,
            links: Vec::new(),
        };
        if let Some(gates) = only_gates(original.body.iter()) {
            family.together(&gates);
        }
        family.by_groups(|family, leaders| {
            leaders.par_iter().with_max_len(1).map(|mutant| family.alone(*mutant)).collect()
        });
        (family.findings, family.links)
    }

    /// Decides a mutant that nothing shared could settle.
    fn alone(&self, mutant: usize) -> Attempt<Finding> {
        let (Judge { options, meter }, circuit) = (self.judge, self.circuit(mutant));
        if options.level != Level::Outcome || !self.swept[mutant] {
            return self.judge.pair(self.original, &circuit);
        }
        let meter =
            meter.at_most(if self.qubits > DENSE_QUBITS { meter.work * LEFTOVER_SHARE } else { meter.work });
        outcome::compare(self.original, &circuit, options.tolerance, meter).map(|(finding, _)| finding)
    }

    fn circuit(&self, mutant: usize) -> Split<'static> {
        let Mutant { qubits, edit, readout } = &self.mutants[mutant];
        let readout = readout.as_ref().unwrap_or(&self.original.readout).clone();
        Split { qubits: *qubits, body: Cow::Owned(edit.applied(&self.original.body)), readout }
    }

    fn is_open(&self, mutant: usize) -> bool {
        self.findings[mutant] == Err(Obstacle::NotTried)
    }

    fn is_equivalent(&self, mutant: usize) -> bool {
        self.findings[mutant]
            .is_ok_and(|finding| finding.verdict(self.judge.options.tolerance) == Verdict::Equivalent)
    }

    /// Keeps a finding that proves a verdict. Anything else leaves the mutant open.
    fn offer(&mut self, mutant: usize, finding: Finding) {
        if let Ok(finding) = finding.decisive(self.judge.options.tolerance) {
            self.findings[mutant] = Ok(finding);
        }
    }

    /// The open mutants that have a window which a sweep should read, and those windows.
    fn windows(&self, only_small: bool) -> (Vec<usize>, Vec<Window>) {
        let candidates = (0..self.mutants.len())
            .into_par_iter()
            .with_min_len(4096)
            .filter(|mutant| self.is_open(*mutant) && self.mutants[*mutant].readout.is_none());
        let windows = candidates.filter_map(|mutant| {
            Some((mutant, Window::new(&self.original.body, &self.mutants[mutant].edit)?))
        });
        windows.filter(|(_, window)| window.is_small() || !only_small).unzip()
    }

    fn together(&mut self, gates: &[GateOp]) {
        let Options { level, tolerance, .. } = self.judge.options;
        let measured: foldhash::HashSet<_> = self.original.readout.iter().map(|(_, qubit)| qubit).collect();
        let all_measured = measured.len() == self.qubits;
        // If a renaming or the measurement may yet hide a difference, a window's distance is only an upper bound.
        let exact = level != Level::Outcome && (all_measured || !self.judge.options.renames_qubits());
        let (members, windows) = self.windows(level != Level::State || self.qubits > DENSE_QUBITS);
        let findings = if level == Level::Unitary {
            self.operators(gates, &members, windows)
        } else {
            self.states(gates, &members, &windows)
        };
        for (mutant, finding) in members.into_iter().zip(findings) {
            self.swept[mutant] = finding.is_ok();
            match finding {
                Ok(finding) => self.offer(mutant, if exact { finding } else { finding.upper_bound() }),
                // The sweep has tried every engine, so all that is left is the window on its own.
                Err(obstacle) if level == Level::State && exact => {
                    let alone = Window::new(&self.original.body, &self.mutants[mutant].edit)
                        .map(|window| self.judge.by_spectrum(&window));
                    self.findings[mutant] = alone
                        .and_then(|found| found.ok()?.upper_bound().decisive(tolerance).ok())
                        .ok_or(obstacle);
                }
                Err(_) => {}
            }
        }
        if level != Level::Outcome {
            return;
        }
        let clifford = gates.iter().all(is_clifford);
        if self.qubits > WHOLE_QUBITS && all_measured && !clifford {
            let (members, windows) = self.windows(true);
            let bounds = probes::lower_bounds(self.qubits, gates, &windows, tolerance, self.judge.meter)
                .unwrap_or_default();
            members
                .into_iter()
                .zip(bounds)
                .for_each(|(mutant, low)| self.offer(mutant, Finding::at_least(low, Proof::Simulation)));
        }
        if self.qubits <= if clifford { WHOLE_QUBITS } else { DENSE_QUBITS } {
            let mut prints = Vec::new();
            self.by_groups(|family, leaders| {
                let tables = family.tables(gates, leaders).unwrap_or_else(|| vec![None; leaders.len()]);
                prints.extend(
                    leaders
                        .iter()
                        .zip(&tables)
                        .filter_map(|(mutant, found)| Some((*mutant, found.as_ref()?.1))),
                );
                tables
                    .into_iter()
                    .map(|found| {
                        found
                            .and_then(|(finding, _)| finding.decisive(tolerance).ok())
                            .ok_or(Obstacle::NotTried)
                    })
                    .collect()
            });
            self.link_prints(prints, |_| None);
        }
    }

    fn states(&mut self, gates: &[GateOp], members: &[usize], windows: &[Window]) -> Vec<Attempt<Finding>> {
        let tolerance = self.judge.options.tolerance;
        let readings = sweep(gates, windows, tolerance, self.judge.meter);
        let mut drifts = vec![0.0; self.mutants.len()];
        let read = || {
            members.iter().zip(&readings).filter_map(|(mutant, reading)| Some((*mutant, (*reading).ok()?)))
        };
        read().for_each(|(mutant, reading)| drifts[mutant] = reading.drift);
        let apart = || read().filter(|(_, reading)| reading.distance + reading.error > tolerance);
        for (mutant, Reading { twin, drift, .. }) in apart() {
            self.links.extend(
                twin.map(|(other, gap)| (members[other], mutant, gap + drift + drifts[members[other]])),
            );
        }
        let prints = apart().filter_map(|(mutant, reading)| Some((mutant, reading.print?))).collect();
        self.link_prints(prints, |(a, b, gap)| {
            (gap <= PRINT_GAP * tolerance).then(|| PRINT_RADIUS * tolerance + drifts[a] + drifts[b])
        });
        readings
            .into_iter()
            .map(|reading| {
                reading.map(|reading| Finding::computed(reading.distance, reading.error, Proof::Window))
            })
            .collect()
    }

    fn operators(
        &mut self,
        gates: &[GateOp],
        members: &[usize],
        mut windows: Vec<Window>,
    ) -> Vec<Attempt<Finding>> {
        // The same few gates are added everywhere, so most windows have been seen before, on other qubits.
        let mut known = HashMap::default();
        let findings: Vec<_> = (windows.iter().map(|window| window.within(&window.qubits)))
            .map(|window| {
                let key: Vec<_> = window
                    .gates
                    .iter()
                    .map(|gate| (gate.gate, gate.adjoint, gate.operands, gate.angles.map(f64::to_bits)))
                    .collect();
                *known.entry(key).or_insert_with(|| self.judge.by_spectrum(&window))
            })
            .collect();
        if self.qubits <= WHOLE_QUBITS {
            // Operators that agree on a generic input are worth comparing.
            let mut random = fastrand::Rng::with_seed(0);
            let input = (0..self.qubits as Qubit)
                .map(|qubit| GateOp::new(Gate::U, &[qubit], &[1.0 + random.f64(), 6.0 * random.f64()]));
            let gates: Vec<_> = input.chain(gates.iter().copied()).collect();
            windows.iter_mut().for_each(|window| window.at += self.qubits);
            let tolerance = self.judge.options.tolerance;
            let readings = members.iter().zip(sweep(&gates, &windows, tolerance, self.judge.meter));
            let prints = readings.filter_map(|(mutant, reading)| {
                Some((*mutant, reading.ok().filter(|reading| reading.distance > tolerance)?.print?))
            });
            self.link_prints(prints.collect(), |_| None);
        }
        findings
    }

    /// Each mutant's total variation from the original, and a print of its distribution. Mutants are taken in
    /// the order of their edits, so that they share the simulation of the prefix.
    fn tables(&self, gates: &[GateOp], mutants: &[usize]) -> Option<Vec<Option<(Finding, Print)>>> {
        let (meter, readout) = (self.judge.meter, &self.original.readout);
        let start = Dense::new(self.qubits, &meter).ok().filter(|_| are_parallel(readout, readout))?;
        let mut last = start.clone();
        last.apply_all(gates, &mut meter.clone()).ok()?;
        let expected = table::probabilities(&last, readout);
        let mut random = fastrand::Rng::with_seed(0);
        let weights: Vec<_> = expected.iter().map(|_| [(); 3].map(|()| random.f64())).collect();
        let examine = |prefix: &Dense, mutant: &Mutant| {
            let own = mutant.readout.as_ref().unwrap_or(readout);
            let (mut state, mut meter) = (prefix.clone(), meter);
            are_parallel(readout, own).then_some(())?;
            mutant
                .edit
                .tail(&self.original.body)
                .try_for_each(|op| state.apply(op.as_gate()?, &mut meter).ok())?;
            let (mut variation, mut sums) = (0.0, [0.0; 3]);
            for ((p, q), weights) in
                table::probabilities(&state, own).into_iter().zip(&expected).zip(&weights)
            {
                variation += (p - q).abs() / 2.0;
                (0..3).for_each(|k| sums[k] += p * weights[k]);
            }
            let finding = Finding::computed(
                variation,
                table::rounding(&state) + table::rounding(&last),
                Proof::Simulation,
            );
            Some((finding, Print { space: 0, amplitudes: sums.map(Complex::from) }))
        };
        let mut order: Vec<_> = mutants.iter().map(|mutant| &self.mutants[*mutant]).enumerate().collect();
        order.sort_by_key(|(_, mutant)| mutant.edit.at);
        let mut found: Vec<_> = (order.par_chunks(128).with_max_len(1).flat_map_iter(|chunk| {
            let (mut prefix, mut applied) = (start.clone(), 0);
            chunk.iter().map(move |(index, mutant)| {
                let advanced = prefix.apply_all(
                    &gates[std::mem::replace(&mut applied, mutant.edit.at)..mutant.edit.at],
                    &mut meter.clone(),
                );
                (*index, advanced.ok().and_then(|()| examine(&prefix, mutant)))
            })
        }))
        .collect();
        found.sort_unstable_by_key(|(index, _)| *index);
        Some(found.into_iter().map(|(_, found)| found).collect())
    }

    /// Has `decide` judge the first open member of each group, and passes its finding on to the others. Those
    /// for whom the group's radius leaves the verdict or the distance in doubt are then judged themselves.
    fn by_groups(&mut self, mut decide: impl FnMut(&Self, &[usize]) -> Vec<Attempt<Finding>>) {
        let options = self.judge.options;
        let open: Vec<_> = (0..self.mutants.len()).filter(|mutant| self.is_open(*mutant)).collect();
        let mut leader_of = HashMap::default();
        let (leaders, followers): (Vec<_>, Vec<_>) = open
            .into_iter()
            .partition(|mutant| *leader_of.entry(self.groups[*mutant]).or_insert(*mutant) == *mutant);
        let mut settle = |family: &mut Self, mutants: &[usize]| {
            if !mutants.is_empty() {
                mutants
                    .iter()
                    .zip(decide(family, mutants))
                    .for_each(|(mutant, finding)| family.findings[*mutant] = finding);
            }
        };
        settle(self, &leaders);
        let mut doubtful = Vec::new();
        for mutant in followers {
            let led = self.findings[leader_of[&self.groups[mutant]]];
            self.findings[mutant] =
                led.and_then(|finding| finding.widened(options.hash_radius()).decisive(options.tolerance));
            let blurred = options.tolerance > Options::default().tolerance
                && led.is_ok_and(|finding| finding.distance.is_some());
            doubtful
                .extend((blurred || self.findings[mutant] == Err(Obstacle::Borderline)).then_some(mutant));
        }
        settle(self, &doubtful);
    }

    /// Links mutants whose prints match, on the bound that `proved` gives or else by comparing the two.
    fn link_prints(&mut self, mut prints: Vec<(usize, Print)>, proved: impl Fn(Link) -> Option<f64>) {
        prints.retain(|(mutant, _)| !self.is_equivalent(*mutant));
        let (mut seen, mut unproved) = (foldhash::HashSet::default(), Vec::new());
        for (a, b, gap) in match_prints(prints, self.judge.options.tolerance) {
            match proved((a, b, gap)) {
                _ if self.groups[a] == self.groups[b] => {}
                Some(bound) => self.links.push((a, b, bound)),
                None => unproved.extend(seen.insert((self.groups[a], self.groups[b])).then_some((a, b))),
            }
        }
        let confirm = |(a, b): (usize, usize)| {
            let (first, second) = (self.circuit(a), self.circuit(b));
            Some((a, b, self.judge.pair(&first, &second).ok()?.high))
        };
        let confirmed: Vec<_> = unproved.into_par_iter().with_max_len(1).filter_map(confirm).collect();
        self.links.extend(confirmed);
    }
}

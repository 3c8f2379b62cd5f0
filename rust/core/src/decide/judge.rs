//! From whole circuits and options to a pair and its question.

use super::bounds::Bounds;
use super::finding::Finding;
use super::pair::{Context, Done, Pair};
use super::table::SCHEDULES;
use crate::budget::Meter;
use crate::circuit::{Circuit, Split};
use crate::question::{Level, Options, Question};

/// Decides circuits under some options, at the cost of one meter.
pub struct Judge<'a> {
    pub options: Options<'a>,
    pub context: Context,
}

impl<'a> Judge<'a> {
    pub fn new(options: Options<'a>, meter: Meter) -> Self {
        Self { options, context: Context { meter, schedule: SCHEDULES.pair } }
    }

    /// The same account under other options, with a part of the work that is left.
    pub fn under<'b>(&self, options: Options<'b>, part: f64) -> Judge<'b> {
        Judge { options, context: self.context.share(part) }
    }

    /// The same at another level.
    pub fn at(&self, level: Level, part: f64) -> Self {
        self.under(Options { level, ..self.options }, part)
    }

    pub fn share(&self, part: f64) -> Self {
        self.under(self.options, part)
    }

    pub fn split<'c>(&self, circuits: [&'c Circuit; 2]) -> [Split<'c>; 2] {
        circuits.map(|circuit| circuit.split(&self.options))
    }

    pub fn pair<'c>(&self, [a, b]: &'c [Split; 2]) -> Pair<'c> {
        Pair::between(a, b, Question::new(&self.options, a.qubits.max(b.qubits)))
    }

    /// A verdict, or else the bounds that were reached and what stood in the way.
    pub fn decide(&self, circuits: [&Circuit; 2]) -> Finding {
        self.decide_after(&self.split(circuits), Done::default())
    }

    pub fn decide_after(&self, circuits: &[Split; 2], done: Done) -> Finding {
        let pair = self.pair(circuits).after(done);
        let found = self.context.decide(&pair);
        Finding { bounds: found.bounds.up_to(pair.question.ceiling), ..found }
    }

    /// The bounds that prove two circuits equivalent, if any are found.
    pub fn proof_of(&self, circuits: [&Circuit; 2]) -> Option<Bounds> {
        Some(self.decide(circuits).bounds).filter(|bounds| bounds.high <= self.options.tolerance)
    }
}

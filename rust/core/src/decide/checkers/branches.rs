//! Runs both circuits on dense vectors, on every input and through every branch. This answers any question about
//! narrow circuits, and gives the distance.

use crate::budget::{Attempt, Meter};
use crate::decide::bounds::Bounds;
use crate::decide::experiment::{Experiment, relevant};
use crate::decide::problem::{Answer, Context, Finding, Outcomes, Pair};
use crate::decide::worst_input;
use crate::mutants::Edited;
use crate::options::{Level, Options};
use crate::verdict::Verdict;

/// Once the verdict is `distinct`, the other inputs are run for the distance only if all take less work than this.
const WORK_FOR_A_DISTANCE: f64 = 3e7;

pub fn check<'a>(pair: &'a Pair, context: Context) -> Attempt<Answer<'a>> {
    distance(pair.circuits(), context.options, context.meter).map(Answer::Found)
}

/// The same for the outcomes from |0…0⟩.
pub fn check_outcomes<'a>(outcomes: &'a Outcomes, context: Context) -> Attempt<Answer<'a>> {
    let scope = context.options.scope.without_inputs();
    distance(outcomes.circuits, context.under(&scope, Level::Outcome).options, context.meter)
        .map(Answer::Found)
}

fn distance(circuits: [Edited; 2], options: Options, mut meter: Meter) -> Attempt<Finding> {
    let (bodies, readouts) = (relevant(circuits, &options), circuits.map(|circuit| circuit.readout));
    let experiment =
        Experiment::for_both(&bodies, readouts, circuits[0].qubits.max(circuits[1].qubits), options);
    let (batches, work) =
        (experiment.batches(&meter)?, experiment.amplitudes() * (bodies[0].len() + bodies[1].len()) as f64);
    meter.afford(work)?;
    let mut worst: Option<Finding> = None;
    for batch in batches {
        if let Some(found) = worst.take_if(|found| {
            found.bounds.verdict(options.tolerance) == Verdict::Distinct && work > WORK_FOR_A_DISTANCE
        }) {
            return Ok(Finding { bounds: Bounds::at_least(found.bounds.low, found.bounds.proof), ..found });
        }
        let [a, b] =
            [0, 1].map(|side| experiment.run(&bodies[side], readouts[side], batch.clone(), &mut meter));
        let found = worst_input::distance(&experiment, [&a?, &b?], batch, &mut meter)?;
        worst = Some(match worst {
            Some(so_far) => so_far.or_worse(found),
            None => found,
        });
    }
    Ok(worst.expect("there is an input"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Level;
    use crate::decide::checkers::harness::*;

    #[test]
    fn it_decides_near_misses() {
        decides_outcomes(check_outcomes);
    }

    #[test]
    fn its_bounds_hold_on_a_flat_state() {
        bounds_hold_on_a_flat_state(check_outcomes, 21);
    }

    #[test]
    fn it_follows_measurements_resets_and_conditions() {
        let coin = circuit(2, "ry(1) q[0]; measure q[0]->c[0];");
        let distance = |body: &str| {
            let dynamic = circuit(2, &format!("ry(1) q[1]; measure q[1]->c[0]; {body} measure q[0]->c[0];"));
            on_outcomes(check_outcomes, [&coin, &dynamic], context(Level::Outcome))
                .unwrap()
                .bounds
                .distance
                .unwrap()
        };
        assert_eq!(distance("h q[0]; reset q[0]; if(c==1) x q[0];"), 0.0);
        assert!((distance("if(c==0) x q[0];") - 1f64.cos()).abs() < 1e-14);
    }
}

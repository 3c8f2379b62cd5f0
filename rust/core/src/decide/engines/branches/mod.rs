//! Runs both circuits on dense vectors, on every input and through every branch. This answers any question about
//! narrow circuits, and gives the distance.

pub mod experiment;
pub mod worst_input;

use crate::budget::Attempt;
use crate::circuit::Op;
use crate::decide::bounds::Relation;
use crate::decide::finding::Finding;
use crate::decide::light_cone::relevant;
use crate::decide::pair::{Context, Pair};
use experiment::Experiment;

/// Once the verdict is `distinct`, the other inputs are run for the distance only if all take less work than this.
const WORK_FOR_A_DISTANCE: f64 = 1e7;

/// What is run of a pair, and the least work that it takes.
fn set_up<'a>(pair: &'a Pair) -> ([Vec<&'a Op>; 2], Experiment<'a>, f64) {
    let bodies = relevant(pair.circuits(), &pair.question);
    let experiment = Experiment::for_both(
        &bodies,
        pair.circuits().map(|circuit| circuit.readout),
        pair.qubits(),
        &pair.question,
    );
    let work = bodies.iter().map(|body| experiment.cost(body.len())).sum();
    (bodies, experiment, work)
}

/// Vectors, operators and plain tables of outcomes have quicker methods of their own.
pub fn cost(pair: &Pair) -> Option<f64> {
    if pair.is_of_vectors()
        || pair.is_of_operators()
        || pair.parallel_statics().is_some()
        || pair.has_parameters()
    {
        return None;
    }
    let (_, experiment, work) = set_up(pair);
    (experiment.amplitudes().log2() <= super::MOST_DENSE_QUBITS as f64).then_some(work)
}

pub fn run(pair: &Pair, Context { meter, .. }: &Context) -> Attempt<Finding> {
    let ((bodies, experiment, work), [first, second]) = (set_up(pair), pair.circuits());
    meter.afford(work)?;
    let mut worst: Option<Finding> = None;
    for batch in experiment.batches(pair.is_static, meter)? {
        if let Some(found) =
            worst.take_if(|found| found.bounds.low > pair.tolerance() && work > WORK_FOR_A_DISTANCE)
        {
            return Ok(found.carried(Relation::AtLeast, 0.0));
        }
        let a = experiment.run(&bodies[0], first.readout, batch.clone(), meter)?;
        let b = experiment.run(&bodies[1], second.readout, batch.clone(), &meter.beside(a.bytes))?;
        let found = worst_input::distance(&experiment, [&a, &b], batch, &meter.beside(a.bytes + b.bytes))?;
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
    use crate::Verdict;
    use crate::decide::testing::*;

    #[test]
    fn it_decides_near_misses() {
        decides_outcomes(run);
    }

    #[test]
    fn it_answers_every_question() {
        for kind in [Kind::Static, Kind::Dynamic] {
            method_holds(run, kind, &questions(ALL_INPUTS), BOTH);
        }
    }

    #[test]
    fn branches_meet_again_and_loops_end() {
        let mixed = "h q[0]; cx q[0],q[1]; reset q[0];".repeat(80);
        let looped =
            "c[0] = 1; while (c[0]) { h q[0]; cx q[0],q[1]; reset q[0]; h q[2]; c[0] = measure q[2]; }";
        let bounds = on_pair(run, [&program(&mixed), &program(looped)], at(Level::State)).unwrap();
        assert!(bounds.high < 1e-11, "{bounds:?}");
    }

    #[test]
    fn the_worst_input_counts_and_not_the_mean() {
        // The phase is on one basis state of eight, so the worst input sees sin(0.05) of it.
        let [a, b] =
            ["", "ctrl(2) @ p(0.1) q[0],q[1],q[2];"].map(|gate| program(&format!("{gate} c[0] = 0;")));
        for (tolerance, verdict) in [(0.049, Verdict::Distinct), (0.051, Verdict::Equivalent)] {
            let bounds = on_pair(run, [&a, &b], crate::Options { tolerance, ..at(Level::Unitary) }).unwrap();
            assert_eq!(bounds.verdict(tolerance), verdict, "{bounds:?}");
        }
    }

    #[test]
    fn its_bounds_hold_on_a_flat_state() {
        bounds_hold_on_a_flat_state(run, 21);
    }

    #[test]
    fn it_follows_measurements_resets_and_conditions() {
        let coin = circuit(2, "ry(1) q[0]; measure q[0]->c[0];");
        let distance = |body: &str| {
            let dynamic = circuit(2, &format!("ry(1) q[1]; measure q[1]->c[0]; {body} measure q[0]->c[0];"));
            finding(run, [&coin, &dynamic], at(Level::Outcome)).unwrap().bounds.distance.unwrap()
        };
        assert_eq!(distance("h q[0]; reset q[0]; if(c==1) x q[0];"), 0.0);
        assert!((distance("if(c==0) x q[0];") - 1f64.cos()).abs() < 1e-14);
    }
}

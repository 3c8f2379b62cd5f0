//! The tests of one program, as the dictionary that `qcanon.suite` is built from.

use pyo3::prelude::*;
use pyo3::types::PyDict;
use qcanon_core::Budget;
use qcanon_core::read::corpus::Reader;
use qcanon_core::suite::{Check, Event, Goal, Noise, Suite, Survival, Test, design};
use rayon::prelude::*;

use crate::circuit::Options;
use crate::comparison::dict;
use crate::corpus::Corpus;
use crate::errors::raise;
use crate::threads::Watch;

#[pyfunction]
#[expect(clippy::too_many_arguments, reason = "they mirror the Python function")]
pub fn suite<'py>(
    py: Python<'py>,
    corpus: &Corpus,
    program: usize,
    targets: Vec<(usize, bool)>,
    options: &Options,
    goal: (u32, f64, f64, f64),
    rates: Option<Bound<'py, PyAny>>,
    budget: (f64, usize),
    jobs: usize,
) -> PyResult<Bound<'py, PyDict>> {
    let goal = Goal { shots: goal.0, false_alarm: goal.1, miss: goal.2, slack: goal.3 };
    let budget = Budget { work: budget.0, memory: budget.1 };
    let original = corpus.entry(program, None)?;
    let (mutants, is_distinct): (Vec<_>, Vec<_>) = targets.into_iter().unzip();
    let entries: Vec<_> =
        mutants.into_iter().map(|mutant| corpus.entry(program, Some(mutant))).collect::<PyResult<_>>()?;
    let read = |reader: Reader| -> qcanon_core::Result<_> {
        let template = original.template(reader)?;
        let mutants = entries.par_iter().map(|entry| entry.mutant(reader, &template));
        Ok((template.circuit().clone(), mutants.collect::<qcanon_core::Result<Vec<_>>>()?))
    };
    let watch = Watch { jobs, reader: Some(&corpus.reader), ..Watch::default() };
    let (original, mutants) = watch.run(py, read)?.map_err(raise)?;
    let noise_at = |rates: Bound<'py, PyAny>| -> PyResult<Noise> {
        let operations = Vec::from_iter(Noise::operations(&original, &mutants));
        let chances: Vec<f64> = rates.call1((operations.clone(),))?.extract()?;
        Ok(Noise(operations.into_iter().zip(chances).collect()))
    };
    let noise = rates.map(noise_at).transpose()?;
    match watch
        .run(py, |_| design(&original, &mutants, &is_distinct, options.get(), goal, noise.as_ref(), budget))?
    {
        Ok(suite) => to_dict(py, suite, budget),
        Err(obstacle) => Ok(dict!(py, obstacle: obstacle.detail(budget))),
    }
}

fn to_dict(py: Python<'_>, suite: Suite, budget: Budget) -> PyResult<Bound<'_, PyDict>> {
    let text = |letters: &[u8]| letters.iter().rev().map(|letter| char::from(*letter)).collect::<String>();
    let check = |Check { event, probability, least, most }| match event {
        Event::Odd(digits) => (Some(digits), Vec::new(), probability, least, most),
        Event::Among(outcomes) => (None, outcomes, probability, least, most),
    };
    let test = |Test { setting, shots, checks, kills }| {
        Ok(dict!(py,
            input: text(&setting.input),
            basis: text(&setting.basis),
            parameters: &suite.bindings[setting.binding],
            shots: shots,
            checks: checks.into_iter().map(check).collect::<Vec<_>>(),
            kills: kills,
        ))
    };
    let (mut slight, mut hidden, mut blocked) = (Vec::new(), Vec::new(), Vec::new());
    for (mutant, survival) in suite.unkilled {
        match survival {
            Survival::Slight(shots) => slight.push((mutant, shots)),
            Survival::Hidden(needs) => hidden.push((mutant, needs)),
            Survival::Unseen => blocked.push((mutant, None)),
            Survival::Blocked(obstacle) => blocked.push((mutant, Some(obstacle.detail(budget)))),
        }
    }
    Ok(dict!(py,
        slight: slight,
        hidden: hidden,
        blocked: blocked,
        tests: suite.tests.into_iter().map(test).collect::<PyResult<Vec<_>>>()?,
        qubits: suite.view.qubits,
        bits: suite.view.bits,
        idle: suite.view.idle,
        keeps_measurements: suite.view.keeps_measurements,
        readout: suite.readout,
        is_dynamic: suite.is_dynamic,
        dominators: suite.dominators,
        tried: suite.tried,
        tried_all: suite.tried_all,
        at_least: suite.at_least,
        has_fewest_shots: suite.has_fewest_shots,
    ))
}

//! Decides Toffoli networks at any width, by asking a SAT solver for a basis input on which they differ.
//!
//! If there is none, they are equivalent on basis inputs. An input that the solver finds is only a candidate, since a
//! [`Network`] may reach more than its circuit does, and so it is simulated.

use std::collections::BTreeMap;

use batsat::Lit;

use super::inputs::{as_answer, first_difference};
use crate::budget::Attempt;
use crate::circuit::{Qubit, only_gates};
use crate::decide::bounds::Bounds;
use crate::decide::experiment::relevant;
use crate::decide::problem::{Answer, Context, Pair};
use crate::options::{InputSet, Label, Level, Options};
use crate::peel::{identity, negligible};
use crate::sim::{Logic, Network};
use crate::verdict::{Proof, Verdict};

/// How many inputs from the solver are simulated.
const CANDIDATES: usize = 8;

/// Two networks on the same unknown input.
struct Miter {
    logic: Logic,
    /// Each input qubit, and its value.
    inputs: Vec<(Qubit, Lit)>,
    qubits: usize,
    /// Whether something that is seen differs.
    differs: Lit,
    /// Whether the phases are likely to.
    phases_differ: Lit,
}

impl Miter {
    fn new(pair: &Pair, networks: [&Network; 2], inputs: &[Qubit], context: Context) -> Self {
        let (options, qubits, mut logic) = (context.options, pair.qubits(), Logic::new(context.meter));
        let inputs: Vec<_> = inputs.iter().map(|qubit| (*qubit, logic.unknown())).collect();
        let mut start = vec![!logic.truth; qubits];
        inputs.iter().for_each(|(qubit, value)| start[usize::from(*qubit)] = *value);
        // What each circuit gives for each bit that is read, or for each qubit that is compared.
        let (mut results, mut phases_differ) = (BTreeMap::<u32, [Lit; 2]>::new(), !logic.truth);
        for (side, circuit) in pair.circuits().into_iter().enumerate() {
            let mut wires = start.clone();
            let turns = networks[side].apply(&mut wires, &mut logic);
            phases_differ = logic.xor(phases_differ, turns);
            let compared = options.scope.observe.clone().unwrap_or_else(|| identity(qubits));
            let seen = match options.level {
                Level::Outcome => circuit.readout.clone(),
                _ => compared.into_iter().map(|qubit| (qubit.into(), qubit)).collect(),
            };
            for (name, qubit) in seen {
                results.entry(name).or_insert([!logic.truth; 2])[side] = wires[usize::from(qubit)];
            }
        }
        let agrees = results.into_values().fold(logic.truth, |all, [a, b]| {
            let differs = logic.xor(a, b);
            logic.and(all, !differs)
        });
        Self { logic, inputs, qubits, differs: !agrees, phases_differ }
    }

    /// An input under which `goal` holds, and that has not been given before.
    fn next_input(&mut self, goal: Lit) -> Attempt<Option<Label>> {
        let unknowns: Vec<_> = self.inputs.iter().map(|(_, unknown)| *unknown).collect();
        let Some(values) = self.logic.solve(goal, &unknowns)? else { return Ok(None) };
        let mut label = vec![b'0'; self.qubits];
        self.inputs
            .iter()
            .zip(&values)
            .for_each(|((qubit, _), value)| label[usize::from(*qubit)] = b"01"[usize::from(*value)]);
        self.logic.require(
            unknowns.iter().zip(values).map(|(unknown, value)| if value { !*unknown } else { *unknown }),
        );
        Ok(Some(label))
    }
}

pub fn check<'a>(pair: &'a Pair, context: Context) -> Attempt<Answer<'a>> {
    let (options, mut meter) = (context.options, context.meter);
    let (inputs, is_any) = match options.inputs(pair.qubits()) {
        InputSet::Basis(list) => (list, false),
        InputSet::Any(list) => (list, true),
        InputSet::Listed(_) => return Ok(Answer::Pass),
    };
    let [Some(a), Some(b)] = relevant(pair.circuits(), &options).map(only_gates) else {
        return Ok(Answer::Pass);
    };
    let Some(a) = Network::new(a, negligible(options.tolerance), &mut meter)? else {
        return Ok(Answer::Pass);
    };
    let Some(b) = Network::new(b, negligible(options.tolerance), &mut meter)? else {
        return Ok(Answer::Pass);
    };
    let mut miter = Miter::new(pair, [&a, &b], &inputs, context);

    let mut candidates = Vec::new();
    while candidates.len() < CANDIDATES
        && let Some(label) = miter.next_input(miter.differs)?
    {
        if let found @ Some(_) = first_difference(pair, [label.clone()], context)? {
            return Ok(as_answer(found));
        }
        candidates.push(label);
    }
    let slack = Bounds::at_most(2.0 * (a.slack() + b.slack()), Proof::Window);
    let agreement = if is_any {
        in_superposition([&a, &b], &options).map(|phases| slack.widened(phases))
    } else {
        Some(slack)
    };
    if let Some(bounds) = agreement
        .filter(|bounds| candidates.is_empty() && bounds.verdict(options.tolerance) == Verdict::Equivalent)
    {
        return Ok(bounds.into());
    }
    // A phase shows between the input that gets it and a neighbour that does not.
    let Some(turned) = miter.next_input(miter.phases_differ)?.filter(|_| is_any) else {
        return Ok(Answer::Pass);
    };
    let with_neighbour = |qubit: &Qubit| {
        let mut label = turned.clone();
        label[usize::from(*qubit)] = b'+';
        label
    };
    let each = context.at_most(context.meter.work / inputs.len().max(1) as f64);
    first_difference(pair, inputs.iter().map(with_neighbour), each).map(as_answer)
}

/// How far two networks that agree on every basis state may differ on other states. A measurement sees no phase, but a
/// discarded qubit can take the coherence with it.
fn in_superposition(networks: [&Network; 2], options: &Options) -> Option<f64> {
    let phases = networks[0].phases()? + networks[1].phases()?;
    (!options.discards_qubits()).then_some(if options.level == Level::Outcome { 0.0 } else { phases })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Scope;
    use crate::decide::checkers::density::*;
    use crate::decide::checkers::harness::*;

    #[test]
    fn it_decides_toffoli_networks_on_basis_inputs() {
        checker_holds(check, Kind::Toffoli, &questions(&["basis", "basis:0,1"]), BOTH);
    }

    #[test]
    fn agreement_on_a_basis_carries_over_only_where_no_phase_shows() {
        for (gates, level, observe, verdict) in [
            (
                "ccx q[0],q[1],q[2]; cx q[2],q[0]; cx q[2],q[0]; ccx q[1],q[0],q[2];",
                Level::State,
                None,
                Some(Verdict::Equivalent),
            ),
            ("ccx q[0],q[1],q[2]; t q[2]; ccx q[1],q[0],q[2];", Level::State, None, Some(Verdict::Distinct)),
            ("cx q[0],q[2]; t q[0];", Level::Outcome, Some("0"), Some(Verdict::Equivalent)),
            (
                "cx q[0],q[2]; cx q[2],q[1]; cx q[2],q[1]; cx q[1],q[0]; cx q[1],q[0];",
                Level::State,
                Some("0"),
                None,
            ),
        ] {
            let scope = Scope::new(level, Some("any:0,1"), observe).unwrap();
            let bounds = on_pair(check, [&program(""), &program(gates)], context(level).under(&scope, level));
            assert_eq!(bounds.map(|bounds| bounds.verdict(1e-8)), verdict, "{gates}");
        }
    }
}

//! Decides Toffoli networks at any width, by asking a SAT solver for a basis input on which they differ.
//!
//! If there is none, they are equivalent on basis inputs. An input that the solver finds is only a candidate, since a
//! [`Network`] may reach more than its circuit does, and so it is simulated.

use std::collections::BTreeMap;

use batsat::Lit;

use crate::budget::{Attempt, Meter, Obstacle};
use crate::circuit::{Qubit, only_gates};
use crate::decide::bounds::{Bounds, Relation};
use crate::decide::finding::Finding;
use crate::decide::light_cone::relevant;
use crate::decide::pair::{Context, Pair};
use crate::decide::reduce::inputs::first_difference;
use crate::peel::{identity, negligible};
use crate::question::{InputSet, Label, Question};
use crate::sim::{Logic, Network};
use crate::verdict::Proof;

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
    fn new(pair: &Pair, networks: [&Network; 2], inputs: &[Qubit], meter: &Meter) -> Self {
        let (question, qubits, mut logic) = (&pair.question, pair.qubits(), Logic::new(meter));
        let inputs: Vec<_> = inputs.iter().map(|qubit| (*qubit, logic.unknown())).collect();
        let mut start = vec![!logic.truth; qubits];
        inputs.iter().for_each(|(qubit, value)| start[usize::from(*qubit)] = *value);
        // What each circuit gives for each bit that is read, or for each qubit that is compared.
        let (mut results, mut phases_differ) = (BTreeMap::<u32, [Lit; 2]>::new(), !logic.truth);
        for (side, circuit) in pair.circuits().into_iter().enumerate() {
            let mut wires = start.clone();
            let turns = networks[side].apply(&mut wires, &mut logic);
            phases_differ = logic.xor(phases_differ, turns);
            let compared = question.observed().map_or_else(|| identity(qubits), <[Qubit]>::to_vec);
            let seen = match question.sees_outcomes() {
                true => circuit.readout.clone(),
                false => compared.into_iter().map(|qubit| (qubit.into(), qubit)).collect(),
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

/// The least that it takes. Two operators have other methods.
pub fn cost(pair: &Pair) -> Option<f64> {
    let is_set = !matches!(pair.question.inputs, InputSet::Listed(_)) && !pair.question.starts_from_zeros();
    (pair.is_static && is_set && !pair.is_of_operators()).then(|| 1e3 * pair.length())
}

pub fn run(pair: &Pair, context: &Context) -> Attempt<Finding> {
    let (question, meter) = (&pair.question, &context.meter);
    let (inputs, is_any) = match &question.inputs {
        InputSet::Basis(list) => (list, false),
        InputSet::Any(list) => (list, true),
        InputSet::Listed(_) => return Err(Obstacle::NotTried),
    };
    let [a, b] = relevant(pair.circuits(), question).map(|body| {
        let gates = only_gates(body).ok_or(Obstacle::NotTried)?;
        Network::new(gates, negligible(question.tolerance), meter)?.ok_or(Obstacle::NotTried)
    });
    let (a, b) = (a?, b?);
    let mut miter = Miter::new(pair, [&a, &b], inputs, meter);

    let mut candidates = 0;
    while candidates < CANDIDATES
        && let Some(label) = miter.next_input(miter.differs)?
    {
        match first_difference(pair, [label], 1.0, context) {
            Err(Obstacle::NotTried) => candidates += 1,
            found => return Ok(found?.carried(Relation::AtLeast, 0.0)),
        }
    }
    let phases = if is_any { in_superposition([&a, &b], question) } else { Some(0.0) };
    let high = phases.map_or(f64::INFINITY, |phases| phases + 2.0 * (a.slack() + b.slack()));
    if candidates == 0 && high <= question.tolerance {
        return Ok(Bounds::at_most(high, Proof::Window).into());
    }
    // A phase shows between the input that gets it and a neighbour that does not.
    let turned = miter.next_input(miter.phases_differ)?.filter(|_| is_any).ok_or(Obstacle::NotTried)?;
    let with_neighbour = |qubit: &Qubit| {
        let mut label = turned.clone();
        label[usize::from(*qubit)] = b'+';
        label
    };
    let found =
        first_difference(pair, inputs.iter().map(with_neighbour), 1.0 / inputs.len() as f64, context)?;
    Ok(found.carried(Relation::AtLeast, 0.0))
}

/// How far two networks that agree on every basis state may differ on other states. A measurement sees no phase, but a
/// discarded qubit can take the coherence with it.
fn in_superposition(networks: [&Network; 2], question: &Question) -> Option<f64> {
    let phases = networks[0].phases()? + networks[1].phases()?;
    question.observed().is_none().then_some(if question.sees_outcomes() { 0.0 } else { phases })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Level;
    use crate::Scope;
    use crate::Verdict;
    use crate::decide::testing::*;

    #[test]
    fn it_decides_toffoli_networks_on_basis_inputs() {
        method_holds(run, Kind::Toffoli, &questions(&["basis", "basis:0,1"]), BOTH);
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
            let bounds =
                on_pair(run, [&program(""), &program(gates)], crate::Options { scope: &scope, ..at(level) });
            assert_eq!(bounds.map(|bounds| bounds.verdict(1e-8)), verdict, "{gates}");
        }
    }
}

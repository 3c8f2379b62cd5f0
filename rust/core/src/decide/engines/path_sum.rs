//! Decides circuits with ancillas and measured gadgets by the overlap of their [sums over paths](crate::path_sum).
//!
//! Both are run on the same unknown basis input x. Their states are unit vectors, so where the overlap reduces to a
//! phase, they are the same on each x. Where that phase is the same for all x, they are so on every input.
//!
//! Otherwise what is left of the overlap says which inputs to try, however few of them show a difference. That is only
//! a hint: the lower bound comes from running both circuits again on one product state, where overlaps are numbers.

use nalgebra::{DMatrix, DVector};

use crate::budget::{Attempt, Meter, Obstacle};
use crate::circuit::matrix::Complex;
use crate::circuit::{Bit, FIRST_HIDDEN, Op, Qubit};
use crate::decide::bounds::{Bounds, Relation};
use crate::decide::finding::Finding;
use crate::decide::pair::{Context, Pair};
use crate::decide::reduce::inputs::{first_difference, telling_inputs};

use crate::path_sum::{Begin, Clue, Diagrams, Run, State, Variable};
use crate::peel::{identity, negligible};
use crate::question::{InputSet, Label, Start, View};
use crate::sim::Spectrum;
use crate::verdict::Proof;

/// The least work for an operation.
const OPERATION_COST: f64 = 60.0;
/// The most variables of either kind at one time, which bounds the depth of a diagram.
const MOST_VARIABLES: usize = 2048;
/// Mixtures are not taken apart if one has more records than this, or the two have more parts.
const MOST_RECORDS: usize = 5;
const MOST_PARTS: usize = 20;
/// The part of the work that is left for a run on every input. If that runs out, a few may still show a difference.
const ORDER_SHARE: f64 = 0.6;
/// A network of more Toffoli gates than this is slow to peel and to fold.
const LONG_NETWORK: usize = 1000;
/// What a long shot adds to its cost, so that the simulations have their first rounds to themselves.
const WAIT: f64 = 4e6;
/// How many clues are taken from what is left of an overlap.
const CLUES: usize = 4;
/// The part of the work that is left which one input may take.
const INPUT_SHARE: f64 = 0.2;

/// Its name among the steps of a proof.
pub const NAME: &str = "reduce the sum over paths";

/// How likely it is to be the method that decides a pair. Each has its own row in the table.
#[derive(PartialEq)]
enum Prospect {
    /// One circuit was rewritten with gadgets, or is a long Toffoli network.
    Best,
    Fair,
    /// The circuits are static and have one input, so they can be simulated.
    Poor,
}

/// There is none for a few edits to a static circuit from one input, which give no structure to find.
fn prospect(pair: &Pair) -> Option<Prospect> {
    let question = &pair.question;
    let has_one_state = pair.is_static && question.starts_from_zeros();
    let suits = question.renaming.is_none() && !matches!(question.inputs, InputSet::Listed(_));
    (suits && !(has_one_state && pair.mutant.edits.is_few()) && !pair.has_parameters()).then_some(())?;
    let is_network = || {
        let wide = pair.ops().filter(|op| op.qubits().len() > 2).count();
        wide > LONG_NETWORK && 2 * wide > pair.ops().count()
    };
    let has_gadgets = !pair.is_static && question.observed().is_some();
    Some(match has_one_state {
        _ if pair.is_compiled() && (has_gadgets || is_network()) => Prospect::Best,
        true => Prospect::Poor,
        false => Prospect::Fair,
    })
}

fn cost_at(pair: &Pair, wanted: Prospect) -> Option<f64> {
    (prospect(pair)? == wanted).then(|| OPERATION_COST * pair.length())
}

pub fn first_cost(pair: &Pair) -> Option<f64> {
    cost_at(pair, Prospect::Best)
}

pub fn cost(pair: &Pair) -> Option<f64> {
    cost_at(pair, Prospect::Fair)
}

pub fn last_cost(pair: &Pair) -> Option<f64> {
    cost_at(pair, Prospect::Poor).map(|cost| cost + WAIT)
}

pub fn run(pair: &Pair, context: &Context) -> Attempt<Finding> {
    let (InputSet::Basis(inputs) | InputSet::Any(inputs)) = &pair.question.inputs else {
        return Err(Obstacle::NotTried);
    };
    if inputs.is_empty() {
        return Ok(on_input(pair, &vec![b'0'; pair.qubits()], &context.meter)?.into());
    }
    // The size of a diagram depends on the order of its variables, so a few are tried.
    let (circuits, mut found) = (Circuits::new(pair), Finding::from(Bounds::NOTHING));
    for (tried, order) in circuits.orders_of(inputs).iter().enumerate() {
        let reduced = circuits.on_every_input(order, &context.share(ORDER_SHARE).meter);
        let clues = match &reduced {
            Ok((high, _)) if *high <= pair.tolerance() => {
                return Ok(Bounds::at_most(*high, Proof::Window).into());
            }
            Ok((_, clues)) => clues.clone(),
            Err(Obstacle::NotTried) => return Err(Obstacle::NotTried),
            Err(_) => vec![Clue::new(); 2],
        };
        if reduced.is_ok() || tried == 0 {
            match circuits.difference(circuits.labels(order, &clues), &context.share(ORDER_SHARE)) {
                Ok(shown) => return Ok(shown.carried(Relation::AtLeast, 0.0)),
                Err(obstacle) => _ = found.obstacles.insert(obstacle),
            }
        }
        match reduced {
            Ok((high, _)) => return Ok(Finding { bounds: Bounds::at_most(high, Proof::Window), ..found }),
            // Other methods may need less memory, so this one's want of it is no cause to give.
            Err(Obstacle::Memory) => {}
            Err(obstacle) => _ = found.obstacles.insert(obstacle),
        }
    }
    Ok(found)
}

/// Bounds on the distance under one product state.
pub fn on_input(pair: &Pair, label: &[u8], meter: &Meter) -> Attempt<Bounds> {
    let letter = |qubit: usize| Begin::Letter(label.get(qubit).copied().unwrap_or(b'0'));
    Circuits::new(pair).distance(&(0..pair.qubits()).map(letter).collect::<Vec<_>>(), meter)
}

/// A pair in the terms that a [`Run`] takes.
struct Circuits<'a> {
    pair: &'a Pair<'a>,
    bodies: [Vec<&'a Op>; 2],
    /// The final measurements, where they are carried out.
    finals: [Vec<Op>; 2],
    observed: Vec<Qubit>,
    takes_any: bool,
}

impl<'a> Circuits<'a> {
    fn new(pair: &'a Pair) -> Self {
        let question = &pair.question;
        let finals = pair.circuits().map(|circuit| {
            let performed = circuit.readout.iter().filter(|_| question.sees_outcomes());
            performed.map(|(bit, qubit)| Op::Measure(*qubit, *bit)).collect()
        });
        let observed = match &question.view {
            View::State => identity(pair.qubits()),
            _ => question.observed().unwrap_or_default().to_vec(),
        };
        let (bodies, takes_any) =
            (pair.circuits().map(|one| one.body()), matches!(question.inputs, InputSet::Any(_)));
        Self { pair, bodies, finals, observed, takes_any }
    }

    /// The input qubits in the order in which each circuit brings them together, the shorter one's first, and
    /// with their two halves taking turns. The diagram of a carry is small if the bits of one weight are side by side.
    fn orders_of(&self, inputs: &[Qubit]) -> Vec<Vec<Qubit>> {
        let order_in = |body: &Vec<&Op>| {
            let joined = body.iter().map(|op| op.qubits()).filter(|qubits| qubits.len() > 1);
            let mut is_due = vec![false; self.pair.qubits()];
            inputs.iter().for_each(|qubit| is_due[usize::from(*qubit)] = true);
            let all = joined.flatten().chain(inputs).copied();
            all.filter(|qubit| std::mem::take(&mut is_due[usize::from(*qubit)])).collect()
        };
        let mut bodies = self.bodies.each_ref();
        bodies.sort_by_key(|body| body.len());
        let mut orders = bodies.map(order_in).to_vec();
        let (low, high) = inputs.split_at(inputs.len() / 2);
        let by_turns = low.iter().zip(high).flat_map(|(one, other)| [*one, *other]);
        orders.insert(1, by_turns.chain(high[low.len()..].iter().copied()).collect());
        orders.dedup();
        orders
    }

    fn states<'d>(&'d self, diagrams: &'d Diagrams, begins: &'d [Begin]) -> Attempt<[State<'d>; 2]> {
        // A static circuit that keeps many variables for each qubit has no structure of this kind.
        let most = if self.pair.is_static { 64 + 3 * begins.len() } else { MOST_VARIABLES };
        let run = Run {
            diagrams,
            begins,
            observed: &self.observed,
            has_classical_inputs: !self.takes_any,
            noise: negligible(self.pair.tolerance()),
            most_variables: most.min(MOST_VARIABLES),
        };
        let state = |side: usize| {
            let ops: Vec<_> = self.bodies[side].iter().copied().chain(&self.finals[side]).collect();
            let first_seen = if self.pair.question.sees_bits() { 0 } else { self.bodies[side].len() };
            let seen = ops[first_seen..].iter().flat_map(|op| op.bits()).filter(|bit| *bit < FIRST_HIDDEN);
            run.of(&ops, &seen.collect::<Vec<Bit>>())
        };
        Ok([state(0)?, state(1)?])
    }

    /// A bound on the distance, and clues to inputs that may show a difference. Input variable k + 1 is `order[k]`.
    fn on_every_input(&self, order: &[Qubit], meter: &Meter) -> Attempt<(f64, Vec<Clue>)> {
        if order.len() > MOST_VARIABLES {
            return Err(Obstacle::NotTried);
        }
        let mut begins = vec![Begin::Letter(b'0'); self.pair.qubits()];
        (1..).zip(order).for_each(|(variable, qubit)| begins[usize::from(*qubit)] = Begin::Input(variable));
        let diagrams = Diagrams::new(order.len() as Variable, meter);
        let [a, b] = self.states(&diagrams, &begins)?;
        let overlap = a.overlap(&b)?;
        if !overlap.is_a_phase() {
            return Ok((f64::INFINITY, overlap.clues(CLUES, &mut fastrand::Rng::with_seed(0))?));
        }
        let (spread, clue) = if self.takes_any { overlap.spread()? } else { Default::default() };
        Ok((spread + overlap.slack, if spread > self.pair.tolerance() { vec![clue] } else { Vec::new() }))
    }

    /// For each clue a basis input, and the same with its first variable in |+⟩.
    fn labels(&self, order: &[Qubit], clues: &[Clue]) -> Vec<Label> {
        let (mut labels, mut random) = (Vec::new(), fastrand::Rng::with_seed(0));
        let qubit_of = |variable: Variable| usize::from(order[variable as usize - 1]);
        for clue in clues {
            let mut label = vec![b'0'; self.pair.qubits()];
            order.iter().for_each(|qubit| label[usize::from(*qubit)] = b"01"[random.usize(..2)]);
            clue.iter().for_each(|(variable, value)| label[qubit_of(*variable)] = b"01"[usize::from(*value)]);
            labels.push(label.clone());
            if let Some((first, _)) = clue.first().filter(|_| self.takes_any) {
                label[qubit_of(*first)] = b'+';
                labels.push(label);
            }
        }
        labels
    }

    /// What the first input that shows a difference shows: one of some likely ones, or of those that show most.
    fn difference(&self, likely: Vec<Label>, context: &Context) -> Attempt<Finding> {
        let (pair, mut ran_out, mut too_mixed) = (self.pair, false, Vec::new());
        let mut under = |begins: &[Begin], label: Option<&Label>, share: f64| {
            match self.distance(begins, &context.share(share).meter) {
                Ok(bounds) if bounds.low > pair.tolerance() => {
                    return Some(Finding { input: label.cloned(), ..bounds.into() });
                }
                Ok(_) => {}
                Err(Obstacle::Work) => ran_out = true,
                Err(_) => too_mixed.extend(label.cloned()),
            }
            None
        };
        let begins = |label: &Label| label.iter().copied().map(Begin::Letter).collect::<Vec<_>>();
        if let Some(found) = likely.iter().find_map(|label| under(&begins(label), Some(label), INPUT_SHARE)) {
            return Ok(found);
        }
        // Under halves of Bell pairs the overlap is a trace, in which all around a fault cancels however deep it lies.
        // That gives no witness, so the search for one goes on.
        let halves = pair.question.inputs.starts(pair.qubits()).into_iter();
        let halves: Vec<_> = halves
            .map(|start| if start == Start::Free { Begin::Entangled } else { Begin::Letter(b'0') })
            .collect();
        let by_trace =
            (self.takes_any && !pair.question.sees_outcomes()).then(|| under(&halves, None, 0.6)).flatten();
        let mut telling = telling_inputs(&pair.question.inputs, pair.qubits());
        telling.sort_by_key(|label| !label.iter().all(u8::is_ascii_digit));
        if let Some(found) =
            telling.iter().find_map(|label| under(&begins(label), Some(label), INPUT_SHARE)).or(by_trace)
        {
            return Ok(found);
        }
        too_mixed.truncate(CLUES);
        let by_others = first_difference(pair, too_mixed, 1.0 / CLUES as f64, context);
        by_others.map_err(|obstacle| if ran_out { Obstacle::Work } else { obstacle })
    }

    /// Bounds on the distance under one input.
    fn distance(&self, begins: &[Begin], meter: &Meter) -> Attempt<Bounds> {
        let diagrams = Diagrams::new(0, meter);
        let states @ [a, b] = &self.states(&diagrams, begins)?;
        let overlap = a.overlap(b)?;
        if overlap.is_a_phase() {
            return Ok(Bounds::at_most(overlap.slack, Proof::Window));
        }
        if states.iter().any(|state| !state.records().is_empty()) {
            return trace_distance(states, meter);
        }
        let value = overlap.value()?;
        let are_vectors = self.pair.is_static && self.pair.question.view == View::State;
        let apart =
            |size: f64| f64::sqrt(if are_vectors { 2.0 - 2.0 * size } else { 1.0 - size * size }.max(0.0));
        let (size, error) = (value.number.norm(), value.error + 4.0 * f64::EPSILON);
        let (low, high) = (apart(size + error), apart((size - error).max(0.0)));
        let distance = (high - low < 1e-6 * low).then(|| apart(size));
        Ok(Bounds { low, high, distance, proof: Proof::Window }.with_slack(overlap.slack))
    }
}

/// The trace distance of two mixtures with few parts, from the overlaps G of all those parts.
///
/// The columns of √G are vectors with the same overlaps. An error E in G moves √G by at most √‖E‖ in the Frobenius
/// norm, with ‖E‖ the trace norm (Powers and Størmer, 1970), and each mixture by about as much.
fn trace_distance(states: &[State; 2], meter: &Meter) -> Attempt<Bounds> {
    let overlap = |[(one, its_part), (other, others_part)]: [(usize, usize); 2]| {
        let overlap = states[one].overlap_of_parts(&states[other], [its_part, others_part])?;
        overlap.value().map(|value| (value.number, value.error + 2.0 * overlap.slack))
    };
    let (mut parts, mut error) = (Vec::new(), 0.0);
    for (side, records) in states.iter().map(|state| state.records().len()).enumerate() {
        if records > MOST_RECORDS {
            return Err(Obstacle::NotTried);
        }
        for part in (0..1 << records).map(|part| (side, part)) {
            match overlap([part; 2])? {
                (weight, doubt) if weight.norm() <= doubt => error += 2.0 * doubt,
                _ if parts.len() == MOST_PARTS => return Err(Obstacle::NotTried),
                _ => parts.push(part),
            }
        }
    }
    let count = parts.len();
    let mut overlaps = DMatrix::<Complex>::zeros(count, count);
    for (row, column) in (0..count).flat_map(|row| (0..=row).map(move |column| (row, column))) {
        let (number, doubt) = overlap([parts[row], parts[column]])?;
        (overlaps[(column, row)], overlaps[(row, column)]) = (number.conj(), number);
        error += 2.0 * doubt;
    }
    let overlaps = Spectrum::of(&overlaps, meter)?;
    let root = overlaps.mapped(|value| value.max(0.0).sqrt());
    let signs = parts.iter().map(|(side, _)| Complex::from([1.0, -1.0][*side]));
    let signs = DMatrix::from_diagonal(&DVector::from_iterator(count, signs));
    let difference = Spectrum::of(&(&root * signs * &root), meter)?;
    // Setting the negative eigenvalues to 0 moves G by no more than its error again.
    let error = 2.0 * (error + overlaps.error);
    let (distance, error) = (difference.trace_norm() / 2.0, 2.0 * error.sqrt() + error + difference.error);
    let bounds = Bounds::computed(distance, error, Proof::Window);
    Ok(Bounds { distance: bounds.distance.filter(|_| error < 1e-3 * distance), ..bounds })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decide::testing::*;
    use crate::{Level, Options, Scope, Verdict};

    const INPUTS: &[&str] = &["zero", "basis", "any:0,2"];

    #[test]
    fn its_bounds_hold_on_near_misses() {
        let method = |circuits: [&_; 2], options: Options| on_pair(run, circuits, options);
        assert!(holds(method, Kind::Toffoli, &questions(INPUTS), BOTH) >= 0.7);
        assert!(holds(method, Kind::Dynamic, &questions(&["any:0"]), BOTH) >= 0.2);
    }

    #[test]
    fn a_gadget_is_its_gate_only_with_every_statement() {
        let one_way = "h q[1]; cz q[0],q[1]; rz(0.7) q[0]; h q[0]; c[0] = measure q[0]; if (c[0]) x q[1]; swap q[0],q[1];";
        let injected = "h q[1]; p(0.3) q[1]; cx q[0],q[1]; c[0] = measure q[1]; if (c[0]) p(0.6) q[0];";
        let uncomputed = "ccx q[0],q[1],q[2]; t q[2]; h q[2]; c[0] = measure q[2]; if (c[0]) cz q[0],q[1];";
        for (gate, gadget, qubits) in [
            ("rz(0.7) q[0]; h q[0];", one_way, "0"),
            ("p(0.3) q[0];", injected, "0"),
            ("cp(pi/4) q[0],q[1];", uncomputed, "0,1"),
        ] {
            let scope = Scope::new(Level::State, Some(&format!("any:{qubits}")), Some(qubits)).unwrap();
            let (options, statements) =
                (Options { scope: &scope, ..at(Level::State) }, gadget.split_inclusive(';'));
            let count = statements.clone().count();
            for left_out in 0..=count {
                let text: String = statements
                    .clone()
                    .enumerate()
                    .filter(|(at, _)| *at != left_out)
                    .map(|(_, one)| one)
                    .collect();
                let [a, b] = [gate, &text]
                    .map(|body| program(&format!("{body} c[1] = measure q[2]; c[2] = measure q[2];")));
                let ([low, high], bounds) =
                    (true_bounds(&a, &b, &options), on_pair(run, [&a, &b], options).unwrap());
                assert!(bounds.low <= high + 1e-12 && low - 1e-12 <= bounds.high, "{text}");
                assert_eq!(
                    bounds.verdict(1e-8),
                    if left_out == count { Verdict::Equivalent } else { Verdict::Distinct },
                    "{text}"
                );
            }
        }
    }

    /// Statements of these kinds often make no difference, or one that only a wrong rule would hide.
    #[test]
    fn leaving_out_a_random_statement_is_judged_rightly() {
        let statements = [
            "h A;",
            "h A; cz A,B;",
            "t A;",
            "s A;",
            "cx A,B;",
            "ccx A,B,C;",
            "reset A;",
            "h A; c[K] = measure A;",
            "c[K] = measure A;",
            "if (c[K]) x A;",
            "if (c[K]) z A;",
            "if (c[K]) s A;",
            "if (c[K]) reset A;",
            "if (c[K]) c[0] = measure A;",
            "swap A,B;",
        ];
        let (asked, mut proved) = (questions(&["zero", "basis:0,1", "any:0", "any:0,2"]), [0, 0]);
        for seed in 0..400 {
            let (mut random, (level, inputs, observe)) =
                (fastrand::Rng::with_seed(seed), asked[seed as usize % asked.len()]);
            let statement = |_| {
                let mut order = ["q[0]", "q[1]", "q[2]"];
                random.shuffle(&mut order);
                let text = statements[random.usize(..statements.len())]
                    .replace('A', order[0])
                    .replace('B', order[1]);
                text.replace('C', order[2]).replace('K', &random.usize(..2).to_string())
            };
            let whole: Vec<_> = (0..9).map(statement).collect();
            let mut shorter = whole.clone();
            shorter.remove(random.usize(..9));
            let [a, b] = [whole, shorter]
                .map(|body| program(&(body.concat() + "sx q; c[0] = measure q[0]; c[2] = measure q[1];")));
            let scope = Scope::new(level, Some(inputs), observe).unwrap();
            let options = Options { scope: &scope, ..at(level) };
            let is_alike = a.split(&options).readout == b.split(&options).readout;
            let Some(bounds) = on_pair(run, [&a, &b], options).filter(|_| is_alike) else { continue };
            let [low, high] = true_bounds(&a, &b, &options);
            assert!(bounds.low <= high + 1e-7 && low - 1e-7 <= bounds.high, "{seed}: {low}, {bounds:?}");
            proved[0] += usize::from(bounds.high <= 1e-8);
            proved[1] += usize::from(bounds.low > 1e-8);
        }
        assert!(proved.iter().all(|count| *count > 80), "{proved:?}");
    }

    #[test]
    fn every_rounded_angle_is_paid_for() {
        let drift =
            |times: usize| program(&"h q[0]; rz(pi/2 + 9e-13) q[0]; rz(-pi/2) q[0]; h q[0];".repeat(times));
        let bounds = on_pair(run, [&program(""), &drift(100)], at(Level::Unitary)).unwrap();
        assert!((4.5e-11..1e-10).contains(&bounds.high), "{bounds:?}");
    }
}

//! Methods that serve a whole [`Family`], by doing the work once for the original. Each takes the members that are
//! still open, and its cost is the work for one of them.

mod accounts;
pub mod alone;
pub mod amplitudes;
pub mod branches;
pub mod classes;
pub mod idle_wires;
mod member;
pub mod mps;
pub mod operators;
pub mod peeling;
pub mod probes;
pub mod reduced;
mod sampling;
pub mod states;
pub mod tables;
mod verdicts;

pub use accounts::Accounts;
pub use member::{Member, Room};
pub use verdicts::{Family, Schedules};

/// Up to this width, every mutant is simulated whole where that gives its distance or its class.
const WHOLE_QUBITS: usize = 14;

#[cfg(test)]
pub mod tests {
    use super::*;
    use crate::circuit::tests::random_gates;
    use crate::circuit::{Circuit, Gate, GateOp, Op};
    use crate::decide::reduce::{Make, bases, deferral, inputs};
    use crate::decide::testing::*;
    use crate::decide::{Bounds, Pair, SCHEDULES};
    use crate::mutants::SplitMutant;
    use crate::question::Question;
    use crate::{Level, Options, Verdict};

    /// An original, and mutants that each add a rotation: first in two spellings, and then by other angles.
    fn family(seed: u64) -> (Circuit, Vec<Circuit>) {
        let mut random = fastrand::Rng::with_seed(seed);
        let generic = (0..QUBITS as u16).map(|qubit| GateOp::new(Gate::U, &[qubit], &[1.1, 0.6, 0.4]));
        let gates: Vec<_> = generic.chain(random_gates(&mut random, QUBITS, 10)).collect();
        let original = measured(&gates, QUBITS as u16);
        let (at, qubit) = (random.usize(QUBITS..gates.len()), random.u16(..3));
        let added =
            [(Gate::U, 0.5), (Gate::Ry, 0.5), (Gate::Ry, 0.50001), (Gate::Ry, 1e-5), (Gate::Ry, 1e-9)];
        let mutants = added.map(|(gate, angle)| {
            let mut mutant = original.clone();
            mutant.ops.insert(at, Op::Gate(GateOp::new(gate, &[qubit], &[angle])));
            mutant
        });
        (original, mutants.into())
    }

    /// What one method leaves, with every mutant in a hash group of its own.
    pub fn run_on(
        method: impl Fn(&mut Family),
        options: Options,
        original: &Circuit,
        mutants: &[Circuit],
    ) -> (Vec<Option<Bounds>>, Vec<[usize; 2]>) {
        let original = original.split(&options);
        let read = |k: usize| Some(SplitMutant::between(&original, &mutants[k].split(&options)));
        let member = |group| Member {
            group,
            mutant: None,
            ..Member::new(&original, read(group).unwrap(), None, &Room::new(0.0))
        };
        let members: Vec<_> = (0..mutants.len()).map(member).collect();
        let subject = Pair::of_family(&original, original.qubits, Question::new(&options, original.qubits));
        let accounts = Accounts::new(vec![1e9; members.len()], meter().bytes);
        let mut family = Family::new(&subject, &members, &read, accounts, SCHEDULES);
        method(&mut family);
        let close = family.links.iter().filter(|(.., bound)| *bound <= options.tolerance);
        let links = close.map(|&(a, b, _)| [a.min(b), a.max(b)]).collect();
        (family.bounds.into_iter().map(Result::ok).collect(), links)
    }

    fn decides(method: fn(&mut Family), level: Level, proves: &[Verdict], links: &[[usize; 2]]) {
        for (original, mutants) in (0..12).map(family) {
            let (bounds, found) = run_on(method, at(level), &original, &mutants);
            for (mutant, bounds) in mutants.iter().zip(bounds) {
                let truth = true_distance(&original, mutant, level);
                let right = Some(right_verdict(truth)).filter(|right| proves.contains(right));
                assert_eq!(verdict_within(bounds, truth), right.unwrap_or(Verdict::Unknown));
            }
            // Mutants that are equivalent to the original need no links.
            let is_apart = right_verdict(true_distance(&original, &mutants[0], level)) == Verdict::Distinct;
            assert_eq!(found, if is_apart { links } else { &[] });
        }
    }

    /// Holds a method to families of one near miss.
    fn shared_holds(method: impl Fn(&mut Family), kind: Kind, questions: &[Asked], proves: &[Verdict]) {
        let on_one = |[a, b]: [&Circuit; 2], options: Options| {
            run_on(&method, options, a, std::slice::from_ref(b)).0[0]
        };
        assert!(holds(on_one, kind, questions, proves) >= 0.9);
    }

    fn reduced_by(make: Make, cases: usize) -> impl Fn(&mut Family) {
        move |family| (0..cases).for_each(|case| reduced::run(family, make, case))
    }

    #[test]
    fn branches_answer_every_question() {
        shared_holds(branches::run, Kind::Dynamic, &questions(ALL_INPUTS), BOTH);
    }

    #[test]
    fn simpler_families_prove_differences() {
        let distinct = &[Verdict::Distinct];
        shared_holds(
            reduced_by(inputs::make, inputs::CASES),
            Kind::Static,
            &questions(&["basis", "any:0,2"]),
            distinct,
        );
        shared_holds(
            reduced_by(bases::make, 2),
            Kind::Dynamic,
            &[(Level::State, "zero", None), (Level::State, "zero", Some("1"))],
            distinct,
        );
        shared_holds(
            reduced_by(deferral::make, 1),
            Kind::Dynamic,
            &[(Level::Outcome, "zero", None), (Level::Outcome, "zero", Some("1"))],
            BOTH,
        );
    }

    #[test]
    fn states_decide_and_link() {
        decides(states::by_vector, Level::State, BOTH, &[[0, 1]]);
        decides(states::by_mps, Level::State, BOTH, &[[0, 1]]);
    }

    #[test]
    fn operators_decide_and_link() {
        decides(operators::run, Level::Unitary, BOTH, &[[0, 1]]);
    }

    #[test]
    fn tables_decide_and_link() {
        decides(tables::run, Level::Outcome, BOTH, &[[0, 1]]);
    }

    #[test]
    fn matrix_product_states_decide() {
        decides(|family| mps::decide(family, family.open()), Level::Outcome, BOTH, &[]);
    }

    #[test]
    fn probes_prove_differences_and_nothing_else() {
        decides(probes::run, Level::Outcome, &[Verdict::Distinct], &[]);
    }

    #[test]
    fn amplitudes_prove_differences_and_nothing_else() {
        for level in [Level::State, Level::Outcome] {
            decides(amplitudes::run, level, &[Verdict::Distinct], &[]);
        }
    }

    #[test]
    fn amplitudes_show_a_change_that_spares_the_likely_outcomes() {
        let tilts = Vec::from_iter((0..QUBITS as u16).map(|qubit| GateOp::new(Gate::Ry, &[qubit], &[0.01])));
        let with = |gate| measured(&[&tilts[..], &[GateOp::new(gate, &[0, 1], &[])]].concat(), QUBITS as u16);
        let (original, mutants) =
            (measured(&tilts, QUBITS as u16), [Gate::Cx, Gate::Cz, Gate::Swap].map(with));
        let (bounds, _) = run_on(amplitudes::run, at(Level::Outcome), &original, &mutants);
        let said = mutants
            .iter()
            .zip(bounds)
            .map(|(mutant, bounds)| verdict_within(bounds, true_distance(&original, mutant, Level::Outcome)));
        assert!(said.eq([Verdict::Distinct, Verdict::Unknown, Verdict::Unknown]));
    }

    #[test]
    fn classes_are_completed_whatever_has_decided_the_members() {
        let afterwards = |family: &mut Family| {
            alone::run(family);
            classes::complete(family);
        };
        for level in [Level::Unitary, Level::State, Level::Outcome] {
            decides(afterwards, level, BOTH, &[[0, 1]]);
        }
    }

    #[test]
    fn the_last_resort_decides_at_every_level() {
        for level in [Level::Unitary, Level::State, Level::Outcome] {
            decides(alone::run, level, BOTH, &[]);
        }
    }
}

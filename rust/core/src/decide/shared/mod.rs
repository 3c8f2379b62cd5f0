//! The checkers that serve a whole [`Family`](super::family::Family), by doing the work once for the original.

pub mod chains;
pub mod derived;
pub mod experiments;
pub mod one_by_one;
pub mod operators;
pub mod probes;
pub mod recovery;
pub mod states;
pub mod tables;

/// Up to this width, every mutant is simulated whole at `outcome`, and fingerprints are taken at `unitary`.
pub const WHOLE_QUBITS: usize = 14;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::circuit::tests::random_gates;
    use crate::circuit::{Circuit, Gate, GateOp, Op};
    use crate::decide::checkers::density::*;
    use crate::decide::checkers::harness::*;
    use crate::decide::problem::Context;
    use crate::decide::{Bounds, Family, Member};
    use crate::mutants::SplitMutant;
    use crate::{Level, Verdict};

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

    /// What one checker leaves, with every mutant in a hash group of its own and read again whenever it is needed.
    fn run(
        check: fn(&mut Family),
        level: Level,
        original: &Circuit,
        mutants: &[Circuit],
    ) -> (Vec<Option<Bounds>>, Vec<[usize; 2]>) {
        let context = context(level);
        let original = original.split(&context.options);
        let read = |k: usize| Some(SplitMutant::between(&original, &mutants[k].split(&context.options)));
        let members: Vec<_> = (0..mutants.len())
            .map(|k| Member::new(&original, read(k).unwrap(), None, false).in_group(k))
            .collect();
        let mut family = Family::new(context, &original, &members, &read);
        check(&mut family);
        let close = family.links.iter().filter(|(.., bound)| *bound <= context.options.tolerance);
        let links = close.map(|&(a, b, _)| [a.min(b), a.max(b)]).collect();
        (family.bounds.into_iter().map(Result::ok).collect(), links)
    }

    fn decides(check: fn(&mut Family), level: Level, proves: &[Verdict], links: &[[usize; 2]]) {
        for (original, mutants) in (0..12).map(family) {
            let (bounds, found) = run(check, level, &original, &mutants);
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

    /// Holds a checker to families of one near miss.
    fn shared_holds(check: fn(&mut Family), kind: Kind, questions: &[Question], proves: &[Verdict]) {
        let method = |circuits: [&Circuit; 2], context: Context| {
            let [original, mutant] = circuits.map(|circuit| circuit.split(&context.options));
            let members = [Member::new(&original, SplitMutant::between(&original, &mutant), None, true)];
            let mut family = Family::new(context, &original, &members, &|_| None);
            check(&mut family);
            family.bounds[0].ok()
        };
        assert!(holds(method, kind, questions, proves) >= 0.9);
    }

    #[test]
    fn experiments_answer_every_question() {
        shared_holds(experiments::check, Kind::Dynamic, &questions(ALL_INPUTS), BOTH);
    }

    #[test]
    fn simpler_families_prove_differences() {
        let distinct = &[Verdict::Distinct];
        shared_holds(derived::on_inputs, Kind::Static, &questions(&["basis", "any:0,2"]), distinct);
        shared_holds(
            derived::in_bases,
            Kind::Dynamic,
            &[(Level::State, "zero", None), (Level::State, "zero", Some("1"))],
            distinct,
        );
        shared_holds(
            derived::deferred,
            Kind::Dynamic,
            &[(Level::Outcome, "zero", None), (Level::Outcome, "zero", Some("1"))],
            BOTH,
        );
    }

    #[test]
    fn states_decide_and_link() {
        decides(states::check, Level::State, BOTH, &[[0, 1]]);
    }

    #[test]
    fn operators_decide_and_link() {
        decides(operators::check, Level::Unitary, BOTH, &[[0, 1]]);
    }

    #[test]
    fn tables_decide_and_link() {
        decides(tables::check, Level::Outcome, BOTH, &[[0, 1]]);
    }

    #[test]
    fn chains_decide_what_the_sweep_has_seen() {
        let after_a_sweep = |family: &mut Family| {
            family.window_seen.fill(true);
            chains::decide(family);
        };
        decides(after_a_sweep, Level::Outcome, BOTH, &[]);
    }

    #[test]
    fn probes_prove_differences_and_nothing_else() {
        decides(probes::check, Level::Outcome, &[Verdict::Distinct], &[]);
    }

    #[test]
    fn the_last_resort_decides_at_every_level() {
        for level in [Level::Unitary, Level::State, Level::Outcome] {
            decides(one_by_one::check, level, BOTH, &[]);
        }
    }
}

//! From a pair of circuits to the smaller problems that the other checkers take.

use crate::budget::Attempt;
use crate::decide::problem::{Answer, Context, Cut, Outcomes, Pair, Problem, Relation};
use crate::decide::window::Window;

/// Leaves only the stretch from the first edit to the last.
pub fn to_window<'a>(pair: &'a Pair, context: Context) -> Attempt<Answer<'a>> {
    let body = &pair.original.body;
    Ok(match Window::new(body, &pair.mutant.edits).filter(|_| pair.mutant.readout.is_none()) {
        Some(Window { at, operator }) => {
            let cut = Cut { prefix: &body[..at], window: operator };
            Answer::Reduced(Problem::Cut(cut), pair.window_relation(&context.options))
        }
        None => Answer::Pass,
    })
}

/// Leaves only what the measurements see.
pub fn to_outcomes<'a>(pair: &'a Pair, _: Context) -> Attempt<Answer<'a>> {
    Ok(Answer::Reduced(Problem::Outcomes(Outcomes::new(pair.circuits())), Relation::Equal))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Level;
    use crate::decide::checkers::harness::*;

    #[test]
    fn a_window_is_the_whole_distance_only_where_nothing_can_hide_it() {
        for (level, rest, expected) in [
            (Level::State, "", Relation::Equal),
            (Level::Unitary, "reset q[0];", Relation::AtMost),
            (Level::Outcome, "", Relation::AtMost),
        ] {
            let circuits = ["", "t q[1];"].map(|edit| circuit(2, &format!("h q; {edit} x q[0]; {rest}")));
            let [a, b] = circuits.each_ref().map(|circuit| circuit.split(&context(level).options));
            let pair = Pair::between(&a, &b);
            let Ok(Answer::Reduced(Problem::Cut(cut), relation)) = to_window(&pair, context(level)) else {
                panic!()
            };
            assert_eq!((cut.prefix.len(), &cut.window.qubits[..], relation), (2, &[1][..], expected));
        }
    }
}

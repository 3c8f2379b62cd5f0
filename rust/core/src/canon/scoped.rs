//! The form under chosen inputs or observed qubits.
//!
//! What a test can see is a group of Pauli *observables* at the end of the circuit: Z of each measured qubit, or X and
//! Z of each qubit whose state is compared. Their expectations determine the answer. Pulled back through the Clifford
//! operator, an observable has expectation zero on every input unless the qubits that it flips can be flipped by the
//! word or by the input. The others are *live*, and they form a subgroup. The form is the word and that subgroup.
//!
//! Without rotations, this is a tableau whose random outcomes have been eliminated, and it is complete.

use super::form::{Ending, Form, Observable};
use super::layers::{layered, trim_unobserved};
use crate::circuit::matrix::ZERO;
use crate::circuit::{GateOp, Op, Readout};
use crate::pauli::{
    BitSet, Echelon, Folded, Frame, Item, Pauli, Phased, X_BITS, flip_span, qubit_of, x_column,
};
use crate::question::{Level, Options, Start};

/// How often the trim is repeated. A Fourier transform gives up one qubit a round.
const TRIM_ROUNDS: usize = 64;

/// Drops the diagonal gates that meet nothing but basis states, since each input may have a phase of its own.
pub fn drop_input_phases(starts: &[Start], body: &mut Vec<&Op>) {
    let mut is_classical: Vec<_> = starts.iter().map(|start| *start != Start::Free).collect();
    body.retain(|op| {
        let on_basis_states = op.qubits().iter().all(|qubit| is_classical[usize::from(*qubit)]);
        let shape = op.as_gate().filter(|_| on_basis_states).map_or(Shape::Other, Shape::of);
        if shape == Shape::Other {
            op.qubits().iter().for_each(|qubit| is_classical[usize::from(*qubit)] = false);
        }
        shape != Shape::Diagonal
    });
}

#[derive(PartialEq)]
enum Shape {
    Diagonal,
    /// It takes each basis state to another, with some phase.
    Permutation,
    Other,
}

impl Shape {
    fn of(gate: &GateOp) -> Self {
        let matrix = gate.target_matrix();
        let size = matrix.rows();
        if matrix.entries().iter().filter(|entry| **entry != ZERO).count() > size {
            Self::Other
        } else if (0..size).all(|k| matrix[(k, k)] != ZERO) {
            Self::Diagonal
        } else {
            Self::Permutation
        }
    }
}

impl<P: Pauli> Form<P> {
    /// The form of a circuit that was folded forward.
    pub(super) fn scoped(folded: Folded<P>, readout: &Readout, starts: &[Start], options: &Options) -> Self {
        let Folded { mut items, frame, moved } = folded;
        let qubits = frame.rows.len();
        let (seen, generators) = generators(&frame, &items, readout, options);
        let free: Vec<_> = (0..qubits)
            .filter(|qubit| starts[*qubit] == Start::Free)
            .map(|qubit| P::single(x_column(qubit)))
            .collect();
        let span_of =
            |items: &[Item<P>]| flip_span(qubits, free.iter().chain(items.iter().flat_map(Item::axes)));

        let mut span = span_of(&items);
        let mut live = live_observables(&generators, &span);
        for _ in 0..TRIM_ROUNDS {
            if !trim_unobserved(qubits, &mut items, live.iter().map(|one| &one.image.pauli)) {
                break;
            }
            let rank = std::mem::replace(&mut span, span_of(&items)).rows().len();
            if span.rows().len() == rank {
                break;
            }
            live = live_observables(&generators, &span);
        }

        // Z is +1 on a clean qubit that nothing flips.
        let mut matters = vec![X_BITS; qubits.div_ceil(32).max(1)];
        span.rows().iter().flat_map(Pauli::blocks).for_each(|(index, word)| matters[index] |= word << 32);
        for qubit in (0..qubits).filter(|qubit| starts[*qubit] != Start::Clean) {
            matters[qubit / 32] |= 1 << (32 + qubit % 32);
        }
        let without_idle = |pauli: &P| pauli.masked(|index| matters[index]);
        items.iter_mut().for_each(|item| item.map_axes(without_idle));
        live.iter_mut().for_each(|one| one.image.pauli = without_idle(&one.image.pauli));

        let is_input_phase = |axis: &P| {
            axis.is_diagonal() && axis.columns().all(|column| starts[qubit_of(column)] != Start::Free)
        };
        let readout = if options.level == Level::Outcome { Readout::new() } else { readout.clone() };
        Self {
            items: layered(qubits, items, is_input_phase),
            ending: Ending::Observables { seen, live, readout },
            moved,
        }
    }
}

/// The bits or qubits that are looked at, and the generators of what they show, each numbered by its position.
fn generators<P: Pauli>(
    frame: &Frame<P>,
    items: &[Item<P>],
    readout: &Readout,
    options: &Options,
) -> (Vec<u32>, Vec<Phased<P>>) {
    if options.level == Level::Outcome {
        return readout.iter().map(|(bit, qubit)| (*bit, frame.z(*qubit).clone())).unzip();
    }
    let seen: Vec<u32> = match &options.scope.observe {
        Some(observed) => observed.iter().map(|qubit| u32::from(*qubit)).collect(),
        None => {
            // Idle qubits at the end are left out, so that padding changes nothing.
            let in_word = items.iter().flat_map(Item::axes).flat_map(Pauli::columns).map(qubit_of);
            let in_frame =
                (0..frame.rows.len()).filter(|qubit| frame.rows[*qubit] != Frame::untouched(*qubit));
            (0..in_word.chain(in_frame).max().map_or(0, |last| last as u32 + 1)).collect()
        }
    };
    let generators = seen.iter().flat_map(|qubit| frame.rows[*qubit as usize].clone()).collect();
    (seen, generators)
}

/// The products of `generators` whose flips lie in `span`, as a basis that depends only on that subgroup.
fn live_observables<P: Pauli>(generators: &[Phased<P>], span: &Echelon<P>) -> Vec<Observable<P>> {
    let (mut outside, mut live) = (Echelon::<(P, BitSet)>::default(), Echelon::<BitSet>::default());
    for (number, generator) in generators.iter().enumerate() {
        let mut flips = generator.pauli.flips();
        span.reduce(&mut flips);
        if let Some((_, factors)) = outside.insert((flips, BitSet::single(number))) {
            live.insert(factors);
        }
    }
    let with_image = |factors: BitSet| {
        let mut image = Phased::default();
        factors.columns().for_each(|number| image.multiply(&generators[number]));
        Observable { factors, image }
    };
    live.into_reduced().into_iter().map(with_image).collect()
}

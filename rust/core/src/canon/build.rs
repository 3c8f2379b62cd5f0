//! Builds the canonical form at each level.

use std::iter::repeat_n;

use super::form::{Ending, Form};
use super::grid::Grid;
use super::idle::drop_idle;
use super::layers::{layered, trim_unobserved};
use super::prefix_cache::Caching;
use super::relabel;
use super::scoped::drop_input_phases;
use crate::circuit::{Qubit, Readout, Tidy, tidy};
use crate::interrupt;
use crate::mutants::Edited;
use crate::options::{Level, Options, Start};
use crate::pauli::{
    Echelon, ErrorBudget, Folded, Frame, Item, Parities, Pauli, Phased, Step, X_BITS, flip_span,
};

/// How often the `outcome` trim is repeated. Each round can free more, but few circuits need a third.
const TRIM_ROUNDS: usize = 8;

impl<P: Pauli> Form<P> {
    /// The form of a circuit. It stands within a quarter of the hash radius of the circuit, at the options' level.
    pub fn new(circuit: Edited, options: &Options, caching: Caching<P>) -> Self {
        // Wide enough for the last digits of a computed angle, and too narrow to catch an angle that was meant.
        let noise = (options.tolerance / 65_536.0).max(4e-15);
        let budget = ErrorBudget::new(noise, options.hash_radius() / 8.0);
        // Dropping idle gates has a budget of its own, as large as that of folding.
        let mut idle_budget = budget;
        let (qubits, readout) = (circuit.qubits, circuit.readout);
        let written = circuit.body();
        let Tidy { rewritten, wires } = tidy(qubits, &written);
        let mut body = rewritten.as_ref().map_or(written, |ops| ops.iter().collect());
        let mut generators = Vec::new();
        let mut form = match options.level {
            _ if options.is_scoped() => {
                let starts = options.inputs(qubits).starts(qubits);
                drop_input_phases(&starts, &mut body);
                let steps =
                    drop_idle(starts.iter().map(|start| *start == Start::Clean), &body, &mut idle_budget);
                Self::scoped(
                    fold_forward(steps.into_iter(), &wires, budget, caching),
                    readout,
                    &starts,
                    options,
                )
            }
            Level::Unitary => {
                Self::unitary(fold_forward(body.into_iter().map(Step::Op), &wires, budget, caching), readout)
            }
            Level::State => {
                let steps = drop_idle(repeat_n(true, qubits), &body, &mut idle_budget);
                let Folded { items, frame, moved } = fold_backward(&steps, &wires, budget, caching);
                generators = frame.rows.into_iter().map(|[_, z]| z).collect();
                Self::state(items, &generators, readout, moved)
            }
            Level::Outcome => {
                let steps = drop_idle(repeat_n(true, qubits), &body, &mut idle_budget);
                Self::outcome(fold_forward(steps.into_iter(), &wires, budget, caching), readout)
            }
        };
        form.moved += idle_budget.spent;
        if options.renames_qubits() && !options.is_scoped() {
            let names =
                relabel::canonical_names(qubits, &form, &generators, Grid::new(form.items.len(), options));
            form.rename(&names);
        }
        form.items.sort_unstable();
        form
    }

    fn unitary(Folded { items, frame, moved }: Folded<P>, readout: &Readout) -> Self {
        let items = layered(frame.rows.len(), items, |_| false);
        let rows =
            frame.rows.into_iter().enumerate().filter(|(qubit, rows)| *rows != Frame::untouched(*qubit));
        Self { items, ending: Ending::Clifford(rows.collect(), readout.clone()), moved }
    }

    fn state(items: Vec<Item<P>>, generators: &[Phased<P>], readout: &Readout, moved: f64) -> Self {
        let group: Echelon<_> = generators.iter().cloned().collect();
        let items = layered(generators.len(), items, |axis| {
            let mut rest = Phased::hermitian(axis.clone(), false);
            group.reduce(&mut rest);
            rest.pauli.is_identity()
        });
        let mut stabilisers = group.into_reduced();
        stabilisers
            .retain(|row| row.phase != 0 || !row.pauli.is_diagonal() || row.pauli.columns().count() > 1);
        Self { items, ending: Ending::Stabilisers(stabilisers, readout.clone()), moved }
    }

    fn outcome(Folded { mut items, frame, moved }: Folded<P>, readout: &Readout) -> Self {
        let qubits = frame.rows.len();
        let mut span = flip_span(qubits, items.iter().flat_map(Item::axes));
        let mut bits = Parities::new(&frame, readout, &span);
        for _ in 0..TRIM_ROUNDS {
            if !trim_unobserved(
                qubits,
                &mut items,
                bits.parities.iter().map(|parity| &parity.observable.pauli),
            ) {
                break;
            }
            let smaller = flip_span(qubits, items.iter().flat_map(Item::axes));
            if smaller.rows().len() == span.rows().len() {
                break;
            }
            span = smaller;
            bits = Parities::new(&frame, readout, &span);
        }
        // Z is +1 on a qubit that nothing flips.
        let mut flipped = vec![0; qubits.div_ceil(32)];
        span.rows().iter().flat_map(Pauli::blocks).for_each(|(index, word)| flipped[index] |= word);
        let without_idle =
            |pauli: &P| pauli.masked(|index| X_BITS | flipped.get(index).map_or(0, |word| word << 32));
        items.iter_mut().for_each(|item| item.map_axes(without_idle));
        bits.parities
            .iter_mut()
            .for_each(|parity| parity.observable.pauli = without_idle(&parity.observable.pauli));
        // A bit that is sure to read 0 is as good as never written, unless a node wrote it before.
        let written: foldhash::HashSet<_> = items.iter().flat_map(Item::bits).collect();
        bits.parities.retain(|parity| {
            parity.observable != Phased::default()
                || !parity.coins.is_identity()
                || written.contains(&parity.bit)
        });
        Self { items: layered(qubits, items, P::is_diagonal), ending: Ending::Bits(bits), moved }
    }

    fn rename(&mut self, names: &[usize]) {
        let rename = |row: &mut Phased<P>| row.pauli = row.pauli.renamed(names);
        for (_, item) in &mut self.items {
            interrupt::poll();
            item.map_axes(|axis| axis.renamed(names));
        }
        let readout = match &mut self.ending {
            Ending::Clifford(rows, readout) => {
                for (qubit, images) in rows.iter_mut() {
                    *qubit = names[*qubit];
                    images.iter_mut().for_each(rename);
                }
                rows.sort_unstable();
                readout
            }
            Ending::Stabilisers(rows, readout) => {
                rows.iter_mut().for_each(rename);
                *rows = rows.drain(..).collect::<Echelon<_>>().into_reduced();
                readout
            }
            Ending::Observables { .. } => unreachable!("a scope names its qubits"),
            Ending::Bits(bits) => {
                return bits.parities.iter_mut().for_each(|parity| rename(&mut parity.observable));
            }
        };
        readout.iter_mut().for_each(|(_, qubit)| *qubit = names[usize::from(*qubit)] as Qubit);
    }
}

/// The word on the input side, and the Clifford operator after it.
fn fold_forward<'a, P: Pauli>(
    steps: impl ExactSizeIterator<Item = Step<'a>> + Clone,
    wires: &[Qubit],
    budget: ErrorBudget,
    caching: Caching<P>,
) -> Folded<P> {
    let mut folded = caching.fold(Frame::identity(wires.len()), steps, false, budget);
    let rows = wires.iter().map(|wire| std::mem::take(&mut folded.frame.rows[usize::from(*wire)])).collect();
    Folded { frame: Frame { rows }, ..folded }
}

/// The word on the output side, and a frame whose Z rows stabilise the state that it acts on. Folding the inverse
/// circuit gives U† = C·R, so U|0⟩ = R†·C†|0⟩, and no trace is left of how C† makes its state.
fn fold_backward<P: Pauli>(
    steps: &[Step],
    wires: &[Qubit],
    budget: ErrorBudget,
    caching: Caching<P>,
) -> Folded<P> {
    let mut rows = vec![Default::default(); wires.len()];
    wires.iter().enumerate().for_each(|(qubit, wire)| rows[usize::from(*wire)] = Frame::untouched(qubit));
    let mut folded = caching.fold(Frame { rows }, steps.iter().rev().copied(), true, budget);
    folded.items.reverse();
    for item in &mut folded.items {
        if let Item::Rotation(rotation) = item {
            rotation.angle = -rotation.angle;
        }
    }
    folded
}

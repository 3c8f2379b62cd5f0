//! Builds the canonical form at each level.

use std::iter::repeat_n;

use super::form::{Ending, Form};
use super::grid::Grid;
use super::idle::drop_idle;
use super::layers::{layered, sorted, trim_unobserved};
use super::prefix_cache::{Caching, PrefixCache};
use super::relabel;
use super::scoped::drop_input_phases;
use super::splice::{Splice, Splicer};
use crate::circuit::{Qubit, Readout, Tidy, tidy};
use crate::interrupt;
use crate::mutants::Edited;
use crate::pauli::{Echelon, ErrorBudget, Folded, Frame, Item, Parities, Pauli, Phased, X_BITS, flip_span};
use crate::question::{Level, Options, Start};

/// How often the `outcome` trim is repeated. Each round can free more, but few circuits need a third.
const TRIM_ROUNDS: usize = 8;
/// How many generators an axis must commute with before elimination is asked whether it is a stabiliser.
const QUICK_TESTS: usize = 32;

/// What folding may spend on snapping noise away. Dropping idle gates may spend as much again.
pub fn error_budget(options: &Options) -> ErrorBudget {
    // Wide enough for the last digits of a computed angle, and too narrow to catch an angle that was meant.
    let noise = (options.tolerance / 65_536.0).max(4e-15);
    ErrorBudget::new(noise, options.hash_radius() / 8.0)
}

/// At `state` the inverse circuit is folded. That gives U† = C·R, so U|0⟩ = R†·C†|0⟩, with the word on the output side,
/// and no trace is left of how C† makes its state.
fn folds_backward(options: &Options) -> bool {
    options.level == Level::State && !options.is_scoped()
}

impl<P: Pauli> Form<P> {
    /// The form of a circuit. It stands within a quarter of the hash radius of the circuit, at the options' level.
    pub fn new(circuit: Edited, options: &Options, caching: Caching<P>) -> Self {
        let (qubits, budget, written) = (circuit.qubits, error_budget(options), circuit.body());
        let Tidy { rewritten, wires } = tidy(qubits, &written);
        let mut body = rewritten.as_ref().map_or(written, |ops| ops.iter().collect());
        let mut idle_budget = budget;
        let steps = if options.is_scoped() {
            let starts = options.inputs(qubits).starts(qubits);
            drop_input_phases(&starts, &mut body);
            drop_idle(starts.iter().map(|start| *start == Start::Clean), &body, &mut idle_budget)
        } else {
            drop_idle(repeat_n(options.level != Level::Unitary, qubits), &body, &mut idle_budget)
        };
        let folded = if folds_backward(options) {
            let mut rows = vec![Default::default(); qubits];
            wires
                .iter()
                .enumerate()
                .for_each(|(qubit, wire)| rows[usize::from(*wire)] = Frame::untouched(qubit));
            caching.fold(Frame { rows }, steps.iter().rev().copied(), true, budget)
        } else {
            caching.fold(Frame::identity(qubits), steps.iter().copied(), false, budget)
        };
        Self::of_folded(folded, &wires, idle_budget.spent, circuit.readout, options)
    }

    /// The same form, for a mutant whose steps are a splice of those that filled the `cache`.
    pub fn spliced(
        splice: &Splice,
        splicer: &Splicer,
        cache: &PrefixCache<P>,
        readout: &Readout,
        options: &Options,
    ) -> Option<Self> {
        let folded = cache.fold_spliced(splice, folds_backward(options))?;
        Some(Self::of_folded(folded, &splicer.wires, splicer.moved, readout, options))
    }

    fn of_folded(
        folded: Folded<P>,
        wires: &[Qubit],
        moved_by_idle: f64,
        readout: &Readout,
        options: &Options,
    ) -> Self {
        let (qubits, mut generators) = (wires.len(), Vec::new());
        let mut form = match options.level {
            _ if options.is_scoped() => Self::scoped(
                on_qubits(folded, wires),
                readout,
                &options.inputs(qubits).starts(qubits),
                options,
            ),
            Level::Unitary => Self::unitary(on_qubits(folded, wires), readout),
            Level::State => {
                generators = folded.frame.rows.into_iter().map(|[_, z]| z).collect();
                Self::state(inverse(folded.items), &generators, readout, folded.moved)
            }
            Level::Outcome => Self::outcome(on_qubits(folded, wires), readout),
        };
        form.moved += moved_by_idle;
        if options.renames_qubits() && !options.is_scoped() {
            let names =
                relabel::canonical_names(qubits, &form, &generators, Grid::new(form.items.len(), options));
            form.rename(&names);
        }
        form.items = sorted(form.items);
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
            if generators.iter().take(QUICK_TESTS).any(|generator| generator.pauli.anticommutes(axis)) {
                return false;
            }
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

/// A fold on wires, with the rows of its frame in the order of the qubits on which they end.
fn on_qubits<P: Pauli>(mut folded: Folded<P>, wires: &[Qubit]) -> Folded<P> {
    let rows = wires.iter().map(|wire| std::mem::take(&mut folded.frame.rows[usize::from(*wire)])).collect();
    Folded { frame: Frame { rows }, ..folded }
}

/// The word that undoes a word. A node or a formula stands for itself either way.
fn inverse<P: Pauli>(mut items: Vec<Item<P>>) -> Vec<Item<P>> {
    items.reverse();
    for item in &mut items {
        if let Item::Rotation(rotation) = item {
            rotation.angle = -rotation.angle;
        }
    }
    items
}

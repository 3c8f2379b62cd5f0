//! Folds a circuit on a wide device as the narrow circuit that it is.
//!
//! No step of the form looks at an idle wire, and names matter only to the order of the word and to the pivots of the
//! stabilisers. So the form is built on the wires in use, and these two are put right once the true names are back.

use super::form::{Ending, Form};
use crate::circuit::{Op, Qubit, Split, wires_of};
use crate::mutants::{Edited, Edits};
use crate::pauli::{Echelon, Item, Narrow, Node, Phased, Rotation, Wide};
use crate::question::{Level, Options};

/// The wires that a wide circuit acts on or measures, in rising order, where they fit a narrow Pauli.
pub struct WiresInUse(Vec<Qubit>);

impl WiresInUse {
    /// A scope names its qubits, and the search for a renaming of a state starts from its stabilisers as they are.
    pub fn of(circuit: Edited, options: &Options) -> Option<Self> {
        let is_plain = !options.is_scoped() && (options.level == Level::Outcome || !options.renames_qubits());
        (circuit.qubits > Narrow::QUBITS && is_plain).then_some(())?;
        let wires = wires_of(
            circuit.body().into_iter().map(Op::qubits),
            circuit.readout.iter().map(|(_, wire)| *wire),
        );
        (wires.len() <= Narrow::QUBITS).then_some(Self(wires))
    }

    fn place(&self, wire: Qubit) -> Option<Qubit> {
        self.0.binary_search(&wire).ok().map(|place| place as Qubit)
    }

    /// The circuit that these are the wires of, with each named by its position.
    pub fn circuit(&self, circuit: Edited) -> Split<'static> {
        let place = |wire| self.place(wire).expect("it is in use");
        let readout = circuit.readout.iter().map(|(bit, wire)| (*bit, place(*wire))).collect();
        Split::of(self.0.len(), circuit.body().into_iter().map(|op| op.renamed(&place)).collect(), readout)
    }

    /// The same for edits, if they need no other wire.
    pub fn edits(&self, edits: &Edits) -> Option<Edits> {
        let mut wires = edits.list().iter().flat_map(|edit| &edit.added).flat_map(Op::qubits);
        wires
            .all(|wire| self.place(*wire).is_some())
            .then(|| edits.renamed(&|wire| self.place(wire).unwrap_or(wire)))
    }

    /// A form at `unitary` or `state`, under the true names.
    pub fn spread(&self, Form { items, ending, moved }: Form<Narrow>) -> Form<Wide> {
        let wide = |pauli: &Narrow| Wide::spread(pauli, &self.0);
        let phased = |row: &Phased<Narrow>| Phased { pauli: wide(&row.pauli), phase: row.phase };
        let item = |item: Item<Narrow>| match item {
            Item::Rotation(Rotation { axis, angle }) => Item::Rotation(Rotation { axis: wide(&axis), angle }),
            Item::Symbolic(rotation) => Item::Symbolic(Box::new((wide(&rotation.0), rotation.1))),
            Item::Node(node) => Item::Node(Box::new(Node {
                wires: node.wires.iter().map(phased).collect(),
                label: node.label,
                bits: node.bits,
            })),
        };
        let mut items: Vec<_> = items.into_iter().map(|(layer, own)| (layer, item(own))).collect();
        items.chunk_by_mut(|a, b| a.0 == b.0).for_each(<[_]>::sort_unstable);
        let named = |readout: Vec<(_, Qubit)>| {
            readout.into_iter().map(|(bit, place)| (bit, self.0[usize::from(place)])).collect()
        };
        let ending = match ending {
            Ending::Clifford(rows, readout) => {
                let rows =
                    rows.iter().map(|(place, images)| (self.0[*place].into(), images.each_ref().map(phased)));
                Ending::Clifford(rows.collect(), named(readout))
            }
            Ending::Stabilisers(rows, readout) => Ending::Stabilisers(
                rows.iter().map(phased).collect::<Echelon<_>>().into_reduced(),
                named(readout),
            ),
            Ending::Bits(_) | Ending::Observables { .. } => {
                unreachable!("outcomes rename the qubits, and a scope is not narrowed")
            }
        };
        Form { items, ending, moved }
    }
}

#[cfg(test)]
mod tests {
    use crate::canon::{Canonical, Hasher};
    use crate::circuit::tests::random_gates;
    use crate::circuit::{Circuit, Op};
    use crate::mutants::SplitMutant;
    use crate::{Level, Options};

    #[test]
    fn the_hash_is_that_of_the_plain_path() {
        for seed in 0..300 {
            let mut random = fastrand::Rng::with_seed(seed);
            let wires = random.choose_multiple(0..156, 7);
            let mut ops: Vec<_> = random_gates(&mut random, 6, 14).into_iter().map(Op::Gate).collect();
            ops.splice(7..7, [Op::Measure(1, 5), Op::Reset(2)].into_iter().filter(|_| seed % 5 == 0));
            ops.extend((0..random.u16(..5)).map(|qubit| Op::Measure(qubit, qubit.into())));
            let on_device = |ops: &[Op]| {
                let ops = ops.iter().map(|op| op.renamed(&|qubit| wires[usize::from(qubit)])).collect();
                Circuit { qubits: 156, bits: 6, ops, ..Circuit::default() }
            };
            let original = on_device(&ops);
            ops.insert(random.usize(..14), Op::Gate(random_gates(&mut random, 7, 1)[0]));
            for level in [Level::Unitary, Level::State, Level::Outcome] {
                let (options, mutant) = (Options { level, ..Options::default() }, on_device(&ops));
                let plain = |circuit| Some(Canonical::new(circuit, &options).unwrap().hash());
                let split = original.split(&options);
                let hasher = Hasher::new(Some((&split, original.scheme)), options);
                let digest = hasher
                    .digest(SplitMutant::between(&split, &mutant.split(&options)).of(&split), mutant.scheme);
                assert_eq!(
                    (hasher.original(), Some(digest.hash)),
                    (plain(&original), plain(&mutant)),
                    "{seed} {level:?}"
                );
            }
        }
    }
}

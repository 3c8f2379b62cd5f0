//! The canonical bytes. Angles are rounded here, once. Numbers are little-endian and every list has its length
//! before it, so no two forms share an encoding.

use super::form::{Ending, Form};
use super::grid::Grid;
use crate::circuit::{Readout, Scheme};
use crate::pauli::{Item, Pauli, Phased};
use crate::question::{Options, Scope, Word};

struct Writer(Vec<u8>);

impl Writer {
    #[inline]
    fn number(&mut self, number: usize) {
        self.0.extend_from_slice(&(number as u32).to_le_bytes());
    }

    fn text(&mut self, text: &str) {
        self.number(text.len());
        self.0.extend_from_slice(text.as_bytes());
    }

    #[inline]
    fn list<T>(&mut self, entries: &[T], mut write: impl FnMut(&mut Self, &T)) {
        self.number(entries.len());
        entries.iter().for_each(|entry| write(self, entry));
    }

    #[inline]
    fn pauli(&mut self, pauli: &impl Pauli) {
        self.0.extend_from_slice(&(pauli.blocks().count() as u16).to_le_bytes());
        for (index, word) in pauli.blocks() {
            // The index in two bytes, and then the word.
            self.0.extend_from_slice(&(u128::from(word) << 16 | index as u128).to_le_bytes()[..10]);
        }
    }

    #[inline]
    fn phased<P: Pauli>(&mut self, row: &Phased<P>) {
        self.0.push(row.phase);
        self.pauli(&row.pauli);
    }

    fn readout(&mut self, readout: &Readout) {
        self.list(readout, |writer, (bit, qubit)| {
            [*bit as usize, usize::from(*qubit)].into_iter().for_each(|n| writer.number(n))
        });
    }
}

/// The bytes of a form, and of the options that give it its meaning.
pub fn encode<P: Pauli>(form: &Form<P>, scheme: Scheme, options: &Options) -> Vec<u8> {
    let mut writer = Writer(Vec::with_capacity(1024 + 24 * form.items.len()));
    let relabel = if options.renames_qubits() { "relabel" } else { "" };
    if options.scope != Scope::USUAL {
        writer.text(&options.scope.to_string());
    }
    [scheme.into(), options.level.name(), options.measurements.name(), relabel]
        .into_iter()
        .for_each(|word| writer.text(word));
    writer.0.extend_from_slice(&options.tolerance.to_le_bytes());
    let grid = Grid::new(form.items.len(), options);
    writer.list(&form.items, |writer, (_, item)| match item {
        Item::Rotation(rotation) => {
            writer.0.push(b'R');
            writer.pauli(&rotation.axis);
            writer.0.extend_from_slice(&grid.bin(rotation.angle).to_le_bytes());
        }
        Item::Symbolic(rotation) => {
            writer.0.push(b'S');
            writer.pauli(&rotation.0);
            writer.text(&rotation.1);
        }
        Item::Node(node) => {
            writer.0.push(b'N');
            writer.text(&node.label);
            writer.list(&node.wires, Writer::phased);
        }
    });
    match &form.ending {
        Ending::Clifford(rows, readout) => {
            writer.list(rows, |writer, (qubit, images)| {
                writer.number(*qubit);
                images.iter().for_each(|image| writer.phased(image));
            });
            writer.readout(readout);
        }
        Ending::Stabilisers(rows, readout) => {
            writer.list(rows, Writer::phased);
            writer.readout(readout);
        }
        Ending::Observables { seen, live, readout } => {
            writer.list(seen, |writer, number| writer.number(*number as usize));
            writer.list(live, |writer, observable| {
                writer.pauli(&observable.factors);
                writer.phased(&observable.image);
            });
            writer.readout(readout);
        }
        Ending::Bits(bits) => {
            writer.list(&bits.coins, |writer, bit| writer.number(*bit as usize));
            writer.list(&bits.parities, |writer, parity| {
                writer.number(parity.bit as usize);
                writer.pauli(&parity.coins);
                writer.phased(&parity.observable);
            });
        }
    }
    writer.0
}

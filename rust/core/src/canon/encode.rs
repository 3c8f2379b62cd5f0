//! The canonical bytes. Angles are rounded here, once. Numbers are little-endian and every list has its length
//! before it, so no two forms share an encoding.

use super::form::{Ending, Form};
use super::word::Item;
use crate::circuit::{Angle, Readout};
use crate::options::Options;
use crate::pauli::{Pauli, Phased};

/// Cells of equal width, a power of two, into which angles are rounded.
#[derive(Clone, Copy)]
pub struct Grid {
    shift: u32,
}

impl Grid {
    /// Two words of `length` items that agree cell by cell are within length · width / 2 of each other, and that
    /// is held to half of the hash radius.
    pub fn new(length: usize, options: &Options) -> Self {
        let widest = Angle::from_radians(options.hash_radius() / length.max(1) as f64);
        Self { shift: widest.units().max(1).ilog2() }
    }

    /// Boundaries lie a third of a cell off the dyadic multiples of π, where the common angles are.
    pub fn cell(self, angle: Angle) -> i64 {
        (angle.units() + (1 << self.shift) / 3) >> self.shift
    }

    /// An angle within a cell.
    pub fn rounded(self, angle: Angle) -> Angle {
        Angle::from_units(self.cell(angle) << self.shift)
    }
}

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
            self.0.extend_from_slice(&(index as u16).to_le_bytes());
            self.0.extend_from_slice(&word.to_le_bytes());
        }
    }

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
pub fn encode<P: Pauli>(form: &Form<P>, options: &Options) -> Vec<u8> {
    let mut writer = Writer(Vec::with_capacity(1024 + 24 * form.items.len()));
    let relabel = if options.renames_qubits() { "relabel" } else { "" };
    [super::SCHEME, options.level.name(), options.measurements.name(), relabel]
        .into_iter()
        .for_each(|word| writer.text(word));
    writer.0.extend_from_slice(&options.tolerance.to_le_bytes());
    let grid = Grid::new(form.items.len(), options);
    writer.list(&form.items, |writer, (_, item)| match item {
        Item::Rotation(rotation) => {
            writer.0.push(b'R');
            writer.pauli(&rotation.axis);
            writer.0.extend_from_slice(&grid.cell(rotation.angle).to_le_bytes());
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

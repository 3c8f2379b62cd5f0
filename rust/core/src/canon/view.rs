//! The canonical form for people: as text, and as the nodes and edges of its DAG.

use super::encode::encode;
use super::form::{Ending, Form};
use super::grid::Grid;
use super::hash::Hash;
use super::prefix_cache::Caching;
use crate::circuit::{Circuit, Scheme};
use crate::interrupt;
use crate::mutants::Edited;
use crate::options::Options;
use crate::pauli::{Item, Pauli, Phased, Wide};

/// A circuit's canonical form, open to inspection.
pub struct Canonical {
    form: Form<Wide>,
    scheme: Scheme,
    options: Options,
}

/// One node of the DAG.
pub struct Vertex {
    /// The length of the longest path that leads to it.
    pub layer: u32,
    /// What it is, unless it is a rotation.
    pub label: Option<String>,
    /// A rotation's axis, or what X and Z of each of an operation's qubits have become.
    pub paulis: Vec<String>,
    /// A rotation's angle in radians, rounded as for the hash.
    pub angle: Option<f64>,
}

impl Canonical {
    /// The form of `circuit`.
    pub fn new(circuit: &Circuit, options: &Options) -> Self {
        Self {
            form: Form::new(Edited::unchanged(&circuit.split(options)), options, Caching::Off),
            scheme: circuit.scheme,
            options: *options,
        }
    }

    /// The canonical bytes.
    pub fn bytes(&self) -> Vec<u8> {
        encode(&self.form, self.scheme, &self.options)
    }

    /// XXH3-128 of the canonical bytes.
    pub fn hash(&self) -> Hash {
        Hash::of(self.scheme, &self.bytes())
    }

    /// The nodes, in canonical order.
    pub fn vertices(&self) -> Vec<Vertex> {
        let grid = Grid::new(self.form.items.len(), &self.options);
        let vertex = |(layer, item): &(u32, Item<Wide>)| {
            let (label, paulis, angle) = match item {
                Item::Rotation(rotation) => (
                    None,
                    vec![format!("+{}", rotation.axis.spelled())],
                    Some(grid.rounded(rotation.angle).radians()),
                ),
                Item::Node(node) => {
                    (Some(node.label.clone()), node.wires.iter().map(Phased::spelled).collect(), None)
                }
            };
            Vertex { layer: layer - 1, label, paulis, angle }
        };
        self.form.items.iter().map(vertex).collect()
    }

    /// Each pair of nodes that anticommute or share a bit, earlier one first. This takes quadratic time.
    pub fn edges(&self) -> Vec<(usize, usize)> {
        let items = &self.form.items;
        let depend = |&(earlier, later): &(usize, usize)| {
            let (a, b) = (&items[earlier].1, &items[later].1);
            a.axes().any(|a| b.axes().any(|b| a.anticommutes(b)))
                || a.bits().iter().any(|bit| b.bits().contains(bit))
        };
        (0..items.len())
            .inspect(|_| interrupt::poll())
            .flat_map(|later| (0..later).map(move |earlier| (earlier, later)))
            .filter(depend)
            .collect()
    }

    /// The form as lines of text, in the order in which things happen.
    pub fn text(&self) -> String {
        let mut lines = Vec::new();
        if let Ending::Stabilisers(rows, _) = &self.form.ending {
            lines.extend(rows.iter().map(|row| format!("stabiliser {}", row.spelled())));
        }
        lines.extend(self.vertices().into_iter().map(|vertex| {
            let what =
                vertex.label.or(vertex.angle.map(|angle| format!("rotate {angle:+.9}"))).unwrap_or_default();
            format!("layer {}: {what} {}", vertex.layer, vertex.paulis.join(", "))
        }));
        if let Ending::Clifford(rows, _) = &self.form.ending {
            lines.extend(
                rows.iter()
                    .map(|(q, [x, z])| format!("clifford X{q} <- {}, Z{q} <- {}", x.spelled(), z.spelled())),
            );
        }
        match &self.form.ending {
            Ending::Clifford(_, readout) | Ending::Stabilisers(_, readout) => {
                lines.extend(readout.iter().map(|(bit, qubit)| format!("c[{bit}] = measure q[{qubit}]")));
            }
            Ending::Bits(bits) => {
                lines.extend(bits.coins.iter().map(|bit| format!("c[{bit}] = fair coin")));
                lines.extend(bits.parities.iter().map(|parity| {
                    let coins: String = parity.coins.columns().map(|coin| format!(" ^ c[{coin}]")).collect();
                    format!("c[{}] = measure {}{coins}", parity.bit, parity.observable.spelled())
                }));
            }
        }
        lines.into_iter().map(|line| line + "\n").collect()
    }
}

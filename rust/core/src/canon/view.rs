//! The canonical form for people: as text, and as the nodes and edges of its DAG.

use super::encode::encode;
use super::form::{Ending, Form};
use super::grid::Grid;
use super::hash::Hash;
use super::prefix_cache::Caching;
use crate::circuit::{Circuit, Scheme};
use crate::error::Result;
use crate::interrupt;
use crate::mutants::Edited;
use crate::pauli::{Item, Pauli, Phased, Wide};
use crate::question::{Level, Options};

/// A circuit's canonical form, open to inspection.
pub struct Canonical {
    form: Form<Wide>,
    scheme: Scheme,
    level: Level,
    grid: Grid,
    bytes: Vec<u8>,
}

/// One node of the DAG.
pub struct Vertex {
    /// The length of the longest path that leads to it.
    pub layer: u32,
    /// What it is, unless it is a rotation by a known angle.
    pub label: Option<String>,
    /// A rotation's axis, or what X and Z of each of an operation's qubits have become.
    pub paulis: Vec<String>,
    /// A rotation's angle in radians, rounded as for the hash.
    pub angle: Option<f64>,
}

impl Canonical {
    /// The form of `circuit`. Fails if the inputs or the observed qubits do not fit it.
    pub fn new(circuit: &Circuit, options: &Options) -> Result<Self> {
        options.scope.check(circuit.qubits, circuit.qubits)?;
        let (options, scheme) = (&options.simplified(), circuit.scheme);
        let form = Form::new(Edited::unchanged(&circuit.split(options)), options, Caching::Off);
        let (grid, bytes) = (Grid::new(form.items.len(), options), encode(&form, scheme, options));
        Ok(Self { form, scheme, level: options.level, grid, bytes })
    }

    /// The canonical bytes.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// XXH3-128 of the canonical bytes.
    pub fn hash(&self) -> Hash {
        Hash::of(self.scheme, &self.bytes)
    }

    /// The nodes, in canonical order.
    pub fn vertices(&self) -> Vec<Vertex> {
        let vertex = |(layer, item): &(u32, Item<Wide>)| {
            let (label, paulis, angle) = match item {
                Item::Rotation(rotation) => (
                    None,
                    vec![format!("+{}", rotation.axis.spelled())],
                    Some(self.grid.rounded(rotation.angle).radians()),
                ),
                Item::Symbolic(rotation) => {
                    (Some(format!("rotate {}", rotation.1)), vec![format!("+{}", rotation.0.spelled())], None)
                }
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
        if let Ending::Observables { seen, live, .. } = &self.form.ending {
            let factor = |number: usize| match self.level {
                Level::Outcome => format!("c[{}]", seen[number]),
                _ => format!("{}{}", ["X", "Z"][number % 2], seen[number / 2]),
            };
            lines.extend(live.iter().map(|one| {
                let factors: Vec<_> = one.factors.columns().map(factor).collect();
                // X and Z of one qubit multiply to −iY, which the image has too.
                let phase = ["+", "+i", "-", "-i"]
                    [usize::from(one.image.phase.wrapping_sub(one.image.pauli.y_count()) & 3)];
                format!("observe {} <- {phase}{}", factors.join(" "), one.image.pauli.spelled())
            }));
        }
        match &self.form.ending {
            Ending::Clifford(_, readout)
            | Ending::Stabilisers(_, readout)
            | Ending::Observables { readout, .. } => {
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

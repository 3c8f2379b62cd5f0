//! Names the qubits of a form by its structure alone.
//!
//! The form is read as a hypergraph on the qubits. Colour refinement separates them; ties are broken by trying
//! each choice and keeping the smallest certificate, with choices that a known automorphism links tried once.
//! Any naming is sound, so when the search runs out of work it settles the remaining ties by position.

use smallvec::{SmallVec, smallvec};
use twox_hash::XxHash3_128;

use super::form::{Ending, Form};
use super::grid::Grid;
use crate::interrupt;
use crate::pauli::{Item, Pauli, Phased, column_count, x_column, z_column};
use crate::random::mix;

/// Letters that any search may visit, and passes over the whole form that it may make besides.
const FIRST_CREDIT: usize = 1 << 26;
const PASSES: usize = 24;
/// Ties that may be broken one within another, which bounds the stack.
const DEEPEST: usize = 512;

/// Paulis in a fixed order, with all else that is known of them in a colour.
struct Edge<P> {
    colour: u64,
    parts: SmallVec<[P; 1]>,
}

impl<P: Pauli> Edge<P> {
    fn signed<'a>(colour: u64, rows: impl IntoIterator<Item = &'a Phased<P>>) -> Self {
        let mut edge = Self { colour, parts: SmallVec::new() };
        for row in rows {
            edge.colour = mix(edge.colour).wrapping_add(row.phase.into());
            edge.parts.push(row.pauli.clone());
        }
        edge
    }

    fn weighted(&self) -> impl Iterator<Item = (u64, &P)> {
        std::iter::successors(Some(1), |weight| Some(mix(*weight) | 1)).zip(&self.parts)
    }

    #[inline]
    fn hash(&self, values: &[u64]) -> u64 {
        mix(self.weighted().fold(mix(self.colour), |hash, (weight, part)| {
            hash.wrapping_add(
                part.columns()
                    .fold(0, |sum: u64, column| sum.wrapping_add(values[column]))
                    .wrapping_mul(weight),
            )
        }))
    }
}

/// The new name of each qubit. Qubits that the form does not mention get none that matters.
///
/// A stabiliser group has no generators that are both canonical and independent of names, so the `generators`
/// that the circuit itself gave are consulted, but only for ties that all else leaves.
pub fn canonical_names<P: Pauli>(
    qubits: usize,
    form: &Form<P>,
    generators: &[Phased<P>],
    grid: Grid,
) -> Vec<usize> {
    let mut edges = edges(form, grid);
    let mut mentioned = vec![0; qubits.div_ceil(32).max(1)];
    let stabilisers = if let Ending::Stabilisers(rows, _) = &form.ending { &rows[..] } else { &[] };
    let (mut size, firm) = (0, edges.len());
    for pauli in edges.iter().flat_map(|edge| &edge.parts).chain(stabilisers.iter().map(|row| &row.pauli)) {
        for (index, word) in pauli.blocks() {
            mentioned[index] |= word | word.rotate_left(32);
            size += word.count_ones() as usize;
        }
    }
    let restrict =
        |row: &Phased<P>| Phased { pauli: row.pauli.masked(|index| mentioned[index]), phase: row.phase };
    edges.extend(
        generators
            .iter()
            .map(restrict)
            .filter(|row| !row.pauli.is_identity())
            .map(|row| Edge::signed(0, [&row])),
    );
    let active: Vec<_> = (0..qubits).filter(|qubit| mentioned[qubit / 32] >> (qubit % 32) & 1 == 1).collect();

    let pass = size + edges.len() + active.len();
    let columns = column_count(qubits);
    let mut search = Search {
        edges,
        active,
        columns,
        pass,
        credit: FIRST_CREDIT + PASSES * pass,
        leaves: Vec::new(),
        automorphisms: Vec::new(),
    };
    let mut ranks = vec![0; search.active.len()];
    if !search.refine(&mut ranks, firm) {
        search.explore(ranks, &mut Vec::new());
        ranks = search
            .leaves
            .iter()
            .min_by_key(|leaf| leaf.certificate)
            .expect("a search reaches a leaf")
            .ranks
            .clone();
    }
    let mut names = vec![0; qubits];
    search.active.iter().zip(ranks).for_each(|(qubit, rank)| names[*qubit] = rank);
    names
}

fn edges<P: Pauli>(form: &Form<P>, grid: Grid) -> Vec<Edge<P>> {
    let mut edges = Vec::with_capacity(form.items.len() + 32);
    edges.extend(form.items.iter().map(|(layer, item)| match item {
        Item::Rotation(rotation) => {
            let colour = mix(u64::from(*layer)).wrapping_add(grid.bin(rotation.angle) as u64);
            Edge { colour, parts: smallvec![rotation.axis.clone()] }
        }
        Item::Symbolic(rotation) => {
            let colour = XxHash3_128::oneshot(rotation.1.as_bytes()) as u64 ^ u64::from(*layer);
            Edge { colour, parts: smallvec![rotation.0.clone()] }
        }
        Item::Node(node) => {
            Edge::signed(XxHash3_128::oneshot(node.label.as_bytes()) as u64 ^ u64::from(*layer), &node.wires)
        }
    }));
    let at = |qubit: usize| Phased { pauli: P::single(z_column(qubit)), phase: 0 };
    let of_bit = |bit: u32| u64::from(bit) + 2;
    if let Ending::Clifford(_, readout) | Ending::Stabilisers(_, readout) = &form.ending {
        edges.extend(
            readout.iter().map(|(bit, qubit)| Edge::signed(of_bit(*bit), [&at(usize::from(*qubit))])),
        );
    }
    match &form.ending {
        Ending::Clifford(rows, _) => {
            edges.extend(rows.iter().map(|(qubit, [x, z])| Edge::signed(1, [&at(*qubit), x, z])))
        }
        Ending::Bits(bits) => edges.extend(
            bits.parities.iter().map(|parity| Edge::signed(of_bit(parity.bit), [&parity.observable])),
        ),
        Ending::Stabilisers(..) | Ending::Observables { .. } => {}
    }
    edges
}

struct Leaf {
    certificate: u64,
    ranks: Vec<usize>,
    path: Vec<usize>,
}

/// A vertex is a position in `active`. Its rank is the number of vertices known to come before it.
struct Search<P> {
    edges: Vec<Edge<P>>,
    active: Vec<usize>,
    columns: usize,
    pass: usize,
    credit: usize,
    /// The first leaf, and the best one since.
    leaves: Vec<Leaf>,
    automorphisms: Vec<Vec<usize>>,
}

impl<P: Pauli> Search<P> {
    /// A number for each column that depends only on its letter and its qubit's rank.
    fn values(&mut self, ranks: &[usize]) -> Vec<u64> {
        interrupt::poll();
        self.credit = self.credit.saturating_sub(self.pass);
        let mut values = vec![0; self.columns];
        for (qubit, rank) in self.active.iter().zip(ranks) {
            values[x_column(*qubit)] = mix(2 * *rank as u64);
            values[z_column(*qubit)] = mix(2 * *rank as u64 + 1);
        }
        values
    }

    fn certificate(&mut self, ranks: &[usize]) -> u64 {
        let values = self.values(ranks);
        self.edges.iter().fold(0, |sum, edge| sum.wrapping_add(edge.hash(&values)))
    }

    /// Splits ranks by the first `edges` edges until nothing changes, and says whether all then differ.
    fn refine(&mut self, ranks: &mut [usize], edges: usize) -> bool {
        let mut classes = 0;
        while self.credit > 0 && classes < ranks.len() {
            let values = self.values(ranks);
            let mut sums = vec![0u64; self.columns];
            for edge in &self.edges[..edges] {
                let hash = edge.hash(&values);
                for (weight, part) in edge.weighted() {
                    part.columns().for_each(|column| {
                        sums[column] = sums[column].wrapping_add(hash.wrapping_mul(weight))
                    });
                }
            }
            let key = |qubit: usize| mix(sums[x_column(qubit)]).wrapping_add(sums[z_column(qubit)]);
            let mut order: Vec<_> = self
                .active
                .iter()
                .enumerate()
                .map(|(vertex, qubit)| ((ranks[vertex], key(*qubit)), vertex))
                .collect();
            order.sort_unstable();
            let (before, mut rank) = (std::mem::take(&mut classes), 0);
            for class in order.chunk_by(|a, b| a.0 == b.0) {
                class.iter().for_each(|(_, vertex)| ranks[*vertex] = rank);
                (rank, classes) = (rank + class.len(), classes + 1);
            }
            if classes == before {
                break;
            }
        }
        classes == ranks.len()
    }

    /// Whether every permutation of `class` is an automorphism. A transposition and a cycle generate them all.
    fn is_symmetric(&mut self, class: &[usize]) -> bool {
        let identity: Vec<_> = (0..self.active.len()).collect();
        let certificate = self.certificate(&identity);
        [2, class.len()].into_iter().all(|length| {
            let mut moved = identity.clone();
            (0..length).for_each(|k| moved[class[k]] = class[(k + 1) % length]);
            self.certificate(&moved) == certificate
        })
    }

    /// Visits the leaves below a choice of vertices. Gives the depth to return to, if an automorphism shows
    /// that the rest of this subtree has been seen.
    fn explore(&mut self, mut ranks: Vec<usize>, path: &mut Vec<usize>) -> Option<usize> {
        let class = loop {
            if self.refine(&mut ranks, self.edges.len()) || self.credit == 0 || path.len() == DEEPEST {
                return self.leaf(&ranks, path);
            }
            let mut sorted = ranks.clone();
            sorted.sort_unstable();
            let tied = sorted.windows(2).find(|pair| pair[0] == pair[1]).expect("some rank is shared")[0];
            let class: Vec<_> = (0..ranks.len()).filter(|vertex| ranks[*vertex] == tied).collect();
            if !self.is_symmetric(&class) {
                break class;
            }
            class.iter().enumerate().for_each(|(k, vertex)| ranks[*vertex] += k);
        };
        let mut seen = vec![false; ranks.len()];
        for &chosen in &class {
            if seen[chosen] {
                continue;
            }
            let mut next = ranks.clone();
            class.iter().filter(|vertex| **vertex != chosen).for_each(|vertex| next[*vertex] += 1);
            path.push(chosen);
            let back_to = self.explore(next, path);
            path.pop();
            if self.credit == 0 || back_to.is_some_and(|depth| depth < path.len()) {
                return back_to;
            }
            seen[chosen] = true;
            self.close_under_automorphisms(&mut seen, &ranks);
        }
        None
    }

    fn close_under_automorphisms(&mut self, seen: &mut [bool], ranks: &[usize]) {
        self.credit = self.credit.saturating_sub(self.automorphisms.len() * ranks.len());
        let keeps_ranks =
            |map: &&Vec<usize>| map.iter().zip(ranks).all(|(image, rank)| ranks[*image] == *rank);
        let maps: Vec<_> = self.automorphisms.iter().filter(keeps_ranks).collect();
        let mut open: Vec<_> = (0..seen.len()).filter(|vertex| seen[*vertex]).collect();
        while let Some(vertex) = open.pop() {
            open.extend(
                maps.iter()
                    .map(|map| map[vertex])
                    .filter(|image| !std::mem::replace(&mut seen[*image], true)),
            );
        }
    }

    fn leaf(&mut self, tied: &[usize], path: &[usize]) -> Option<usize> {
        let mut order: Vec<_> = (0..tied.len()).collect();
        order.sort_by_key(|vertex| tied[*vertex]);
        let mut ranks = vec![0; tied.len()];
        order.iter().enumerate().for_each(|(rank, vertex)| ranks[*vertex] = rank);
        let certificate = self.certificate(&ranks);
        if let Some(twin) = self.leaves.iter().find(|leaf| leaf.certificate == certificate) {
            self.automorphisms.push(twin.ranks.iter().map(|rank| order[*rank]).collect());
            return Some(twin.path.iter().zip(path).take_while(|(a, b)| a == b).count());
        }
        if self.leaves.iter().all(|leaf| certificate < leaf.certificate) {
            self.leaves.truncate(1);
            self.leaves.push(Leaf { certificate, ranks, path: path.to_vec() });
        }
        None
    }
}

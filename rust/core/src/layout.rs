//! Reads a circuit as routed: where each qubit of its source starts in it, and where it ends.

use std::str::FromStr;

use crate::budget::{Attempt, Meter};
use crate::circuit::{Circuit, Op, Qubit, repeated, wires_of};
use crate::decide::are_parallel;
use crate::decide::reduce::compilations::Compilations;
use crate::error::{Code, Error, Result, counted};
use crate::peel::{Effort, End, Peeler, Unrouted, completed, inverted, matching_wires, swaps_to};
use crate::question::{Inputs, Scope, qubit_list};
use crate::sim::support;

/// For each qubit of a source, the wire of a routed circuit on which it starts, and the one on which it ends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Placement {
    /// Where each starts.
    pub initial: Vec<Qubit>,
    /// Where each ends.
    pub last: Vec<Qubit>,
}

/// What is known of a placement.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Layout {
    /// It is this one.
    Given(Placement),
    /// It is any that the measurements allow.
    Auto,
}

impl FromStr for Layout {
    type Err = Box<Error>;

    /// `auto`, or `INITIAL[:FINAL]`. Without a second list, each qubit ends where it starts.
    fn from_str(text: &str) -> Result<Self> {
        if text.trim().eq_ignore_ascii_case("auto") {
            return Ok(Self::Auto);
        }
        let (initial, last) = text.split_once(':').unwrap_or((text, text));
        let placement =
            Placement { initial: qubit_list(initial, "the layout")?, last: qubit_list(last, "the layout")? };
        if placement.initial.len() != placement.last.len() {
            return Err(refusal("has two lists of different lengths; give one wire for each qubit in both"));
        }
        let twice = |list: &[Qubit]| Some(list[repeated(list)?]);
        match twice(&placement.initial).or(twice(&placement.last)) {
            Some(wire) => Err(refusal(&format!("puts two qubits on wire {wire}; give each its own"))),
            None => Ok(Self::Given(placement)),
        }
    }
}

fn refusal(fault: &str) -> Box<Error> {
    Error::new(Code::Option, format!("the layout {fault}"))
}

impl Placement {
    /// Fails unless it places every qubit of `source` on a wire of `routed`.
    pub fn check(&self, circuits @ [source, routed]: [&Circuit; 2], scope: &Scope) -> Result<()> {
        if self.initial.len() < source.qubits {
            let (given, needed) = (counted(self.initial.len(), "qubit"), source.qubits);
            return Err(refusal(&format!("places {given} but A has {needed}; give a wire for each")));
        }
        let Some(wire) = self.missing_wire(circuits, scope) else { return Ok(()) };
        Err(refusal(&format!(
            "names wire {wire} but B has {}; count them from 0",
            counted(routed.qubits, "wire")
        )))
    }

    /// A wire that it relies on, and that `routed` lacks.
    ///
    /// A narrower circuit is padded with idle wires, and a qubit may lie on the one of its own number. Any other could
    /// hold what B never sees, so it is only for a qubit that is idle, stays there, and is not named as input or observed.
    pub fn missing_wire(&self, [source, routed]: [&Circuit; 2], scope: &Scope) -> Option<Qubit> {
        let inputs = match &scope.inputs {
            Inputs::Basis(Some(list)) | Inputs::Any(Some(list)) => &list[..],
            _ => &[],
        };
        let in_use = || {
            wires_of(source.ops.iter().map(Op::qubits), inputs.iter().copied().chain(scope.observed_qubits()))
        };
        (0..).zip(self.initial.iter().zip(&self.last)).find_map(|(qubit, (initial, last))| {
            let wire = *initial.max(last);
            let is_padding = || {
                initial == last
                    && usize::from(wire) < source.qubits
                    && (wire == qubit || !in_use().contains(&qubit))
            };
            (usize::from(wire) >= routed.qubits && !is_padding()).then_some(wire)
        })
    }

    /// The same for all the wires. Each spare one ends wherever the circuit's swaps have taken it.
    ///
    /// Also gives the spare ones that take part in more than swaps, whose ends may be other than they seem.
    pub(crate) fn with_spare_wires(&self, routed: &Circuit, negligible: f64) -> (Self, Vec<usize>) {
        let wires = routed.qubits.max(self.initial.len());
        let padded = |list: &[Qubit]| (0..wires).map(|qubit| list.get(qubit).copied()).collect::<Vec<_>>();
        if wires == self.initial.len() {
            return (self.clone(), Vec::new());
        }
        let initial = completed(&padded(&self.initial), &vec![0; wires]);
        let gates: Vec<_> = routed.ops.iter().filter_map(Op::as_gate).copied().collect();
        let (unrouted, _) = Unrouted::new(wires, &gates, negligible);
        let (end_of, busy) =
            (inverted(&unrouted.ends), support(unrouted.gates.iter().filter(|gate| gate.qubits().len() > 1)));
        let followed: Vec<_> = initial.iter().map(|wire| end_of[usize::from(*wire)]).collect();
        let unsure = (self.initial.len()..wires).filter(|spare| busy.contains(&initial[*spare])).collect();
        (Self { last: completed(&padded(&self.last), &followed), initial }, unsure)
    }

    /// The routed circuit on the qubits of its source. Each operation keeps its position, and swaps follow the last.
    pub fn undone(&self, routed: &Circuit, negligible: f64) -> Circuit {
        let (Self { initial, last }, _) = self.with_spare_wires(routed, negligible);
        let (names, homes) = (inverted(&initial), inverted(&last));
        let destinations: Vec<_> = initial.iter().map(|wire| homes[usize::from(*wire)]).collect();
        let renamed = routed.ops.iter().map(|op| op.renamed(&|wire| names[usize::from(wire)]));
        let ops = renamed.chain(swaps_to(&destinations).into_iter().map(Op::Gate)).collect();
        Circuit { qubits: names.len(), ops, ..*routed }
    }

    /// The placement of the first circuit's `qubits` under which the two look most alike, and whether peeling then
    /// leaves no block.
    pub(crate) fn guess(
        both: Compilations,
        qubits: usize,
        tolerance: f64,
        meter: &Meter,
    ) -> Attempt<(Self, bool)> {
        let [a, b] = both.blocks.map(|blocks| &blocks.circuit.ends);
        let mut known = vec![None; a.len()];
        if are_parallel(both.readouts[0], both.readouts[1]) {
            for ((_, one), (_, other)) in both.readouts[0].iter().zip(both.readouts[1]) {
                known[usize::from(a[usize::from(*one)])] = Some(b[usize::from(*other)]);
            }
        }
        let guessed = matching_wires(both.blocks, &known, tolerance, meter)?;
        // A swap may hide in a block. Peeling from the end that is surer finds it, and so puts the other end right.
        let sure = if known.iter().any(Option::is_some) { End::Back } else { End::Front };
        let mut peeler = Peeler::new(both.blocks, [guessed.clone(), guessed.clone()], tolerance, meter);
        peeler.peel(&[sure], Effort::Quick);
        let (front, back) = if sure == End::Front {
            (&guessed[..], peeler.joined(sure))
        } else {
            (peeler.joined(sure), &guessed[..])
        };
        let qubit_with = inverted(b);
        let last = a[..qubits].iter().map(|wire| qubit_with[usize::from(back[usize::from(*wire)])]).collect();
        Ok((Self { initial: front[..qubits].to_vec(), last }, peeler.blocks_left() == 0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Level;
    use crate::decide::testing::*;

    #[test]
    fn a_layout_takes_a_routed_circuit_back_to_its_source() {
        let source = circuit(4, "ry(0.3) q[0]; cx q[0],q[1]; t q[1];");
        let routed = circuit(4, "ry(0.3) q[3]; swap q[3],q[2]; swap q[0],q[3]; cx q[2],q[1]; t q[1];");
        let Ok(Layout::Given(placement)) = "3,1:2,1".parse() else { panic!() };
        assert!(true_distance(&source, &placement.undone(&routed, 1e-12), Level::Unitary) < 1e-14);
    }
}

//! Separates a circuit's final measurements from its body.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::{Bit, Circuit, FIRST_HIDDEN, Gate, Op, Qubit, tidied};
use crate::question::{Level, Measurements, Options, Output};

/// The final measurements: each bit, in rising order, with the qubit that is measured into it.
pub type Readout = Vec<(Bit, Qubit)>;

/// A circuit as a body that is followed by measurements.
#[derive(Clone, Debug)]
pub struct Split<'a> {
    /// How many qubits the circuit declares.
    pub qubits: usize,
    /// Everything but the final measurements.
    pub body: Cow<'a, [Op]>,
    /// The final measurements, as the options leave them.
    pub readout: Readout,
    /// Whether the circuit is known to be the body followed by nothing but measurements, with none in the body.
    /// Then no other edit of the body can change which measurements are final.
    pub measures_last: bool,
}

impl Circuit {
    /// Splits off the final measurements, and puts in their place what the options ask for.
    ///
    /// This is the one place that says which measurements are final, and it looks at no other circuit.
    pub fn split(&self, options: &Options) -> Split<'_> {
        let qubits = self.qubits.max(options.scope.width());
        // At `outcome` the final measurements are carried out in any case.
        if options.measurements == Measurements::Perform && options.level != Level::Outcome {
            let measures_last = !self.ops.iter().any(|op| matches!(op, Op::Measure(..)));
            return Split { qubits, body: Cow::Borrowed(&self.ops), readout: Readout::new(), measures_last };
        }
        let mut split = Split::as_written(self.qubits, &self.ops);
        // What follows a measurement may cancel, or be a swap that is written as three cx.
        if split.body.iter().any(|op| matches!(op, Op::Measure(..))) {
            let ops = tidied(self.qubits, &self.ops);
            let Split { body, readout, .. } = Split::as_written(self.qubits, &ops);
            if readout.len() > split.readout.len() {
                (split.body, split.readout) = (body.into_owned().into(), readout);
            }
        }
        split.qubits = qubits;
        if !options.scope.with_bits.is_empty() {
            return split.reading(&options.scope.with_bits);
        }
        match (options.measurements, options.level) {
            (_, Level::Outcome) if options.scope.observe.is_some() => {
                split.readout = (0..).zip(options.scope.observe.iter().flatten().copied()).collect();
            }
            _ if options.scope.observe.is_some() => split.readout.clear(),
            (Measurements::Keep | Measurements::Perform, _) => {}
            (Measurements::All, Level::Outcome) => {
                split.readout = (0..split.qubits).map(|qubit| (qubit as Bit, qubit as Qubit)).collect();
            }
            // Once padded to one width, any two circuits measure all their qubits alike.
            (Measurements::All | Measurements::Ignore, _) => split.readout.clear(),
        }
        split
    }
}

impl<'a> Split<'a> {
    /// A circuit that was made in its two parts.
    pub fn of(qubits: usize, body: Vec<Op>, readout: Readout) -> Self {
        Self { qubits, body: Cow::Owned(body), readout, measures_last: false }
    }

    /// A measurement is final if nothing later uses its bit, and only swaps and final measurements its qubit.
    pub(crate) fn as_written(qubits: usize, ops: &'a [Op]) -> Self {
        let measurements = ops.iter().filter(|op| matches!(op, Op::Measure(..))).count();
        let mut remaining = measurements;
        let mut readout = Readout::with_capacity(remaining);
        let mut finals = Vec::with_capacity(remaining);
        // Where each qubit ends up, for as long as it is left alone.
        let mut ends: Vec<_> = (0..qubits).map(|qubit| Some(qubit as Qubit)).collect();
        let mut used_bits = Vec::new();
        let mut first_use = |bit: Bit| {
            used_bits.resize(used_bits.len().max(bit as usize + 1), false);
            !std::mem::replace(&mut used_bits[bit as usize], true)
        };
        for (index, op) in ops.iter().enumerate().rev() {
            if remaining == 0 {
                break;
            }
            match op {
                Op::Measure(qubit, bit) => {
                    remaining -= 1;
                    let end = &mut ends[usize::from(*qubit)];
                    *end = end.filter(|_| first_use(*bit) && *bit < FIRST_HIDDEN);
                    first_use(*bit);
                    if let Some(end) = *end {
                        readout.push((*bit, end));
                        finals.push(index);
                    }
                }
                Op::Gate(gate) if gate.gate == Gate::Swap => {
                    ends.swap(gate.operands[0].into(), gate.operands[1].into())
                }
                _ => {
                    op.qubits().iter().for_each(|qubit| ends[usize::from(*qubit)] = None);
                    op.bits().into_iter().for_each(|bit| _ = first_use(bit));
                }
            }
        }
        readout.reverse();
        readout.sort_unstable();
        let length = ops.len() - finals.len();
        let body = if finals.last().is_none_or(|first| *first == length) {
            Cow::Borrowed(&ops[..length])
        } else {
            let kept =
                ops.iter().enumerate().filter(|(index, _)| finals.pop_if(|next| next == index).is_none());
            Cow::Owned(kept.map(|(_, op)| op.clone()).collect())
        };
        let measures_last = matches!(body, Cow::Borrowed(_)) && finals.len() == measurements;
        Self { qubits, body, readout, measures_last }
    }

    /// The same circuit with output k read into bit k, and all its other bits hidden.
    fn reading(&self, outputs: &[Output]) -> Split<'static> {
        let mut names: BTreeMap<Bit, Bit> =
            outputs.iter().zip(0..).filter_map(|(output, k)| Some((output.bit()?, k))).collect();
        let kept = self.readout.iter().filter_map(|(bit, qubit)| Some((*names.get(bit)?, *qubit)));
        let mut readout: Readout =
            (0..).zip(outputs).filter_map(|(k, output)| Some((k, output.qubit()?))).chain(kept).collect();
        readout.sort_unstable();
        let mut unused = FIRST_HIDDEN..;
        let mut name = |bit| *names.entry(bit).or_insert_with(|| unused.next().expect("there is no end"));
        Split::of(self.qubits, self.body.iter().map(|op| op.with_bits(&mut name)).collect(), readout)
    }

    /// Whether any classical bit may be written.
    pub fn measures_something(&self) -> bool {
        !self.readout.is_empty() || self.body.iter().flat_map(Op::bits).any(|bit| bit < FIRST_HIDDEN)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::read::qasm::tests::circuit;

    fn split(body: &str) -> (usize, Readout) {
        let circuit = circuit(3, body);
        let split = circuit.split(&Options::default());
        (split.body.len(), split.readout)
    }

    #[test]
    fn final_measurements_may_stand_anywhere() {
        assert_eq!(split("measure q[0]->c[1]; h q[1]; measure q[1]->c[0];"), (1, vec![(0, 1), (1, 0)]));
        assert_eq!(split("measure q[0]->c[0]; measure q[0]->c[1];"), (0, vec![(0, 0), (1, 0)]));
        assert_eq!(split("measure q[0]->c[0]; swap q[0],q[2];"), (1, vec![(0, 2)]));
        assert_eq!(
            split("measure q[0]->c[0]; id q[0]; cx q[0],q[1]; cx q[1],q[0]; cx q[0],q[1];"),
            (1, vec![(0, 1)])
        );
    }

    #[test]
    fn a_measurement_with_consequences_is_not_final() {
        assert_eq!(split("measure q[0]->c[0]; h q[0];"), (2, vec![]));
        assert_eq!(split("measure q[0]->c[0]; if(c==1) x q[1];"), (2, vec![]));
        assert_eq!(split("measure q[0]->c[0]; measure q[1]->c[0];"), (1, vec![(0, 1)]));
        assert_eq!(split("measure q[0]->c[0]; measure q[1]->c[0]; h q[1];"), (3, vec![]));
    }
}

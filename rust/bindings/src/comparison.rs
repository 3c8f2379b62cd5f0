//! A comparison as the dictionary that `qcanon.compare` is built from.

use std::fmt::Write;

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use qcanon_core::circuit::{Bit, Op};
use qcanon_core::compare::Comparison;
use qcanon_core::explain::{Mismatch, Place, Witness};
use qcanon_core::layout::Placement;
use qcanon_core::{Budget, Word};

use crate::circuit::Circuit;

macro_rules! dict {
    ($py:expr, $($key:ident: $value:expr),+ $(,)?) => {{
        let dict = PyDict::new($py);
        $(dict.set_item(stringify!($key), $value)?;)+
        dict
    }};
}
pub(crate) use dict;

pub fn to_dict<'py>(
    py: Python<'py>,
    found: Comparison,
    circuits: [&Circuit; 2],
    budget: Budget,
) -> PyResult<Bound<'py, PyDict>> {
    let (a, explanation) = (&circuits[0].0, found.explanation);
    let edit = match found.edit {
        None => None,
        Some(edit) => Some(
            dict!(py, position: edit.at, removed: statements(py, &a.ops[edit.range()]), added: statements(py, &edit.added)),
        ),
    };
    let witness = match explanation.witness {
        None => None,
        Some(Witness::Input { label, undo, distance }) => {
            Some(dict!(py, kind: "input", input: label, undo: undo, distance: distance))
        }
        Some(Witness::Measurements(bit, [a, b])) => {
            Some(dict!(py, kind: "measurements", bit: bit, qubit_a: a, qubit_b: b))
        }
        Some(Witness::Outcome { event, bits, label }) => {
            let letter = |bit: Bit| {
                if event.free.contains(&bit) {
                    'x'
                } else if event.ones.contains(&bit) {
                    '1'
                } else {
                    '0'
                }
            };
            let outcome: String = (0..bits as Bit).rev().map(letter).collect();
            let [p, q] = event.probabilities;
            Some(
                dict!(py, kind: "outcome", outcome: outcome, probability_a: p, probability_b: q, shots: event.shots(), input: label),
            )
        }
    };
    if let Some(witness) = &witness {
        witness.set_item("parameters", explanation.parameters)?;
    }
    Ok(dict!(py,
        verdict: found.verdict.name(),
        proof: found.obstacle.is_none().then(|| found.bounds.proof.name()),
        distance: found.bounds.distance.filter(|_| found.obstacle.is_none()),
        lower: found.bounds.low,
        upper: found.bounds.high,
        steps: found.steps,
        mismatch: explanation.mismatch.map(|mismatch| mismatch_dict(py, mismatch, circuits)).transpose()?,
        detail: found.obstacle.map(|obstacle| obstacle.detail(budget)).unwrap_or_default(),
        hash_a: found.hashes[0].to_string(),
        hash_b: found.hashes[1].to_string(),
        agree_at: found.agree_at.map(|level| level.name()),
        edit: edit,
        witness: witness,
        place: explanation.place.map(|place| place_dict(py, place, circuits)).transpose()?,
        layout: found.placement.map(lists),
        passing_layout: explanation.passing_layout.map(lists),
        passing_tolerance: explanation.passing_tolerance,
    ))
}

fn statements<'py>(py: Python<'py>, ops: &[Op]) -> Vec<Bound<'py, PyString>> {
    let mut text = String::new();
    let statement = |op: &Op| {
        text.clear();
        _ = write!(text, "{op}");
        PyString::new(py, &text)
    };
    ops.iter().map(statement).collect()
}

fn lists(placement: Placement) -> (Vec<u16>, Vec<u16>) {
    (placement.initial, placement.last)
}

/// An operation's position, line, text and qubits. The swaps that undo a layout follow a circuit's own, and have none.
fn operation(Circuit(circuit, lines): &Circuit, at: usize) -> Option<impl for<'py> IntoPyObject<'py>> {
    circuit.ops.get(at).map(|op| (at, lines.of(at), op.to_string(), op.qubits().to_vec()))
}

fn place_dict<'py>(py: Python<'py>, place: Place, circuits: [&Circuit; 2]) -> PyResult<Bound<'py, PyDict>> {
    let [a, b] = [0, 1].map(|side| {
        place.ops[side].iter().filter_map(|at| operation(circuits[side], *at)).collect::<Vec<_>>()
    });
    Ok(dict!(py, qubits: place.qubits, a: a, b: b, distance: place.distance))
}

fn mismatch_dict<'py>(
    py: Python<'py>,
    mismatch: Mismatch,
    circuits: [&Circuit; 2],
) -> PyResult<Bound<'py, PyDict>> {
    let blamed = [0, 1].map(|side| operation(circuits[side], mismatch.blamed[side]?));
    Ok(
        dict!(py, bit: mismatch.bit, qubit_a: mismatch.qubits[0], qubit_b: mismatch.qubits[1], blamed: blamed, passes_performed: mismatch.passes_performed),
    )
}

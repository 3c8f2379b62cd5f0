//! What "equivalent" is to mean.
//!
//! [`Options`] are what the user says. They split each circuit into a body and final measurements, and enter its hash.
//! For deciding they are resolved once, into a [`Question`], and no reduction or engine sees anything else.

mod options;
mod outputs;
mod scope;

use std::f64::consts::SQRT_2;

pub use options::{LEAST_TOLERANCE, Level, Measurements, Options, Word};
pub use outputs::{Output, qubit_list};
pub(crate) use scope::{InputSet, Start};
pub use scope::{Inputs, LETTERS, Label, Scope, label_text};

/// What is looked at once the body of a circuit has run.
#[derive(Clone, Debug, PartialEq)]
pub enum View {
    /// The joint state of the bits and the qubits. The final measurements must match.
    State,
    /// The reduced state of these qubits.
    Qubits(Vec<u16>),
    /// The distribution of the bits after the final measurements.
    Bits,
    /// The distribution of just the results of the final measurements.
    FinalBits,
}

/// Is the distance between two circuits, under the worst of the inputs, within the tolerance?
#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    pub inputs: InputSet,
    pub view: View,
    /// If the least distance over all renamings of the qubits counts, the qubits that keep their names.
    pub renaming: Option<Vec<u16>>,
    /// Whether the wires that pad the narrower circuit are measured, each into the bit of its own number.
    pub measures_padding: bool,
    pub tolerance: f64,
    /// The largest distance that there is.
    pub ceiling: f64,
}

impl Question {
    /// What the options ask about circuits of this width.
    pub fn new(options: &Options, qubits: usize) -> Self {
        let options = options.simplified();
        let (inputs, is_outcome) = (options.inputs(qubits), options.level == Level::Outcome);
        let (view, ceiling) = match &options.scope.observe {
            None if is_outcome => (View::Bits, 1.0),
            Some(_) if is_outcome => (View::FinalBits, 1.0),
            Some(observed) => (View::Qubits(observed.clone()), 1.0),
            None if options.level == Level::Unitary && !options.has_inputs() => (View::State, 2.0),
            None => (View::State, SQRT_2),
        };
        let renaming = (!is_outcome && options.renames_qubits()).then(|| match &inputs {
            _ if !options.has_inputs() => Vec::new(),
            InputSet::Basis(list) | InputSet::Any(list) => list.clone(),
            InputSet::Listed(labels) => (0..labels[0].len() as u16).collect(),
        });
        let measures_padding = is_outcome && options.measurements == Measurements::All;
        Self { inputs, view, renaming, measures_padding, tolerance: options.tolerance, ceiling }
    }

    /// Whether the only input is |0…0⟩.
    pub fn starts_from_zeros(&self) -> bool {
        self.inputs == InputSet::ZEROS
    }

    /// Whether distributions are compared, and not states.
    pub fn sees_outcomes(&self) -> bool {
        matches!(self.view, View::Bits | View::FinalBits)
    }

    /// Whether the bits that a body writes are part of what is seen.
    pub fn sees_bits(&self) -> bool {
        matches!(self.view, View::State | View::Bits)
    }

    /// The qubits whose reduced state is compared, if the others are discarded.
    pub fn observed(&self) -> Option<&[u16]> {
        if let View::Qubits(observed) = &self.view { Some(observed) } else { None }
    }

    /// Whether it asks for the distance between the operators of static circuits of this width.
    pub fn is_of_operators(&self, qubits: usize) -> bool {
        self.view == View::State && matches!(&self.inputs, InputSet::Any(list) if list.len() == qubits)
    }

    /// Whether circuits are run from |0…0⟩, and no qubit is known by its name.
    pub fn is_simulated_whole(&self) -> bool {
        self.starts_from_zeros() && self.observed().is_none()
    }

    /// Whether each circuit may give its qubits any names, without a change in the answer.
    pub fn ignores_names(&self) -> bool {
        self.renaming.as_ref().map_or(self.sees_outcomes() && self.starts_from_zeros(), Vec::is_empty)
    }

    /// Another question at the same tolerance, about circuits that are to be taken just as they are.
    pub fn asking(&self, inputs: InputSet, view: View) -> Self {
        Self { inputs, view, renaming: None, measures_padding: false, ..*self }
    }

    /// The question about operators on so many qubits, whose answer bounds that of every other.
    pub fn of_operators(&self, qubits: usize) -> Self {
        self.asking(InputSet::Any((0..qubits as u16).collect()), View::State)
    }

    /// The same question about just some wires, which are in rising order and are then named by their positions.
    pub fn on(&self, wires: &[u16]) -> Self {
        let view = self
            .observed()
            .map_or(self.view.clone(), |observed| View::Qubits(scope::positions(observed, wires)));
        let renaming = self.renaming.as_ref().map(|pinned| scope::positions(pinned, wires));
        Self { inputs: self.inputs.on(wires), view, renaming, ..*self }
    }

    /// The largest distance between two circuits with one hash.
    pub fn hash_radius(&self) -> f64 {
        Options { tolerance: self.tolerance, ..Options::default() }.hash_radius()
    }

    /// Calls `hash` with options under which circuits of this width have one hash only if the answer is yes.
    pub fn with_options<T>(&self, qubits: usize, hash: impl FnOnce(Options) -> T) -> T {
        let (level, inputs) = match &self.inputs {
            _ if self.is_of_operators(qubits) => (Level::Unitary, Inputs::Usual),
            _ if self.starts_from_zeros() => (Level::State, Inputs::Usual),
            InputSet::Basis(list) => (Level::State, Inputs::Basis(Some(list.clone()))),
            InputSet::Any(list) => (Level::Unitary, Inputs::Any(Some(list.clone()))),
            InputSet::Listed(labels) => (Level::State, Inputs::Listed(labels.clone())),
        };
        let level = if self.sees_outcomes() { Level::Outcome } else { level };
        let scope = Scope { inputs, observe: self.observed().map(<[u16]>::to_vec), ..Scope::default() };
        hash(Options { level, tolerance: self.tolerance, scope: &scope, ..Options::default() })
    }
}

//! What "equivalent" is to mean, as the user says it.

use std::str::FromStr;

use strum::{EnumString, IntoStaticStr, VariantNames};

use super::scope::{InputSet, Inputs, Scope};
use crate::error::{Code, Error, Result};

/// Below this, double-precision arithmetic can no longer back a verdict.
pub const LEAST_TOLERANCE: f64 = 1e-12;

/// An enum whose variants are spelled as words in options and results.
pub trait Word: Copy + Into<&'static str> + FromStr + VariantNames {
    /// What a message calls it.
    const WHAT: &str;

    /// The word for it.
    fn name(self) -> &'static str {
        self.into()
    }

    /// The variant for a word, or an error that lists the choices.
    fn named(word: &str) -> Result<Self> {
        word.parse().map_err(|_| {
            let choices = Self::VARIANTS.join(", ");
            Error::new(Code::Option, format!("unknown {} '{word}'; choose from {choices}", Self::WHAT))
        })
    }
}

/// What two circuits must share. Each level implies those after it.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, EnumString, IntoStaticStr, VariantNames,
)]
#[strum(serialize_all = "lowercase")]
pub enum Level {
    /// The operator, up to global phase.
    Unitary,
    /// The final state from |0…0⟩, up to global phase.
    State,
    /// The distribution of the classical bits from |0…0⟩.
    Outcome,
}

impl Word for Level {
    const WHAT: &str = "level";
}

/// What becomes of a circuit's final measurements.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, EnumString, IntoStaticStr, VariantNames,
)]
#[strum(serialize_all = "lowercase")]
pub enum Measurements {
    /// They are taken off, and must be the same in both circuits. `outcome` carries them out.
    Keep,
    /// They are dropped.
    Ignore,
    /// They are replaced by qubit i into bit i.
    All,
    /// They are carried out like any other, so that none is final.
    Perform,
}

impl Word for Measurements {
    const WHAT: &str = "choice of measurements";
}

/// The question that a hash or a verdict answers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Options<'a> {
    /// What two circuits must share.
    pub level: Level,
    /// Whether one renaming of the qubits is allowed.
    pub relabel: bool,
    /// What becomes of final measurements.
    pub measurements: Measurements,
    /// The largest distance that counts as equivalent, in the level's own measure.
    pub tolerance: f64,
    /// The inputs and the observed qubits.
    pub scope: &'a Scope,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self {
            level: Level::State,
            relabel: false,
            measurements: Measurements::Keep,
            tolerance: 1e-8,
            scope: Scope::USUAL,
        }
    }
}

impl Options<'_> {
    /// Refuses a tolerance that is out of range, and options that contradict each other.
    pub fn checked(self) -> Result<Self> {
        if self.measurements == Measurements::All && self.scope.observe.is_some() {
            let message = "--observe takes the place of the final measurements; leave out --measurements all";
            return Err(Error::new(Code::Option, message));
        }
        if self.scope.has_bits() && self.level != Level::Outcome {
            return Err(Error::new(Code::Option, "--observe has both qubits and bits; give --level outcome"));
        }
        if self.scope.has_bits() && matches!(self.measurements, Measurements::All | Measurements::Ignore) {
            let message =
                "--observe reads bits, which need the circuit's own measurements; leave out --measurements";
            return Err(Error::new(Code::Option, message));
        }
        if (LEAST_TOLERANCE..1.0).contains(&self.tolerance) {
            return Ok(self);
        }
        let message =
            format!("the tolerance is {:e}; give one of at least 1e-12 and below 1", self.tolerance);
        Err(Error::new(Code::Option, message))
    }

    /// Whether qubits may be renamed. Renaming cannot change the outcomes from |0…0⟩, and is void once every qubit is
    /// tied to the bit of its own number, or is either named or discarded.
    pub fn renames_qubits(&self) -> bool {
        if self.level == Level::Outcome {
            return !self.has_inputs();
        }
        let names_all = matches!(self.scope.inputs, Inputs::Any(None) | Inputs::Basis(None));
        self.relabel && self.measurements != Measurements::All && self.scope.observe.is_none() && !names_all
    }

    /// Whether other inputs than the level's own were asked for.
    pub fn has_inputs(&self) -> bool {
        self.scope.inputs != Inputs::Usual
    }

    /// Whether the only input is |0…0⟩.
    pub fn starts_from_zeros(&self) -> bool {
        self.level != Level::Unitary && !self.has_inputs()
    }

    /// Whether the reduced state of some qubits is compared. At `outcome`, observing them is only a way to measure.
    pub fn discards_qubits(&self) -> bool {
        self.level != Level::Outcome && self.scope.observe.is_some()
    }

    /// Whether the question is other than the one that the level asks by itself.
    pub fn is_scoped(&self) -> bool {
        self.has_inputs() || self.discards_qubits()
    }

    /// The inputs of circuits of this width.
    pub(crate) fn inputs(&self, qubits: usize) -> InputSet {
        InputSet::new(self.scope, self.level, qubits)
    }

    /// The same question in its simplest spelling: `state` with any input is `unitary`.
    pub fn simplified(self) -> Self {
        match (self.level, &self.scope.inputs, &self.scope.observe) {
            (Level::State | Level::Unitary, Inputs::Any(None), None) => {
                Self { level: Level::Unitary, relabel: false, scope: Scope::USUAL, ..self }
            }
            (Level::State, Inputs::Any(_), _) => Self { level: Level::Unitary, ..self },
            _ => self,
        }
    }

    /// The largest distance between two circuits with one hash. It is kept well inside the tolerance so
    /// that a hash match can be one link in a longer proof.
    pub fn hash_radius(&self) -> f64 {
        self.tolerance / 4.0
    }
}

//! What "equivalent" is to mean.

use crate::error::{Code, Error, Result};

/// Declares an enum whose variants are spelled as words in options and results.
macro_rules! named_enum {
    ($(#[$doc:meta])* $name:ident, $what:literal { $($(#[$variant_doc:meta])* $variant:ident = $word:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name { $($(#[$variant_doc])* $variant,)+ }

        impl $name {
            /// The word for it.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $word,)+ }
            }
        }

        impl std::str::FromStr for $name {
            type Err = Box<$crate::Error>;

            fn from_str(word: &str) -> $crate::Result<Self> {
                match word {
                    $($word => Ok(Self::$variant),)+
                    _ => Err($crate::Error::new(
                        $crate::Code::Option,
                        format!("unknown {} '{word}'; choose from {}", $what, [$($word),+].join(", ")),
                    )),
                }
            }
        }
    };
}
pub(crate) use named_enum;

named_enum! {
    /// What two circuits must share. Each level implies those after it.
    Level, "level" {
        /// The operator, up to global phase.
        Unitary = "unitary",
        /// The final state from |0…0⟩, up to global phase.
        State = "state",
        /// The distribution of the classical bits from |0…0⟩.
        Outcome = "outcome",
    }
}

named_enum! {
    /// What becomes of a circuit's final measurements.
    Measurements, "choice of measurements" {
        /// They stay as written.
        Keep = "keep",
        /// They are dropped.
        Ignore = "ignore",
        /// They are replaced by qubit i into bit i.
        All = "all",
    }
}

/// The question that a hash or a verdict answers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Options {
    /// What two circuits must share.
    pub level: Level,
    /// Whether one renaming of the qubits is allowed.
    pub relabel: bool,
    /// What becomes of final measurements.
    pub measurements: Measurements,
    /// The largest distance that counts as equivalent, in the level's own measure.
    pub tolerance: f64,
}

impl Default for Options {
    fn default() -> Self {
        Self { level: Level::State, relabel: false, measurements: Measurements::Keep, tolerance: 1e-8 }
    }
}

impl Options {
    /// Below this, double-precision arithmetic can no longer back a verdict.
    pub const LEAST_TOLERANCE: f64 = 1e-12;

    /// Refuses a tolerance that is out of range.
    pub fn checked(self) -> Result<Self> {
        if (Self::LEAST_TOLERANCE..1.0).contains(&self.tolerance) {
            return Ok(self);
        }
        let message =
            format!("the tolerance is {:e}; give one of at least 1e-12 and below 1", self.tolerance);
        Err(Error::new(Code::Option, message))
    }

    /// Whether qubits may be renamed. Renaming cannot change outcomes, and is void once every qubit is
    /// tied to the bit of its own number.
    pub fn renames_qubits(&self) -> bool {
        self.level == Level::Outcome || (self.relabel && self.measurements != Measurements::All)
    }

    /// The largest distance between two circuits with one hash. It is kept well inside the tolerance so
    /// that a hash match can be one link in a longer proof.
    pub fn hash_radius(&self) -> f64 {
        self.tolerance / 4.0
    }
}

//! The sizes past which input is refused, so that no file can exhaust time or memory.

use crate::error::{Code, Error, Result};

/// A named ceiling.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    /// The largest amount that is accepted.
    pub most: usize,
    /// What is counted, in the plural.
    pub what: &'static str,
}

/// The size of one circuit file, after decompression.
pub const FILE_BYTES: Limit = Limit { most: 256 << 20, what: "bytes in one file" };
/// The qubits that one circuit declares.
pub const QUBITS: Limit = Limit { most: 16_384, what: "qubits" };
/// The classical bits that one circuit declares.
pub const BITS: Limit = Limit { most: 65_536, what: "classical bits" };
/// The operations of one circuit, with gate definitions, broadcasts and loops written out.
pub const OPERATIONS: Limit = Limit { most: 10_000_000, what: "operations after expansion" };
/// The depth of parentheses, gate definitions and include files.
pub const NESTING: Limit = Limit { most: 128, what: "levels of nesting" };
/// The bits of one circuit's own variables and tests.
pub const HIDDEN_BITS: Limit = Limit { most: 1 << 20, what: "bits of variables and tests" };
/// The size of a whole number that has no declared width. It is enough to compare any register with.
pub const INTEGER_BITS: Limit = Limit { most: BITS.most, what: "bits in one integer" };
/// The operators in one expression over measured bits.
pub const EXPRESSION: Limit = Limit { most: 2048, what: "operators in one expression" };
/// The text of one expression over parameters that is not linear.
pub const FORMULA: Limit = Limit { most: 4096, what: "characters in one formula" };
/// The cases of one `switch`.
pub const CASES: Limit = Limit { most: 1024, what: "cases in one switch" };
/// The measured bits that the angles and operands of one gate depend on. It is written out once for each value.
pub const DECIDING_BITS: Limit = Limit { most: 12, what: "measured bits that one gate depends on" };
/// The qubits of a gate that is given by a matrix, or raised to a fractional power.
pub const MATRIX_QUBITS: Limit = Limit { most: 8, what: "qubits in one matrix" };
/// The memory that the members of one tar archive take, stored as differences.
pub const ARCHIVE_BYTES: Limit = Limit { most: 1 << 30, what: "bytes of differing text in one tar archive" };
/// How many times its own size an archive may expand to, past its first [`FILE_BYTES`].
pub const ARCHIVE_RATIO: Limit = Limit { most: 10_000, what: "times the archive's size after expansion" };

impl Limit {
    /// Refuses an `amount` past the ceiling.
    #[inline]
    pub fn check(self, amount: usize) -> Result<()> {
        if amount <= self.most { Ok(()) } else { Err(self.refusal()) }
    }

    /// The error for an amount past the ceiling.
    #[cold]
    pub fn refusal(self) -> Box<Error> {
        let message = format!("over the limit of {} {}; split or shrink the input", self.most, self.what);
        Error::new(Code::Limit, message)
    }
}

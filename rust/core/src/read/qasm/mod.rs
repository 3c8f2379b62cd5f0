//! Reads OpenQASM, versions 2 and 3.
//!
//! They share the scanner, include files, the gates of other toolchains, and the way in which a mutant resumes from
//! its original. Each has its own grammar, since the same text can differ in meaning: `1/2` is 0 only in version 3.

mod files;
mod lex;
mod lines;
mod resume;
mod v2;
mod v3;
mod version;

pub use files::{Includes, Surroundings, no_includes};
pub use lines::Lines;
pub use resume::Template;
pub use v3::names_before_export;
pub(super) use version::is_version_3;

use crate::circuit::{Circuit, Nested};
use crate::error::Result;

/// Parses UTF-8 text; see [`decode`](super::decode) for other encodings. An error has a line and column but no path.
///
/// ```
/// use qcanon_core::read::qasm::{no_includes, parse};
///
/// let circuit = parse(b"qreg q[2]; sx q; CX q[0],q[1];", &no_includes).unwrap();
/// assert_eq!((circuit.qubits, circuit.ops.len()), (2, 3));
/// ```
pub fn parse(text: &[u8], includes: Includes) -> Result<Circuit> {
    parse_marking(text, includes, &mut |_| {})
}

/// The same, with the line of each operation.
pub fn parse_with_lines(text: &[u8], includes: Includes) -> Result<(Circuit, Lines)> {
    let mut counter = lines::LineCounter::default();
    let circuit = parse_marking(text, includes, &mut |mark| counter.note(text, mark))?;
    Ok((circuit, counter.lines))
}

/// The same, and for version 3 also its operations as a tree, in which each branch and loop that depends on a
/// measurement is one statement. Version 2 has no blocks.
pub fn parse_with_tree(text: &[u8], includes: Includes) -> Result<(Circuit, Option<Vec<Nested>>)> {
    Ok((parse(text, includes)?, is_version_3(text).then(|| v3::outline(text, includes)).transpose()?))
}

fn parse_marking(text: &[u8], includes: Includes, mark: &mut dyn FnMut(files::Mark)) -> Result<Circuit> {
    if is_version_3(text) {
        v3::parse(text, includes, mark).map(|parsed| parsed.circuit)
    } else {
        v2::parse(text, includes, mark).map(|parsed| parsed.circuit)
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    /// A circuit on registers `q` and `c` of one size.
    pub fn circuit(qubits: usize, body: &str) -> Circuit {
        let text = format!("include \"qelib1.inc\"; qreg q[{qubits}]; creg c[{qubits}]; {body}");
        parse(text.as_bytes(), &no_includes).unwrap()
    }

    #[test]
    fn operators_bind_as_in_arithmetic() {
        for (text, value) in [
            ("-2^2", -4.0),
            ("2^3^2", 512.0),
            ("1-2-3", -4.0),
            ("8/2/2", 2.0),
            ("2^-1*4", 2.0),
            ("1+2*-3", -5.0),
        ] {
            assert_eq!(
                circuit(1, &format!("rz({text}) q;")).ops[0].as_gate().unwrap().angles[0],
                value,
                "{text}"
            );
        }
    }

    #[test]
    fn a_definition_overrides_the_extended_library() {
        assert_eq!(circuit(2, "gate swap a,b { h b; } swap q[0],q[1];"), circuit(2, "h q[1];"));
    }
}

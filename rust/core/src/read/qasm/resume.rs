//! Parses a mutant by parsing only where its text differs from its original's.
//!
//! Past the last declaration, what a statement means depends on its own text alone. So the original's
//! operations serve up to the last statement that ends within the common prefix, and again from the first
//! statement boundary that both texts have within the common suffix.

use super::apply::{self, Output};
use super::lex::Scanner;
use super::scope::Scope;
use super::{Includes, Mark, Parser, is_declaration};
use crate::circuit::Circuit;
use crate::error::Result;
use crate::mutants::{Edits, Mutant};
use crate::read::text::{common_prefix, common_suffix};

/// A parsed program, kept to speed up the parsing of its mutants.
pub struct Template {
    text: Vec<u8>,
    scope: Scope,
    circuit: Circuit,
    /// The statements from the last declaration on. There are none if a local file was included, since the
    /// same line in a mutant may name another file.
    marks: Vec<Mark>,
}

/// A template with no text to resume from.
impl From<Circuit> for Template {
    fn from(circuit: Circuit) -> Self {
        Self { text: Vec::new(), scope: Scope::default(), circuit, marks: Vec::new() }
    }
}

impl Template {
    /// Parses `text` as [`parse`](super::parse) does.
    pub fn new(text: &[u8], includes: Includes) -> Result<Self> {
        let mut marks = Vec::new();
        let parser = Parser::run(text, includes, &mut |mark| {
            if mark.declared {
                marks.clear();
            }
            marks.push(mark);
        })?;
        if parser.included_bytes > 0 {
            marks.clear();
        }
        let scope = parser.scope.clone();
        Ok(Self { text: text.trim_ascii_end().to_vec(), scope, circuit: parser.into_circuit(), marks })
    }

    /// The program itself.
    pub fn circuit(&self) -> &Circuit {
        &self.circuit
    }

    /// The mutant that `text` is, or `None` if it has an error or must be parsed whole.
    pub fn resume(&self, text: &[u8]) -> Option<Mutant> {
        let text = text.trim_ascii_end();
        let prefix = common_prefix(&self.text, text);
        let marks = &self.marks[self.marks.partition_point(|mark| mark.offset <= prefix).checked_sub(1)?..];
        let (from, last) = (marks[0], marks[marks.len() - 1]);
        let suffix = common_suffix(&self.text[from.offset..], &text[from.offset..]);

        let mut output = Output { ops: Vec::new(), cost: from.cost };
        let scanner = &mut Scanner { text, at: from.offset };
        let until = loop {
            let left = text.len() - scanner.at;
            if left <= suffix
                && let Ok(found) = marks.binary_search_by_key(&(self.text.len() - left), |mark| mark.offset)
            {
                output.charge(last.cost - marks[found].cost).ok()?;
                break marks[found].ops;
            }
            if scanner.peek().is_none() {
                break self.circuit.ops.len();
            }
            let start = scanner.at;
            let word = scanner.name("").ok().filter(|word| !is_declaration(word))?;
            apply::statement(scanner, &self.scope, word, start, &mut output).ok()?;
        };
        let edits = Edits::replacing(&self.circuit.ops, from.ops..until, &output.ops);
        Some(Mutant { qubits: self.circuit.qubits, bits: self.circuit.bits, edits })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::read::qasm::{no_includes, parse};

    #[test]
    fn resuming_agrees_with_parsing_after_any_small_change() {
        let original = "include \"qelib1.inc\"; qreg q[3]; h q[0];\ncreg c[3]; gate g(t) a { rx(t) a; }\nh q; // x q[1];\n\
                        g(0.5) q[1]; cx q[0],q[1];;\nif(c==2) x q[2];\nbarrier q; x q[1]; x q[1];\nmeasure q -> c; // end\n";
        let template = Template::new(original.as_bytes(), &no_includes).unwrap();
        let pieces = ["", "//", "\n", ";", "s", "1", " ", "x q[1];", "if(c==1) ", "qreg r[1];", "\nt q[0];"];
        let mut resumed = 0;
        for at in 0..=original.len() {
            for (removed, piece) in (0..12).flat_map(|removed| pieces.map(|piece| (removed, piece))) {
                let mutant = [&original[..at], piece, &original[original.len().min(at + removed)..]].concat();
                if let Some(found) = template.resume(mutant.as_bytes()) {
                    let parsed = parse(mutant.as_bytes(), &no_includes).unwrap();
                    assert_eq!(found, Mutant::between(template.circuit(), &parsed), "{mutant}");
                    resumed += 1;
                }
            }
        }
        assert!(resumed > 2000, "{resumed}");
    }
}

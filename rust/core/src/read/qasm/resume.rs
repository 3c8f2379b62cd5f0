//! Parses a mutant by parsing only where its text differs from its original's.
//!
//! Past the last declaration, what a statement means depends on its own text alone. So the original's
//! operations serve up to the last statement that ends within the common prefix, and again from the first
//! statement boundary that both texts have within the common suffix. Between those, a compiled mutant has thousands of
//! statements, nearly all of which the original has somewhere. They are looked up by their text.

use std::sync::OnceLock;

use foldhash::HashMap;

use super::files::{Includes, Mark};
use super::lex::Scanner;
use super::version::is_version_3;
use super::{v2, v3};
use crate::circuit::Circuit;
use crate::error::Result;
use crate::limits;
use crate::mutants::{Edits, Mutant};
use crate::read::text::{common_prefix, common_suffix};

/// What a program has declared.
enum Names {
    Two(v2::Scope),
    Three(v3::Globals),
}

/// A parsed program, kept to speed up the parsing of its mutants.
pub struct Template {
    text: Vec<u8>,
    circuit: Circuit,
    /// `None` if no mutant can resume from here.
    names: Option<Names>,
    /// The statements from the last declaration on.
    marks: Vec<Mark>,
    /// For each mark, the physical qubits that the statements up to it need, and those after it.
    physical: Vec<[usize; 2]>,
    /// For the text of each statement after the first mark, the mark before it.
    statements: OnceLock<HashMap<Box<[u8]>, usize>>,
}

/// A template with no text to resume from.
impl From<Circuit> for Template {
    fn from(circuit: Circuit) -> Self {
        let (text, marks, physical, statements) = Default::default();
        Self { text, circuit, names: None, marks, physical, statements }
    }
}

impl Template {
    /// Parses `text` as [`parse`](super::parse) does.
    pub fn new(text: &[u8], includes: Includes) -> Result<Self> {
        let (mut marks, mut physical, mut highest) = (Vec::<Mark>::new(), Vec::new(), 0);
        let mut note = |mark: Mark| {
            if mark.declared {
                marks.clear();
                physical.clear();
            }
            highest = mark.physical.max(highest);
            marks.push(mark);
            physical.push([highest, 0]);
        };
        let (circuit, names) = if is_version_3(text) {
            v3::parse(text, includes, &mut note)
                .map(|parsed| (parsed.circuit, parsed.names.map(Names::Three)))?
        } else {
            v2::parse(text, includes, &mut note)
                .map(|parsed| (parsed.circuit, parsed.names.map(Names::Two)))?
        };
        for k in (1..marks.len()).rev() {
            physical[k - 1][1] = physical[k][1].max(marks[k].physical);
        }
        // Without a version line, the version may depend on any part of the text.
        let is_settled = Scanner { text, at: 0 }.sees("OPENQASM") || matches!(names, Some(Names::Two(_)));
        let names = names.filter(|_| is_settled && marks.first().is_some_and(|first| first.declared));
        Ok(Self {
            text: text.trim_ascii_end().to_vec(),
            circuit,
            names,
            marks,
            physical,
            statements: OnceLock::new(),
        })
    }

    /// The program itself.
    pub fn circuit(&self) -> &Circuit {
        &self.circuit
    }

    /// The mutant that `text` is, or `None` if it has an error or must be parsed whole.
    pub fn resume(&self, text: &[u8]) -> Option<Mutant> {
        let text = text.trim_ascii_end();
        let prefix = common_prefix(&self.text, text);
        let first = self.marks.partition_point(|mark| mark.offset <= prefix).checked_sub(1)?;
        let (last, ops, cost, physical) = match self.names.as_ref()? {
            Names::Two(scope) => {
                let mut output = v2::Output::default();
                let last = self.read_from(first, text, |scanner| {
                    self.look_up(scanner, &mut output).or_else(|| v2::resume(scanner, scope, &mut output))
                })?;
                (last, output.ops, output.cost, 0)
            }
            Names::Three(globals) => {
                let mut resumed = v3::Resumed::new(globals);
                let last = self.read_from(first, text, |scanner| resumed.statement(scanner))?;
                let (ops, cost, physical) = resumed.finish();
                (last, ops, cost, physical)
            }
        };
        let (from, to, end) = (self.marks[first], self.marks[last], self.marks[self.marks.len() - 1]);
        limits::OPERATIONS.check(from.cost + cost + (end.cost - to.cost)).ok()?;
        let declared = if self.physical[self.marks.len() - 1][0] > 0 { 0 } else { self.circuit.qubits };
        let qubits = declared.max(self.physical[first][0]).max(physical).max(self.physical[last][1]);
        let edits = Edits::replacing(&self.circuit.ops, from.ops..to.ops, &ops);
        Some(Mutant { qubits, bits: self.circuit.bits, scheme: self.circuit.scheme, edits })
    }

    /// Reads a statement of OpenQASM 2 that the original has too, once the mutant has proved to differ in many.
    fn look_up(&self, scanner: &mut Scanner, output: &mut v2::Output) -> Option<()> {
        const MANY: usize = 8;
        let rest = Some(&scanner.text[scanner.at..]).filter(|_| output.ops.len() >= MANY)?;
        let statements = self.statements.get_or_init(|| {
            let text = |marks: &[Mark]| self.text[marks[0].offset..marks[1].offset].trim_ascii_start().into();
            self.marks.windows(2).map(text).zip(0..).collect()
        });
        let length = memchr::memchr(b';', rest)? + 1;
        let [from, to] = *self.marks[*statements.get(&rest[..length])?..].first_chunk()?;
        output.charge(to.cost - from.cost).ok()?;
        self.circuit.ops[from.ops..to.ops].iter().for_each(|op| op.copy_to(&mut output.ops));
        scanner.at += length;
        Some(())
    }

    /// Reads statements from the mark `first` on, until the rest of the text is the original's. Gives the mark
    /// at which that rest begins.
    fn read_from(
        &self,
        first: usize,
        text: &[u8],
        mut statement: impl FnMut(&mut Scanner) -> Option<()>,
    ) -> Option<usize> {
        let start = self.marks[first].offset;
        let suffix = common_suffix(&self.text[start..], &text[start..]);
        let scanner = &mut Scanner { text, at: start };
        loop {
            let left = text.len() - scanner.at;
            if left <= suffix
                && let Ok(found) =
                    self.marks.binary_search_by_key(&(self.text.len() - left), |mark| mark.offset)
            {
                return Some(found);
            }
            if scanner.peek().is_none() {
                return Some(self.marks.len() - 1);
            }
            statement(scanner)?;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::read::qasm::{no_includes, parse};

    #[test]
    fn resuming_agrees_with_parsing_after_any_small_change() {
        agrees(
            "include \"qelib1.inc\"; qreg q[3]; h q[0];\ncreg c[3]; gate g(t) a { rx(t) a; }\nh q; // x q[1];\n\
             g(0.5) q[1]; cx q[0],q[1];;\nif(c==2) x q[2];\nbarrier q; /* z q; */ x q[1]; x q[1];\nmeasure q -> c; // end\n",
        );
        agrees(
            "OPENQASM 3; include \"stdgates.inc\"; qubit[3] q; bit[3] c; int n = 1; gate g(t) a { rx(t) a; }\nh q;\n\
             if (c==2) x q[n]; else z q;\npragma x q;\nfor int i in [0:1] { g(i) q[i]; } if (c[0]) s q; c = measure q;\n",
        );
        agrees(
            "OPENQASM 3; include \"stdgates.inc\"; bit[3] c; h $0; cx $0, $4; barrier $2; x $1; t $1; c[0] = measure $1;",
        );
    }

    #[test]
    fn statements_that_are_looked_up_are_those_that_parsing_gives() {
        let head = "include \"qelib1.inc\"; qreg q[3]; creg c[3]; gate g(t) a, b { rx(t) a; cx a, b; }\n";
        let own = [
            "h q;",
            "g(0.5) q[1],q[0];",
            "if(c==2) x q[2];",
            "barrier q;",
            "x /* ; */ q[1];",
            "measure q -> c;",
        ];
        let others = ["g(0.51) q[1],q[0];", "x /* ; */ q[2];", "// h q;\n", "if(c==2) h q;", "h q[0];", "\n"];
        let template = Template::new([head, &own.concat()].concat().as_bytes(), &no_includes).unwrap();
        let mut random = fastrand::Rng::with_seed(0);
        for _ in 0..100 {
            let body: String =
                (0..40).map(|_| *random.choice([own, others].as_flattened()).unwrap()).collect();
            let mutant = [head, &body].concat();
            let parsed = parse(mutant.as_bytes(), &no_includes).unwrap();
            assert_eq!(
                template.resume(mutant.as_bytes()),
                Some(Mutant::between(template.circuit(), &parsed)),
                "{mutant}"
            );
        }
        assert!(template.statements.get().is_some());
    }

    fn agrees(original: &str) {
        let template = Template::new(original.as_bytes(), &no_includes).unwrap();
        let pieces = [
            "",
            "//",
            "\n",
            ";",
            "s",
            "1",
            " ",
            "x q[1];",
            "if(c==1) ",
            "qreg r[1];",
            "\nt q[0];",
            "else t q;",
            "n = 2;",
            "/*",
            "h $7;",
            "end;",
            "while (c[0]) x $0;",
        ];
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
        assert!(resumed > 500, "{resumed}");
    }
}

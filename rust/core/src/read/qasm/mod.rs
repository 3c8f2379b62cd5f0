//! Reads OpenQASM 2: the language as Qiskit's legacy loader has it, with its extended `qelib1.inc`.
//!
//! One pass goes from bytes to a flat [`Circuit`]. Where a file defines a gate that the library also has, the
//! file's definition holds; Qiskit ignores it, which would hide a mutation inside it.

mod apply;
mod declare;
mod expr;
mod lex;
mod resume;
mod scope;
mod version;

pub use resume::Template;
pub(super) use version::is_version_3;

use super::decode;
use crate::circuit::Circuit;
use crate::error::{Code, Error, Result};
use crate::{interrupt, limits};
use apply::Output;
use lex::{Scanner, show};
use scope::Scope;

/// The surroundings of the file that is being read.
pub trait Surroundings {
    /// Fetches an include file by the name that the program gives it.
    fn include(&self, name: &str) -> Result<Vec<u8>>;

    /// Hears of something that was read, but perhaps not as its author meant.
    fn warn(&self, _warning: Error) {}
}

impl<F: Fn(&str) -> Result<Vec<u8>>> Surroundings for F {
    fn include(&self, name: &str) -> Result<Vec<u8>> {
        self(name)
    }
}

/// Surroundings, as the parser takes them.
pub type Includes<'a> = &'a dyn Surroundings;

/// For text that has no folder to include from.
pub fn no_includes(name: &str) -> Result<Vec<u8>> {
    Err(Error::new(Code::Io, format!("cannot include '{name}' here; paste its text in")))
}

/// Parses UTF-8 text; see [`decode`] for other encodings. An error has a line and column but no path.
///
/// ```
/// use qcanon_core::read::qasm::{no_includes, parse};
///
/// let circuit = parse(b"qreg q[2]; sx q; CX q[0],q[1];", &no_includes).unwrap();
/// assert_eq!((circuit.qubits, circuit.ops.len()), (2, 3));
/// ```
pub fn parse(text: &[u8], includes: Includes) -> Result<Circuit> {
    Ok(Parser::run(text, includes, &mut |_| {})?.into_circuit())
}

/// The parser's progress at the end of a top-level statement.
#[derive(Clone, Copy)]
struct Mark {
    offset: usize,
    ops: usize,
    cost: usize,
    declared: bool,
}

struct Parser<'a> {
    scope: Scope,
    output: Output,
    includes: Includes<'a>,
    /// The files being included, outermost first.
    including: Vec<String>,
    included_bytes: usize,
}

impl<'a> Parser<'a> {
    fn run(text: &[u8], includes: Includes<'a>, mark: &mut dyn FnMut(Mark)) -> Result<Self> {
        let output = Output { ops: Vec::with_capacity((text.len() / 16).min(1 << 20)), cost: 0 };
        let mut parser =
            Self { scope: Scope::default(), output, includes, including: Vec::new(), included_bytes: 0 };
        parser.file(text, mark)?;
        if parser.scope.registers.is_empty() {
            let message = "there is no circuit here; an OpenQASM file needs at least 'qreg q[size];'";
            return Err(Scanner { text, at: 0 }.error(Code::Invalid, text.len(), message));
        }
        Ok(parser)
    }

    fn into_circuit(self) -> Circuit {
        Circuit { qubits: self.scope.qubits, bits: self.scope.bits, ops: self.output.ops }
    }

    fn file(&mut self, text: &[u8], mark: &mut dyn FnMut(Mark)) -> Result<()> {
        let scanner = &mut Scanner { text, at: 0 };
        if scanner.eat("OPENQASM") {
            let start = scanner.start();
            if !scanner.real().is_ok_and(|version| version == 2.0) {
                return Err(scanner.error(
                    Code::Syntax,
                    start,
                    "unknown version; write 'OPENQASM 2.0;' or 'OPENQASM 3.0;'",
                ));
            }
            scanner.expect(";")?;
        }
        while scanner.peek().is_some() {
            interrupt::poll();
            if scanner.eat(";") {
                continue;
            }
            let start = scanner.at;
            let word = scanner.name("a statement")?;
            let declared = is_declaration(word);
            if declared {
                self.declaration(scanner, word).map_err(|error| scanner.locate(error, start))?;
            } else {
                apply::statement(scanner, &self.scope, word, start, &mut self.output)?;
            }
            mark(Mark { offset: scanner.at, ops: self.output.ops.len(), cost: self.output.cost, declared });
        }
        Ok(())
    }

    fn declaration(&mut self, scanner: &mut Scanner, word: &[u8]) -> Result<()> {
        match word {
            b"qreg" | b"creg" => declare::register(scanner, &mut self.scope, word == b"qreg"),
            b"gate" => declare::gate(scanner, &mut self.scope),
            b"opaque" => declare::opaque(scanner, &mut self.scope),
            b"include" => self.include(scanner),
            _ => Err(Error::new(Code::Syntax, "the version line must come first, and only once")),
        }
    }

    fn include(&mut self, scanner: &mut Scanner) -> Result<()> {
        let name = show(scanner.string()?).into_owned();
        scanner.expect(";")?;
        if name == "qelib1.inc" {
            self.scope.has_qelib1 = true;
            return Ok(());
        }
        if self.including.contains(&name) {
            return Err(Error::new(Code::Invalid, format!("'{name}' includes itself; remove this line")));
        }
        limits::NESTING.check(self.including.len() + 1)?;
        let bytes = self.includes.include(&name)?;
        // Opening a file is charged too, or empty files that include one another could take for ever.
        self.included_bytes += bytes.len().max(1 << 14);
        limits::FILE_BYTES.check(self.included_bytes)?;
        self.including.push(name.clone());
        self.file(decode(&bytes).as_bytes(), &mut |_| {}).map_err(|error| error.in_file(&name))?;
        self.including.pop();
        Ok(())
    }
}

fn is_declaration(word: &[u8]) -> bool {
    matches!(word, b"qreg" | b"creg" | b"gate" | b"opaque" | b"include" | b"OPENQASM")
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

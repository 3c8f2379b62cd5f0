//! OpenQASM 2, as Qiskit's legacy loader has it, with its extended `qelib1.inc`.
//!
//! One pass goes from bytes to a flat circuit, with no tree in between. Where a file defines a gate that the library
//! also has, the file's definition holds; Qiskit ignores it, which would hide a mutation inside it.

mod apply;
mod declare;
mod expr;
mod scope;

pub use apply::Output;
pub use scope::Scope;

use super::files::{Files, Includes, Mark, Parsed};
use super::lex::{Scanner, show};
use crate::circuit::{Circuit, Scheme};
use crate::error::{Code, Error, Result};
use crate::interrupt;

/// Reads a program, and tells `mark` of the end of each statement.
pub fn parse(text: &[u8], includes: Includes, mark: &mut dyn FnMut(Mark)) -> Result<Parsed<Scope>> {
    let output = Output { ops: Vec::with_capacity((text.len() / 16).min(1 << 20)), cost: 0 };
    let mut parser = Parser { scope: Scope::default(), output, files: Files::new(includes) };
    parser.file(text, mark)?;
    let Parser { scope, output, files } = parser;
    if scope.registers.is_empty() {
        let message = "there is no circuit here; an OpenQASM file needs at least 'qreg q[size];'";
        return Err(Scanner { text, at: 0 }.error(Code::Invalid, text.len(), message));
    }
    let circuit = Circuit { qubits: scope.qubits, bits: scope.bits, ops: output.ops, scheme: Scheme::C1 };
    Ok(Parsed { circuit, names: (!files.has_included()).then_some(scope) })
}

/// Reads one statement of a mutant, unless it is in error or a declaration.
pub fn resume(scanner: &mut Scanner, scope: &Scope, output: &mut Output) -> Option<()> {
    let start = scanner.at;
    let word = scanner.name("").ok().filter(|word| !is_declaration(word))?;
    apply::statement(scanner, scope, word, start, output).ok()
}

struct Parser<'a> {
    scope: Scope,
    output: Output,
    files: Files<'a>,
}

impl Parser<'_> {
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
            mark(Mark {
                offset: scanner.at,
                ops: self.output.ops.len(),
                cost: self.output.cost,
                declared,
                physical: 0,
            });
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
        if name == "qelib1.inc" || name == "hqslib1.inc" {
            self.scope.has_qelib1 = true;
            self.scope.has_hqslib1 |= name == "hqslib1.inc";
            return Ok(());
        }
        let text = self.files.open(&name)?;
        self.file(text.as_bytes(), &mut |_| {}).map_err(|error| error.in_file(&name))?;
        self.files.close();
        Ok(())
    }
}

fn is_declaration(word: &[u8]) -> bool {
    matches!(word, b"qreg" | b"creg" | b"gate" | b"opaque" | b"include" | b"OPENQASM")
}

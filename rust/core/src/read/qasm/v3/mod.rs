//! OpenQASM 3, as its specification defines it.
//!
//! Each statement at the top level is parsed into a tree and run at once. Running it writes out library gates:
//! definitions are expanded, modifiers applied and loops unrolled. `docs/inputs.md` lists what is out of scope.

mod annotations;
mod arithmetic;
mod arrays;
mod braket;
mod control;
mod evaluate;
mod gates;
mod hindsight;
mod libraries;
mod outline;
mod parse_statements;
mod parse_terms;
mod plain;
mod recognise;
mod state;
mod syntax;
mod variables;

use std::borrow::Cow;

pub use hindsight::names_before_export;
pub use libraries::{BESIDE_QELIB1, Library, Meaning, QIBO, QUANTINUUM, controllable};
pub use parse_terms::Parser;
pub use state::Globals;
pub use syntax::{Selector, Term};

use super::files::{Files, Includes, Mark, Parsed};
use super::lex::Scanner;
use crate::circuit::{Circuit, FIRST_HIDDEN, Formula, Nested, Op, Qubit, Scheme, flow};
use crate::error::{Code, Error, Result};
use hindsight::Hindsight;
use outline::Outline;
use state::Interpreter;
use syntax::{Action, Jump};

struct Program<'a, 'm> {
    interpreter: Interpreter<'static>,
    files: Files<'a>,
    mark: &'m mut dyn FnMut(Mark),
    physical: usize,
    has_ended: bool,
    warnings: Vec<Error>,
}

/// Reads a program, and tells `mark` of the end of each statement.
pub fn parse(text: &[u8], includes: Includes, mark: &mut dyn FnMut(Mark)) -> Result<Parsed<Globals>> {
    let program = Program::read(text, includes, mark, false)?;
    let Program { interpreter, files, physical, has_ended, warnings, .. } = program;
    warnings.into_iter().for_each(|warning| includes.warn(warning));
    // What a mutant adds would have to be read in the light of the whole program.
    let needs_the_whole = interpreter.depends_on_toolchain()
        || !interpreter.hindsight.outputs.is_empty()
        || !interpreter.findings.requests.is_empty();
    let (mut ops, globals) = (interpreter.output.ops, interpreter.globals.into_owned());
    let mut scheme = globals.scheme;
    if globals.hidden.count > 0 {
        flow::renumber_hidden_bits(&mut ops);
        if ops.iter().flat_map(Op::bits).any(|bit| bit >= FIRST_HIDDEN) {
            scheme = Scheme::C2;
        }
    }
    // A pragma at the very end would run on into whatever a mutant adds there.
    let last_line = text.trim_ascii_end().rsplit(|byte| *byte == b'\n').next().unwrap_or_default();
    let ends_in_pragma = memchr::memmem::find(last_line, b"pragma").is_some();
    let can_resume =
        !(files.has_included() || globals.hidden.count > 0 || has_ended || needs_the_whole || ends_in_pragma);
    let circuit = Circuit { qubits: globals.qubits.max(physical), bits: globals.bits, ops, scheme };
    Ok(Parsed { circuit, names: can_resume.then_some(globals) })
}

/// The operations of a program, with its control flow as a tree. It gives no warnings.
pub fn outline(text: &[u8], includes: Includes) -> Result<Vec<Nested>> {
    let interpreter = Program::read(text, includes, &mut |_| {}, true)?.interpreter;
    Ok(interpreter.outline.unwrap_or_default().block(interpreter.output.ops))
}

impl<'a, 'm> Program<'a, 'm> {
    fn read(
        text: &[u8],
        includes: Includes<'a>,
        mark: &'m mut dyn FnMut(Mark),
        as_tree: bool,
    ) -> Result<Self> {
        let first = Self::read_once(text, includes, mark, false, Hindsight::default())?;
        let at_the_end = |error| Scanner { text, at: 0 }.locate(error, text.trim_ascii_end().len());
        let hindsight = Hindsight::of(&first.interpreter).map_err(at_the_end)?;
        if as_tree || hindsight != Hindsight::default() {
            return Self::read_once(text, includes, first.mark, as_tree, hindsight);
        }
        Ok(first)
    }

    fn read_once(
        text: &[u8],
        includes: Includes<'a>,
        mark: &'m mut dyn FnMut(Mark),
        as_tree: bool,
        hindsight: Hindsight,
    ) -> Result<Self> {
        let mut interpreter = Interpreter::new(Cow::Owned(Globals::default()));
        interpreter.hindsight = hindsight;
        interpreter.outline = as_tree.then(Outline::default);
        interpreter.open(Jump::End, None);
        let mut program = Self {
            interpreter,
            files: Files::new(includes),
            mark,
            physical: 0,
            has_ended: false,
            warnings: Vec::new(),
        };
        program.file(text, true)?;
        program.interpreter.close()?;
        program.interpreter.answer_requests(program.physical)?;
        Ok(program)
    }

    fn file(&mut self, text: &[u8], is_main: bool) -> Result<()> {
        let mut parser = Parser { scanner: &mut Scanner { text, at: 0 }, depth: 0 };
        if parser.scanner.eat_word("OPENQASM") {
            parser.scanner.real().and_then(|_| parser.scanner.expect(";"))?;
        }
        while parser.scanner.peek().is_some() {
            if self.has_ended || !self.interpreter.take_plain_gate(parser.scanner) {
                self.statement(&mut parser)?;
            }
            let interpreter = &mut self.interpreter;
            let physical = std::mem::take(&mut interpreter.findings.physical);
            self.physical = self.physical.max(physical);
            if is_main {
                let (ops, declared) =
                    (interpreter.output.ops.len(), std::mem::take(&mut interpreter.changed));
                (self.mark)(Mark {
                    offset: parser.scanner.at,
                    ops,
                    cost: interpreter.cost,
                    declared,
                    physical,
                });
            }
        }
        Ok(())
    }

    fn statement(&mut self, parser: &mut Parser) -> Result<()> {
        let statement = parser.statement()?;
        let start = self.interpreter.output.ops.len();
        let result = match &statement.action {
            _ if self.has_ended => Ok(()),
            Action::Include(name) => self.include(name),
            _ => self.interpreter.execute(&statement).map(|ending| self.has_ended = ending.is_some()),
        };
        let interpreter = &mut self.interpreter;
        let mixed =
            || state::invalid("physical qubits such as $0 cannot be mixed with declared ones; use one kind");
        let result = result.and_then(|()| {
            if self.physical.max(interpreter.findings.physical) > 0 && interpreter.globals.qubits > 0 {
                Err(mixed())
            } else {
                Ok(())
            }
        });
        result.map_err(|error| {
            parser.scanner.locate(error, interpreter.failed_at.take().unwrap_or(statement.at))
        })?;

        let prologue = std::mem::take(&mut interpreter.prologues[0]);
        interpreter.output.ops.splice(start..start, prologue);
        for message in &interpreter.findings.warnings[self.warnings.len()..] {
            self.warnings.push(*parser.scanner.error(Code::Invalid, statement.at, message));
        }
        Ok(())
    }

    fn include(&mut self, name: &str) -> Result<()> {
        if name == "stdgates.inc" || name == "qelib1.inc" {
            self.interpreter.globals_mut().has_stdgates = true;
            return Ok(());
        }
        let (text, outer) = (self.files.open(name)?, self.interpreter.file);
        (self.interpreter.file, self.interpreter.body_file) = (self.files.opened, self.files.opened);
        self.file(text.as_bytes(), false).map_err(|error| error.in_file(name))?;
        (self.interpreter.file, self.interpreter.body_file) = (outer, outer);
        self.files.close();
        Ok(())
    }
}

/// Reads the statements of a mutant, under the names that its original has declared.
pub struct Resumed<'g>(Interpreter<'g>);

impl<'g> Resumed<'g> {
    pub fn new(globals: &'g Globals) -> Self {
        Self(Interpreter::new(Cow::Borrowed(globals)))
    }

    /// Reads one statement, unless it is in error, changes the names, or needs a warning.
    pub fn statement(&mut self, scanner: &mut Scanner) -> Option<()> {
        if self.0.take_plain_gate(scanner) {
            return Some(());
        }
        let statement = Parser { scanner, depth: 0 }.statement().ok()?;
        self.0.execute(&statement).ok()?;
        (!self.0.changed && self.0.findings.warnings.is_empty() && self.0.findings.requests.is_empty())
            .then_some(())
    }

    /// The operations, what they cost, and one more than their highest physical qubit.
    pub fn finish(self) -> (Vec<Op>, usize, usize) {
        (self.0.output.ops, self.0.cost, self.0.findings.physical)
    }
}

/// The library gates that a toolchain's gate comes to, up to global phase. Its first operands are added `controls`.
pub fn expand(meaning: &Meaning, controls: usize, angles: &[f64], qubits: &[Qubit]) -> Result<Vec<Op>> {
    let mut interpreter = Interpreter::new(Cow::Owned(Globals::default()));
    let angles: Vec<_> = angles.iter().map(|angle| Formula::from(*angle)).collect();
    let (controls, targets) = qubits.split_at(controls);
    let gates = interpreter.apart(!controls.is_empty(), |inner| inner.expand(meaning, &angles, targets))?;
    Ok(if controls.is_empty() { gates } else { gates.controlled(controls)? }.ops)
}

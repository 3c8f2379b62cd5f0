//! A shortcut for the statement that exported files consist of: a library gate on single qubits, with plain angles.
//!
//! It goes from the text straight to the operation, several times as fast as through a tree. It never reports a fault:
//! whatever it is not sure of, it leaves to the parser and the interpreter.

use std::f64::consts::PI;

use smallvec::SmallVec;

use super::libraries::{self, Meaning};
use super::parse_terms::Parser;
use super::state::{Defined, Interpreter, Operand, Routine, Symbol};
use super::syntax::Term;
use crate::circuit::classical::{Binary, Value};
use crate::circuit::{Formula, Gate, Op, Qubit, repeated};
use crate::read::qasm::lex::Scanner;

impl Interpreter<'_> {
    /// Reads the next statement of the top level if it is a plain gate, and says whether it was.
    pub fn take_plain_gate(&mut self, scanner: &mut Scanner) -> bool {
        let start = scanner.at;
        let is_taken = self.plain_gate(scanner).is_some_and(|op| self.emit(op).is_ok());
        if !is_taken {
            scanner.at = start;
        }
        is_taken
    }

    fn plain_gate(&mut self, scanner: &mut Scanner) -> Option<Op> {
        let gate = self.library_gate(ascii_name(scanner)?)?;
        let mut angles = SmallVec::<[Formula; 4]>::new();
        for k in 0..gate.record().angles {
            scanner.eat(if k == 0 { "(" } else { "," }).then_some(())?;
            angles.push(self.plain_number(&Parser { scanner, depth: 0 }.term().ok()?)?.to_f64().into());
        }
        (angles.is_empty() || scanner.eat(")")).then_some(())?;
        let mut qubits = SmallVec::<[Qubit; 8]>::new();
        for left in (0..gate.record().qubits).rev() {
            qubits.push(self.plain_qubit(scanner)?);
            scanner.eat(if left == 0 { ";" } else { "," }).then_some(())?;
        }
        repeated(&qubits).is_none().then(|| Op::gate(gate, &qubits, &angles))
    }

    fn library_gate(&self, name: &str) -> Option<Gate> {
        match self.defined(name) {
            Some(Defined { routine: Routine::Gate(_, same), .. }) => *same,
            None if self.globals.has_stdgates => match libraries::with_stdgates(name)? {
                Meaning::Library(gate, _) => Some(gate),
                _ => None,
            },
            _ => None,
        }
    }

    /// The value of a term that has only numbers and π, and no arithmetic between two whole numbers.
    fn plain_number(&self, term: &Term) -> Option<Value> {
        let value = match term {
            Term::Literal(value) => value.clone(),
            Term::Name(name) if name == "pi" && !self.globals.symbols.contains_key(name) => Value::Real(PI),
            Term::Unary(operator, operand) => operator.apply(&self.plain_number(operand)?).ok()?,
            Term::Chain(first, rest) => {
                rest.iter().try_fold(self.plain_number(first)?, |left, (operator, right)| {
                    let right = self.plain_number(right)?;
                    let has_real = matches!((&left, &right), (Value::Real(_), _) | (_, Value::Real(_)));
                    let is_arithmetic = matches!(
                        operator,
                        Binary::Add | Binary::Subtract | Binary::Multiply | Binary::Divide
                    );
                    (has_real && is_arithmetic).then(|| operator.apply(&left, &right).ok())?
                })?
            }
            _ => return None,
        };
        value.to_f64().is_finite().then_some(value)
    }

    fn plain_qubit(&mut self, scanner: &mut Scanner) -> Option<Qubit> {
        if scanner.eat("$") {
            let Operand::Qubit(qubit) = self.physical(scanner.integer().ok()?).ok()? else { return None };
            return Some(qubit);
        }
        match self.globals.symbols.get(ascii_name(scanner)?)? {
            Symbol::Fixed(Operand::Qubit(qubit)) => Some(*qubit),
            Symbol::Fixed(Operand::Register(qubits)) if scanner.eat("[") => {
                // The check comes first, since an error is slow to make.
                scanner.peek().filter(u8::is_ascii_digit)?;
                qubits.get(scanner.integer().ok()?).copied().filter(|_| scanner.eat("]"))
            }
            _ => None,
        }
    }
}

/// A name, as far as it is ASCII. If it goes on in other letters, those are not what the caller expects next.
fn ascii_name<'a>(scanner: &mut Scanner<'a>) -> Option<&'a str> {
    scanner.at_name().then_some(())?;
    std::str::from_utf8(scanner.name("").ok()?).ok()
}

#[cfg(test)]
mod tests {
    use crate::read::qasm::{no_includes, parse};

    #[test]
    fn it_agrees_with_the_interpreter_after_any_small_change() {
        let gates = "qubit[12] q; qubit r; qubit[2] qé; int x; gate t a { h a; }\
                     gate rzz(f) a, b { cx a, b; rz(f) b; cx a, b; }";
        let on_declared = "cp(-3*pi/8) q[1], q[10]; U(1, 2e-1, -(0.5 + 1)) r; t q[0]; rzz(2) r, qé[1]; x r;";
        let pieces = ["", " ", "0", "-", "/2", "/0", "é", "_", ",", "[0]", "q", "**2", "()", "= 1", "e999"];
        let mut read = 0;
        for (head, body) in [
            (gates, on_declared),
            ("const int pi = 3; qubit r;", "rx(pi / 2) r;"),
            ("", "cx $1, $12; rz(0.5) $1;"),
        ] {
            let parsed = |body: String| {
                let text = format!("OPENQASM 3; include \"stdgates.inc\"; {head} {body}");
                parse(text.as_bytes(), &no_includes).ok()
            };
            let places: Vec<_> = body.char_indices().map(|(at, _)| at).collect();
            for (k, at) in places.iter().enumerate() {
                for (end, piece) in
                    places[k..].iter().take(4).flat_map(|end| pieces.map(|piece| (end, piece)))
                {
                    let changed = [&body[..*at], piece, &body[*end..]].concat();
                    // Within a block, the shortcut is never taken.
                    let plain = parsed(changed.clone());
                    assert_eq!(plain, parsed(format!("{{ {changed} }}")), "{changed}");
                    read += usize::from(plain.is_some());
                }
            }
        }
        assert!(read > 500, "{read}");
    }
}

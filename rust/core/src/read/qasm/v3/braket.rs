//! Pragmas. Only Braket's can change what a circuit does; all others are passed over.
//!
//! A `result` pragma asks for something of the final state. Where a device answers it by measuring each qubit in one
//! basis, it is read as those measurements. Any other request is an opaque operation on all qubits, so that circuits
//! which ask for different things are never equivalent.

use std::sync::Arc;

use foldhash::HashMap;

use super::parse_terms::{Parser, out_of_scope};
use super::state::{Interpreter, invalid};
use crate::circuit::matrix::{Complex, Matrix, ZERO};
use crate::circuit::{Bit, Gate, Op, Opaque, Qubit, repeated};
use crate::error::{Code, Error, Result};
use crate::limits;
use crate::read::qasm::lex::{Scanner, show};
use crate::read::synthesis::from_matrix;

/// The letter of a basis, and the qubit that is measured in it unless all are.
type Factor = (u8, Option<Qubit>);

/// What one `result` pragma asks for.
pub struct Request {
    /// Its text, without spaces.
    text: String,
    /// The measurements that answer it, if any do.
    measurements: Option<Vec<Factor>>,
}

impl Interpreter<'_> {
    pub fn pragma(&mut self, text: &str) -> Result<()> {
        let scanner = &mut Scanner { text: text.as_bytes(), at: 0 };
        if !scanner.eat_word("braket") {
            return Ok(());
        }
        self.findings.is_braket = true;
        match scanner.identifier("a word").unwrap_or_default() {
            "verbatim" => Ok(()),
            "result" => self.request(scanner).map_err(|error| Box::new(Error { position: None, ..*error })),
            // The positions within the pragma's text are not the file's.
            "unitary" => self.unitary(scanner).map_err(|error| Box::new(Error { position: None, ..*error })),
            "noise" => {
                Err(out_of_scope("pragma braket noise", "only ideal circuits are compared, so remove it"))
            }
            other => Err(out_of_scope(&format!("pragma braket {other}"), "remove it")),
        }
    }

    fn request(&mut self, scanner: &mut Scanner) -> Result<()> {
        let line = show(&scanner.text[scanner.at..]);
        let text: String = line.split("//").next().unwrap_or_default().split_whitespace().collect();
        let parser = &mut Parser { scanner, depth: 0 };
        let measurements = match parser.scanner.identifier("a kind of result")? {
            // The final state is compared in any case.
            _ if ["state_vector", "density_matrix", "density_matrixall"].contains(&text.as_str()) => {
                return Ok(());
            }
            "probability" => Some(self.targets(parser, b'z')?),
            "expectation" | "sample" => self.factors(parser)?,
            _ => None,
        };
        let measurements = measurements.filter(|_| parser.scanner.peek().is_none());
        self.findings.requests.push(Request { text, measurements });
        Ok(())
    }

    /// A list of qubits, or `all`.
    fn targets(&mut self, parser: &mut Parser, basis: u8) -> Result<Vec<Factor>> {
        if parser.scanner.eat_word("all") || parser.scanner.peek().is_none() {
            return Ok(vec![(basis, None)]);
        }
        let mut qubits = self.evaluate(&parser.operand()?)?.qubits()?;
        while parser.scanner.eat(",") {
            qubits.extend(self.evaluate(&parser.operand()?)?.qubits()?);
        }
        Ok(qubits.into_iter().map(|qubit| (basis, Some(qubit))).collect())
    }

    /// The factors of an observable such as `x(q[0]) @ z(q[1])`, if it is a product of the standard ones.
    fn factors(&mut self, parser: &mut Parser) -> Result<Option<Vec<Factor>>> {
        let mut factors = Vec::new();
        loop {
            let Ok(&[basis @ (b'i' | b'x' | b'y' | b'z' | b'h')]) = parser.scanner.name("") else {
                return Ok(None);
            };
            let is_enclosed = parser.scanner.eat("(");
            factors.extend(self.targets(parser, basis)?.into_iter().filter(|_| basis != b'i'));
            if is_enclosed {
                parser.scanner.expect(")")?;
            }
            if !parser.scanner.eat("@") {
                return Ok(Some(factors));
            }
        }
    }

    /// Ends the circuit with what its `result` pragmas ask for. `physical` counts its physical qubits.
    pub fn answer_requests(&mut self, physical: usize) -> Result<()> {
        if self.findings.requests.is_empty() {
            return Ok(());
        }
        let all: Vec<_> = (0..self.globals.qubits.max(physical)).map(|qubit| qubit as Qubit).collect();
        let Some(measurements) = joint_measurements(&self.findings.requests, &all) else {
            let texts: Vec<_> = self.findings.requests.iter().map(|request| request.text.as_str()).collect();
            // It writes a bit of its own, so that it is a part of the outcome.
            let (label, bits) = (format!("braket result {}", texts.join(";")), vec![self.new_outcome_bit()?]);
            return self.emit(Op::Opaque(Arc::new(Opaque { label, qubits: all, bits })));
        };
        let mut is_turned = vec![false; all.len()];
        for (basis, qubit) in &measurements {
            let mut turn = |gate, angles: &[_]| self.output.push(gate, &[*qubit], angles);
            match basis {
                _ if std::mem::replace(&mut is_turned[usize::from(*qubit)], true) => {}
                b'x' => turn(Gate::H, &[]),
                b'y' => [Gate::Sdg, Gate::H].into_iter().for_each(|gate| turn(gate, &[])),
                b'h' => turn(Gate::Ry, &[(-std::f64::consts::FRAC_PI_4).into()]),
                _ => {}
            }
        }
        measurements.into_iter().try_for_each(|(_, qubit)| {
            let bit = self.new_outcome_bit()?;
            self.emit(Op::Measure(qubit, bit))
        })
    }

    fn new_outcome_bit(&mut self) -> Result<Bit> {
        self.globals_mut().bits += 1;
        limits::BITS.check(self.globals.bits).map(|()| self.globals.bits as Bit - 1)
    }

    fn unitary(&mut self, scanner: &mut Scanner) -> Result<()> {
        let parser = &mut Parser { scanner, depth: 0 };
        parser.scanner.expect("(")?;
        parser.scanner.expect("[")?;
        let row = |parser: &mut Parser| {
            parser.scanner.expect("[").and_then(|()| parser.list("]", |parser| complex(parser.scanner)))
        };
        let rows: Vec<Vec<Complex>> = parser.list("]", row)?;
        parser.scanner.expect(")")?;
        let mut qubits = Vec::new();
        while parser.scanner.peek().is_some() {
            qubits.extend(self.evaluate(&parser.operand()?)?.qubits()?);
            _ = parser.scanner.eat(",") || parser.scanner.eat(";");
        }
        limits::MATRIX_QUBITS.check(qubits.len())?;
        let size = 1 << qubits.len();
        if rows.len() != size || rows.iter().any(|row| row.len() != size) || repeated(&qubits).is_some() {
            return Err(invalid(format!(
                "this unitary needs {size} rows of {size} entries, and distinct qubits"
            )));
        }
        // Braket's first qubit is the highest bit of an index.
        qubits.reverse();
        let gates = from_matrix(&Matrix::from_fn(size, size, |row, column| rows[row][column]), &qubits)?;
        self.charge(gates.ops.len())?;
        self.output.ops.extend(gates.ops);
        Ok(())
    }
}

/// The measurements that answer all the requests in one run, unless some qubit would need two bases.
fn joint_measurements(requests: &[Request], all: &[Qubit]) -> Option<Vec<(u8, Qubit)>> {
    let (mut measurements, mut bases) = (Vec::new(), HashMap::default());
    for request in requests {
        for (basis, qubit) in request.measurements.as_ref()? {
            for qubit in qubit.as_ref().map_or(all, std::slice::from_ref) {
                if bases.entry(*qubit).or_insert(basis) != &basis || measurements.len() > limits::BITS.most {
                    return None;
                }
                measurements.push((*basis, *qubit));
            }
        }
    }
    Some(measurements)
}

/// A number such as `0.5 - 0.5im`.
fn complex(scanner: &mut Scanner) -> Result<Complex> {
    let mut sum = ZERO;
    loop {
        let mut sign = 1.0;
        while let Some(byte @ (b'+' | b'-')) = scanner.peek() {
            (scanner.at, sign) = (scanner.at + 1, if byte == b'-' { -sign } else { sign });
        }
        let digits = show(scanner.numeral());
        let size: f64 = digits
            .parse()
            .map_err(|_| Error::new(Code::Syntax, "a unitary's entries must be plain numbers"))?;
        sum += sign * if scanner.eat_word("im") { Complex::new(0.0, size) } else { size.into() };
        if !matches!(scanner.peek(), Some(b'+' | b'-')) {
            return Ok(sum);
        }
    }
}

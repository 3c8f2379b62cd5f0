//! Pragmas. Only Braket's can change what a circuit does; all others are passed over.

use super::parse_terms::{Parser, out_of_scope};
use super::state::{Interpreter, invalid};
use crate::circuit::matrix::{Complex, Matrix, ZERO};
use crate::circuit::repeated;
use crate::error::{Code, Error, Result};
use crate::limits;
use crate::read::qasm::lex::{Scanner, show};
use crate::read::synthesis::from_matrix;

impl Interpreter<'_> {
    pub fn pragma(&mut self, text: &str) -> Result<()> {
        let scanner = &mut Scanner { text: text.as_bytes(), at: 0 };
        if !scanner.eat_word("braket") {
            return Ok(());
        }
        self.findings.is_braket = true;
        match scanner.identifier("a word").unwrap_or_default() {
            "verbatim" | "result" => Ok(()),
            // The positions within the pragma's text are not the file's.
            "unitary" => self.unitary(scanner).map_err(|error| Box::new(Error { position: None, ..*error })),
            "noise" => {
                Err(out_of_scope("pragma braket noise", "only ideal circuits are compared, so remove it"))
            }
            other => Err(out_of_scope(&format!("pragma braket {other}"), "remove it")),
        }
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

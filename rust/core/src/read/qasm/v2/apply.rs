//! The statements that add operations: gate calls, `measure`, `reset`, `barrier` and `if`.

use std::borrow::Cow;
use std::sync::Arc;

use smallvec::SmallVec;

use super::classical;
use super::expr::Expr;
use super::scope::{ANY, Callee, Register, Scope, built_in, not_finite};
use crate::circuit::flow::HiddenBits;
use crate::circuit::{Bit, Condition, Op, Qubit, repeated};
use crate::error::{Code, Result, counted};
use crate::limits;
use crate::read::qasm::lex::{Scanner, show};

/// The operations read so far.
#[derive(Default)]
pub struct Output {
    pub ops: Vec<Op>,
    /// What they cost to expand, which is held to [`limits::OPERATIONS`].
    pub cost: usize,
    pub hidden: HiddenBits,
    /// Whether there is an assignment, which scheme `c1` does not cover.
    pub needs_c2: bool,
}

impl Output {
    /// Whether it is all in the language's own operations.
    pub fn is_plain(&self) -> bool {
        !self.needs_c2 && self.hidden.count == 0
    }

    pub fn charge(&mut self, cost: usize) -> Result<()> {
        self.cost = self.cost.saturating_add(cost);
        limits::OPERATIONS.check(self.cost)
    }
}

/// One qubit or bit, or a whole register.
#[derive(Clone, Copy)]
struct Operand {
    first: usize,
    whole: Option<usize>,
}

impl Operand {
    fn nth(self, round: usize) -> usize {
        self.first + self.whole.map_or(0, |_| round)
    }
}

/// Reads the rest of the statement whose first word, at `start`, was `word`.
#[inline]
pub fn statement(
    scanner: &mut Scanner,
    scope: &Scope,
    word: &[u8],
    start: usize,
    output: &mut Output,
) -> Result<()> {
    match word {
        b"if" => conditional(scanner, scope, output),
        _ => operation(scanner, scope, word, start, output),
    }
    .map_err(|error| scanner.locate(error, start))
}

pub fn operation(
    scanner: &mut Scanner,
    scope: &Scope,
    word: &[u8],
    start: usize,
    output: &mut Output,
) -> Result<()> {
    match word {
        b"measure" => {
            let qubit = operand(scanner, scope, true)?;
            scanner.expect("->")?;
            let bit = operand(scanner, scope, false)?;
            scanner.expect(";")?;
            if qubit.whole != bit.whole {
                let message = "measure takes one qubit and one bit, or two registers of one size";
                return Err(scanner.error(Code::Invalid, start, message));
            }
            let rounds = qubit.whole.unwrap_or(1);
            output.charge(rounds)?;
            output.ops.extend((0..rounds).map(|k| Op::Measure(qubit.nth(k) as Qubit, bit.nth(k) as Bit)));
        }
        b"reset" => {
            let qubit = operand(scanner, scope, true)?;
            scanner.expect(";")?;
            let rounds = qubit.whole.unwrap_or(1);
            output.charge(rounds)?;
            output.ops.extend((0..rounds).map(|k| Op::Reset(qubit.nth(k) as Qubit)));
        }
        b"barrier" => _ = operands(scanner, scope)?,
        _ if matches!(scanner.peek(), Some(b'[' | b'=')) => {
            scanner.at = start;
            classical::assignment(scanner, scope, output)?;
        }
        _ => call(scanner, scope, word, start, output)?,
    }
    Ok(())
}

fn call(scanner: &mut Scanner, scope: &Scope, name: &[u8], start: usize, output: &mut Output) -> Result<()> {
    let callee = find_callee(scanner, scope, name, start)?;
    let mut angles = SmallVec::<[f64; 4]>::new();
    parenthesised(scanner, |scanner| {
        let at = scanner.start();
        let angle = Expr::argument(scanner, None, callee.ignores_angles)?;
        angles.push(angle.evaluate(&[]).ok_or_else(|| scanner.locate(not_finite(), at))?);
        Ok(())
    })?;
    let operands = operands(scanner, scope)?;
    check_counts(scanner, &callee, name, start, angles.len(), operands.len())?;
    let mut sizes = operands.iter().filter_map(|operand| operand.whole);
    let rounds = sizes.next().unwrap_or(1);
    if let Some(other) = sizes.find(|size| *size != rounds) {
        let message = format!("{} pairs registers of {rounds} and {other} qubits; use one size", show(name));
        return Err(scanner.error(Code::Invalid, start, message));
    }
    output.charge(callee.cost.saturating_mul(rounds))?;
    for round in 0..rounds {
        let qubits: SmallVec<[Qubit; 8]> =
            operands.iter().map(|operand| operand.nth(round) as Qubit).collect();
        check_distinct(scanner, name, start, &qubits)?;
        callee.expand(&angles, &qubits, &mut output.ops)?;
    }
    Ok(())
}

#[inline]
pub fn find_callee<'s>(
    scanner: &Scanner,
    scope: &'s Scope,
    name: &[u8],
    start: usize,
) -> Result<Cow<'s, Arc<Callee>>> {
    let found = scope.callee(name).map(Cow::Borrowed).or_else(|| scope.controlled(name).map(Cow::Owned));
    found.ok_or_else(|| {
        let advice = match built_in(name) {
            Some(_) => "add include \"qelib1.inc\"; before it",
            None => "check its spelling, or declare it with 'gate' or 'opaque'",
        };
        scanner.error(Code::Invalid, start, format!("the gate '{}' is not defined; {advice}", show(name)))
    })
}

#[inline]
pub fn check_counts(
    scanner: &Scanner,
    callee: &Callee,
    name: &[u8],
    start: usize,
    angles: usize,
    qubits: usize,
) -> Result<()> {
    for (noun, needed, given) in [("angle", callee.angles, angles), ("qubit", callee.qubits, qubits)] {
        if needed != given && needed != ANY {
            let advice = if given < needed { "add" } else { "remove" };
            let (needed, change) = (counted(needed, noun), counted(needed.abs_diff(given), noun));
            let message = format!("{} takes {needed} but got {given}; {advice} {change}", show(name));
            return Err(scanner.error(Code::Invalid, start, message));
        }
    }
    Ok(())
}

#[inline]
pub fn check_distinct(scanner: &Scanner, name: &[u8], start: usize, qubits: &[Qubit]) -> Result<()> {
    let Some(position) = repeated(qubits) else { return Ok(()) };
    let message =
        format!("{} has a repeated qubit as operand {}; give it distinct qubits", show(name), position + 1);
    Err(scanner.error(Code::Invalid, start, message))
}

/// Reads items with commas between, up to and including `close`. A last comma is allowed.
#[inline]
pub fn list<'a>(
    scanner: &mut Scanner<'a>,
    close: &str,
    mut item: impl FnMut(&mut Scanner<'a>) -> Result<()>,
) -> Result<()> {
    while !scanner.eat(close) {
        item(scanner)?;
        if !scanner.eat(",") {
            return if scanner.eat(close) {
                Ok(())
            } else {
                Err(scanner.unexpected(&format!("',' or '{close}'")))
            };
        }
    }
    Ok(())
}

/// Reads a list in parentheses, if one comes next.
#[inline]
pub fn parenthesised<'a>(
    scanner: &mut Scanner<'a>,
    item: impl FnMut(&mut Scanner<'a>) -> Result<()>,
) -> Result<()> {
    if scanner.eat("(") { list(scanner, ")", item) } else { Ok(()) }
}

#[inline]
fn operands(scanner: &mut Scanner, scope: &Scope) -> Result<SmallVec<[Operand; 5]>> {
    let mut operands = SmallVec::new();
    list(scanner, ";", |scanner| operand(scanner, scope, true).map(|operand| operands.push(operand)))?;
    Ok(operands)
}

#[inline]
fn register<'a>(scanner: &mut Scanner<'a>, scope: &Scope, quantum: bool) -> Result<(&'a [u8], Register)> {
    let (kind, keyword) =
        if quantum { ("a quantum register", "qreg") } else { ("a classical register", "creg") };
    let start = scanner.start();
    let name = scanner.name(kind)?;
    let message = match scope.registers.get(name) {
        Some(register) if register.quantum == quantum => return Ok((name, *register)),
        Some(_) => format!("'{}' is not {kind}, which is needed here", show(name)),
        None => {
            format!("the register '{0}' is not declared; add '{keyword} {0}[size];' before it", show(name))
        }
    };
    Err(scanner.error(Code::Invalid, start, message))
}

#[inline]
fn operand(scanner: &mut Scanner, scope: &Scope, quantum: bool) -> Result<Operand> {
    let (name, Register { first, size, .. }) = register(scanner, scope, quantum)?;
    if !scanner.eat("[") {
        return Ok(Operand { first, whole: Some(size) });
    }
    let start = scanner.start();
    let index = scanner.integer()?;
    if index >= size {
        let (name, index) = (show(name), show(&scanner.text[start..scanner.at]));
        let message =
            format!("{name}[{index}] is out of range: '{name}' has size {size}, and indices start at 0");
        return Err(scanner.error(Code::Invalid, start, message));
    }
    scanner.expect("]")?;
    Ok(Operand { first: first + index, whole: None })
}

/// The bits and the digits of a test such as `(c==3)`, which is the language's own, if one operation follows it.
fn comparison<'a>(scanner: &mut Scanner<'a>, scope: &Scope) -> Result<Option<(Operand, &'a [u8])>> {
    scanner.expect("(")?;
    if !scanner.at_name() {
        return Ok(None);
    }
    // pytket also tests single bits.
    let tested = operand(scanner, scope, false)?;
    if scanner.sees("=") && !scanner.sees("==") {
        return Err(scanner.unexpected("'=='"));
    }
    let digits = scanner.eat("==").then(|| scanner.digits().ok()).flatten();
    Ok(digits.filter(|_| scanner.eat(")") && !scanner.sees("{")).map(|digits| (tested, digits)))
}

fn conditional(scanner: &mut Scanner, scope: &Scope, output: &mut Output) -> Result<()> {
    let opening = scanner.at;
    let Some((tested, digits)) = comparison(scanner, scope)? else {
        scanner.at = opening;
        return classical::branch(scanner, scope, output);
    };
    let size = tested.whole.unwrap_or(1);
    let value = binary(digits, size);
    let (start, before) = (scanner.start(), output.ops.len());
    let word = scanner.name("a gate, 'measure' or 'reset'")?;
    operation(scanner, scope, word, start, output)?;
    let guarded = output.ops.split_off(before);
    output.charge((guarded.len() + digits.len()).saturating_mul(size / 8))?;
    // A register never holds a value that does not fit in it.
    if let Some(value) = value {
        let bits = (tested.first as Bit..).zip(value).collect();
        let condition = Arc::new(Condition { bits, negated: false });
        output.ops.extend(guarded.into_iter().map(|op| Op::If(condition.clone(), Arc::new(op))));
    }
    Ok(())
}

/// A decimal number as `width` bits, lowest first, if it fits.
fn binary(digits: &[u8], width: usize) -> Option<Vec<bool>> {
    let mut words: Vec<u32> = Vec::new();
    for digit in digits {
        let mut carry = u64::from(digit - b'0');
        for word in &mut words {
            carry += u64::from(*word) * 10;
            (*word, carry) = (carry as u32, carry >> 32);
        }
        words.extend((carry > 0).then_some(carry as u32));
        if words.last().is_some_and(|top| 32 * words.len() - top.leading_zeros() as usize > width) {
            return None;
        }
    }
    Some((0..width).map(|k| words.get(k / 32).is_some_and(|word| word >> (k % 32) & 1 == 1)).collect())
}

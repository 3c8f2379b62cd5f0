//! The statements that add names: `qreg`, `creg`, `gate` and `opaque`.

use std::sync::Arc;

use super::apply::{Output, check_counts, check_distinct, find_callee, list, parenthesised};
use super::expr::{Expr, Formals};
use super::scope::{Call, Callee, Meaning, Register, Scope, built_in};
use crate::circuit::Qubit;
use crate::error::{Code, Result};
use crate::limits;
use crate::read::Native;
use crate::read::qasm::lex::{Scanner, show};

const KEYWORDS: [&str; 11] =
    ["OPENQASM", "include", "qreg", "creg", "gate", "opaque", "measure", "reset", "barrier", "if", "pi"];

fn new_name<'a>(scanner: &mut Scanner<'a>, is_taken: impl Fn(&[u8]) -> bool) -> Result<&'a [u8]> {
    let start = scanner.start();
    let name = scanner.name("a name")?;
    let fault = if KEYWORDS.iter().any(|keyword| keyword.as_bytes() == name) {
        "is a keyword"
    } else if is_taken(name) {
        "is already defined"
    } else {
        return Ok(name);
    };
    Err(scanner.error(Code::Invalid, start, format!("'{}' {fault}; choose another name", show(name))))
}

pub fn register(scanner: &mut Scanner, scope: &mut Scope, output: &mut Output, quantum: bool) -> Result<()> {
    let name = new_name(scanner, |name| scope.is_taken(name))?;
    scanner.expect("[")?;
    let size = scanner.integer()?;
    scanner.expect("]")?;
    scanner.expect(";")?;
    // pytket works out its conditions in registers of its own, which are no part of the outcome.
    if !quantum && size > 0 && name.starts_with(b"tk_SCRATCH_BIT") {
        limits::BITS.check(size)?;
        let first = output.hidden.several(size)?[0] as usize;
        scope.registers.insert(name.into(), Register { quantum, first, size });
        return Ok(());
    }
    let (count, limit) =
        if quantum { (&mut scope.qubits, limits::QUBITS) } else { (&mut scope.bits, limits::BITS) };
    limit.check(count.saturating_add(size))?;
    scope.registers.insert(name.into(), Register { quantum, first: *count, size });
    *count += size;
    Ok(())
}

struct Signature<'a> {
    name: &'a [u8],
    angles: Formals<'a>,
    qubits: Formals<'a>,
}

fn signature<'a>(scanner: &mut Scanner<'a>, scope: &Scope, close: &str) -> Result<Signature<'a>> {
    let start = scanner.start();
    let name = new_name(scanner, |name| scope.is_taken(name))?;
    let (mut angles, mut qubits) = (Formals::default(), Formals::default());
    parenthesised(scanner, |scanner| {
        let formal = new_name(scanner, |name| angles.contains_key(name))?;
        angles.insert(formal, angles.len());
        Ok(())
    })?;
    list(scanner, close, |scanner| {
        let formal = new_name(scanner, |name| angles.contains_key(name) || qubits.contains_key(name))?;
        qubits.insert(formal, qubits.len());
        limits::QUBITS.check(qubits.len())
    })?;
    if qubits.is_empty() {
        return Err(scanner.error(
            Code::Invalid,
            start,
            format!("{} acts on no qubit; give it one", show(name)),
        ));
    }
    Ok(Signature { name, angles, qubits })
}

pub fn opaque(scanner: &mut Scanner, scope: &mut Scope) -> Result<()> {
    let Signature { name, angles, qubits } = signature(scanner, scope, ";")?;
    // Qiskit's exporter declares `delay` in this way, and its loader takes such a line for the built-in gate.
    let leaf = |meaning| Callee::leaf(angles.len(), qubits.len(), meaning);
    let callee = match (built_in(name), Native::named(&show(name))) {
        (Some(callee), _) if (callee.angles, callee.qubits) == (angles.len(), qubits.len()) => callee.clone(),
        (_, Some(Native::Reset)) if (angles.len(), qubits.len()) == (0, 1) => leaf(Meaning::Reset),
        (_, Some(Native::Save)) => leaf(Meaning::Body(Vec::new())),
        _ => leaf(Meaning::Opaque(show(name).into_owned())),
    };
    scope.defined.insert(name.into(), callee);
    Ok(())
}

pub fn gate(scanner: &mut Scanner, scope: &mut Scope) -> Result<()> {
    let signature = signature(scanner, scope, "{")?;
    let mut calls = Vec::new();
    while !scanner.eat("}") {
        if !scanner.eat(";") {
            calls.extend(call(scanner, scope, &signature)?);
        }
    }
    let depth = 1 + calls.iter().map(|call| call.callee.depth).max().unwrap_or(0);
    limits::NESTING.check(depth)?;
    let (angles, qubits) = (signature.angles.len(), signature.qubits.len());
    let cost = calls.iter().fold(1 + qubits / 10, |cost, call| {
        let arithmetic = call.angles.iter().map(Expr::length).sum::<usize>() / 32;
        (cost.saturating_add(call.callee.cost)).saturating_add(arithmetic)
    });
    let ignores_angles = !calls.iter().flat_map(|call| &call.angles).any(Expr::has_parameter);
    let callee = Callee { angles, qubits, cost, depth, ignores_angles, meaning: Meaning::Body(calls) };
    scope.defined.insert(signature.name.into(), Arc::new(callee));
    Ok(())
}

/// One statement of a body. A barrier gives no call.
fn call(scanner: &mut Scanner, scope: &Scope, signature: &Signature) -> Result<Option<Call>> {
    let start = scanner.start();
    let name = scanner.name("a gate or '}'")?;
    // Qiskit's `initialize` has resets in its body.
    if !matches!(name, b"barrier" | b"reset") && KEYWORDS.iter().any(|keyword| keyword.as_bytes() == name) {
        let message =
            format!("'{}' cannot stand in a gate definition; is a '}}' missing before it?", show(name));
        return Err(scanner.error(Code::Syntax, start, message));
    }
    let (mut angles, mut qubits) = (Vec::new(), Vec::new());
    parenthesised(scanner, |scanner| {
        let is_ignored = scope.callee(name).is_some_and(|callee| callee.ignores_angles);
        Expr::argument(scanner, Some(&signature.angles), is_ignored).map(|expr| angles.push(expr))
    })?;
    list(scanner, ";", |scanner| {
        let at = scanner.start();
        let formal = scanner.name("a qubit")?;
        let Some(position) = signature.qubits.get(formal) else {
            let message = format!(
                "'{}' is not a qubit of {}; add it to its heading",
                show(formal),
                show(signature.name)
            );
            return Err(scanner.error(Code::Invalid, at, message));
        };
        qubits.push(*position);
        Ok(())
    })?;
    if name == b"barrier" {
        return Ok(None);
    }
    let callee = match name {
        b"reset" => Callee::leaf(0, 1, Meaning::Reset),
        _ => find_callee(scanner, scope, name, start)?.into_owned(),
    };
    check_counts(scanner, &callee, name, start, angles.len(), qubits.len())?;
    check_distinct(
        scanner,
        name,
        start,
        &qubits.iter().map(|position| *position as Qubit).collect::<Vec<_>>(),
    )?;
    Ok(Some(Call { callee, angles, qubits }))
}

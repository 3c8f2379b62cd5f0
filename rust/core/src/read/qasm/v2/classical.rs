//! The classical statements that pytket and MQT Core write in version 2: any test in an `if`, a block after it, and
//! assignments to bits. Their expressions have the grammar of version 3.

use super::apply::{Output, operation};
use super::scope::Scope;
use crate::circuit::classical::{Expression, Kind, Type, Value};
use crate::circuit::{Bit, Op, flow};
use crate::error::{Code, Error, Result};
use crate::read::qasm::lex::Scanner;
use crate::read::qasm::v3::{Parser, Selector, Term};

/// Quantinuum's machines compute with registers as words of this many bits.
const WORD: usize = 64;

fn invalid(message: impl Into<String>) -> Box<Error> {
    Error::new(Code::Invalid, message)
}

/// The bits of a register, or the one bit that an index names.
fn bits_of(term: &Term, scope: &Scope) -> Result<Vec<Bit>> {
    let (whole, index) = match term {
        Term::Indexed(indexed) => (&indexed.0, Some(&indexed.1)),
        whole => (whole, None),
    };
    let Term::Name(name) = whole else {
        return Err(invalid("need a classical register or one of its bits here"));
    };
    let register = scope.registers.get(name.as_bytes()).filter(|register| !register.quantum);
    let register = register
        .ok_or_else(|| invalid(format!("'{name}' is no classical register; declare it with 'creg'")))?;
    let mut bits = (register.first..register.first + register.size).map(|bit| bit as Bit);
    let bit = match index {
        None => return Ok(bits.collect()),
        Some(Selector::One(Term::Literal(index))) => {
            usize::try_from(index.small_integer()?).ok().and_then(|at| bits.nth(at))
        }
        Some(_) => None,
    };
    let size = register.size;
    bit.map(|bit| vec![bit])
        .ok_or_else(|| invalid(format!("this is no index of '{name}', which has size {size}")))
}

/// With `as_words`, registers are widened so that no bit is lost before the result is stored.
fn expression(term: &Term, scope: &Scope, as_words: bool) -> Result<Expression> {
    let part = |term| expression(term, scope, as_words);
    match term {
        Term::Literal(value @ Value::Whole(..)) => Ok(value.clone().into()),
        Term::Unary(operator, operand) => part(operand)?.promoted_unary(*operator),
        Term::Chain(first, rest) => rest
            .iter()
            .try_fold(part(first)?, |left, (operator, right)| left.promoted_binary(*operator, part(right)?)),
        Term::Call(name, _) => {
            Err(invalid(format!("what the function '{name}' returns is not known; remove it")))
        }
        _ => match bits_of(term, scope)? {
            bits if bits.is_empty() => Ok(Value::literal(0).into()),
            bits => {
                let (width, is_register) = (bits.len(), matches!(term, Term::Name(_)));
                let loaded = Expression::Load(Type { kind: Kind::Bit, width }, bits.into());
                let word = Type { kind: Kind::Uint, width: width.max(WORD) };
                if as_words && is_register { loaded.cast(word) } else { Ok(loaded) }
            }
        },
    }
}

/// Reads a statement such as `c[0] = a[0] ^ b[1];`.
pub fn assignment(scanner: &mut Scanner, scope: &Scope, output: &mut Output) -> Result<()> {
    let mut parser = Parser { scanner, depth: 0 };
    let bits = bits_of(&parser.operand()?, scope)?;
    parser.scanner.expect("=")?;
    let term = parser.term()?;
    let value = expression(&term, scope, !matches!(term, Term::Name(_)))?;
    scanner.expect(";")?;
    output.charge(1 + (bits.len() + value.bits().len()) / 8)?;
    if !bits.is_empty() {
        output.ops.push(flow::assign(Type { kind: Kind::Bit, width: bits.len() }, &bits, value)?);
        output.needs_c2 = true;
    }
    Ok(())
}

/// Reads what follows the word `if`: a test, an operation or a block of them, and perhaps an `else` with another.
pub fn branch(scanner: &mut Scanner, scope: &Scope, output: &mut Output) -> Result<()> {
    let test = expression(&Parser { scanner, depth: 0 }.parenthesised()?, scope, false)?;
    let then = body(scanner, scope, output)?;
    let otherwise = if scanner.eat_word("else") { body(scanner, scope, output)? } else { Vec::new() };
    output.charge((1 + then.len() + otherwise.len()).saturating_mul(test.bits().len() / 8))?;
    output.ops.extend(match test.constant() {
        Some(known) if known.is_true() => then,
        Some(_) => otherwise,
        None => flow::select(vec![(test, then)], otherwise, &mut output.hidden)?,
    });
    Ok(())
}

fn body(scanner: &mut Scanner, scope: &Scope, output: &mut Output) -> Result<Vec<Op>> {
    let (before, is_block) = (output.ops.len(), scanner.eat("{"));
    while !(is_block && scanner.eat("}")) {
        let start = scanner.start();
        let word = scanner.name("a gate, 'measure' or 'reset'")?;
        operation(scanner, scope, word, start, output)?;
        if !is_block {
            break;
        }
    }
    Ok(output.ops.split_off(before))
}

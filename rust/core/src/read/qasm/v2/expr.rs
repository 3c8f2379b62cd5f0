//! Angle expressions, compiled to postfix so that evaluating them needs no recursion.

use smallvec::SmallVec;

use crate::error::{Code, Result};
use crate::limits;
use crate::read::qasm::lex::{Scanner, show};

#[derive(Clone, Copy)]
enum Token {
    Number(f64),
    Parameter(usize),
    Unary(fn(f64) -> f64),
    Binary(fn(f64, f64) -> f64),
}

/// An expression in the parameters of a gate definition.
#[derive(Clone, Default)]
pub struct Expr(SmallVec<[Token; 6]>);

/// The formal parameters in scope, with their positions.
pub type Formals<'a> = foldhash::HashMap<&'a [u8], usize>;

const SIGN_POWER: u8 = 3;

/// The function of this name. They come from `libm` so that hashes do not depend on the platform.
pub fn function(name: &[u8]) -> Option<fn(f64) -> f64> {
    Some(match name {
        b"sin" => libm::sin,
        b"cos" => libm::cos,
        b"tan" => libm::tan,
        b"asin" => libm::asin,
        b"acos" => libm::acos,
        b"atan" => libm::atan,
        b"exp" => libm::exp,
        b"ln" => libm::log,
        b"sqrt" => libm::sqrt,
        _ => return None,
    })
}

impl Expr {
    /// An argument of a gate. One that the gate ignores need be no real number: Qiskit writes the amplitudes or the
    /// labels of `initialize` there, such as `0.8j` or `+`.
    pub fn argument(scanner: &mut Scanner, formals: Option<&Formals>, is_ignored: bool) -> Result<Self> {
        let start = scanner.start();
        Self::parse(scanner, formals).or_else(|error| {
            let rest = &scanner.text[start..];
            let text = &rest[..rest.iter().position(|byte| b",();\n".contains(byte)).unwrap_or(0)];
            if !matches!(text, [.., b'j'] | [b'+' | b'-' | b'r' | b'l']) || !is_ignored {
                return Err(error);
            }
            scanner.at = start + text.len();
            Ok(Self([Token::Number(0.0)].into_iter().collect()))
        })
    }

    /// Whether it names a parameter.
    pub fn has_parameter(&self) -> bool {
        self.0.iter().any(|token| matches!(token, Token::Parameter(_)))
    }

    fn parse(scanner: &mut Scanner, formals: Option<&Formals>) -> Result<Self> {
        let mut expr = Self::default();
        expr.operators(scanner, formals, 0, 0)?;
        Ok(expr)
    }

    /// Reads an operand and every operator that binds at least as tightly as `least`.
    fn operators(
        &mut self,
        scanner: &mut Scanner,
        formals: Option<&Formals>,
        least: u8,
        depth: usize,
    ) -> Result<()> {
        limits::NESTING.check(depth).map_err(|error| scanner.locate(error, scanner.at))?;
        self.operand(scanner, formals, depth)?;
        loop {
            let (power, right_power, operator): (u8, u8, fn(f64, f64) -> f64) = match scanner.peek() {
                Some(b'+') => (1, 2, |a, b| a + b),
                Some(b'-') => (1, 2, |a, b| a - b),
                Some(b'*') => (2, 3, |a, b| a * b),
                Some(b'/') => (2, 3, |a, b| a / b),
                Some(b'^') => (4, 4, libm::pow),
                _ => return Ok(()),
            };
            if power < least {
                return Ok(());
            }
            scanner.at += 1;
            self.operators(scanner, formals, right_power, depth + 1)?;
            self.0.push(Token::Binary(operator));
        }
    }

    fn operand(&mut self, scanner: &mut Scanner, formals: Option<&Formals>, depth: usize) -> Result<()> {
        match scanner.peek() {
            Some(b'0'..=b'9' | b'.') => self.0.push(Token::Number(scanner.real()?)),
            Some(sign @ (b'+' | b'-')) => {
                scanner.at += 1;
                self.operators(scanner, formals, SIGN_POWER, depth + 1)?;
                self.0.extend((sign == b'-').then_some(Token::Unary(|value| -value)));
            }
            Some(b'(') => self.parenthesised(scanner, formals, depth)?,
            _ => {
                let start = scanner.at;
                let name = scanner.name("a number, 'pi' or '('")?;
                if name == b"pi" {
                    self.0.push(Token::Number(std::f64::consts::PI));
                } else if let Some(index) = formals.and_then(|formals| formals.get(name)) {
                    self.0.push(Token::Parameter(*index));
                } else if let Some(function) = function(name) {
                    self.parenthesised(scanner, formals, depth)?;
                    self.0.push(Token::Unary(function));
                } else {
                    let message =
                        format!("'{}' is not a parameter or a function; write its value", show(name));
                    return Err(scanner.error(Code::Invalid, start, message));
                }
            }
        }
        Ok(())
    }

    fn parenthesised(
        &mut self,
        scanner: &mut Scanner,
        formals: Option<&Formals>,
        depth: usize,
    ) -> Result<()> {
        scanner.expect("(")?;
        self.operators(scanner, formals, 0, depth + 1)?;
        scanner.expect(")")
    }

    /// The number of steps that evaluating it takes.
    pub fn length(&self) -> usize {
        self.0.len()
    }

    /// Its value, unless that or any part of it is not finite.
    pub fn evaluate(&self, parameters: &[f64]) -> Option<f64> {
        let mut stack = SmallVec::<[f64; 8]>::new();
        for token in &self.0 {
            let value = match *token {
                Token::Number(value) => value,
                Token::Parameter(index) => parameters[index],
                Token::Unary(function) => function(stack.pop()?),
                Token::Binary(operator) => {
                    let right = stack.pop()?;
                    operator(stack.pop()?, right)
                }
            };
            stack.push(Some(value).filter(|value| value.is_finite())?);
        }
        stack.pop()
    }
}

//! Parses expressions and types, by precedence climbing.

use super::syntax::{Name, Selector, Term, TypeName};
use crate::circuit::classical::{Binary, Integer, Kind, Type, Unary, Value};
use crate::error::{Code, Error, Result};
use crate::limits;
use crate::read::Native;
use crate::read::qasm::lex::{Scanner, show};

pub struct Parser<'s, 'a> {
    pub scanner: &'s mut Scanner<'a>,
    /// How many expressions and blocks are open.
    pub depth: usize,
}

/// Each operator with how tightly it binds. One that begins with another stands before it.
#[rustfmt::skip]
pub const OPERATORS: &[(&str, Binary, u8)] = {
    use Binary::*;
    &[
        ("**", Power, 12), ("*", Multiply, 10), ("/", Divide, 10), ("%", Remainder, 10), ("+", Add, 9),
        ("-", Subtract, 9), ("<<", ShiftLeft, 8), (">>", ShiftRight, 8), ("<=", AtMost, 7), (">=", AtLeast, 7),
        ("<", Less, 7), (">", Greater, 7), ("==", Equal, 6), ("!=", Unequal, 6), ("&&", And, 2), ("||", Or, 1),
        ("&", BitAnd, 5), ("^", BitXor, 4), ("|", BitOr, 3),
    ]
};
const UNARY_BINDING: u8 = 11;
const TIME_UNITS: [&str; 7] = ["dt", "ns", "us", "µs", "μs", "ms", "s"];

/// The error for a part of the language that has no meaning here.
pub fn out_of_scope(feature: &str, advice: &str) -> Box<Error> {
    Error::new(Code::Invalid, format!("'{feature}' is not supported; {advice}"))
}

impl Parser<'_, '_> {
    /// Runs `parse` one level deeper.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        limits::NESTING.check(self.depth).map_err(|error| self.scanner.locate(error, self.scanner.at))?;
        parse(self).inspect(|_| self.depth -= 1)
    }

    /// Items with commas between, up to and including `close`. A last comma is allowed.
    pub fn list<T, L: Default + Extend<T>>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<L> {
        let mut items = L::default();
        while !self.scanner.eat(close) {
            items.extend([item(self)?]);
            if !self.scanner.eat(",") && !self.scanner.sees(close) {
                return Err(self.scanner.unexpected(&format!("',' or '{close}'")));
            }
        }
        Ok(items)
    }

    pub fn name(&mut self) -> Result<Name> {
        self.scanner.identifier("a name").map(Name::new)
    }

    pub fn term(&mut self) -> Result<Term> {
        self.operators(0)
    }

    pub fn parenthesised(&mut self) -> Result<Term> {
        self.scanner.expect("(")?;
        let term = self.term()?;
        self.scanner.expect(")").map(|()| term)
    }

    /// An operand, and every operator that binds at least as tightly as `least`.
    fn operators(&mut self, least: u8) -> Result<Term> {
        let (first, mut rest) = (self.nested(Self::prefixed)?, Vec::new());
        while !self.sees_end_of_term()
            && let Some((sign, operator, binding)) =
                OPERATORS.iter().find(|(sign, ..)| self.scanner.sees(sign))
            && *binding >= least
        {
            self.scanner.at += sign.len();
            // Only the power groups from the right.
            let tighter = binding + u8::from(*operator != Binary::Power);
            rest.push((*operator, self.nested(|parser| parser.operators(tighter))?));
        }
        Ok(if rest.is_empty() { first } else { Term::Chain(first.into(), rest) })
    }

    fn sees_end_of_term(&mut self) -> bool {
        matches!(self.scanner.peek(), Some(b',' | b';' | b')' | b']'))
            || self.scanner.sees("++")
            || self.scanner.sees("->")
    }

    fn prefixed(&mut self) -> Result<Term> {
        let operator = match self.scanner.peek() {
            Some(b'-') => Some(Unary::Negate),
            Some(b'!') => Some(Unary::Not),
            Some(b'~') => Some(Unary::Complement),
            Some(b'+') => None,
            _ => return self.operand(),
        };
        self.scanner.at += 1;
        let operand = self.operators(UNARY_BINDING)?;
        Ok(match operator {
            Some(operator) => Term::Unary(operator, operand.into()),
            None => operand,
        })
    }

    /// An operand with its indices.
    pub fn operand(&mut self) -> Result<Term> {
        let primary = self.primary()?;
        self.indices(primary)
    }

    pub fn indices(&mut self, term: Term) -> Result<Term> {
        if !self.scanner.eat("[") {
            return Ok(term);
        }
        self.within_brackets(term)
    }

    /// The indices after a `[`. Those of an array's dimensions may have commas between.
    fn within_brackets(&mut self, term: Term) -> Result<Term> {
        let selector = self.selector()?;
        let goes_on = matches!(selector, Selector::One(_)) && self.scanner.eat(",");
        let indexed = Term::Indexed((term, selector).into());
        if goes_on {
            return self.nested(|parser| parser.within_brackets(indexed));
        }
        self.scanner.expect("]")?;
        self.nested(|parser| parser.indices(indexed))
    }

    pub fn selector(&mut self) -> Result<Selector> {
        if self.scanner.eat("{") {
            return self.list("}", Self::term).map(Selector::Set);
        }
        let mut parts = smallvec::SmallVec::<[Option<Term>; 3]>::new();
        loop {
            parts.push(if matches!(self.scanner.peek(), Some(b':' | b']')) {
                None
            } else {
                Some(self.term()?)
            });
            if parts.len() == 3 || !self.scanner.eat(":") {
                break;
            }
        }
        match &mut parts[..] {
            [only] => only.take().map(Selector::One).ok_or_else(|| self.scanner.unexpected("an index")),
            [start, end] => Ok(Selector::Range([start.take(), None, end.take()].into())),
            all => Ok(Selector::Range([0, 1, 2].map(|k| all[k].take()).into())),
        }
    }

    fn primary(&mut self) -> Result<Term> {
        match self.scanner.peek() {
            Some(b'0'..=b'9' | b'.') => return self.number(),
            Some(b'(') => return self.parenthesised(),
            Some(b'"' | b'\'') => return self.bit_string(),
            Some(b'{') => {
                self.scanner.at += 1;
                return self.list("}", Self::term).map(Term::List);
            }
            Some(b'$') => {
                self.scanner.at += 1;
                return self.scanner.integer().map(Term::Physical);
            }
            _ => {}
        }
        let start = self.scanner.at;
        let word = self.scanner.identifier("a value")?;
        Ok(match word {
            "true" | "false" => Term::Literal(Value::truth(word == "true")),
            "measure" => Term::Measure(self.nested(Self::operand)?.into()),
            _ if Native::named(word) == Some(Native::Measure) && self.sees_qubit() => {
                Term::Measure(self.nested(Self::operand)?.into())
            }
            "durationof" => {
                self.scanner.expect("(")?;
                self.block()?;
                self.scanner.expect(")").map(|()| Term::Duration)?
            }
            _ => match self.type_name(word).map_err(|error| self.scanner.locate(error, start))? {
                Some(ty) => Term::Cast(ty, self.parenthesised()?.into()),
                None if self.scanner.eat("(") => Term::Call(Name::new(word), self.list(")", Self::term)?),
                None => Term::Name(Name::new(word)),
            },
        })
    }

    pub fn sees_qubit(&mut self) -> bool {
        self.scanner.at_name() || self.scanner.sees("$")
    }

    /// The rest of the type that begins with `word`, if any does.
    pub fn type_name(&mut self, word: &str) -> Result<Option<TypeName>> {
        Ok(Some(match word {
            "qubit" | "qreg" => TypeName::Qubit(self.size()?),
            "creg" => TypeName::Classical(Kind::Bit, None),
            "duration" | "stretch" => TypeName::Duration,
            "array" => self.nested(Self::array_type)?,
            "readonly" if self.scanner.eat_word("array") => self.nested(Self::array_type)?,
            "mutable" => {
                return Err(out_of_scope(word, "return the new values, and store them in the caller"));
            }
            "complex" => return Err(out_of_scope("complex", "use two floats")),
            _ => match word.parse() {
                Ok(kind) => TypeName::Classical(kind, self.size()?),
                Err(_) => return Ok(None),
            },
        }))
    }

    fn array_type(&mut self) -> Result<TypeName> {
        self.scanner.expect("[")?;
        let item = self.required_type()?;
        self.scanner.expect(",")?;
        let is_open = self.scanner.eat("#dim") && self.scanner.eat("=");
        let lengths = self.list("]", Self::term)?;
        Ok(TypeName::Array(item.into(), if is_open { Vec::new() } else { lengths }))
    }

    /// A size in square brackets, if one comes next.
    pub fn size(&mut self) -> Result<Option<Box<Term>>> {
        if !self.scanner.eat("[") {
            return Ok(None);
        }
        let size = self.term()?;
        self.scanner.expect("]").map(|()| Some(size.into()))
    }

    fn number(&mut self) -> Result<Term> {
        let (start, digits) = (self.scanner.at, self.scanner.numeral());
        let after = self.scanner.at;
        let may_have_unit =
            self.scanner.peek().is_some_and(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii());
        match may_have_unit.then(|| self.scanner.identifier("a unit")).transpose()? {
            Some(unit) if TIME_UNITS.contains(&unit) => return Ok(Term::Duration),
            Some("im") => return Err(self.scanner.locate(out_of_scope("complex", "use two floats"), start)),
            _ => self.scanner.at = after,
        }
        let text = show(digits);
        let plain = if text.contains('_') { text.replace('_', "").into() } else { text.clone() };
        let value = match plain.parse::<u64>() {
            Ok(small) => Ok(Value::literal(small)),
            Err(_) if plain.len() > limits::INTEGER_BITS.most => Err(limits::INTEGER_BITS.refusal()),
            Err(_) => match (Integer::from_str_with_radix_prefix(&plain.to_ascii_lowercase()), plain.parse())
            {
                (Ok((whole, _)), _) => Value::wrapped(Type::LITERAL, whole),
                (_, Ok(real)) => Value::real(real),
                _ => Err(Error::new(Code::Syntax, format!("'{text}' is not a number"))),
            },
        };
        value.map(Term::Literal).map_err(|error| self.scanner.locate(error, start))
    }

    fn bit_string(&mut self) -> Result<Term> {
        let start = self.scanner.at;
        let digits: Vec<_> = self.scanner.string()?.iter().rev().filter(|digit| **digit != b'_').collect();
        if !(1..=limits::BITS.most).contains(&digits.len())
            || digits.iter().any(|digit| !b"01".contains(digit))
        {
            return Err(self.scanner.error(Code::Syntax, start, "a string must be bits, as in \"0101\""));
        }
        let ty = Type { kind: Kind::Bit, width: digits.len() };
        Value::from_bits(ty, digits.into_iter().map(|digit| *digit == b'1')).map(Term::Literal)
    }
}

//! Angles that depend on unbound parameters.
//!
//! A formula is a linear form: a constant, plus multiples of *atoms*. An atom is a parameter, or any expression that
//! is not linear, taken whole. So `t/2 + t/2` is `t`, while `sin(t)` is known only to equal itself.

use std::f64::consts::TAU;
use std::fmt;
use std::sync::Arc;

use crate::error::{Code, Error, Result};
use crate::limits;

/// A function of one real number, by its name in OpenQASM 3.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::Display)]
#[strum(serialize_all = "lowercase")]
#[expect(missing_docs, reason = "they are the usual functions")]
pub enum Function {
    Sin,
    Cos,
    Tan,
    #[strum(to_string = "arcsin", serialize = "asin")]
    Arcsin,
    #[strum(to_string = "arccos", serialize = "acos")]
    Arccos,
    #[strum(to_string = "arctan", serialize = "atan")]
    Arctan,
    Exp,
    #[strum(to_string = "log", serialize = "ln")]
    Log,
    Sqrt,
    Floor,
    Ceiling,
    Abs,
    /// The same angle, from 0 up to 2π.
    #[strum(serialize = "angle")]
    Wrap,
    /// The nearest value that an angle of this many bits can hold.
    #[strum(to_string = "angle[{0}]")]
    Round(u8),
}

impl Function {
    /// Its value. It comes from `libm`, so that hashes do not depend on the platform.
    pub fn apply(self, x: f64) -> f64 {
        match self {
            Self::Sin => libm::sin(x),
            Self::Cos => libm::cos(x),
            Self::Tan => libm::tan(x),
            Self::Arcsin => libm::asin(x),
            Self::Arccos => libm::acos(x),
            Self::Arctan => libm::atan(x),
            Self::Exp => libm::exp(x),
            Self::Log => libm::log(x),
            Self::Sqrt => libm::sqrt(x),
            Self::Floor => x.floor(),
            Self::Ceiling => x.ceil(),
            Self::Abs => x.abs(),
            Self::Wrap => x.rem_euclid(TAU),
            Self::Round(width) => {
                let steps = libm::exp2(width.into());
                (x / TAU * steps).round_ties_even().rem_euclid(steps) / steps * TAU
            }
        }
    }

    /// The function that is displayed as `name`.
    pub fn named(name: &str) -> Option<Self> {
        match name.strip_prefix("angle[").and_then(|rest| rest.strip_suffix(']')) {
            Some(width) => width.parse().ok().map(Self::Round),
            None => name.parse().ok(),
        }
    }
}

/// A value, and a bound on how far rounding has moved it.
type Rounded = (f64, f64);

/// What one operation of arithmetic may lose, as a share of its result.
const ROUNDING: f64 = 4.0 * f64::EPSILON;

/// What an atom is made of.
#[derive(Debug)]
#[expect(missing_docs, reason = "each is what its name says")]
pub enum Meaning {
    Parameter(String),
    Function(Function, Formula),
    Product(Formula, Formula),
    Power(Formula, Formula),
}

/// A parameter, or an expression that is not linear. Two are the same if their texts are.
#[derive(Clone, Debug)]
pub struct Atom(Arc<(String, Meaning)>);

impl Atom {
    /// Its text, by which atoms are ordered.
    pub fn text(&self) -> &str {
        &self.0.0
    }

    /// What it is made of.
    pub fn meaning(&self) -> &Meaning {
        &self.0.1
    }

    /// Whether it is a parameter by itself.
    pub fn is_parameter(&self) -> bool {
        matches!(self.0.1, Meaning::Parameter(_))
    }

    /// See [`Formula::with_rounding`]. A function makes more of its argument's.
    fn with_rounding(&self, value_of: &dyn Fn(&str) -> f64) -> Rounded {
        let spread = |(x, error): Rounded, function: &dyn Fn(f64) -> f64| {
            (function(x - error) - function(x)).abs() + (function(x + error) - function(x)).abs()
        };
        let (value, inherited) = match &self.0.1 {
            Meaning::Parameter(name) => return (value_of(name), 0.0),
            Meaning::Function(Function::Wrap, x) if !x.is_within_a_turn(value_of) => (f64::NAN, f64::NAN),
            Meaning::Function(function, x) => {
                let x = x.with_rounding(value_of);
                // A periodic function may come back to the same value within a large error.
                (function.apply(x.0), x.1 + spread(x, &|x| function.apply(x)))
            }
            Meaning::Product(a, b) => {
                let [(a, error_a), (b, error_b)] = [a, b].map(|factor| factor.with_rounding(value_of));
                (a * b, error_a * b.abs() + error_b * a.abs() + error_a * error_b)
            }
            Meaning::Power(base, exponent) => {
                let [base, exponent] = [base, exponent].map(|part| part.with_rounding(value_of));
                let by_base = spread(base, &|base| libm::pow(base, exponent.0));
                let by_exponent = spread(exponent, &|exponent| libm::pow(base.0.abs(), exponent));
                (libm::pow(base.0, exponent.0), by_base + by_exponent)
            }
        };
        (value, inherited + ROUNDING * value.abs())
    }
}

impl PartialEq for Atom {
    fn eq(&self, other: &Self) -> bool {
        self.text() == other.text()
    }
}

/// A real number that may depend on parameters.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Formula {
    /// What it is where every atom is zero.
    pub constant: f64,
    /// Each atom, in order, with a coefficient that is not zero.
    pub terms: Vec<(Atom, f64)>,
}

impl From<f64> for Formula {
    fn from(constant: f64) -> Self {
        Self { constant: constant + 0.0, terms: Vec::new() }
    }
}

impl Formula {
    fn atom(text: String, meaning: Meaning) -> Result<Self> {
        limits::FORMULA.check(text.len())?;
        Ok(Self { constant: 0.0, terms: vec![(Atom(Arc::new((text, meaning))), 1.0)] })
    }

    /// The parameter of this name.
    pub fn parameter(name: &str) -> Result<Self> {
        let is_plain =
            name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        Self::atom(
            if is_plain { name.to_owned() } else { format!("{name:?}") },
            Meaning::Parameter(name.to_owned()),
        )
    }

    /// Its value, if it has no parameter.
    pub fn number(&self) -> Option<f64> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// Itself, unless one of its numbers is not finite.
    pub fn finite(self) -> Result<Self> {
        if self.constant.is_finite() && self.terms.iter().all(|(_, times)| times.is_finite()) {
            return Ok(self);
        }
        Err(Error::new(Code::Invalid, "an angle is not finite; look for a division by zero or an overflow"))
    }

    fn map(&self, change: impl Fn(f64) -> f64) -> Self {
        let terms = self.terms.iter().map(|(atom, times)| (atom.clone(), change(*times)));
        Self {
            constant: change(self.constant) + 0.0,
            terms: terms.filter(|(_, times)| *times != 0.0).collect(),
        }
    }

    /// Its product with a number.
    pub fn scaled(&self, factor: f64) -> Self {
        self.map(|number| number * factor)
    }

    /// Its sum with another.
    pub fn plus(&self, other: &Self) -> Self {
        let mut terms = self.terms.clone();
        for (atom, times) in &other.terms {
            match terms.binary_search_by(|(own, _)| own.text().cmp(atom.text())) {
                Ok(at) => terms[at].1 += times,
                Err(at) => terms.insert(at, (atom.clone(), *times)),
            }
        }
        terms.retain(|(_, times)| *times != 0.0);
        Self { constant: self.constant + other.constant, terms }
    }

    /// Whether adding another would overflow a coefficient, or lose one whole.
    pub fn swallows(&self, other: &Self) -> bool {
        let is_lost = |a: f64, b: f64| !(a + b).is_finite() || a + b == a || a + b == b;
        let own = |atom: &Atom| self.terms.binary_search_by(|(own, _)| own.text().cmp(atom.text())).ok();
        other.terms.iter().any(|(atom, b)| own(atom).is_some_and(|at| is_lost(self.terms[at].1, *b)))
    }

    /// Its product with another.
    pub fn times(&self, other: &Self) -> Result<Self> {
        if let Some((formula, factor)) =
            other.number().map(|b| (self, b)).or(self.number().map(|a| (other, a)))
        {
            return Ok(formula.scaled(factor));
        }
        // Factors are ordered, and a lone term's coefficient is taken out, so that 2a·b and b·2a are one atom.
        let unit = |formula: &Self| match formula.terms[..] {
            [(ref atom, times)] if formula.constant == 0.0 => {
                (Self { constant: 0.0, terms: vec![(atom.clone(), 1.0)] }, times)
            }
            _ => (formula.clone(), 1.0),
        };
        let mut factors = [unit(self), unit(other)];
        factors.sort_by_cached_key(|(formula, _)| formula.to_string());
        let [(a, scale), (b, other_scale)] = factors;
        if scale * other_scale == 0.0 {
            return Err(Error::new(
                Code::Invalid,
                "a product of parameters is too small to hold; scale it up",
            ));
        }
        Ok(Self::atom(format!("(({a})*({b}))"), Meaning::Product(a, b))?.scaled(scale * other_scale))
    }

    /// Its quotient by another.
    pub fn over(&self, other: &Self) -> Result<Self> {
        match other.number() {
            Some(divisor) => self.map(|number| number / divisor).finite(),
            None => self.times(&other.power(&Self::from(-1.0))?),
        }
    }

    /// Itself to the power of another.
    pub fn power(&self, exponent: &Self) -> Result<Self> {
        match (self.number(), exponent.number()) {
            (Some(base), Some(exponent)) => Self::from(libm::pow(base, exponent)).finite(),
            (_, Some(1.0)) => Ok(self.clone()),
            (_, Some(2.0)) => self.times(self),
            _ => Self::atom(
                format!("(({self})**({exponent}))"),
                Meaning::Power(self.clone(), exponent.clone()),
            ),
        }
    }

    /// A function of it.
    pub fn apply(&self, function: Function) -> Result<Self> {
        let inner = if function == Function::Wrap { &self.unwrapped() } else { self };
        match inner.number() {
            Some(x) => Self::from(function.apply(x)).finite(),
            None => Self::atom(format!("{function}({inner})"), Meaning::Function(function, inner.clone())),
        }
    }

    /// A formula that differs from this by whole turns, and has no wrapped angle that it can do without.
    pub fn unwrapped(&self) -> Self {
        self.terms.iter().fold(Self::from(self.constant), |sum, (atom, times)| match &atom.0.1 {
            Meaning::Function(Function::Wrap, inner) if times.fract() == 0.0 => {
                sum.plus(&inner.scaled(*times))
            }
            _ => sum.plus(&Self { constant: 0.0, terms: vec![(atom.clone(), *times)] }),
        })
    }

    /// The same but for whole turns: 2ⁿ times an angle of n bits is one. Each such multiple is brought nearest to 0.
    pub fn without_whole_turns(mut self) -> Self {
        for (atom, times) in &mut self.terms {
            if let Meaning::Function(Function::Round(width), _) = atom.meaning() {
                let period = libm::exp2((*width).into());
                *times -= period * (*times / period - 0.5).ceil();
            }
        }
        self.terms.retain(|(_, times)| *times != 0.0);
        self
    }

    /// Its value where each parameter has the value that `value_of` gives for its name.
    pub fn evaluate(&self, value_of: &dyn Fn(&str) -> f64) -> f64 {
        self.with_rounding(value_of).0
    }

    /// The same, with its rounding. That is not a number if the value is none.
    pub fn with_rounding(&self, value_of: &dyn Fn(&str) -> f64) -> Rounded {
        self.terms.iter().fold((self.constant, 0.0), |(sum, error), (atom, times)| {
            let (value, own_error) = atom.with_rounding(value_of);
            let term = times * value;
            (sum + term, error + times.abs() * own_error + ROUNDING * (sum.abs() + term.abs()))
        })
    }

    /// Whether each parameter has a value that one declared as an `angle` can take.
    fn is_within_a_turn(&self, value_of: &dyn Fn(&str) -> f64) -> bool {
        let mut is_within = true;
        self.for_each_parameter(&mut |name| is_within &= (0.0..TAU).contains(&value_of(name)));
        is_within
    }

    /// Calls `visit` with the name of each parameter, perhaps more than once.
    pub fn for_each_parameter(&self, visit: &mut dyn FnMut(&str)) {
        for (atom, _) in &self.terms {
            match &atom.0.1 {
                Meaning::Parameter(name) => visit(name),
                Meaning::Function(_, x) => x.for_each_parameter(visit),
                Meaning::Product(a, b) | Meaning::Power(a, b) => {
                    [a, b].iter().for_each(|x| x.for_each_parameter(visit))
                }
            }
        }
    }
}

/// As an expression of OpenQASM 3. Different formulas have different texts, which hashes rely on.
impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (k, (atom, times)) in self.terms.iter().enumerate() {
            f.write_str(if *times < 0.0 {
                "-"
            } else if k > 0 {
                "+"
            } else {
                ""
            })?;
            if times.abs() != 1.0 {
                write!(f, "{:?}*", times.abs())?;
            }
            f.write_str(atom.text())?;
        }
        match (self.terms.is_empty(), self.constant) {
            (true, constant) => write!(f, "{constant:?}"),
            (false, 0.0) => Ok(()),
            (false, constant) => write!(f, "{constant:+?}"),
        }
    }
}

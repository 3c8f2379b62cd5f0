//! Works out terms: at once where they are known, and otherwise as expressions over bits or over parameters.

use std::f64::consts::{E, PI, TAU};
use std::sync::Arc;

use super::arithmetic::{binary, cast, never_equal, unary};
use super::state::{Body, Interpreter, Operand, Symbol, invalid};
use super::syntax::{Selector, Term, TypeName};
use crate::circuit::classical::{Binary, Expression, Kind, Type, Unary, Value};
use crate::circuit::{Bit, Formula, Op, Qubit, repeated};
use crate::error::Result;
use crate::limits;

impl Interpreter<'_> {
    pub fn evaluate(&mut self, term: &Term) -> Result<Operand> {
        self.charge_term()?;
        match term {
            Term::Literal(value) => Ok(value.clone().into()),
            Term::Duration => Ok(Operand::Duration),
            Term::Name(name) => self.value_of(name),
            Term::Physical(index) => self.physical(*index),
            Term::Unary(operator, operand) => {
                self.inner(operand).and_then(|operand| unary(*operator, operand))
            }
            Term::Chain(first, rest) => {
                let first = self.inner(first)?;
                rest.iter()
                    .try_fold(first, |left, (operator, right)| self.continue_chain(left, *operator, right))
            }
            Term::Joined(parts) => self.joined(parts),
            Term::Cast(ty, operand) => {
                let ty = self.classical_type(ty)?;
                cast(self.value_for(ty, operand)?, ty)
            }
            Term::Call(name, arguments) => self.function(name, arguments),
            Term::Indexed(indexed) => self.indexed(&indexed.0, &indexed.1),
            Term::List(items) => self.list(items),
            Term::Measure(qubits) => {
                let qubits = self.evaluate(qubits)?.qubits()?;
                let bits = self.globals_mut().hidden.several(qubits.len())?;
                self.measure(&qubits, &bits)?;
                Ok(load(Type { kind: Kind::Bit, width: bits.len() }, bits.into()))
            }
        }
    }

    /// Evaluates a part of a term. Its depth counts with that of the calls, so that the stack stays bounded.
    pub fn inner(&mut self, term: &Term) -> Result<Operand> {
        self.depth += 1;
        let operand = limits::NESTING.check(self.depth / 2).and_then(|()| self.evaluate(term));
        self.depth -= 1;
        operand
    }

    /// Evaluates a term whose value goes into this type.
    pub fn value_for(&mut self, ty: Type, term: &Term) -> Result<Operand> {
        self.wanting_real(ty.kind >= Kind::Float, |inner| inner.inner(term))
    }

    pub fn measure(&mut self, qubits: &[Qubit], bits: &[Bit]) -> Result<()> {
        if qubits.len() != bits.len() {
            return Err(invalid(format!(
                "{} qubits are measured into {} bits; make them as many",
                qubits.len(),
                bits.len()
            )));
        }
        qubits.iter().zip(bits).try_for_each(|(qubit, bit)| self.emit(Op::Measure(*qubit, *bit)))
    }

    fn value_of(&mut self, name: &str) -> Result<Operand> {
        Ok(match self.symbol(name)? {
            Some(Symbol::Fixed(value) | Symbol::Known { value, .. }) => value.clone(),
            Some(Symbol::Stored(ty, bits)) => load(*ty, bits.clone()),
            Some(Symbol::Input(value)) => {
                let value = value.clone();
                self.needs_c2();
                value
            }
            None => match name {
                "pi" | "π" => Value::Real(PI).into(),
                "tau" | "τ" => Value::Real(TAU).into(),
                "euler" | "ℇ" => Value::Real(E).into(),
                _ => return Err(invalid(format!("'{name}' is not declared; declare it before this line"))),
            },
        })
    }

    pub fn physical(&mut self, index: usize) -> Result<Operand> {
        if self.globals.qubits > 0 || matches!(self.body, Body::Gate(_)) {
            return Err(invalid(
                "a physical qubit such as $0 cannot stand beside declared ones, or in a gate's definition",
            ));
        }
        limits::QUBITS.check(index.saturating_add(1))?;
        self.findings.physical = self.findings.physical.max(index + 1);
        Ok(Operand::Qubit(index as Qubit))
    }

    fn continue_chain(&mut self, left: Operand, operator: Binary, right: &Term) -> Result<Operand> {
        let is_lazy = matches!(operator, Binary::And | Binary::Or);
        let known = if let Operand::Classical(left) = &left { left.constant() } else { None };
        if is_lazy && known.is_some_and(|left| left.is_true() == (operator == Binary::Or)) {
            return Ok(Value::truth(operator == Binary::Or).into());
        }
        let right = match &left {
            Operand::Classical(left) if is_lazy && known.is_none() => {
                let is_needed =
                    if operator == Binary::And { left.clone() } else { left.clone().unary(Unary::Not)? };
                self.evaluate_if(is_needed, right)?
            }
            _ => self.inner(right)?,
        };
        if matches!(operator, Binary::Equal | Binary::Unequal)
            && let Some(message) = never_equal(&left, &right).or_else(|| never_equal(&right, &left))
        {
            self.warn(message);
        }
        if operator == Binary::Divide && self.wants_real {
            self.check_quotient(&left, &right)?;
        }
        let result = binary(left, operator, right)?;
        let words = match &result {
            Operand::Classical(Expression::Constant(Value::Whole(_, number))) => {
                number.as_sign_words().1.len()
            }
            Operand::Symbolic(formula, _) => formula.terms.len(),
            _ => 0,
        };
        self.charge(words / 4).map(|()| result)
    }

    /// The specification cuts the quotient of whole numbers, and several toolchains do not. Where it goes into a real
    /// number, the program's author may have meant either.
    fn check_quotient(&mut self, dividend: &Operand, divisor: &Operand) -> Result<()> {
        let (Operand::Classical(a), Operand::Classical(b)) = (dividend, divisor) else { return Ok(()) };
        if !a.is_whole() || !b.is_whole() {
            return Ok(());
        }
        let remainder = a.clone().promoted_binary(Binary::Remainder, b.clone())?;
        if self.settled(remainder).is_ok_and(|remainder| !remainder.is_true()) {
            return Ok(());
        }
        Err(invalid(
            "this division of whole numbers can leave a remainder, and toolchains differ on whether 3/2 is 1 or 1.5; \
             write 3.0/2 for the fraction, or int(3/2) for the whole number",
        ))
    }

    /// A value that does not depend on what is measured, or does only on the bits that are being assumed.
    pub fn settled(&mut self, expression: Expression) -> Result<Value> {
        if let Expression::Constant(value) = expression {
            return Ok(value);
        }
        self.needed = expression.bits();
        self.needed.retain(|bit| !self.assumed.contains_key(bit));
        if self.needed.is_empty() {
            return expression.evaluate(&|bit| self.assumed[&bit]);
        }
        Err(invalid("this value depends on a measurement, but must be known before the circuit runs"))
    }

    pub fn known(&mut self, term: &Term) -> Result<Value> {
        let expression = self.value_for(Type::LITERAL, term)?.classical()?;
        self.settled(expression)
    }

    /// A number of qubits or bits.
    pub fn count(&mut self, term: &Term) -> Result<usize> {
        let count = self.known(term)?.small_integer()?;
        usize::try_from(count)
            .ok()
            .filter(|count| *count > 0)
            .ok_or_else(|| invalid(format!("the size is {count}; give 1 or more")))
    }

    /// The size of a register, which may be empty.
    pub fn register_size(&mut self, term: &Term) -> Result<usize> {
        if self.known(term)?.is_true() { self.count(term) } else { Ok(0) }
    }

    /// The angle of a gate, or the exponent of a modifier.
    pub fn angle(&mut self, term: &Term) -> Result<Formula> {
        match self.wanting_real(true, |inner| inner.evaluate(term))? {
            Operand::Classical(expression) => Formula::from(self.settled(expression)?.to_f64()).finite(),
            Operand::Symbolic(formula, _) => formula.finite(),
            other => Err(other.is_not("an angle")),
        }
    }

    /// A type whose size is not given has 64 bits, unless it is `bit` or `bool`.
    pub fn classical_type(&mut self, name: &TypeName) -> Result<Type> {
        let TypeName::Classical(kind, size) = name else { return Err(invalid("need a classical type here")) };
        let width = match size {
            Some(size) => self.count(size)?,
            None => {
                if matches!(kind, Kind::Bit | Kind::Bool) {
                    1
                } else {
                    64
                }
            }
        };
        limits::BITS.check(width)?;
        match (kind, width) {
            (Kind::Float, 32 | 64) | (Kind::Bool, 1) => {}
            (Kind::Float, _) => return Err(invalid(format!("a float has 32 or 64 bits here, not {width}"))),
            (Kind::Bool, _) => return Err(invalid("a bool has no size")),
            (Kind::Angle, _) if width > 512 => return Err(invalid("an angle has at most 512 bits here")),
            _ => {}
        }
        self.charge(width / 256).map(|()| Type { kind: *kind, width })
    }

    fn function(&mut self, name: &str, arguments: &[Term]) -> Result<Operand> {
        if let Some(result) = self.call_subroutine(name, arguments)? {
            return Ok(result);
        }
        if name == "sizeof" {
            return self.size_of(arguments);
        }
        let of_one =
            if name == "popcount" { Some(Unary::Popcount) } else { name.parse().ok().map(Unary::Function) };
        let of_two = match name {
            "mod" => Some(Binary::Remainder),
            "pow" => Some(Binary::Power),
            _ => name.parse().ok(),
        };
        match (of_one, of_two, arguments) {
            // Toolchains agree on the floor of a quotient.
            (Some(operator), _, [x]) if name == "floor" => unary(operator, self.value_for(Type::LITERAL, x)?),
            (Some(operator), _, [x]) => unary(operator, self.inner(x)?),
            (_, Some(operator), [a, b]) => binary(self.inner(a)?, operator, self.inner(b)?),
            (None, None, _) => {
                Err(invalid(format!("the function '{name}' is not defined; define it with 'def'")))
            }
            _ => Err(invalid(format!(
                "{name} takes {}",
                if of_one.is_some() { "1 argument" } else { "2 arguments" }
            ))),
        }
    }

    /// The start, the step and the number of values of a range. Within a register of some `length`, an end may be left
    /// out, or counted back from the last item.
    pub fn range(
        &mut self,
        [start, step, end]: &[Option<Term>; 3],
        length: Option<usize>,
    ) -> Result<(i64, i64, usize)> {
        let step = step.as_ref().map_or(Ok(1), |step| self.known(step)?.small_integer())?;
        if step == 0 {
            return Err(invalid("a range cannot have the step 0"));
        }
        let mut bound = |term: &Option<Term>, is_low: bool| match (term, length) {
            (Some(term), _) => {
                self.known(term)?.small_integer().map(|at| from_the_end(at, length.unwrap_or(0)))
            }
            (None, Some(length)) => Ok(if is_low { 0 } else { length as i64 - 1 }),
            (None, None) => Err(invalid("the range of a loop needs both its ends")),
        };
        let (start, end) = (bound(start, step > 0)?, bound(end, step < 0)?);
        let steps = (i128::from(end) - i128::from(start)) * i128::from(step.signum());
        let count = steps.div_euclid(i128::from(step).abs()) + 1;
        Ok((start, step, count.clamp(0, i64::MAX.into()) as usize))
    }

    /// The positions that a selector picks among `length`.
    pub fn positions(&mut self, selector: &Selector, length: usize) -> Result<Vec<usize>> {
        let positions: Vec<_> = match selector {
            Selector::One(index) => return Ok(vec![self.position(index, length)?]),
            Selector::Set(indices) => {
                indices.iter().map(|index| self.position(index, length)).collect::<Result<_>>()?
            }
            Selector::Range(range) => {
                let (start, step, count) = self.range(range, Some(length))?;
                (0..count as i64)
                    .map(|k| within(start.saturating_add(k.saturating_mul(step)), length))
                    .collect::<Result<_>>()?
            }
        };
        self.charge(positions.len() / 8)?;
        if positions.is_empty() {
            Err(invalid("this slice is empty; let it hold at least one item"))
        } else {
            Ok(positions)
        }
    }

    pub fn position(&mut self, index: &Term, length: usize) -> Result<usize> {
        within(from_the_end(self.known(index)?.small_integer()?, length), length)
    }

    fn indexed(&mut self, whole: &Term, selector: &Selector) -> Result<Operand> {
        let of_width = |width| Type { kind: Kind::Bit, width };
        match (self.inner(whole)?, selector) {
            (Operand::Register(qubits), Selector::One(index)) => {
                Ok(Operand::Qubit(qubits[self.position(index, qubits.len())?]))
            }
            (Operand::Register(qubits), _) => {
                register(self.positions(selector, qubits.len())?.into_iter().map(|at| qubits[at]).collect())
            }
            (Operand::Array(items), Selector::One(index)) => {
                Ok(items[self.position(index, items.len())?].clone())
            }
            (Operand::Array(items), _) => {
                let picked = self.positions(selector, items.len())?.into_iter().map(|at| items[at].clone());
                Ok(Operand::Array(Arc::new(picked.collect())))
            }
            (Operand::Classical(whole), Selector::One(index)) => {
                match (whole, self.value_for(Type::LITERAL, index)?.classical()?) {
                    (Expression::Load(ty, bits), Expression::Constant(at)) if ty.kind != Kind::Float => {
                        Ok(Operand::Classical(Expression::bit(
                            bits[within(from_the_end(at.small_integer()?, bits.len()), bits.len())?],
                        )))
                    }
                    (whole, index) => whole.binary(Binary::Index, index).map(Operand::Classical),
                }
            }
            (Operand::Classical(Expression::Load(ty, bits)), _) if ty.kind != Kind::Float => {
                let picked: Arc<[_]> =
                    self.positions(selector, bits.len())?.into_iter().map(|at| bits[at]).collect();
                Ok(Operand::Classical(Expression::Load(of_width(picked.len()), picked)))
            }
            (Operand::Classical(Expression::Constant(value @ Value::Whole(..))), _) => {
                let picked = self.positions(selector, value.ty().width.min(limits::BITS.most))?;
                Value::from_bits(of_width(picked.len()), picked.into_iter().map(|at| value.bit(at)))
                    .map(Operand::from)
            }
            (other, _) => Err(other.is_not("a register or a variable to index")),
        }
    }

    fn joined(&mut self, parts: &[Term]) -> Result<Operand> {
        let (mut qubits, mut bits) = (Vec::new(), Vec::new());
        for part in parts {
            match self.inner(part)? {
                Operand::Classical(Expression::Load(_, more)) if qubits.is_empty() => {
                    bits.extend(more.iter())
                }
                other if bits.is_empty() => qubits.extend(other.qubits()?),
                other => return Err(other.is_not("bits")),
            }
            limits::QUBITS.check(qubits.len()).and(limits::BITS.check(bits.len()))?;
        }
        self.charge((qubits.len() + bits.len()) / 8)?;
        if bits.is_empty() {
            return register(qubits.into());
        }
        Ok(Operand::Classical(Expression::Load(Type { kind: Kind::Bit, width: bits.len() }, bits.into())))
    }
}

/// An empty register holds 0.
fn load(ty: Type, bits: Arc<[Bit]>) -> Operand {
    if bits.is_empty() { Value::literal(0).into() } else { Operand::Classical(Expression::Load(ty, bits)) }
}

fn register(qubits: Arc<[Qubit]>) -> Result<Operand> {
    match repeated(&qubits) {
        Some(_) => Err(invalid("this names the same qubit twice; name each once")),
        None => Ok(Operand::Register(qubits)),
    }
}

fn from_the_end(index: i64, length: usize) -> i64 {
    if index < 0 { index + length as i64 } else { index }
}

fn within(index: i64, length: usize) -> Result<usize> {
    let fault = || {
        invalid(format!("the index {index} is out of range: the size is {length}, and indices start at 0"))
    };
    usize::try_from(index).ok().filter(|index| *index < length).ok_or_else(fault)
}

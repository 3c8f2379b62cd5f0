//! Declarations, aliases and assignments.

use std::sync::Arc;

use super::arithmetic::{binary, cast, in_angle};
use super::state::{Interpreter, Operand, Symbol, invalid};
use super::syntax::{Name, Role, Term, TypeName};
use crate::circuit::classical::{Binary, Expression, Kind, Type, Value};
use crate::circuit::{Bit, FIRST_HIDDEN, Formula, Op, Opaque, Qubit, flow};
use crate::error::Result;
use crate::limits;

pub fn zero(ty: Type) -> Result<Operand> {
    Value::literal(0).cast(ty).map(Operand::from)
}

/// The value of an input that is a float or an angle. A narrow angle takes only the values that it can hold.
pub fn parameter(name: &str, ty: Type) -> Result<Operand> {
    let any = Formula::parameter(name)?;
    Ok(Operand::Symbolic(if ty.kind == Kind::Angle { in_angle(any, Type::FLOAT, ty)? } else { any }, ty))
}

/// A value as a variable of this type would hold it. Unlike a cast, this refuses bits of another number.
pub fn converted(operand: Operand, ty: Type) -> Result<Operand> {
    let given = match &operand {
        Operand::Classical(Expression::Constant(value)) => value.ty(),
        Operand::Classical(Expression::Load(given, _)) => *given,
        _ => ty,
    };
    if (given.kind, ty.kind) == (Kind::Bit, Kind::Bit) && given.width != ty.width {
        return Err(invalid(format!("{} bits are assigned to {}; make them as many", given.width, ty.width)));
    }
    cast(operand, ty)
}

impl Interpreter<'_> {
    pub fn declaration(
        &mut self,
        role: Role,
        ty: &TypeName,
        name: &Name,
        value: Option<&Term>,
    ) -> Result<()> {
        let is_global = self.block_start.is_none();
        if !is_global && (matches!(role, Role::Input | Role::Output) || matches!(ty, TypeName::Qubit(_))) {
            return Err(invalid("qubits, inputs and outputs can be declared only at the top level"));
        }
        self.findings.has_outputs |= role == Role::Output;
        // Qiskit declares its variables and parameters with a size, and without a value.
        let is_sized = matches!(ty, TypeName::Classical(_, Some(_)));
        let ty = match (ty, value) {
            (TypeName::Array(item, lengths), _) => {
                return self.declare_array(role, (item, lengths), name, value);
            }
            (TypeName::Classical(Kind::Bit, Some(size)), None) if self.register_size(size)? == 0 => {
                return self.declare(name, Symbol::Stored(Type { kind: Kind::Bit, width: 0 }, [].into()));
            }
            (TypeName::Duration, _) => return self.declare(name, Symbol::Fixed(Operand::Duration)),
            (TypeName::Qubit(size), None) if role == Role::Variable => {
                return self.qubits(name, size.as_deref());
            }
            _ => self.classical_type(ty)?,
        };
        let is_output = role == Role::Output
            || (is_global && (ty.kind == Kind::Bit || self.hindsight.outputs.contains(name)));
        if is_global && role == Role::Variable && !is_output && !name.starts_with("switch_dummy") {
            let is_qiskits_type =
                ty == Type::BOOL || (is_sized && matches!(ty.kind, Kind::Uint | Kind::Float));
            self.findings.is_not_qiskits |= !is_qiskits_type || value.is_some();
            self.findings.variables.push(name.clone());
        }
        match (role, value) {
            (Role::Constant, Some(value)) => self.constant(name, ty, value),
            (Role::Constant, None) => Err(invalid("a constant needs a value")),
            (Role::Input, None) => {
                if is_sized && ty == Type::FLOAT {
                    self.findings.exported_inputs.push(name.clone());
                }
                let known_as = self.hindsight.parameters.get(name).cloned();
                self.input(name, known_as.as_deref().unwrap_or(name), ty)
            }
            (Role::Input, Some(_)) => Err(invalid("an input takes no value")),
            _ if is_output => self.outcome_bits(name, ty, value),
            (_, Some(value)) => self.value_for(ty, value).and_then(|value| self.variable(name, ty, value)),
            (_, None) => self.variable(name, ty, zero(ty)?),
        }
    }

    fn qubits(&mut self, name: &Name, size: Option<&Term>) -> Result<()> {
        let (first, count) = (self.globals.qubits, size.map(|size| self.register_size(size)).transpose()?);
        let end = first.saturating_add(count.unwrap_or(1));
        limits::QUBITS.check(end)?;
        self.globals_mut().qubits = end;
        let operand = match count {
            Some(_) => Operand::Register((first..end).map(|qubit| qubit as Qubit).collect()),
            None => Operand::Qubit(first as Qubit),
        };
        self.declare(name, Symbol::Fixed(operand))
    }

    fn constant(&mut self, name: &Name, ty: Type, value: &Term) -> Result<()> {
        let value = self.value_for(ty, value)?.classical()?;
        let value = self.settled(value)?;
        let operand = converted(value.clone().into(), ty)?;
        if let (Kind::Int | Kind::Uint, Value::Whole(Type::LITERAL, number)) = (ty.kind, &value)
            && value.cast(ty)?.integer()? != number
        {
            return Err(invalid(format!("{value} does not fit {ty}; widen the type")));
        }
        self.declare(name, Symbol::Fixed(operand))
    }

    pub fn named_input(&mut self, ty: &TypeName, name: &Name, known_as: &str) -> Result<()> {
        if self.block_start.is_some() {
            return Err(invalid("inputs can be declared only at the top level"));
        }
        self.classical_type(ty).and_then(|ty| self.input(name, known_as, ty))
    }

    /// A number becomes a parameter. Any other input is a value of which nothing is known.
    fn input(&mut self, name: &Name, known_as: &str, ty: Type) -> Result<()> {
        if matches!(ty.kind, Kind::Float | Kind::Angle) {
            return self.declare(name, Symbol::Input(parameter(known_as, ty)?));
        }
        let bits = self.fresh_bits(ty)?;
        self.emit(Op::Opaque(Arc::new(Opaque {
            label: format!("input {ty} {known_as}"),
            qubits: Vec::new(),
            bits: bits.to_vec(),
        })))?;
        self.declare(name, Symbol::Stored(ty, bits))
    }

    /// The program's outcome is its `bit` variables at the top level, and its outputs.
    fn outcome_bits(&mut self, name: &Name, ty: Type, value: Option<&Term>) -> Result<()> {
        let first = self.globals.bits;
        let end = first + stored_width(ty);
        limits::BITS.check(end)?;
        self.globals_mut().bits = end;
        self.declare(name, Symbol::Stored(ty, (first as Bit..end as Bit).collect()))?;
        match value {
            // They start at zero anyway.
            Some(Term::Literal(value)) if !value.is_true() => converted(value.clone().into(), ty).map(drop),
            Some(value) => self.assignment(&Term::Name(name.clone()), None, value),
            None => Ok(()),
        }
    }

    pub fn fresh_bits(&mut self, ty: Type) -> Result<Arc<[Bit]>> {
        self.globals_mut().hidden.several(stored_width(ty)).map(Arc::from)
    }

    /// Declares a variable with its first value.
    pub fn variable(&mut self, name: &Name, ty: Type, value: Operand) -> Result<()> {
        let symbol = match converted(value, ty)? {
            Operand::Classical(expression) if expression.constant().is_none() => {
                let bits = self.fresh_bits(ty)?;
                self.emit(flow::assign(ty, &bits, expression)?)?;
                Symbol::Stored(ty, bits)
            }
            value => Symbol::Known { ty, value, epoch: self.epoch, loops: self.prologues.len() - 1 },
        };
        self.declare(name, symbol)
    }

    /// Moves a known variable into hidden bits. They are new, so they can be given its value ahead of any test.
    pub fn store(&mut self, name: &Name) -> Result<()> {
        let Some(Symbol::Known { ty, value, loops, .. }) = self.symbol(name)?.cloned() else { return Ok(()) };
        let (bits, value) = (self.fresh_bits(ty)?, value.classical()?);
        if loops > 0 || value.constant().is_some_and(Value::is_true) {
            self.prologues[loops].push(flow::assign(ty, &bits, value)?);
        }
        self.rebind(name, Symbol::Stored(ty, bits));
        Ok(())
    }

    pub fn alias(&mut self, name: &Name, term: &Term) -> Result<()> {
        term.roots().into_iter().try_for_each(|root| self.store(root))?;
        let symbol = match self.evaluate(term)? {
            Operand::Classical(Expression::Load(ty, bits)) => Symbol::Stored(ty, bits),
            // It would be worked out anew at each use, from bits that may have changed since.
            Operand::Classical(expression) if expression.constant().is_none() => {
                return Err(invalid("the bits that 'let' names must be known before the circuit runs"));
            }
            operand => Symbol::Fixed(operand),
        };
        self.declare(name, symbol)
    }

    pub fn assignment(&mut self, target: &Term, operator: Option<Binary>, value: &Term) -> Result<()> {
        let [name] = target.roots()[..] else { return Err(invalid("only a variable can be assigned to")) };
        let (whole, is_array) = match self.symbol(name)? {
            Some(Symbol::Fixed(Operand::Duration)) => return Ok(()),
            Some(Symbol::Fixed(_) | Symbol::Input(_)) => {
                return Err(invalid(format!("'{name}' is no variable, and cannot be assigned to")));
            }
            Some(Symbol::Stored(_, bits)) if bits.is_empty() => {
                let Term::Measure(qubits) = value else {
                    return Err(invalid(format!("'{name}' has no bits")));
                };
                return self.evaluate(qubits)?.qubits().and_then(|qubits| self.measure(&qubits, &[]));
            }
            Some(Symbol::Known { ty, value, .. }) => (*ty, matches!(value, Operand::Array(_))),
            Some(Symbol::Stored(ty, _)) => (*ty, false),
            None => (Type::BIT, false),
        };
        if let (None, Term::Measure(qubits)) = (operator, value) {
            self.findings.is_not_qiskits |= whole.kind != Kind::Bit;
            let ((ty, bits), qubits) = (self.place(name, target)?, self.evaluate(qubits)?.qubits()?);
            if matches!(ty.kind, Kind::Bit | Kind::Bool) {
                return self.measure(&qubits, &bits);
            }
        }
        let (start, first_new) = (self.output.ops.len(), FIRST_HIDDEN + self.globals.hidden.count as Bit);
        let mut value = self.value_for(whole, value)?;
        if let Some(operator) = operator {
            value = binary(self.evaluate(target)?, operator, value)?;
        }
        if is_array {
            return self.assign_in_array(name, target, &value);
        }
        if self.assign_known(name, target, &value)? {
            return Ok(());
        }
        let (ty, bits) = self.place(name, target)?;
        let value = converted(value, ty)?.classical()?;
        if let Expression::Load(_, result) = &value
            && result.iter().all(|bit| *bit >= first_new)
            && !self.may_have_ended()
            && measure_directly(&mut self.output.ops[start..], result, &bits)
        {
            return Ok(());
        }
        self.emit(flow::assign(ty, &bits, value)?)
    }

    /// The type and the bits of what is assigned to.
    fn place(&mut self, name: &Name, target: &Term) -> Result<(Type, Arc<[Bit]>)> {
        self.store(name)?;
        match self.evaluate(target)? {
            Operand::Classical(Expression::Load(ty, bits)) => Ok((ty, bits)),
            _ => Err(invalid("the bit that is assigned to must be known before the circuit runs")),
        }
    }

    /// Makes an assignment after which a variable is still known, and says whether this is one.
    fn assign_known(&mut self, name: &Name, target: &Term, new: &Operand) -> Result<bool> {
        let Some(Symbol::Known { ty, value, epoch, loops }) = self.symbol(name)?.cloned() else {
            return Ok(false);
        };
        if epoch != self.epoch || matches!(new, Operand::Classical(new) if new.constant().is_none()) {
            return Ok(false);
        }
        let value = match target {
            Term::Name(_) => converted(new.clone(), ty)?,
            Term::Indexed(indexed) if matches!(indexed.0, Term::Name(_)) && ty.kind != Kind::Float => {
                let (positions, old) =
                    (self.positions(&indexed.1, ty.width)?, self.settled(value.classical()?)?);
                let part =
                    converted(new.clone(), Type { kind: Kind::Bit, width: positions.len() })?.classical()?;
                let (part, mut bits) =
                    (self.settled(part)?, (0..ty.width).map(|at| old.bit(at)).collect::<Vec<_>>());
                positions.into_iter().enumerate().for_each(|(k, at)| bits[at] = part.bit(k));
                self.charge(ty.width / 8)?;
                Value::from_bits(ty, bits.into_iter())?.into()
            }
            _ => return Ok(false),
        };
        self.rebind(name, Symbol::Known { ty, value, epoch, loops });
        Ok(true)
    }
}

/// A float is always stored as a double.
fn stored_width(ty: Type) -> usize {
    if ty.kind == Kind::Float { 64 } else { ty.width }
}

/// Has the operations of a subroutine measure straight into the `target`, in place of its own `result` bits, if that
/// changes nothing. A final measurement then stays one. Says whether it did.
fn measure_directly(ops: &mut [Op], result: &[Bit], target: &[Bit]) -> bool {
    let names: foldhash::HashMap<_, _> = result.iter().copied().zip(target.iter().copied()).collect();
    let (mut unwritten, target): (foldhash::HashSet<_>, foldhash::HashSet<_>) =
        names.iter().map(|(a, b)| (*a, *b)).unzip();
    for op in ops.iter() {
        if let Op::Measure(_, bit) = op {
            unwritten.remove(bit);
        }
        if op.bits().iter().any(|bit| unwritten.contains(bit) || target.contains(bit)) {
            return false;
        }
    }
    let is_possible = unwritten.is_empty() && target.len() == result.len();
    if is_possible {
        ops.iter_mut().for_each(|op| *op = op.with_bits(&mut |bit| names.get(&bit).copied().unwrap_or(bit)));
    }
    is_possible
}

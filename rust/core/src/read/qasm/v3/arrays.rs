//! Arrays whose items are known before the circuit runs: numbers, or formulas in parameters.

use std::sync::Arc;

use super::state::{Interpreter, Operand, Symbol, invalid};
use super::syntax::{Name, Role, Selector, Term, TypeName};
use super::variables::{converted, parameter, zero};
use crate::circuit::classical::{Kind, Type, Value};
use crate::error::{Result, counted};
use crate::limits;

fn array(items: impl Iterator<Item = Result<Operand>>) -> Result<Operand> {
    Ok(Operand::Array(Arc::new(items.collect::<Result<_>>()?)))
}

/// An array of these lengths. `item` is given the name of each item, such as `θ[3]`.
fn filled(name: &str, lengths: &[usize], item: &impl Fn(&str) -> Result<Operand>) -> Result<Operand> {
    let Some((length, inner)) = lengths.split_first() else { return item(name) };
    array((0..*length).map(|index| filled(&format!("{name}[{index}]"), inner, item)))
}

/// The length of each dimension.
fn lengths_of(mut value: &Operand) -> Vec<usize> {
    let mut lengths = Vec::new();
    while let Operand::Array(items) = value {
        lengths.push(items.len());
        value = items.first().unwrap_or(&Operand::Nothing);
    }
    lengths
}

/// The value with each item as this type, if it has these lengths.
fn shaped(value: &Operand, ty: Type, lengths: &[usize]) -> Result<Operand> {
    match (value, lengths) {
        (Operand::Array(items), [length, inner @ ..]) if items.len() == *length => {
            array(items.iter().map(|item| shaped(item, ty, inner)))
        }
        (_, [length, ..]) => Err(invalid(format!("need {} in braces here", counted(*length, "item")))),
        (Operand::Classical(item), []) if item.constant().is_none() => Err(not_known()),
        (item, []) => converted(item.clone(), ty),
    }
}

fn not_known() -> Box<crate::Error> {
    invalid("the items of an array cannot depend on a measurement; use a variable for each")
}

impl Interpreter<'_> {
    pub fn list(&mut self, items: &[Term]) -> Result<Operand> {
        array(items.iter().map(|item| self.inner(item)))
    }

    /// Counts the work on an array of these lengths, and holds it to the limit on one variable.
    fn charge_array(&mut self, lengths: &[usize]) -> Result<()> {
        let size = lengths.iter().fold(1, |size: usize, length| size.saturating_mul(*length));
        limits::NESTING.check(lengths.len()).and(limits::BITS.check(size))?;
        self.charge(size.saturating_mul(lengths.len()))
    }

    fn lengths(&mut self, terms: &[Term]) -> Result<Vec<usize>> {
        terms.iter().map(|length| self.count(length)).collect()
    }

    pub fn declare_array(
        &mut self,
        role: Role,
        (item, lengths): (&TypeName, &[Term]),
        name: &Name,
        value: Option<&Term>,
    ) -> Result<()> {
        let (ty, lengths) = (self.classical_type(item)?, self.lengths(lengths)?);
        self.charge_array(&lengths)?;
        let value = match (role, value) {
            (Role::Variable | Role::Constant, Some(value)) => {
                shaped(&self.value_for(ty, value)?, ty, &lengths)?
            }
            (Role::Variable, None) => filled(name, &lengths, &|_| zero(ty))?,
            (Role::Input, None) if ty.kind >= Kind::Float => {
                filled(name, &lengths, &|name| parameter(name, ty))?
            }
            _ => {
                return Err(invalid(
                    "an array can be a variable, a constant, or an input of floats or angles",
                ));
            }
        };
        let symbol = match role {
            Role::Constant => Symbol::Fixed(value),
            Role::Input => Symbol::Input(value),
            _ => Symbol::Known { ty, value, epoch: self.epoch, loops: self.prologues.len() - 1 },
        };
        self.declare(name, symbol)
    }

    /// An argument of a subroutine.
    pub fn bind_array(
        &mut self,
        (item, lengths): (&TypeName, &[Term]),
        name: &Name,
        value: &Operand,
    ) -> Result<()> {
        let lengths = if lengths.is_empty() { lengths_of(value) } else { self.lengths(lengths)? };
        self.charge_array(&lengths)?;
        let value = shaped(value, self.classical_type(item)?, &lengths)?;
        self.declare(name, Symbol::Fixed(value))
    }

    /// Replaces the item or the row that `target` names within the array `name`.
    pub fn assign_in_array(&mut self, name: &Name, target: &Term, new: &Operand) -> Result<()> {
        let Some(Symbol::Known { ty, mut value, epoch, loops }) = self.symbol(name)?.cloned() else {
            unreachable!("only a variable is assigned to");
        };
        if epoch != self.epoch {
            return Err(not_known());
        }
        let (mut indices, mut whole) = (Vec::new(), target);
        while let Term::Indexed(indexed) = whole {
            indices.push(&indexed.1);
            whole = &indexed.0;
        }
        let mut place = &mut value;
        for selector in indices.into_iter().rev() {
            let (Operand::Array(items), Selector::One(index)) = (place, selector) else {
                return Err(invalid("only a whole item or row of an array can be assigned to"));
            };
            self.charge(items.len() / 8)?;
            let position = self.position(index, items.len())?;
            place = &mut Arc::make_mut(items)[position];
        }
        let lengths = lengths_of(place);
        self.charge_array(&lengths)?;
        *place = shaped(new, ty, &lengths)?;
        self.rebind(name, Symbol::Known { ty, value, epoch, loops });
        Ok(())
    }

    pub fn size_of(&mut self, arguments: &[Term]) -> Result<Operand> {
        let (array, dimension) = match arguments {
            [array] => (array, 0),
            [array, dimension] => (array, self.known(dimension)?.small_integer()?),
            _ => return Err(invalid("sizeof takes an array, and perhaps the number of a dimension")),
        };
        let lengths = lengths_of(&self.inner(array)?);
        let length = usize::try_from(dimension).ok().and_then(|dimension| lengths.get(dimension));
        let missing =
            || invalid(format!("sizeof needs an array with a dimension {dimension}, counted from 0"));
        length.map(|length| Value::literal(*length).into()).ok_or_else(missing)
    }
}

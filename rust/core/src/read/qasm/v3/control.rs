//! Runs statements, and with them the control flow.
//!
//! What is known is decided here and now: a loop is unrolled, and only the branch that is taken is written out. What
//! depends on a measurement goes into the circuit, through [`flow`].

use super::state::{Body, Defined, Epoch, Exit, Interpreter, Operand, Routine, Symbol, invalid};
use super::syntax::{Action, Block, Jump, Name, Selector, Statement, Term, TypeName, walk};
use super::variables::{converted, zero};
use crate::circuit::classical::{Binary, Expression, Kind, Type, Value};
use crate::circuit::{Op, flow};
use crate::error::{Result, counted};
use crate::limits;

/// The jump that ended a statement early, if one did.
pub type Ending = Option<Jump>;

impl Interpreter<'_> {
    pub fn execute(&mut self, statement: &Statement) -> Result<Ending> {
        let result = self.act(&statement.action);
        if result.is_err() && !matches!(self.body, Body::Gate(_)) && std::mem::take(&mut self.is_ending) {
            return Ok(Some(Jump::End));
        }
        if result.is_err() && self.body_file == self.file {
            self.failed_at.get_or_insert(statement.at);
        }
        result
    }

    pub fn reset(&mut self, qubits: &Term) -> Result<()> {
        self.evaluate(qubits)?.qubits()?.into_iter().try_for_each(|qubit| self.emit(Op::Reset(qubit)))
    }

    fn act(&mut self, action: &Action) -> Result<Ending> {
        match action {
            Action::Call(call) => return self.call(call),
            _ => self.charge(1)?,
        }
        match action {
            Action::Declare(role, ty, name, value) => self.declaration(*role, ty, name, value.as_ref())?,
            Action::NamedInput(ty, name, known_as) => self.named_input(ty, name, known_as)?,
            Action::Alias(name, term) => self.alias(name, term)?,
            Action::Assign(target, operator, value) => self.assignment(target, *operator, value)?,
            Action::Pragma(text) => self.pragma(text)?,
            Action::Reset(qubits) => self.reset(qubits)?,
            Action::Evaluate(terms) => terms.iter().try_for_each(|term| self.evaluate(term).map(drop))?,
            Action::Gate(gate) if self.block_start.is_none() => self.define_gate(gate)?,
            Action::Subroutine(subroutine) if self.block_start.is_none() => {
                self.define(&subroutine.name, Routine::Subroutine(subroutine.clone()))?;
            }
            Action::Block(block) => return self.block(block),
            Action::If(test, then, otherwise) => {
                let test = self.evaluate(test)?.classical()?;
                return self.select(vec![(test, then)], otherwise);
            }
            Action::Switch(value, cases, default) => return self.switch(value, cases, default),
            Action::For(ty, name, values, body) => return self.for_loop(ty, name, values, body),
            Action::While(test, body, is_rolled) => return self.while_loop(test, body, *is_rolled),
            Action::Jump(jump, value) => return self.jump(*jump, value.as_ref()),
            _ => return Err(invalid("includes and definitions can stand only at the top level")),
        }
        Ok(None)
    }

    /// Runs statements in the current scope.
    pub fn run(&mut self, block: &[Statement]) -> Result<Ending> {
        block.iter().find_map(|statement| self.execute(statement).transpose()).transpose()
    }

    fn block(&mut self, block: &[Statement]) -> Result<Ending> {
        self.scoped(|inner| inner.run(block))
    }

    pub fn define(&mut self, name: &Name, routine: Routine) -> Result<()> {
        let defined = Defined { routine, number: self.globals.defined.len(), file: self.file };
        match self.globals_mut().defined.insert(name.clone(), defined) {
            None if name != "U" && name != "gphase" => Ok(()),
            _ => Err(invalid(format!("'{name}' is already defined; choose another name"))),
        }
    }

    /// How many of the open constructs may have been left by a jump that depends on a measurement.
    fn open_flags(&self) -> usize {
        self.exits.iter().filter(|exit| exit.flag.is_some()).count()
    }

    /// Whether an `end` that depends on a measurement has been met.
    pub fn may_have_ended(&self) -> bool {
        self.exits.iter().any(|exit| exit.jump == Jump::End && exit.flag.is_some())
    }

    /// Goes back to an earlier epoch, unless a jump since then may have skipped what follows.
    fn return_to(&mut self, epoch: Epoch, flags: usize) {
        if self.open_flags() == flags { self.epoch = epoch } else { self.new_epoch() }
    }

    /// The operations of a block that runs only for some measured bits.
    fn uncertain(&mut self, work: impl FnOnce(&mut Self) -> Result<Ending>) -> Result<Vec<Op>> {
        let (start, epoch, flags) = (self.output.ops.len(), self.epoch, self.open_flags());
        self.new_epoch();
        work(self)?;
        self.return_to(epoch, flags);
        let ops = self.output.ops.split_off(start);
        self.charge(ops.len()).map(|()| ops)
    }

    fn select(&mut self, mut cases: Vec<(Expression, &Block)>, default: &Block) -> Result<Ending> {
        cases.retain(|(test, _)| test.constant().is_none_or(Value::is_true));
        match cases.first() {
            None => return self.block(default),
            Some((Expression::Constant(_), body)) => return self.block(body),
            Some(_) => {}
        }
        let case =
            |(test, body): (Expression, &Block)| Ok((test, self.uncertain(|inner| inner.block(body))?));
        let cases = cases.into_iter().map(case).collect::<Result<_>>()?;
        let default = self.uncertain(|inner| inner.block(default))?;
        self.emit_selection(cases, default).map(|()| None)
    }

    fn emit_selection(&mut self, cases: Vec<(Expression, Vec<Op>)>, default: Vec<Op>) -> Result<()> {
        if let Some(outline) = &mut self.outline {
            self.output.ops.push(outline.select(cases, default));
            return Ok(());
        }
        let mut hidden = self.globals.hidden.clone();
        self.output.ops.extend(flow::select(cases, default, &mut hidden)?);
        if hidden.count > self.globals.hidden.count {
            self.globals_mut().hidden = hidden;
        }
        Ok(())
    }

    /// The right side of `&&` or `||`. Whatever it does, such as call a subroutine, is done only where `test` holds.
    pub fn evaluate_if(&mut self, test: Expression, term: &Term) -> Result<Operand> {
        let mut value = zero(Type::BOOL)?;
        let ops = self.uncertain(|inner| match inner.inner(term) {
            Err(_) if std::mem::take(&mut inner.is_ending) => Ok(None),
            found => found.map(|found| value = found).map(|()| None),
        })?;
        if !ops.is_empty() {
            self.emit_selection(vec![(test, ops)], Vec::new())?;
        }
        Ok(value)
    }

    fn switch(&mut self, value: &Term, cases: &[(Vec<Term>, Block)], default: &Block) -> Result<Ending> {
        self.needs_c2();
        let (value, mut seen, mut tests) =
            (self.evaluate(value)?.classical()?, foldhash::HashSet::default(), Vec::new());
        for (labels, body) in cases {
            let mut test: Option<Expression> = None;
            for label in labels {
                let label = self.known(label)?;
                if !seen.insert(label.integer()?.clone()) {
                    return Err(invalid(format!("the case {label} is given twice; remove one")));
                }
                let equal = value.clone().binary(Binary::Equal, label.into())?;
                test =
                    Some(if let Some(earlier) = test { earlier.binary(Binary::Or, equal)? } else { equal });
            }
            tests.extend(test.map(|test| (test, body)));
        }
        self.select(tests, default)
    }

    pub fn open(&mut self, jump: Jump, ty: Option<Type>) {
        self.exits.push(Exit {
            jump,
            epoch: self.epoch,
            start: self.output.ops.len(),
            flag: None,
            ty,
            result: None,
        });
    }

    /// Ends the innermost construct: what followed a jump out of it is put under that jump's flag.
    pub fn close(&mut self) -> Result<Option<Operand>> {
        let exit = self.exits.pop().expect("one was opened");
        if let Some(flag) = exit.flag {
            let mut ops = self.output.ops.split_off(exit.start);
            self.charge(ops.len())?;
            if let Some(outline) = &mut self.outline {
                self.output.ops.extend(outline.leave_on(flag, exit.jump, ops));
                return Ok(exit.result);
            }
            flow::leave_on(flag, &mut ops)?;
            self.output
                .ops
                .extend((self.prologues.len() > 1).then(|| flow::set(flag, false)).into_iter().chain(ops));
        }
        Ok(exit.result)
    }

    /// Runs `work` as a construct that `jump` leaves. Gives any other jump that ended it, and what it returned.
    fn construct(
        &mut self,
        jump: Jump,
        ty: Option<Type>,
        work: impl FnOnce(&mut Self) -> Result<Ending>,
    ) -> Result<(Ending, Option<Operand>)> {
        let (epoch, flags) = (self.epoch, self.open_flags());
        self.open(jump, ty);
        let ending = work(self);
        let was_left_before = self.exits.last().is_some_and(|exit| exit.flag.is_some());
        let result = self.close();
        self.return_to(epoch, flags);
        // If the construct may have been left already, a later jump is not sure to be reached.
        Ok((ending?.filter(|ending| *ending != jump && !was_left_before), result?))
    }

    fn jump(&mut self, jump: Jump, value: Option<&Term>) -> Result<Ending> {
        let reaches = |exit: &Exit| exit.jump == jump || (exit.jump == Jump::Return && jump != Jump::End);
        let Some(at) = self.exits.iter().rposition(reaches).filter(|at| self.exits[*at].jump == jump) else {
            return Err(invalid(format!("'{jump}' has nothing to leave here")));
        };
        let ty = self.exits[at].ty.unwrap_or(Type::BIT);
        let value = value.map(|value| self.value_for(ty, value)).transpose()?;
        let is_certain = self.exits[at].epoch == self.epoch;
        match (value, self.exits[at].ty) {
            (Some(value), Some(ty)) if is_certain => self.exits[at].result = Some(converted(value, ty)?),
            (Some(value), Some(ty)) => {
                let bits = match &self.exits[at].result {
                    Some(Operand::Classical(Expression::Load(_, bits))) => bits.clone(),
                    _ => self.fresh_bits(ty)?,
                };
                self.emit(flow::assign(ty, &bits, converted(value, ty)?.classical()?)?)?;
                self.exits[at].result = Some(Operand::Classical(Expression::Load(ty, bits)));
            }
            (None, None) | (Some(Operand::Duration), None) => {}
            _ => return Err(invalid("a subroutine must return a value just if it has '->' and a type")),
        }
        if !is_certain {
            let flag = match self.exits[at].flag {
                Some(flag) => flag,
                None => self.globals_mut().hidden.one()?,
            };
            self.exits[at].flag = Some(flag);
            self.emit(flow::set(flag, true))?;
        }
        Ok(Some(jump))
    }

    /// One round of a loop.
    fn round(&mut self, work: impl FnOnce(&mut Self) -> Result<Ending>) -> Result<Ending> {
        self.charge(1)?;
        self.construct(Jump::Continue, None, |inner| inner.scoped(work)).map(|(ending, _)| ending)
    }

    fn for_loop(&mut self, ty: &TypeName, name: &Name, values: &Selector, body: &Block) -> Result<Ending> {
        let (ty, mut jumps, mut length) = (self.classical_type(ty)?, false, 0);
        walk(body, &mut |statement| {
            jumps |= matches!(statement.action, Action::Jump(..));
            length += 1;
        });
        self.charge(length / 8)?;
        if jumps {
            self.needs_c2();
        }
        let values: Box<dyn Iterator<Item = Operand>> = match values {
            Selector::Range(range) => {
                let (start, step, count) = self.range(range, None)?;
                limits::OPERATIONS.check(if jumps { 0 } else { count })?;
                Box::new(
                    (0..count as i128)
                        .map(move |k| Value::literal(i128::from(start) + k * i128::from(step)).into()),
                )
            }
            Selector::Set(terms) => {
                let values = terms
                    .iter()
                    .map(|term| self.value_for(ty, term).and_then(|value| self.snapshot(value, ty)));
                Box::new(values.collect::<Result<Vec<_>>>()?.into_iter())
            }
            Selector::One(register) => Box::new(self.items_of(register)?.into_iter()),
        };
        let rounds = |inner: &mut Self| {
            let mut endings = values.map(|value| {
                inner.round(|inner| inner.variable(name, ty, value).and_then(|()| inner.run(body)))
            });
            endings.find_map(Result::transpose).transpose()
        };
        self.construct(Jump::Break, None, rounds).map(|(ending, _)| ending)
    }

    /// A value as it is now, whatever is measured later.
    fn snapshot(&mut self, value: Operand, ty: Type) -> Result<Operand> {
        let name = Name::default();
        self.scoped(|inner| {
            inner.variable(&name, ty, value).and_then(|()| inner.evaluate(&Term::Name(name.clone())))
        })
    }

    /// The items of an array, or the bits of a register.
    fn items_of(&mut self, whole: &Term) -> Result<Vec<Operand>> {
        let whole = match self.evaluate(whole)? {
            Operand::Array(items) => return Ok(items.to_vec()),
            register => register.classical()?,
        };
        let ty = match &whole {
            Expression::Constant(value) if value.ty().kind == Kind::Bit => value.ty(),
            Expression::Load(ty, _) if ty.kind == Kind::Bit => *ty,
            _ => {
                return Err(invalid("a loop runs over [start:end], a set in braces, an array or a register"));
            }
        };
        Ok(match self.snapshot(Operand::Classical(whole), ty)?.classical()? {
            Expression::Load(_, bits) => {
                bits.iter().map(|bit| Operand::Classical(Expression::bit(*bit))).collect()
            }
            known => self
                .settled(known)
                .map(|value| (0..ty.width).map(|at| Value::truth(value.bit(at)).into()).collect())?,
        })
    }

    fn while_loop(&mut self, test: &Term, body: &Block, is_rolled: bool) -> Result<Ending> {
        self.needs_c2();
        let rounds = |inner: &mut Self| {
            // It is unrolled for as long as it is known to go on.
            let epoch = inner.epoch;
            while !is_rolled && inner.epoch == epoch {
                let start = inner.output.ops.len();
                match inner.evaluate(test)?.classical()?.constant().map(Value::is_true) {
                    Some(false) => return Ok(None),
                    Some(true) => {}
                    None => {
                        inner.output.ops.truncate(start);
                        break;
                    }
                }
                if let Some(ending) = inner.round(|inner| inner.run(body))? {
                    return Ok(Some(ending));
                }
            }
            inner.loop_in_circuit(test, body).map(|()| None)
        };
        self.construct(Jump::Break, None, rounds).map(|(ending, _)| ending)
    }

    /// Writes out a loop whose number of rounds depends on what is measured.
    fn loop_in_circuit(&mut self, test: &Term, body: &Block) -> Result<()> {
        let mut changed = Vec::new();
        walk(body, &mut |statement| {
            if let Action::Assign(target, ..) | Action::Alias(_, target) = &statement.action {
                changed.extend(target.roots());
            }
        });
        for name in changed {
            if matches!(self.symbol(name), Ok(Some(Symbol::Known { .. }))) {
                self.store(name)?;
            }
        }
        // A test that acts on qubits is made before the loop, and again at the end of each round.
        let start = self.output.ops.len();
        let mut condition = self.evaluate(test)?.classical()?;
        let result = (self.output.ops.len() > start).then(|| self.globals_mut().hidden.one()).transpose()?;
        if let Some(result) = result {
            self.emit(flow::assign(
                Type::BOOL,
                &[result],
                std::mem::replace(&mut condition, Expression::bit(result)),
            )?)?;
        }
        self.prologues.push(Vec::new());
        let ops = self.uncertain(|inner| {
            inner.round(|inner| inner.run(body))?;
            if let Some(result) = result {
                let again = inner.evaluate(test)?.classical()?;
                inner.emit(flow::assign(Type::BOOL, &[result], again)?)?;
            }
            Ok(None)
        });
        let prologue = self.prologues.pop().expect("one was just added");
        let body = [prologue, ops?].concat();
        let repeated = match &mut self.outline {
            Some(outline) => outline.repeat(condition, body),
            None => flow::repeat(condition, body),
        };
        self.emit(repeated)
    }

    /// What the subroutine of this name returns, if there is one.
    pub fn call_subroutine(&mut self, name: &str, arguments: &[Term]) -> Result<Option<Operand>> {
        let Some(Defined { routine: Routine::Subroutine(subroutine), number, file }) =
            self.defined(name).cloned()
        else {
            return Ok(None);
        };
        if arguments.len() != subroutine.parameters.len() {
            let wanted = counted(subroutine.parameters.len(), "argument");
            return Err(invalid(format!("{name} takes {wanted} but got {}", arguments.len())));
        }
        self.charge(1)?;
        let value = |((ty, _), argument): (&(TypeName, Name), &Term)| {
            let is_real = matches!(ty, TypeName::Classical(Kind::Float | Kind::Angle, _));
            self.wanting_real(is_real, |inner| inner.evaluate(argument))
        };
        let values = subroutine.parameters.iter().zip(arguments).map(value).collect::<Result<Vec<_>>>()?;
        self.called(Body::Subroutine(number), file, |inner| {
            subroutine
                .parameters
                .iter()
                .zip(values)
                .try_for_each(|((ty, name), value)| inner.bind(ty, name, value))?;
            let ty = subroutine.result.as_ref().filter(|ty| !matches!(ty, TypeName::Duration));
            let ty = ty.map(|ty| inner.classical_type(ty)).transpose()?;
            match inner.construct(Jump::Return, ty, |inner| inner.run(&subroutine.body))? {
                (Some(_), _) => {
                    // There is no value to go on with, so the caller's statement is abandoned as at an error.
                    inner.is_ending = true;
                    Err(invalid("the program ends here"))
                }
                (None, result) => Ok(Some(result.unwrap_or(Operand::Nothing))),
            }
        })
    }

    fn bind(&mut self, ty: &TypeName, name: &Name, value: Operand) -> Result<()> {
        match ty {
            TypeName::Duration => self.declare(name, Symbol::Fixed(Operand::Duration)),
            TypeName::Classical(..) => self.classical_type(ty).and_then(|ty| self.variable(name, ty, value)),
            TypeName::Array(item, lengths) => self.bind_array((item, lengths), name, &value),
            TypeName::Qubit(size) => {
                let (qubits, size) =
                    (value.qubits()?, size.as_ref().map(|size| self.count(size)).transpose()?);
                let operand = match size {
                    _ if qubits.len() != size.unwrap_or(1) => {
                        return Err(invalid(format!(
                            "'{name}' is {} but got {}",
                            counted(size.unwrap_or(1), "qubit"),
                            qubits.len()
                        )));
                    }
                    Some(_) => Operand::Register(qubits[..].into()),
                    None => Operand::Qubit(qubits[0]),
                };
                self.declare(name, Symbol::Fixed(operand))
            }
        }
    }
}

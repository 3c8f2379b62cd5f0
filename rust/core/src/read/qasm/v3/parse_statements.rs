//! Parses statements, by recursive descent.

use std::sync::Arc;

use super::parse_terms::{OPERATORS, Parser, out_of_scope};
use super::syntax::{
    Action, Block, Call, GateDefinition, Jump, Modifier, Name, Role, Selector, Statement, Subroutine, Term,
    TypeName,
};
use crate::circuit::classical::{Binary, Kind};
use crate::error::{Code, Error, Result};
use crate::read::Native;
use crate::read::qasm::lex::show;

impl Parser<'_, '_> {
    pub fn statement(&mut self) -> Result<Statement> {
        let annotations = self.annotations()?;
        let at = self.scanner.start();
        let action = self.action().and_then(|action| annotations.apply(action));
        Ok(Statement { at, action: action.map_err(|error| self.scanner.locate(error, at))? })
    }

    /// Statements in braces.
    pub fn block(&mut self) -> Result<Block> {
        self.scanner.expect("{")?;
        let mut block = Block::new();
        while !self.scanner.eat("}") {
            block.push(self.nested(Self::statement)?);
        }
        Ok(block)
    }

    /// A block, or one statement in place of it.
    fn body(&mut self) -> Result<Block> {
        if self.scanner.sees("{") { self.block() } else { Ok(vec![self.nested(Self::statement)?]) }
    }

    fn ended(&mut self, action: Action) -> Result<Action> {
        self.scanner.expect(";").map(|()| action)
    }

    fn action(&mut self) -> Result<Action> {
        if self.scanner.sees("{") {
            return self.block().map(Action::Block);
        } else if self.scanner.eat(";") {
            return Ok(Action::Block(Block::new()));
        } else if self.scanner.eat("#pragma") {
            return Ok(Action::Pragma(show(self.scanner.rest_of_line()).into()));
        }
        let word = self.scanner.identifier("a statement")?;
        let action = match word {
            "pragma" => return Ok(Action::Pragma(show(self.scanner.rest_of_line()).into())),
            "gate" => return self.gate_definition(),
            "def" => return self.subroutine(),
            "if" => return self.branch(),
            "switch" => return self.switch(),
            "for" => return self.for_loop(),
            "while" => return Ok(Action::While(self.parenthesised()?, self.body()?, false)),
            "box" => return self.size().and_then(|_| self.block()).map(Action::Block),
            "barrier" | "delay" | "nop" => {
                return self.size().and_then(|_| self.list(";", Self::operand)).map(Action::Evaluate);
            }
            "include" => Action::Include(show(self.scanner.string()?).into()),
            "const" => self.qualified(Role::Constant)?,
            "input" => self.qualified(Role::Input)?,
            "output" => self.qualified(Role::Output)?,
            "let" => self.alias()?,
            "measure" => {
                let measurement = Term::Measure(self.operand()?.into());
                if self.scanner.eat("->") {
                    Action::Assign(self.operand()?, None, measurement)
                } else {
                    Action::Evaluate(vec![measurement])
                }
            }
            "reset" => Action::Reset(self.operand()?),
            "break" => Action::Jump(Jump::Break, None),
            "continue" => Action::Jump(Jump::Continue, None),
            "end" => Action::Jump(Jump::End, None),
            "return" => {
                Action::Jump(Jump::Return, if self.scanner.sees(";") { None } else { Some(self.term()?) })
            }
            "cal" | "defcal" | "defcalgrammar" => {
                return Err(out_of_scope(word, "pulses have no meaning as gates, so remove it"));
            }
            "extern" => return Err(out_of_scope(word, "write the function with 'def'")),
            "opaque" => return Err(out_of_scope(word, "it belongs to OpenQASM 2, so define the gate")),
            "OPENQASM" => {
                return Err(Error::new(Code::Syntax, "the version line must come first, and only once"));
            }
            "else" | "case" | "default" => {
                return Err(Error::new(Code::Syntax, format!("'{word}' has nothing to belong to here")));
            }
            _ => match self.type_name(word)? {
                Some(ty) => self.declaration(Role::Variable, ty)?,
                None => return self.assignment_or_call(word),
            },
        };
        self.ended(action)
    }

    pub fn required_type(&mut self) -> Result<TypeName> {
        let (start, word) = (self.scanner.start(), self.scanner.identifier("a type")?);
        let missing = |parser: &Self| {
            parser.scanner.error(Code::Syntax, start, format!("expected a type but found '{word}'"))
        };
        self.type_name(word)?.ok_or_else(|| missing(self))
    }

    fn qualified(&mut self, role: Role) -> Result<Action> {
        let ty = self.required_type()?;
        self.declaration(role, ty)
    }

    /// A name, and the size that may follow it as in OpenQASM 2.
    fn sized_name(&mut self, mut ty: TypeName) -> Result<(TypeName, Name)> {
        let name = self.name()?;
        if let TypeName::Qubit(size @ None) | TypeName::Classical(Kind::Bit, size @ None) = &mut ty {
            *size = self.size()?;
        }
        Ok((ty, name))
    }

    fn declaration(&mut self, role: Role, ty: TypeName) -> Result<Action> {
        let (ty, name) = self.sized_name(ty)?;
        let value = if self.scanner.eat("=") { Some(self.term()?) } else { None };
        Ok(Action::Declare(role, ty, name, value))
    }

    fn alias(&mut self) -> Result<Action> {
        let name = self.name()?;
        self.scanner.expect("=")?;
        let mut parts = vec![self.operand()?];
        while self.scanner.eat("++") {
            parts.push(self.operand()?);
        }
        Ok(Action::Alias(name, if parts.len() == 1 { parts.remove(0) } else { Term::Joined(parts) }))
    }

    fn gate_definition(&mut self) -> Result<Action> {
        let name = self.name()?;
        let angles = if self.scanner.eat("(") { self.list(")", Self::name)? } else { Vec::new() };
        let qubits = self.list("{", Self::name)?;
        self.scanner.at -= 1;
        Ok(Action::Gate(Arc::new(GateDefinition { name, angles, qubits, body: self.block()? })))
    }

    fn subroutine(&mut self) -> Result<Action> {
        let name = self.name()?;
        self.scanner.expect("(")?;
        let parameters =
            self.list(")", |parser| parser.required_type().and_then(|ty| parser.sized_name(ty)))?;
        let result = if self.scanner.eat("->") { Some(self.required_type()?) } else { None };
        Ok(Action::Subroutine(Arc::new(Subroutine { name, parameters, result, body: self.block()? })))
    }

    fn branch(&mut self) -> Result<Action> {
        let (test, then) = (self.parenthesised()?, self.body()?);
        let otherwise = if self.scanner.eat_word("else") { self.body()? } else { Block::new() };
        Ok(Action::If(test, then, otherwise))
    }

    fn switch(&mut self) -> Result<Action> {
        let (value, mut cases) = (self.parenthesised()?, Vec::new());
        self.scanner.expect("{")?;
        while self.scanner.eat_word("case") {
            let labels = self.list("{", Self::term)?;
            self.scanner.at -= 1;
            cases.push((labels, self.block()?));
        }
        let default = if self.scanner.eat_word("default") { self.block()? } else { Block::new() };
        self.scanner.expect("}").map(|()| Action::Switch(value, cases, default))
    }

    fn for_loop(&mut self) -> Result<Action> {
        // Early versions of the language, and Qiskit's exporter with them, give the variable no type.
        let word = self.scanner.identifier("a type")?;
        let (ty, name) = match self.type_name(word)? {
            Some(ty) => (ty, self.name()?),
            None => (TypeName::Classical(Kind::Int, None), Name::new(word)),
        };
        if !self.scanner.eat_word("in") {
            return Err(self.scanner.unexpected("'in'"));
        }
        let values = if self.scanner.eat("[") {
            self.selector().and_then(|range| self.scanner.expect("]").map(|()| range))?
        } else if self.scanner.sees("{") {
            self.selector()?
        } else {
            Selector::One(self.operand()?)
        };
        Ok(Action::For(ty, name, values, self.body()?))
    }

    /// The sign of an assignment, if one comes next, with its operator if it is compound.
    fn assignment_sign(&mut self) -> Option<Option<Binary>> {
        if self.scanner.eat("=") {
            return Some(None);
        }
        let rest = &self.scanner.text[self.scanner.at..];
        let is_next =
            |sign: &str| rest.strip_prefix(sign.as_bytes()).is_some_and(|rest| rest.starts_with(b"="));
        let (sign, operator, _) =
            OPERATORS.iter().find(|(sign, ..)| !matches!(*sign, "<" | ">") && is_next(sign))?;
        self.scanner.at += sign.len() + 1;
        Some(Some(*operator))
    }

    fn assignment_or_call(&mut self, first: &str) -> Result<Action> {
        let (mut word, mut modifiers) = (first, Vec::new());
        while let Some(modifier) = self.modifier(word)? {
            modifiers.push(modifier);
            word = self.scanner.identifier("a gate")?;
        }
        let name = Name::new(word);
        let mut arguments = Vec::new();
        if self.scanner.eat("(") {
            arguments = self.list(")", Self::term)?;
            self.size()?;
        } else {
            // If no assignment follows, what stood in square brackets was the gate's duration.
            let target = self.indices(Term::Name(name.clone()))?;
            if modifiers.is_empty()
                && let Some(operator) = self.assignment_sign()
            {
                let assignment = self.assignment(target, operator)?;
                return self.ended(assignment);
            }
        }
        Ok(Action::Call(Call { modifiers, name, arguments, operands: self.list(";", Self::operand)? }))
    }

    /// What follows the sign of an assignment.
    fn assignment(&mut self, target: Term, operator: Option<Binary>) -> Result<Action> {
        let at = self.scanner.start();
        let word = self.scanner.at_name().then(|| self.scanner.identifier("a value")).transpose()?;
        if word.and_then(Native::named) == Some(Native::MeasureReset) && self.sees_qubit() {
            let qubits = self.operand()?;
            let measurement = Action::Assign(target, operator, Term::Measure(qubits.clone().into()));
            let both = [measurement, Action::Reset(qubits)];
            return Ok(Action::Block(both.map(|action| Statement { at, action }).into()));
        }
        self.scanner.at = at;
        Ok(Action::Assign(target, operator, self.term()?))
    }

    fn modifier(&mut self, word: &str) -> Result<Option<Modifier>> {
        let modifier = match word {
            "inv" => Modifier::Inverse,
            "pow" => Modifier::Power(self.parenthesised()?),
            "ctrl" | "negctrl" => {
                let count = if self.scanner.sees("(") { Some(self.parenthesised()?) } else { None };
                Modifier::Control(count, word == "ctrl")
            }
            _ => return Ok(None),
        };
        self.scanner.expect("@").map(|()| Some(modifier))
    }
}

//! Annotations: notes to some tool, each of which takes the rest of its line.
//!
//! Two are qcanon's own. With them, `mutate` writes a circuit that is read back as itself.

use super::parse_terms::Parser;
use super::syntax::{Action, Role};
use crate::error::{Code, Error, Result};

/// What stands before one statement.
#[derive(Default)]
pub struct Annotations {
    /// `@qcanon.name` gives an input a name that is no identifier, such as Qiskit's `θ[3]`.
    name: Option<String>,
    /// `@qcanon.rolled` keeps a `while` loop in the circuit, even where it is known to go on.
    is_rolled: bool,
}

/// Text in which `%` and two hexadecimal digits stand for a byte.
fn unescaped(text: &[u8]) -> Option<String> {
    let mut pieces = text.split(|byte| *byte == b'%');
    let mut bytes = pieces.next()?.to_vec();
    for piece in pieces {
        let digit = |k: usize| char::from(*piece.get(k)?).to_digit(16);
        bytes.push((digit(0)? * 16 + digit(1)?) as u8);
        bytes.extend(&piece[2..]);
    }
    String::from_utf8(bytes).ok()
}

impl Parser<'_, '_> {
    pub fn annotations(&mut self) -> Result<Annotations> {
        let mut found = Annotations::default();
        while self.scanner.eat("@") {
            let (start, line) = (self.scanner.at, self.scanner.rest_of_line());
            match line.split_at(line.iter().position(u8::is_ascii_whitespace).unwrap_or(line.len())) {
                (b"qcanon.name", rest) => {
                    let fault = "this name is not UTF-8 with escapes as in a URL; write a % as %25";
                    let name = unescaped(rest.trim_ascii());
                    found.name = Some(name.ok_or_else(|| self.scanner.error(Code::Syntax, start, fault))?);
                }
                (b"qcanon.rolled", _) => found.is_rolled = true,
                _ => {}
            }
        }
        Ok(found)
    }
}

impl Annotations {
    /// The statement that they stand before, with their meaning.
    pub fn apply(self, action: Action) -> Result<Action> {
        let misplaced =
            |what| Err(Error::new(Code::Syntax, format!("{what}; put it before one, or remove it")));
        match (action, self.name, self.is_rolled) {
            (action, None, false) => Ok(action),
            (Action::Declare(Role::Input, ty, name, None), Some(known_as), false) => {
                Ok(Action::NamedInput(ty, name, known_as))
            }
            (Action::While(test, body, _), None, true) => Ok(Action::While(test, body, true)),
            (Action::While(..), ..) | (_, _, false) => misplaced("@qcanon.name names an input"),
            _ => misplaced("@qcanon.rolled marks a while loop"),
        }
    }
}

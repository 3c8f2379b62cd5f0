//! Scans OpenQASM text.
//!
//! There is no token stream: the grammar always knows what may come next, so the parser asks for that and
//! the scanner reads it straight from the bytes. Lines and columns are counted only when there is an error.

use crate::error::{Code, Error, Result};

pub struct Scanner<'a> {
    pub text: &'a [u8],
    pub at: usize,
}

fn continues_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

impl<'a> Scanner<'a> {
    /// The next byte that is neither space nor comment, which is not consumed.
    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        match self.text.get(self.at) {
            Some(&byte @ (b'!'..=b'.' | b'0'..=b'~')) => Some(byte),
            _ => self.skip_blank(),
        }
    }

    fn skip_blank(&mut self) -> Option<u8> {
        loop {
            match self.text[self.at..] {
                [b' ' | b'\t'..=b'\r', ..] => self.at += 1,
                [b'/', b'/', ..] => _ = self.take_while(|byte| byte != b'\n' && byte != b'\r'),
                [b'/', b'*', ..] => match memchr::memmem::find(&self.text[self.at + 2..], b"*/") {
                    Some(length) => self.at += length + 4,
                    None => return Some(b'/'),
                },
                // The no-break space that comes with text copied from a page.
                [0xc2, 0xa0, ..] => self.at += 2,
                _ => return self.text.get(self.at).copied(),
            }
        }
    }

    #[inline]
    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = &self.text[self.at..];
        let length = rest.iter().position(|byte| !wanted(*byte)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    /// The offset of the next token.
    #[inline]
    pub fn start(&mut self) -> usize {
        self.peek();
        self.at
    }

    /// Whether `symbol` comes next.
    #[inline]
    pub fn sees(&mut self, symbol: &str) -> bool {
        self.peek().is_some() && self.text[self.at..].starts_with(symbol.as_bytes())
    }

    /// Consumes `symbol` if it comes next.
    #[inline]
    pub fn eat(&mut self, symbol: &str) -> bool {
        let found = self.sees(symbol);
        self.at += if found { symbol.len() } else { 0 };
        found
    }

    /// Consumes `word` if it comes next, whole. Otherwise not even the space before the next token is consumed.
    pub fn eat_word(&mut self, word: &str) -> bool {
        let before = self.at;
        let found = self.sees(word) && self.identifier(word).is_ok_and(|found| found == word);
        self.at = if found { self.at } else { before };
        found
    }

    /// The rest of the line. Its end is consumed too.
    pub fn rest_of_line(&mut self) -> &'a [u8] {
        let line = self.take_while(|byte| byte != b'\n' && byte != b'\r');
        self.at = self.text.len().min(self.at + 1);
        line
    }

    /// A name of OpenQASM 3, which may have letters of any script.
    #[inline]
    pub fn identifier(&mut self, wanted: &str) -> Result<&'a str> {
        let start = self.start();
        let bytes = self.take_while(|byte| continues_name(byte) || !byte.is_ascii());
        let text = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        let name = &text
            [..text.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(text.len())];
        let is_name = name.starts_with(|first: char| !first.is_ascii_digit());
        self.at = start + if is_name { name.len() } else { 0 };
        if is_name { Ok(name) } else { Err(self.unexpected(wanted)) }
    }

    /// The digits of a number of OpenQASM 3, in any base, without a unit.
    pub fn numeral(&mut self) -> &'a [u8] {
        let start = self.start();
        let is_digit = |byte: u8| byte.is_ascii_digit() || byte == b'_' || byte == b'.';
        if let [b'0', b'x' | b'X' | b'o' | b'b' | b'B', ..] = self.text[start..] {
            return self.take_while(continues_name);
        }
        self.take_while(is_digit);
        if let [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] =
            self.text[self.at..]
        {
            self.at += 2;
            self.take_while(is_digit);
        }
        &self.text[start..self.at]
    }

    #[inline]
    pub fn expect(&mut self, symbol: &str) -> Result<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.unexpected(&format!("'{symbol}'"))) }
    }

    #[inline]
    pub fn at_name(&mut self) -> bool {
        self.peek().is_some_and(|byte| byte.is_ascii_alphabetic() || byte == b'_')
    }

    #[inline]
    pub fn name(&mut self, wanted: &str) -> Result<&'a [u8]> {
        if self.at_name() { Ok(self.take_while(continues_name)) } else { Err(self.unexpected(wanted)) }
    }

    #[inline]
    pub fn digits(&mut self) -> Result<&'a [u8]> {
        if self.peek().is_some_and(|byte| byte.is_ascii_digit()) {
            Ok(self.take_while(|byte| byte.is_ascii_digit()))
        } else {
            Err(self.unexpected("a whole number"))
        }
    }

    /// A whole number. One too large for a `usize` saturates, and so fails whichever bound it is held to.
    #[inline]
    pub fn integer(&mut self) -> Result<usize> {
        let digits = self.digits()?.iter();
        Ok(digits.fold(0, |value: usize, digit| {
            value.saturating_mul(10).saturating_add(usize::from(digit - b'0'))
        }))
    }

    pub fn real(&mut self) -> Result<f64> {
        let start = self.start();
        self.take_while(|byte| byte.is_ascii_digit() || byte == b'.');
        if let [b'e' | b'E', after, ..] = self.text[self.at..] {
            self.at += if matches!(after, b'+' | b'-') { 2 } else { 1 };
        }
        self.take_while(continues_name);
        let digits = show(&self.text[start..self.at]);
        digits.parse().map_err(|_| self.error(Code::Syntax, start, format!("'{digits}' is not a number")))
    }

    pub fn string(&mut self) -> Result<&'a [u8]> {
        let Some(quote @ (b'"' | b'\'')) = self.peek() else {
            return Err(self.unexpected("a file name in quotes"));
        };
        let start = self.at;
        self.at += 1;
        let content = self.take_while(|byte| byte != quote && byte != b'\n');
        if self.text.get(self.at) != Some(&quote) {
            return Err(self.error(Code::Syntax, start, "this quote is not closed on its line"));
        }
        self.at += 1;
        Ok(content)
    }

    #[cold]
    pub fn unexpected(&mut self, wanted: &str) -> Box<Error> {
        let start = self.start();
        let found = match self.peek() {
            None => "the end of the file".to_owned(),
            Some(b'/') if self.sees("/*") => "a comment that is never closed".to_owned(),
            Some(byte) if continues_name(byte) => format!("'{}'", show(self.take_while(continues_name))),
            Some(byte) if byte.is_ascii_graphic() => format!("'{}'", byte as char),
            Some(byte) => {
                match self.text[start..].utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next()) {
                    Some(letter) if !letter.is_control() => format!("'{letter}' (U+{:04X})", letter as u32),
                    _ => format!("the byte 0x{byte:02x}"),
                }
            }
        };
        self.error(Code::Syntax, start, format!("expected {wanted} but found {found}"))
    }

    #[cold]
    pub fn error(&self, code: Code, offset: usize, message: impl Into<String>) -> Box<Error> {
        self.locate(Error::new(code, message), offset)
    }

    /// Gives an error that has no place yet the line and column of `offset`.
    #[cold]
    pub fn locate(&self, mut error: Box<Error>, offset: usize) -> Box<Error> {
        let (mut line, mut column) = (1, 1);
        for (at, byte) in self.text[..offset].iter().enumerate() {
            match byte {
                b'\r' if self.text.get(at + 1) == Some(&b'\n') => {}
                b'\n' | b'\r' => (line, column) = (line + 1, 1),
                0x80..0xc0 => {}
                _ => column += 1,
            }
        }
        error.position.get_or_insert((line, column));
        error
    }
}

/// Source text for a message.
pub fn show(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}

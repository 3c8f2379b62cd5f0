//! Program text as people save it, and what two texts share.

use std::borrow::Cow;

use super::lex::Scanner;

/// Drops a byte-order mark and converts UTF-16 to UTF-8. Other bytes pass, since only comments may hold them.
pub fn decode(bytes: &[u8]) -> Cow<'_, [u8]> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<_> = bytes.chunks(2).map(|pair| pair.try_into().map_or(0xfffd, unit)).collect();
        Cow::Owned(String::from_utf16_lossy(&units).into_bytes())
    };
    match bytes {
        [0xef, 0xbb, 0xbf, rest @ ..] => Cow::Borrowed(rest),
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [1..=0x7f, 0, 1..=0x7f, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0, 1..=0x7f, 0, 1..=0x7f, ..] => utf16(bytes, u16::from_be_bytes),
        _ => Cow::Borrowed(bytes),
    }
}

/// Whether the text is OpenQASM 3: by its version line or, where it has none, by how it opens.
pub fn is_version_3(text: &[u8]) -> bool {
    let scanner = &mut Scanner { text, at: 0 };
    // Only OpenQASM 3 has block comments.
    if scanner.eat("/*") {
        return true;
    }
    let has_word = |word: &[u8]| memchr::memmem::find(text, word).is_some();
    match scanner.name("") {
        Ok(b"OPENQASM") => scanner.peek() == Some(b'3'),
        Ok(b"include") if scanner.string().is_ok_and(|name| name == b"stdgates.inc") => true,
        Ok(b"include" | b"gate") => has_word(b"qubit") && !has_word(b"qreg"),
        Ok(word) => matches!(word, b"qubit" | b"bit" | b"input" | b"const"),
        Err(_) => false,
    }
}

const BLOCK: usize = 32;

/// How many leading bytes two texts share.
pub fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    let blocks = a.as_chunks::<BLOCK>().0.iter().zip(b.as_chunks::<BLOCK>().0);
    let whole = BLOCK * blocks.take_while(|(a, b)| a == b).count();
    whole + a[whole..].iter().zip(&b[whole..]).take_while(|(a, b)| a == b).count()
}

/// How many trailing bytes two texts share.
pub fn common_suffix(a: &[u8], b: &[u8]) -> usize {
    let blocks = a.as_rchunks::<BLOCK>().1.iter().rev().zip(b.as_rchunks::<BLOCK>().1.iter().rev());
    let whole = BLOCK * blocks.take_while(|(a, b)| a == b).count();
    whole + a.iter().rev().skip(whole).zip(b.iter().rev().skip(whole)).take_while(|(a, b)| a == b).count()
}

//! Tells the versions of the language apart.

use super::lex::Scanner;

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

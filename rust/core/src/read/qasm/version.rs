//! Tells the versions of the language apart.

use super::lex::Scanner;

/// The words that only a program of version 3 can begin with.
const OPENING_WORDS: &str =
    "qubit bit input output const def int uint float angle bool pragma extern defcalgrammar";

/// Whether the text is OpenQASM 3: by its version line or, where it has none, by how it opens.
pub fn is_version_3(text: &[u8]) -> bool {
    let scanner = &mut Scanner { text, at: 0 };
    let has_word = |word: &str| memchr::memmem::find(text, word.as_bytes()).is_some();
    let start = scanner.start();
    // Version 2 is read with block comments too, but only version 3 has them by right.
    let opens_with_block_comment =
        text[..start].split(|byte| *byte == b'\n').any(|line| line.trim_ascii_start().starts_with(b"/*"));
    match scanner.name("") {
        Ok(b"OPENQASM") => scanner.peek() == Some(b'3'),
        Ok(b"include") => match scanner.string() {
            Ok(b"stdgates.inc") => true,
            Ok(b"qelib1.inc" | b"hqslib1.inc") => has_word("qubit") && !has_word("qreg"),
            _ => opens_with_block_comment || (has_word("qubit") && !has_word("qreg")),
        },
        Ok(b"gate") => opens_with_block_comment || (has_word("qubit") && !has_word("qreg")),
        Ok(word) => {
            opens_with_block_comment || OPENING_WORDS.split(' ').any(|opening| opening.as_bytes() == word)
        }
        Err(_) => opens_with_block_comment || scanner.sees("#pragma"),
    }
}

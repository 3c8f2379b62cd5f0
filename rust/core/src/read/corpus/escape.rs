//! Paths as text, and back.
//!
//! A file's name may be any bytes, but results are UTF-8. A byte that is not UTF-8 is written as U+FFFD and two
//! hexadecimal digits, so different names stay different. Unlike `%` or `\`, that sign is in no ordinary name, so
//! ordinary paths stand as they are.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

const MARK: char = char::REPLACEMENT_CHARACTER;

/// The byte whose two digits open `text`.
fn leading_byte(text: &str) -> Option<u8> {
    let digits =
        text.get(..2).filter(|digits| digits.bytes().all(|d| matches!(d, b'0'..=b'9' | b'A'..=b'F')));
    u8::from_str_radix(digits?, 16).ok()
}

/// Any name as text. No two names have the same text.
pub fn escape(name: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(name)
        && (text.is_ascii() || !text.contains(MARK))
    {
        return text.into();
    }
    let marked = |bytes: &[u8]| bytes.iter().map(|byte| format!("{MARK}{byte:02X}")).collect::<String>();
    let mut text = String::new();
    for chunk in name.utf8_chunks() {
        for (at, letter) in chunk.valid().char_indices() {
            let (own, rest) = chunk.valid()[at..].split_at(letter.len_utf8());
            let looks_escaped = letter == MARK && leading_byte(rest).is_some();
            if looks_escaped { text += &marked(own.as_bytes()) } else { text += own }
        }
        text += &marked(chunk.invalid());
    }
    text.into()
}

fn unescape(text: &str) -> Vec<u8> {
    let mut pieces = text.split(MARK);
    let mut name = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        match leading_byte(piece) {
            Some(byte) => name.extend([byte].into_iter().chain(piece[2..].bytes())),
            None => name.extend(format!("{MARK}{piece}").bytes()),
        }
    }
    name
}

/// A path as results and errors show it.
pub fn path_text(path: &Path) -> Cow<'_, str> {
    escape(path.as_os_str().as_encoded_bytes())
}

/// The path that has this text.
pub fn text_path(text: &str) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(unescape(text)).into();
    #[cfg(not(unix))]
    return String::from_utf8(unescape(text)).unwrap_or_else(|_| text.to_owned()).into();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_comes_back() {
        let pieces: [&[u8]; 7] = [b"\xe8", b"E8", b"E", b"\xef\xbf\xbd", b"\xef\xbf", b"\xc3\xa4", b"/"];
        let mut random = fastrand::Rng::with_seed(0);
        for _ in 0..10_000 {
            let name: Vec<u8> = (0..5).flat_map(|_| pieces[random.usize(..pieces.len())]).copied().collect();
            assert_eq!(unescape(&escape(&name)), name);
        }
    }
}

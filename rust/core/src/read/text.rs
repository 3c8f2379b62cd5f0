//! Program text as people save it, and what two texts share.

use std::borrow::Cow;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

/// The text as UTF-8, without a byte-order mark. A program opens in ASCII, so unmarked UTF-16 shows by its zeros.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let unmarked = match bytes {
        [_, 0, _, 0, ..] => UTF_16LE,
        [0, _, 0, ..] => UTF_16BE,
        _ => UTF_8,
    };
    unmarked.decode(bytes).0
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

//! A hash, with the scheme under which it was made.

use std::fmt;

use crate::circuit::Scheme;

/// XXH3-128 of a circuit's canonical bytes. It prints with its scheme, as in `c1:09af…`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Hash {
    scheme: [u8; 2],
    digest: [u8; 16],
}

impl Hash {
    pub(super) fn of(scheme: Scheme, bytes: &[u8]) -> Self {
        let scheme = <&str>::from(scheme).as_bytes().try_into().expect("a scheme has two letters");
        Self { scheme, digest: twox_hash::XxHash3_128::oneshot(bytes).to_be_bytes() }
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = [b':'; 35];
        text[..2].copy_from_slice(&self.scheme);
        for (digits, byte) in text[3..].chunks_exact_mut(2).zip(self.digest) {
            digits.copy_from_slice(
                &[byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)]),
            );
        }
        f.write_str(str::from_utf8(&text).map_err(|_| fmt::Error)?)
    }
}

/// Reads a hash of any scheme. Hashes of two schemes are never equal.
impl std::str::FromStr for Hash {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let read = |(scheme, digits): (&str, &str)| {
            let digest = u128::from_str_radix(digits, 16).ok().filter(|_| digits.len() == 32)?.to_be_bytes();
            Some(Self { scheme: scheme.as_bytes().try_into().ok()?, digest })
        };
        text.split_once(':').and_then(read).ok_or("a hash is a scheme, a colon and 32 hex digits")
    }
}

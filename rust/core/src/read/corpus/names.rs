//! What the names of files and of archive members say.

use crate::read::format::{EXTENSIONS, has_extension};

/// What separates folders, on every system.
pub const SEPARATORS: [char; 2] = ['/', '\\'];

/// The last part of a path, without an extension that marks a circuit.
pub fn stem(path: &str) -> &str {
    let name = &path[last_separator(path).map_or(0, |at| at + 1)..];
    name.rsplit_once('.').filter(|_| is_circuit(name)).map_or(name, |(stem, _)| stem)
}

/// Where the last folder of a path ends.
pub fn last_separator(path: &str) -> Option<usize> {
    memchr::memrchr2(b'/', b'\\', path.as_bytes())
}

/// One spelling for all the names of an archive's member: `/` between folders, and no needless `.` or `..`.
pub fn normal(name: &str) -> String {
    let mut parts = Vec::new();
    for part in name.split(SEPARATORS) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// A quick test that only [`normal`] names of files pass.
pub fn is_normal(name: &str) -> bool {
    let bytes = name.as_bytes();
    let is_odd = |(a, b): (&u8, &u8)| (*b == b'\\') | ((*a == b'/') & ((*b == b'/') | (*b == b'.')));
    !name.starts_with(['.', '/', '\\'])
        && !bytes.iter().zip(bytes.iter().skip(1)).fold(false, |found, pair| found | is_odd(pair))
}

/// Whether a file is a tar archive that can be read.
pub fn is_tar(name: &str) -> bool {
    ["tar", "tgz", "tzst", "tar.gz", "tar.zst"].iter().any(|extension| has_extension(name, extension))
}

/// Whether a file is an archive that can be read.
pub fn is_archive(name: &str) -> bool {
    has_extension(name, "zip") || is_tar(name)
}

/// Whether a file is an archive of a kind that cannot be read.
pub fn is_other_archive(name: &str) -> bool {
    ["7z", "rar", "tar.bz2", "tbz2", "tar.xz", "txz"].iter().any(|extension| has_extension(name, extension))
}

/// Whether a file in a folder or archive is taken for a circuit.
pub fn is_circuit(name: &str) -> bool {
    EXTENSIONS.iter().any(|extension| has_extension(name, extension))
}

/// Whether a file or folder is hidden, or one that an operating system leaves behind.
pub fn is_litter(name: &str) -> bool {
    (name.starts_with('.') && name != "." && name != "..") || ["__MACOSX", "__init__.py"].contains(&name)
}

fn lies_in_litter(name: &str) -> bool {
    let mut starts =
        memchr::memchr2_iter(b'/', b'\\', name.as_bytes()).map(|at| &name[at + 1..]).chain([name]);
    starts.any(|rest| rest.starts_with(['.', '_']) && rest.split(SEPARATORS).next().is_some_and(is_litter))
}

/// What a member of an archive is taken for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Circuit,
    Include,
    Archive,
    Other,
}

impl Kind {
    pub fn of(name: &str) -> Self {
        if is_circuit(name) && !lies_in_litter(name) {
            Self::Circuit
        } else if has_extension(name, "inc") {
            Self::Include
        } else if (is_archive(name) || is_other_archive(name)) && !lies_in_litter(name) {
            Self::Archive
        } else {
            Self::Other
        }
    }
}

//! What the names of files and of archive members say.

use crate::read::format::{EXTENSIONS, has_extension};

/// The last part of a path, without an extension that marks a circuit.
pub fn stem(path: &str) -> &str {
    let name = &path[last_separator(path).map_or(0, |at| at + 1)..];
    name.rsplit_once('.').filter(|_| is_circuit(name)).map_or(name, |(stem, _)| stem)
}

/// Where the last folder of a path ends.
pub fn last_separator(path: &str) -> Option<usize> {
    memchr::memrchr2(b'/', b'\\', path.as_bytes())
}

/// The path of `name`, relative to the archive member at `path`.
pub fn beside(path: &str, name: &str) -> String {
    let mut parts: Vec<_> = path.split('/').collect();
    parts.pop();
    for part in name.split('/').filter(|part| *part != ".") {
        if part == ".." { _ = parts.pop() } else { parts.push(part) }
    }
    parts.join("/")
}

/// Whether a file in a folder or archive is taken for a circuit.
pub fn is_circuit(name: &str) -> bool {
    EXTENSIONS.iter().any(|extension| has_extension(name, extension))
}

/// Whether a file or folder is hidden, or one that an operating system leaves behind.
pub fn is_litter(name: &str) -> bool {
    (name.starts_with('.') && name != "." && name != "..") || ["__MACOSX", "__init__.py"].contains(&name)
}

/// Whether a member of an archive is a circuit that lies in no litter.
pub fn is_wanted(name: &str) -> bool {
    let mut starts =
        memchr::memchr2_iter(b'/', b'\\', name.as_bytes()).map(|at| &name[at + 1..]).chain([name]);
    is_circuit(name)
        && !starts
            .any(|rest| rest.starts_with(['.', '_']) && rest.split(['/', '\\']).next().is_some_and(is_litter))
}

//! Where the file that a circuit includes is looked for. Both `/` and `\` separate folders, on every system.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::names::{SEPARATORS, last_separator, normal};

/// The include files of one archive.
pub struct IncludeFiles<T> {
    /// Where a member's name starts in its path.
    start: usize,
    files: HashMap<String, T>,
}

/// The normal name of `name`, as seen from the file `including`. An absolute name has none.
fn beside(including: &str, name: &str) -> Option<String> {
    let folder = &including[..last_separator(including).map_or(0, |at| at + 1)];
    (!name.starts_with(SEPARATORS)).then(|| normal(&format!("{folder}{name}")))
}

impl<T> IncludeFiles<T> {
    /// None yet, in the archive with this path.
    pub(super) fn new(archive: &str) -> Self {
        Self { start: archive.len() + 1, files: HashMap::default() }
    }

    /// Adds a member, in place of any earlier one of its name.
    pub(super) fn insert(&mut self, name: &str, file: T) {
        self.files.insert(normal(name), file);
    }

    /// What the member at `path` means by `name`.
    pub(super) fn get(&self, path: &str, name: &str) -> Option<&T> {
        self.files.get(&beside(&path[self.start..], name)?)
    }
}

/// What the file at `path` means by `name`.
pub fn on_disk(path: &Path, name: &str) -> Option<PathBuf> {
    // Some tools unpack an archive from Windows into one folder, with the backslashes left in the names.
    let flattened = path.file_name()?.to_str().filter(|own| own.contains('\\'));
    let sibling = flattened.and_then(|own| beside(own, name)).map(|name| name.replace('/', "\\"));
    let names = sibling.into_iter().chain([name.to_owned(), name.replace('\\', "/")]);
    names.map(|name| path.with_file_name(name)).find(|path| path.is_file())
}

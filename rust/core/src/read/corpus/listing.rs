//! The circuits that one path stands for.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::archive::{Contents, unopened};
use super::entry::{Entry, Reader};
use super::escape::path_text;
use super::finder::{Finder, unescaped};
use super::names::{is_archive, is_circuit, is_litter, is_other_archive};
use crate::error::Error;
use crate::interrupt;

/// Adds the circuits at a path that the user named. A file is one whatever its extension.
pub fn list(path: PathBuf, finder: &mut Finder, host: Reader, entries: &mut Vec<Entry>) {
    interrupt::poll();
    let path = unescaped(path);
    if path.is_dir() {
        list_folder(&path, finder, host, entries);
    } else if is_archive(&path_text(&path)) {
        list_archive(&path, finder, host, entries);
    } else {
        entries.push(finder.named(path));
    }
}

fn list_archive(path: &Path, finder: &mut Finder, host: Reader, entries: &mut Vec<Entry>) {
    finder.files.push(path.to_owned());
    match Contents::of(path) {
        Ok(contents) => {
            contents.warnings.into_iter().for_each(|warning| host.warn(warning));
            if entries.is_empty() { *entries = contents.entries } else { entries.extend(contents.entries) }
        }
        Err(error) => entries.push(Entry::broken(path, error)),
    }
}

fn list_folder(folder: &Path, finder: &mut Finder, host: Reader, entries: &mut Vec<Entry>) {
    let walk = walkdir::WalkDir::new(folder).follow_links(true).into_iter();
    for found in
        walk.filter_entry(|found| found.depth() == 0 || !is_litter(&found.file_name().to_string_lossy()))
    {
        interrupt::poll();
        match found {
            Ok(found) if found.file_type().is_file() => {
                let label = path_text(found.path());
                if is_circuit(&label) {
                    finder.files.push(found.path().to_owned());
                    entries.push(Entry::file(found.into_path()));
                } else if is_archive(&label) {
                    list_archive(found.path(), finder, host, entries);
                } else if is_other_archive(&label) {
                    host.warn(unopened(&label, "it is neither a zip nor a plain, gzip or zstd tar archive"));
                }
            }
            Err(error) if error.loop_ancestor().is_none() => {
                let at = error.path().unwrap_or(folder);
                if !is_stray_link(at) {
                    let cause = error.io_error().map_or_else(|| error.to_string(), ToString::to_string);
                    entries.push(Entry::broken(at, Error::unreadable(path_text(at), cause)));
                }
            }
            _ => {}
        }
    }
}

/// Whether this is a link to nothing, with a name that would be passed over in a file.
fn is_stray_link(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    path.is_symlink()
        && path.metadata().is_err_and(|cause| cause.kind() != ErrorKind::PermissionDenied)
        && (is_litter(&name) || !(is_circuit(&name) || is_archive(&name)))
}

//! Pairs mutants with their originals by the QMutBench layout:
//! `Origin_programs/X.qasm` beside `Mutated_programs/Mutants_X/*.qasm`, at any depth.

use std::collections::BTreeMap;

use super::entry::{Entry, Place, Reader};
use super::finder::Finder;
use super::members::Members;
use super::names::{last_separator, stem};
use crate::error::{Code, Error};
use crate::read::format::EXTENSIONS;

/// An original and its mutants.
pub struct Program {
    /// The original's file name without its extension, or empty if there is no original.
    pub name: String,
    /// The original. Without one the circuits are only grouped.
    pub original: Option<Entry>,
    /// The mutants: files by path, then circuits in memory as they were given.
    pub mutants: Members,
}

/// The folders of a path, innermost first, each with all that comes before it.
fn folders(path: &str) -> impl Iterator<Item = (&str, &str)> + Clone {
    let separators = path.rmatch_indices(['/', '\\']).map(|(at, _)| &path[..at]);
    separators.map(|folder| folder.split_at(last_separator(folder).map_or(0, |at| at + 1)))
}

enum Role<'a> {
    /// The original of this name, under this root.
    Original(&'a str, &'a str),
    /// A mutant of the original of this name, under this root.
    Mutant(&'a str, &'a str),
    Loose,
}

fn role(path: &str) -> Role<'_> {
    let mut folders = folders(path);
    while let Some((before, folder)) = folders.next() {
        if folder.eq_ignore_ascii_case("Origin_programs") {
            return Role::Original(stem(path), before);
        }
        if let Some((prefix, name)) = folder.split_at_checked("Mutants_".len())
            && prefix.eq_ignore_ascii_case("Mutants_")
            && let Some((root, _)) =
                folders.clone().find(|(_, outer)| outer.eq_ignore_ascii_case("Mutated_programs"))
        {
            return Role::Mutant(name, root);
        }
    }
    Role::Loose
}

/// Sorts entries into programs, by name. Circuits outside the layout make one program with no name or original.
pub fn pair(entries: Vec<Entry>, finder: &mut Finder, reader: Reader) -> Vec<Program> {
    let mut originals = BTreeMap::<String, Vec<(String, Entry)>>::new();
    let mut families = BTreeMap::<Option<(String, String)>, Vec<Entry>>::new();
    let folder = |entry: &Entry| last_separator(&entry.path).unwrap_or(0);
    let mut entries = entries.into_iter().peekable();
    while let Some(entry) = entries.next() {
        let path = entry.path.clone();
        let key = match role(&path) {
            Role::Original(name, root) => {
                originals.entry(name.to_owned()).or_default().push((root.to_owned(), entry));
                continue;
            }
            Role::Mutant(name, root) => Some((name.to_owned(), root.to_owned())),
            Role::Loose => None,
        };
        let (family, shared) = (families.entry(key).or_default(), &path[..folder(&entry)]);
        family.push(entry);
        family.extend(std::iter::from_fn(|| entries.next_if(|next| next.path[..folder(next)] == *shared)));
    }
    if families.keys().all(Option::is_none) {
        // With no mutants to pair, originals are circuits like any others.
        families
            .entry(None)
            .or_default()
            .extend(std::mem::take(&mut originals).into_values().flatten().map(|(_, entry)| entry));
    }
    let mut programs: Vec<Program> = Vec::new();
    for (key, mutants) in families {
        let on_disk =
            mutants.iter().any(|one| matches!(one.place, Place::File(_) | Place::Zip(..) | Place::Tar(..)));
        let original = key.as_ref().map(|(name, root)| match originals.get(name) {
            Some(candidates) => original_of(name, root, candidates, reader),
            None if on_disk => original_of(name, root, &not_given(name, root, finder), reader),
            None => original_of(name, root, &[], reader),
        });
        let name = key.map(|(name, _)| name).unwrap_or_default();
        let is_same = |program: &&mut Program| {
            program.original.as_ref().zip(original.as_ref()).is_some_and(|(a, b)| a.holds_the_same(b, reader))
        };
        match programs.iter_mut().rev().take_while(|program| program.name == name).find(is_same) {
            Some(namesake) => namesake.mutants.extend(mutants),
            None => programs.push(Program { name, original, mutants: mutants.into() }),
        }
    }
    // Classes are numbered within a program, so two different originals must not share a name.
    for namesakes in programs.chunk_by_mut(|a, b| a.name == b.name) {
        (2..).zip(&mut namesakes[1..]).for_each(|(number, program)| program.name += &format!("#{number}"));
    }
    programs
}

/// The originals that lie where the layout puts them, for mutants that were named without theirs.
fn not_given(name: &str, root: &str, finder: &mut Finder) -> Vec<(String, Entry)> {
    let paths = EXTENSIONS.iter().map(|extension| format!("{root}Origin_programs/{name}.{extension}"));
    paths.filter_map(|path| finder.existing(&path)).map(|entry| (root.to_owned(), entry)).collect()
}

/// The original under the same root or, failing that, any of its name. Several must all hold the same circuit.
fn original_of(name: &str, root: &str, candidates: &[(String, Entry)], reader: Reader) -> Entry {
    let has_near = candidates.iter().any(|(other, _)| other == root);
    let nearest = candidates.iter().filter(|(other, _)| !has_near || other == root);
    let message = match &nearest.map(|(_, entry)| entry).collect::<Vec<_>>()[..] {
        [first, others @ ..] if others.iter().all(|other| first.holds_the_same(other, reader)) => {
            return (*first).clone();
        }
        [] => {
            format!("Mutants_{name} has no original; add Origin_programs/{name}.qasm, or pass --original")
        }
        _ => format!(
            "Mutants_{name} has {} possible originals; keep one, or pass --original",
            candidates.len()
        ),
    };
    let path = format!("{root}Origin_programs/{name}.qasm");
    Entry { path: path.into(), place: Place::Broken(Error::new(Code::Corpus, message)) }
}

//! The one list of the columns: each one's name, its kind, and the way to and from its text.

use std::fmt::{Display, Write};
use std::str::FromStr;

use super::table::{Row, Section, Table};
use crate::error::{Code, Error, Result};
use crate::group::Numbering;
use crate::mutants::{Change, Operator};
use crate::question::{Level, Word};
use crate::read::corpus::stem;

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    /// Any text, which may come from a user's files.
    Text,
    /// Text of our own that no format needs to escape.
    Word,
    /// A whole number.
    Integer,
    /// A real number.
    Real,
}

/// One row, with all that its cells are made from.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    table: &'a Table,
    section: &'a Section,
    row: &'a Row,
    /// The row's position in the whole table.
    index: usize,
}

/// A row being read back from its cells.
#[derive(Default)]
struct Draft<'a> {
    level: Option<Level>,
    options: &'a str,
    section: Section,
    row: Row,
    class: &'a str,
    operator: Option<Operator>,
    gate: &'a str,
    position: Option<u32>,
    edit: &'a str,
}

struct Definition {
    name: &'static str,
    kind: Kind,
    write: fn(&mut String, &Place),
    /// Takes a cell that is not empty.
    read: for<'a> fn(&mut Draft<'a>, &'a str) -> Result<()>,
}

/// Each line has a column's name and kind, what it writes, and what it does with a cell that is read back.
macro_rules! columns {
    ($($name:literal $kind:ident |$at:ident| $value:expr, |$draft:pat_param, $cell:pat_param| $read:expr;)+) => {
        &[$(Definition {
            name: $name,
            kind: Kind::$kind,
            write: |text, $at| $value.into_iter().for_each(|value| _ = write!(text, "{value}")),
            read: |$draft, $cell| {
                $read;
                Ok(())
            },
        },)+]
    };
}

/// The first columns. Programs rely on their positions, and on those of a table's extra columns, which follow.
const LEADING: &[Definition] = columns! {
    "program" Text |at| [&at.section.program], |draft, cell| draft.section.program = cell.to_owned();
    "mutant" Text |at| [stem(&at.row.path)], |_, _| {};
    "path" Text |at| [&at.section.folder, &*at.row.path], |draft, cell| draft.row.path = cell.into();
    "level" Word |at| [at.table.level.name()], |draft, cell| draft.level = Some(Word::named(cell)?);
    "hash" Word |at| at.row.hash, |draft, cell| draft.row.hash = Some(parse(cell)?);
    "class" Integer |at| at.row.class, |draft, cell| draft.class = cell;
    "verdict" Word |at| at.row.verdict.map(Word::name), |draft, cell| draft.row.verdict = Some(Word::named(cell)?);
    "proof" Word |at| at.row.proof.map(Word::name), |draft, cell| draft.row.proof = Some(Word::named(cell)?);
    "distance" Real |at| at.row.distance.map(Scientific), |draft, cell| draft.row.distance = Some(parse(cell)?);
    "detail" Text |at| at.row.detail.as_deref(), |draft, cell| draft.row.detail = Some(cell.to_owned().into());
    "operator" Word |at| at.change().map(|change| change.operator.name()), |draft, cell| draft.operator = Some(Word::named(cell)?);
    "gate" Text |at| at.change().map(|change| change.gate_and_text().0), |draft, cell| draft.gate = cell;
    "position" Integer |at| at.change().map(|change| change.position), |draft, cell| draft.position = Some(parse(cell)?);
    "edit" Text |at| at.change().map(|change| change.gate_and_text().1), |draft, cell| draft.edit = cell;
    "qubits" Integer |at| at.section.qubits, |draft, cell| draft.section.qubits = Some(parse(cell)?);
    "depth" Integer |at| at.section.depth, |draft, cell| draft.section.depth = Some(parse(cell)?);
};

/// The last columns. A new one goes at the end.
const TRAILING: &[Definition] = columns! {
    "original" Text |at| at.section.original.as_deref(), |draft, cell| draft.section.original = Some(cell.to_owned());
    "options" Text |at| [&at.table.options], |draft, cell| draft.options = cell;
};

impl Place<'_> {
    fn change(&self) -> Option<&Change> {
        self.row.change.as_ref()
    }
}

/// A number with all its digits and an exponent, or a plain 0.
struct Scientific(f64);

impl Display for Scientific {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.0 == 0.0 { f.write_str("0") } else { write!(f, "{:e}", self.0) }
    }
}

fn parse<T: FromStr<Err: Display>>(cell: &str) -> Result<T> {
    cell.parse().map_err(|cause| {
        Error::new(Code::Invalid, format!("'{cell}' does not belong in its column: {cause}"))
    })
}

/// A column of one table.
#[derive(Clone, Copy)]
pub struct Column<'a>(Source<'a>);

#[derive(Clone, Copy)]
enum Source<'a> {
    Defined(&'static Definition),
    Extra(&'a (String, Vec<String>)),
}

impl<'a> Column<'a> {
    /// Its name.
    pub fn name(self) -> &'a str {
        match self.0 {
            Source::Defined(definition) => definition.name,
            Source::Extra((name, _)) => name,
        }
    }

    /// What it holds.
    pub fn kind(self) -> Kind {
        match self.0 {
            Source::Defined(definition) => definition.kind,
            Source::Extra(_) => Kind::Text,
        }
    }

    /// Appends the text of its cell in one row.
    pub fn write(self, text: &mut String, place: &Place) {
        match self.0 {
            Source::Defined(definition) => (definition.write)(text, place),
            Source::Extra((_, cells)) => text.push_str(&cells[place.index]),
        }
    }
}

impl Table {
    /// The columns, in order.
    pub fn columns(&self) -> impl Iterator<Item = Column<'_>> {
        let extra = self.extra.iter().map(Source::Extra);
        LEADING
            .iter()
            .map(Source::Defined)
            .chain(extra)
            .chain(TRAILING.iter().map(Source::Defined))
            .map(Column)
    }

    /// The rows, as a [`Column`] takes them.
    pub fn places(&self) -> impl Iterator<Item = Place<'_>> {
        self.rows().enumerate().map(|(index, (section, row))| Place { table: self, section, row, index })
    }

    /// The table with these columns of text. Columns that are not given are empty, and unknown ones are kept as extra.
    ///
    /// A cell of `class` may be any label, with `0` for the original's class. The classes are numbered afresh.
    pub fn from_columns(columns: Vec<(String, Vec<String>)>) -> Result<Self> {
        let invalid = || Error::new(Code::Invalid, "a table needs a level, a row, and columns of one length");
        let length = columns.first().map_or(0, |(_, cells)| cells.len());
        if columns.iter().any(|(_, cells)| cells.len() != length) {
            return Err(invalid());
        }
        let (mut known, mut extra) = (Vec::new(), Vec::new());
        for (name, cells) in columns {
            match LEADING.iter().chain(TRAILING).find(|definition| definition.name == name) {
                Some(definition) => known.push((definition, cells)),
                None => extra.push((name, cells)),
            }
        }
        let (mut run, mut sections, mut numbering) = (None, Vec::<Section>::new(), Numbering::new());
        for index in 0..length {
            let mut draft = Draft::default();
            for (definition, cells) in known.iter().filter(|(_, cells)| !cells[index].is_empty()) {
                (definition.read)(&mut draft, &cells[index])?;
            }
            let Draft { level, options, section, mut row, class, operator, gate, position, edit } = draft;
            run = run.or(level.map(|level| (level, options)));
            if sections.last().is_none_or(|last| last.program != section.program) {
                sections.push(section);
                numbering = Numbering::new();
            }
            row.class = (!class.is_empty()).then(|| numbering.number((class != "0").then_some(class)));
            row.change = operator
                .zip(position)
                .map(|(operator, position)| Change::new(operator, gate, position, edit));
            sections.last_mut().expect("one was just added").rows.push(row);
        }
        let (level, options) = run.ok_or_else(invalid)?;
        Ok(Self { level, options: options.to_owned(), sections, extra })
    }
}

//! A table as text: cell by cell, as CSV, and back from its columns.

use std::fmt::{Display, Write};
use std::str::FromStr;

use rayon::ThreadPool;
use rayon::prelude::*;

use super::change::Change;
use super::table::{Row, Section, Table};
use crate::corpus::stem;
use crate::error::{Code, Error, Result};

/// The columns that every table has, in order.
pub const COLUMNS: [&str; 16] = [
    "program", "mutant", "path", "level", "hash", "class", "verdict", "proof", "distance", "detail",
    "operator", "gate", "position", "edit", "qubits", "depth",
];

/// The columns of fixed words and unsigned numbers, which need no escaping.
const PLAIN_COLUMNS: [&str; 8] =
    ["level", "class", "verdict", "proof", "operator", "position", "qubits", "depth"];

/// The rows in one piece of CSV, and the pieces that are made side by side.
const PIECE_ROWS: usize = 512;
const BATCH_PIECES: usize = 32;

fn show(text: &mut String, value: Option<impl Display>) {
    if let Some(value) = value {
        _ = write!(text, "{value}");
    }
}

/// Makes the cell that starts at `start` safe for CSV. A spreadsheet would run text that opens like a formula, so
/// that gets an apostrophe, and so does text that only looks as if it had been given one.
fn escape(text: &mut String, start: usize) {
    if text[start..].trim_start_matches('\'').starts_with(['=', '+', '-', '@', '\t', '\r']) {
        text.insert(start, '\'');
    }
    if text.as_bytes()[start..]
        .iter()
        .fold(false, |found, byte| found | matches!(byte, b',' | b';' | b'"' | b'\t' | b'\n' | b'\r'))
    {
        if text[start..].contains('"') {
            let doubled = text.split_off(start).replace('"', "\"\"");
            text.push_str(&doubled);
        }
        text.insert(start, '"');
        text.push('"');
    }
}

impl Table {
    /// The names of the columns.
    pub fn columns(&self) -> impl Iterator<Item = &str> {
        COLUMNS.into_iter().chain(self.extra.iter().map(|(name, _)| name.as_str()))
    }

    /// Appends the text of a cell in the table's `index`-th row. `column` is a position in [`Self::columns`].
    pub fn write_cell(
        &self,
        text: &mut String,
        index: usize,
        (section, row): (&Section, &Row),
        column: usize,
    ) {
        let change = row.change.as_ref();
        match column {
            0 => text.push_str(&section.program),
            1 => text.push_str(stem(&row.path)),
            2 => text.push_str(&row.path),
            3 => text.push_str(self.level.name()),
            4 => show(text, row.hash),
            5 => show(text, row.class),
            6 => text.extend(row.verdict.map(|verdict| verdict.name())),
            7 => text.extend(row.proof.map(|proof| proof.name())),
            8 if row.distance == Some(0.0) => text.push('0'),
            8 => show(text, row.distance.map(|distance| format!("{distance:e}"))),
            9 => text.extend(row.detail.as_deref()),
            10 => text.extend(change.map(|change| change.operator.name())),
            11 => text.extend(change.map(|change| change.gate_and_text().0)),
            12 => show(text, change.map(|change| change.position)),
            13 => text.extend(change.map(|change| change.gate_and_text().1)),
            14 => show(text, section.size.map(|(qubits, _)| qubits)),
            15 => show(text, section.size.map(|(_, depth)| depth)),
            _ => text.push_str(&self.extra[column - COLUMNS.len()].1[index]),
        }
    }

    /// Passes the table as CSV to `write`, piece by piece and on this thread. The `pool` makes the text.
    pub fn write_csv<E>(
        &self,
        pool: &ThreadPool,
        mut write: impl FnMut(&[u8]) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        write((self.columns().collect::<Vec<_>>().join(",") + "\n").as_bytes())?;
        let mut rows = self.rows().enumerate();
        loop {
            let batch: Vec<_> = rows.by_ref().take(PIECE_ROWS * BATCH_PIECES).collect();
            if batch.is_empty() {
                return Ok(());
            }
            let pieces: Vec<_> =
                pool.install(|| batch.par_chunks(PIECE_ROWS).map(|rows| self.lines(rows)).collect());
            pieces.iter().try_for_each(|piece| write(piece.as_bytes()))?;
        }
    }

    /// The CSV lines of some rows, each given with its index.
    fn lines(&self, rows: &[(usize, (&Section, &Row))]) -> String {
        let is_plain: Vec<_> = self.columns().map(|name| PLAIN_COLUMNS.contains(&name)).collect();
        let mut text = String::with_capacity(320 * rows.len());
        for &(index, place) in rows {
            for (column, plain) in is_plain.iter().enumerate() {
                let start = text.len();
                self.write_cell(&mut text, index, place, column);
                if !plain {
                    escape(&mut text, start);
                }
                text.push(if column + 1 == is_plain.len() { '\n' } else { ',' });
            }
        }
        text
    }

    /// The table with these columns of text. Those of [`COLUMNS`] that are absent are taken as empty.
    pub fn from_columns(columns: Vec<(String, Vec<String>)>) -> Result<Self> {
        let length = columns.first().map_or(0, |(_, cells)| cells.len());
        if length == 0 || columns.iter().any(|(_, cells)| cells.len() != length) {
            return Err(Error::new(
                Code::Invalid,
                "a table needs at least one row, and columns of one length",
            ));
        }
        let (own, extra): (Vec<_>, Vec<_>) =
            columns.into_iter().partition(|(name, _)| COLUMNS.contains(&name.as_str()));
        let own = COLUMNS.map(|wanted| own.iter().find(|(name, _)| name == wanted).map(|(_, cells)| cells));
        let cells = |index: usize| own.map(|column| column.map_or("", |cells| cells[index].as_str()));
        let mut table = Self { level: cells(0)[3].parse()?, sections: Vec::new(), extra };
        for index in 0..length {
            let [
                program,
                _,
                path,
                _,
                hash,
                class,
                verdict,
                proof,
                distance,
                detail,
                operator,
                gate,
                position,
                edit,
                qubits,
                depth,
            ] = cells(index);
            if table.sections.last().is_none_or(|section| section.program != program) {
                table.sections.push(Section {
                    program: program.to_owned(),
                    size: parse(qubits)?.zip(parse(depth)?),
                    rows: Vec::new(),
                });
            }
            let change = parse(operator)?
                .zip(parse(position)?)
                .map(|(operator, position)| Change::new(operator, gate, position, edit));
            let (hash, class, verdict, proof, distance) =
                (parse(hash)?, parse(class)?, parse(verdict)?, parse(proof)?, parse(distance)?);
            let row = Row {
                path: path.into(),
                hash,
                class,
                verdict,
                proof,
                distance,
                detail: (!detail.is_empty()).then(|| detail.into()),
                change,
            };
            table.sections.last_mut().expect("one was just added").rows.push(row);
        }
        Ok(table)
    }
}

fn parse<T: FromStr<Err: Display>>(cell: &str) -> Result<Option<T>> {
    let value = (!cell.is_empty()).then(|| cell.parse()).transpose();
    value.map_err(|cause| {
        Error::new(Code::Invalid, format!("'{cell}' does not belong in its column: {cause}"))
    })
}

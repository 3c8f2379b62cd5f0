//! A table as CSV that no spreadsheet will run.

use rayon::ThreadPool;
use rayon::prelude::*;

use super::columns::{Kind, Place};
use super::table::Table;

/// The rows in one piece of CSV, and the pieces that are made side by side.
const PIECE_ROWS: usize = 512;
const BATCH_PIECES: usize = 32;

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
    /// Passes the table as CSV to `write`, piece by piece and on this thread. The `pool` makes the text.
    pub fn write_csv<E>(
        &self,
        pool: &ThreadPool,
        mut write: impl FnMut(&[u8]) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        write((self.columns().map(|column| column.name()).collect::<Vec<_>>().join(",") + "\n").as_bytes())?;
        let mut rows = self.places();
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

    fn lines(&self, rows: &[Place]) -> String {
        let columns: Vec<_> = self.columns().collect();
        let mut text = String::with_capacity(512 * rows.len());
        for place in rows {
            for column in &columns {
                let start = text.len();
                column.write(&mut text, place);
                if column.kind() == Kind::Text {
                    escape(&mut text, start);
                }
                text.push(',');
            }
            text.pop();
            text.push('\n');
        }
        text
    }
}

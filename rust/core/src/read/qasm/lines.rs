//! The line on which each operation was written.

use super::files::Mark;
use super::lex::Scanner;

/// For each statement that made operations: how many there were after it, and the line on which it starts.
#[derive(Clone, Debug, Default)]
pub struct Lines(Vec<(u32, u32)>);

impl Lines {
    /// The line, counted from 1, of the outermost statement that made this operation.
    pub fn of(&self, op: usize) -> Option<u32> {
        self.0.get(self.0.partition_point(|(ops, _)| *ops as usize <= op)).map(|(_, line)| *line)
    }
}

/// Follows a parser from statement to statement.
#[derive(Default)]
pub(super) struct LineCounter {
    pub lines: Lines,
    /// The end of the last statement.
    end: usize,
    /// How far line breaks have been counted, and how many there were.
    counted: (usize, u32),
}

impl LineCounter {
    pub fn note(&mut self, text: &[u8], mark: Mark) {
        // A parser may start again.
        if mark.offset <= self.end {
            *self = Self::default();
        }
        let start = Scanner { text, at: std::mem::replace(&mut self.end, mark.offset) }.start();
        let ends_line =
            |at: &usize| text[*at] == b'\n' || (text[*at] == b'\r' && text.get(at + 1) != Some(&b'\n'));
        self.counted = (start, self.counted.1 + (self.counted.0..start).filter(ends_line).count() as u32);
        if self.lines.0.last().map_or(0, |(ops, _)| *ops as usize) < mark.ops {
            self.lines.0.push((mark.ops as u32, 1 + self.counted.1));
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::read::qasm::{no_includes, parse_with_lines};

    #[test]
    fn each_operation_has_the_line_of_its_statement() {
        for text in [
            "include \"qelib1.inc\";\nqreg q[2]; // two\n\nh q;\r\nbarrier q;\rcx q[0],\nq[1]; x q[0];",
            "include \"stdgates.inc\";\nqubit[2] q; /* two\n*/\nfor int k in [0:1] { h q[k]; }\n\ncx q[0],\nq[1]; x q[0];",
        ] {
            let (_, lines) = parse_with_lines(text.as_bytes(), &no_includes).unwrap();
            assert_eq!([0, 1, 2, 3, 4].map(|op| lines.of(op)), [Some(4), Some(4), Some(6), Some(7), None]);
        }
    }
}

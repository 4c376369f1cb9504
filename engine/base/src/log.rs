//! How much of what a program prints is kept.

use crate::words;

const MOST_LINES: usize = 100_000;
const MOST_BYTES: usize = 32 << 20;

/// What a log holds so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct LogMeter {
    lines: usize,
    bytes: usize,
    is_full: bool,
}

impl LogMeter {
    /// What to add to the log for a printed line: the line, or once the sentence that ends the log, or nothing.
    pub fn admit(&mut self, line: &str) -> Option<String> {
        if self.is_full {
            return None;
        }
        self.lines += 1;
        self.bytes += line.len();
        self.is_full = self.lines > MOST_LINES || self.bytes > MOST_BYTES;
        if self.lines > MOST_LINES {
            Some(format!("… the log keeps its first {MOST_LINES} lines"))
        } else if self.is_full {
            Some(format!("… the log keeps its first {}", words::bytes(MOST_BYTES as u64)))
        } else {
            Some(line.into())
        }
    }

    /// Those that it has admitted.
    pub fn lines(self) -> usize {
        self.lines
    }
}

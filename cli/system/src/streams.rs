//! The standard streams, and the status line of a terminal.

use std::io::{self, BufRead, Cursor, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::platform::streams as platform;

/// Unbuffered. Writing to either takes the status line away first.
#[derive(Clone, Copy, PartialEq)]
pub enum Stream {
    Output,
    Error,
}

static HAS_STATUS: AtomicBool = AtomicBool::new(false);
const ERASE_LINE: &str = "\r\x1b[K";

impl Stream {
    /// `None` unless it is a terminal that understands colours and erasing.
    pub fn terminal_columns(self) -> Option<usize> {
        let is_dumb = crate::variable("TERM").is_some_and(|terminal| terminal == "dumb");
        if is_dumb { None } else { platform::terminal_columns(self) }
    }

    pub fn has_colours(self) -> bool {
        self.terminal_columns().is_some() && crate::variable("NO_COLOR").is_none()
    }

    /// A reader that has gone away is no error.
    pub fn write_line(mut self, text: &str) {
        _ = self.write_all(format!("{text}\n").as_bytes());
    }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        clear_status();
        platform::write_all(*self, bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Shows a line in place of the last one, if standard error is a terminal.
pub fn show_status(text: &str) {
    let Some(columns) = Stream::Error.terminal_columns() else { return };
    // A line that wrapped could not be erased.
    let shown: String =
        text.chars().filter(|character| !character.is_control()).take(columns.saturating_sub(1)).collect();
    _ = platform::write_all(Stream::Error, format!("{ERASE_LINE}{shown}").as_bytes());
    HAS_STATUS.store(true, Ordering::Relaxed);
}

pub fn clear_status() {
    if HAS_STATUS.swap(false, Ordering::Relaxed) {
        _ = platform::write_all(Stream::Error, ERASE_LINE.as_bytes());
    }
}

/// Standard input, which a server can look at without waiting. A process opens it once.
pub struct Input {
    source: platform::Input,
    chunk: Cursor<Vec<u8>>,
    has_ended: bool,
}

impl Input {
    pub fn open() -> Self {
        Self { source: platform::Input::open(), chunk: Cursor::default(), has_ended: false }
    }

    /// Waits so long at most for a byte or the end, and says whether either is there.
    pub fn is_ready(&mut self, wait: Duration) -> bool {
        let is_used_up = self.chunk.position() == self.chunk.get_ref().len() as u64;
        if self.has_ended || !is_used_up {
            return true;
        }
        let Some(chunk) = self.source.next_chunk(wait) else { return false };
        self.has_ended = chunk.is_empty();
        self.chunk = Cursor::new(chunk);
        true
    }
}

impl BufRead for Input {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while !self.is_ready(Duration::from_secs(3600)) {}
        self.chunk.fill_buf()
    }

    fn consume(&mut self, count: usize) {
        self.chunk.consume(count);
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?;
        self.chunk.read(buffer)
    }
}

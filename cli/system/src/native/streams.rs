use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use terminal_size::{Width, terminal_size_of};

use super::children::CHILD_VARIABLE;
use crate::streams::Stream;

/// For a terminal that does not say.
const USUAL_COLUMNS: usize = 80;

pub fn write_all(stream: Stream, bytes: &[u8]) -> io::Result<()> {
    match stream {
        Stream::Output => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
        Stream::Error => io::stderr().write_all(bytes),
    }
}

pub fn terminal_columns(stream: Stream) -> Option<usize> {
    let size = match stream {
        Stream::Output if io::stdout().is_terminal() => terminal_size_of(io::stdout()),
        Stream::Error if io::stderr().is_terminal() => terminal_size_of(io::stderr()),
        _ => return None,
    };
    Some(size.map_or(USUAL_COLUMNS, |(Width(columns), _)| columns.into()))
}

/// A pipe has no timeout and a channel has, so a thread reads.
pub struct Input(Receiver<Vec<u8>>);

impl Input {
    pub fn open() -> Self {
        let (sender, chunks) = mpsc::sync_channel(16);
        std::thread::spawn(move || {
            super::read_chunks(io::stdin(), |chunk| sender.send(chunk).is_ok());
            if super::variable(CHILD_VARIABLE).is_some() {
                std::process::exit(0);
            }
        });
        Self(chunks)
    }

    /// Empty at the end, and `None` if nothing came in that time.
    pub fn next_chunk(&mut self, wait: Duration) -> Option<Vec<u8>> {
        match self.0.recv_timeout(wait) {
            Ok(chunk) => Some(chunk),
            Err(RecvTimeoutError::Disconnected) => Some(Vec::new()),
            Err(RecvTimeoutError::Timeout) => None,
        }
    }
}

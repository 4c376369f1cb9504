//! The messages of an editor's two protocols, on standard input and output: each follows a `Content-Length` header.

use std::io::{BufRead, Write};
use std::time::Duration;

use serde_json::Value as Json;
use warpscope_system::streams::{Input, Stream};

const LENGTH_HEADER: &str = "content-length:";
const END_OF_HEADERS: &[u8] = b"\r\n\r\n";
const MOST_HEADER_BYTES: usize = 4096;
const MOST_BODY_BYTES: usize = 16 << 20;

/// Takes bytes as they come, so that half a message never keeps a program from running.
pub struct Frames {
    input: Input,
    bytes: Vec<u8>,
    has_ended: bool,
}

impl Frames {
    pub fn open() -> Self {
        Self { input: Input::open(), bytes: Vec::new(), has_ended: false }
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// `None` at the end, or if nothing came for so long. After an error, it goes on from the next header.
    pub fn next_body(&mut self, wait: Duration) -> Option<Result<Vec<u8>, String>> {
        loop {
            if let Some(body) = self.cut_body() {
                return Some(body);
            }
            if self.has_ended || !self.input.is_ready(wait) {
                return None;
            }
            let chunk = self.input.fill_buf().unwrap_or_default();
            let length = chunk.len();
            self.bytes.extend_from_slice(chunk);
            self.input.consume(length);
            self.has_ended = length == 0;
        }
    }

    /// `None` until a whole body is there.
    fn cut_body(&mut self) -> Option<Result<Vec<u8>, String>> {
        let Some(end) = self.bytes.windows(END_OF_HEADERS.len()).position(|bytes| bytes == END_OF_HEADERS)
        else {
            self.bytes.drain(..self.bytes.len().saturating_sub(MOST_HEADER_BYTES));
            return None;
        };
        let start = end + END_OF_HEADERS.len();
        let Some(length) = length_in(&self.bytes[..end]).filter(|&length| length <= MOST_BODY_BYTES) else {
            self.bytes.drain(..start);
            return Some(Err(format!("it needs a `Content-Length` of at most {MOST_BODY_BYTES}")));
        };
        let body = self.bytes.get(start..start + length)?.to_vec();
        self.bytes.drain(..start + length);
        Some(Ok(body))
    }
}

/// What is left of a broken message may stand before the headers.
fn length_in(headers: &[u8]) -> Option<usize> {
    let headers = String::from_utf8_lossy(headers).to_ascii_lowercase();
    let (_, rest) = headers.rsplit_once(LENGTH_HEADER)?;
    rest.lines().next()?.trim().parse().ok()
}

/// A client that has gone closes the input too, which ends the server.
pub fn send(message: &Json) {
    let body = message.to_string();
    _ = Stream::Output.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
}

//! Cuts a stream of bytes into messages, each after its `Content-Length` header.

const LENGTH_HEADER: &str = "content-length:";
const END_OF_HEADERS: &[u8] = b"\r\n\r\n";
const MOST_HEADER_BYTES: usize = 4096;
const MOST_BODY_BYTES: usize = 16 << 20;

/// Takes bytes as they come, so that half a message never keeps a program from running.
#[derive(Default)]
pub struct Frames {
    bytes: Vec<u8>,
}

impl Frames {
    pub fn push(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    /// `None` until a whole body is there. After an error, it goes on from the next header.
    pub fn next_body(&mut self) -> Option<Result<Vec<u8>, String>> {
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

pub fn framed(body: &str) -> String {
    format!("Content-Length: {}\r\n\r\n{body}", body.len())
}

use std::io;
use std::time::Duration;

use super::errors::io_error;
use super::in_milliseconds;
use crate::streams::Stream;

mod host {
    use wasm_bindgen::prelude::*;

    #[wasm_bindgen(js_namespace = nodeSystem)]
    extern "C" {
        #[wasm_bindgen(catch)]
        pub fn write(descriptor: u8, bytes: &[u8]) -> Result<(), JsValue>;
        #[wasm_bindgen(js_name = terminalColumns)]
        pub fn terminal_columns(descriptor: u8) -> Option<usize>;
        #[wasm_bindgen(js_name = nextInput)]
        pub fn next_input(wait: f64) -> Option<Vec<u8>>;
    }
}

fn descriptor(stream: Stream) -> u8 {
    match stream {
        Stream::Output => 1,
        Stream::Error => 2,
    }
}

pub fn write_all(stream: Stream, bytes: &[u8]) -> io::Result<()> {
    host::write(descriptor(stream), bytes).map_err(io_error)
}

pub fn terminal_columns(stream: Stream) -> Option<usize> {
    host::terminal_columns(descriptor(stream))
}

/// Node's main thread reads.
pub struct Input;

impl Input {
    pub fn open() -> Self {
        Self
    }

    /// Empty at the end, and `None` if nothing came in that time.
    pub fn next_chunk(&mut self, wait: Duration) -> Option<Vec<u8>> {
        host::next_input(in_milliseconds(wait))
    }
}

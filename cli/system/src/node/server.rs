use std::io;
use std::time::Duration;

use super::errors::io_error;
use super::in_milliseconds;
use crate::server::{Request, Response};

/// Headers are one list of names and values in turn, as Node has them.
mod host {
    use wasm_bindgen::prelude::*;

    #[wasm_bindgen(js_namespace = nodeSystem)]
    extern "C" {
        #[wasm_bindgen(catch)]
        pub fn listen(port: u16) -> Result<u16, JsValue>;
        #[wasm_bindgen(js_name = nextRequest)]
        pub fn next_request(port: u16, wait: f64) -> Option<HttpRequest>;
        /// To the request that `next_request` gave last.
        pub fn respond(port: u16, status: u16, headers: Vec<String>, body: &[u8]);
    }

    #[wasm_bindgen]
    extern "C" {
        pub type HttpRequest;

        #[wasm_bindgen(method, getter)]
        pub fn method(this: &HttpRequest) -> String;
        #[wasm_bindgen(method, getter)]
        pub fn target(this: &HttpRequest) -> String;
        #[wasm_bindgen(method, getter)]
        pub fn headers(this: &HttpRequest) -> Vec<String>;
    }
}

/// It listens until the command ends.
pub struct Server {
    port: u16,
}

impl Server {
    /// Port 0 takes a free one.
    pub fn listen(port: u16) -> io::Result<Self> {
        Ok(Self { port: host::listen(port).map_err(io_error)? })
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    /// Answers one request, if one comes in that time.
    pub fn serve_next(&mut self, wait: Duration, answer: impl FnOnce(&Request) -> Response) {
        let Some(request) = host::next_request(self.port, in_milliseconds(wait)) else { return };
        let header = |[name, value]: &[String; 2]| (name.to_lowercase(), value.clone());
        let Response { status, headers, body } = answer(&Request {
            method: request.method(),
            target: request.target(),
            headers: request.headers().as_chunks().0.iter().map(header).collect(),
        });

        let headers = headers.into_iter().flat_map(|(name, value)| [name.into(), value]).collect();
        host::respond(self.port, status, headers, &body);
    }
}

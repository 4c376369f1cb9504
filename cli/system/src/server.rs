//! An HTTP server on the loopback address.

pub use crate::platform::server::Server;

pub struct Request {
    pub method: String,
    /// The path and the query, as they were sent.
    pub target: String,
    /// Their names are in lower case.
    pub headers: Vec<(String, String)>,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }
}

pub struct Response {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: Vec<u8>,
}

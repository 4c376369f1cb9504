use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::time::Duration;

use tiny_http::Header;

use crate::server::{Request, Response};

pub struct Server {
    server: tiny_http::Server,
    port: u16,
}

impl Server {
    /// Port 0 takes a free one.
    pub fn listen(port: u16) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        let port = listener.local_addr()?.port();
        Ok(Self { server: tiny_http::Server::from_listener(listener, None).map_err(io::Error::other)?, port })
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    /// Answers one request, if one comes in that time.
    pub fn serve_next(&mut self, wait: Duration, answer: impl FnOnce(&Request) -> Response) {
        let Ok(Some(request)) = self.server.recv_timeout(wait) else { return };
        let header = |header: &Header| (header.field.to_string().to_lowercase(), header.value.to_string());
        let Response { status, headers, body } = answer(&Request {
            method: request.method().to_string(),
            target: request.url().into(),
            headers: request.headers().iter().map(header).collect(),
        });

        let mut response = tiny_http::Response::from_data(body).with_status_code(status);
        for header in headers.into_iter().flat_map(|(name, value)| Header::from_bytes(name, value)) {
            response.add_header(header);
        }
        // A client that is slow to read holds up no other.
        std::thread::spawn(move || request.respond(response));
    }
}

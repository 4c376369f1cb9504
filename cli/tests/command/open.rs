//! What `warpscope open` serves, and to whom. tests/browser/following.spec.ts has the page's side.

use std::io::{Read, Write};
use std::net::TcpStream;

use crate::{Files, Running, command};

struct Server {
    files: Files,
    /// With its port.
    host: String,
    token: String,
    _running: Running,
}

impl Server {
    fn start() -> Self {
        let files = Files::new(&[
            ("site/index.html", "the page"),
            ("main.wgsl", "#include \"part.wgsl\"\n@compute @workgroup_size(1) fn main() {}"),
            ("part.wgsl", "const FIRST = 1;"),
            ("other.wgsl", "const PRIVATE = 1;"),
        ]);
        let mut open = command(files.path(), &["open", "main.wgsl", "--no-browser", "--port", "0"]);
        let mut running = Running::start(open.env("WARPSCOPE_SITE", "site"));
        let address = running.next_line();
        let (host, token) = address.strip_prefix("http://").unwrap().split_once("/#follow=").unwrap();
        Self { files, host: host.into(), token: token.into(), _running: running }
    }

    /// Gives the status, and the whole response.
    fn send(&self, request: &str, host: &str, token: &str) -> (u16, String) {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let headers = format!("Host: {host}\r\nAuthorization: Bearer {token}\r\nConnection: close");
        write!(stream, "{request} HTTP/1.1\r\n{headers}\r\n\r\n").unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        (response[9..12].parse().unwrap(), response)
    }

    fn get(&self, path: &str) -> (u16, String) {
        self.send(&format!("GET {path}"), &self.host, &self.token)
    }
}

#[test]
fn it_serves_the_page_and_the_projects_own_files_as_last_saved() {
    let server = Server::start();
    assert!(server.host.starts_with("127.0.0.1:"));
    assert!(server.get("/").1.ends_with("the page"));
    let (_, project) = server.get("/follow/project");
    assert!(project.contains("FIRST") && !project.contains("PRIVATE"), "{project}");
    assert!(!project.to_lowercase().contains("access-control-allow"));

    server.files.write("part.wgsl", "const SECOND = 22;");
    server.get("/follow/state");
    assert!(server.get("/follow/project").1.contains("SECOND"));
    for path in ["/other.wgsl", "/main.wgsl", "/../other.wgsl", "/%2e%2e/other.wgsl"] {
        assert_eq!(server.get(path).0, 404, "{path}");
    }
}

#[test]
fn it_refuses_another_page_and_any_change() {
    let server = Server::start();
    let Server { host, token, .. } = &server;
    for request in ["GET /follow/project", "GET /follow/state"] {
        assert_eq!(server.send(request, host, token).0, 200);
        assert_eq!(server.send(request, "localhost:9000", token).0, 200);
        assert_eq!(server.send(request, "localhost.elsewhere.test", token).0, 403);
        assert_eq!(server.send(request, host, "").0, 403);
        assert_eq!(server.send(request, host, &"0".repeat(token.len())).0, 403);
        assert_eq!(server.send(request, &host.replace("127.0.0.1", "elsewhere.test"), token).0, 403);
    }
    assert_eq!(server.send("PUT /follow/project", host, token).0, 405);
}

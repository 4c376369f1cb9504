//! `warpscope lsp`: the page's editor services, behind the Language Server Protocol.
//!
//! It translates requests into the service's questions, and knows no language. It has one thread, since it also runs as
//! wasm: compiling happens when the editor pauses, and Check in a child process.

mod checking;
mod client;
mod diagnostics;
mod documents;
mod editing;
mod navigation;
mod server;
mod settings;
mod workspace;

use lsp_server::Message;

use self::client::{Client, Heard};
use self::server::Server;

/// Serves one client on standard input and output, and gives the exit status.
pub fn serve() -> u8 {
    let mut client = Client::open();
    let mut server = Server::default();
    loop {
        match client.listen(server.patience()) {
            Heard::Message(Message::Request(request)) => client::send(server.answer(request)),
            Heard::Message(Message::Notification(exit)) if exit.method == "exit" => break,
            Heard::Message(Message::Notification(notification)) => server.hear(notification),
            Heard::Message(Message::Response(_)) => {}
            Heard::Nothing => server.work(),
            Heard::End => break,
        }
    }
    server.exit_status()
}

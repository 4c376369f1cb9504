//! `warpscope dap`: the page's debugger, behind the Debug Adapter Protocol.
//!
//! It translates requests into the service's questions, and knows no language and no machine. It has one thread, since
//! it also runs as wasm: a program runs between requests, and the input is looked at while it does.

mod adapter;
mod breakpoints;
mod connection;
mod console;
mod handles;
mod messages;
mod moving;
mod places;
mod session;
mod threads;
mod variables;

use std::rc::Rc;

use self::adapter::Adapter;
use self::connection::Connection;

/// Serves one client on standard input and output, and gives the exit status.
pub fn serve() -> u8 {
    let connection = Rc::new(Connection::open());
    let mut adapter = Adapter::new(connection.clone());
    while let Some(request) = connection.next_request() {
        connection.respond(&request, adapter.answer(&request));
        if request.command == "disconnect" {
            break;
        }
        connection.send_announced();
        adapter.advance();
        connection.send_announced();
    }
    0
}

//! The server.

/// Serves one client on standard input and output, and gives the exit status.
pub fn serve() -> u8 {
    1
}

//! Node's facilities, which npm/src/command/system.ts lends to the wasm under the name `nodeSystem`.

pub mod children;
mod errors;
pub mod files;
pub mod server;
pub mod streams;

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use self::errors::io_error;

mod host {
    use wasm_bindgen::prelude::*;

    #[wasm_bindgen(js_namespace = nodeSystem)]
    extern "C" {
        #[wasm_bindgen(js_name = commandLine)]
        pub fn command_line() -> Vec<String>;
        pub fn variable(name: &str) -> Option<String>;
        pub fn cores() -> usize;
        pub fn milliseconds() -> f64;
        pub fn sleep(milliseconds: f64);
        #[wasm_bindgen(catch, js_name = fillRandomly)]
        pub fn fill_randomly(bytes: &mut [u8]) -> Result<(), JsValue>;
        #[wasm_bindgen(catch, js_name = openInBrowser)]
        pub fn open_in_browser(address: &str) -> Result<(), JsValue>;
        #[wasm_bindgen(js_name = siteFolder)]
        pub fn site_folder() -> String;
    }
}

/// With the command's own name first.
pub fn arguments() -> Vec<OsString> {
    host::command_line().into_iter().map(OsString::from).collect()
}

pub fn variable(name: &str) -> Option<String> {
    host::variable(name)
}

pub fn cores() -> usize {
    host::cores()
}

/// Since any fixed moment.
pub fn milliseconds() -> f64 {
    host::milliseconds()
}

pub fn sleep(time: Duration) {
    host::sleep(in_milliseconds(time));
}

/// Fit for a secret.
pub fn random_bytes() -> io::Result<[u8; 16]> {
    let mut bytes = [0; 16];
    host::fill_randomly(&mut bytes).map_err(io_error)?;
    Ok(bytes)
}

pub fn open_in_browser(address: &str) -> io::Result<()> {
    host::open_in_browser(address).map_err(io_error)
}

/// The built page: `WARPSCOPE_SITE`, else the package's own.
pub fn site_folder() -> Option<PathBuf> {
    Some(variable("WARPSCOPE_SITE").unwrap_or_else(host::site_folder).into())
}

fn in_milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

//! The built command, driven as a user's script would drive it.

mod captures;
mod cases;
mod check;
mod contract;
mod dap;
mod imports;
mod levels;
mod lsp;
mod many;
mod open;
mod record;
mod saving;

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value as Json;

struct Answer {
    status: i32,
    out: String,
    err: String,
}

impl Answer {
    fn json(&self) -> Json {
        serde_json::from_str(&self.out).unwrap_or_else(|error| panic!("{error}: {}{}", self.out, self.err))
    }
}

fn warpscope(folder: &Path, arguments: &[&str]) -> Answer {
    let output =
        Command::new(env!("CARGO_BIN_EXE_warpscope")).current_dir(folder).args(arguments).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Answer {
        status: output.status.code().expect("it was killed"),
        out: text(output.stdout),
        err: text(output.stderr),
    }
}

fn cases(folder: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/cases").join(folder)
}

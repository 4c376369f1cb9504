//! `wasm-glue WASM FOLDER [--strip]` writes a wasm module and its JavaScript glue to a folder.
//!
//! wasm-bindgen's tool must have the very version of its library, which Cargo.lock sees to when it is a dependency.
//! It is a program of its own so that `cargo xtask` starts without waiting for it to be built.

mod order;

use std::path::Path;

use anyhow::{Context, Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (wasm, folder, strips_names) = match arguments.as_slice() {
        [wasm, folder] => (wasm, folder, false),
        [wasm, folder, flag] if flag == "--strip" => (wasm, folder, true),
        _ => bail!("usage: wasm-glue WASM FOLDER [--strip]"),
    };
    Bindgen::new()
        .input_path(wasm)
        .web(true)?
        .typescript(false)
        .omit_default_module_path(false)
        .generate(folder)?;
    if strips_names {
        let stem = Path::new(wasm).file_stem().context("WASM names no file")?;
        let bound = Path::new(folder).join(format!("{}_bg.wasm", stem.display()));
        std::fs::write(&bound, order::sorted_and_stripped(&std::fs::read(&bound)?)?)?;
    }
    Ok(())
}

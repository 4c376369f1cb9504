//! Lists shaders/examples/LANGUAGE/NAME.ENDING, each with its launch NAME.json if it has one.

#![allow(clippy::disallowed_macros, clippy::disallowed_methods, reason = "a build script is native")]

use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;

const ROOT: &str = "../../shaders/examples";
/// Each language's folder, and the ending of its files.
const LANGUAGES: [(&str, &str); 3] = [("script", ".cs"), ("wgsl", ".wgsl"), ("tgpu", ".tgpu")];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={ROOT}");

    let mut table = String::from("&[\n");
    for (folder, ending) in LANGUAGES {
        let names = file_names(folder);
        for name in &names {
            let Some(stem) = name.strip_suffix(ending) else { continue };
            let text = include(folder, name);
            let launch_name = format!("{stem}.json");
            let launch =
                if names.contains(&launch_name) { include(folder, &launch_name) } else { "\"\"".into() };
            writeln!(table, "Example {{ name: {name:?}, text: {text}, launch: {launch} }},")?;
        }
    }
    table += "]";

    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    Ok(std::fs::write(out.join("examples.rs"), table)?)
}

/// Sorted.
fn file_names(folder: &str) -> Vec<String> {
    let entries = std::fs::read_dir(format!("{ROOT}/{folder}")).into_iter().flatten().flatten();
    let mut names: Vec<String> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.sort();
    names
}

/// Rust for the text of a file.
fn include(folder: &str, name: &str) -> String {
    let path = format!("/{ROOT}/{folder}/{name}");
    format!("include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {path:?}))")
}

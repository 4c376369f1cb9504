//! Lists shaders/examples/LANGUAGE/NAME.ENDING, each with its launch NAME.json if it has one.

use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;

fn main() -> Result<(), Box<dyn Error>> {
    const ROOT: &str = "../../shaders/examples";
    println!("cargo::rerun-if-changed={ROOT}");
    let include = |path: &str| {
        format!("include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {:?}))", format!("/{ROOT}/{path}"))
    };
    let mut table = String::from("&[\n");
    for (folder, ending) in [("script", ".cs"), ("wgsl", ".wgsl"), ("tgpu", ".tgpu")] {
        let entries = std::fs::read_dir(format!("{ROOT}/{folder}")).into_iter().flatten().flatten();
        let mut names: Vec<String> =
            entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        names.sort();
        for stem in names.iter().filter_map(|name| name.strip_suffix(ending)) {
            let (name, launch) = (format!("{stem}{ending}"), format!("{stem}.json"));
            let text = include(&format!("{folder}/{name}"));
            let launch =
                if names.contains(&launch) { include(&format!("{folder}/{launch}")) } else { "\"\"".into() };
            writeln!(table, "Example {{ name: {name:?}, text: {text}, launch: {launch} }},")?;
        }
    }
    Ok(std::fs::write(PathBuf::from(std::env::var("OUT_DIR")?).join("examples.rs"), table + "]")?)
}

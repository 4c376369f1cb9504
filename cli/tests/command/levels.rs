//! The engine's crates depend one way, as docs/architecture.md lists them.

use std::collections::BTreeMap;
use std::fs::read_to_string;
use std::path::Path;

/// Each crate's level, from the rows of the manual's table that start with a number.
fn levels(manual: &str) -> BTreeMap<&str, u32> {
    let mut levels = BTreeMap::new();
    for cells in manual.lines().map(|line| line.split('|').map(str::trim).collect::<Vec<_>>()) {
        if let Some(level) = cells.get(1).and_then(|cell| cell.parse::<u32>().ok()) {
            levels.extend(cells[2].split(", ").map(|name| (name.trim_matches('`'), level)));
        }
    }
    levels
}

#[test]
fn a_crate_uses_only_lower_levels() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let manual = read_to_string(root.join("docs/architecture.md")).unwrap();
    let levels = levels(&manual);

    for folder in root.join("engine").read_dir().unwrap().map(Result::unwrap) {
        let name = folder.file_name().into_string().unwrap();
        let manifest = read_to_string(folder.path().join("Cargo.toml")).unwrap();
        assert!(manifest.contains(&format!("name = \"warpscope-{name}\"")), "{name} has another name");
        assert!(levels.contains_key(name.as_str()), "{name} has no level");

        let Some((_, after_heading)) = manifest.split_once("[dependencies]") else { continue };
        let section = after_heading.split("\n[").next().unwrap();
        for used in section.lines().filter_map(|line| line.split(['.', ' ']).next()) {
            if let Some(used) = used.strip_prefix("warpscope-") {
                assert!(levels[used] < levels[name.as_str()], "{name} uses {used}");
            }
        }
    }
}

//! From the paths on the command line to the programs to check.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::Path;

use warpscope_base::language::LanguageId;
use warpscope_base::limits::SOURCE_BYTES;
use warpscope_base::source::SourceFile;
use warpscope_local::Engine;
use warpscope_local::disk::{absolute, decode, too_large};
use warpscope_local::programs::{Program, Survey};
use warpscope_protocol::Failure;
use warpscope_service::is_program;
use warpscope_system::files;
use warpscope_system::streams::Input;

use super::Args;

pub const STANDARD_INPUT: &str = "-";

/// Makes standard input a file that the engine can read, and gives its name.
pub fn read_standard_input(engine: &mut Engine, name: Option<&str>) -> Result<String, Failure> {
    let shown_name = name.unwrap_or("standard input");
    let mut bytes = Vec::new();
    let read = Input::open().take(SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes);
    read.map_err(|error| Failure::because(format!("cannot read standard input: {error}")))?;
    if bytes.len() > SOURCE_BYTES {
        return Err(too_large(Path::new(shown_name), SOURCE_BYTES as u64).into());
    }
    let text = decode(shown_name, &bytes)?.text;

    let name_in = |language: &LanguageId| format!("stdin.{}", language.ending());
    let recognized =
        || LanguageId::ALL.iter().map(name_in).find(|name| is_program(&SourceFile::new(name, &text)));
    let name = name.map(String::from).or_else(recognized).unwrap_or_else(|| name_in(&LanguageId::Wgsl));
    engine.disk.set_unsaved(&name, Some(text));
    Ok(name)
}

/// A file that is named is checked as it would be alone. A program in a folder has the launch files that go with it.
pub fn survey(engine: &mut Engine, args: &Args) -> Survey {
    let mut all = Survey::default();
    for path in &args.paths {
        let name = path.to_string_lossy().into_owned();
        if files::is_folder(path) {
            let files = engine.disk.files_under(&name).collect();
            let of_folder = Survey::of(engine, files, &args.launch);
            all.programs.extend(of_folder.programs);
            all.unused.extend(of_folder.unused);
        } else {
            all.programs.push(Program::of_launch(&engine.disk, &name).unwrap_or(Program::alone(&name)));
        }
    }

    let mut seen = BTreeSet::new();
    all.programs.retain_mut(|program| {
        if let Some(given) = &args.launch.launch {
            program.launch = Some(given.to_string_lossy().into());
        }
        seen.insert((absolute(&program.file), program.launch.as_deref().map(absolute)))
    });
    all
}

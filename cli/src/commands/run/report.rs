//! `run --report`.

use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};
use warpscope_base::words;
use warpscope_local::Engine;
use warpscope_protocol::Failure;
use warpscope_protocol::panel::SceneView;
use warpscope_protocol::results::{WriteReport, WrittenReport};

use crate::result;

/// A report that has been written.
pub struct Report {
    file: PathBuf,
    bytes: usize,
    left_out: Vec<String>,
}

/// It insists on the ending, so that a forgotten name cannot make the next argument the file that is written over.
pub fn parse_file(argument: &str) -> Result<PathBuf, String> {
    let is_html = [".html", ".htm"].iter().any(|ending| argument.to_ascii_lowercase().ends_with(ending));
    if is_html { Ok(argument.into()) } else { Err("the file's name must end in .html".into()) }
}

impl Report {
    pub fn write(engine: &mut Engine, program: &Path, file: &Path) -> Result<Self, Failure> {
        let title = program.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let scene = SceneView { has_axes: true, ..SceneView::default() };
        let WrittenReport { html, left_out } =
            engine.ask(WriteReport { title, scene, ..WriteReport::default() })?;
        // The inputs were told apart before the run.
        result::save(file, &[], &html)?;
        Ok(Self { file: file.into(), bytes: html.len(), left_out })
    }

    pub fn to_json(&self) -> Json {
        json!({ "file": self.file.display().to_string(), "bytes": self.bytes, "left_out": self.left_out })
    }

    pub fn in_words(&self) -> String {
        format!("Saved the report as {}: {}", self.file.display(), words::bytes(self.bytes as u64))
    }
}

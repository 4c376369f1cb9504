//! The front end of the script language: from text to the typed tree of [`ir`].

pub mod ir;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::source::{SourceFile, Sources};

/// `program` is there when no finding is an error.
#[derive(Debug)]
pub struct Checked {
    pub program: Option<ir::Program>,
    pub findings: Vec<Finding>,
}

/// Checks a project, and adds to `sources` the files of `library` whose types it names.
pub fn check(_sources: &mut Sources, _library: &[SourceFile]) -> Checked {
    let finding = Finding::new(Kind::CompileError, None, "scripts cannot be checked yet");
    Checked { program: None, findings: vec![finding] }
}

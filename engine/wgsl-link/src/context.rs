//! What every stage of one link shares: the files, the options, and what has been noticed so far.

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::link::LinkOptions;
use warpscope_base::source::{FileId, Sources, Span};
use warpscope_base::words;

use crate::defines::DefineLog;
use crate::finder::{Finder, Listed};
use crate::paths;

/// Bytes that one link may read from files and make from macros. A file counts each time it is included.
pub const LINKED_BYTES: usize = 16 << 20;
/// Findings kept from one link.
const MOST_FINDINGS: usize = 50;

pub(crate) type Result<T> = std::result::Result<T, Finding>;

pub(crate) struct Context<'a> {
    pub sources: &'a Sources,
    pub options: &'a LinkOptions,
    files: &'a Listed<'a>,
    finder: Finder<'a>,
    pub findings: Vec<Finding>,
    pub defines: DefineLog,
    pub budget: Budget,
}

impl<'a> Context<'a> {
    pub fn new(sources: &'a Sources, files: &'a Listed<'a>, root: FileId, options: &'a LinkOptions) -> Self {
        let include = crate::include_folders(&sources.file(FileId::LAUNCH).name, options);
        Self {
            sources,
            options,
            files,
            finder: Finder::new(files, &sources.file(root).name, include),
            findings: Vec::new(),
            defines: DefineLog::default(),
            budget: Budget(LINKED_BYTES),
        }
    }

    /// Keeps a finding, unless the same has been said already.
    pub fn report(&mut self, finding: Finding) {
        let is_new = self.findings.iter().all(|known| known.message != finding.message);
        let is_first_error = finding.is_error() && !self.findings.iter().any(Finding::is_error);
        if is_new && (self.findings.len() < MOST_FINDINGS || is_first_error) {
            self.findings.push(finding);
        }
    }

    pub fn find_file(&self, name: &str, from: FileId) -> Option<FileId> {
        self.id(&self.finder.file(name, &self.path(from))?)
    }

    pub fn find_module(&self, path: &[String], from: FileId) -> Option<FileId> {
        self.id(&self.finder.module(path, &self.path(from))?)
    }

    /// The error for a file or a module that is not there. `what` is such as "the file `a.wgsl`".
    pub fn not_found(&self, what: &str, span: Span) -> Finding {
        let shown = |folder: &String| format!("`{}`", if folder.is_empty() { "." } else { folder });
        let folders: Vec<String> = self.finder.folders(&self.path(span.file)).iter().map(shown).collect();
        error(span, format!("cannot find {what} in {}", folders.join(" or "))).with_help(
            "give the folder that holds it with `-I DIR`, or with `\"include\": [\"DIR\"]` in the launch; in the \
             page, add the file or drop its folder",
        )
    }

    fn path(&self, file: FileId) -> String {
        paths::normalized(&self.sources.file(file).name)
    }

    fn id(&self, path: &str) -> Option<FileId> {
        self.files.index(path).map(|index| FileId(index as u16))
    }
}

/// What is left of [`LINKED_BYTES`].
#[derive(Clone, Copy)]
pub(crate) struct Budget(usize);

impl Budget {
    pub fn spend(&mut self, bytes: usize, span: Span) -> Result<()> {
        self.0 = self.0.checked_sub(bytes).ok_or_else(|| {
            let limit = words::bytes(LINKED_BYTES as u64);
            Finding::new(
                Kind::Limit,
                span,
                format!("includes and macros make more than the limit of {limit}"),
            )
            .with_help("look for a macro or a file that multiplies another; this limit is fixed")
        })?;
        Ok(())
    }
}

pub(crate) fn error(span: impl Into<Option<Span>>, message: impl Into<String>) -> Finding {
    Finding::new(Kind::CompileError, span, message)
}

pub(crate) fn warning(span: impl Into<Option<Span>>, message: impl Into<String>) -> Finding {
    Finding::new(Kind::CompileWarning, span, message)
}

pub(crate) fn too_deep(span: Span, what: &str, limit: usize) -> Finding {
    Finding::new(Kind::Limit, span, format!("{what} more than {limit} deep")).with_help("this limit is fixed")
}

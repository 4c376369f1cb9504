//! A file of known findings, so that a check fails on new ones alone.
//!
//! A finding is known by its kind, its variable and the code on its lines. Line numbers, spacing and comments play no
//! part, so an entry survives edits elsewhere and a generator's reordering.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::language::LanguageId;
use warpscope_base::source::{FileId, Line, Sources, Span};
use warpscope_checks::allow::{can_allow, split_at_comment};
use warpscope_local::disk::{Disk, absolute};
use warpscope_local::input::DATA_BYTES;
use warpscope_protocol::Failure;
use warpscope_wgsl_link::paths;

const VERSION: u32 = 1;
/// On a longer line, such as a minified shader's, only the code at the finding itself counts.
const LONGEST_LINE: usize = 400;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    version: u32,
    /// By the program's path from this file's folder.
    programs: BTreeMap<String, Vec<Entry>>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    kind: Kind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    variable: Option<String>,
    /// At its one or two places, sorted, since moved lines can swap the accesses of a race.
    code: Vec<String>,
}

impl Entry {
    fn of(finding: &Finding, sources: &Sources) -> Self {
        let places = [finding.span, finding.other].into_iter().flatten();
        let mut code: Vec<String> = places.map(|span| code_at(sources, span)).collect();
        code.sort();
        Self { kind: finding.kind, variable: finding.variable.clone(), code }
    }

    fn without_spaces(&self) -> Self {
        let mut code: Vec<String> = self.code.iter().map(|code| code.split_whitespace().collect()).collect();
        code.sort();
        Self { code, ..self.clone() }
    }
}

fn code_at(sources: &Sources, span: Span) -> String {
    let line = Line::of(sources, span).text(sources);
    let code = match LanguageId::of(&sources.file(FileId::MAIN).name) {
        _ if line.len() > LONGEST_LINE => sources.text(span),
        Some(language) if !line.trim_start().starts_with("/*") => split_at_comment(line, language).0,
        _ => line,
    };
    code.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The file, and which of its programs is being checked.
pub struct Baseline {
    path: PathBuf,
    stored: Stored,
    program: String,
}

/// What came of holding a check's findings against it.
#[derive(Clone, Copy, Serialize)]
pub struct Tally {
    /// Findings that it knows, and that were left out.
    pub known: usize,
    /// Its entries for this program that were not found again.
    pub gone: usize,
}

impl Baseline {
    pub fn open(path: &Path, program: &str, may_be_new: bool) -> Result<Self, Failure> {
        let stored = match warpscope_system::files::exists(path) {
            true => read(path)?,
            false if may_be_new => Stored { version: VERSION, programs: BTreeMap::new() },
            false => {
                let path = path.display();
                return Err(Failure::because(format!(
                    "there is no baseline `{path}`: `--update-baseline` makes it"
                )));
            }
        };
        let folder = paths::parent(&absolute(&path.to_string_lossy()));
        let program = paths::relative(&folder, &absolute(program));
        Ok(Self { path: path.into(), stored, program })
    }

    /// Makes these the program's entries, and saves the file. Other programs keep theirs.
    pub fn update(&mut self, findings: &[&Finding], sources: &Sources) -> Result<(), Failure> {
        let mut entries: Vec<Entry> = findings.iter().map(|finding| Entry::of(finding, sources)).collect();
        entries.sort();
        self.stored.programs.insert(self.program.clone(), entries);
        self.stored.programs.retain(|_, entries| !entries.is_empty());
        crate::result::save(&self.path, &[], format!("{:#}\n", serde_json::json!(self.stored)))
    }

    /// Takes out the findings that it knows. An entry stands for one, so a new copy of a faulty line is reported.
    pub fn sift(&self, findings: &mut Vec<Finding>, sources: &Sources) -> Tally {
        let mut unmatched: BTreeMap<Entry, usize> = BTreeMap::new();
        for entry in self.stored.programs.get(&self.program).into_iter().flatten() {
            *unmatched.entry(entry.without_spaces()).or_default() += 1;
        }
        let before = findings.len();
        findings.retain(|finding| match unmatched.get_mut(&Entry::of(finding, sources).without_spaces()) {
            Some(left) if *left > 0 && can_allow(finding.kind) => {
                *left -= 1;
                false
            }
            _ => true,
        });
        Tally { known: before - findings.len(), gone: unmatched.values().sum() }
    }
}

fn read(path: &Path) -> Result<Stored, Failure> {
    let refusal =
        |cause: String| Failure::because(format!("`{}` is not a baseline: {cause}", path.display()));
    let text = Disk::default().read_text(path, DATA_BYTES)?.text;
    let stored: Stored = serde_json::from_str(&text).map_err(|error| refusal(error.to_string()))?;
    if stored.version != VERSION {
        return Err(refusal(format!("it has version {}, and this release reads {VERSION}", stored.version)));
    }
    Ok(stored)
}

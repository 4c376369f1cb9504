//! A project as the fragment of a link, and as a file.
//!
//! Version 1 of a fragment is `#v1.LENGTH.DATA`. `DATA` is the project's JSON, compressed with zlib and
//! written in URL-safe base64; `LENGTH` counts its characters, so that a link that was cut short is known as
//! such. A project file is the same JSON. Fields may be added to it, and none may change its meaning.

pub mod recording;

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use warpscope_base::invariant::OrBroken;
use warpscope_base::limits::{PROJECT_FILES, SOURCE_BYTES};
use warpscope_base::source::{DataFile, Project, SourceFile};
use warpscope_base::words;

pub const VERSION: u64 = 1;
/// Bytes that a link may inflate to.
pub const INFLATED_BYTES: usize = 32 << 20;
/// Characters of a fragment. Chromium takes addresses of up to 2 MiB.
pub const FRAGMENT_LENGTH: usize = 2_000_000;
/// Of one that is made. Firefox opens no address of much over a million characters, and the site's is a part of that.
pub const MADE_LENGTH: usize = 998_000;

/// A project, with what goes along with it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shared {
    pub title: String,
    pub project: Project,
    /// By feature: `recording` for what was done to the run, `debug` for the debugger's place, `breakpoints`, and
    /// `exercise`.
    pub extras: BTreeMap<String, Json>,
}

impl Shared {
    /// After its main file, without the folders.
    pub fn titled_by_name(project: Project) -> Self {
        let mut shared = Self::from(project);
        if let Some((_, name)) = shared.title.rsplit_once('/') {
            shared.title = name.into();
        }
        shared
    }
}

impl From<Project> for Shared {
    fn from(project: Project) -> Self {
        let title = project.files.first().map(|file| file.name.clone()).unwrap_or_default();
        Self { title, project, extras: BTreeMap::new() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    NotOurs,
    CutShort {
        have: usize,
        want: usize,
    },
    Newer(u64),
    Damaged(String),
    /// What is over which limit.
    TooLarge(String),
}

/// Completes "This link …" or "This file …".
impl std::fmt::Display for Refusal {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::NotOurs => write!(out, "does not hold a Warpscope project"),
            Self::CutShort { have, want } => write!(
                out,
                "was cut short, perhaps by a chat or mail program: {have} of its {want} characters arrived"
            ),
            Self::Newer(version) => {
                write!(out, "comes from a newer Warpscope (format {version}; this one reads up to {VERSION})")
            }
            Self::Damaged(cause) => write!(out, "is damaged: {cause}"),
            Self::TooLarge(what) => write!(out, "is too large: {what}"),
        }
    }
}

impl std::error::Error for Refusal {}

/// The stored shape, apart from the engine's types so that those are free to change.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Stored {
    warpscope: u64,
    title: String,
    files: Vec<StoredFile>,
    launch: String,
    /// Their `text` is base64.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    data: Vec<StoredFile>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    extras: BTreeMap<String, Json>,
}

#[derive(Serialize, Deserialize)]
struct StoredFile {
    name: String,
    text: String,
}

impl StoredFile {
    fn of_data(file: &DataFile) -> Self {
        Self { name: file.name.clone(), text: STANDARD.encode(&*file.bytes) }
    }

    fn into_data(self) -> Result<DataFile, Refusal> {
        match STANDARD.decode(self.text) {
            Ok(bytes) => Ok(DataFile { name: self.name, bytes: bytes.into() }),
            Err(_) => Err(Refusal::Damaged(format!("`{}` is not base64", self.name))),
        }
    }
}

/// The text of a project file.
pub fn to_json(Shared { title, project, extras }: &Shared) -> String {
    let source = |file: &SourceFile| StoredFile { name: file.name.clone(), text: file.text.clone() };
    let stored = Stored {
        warpscope: VERSION,
        title: title.clone(),
        files: project.files.iter().map(source).collect(),
        launch: project.launch.text.clone(),
        data: project.data.iter().map(StoredFile::of_data).collect(),
        extras: extras.clone(),
    };
    serde_json::to_string(&stored).ok().or_broken("a project can be written as JSON")
}

/// `None` and 0 are no version of ours.
fn check_version(version: Option<u64>) -> Result<(), Refusal> {
    match version {
        None | Some(0) => Err(Refusal::NotOurs),
        Some(version) if version > VERSION => Err(Refusal::Newer(version)),
        Some(_) => Ok(()),
    }
}

pub fn from_json(json: &[u8]) -> Result<Shared, Refusal> {
    #[derive(Deserialize)]
    struct Header {
        warpscope: Option<u64>,
    }

    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    let damaged = |error: serde_json::Error| Refusal::Damaged(error.to_string());
    // The version is read alone, since a newer file may differ in everything else.
    let header: Header = serde_json::from_slice(json).map_err(damaged)?;
    check_version(header.warpscope)?;

    let stored: Stored = serde_json::from_slice(json).map_err(damaged)?;
    let project = Project {
        files: stored.files.into_iter().map(|file| SourceFile::new(file.name, &file.text)).collect(),
        data: stored.data.into_iter().map(StoredFile::into_data).collect::<Result<_, _>>()?,
        ..Project::default()
    };
    if project.files.is_empty() {
        return Err(Refusal::Damaged("it has no source file".into()));
    }
    Ok(Shared { title: stored.title, project: project.with_launch(&stored.launch), extras: stored.extras })
}

/// Refuses a project that is more than the editor and the compilers take.
pub fn check_size(project: &Project) -> Result<(), Refusal> {
    let count = project.files.len();
    if count > PROJECT_FILES {
        return Err(Refusal::TooLarge(format!("it has {count} files, and the limit is {PROJECT_FILES}")));
    }
    if let Some(file) = project.files.iter().find(|file| file.text.len() > SOURCE_BYTES) {
        let limit = words::bytes(SOURCE_BYTES as u64);
        return Err(Refusal::TooLarge(format!(
            "`{}` is over the limit of {limit} for a source file",
            file.name
        )));
    }
    Ok(())
}

fn inflates_too_far() -> Refusal {
    Refusal::TooLarge(format!("it unpacks to over the limit of {}", words::bytes(INFLATED_BYTES as u64)))
}

fn too_long(limit: usize) -> Refusal {
    Refusal::TooLarge(format!("it is over the limit of {limit} characters"))
}

/// The fragment, with its `#`. Refuses what [`decode`] or a browser would.
pub fn encode(shared: &Shared) -> Result<String, Refusal> {
    check_size(&shared.project)?;
    // Before a capture's hundreds of megabytes are written out.
    if shared.project.data.iter().map(|file| file.bytes.len()).sum::<usize>() > INFLATED_BYTES {
        return Err(inflates_too_far());
    }
    let json = to_json(shared);
    if json.len() > INFLATED_BYTES {
        return Err(inflates_too_far());
    }
    let data = URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec_zlib(json.as_bytes(), 9));
    if data.len() > MADE_LENGTH {
        return Err(too_long(MADE_LENGTH));
    }
    Ok(format!("#v{VERSION}.{}.{data}", data.len()))
}

/// Takes a fragment or a whole address. Line breaks inside it and punctuation after it, as mail and chat
/// programs add, do no harm.
pub fn decode(link: &str) -> Result<Shared, Refusal> {
    let fragment = link.split_once('#').map_or(link, |(_, fragment)| fragment);
    let mut parts = fragment.strip_prefix('v').ok_or(Refusal::NotOurs)?.splitn(3, '.');
    check_version(parts.next().and_then(|version| version.parse().ok()))?;
    let want = parts.next().and_then(|length| length.parse().ok());
    let (Some(want), Some(data)) = (want, parts.next()) else {
        return Err(Refusal::Damaged("it was cut short before its program starts".into()));
    };
    if want > FRAGMENT_LENGTH {
        return Err(too_long(FRAGMENT_LENGTH));
    }

    let data = unmangled(data, want);
    if data.len() < want {
        return Err(Refusal::CutShort { have: data.len(), want });
    }

    let changed = || Refusal::Damaged("some of its characters were changed".into());
    let packed = URL_SAFE_NO_PAD.decode(data).map_err(|_| changed())?;
    let json = decompress_to_vec_zlib_with_limit(&packed, INFLATED_BYTES).map_err(|error| {
        if error.status == TINFLStatus::HasMoreOutput { inflates_too_far() } else { changed() }
    })?;
    let shared = from_json(&json)?;
    check_size(&shared.project)?;
    Ok(shared)
}

/// Up to `length` characters of base64 from the start of `data`, without the white space that was put among them.
fn unmangled(data: &str, length: usize) -> Vec<u8> {
    let data = data.replace("%20", "").replace("%0A", "").replace("%0D", "");
    let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
    data.bytes().filter(|byte| !byte.is_ascii_whitespace()).take_while(is_base64).take(length).collect()
}

#[cfg(test)]
mod tests;

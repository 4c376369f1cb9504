//! The `.wgpuc` container: a line `WGPUCAP version length`, so many bytes of JSON, and then the payloads, which start
//! at a multiple of eight and which that JSON's `payloadTable` places.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Deserialize;
use serde_json::Value as Json;
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::limits::CAPTURE_FILE_BYTES;
use warpscope_base::source::DataFile;
use warpscope_base::words;

const MAGIC: &[u8] = b"WGPUCAP ";
const VERSION: u64 = 1;
const LONGEST_HEADER: usize = 64;
const MOST_JSON_BYTES: u64 = 64 << 20;

pub(super) struct Container<'a> {
    pub metadata: Metadata,
    payloads: &'a [u8],
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Metadata {
    /// By id.
    pub objects: BTreeMap<String, Object>,
    pub commands: Vec<Option<Call>>,
    /// Each payload's offset and length, by its id.
    #[serde(default)]
    payload_table: Vec<Option<[usize; 2]>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Object {
    #[serde(rename = "type")]
    pub class: String,
    pub label: Option<String>,
    pub descriptor: Json,
    /// A view's.
    pub texture: Json,
    pub mip_data: Vec<Snapshot>,
}

/// A call of a WebGPU method.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Call {
    pub method: String,
    pub object: Json,
    pub result: Json,
    pub args: Json,
    /// The buffers that it bound, as they were at the end of its pass.
    pub buffer_data: Vec<Snapshot>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Snapshot {
    /// Among a bind group's entries.
    pub entry_index: usize,
    pub mip_level: u32,
    #[serde(rename = "__payloadId")]
    payload: Option<usize>,
}

/// The key under which `objects` has what a reference, or a bare id, stands for.
pub(super) fn id_of(reference: &Json) -> Option<String> {
    match reference.get("__id").unwrap_or(reference) {
        Json::Number(number) => Some(number.to_string()),
        Json::String(id) => Some(id.clone()),
        _ => None,
    }
}

/// `problem` follows the file's name.
pub(super) fn refusal(file: &DataFile, problem: impl std::fmt::Display) -> Finding {
    Finding::new(Kind::LaunchError, None, format!("`{}` {problem}", file.name))
}

/// Refuses a file that has too many bytes of something.
pub(super) fn check_size(file: &DataFile, what: &str, bytes: u64, limit: u64) -> Result<(), Finding> {
    if bytes <= limit {
        return Ok(());
    }
    let message = format!("`{}` is over the limit of {} for {what}", file.name, words::bytes(limit));
    Err(Finding::new(Kind::Limit, None, message)
        .with_help("capture fewer frames or passes, or give the Inspector a smaller size for buffers"))
}

/// The range of the JSON. An error follows the file's name.
fn read_header(file: &[u8]) -> Result<Range<usize>, String> {
    if !file.starts_with(MAGIC) {
        let help =
            if file.starts_with(b"{") { ": load it in WebGPU Inspector, and save it again" } else { "" };
        return Err(format!("does not start with `WGPUCAP`, as WebGPU Inspector's captures do{help}"));
    }
    let bad_header = || "is damaged: its first line is not `WGPUCAP`, a version and a length".to_owned();
    let line_end = file.iter().take(LONGEST_HEADER).position(|&byte| byte == b'\n').ok_or_else(bad_header)?;
    let line = str::from_utf8(&file[MAGIC.len()..line_end]).map_err(|_| bad_header())?;
    if line.ends_with('\r') {
        return Err("is damaged: its line endings were changed, as if it were text".into());
    }
    let (version, length) = line.split_once(' ').ok_or_else(bad_header)?;
    let version: u64 = version.parse().map_err(|_| bad_header())?;
    if version > VERSION {
        return Err(format!(
            "comes from a newer WebGPU Inspector (format {version}; this reads up to {VERSION})"
        ));
    }

    let length: usize = length.parse().map_err(|_| bad_header())?;
    let start = line_end + 1;
    let rest = file.len() - start;
    if length > rest {
        return Err(format!("was cut short: it has {rest} of the {length} bytes that describe it"));
    }
    Ok(start..start + length)
}

impl<'a> Container<'a> {
    pub fn read(file: &'a DataFile) -> Result<Self, Finding> {
        check_size(file, "a capture", file.bytes.len() as u64, CAPTURE_FILE_BYTES)?;
        let json = read_header(&file.bytes).map_err(|problem| refusal(file, problem))?;
        check_size(file, "its list of objects and calls", json.len() as u64, MOST_JSON_BYTES)?;
        let payloads = file.bytes.get(json.end.next_multiple_of(8)..).unwrap_or_default();
        let metadata: Metadata = serde_json::from_slice(&file.bytes[json])
            .map_err(|error| refusal(file, format!("is damaged: {error}")))?;

        let ends =
            metadata.payload_table.iter().flatten().map(|[offset, length]| offset.saturating_add(*length));
        let needed = ends.fold(0, usize::max);
        if needed > payloads.len() {
            let problem = format!("was cut short: it has {} of its {needed} bytes of data", payloads.len());
            return Err(refusal(file, problem));
        }
        let container = Self { metadata, payloads };
        // Any number of them could name one payload.
        check_size(file, "its snapshots", container.snapshot_bytes(), CAPTURE_FILE_BYTES)?;
        Ok(container)
    }

    fn snapshot_bytes(&self) -> u64 {
        let of_buffers = self.metadata.commands.iter().flatten().flat_map(|call| &call.buffer_data);
        let of_textures = self.metadata.objects.values().flat_map(|object| &object.mip_data);
        let payloads = of_buffers.chain(of_textures).filter_map(|snapshot| self.bytes(snapshot));
        payloads.map(|bytes| bytes.len() as u64).sum()
    }

    /// `None` for one that was left out.
    pub fn bytes(&self, snapshot: &Snapshot) -> Option<&'a [u8]> {
        let [offset, length] = (*self.metadata.payload_table.get(snapshot.payload?)?)?;
        self.payloads.get(offset..)?.get(..length)
    }

    /// With its id, if it is of that class.
    pub fn object(&self, reference: &Json, class: &str) -> Option<(&str, &Object)> {
        let (id, object) = self.metadata.objects.get_key_value(&id_of(reference)?)?;
        if object.class == class { Some((id, object)) } else { None }
    }
}

impl Object {
    /// Empty if it has none.
    pub fn label(&self) -> &str {
        self.label.as_deref().or(self.descriptor["label"].as_str()).unwrap_or_default()
    }
}

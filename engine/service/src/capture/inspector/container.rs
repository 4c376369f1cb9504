//! The `.wgpuc` container: a line `WGPUCAP version length`, so many bytes of JSON, and then the payloads, which start
//! at a multiple of eight and which that JSON's `payloadTable` places.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value as Json;
use warpscope_base::limits::CAPTURE_FILE_BYTES;
use warpscope_base::words;

const MAGIC: &[u8] = b"WGPUCAP ";
const VERSION: u64 = 1;
const LONGEST_HEADER: usize = 64;
const MOST_JSON_BYTES: usize = 64 << 20;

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

impl<'a> Container<'a> {
    /// An error completes "This file …".
    pub fn read(file: &'a [u8]) -> Result<Self, String> {
        if file.len() as u64 > CAPTURE_FILE_BYTES {
            return Err(format!("is over the limit of {} for a capture", words::bytes(CAPTURE_FILE_BYTES)));
        }
        if !file.starts_with(MAGIC) {
            let help =
                if file.starts_with(b"{") { ": load it in WebGPU Inspector, and save it again" } else { "" };
            return Err(format!("does not start with `WGPUCAP`, as WebGPU Inspector's captures do{help}"));
        }
        let bad_header = || "is damaged: its first line is not `WGPUCAP`, a version and a length".to_owned();
        let line_end =
            file.iter().take(LONGEST_HEADER).position(|&byte| byte == b'\n').ok_or_else(bad_header)?;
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

        let rest = &file[line_end + 1..];
        let Some(json) = rest.get(..length) else {
            return Err(format!(
                "was cut short: it has {} of the {length} bytes that describe it",
                rest.len()
            ));
        };
        if length > MOST_JSON_BYTES {
            return Err(format!(
                "lists its work in over the limit of {}",
                words::bytes(MOST_JSON_BYTES as u64)
            ));
        }
        let metadata: Metadata =
            serde_json::from_slice(json).map_err(|error| format!("is damaged: {error}"))?;
        let payloads = file.get((line_end + 1 + length).next_multiple_of(8)..).unwrap_or_default();
        let ends =
            metadata.payload_table.iter().flatten().map(|[offset, length]| offset.saturating_add(*length));
        let needed = ends.fold(0, usize::max);
        if needed > payloads.len() {
            return Err(format!("was cut short: it has {} of its {needed} bytes of data", payloads.len()));
        }
        Ok(Self { metadata, payloads })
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

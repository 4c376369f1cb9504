//! Makes a capture's project out of commands.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::{Map, Value as Json, json};
use warpscope_base::command::{Command, Dispatch, Groups, Resource};
use warpscope_base::file_bytes::FileBytes;
use warpscope_base::finding::Finding;
use warpscope_base::memory::{BufferId, BufferInfo};
use warpscope_base::source::{DataFile, Project, SourceFile};
use warpscope_base::texture::{Dimension, Sampler, TextureInfo};

use super::text_hash;
use crate::wgsl::Patch;
use crate::{DEFAULT_SUBGROUP_SIZE, Launch};

/// Bytes that stand in the launch itself, where they can be read and edited.
const MOST_LISTED_BYTES: usize = 256;
/// Characters of a label that make a name.
const LONGEST_NAME: usize = 60;

/// Give it each buffer's [`Command::Create`] before its first use. A buffer's name is its label, and may be empty.
#[derive(Default)]
pub struct CaptureBuilder {
    pub adapter: Option<String>,
    pub subgroup_size: Option<u32>,
    /// By WebGPU's names.
    pub limits: Map<String, Json>,
    /// What the capture lacks, a sentence each.
    pub notes: Vec<String>,
    names: UniqueNames,
    entries: Map<String, Json>,
    buffers: BTreeMap<BufferId, String>,
    textures: BTreeMap<BufferId, TextureInfo>,
    samplers: HashMap<Sampler, String>,
    pub(super) steps: Vec<Json>,
    files: Vec<SourceFile>,
    /// The name of each file, by its text.
    modules: HashMap<String, String>,
    hashes: Map<String, Json>,
    data: Vec<DataFile>,
    data_names: HashMap<FileBytes, String>,
}

pub struct CapturedModule<'a> {
    /// It names the file, and may be empty.
    pub label: &'a str,
    pub text: &'a str,
    /// The [`text_hash`] of what the GPU ran, where that is another text.
    pub original_hash: Option<u32>,
}

pub struct CapturedDispatch<'a> {
    /// May be empty.
    pub label: &'a str,
    pub debug_groups: &'a [String],
    pub module: CapturedModule<'a>,
    pub entry: &'a str,
    /// By name or `@id`.
    pub overrides: &'a BTreeMap<String, f64>,
    pub groups: Groups,
    /// By group and binding. [`Resource::Constants`] are its immediates.
    pub bindings: BTreeMap<(u32, u32), Resource>,
    /// What the capture does not have of its inputs, as the end of a sentence.
    pub lacks: Option<String>,
}

impl<'a> CapturedDispatch<'a> {
    /// Labelled with its name.
    pub fn of(dispatch: &'a Dispatch) -> Self {
        let bindings = dispatch.bindings.iter();
        Self {
            label: &dispatch.name,
            debug_groups: &[],
            module: CapturedModule { label: "", text: &dispatch.shader.text, original_hash: None },
            entry: &dispatch.entry,
            overrides: &dispatch.shader.overrides,
            groups: dispatch.groups,
            bindings: bindings
                .map(|bound| ((bound.slot.group, bound.slot.binding), bound.resource.clone()))
                .collect(),
            lacks: None,
        }
    }
}

impl CaptureBuilder {
    /// Fails, as the others do, on a buffer that has not been created.
    pub fn push(&mut self, command: &Command) -> Result<(), Finding> {
        match command {
            Command::Create { buffer, info } => self.create(*buffer, info),
            Command::Write { buffer, runs, .. } => self.write_runs(*buffer, runs)?,
            &Command::Copy { from, from_offset, to, to_offset, length, .. } => {
                self.copy((from, from_offset * 4), (to, to_offset * 4), length * 4)?;
            }
            Command::Clear { buffer, offset, length, .. } => self.clear(*buffer, offset * 4, length * 4)?,
            Command::CopyTexels(copy) => self.copy_texels(copy)?,
            Command::Dispatch(dispatch) => self.dispatch(&CapturedDispatch::of(dispatch))?,
            // A launch's buffers last until its end.
            Command::Free(_) => {}
        }
        Ok(())
    }

    pub fn write(&mut self, patch: &Patch) -> Result<(), Finding> {
        let patch = self.patch(patch)?;
        self.steps.push(json!({ "write": patch }));
        Ok(())
    }

    /// What the GPU left there after the last step.
    pub fn add_result(&mut self, patch: &Patch) -> Result<(), Finding> {
        let patch = self.patch(patch)?;
        let step = self.steps.last_mut().ok_or_else(|| Finding::internal("a result follows a step"))?;
        match &mut step["results"] {
            Json::Array(results) => results.push(patch),
            none => *none = json!([patch]),
        }
        Ok(())
    }

    /// `None` if it has no dispatch, and so no file.
    pub fn finish(self) -> Option<Project> {
        if self.files.is_empty() {
            return None;
        }
        let launch = Launch::from_json(json!({
            "capture": { "adapter": self.adapter, "modules": self.hashes, "notes": self.notes },
            "subgroup_size": self.subgroup_size.unwrap_or(DEFAULT_SUBGROUP_SIZE),
            "limits": self.limits,
            "buffers": self.entries,
            "dispatches": self.steps,
        }));
        Some(Project { files: self.files, data: self.data, ..Project::default() }.with_launch(&launch.text()))
    }

    /// What the launch calls a buffer or a texture.
    pub fn name(&self, buffer: BufferId) -> Result<&str, Finding> {
        let name = self.buffers.get(&buffer).map(String::as_str);
        name.ok_or_else(|| Finding::internal("a capture's buffer is created before it is used"))
    }

    fn create(&mut self, buffer: BufferId, info: &BufferInfo) {
        let (noun, entry) = match info.texture {
            None => ("buffer", json!({ "bytes": info.bytes.max(4) })),
            Some(texture) => {
                let is_flat = !matches!(texture.dimension, Dimension::D1 | Dimension::D3);
                let dimension = if is_flat { Dimension::D2 } else { texture.dimension };
                let format = texture.format.name();
                let settings = json!({ "size": texture.size, "format": format, "levels": texture.levels, "dimension": dimension });
                ("texture", json!({ "texture": settings }))
            }
        };
        let label: String = info.name.chars().take(LONGEST_NAME).collect();
        let name = self.names.take(if label.is_empty() { noun } else { &label }, " ", "");
        self.entries.insert(name.clone(), entry);
        self.buffers.insert(buffer, name);
        match info.texture {
            Some(texture) => self.textures.insert(buffer, texture),
            None => self.textures.remove(&buffer),
        };
    }

    /// `None` for a plain buffer.
    pub(super) fn texture(&self, buffer: BufferId) -> Option<TextureInfo> {
        self.textures.get(&buffer).copied()
    }

    pub(super) fn sampler_name(&mut self, sampler: &Sampler) -> String {
        let name = self.samplers.entry(*sampler).or_insert_with(|| {
            let name = self.names.take("sampler", " ", "");
            self.entries.insert(name.clone(), json!({ "sampler": sampler.to_json() }));
            name
        });
        name.clone()
    }

    /// `fallback` names a module that has no label.
    pub(super) fn module_name(&mut self, module: &CapturedModule, fallback: &str) -> String {
        if let Some(name) = self.modules.get(module.text) {
            return name.clone();
        }
        let label = if module.label.is_empty() { fallback } else { module.label.trim_end_matches(".wgsl") };
        let is_plain = |character: char| character.is_alphanumeric() || character == '-';
        let stem: String = label
            .chars()
            .take(LONGEST_NAME)
            .map(|character| if is_plain(character) { character } else { '_' })
            .collect();
        let name = self.names.take(&stem, "-", ".wgsl");
        self.hashes
            .insert(name.clone(), module.original_hash.unwrap_or_else(|| text_hash(module.text)).into());
        self.files.push(SourceFile::new(&name, module.text));
        self.modules.insert(module.text.into(), name.clone());
        name
    }

    /// The key and the value that give some bytes. Equal contents share a file.
    pub(super) fn contents(&mut self, bytes: &FileBytes) -> (&'static str, Json) {
        if bytes.len() <= MOST_LISTED_BYTES {
            return ("u32", json!(bytemuck::pod_collect_to_vec::<u8, u32>(bytes)));
        }
        let name = self.data_names.entry(bytes.clone()).or_insert_with(|| {
            let name = format!("{}.bin", self.data.len() + 1);
            self.data.push(DataFile { name: name.clone(), bytes: bytes.clone() });
            name
        });
        ("file", name.as_str().into())
    }
}

#[derive(Default)]
struct UniqueNames {
    taken: HashSet<String>,
    /// The last that each stem has had.
    numbers: HashMap<String, u32>,
}

impl UniqueNames {
    /// The stem itself the first time, and then with a number.
    fn take(&mut self, stem: &str, separator: &str, ending: &str) -> String {
        let mut name = format!("{stem}{ending}");
        let number = self.numbers.entry(name.clone()).or_insert(1);
        while !self.taken.insert(name.clone()) {
            *number += 1;
            name = format!("{stem}{separator}{number}{ending}");
        }
        name
    }
}

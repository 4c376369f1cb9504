//! Writes each kind of step of a capture.

use std::rc::Rc;

use serde_json::{Value as Json, json};
use warpscope_base::command::{Groups, Resource};
use warpscope_base::finding::Finding;
use warpscope_base::memory::BufferId;
use warpscope_base::texel_copy::{TexelCopy, TexelSource, Texels};
use warpscope_base::texture::TextureView;

use super::{CaptureBuilder, CapturedDispatch};
use crate::wgsl::{Area, Patch};

impl CaptureBuilder {
    pub fn dispatch(&mut self, dispatch: &CapturedDispatch) -> Result<(), Finding> {
        let mut step = json!({});
        if !dispatch.label.is_empty() {
            step["label"] = dispatch.label.into();
        }
        if !dispatch.debug_groups.is_empty() {
            step["debug_groups"] = json!(dispatch.debug_groups);
        }
        let fallback = if dispatch.label.is_empty() { dispatch.entry } else { dispatch.label };
        step["module"] = self.module_name(&dispatch.module, fallback).into();
        step["entry"] = dispatch.entry.into();
        if !dispatch.overrides.is_empty() {
            step["overrides"] = json!(dispatch.overrides);
        }
        match dispatch.groups {
            Groups::Direct(groups) => step["workgroups"] = json!(groups),
            Groups::Indirect { buffer, offset } => {
                step["indirect"] = json!({ "buffer": self.name(buffer)?, "offset": offset });
            }
        }

        for ((group, binding), resource) in &dispatch.bindings {
            let place = match resource {
                Resource::Buffer(buffer) => self.name(*buffer)?.into(),
                Resource::Part { buffer, offset, bytes } => {
                    json!({ "buffer": self.name(*buffer)?, "offset": offset, "size": bytes })
                }
                Resource::Texture { buffer, view } => view_json(self.name(*buffer)?, view),
                Resource::Sampler(sampler) => self.sampler_name(sampler).into(),
                Resource::Constants(words) => {
                    step["immediates"] = json!(words[..]);
                    continue;
                }
            };
            step["bind"][format!("{group}:{binding}")] = place;
        }
        if let Some(lacks) = &dispatch.lacks {
            step["lacks"] = lacks.as_str().into();
        }
        self.steps.push(step);
        Ok(())
    }

    pub(super) fn patch(&mut self, patch: &Patch) -> Result<Json, Finding> {
        let name = self.name(patch.buffer)?;
        let mut json = match patch.area {
            Area::Bytes { offset } => json!({ "buffer": name, "offset": offset }),
            Area::Texels { level, origin, size } => {
                json!({ "buffer": name, "level": level, "origin": origin, "extent": size })
            }
        };
        let (key, contents) = self.contents(&patch.bytes);
        json[key] = contents;
        Ok(json)
    }

    pub(super) fn write_runs(&mut self, buffer: BufferId, runs: &[(u32, Rc<[u32]>)]) -> Result<(), Finding> {
        if let Some(texture) = self.texture(buffer) {
            // A texture is written whole.
            let words: Vec<u32> = runs.iter().flat_map(|(_, words)| words.iter().copied()).collect();
            let bytes: &[u8] = bytemuck::cast_slice(&words);
            for level in 0..texture.levels {
                let range = texture.level_offset(level) as usize..texture.level_offset(level + 1) as usize;
                let bytes =
                    bytes.get(range).ok_or_else(|| Finding::internal("a texture is written whole"))?;
                let area = Area::Texels { level, origin: [0; 3], size: texture.level_size(level) };
                self.write(&Patch { buffer, area, bytes: bytes.into() })?;
            }
            return Ok(());
        }
        for (start, words) in runs {
            let bytes = bytemuck::cast_slice::<u32, u8>(words).into();
            self.write(&Patch { buffer, area: Area::Bytes { offset: start * 4 }, bytes })?;
        }
        Ok(())
    }

    /// Each side is a buffer and a byte of it.
    pub(super) fn copy(
        &mut self,
        from: (BufferId, u32),
        to: (BufferId, u32),
        bytes: u32,
    ) -> Result<(), Finding> {
        let copy = json!({ "from": self.part(from.0, from.1, bytes)?, "to": self.part(to.0, to.1, bytes)? });
        self.steps.push(json!({ "copy": copy }));
        Ok(())
    }

    pub(super) fn clear(&mut self, buffer: BufferId, offset: u32, bytes: u32) -> Result<(), Finding> {
        let part = self.part(buffer, offset, bytes)?;
        self.steps.push(json!({ "clear": part }));
        Ok(())
    }

    /// A texture is copied and cleared whole.
    fn part(&self, buffer: BufferId, offset: u32, bytes: u32) -> Result<Json, Finding> {
        let name = self.name(buffer)?;
        if self.texture(buffer).is_some() {
            return Ok(name.into());
        }
        Ok(json!({ "buffer": name, "offset": offset, "size": bytes }))
    }

    pub(super) fn copy_texels(&mut self, copy: &TexelCopy) -> Result<(), Finding> {
        match (&copy.from, copy.to) {
            (TexelSource::Place(from), to) => {
                let copy =
                    json!({ "from": self.texels(*from)?, "to": self.texels(to)?, "extent": copy.size });
                self.steps.push(json!({ "copy": copy }));
                Ok(())
            }
            (TexelSource::Bytes(bytes), Texels::Texture { buffer, level, origin }) => {
                let area = Area::Texels { level, origin, size: copy.size };
                self.write(&Patch { buffer, area, bytes: bytes[..].into() })
            }
            (TexelSource::Bytes(_), Texels::Rows { .. }) => {
                Err(Finding::internal("texels are uploaded to a texture"))
            }
        }
    }

    fn texels(&self, texels: Texels) -> Result<Json, Finding> {
        let name = self.name(texels.buffer())?;
        Ok(match texels {
            Texels::Texture { level, origin, .. } => {
                json!({ "buffer": name, "level": level, "origin": origin })
            }
            Texels::Rows { offset, bytes_per_row, rows_per_image, .. } => {
                json!({ "buffer": name, "offset": offset, "bytesPerRow": bytes_per_row, "rowsPerImage": rows_per_image })
            }
        })
    }
}

fn view_json(name: &str, view: &TextureView) -> Json {
    let mut json = json!({ "buffer": name, "level": view.level, "layer": view.layer });
    if let Some(levels) = view.levels {
        json["levels"] = levels.into();
    }
    if let Some(layers) = view.layers {
        json["layers"] = layers.into();
    }
    if let Some(format) = view.format {
        json["format"] = format.name().into();
    }
    json
}

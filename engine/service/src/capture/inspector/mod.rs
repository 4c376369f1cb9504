//! Imports a `.wgpuc` file of WebGPU Inspector.
//!
//! Such a file has a frame's calls and its objects' descriptors. It has no uploads: it has each bound buffer as it was
//! at the end of a pass. That is an input where the pass only reads it, and the GPU's result where the pass writes it.

mod container;
mod descriptors;
mod passes;
mod resources;

use std::collections::BTreeMap;

use serde_json::Value as Json;
use warpscope_base::command::Command;
use warpscope_base::finding::Finding;
use warpscope_base::source::Project;
use warpscope_base::texel_copy::{TexelCopy, TexelSource};
use warpscope_base::words::count;
use warpscope_protocol::capture::ImportCapture;
use warpscope_protocol::{Failure, link};

use self::container::{Call, Container, check_size, id_of, refusal};
use self::descriptors::{extent, number, number_or};
use self::passes::Modules;
use self::resources::Resources;
use crate::{Answer, Service};

const NOTE: &str = "WebGPU Inspector keeps no uploads, each buffer only as it was after a pass, and each texture as it \
                    was at one moment. The results of a pass are those after its last dispatch.";

const SHORT_NOTE: &str = "It has only the start of some buffers, or nothing of them, and the rest shows as zeros. \
                          WebGPU Inspector keeps more with a larger `maxBufferSize`.";

/// Of the project that it makes, whose own file must open again.
const MOST_DATA_BYTES: u64 = 256 << 20;

impl Answer for ImportCapture {
    async fn answer(self, _: &mut Service) -> Result<Project, Failure> {
        let file = &self.file;
        let container = Container::read(file)?;
        let mut importer = Importer {
            container: &container,
            resources: Resources::new(&container),
            modules: Modules::default(),
            left_out: 0,
            has_short_snapshot: false,
        };
        importer.describe_device();
        importer.follow_queue()?;

        let Importer { resources, left_out, has_short_snapshot, .. } = importer;
        let mut builder = resources.builder;
        builder.notes.push(NOTE.into());
        if has_short_snapshot {
            builder.notes.push(SHORT_NOTE.into());
        }
        if left_out > 0 {
            let calls = count(left_out, "call");
            builder.notes.push(format!(
                "It leaves out {calls}, whose objects the file lacks or Warpscope cannot make."
            ));
        }
        let nothing =
            if left_out > 0 { "whose pipeline and resources it describes" } else { "that was submitted" };
        let project =
            builder.finish().ok_or_else(|| refusal(file, format!("has no compute dispatch {nothing}")))?;
        link::check_size(&project).map_err(|problem| refusal(file, problem))?;
        let data_bytes = project.data.iter().map(|data| data.bytes.len() as u64).sum();
        check_size(file, "a capture's data", data_bytes, MOST_DATA_BYTES)?;
        Ok(project)
    }
}

/// What a command encoder holds.
enum Encoded<'a> {
    Call(&'a Call),
    /// The id of its calls.
    Pass {
        begin: &'a Call,
        id: String,
    },
}

struct Importer<'a> {
    container: &'a Container<'a>,
    resources: Resources<'a>,
    modules: Modules,
    /// Dispatches, copies and clears.
    left_out: u64,
    /// It ends before what a dispatch binds, and nothing else tells the rest.
    has_short_snapshot: bool,
}

impl<'a> Importer<'a> {
    fn describe_device(&mut self) {
        let objects = || self.container.metadata.objects.values();
        let builder = &mut self.resources.builder;
        if let Some(adapter) = objects().find(|object| object.class == "Adapter") {
            let parts = ["vendor", "architecture", "description"].map(|key| adapter.descriptor[key].as_str());
            let name =
                parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ");
            builder.adapter = Some(name).filter(|name| !name.is_empty());
            let [least, most] =
                ["subgroupMinSize", "subgroupMaxSize"].map(|key| number(&adapter.descriptor[key]));
            let size = least
                .zip(most)
                .map(|(least, most)| warpscope_launch::DEFAULT_SUBGROUP_SIZE.min(most).max(least));
            builder.subgroup_size = size.filter(|size| size.is_power_of_two() && (4..=128).contains(size));
        }
        for device in objects().filter(|object| object.class == "Device") {
            let limits = device.descriptor["limits"].as_object().into_iter().flatten();
            let whole = limits.filter(|(_, value)| value.is_u64());
            builder.limits.extend(whole.map(|(name, value)| (name.clone(), value.clone())));
        }
    }

    /// The calls are in the order in which they were made, and an encoder's take effect when it is submitted.
    fn follow_queue(&mut self) -> Result<(), Finding> {
        let mut encoders: BTreeMap<String, Vec<Encoded>> = BTreeMap::new();
        let mut passes: BTreeMap<String, Vec<&Call>> = BTreeMap::new();
        for call in self.container.metadata.commands.iter().flatten() {
            let owner = id_of(&call.object).unwrap_or_default();
            let result = id_of(&call.result).unwrap_or_default();
            match call.method.as_str() {
                "createBuffer" => self.resources.note_creation(call),
                "writeBuffer" => self.resources.note_upload(call),
                "unmap" => self.resources.note_mapping(call),
                "createCommandEncoder" => _ = encoders.insert(result, Vec::new()),
                "beginComputePass" | "beginRenderPass" => {
                    passes.insert(result.clone(), Vec::new());
                    encoders.entry(owner).or_default().push(Encoded::Pass { begin: call, id: result });
                }
                "finish" => {
                    let finished = encoders.remove(&owner).unwrap_or_default();
                    encoders.insert(result, finished);
                }
                "submit" => {
                    let submitted = call.args[0].as_array().into_iter().flatten().filter_map(id_of);
                    for encoded in submitted.flat_map(|id| encoders.remove(&id).unwrap_or_default()) {
                        match encoded {
                            Encoded::Call(call) => self.transfer(call)?,
                            Encoded::Pass { begin, id } => {
                                self.pass(begin, &passes.remove(&id).unwrap_or_default())?
                            }
                        }
                    }
                }
                _ => match (passes.get_mut(&owner), encoders.get_mut(&owner)) {
                    (Some(pass), _) => pass.push(call),
                    (None, Some(encoder)) => encoder.push(Encoded::Call(call)),
                    (None, None) => {}
                },
            }
        }
        Ok(())
    }

    fn transfer(&mut self, call: &Call) -> Result<(), Finding> {
        let command = match call.method.as_str() {
            "copyBufferToBuffer" => self.buffer_copy(&call.args),
            "clearBuffer" => self.clear(&call.args),
            "copyBufferToTexture" | "copyTextureToBuffer" | "copyTextureToTexture" => {
                self.texel_copy(&call.args)
            }
            _ => return Ok(()),
        };
        match command {
            Some(command) => self.resources.transfer(&command),
            None => {
                self.left_out += 1;
                Ok(())
            }
        }
    }

    fn buffer_copy(&mut self, args: &Json) -> Option<Command> {
        // The short form has no offsets.
        let is_short = args[1].is_object();
        let (from_offset, to, to_offset, size) = if is_short {
            (0, &args[1], 0, &args[2])
        } else {
            (number(&args[1])?, &args[2], number(&args[3])?, &args[4])
        };
        let (from, from_bytes) = self.resources.part(&args[0], from_offset, size)?;
        let (to, _) = self.resources.part(to, to_offset, &from_bytes.len().into())?;
        let length = from_bytes.len() as u32 / 4;
        Some(Command::Copy {
            from,
            from_offset: from_offset / 4,
            to,
            to_offset: to_offset / 4,
            length,
            cause: None,
        })
    }

    fn clear(&mut self, args: &Json) -> Option<Command> {
        let (buffer, bytes) = self.resources.part(&args[0], number_or(&args[1], 0)?, &args[2])?;
        Some(Command::Clear { buffer, offset: bytes.start / 4, length: bytes.len() as u32 / 4, cause: None })
    }

    fn texel_copy(&mut self, args: &Json) -> Option<Command> {
        let size = extent(&args[2])?;
        let from = TexelSource::Place(self.resources.texels(&args[0], size)?);
        let to = self.resources.texels(&args[1], size)?;
        Some(Command::CopyTexels(TexelCopy { from, to, size, cause: None }.into()))
    }
}

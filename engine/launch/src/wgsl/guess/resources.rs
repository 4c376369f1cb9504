//! The launch's entry for a buffer, a texture or a sampler that has none.

use serde_json::{Value as Json, json};
use warpscope_base::finding::Finding;
use warpscope_base::json;
use warpscope_base::layout::Type;
use warpscope_base::reflection::SlotKind;
use warpscope_base::source::FileId;
use warpscope_base::texture::{Dimension, TextureInfo};
use warpscope_base::words::{count, joined};

use super::Caution;
use super::values::{element_count, guess_value, zero_positions};
use crate::wgsl::names::Named;
use crate::wgsl::{Reader, buffers, moved_to, textures};
use crate::{Document, Node};

/// Of one guessed buffer.
const MOST_BYTES: u64 = 64 << 20;
pub(super) const LONGEST_SIDE: u32 = 2048;

pub(in crate::wgsl) struct Taken {
    pub(super) guess: Guess,
    /// The index of the assumption that says so.
    sentence: usize,
    /// A trial has shown the first guess to be too small.
    pub(super) is_enlarged: bool,
}

#[derive(Clone)]
pub(super) enum Guess {
    /// A runtime-sized array, with the members of a struct that come before it.
    Elements {
        length: u64,
        header: Option<Json>,
    },
    Texels(TextureInfo),
    /// `in_words` follows the name in the sentence that reports it.
    Fixed {
        entry: Json,
        in_words: String,
    },
}

impl Guess {
    fn fixed(entry: Json, what: &str) -> Self {
        Self::Fixed { entry, in_words: not_given(what) }
    }

    pub fn sampler(may_filter: bool) -> Self {
        let entry = |filter| json!({ "sampler": { "filter": filter, "address": "clamp-to-edge" } });
        if may_filter {
            Self::fixed(entry("linear"), "a linear sampler that clamps")
        } else {
            Self::fixed(
                entry("nearest"),
                "a nearest sampler that clamps, since its texture cannot be filtered",
            )
        }
    }

    /// For what only indirect dispatches read.
    pub fn one_workgroup(named: &Named) -> Self {
        match named.least_bytes {
            bytes @ ..=4096 => Self::fixed(json!({ "u32": vec![1; bytes as usize / 4] }), "one workgroup"),
            bytes => Self::fixed(json!({ "bytes": bytes }), "no workgroups"),
        }
    }

    pub fn has_free_size(&self) -> bool {
        !matches!(self, Self::Fixed { .. })
    }

    /// Its entry, and the end of the sentence that reports it. Inputs hold their index, and the rest is zero.
    fn written_out(&self, is_input: bool) -> (Json, String) {
        let (fill, filled) = fill_of(is_input);
        match self {
            Self::Elements { length, header: None } => (
                json!({ "length": length, "fill": fill }),
                not_given(&format!("{}, {filled}", count(*length, "element"))),
            ),
            Self::Elements { length, header: Some(header) } => (
                json!({ "length": length, "members": header }),
                not_given(&format!("{} of zero, after a header that counts them", count(*length, "element"))),
            ),
            Self::Texels(info) => {
                let size = &info.size[..axes(info.dimension)];
                let format = info.format.name();
                let mut entry = json!({ "texture": { "size": size, "format": format }, "fill": fill });
                let mut what = format!("{} texels of `{format}`", joined(size, " × "));
                if info.levels > 1 {
                    entry["texture"]["levels"] = info.levels.into();
                    what += &format!(" in {} levels", info.levels);
                }
                (entry, not_given(&format!("{what}, {}", if is_input { "a ramp" } else { filled })))
            }
            Self::Fixed { entry, in_words } => (entry.clone(), in_words.clone()),
        }
    }
}

fn not_given(what: &str) -> String {
    format!("is not given: took {what}")
}

/// As a launch names it, and in words.
fn fill_of(is_input: bool) -> (&'static str, &'static str) {
    if is_input { ("index", "each holding its index") } else { ("zero", "all zero") }
}

fn axes(dimension: Dimension) -> usize {
    match dimension {
        Dimension::D1 => 1,
        Dimension::D2 => 2,
        _ => 3,
    }
}

/// Makes it from a guess, in the place of any earlier one.
pub(super) fn take(reader: &mut Reader, named: &mut Named, guess: Guess) -> Result<(), Finding> {
    let (entry, in_words) = guess.written_out(!named.is_writable() && reader.caution < Caution::ZeroInputs);
    let text = json!({ &named.name: entry }).to_string();
    let document = Document::parse(&text, FileId::LAUNCH)?;
    // The text is ours, so a refusal points at the variable instead.
    let made = reader.resource(named, &document.root().members()?[0]);
    named.made = Some(made.map_err(|finding| moved_to(named.span(), finding))?);
    reader.defaults["buffers"][&named.name] = entry;

    let earlier = named.guess.take();
    let is_enlarged = earlier.as_ref().is_some_and(|taken| taken.is_enlarged);
    let sentence = earlier.map_or(reader.assumptions.len(), |taken| taken.sentence);
    if sentence == reader.assumptions.len() {
        reader.assumptions.push(String::new());
    }
    let reason = if is_enlarged { "; the shader reaches that far" } else { "" };
    reader.assumptions[sentence] = format!("`{}` {in_words}{reason}.", named.name);
    named.guess = Some(Taken { guess, sentence, is_enlarged });
    Ok(())
}

/// Makes a buffer or a texture for a problem of this size.
pub(super) fn guess(reader: &mut Reader, named: &mut Named, extent: [u32; 3]) -> Result<(), Finding> {
    let members = named.given.as_ref().and_then(|entry| entry.get("members"));
    let guess = match (named.kind(), named.ty(), members) {
        (kind @ (SlotKind::Texture { .. } | SlotKind::StorageTexture { .. }), _, None) => {
            guess_texture(kind, extent)
        }
        (_, Some(ty), Some(members)) => guess_other_members(&named.name, ty, &members, extent)?,
        (_, None, Some(members)) => {
            return Err(members.error(format!("`{}` is no struct, so it has no `members`", named.name)));
        }
        (_, Some(ty), None) => guess_buffer(named, ty, extent, reader.caution),
        (_, None, None) => guess_buffer(named, &Type::array(Type::U32, None), extent, reader.caution),
    };
    take(reader, named, guess)
}

/// Makes one side of a copy hold so many bytes, or be like the texture on the other. What is given stays.
pub(super) fn fit(
    reader: &mut Reader,
    named: &mut Named,
    bytes: u64,
    texture: Option<TextureInfo>,
) -> Result<(), Finding> {
    let is_texture = matches!(named.kind(), SlotKind::Texture { .. } | SlotKind::StorageTexture { .. });
    let is_buffer = matches!(named.kind(), SlotKind::Uniform | SlotKind::Storage { .. });
    match texture {
        _ if named.given.is_some() => Ok(()),
        Some(other) if is_texture && named.info().and_then(|info| info.texture) != texture => {
            take(reader, named, Guess::Texels(other))
        }
        None if is_buffer && named.info().is_none_or(|info| u64::from(info.bytes) < bytes) => {
            named.need(bytes);
            guess(reader, named, [1; 3])
        }
        _ => Ok(()),
    }
}

fn guess_other_members(name: &str, ty: &Type, members: &Node, extent: [u32; 3]) -> Result<Guess, Finding> {
    let mut guessed = guess_value(ty, name, extent);
    let mut words = json::encode(ty, &guessed).map_err(|mismatch| members.mismatch(name, mismatch))?;
    buffers::lay_over(members, name, &ty.sized(words.len() as u32 * 4), &mut words)?;
    // The sentence names only those that were guessed.
    if let Json::Object(others) = &mut guessed {
        others.retain(|member, _| members.get(member).is_none_or(|given| given.value.is_object()));
    }
    let in_words = format!("gives only some members: took {}", in_words(&guessed));
    Ok(Guess::Fixed { entry: json!({ "value": json::decode(ty, &words) }), in_words })
}

fn in_words(value: &Json) -> String {
    value.to_string().replace('"', "").replace(',', ", ").replace(':', ": ")
}

fn guess_texture(kind: SlotKind, [width, height, depth]: [u32; 3]) -> Guess {
    let (dimension, format) = textures::natural(kind);
    let [width, height] = [width, height].map(|side| side.clamp(1, LONGEST_SIDE));
    let size = match dimension {
        Dimension::D1 => [width, 1, 1],
        Dimension::D2 => [width, height, 1],
        Dimension::D2Array | Dimension::D3 => [width, height, depth].map(|side| side.clamp(1, 256)),
        Dimension::Cube | Dimension::CubeArray => [64, 64, 6],
    };
    Guess::Texels(TextureInfo { dimension, format, size, levels: 1 })
}

/// An element for each thread, as far as memory allows.
pub(super) fn length_for(extent: [u32; 3], stride: u32) -> u64 {
    let threads = extent.iter().fold(1u64, |all, &side| all.saturating_mul(side.into()));
    threads.min(MOST_BYTES / u64::from(stride)).max(1)
}

fn guess_buffer(named: &Named, ty: &Type, extent: [u32; 3], caution: Caution) -> Guess {
    let is_input = !named.is_writable();
    let (fill, filled) = fill_of(is_input && caution < Caution::ZeroInputs);
    let Some((start, element, stride)) = ty.runtime_array() else {
        let bytes = named.least_bytes;
        let own_bytes = u64::from(ty.size()).next_multiple_of(4);
        let is_partial_copy = named.variables.is_empty() && (1..own_bytes).contains(&bytes);
        return if bytes > own_bytes || is_partial_copy {
            Guess::fixed(json!({ "bytes": bytes }), &format!("{bytes} bytes, all zero"))
        } else if is_input && ty.size() <= 1024 && !matches!(ty, Type::Array { .. }) {
            // A small input is most likely the kernel's parameters.
            let name = named.variable().map_or(&named.name, |variable| &variable.name);
            let mut value = guess_value(ty, name, extent);
            if caution >= Caution::ZeroPositions {
                zero_positions(name, &mut value);
            }
            Guess::fixed(json!({ "value": value }), &in_words(&value))
        } else {
            Guess::fixed(json!({ "fill": fill }), &format!("`{ty}`, {filled}"))
        };
    };

    let mut length = length_for(extent, stride)
        .max(named.least_bytes.saturating_sub(start.into()).div_ceil(stride.into()));
    // Counters are indexed by the data, not by the thread.
    if start == 0 && matches!(element, Type::Atomic(_)) && !named.variables.is_empty() {
        length = length.max(256);
    }
    let has_header = start > 0 && is_input && u64::from(ty.size()) * element_count(extent) <= 1 << 20;
    Guess::Elements { length, header: if has_header { Some(guess_header(ty, extent)) } else { None } }
}

/// The members before a struct's runtime-sized array.
fn guess_header(ty: &Type, extent: [u32; 3]) -> Json {
    let Type::Struct(structure) = ty else { return json!({}) };
    let fixed = structure.members.iter().filter(|member| member.ty.runtime_array().is_none());
    fixed.map(|member| (member.name.clone(), guess_value(&member.ty, &member.name, extent))).collect()
}

//! A run's buffers, textures and fields as JSON, written straight from their words: a tree of a large buffer would
//! take many times its memory.

use serde::{Serialize, Serializer};
use serde_json::Value as Json;
use warpscope_base::json::{Typed, scalar_json};
use warpscope_base::layout::Type;
use warpscope_base::texture::TextureInfo;
use warpscope_protocol::run::OutputInfo;

pub struct Output<'a> {
    pub info: &'a OutputInfo,
    /// What is printed in place of the words.
    pub value: Option<&'a Json>,
    /// Empty where there is a `value`.
    pub words: Vec<u32>,
    /// Show words, whatever its type.
    pub is_raw: bool,
    /// Elements to show.
    pub limit: u32,
}

impl Output<'_> {
    /// How many lie beyond the limit.
    pub fn omitted_elements(&self) -> u32 {
        self.length().saturating_sub(self.limit)
    }

    /// Its first elements alone would flood a terminal, as a struct of long arrays does.
    pub fn is_too_large(&self) -> bool {
        const MOST_BYTES: u64 = 64 << 10;
        let shown_bytes = match &self.info.ty {
            _ if self.limit == u32::MAX || self.is_raw || self.value.is_some() => 0,
            Some(Type::Array { stride, .. }) => u64::from(*stride) * u64::from(self.length().min(self.limit)),
            Some(ty) => ty.size().into(),
            None => 0,
        };
        shown_bytes > MOST_BYTES
    }

    /// Of the list that it prints as; 0 for anything else.
    fn length(&self) -> u32 {
        match (&self.info.ty, self.info.texture) {
            _ if self.value.is_some() => 0,
            _ if self.is_raw => self.info.words,
            (_, Some(texture)) => texture.texel_offsets().count() as u32,
            (Some(ty @ Type::Array { .. }), _) => ty.part_count(),
            _ => 0,
        }
    }
}

impl Serialize for Output<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let words = self.words.as_slice();
        let limit = self.limit as usize;
        if let Some(value) = &self.value {
            return value.serialize(out);
        }
        if self.is_raw {
            return out.collect_seq(words.iter().take(limit));
        }
        if let Some(texture) = self.info.texture {
            let offsets = texture.texel_offsets().take(limit);
            return out.collect_seq(offsets.map(|offset| texel_json(texture, words, offset)));
        }
        match &self.info.ty {
            Some(ty) if self.length() > 0 => {
                out.collect_seq(ty.parts().take(limit).map(|(offset, ty)| Typed { ty, words, offset }))
            }
            Some(ty) => Typed { ty: ty.clone(), words, offset: 0 }.serialize(out),
            None => out.serialize_none(),
        }
    }
}

/// A number, or a list of them where the format has several channels.
fn texel_json(texture: TextureInfo, words: &[u32], offset: u32) -> Json {
    let format = texture.format;
    let mut channels = format.load(words, offset).map(|bits| scalar_json(format.scalar(), bits)).to_vec();
    channels.truncate(format.channels() as usize);
    if channels.len() == 1 { channels.remove(0) } else { channels.into() }
}

/// Outputs as one object.
#[derive(Default)]
pub struct ByName<'a>(pub Vec<&'a Output<'a>>);

impl Serialize for ByName<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.0.iter().map(|output| (&output.info.name, output)))
    }
}

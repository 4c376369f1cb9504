//! An output's values, or those expected of it, in one form whether they are words in memory or JSON.

use serde_json::Value as Json;
use warpscope_base::json;
use warpscope_base::layout::{Scalar, Type};
use warpscope_base::source::Project;
use warpscope_base::texture::TextureInfo;
use warpscope_launch::Node;
use warpscope_launch::case::Form;
use warpscope_protocol::run::OutputInfo;

pub(super) enum Contents {
    /// For a texture, the values that a shader reads: a number or a vector for each texel.
    Typed {
        ty: Type,
        words: Vec<u32>,
    },
    Json(Json),
}

impl Contents {
    pub fn new(info: &OutputInfo, words: Vec<u32>, form: Form) -> Self {
        let bytes = words.len() as u32 * 4;
        match (&info.ty, info.texture) {
            (None, _) => Self::Json(info.value.clone().unwrap_or_default()),
            _ if form == Form::Words => Self::Typed { ty: Type::array(Type::U32, Some(bytes / 4)), words },
            (_, Some(texture)) => Self::of_texels(texture, &words, texture.texel_offsets().count()),
            (Some(ty), None) => Self::Typed { ty: ty.sized(bytes), words },
        }
    }

    fn of_texels(texture: TextureInfo, texels: &[u32], count: usize) -> Self {
        let format = texture.format;
        let (scalar, size) = (format.scalar(), format.channels());
        let texel = if size == 1 { Type::Scalar(scalar) } else { Type::Vector { scalar, size } };
        let stride = texel.stride();
        let mut words = vec![0; count * stride as usize / 4];
        for (index, offset) in (0..).zip(texture.texel_offsets().take(count)) {
            for (channel, bits) in (0..size).zip(format.load(texels, offset)) {
                scalar.store(&mut words, index * stride + channel * scalar.size(), bits);
            }
        }
        Self::Typed { ty: Type::array(texel, Some(count as u32)), words }
    }

    /// The error is a sentence.
    pub fn of_file(project: &Project, name: &Node, info: &OutputInfo, form: Form) -> Result<Self, String> {
        let name = name.text().map_err(|finding| finding.message.clone())?;
        let Some(file) = project.data.iter().find(|file| file.name == name) else {
            return Err(format!("there is no file `{name}` of expected values; an update writes it"));
        };
        let unreadable = |error| format!("`{name}`: {error}");
        let ty = match (&info.ty, info.texture) {
            (None, _) => {
                return Err(format!("`{}` has no layout in GPU memory, so no file can hold it", info.name));
            }
            _ if form == Form::Words => Type::array(Type::U32, None),
            (_, Some(texture)) => {
                let loaded =
                    warpscope_data::load_texture(file, &info.name, texture.format).map_err(unreadable)?;
                let held = match loaded.shape[..] {
                    [] => file.bytes.len() / texture.format.bytes() as usize,
                    _ => loaded.shape.iter().product::<u32>() as usize,
                };
                let all = texture.texel_offsets().count();
                let first_level = texture.size.iter().product::<u32>() as usize;
                if held != first_level && loaded.words.len() != info.words as usize {
                    return Err(format!("`{name}` has {held} texels, and `{}` has {first_level}", info.name));
                }
                return Ok(Self::of_texels(
                    texture,
                    &loaded.words,
                    if held == first_level { held } else { all },
                ));
            }
            // The file decides how long it is, so that another length is reported as a difference.
            (Some(Type::Array { element, stride, .. }), None) => {
                Type::Array { element: element.clone(), stride: *stride, count: None }
            }
            (Some(ty), None) => ty.clone(),
        };
        let words = warpscope_data::load(file, &info.name, &ty).map_err(unreadable)?.words;
        let ty = ty.sized(words.len() as u32 * 4);
        if ty.size().div_ceil(4) as usize != words.len() {
            return Err(format!(
                "`{name}` has {} bytes, which is no whole `{}`",
                file.bytes.len(),
                info.name
            ));
        }
        Ok(Self::Typed { ty, words })
    }

    pub fn value(&self) -> Value<'_> {
        match self {
            Self::Typed { ty, words } => Value::Typed { ty: ty.clone(), words, offset: 0 },
            Self::Json(json) => Value::Json(json),
        }
    }
}

#[derive(Clone)]
pub(super) enum Value<'a> {
    Typed { ty: Type, words: &'a [u32], offset: u32 },
    Json(&'a Json),
}

impl<'a> Value<'a> {
    /// `None` unless typed JSON has it as a list.
    pub fn length(&self) -> Option<usize> {
        match self {
            Self::Json(json) => json.as_array().map(Vec::len),
            Self::Typed { ty: Type::Vector { .. } | Type::Matrix { .. } | Type::Array { .. }, .. } => {
                self.ty().map(|ty| ty.part_count() as usize)
            }
            Self::Typed { .. } => None,
        }
    }

    /// `None` unless typed JSON has it as an object.
    pub fn keys(&self) -> Option<Vec<String>> {
        match self {
            Self::Json(json) => Some(json.as_object()?.keys().cloned().collect()),
            Self::Typed { ty: Type::Struct(structure), .. } => {
                Some(structure.members.iter().map(|member| member.name.clone()).collect())
            }
            Self::Typed { .. } => None,
        }
    }

    pub fn item(&self, index: usize) -> Option<Self> {
        match self {
            Self::Json(json) => json.get(index).map(Self::Json),
            Self::Typed { ty, words, offset } => {
                ty.part(index as u32).map(|(start, ty)| Self::Typed { ty, words, offset: offset + start })
            }
        }
    }

    pub fn member(&self, key: &str) -> Option<Self> {
        match self {
            Self::Json(json) => json.get(key).map(Self::Json),
            Self::Typed { ty: Type::Struct(structure), .. } => {
                self.item(structure.members.iter().position(|member| member.name == key)?)
            }
            Self::Typed { .. } => None,
        }
    }

    pub fn ty(&self) -> Option<&Type> {
        if let Self::Typed { ty, .. } = self { Some(ty) } else { None }
    }

    pub fn scalar(&self) -> Option<(Scalar, u64)> {
        let Self::Typed { ty: Type::Scalar(scalar) | Type::Atomic(scalar), words, offset } = self else {
            return None;
        };
        Some((*scalar, scalar.load(words, *offset)))
    }

    pub fn to_json(&self) -> Json {
        match self {
            Self::Typed { ty, words, offset } => json::decode_at(ty, words, *offset),
            Self::Json(json) => (*json).clone(),
        }
    }

    /// The first of its items alone, if it is a typed list.
    pub fn truncated(mut self, length: usize) -> Self {
        if let Self::Typed { ty: Type::Array { count: Some(count), .. }, .. } = &mut self {
            *count = (*count).min(length as u32);
        }
        self
    }
}

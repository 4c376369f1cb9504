//! What a WGSL module asks of whoever launches it.

use serde::{Deserialize, Serialize};

use crate::layout::{Scalar, Type};
use crate::source::Span;
use crate::texture::{Dimension, Format};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reflection {
    /// Compute entry points only.
    pub entries: Vec<Entry>,
    pub resources: Vec<ResourceVariable>,
    pub overrides: Vec<Override>,
    /// Every struct of the module, for the layout view.
    pub structs: Vec<Type>,
    pub uses_subgroups: bool,
    pub uses_f16: bool,
    /// The names in its `enable` directives.
    pub enabled: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub name: String,
    /// Of the name.
    pub span: Span,
    /// With the shader's overrides applied; an override that has no value yet counts as 1.
    pub group_size: [u32; 3],
    pub shared_bytes: u32,
    /// The resources that it reaches, as indices into [`Reflection::resources`].
    pub uses: Vec<usize>,
    /// Those of them that it can write.
    pub writes: Vec<usize>,
    /// What `@subgroup_size` asks for.
    pub subgroup_size: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ResourceVariable {
    pub name: String,
    pub span: Span,
    pub slot: Slot,
    /// `None` for textures and samplers.
    pub ty: Option<Type>,
    /// A `var<immediate>`. Its slot is a uniform's that the module leaves free, so that a launch fills it like one.
    pub is_immediate: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Slot {
    pub group: u32,
    pub binding: u32,
    pub kind: SlotKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum SlotKind {
    Uniform,
    Storage {
        writable: bool,
    },
    Texture {
        dimension: Dimension,
        scalar: Scalar,
        depth: bool,
    },
    /// One with native wgpu's `atomic` access is readable and writable too.
    StorageTexture {
        dimension: Dimension,
        format: Format,
        readable: bool,
        writable: bool,
        atomic: bool,
    },
    Sampler {
        comparison: bool,
    },
}

impl SlotKind {
    /// `None` unless it is a texture.
    pub fn dimension(self) -> Option<Dimension> {
        match self {
            Self::Texture { dimension, .. } | Self::StorageTexture { dimension, .. } => Some(dimension),
            Self::Uniform | Self::Storage { .. } | Self::Sampler { .. } => None,
        }
    }

    pub fn is_writable(self) -> bool {
        matches!(self, Self::Storage { writable: true } | Self::StorageTexture { writable: true, .. })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Override {
    pub name: String,
    pub span: Span,
    pub id: Option<u16>,
    pub scalar: Scalar,
    pub has_default: bool,
    /// Where the default is a constant.
    pub default: Option<f64>,
}

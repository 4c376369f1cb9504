//! WGSL text on its way to a device, and the map back to the source that it was made from.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::layout::Type;
use crate::mapped::{MappedText, TextMap};
use crate::source::{FileId, Span};

#[derive(Clone, Debug)]
pub struct Shader {
    /// Equal for equal text, map and overrides: the key of the devices' caches.
    pub id: u64,
    /// As a browser takes it, with `enable subgroups;` where that is needed.
    pub text: String,
    pub origin: Origin,
    /// By name.
    pub overrides: BTreeMap<String, f64>,
}

#[derive(Clone, Debug, Hash)]
pub enum Origin {
    /// The user's own WGSL. What Warpscope added to it is hidden from the debugger and the checks.
    Files(TextMap),
    Generated(SourceMap),
}

impl Shader {
    pub fn new(text: String, origin: Origin, overrides: BTreeMap<String, f64>) -> Self {
        let mut hasher = DefaultHasher::new();
        (&text, &origin).hash(&mut hasher);
        for (name, value) in &overrides {
            (name, value.to_bits()).hash(&mut hasher);
        }
        Self { id: hasher.finish(), text, origin, overrides }
    }

    pub fn from_mapped(mapped: MappedText, overrides: BTreeMap<String, f64>) -> Self {
        let (text, map) = mapped.into_parts();
        Self::new(text, Origin::Files(map), overrides)
    }

    /// The main file of a project, as it is.
    pub fn from_source(text: &str) -> Self {
        Self::from_mapped(MappedText::of_file(FileId::MAIN, text), BTreeMap::new())
    }

    /// The user's source that some bytes of the text stand for. `None` for Warpscope's own code.
    pub fn source_span(&self, range: Range<usize>) -> Option<Span> {
        match &self.origin {
            Origin::Files(map) => map.span(range),
            Origin::Generated(map) => map.innermost(range).map(|mapping| mapping.source),
        }
    }
}

/// How generated WGSL relates to its source. What no mapping covers is hidden: it takes no step, and the
/// memory it touches is not announced.
#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct SourceMap {
    /// Ranges nest or are apart, in any order.
    pub mappings: Vec<Mapping>,
    /// The functions, parameters, locals and globals that the user knows. The debugger shows no others.
    pub names: Vec<MappedName>,
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct Mapping {
    pub generated: Range<u32>,
    pub source: Span,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Role {
    /// One statement of the source, or the header of one, however many WGSL statements it became. It takes
    /// one step, at the first of them.
    Statement,
    /// Gives its place to the accesses and faults inside, and takes no step.
    Expression,
    /// An `atomicLoad` or `atomicStore` that the source wrote as a plain access, so that it can race.
    PlainAccess,
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct MappedName {
    /// The byte at which the name stands in its WGSL declaration.
    pub declared_at: u32,
    pub name: String,
    /// A type of the same layout that says more: an enum, a `bool` kept as `u32`, the user's member names.
    pub ty: Option<Type>,
}

impl SourceMap {
    pub fn innermost(&self, range: Range<usize>) -> Option<&Mapping> {
        let covers = |mapping: &&Mapping| {
            mapping.generated.start as usize <= range.start && range.end <= mapping.generated.end as usize
        };
        self.mappings.iter().filter(covers).min_by_key(|mapping| mapping.generated.len())
    }
}

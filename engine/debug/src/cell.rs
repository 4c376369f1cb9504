//! Memory cells, by the names that the source gives them.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use warpscope_base::command::REFERENCES_REGION;
use warpscope_base::layout::{COMPONENTS, HANDLE_MEMBER, Scalar, Type};
use warpscope_base::machine::{LaunchInfo, Machine, Region, RegionInfo};
use warpscope_base::observer::Access;
use warpscope_base::value::Value;

/// A region without a name goes by so many of its members.
const MEMBERS_IN_A_LABEL: usize = 3;

/// One workgroup of a whole run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Workgroup {
    /// A [`LaunchInfo::index`].
    pub launch: u64,
    pub index: u64,
}

impl Workgroup {
    #[inline]
    pub(crate) fn of(launch: &LaunchInfo, thread: u64) -> Self {
        Self { launch: launch.index, index: launch.group_of(thread) }
    }

    /// Whose workgroup memory a thread sees. Outside a launch there is no such memory, so any answer will do.
    #[inline]
    pub(crate) fn seen_by(launch: Option<&LaunchInfo>, thread: u64) -> Self {
        launch.map_or(Self::default(), |launch| Self::of(launch, thread))
    }
}

/// Some bytes of a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Cell {
    pub region: Region,
    pub offset: u32,
    pub size: u32,
    /// For workgroup memory, of which each group has its own.
    pub owner: Option<Workgroup>,
}

impl Cell {
    /// `owner` is dropped where it does not count.
    pub fn new(region: Region, offset: u32, size: u32, owner: Workgroup) -> Self {
        let owner = match region {
            Region::Shared(_) => Some(owner),
            Region::Buffer(_) => None,
        };
        Self { region, offset, size, owner }
    }

    pub fn overlaps(&self, offset: u32, size: u32) -> bool {
        offset < self.offset.saturating_add(self.size) && self.offset < offset.saturating_add(size)
    }

    pub(crate) fn lies_in(&self, region: Region, bytes: &Range<u32>) -> bool {
        self.region == region && self.overlaps(bytes.start, bytes.len() as u32)
    }

    /// The lanes of a launch's access that touch it.
    pub(crate) fn lanes(self, access: &Access, launch: Option<&LaunchInfo>) -> impl Iterator<Item = usize> {
        let cell = launch.map_or(self, |launch| self.packed_in(launch));
        let is_by_owner = |owner| owner == Workgroup::seen_by(launch, access.lanes.first);
        let mut lanes = access.lanes;
        if access.region != cell.region || !cell.owner.is_none_or(is_by_owner) {
            lanes.mask = 0;
        }
        lanes.lanes().filter(move |&lane| cell.overlaps(access.addresses[lane], access.size))
    }

    /// Where a launch's threads find it. A kernel with more arrays than bindings gets several in one buffer, a *pack*.
    fn packed_in(self, launch: &LaunchInfo) -> Self {
        match launch.sharing.packed.iter().find(|packed| self.region == Region::Buffer(packed.buffer)) {
            Some(packed) => {
                Self { region: Region::Buffer(packed.pack), offset: packed.offset + self.offset, ..self }
            }
            None => self,
        }
    }

    /// The reverse: a cell of a launch's pack, in the buffer that it belongs to.
    pub(crate) fn unpacked_from(self, launch: &LaunchInfo) -> Self {
        let mut in_its_pack =
            launch.sharing.packed.iter().filter(|packed| self.region == Region::Buffer(packed.pack));
        match in_its_pack.find(|packed| self.overlaps(packed.offset, packed.bytes)) {
            Some(packed) => Self {
                region: Region::Buffer(packed.buffer),
                offset: self.offset.saturating_sub(packed.offset),
                ..self
            },
            None => self,
        }
    }
}

/// The regions of a machine, those of its launch first and under the launch's names.
pub fn regions(machine: &dyn Machine) -> Vec<RegionInfo> {
    let mut regions = machine.launch().map(|launch| launch.regions.clone()).unwrap_or_default();
    let mut listed: BTreeSet<_> = regions.iter().map(|info| (info.region, info.name.clone())).collect();
    for region in machine.regions() {
        if listed.insert((region.region, region.name.clone())) {
            regions.push(region);
        }
    }
    regions
}

/// What the user calls a region. One without a name, such as a script's fields, goes by its members.
pub fn label(region: &RegionInfo) -> String {
    match &region.ty {
        Type::Struct(layout) if region.name.is_empty() => {
            let members = layout
                .members
                .iter()
                .filter(|member| member.name != REFERENCES_REGION)
                .take(MEMBERS_IN_A_LABEL);
            let mut names: Vec<&str> = members.map(|member| member.name.as_str()).collect();
            if layout.members.len() > MEMBERS_IN_A_LABEL {
                names.push("...");
            }
            names.join(", ")
        }
        _ => region.name.clone(),
    }
}

/// Where its first variable starts. That is past 0 for a buffer of which a dispatch binds a part.
pub fn first_byte(region: &RegionInfo) -> u32 {
    match &region.ty {
        Type::Struct(layout) if region.name.is_empty() => {
            layout.members.first().map_or(0, |member| member.offset)
        }
        _ => 0,
    }
}

/// Whether it has a name for a cell. What lies outside the parts that a dispatch binds has none.
pub(crate) fn is_named_by(cell: Cell, region: &RegionInfo) -> bool {
    region.region == cell.region
        && (!region.name.is_empty() || !region.ty.part_at(cell.offset, 1).path.is_empty())
}

/// The bytes of a region's smallest cell: a texel or a scalar.
pub fn unit(region: &RegionInfo) -> u32 {
    match region.texture {
        Some(texture) => texture.format.bytes(),
        None => smallest_scalar_size(&region.ty),
    }
}

fn smallest_scalar_size(ty: &Type) -> u32 {
    match ty {
        Type::Vector { scalar, .. } | Type::Matrix { scalar, .. } => scalar.size(),
        Type::Array { element, .. } => smallest_scalar_size(element),
        Type::Struct(layout) => {
            let sizes = layout.members.iter().map(|member| smallest_scalar_size(&member.ty));
            // Callers divide by it, so a struct without members counts as a word.
            sizes.min().unwrap_or(4)
        }
        _ => ty.size(),
    }
}

/// The scalar that starts at an offset. `None` in padding.
pub fn scalar_at(region: &RegionInfo, offset: u32) -> Option<Scalar> {
    let part = region.ty.part_at(offset, 1);
    if part.offset == offset { part.ty.as_scalar() } else { None }
}

/// `bodies[3].at`, or `image(4, 2)` for a texel.
pub fn name(region: &RegionInfo, offset: u32, size: u32) -> String {
    let Some(texture) = region.texture else {
        let path = region.ty.part_at(offset, size).path;
        let path = path.trim_end_matches(HANDLE_MEMBER).trim_end_matches('.');
        // A member of a region without a name stands alone.
        return format!("{}{path}", region.name).trim_start_matches('.').into();
    };
    let (level, [x, y, z]) = texture.texel_at(offset);
    let depth = if texture.size[2] > 1 { format!(", {z}") } else { String::new() };
    let level = if level > 0 { format!(" level {level}") } else { String::new() };
    format!("{}({x}, {y}{depth}){level}", region.name)
}

pub fn value(region: &RegionInfo, words: &[u32], offset: u32, size: u32) -> Value {
    value_from(region, 0, words, offset, size)
}

/// The same, from words that start at byte `first` of the region.
pub(crate) fn value_from(region: &RegionInfo, first: u32, words: &[u32], offset: u32, size: u32) -> Value {
    let Some(texture) = region.texture else {
        let part = region.ty.part_at(offset, size);
        return Value::read(&part.ty, words, part.offset.saturating_sub(first));
    };
    let channels =
        texture.format.load(words, offset - first).into_iter().take(texture.format.channels() as usize);
    vector(channels.map(|bits| Value::Scalar(texture.format.scalar(), bits)).collect())
}

/// The bits of each component that one lane read or stored, if they are of this type.
pub(crate) fn components(access: &Access, lane: usize, scalar: Scalar) -> impl Iterator<Item = u64> {
    let mut words =
        access.values.iter().map(|&word| u64::from(word)).skip(lane).step_by(access.addresses.len().max(1));
    std::iter::from_fn(move || {
        let low = words.next()?;
        Some(if scalar.is_wide() { low | words.next()? << 32 } else { low })
    })
}

/// What one lane read or stored.
pub(crate) fn accessed_value(region: &RegionInfo, access: &Access, lane: usize) -> Value {
    let (scalar, count) = match region.texture {
        Some(texture) => (texture.format.scalar(), texture.format.channels()),
        None => {
            // A buffer may be bound under two types, and an access by the other may start in this one's padding.
            let is_whole = |scalar: &Scalar| scalar.size() <= access.size;
            let scalar = scalar_at(region, access.addresses[lane]).filter(is_whole).unwrap_or(Scalar::U32);
            (scalar, (access.size / scalar.size()).max(1))
        }
    };
    vector(
        components(access, lane, scalar)
            .take(count as usize)
            .map(|bits| Value::Scalar(scalar, bits))
            .collect(),
    )
}

/// One component stands for itself.
pub(crate) fn vector(mut components: Vec<Value>) -> Value {
    if components.len() == 1 {
        return components.remove(0);
    }
    let parts: Vec<_> = COMPONENTS.iter().map(|name| format!(".{name}")).zip(components).collect();
    Value::Composite { total: parts.len() as u32, parts, home: None }
}

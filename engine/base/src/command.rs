//! What a program asks of a device. Commands take effect in order, on the GPU and the simulator alike.

use std::rc::Rc;
use std::sync::Arc;

use crate::layout::Type;
use crate::limits::DeviceLimits;
use crate::memory::{BufferId, BufferInfo, Memory};
use crate::reflection::Slot;
use crate::shader::Shader;
use crate::source::Span;
use crate::texel_copy::TexelCopy;
use crate::texture::{Sampler, TextureView};

#[derive(Clone, Debug)]
pub enum Command {
    /// A buffer of zeros.
    Create {
        buffer: BufferId,
        info: Rc<BufferInfo>,
    },
    /// Runs of words, each with the index of its first. It counts as one upload if it has a `cause`: the
    /// source that made it necessary.
    Write {
        buffer: BufferId,
        runs: Vec<(u32, Rc<[u32]>)>,
        cause: Option<Span>,
    },
    /// Offsets and length are in words. The two buffers differ. Textures are copied whole, between two alike.
    Copy {
        from: BufferId,
        from_offset: u32,
        to: BufferId,
        to_offset: u32,
        length: u32,
        /// Where the user asked for it. Without one it is Warpscope's own, and is not announced.
        cause: Option<Span>,
    },
    /// Zeroes words of a buffer, or all of a texture.
    Clear {
        buffer: BufferId,
        offset: u32,
        length: u32,
        cause: Option<Span>,
    },
    CopyTexels(Rc<TexelCopy>),
    Dispatch(Rc<Dispatch>),
    Free(BufferId),
}

impl Command {
    /// The buffers that it makes, or whose contents it can change.
    pub fn written_buffers(&self) -> Vec<BufferId> {
        match self {
            Self::Dispatch(dispatch) => dispatch.written_buffers().collect(),
            Self::CopyTexels(copy) => vec![copy.to.buffer()],
            Self::Create { buffer, .. }
            | Self::Write { buffer, .. }
            | Self::Copy { to: buffer, .. }
            | Self::Clear { buffer, .. } => vec![*buffer],
            Self::Free(_) => Vec::new(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Dispatch {
    pub shader: Rc<Shader>,
    pub entry: String,
    /// The kernel's name in the user's words.
    pub name: String,
    /// Where it was launched.
    pub span: Option<Span>,
    pub bindings: Vec<Binding>,
    pub groups: Groups,
    pub group_size: [u32; 3],
    /// The threads that a script asked for, which `groups` rounds up and may fold.
    pub threads: Option<[u32; 3]>,
    pub stream: u32,
    /// How many of its first groups run on the simulator when the rest runs on the GPU: 0 for none,
    /// `u32::MAX` for all.
    pub simulated_groups: u32,
    /// The word of the dispatch's [`Resource::Constants`] that makes the shader skip that many of its first
    /// groups. Without one, a dispatch runs wholly on one device.
    pub skip_groups_word: Option<u32>,
    pub sharing: Arc<Sharing>,
    /// Earlier dispatches that its stream was told to wait for, each by how many dispatches ago it was.
    pub waits_for: Vec<u32>,
}

/// What a dispatch's buffers hold, where its shader does not say.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sharing {
    pub packed: Vec<Packed>,
    pub views: Vec<View>,
}

/// What a script's kernel calls the table of its pooled arrays, and how the name of a pool starts. No field has these.
pub const REFERENCE_TABLE: &str = "table of references";
pub const POOL_PREFIX: &str = "pool of ";
/// The table's name among a launch's regions.
pub const REFERENCES_REGION: &str = "_references";

/// A buffer in the user's terms. One with no name is a struct, and goes by its members.
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    pub buffer: BufferId,
    pub name: String,
    pub ty: Type,
}

impl Sharing {
    pub fn view_of(&self, buffer: BufferId) -> Option<&View> {
        self.views.iter().find(|view| view.buffer == buffer)
    }

    /// The bytes of an element, if a word of a buffer holds several.
    pub fn packed_size(&self, buffer: BufferId, address: u32) -> Option<u32> {
        let scalar = self.view_of(buffer)?.ty.part_at(address, 1).ty.as_scalar()?;
        Some(scalar.size()).filter(|size| *size < 4)
    }
}

/// An array that shares a binding with others. During the dispatch, its fresh copy is in their pack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Packed {
    pub buffer: BufferId,
    pub pack: BufferId,
    /// Its place in the pack.
    pub offset: u32,
    pub bytes: u32,
}

impl Dispatch {
    /// Every buffer that it uses.
    pub fn buffers(&self) -> impl Iterator<Item = BufferId> {
        let indirect = match self.groups {
            Groups::Indirect { buffer, .. } => Some(buffer),
            Groups::Direct(_) => None,
        };
        self.bindings.iter().filter_map(|binding| binding.resource.buffer()).chain(indirect)
    }

    /// Those that it starts. An indirect dispatch's are not known, and count as none.
    pub fn thread_count(&self) -> u64 {
        let Groups::Direct(groups) = self.groups else { return 0 };
        groups.iter().chain(&self.group_size).fold(1, |count: u64, side| count.saturating_mul((*side).into()))
    }

    /// The buffers that it can change.
    pub fn written_buffers(&self) -> impl Iterator<Item = BufferId> {
        let writable = self.bindings.iter().filter(|binding| binding.slot.kind.is_writable());
        writable.filter_map(|binding| binding.resource.buffer())
    }
}

/// The work that has gathered for one submit. A system resets a GPU that takes over a few seconds for one.
#[derive(Clone, Copy, Debug, Default)]
pub struct SubmitLoad {
    dispatches: u32,
    threads: u64,
}

impl SubmitLoad {
    /// So that a long loop of launches needs no more memory than a short one.
    const MOST_DISPATCHES: u32 = 8192;
    const MOST_THREADS: u64 = 1 << 26;

    pub fn add(&mut self, dispatch: &Dispatch) {
        self.dispatches += 1;
        self.threads = self.threads.saturating_add(dispatch.thread_count());
    }

    pub fn is_empty(self) -> bool {
        self.dispatches == 0
    }

    pub fn is_full(self) -> bool {
        self.dispatches >= Self::MOST_DISPATCHES || self.threads >= Self::MOST_THREADS
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Groups {
    Direct([u32; 3]),
    /// Three words of a buffer, from a byte offset.
    Indirect {
        buffer: BufferId,
        offset: u32,
    },
}

impl Groups {
    /// `None` where they lie outside their buffer.
    pub fn counts(self, memory: &Memory) -> Option<[u32; 3]> {
        match self {
            Self::Direct(counts) => Some(counts),
            Self::Indirect { buffer, offset } => {
                memory.buffers.get(&buffer)?.words.get(offset as usize / 4..)?.first_chunk().copied()
            }
        }
    }

    /// WebGPU skips an indirect dispatch that is over the limit.
    pub fn are_skipped(self, memory: &Memory) -> bool {
        let limit = DeviceLimits::default().max_compute_workgroups_per_dimension;
        let is_over = |counts: [u32; 3]| counts.iter().any(|&count| u64::from(count) > limit);
        matches!(self, Self::Indirect { .. }) && self.counts(memory).is_some_and(is_over)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Binding {
    pub slot: Slot,
    pub resource: Resource,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Resource {
    Buffer(BufferId),
    /// Some bytes of a buffer, which are all that the shader sees of it.
    Part {
        buffer: BufferId,
        offset: u32,
        bytes: u32,
    },
    /// A uniform that belongs to this dispatch alone. A dispatch has at most one.
    Constants(Rc<[u32]>),
    Texture {
        buffer: BufferId,
        view: TextureView,
    },
    Sampler(Sampler),
}

impl Resource {
    pub fn buffer(&self) -> Option<BufferId> {
        match self {
            Self::Buffer(buffer) | Self::Part { buffer, .. } | Self::Texture { buffer, .. } => Some(*buffer),
            Self::Constants(_) | Self::Sampler(_) => None,
        }
    }
}

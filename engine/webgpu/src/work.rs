//! What an application asked for, as data that can cross to the engine's thread.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use warpscope_base::memory::BufferId;
use warpscope_base::texture::{Sampler, TextureInfo, TextureView};
use wgpu_types::TextureFormat;

use crate::locked;
use crate::shaders::Program;
use crate::watcher::{EarlyRead, Origin};

/// A buffer, or one aspect of a texture. The simulator gets it at its first use, so one that is never used is free.
#[derive(Debug)]
pub struct Storage {
    pub id: BufferId,
    pub label: Mutex<String>,
    pub bytes: u32,
    pub texture: Option<TextureInfo>,
    is_used: AtomicBool,
    /// The place of the first copy into it that was recorded.
    expected_copy: OnceLock<Option<Arc<str>>>,
}

impl Storage {
    pub fn new(id: BufferId, label: String, bytes: u32, texture: Option<TextureInfo>) -> Self {
        Self {
            id,
            label: Mutex::new(label),
            bytes,
            texture,
            is_used: AtomicBool::new(false),
            expected_copy: OnceLock::new(),
        }
    }

    /// Whether the simulator may have it. Otherwise it is all zeros.
    pub fn is_used(&self) -> bool {
        self.is_used.load(Ordering::Acquire)
    }

    pub fn mark_used(&self) {
        self.is_used.store(true, Ordering::Release);
    }

    /// `place` is where the application recorded a copy into it.
    pub fn expect_copy(&self, place: Option<Arc<str>>) {
        self.expected_copy.get_or_init(|| place);
    }

    /// What a read of it amounts to while it is not used.
    pub fn early_read(&self) -> Option<EarlyRead> {
        let copy_place = self.expected_copy.get()?.clone();
        Some(EarlyRead { label: locked(&self.label).clone(), copy_place })
    }
}

/// Bytes on the application's side, aligned for any type that it may cast a mapping to.
#[derive(Debug, Default)]
pub struct HostBytes {
    blocks: Vec<u128>,
}

impl HostBytes {
    /// `None` where there is not so much memory.
    pub fn zeroed(bytes: usize) -> Option<Self> {
        let blocks = bytemuck::allocation::try_zeroed_vec(bytes.div_ceil(size_of::<u128>())).ok()?;
        Some(Self { blocks })
    }

    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.blocks)
    }

    pub fn words(&self) -> &[u32] {
        bytemuck::cast_slice(&self.blocks)
    }

    pub fn words_mut(&mut self) -> &mut [u32] {
        bytemuck::cast_slice_mut(&mut self.blocks)
    }

    /// It stays valid when these move.
    pub fn as_mut_ptr(&mut self) -> *mut u8 {
        self.blocks.as_mut_ptr().cast()
    }
}

/// The data of one upload.
pub type Staging = Arc<Mutex<HostBytes>>;

#[derive(Debug)]
pub struct Work {
    pub action: Action,
    pub origin: Origin,
}

/// Offsets and lengths are in bytes.
#[derive(Debug)]
pub enum Action {
    /// It is the only use of its staging.
    Write {
        from: Staging,
        from_offset: u32,
        to: Arc<Storage>,
        to_offset: u32,
        bytes: u32,
    },
    Copy {
        from: Arc<Storage>,
        from_offset: u32,
        to: Arc<Storage>,
        to_offset: u32,
        bytes: u32,
    },
    Clear {
        buffer: Arc<Storage>,
        offset: u32,
        bytes: u32,
    },
    WriteTexels {
        from: Staging,
        rows: Rows,
        to: Place,
        size: [u32; 3],
        texel_bytes: u32,
    },
    CopyTexels {
        from: Place,
        to: Place,
        size: [u32; 3],
    },
    ClearTexels {
        to: Place,
        size: [u32; 3],
        texel_bytes: u32,
    },
    Dispatch(Box<Dispatch>),
    Timestamp {
        queries: Queries,
        index: u32,
    },
    Resolve {
        queries: Queries,
        range: Range<u32>,
        to: Arc<Storage>,
        offset: u32,
    },
    Free(Arc<Storage>),
    SkippedRenderPass,
}

/// The values of a query set. An occlusion query stays at 0, since nothing is drawn.
pub type Queries = Arc<Mutex<Vec<u64>>>;

/// Where a box of texels starts. A compressed texture's texels are its blocks.
#[derive(Debug)]
pub enum Place {
    Texture { storage: Arc<Storage>, level: u32, origin: [u32; 3] },
    Buffer { storage: Arc<Storage>, rows: Rows },
}

#[derive(Clone, Copy, Debug)]
pub struct Rows {
    pub offset: u32,
    pub bytes_per_row: u32,
    pub rows_per_image: u32,
}

#[derive(Debug)]
pub struct Dispatch {
    pub pipeline: Arc<ComputePipeline>,
    /// Of every bind group that is set, whether or not the entry point uses them.
    pub bindings: Vec<Binding>,
    pub immediates: Vec<u32>,
    pub groups: Groups,
    pub pass_label: Arc<str>,
    pub debug_groups: Arc<[String]>,
}

#[derive(Debug)]
pub enum Groups {
    Direct([u32; 3]),
    Indirect { buffer: Arc<Storage>, offset: u32 },
}

#[derive(Debug)]
pub struct ComputePipeline {
    pub id: u64,
    pub label: String,
    pub program: Arc<Program>,
    /// Those that its layout has.
    pub bind_groups: Vec<u32>,
}

#[derive(Debug)]
pub struct Binding {
    pub group: u32,
    pub binding: u32,
    pub resource: Bound,
}

#[derive(Clone, Debug)]
pub enum Bound {
    Buffer {
        storage: Arc<Storage>,
        offset: u32,
        bytes: u32,
    },
    Texture {
        storage: Arc<Storage>,
        view: TextureView,
    },
    /// A view that the simulator cannot read.
    Compressed(TextureFormat),
    Sampler(Sampler),
}

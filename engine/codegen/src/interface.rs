//! What a launch and a kernel's module agree on.

use std::collections::BTreeMap;
use std::rc::Rc;

use warpscope_base::layout;
use warpscope_base::reflection::{Slot, SlotKind};
use warpscope_base::shader::Shader;
use warpscope_script::ir::{Function, GlobalId, Program, Role, Type};

use crate::{Input, Source};

/// The uniform. Storage bindings follow it.
pub const PARAMETERS_SLOT: Slot = Slot { group: 0, binding: 0, kind: SlotKind::Uniform };

/// A buffer of shapes starts with their count.
pub const SHAPES_HEADER_WORDS: u32 = 4;
pub const SHAPE_WORDS: u32 = 16;

/// Arrays that share a binding, each with its [stored elements](Source::stored_element), so that its bounds stay exact.
pub type Pack = Vec<(Source, u32)>;

/// What one launch needs that the kernel's plain module lacks.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Variant {
    /// Sources that hold the same array as another, which WebGPU will not bind twice.
    pub aliases: BTreeMap<Source, Source>,
    pub packs: Vec<Pack>,
    /// The grid of groups has another shape than the threads asked for.
    pub folded: bool,
    /// It can skip its first groups.
    pub split: bool,
}

impl Variant {
    /// Which pack an array lies in, and which of its members it is.
    pub(crate) fn place_in_packs(&self, source: Source) -> Option<(usize, usize)> {
        self.packs.iter().enumerate().find_map(|(index, pack)| {
            let member = pack.iter().position(|(member, _)| *member == source)?;
            Some((index, member))
        })
    }
}

/// Where a launch finds a member of its uniform.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Value(Source),
    /// Of one dimension, or of the whole array.
    Length(Source, Option<u8>),
    /// The threads asked for.
    Size,
    Groups,
    SkippedGroups,
    Input(Input),
}

/// A member of the uniform.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Parameter {
    pub origin: Origin,
    /// Where it starts within that value.
    pub word: u32,
    pub ty: Type,
    pub name: String,
}

impl Parameter {
    pub(crate) fn whole(origin: Origin, ty: &Type, name: &str) -> Self {
        Self { origin, word: 0, ty: ty.clone(), name: name.into() }
    }
}

/// What a launch binds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    Array(Source),
    /// By its place in [`Variant::packs`].
    Pack(usize),
    Fields,
    Log,
    Shapes,
}

/// One kernel, ready to launch.
pub struct KernelModule {
    pub shader: Rc<Shader>,
    pub entry: String,
    pub bindings: Vec<(Slot, Bound)>,
    /// Each with its word in the uniform.
    pub parameters: Vec<(Parameter, u32)>,
    pub parameter_words: u32,
    /// It has a workgroup variable of its own, beside the script's: see [`crate::uniform`].
    pub(crate) has_agreed_word: bool,
}

pub fn group_size(kernel: &Function) -> [u32; 3] {
    match kernel.role {
        Role::Kernel { group_size, .. } => group_size,
        Role::Draw | Role::Method => [64, 1, 1],
    }
}

/// The one buffer that holds these fields.
pub(crate) fn fields_layout(program: &Program, fields: &[GlobalId]) -> layout::Type {
    let member = |id: &GlobalId| (program[*id].path.clone(), program.gpu_layout(&program[*id].ty));
    layout::Type::structure("Fields", fields.iter().map(member))
}

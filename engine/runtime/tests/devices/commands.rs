//! The commands that the tests push.

use std::rc::Rc;

use warpscope_base::command::{Binding, Command, Dispatch, Groups, Resource};
use warpscope_base::layout::Type;
use warpscope_base::memory::{BufferId, BufferInfo};
use warpscope_base::reflection::{Slot, SlotKind};
use warpscope_base::shader::Shader;

pub const DATA: BufferId = BufferId(7);
pub const OTHER: BufferId = BufferId(3);

pub const DOUBLE: &str = "
    @group(0) @binding(0) var<storage, read_write> data: array<u32>;
    @compute @workgroup_size(2) fn main(@builtin(global_invocation_id) id: vec3u) {
        data[id.x] = data[id.x] * 2;
    }";

pub fn create(buffer: BufferId, words: u32) -> Command {
    let info = BufferInfo {
        name: "numbers".into(),
        ty: Type::array(Type::U32, None),
        bytes: words * 4,
        texture: None,
    };
    Command::Create { buffer, info: Rc::new(info) }
}

pub fn write(buffer: BufferId, start: u32, words: &[u32]) -> Command {
    Command::Write { buffer, runs: vec![(start, words.into())], cause: None }
}

/// Of a shader whose `main` has groups of two threads, and binds `DATA`.
pub fn dispatch(wgsl: &str, groups: Groups) -> Command {
    Command::Dispatch(Rc::new(describe(wgsl, groups)))
}

/// The same, for a test to change.
pub fn describe(wgsl: &str, groups: Groups) -> Dispatch {
    let slot = Slot { group: 0, binding: 0, kind: SlotKind::Storage { writable: true } };
    Dispatch {
        shader: Rc::new(Shader::from_source(wgsl)),
        entry: "main".into(),
        name: "main".into(),
        span: None,
        bindings: vec![Binding { slot, resource: Resource::Buffer(DATA) }],
        groups,
        group_size: [2, 1, 1],
        threads: None,
        stream: 0,
        simulated_groups: 0,
        skip_groups_word: None,
        sharing: Default::default(),
        waits_for: Vec::new(),
    }
}

//! The two back ends of the script language: kernels become WGSL, and the rest runs on the host machine.

use std::rc::Rc;

use serde_json::Value as Json;
use warpscope_base::command::Command;
use warpscope_base::driver::{Driver, Output, Yield};
use warpscope_base::finding::Finding;
use warpscope_base::limits::Target;
use warpscope_base::machine::{Clock, Snapshot, Variable};
use warpscope_base::memory::BufferId;
use warpscope_base::observer::Observer;
use warpscope_base::shader::{Shader, SourceMap};
use warpscope_base::source::Sources;
use warpscope_script::ir;

pub struct Compiled(ir::Program);

impl Compiled {
    pub fn new(program: ir::Program, _: &Sources, _: &Target) -> Result<Self, Vec<Finding>> {
        Ok(Self(program))
    }
    pub fn ir(&self) -> &ir::Program {
        &self.0
    }
    /// All the kernels as one module, for reading.
    pub fn wgsl(&self) -> (String, SourceMap) {
        Default::default()
    }
    /// Each kernel's own module, and its entry point.
    pub fn shaders(&self) -> Vec<(Rc<Shader>, String)> {
        Vec::new()
    }
    /// The kernels' names, as dispatches give them.
    pub fn kernels(&self) -> Vec<String> {
        Vec::new()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FrameInput {
    pub time: f32,
    pub delta_time: f32,
    pub frame: u32,
    pub mouse_position: [f32; 2],
    pub mouse_delta: [f32; 2],
    pub mouse_down: bool,
    pub mouse_right_down: bool,
    pub mouse_wheel: f32,
}

/// Its methods queue work, which `advance` does in order. `new` queues the field initialisers.
pub struct Host(Rc<Compiled>);

impl Host {
    pub fn new(compiled: Rc<Compiled>) -> Self {
        Self(compiled)
    }
    pub fn compiled(&self) -> &Rc<Compiled> {
        &self.0
    }
    /// After `start`, the field's `OnChange` method follows.
    pub fn set(&mut self, _path: &str, _: &Json) -> Result<(), Finding> {
        Ok(())
    }
    pub fn set_array(&mut self, _path: &str, _words: Vec<u32>) -> Result<(), Finding> {
        Ok(())
    }
    pub fn set_image(
        &mut self,
        _path: &str,
        _width: u32,
        _height: u32,
        _words: Vec<u32>,
    ) -> Result<(), Finding> {
        Ok(())
    }
    pub fn set_words(&mut self, _path: &str, _first_word: u32, _words: Vec<u32>) -> Result<(), Finding> {
        Ok(())
    }
    pub fn start(&mut self) {}
    pub fn call(&mut self, _path: &str) -> Result<(), Finding> {
        Ok(())
    }
    pub fn frame(&mut self, _: FrameInput) {}
    pub fn has_update(&self) -> bool {
        false
    }
    /// Queues every `ShowIf` and `Heatmap(width)` expression.
    pub fn evaluate_conditions(&mut self) {}
    /// What one of those (`Attributes::show_if`, `heatmap_width`) last gave.
    pub fn condition(&self, _: ir::FunctionId) -> Option<u32> {
        None
    }
    pub fn shown(&self) -> Vec<(String, bool)> {
        Vec::new()
    }
    pub fn scene(&self) -> Vec<BufferId> {
        Vec::new()
    }
    pub fn buffer_of(&self, _path: &str) -> Option<BufferId> {
        None
    }
    /// Kernels to run on the simulator, each with how many of its first groups.
    pub fn simulate(&mut self, _kernels: &[(String, u32)]) {}
    /// The script's fields, for the debugger.
    pub fn globals(&self) -> Vec<Variable> {
        Vec::new()
    }
}

impl Driver for Host {
    fn advance(&mut self, _: &mut Clock, _: &mut dyn Observer, _: &mut Vec<Command>) -> Yield {
        Yield::Idle
    }
    fn supply(&mut self, _: BufferId, _: Vec<u32>) {}
    fn log(&self) -> &[String] {
        &[]
    }
    fn outputs(&self) -> Vec<Output<'_>> {
        Vec::new()
    }
    fn snapshot(&mut self) -> Snapshot {
        Snapshot { state: Rc::new(()), bytes: 0 }
    }
    fn restore(&mut self, _: &Snapshot) {}
}

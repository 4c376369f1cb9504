//! A script made ready to run on one kind of device.

use std::collections::BTreeSet;
use std::rc::Rc;

use warpscope_base::finding::Finding;
use warpscope_base::limits::Target;
use warpscope_base::shader::{Shader, SourceMap};
use warpscope_base::source::{FileId, Sources};
use warpscope_codegen::Kernels;
use warpscope_script::ir::Program;

use crate::code::{self, Code};
use crate::layout::Layouts;

/// The folder in the names of the standard library's files.
const LIBRARY_FOLDER: &str = "std/";

pub struct Compiled {
    pub(crate) program: Rc<Program>,
    pub(crate) layouts: Layouts,
    pub(crate) code: Code,
    pub(crate) kernels: Kernels,
    pub(crate) library_files: BTreeSet<FileId>,
}

impl Compiled {
    pub fn new(program: Program, sources: &Sources, target: &Target) -> Result<Self, Vec<Finding>> {
        let program = Rc::new(program);
        let layouts = Layouts::new(&program)?;
        let kernels = Kernels::new(program.clone(), target)?;
        let code = code::compile(&program, &layouts, &kernels);
        let library = sources.files().filter(|(_, file)| file.name.starts_with(LIBRARY_FOLDER));
        Ok(Self { program, layouts, code, kernels, library_files: library.map(|(id, _)| id).collect() })
    }

    pub fn ir(&self) -> &Program {
        &self.program
    }

    /// All the kernels as one module, for reading.
    pub fn wgsl(&self) -> (String, SourceMap) {
        self.kernels.wgsl()
    }

    /// Each kernel's own module, and its entry point.
    pub fn shaders(&self) -> Vec<(Rc<Shader>, String)> {
        let modules = self.kernels.ids().map(|kernel| self.kernels.plain_module(kernel));
        modules.map(|module| (module.shader.clone(), module.entry.clone())).collect()
    }

    /// The kernels' names, as dispatches give them.
    pub fn kernels(&self) -> Vec<String> {
        self.kernels.ids().map(|id| self.program[id].path.clone()).collect()
    }

    /// What the simulator runs, and some browser would not.
    pub fn browser_refusals(&self) -> Vec<Finding> {
        self.kernels.browser_refusals()
    }
}

//! An assembly program with its launch.

use std::rc::Rc;

use warpscope_base::finding::Finding;
use warpscope_base::source::{FileId, Project};
use warpscope_launch::Document;
use warpscope_tgpu::{Assembly, Config, GpuDriver, Refusal, TinyGpu};

pub(crate) struct AssemblyLaunch {
    pub program: Rc<Assembly>,
    pub config: Rc<Config>,
}

pub(crate) fn assembly(project: &Project, program: Assembly) -> Result<AssemblyLaunch, Finding> {
    let document = Document::parse(&project.launch.text, FileId::LAUNCH)?;
    let root = document.root();
    let config = Config::from_json(&root.value.tree(), &program)
        .map_err(|Refusal { key, message }| root.get(&key).unwrap_or(root.clone()).error(message))?;
    Ok(AssemblyLaunch { program: Rc::new(program), config: Rc::new(config) })
}

impl AssemblyLaunch {
    pub fn machine(&self) -> TinyGpu {
        TinyGpu::new(self.program.clone(), self.config.clone())
    }

    pub fn gpu_driver(&self) -> GpuDriver {
        GpuDriver::new(self.program.clone(), self.config.clone())
    }
}

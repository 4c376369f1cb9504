//! A device's compiled pipelines. Those with the same text and overrides share one compilation.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, VecDeque};
use std::rc::Rc;

use warpscope_base::finding::Finding;
use warpscope_base::reflection::Reflection;
use warpscope_base::shader::Shader;
use warpscope_runtime::Kernels;

use crate::watcher::Pipeline;
use crate::work::ComputePipeline;

/// An application may make a pipeline again and again, or may never make the same one twice.
const RETIRED_KEPT: usize = 256;

pub struct Pipelines {
    kernels: Rc<Kernels>,
    /// Those that have been dispatched and not destroyed.
    live: HashMap<u64, Rc<Pipeline>>,
    /// The shaders of the latest that were destroyed, the oldest first.
    retired: VecDeque<u64>,
    shaders: HashMap<u64, Compiled>,
}

struct Compiled {
    shader: Rc<Shader>,
    reflection: Rc<Reflection>,
    /// Pipelines, live or retired.
    users: usize,
}

/// A pipeline that the simulator cannot run.
pub struct Refusal {
    pub finding: Finding,
    pub pipeline: Box<Pipeline>,
}

impl Pipelines {
    pub fn new(kernels: Rc<Kernels>) -> Self {
        Self { kernels, live: HashMap::new(), retired: VecDeque::new(), shaders: HashMap::new() }
    }

    /// Compiles it at its first dispatch, so that one which the simulator cannot run does no harm until then.
    pub fn get(&mut self, asked: &ComputePipeline) -> Result<Rc<Pipeline>, Refusal> {
        if let Some(pipeline) = self.live.get(&asked.id) {
            return Ok(pipeline.clone());
        }
        let source = asked.program.source(|shader| self.shaders.contains_key(&shader.id));
        let mut pipeline = Pipeline {
            label: asked.label.clone(),
            module_label: asked.program.label.clone(),
            shader: Rc::new(source.shader),
            entry: source.entry,
            reflection: Rc::default(),
            is_regenerated: source.is_regenerated,
        };
        match self.share(&pipeline.shader) {
            Ok(compiled) => {
                pipeline.shader = compiled.shader.clone();
                pipeline.reflection = compiled.reflection.clone();
            }
            Err(finding) => return Err(Refusal { finding, pipeline: Box::new(pipeline) }),
        }
        let pipeline = Rc::new(pipeline);
        self.live.insert(asked.id, pipeline.clone());
        Ok(pipeline)
    }

    fn share(&mut self, shader: &Rc<Shader>) -> Result<&Compiled, Finding> {
        let compiled = match self.shaders.entry(shader.id) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let reflection = warpscope_wgsl::reflect(shader).map_err(first_error)?;
                new.insert(Compiled { shader: shader.clone(), reflection: Rc::new(reflection), users: 0 })
            }
        };
        compiled.users += 1;
        Ok(compiled)
    }

    pub fn retire(&mut self, id: u64) {
        let Some(pipeline) = self.live.remove(&id) else { return };
        self.retired.push_back(pipeline.shader.id);
        if self.retired.len() > RETIRED_KEPT
            && let Some(oldest) = self.retired.pop_front()
            && let Entry::Occupied(mut compiled) = self.shaders.entry(oldest)
        {
            compiled.get_mut().users -= 1;
            if compiled.get().users == 0 {
                compiled.remove();
                self.kernels.forget(oldest);
            }
        }
    }
}

fn first_error(findings: Vec<Finding>) -> Finding {
    let error = findings.into_iter().find(Finding::is_error);
    error.unwrap_or_else(|| Finding::internal("a shader that does not compile has an error"))
}

//! What the checks need of a shader, worked out once for all its dispatches.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use warpscope_base::finding::Finding;
use warpscope_base::language::LanguageId;
use warpscope_base::source::Sources;
use warpscope_checks::allow::Allowed;
use warpscope_checks::policy::Policy;
use warpscope_webgpu::{Pipeline, as_project};

use crate::log::{Subject, hash};

/// Of the texts that are kept. An application may never make the same shader twice.
const MOST_BYTES: usize = 16 << 20;

pub struct KnownShader {
    pub sources: Arc<Sources>,
    pub allowed: Rc<Allowed>,
    /// Those that need no run.
    pub findings: Vec<Finding>,
    text_hash: u64,
}

impl KnownShader {
    fn new(pipeline: &Pipeline, policy: &Policy) -> Self {
        let shader = &pipeline.shader;
        let sources = Sources::new(&as_project(&pipeline.module_label, &shader.text));
        let allowed = Allowed::new(&sources, LanguageId::Wgsl).and_everywhere(policy.allowed());

        let mut findings = allowed.mistakes.clone();
        // The user cannot mend the text of a translation.
        if !pipeline.is_regenerated {
            findings.extend(warpscope_wgsl::warnings(shader));
            findings.extend(warpscope_wgsl::uniformity(shader));
        }
        Self {
            sources: Arc::new(sources),
            allowed: Rc::new(allowed),
            findings,
            text_hash: hash(&shader.text),
        }
    }

    pub fn subject<'a>(&'a self, pipeline: &'a Pipeline) -> Subject<'a> {
        let label = if pipeline.module_label.is_empty() { &pipeline.label } else { &pipeline.module_label };
        Subject { sources: &self.sources, hash: self.text_hash, label }
    }
}

#[derive(Default)]
pub struct Shaders {
    /// By the shader's id and label.
    known: HashMap<u64, Rc<KnownShader>>,
    bytes: usize,
}

impl Shaders {
    pub fn get(&mut self, pipeline: &Pipeline, policy: &Policy) -> Rc<KnownShader> {
        let key = hash((pipeline.shader.id, &pipeline.module_label));
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        if self.bytes > MOST_BYTES {
            *self = Self::default();
        }
        self.bytes += pipeline.shader.text.len();
        let known = Rc::new(KnownShader::new(pipeline, policy));
        self.known.insert(key, known.clone());
        known
    }
}

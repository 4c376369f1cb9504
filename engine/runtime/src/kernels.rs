//! The simulator's compiled kernels, and starting a dispatch with one.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use warpscope_base::command::{Dispatch, Groups};
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::limits::DeviceLimits;
use warpscope_base::machine::Schedule;
use warpscope_base::memory::Memory;
use warpscope_base::shader::Shader;
use warpscope_simt::{Kernel, Launch};

#[derive(Default)]
pub struct Kernels(RefCell<BTreeMap<(u64, String), Rc<Kernel>>>);

impl Kernels {
    pub fn get(&self, shader: &Shader, entry: &str) -> Result<Rc<Kernel>, Finding> {
        let key = (shader.id, entry.to_owned());
        if let Some(kernel) = self.0.borrow().get(&key) {
            return Ok(kernel.clone());
        }
        let kernel = warpscope_wgsl::compile(shader, entry).map_err(|findings| {
            let unknown = || Finding::new(Kind::CompileError, None, format!("`{entry}` does not compile"));
            findings.into_iter().find(Finding::is_error).unwrap_or_else(unknown)
        })?;
        self.0.borrow_mut().insert(key, kernel.clone());
        Ok(kernel)
    }

    /// `index` and `start` are the launch's number in its run, and its first position.
    pub fn launch(
        &self,
        dispatch: &Dispatch,
        (index, start): (u64, u64),
        schedule: Schedule,
        memory: &Memory,
    ) -> Result<Launch, Finding> {
        let groups = match dispatch.groups {
            Groups::Direct(groups) => groups,
            Groups::Indirect { buffer, offset } => {
                let words = memory
                    .buffers
                    .get(&buffer)
                    .and_then(|it| it.words.get(offset as usize / 4..)?.first_chunk());
                let most = DeviceLimits::default().max_compute_workgroups_per_dimension;
                // WebGPU skips an indirect dispatch that is over the limit.
                words
                    .copied()
                    .filter(|groups: &[u32; 3]| groups.iter().all(|&it| u64::from(it) <= most))
                    .unwrap_or([0; 3])
            }
        };
        Launch::new(
            self.get(&dispatch.shader, &dispatch.entry)?,
            dispatch,
            groups,
            index,
            start,
            schedule,
            memory,
        )
    }
}

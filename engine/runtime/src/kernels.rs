//! The simulator's compiled kernels.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::shader::Shader;
use warpscope_simt::Kernel;

/// A cache, which all the runs of one program can share.
#[derive(Default)]
pub struct Kernels {
    /// By the shader's id and the entry point's name.
    compiled: RefCell<BTreeMap<(u64, String), Rc<Kernel>>>,
}

impl Kernels {
    /// Compiles an entry point, unless that has been done. Fails with its first error.
    pub fn get(&self, shader: &Shader, entry: &str) -> Result<Rc<Kernel>, Finding> {
        let key = (shader.id, entry.to_owned());
        if let Some(kernel) = self.compiled.borrow().get(&key) {
            return Ok(kernel.clone());
        }

        let kernel = warpscope_wgsl::compile(shader, entry).map_err(|findings| {
            let unexplained =
                || Finding::new(Kind::CompileError, None, format!("`{entry}` does not compile"));
            findings.into_iter().find(Finding::is_error).unwrap_or_else(unexplained)
        })?;
        self.compiled.borrow_mut().insert(key, kernel.clone());
        Ok(kernel)
    }

    /// Drops all the kernels of the shader with this id.
    pub fn forget(&self, shader: u64) {
        self.compiled.borrow_mut().retain(|(id, _), _| *id != shader);
    }
}

//! A WGSL module with its launch.

use std::collections::BTreeMap;
use std::rc::Rc;

use warpscope_base::finding::Finding;
use warpscope_base::mapped::MappedText;
use warpscope_base::reflection::{Reflection, Slot};
use warpscope_base::shader::Shader;
use warpscope_base::source::FileId;
use warpscope_wgsl::UserModule;

pub(crate) type WgslLaunch = warpscope_launch::wgsl::WgslLaunch<LaunchedModule>;

/// Joins the launch reader, which the page links and so must know no compiler, to the compiler.
pub(crate) struct LaunchedModule(UserModule);

impl std::ops::Deref for LaunchedModule {
    type Target = UserModule;

    fn deref(&self) -> &UserModule {
        &self.0
    }
}

impl warpscope_launch::wgsl::Module for LaunchedModule {
    fn compile(text: &str, overrides: BTreeMap<String, f64>) -> Result<Self, Vec<Finding>> {
        UserModule::new(&MappedText::of_file(FileId::MAIN, text), overrides).map(Self)
    }

    fn shader(&self) -> &Rc<Shader> {
        &self.0.shader
    }

    fn reflection(&self) -> &Reflection {
        &self.0.reflection
    }

    fn entry_point(&self, name: &str) -> String {
        self.0.entry_point(name)
    }

    fn log_slot(&self) -> Option<Slot> {
        self.0.log.as_ref().map(|log| log.slot)
    }
}

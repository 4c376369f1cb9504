//! A user's WGSL, checked and ready for a device.

use std::collections::BTreeMap;
use std::rc::Rc;

use warpscope_base::finding::Finding;
use warpscope_base::link::{Call, LinkOptions};
use warpscope_base::mapped::MappedText;
use warpscope_base::reflection::{Reflection, Slot, SlotKind};
use warpscope_base::shader::Shader;
use warpscope_base::source::{FileId, Sources};
use warpscope_wgsl_link::link;
use warpscope_wgsl_link::toys::Passes;

use crate::checked::{checked, valid, warnings};
use crate::default_device::default_device_refusals;
use crate::printing::{Calls, Log};
use crate::reflect::{free_bindings, has_stand_in, reflect};
use crate::returns::Returns;

pub struct UserModule {
    /// What a device runs.
    pub shader: Rc<Shader>,
    /// The same without the log: its calls that print or assert do nothing, and it uses only what the user's code does.
    pub silent: Rc<Shader>,
    /// What the user wrote, without what printing adds.
    pub reflection: Reflection,
    /// What browsers refuse or warn of, though it runs here.
    pub warnings: Vec<Finding>,
    /// For a module that prints or asserts.
    pub log: Option<Log>,
    /// What a compute.toys shader says of its launch.
    pub toy: Option<Passes>,
}

impl UserModule {
    /// From one of a project's files, and those that it includes or imports.
    pub fn link(
        sources: &Sources,
        root: FileId,
        options: &LinkOptions,
        overrides: BTreeMap<String, f64>,
    ) -> Result<Self, Vec<Finding>> {
        let linked = link(sources, root, options);
        if linked.has_error() {
            return Err(linked.findings);
        }
        match Self::with_calls(&linked.text, &options.calls, overrides) {
            Ok(module) => {
                let warnings = [linked.findings, module.warnings].concat();
                Ok(Self { warnings, toy: linked.toy, ..module })
            }
            Err(mut findings) => {
                linked.explain(&mut findings);
                // A define that was taken to be off may be the cause.
                findings.extend(linked.findings);
                Err(findings)
            }
        }
    }

    /// The types that a test case's calls return are known only once it has compiled, so it is compiled twice.
    fn with_calls(
        text: &MappedText,
        calls: &[Call],
        overrides: BTreeMap<String, f64>,
    ) -> Result<Self, Vec<Finding>> {
        let module = Self::new(text, overrides.clone())?;
        if calls.is_empty() {
            return Ok(module);
        }
        let returns = Returns::add(text, &module.silent, calls)?;
        let mut module = Self::new(&returns.text, overrides)?;
        returns.show_as_calls(&mut module.reflection);
        Ok(module)
    }

    /// Whether a launch binds one of its variables as something other than what it is declared as.
    pub fn has_stand_ins(&self) -> bool {
        checked(&self.silent).module.variables.iter().any(has_stand_in)
    }

    pub fn new(text: &MappedText, overrides: BTreeMap<String, f64>) -> Result<Self, Vec<Finding>> {
        let calls = Calls::find(text);
        if !calls.mistakes.is_empty() {
            return Err(calls.mistakes);
        }
        let silent = Rc::new(Shader::from_mapped(calls.silent(), overrides.clone()));
        let reflection = reflect(&silent)?;
        let mut warnings = warnings(&silent);
        // A 64-bit type is reported at its first use alone, which may be in the function that stands for a call.
        for warning in &mut warnings {
            warning.span =
                warning.span.or_else(|| calls.sites.iter().find(|site| site.format.has_long_value())?.span);
        }
        warnings.retain(|warning| warning.span.is_some());
        warnings.extend(default_device_refusals(&reflection));
        if calls.sites.is_empty() {
            return Ok(Self { shader: silent.clone(), silent, reflection, warnings, log: None, toy: None });
        }

        // The immediates have the first free bindings.
        let checked = valid(&silent)?;
        let immediates = reflection.resources.iter().filter(|resource| resource.is_immediate).count();
        let free = free_bindings(&checked.module).nth(immediates);
        let binding = free.ok_or_else(|| Finding::internal("a module leaves a binding free"))?.binding;
        let slot = Slot { group: 0, binding, kind: SlotKind::Storage { writable: true } };

        let shader = Rc::new(Shader::from_mapped(calls.logging(&checked.module, binding), overrides));
        Ok(Self {
            shader,
            silent,
            reflection,
            warnings,
            log: Some(Log { slot, sites: calls.sites }),
            toy: None,
        })
    }
}

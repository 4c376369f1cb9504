//! A user's WGSL file, checked and ready for a device.

use std::collections::BTreeMap;
use std::rc::Rc;

use warpscope_base::finding::Finding;
use warpscope_base::mapped::MappedText;
use warpscope_base::reflection::{Reflection, Slot, SlotKind};
use warpscope_base::shader::{Origin, Shader};

use crate::printing::{Instrumented, Log, wrapper_name};
use crate::reflect::reflect;

pub struct UserModule {
    /// What a device runs.
    pub shader: Rc<Shader>,
    /// What the user wrote, without what printing adds.
    pub reflection: Reflection,
    /// For a module that prints or asserts.
    pub log: Option<Log>,
}

impl UserModule {
    pub fn new(text: &MappedText, overrides: BTreeMap<String, f64>) -> Result<Self, Vec<Finding>> {
        let calls = Instrumented::new(text.text())?;
        let silent = Shader::new(calls.silent(), origin(text), overrides.clone());
        let reflection = reflect(&silent).map_err(|findings| {
            findings.into_iter().map(|finding| calls.in_source(finding)).collect::<Vec<_>>()
        })?;
        if calls.sites.is_empty() {
            return Ok(Self { shader: Rc::new(silent), reflection, log: None });
        }

        let slot = free_slot(&reflection);
        let shader = Shader::new(calls.logging(slot.binding), origin(text), overrides);
        Ok(Self { shader: Rc::new(shader), reflection, log: Some(Log { slot, sites: calls.sites }) })
    }

    /// The text for a browser's own opinion, whatever ours is.
    pub fn for_browser(text: &MappedText) -> Shader {
        let code = Instrumented::new(text.text()).map_or(text.text().into(), |calls| calls.silent());
        Shader::new(code, origin(text), BTreeMap::new())
    }

    /// The name in [`Self::shader`] of one of the user's entry points.
    pub fn entry_point(&self, name: &str) -> String {
        if self.log.is_some() { wrapper_name(name) } else { name.into() }
    }
}

fn origin(text: &MappedText) -> Origin {
    Origin::Files(text.map().clone())
}

/// The lowest binding of group 0 that the user has left free, for the log.
fn free_slot(reflection: &Reflection) -> Slot {
    let slots = || reflection.resources.iter().map(|resource| resource.slot);
    let mut binding = 0;
    while slots().any(|slot| slot.group == 0 && slot.binding == binding) {
        binding += 1;
    }
    Slot { group: 0, binding, kind: SlotKind::Storage { writable: true } }
}

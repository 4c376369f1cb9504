//! The outputs of the run on the screen, by name.

use warpscope_base::layout::Type;
use warpscope_protocol::run::OutputInfo;

use crate::run;

/// It is tracked.
pub fn output(name: &str) -> Option<OutputInfo> {
    run::state().report()?.outputs.iter().find(|output| output.name == name).cloned()
}

/// An array of any rank, as one list.
#[derive(Clone, PartialEq)]
pub struct Elements {
    pub ty: Type,
    pub count: u32,
}

/// It is tracked.
pub fn elements(name: &str) -> Option<Elements> {
    let output = output(name)?;
    let mut ty = output.ty?;
    while let Type::Array { element, .. } = ty {
        ty = Type::clone(&element);
    }
    let count = output.words / (ty.stride() / 4).max(1);
    Some(Elements { ty, count })
}

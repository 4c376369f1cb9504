//! Writes one entry point of the typed module as plain WGSL, for a GPU.
//!
//! Native wgpu and Firefox compile with naga, which refuses some valid WGSL, folds constants wrongly and can panic.
//! Other browsers refuse programs that run here with a warning, and differ in their language extensions. So every
//! device gets text that needs no language extension and leaves its compiler nothing to evaluate:
//!
//! - Literals are typed, and no operation has only constant operands.
//! - Whatever has an effect is a statement of its own, in the order of evaluation.
//! - No `let` or parameter holds a texture or a sampler, and a pointer is only ever to a whole local variable.
//! - Every name is ASCII and declared once.
//! - Numbers of 64 bits are emulated, unless they are in the user's own WGSL and the device has them.
//!
//! An entry point that reaches a function which cannot be typed is given as it was written.

mod builtins;
mod constants;
mod emulation;
mod entry;
mod expressions;
mod flow;
mod functions;
mod needs;
mod places;
mod statements;
mod types;
mod variables;
mod verbatim;
mod views;
mod wide_bits;
mod writer;

use std::ops::Range;

use warpscope_base::finding::Finding;
use warpscope_base::reflection::Slot;
use warpscope_base::shader::{Origin, Shader};
use warpscope_base::source::Span;
use warpscope_wgsl_syntax::TextRange;
use warpscope_wgsl_typed::ir::Variable;

pub use self::needs::Need;
use self::writer::Writer;
use crate::checked::{Pipeline, finding, valid};

/// Whose compiler takes the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Platform {
    Browser,
    /// wgpu outside a browser.
    Native,
}

/// One entry point, as a GPU is given it.
#[derive(Debug)]
pub struct DeviceCode {
    pub text: String,
    pub entry: String,
    /// Overrides that the text still has, by their `@id`, or by name where they have none.
    pub constants: Vec<(String, f64)>,
    pub resources: Vec<DeviceResource>,
    pub needs: Vec<Need>,
    /// What `@subgroup_size` asks for. Native text does not say it, since wgpu cannot choose a size.
    pub subgroup_size: Option<(u32, Need)>,
    /// Where each line starts, and what it was written for. `None` where the text is the shader's own.
    lines: Option<Vec<(usize, TextRange)>>,
}

#[derive(Debug)]
pub struct DeviceResource {
    /// The shader's.
    pub name: String,
    pub span: Option<Span>,
    /// A buffer may be of another kind here than in the shader.
    pub slot: Slot,
}

impl DeviceResource {
    fn new(shader: &Shader, variable: &Variable, slot: Slot) -> Self {
        Self { name: variable.name.text.clone(), span: shader.source_span(variable.name.range.bytes()), slot }
    }
}

impl DeviceCode {
    /// How the text declares what is bound there.
    pub fn slot(&self, group: u32, binding: u32) -> Option<Slot> {
        let mut slots = self.resources.iter().map(|resource| resource.slot);
        slots.find(|slot| slot.group == group && slot.binding == binding)
    }

    /// The bytes of the shader's text that some bytes of this text stand for.
    pub fn origin(&self, bytes: Range<usize>) -> Option<Range<usize>> {
        let Some(lines) = &self.lines else { return Some(bytes) };
        let count = lines.partition_point(|(start, _)| *start <= bytes.start);
        lines[..count].last().map(|(_, range)| range.bytes())
    }
}

/// For a device that has every feature of its platform.
pub fn device_code(shader: &Shader, entry: &str, platform: Platform) -> Result<DeviceCode, Vec<Finding>> {
    code_for_device(shader, entry, platform, &|_| platform == Platform::Native)
}

/// `has_feature` is asked about the features for 64-bit numbers alone. The caller must see to the code's `needs`.
pub fn code_for_device(
    shader: &Shader,
    entry: &str,
    platform: Platform,
    has_feature: &dyn Fn(&str) -> bool,
) -> Result<DeviceCode, Vec<Finding>> {
    let checked = valid(shader)?;
    let module = &checked.module;
    let pipeline = Pipeline::new(shader, module, entry)?;
    if pipeline.reach.functions.iter().any(|&id| module.function(id).body.is_err()) {
        return Ok(verbatim::code(shader, &checked, &pipeline, platform));
    }

    let written = |emulates: bool| {
        let mut writer = Writer::new(shader, &checked, platform, emulates);
        writer.entry_point(&pipeline);
        writer.called_functions();
        writer.atomic_functions();
        let obstacle = writer.emulation.take().and_then(|emulation| emulation.obstacle);
        (writer.finish(&pipeline).map_err(|refusal| finding(shader, &refusal).into()), obstacle)
    };

    // A script gives the same bits everywhere, which a device's own `f64` would not.
    if matches!(shader.origin, Origin::Files(_))
        && let (Ok(native), _) = written(false)
        && native
            .needs
            .iter()
            .all(|need| !needs::EMULATED.contains(&need.feature) || has_feature(need.feature))
    {
        return Ok(native);
    }
    let (emulated, obstacle) = written(true);
    let Some(obstacle) = obstacle else { return emulated };
    let mut native = written(false).0?;
    native.needs.insert(0, obstacle);
    Ok(native)
}

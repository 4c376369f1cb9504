//! What a compute pipeline runs, as the back end is given it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use naga::back::wgsl::{WriterFlags, write_string};
use naga::{Expression, Literal};
use warpscope_base::mapped::MappedText;
use warpscope_base::shader::Shader;
use warpscope_base::source::FileId;
use warpscope_wgsl::outline::entry_points;
use wgpu_hal::NagaShader;

#[derive(Debug)]
pub struct Program {
    /// The module's.
    pub label: String,
    /// Empty for SPIR-V and naga's own form. It may also be GLSL.
    text: Arc<str>,
    entry: String,
    /// By name.
    overrides: BTreeMap<String, f64>,
    /// Where naga has read the text.
    read: Option<NagaShader>,
}

/// A program as the simulator's compiler takes it.
pub struct Source {
    pub shader: Shader,
    pub entry: String,
    pub is_regenerated: bool,
}

thread_local! {
    /// What the outline stands for, while this thread makes a pipeline of one.
    static OUTLINED: RefCell<Option<Arc<Program>>> = const { RefCell::new(None) };
}

pub fn shader(text: &str, overrides: BTreeMap<String, f64>) -> Shader {
    Shader::from_mapped(MappedText::of_file(FileId::MAIN, text), overrides)
}

impl Program {
    pub(super) fn new(
        label: String,
        text: Arc<str>,
        entry: String,
        overrides: BTreeMap<String, f64>,
    ) -> Self {
        Self { label, text, entry, overrides, read: None }
    }

    /// A pipeline that `create` makes runs this program, and not the outline that wgpu is given.
    pub(super) fn behind_outline<T>(self, create: impl FnOnce() -> T) -> T {
        OUTLINED.set(Some(Arc::new(self)));
        let created = create();
        OUTLINED.set(None);
        created
    }

    /// wgpu makes a module for each stage of a pipeline, with that one entry point and with its overrides applied.
    pub fn of_stage(label: &str, mut read: NagaShader) -> Arc<Self> {
        if let Some(outlined) = OUTLINED.take() {
            return outlined;
        }
        let text = read.debug_source.take().map(|source| source.source_code).unwrap_or_default();
        Arc::new(Self {
            label: label.into(),
            text: text.into(),
            entry: read.module.entry_points.iter().map(|entry| entry.name.as_str()).collect(),
            overrides: override_values(&read.module),
            read: Some(read),
        })
    }

    /// The application's own text, unless that is not WGSL that we can read. `is_known` spares a second reading.
    pub fn source(&self, is_known: impl Fn(&Shader) -> bool) -> Source {
        let written = shader(&self.text, self.overrides.clone());
        let is_readable = || !self.text.is_empty() && warpscope_wgsl::reflect(&written).is_ok();
        if let Some(read) = &self.read
            && !is_known(&written)
            && !is_readable()
            && let Some(regenerated) = regenerate(read)
        {
            return regenerated;
        }
        Source { shader: written, entry: self.entry.clone(), is_regenerated: false }
    }
}

/// `None` where naga cannot write it, or we cannot read that either.
fn regenerate(read: &NagaShader) -> Option<Source> {
    let text = write_string(&read.module, &read.info, WriterFlags::empty()).ok()?;
    let shader = shader(&text, BTreeMap::new());
    // The writer may rename it.
    let entry = entry_points(&shader).pop()?.name;
    Some(Source { shader, entry, is_regenerated: true })
}

/// naga keeps each override that the entry point uses, with its value as its initializer.
fn override_values(module: &naga::Module) -> BTreeMap<String, f64> {
    let value = |declared: &naga::Override| {
        let mut expression = &module.global_expressions[declared.init?];
        while let Expression::Constant(constant) = expression {
            expression = &module.global_expressions[module.constants[*constant].init];
        }
        match *expression {
            Expression::ZeroValue(_) => Some(0.0),
            Expression::Literal(literal) => number(literal),
            _ => None,
        }
    };
    module.overrides.iter().filter_map(|(_, declared)| declared.name.clone().zip(value(declared))).collect()
}

fn number(literal: Literal) -> Option<f64> {
    Some(match literal {
        Literal::Bool(value) => u8::from(value).into(),
        Literal::I32(value) => value.into(),
        Literal::U32(value) => value.into(),
        Literal::F16(value) => value.into(),
        Literal::F32(value) => value.into(),
        Literal::F64(value) => value,
        Literal::I64(value) => value as f64,
        Literal::U64(value) => value as f64,
        _ => return None,
    })
}

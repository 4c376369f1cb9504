//! Lowers one entry point of a typed module to lane bytecode, with every call inlined.

mod arithmetic;
mod atomic;
mod audit;
mod buffer;
mod builder;
mod builtins;
mod call;
mod collective;
mod entry;
mod expression;
mod flow;
mod limits;
mod memory;
mod pointer;
mod scope;
mod statement;
mod texture;
mod value;
mod wide;

use std::collections::BTreeMap;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::layout::Type;
use warpscope_base::shader::Shader;
use warpscope_simt::code::kernel::KernelIr;
use warpscope_simt::code::op::{Label, Reg};
use warpscope_wgsl_syntax::TextRange;
use warpscope_wgsl_typed::ir::{self, Module, VariableId};

use self::builder::Builder;
pub use self::limits::check_shared_memory;
use self::pointer::Pointer;
use self::scope::Scope;
use self::value::Value;
use crate::checked::{Checked, Pipeline};
use crate::layout::Layouts;
use crate::places::Places;

type Result<T = ()> = std::result::Result<T, Finding>;

/// What an expression stands for.
#[derive(Clone, Debug)]
enum Lowered {
    Value(Value),
    /// Also a reference.
    Pointer(Pointer),
    /// A texture or a sampler, by its index among the kernel's resources.
    Resource(u32),
}

/// One inlined call, or what comes before the entry point's.
#[derive(Default)]
struct Frame<'a> {
    declared: &'a [ir::Local],
    /// What each of those stands for, once its declaration has been passed.
    locals: Vec<Option<Lowered>>,
    /// Where `return` puts its value, if the function has several.
    result_variable: Option<Value>,
    /// The value of its one `return` otherwise.
    result: Option<Value>,
    return_to: Label,
    break_to: Label,
    continue_to: Label,
    scope: Scope,
}

struct Lowerer<'a> {
    module: &'a Module,
    places: Places<'a>,
    layouts: Layouts<'a>,
    code: Builder,
    frame: Frame<'a>,
    globals: BTreeMap<VariableId, Lowered>,
    /// The length of each resource's runtime-sized array.
    lengths: Vec<Reg>,
    subgroup_lane: Reg,
    /// Of blocks and expressions, counted through calls from the entry point.
    depth: usize,
}

pub fn lower(shader: &Shader, checked: &Checked, pipeline: &Pipeline) -> Result<KernelIr> {
    let places = checked.places(shader);
    let mut lowerer = Lowerer {
        module: &checked.module,
        places,
        layouts: Layouts::new(places),
        code: Builder::new(),
        frame: Frame::default(),
        globals: BTreeMap::new(),
        lengths: Vec::new(),
        subgroup_lane: Reg::ZERO,
        depth: 0,
    };
    lowerer.entry(pipeline, checked.slots())?;
    Ok(lowerer.code.ir)
}

impl Lowerer<'_> {
    fn ty(&mut self, ty: &ir::Type) -> Result<Type> {
        self.layouts.of(ty).ok_or_else(|| Finding::internal("a value's type has a layout"))
    }

    /// For valid WGSL that only a GPU runs.
    fn unsimulated(&self, range: TextRange, what: &str) -> Finding {
        Finding::new(Kind::Unsimulated, self.places.span(range), format!("the simulator cannot run {what}"))
            .with_help("run it on a GPU, or write this part another way")
    }
}

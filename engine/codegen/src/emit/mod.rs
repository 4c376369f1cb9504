//! Walks the typed tree of a kernel and of all that it calls, and writes WGSL.
//!
//! A kernel is written twice. The first time only learns its [`Usage`]: what it reaches, writes and updates
//! atomically. The second declares its memory accordingly, for one [`Variant`] of launch. Arrays and references
//! are never values: a method is written once for each set of places that it is called on.

mod assignment;
mod atomic;
mod body;
mod call;
mod drawing;
mod entry;
mod expression;
mod intrinsic;
mod loops;
mod math;
mod memory;
mod output;
mod packed;
mod place;
mod reals;
mod statement;

use std::collections::BTreeMap;
use std::rc::Rc;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::reflection::Slot;
use warpscope_base::shader::{self, Shader, SourceMap};
use warpscope_base::source::Span;
use warpscope_script::ir::{FunctionId, GlobalId, Program};

use self::body::Body;
use self::call::Specialization;
pub use self::math::wgsl_name;
use crate::log::Sites;
use crate::module::{Finished, Module};
use crate::uniform::AgreedConditions;
use crate::{Bound, KernelModule, Memory, Usage, Variant};

/// What all of a program's kernels agree on.
pub struct Context<'a> {
    pub program: &'a Program,
    /// The fields that any kernel writes, in the order of their buffer.
    pub device_fields: &'a [GlobalId],
    pub sites: &'a Sites,
    pub subgroups: bool,
}

struct Emitter<'a, 'm> {
    context: &'a Context<'a>,
    program: &'a Program,
    module: &'m mut Module<'a>,
    kernel: FunctionId,
    variant: &'m Variant,
    /// Grows on the first writing, and is already whole on the second.
    usage: Usage,
    is_learning: bool,
    agreed: AgreedConditions,
    bindings: Vec<(Slot, Bound)>,
    /// The text that names each memory that has been declared.
    variables: BTreeMap<Memory, String>,
    /// The methods written so far, by the shape of their call.
    specializations: BTreeMap<String, Specialization>,
    body: Body,
    call_depth: u32,
    /// The first reason why the kernel cannot run on a GPU.
    refusal: Option<Finding>,
}

impl<'a, 'm> Emitter<'a, 'm> {
    fn new(
        context: &'a Context<'a>,
        module: &'m mut Module<'a>,
        kernel: FunctionId,
        usage: &Usage,
        variant: &'m Variant,
    ) -> Self {
        Self {
            context,
            program: context.program,
            module,
            kernel,
            variant,
            usage: usage.with_aliases(&variant.aliases),
            is_learning: false,
            agreed: AgreedConditions::default(),
            bindings: Vec::new(),
            variables: BTreeMap::new(),
            specializations: BTreeMap::new(),
            body: Body::default(),
            call_depth: 0,
            refusal: None,
        }
    }

    /// Notes why the kernel cannot run on a GPU. The writing goes on with stand-ins, and is thrown away.
    fn refuse(&mut self, span: Span, message: impl Into<String>, help: &str) {
        self.refuse_as(Kind::CompileError, span, message.into(), help);
    }

    fn refuse_as(&mut self, kind: Kind, span: Span, message: String, help: &str) {
        if self.refusal.is_none() {
            let kernel = self.program[self.kernel].span;
            self.refusal = Some(Finding::new(kind, span, message).with_help(help).with_other(kernel));
        }
    }
}

pub fn usage(context: &Context, kernel: FunctionId) -> Result<Usage, Finding> {
    let mut module = Module::new(context.program);
    let variant = Variant::default();
    let mut emitter = Emitter::new(context, &mut module, kernel, &Usage::default(), &variant);
    emitter.is_learning = true;
    emitter.entry();
    match emitter.refusal {
        Some(refusal) => Err(refusal),
        None => Ok(emitter.usage),
    }
}

pub fn kernel_module(
    context: &Context,
    kernel: FunctionId,
    usage: &Usage,
    variant: &Variant,
) -> KernelModule {
    let mut module = Module::new(context.program);
    let mut emitter = Emitter::new(context, &mut module, kernel, usage, variant);
    let entry = emitter.entry();
    let Emitter { bindings, agreed, .. } = emitter;

    let Finished { text, map, parameters, parameter_words } = module.finish();
    let shader = Rc::new(Shader::new(text, shader::Origin::Generated(map), BTreeMap::new()));
    KernelModule { shader, entry, bindings, parameters, parameter_words, has_agreed_word: !agreed.is_empty() }
}

/// Every kernel in one module. A launch compiles the same code, with only the declarations that it reaches.
pub fn whole_module(context: &Context, usages: &BTreeMap<FunctionId, Usage>) -> (String, SourceMap) {
    let mut module = Module::new(context.program);
    let variant = Variant::default();
    for (kernel, usage) in usages {
        Emitter::new(context, &mut module, *kernel, usage, &variant).entry();
    }
    let finished = module.finish();
    (finished.text, finished.map)
}

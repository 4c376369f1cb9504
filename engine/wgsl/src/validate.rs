//! naga's validator, set to what browsers accept.

use std::collections::BTreeMap;

use naga::common::wgsl::TypeContext;
use naga::proc::TypeResolution;
use naga::valid::{Capabilities, ModuleInfo, ValidationError, ValidationFlags, Validator};
use naga::{
    AddressSpace, Binding, Block, BuiltIn, Expression, Function, Module, Statement, TypeInner, WithSpan,
};

use crate::text::dialect::{GLOBAL_INDEX_LOCATION, GROUP_INDEX_LOCATION};

pub fn validate(module: &Module) -> Result<ModuleInfo, Box<WithSpan<ValidationError>>> {
    let capabilities = Capabilities::SUBGROUP
        | Capabilities::SHADER_FLOAT16
        | Capabilities::CUBE_ARRAY_TEXTURES
        | Capabilities::MULTISAMPLED_SHADING
        | Capabilities::LINEAR_INTERPOLATION
        | Capabilities::DUAL_SOURCE_BLENDING
        | Capabilities::CLIP_DISTANCES
        | Capabilities::PRIMITIVE_INDEX
        | Capabilities::TEXTURE_EXTERNAL;
    // Uniformity is checked apart, and browsers lay out uniforms as they do storage.
    let flags =
        ValidationFlags::all() - ValidationFlags::CONTROL_FLOW_UNIFORMITY - ValidationFlags::STRUCT_LAYOUTS;
    let mut module = module.clone();
    stand_in_for_pointers(&mut module);
    stand_in_for_indices(&mut module);
    Validator::new(flags, capabilities).validate(&module)
}

pub fn compute_entries(module: &Module) -> impl Iterator<Item = &naga::EntryPoint> {
    module.entry_points.iter().filter(|entry| entry.stage == naga::ShaderStage::Compute)
}

/// Calls `visit` for each statement of a block, at any depth.
pub fn walk<'a>(block: &'a Block, visit: &mut dyn FnMut(&'a Statement, naga::Span)) {
    for (statement, span) in block.span_iter() {
        visit(statement, *span);
        match statement {
            Statement::Block(inner) => walk(inner, visit),
            Statement::If { accept: first, reject: second, .. }
            | Statement::Loop { body: first, continuing: second, .. } => {
                walk(first, visit);
                walk(second, visit);
            }
            Statement::Switch { cases, .. } => cases.iter().for_each(|case| walk(&case.body, visit)),
            _ => {}
        }
    }
}

fn is_shared_pointer(module: &Module, argument: &naga::FunctionArgument) -> bool {
    let space = module.types[argument.ty].inner.pointer_space();
    space.is_some_and(|space| !matches!(space, AddressSpace::Function | AddressSpace::Private))
}

/// For each function that takes pointers into buffers or workgroup memory, which parameters they are.
pub fn shared_pointer_parameters(module: &Module) -> BTreeMap<String, Vec<bool>> {
    let parameters = |(_, function): (_, &Function)| {
        let shared: Vec<bool> = function.arguments.iter().map(|it| is_shared_pointer(module, it)).collect();
        Some((function.name.clone()?, shared)).filter(|(_, shared)| shared.contains(&true))
    };
    module.functions.iter().filter_map(parameters).collect()
}

/// The place and the cause of the first mistake that naga does not see: a call that gets one of those wrong, or
/// an atomic that is assigned like a plain integer.
pub fn overlooked(module: &Module, info: &ModuleInfo, text: &str) -> Option<(naga::Span, String)> {
    let functions = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    let entries =
        module.entry_points.iter().enumerate().map(|(index, it)| (&it.function, info.get_entry_point(index)));
    let mut found = None;
    for (caller, types) in functions.chain(entries) {
        walk(&caller.body, &mut |statement, span| {
            if let Statement::Store { pointer, .. } = statement
                && types[*pointer].ty.inner_with(&module.types).is_atomic_pointer(&module.types)
                && span.to_range().and_then(|range| text.get(range)).is_some_and(|code| code != "atomicStore")
            {
                found.get_or_insert((
                    span,
                    "an atomic cannot be assigned: write `atomicStore(&target, value)`".into(),
                ));
            }
            let Statement::Call { function, arguments, .. } = statement else { return };
            let callee = &module.functions[*function];
            let fits = |index: usize, wanted| {
                arguments
                    .get(index)
                    .is_some_and(|&it| module.compare_types(&types[it].ty, &TypeResolution::Handle(wanted)))
            };
            let mut parameters = callee.arguments.iter().enumerate();
            if let Some((_, wrong)) =
                parameters.find(|(index, it)| is_shared_pointer(module, it) && !fits(*index, it.ty))
            {
                let [function, name] = [&callee.name, &wrong.name].map(|name| name.as_deref().unwrap_or(""));
                let wanted = module.to_ctx().type_to_string(wrong.ty);
                found.get_or_insert((
                    span,
                    format!("`{function}` needs a `{wanted}` for its parameter `{name}`"),
                ));
            }
        });
    }
    found
}

fn drop_arguments(block: &mut Block, dropped: &[Vec<usize>]) {
    for statement in block.iter_mut() {
        match statement {
            Statement::Call { function, arguments, .. } => {
                let count = arguments.len();
                for &index in dropped[function.index()].iter().rev().filter(|&&index| index < count) {
                    arguments.remove(index);
                }
            }
            Statement::Block(inner) => drop_arguments(inner, dropped),
            Statement::If { accept: first, reject: second, .. }
            | Statement::Loop { body: first, continuing: second, .. } => {
                drop_arguments(first, dropped);
                drop_arguments(second, dropped);
            }
            Statement::Switch { cases, .. } => {
                cases.iter_mut().for_each(|case| drop_arguments(&mut case.body, dropped))
            }
            _ => {}
        }
    }
}

/// Turns each parameter that points into shared memory, which naga refuses, into a new global variable.
/// Every expression keeps its handle and its type.
fn stand_in_for_pointers(module: &mut Module) {
    let mut dropped = Vec::new();
    for (_, function) in module.functions.iter_mut() {
        let (mut stand_ins, mut kept, mut indices) = (Vec::new(), Vec::new(), Vec::new());
        for (index, argument) in std::mem::take(&mut function.arguments).into_iter().enumerate() {
            stand_ins.push(match module.types[argument.ty].inner {
                TypeInner::Pointer { base, space }
                    if !matches!(space, AddressSpace::Function | AddressSpace::Private) =>
                {
                    indices.push(index);
                    let binding = naga::ResourceBinding {
                        group: u32::MAX,
                        binding: module.global_variables.len() as u32,
                    };
                    let variable = naga::GlobalVariable {
                        name: argument.name,
                        space,
                        binding: (space != AddressSpace::WorkGroup).then_some(binding),
                        ty: base,
                        init: None,
                        memory_decorations: naga::MemoryDecorations::empty(),
                    };
                    Expression::GlobalVariable(
                        module.global_variables.append(variable, module.types.get_span(argument.ty)),
                    )
                }
                _ => {
                    kept.push(argument);
                    Expression::FunctionArgument(kept.len() as u32 - 1)
                }
            });
        }
        function.arguments = kept;
        for (_, expression) in function.expressions.iter_mut() {
            if let Expression::FunctionArgument(index) = *expression {
                *expression = stand_ins[index as usize].clone();
            }
        }
        dropped.push(indices);
    }
    let entries = module.entry_points.iter_mut().map(|entry| &mut entry.function);
    for function in module.functions.iter_mut().map(|(_, function)| function).chain(entries) {
        drop_arguments(&mut function.body, &dropped);
    }
}

/// Gives the built-ins that naga lacks the names of others of their type, which the entry point does not take.
fn stand_in_for_indices(module: &mut Module) {
    for Function { arguments, .. } in module.entry_points.iter_mut().map(|entry| &mut entry.function) {
        let others = [
            BuiltIn::NumSubgroups,
            BuiltIn::SubgroupSize,
            BuiltIn::LocalInvocationIndex,
            BuiltIn::SubgroupId,
        ];
        let mut unused: Vec<Binding> = others.into_iter().rev().map(Binding::BuiltIn).collect();
        unused.retain(|binding| arguments.iter().all(|argument| argument.binding.as_ref() != Some(binding)));
        for argument in arguments {
            if let Some(Binding::Location {
                location: GLOBAL_INDEX_LOCATION | GROUP_INDEX_LOCATION, ..
            }) = argument.binding
            {
                argument.binding = unused.pop();
            }
        }
    }
}

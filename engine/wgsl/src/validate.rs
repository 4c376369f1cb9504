//! naga's validator, set to what browsers accept, and helpers that walk its modules.

use naga::common::wgsl::TypeContext;
use naga::proc::TypeResolution;
use naga::valid::{Capabilities, FunctionInfo, ModuleInfo, ValidationError, ValidationFlags, Validator};
use naga::{
    AddressSpace, Binding, Block, BuiltIn, Expression, Function, Handle, Module, Statement, TypeInner,
    WithSpan,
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

/// What a pointer is without its members and indices.
pub fn pointer_base(function: &Function, mut pointer: Handle<Expression>) -> Handle<Expression> {
    while let Expression::Access { base, .. } | Expression::AccessIndex { base, .. } =
        function.expressions[pointer]
    {
        pointer = base;
    }
    pointer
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

/// Whether other threads can see it: a buffer, or workgroup memory.
fn is_shared(space: AddressSpace) -> bool {
    !matches!(space, AddressSpace::Function | AddressSpace::Private)
}

fn is_shared_pointer(module: &Module, parameter: &naga::FunctionArgument) -> bool {
    module.types[parameter.ty].inner.pointer_space().is_some_and(is_shared)
}

/// The place and the cause of the first mistake that naga does not see: a wrong argument for a shared pointer, or
/// an atomic that is assigned like a plain integer.
pub fn overlooked(module: &Module, info: &ModuleInfo, text: &str) -> Option<(naga::Span, String)> {
    let functions = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    let entries = module
        .entry_points
        .iter()
        .enumerate()
        .map(|(index, entry)| (&entry.function, info.get_entry_point(index)));
    let mut first = None;
    for (function, types) in functions.chain(entries) {
        walk(&function.body, &mut |statement, span| {
            let mistake = match statement {
                Statement::Store { pointer, .. } => assigned_atomic(module, &types[*pointer].ty, text, span),
                Statement::Call { function, arguments, .. } => {
                    wrong_shared_pointer(module, &module.functions[*function], arguments, types)
                }
                _ => None,
            };
            if let Some(cause) = mistake {
                first.get_or_insert((span, cause));
            }
        });
    }
    first
}

/// naga makes the same `Store` of an assignment as of `atomicStore`, so only the text tells them apart.
fn assigned_atomic(
    module: &Module,
    target: &TypeResolution,
    text: &str,
    store: naga::Span,
) -> Option<String> {
    let is_atomic = target.inner_with(&module.types).is_atomic_pointer(&module.types);
    if is_atomic && text.get(store.to_range()?)? != "atomicStore" {
        return Some("an atomic cannot be assigned: write `atomicStore(&target, value)`".into());
    }
    None
}

/// The validator never sees these arguments: see [`stand_in_for_pointers`].
fn wrong_shared_pointer(
    module: &Module,
    callee: &Function,
    arguments: &[Handle<Expression>],
    types: &FunctionInfo,
) -> Option<String> {
    for (index, parameter) in callee.arguments.iter().enumerate() {
        let fits = |&argument: &Handle<Expression>| {
            module.compare_types(&types[argument].ty, &TypeResolution::Handle(parameter.ty))
        };
        if is_shared_pointer(module, parameter) && !arguments.get(index).is_some_and(fits) {
            let function = callee.name.as_deref().unwrap_or("");
            let name = parameter.name.as_deref().unwrap_or("");
            let wanted = module.to_ctx().type_to_string(parameter.ty);
            return Some(format!("`{function}` needs a `{wanted}` for its parameter `{name}`"));
        }
    }
    None
}

/// `dropped` holds, for each function, the indices of the parameters that it has lost.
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
        // For each parameter, the expression that now stands for it.
        let mut stand_ins = Vec::new();
        let mut indices = Vec::new();
        for (index, parameter) in std::mem::take(&mut function.arguments).into_iter().enumerate() {
            if let TypeInner::Pointer { base, space } = module.types[parameter.ty].inner
                && is_shared(space)
            {
                // No shader uses this group, so the binding is free.
                let binding =
                    naga::ResourceBinding { group: u32::MAX, binding: module.global_variables.len() as u32 };
                let variable = naga::GlobalVariable {
                    name: parameter.name,
                    space,
                    binding: (space != AddressSpace::WorkGroup).then_some(binding),
                    ty: base,
                    init: None,
                    memory_decorations: naga::MemoryDecorations::empty(),
                };
                let global = module.global_variables.append(variable, module.types.get_span(parameter.ty));
                stand_ins.push(Expression::GlobalVariable(global));
                indices.push(index);
            } else {
                stand_ins.push(Expression::FunctionArgument(function.arguments.len() as u32));
                function.arguments.push(parameter);
            }
        }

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

//! naga's validator, set to what browsers accept.

use naga::valid::{Capabilities, ModuleInfo, ValidationError, ValidationFlags, Validator};
use naga::{AddressSpace, Binding, Block, BuiltIn, Expression, Function, Module, Statement, TypeInner, WithSpan};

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
    let flags = ValidationFlags::all() - ValidationFlags::CONTROL_FLOW_UNIFORMITY - ValidationFlags::STRUCT_LAYOUTS;
    let mut module = module.clone();
    stand_in_for_pointers(&mut module);
    stand_in_for_indices(&mut module);
    Validator::new(flags, capabilities).validate(&module)
}

/// Calls `visit` for each statement of a block, at any depth.
pub fn walk<'a>(block: &'a Block, visit: &mut dyn FnMut(&'a Statement)) {
    for statement in block {
        visit(statement);
        match statement {
            Statement::Block(inner) => walk(inner, visit),
            Statement::If { accept: first, reject: second, .. } | Statement::Loop { body: first, continuing: second, .. } => {
                walk(first, visit);
                walk(second, visit);
            }
            Statement::Switch { cases, .. } => cases.iter().for_each(|case| walk(&case.body, visit)),
            _ => {}
        }
    }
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
            Statement::If { accept: first, reject: second, .. } | Statement::Loop { body: first, continuing: second, .. } => {
                drop_arguments(first, dropped);
                drop_arguments(second, dropped);
            }
            Statement::Switch { cases, .. } => cases.iter_mut().for_each(|case| drop_arguments(&mut case.body, dropped)),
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
                TypeInner::Pointer { base, space } if !matches!(space, AddressSpace::Function | AddressSpace::Private) => {
                    indices.push(index);
                    let binding = naga::ResourceBinding { group: u32::MAX, binding: module.global_variables.len() as u32 };
                    let variable = naga::GlobalVariable {
                        name: argument.name,
                        space,
                        binding: (space != AddressSpace::WorkGroup).then_some(binding),
                        ty: base,
                        init: None,
                        memory_decorations: naga::MemoryDecorations::empty(),
                    };
                    Expression::GlobalVariable(module.global_variables.append(variable, module.types.get_span(argument.ty)))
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
        let others = [BuiltIn::NumSubgroups, BuiltIn::SubgroupSize, BuiltIn::LocalInvocationIndex, BuiltIn::SubgroupId];
        let mut unused: Vec<Binding> = others.into_iter().rev().map(Binding::BuiltIn).collect();
        unused.retain(|binding| arguments.iter().all(|argument| argument.binding.as_ref() != Some(binding)));
        for argument in arguments {
            if let Some(Binding::Location { location: GLOBAL_INDEX_LOCATION | GROUP_INDEX_LOCATION, .. }) = argument.binding {
                argument.binding = unused.pop();
            }
        }
    }
}

//! What a module asks of whoever launches it.

use std::collections::BTreeSet;

use naga::{AddressSpace, Expression, GlobalVariable, Handle, ImageClass, ImageDimension, Module, Statement};
use naga::{StorageAccess, TypeInner};
use warpscope_base::finding::Finding;
use warpscope_base::layout::{Scalar, Type};
use warpscope_base::reflection::{Entry, Override, Reflection, ResourceVariable, Slot, SlotKind};
use warpscope_base::shader::Shader;
use warpscope_base::texture::{Dimension, Format};

use crate::lower::{Lowerer, Missing};
use crate::message::{UNREADABLE, unreadable};
use crate::parse::{Parsed, parse, parse_skeleton};
use crate::text::tokens::tokens;
use crate::validate::walk;

/// Checks a shader and says what it asks of a launch. Overrides may still be missing.
///
/// It succeeds where it can for a shader that is [`UNREADABLE`], so that a browser can still run it.
pub fn reflect(shader: &Shader) -> Result<Reflection, Vec<Finding>> {
    let findings = match parse(shader) {
        Ok(parsed) => return Ok(describe(shader, &parsed)?),
        Err(findings) if findings.iter().all(|it| it.message.starts_with(UNREADABLE)) => findings,
        Err(findings) => return Err(findings),
    };
    let mut it = parse_skeleton(shader).and_then(|parsed| describe(shader, &parsed)).or(Err(findings))?;
    for entry in &mut it.entries {
        entry.writes =
            entry.uses.iter().copied().filter(|&index| it.resources[index].slot.kind.is_writable()).collect();
    }
    Ok(it)
}

fn describe(shader: &Shader, parsed: &Parsed) -> Result<Reflection, Finding> {
    let Parsed { module, outline, .. } = parsed;
    let mut lowerer = Lowerer::new(shader, module, &parsed.text, outline, Missing::IsOne);
    let span = |name: &str| outline.items.get(name).and_then(|item| shader.source_span(item.name.clone()));
    let computes = module.entry_points.iter().filter(|entry| entry.stage == naga::ShaderStage::Compute);
    let entries: Vec<_> = computes.map(|entry| (entry, Reach::of(module, &entry.function))).collect();
    let (mut it, mut handles) = (Reflection::default(), Vec::new());
    for (handle, variable) in module.global_variables.iter().filter(|(_, it)| it.binding.is_some()) {
        let name = variable.name.clone().unwrap_or_default();
        match slot(module, variable) {
            Ok(slot) => {
                let ty =
                    (variable.space != AddressSpace::Handle).then(|| lowerer.ty(variable.ty)).transpose()?;
                it.resources.push(ResourceVariable { span: span(&name).unwrap_or_default(), name, slot, ty });
                handles.push(handle);
            }
            Err(what) if entries.iter().any(|(_, reach)| reach.used.contains(&handle)) => {
                return Err(unreadable(span(&name), &what));
            }
            Err(_) => {}
        }
    }
    for (entry, reach) in &entries {
        let mut shared_bytes = 0u32;
        for variable in reach.used.iter().map(|&handle| &module.global_variables[handle]) {
            if variable.space == AddressSpace::WorkGroup {
                let bytes = lowerer.ty(variable.ty)?.size().checked_next_multiple_of(16);
                shared_bytes = shared_bytes.saturating_add(bytes.unwrap_or(u32::MAX));
            }
        }
        let indices =
            |set: &BTreeSet<_>| (0..handles.len()).filter(|&index| set.contains(&handles[index])).collect();
        it.entries.push(Entry {
            name: entry.name.clone(),
            span: span(&entry.name).unwrap_or_default(),
            group_size: lowerer.group_size(entry)?,
            shared_bytes,
            uses: indices(&reach.used),
            writes: indices(&reach.written),
        });
    }
    for (_, declared) in module.overrides.iter() {
        let Some(name) = declared.name.clone() else { continue };
        let scalar = lowerer.ty(declared.ty)?.as_scalar().unwrap_or(Scalar::U32);
        let is_constant = |init: &Handle<Expression>| {
            matches!(
                module.global_expressions[*init],
                Expression::Literal(_) | Expression::Constant(_) | Expression::ZeroValue(_)
            )
        };
        let default = declared.init.filter(is_constant).map(|init| lowerer.number(init)).transpose()?;
        let (span, has_default) = (span(&name).unwrap_or_default(), declared.init.is_some());
        it.overrides.push(Override { name, span, id: declared.id, scalar, has_default, default });
    }
    for (handle, ty) in module.types.iter() {
        if ty
            .name
            .as_ref()
            .is_some_and(|name| outline.items.get(name).is_some_and(|item| item.keyword == "struct"))
        {
            it.structs.extend(lowerer.ty(handle).ok().filter(|ty| matches!(ty, Type::Struct(_))));
        }
    }
    let tokens = tokens(&shader.text);
    let enables =
        tokens.split(|token| token.text == ";").filter(|it| it.first().is_some_and(|it| it.text == "enable"));
    let enabled: Vec<&str> = enables.flatten().map(|token| token.text).collect();
    it.uses_f16 = enabled.contains(&"f16");
    it.uses_subgroups =
        enabled.contains(&"subgroups") || entries.iter().any(|(_, reach)| reach.uses_subgroups);
    Ok(it)
}

/// The global variables that a function and its callees name, and those of them that they may write.
#[derive(Default)]
pub struct Reach {
    pub used: BTreeSet<Handle<GlobalVariable>>,
    pub written: BTreeSet<Handle<GlobalVariable>>,
    pub uses_subgroups: bool,
}

impl Reach {
    pub fn of(module: &Module, entry: &naga::Function) -> Self {
        let (mut it, mut seen, mut pending) = (Self::default(), BTreeSet::new(), vec![entry]);
        while let Some(function) = pending.pop() {
            for (_, expression) in function.expressions.iter() {
                match expression {
                    Expression::GlobalVariable(handle) => drop(it.used.insert(*handle)),
                    Expression::SubgroupBallotResult | Expression::SubgroupOperationResult { .. } => {
                        it.uses_subgroups = true
                    }
                    _ => {}
                }
            }
            walk(&function.body, &mut |statement, _| {
                let targets = match statement {
                    Statement::Store { pointer, .. } | Statement::Atomic { pointer, .. } => {
                        std::slice::from_ref(pointer)
                    }
                    Statement::ImageStore { image, .. } => std::slice::from_ref(image),
                    Statement::Call { function, arguments, .. } => {
                        pending.extend(seen.insert(*function).then(|| &module.functions[*function]));
                        arguments
                    }
                    _ => &[],
                };
                let is_writable = |handle: &_| {
                    slot(module, &module.global_variables[*handle]).is_ok_and(|it| it.kind.is_writable())
                };
                it.written
                    .extend(targets.iter().filter_map(|&target| root(function, target)).filter(is_writable));
            });
        }
        it
    }
}

fn root(function: &naga::Function, mut pointer: Handle<Expression>) -> Option<Handle<GlobalVariable>> {
    loop {
        match function.expressions[pointer] {
            Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => pointer = base,
            Expression::GlobalVariable(handle) => return Some(handle),
            _ => return None,
        }
    }
}

/// Or else what the variable is, which Warpscope cannot bind.
pub fn slot(module: &Module, variable: &GlobalVariable) -> Result<Slot, String> {
    let naga::ResourceBinding { group, binding } =
        variable.binding.ok_or("a variable of this address space")?;
    let kind = match (variable.space, &module.types[variable.ty].inner) {
        (AddressSpace::Uniform, _) => SlotKind::Uniform,
        (AddressSpace::Storage { access }, _) => {
            SlotKind::Storage { writable: access.contains(StorageAccess::STORE) }
        }
        (_, &TypeInner::Sampler { comparison }) => SlotKind::Sampler { comparison },
        (_, &TypeInner::Image { dim, arrayed, class }) => {
            let dimension = match (dim, arrayed) {
                (ImageDimension::D1, _) => Dimension::D1,
                (ImageDimension::D2, false) => Dimension::D2,
                (ImageDimension::D2, true) => Dimension::D2Array,
                (ImageDimension::D3, _) => Dimension::D3,
                (ImageDimension::Cube, false) => Dimension::Cube,
                (ImageDimension::Cube, true) => Dimension::CubeArray,
            };
            match class {
                ImageClass::Sampled { kind, multi: false } => {
                    let scalar = crate::lower::scalar(naga::Scalar { kind, width: 4 });
                    SlotKind::Texture { dimension, scalar, depth: false }
                }
                ImageClass::Depth { multi: false } => {
                    SlotKind::Texture { dimension, scalar: Scalar::F32, depth: true }
                }
                ImageClass::Storage { format, access } => {
                    let name = format!("{format:?}").to_lowercase();
                    let format = Format::named(&name).ok_or(format!("the texture format `{name}`"))?;
                    let (readable, writable) =
                        (access.contains(StorageAccess::LOAD), access.contains(StorageAccess::STORE));
                    SlotKind::StorageTexture { dimension, format, readable, writable }
                }
                _ => return Err("a multisampled or external texture".into()),
            }
        }
        _ => return Err("a resource of this type".into()),
    };
    Ok(Slot { group, binding, kind })
}

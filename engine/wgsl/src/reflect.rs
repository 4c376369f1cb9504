//! What a module asks of whoever launches it.

use std::collections::BTreeSet;

use naga::{AddressSpace, Expression, GlobalVariable, Handle, ImageClass, ImageDimension, Module, Statement};
use naga::{StorageAccess, TypeInner};
use warpscope_base::finding::Finding;
use warpscope_base::invariant::OrBroken;
use warpscope_base::layout::{Scalar, Type};
use warpscope_base::reflection::{Entry, Override, Reflection, ResourceVariable, Slot, SlotKind};
use warpscope_base::shader::Shader;
use warpscope_base::source::Span;
use warpscope_base::texture::{Dimension, Format};

use crate::lower::{Lowerer, Missing};
use crate::message::{is_unreadable, unreadable};
use crate::parse::{Parsed, parse, parse_skeleton};
use crate::text::tokens::{Token, tokens};
use crate::validate::{compute_entries, pointer_base, walk};

/// Checks a shader and says what it asks of a launch. Overrides may still be missing.
///
/// It succeeds where it can for a shader that is [unreadable](is_unreadable), so that a browser can still run it.
pub fn reflect(shader: &Shader) -> Result<Reflection, Vec<Finding>> {
    let findings = match parse(shader) {
        Ok(parsed) => return Ok(describe(shader, &parsed)?),
        Err(findings) if findings.iter().all(is_unreadable) => findings,
        Err(findings) => return Err(findings),
    };

    // The skeleton has no bodies, so whatever an entry point could write counts as written.
    let mut reflection =
        parse_skeleton(shader).and_then(|parsed| describe(shader, &parsed)).or(Err(findings))?;
    for entry in &mut reflection.entries {
        let is_writable = |&index: &usize| reflection.resources[index].slot.kind.is_writable();
        entry.writes = entry.uses.iter().copied().filter(is_writable).collect();
    }
    Ok(reflection)
}

fn describe(shader: &Shader, parsed: &Parsed) -> Result<Reflection, Finding> {
    let module = &parsed.module;
    let lowerer = Lowerer::new(shader, module, &parsed.text, &parsed.outline, Missing::IsOne);
    let mut describer = Describer { shader, parsed, lowerer };
    let entries: Vec<_> =
        compute_entries(module).map(|entry| (entry, Reach::of(module, &entry.function))).collect();

    let mut reflection = Reflection::default();
    // Of each of the reflection's resources.
    let mut handles = Vec::new();
    for (handle, variable) in
        module.global_variables.iter().filter(|(_, variable)| variable.binding.is_some())
    {
        let is_used = entries.iter().any(|(_, reach)| reach.used.contains(&handle));
        if let Some(resource) = describer.resource(variable, is_used)? {
            reflection.resources.push(resource);
            handles.push(handle);
        }
    }
    for (entry, reach) in &entries {
        reflection.entries.push(describer.entry(entry, reach, &handles)?);
    }
    for (_, declared) in module.overrides.iter() {
        reflection.overrides.extend(describer.named_override(declared)?);
    }
    reflection.structs = describer.structs();

    let enabled = enabled_extensions(&shader.text);
    reflection.uses_f16 = enabled.contains(&"f16");
    reflection.uses_subgroups =
        enabled.contains(&"subgroups") || entries.iter().any(|(_, reach)| reach.uses_subgroups);
    Ok(reflection)
}

struct Describer<'a> {
    shader: &'a Shader,
    parsed: &'a Parsed,
    /// For types and constants, which may rest on overrides.
    lowerer: Lowerer<'a>,
}

impl Describer<'_> {
    /// `None` for a name that generated code made up.
    fn span(&self, name: &str) -> Option<Span> {
        self.shader.source_span(self.parsed.outline.items.get(name)?.name.clone())
    }

    /// One that Warpscope cannot bind is left out, unless a compute entry point uses it.
    fn resource(
        &mut self,
        variable: &GlobalVariable,
        is_used: bool,
    ) -> Result<Option<ResourceVariable>, Finding> {
        let name = variable.name.clone().unwrap_or_default();
        let slot = match slot(&self.parsed.module, variable) {
            Ok(slot) => slot,
            Err(what) if is_used => return Err(unreadable(self.span(&name), &what)),
            Err(_) => return Ok(None),
        };
        let ty = match variable.space {
            AddressSpace::Handle => None,
            _ => Some(self.lowerer.ty(variable.ty)?),
        };
        Ok(Some(ResourceVariable {
            span: self.span(&name).unwrap_or_default(),
            name,
            slot,
            ty,
            is_immediate: false,
        }))
    }

    fn entry(
        &mut self,
        entry: &naga::EntryPoint,
        reach: &Reach,
        resources: &[Handle<GlobalVariable>],
    ) -> Result<Entry, Finding> {
        // WebGPU counts each workgroup variable as a multiple of 16 bytes.
        let mut shared_bytes = 0u32;
        for &handle in &reach.used {
            let variable = &self.parsed.module.global_variables[handle];
            if variable.space == AddressSpace::WorkGroup {
                let bytes = self.lowerer.ty(variable.ty)?.size().checked_next_multiple_of(16);
                shared_bytes = shared_bytes.saturating_add(bytes.unwrap_or(u32::MAX));
            }
        }

        let indices = |set: &BTreeSet<_>| {
            (0..resources.len()).filter(|&index| set.contains(&resources[index])).collect()
        };
        Ok(Entry {
            name: entry.name.clone(),
            span: self.span(&entry.name).unwrap_or_default(),
            group_size: self.lowerer.group_size(entry)?,
            shared_bytes,
            uses: indices(&reach.used),
            writes: indices(&reach.written),
            subgroup_size: None,
        })
    }

    /// naga makes overrides without a name for expressions such as an array's length.
    fn named_override(&mut self, declared: &naga::Override) -> Result<Option<Override>, Finding> {
        let Some(name) = declared.name.clone() else { return Ok(None) };
        let scalar = self
            .lowerer
            .ty(declared.ty)?
            .as_scalar()
            .or_broken_with("an override is a scalar", || Scalar::U32);
        // A default that rests on other overrides has no value of its own.
        let is_constant = |init: Handle<Expression>| {
            matches!(
                self.parsed.module.global_expressions[init],
                Expression::Literal(_) | Expression::Constant(_) | Expression::ZeroValue(_)
            )
        };
        let default = match declared.init {
            Some(init) if is_constant(init) => Some(self.lowerer.number(init)?),
            _ => None,
        };
        let span = self.span(&name).unwrap_or_default();
        Ok(Some(Override {
            name,
            span,
            id: declared.id,
            scalar,
            has_default: declared.init.is_some(),
            default,
        }))
    }

    /// Those that the text declares, and that the simulator can lay out.
    fn structs(&mut self) -> Vec<Type> {
        let mut structs = Vec::new();
        for (handle, ty) in self.parsed.module.types.iter() {
            let item = ty.name.as_ref().and_then(|name| self.parsed.outline.items.get(name));
            if item.is_some_and(|item| item.keyword == "struct")
                && let Ok(ty @ Type::Struct(_)) = self.lowerer.ty(handle)
            {
                structs.push(ty);
            }
        }
        structs
    }
}

/// The tokens of the `enable` directives. They come from the text, since some are hidden from naga.
fn enabled_extensions(text: &str) -> Vec<&str> {
    let tokens = tokens(text);
    let is_enable = |directive: &&[Token]| directive.first().is_some_and(|first| first.text == "enable");
    tokens.split(|token| token.text == ";").filter(is_enable).flatten().map(|token| token.text).collect()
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
        let mut reach = Self::default();
        let mut seen = BTreeSet::new();
        let mut pending = vec![entry];
        while let Some(function) = pending.pop() {
            for (_, expression) in function.expressions.iter() {
                match expression {
                    Expression::GlobalVariable(handle) => {
                        reach.used.insert(*handle);
                    }
                    Expression::SubgroupBallotResult | Expression::SubgroupOperationResult { .. } => {
                        reach.uses_subgroups = true;
                    }
                    _ => {}
                }
            }

            walk(&function.body, &mut |statement, _| match statement {
                Statement::Store { pointer: target, .. }
                | Statement::Atomic { pointer: target, .. }
                | Statement::ImageStore { image: target, .. } => reach.note_write(module, function, *target),
                Statement::Call { function: callee, arguments, .. } => {
                    if seen.insert(*callee) {
                        pending.push(&module.functions[*callee]);
                    }
                    // A callee is taken to write whatever it is given.
                    for &argument in arguments {
                        reach.note_write(module, function, argument);
                    }
                }
                _ => {}
            });
        }
        reach
    }

    fn note_write(&mut self, module: &Module, function: &naga::Function, target: Handle<Expression>) {
        if let Expression::GlobalVariable(handle) = function.expressions[pointer_base(function, target)]
            && slot(module, &module.global_variables[handle]).is_ok_and(|slot| slot.kind.is_writable())
        {
            self.written.insert(handle);
        }
    }
}

/// Where and how a variable is bound. The error says what it is, if Warpscope cannot bind that.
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
                    let readable = access.contains(StorageAccess::LOAD);
                    let writable = access.contains(StorageAccess::STORE);
                    SlotKind::StorageTexture { dimension, format, readable, writable, atomic: false }
                }
                _ => return Err("a multisampled or external texture".into()),
            }
        }
        _ => return Err("a resource of this type".into()),
    };
    Ok(Slot { group, binding, kind })
}

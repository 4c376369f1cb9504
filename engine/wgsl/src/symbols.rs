//! A shader's constants, overrides and functions, as the debugger asks for them.

use std::collections::BTreeMap;
use std::rc::Rc;

use warpscope_base::layout::{Scalar, Type};
use warpscope_base::shader::Shader;
use warpscope_base::source::Span;
use warpscope_base::symbols::Symbols;
use warpscope_base::value::{SHOWN_ELEMENTS, Value};
use warpscope_wgsl_typed::ir::{self, Constant, Number};

use crate::checked::valid;
use crate::layout::{Layouts, bits};

/// Of a constant that is shown. A zero value can be far larger than its text.
const MOST_SHOWN_BYTES: u32 = 256 << 10;

pub struct ShaderSymbols {
    /// By the name that the user wrote.
    constants: BTreeMap<String, Vec<Declared>>,
    functions: Vec<Span>,
}

/// A `const` or an `override`.
struct Declared {
    name: Span,
    /// `None` at module scope.
    scope: Option<Span>,
    ty: Type,
    value: Constant,
    is_abstract_integer: bool,
}

impl ShaderSymbols {
    /// `None` for a shader with errors.
    pub fn new(shader: Rc<Shader>) -> Option<Self> {
        let checked = valid(&shader).ok()?;
        let module = &checked.module;
        let places = checked.places(&shader);
        let mut layouts = Layouts::new(places);

        let overrides = module.overrides.iter().filter(|declared| !declared.is_missing).map(as_constant);
        let mut constants: BTreeMap<String, Vec<Declared>> = BTreeMap::new();
        for constant in module.constants.iter().cloned().chain(overrides) {
            let Some(name) = places.span(constant.name.range) else { continue };
            let Some(ty) = layouts.of(&constant.ty).filter(|ty| ty.size() <= MOST_SHOWN_BYTES) else {
                continue;
            };
            let is_abstract_integer =
                constant.ty.holds(&|part| part.scalar() == Some(ir::Scalar::AbstractInt));
            let scope = constant.scope.map(|scope| places.span(scope).unwrap_or(name));
            let declared = Declared { name, scope, ty, value: constant.value, is_abstract_integer };
            constants.entry(places.written_name(&constant.name.text).into()).or_default().push(declared);
        }
        let functions = module.functions.iter().filter_map(|function| places.span(function.extent)).collect();
        Some(Self { constants, functions })
    }
}

impl Symbols for ShaderSymbols {
    fn constant(&self, name: &str, at: Option<Span>) -> Option<Value> {
        let is_in_scope = |declared: &&Declared| {
            declared.scope.is_none_or(|scope| at.is_some_and(|at| holds_start(scope, at)))
        };
        // The innermost scope starts last. Where two files declare the name, the one at hand means its own.
        let nearness = |declared: &&Declared| {
            (declared.scope.map(|scope| scope.start), at.is_some_and(|at| at.file == declared.name.file))
        };
        let declared = self.constants.get(name)?.iter().filter(is_in_scope).max_by_key(nearness)?;
        Some(declared.shown(&declared.value, &declared.ty))
    }

    fn function_around(&self, at: Span) -> Option<Span> {
        self.functions.iter().copied().find(|&function| holds_start(function, at))
    }
}

fn holds_start(outer: Span, inner: Span) -> bool {
    outer.file == inner.file && outer.range().contains(&(inner.start as usize))
}

fn as_constant(declared: &ir::Override) -> ir::NamedConstant {
    let ty = ir::Type::Scalar(declared.scalar);
    ir::NamedConstant {
        name: declared.name.clone(),
        ty,
        value: Constant::Number(declared.value),
        scope: None,
    }
}

impl Declared {
    /// `part` is its value, or a part of that.
    fn shown(&self, part: &Constant, ty: &Type) -> Value {
        match (part, ty.as_scalar()) {
            (&Constant::Number(Number::Integer(integer)), _) if self.is_abstract_integer => {
                let holds = |scalar: &Scalar| scalar.integer(scalar.wrap(integer)) == Some(integer);
                let narrowest = [Scalar::I32, Scalar::U32].into_iter().find(holds).unwrap_or(Scalar::I64);
                Value::Scalar(narrowest, narrowest.wrap(integer))
            }
            (&Constant::Number(number), Some(scalar)) => Value::Scalar(scalar, bits(scalar, number)),
            (Constant::Composite(parts), _) => {
                let parts = (0..SHOWN_ELEMENTS).zip(parts.iter().zip(ty.parts()));
                let show =
                    |(index, (part, (_, part_type)))| (ty.part_name(index), self.shown(part, &part_type));
                Value::Composite { parts: parts.map(show).collect(), total: ty.part_count(), home: None }
            }
            _ => Value::read(ty, &[], 0),
        }
    }
}

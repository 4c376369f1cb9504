//! Types the value constructors, such as `f32(x)`, `vec4(v, 1)`, `array(1, 2)` and a struct's.

use std::rc::Rc;

use warpscope_base::words::{bytes, count};
use warpscope_wgsl_syntax::{Diagnostic, TextRange, Verdict};

use super::conversions::{best_scalar, shared_scalar, with_scalar};
use super::wording::{described, mixed_scalars};
use super::{Constructor, Operations, Result, component_count, constant, latest_phase};
use crate::ir::{Constant, Expression, ExpressionKind, Length, Scalar, Type};

/// As in browsers. All that walks a type recurses so deep.
const MOST_TYPE_DEPTH: u32 = 255;

/// A constant that holds two of the one before doubles at each level, and a GPU's text spells all of it out.
const MOST_CONSTRUCTED_BYTES: u32 = 16 << 20;

/// For an array or a struct that is being made, of which `part` is an element or a member.
pub(crate) fn check_depth(part: &Type, range: TextRange) -> Result<()> {
    if part.depth() < MOST_TYPE_DEPTH {
        return Ok(());
    }
    Err(Diagnostic::new(Verdict::Limit, range, format!("types are nested more than {MOST_TYPE_DEPTH} deep")))
}

impl Operations {
    pub fn construct(
        &mut self,
        constructor: Constructor,
        arguments: Vec<Expression>,
        range: TextRange,
    ) -> Result {
        let ty = match constructor {
            Constructor::Typed(ty) => ty,
            Constructor::Vector { size } => {
                Type::Vector { scalar: inferred_scalar(&format!("vec{size}"), &arguments, range)?, size }
            }
            Constructor::Matrix { columns, rows } => inferred_matrix(columns, rows, &arguments, range)?,
            Constructor::Array => inferred_array(&arguments, range)?,
        };
        if !ty.is_constructible() {
            return Err(Diagnostic::error(range, format!("a value of `{ty}` cannot be constructed"))
                .with_help(
                    "only numbers, vectors, matrices, and fixed-size arrays and structs of them can",
                ));
        }
        if arguments.is_empty() {
            return Ok(constant(Constant::zero(&ty), ty, range));
        }
        if ty.size() > MOST_CONSTRUCTED_BYTES {
            let message = format!("a constructor builds at most {}", bytes(MOST_CONSTRUCTED_BYTES.into()));
            return Err(
                Diagnostic::new(Verdict::Limit, range, message).with_help("keep the data in a buffer")
            );
        }
        let phase = latest_phase(&arguments);
        let kind = match <[Expression; 1]>::try_from(arguments) {
            Ok([only]) if ty.scalar().is_some() && only.ty == ty => return Ok(Expression { range, ..only }),
            Ok([only]) => self.of_one_argument(&ty, only, range)?,
            Err(arguments) => self.composed(&ty, arguments, range)?,
        };
        self.fold(Expression { kind, ty, phase, range })
    }

    fn of_one_argument(&mut self, ty: &Type, only: Expression, range: TextRange) -> Result<ExpressionKind> {
        let is_same_shape = only.ty.scalar().is_some()
            && ty.scalar().is_some_and(|scalar| with_scalar(&only.ty, scalar) == *ty);
        match (ty, &only.ty) {
            _ if is_same_shape => Ok(ExpressionKind::Convert(Box::new(only))),
            (&Type::Vector { scalar, .. }, Type::Scalar(_)) => {
                let component = self.convert_for(only, &Type::Scalar(scalar), || component_of(ty))?;
                Ok(ExpressionKind::Splat(Box::new(component)))
            }
            _ => self.composed(ty, vec![only], range),
        }
    }

    fn composed(
        &mut self,
        ty: &Type,
        arguments: Vec<Expression>,
        range: TextRange,
    ) -> Result<ExpressionKind> {
        let part_types = match *ty {
            Type::Scalar(_) => return Err(not_one_scalar(ty, &arguments, range)),
            Type::Vector { scalar, size } => vector_parts(scalar, size, &arguments, range)?,
            Type::Matrix { scalar, columns, rows } => matrix_parts(scalar, columns, rows, &arguments, range)?,
            _ => listed_parts(ty, arguments.len(), range)?,
        };
        let mut parts = Vec::with_capacity(arguments.len());
        for (index, (argument, part_type)) in arguments.into_iter().zip(part_types).enumerate() {
            parts.push(self.convert_for(argument, &part_type, || match ty {
                Type::Struct(structure) => {
                    format!("the member `{}` of `{ty}`", structure.members[index].name.text)
                }
                Type::Array { .. } => format!("an element of {}", described(ty)),
                _ => component_of(ty),
            })?);
        }
        Ok(ExpressionKind::Compose(parts))
    }
}

fn component_of(ty: &Type) -> String {
    format!("this part of {}", described(ty))
}

fn not_one_scalar(ty: &Type, arguments: &[Expression], range: TextRange) -> Diagnostic {
    let [only] = arguments else {
        return Diagnostic::error(range, format!("`{ty}` takes one value, but is given {}", arguments.len()));
    };
    let diagnostic =
        Diagnostic::error(only.range, format!("`{ty}` converts a scalar, not {}", described(&only.ty)));
    match only.ty {
        Type::Vector { size, .. } => {
            diagnostic.with_help(format!("take one component, or convert each: `vec{size}<{ty}>(...)`"))
        }
        Type::Pointer(_) => diagnostic.with_help("read what it points to: `*p`"),
        _ => diagnostic,
    }
}

fn vector_parts(scalar: Scalar, size: u32, arguments: &[Expression], range: TextRange) -> Result<Vec<Type>> {
    let sizes = arguments.iter().map(|argument| {
        component_count(&argument.ty).ok_or_else(|| {
            let message =
                format!("a vector is made of scalars and vectors, not of {}", described(&argument.ty));
            Diagnostic::error(argument.range, message)
        })
    });
    let sizes = sizes.collect::<Result<Vec<u32>>>()?;
    let given: u32 = sizes.iter().sum();
    if given != size {
        return Err(Diagnostic::error(
            range,
            format!("`vec{size}` needs {size} components, but is given {given}"),
        ));
    }
    Ok(sizes.into_iter().map(|size| Type::vector(scalar, size)).collect())
}

fn matrix_parts(
    scalar: Scalar,
    columns: u32,
    rows: u32,
    arguments: &[Expression],
    range: TextRange,
) -> Result<Vec<Type>> {
    let given = arguments.len();
    if given == columns as usize {
        return Ok(vec![Type::Vector { scalar, size: rows }; given]);
    }
    if given == (columns * rows) as usize {
        return Ok(vec![Type::Scalar(scalar); given]);
    }
    let given = match arguments {
        [only] => described(&only.ty),
        _ => count(given as u64, "value"),
    };
    let numbers = columns * rows;
    let message =
        format!("`mat{columns}x{rows}` needs {columns} columns or {numbers} numbers, but is given {given}");
    Err(Diagnostic::error(range, message))
}

/// Of an array or a struct.
fn listed_parts(ty: &Type, given: usize, range: TextRange) -> Result<Vec<Type>> {
    if ty.part_count() != Some(given as u32) {
        let noun = if matches!(ty, Type::Struct(_)) { "member" } else { "element" };
        let parts = count(ty.part_count().map_or(0, u64::from), noun);
        let message = format!("`{ty}` has {parts}, but is given {}", count(given as u64, "value"));
        return Err(Diagnostic::error(range, message).with_help("give one for each, or none for all zeros"));
    }
    Ok((0..given as u32).filter_map(|index| ty.part(index)).collect())
}

fn inferred_scalar(name: &str, arguments: &[Expression], range: TextRange) -> Result<Scalar> {
    if let Some(argument) = arguments.iter().find(|argument| argument.ty.scalar().is_none()) {
        let message = format!("`{name}` cannot be made of {}", described(&argument.ty));
        return Err(Diagnostic::error(argument.range, message));
    }
    shared_scalar(arguments).map_err(|[first, second]| {
        mixed_scalars(&format!("`{name}` needs parts of one type"), first, second, range)
    })
}

fn inferred_matrix(columns: u32, rows: u32, arguments: &[Expression], range: TextRange) -> Result<Type> {
    let name = format!("mat{columns}x{rows}");
    if arguments.is_empty() {
        return Err(Diagnostic::error(range, format!("`{name}()` has no values to take its type from"))
            .with_help(format!("name the type: `{name}<f32>()`")));
    }
    let found = inferred_scalar(&name, arguments, range)?;
    match best_scalar(found, latest_phase(arguments), Scalar::is_float) {
        Some(scalar) => Ok(Type::Matrix { scalar, columns, rows }),
        None => Err(Diagnostic::error(range, format!("a matrix holds floats, not `{}`", found.name()))
            .with_help("convert each value: `f32(...)`")),
    }
}

fn inferred_array(arguments: &[Expression], range: TextRange) -> Result<Type> {
    let Some(first) = arguments.first() else {
        return Err(Diagnostic::error(range, "`array()` has no elements to take its type from")
            .with_help("name the type: `array<f32, 4>()`"));
    };
    let mut element = &first.ty;
    for argument in arguments {
        if Operations::converts(element, &argument.ty) {
            element = &argument.ty;
        } else if !Operations::converts(&argument.ty, element) {
            return Err(mixed_scalars(
                "`array` needs elements of one type",
                element,
                &argument.ty,
                argument.range,
            ));
        }
    }
    check_depth(element, range)?;
    Ok(Type::Array { element: Rc::new(element.clone()), length: Length::Fixed(arguments.len() as u32) })
}

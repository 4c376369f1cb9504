//! The arguments of `Draw`'s methods, and of the other built-ins that pictures have.
//!
//! A shape that the renderers know is an intrinsic. The rest is written in the standard library, as extension methods
//! of its `_BuiltIn`: so their names link their files, and no method of a script can be taken for one.

use warpscope_base::source::Span;

use super::{Call, bare, exactly};
use crate::check::Checker;
use crate::check::calls::{Arg, Methods, Receiver};
use crate::ir::{Expr, ExprKind, Intrinsic, Mouse, Scalar, Shape, Type};
use crate::syntax::ast::Name;

const UINT2: Type = Type::Vector(Scalar::Uint, 2);

pub fn solid_box(checker: &mut Checker, values: Vec<Expr>, span: Span) -> Option<Expr> {
    checker.any_box("Box", values, span)
}

pub fn wire_box(checker: &mut Checker, values: Vec<Expr>, span: Span) -> Option<Expr> {
    checker.any_box("WireBox", values, span)
}

/// The last argument is the colour, unless it is a `float3[]`: those are the normals.
pub fn mesh(checker: &mut Checker, mut values: Vec<Expr>, span: Span) -> Option<Expr> {
    if ![Type::INT, Type::UINT].map(Type::array).contains(&values.get(1)?.ty) {
        return None;
    }
    let last = values.last()?;
    if values.len() == 2 || last.ty == Type::array(Type::FLOAT3) {
        values.push(white(span));
    } else if !last.ty.is_array() {
        let color = values.pop()?;
        values.push(checker.padded(color, 4, 1.0));
    }
    checker.call_library("Mesh", values, span)
}

pub fn isosurface(checker: &mut Checker, mut values: Vec<Expr>, span: Span) -> Option<Expr> {
    match values.get_mut(2) {
        Some(color) => *color = checker.padded(color.take(), 4, 1.0),
        None => values.push(white(span)),
    }
    checker.call_library("Isosurface", values, span)
}

/// The library draws a volume's parts under the same name.
pub fn volume(checker: &mut Checker, values: Vec<Expr>, span: Span) -> Option<Expr> {
    let part = match values.first()?.ty {
        Type::FLOAT3 if !checker.is_own(span) => Shape::Volume,
        Type::UINT if !checker.is_own(span) => Shape::Voxels,
        _ => return checker.call_library("Volume", values, span),
    };
    checker.draw(part, values, span)
}

pub fn is_key_down(checker: &mut Checker, values: Vec<Expr>, span: Span) -> Option<Expr> {
    let [key] = exactly(values)?;
    checker.call_library("IsDown", vec![bare(Intrinsic::Mouse(Mouse::KeysDown), UINT2, span), key], span)
}

pub fn was_key_pressed(checker: &mut Checker, values: Vec<Expr>, span: Span) -> Option<Expr> {
    let [key] = exactly(values)?;
    let pressed = bare(Intrinsic::Mouse(Mouse::KeysPressed), UINT2, span);
    checker.call_library("WasPressed", vec![pressed, key], span)
}

/// A script's own extension method of this name comes first.
pub fn sample<'a>(checker: &mut Checker<'a>, image: Expr, mut call: Call<'a>) -> Option<Expr> {
    call.arguments.insert(0, Arg::of(image));
    let mut own = checker.extensions(call.name.text);
    own.retain(|candidate| checker.is_own(candidate.member.span));
    let own = Methods::new(call.name, Receiver::None, own);
    if !own.candidates.is_empty() && checker.choose(&own, &call.arguments, false, call.span).is_some() {
        // The hover is that method's.
        checker.probe.hover.take_if(|hover| hover.span == call.name.span);
        return Some(checker.call_methods(own, call.arguments, call.span));
    }
    match checker.known_values(call.arguments) {
        Some(values) => checker.call_library("Sample", values, call.span),
        None => Some(Expr::unknown(call.span)),
    }
}

fn white(span: Span) -> Expr {
    Expr::number(1.0, &Type::FLOAT4, span)
}

impl Checker<'_> {
    /// `None` if no overload takes these values.
    fn call_library(&mut self, name: &'static str, values: Vec<Expr>, span: Span) -> Option<Expr> {
        let mut candidates = self.extensions(name);
        candidates.retain(|candidate| !self.is_own(candidate.member.span));
        let first = *candidates.first()?;
        let any_types = vec![Type::Unknown; first.member.type_parameters().len()];
        let receiver = Expr::zero(self.signature(first, &any_types).parameters.first()?.clone(), span);

        let arguments: Vec<Arg> = std::iter::once(receiver).chain(values).map(Arg::of).collect();
        let methods = Methods::new(Name::generated(name, span), Receiver::None, candidates);
        self.choose(&methods, &arguments, false, span)?;
        Some(self.call_methods(methods, arguments, span))
    }

    fn any_box(&mut self, name: &'static str, mut values: Vec<Expr>, span: Span) -> Option<Expr> {
        if values.len() == 2 {
            values.push(white(span));
        }
        let [center, size, color] = exactly(values)?;
        // One number is the side of a cube.
        let size = match size.ty {
            Type::Scalar(_) => self.convert(size, &Type::FLOAT).widen(&Type::FLOAT3),
            _ => self.padded(size, 3, 0.0),
        };
        let values = vec![self.padded(center, 3, 0.0), size, self.padded(color, 4, 1.0)];
        self.call_library(name, values, span)
    }

    pub(super) fn draw(&mut self, shape: Shape, arguments: Vec<Expr>, span: Span) -> Option<Expr> {
        let values = match shape {
            Shape::Point => self.plain_shape(shape, 1, Some(4.0), arguments, span)?,
            Shape::Sphere => self.plain_shape(shape, 1, None, arguments, span)?,
            Shape::Line => self.plain_shape(shape, 2, Some(1.5), arguments, span)?,
            Shape::Arrow => self.plain_shape(shape, 2, None, arguments, span)?,
            Shape::Quad => self.plain_shape(shape, 4, None, arguments, span)?,
            Shape::Triangle => self.triangle(arguments, span)?,
            Shape::Text => self.label(arguments, span)?,
            Shape::Volume | Shape::Voxels => arguments,
        };
        Some(Expr::intrinsic(Intrinsic::Draw(shape), values, Type::Void, span))
    }

    /// Three `float3`s after the corners are normals, and never colours.
    fn triangle(&mut self, mut arguments: Vec<Expr>, span: Span) -> Option<Vec<Expr>> {
        let has_normals = arguments.len() >= 6 && arguments[3].ty != Type::FLOAT4;
        let vectors = if has_normals { 6 } else { 3 };
        if arguments.len() == vectors {
            arguments.push(white(span));
        }
        if arguments.len() != vectors + 1 && arguments.len() != vectors + 3 {
            return None;
        }
        let pad = |(index, value)| match index < vectors {
            true => self.padded(value, 3, 0.0),
            false => self.padded(value, 4, 1.0),
        };
        Some(arguments.into_iter().enumerate().map(pad).collect())
    }

    fn label(&mut self, mut arguments: Vec<Expr>, span: Span) -> Option<Vec<Expr>> {
        if arguments.len() == 2 {
            arguments.push(white(span));
        }
        let [at, text, color] = exactly(arguments)?;
        Some(vec![self.padded(at, 3, 0.0), self.padded(color, 4, 1.0), self.concatenate([text], span)])
    }

    /// The arguments are points, then a radius, then a colour and a size on the screen, which may be left out.
    fn plain_shape(
        &mut self,
        shape: Shape,
        points: usize,
        default_pixels: Option<f64>,
        arguments: Vec<Expr>,
        span: Span,
    ) -> Option<Vec<Expr>> {
        let mut given = arguments.into_iter();
        let mut values = Vec::new();
        for _ in 0..points {
            values.push(self.padded(given.next()?, 3, 0.0));
        }
        if shape == Shape::Sphere {
            values.push(self.convert(given.next()?, &Type::FLOAT));
        }

        let mut color = given.next();
        let mut pixels = None;
        if default_pixels.is_some() {
            pixels = given.next();
            // A size before the colour is taken as it is meant.
            if matches!(color, Some(Expr { ty: Type::Scalar(_), .. })) {
                std::mem::swap(&mut color, &mut pixels);
            }
        }
        values.push(match color {
            Some(color) => self.padded(color, 4, 1.0),
            None => white(span),
        });
        if let Some(default) = default_pixels {
            values.push(match pixels {
                Some(pixels) => self.convert(pixels, &Type::FLOAT),
                None => Expr::number(default, &Type::FLOAT, span),
            });
        }
        given.next().is_none().then_some(values)
    }

    /// A vector of floats, from one that may lack its last component.
    fn padded(&mut self, value: Expr, size: u8, last: f64) -> Expr {
        let ty = Type::Vector(Scalar::Float, size);
        if !matches!(value.ty, Type::Vector(_, given) if given + 1 == size) {
            return self.convert(value, &ty);
        }
        let span = value.span;
        let head = self.convert(value, &Type::Vector(Scalar::Float, size - 1));
        Expr::new(ExprKind::Construct(vec![head, Expr::number(last, &Type::FLOAT, span)]), ty, span)
    }
}

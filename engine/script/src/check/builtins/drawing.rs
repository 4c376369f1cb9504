//! The arguments of `Draw`'s methods.

use warpscope_base::source::Span;

use crate::check::Checker;
use crate::ir::{Expr, ExprKind, Intrinsic, Scalar, Shape, Type};

impl Checker<'_> {
    /// The arguments are points, then a radius, then a colour and a size on the screen, which may be left out.
    pub(super) fn draw(&mut self, shape: Shape, arguments: Vec<Expr>, span: Span) -> Option<Expr> {
        let (points, default_pixels) = match shape {
            Shape::Point => (1, Some(4.0)),
            Shape::Sphere => (1, None),
            Shape::Line => (2, Some(1.5)),
            Shape::Arrow => (2, None),
            Shape::Quad => (4, None),
        };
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
            None => Expr::number(1.0, &Type::FLOAT4, span),
        });
        if let Some(default) = default_pixels {
            values.push(match pixels {
                Some(pixels) => self.convert(pixels, &Type::FLOAT),
                None => Expr::number(default, &Type::FLOAT, span),
            });
        }
        if given.next().is_some() {
            return None;
        }
        Some(Expr::intrinsic(Intrinsic::Draw(shape), values, Type::Void, span))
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

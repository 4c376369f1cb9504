//! Making values of the types that are built in: scalars, vectors, matrices, images and strings.

use warpscope_base::source::Span;

use super::Checker;
use super::calls::Arg;
use crate::ir::{Expr, ExprKind, Scalar, Type};

use crate::syntax::ast::Name;

fn component_count(value: &Expr) -> u8 {
    value.ty.shape().map_or(1, |(_, size)| size)
}

impl<'a> Checker<'a> {
    /// `float3(...)`, `float2x2(...)`, `new Image(...)` and the like; or the constructor of a declared type.
    pub(super) fn make_value(&mut self, ty: &Type, arguments: Vec<Arg<'a>>, span: Span) -> Expr {
        if let Some(class) = self.class_of_type(ty) {
            return self.construct_from(class, None, arguments, span);
        }
        if *ty == Type::String
            && let Some(made) =
                self.call_added_overload("string", Name::generated("New", span), &arguments, span)
        {
            return made;
        }
        let component = ty.shape().map(|(scalar, _)| Type::Scalar(scalar));
        let mut values: Vec<Expr> =
            arguments.into_iter().map(|arg| self.given(arg, component.as_ref())).collect();
        if *ty == Type::Unknown || values.iter().any(Expr::is_unknown) {
            return Expr::unknown(span);
        }
        match (ty, values.len()) {
            (Type::Image, _) => self.image(values, span),
            (Type::Scalar(_) | Type::Vector(..) | Type::Matrix(..) | Type::Struct(_), 0) => {
                Expr::zero(ty.clone(), span)
            }
            (Type::Matrix(..), 1) if matches!(values[0].ty, Type::Matrix(..)) => {
                self.cast(values.remove(0), ty)
            }
            (Type::Scalar(_) | Type::Small(_) | Type::Vector(..), 1) => self.cast(values.remove(0), ty),
            (&Type::Vector(scalar, size), _) => self.vector(values, scalar, size, span),
            (&Type::Matrix(rows, columns), _) => self.matrix(values, rows, columns, span),
            _ => self.error(span, format!("`{}` cannot be made in this way", self.type_name(ty))),
        }
    }

    /// From scalars and vectors that have `size` components in all. As in HLSL, each is cast if it must be.
    fn vector(&mut self, values: Vec<Expr>, scalar: Scalar, size: u8, span: Span) -> Expr {
        let ty = Type::Vector(scalar, size);
        let given: usize = values.iter().map(|value| usize::from(component_count(value))).sum();
        if given != usize::from(size) {
            let name = self.type_name(&ty);
            return self
                .error(span, format!("`{name}` has {size} components, and these arguments give {given}"));
        }

        let mut parts = Vec::new();
        for value in values {
            let part = Type::numbers(scalar, component_count(&value));
            let converts = self.conversion(&value, &part).is_some();
            parts.push(if converts { self.convert(value, &part) } else { self.cast(value, &part) });
        }
        Expr::new(ExprKind::Construct(parts), ty, span)
    }

    /// From its rows, from its cells, or from one number for every cell.
    fn matrix(&mut self, mut values: Vec<Expr>, rows: u8, columns: u8, span: Span) -> Expr {
        let ty = Type::Matrix(rows, columns);
        let row_type = Type::Vector(Scalar::Float, columns);
        let cell_count = usize::from(rows * columns);
        let mut before = Vec::new();
        if let [only] = &mut values[..] {
            values = vec![self.body.reusable(only.take(), &mut before); cell_count];
        }

        let are_rows = values.len() == usize::from(rows)
            && values.iter().all(|value| matches!(value.ty, Type::Vector(..)));
        let parts = if are_rows {
            values.into_iter().map(|row| self.convert(row, &row_type)).collect()
        } else if values.len() == cell_count {
            let cells: Vec<Expr> = values.into_iter().map(|cell| self.convert(cell, &Type::FLOAT)).collect();
            let row = |cells: &[Expr]| Expr::new(ExprKind::Construct(cells.to_vec()), row_type.clone(), span);
            cells.chunks(columns.into()).map(row).collect()
        } else {
            let name = self.type_name(&ty);
            return self.error(
                span,
                format!("`{name}` is made from {rows} rows, or from {cell_count} numbers row by row"),
            );
        };
        Expr::new(ExprKind::Construct(parts), ty, span).after(before)
    }

    /// From a width and a height, or from a vector of both.
    fn image(&mut self, mut values: Vec<Expr>, span: Span) -> Expr {
        let mut before = Vec::new();
        if let [size @ Expr { ty: Type::Vector(_, 2), .. }] = &mut values[..] {
            let size = self.body.reusable(size.take(), &mut before);
            values = vec![size.clone().swizzle(&[0]), size.swizzle(&[1])];
        }
        if values.len() != 2 {
            return self.error_with(
                span,
                "an image needs its width and height",
                "write `new Image(512, 512)`",
            );
        }
        self.body.facts.makes_arrays = true;
        let lengths = values.into_iter().map(|value| self.array_length(value)).collect();
        Expr::new(ExprKind::NewArray(lengths), Type::Image, span).after(before)
    }
}

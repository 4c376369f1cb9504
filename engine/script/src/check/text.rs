//! Strings: interpolation, concatenation, and the text of a value.

use warpscope_base::source::Span;
use warpscope_dotnet as dotnet;

use super::Checker;

use super::report::{Descent, FIELD_WORK};
use crate::ir::{BinaryOp, Expr, ExprKind, Piece, Small, Type, Value};
use crate::syntax::ast::TextPiece;

const WIDTH_LIMIT: i64 = 1000;
/// Bytes in a constant that is still joined to its neighbours. Constants that double would otherwise fill the memory.
const JOINED_TEXT_LIMIT: usize = 10_000;

/// What stands between the braces of `{0,8:F2}`.
struct Placeholder<'p> {
    argument: usize,
    width: i32,
    format: &'p str,
}

impl<'p> Placeholder<'p> {
    fn parse(text: &'p str) -> Option<Self> {
        let (head, format) = text.split_once(':').unwrap_or((text, ""));
        let (argument, width) = head.split_once(',').unwrap_or((head, "0"));
        let width: i32 = width.trim().parse().ok()?;
        if i64::from(width).abs() > WIDTH_LIMIT {
            return None;
        }
        Some(Self { argument: argument.trim().parse().ok()?, width, format })
    }
}

/// Joins neighbouring texts. With no values left it is a literal.
pub fn joined(pieces: Vec<Piece>, span: Span) -> Expr {
    let mut result: Vec<Piece> = Vec::new();
    for piece in pieces {
        match (result.last_mut(), piece) {
            (_, Piece::Text(text)) if text.is_empty() => {}
            (Some(Piece::Text(last)), Piece::Text(text)) => *last += &text,
            (_, piece) => result.push(piece),
        }
    }
    match result.as_slice() {
        [] => Expr::text("", span),
        [Piece::Text(text)] => Expr::text(text, span),
        _ => Expr::new(ExprKind::Format(result), Type::String, span),
    }
}

impl<'a> Checker<'a> {
    pub(super) fn text(&mut self, written: &'a [TextPiece<'a>], span: Span) -> Expr {
        let mut pieces = Vec::new();
        for piece in written {
            match piece {
                TextPiece::Text(text) => pieces.push(Piece::Text(text.clone())),
                TextPiece::Hole { value, width, format } => {
                    let value = self.expression(value, None);
                    let width = match width {
                        Some(width) => {
                            self.whole_constant(width, -WIDTH_LIMIT, WIDTH_LIMIT, "a width").unwrap_or(0)
                        }
                        None => 0,
                    };
                    self.add_pieces(value, (format.text, format.span), width as i32, &mut pieces);
                }
            }
        }
        joined(pieces, span)
    }

    pub(super) fn concatenate(&mut self, values: impl IntoIterator<Item = Expr>, span: Span) -> Expr {
        let mut pieces = Vec::new();
        for value in values {
            self.add_pieces(value, ("", span), 0, &mut pieces);
        }
        joined(pieces, span)
    }

    /// Adds the text of a value. `format` is .NET's, with the place to report it at.
    pub(super) fn add_pieces(
        &mut self,
        value: Expr,
        format: (&str, Span),
        width: i32,
        pieces: &mut Vec<Piece>,
    ) {
        let is_char = self.is_char(&value.ty);
        match value.kind {
            ExprKind::Literal(Value::String(text)) if width == 0 && text.len() < JOINED_TEXT_LIMIT => {
                pieces.push(Piece::Text(text.to_string()));
            }
            ExprKind::Literal(Value::Int(unit)) if is_char && width == 0 => {
                pieces.push(Piece::Text(String::from_utf16_lossy(&[unit as u16])));
            }
            ExprKind::Format(inner) if width == 0 => pieces.extend(inner),
            _ => self.add_value_pieces(value, format, width, pieces),
        }
    }

    fn add_value_pieces(&mut self, value: Expr, format: (&str, Span), width: i32, pieces: &mut Vec<Piece>) {
        let as_piece = |text: Expr| Piece::Value { value: text, format: String::new(), width };
        if !format.0.is_empty() && !self.own_methods(&value.ty, "ToString", 1).is_empty() {
            let span = value.span;
            return pieces.push(as_piece(self.call_member(
                value,
                "ToString",
                vec![Expr::text(format.0, span)],
                span,
            )));
        }
        if self.is_object(&value.ty) {
            return pieces.push(as_piece(self.text_of_object(value)));
        }
        if let Some(text) = self.own_text(&value) {
            return pieces.push(as_piece(text));
        }
        let is_composite = matches!(value.ty, Type::Struct(_));
        if self.nullable_value(&value.ty).is_some() || (is_composite && width != 0) {
            let span = value.span;
            let text = |checker: &mut Self, present: Expr| {
                let mut own = Vec::new();
                checker.add_pieces(present, format, 0, &mut own);
                joined(own, span)
            };
            return pieces.push(as_piece(self.if_has_value(value, text, Expr::text("", span))));
        }
        match value.ty {
            Type::Struct(_) => self.add_struct_pieces(value, format, pieces),
            Type::Void => {
                self.require_value(value);
            }
            // It has the fewest digits that tell it from any other `half`.
            Type::Small(Small::Half) if format.0.is_empty() => {
                pieces.push(Piece::Value { value, format: String::new(), width })
            }
            // A negative one has only its own bits.
            Type::Small(small @ (Small::Sbyte | Small::Short))
                if format.0.starts_with(['x', 'X', 'b', 'B']) =>
            {
                let bits = self.as_number(value).with(BinaryOp::And, ((1 << small.bits()) - 1).into());
                self.add_value_pieces(bits, format, width, pieces);
            }
            Type::Small(_) => self.add_value_pieces(self.as_number(value), format, width, pieces),
            Type::Enum(_) if matches!(format.0, "D" | "d" | "X" | "x") && !self.is_char(&value.ty) => {
                let number_format = if matches!(format.0, "X" | "x") { "X8" } else { "" };
                pieces.push(Piece::Value {
                    value: value.convert(&Type::INT),
                    format: number_format.into(),
                    width,
                });
            }
            Type::Array(..) | Type::Image | Type::Inline(..) => {
                let message = format!("{} has no text of its own", self.quote(value.span));
                self.error_with(value.span, message, "use `string.Join(\", \", items)`, or print its parts");
            }
            // A format means nothing to these.
            Type::String | Type::Enum(_) | Type::BOOL | Type::Unknown => {
                pieces.push(Piece::Value { value, format: String::new(), width });
            }
            Type::Scalar(_) | Type::Vector(..) | Type::Matrix(..) => {
                let (format, format_span) = format;
                self.check_number_format(&value.ty, format, format_span);
                pieces.push(Piece::Value { value, format: format.into(), width });
            }
        }
    }

    /// Tries the format on a number of the right kind: `X` suits only integers, for one.
    fn check_number_format(&mut self, ty: &Type, text: &str, span: Span) {
        let is_whole = ty.shape().is_some_and(|(scalar, _)| scalar.is_integer());
        let sample = if is_whole { dotnet::Number::Int(1) } else { dotnet::Number::Double(1.0) };
        if let Err(why) = dotnet::number(sample, text) {
            self.error(span, why);
        }
    }

    /// `(1, 2)` for a tuple, and `Name { a = 1, b = 2 }` for a struct.
    pub(super) fn add_struct_pieces(&mut self, value: Expr, format: (&str, Span), pieces: &mut Vec<Piece>) {
        let span = value.span;
        let is_tuple = self.tuple_parts(&value.ty).is_some();
        pieces.push(Piece::Text(if is_tuple {
            "(".into()
        } else {
            format!("{} {{ ", self.type_name(&value.ty))
        }));

        let mut before = Vec::new();
        let value = self.body.hold_if_effects("value", value, &mut before);
        let mut fields = self.struct_fields(&value.ty);
        if matches!(value.ty, Type::Struct(id) if self.program.real_fields(id).is_empty()) {
            fields.clear();
        }
        let is_empty = fields.is_empty();
        for (index, (name, ty)) in fields.into_iter().enumerate() {
            let separator = if index == 0 { "" } else { ", " };
            pieces.push(Piece::Text(if is_tuple {
                separator.into()
            } else {
                format!("{separator}{name} = ")
            }));
            // The first field takes the statements with it.
            let field = value.clone().field(index, ty).after(std::mem::take(&mut before));
            self.work += FIELD_WORK;
            let add = |checker: &mut Self| checker.add_pieces(field, format, 0, pieces);
            if self.is_out_of_work() || self.deeper(span, Descent::Field, add).is_none() {
                break;
            }
        }
        pieces.push(Piece::Text(
            if is_tuple {
                ")"
            } else if is_empty {
                "}"
            } else {
                " }"
            }
            .into(),
        ));
    }

    /// The text of `Print`'s arguments: .NET's `"{0} of {1}"`, or else the values with spaces between them.
    pub(super) fn message(&mut self, mut values: Vec<Expr>, span: Span) -> Expr {
        if values.len() > 1
            && let Some(Value::String(pattern)) = values[0].as_literal().cloned()
            && pattern.contains("{0")
        {
            let pattern_span = values.remove(0).span;
            return self.fill_pattern(&pattern, pattern_span, values, span);
        }
        let mut spaced = Vec::new();
        for value in values {
            if !spaced.is_empty() {
                spaced.push(Expr::text(" ", span));
            }
            spaced.push(value);
        }
        self.concatenate(spaced, span)
    }

    fn fill_pattern(&mut self, pattern: &str, pattern_span: Span, mut values: Vec<Expr>, span: Span) -> Expr {
        // The pattern may name the values in any order, and twice.
        let mut before = Vec::new();
        if values.iter().any(Expr::has_effects) {
            values = self.body.settle(values, &mut before);
        }

        let mut pieces = Vec::new();
        let mut rest = pattern;
        while let Some(position) = rest.find(['{', '}']) {
            let brace = &rest[position..=position];
            pieces.push(Piece::Text(rest[..position].into()));
            rest = &rest[position + 1..];
            // `{{` and `}}` stand for one brace, and so does a lone `}`.
            if brace == "}" || rest.starts_with(brace) {
                pieces.push(Piece::Text(brace.into()));
                rest = rest.strip_prefix(brace).unwrap_or(rest);
                continue;
            }

            let (inside, after) = rest.split_once('}').unwrap_or((rest, ""));
            rest = after;
            let Some(placeholder) = Placeholder::parse(inside).filter(|found| found.argument < values.len())
            else {
                return self.error(pattern_span, format!("`{{{inside}}}` names no argument"));
            };
            let value = values[placeholder.argument].clone().after(std::mem::take(&mut before));
            self.add_pieces(value, (placeholder.format, pattern_span), placeholder.width, &mut pieces);
        }
        pieces.push(Piece::Text(rest.into()));
        joined(pieces, span)
    }
}

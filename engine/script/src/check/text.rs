//! Strings: interpolation, concatenation, and the text of a value.

use warpscope_base::format;
use warpscope_base::source::Span;

use super::Checker;
use super::calls::{Methods, Receiver};
use crate::ir::{Expr, ExprKind, Intrinsic, Piece, Type, Value};
use crate::syntax::ast::{Name, TextPiece};

const WIDTH_LIMIT: i64 = 1000;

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
                    let width = width
                        .as_ref()
                        .and_then(|it| self.whole_constant(it, -WIDTH_LIMIT, WIDTH_LIMIT, "a width"));
                    self.add_pieces(
                        value,
                        (format.text, format.span),
                        width.unwrap_or(0) as i32,
                        &mut pieces,
                    );
                }
            }
        }
        joined(pieces, span)
    }

    pub(super) fn concatenate(&mut self, values: impl IntoIterator<Item = Expr>, span: Span) -> Expr {
        let mut pieces = Vec::new();
        values.into_iter().for_each(|it| self.add_pieces(it, ("", span), 0, &mut pieces));
        joined(pieces, span)
    }

    pub(super) fn add_pieces(
        &mut self,
        value: Expr,
        format: (&str, Span),
        width: i32,
        pieces: &mut Vec<Piece>,
    ) {
        let span = value.span;
        let is_char = self.is_char(&value.ty);
        let value = match value.kind {
            ExprKind::Literal(Value::String(text)) if width == 0 && text.len() < 10_000 => {
                return pieces.push(Piece::Text(text.to_string()));
            }
            ExprKind::Literal(Value::Int(unit)) if is_char && width == 0 => {
                return pieces.push(Piece::Text(String::from_utf16_lossy(&[unit as u16])));
            }
            ExprKind::Format(inner) if width == 0 => return pieces.extend(inner),
            _ if is_char => {
                let units = Expr::new(
                    ExprKind::Construct(vec![value.convert(&Type::INT)]),
                    Type::array(Type::INT),
                    span,
                );
                Expr::intrinsic(Intrinsic::StringFromUnits, vec![units], Type::String, span)
            }
            _ => value,
        };
        let to_string = self
            .class_of_type(&value.ty)
            .map(|it| self.find_members(it, "ToString", false))
            .unwrap_or_default();
        let (problem, help) = match value.ty {
            _ if to_string.first().is_some_and(|it| it.member.method().is_some()) => {
                let name = Name { text: "ToString", span: Span { end: span.start, ..span } };
                let methods = Methods {
                    name,
                    receiver: Receiver::Value(value),
                    candidates: to_string,
                    arguments: &[],
                    bare: false,
                };
                let text = self.call_methods(methods, Vec::new(), span);
                return pieces.push(Piece::Value {
                    value: self.convert(text, &Type::String),
                    format: String::new(),
                    width,
                });
            }
            Type::Struct(_) => return self.add_struct_pieces(value, format, pieces),
            Type::Void => ("gives no value", ""),
            Type::Array(..) | Type::Image => {
                ("has no text of its own", "use `string.Join(\", \", items)`, or print its parts")
            }
            _ => {
                let is_number =
                    !matches!(value.ty, Type::String | Type::Enum(_) | Type::BOOL | Type::Unknown);
                let is_whole = value.ty.shape().is_some_and(|(it, _)| it.is_integer());
                let sample = if is_whole { format::Number::Int(1) } else { format::Number::Double(1.0) };
                if let (true, Err(why)) = (is_number, format::number(sample, format.0)) {
                    self.error(format.1, why);
                }
                return pieces.push(Piece::Value {
                    value,
                    format: if is_number { format.0.into() } else { String::new() },
                    width,
                });
            }
        };
        self.error_with(span, format!("{} {problem}", self.quote(span)), help);
    }

    /// `(1, 2)` for a tuple, and `Name { a = 1, b = 2 }` for a struct.
    fn add_struct_pieces(&mut self, value: Expr, format: (&str, Span), pieces: &mut Vec<Piece>) {
        let (is_tuple, span, mut before) = (self.tuple_parts(&value.ty).is_some(), value.span, Vec::new());
        pieces.push(Piece::Text(if is_tuple {
            "(".into()
        } else {
            format!("{} {{ ", self.type_name(&value.ty))
        }));
        let value = if value.has_effects() { self.body.hold("value", value, &mut before) } else { value };
        for (at, (name, ty)) in self.struct_fields(&value.ty).into_iter().enumerate() {
            self.work += 100;
            pieces.push(Piece::Text(format!(
                "{}{}",
                if at == 0 { "" } else { ", " },
                if is_tuple { String::new() } else { name + " = " }
            )));
            let field = value.clone().field(at, ty).after(std::mem::take(&mut before));
            if self.work > super::WORK_LIMIT
                || self.deeper(span, 16, |it| it.add_pieces(field, format, 0, pieces)).is_none()
            {
                break;
            }
        }
        pieces.push(Piece::Text(if is_tuple { ")" } else { " }" }.into()));
    }

    /// The text of `Print`'s arguments: .NET's `"{0} of {1}"`, or else the values with spaces between them.
    pub(super) fn message(&mut self, mut values: Vec<Expr>, span: Span) -> Expr {
        let pattern = match values.first().and_then(Expr::as_literal) {
            Some(Value::String(text)) if values.len() > 1 && text.contains("{0") => text.clone(),
            _ => {
                let spaced = values
                    .into_iter()
                    .enumerate()
                    .flat_map(|(at, it)| [Expr::text(if at == 0 { "" } else { " " }, span), it]);
                return self.concatenate(spaced, span);
            }
        };
        let (at, mut before, mut pieces) = (values.remove(0).span, Vec::new(), Vec::new());
        if values.iter().any(Expr::has_effects) {
            values = self.body.settle(values, &mut before);
        }
        let mut rest = &*pattern;
        while let Some(brace) = rest.find(['{', '}']) {
            let (text, tail) = rest.split_at(brace + 1);
            if tail.starts_with(&text[brace..]) || text.ends_with('}') {
                pieces.push(Piece::Text(text.into()));
                rest = tail.strip_prefix(&text[brace..]).unwrap_or(tail);
                continue;
            }
            let (hole, tail) = tail.split_once('}').unwrap_or((tail, ""));
            let (head, format) = hole.split_once(':').unwrap_or((hole, ""));
            let (index, width) = head.split_once(',').unwrap_or((head, "0"));
            let width = width.trim().parse::<i32>().ok().filter(|it| i64::from(*it).abs() <= WIDTH_LIMIT);
            let Some((value, width)) =
                index.trim().parse().ok().and_then(|it: usize| values.get(it)).zip(width)
            else {
                return self.error(at, format!("`{{{hole}}}` names no argument"));
            };
            pieces.push(Piece::Text(text[..brace].into()));
            self.add_pieces(
                value.clone().after(std::mem::take(&mut before)),
                (format, at),
                width,
                &mut pieces,
            );
            rest = tail;
        }
        pieces.push(Piece::Text(rest.into()));
        joined(pieces, span)
    }
}

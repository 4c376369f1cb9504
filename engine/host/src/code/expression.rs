//! Expressions. A value's register may be the variable itself, so an operand is saved whenever a later
//! one could change it.

use warpscope_base::invariant::OrBroken;
use warpscope_script::ir::{self, BinaryOp, Expr, ExprKind, FunctionId, Intrinsic, Node, Passing, Type};

use super::arithmetic::{component_offsets, component_words};
use super::{Compiler, Op, Piece, Place, REFERENCE_WORDS, Register};
use crate::heap;

/// Whether evaluating it might change a variable. It errs towards yes, which costs only a copy.
pub fn has_effects(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Call(..) | ExprKind::Block(..) => true,
        ExprKind::Intrinsic(intrinsic, _) if !matches!(intrinsic, Intrinsic::Math(_)) => true,
        _ => {
            let mut found = false;
            Node::Expr(expr).children(&mut |child| {
                found = found || matches!(child, Node::Expr(operand) if has_effects(operand));
            });
            found
        }
    }
}

impl Compiler<'_> {
    /// A register that keeps this value, whatever happens to the variable that it came from.
    pub(super) fn saved(&mut self, value: Register, words: u32) -> Register {
        if self.is_temporary(value) {
            return value;
        }
        let copy = self.temporary(words);
        self.copy(copy, value, words);
        copy
    }

    pub(super) fn values<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Vec<Register> {
        let exprs: Vec<&Expr> = exprs.into_iter().collect();
        // Nothing lies ahead of the first, so its effects are not looked for: in a long chain that would be quadratic.
        let last_with_effects = (1..exprs.len()).rfind(|&index| has_effects(exprs[index])).unwrap_or(0);
        let mut values = Vec::new();
        for (index, expr) in exprs.into_iter().enumerate() {
            let value = self.value(expr);
            values.push(if index < last_with_effects {
                self.saved(value, self.layouts.size(&expr.ty))
            } else {
                value
            });
        }
        values
    }

    pub(super) fn value_into(&mut self, to: Register, expr: &Expr) {
        let top = self.top;
        let value = self.value(expr);
        self.give(to, value, self.layouts.size(&expr.ty));
        self.top = top;
    }

    /// The values one after another.
    pub(super) fn row(&mut self, exprs: &[Expr]) -> Register {
        let start = self.temporary(exprs.iter().map(|expr| self.layouts.size(&expr.ty)).sum());
        let mut next = start;
        for expr in exprs {
            self.value_into(next, expr);
            next = next.plus(self.layouts.size(&expr.ty));
        }
        start
    }

    pub(super) fn value(&mut self, expr: &Expr) -> Register {
        let words = self.layouts.size(&expr.ty);
        match &expr.kind {
            ExprKind::Literal(value) => self.literal(value),
            ExprKind::Constant(id) => self.literal(&self.program[*id].value),
            ExprKind::Zero if words <= 2 => self.constant(0),
            ExprKind::Zero => self.cleared(words),
            ExprKind::Swizzle(base, components) if components.len() > 1 => {
                let vector = self.place(base, false);
                self.span = expr.span;
                self.gather(vector, components, &expr.ty)
            }
            ExprKind::Local(_)
            | ExprKind::Global(_)
            | ExprKind::Field(..)
            | ExprKind::Swizzle(..)
            | ExprKind::Index(..) => {
                let place = self.place(expr, false);
                self.span = expr.span;
                self.load(place, words)
            }
            ExprKind::Length(array, dimension) => {
                let handle = self.value(array);
                let to = self.temporary(1);
                self.span = expr.span;
                let at = self.push(Op::Length(to, handle, *dimension));
                self.name_operand(at, array);
                to
            }
            ExprKind::Unary(op, operand) => {
                let operand = self.value(operand);
                self.unary(*op, &expr.ty, operand)
            }
            ExprKind::Binary(op @ (BinaryOp::AndAlso | BinaryOp::OrElse), left, right) => {
                self.lazy(*op, left, right)
            }
            ExprKind::Binary(op, left, right) => {
                let operands = self.values([&**left, right]);
                self.span = expr.span;
                self.binary(*op, &left.ty, operands[0], operands[1])
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                self.conditional(condition, then, otherwise, words)
            }
            ExprKind::Convert(operand) => {
                let value = self.value(operand);
                self.convert(value, &operand.ty, &expr.ty)
            }
            ExprKind::Construct(parts) => self.construct(parts, expr),
            ExprKind::NewArray(lengths) => {
                let lengths = self.row(lengths);
                self.new_array(lengths, expr)
            }
            ExprKind::Format(pieces) => self.format(pieces, expr),
            ExprKind::Call(function, arguments) => self.call(*function, arguments, expr),
            ExprKind::Intrinsic(intrinsic, arguments) => self.intrinsic(*intrinsic, arguments, expr),
            ExprKind::Block(block, value) => {
                let outer = std::mem::replace(&mut self.inside_expression, true);
                self.block(block);
                self.inside_expression = outer;
                self.value(value)
            }
        }
    }

    /// `&&` or `||`.
    fn lazy(&mut self, op: BinaryOp, left: &Expr, right: &Expr) -> Register {
        let to = self.temporary(1);
        self.value_into(to, left);
        let jump = if op == BinaryOp::AndAlso { Op::JumpUnless } else { Op::JumpIf };
        let skip = self.push(jump(to, Op::UNRESOLVED));
        self.value_into(to, right);
        self.land([skip]);
        to
    }

    fn conditional(&mut self, condition: &Expr, then: &Expr, otherwise: &Expr, words: u32) -> Register {
        let to = self.temporary(words);
        let condition = self.value(condition);
        let to_otherwise = self.push(Op::JumpUnless(condition, Op::UNRESOLVED));
        self.value_into(to, then);
        let to_end = self.push(Op::Jump(Op::UNRESOLVED));
        self.land([to_otherwise]);
        self.value_into(to, otherwise);
        self.land([to_end]);
        to
    }

    pub(super) fn cleared(&mut self, words: u32) -> Register {
        let to = self.temporary(words);
        self.push(Op::Clear(to, words));
        to
    }

    fn literal(&mut self, value: &ir::Value) -> Register {
        let bits = match value {
            ir::Value::Bool(flag) => (*flag).into(),
            ir::Value::Int(number) => (*number as u32).into(),
            ir::Value::Uint(number) => (*number).into(),
            ir::Value::Long(number) => *number as u64,
            ir::Value::Ulong(number) => *number,
            ir::Value::Float(number) => number.to_bits().into(),
            ir::Value::Double(number) => number.to_bits(),
            ir::Value::String(text) => {
                // A run's heap starts with these, so the handle is known already.
                self.code.texts.push(text.clone());
                (heap::FIELDS + self.code.texts.len() as u32).into()
            }
        };
        self.constant(bits)
    }

    fn new_array(&mut self, lengths: Register, expr: &Expr) -> Register {
        let to = self.temporary(1);
        self.span = expr.span;
        self.push(Op::NewArray(to, lengths, self.code.array_types.len() as u32));
        self.code.array_types.push(expr.ty.clone());
        to
    }

    fn construct(&mut self, parts: &[Expr], expr: &Expr) -> Register {
        let words = self.layouts.size(&expr.ty);
        match (&expr.ty, parts) {
            (Type::Array(element, _), _) => self.construct_array(parts, element, expr),
            (Type::Vector(..), [repeated @ Expr { ty: Type::Scalar(_), .. }]) => {
                let value = self.value(repeated);
                let to = self.temporary(words);
                for offset in component_offsets(&expr.ty) {
                    self.copy(to.plus(offset), value, component_words(&expr.ty));
                }
                to
            }
            (Type::Vector(..), _) => self.row(parts),
            // A struct, a matrix or an inline array. Its padding is cleared, since it may go to the device.
            (ty, _) => {
                let to = self.cleared(words);
                for (index, part) in parts.iter().enumerate() {
                    let offset = match ty {
                        Type::Struct(id) => self.layouts.offsets(*id)[index],
                        _ => index as u32 * self.layouts.stride(&part.ty),
                    };
                    self.value_into(to.plus(offset), part);
                }
                to
            }
        }
    }

    fn construct_array(&mut self, parts: &[Expr], element: &Type, expr: &Expr) -> Register {
        let length = self.constant(parts.len() as u64);
        let offset = self.constant(0);
        let array = self.new_array(length, expr);
        for (index, part) in (0..).zip(parts) {
            let top = self.top;
            let value = self.value(part);
            let place = Place::Indirect { array, offset, plus: index * self.layouts.stride(element) };
            self.store(place, value, self.layouts.size(element));
            self.top = top;
        }
        array
    }

    fn format(&mut self, pieces: &[ir::Piece], expr: &Expr) -> Register {
        let mut registers = self.values(pieces.iter().filter_map(ir::Piece::value)).into_iter();
        let to = self.temporary(1);
        let piece = |piece: &ir::Piece| match piece {
            ir::Piece::Text(text) => Piece::Text(text.clone()),
            ir::Piece::Value { value, format, width } => Piece::Value {
                at: registers.next().or_broken_with("each value of a format has a register", || to),
                ty: value.ty.clone(),
                format: format.clone(),
                width: *width,
            },
        };
        self.span = expr.span;
        self.push(Op::Format(to, self.code.formats.len() as u32));
        self.code.formats.push(pieces.iter().map(piece).collect());
        to
    }

    fn call(&mut self, id: FunctionId, arguments: &[Expr], expr: &Expr) -> Register {
        // What a reference points at may be a temporary, which must lie below the callee's frame. So the arguments are
        // all evaluated first, and then copied to where that frame will be.
        let mut evaluated = Vec::new();
        for (argument, passing) in arguments.iter().zip(&self.program[id].parameters) {
            let words =
                if *passing == Passing::Value { self.layouts.size(&argument.ty) } else { REFERENCE_WORDS };
            let to = self.temporary(words);
            if *passing == Passing::Value {
                self.value_into(to, argument);
            } else {
                let place = self.place(argument, false);
                self.refer_to(to, place);
            }
            evaluated.push((to, words));
        }

        let result = self.temporary(self.layouts.size(&expr.ty));
        let top = self.top;
        for (from, words) in evaluated {
            let to = self.temporary(words);
            self.copy(to, from, words);
        }
        self.span = expr.span;
        self.push(Op::Call(id, result));
        self.top = top;
        result
    }
}

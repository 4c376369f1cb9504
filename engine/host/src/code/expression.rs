//! Expressions and places. A value's register may be the variable itself, so an operand is saved whenever a later
//! one could change it.

use warpscope_script::ir::{
    self, Atomic, BinaryOp, Expr, ExprKind, FunctionId, Intrinsic, Math, Node, Passing, Scalar, Type,
};

use super::{Compiler, Op, Piece, Place, Register};
use crate::heap;
use crate::input::Input;

pub fn has_effects(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Call(..) | ExprKind::Block(..) => true,
        ExprKind::Intrinsic(intrinsic, _) if !matches!(intrinsic, Intrinsic::Math(_)) => true,
        _ => {
            let mut found = false;
            Node::Expr(expr)
                .children(&mut |it| found = found || matches!(it, Node::Expr(it) if has_effects(it)));
            found
        }
    }
}

impl Place {
    pub fn plus(self, words: u32) -> Self {
        match self {
            Self::Direct(register) => Self::Direct(register.plus(words)),
            Self::Indirect { array, offset, plus } => Self::Indirect { array, offset, plus: plus + words },
        }
    }
}

impl Compiler<'_> {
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
        let disturbed = exprs.iter().skip(1).rposition(|it| has_effects(it)).map_or(0, |at| at + 1);
        let value = |(index, expr): (usize, &Expr)| {
            let value = self.value(expr);
            if index < disturbed { self.saved(value, self.layouts.size(&expr.ty)) } else { value }
        };
        exprs.into_iter().enumerate().map(value).collect()
    }

    pub(super) fn value_into(&mut self, to: Register, expr: &Expr) {
        let top = self.top;
        let value = self.value(expr);
        self.give(to, value, self.layouts.size(&expr.ty));
        self.top = top;
    }

    /// The values one after another.
    fn row(&mut self, exprs: &[Expr]) -> Register {
        let start = self.temporary(exprs.iter().map(|it| self.layouts.size(&it.ty)).sum());
        exprs.iter().fold(start, |at, expr| {
            self.value_into(at, expr);
            at.plus(self.layouts.size(&expr.ty))
        });
        start
    }

    /// Any expression, as somewhere in memory. If `lasting`, it stays the same place whatever runs next.
    pub(super) fn place(&mut self, expr: &Expr, lasting: bool) -> Place {
        match &expr.kind {
            ExprKind::Local(id) => {
                let at = self.code.routines[self.function.0 as usize].locals[id.0 as usize];
                match self.program[self.function].parameters.get(id.0 as usize) {
                    Some(Passing::Reference) => Place::Indirect { array: at, offset: at.plus(1), plus: 0 },
                    _ => Place::Direct(at),
                }
            }
            ExprKind::Global(id) => self.code.globals[id.0 as usize],
            ExprKind::Field(base, index) => {
                let offset = if let Type::Struct(id) = base.ty {
                    self.layouts.offsets(id)[*index as usize]
                } else {
                    0
                };
                self.place(base, lasting).plus(offset)
            }
            ExprKind::Swizzle(base, components) if components.len() == 1 => {
                self.place(base, lasting).plus(components[0].into())
            }
            ExprKind::Index(base, indices) if base.ty.is_array() => {
                let array = self.value(base);
                let array =
                    if lasting || indices.iter().any(has_effects) { self.saved(array, 1) } else { array };
                let signed = indices.iter().any(|it| it.ty == Type::INT);
                let indices = if let [index] = &indices[..] { self.value(index) } else { self.row(indices) };
                let offset = self.temporary(1);
                self.span = expr.span;
                let at = self.push(Op::Element { to: offset, array, indices, signed });
                let name = match &base.kind {
                    ExprKind::Global(id) => Some(&self.program[*id].path),
                    ExprKind::Local(id) => Some(&self.program[self.function][*id].name),
                    _ => None,
                };
                self.code.array_names.extend(name.map(|name| (at as u32, name.clone())));
                Place::Indirect { array, offset, plus: 0 }
            }
            ExprKind::Index(base, indices) => self.indexed_part(base, &indices[0], expr),
            _ => Place::Direct(self.value(expr)),
        }
    }

    fn indexed_part(&mut self, base: &Expr, index: &Expr, expr: &Expr) -> Place {
        let (Type::Vector(_, count) | Type::Matrix(count, _)) = base.ty else {
            return self.place(base, true);
        };
        let (whole, order) = match &base.kind {
            ExprKind::Swizzle(vector, components) => (&**vector, components.as_slice()),
            _ => (base, &[][..]),
        };
        let place = self.place(whole, true);
        let (pointer, index, offset) = (self.temporary(2), self.value(index), self.temporary(1));
        self.span = expr.span;
        self.push(Op::Part { to: offset, index, count: count.into(), stride: self.layouts.stride(&expr.ty) });
        if !order.is_empty() {
            let order = self.constant(order.iter().rev().fold(0, |bits, it| bits << 2 | u64::from(*it)));
            self.apply(
                offset,
                |[order, index, _]| order >> (2 * index) & 3,
                &[order, offset],
                Scalar::Uint,
                Scalar::Uint,
            );
        }
        self.pointer(pointer, place);
        self.push(Op::AddInt(offset, offset, pointer.plus(1)));
        Place::Indirect { array: pointer, offset, plus: 0 }
    }

    /// Writes the two words of a reference.
    fn pointer(&mut self, to: Register, place: Place) {
        match place {
            Place::Direct(register) => {
                self.push(Op::Clear(to, 1));
                self.push(Op::Address(to.plus(1), register));
            }
            Place::Indirect { array, offset, plus } => {
                let plus = self.constant(plus.into());
                self.push(Op::Move(to, array));
                self.push(Op::AddInt(to.plus(1), offset, plus));
            }
        }
    }

    pub(super) fn load(&mut self, place: Place, words: u32) -> Register {
        match place {
            Place::Direct(register) => register,
            Place::Indirect { array, offset, plus } => {
                let to = self.temporary(words);
                self.push(Op::Load { to, array, offset, plus, words });
                to
            }
        }
    }

    pub(super) fn store(&mut self, place: Place, from: Register, words: u32) {
        match place {
            Place::Direct(to) => self.give(to, from, words),
            Place::Indirect { array, offset, plus } => {
                self.push(Op::Store { from, array, offset, plus, words });
            }
        }
    }

    pub(super) fn gather(&mut self, vector: Place, components: &[u8]) -> Register {
        let to = self.temporary(components.len() as u32);
        for (index, component) in (0..).zip(components) {
            let value = self.load(vector.plus((*component).into()), 1);
            self.copy(to.plus(index), value, 1);
        }
        to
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
                self.gather(vector, components)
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
                let (array, to) = (self.value(array), self.temporary(1));
                self.span = expr.span;
                self.push(Op::Length(to, array, *dimension));
                to
            }
            ExprKind::Unary(op, operand) => {
                let operand = self.value(operand);
                self.unary(*op, &expr.ty, operand)
            }
            ExprKind::Binary(op @ (BinaryOp::AndAlso | BinaryOp::OrElse), left, right) => {
                let to = self.temporary(1);
                self.value_into(to, left);
                let skip = self.push(if *op == BinaryOp::AndAlso {
                    Op::JumpUnless(to, 0)
                } else {
                    Op::JumpIf(to, 0)
                });
                self.value_into(to, right);
                self.land([skip]);
                to
            }
            ExprKind::Binary(op, left, right) => {
                let operands = self.values([&**left, right]);
                self.span = expr.span;
                self.binary(*op, &left.ty, operands[0], operands[1])
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                let (to, condition) = (self.temporary(words), self.value(condition));
                let skip = self.push(Op::JumpUnless(condition, 0));
                self.value_into(to, then);
                let end = self.push(Op::Jump(0));
                self.land([skip]);
                self.value_into(to, otherwise);
                self.land([end]);
                to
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
        match &expr.ty {
            Type::Array(element, _) => {
                let (length, offset) = (self.constant(parts.len() as u64), self.constant(0));
                let (array, stride) = (self.new_array(length, expr), self.layouts.stride(element));
                for (index, part) in (0..).zip(parts) {
                    let (top, value) = (self.top, self.value(part));
                    self.store(
                        Place::Indirect { array, offset, plus: index * stride },
                        value,
                        self.layouts.size(element),
                    );
                    self.top = top;
                }
                array
            }
            Type::Vector(..) if parts.len() == 1 && parts[0].ty.shape().is_some_and(|it| it.1 == 1) => {
                let (value, to) = (self.value(&parts[0]), self.temporary(words));
                (0..words).for_each(|index| self.copy(to.plus(index), value, 1));
                to
            }
            Type::Vector(..) => self.row(parts),
            ty => {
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

    fn format(&mut self, pieces: &[ir::Piece], expr: &Expr) -> Register {
        let values = pieces
            .iter()
            .filter_map(|it| if let ir::Piece::Value { value, .. } = it { Some(value) } else { None });
        let (mut registers, to) = (self.values(values).into_iter(), self.temporary(1));
        let piece = |piece: &ir::Piece| match piece {
            ir::Piece::Text(text) => Piece::Text(text.clone()),
            ir::Piece::Value { value, format, width } => Piece::Value {
                at: registers.next().unwrap_or(to),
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
        // What a reference points at may be a temporary, which must lie below the callee's frame.
        let passing = &self.program[id].parameters;
        let argument = |(argument, passing): (&Expr, &Passing)| {
            let words = if *passing == Passing::Value { self.layouts.size(&argument.ty) } else { 2 };
            let to = self.temporary(words);
            if *passing == Passing::Value {
                self.value_into(to, argument);
            } else {
                let place = self.place(argument, false);
                self.pointer(to, place);
            }
            (to, words)
        };
        let arguments: Vec<(Register, u32)> = arguments.iter().zip(passing).map(argument).collect();
        let frame = self.temporary(self.layouts.size(&expr.ty));
        let top = self.top;
        for (from, words) in arguments {
            let to = self.temporary(words);
            self.copy(to, from, words);
        }
        self.span = expr.span;
        self.push(Op::Call(id, frame));
        self.top = top;
        frame
    }

    fn intrinsic(&mut self, intrinsic: Intrinsic, arguments: &[Expr], expr: &Expr) -> Register {
        if let Some(input) = Input::of(intrinsic) {
            return Register(input.0);
        }
        match intrinsic {
            Intrinsic::Math(math) => {
                let values = self.values(arguments);
                self.math(math, &values, arguments, &expr.ty)
            }
            Intrinsic::Atomic(op) => self.atomic(op, arguments, expr),
            _ => {
                let passed = (intrinsic == Intrinsic::Assert).then(|| self.value(&arguments[0]));
                let skip = passed.map(|it| self.push(Op::JumpIf(it, 0)));
                let row = self.row(&arguments[skip.iter().len()..]);
                self.span = expr.span;
                self.push(Op::Intrinsic(intrinsic, row));
                self.land(skip);
                row
            }
        }
    }

    /// With one thread, an atomic operation is an ordinary one.
    fn atomic(&mut self, op: Atomic, arguments: &[Expr], expr: &Expr) -> Register {
        let (ty, words) = (&expr.ty, self.layouts.size(&expr.ty));
        let (place, values) = (self.place(&arguments[0], true), self.values(&arguments[1..]));
        self.span = expr.span;
        let old = self.load(place, words);
        let (old, mut skip) = (self.saved(old, words), None);
        let new = match op {
            Atomic::Add => self.binary(BinaryOp::Add, ty, old, values[0]),
            Atomic::And => self.binary(BinaryOp::And, ty, old, values[0]),
            Atomic::Or => self.binary(BinaryOp::Or, ty, old, values[0]),
            Atomic::Xor => self.binary(BinaryOp::Xor, ty, old, values[0]),
            Atomic::Min => self.each_component(Math::Min, &[old, values[0]], ty, ty),
            Atomic::Max => self.each_component(Math::Max, &[old, values[0]], ty, ty),
            Atomic::Exchange => values[0],
            Atomic::CompareExchange => {
                let bits = if words == 2 { Type::LONG } else { Type::UINT };
                let equal = self.binary(BinaryOp::Equal, &bits, old, values[1]);
                skip = Some(self.push(Op::JumpUnless(equal, 0)));
                values[0]
            }
        };
        self.store(place, new, words);
        self.land(skip);
        old
    }
}

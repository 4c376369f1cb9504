//! Places: finding them, and loading and storing through them.

use warpscope_base::invariant;
use warpscope_script::ir::{Expr, ExprKind, Passing, Scalar, Type};

use super::arithmetic::component_words;
use super::expression::has_effects;
use super::{Compiler, Op, Place, REFERENCE_WORDS, Register};

impl Place {
    pub fn plus(self, words: u32) -> Self {
        match self {
            Self::Direct(register) => Self::Direct(register.plus(words)),
            Self::Indirect { array, offset, plus } => Self::Indirect { array, offset, plus: plus + words },
        }
    }
}

impl Compiler<'_> {
    /// Any expression, as somewhere in memory. If `lasting`, it stays the same place whatever runs next.
    pub(super) fn place(&mut self, expr: &Expr, lasting: bool) -> Place {
        match &expr.kind {
            ExprKind::Local(id) => {
                let at = self.local(*id);
                match self.program[self.function].parameters.get(id.0 as usize) {
                    Some(Passing::Reference) => Place::Indirect { array: at, offset: at.plus(1), plus: 0 },
                    Some(Passing::Value) | None => Place::Direct(at),
                }
            }
            ExprKind::Global(id) => self.code.globals[id.0 as usize],
            ExprKind::Field(base, index) if let Type::Struct(id) = base.ty => {
                self.place(base, lasting).plus(self.layouts.offsets(id)[*index as usize])
            }
            ExprKind::Field(base, _) => {
                invariant::broken("only a struct has fields");
                self.place(base, lasting)
            }
            ExprKind::Swizzle(base, components) if components.len() == 1 => {
                self.place(base, lasting).plus(u32::from(components[0]) * component_words(&expr.ty))
            }
            ExprKind::Index(base, indices) if base.ty.is_array() => {
                self.element(base, indices, expr, lasting)
            }
            ExprKind::Index(base, indices) => self.indexed_part(base, &indices[0], expr),
            _ => Place::Direct(self.value(expr)),
        }
    }

    fn element(&mut self, base: &Expr, indices: &[Expr], expr: &Expr, lasting: bool) -> Place {
        let mut array = self.value(base);
        if lasting || indices.iter().any(has_effects) {
            array = self.saved(array, 1);
        }
        let signed = indices.iter().any(|index| index.ty == Type::INT);
        let indices = if let [index] = indices { self.value(index) } else { self.row(indices) };
        let offset = self.temporary(1);
        self.span = expr.span;
        let at = self.push(Op::Element { to: offset, array, indices, signed });

        self.name_operand(at, base);
        Place::Indirect { array, offset, plus: 0 }
    }

    /// Notes what the script calls the reference that an operation follows, for the message if it fails.
    pub(super) fn name_operand(&mut self, at: usize, reference: &Expr) {
        let function = &self.program[self.function];
        let name = match &reference.kind {
            _ if function.is_system => return,
            ExprKind::Global(id) => &self.program[*id].path,
            ExprKind::Local(id) if !function[*id].generated => &function[*id].name,
            ExprKind::Field(owner, index) if let Type::Struct(id) = owner.ty => {
                &self.program[id].fields[*index as usize].name
            }
            _ => return,
        };
        self.code.array_names.insert(at as u32, name.clone());
    }

    /// A vector's component, a matrix's row or an element of an inline array, by an index that is computed.
    fn indexed_part(&mut self, base: &Expr, index: &Expr, expr: &Expr) -> Place {
        let count = match base.ty {
            Type::Vector(_, count) | Type::Matrix(count, _) => count.into(),
            Type::Inline(_, length) => length,
            _ => {
                invariant::broken("what is indexed is an array, a vector or a matrix");
                0
            }
        };
        let (whole, order) = base.split_swizzle();
        let place = self.place(whole, true);
        let reference = self.temporary(REFERENCE_WORDS);
        let index = self.value(index);
        let offset = self.temporary(1);
        self.span = expr.span;
        let stride = self.layouts.stride(&expr.ty);
        self.push(Op::Part { to: offset, index, count, stride });

        // In `v.zyx[i]` the index goes through the swizzle, which is a table of four bits for each word.
        if !order.is_empty() {
            let table = order
                .iter()
                .rev()
                .fold(0, |bits, component| bits << (4 * stride) | u64::from(u32::from(*component) * stride));
            let table = self.constant(table);
            let look_up = |[table, word, _]: [u64; 3]| table >> (4 * word) & 15;
            self.apply(offset, look_up, &[table, offset], Scalar::Uint, Scalar::Uint);
        }
        self.refer_to(reference, place);
        self.push(Op::AddInt(offset, offset, reference.plus(1)));
        Place::Indirect { array: reference, offset, plus: 0 }
    }

    /// Writes the two words of a reference.
    pub(super) fn refer_to(&mut self, to: Register, place: Place) {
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

    /// Loads a swizzle.
    pub(super) fn gather(&mut self, vector: Place, components: &[u8], ty: &Type) -> Register {
        let each = component_words(ty);
        let to = self.temporary(components.len() as u32 * each);
        for (index, component) in (0..).zip(components) {
            let value = self.load(vector.plus(u32::from(*component) * each), each);
            self.copy(to.plus(index * each), value, each);
        }
        to
    }
}

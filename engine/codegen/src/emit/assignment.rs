//! Assignments, in C#'s order: the target's indices, its old value if there is an operator, then the right side.

use warpscope_base::layout::COMPONENTS;
use warpscope_script::ir::{BinaryOp, Expr};

use super::Emitter;
use super::expression::is_exact_remainder;
use super::place::Place;
use crate::module::Form;
use crate::value::{Value, Volatility};

/// The right side of an assignment, with the lines that it needs held back.
struct RightSide {
    lines: Vec<String>,
    value: Value,
}

impl Emitter<'_, '_> {
    pub(super) fn assign(&mut self, target: &Expr, op: Option<BinaryOp>, source: &Expr) {
        if target.ty.is_array() {
            let help = "assign arrays in CPU code, or pass them to the kernel as arguments";
            return self.refuse(target.span, "GPU code cannot change which array a variable holds", help);
        }
        let (whole, components) = target.split_swizzle();
        let place = self.place(whole);
        // WGSL's own assignment serves where nothing is converted on the way to memory.
        let is_direct = self.form_of(&place) != Form::Atomic
            && !target.ty.holds_bools()
            && self.packed_element(&place).is_none();
        let (lines, value) = self.aside(|this| this.value(source));
        let right = RightSide { lines, value };

        match op {
            _ if !components.is_empty() => self.assign_components(place, components, target, op, right),
            Some(op) if is_direct && right.lines.is_empty() && !is_exact_remainder(op, &target.ty) => {
                let value = self.right_operand(op, right.value);
                let target = self.target(&place, target.span);
                self.line(format!("{target} {}= {};", op.symbol(), value.text));
            }
            Some(op) => self.read_and_replace(place, target, op, right),
            None => self.replace(place, target, is_direct, right),
        }
    }

    fn replace(&mut self, mut place: Place, target: &Expr, is_direct: bool, right: RightSide) {
        let place_complete_at = self.body.lines.len();
        self.body.lines.extend(right.lines);
        let mut value = right.value;
        if is_direct && place.values().iter().all(|index| index.volatility != Volatility::Volatile) {
            value = self.inline(value);
        } else {
            self.protect(place.values(), place_complete_at);
        }
        self.store(&place, value, target.span);
    }

    fn read_and_replace(&mut self, mut place: Place, target: &Expr, op: BinaryOp, right: RightSide) {
        self.pin_all(place.values());
        let old = self.load(&place, target.span);
        let new = self.combine(old, op, right, target);
        self.store(&place, new, target.span);
    }

    /// WGSL cannot assign to a swizzle of several components.
    fn assign_components(
        &mut self,
        mut vector: Place,
        components: &[u8],
        target: &Expr,
        op: Option<BinaryOp>,
        right: RightSide,
    ) {
        self.pin_all(vector.values());
        let parts: Vec<Place> =
            components.iter().map(|&index| self.part(vector.clone(), index.into())).collect();
        let mut value = match op {
            Some(op) => {
                let loaded: Vec<Value> = parts.iter().map(|part| self.load(part, target.span)).collect();
                let old = Value::call(&self.module.type_text(&target.ty, Form::Plain), &loaded);
                self.combine(old, op, right, target)
            }
            None => {
                self.body.lines.extend(right.lines);
                right.value
            }
        };
        self.pin_all(vec![&mut value]);
        for (part, component) in parts.iter().zip(COMPONENTS) {
            self.store(part, value.dot(component), target.span);
        }
    }

    /// `old op right`, with the old value read before the right side's lines run.
    fn combine(&mut self, mut old: Value, op: BinaryOp, right: RightSide, target: &Expr) -> Value {
        let read_at = self.body.lines.len();
        self.body.lines.extend(right.lines);
        self.protect(vec![&mut old], read_at);
        self.binary(op, old, right.value, &target.ty)
    }
}

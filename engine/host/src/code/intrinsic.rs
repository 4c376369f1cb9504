//! What each intrinsic becomes.

use warpscope_codegen::Input;
use warpscope_script::ir::{Atomic, BinaryOp, Expr, Intrinsic, Type};

use super::arithmetic::component_type;
use super::{Builtin, Compiler, Op, Register, math};
use crate::input;

fn input_register(input: Input) -> Register {
    Register(input::address(input) as u32)
}

impl Compiler<'_> {
    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, arguments: &[Expr], expr: &Expr) -> Register {
        let builtin = match intrinsic {
            Intrinsic::Math(math) => {
                let values = self.values(arguments);
                return self.math(math, &values, arguments, &expr.ty);
            }
            Intrinsic::Atomic(op) => return self.atomic(op, arguments, expr),
            Intrinsic::Assert => return self.assert(arguments, expr),
            Intrinsic::IsOnGpu => return self.constant(0),
            Intrinsic::Time => return input_register(Input::Time),
            Intrinsic::DeltaTime => return input_register(Input::DeltaTime),
            Intrinsic::Frame => return input_register(Input::Frame),
            Intrinsic::Mouse(part) => return input_register(Input::Mouse(part)),
            Intrinsic::ClassOf => return self.on_object(Op::ClassOf, &arguments[0], expr),
            Intrinsic::IsA(class) => {
                return self.on_object(|to, object| Op::IsA(to, object, class), &arguments[0], expr);
            }
            Intrinsic::Throw => {
                return self.on_object(|_, exception| Op::Throw(exception), &arguments[0], expr);
            }
            Intrinsic::Host(call) => Builtin::Host(call),
            Intrinsic::Print => Builtin::Print,
            Intrinsic::Dispatch(kernel) => Builtin::Dispatch(kernel),
            Intrinsic::Render(method) => Builtin::Render(method),
            Intrinsic::ArrayCopy => Builtin::ArrayCopy,
            Intrinsic::ArrayFill => Builtin::ArrayFill,
            Intrinsic::ArraySort => Builtin::ArraySort,
            Intrinsic::StringUnits => Builtin::StringUnits,
            Intrinsic::StringFromUnits => Builtin::StringFromUnits,
            Intrinsic::GroupId
            | Intrinsic::LocalId
            | Intrinsic::LocalIndex
            | Intrinsic::GroupSize
            | Intrinsic::GroupCount
            | Intrinsic::GroupSync
            | Intrinsic::OutOfBounds
            | Intrinsic::Wave(_)
            | Intrinsic::Draw(_) => Builtin::KernelOnly,
        };
        self.builtin(builtin, arguments, expr)
    }

    fn on_object(&mut self, op: impl Fn(Register, Register) -> Op, object: &Expr, expr: &Expr) -> Register {
        let handle = self.value(object);
        let to = self.temporary(1);
        self.span = expr.span;
        self.push(op(to, handle));
        to
    }

    fn builtin(&mut self, builtin: Builtin, arguments: &[Expr], expr: &Expr) -> Register {
        let row = self.row(arguments);
        // The result may be longer than the arguments.
        self.temporary(self.layouts.size(&expr.ty));
        self.span = expr.span;
        self.push(Op::Builtin(builtin, row));
        row
    }

    /// The message is evaluated only on failure.
    fn assert(&mut self, arguments: &[Expr], expr: &Expr) -> Register {
        let holds = self.value(&arguments[0]);
        let skip = self.push(Op::JumpIf(holds, Op::UNRESOLVED));
        let row = self.builtin(Builtin::Fail, &arguments[1..], expr);
        self.land([skip]);
        row
    }

    /// With one thread, an atomic operation is an ordinary one.
    fn atomic(&mut self, op: Atomic, arguments: &[Expr], expr: &Expr) -> Register {
        let ty = &expr.ty;
        let words = self.layouts.size(ty);
        let place = self.place(&arguments[0], true);
        let values = self.values(&arguments[1..]);
        self.span = expr.span;
        let old = self.load(place, words);
        let old = self.saved(old, words);

        let mut skip = None;
        let new = match op {
            Atomic::Add => self.binary(BinaryOp::Add, ty, old, values[0]),
            Atomic::And => self.binary(BinaryOp::And, ty, old, values[0]),
            Atomic::Or => self.binary(BinaryOp::Or, ty, old, values[0]),
            Atomic::Xor => self.binary(BinaryOp::Xor, ty, old, values[0]),
            Atomic::Min => self.map(math::min(component_type(ty)), &[old, values[0]], ty, ty),
            Atomic::Max => self.map(math::max(component_type(ty)), &[old, values[0]], ty, ty),
            Atomic::Exchange => values[0],
            Atomic::CompareExchange => {
                let bits = if words == 2 { Type::LONG } else { Type::UINT };
                let equal = self.binary(BinaryOp::Equal, &bits, old, values[1]);
                skip = Some(self.push(Op::JumpUnless(equal, Op::UNRESOLVED)));
                values[0]
            }
        };
        self.store(place, new, words);
        self.land(skip);
        old
    }
}

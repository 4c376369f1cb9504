//! Atomic built-ins.

use warpscope_base::finding::Finding;
use warpscope_base::layout::Scalar;
use warpscope_simt::code::function::{Comparison, Function};
use warpscope_simt::code::op::{Atomic, Op, Reg};
use warpscope_wgsl_syntax::TextRange;
use warpscope_wgsl_typed::ir::{Builtin, ExpressionKind};

use crate::lower::call::BuiltinCall;
use crate::lower::value::{Value, by_kind};
use crate::lower::{Lowerer, Result};

impl BuiltinCall<'_> {
    /// Of what the first argument points at: the `a[i]` of `&a[i]`.
    fn target_range(&self) -> TextRange {
        match self.call.arguments.first().map(|pointer| &pointer.kind) {
            Some(ExpressionKind::AddressOf(target)) => target.range,
            _ => self.call.range,
        }
    }
}

impl Lowerer<'_> {
    pub(super) fn atomic_builtin(&mut self, call: &BuiltinCall) -> Result<Option<Value>> {
        let pointer = call.argument(0)?.as_pointer()?;
        match call.builtin {
            Builtin::AtomicLoad => self.load(pointer, call.call.range).map(Some),
            Builtin::AtomicStore => {
                self.store(pointer, &call.value(1)?.regs, call.target_range(), call.call.range);
                Ok(None)
            }
            _ => self.read_modify_write(call).map(Some),
        }
    }

    fn read_modify_write(&mut self, call: &BuiltinCall) -> Result<Value> {
        let pointer = call.argument(0)?.as_pointer()?;
        let resource = pointer.resource()?;
        let compares = call.builtin == Builtin::AtomicCompareExchangeWeak;
        let expected = if compares { Some(call.value(1)?.regs[0]) } else { None };
        let operand = call.value(if compares { 2 } else { 1 })?;
        let scalar = operand.scalar();
        if !matches!(scalar, Scalar::I32 | Scalar::U32) {
            return Err(self.unsimulated(call.call.range, &format!("atomics of `{}`", scalar.name())));
        }

        let mut value = operand.regs[0];
        let function = match call.builtin {
            Builtin::AtomicAdd => Function::Add,
            // An atomic's function takes the old word second, so it cannot subtract from it.
            Builtin::AtomicSub => {
                value = self.code.apply(Function::Subtract, &[Reg::ZERO, value]);
                Function::Add
            }
            Builtin::AtomicAnd => Function::And,
            Builtin::AtomicXor => Function::Xor,
            Builtin::AtomicOr => Function::Or,
            Builtin::AtomicMin => by_kind(scalar, Function::MinU, Function::MinI, Function::MinF),
            Builtin::AtomicMax => by_kind(scalar, Function::MaxU, Function::MaxI, Function::MaxF),
            Builtin::AtomicExchange | Builtin::AtomicCompareExchangeWeak => Function::Move,
            _ => return Err(Finding::internal("this built-in changes an atomic")),
        };

        let old = self.code.fresh();
        let address = self.address(pointer, call.target_range());
        self.code.ir.resources[resource as usize].is_written = true;
        let atomic = Atomic { resource, address, function, value, expected, old: Some(old) };
        self.code.push(Op::Atomic(Box::new(atomic)));

        let exchanged = expected.map(|expected| self.code.compare(Comparison::Equal, old, expected));
        Ok(Value { ty: self.ty(call.result_type()?)?, regs: [old].into_iter().chain(exchanged).collect() })
    }
}

//! Atomic built-ins.

use warpscope_base::finding::Finding;
use warpscope_base::layout::Scalar;
use warpscope_simt::code::function::{Comparison, Function};
use warpscope_simt::code::op::Atomic;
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

/// What makes the new value of an atomic or a texel, from the operand and the old value.
pub fn atomic_function(builtin: Builtin, scalar: Scalar) -> Result<Function> {
    use Builtin::*;
    use Function as F;
    Ok(match builtin {
        AtomicAdd | AtomicSub | TextureAtomicAdd => by_kind(scalar, F::Add, F::Add, F::AddF),
        AtomicAnd | TextureAtomicAnd => F::And,
        AtomicXor | TextureAtomicXor => F::Xor,
        AtomicOr | TextureAtomicOr => F::Or,
        AtomicMin | TextureAtomicMin => by_kind(scalar, F::MinU, F::MinI, F::MinF),
        AtomicMax | TextureAtomicMax => by_kind(scalar, F::MaxU, F::MaxI, F::MaxF),
        AtomicExchange | AtomicCompareExchangeWeak => F::Move,
        _ => return Err(Finding::internal("this built-in changes an atomic")),
    })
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
        let function = atomic_function(call.builtin, operand.scalar())?;
        // The function takes the old value second, so it cannot subtract from it.
        let subtracts = call.builtin == Builtin::AtomicSub;
        let value = if subtracts { self.code.negate(operand).regs[0] } else { operand.regs[0] };

        let old = self.code.fresh_like(value);
        let address = self.address(pointer, call.target_range());
        self.code.ir.resources[resource as usize].is_written = true;
        let atomic = Atomic { resource, address, function, value, expected, old: Some(old) };
        self.code.push_atomic(atomic);
        self.audit_atomic(call, &Value::single(operand.scalar(), value));

        let exchanged = expected.map(|expected| self.code.compare(Comparison::Equal, old, expected));
        Ok(Value { ty: self.ty(call.result_type()?)?, regs: [old].into_iter().chain(exchanged).collect() })
    }
}

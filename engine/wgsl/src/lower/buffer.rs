//! Lengths of arrays and buffers, and views of a buffer's bytes as another type.

use warpscope_base::finding::Finding;
use warpscope_base::layout::Scalar;
use warpscope_simt::code::function::Function;
use warpscope_simt::code::op::{Guard, Index, Reg};
use warpscope_wgsl_typed::ir::Builtin;

use crate::lower::builder::Builder;
use crate::lower::call::BuiltinCall;
use crate::lower::pointer::Pointer;
use crate::lower::value::Value;
use crate::lower::{Lowered, Lowerer, Result};

impl Lowerer<'_> {
    pub(super) fn buffer_builtin(&mut self, call: &BuiltinCall) -> Result<Lowered> {
        let pointer = call.argument(0)?.as_pointer()?;
        let length = match call.builtin {
            Builtin::ArrayLength => pointer.view_length.unwrap_or(self.lengths[pointer.resource()? as usize]),
            Builtin::BufferLength => self.buffer_length(pointer)?,
            _ => return self.view(call, pointer).map(Lowered::Pointer),
        };
        Ok(Lowered::Value(Value::single(Scalar::U32, length)))
    }

    /// In bytes.
    fn buffer_length(&mut self, buffer: &Pointer) -> Result<Reg> {
        Ok(match buffer.buffer_bytes {
            Some(bytes) => self.code.constant(bytes),
            None => self.code.apply_with(Function::Multiply, self.lengths[buffer.resource()? as usize], 4),
        })
    }

    /// A view that does not fit is no fault until something goes through it, so the pointer carries its guards.
    fn view(&mut self, call: &BuiltinCall, buffer: &Pointer) -> Result<Pointer> {
        let viewed = call.result_type()?.view().ok_or_else(|| Finding::internal("a view is a pointer"))?;
        let ty = self.ty(&viewed.ty)?;
        let array = ty.runtime_array().map(|(start, _, stride)| (start, stride));
        let least =
            self.code.constant(array.map_or(ty.size(), |(start, stride)| start.saturating_add(stride)));
        let end = self.buffer_length(buffer)?;

        // The offset is rounded down to the type's alignment.
        let given = call.value(1)?;
        let is_signed = given.scalar() == Scalar::I32;
        let align = ty.align();
        let offset = self.code.apply_with(Function::And, given.regs[0], !(align - 1));
        let aligned_units = self.code.apply_with(Function::ShiftRightU, offset, align.trailing_zeros());

        let mut view = buffer.viewed_as(ty, offset);
        view.address.indices.push(Index::unbounded(aligned_units, align));
        let guards = &mut view.address.guards;
        let mut size = if call.builtin == Builtin::BufferArrayView {
            let size = call.value(2)?.regs[0];
            guards.push(Guard::View { offset, is_signed, bytes: size, end });
            let own_end = self.code.apply(Function::Add, &[offset, size]);
            guards.push(Guard::View { offset, is_signed, bytes: least, end: own_end });
            size
        } else {
            guards.push(Guard::View { offset, is_signed, bytes: least, end });
            self.code.saturating_subtract(end, offset)
        };

        if let Some((start, stride)) = array {
            let start = self.code.constant(start);
            size = self.code.saturating_subtract(size, start);
            view.view_length = Some(self.code.apply_with(Function::DivideU, size, stride));
        }
        Ok(view)
    }
}

impl Builder {
    fn saturating_subtract(&mut self, from: Reg, amount: Reg) -> Reg {
        let taken = self.apply(Function::MinU, &[from, amount]);
        self.apply(Function::Subtract, &[from, taken])
    }
}

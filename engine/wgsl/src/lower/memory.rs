//! Variables, and what goes through pointers to them: loads and stores.

use warpscope_base::finding::Finding;
use warpscope_base::layout::{Scalar, Type};
use warpscope_simt::code::function::Function;
use warpscope_simt::code::op::{Address, Cells, Op, Part, Reg, Transfer};
use warpscope_wgsl_syntax::TextRange;
use warpscope_wgsl_typed::ir::Name;

use crate::lower::pointer::{Pointer, Root, Subscript};
use crate::lower::value::Value;
use crate::lower::{Lowered, Lowerer, Result};

/// The scalars and vectors of a type.
fn collect_parts(ty: &Type, offset: u32, found: &mut Vec<Part>) {
    // A scalar of 64 bits moves as two words.
    let part = |scalar: Scalar, count: u32| Part {
        offset,
        components: count * scalar.size().div_ceil(4),
        component_bytes: scalar.size().min(4),
    };
    match (ty, ty.as_scalar()) {
        (_, Some(scalar)) => found.push(part(scalar, 1)),
        (&Type::Vector { scalar, size }, _) => found.push(part(scalar, size)),
        _ => ty.parts().for_each(|(at, part)| collect_parts(&part, offset + at, found)),
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn new_variable(&mut self, declared: &'a Name, start: &Value) -> Pointer {
        let name = self.places.name(declared).map_or(declared.text.as_str(), |(name, _)| name);
        Pointer::new(name, Root::Cells(self.code.copy(&start.regs).into()), start.ty.clone())
    }

    /// A member, an element, a column or a component, of a value or through a pointer.
    #[inline(never)]
    pub(super) fn part(&mut self, base: Lowered, index: &Value, range: TextRange) -> Result<Lowered> {
        match base {
            Lowered::Pointer(pointer) => self.descend(pointer, index).map(Lowered::Pointer),
            Lowered::Value(value) => self.part_of_value(value, index, range).map(Lowered::Value),
            Lowered::Resource(_) => Err(Finding::internal("a texture or a sampler is not indexed")),
        }
    }

    pub(super) fn descend(&mut self, mut pointer: Pointer, index: &Value) -> Result<Pointer> {
        let from = self.code.narrow_index(index.regs[0]);
        let is_signed = matches!(index.scalar(), Scalar::I32 | Scalar::I64);
        pointer.descend(
            Subscript { from, wide: self.code.pair(index.regs[0]), is_signed },
            self.code.known(from),
        )?;
        Ok(pointer)
    }

    /// A value is indexed as if it were a variable.
    fn part_of_value(&mut self, value: Value, index: &Value, range: TextRange) -> Result<Value> {
        // A fault calls it by the text before the first index or member.
        let text = self.places.shader.text.get(range.bytes()).unwrap_or("");
        let name = self.places.written_name(text[..text.find(['[', '.']).unwrap_or(text.len())].trim());
        let pointer = self.descend(Pointer::new(name, Root::Cells(value.regs.into()), value.ty), index)?;
        match pointer.fixed_cells() {
            Some(regs) => Ok(Value { regs: regs.into(), ty: pointer.ty }),
            None => self.load(&pointer, range),
        }
    }

    pub(super) fn address(&self, pointer: &Pointer, range: TextRange) -> Address {
        Address {
            span: self.places.span(range),
            statement: self.frame.scope.statement,
            ..pointer.address.clone()
        }
    }

    fn cell_access(&mut self, pointer: &Pointer, all: &[Reg], values: Vec<Reg>, range: TextRange) -> Cells {
        self.code.size += all.len() / 8;
        Cells { cells: all.into(), address: self.address(pointer, range), values, live_until: 0 }
    }

    /// `call` is the place of the `atomicLoad` or `atomicStore`, if it is one.
    fn transfer(&self, pointer: &Pointer, resource: u32, range: TextRange, call: TextRange) -> Box<Transfer> {
        let is_atomic = matches!(pointer.ty, Type::Atomic(_));
        // Generated code writes a plain access to an atomic as `atomicLoad` or `atomicStore`. It can still race.
        let is_plain = || self.places.is_plain_access(call);
        let mut parts = Vec::new();
        collect_parts(&pointer.ty, 0, &mut parts);
        Box::new(Transfer {
            resource,
            address: self.address(pointer, range),
            parts,
            values: Vec::new(),
            is_atomic: is_atomic && !is_plain(),
            vector_bytes: pointer.vector_bytes,
        })
    }

    /// Applies `function` to those of the registers that are `f16`s.
    fn convert_halves(&mut self, parts: &[Part], regs: &[Reg], function: Function) -> Vec<Reg> {
        let mut sizes =
            parts.iter().flat_map(|part| std::iter::repeat_n(part.component_bytes, part.components as usize));
        let convert = |&reg: &Reg| {
            // A scalar of 64 bits is two of the parts' components.
            let size = sizes.nth(self.code.pair(reg).is_some().into());
            if size == Some(2) { self.code.apply(function, &[reg]) } else { reg }
        };
        regs.iter().map(convert).collect()
    }

    pub(super) fn load(&mut self, pointer: &Pointer, range: TextRange) -> Result<Value> {
        self.check_size(&pointer.ty)?;
        let ty = pointer.ty.as_scalar().map_or_else(|| pointer.ty.clone(), Type::Scalar);
        if let Some(regs) = pointer.fixed_cells() {
            // The variable may change while the value is still in use. The optimiser drops the copy if not.
            return Ok(Value { ty, regs: self.code.copy(regs) });
        }

        let mut regs: Vec<Reg> =
            self.code.zeros(&ty).into_iter().map(|zero| self.code.fresh_like(zero)).collect();
        match &pointer.root {
            Root::Cells(all) => {
                let cells = self.cell_access(pointer, all, regs.clone(), range);
                self.code.push_cells(&cells, true);
            }
            &Root::Memory(resource) => {
                let mut transfer = self.transfer(pointer, resource, range, range);
                transfer.values = self.code.words(&regs);
                let parts = transfer.parts.clone();
                self.code.push(Op::Load(transfer));
                regs = self.convert_halves(&parts, &regs, Function::FloatOfHalfBits);
            }
        }
        Ok(Value { ty, regs })
    }

    pub(super) fn store(
        &mut self,
        pointer: &Pointer,
        values: &[Reg],
        target: TextRange,
        statement: TextRange,
    ) {
        if let Some(regs) = pointer.fixed_cells() {
            self.code.assign_all(regs, values);
            return;
        }
        match &pointer.root {
            Root::Cells(all) => {
                let cells = self.cell_access(pointer, all, values.into(), target);
                self.code.push_cells(&cells, false);
            }
            &Root::Memory(resource) => {
                let mut transfer = self.transfer(pointer, resource, target, statement);
                let stored = self.convert_halves(&transfer.parts, values, Function::HalfBitsOfF);
                transfer.values = self.code.words(&stored);
                self.code.ir.resources[resource as usize].is_written = true;
                self.code.push(Op::Store(transfer));
            }
        }
    }
}

//! Variables, and what goes through pointers to them: loads, stores and atomics.

use naga::{AtomicFunction, Expression, Handle};
use warpscope_base::layout::{Scalar, Type};
use warpscope_simt::code::function::{Comparison, Function};
use warpscope_simt::code::op::{Address, Atomic, Cells, Op, Part, Reg, Transfer};

use crate::lower::pointer::{Pointer, Root};
use crate::lower::types::cells;
use crate::lower::value::{Value, by_kind};
use crate::lower::{Lowered, Lowerer, Result};

/// The scalars and vectors of a type.
fn collect_parts(ty: &Type, offset: u32, found: &mut Vec<Part>) {
    match (ty, ty.as_scalar()) {
        (_, Some(scalar)) => found.push(Part { offset, components: 1, component_bytes: scalar.size() }),
        (&Type::Vector { scalar, size }, _) => {
            found.push(Part { offset, components: size, component_bytes: scalar.size() })
        }
        _ => ty.parts().for_each(|(at, part)| collect_parts(&part, offset + at, found)),
    }
}

impl Lowerer<'_> {
    pub(super) fn new_variable(&mut self, name: &str, start: &Value) -> Pointer {
        Pointer::new(name, Root::Cells(self.code.copy(&start.regs).into()), start.ty.clone())
    }

    /// Declares it here, unless that has been done.
    pub(super) fn local_variable(
        &mut self,
        handle: Handle<naga::LocalVariable>,
        name: Option<&str>,
    ) -> Result<Pointer> {
        if let Some(known) = self.frame.variables.get(&handle) {
            return Ok(known.clone());
        }
        let variable = &self.frame.function.ok_or_else(|| self.unexpected())?.local_variables[handle];
        let start = match variable.init {
            Some(init) => self.value(init)?,
            None => self.zero(variable.ty)?,
        };
        let pointer = self.new_variable(name.or(variable.name.as_deref()).unwrap_or(""), &start);
        self.frame.variables.insert(handle, pointer.clone());
        Ok(pointer)
    }

    /// A member, an element, a column or a component, of a value or through a pointer.
    pub(super) fn part(
        &mut self,
        base: Handle<Expression>,
        index: &Value,
        span: naga::Span,
    ) -> Result<Lowered> {
        match self.lowered(base)? {
            Lowered::Pointer(pointer) => Ok(Lowered::Pointer(self.descend(pointer, index)?)),
            Lowered::Value(value) => Ok(Lowered::Value(self.part_of_value(value, index, span)?)),
            Lowered::Resource(_) => Err(self.unexpected()),
        }
    }

    fn descend(&self, mut pointer: Pointer, index: &Value) -> Result<Pointer> {
        let reg = index.regs[0];
        let is_signed = index.scalar() == Scalar::I32;
        pointer.descend(reg, self.code.known(reg), is_signed).ok_or_else(|| self.unexpected())?;
        Ok(pointer)
    }

    /// A value is indexed as if it were a variable.
    fn part_of_value(&mut self, value: Value, index: &Value, span: naga::Span) -> Result<Value> {
        // A fault calls it by the text before the first index or member.
        let text = self.range(span).and_then(|range| self.shader.text.get(range)).unwrap_or("");
        let name = text[..text.find(['[', '.']).unwrap_or(text.len())].trim();
        let pointer = self.descend(Pointer::new(name, Root::Cells(value.regs.into()), value.ty), index)?;
        match pointer.fixed_cells() {
            Some(regs) => Ok(Value { regs: regs.into(), ty: pointer.ty }),
            None => self.load(&pointer, span),
        }
    }

    fn address(&self, pointer: &Pointer, span: naga::Span) -> Address {
        Address { span: self.span(span), ..pointer.address.clone() }
    }

    fn cell_access(
        &mut self,
        pointer: &Pointer,
        all: &[Reg],
        values: Vec<Reg>,
        span: naga::Span,
    ) -> Box<Cells> {
        self.code.size += all.len() / 8;
        Box::new(Cells { cells: all.into(), address: self.address(pointer, span), values, live_until: 0 })
    }

    /// `call` is the place of the `atomicLoad` or `atomicStore`, if it is one.
    fn transfer(
        &self,
        pointer: &Pointer,
        resource: u32,
        span: naga::Span,
        call: naga::Span,
    ) -> Box<Transfer> {
        let is_atomic = matches!(pointer.ty, Type::Atomic(_));
        // Generated code writes a plain access to an atomic as `atomicLoad` or `atomicStore`. It can still race.
        let is_plain = || self.range(call).is_some_and(|range| self.places.is_plain_access(range));
        let mut parts = Vec::new();
        collect_parts(&pointer.ty, 0, &mut parts);
        Box::new(Transfer {
            resource,
            address: self.address(pointer, span),
            parts,
            values: Vec::new(),
            is_atomic: is_atomic && !is_plain(),
            vector_bytes: pointer.vector_bytes,
        })
    }

    /// Applies `function` to those of the registers that are `f16`s.
    fn convert_halves(&mut self, parts: &[Part], regs: &[Reg], function: Function) -> Vec<Reg> {
        let sizes =
            parts.iter().flat_map(|part| std::iter::repeat_n(part.component_bytes, part.components as usize));
        sizes
            .zip(regs)
            .map(|(size, &reg)| if size == 2 { self.code.apply(function, &[reg]) } else { reg })
            .collect()
    }

    pub(super) fn load(&mut self, pointer: &Pointer, span: naga::Span) -> Result<Value> {
        self.check_size(&pointer.ty)?;
        let ty = pointer.ty.as_scalar().map_or_else(|| pointer.ty.clone(), Type::Scalar);
        if let Some(regs) = pointer.fixed_cells() {
            // The variable may change while the value is still in use. The optimiser drops the copy if not.
            return Ok(Value { ty, regs: self.code.copy(regs) });
        }

        let mut regs: Vec<Reg> = (0..cells(&ty)).map(|_| self.code.fresh()).collect();
        match &pointer.root {
            Root::Cells(all) => {
                let cells = self.cell_access(pointer, all, regs.clone(), span);
                self.code.push(Op::ReadCells(cells));
            }
            &Root::Memory(resource) => {
                let mut transfer = self.transfer(pointer, resource, span, span);
                let parts = transfer.parts.clone();
                transfer.values.clone_from(&regs);
                self.code.push(Op::Load(transfer));
                regs = self.convert_halves(&parts, &regs, Function::FloatOfHalfBits);
            }
        }
        Ok(Value { ty, regs })
    }

    pub(super) fn store(
        &mut self,
        pointer: &Pointer,
        value: &Value,
        target: naga::Span,
        statement: naga::Span,
    ) {
        if let Some(regs) = pointer.fixed_cells() {
            self.code.assign_all(regs, &value.regs);
            return;
        }
        let op = match &pointer.root {
            Root::Cells(all) => Op::WriteCells(self.cell_access(pointer, all, value.regs.clone(), target)),
            &Root::Memory(resource) => {
                let mut transfer = self.transfer(pointer, resource, target, statement);
                transfer.values = self.convert_halves(&transfer.parts, &value.regs, Function::HalfBitsOfF);
                self.code.ir.resources[resource as usize].is_written = true;
                Op::Store(transfer)
            }
        };
        self.code.push(op);
    }

    pub(super) fn atomic(
        &mut self,
        pointer: Handle<Expression>,
        fun: AtomicFunction,
        value: Handle<Expression>,
        result: Option<Handle<Expression>>,
        span: naga::Span,
    ) -> Result {
        let target = self.frame.expressions.get_span(pointer);
        let pointer = self.pointer(pointer)?;
        let operand = self.value(value)?;
        let resource = pointer.resource().ok_or_else(|| self.unexpected())?;

        let mut value = operand.regs[0];
        let mut expected = None;
        let function = match fun {
            AtomicFunction::Add => Function::Add,
            // An atomic's function takes the old word second, so it cannot subtract from it.
            AtomicFunction::Subtract => {
                value = self.code.apply(Function::Subtract, &[Reg::ZERO, value]);
                Function::Add
            }
            AtomicFunction::And => Function::And,
            AtomicFunction::ExclusiveOr => Function::Xor,
            AtomicFunction::InclusiveOr => Function::Or,
            AtomicFunction::Min => by_kind(operand.scalar(), Function::MinU, Function::MinI, Function::MinF),
            AtomicFunction::Max => by_kind(operand.scalar(), Function::MaxU, Function::MaxI, Function::MaxF),
            AtomicFunction::Exchange { compare: None } => Function::Move,
            AtomicFunction::Exchange { compare: Some(compare) } => {
                expected = Some(self.value(compare)?.regs[0]);
                Function::Move
            }
        };

        let old = self.code.fresh();
        let address = self.address(&pointer, if target.is_defined() { target } else { span });
        self.code.ir.resources[resource as usize].is_written = true;
        self.code.push(Op::Atomic(Box::new(Atomic {
            resource,
            address,
            function,
            value,
            expected,
            old: Some(old),
        })));

        if let Some(result) = result
            && let Expression::AtomicResult { ty, .. } = self.frame.expressions[result]
        {
            let exchanged = expected.map(|expected| self.code.compare(Comparison::Equal, old, expected));
            let value = Value { ty: self.ty(ty)?, regs: [old].into_iter().chain(exchanged).collect() };
            self.define(result, value);
        }
        Ok(())
    }
}

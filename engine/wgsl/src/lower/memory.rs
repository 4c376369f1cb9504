//! Variables, pointers and what goes through them. A pointer is known at compile time but for its indices.

use std::rc::Rc;

use naga::{AtomicFunction, Expression, Handle};
use warpscope_base::layout::{Scalar, Type};
use warpscope_simt::code::function::{Comparison, Function};
use warpscope_simt::code::kernel::Shown;
use warpscope_simt::code::op::{Address, Atomic, Cells, Index, Op, Part, Reg, Transfer};

use crate::lower::types::cells;
use crate::lower::{Lowered, Lowerer, Result, Value};

#[derive(Clone, Debug)]
enum Root {
    Cells(Rc<[Reg]>),
    Memory(u32),
}

#[derive(Clone, Debug)]
pub struct Pointer {
    root: Root,
    ty: Type,
    pub address: Address,
    /// As a debugger spells it.
    path: Vec<(String, Option<Reg>)>,
    /// Of the vector that it points into.
    vector_bytes: Option<u32>,
}

impl Pointer {
    fn new(name: &str, root: Root, ty: Type) -> Self {
        let address = Address { variable: name.into(), span: None, offset: 0, indices: Vec::new() };
        Self { root, ty, address, path: vec![(format!("&{name}"), None)], vector_bytes: None }
    }

    pub fn to_memory(name: &str, resource: u32, ty: Type) -> Self {
        Self::new(name, Root::Memory(resource), ty)
    }

    pub fn resource(&self) -> Option<u32> {
        if let Root::Memory(resource) = self.root { Some(resource) } else { None }
    }

    /// The registers that it points at, unless an index picks them at run time.
    fn fixed_cells(&self) -> Option<&[Reg]> {
        let Root::Cells(all) = &self.root else { return None };
        all.get(self.address.offset as usize..)?
            .get(..cells(&self.ty) as usize)
            .filter(|_| self.address.indices.is_empty())
    }

    pub fn shown(&self) -> Shown {
        self.fixed_cells()
            .map_or_else(|| Shown::Text(self.path.clone()), |regs| Shown::Value(self.ty.clone(), regs.into()))
    }

    fn step_in(&mut self, index: Reg, known: Option<u32>, is_signed: bool) -> Option<()> {
        let in_cells = matches!(self.root, Root::Cells(_));
        let fixed = known.filter(|&known| known < self.ty.part_count());
        let (bytes, part) = self.ty.part(fixed.unwrap_or(0))?;
        if let Some(fixed) = fixed {
            let offset = match &self.ty {
                _ if !in_cells => bytes,
                Type::Struct(it) => it.members[..fixed as usize].iter().map(|member| cells(&member.ty)).sum(),
                _ => fixed * cells(&part),
            };
            self.address.offset = self.address.offset.saturating_add(offset);
            let mut name = self.ty.part_name(fixed);
            // Generated code keeps variables of the source in a struct that has no name.
            if self.address.variable.is_empty() && name.starts_with('.') {
                name.remove(0);
                self.address.variable = name.as_str().into();
            }
            self.path.push((name, None));
        } else {
            let (length, element_bytes) = match self.ty {
                Type::Array { count, stride, .. } => (count, stride),
                _ => (Some(self.ty.part_count()), part.stride()),
            };
            let stride = if in_cells { cells(&part) } else { element_bytes };
            self.address.indices.push(Index { from: index, is_signed, length, stride, element_bytes });
            self.path.extend([("[".into(), Some(index)), ("]".into(), None)]);
        }
        self.vector_bytes = matches!(self.ty, Type::Vector { .. }).then(|| self.ty.size());
        self.ty = part;
        Some(())
    }
}

/// The scalars and vectors of a type.
fn parts(ty: &Type, offset: u32, found: &mut Vec<Part>) {
    match (ty, ty.as_scalar()) {
        (_, Some(scalar)) => found.push(Part { offset, components: 1, component_bytes: scalar.size() }),
        (&Type::Vector { scalar, size }, _) => {
            found.push(Part { offset, components: size, component_bytes: scalar.size() })
        }
        _ => ty.parts().for_each(|(at, part)| parts(&part, offset + at, found)),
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
        let (mut pointer, is_value) = match self.lowered(base)? {
            Lowered::Pointer(pointer) => (pointer, false),
            Lowered::Value(value) => {
                let code = self.range(span).and_then(|range| self.shader.text.get(range)).unwrap_or("");
                let name = code.split(['[', '.']).next().unwrap_or("").trim();
                (Pointer::new(name, Root::Cells(value.regs.into()), value.ty), true)
            }
            Lowered::Resource(_) => return Err(self.unexpected()),
        };
        let (from, is_signed) = (index.regs[0], index.scalar() == Scalar::I32);
        pointer.step_in(from, self.code.known(from), is_signed).ok_or_else(|| self.unexpected())?;
        Ok(match pointer.fixed_cells() {
            _ if !is_value => Lowered::Pointer(pointer),
            Some(regs) => Lowered::Value(Value { regs: regs.into(), ty: pointer.ty }),
            None => Lowered::Value(self.load(&pointer, span)?),
        })
    }

    fn address(&self, pointer: &Pointer, span: naga::Span) -> Address {
        Address { span: self.span(span), ..pointer.address.clone() }
    }

    fn cells(&mut self, pointer: &Pointer, all: &[Reg], values: Vec<Reg>, span: naga::Span) -> Box<Cells> {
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
        let is_plain = || self.range(call).is_some_and(|range| self.places.is_plain_access(range));
        let mut found = Vec::new();
        parts(&pointer.ty, 0, &mut found);
        Box::new(Transfer {
            resource,
            address: self.address(pointer, span),
            parts: found,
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
            return Ok(Value { ty, regs: self.code.copy(regs) });
        }
        let mut regs: Vec<Reg> = (0..cells(&ty)).map(|_| self.code.fresh()).collect();
        match &pointer.root {
            Root::Cells(all) => {
                let cells = self.cells(pointer, all, regs.clone(), span);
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
    ) -> Result {
        if let Some(regs) = pointer.fixed_cells() {
            regs.iter().zip(&value.regs).for_each(|(&to, &from)| self.code.assign(to, from));
            return Ok(());
        }
        let op = match &pointer.root {
            Root::Cells(all) => Op::WriteCells(self.cells(pointer, all, value.regs.clone(), target)),
            &Root::Memory(resource) => {
                let mut transfer = self.transfer(pointer, resource, target, statement);
                transfer.values = self.convert_halves(&transfer.parts, &value.regs, Function::HalfBitsOfF);
                self.code.ir.resources[resource as usize].is_written = true;
                Op::Store(transfer)
            }
        };
        self.code.push(op);
        Ok(())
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
        let (pointer, operand) = (self.pointer(pointer)?, self.value(value)?);
        let (resource, is_signed) =
            (pointer.resource().ok_or_else(|| self.unexpected())?, operand.scalar() == Scalar::I32);
        let (mut value, mut expected) = (operand.regs[0], None);
        let function = match fun {
            AtomicFunction::Add => Function::Add,
            AtomicFunction::Subtract => {
                value = self.code.apply(Function::Subtract, &[Reg::ZERO, value]);
                Function::Add
            }
            AtomicFunction::And => Function::And,
            AtomicFunction::ExclusiveOr => Function::Xor,
            AtomicFunction::InclusiveOr => Function::Or,
            AtomicFunction::Min => {
                if is_signed {
                    Function::MinI
                } else {
                    Function::MinU
                }
            }
            AtomicFunction::Max => {
                if is_signed {
                    Function::MaxI
                } else {
                    Function::MaxU
                }
            }
            AtomicFunction::Exchange { compare } => {
                expected = compare.map(|it| self.value(it)).transpose()?.map(|it| it.regs[0]);
                Function::Move
            }
        };
        let (old, address) =
            (self.code.fresh(), self.address(&pointer, if target.is_defined() { target } else { span }));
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

//! Pointers. One is known at compile time but for its indices.

use std::rc::Rc;

use warpscope_base::finding::Finding;
use warpscope_base::layout::Type;
use warpscope_simt::code::kernel::Shown;
use warpscope_simt::code::op::{Address, Guard, Index, Reg};
use warpscope_simt::code::wide::Pair;
use warpscope_wgsl_typed::ir;

use crate::lower::Result;
use crate::lower::value::cells;

/// The variable that a pointer points into.
#[derive(Clone, Debug)]
pub enum Root {
    /// A function or private variable: a register for each scalar. Addresses count those.
    Cells(Rc<[Reg]>),
    /// One of the kernel's resources. Addresses count bytes.
    Memory(u32),
}

/// An index. See [`Index`].
#[derive(Clone, Copy)]
pub struct Subscript {
    pub from: Reg,
    pub wide: Option<Pair>,
    pub is_signed: bool,
}

#[derive(Clone, Debug)]
pub struct Pointer {
    pub root: Root,
    /// Of what it points at.
    pub ty: Type,
    pub address: Address,
    /// As a debugger spells it: see [`Shown::Text`].
    path: Vec<(String, Option<Reg>)>,
    /// Of the vector that it points into.
    pub vector_bytes: Option<u32>,
    /// For a `buffer`: the least size that its variable, or a parameter that it has passed through, declares.
    pub buffer_bytes: Option<u32>,
    /// For a view of a `buffer`: the length of the view's own runtime-sized array.
    pub view_length: Option<Reg>,
}

impl Pointer {
    pub fn new(name: &str, root: Root, ty: Type) -> Self {
        let address = Address {
            variable: name.into(),
            span: None,
            statement: None,
            offset: 0,
            indices: Vec::new(),
            guards: Vec::new(),
        };
        let path = vec![(format!("&{name}"), None)];
        Self { root, ty, address, path, vector_bytes: None, buffer_bytes: None, view_length: None }
    }

    /// For one that must point into memory.
    pub fn resource(&self) -> Result<u32> {
        match self.root {
            Root::Memory(resource) => Ok(resource),
            Root::Cells(_) => Err(Finding::internal("this pointer is into a buffer or workgroup memory")),
        }
    }

    /// Notes the size that a variable or a parameter declares, if it is a `buffer` with one.
    pub fn bound_buffer_by(&mut self, declared: &ir::Type) {
        if let ir::Type::Buffer(length) = declared {
            self.buffer_bytes = self.buffer_bytes.into_iter().chain(length.count()).min();
        }
    }

    /// A `buffer` as another type. The caller moves the address by `offset`, which is only shown here.
    pub fn viewed_as(&self, ty: Type, offset: Reg) -> Self {
        let opening = format!("bufferView<{ty}>(&{}, ", self.address.variable);
        Self { ty, path: vec![(opening, Some(offset)), (")".into(), None)], ..self.clone() }
    }

    /// The registers that it points at, unless an index picks them at run time.
    pub fn fixed_cells(&self) -> Option<&[Reg]> {
        match &self.root {
            Root::Cells(all) if self.address.indices.is_empty() => {
                all.get(self.address.offset as usize..)?.get(..cells(&self.ty) as usize)
            }
            _ => None,
        }
    }

    pub fn shown(&self) -> Shown {
        match self.fixed_cells() {
            Some(regs) => Shown::Value(self.ty.clone(), regs.into()),
            None => Shown::Text(self.path.clone()),
        }
    }

    /// Moves on to a member, an element, a column or a component.
    pub fn descend(&mut self, index: Subscript, constant: Option<u32>) -> Result {
        // A constant index that is out of bounds is left to run time, which reports it.
        let fixed = constant.filter(|&constant| constant < self.ty.part_count());
        let (byte_offset, part) =
            self.ty.part(fixed.unwrap_or(0)).ok_or_else(|| Finding::internal("what is indexed has parts"))?;
        match fixed {
            Some(fixed) => self.add_offset(fixed, byte_offset, &part),
            None => self.add_index(index, &part),
        }
        self.vector_bytes = matches!(self.ty, Type::Vector { .. }).then(|| self.ty.size());
        self.ty = part;
        Ok(())
    }

    fn add_offset(&mut self, index: u32, byte_offset: u32, part: &Type) {
        let offset = match (&self.root, &self.ty) {
            (Root::Memory(_), _) => byte_offset,
            (Root::Cells(_), Type::Struct(structure)) => {
                structure.members[..index as usize].iter().map(|member| cells(&member.ty)).sum()
            }
            (Root::Cells(_), _) => index * cells(part),
        };
        self.address.offset = self.address.offset.saturating_add(offset);

        let mut name = self.ty.part_name(index);
        // Generated code keeps variables of the source in a struct that has no name.
        if self.address.variable.is_empty() && name.starts_with('.') {
            name.remove(0);
            self.address.variable = name.as_str().into();
        }
        self.path.push((name, None));
    }

    fn add_index(&mut self, Subscript { from, wide, is_signed }: Subscript, part: &Type) {
        let (length, element_bytes) = match self.ty {
            Type::Array { count, stride, .. } => (count, stride),
            _ => (Some(self.ty.part_count()), part.stride()),
        };
        let stride = match self.root {
            Root::Cells(_) => cells(part),
            Root::Memory(_) => element_bytes,
        };
        if let (None, Some(length)) = (length, self.view_length) {
            self.address.indices.push(Index::unbounded(from, stride));
            self.address.guards.push(Guard::Index { from, wide, is_signed, length, element_bytes });
        } else {
            self.address.indices.push(Index { from, wide, is_signed, length, stride, element_bytes });
        }
        self.path.extend([("[".into(), Some(from)), ("]".into(), None)]);
    }
}

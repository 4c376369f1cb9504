//! What comes before an entry point's first statement: its resources, private variables and built-in values.

use naga::{AddressSpace, Binding, BuiltIn, GlobalVariable, TypeInner};
use warpscope_base::layout::Scalar;
use warpscope_simt::code::function::Function;
use warpscope_simt::code::kernel::{Call, Resource};
use warpscope_simt::code::op::{Builtin, Index, Reg};

use crate::lower::memory::Pointer;
use crate::lower::{Lowered, Lowerer, Result, Value};
use crate::message::unreadable;
use crate::reflect::{Reach, slot};
use crate::text::dialect::{GLOBAL_INDEX_LOCATION, GROUP_INDEX_LOCATION};

impl<'a> Lowerer<'a> {
    pub(super) fn entry(&mut self, entry: &'a naga::EntryPoint) -> Result {
        let reach = Reach::of(self.module, &entry.function);
        self.code.ir.group_size = self.group_size(entry)?;
        self.code.ir.uses_subgroups = reach.uses_subgroups;
        self.code.ir.calls.push(Call { function: entry.name.clone(), caller: None, depth: 0 });
        let (index, size) =
            (self.code.builtin(Builtin::LocalIndex), self.code.builtin(Builtin::SubgroupSize));
        self.subgroup_lane = self.code.apply(Function::RemainderU, &[index, size]);
        for handle in reach.used {
            let global = self.global(&self.module.global_variables[handle])?;
            self.globals.insert(handle, global);
        }
        self.code.ir.privates = self.frame.scope.locals.take();
        let mut arguments = Vec::new();
        for argument in &entry.function.arguments {
            let mut regs = Vec::new();
            match &self.module.types[argument.ty].inner {
                TypeInner::Struct { members, .. } => {
                    for member in members {
                        regs.extend(self.input(member.binding.as_ref())?);
                    }
                }
                _ => regs = self.input(argument.binding.as_ref())?,
            }
            arguments.push(Lowered::Value(Value { ty: self.ty(argument.ty)?, regs }));
        }
        self.inline(&entry.function, &entry.name, arguments)?;
        self.close_scopes(0);
        Ok(())
    }

    fn global(&mut self, variable: &GlobalVariable) -> Result<Lowered> {
        let own_name = variable.name.as_deref().unwrap_or("");
        let declared = self.outline.items.get(own_name).map(|item| item.name.clone()).unwrap_or_default();
        let known = self.places.name(declared.clone());
        let name = known.map_or(own_name, |(name, _)| name);
        if variable.space == AddressSpace::Private {
            let start = match variable.init {
                Some(init) => self.constant(init)?,
                None => self.zero(variable.ty)?,
            };
            let pointer = Lowered::Pointer(self.new_variable(name, &start));
            self.show(declared, &pointer, usize::MAX);
            return Ok(pointer);
        }
        let slot = (variable.space != AddressSpace::WorkGroup).then(|| slot(self.module, variable));
        let slot = slot.transpose().map_err(|what| unreadable(self.item_span(own_name), &what))?;
        let ty = (variable.space != AddressSpace::Handle).then(|| self.ty(variable.ty)).transpose()?;
        let shown = known
            .and_then(|(_, shown)| shown)
            .filter(|shown| ty.as_ref().is_some_and(|ty| ty.size() == shown.size()));
        let index = self.code.ir.resources.len() as u32;
        self.code.ir.resources.push(Resource {
            name: name.into(),
            ty: shown.or(ty.as_ref()).cloned(),
            slot,
            is_written: false,
            is_visible: known.is_some(),
        });
        self.lengths.push(self.code.builtin(Builtin::Length(index)));
        let Some(ty) = ty else { return Ok(Lowered::Resource(index)) };
        let stride = ty.size().checked_next_multiple_of(4).unwrap_or(u32::MAX);
        let mut pointer = Pointer::to_memory(name, index, ty);
        if slot.is_none() {
            let from = self.code.builtin(Builtin::GroupInBatch);
            pointer.address.indices.push(Index {
                from,
                is_signed: false,
                length: Some(u32::MAX),
                stride,
                element_bytes: stride,
            });
        }
        Ok(Lowered::Pointer(pointer))
    }

    fn input(&mut self, binding: Option<&Binding>) -> Result<Vec<Reg>> {
        let size = self.code.ir.group_size;
        let code = &mut self.code;
        let mut axes =
            |builtin: fn(u8) -> Builtin| [0, 1, 2].map(|axis| code.builtin(builtin(axis))).to_vec();
        let builtin = match binding {
            Some(Binding::BuiltIn(builtin)) => builtin,
            Some(&Binding::Location {
                location: location @ (GLOBAL_INDEX_LOCATION | GROUP_INDEX_LOCATION),
                ..
            }) => {
                let is_global = location == GLOBAL_INDEX_LOCATION;
                let (id, counts) = (
                    axes(if is_global { Builtin::GlobalId } else { Builtin::GroupId }),
                    axes(Builtin::GroupCount),
                );
                let flatten = |index, axis: usize| {
                    let side =
                        code.with(Function::Multiply, counts[axis], if is_global { size[axis] } else { 1 });
                    code.apply(Function::MultiplyAdd, &[index, side, id[axis]])
                };
                return Ok(vec![[1, 0].into_iter().fold(id[2], flatten)]);
            }
            _ => return Err(self.unexpected()),
        };
        let single = match builtin {
            BuiltIn::GlobalInvocationId => return Ok(axes(Builtin::GlobalId)),
            BuiltIn::LocalInvocationId => return Ok(axes(Builtin::LocalId)),
            BuiltIn::WorkGroupId => return Ok(axes(Builtin::GroupId)),
            BuiltIn::NumWorkGroups => return Ok(axes(Builtin::GroupCount)),
            BuiltIn::LocalInvocationIndex => return Ok(vec![code.builtin(Builtin::LocalIndex)]),
            BuiltIn::SubgroupSize => code.builtin(Builtin::SubgroupSize),
            BuiltIn::SubgroupInvocationId => self.subgroup_lane,
            BuiltIn::SubgroupId => {
                let operands = [Builtin::LocalIndex, Builtin::SubgroupSize].map(|it| code.builtin(it));
                code.apply(Function::DivideU, &operands)
            }
            BuiltIn::NumSubgroups => {
                let last =
                    self.literal(Scalar::U32, size.map(f64::from).iter().product::<f64>() - 1.0).regs[0];
                let width = self.code.builtin(Builtin::SubgroupSize);
                let last_subgroup = self.code.apply(Function::DivideU, &[last, width]);
                self.code.with(Function::Add, last_subgroup, 1)
            }
            _ => return Err(self.unreadable("this built-in value")),
        };
        self.code.ir.uses_subgroups = true;
        Ok(vec![single])
    }
}

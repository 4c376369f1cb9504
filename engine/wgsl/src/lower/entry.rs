//! What comes before an entry point's first statement: its resources, private variables and built-in values.

use naga::{AddressSpace, Binding, BuiltIn, FunctionArgument, GlobalVariable, TypeInner};
use warpscope_base::layout::{Scalar, Type};
use warpscope_simt::code::function::Function;
use warpscope_simt::code::kernel::{Call, Resource};
use warpscope_simt::code::op::{Builtin, Index, Reg};

use crate::lower::pointer::{Pointer, Root};
use crate::lower::value::Value;
use crate::lower::{Lowered, Lowerer, Result};
use crate::message::unreadable;
use crate::reflect::{Reach, slot};
use crate::text::dialect::{GLOBAL_INDEX_LOCATION, GROUP_INDEX_LOCATION};

impl<'a> Lowerer<'a> {
    pub(super) fn entry(&mut self, entry: &'a naga::EntryPoint) -> Result {
        let reach = Reach::of(self.module, &entry.function);
        self.code.ir.group_size = self.group_size(entry)?;
        self.code.ir.uses_subgroups = reach.uses_subgroups;
        self.code.ir.calls.push(Call { function: entry.name.clone(), caller: None, depth: 0 });

        let index = self.code.builtin(Builtin::LocalIndex);
        let size = self.code.builtin(Builtin::SubgroupSize);
        self.subgroup_lane = self.code.apply(Function::RemainderU, &[index, size]);

        for handle in reach.used {
            let global = self.global(&self.module.global_variables[handle])?;
            self.globals.insert(handle, global);
        }
        self.code.ir.privates = self.frame.scope.locals.take();

        let arguments = entry.function.arguments.iter().map(|argument| self.entry_argument(argument));
        let arguments = arguments.collect::<Result<_>>()?;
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

        let slot = match variable.space {
            AddressSpace::WorkGroup => None,
            _ => Some(
                slot(self.module, variable).map_err(|what| unreadable(self.item_span(own_name), &what))?,
            ),
        };
        let ty = match variable.space {
            AddressSpace::Handle => None,
            _ => Some(self.ty(variable.ty)?),
        };
        // The source's own type says more, if it describes the same bytes.
        let shown_type = match (known, &ty) {
            (Some((_, Some(source_type))), Some(ty)) if source_type.size() == ty.size() => {
                Some(source_type.clone())
            }
            _ => ty.clone(),
        };
        let index = self.code.ir.resources.len() as u32;
        self.code.ir.resources.push(Resource {
            name: name.into(),
            ty: shown_type,
            slot,
            is_written: false,
            is_visible: known.is_some(),
        });
        self.lengths.push(self.code.builtin(Builtin::Length(index)));

        Ok(match (ty, slot) {
            (None, _) => Lowered::Resource(index),
            (Some(ty), Some(_)) => Lowered::Pointer(Pointer::new(name, Root::Memory(index), ty)),
            (Some(ty), None) => Lowered::Pointer(self.workgroup_pointer(name, index, ty)),
        })
    }

    /// Each group of a batch has its own copy of a workgroup variable, which a hidden first index picks.
    fn workgroup_pointer(&mut self, name: &str, resource: u32, ty: Type) -> Pointer {
        let stride = ty.size().checked_next_multiple_of(4).unwrap_or(u32::MAX);
        let from = self.code.builtin(Builtin::GroupInBatch);
        let copy = Index { from, is_signed: false, length: Some(u32::MAX), stride, element_bytes: stride };
        let mut pointer = Pointer::new(name, Root::Memory(resource), ty);
        pointer.address.indices.push(copy);
        pointer
    }

    fn entry_argument(&mut self, argument: &FunctionArgument) -> Result<Lowered> {
        let mut regs = Vec::new();
        if let TypeInner::Struct { members, .. } = &self.module.types[argument.ty].inner {
            for member in members {
                regs.extend(self.input(member.binding.as_ref())?);
            }
        } else {
            regs = self.input(argument.binding.as_ref())?;
        }
        Ok(Lowered::Value(Value { ty: self.ty(argument.ty)?, regs }))
    }

    fn input(&mut self, binding: Option<&Binding>) -> Result<Vec<Reg>> {
        match binding {
            Some(&Binding::BuiltIn(builtin)) => self.builtin_value(builtin),
            Some(Binding::Location { location: GLOBAL_INDEX_LOCATION, .. }) => {
                Ok(vec![self.linear_index(Builtin::GlobalId, self.code.ir.group_size)])
            }
            Some(Binding::Location { location: GROUP_INDEX_LOCATION, .. }) => {
                Ok(vec![self.linear_index(Builtin::GroupId, [1; 3])])
            }
            _ => Err(self.unexpected()),
        }
    }

    fn axes(&mut self, builtin: fn(u8) -> Builtin) -> Vec<Reg> {
        (0..3).map(|axis| self.code.builtin(builtin(axis))).collect()
    }

    /// `(z * height + y) * width + x`, in a grid with `per_group` ids along each axis of each group.
    fn linear_index(&mut self, id: fn(u8) -> Builtin, per_group: [u32; 3]) -> Reg {
        let id = self.axes(id);
        let groups = self.axes(Builtin::GroupCount);
        let mut index = id[2];
        for axis in [1, 0] {
            let side = self.code.apply_with(Function::Multiply, groups[axis], per_group[axis]);
            index = self.code.apply(Function::MultiplyAdd, &[index, side, id[axis]]);
        }
        index
    }

    fn builtin_value(&mut self, builtin: BuiltIn) -> Result<Vec<Reg>> {
        let code = &mut self.code;
        let of_subgroups = match builtin {
            BuiltIn::GlobalInvocationId => return Ok(self.axes(Builtin::GlobalId)),
            BuiltIn::LocalInvocationId => return Ok(self.axes(Builtin::LocalId)),
            BuiltIn::WorkGroupId => return Ok(self.axes(Builtin::GroupId)),
            BuiltIn::NumWorkGroups => return Ok(self.axes(Builtin::GroupCount)),
            BuiltIn::LocalInvocationIndex => return Ok(vec![code.builtin(Builtin::LocalIndex)]),
            BuiltIn::SubgroupSize => code.builtin(Builtin::SubgroupSize),
            BuiltIn::SubgroupInvocationId => self.subgroup_lane,
            BuiltIn::SubgroupId => {
                let index = code.builtin(Builtin::LocalIndex);
                let size = code.builtin(Builtin::SubgroupSize);
                code.apply(Function::DivideU, &[index, size])
            }
            BuiltIn::NumSubgroups => {
                let threads: f64 = code.ir.group_size.map(f64::from).iter().product();
                let last_thread = code.literal(Scalar::U32, threads - 1.0).regs[0];
                let size = code.builtin(Builtin::SubgroupSize);
                let last_subgroup = code.apply(Function::DivideU, &[last_thread, size]);
                code.apply_with(Function::Add, last_subgroup, 1)
            }
            // The rest, some forty, are those of other stages and other languages.
            _ => return Err(self.unreadable("this built-in value")),
        };
        code.ir.uses_subgroups = true;
        Ok(vec![of_subgroups])
    }
}

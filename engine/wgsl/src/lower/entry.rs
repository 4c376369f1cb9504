//! What comes before an entry point's first statement: its resources, private variables and built-in values.

use warpscope_base::finding::Finding;
use warpscope_base::layout::{Scalar, Type};
use warpscope_base::reflection::Slot;
use warpscope_simt::code::function::Function;
use warpscope_simt::code::kernel::{Call, Resource};
use warpscope_simt::code::op::{Builtin, Index, Reg};
use warpscope_wgsl_typed::ir::{self, AddressSpace, ComputeValue, Input, Variable};

use crate::checked::Pipeline;
use crate::lower::pointer::{Pointer, Root};
use crate::lower::value::Value;
use crate::lower::{Lowered, Lowerer, Result};

impl<'a> Lowerer<'a> {
    pub(super) fn entry(&mut self, pipeline: &Pipeline, slots: &[Option<Slot>]) -> Result {
        let module = self.module;
        let function = module.function(pipeline.entry);
        let kernel = &mut self.code.ir;
        kernel.group_size = pipeline.stage.workgroup_size;
        kernel.subgroup_size = pipeline.stage.subgroup_size;
        kernel.uses_subgroups =
            pipeline.reach.functions.iter().any(|&id| module.function(id).calls_subgroups);
        kernel.calls.push(Call { function: function.name.text.clone(), caller: None, depth: 0 });

        let index = self.code.builtin(Builtin::LocalIndex);
        let size = self.code.builtin(Builtin::SubgroupSize);
        self.subgroup_lane = self.code.apply(Function::RemainderU, &[index, size]);

        let mut used = Vec::from_iter(pipeline.reach.variables.iter().copied());
        used.sort_by_key(|&id| module.variable(id).name.range);
        for id in used {
            let variable = module.variable(id);
            self.frame.scope.source = Some(variable.name.range);
            let global = match variable.space {
                AddressSpace::Private => self.private_variable(variable)?,
                _ => self.shared_variable(variable, slots[id.0])?,
            };
            self.globals.insert(id, global);
        }
        self.code.ir.privates = self.frame.scope.locals.take();

        let arguments = function.parameters.iter().map(|parameter| self.entry_argument(function, parameter));
        let arguments = arguments.collect::<Result<_>>()?;
        self.inline(function, arguments)?;
        self.close_scopes(0);
        Ok(())
    }

    fn private_variable(&mut self, variable: &'a Variable) -> Result<Lowered> {
        let start = match &variable.initializer {
            Some(initializer) => self.value(initializer)?,
            None => self.zero(&variable.ty)?,
        };
        let pointer = Lowered::Pointer(self.new_variable(&variable.name, &start));
        self.show(&variable.name, &pointer);
        Ok(pointer)
    }

    /// One that is not a thread's own: workgroup memory, or what a launch binds.
    fn shared_variable(&mut self, variable: &'a Variable, slot: Option<Slot>) -> Result<Lowered> {
        if slot.is_none() && variable.space != AddressSpace::Workgroup {
            return Err(Finding::internal("every resource has a slot"));
        }

        let known = self.places.name(&variable.name);
        let name = known.map_or(variable.name.text.as_str(), |(name, _)| name);
        let ty = self.layouts.of(&variable.ty);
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

        let Some(ty) = ty else { return Ok(Lowered::Resource(index)) };
        let mut pointer = match slot {
            Some(_) => Pointer::new(name, Root::Memory(index), ty),
            None => self.workgroup_pointer(name, index, ty),
        };
        pointer.bound_buffer_by(&variable.ty);
        Ok(Lowered::Pointer(pointer))
    }

    /// Each group of a batch has its own copy of a workgroup variable, which a hidden first index picks.
    fn workgroup_pointer(&mut self, name: &str, resource: u32, ty: Type) -> Pointer {
        let stride = ty.size().checked_next_multiple_of(4).unwrap_or(u32::MAX);
        let from = self.code.builtin(Builtin::GroupInBatch);
        let mut pointer = Pointer::new(name, Root::Memory(resource), ty);
        pointer.address.indices.push(Index::unbounded(from, stride));
        pointer
    }

    fn entry_argument(&mut self, function: &ir::Function, parameter: &ir::Parameter) -> Result<Lowered> {
        let ty = &function.locals[parameter.local.0].ty;
        let inputs = match ty {
            ir::Type::Struct(structure) => structure.members.iter().map(|member| member.input).collect(),
            _ => vec![parameter.input],
        };
        let mut regs = Vec::new();
        for input in inputs {
            let Some(Input::Compute(value)) = input else {
                return Err(Finding::internal(
                    "a compute entry point takes only its stage's built-in values",
                ));
            };
            self.code.ir.uses_subgroups |= value.is_of_subgroups();
            regs.extend(self.builtin_value(value));
        }
        Ok(Lowered::Value(Value { ty: self.ty(ty)?, regs }))
    }

    fn builtin_value(&mut self, value: ComputeValue) -> Vec<Reg> {
        let group_size = self.code.ir.group_size;
        let scalar = match value {
            ComputeValue::GlobalInvocationId => return self.axes(Builtin::GlobalId),
            ComputeValue::LocalInvocationId => return self.axes(Builtin::LocalId),
            ComputeValue::WorkgroupId => return self.axes(Builtin::GroupId),
            ComputeValue::NumWorkgroups => return self.axes(Builtin::GroupCount),
            ComputeValue::GlobalInvocationIndex => self.linear_index(Builtin::GlobalId, group_size),
            ComputeValue::WorkgroupIndex => self.linear_index(Builtin::GroupId, [1; 3]),
            ComputeValue::LocalInvocationIndex => self.code.builtin(Builtin::LocalIndex),
            ComputeValue::SubgroupSize => self.code.builtin(Builtin::SubgroupSize),
            ComputeValue::SubgroupInvocationId => self.subgroup_lane,
            ComputeValue::SubgroupId => {
                let thread = self.code.builtin(Builtin::LocalIndex);
                self.subgroup_of(thread)
            }
            ComputeValue::NumSubgroups => {
                let threads: f64 = group_size.map(f64::from).iter().product();
                let last_thread = self.code.literal(Scalar::U32, threads - 1.0).regs[0];
                let last_subgroup = self.subgroup_of(last_thread);
                self.code.apply_with(Function::Add, last_subgroup, 1)
            }
        };
        vec![scalar]
    }

    fn subgroup_of(&mut self, thread: Reg) -> Reg {
        let size = self.code.builtin(Builtin::SubgroupSize);
        self.code.apply(Function::DivideU, &[thread, size])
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
}

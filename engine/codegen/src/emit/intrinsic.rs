//! What each intrinsic becomes, and those that concern threads: ids, barriers and waves.

use warpscope_base::shader::Role;
use warpscope_script::ir::{BinaryOp, Expr, Intrinsic, Type, Wave};

use super::Emitter;
use super::entry::Builtin;
use super::output::List;
use super::place::Place;
use crate::module::Form;
use crate::value::{Value, Volatility};
use crate::{Access, Input, Memory, Origin, group_size};

/// The most lanes that WGSL allows a subgroup. It refuses a constant lane beyond them.
const MOST_LANES: u32 = 128;

impl Emitter<'_, '_> {
    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, arguments: &[Expr], expr: &Expr) -> Value {
        let span = expr.span;
        match intrinsic {
            Intrinsic::Math(math) => self.math(math, arguments, &expr.ty).marked(Role::Expression, span),
            Intrinsic::Atomic(op) => self.atomic(op, arguments, span),
            Intrinsic::Wave(op) => self.wave(op, arguments, &expr.ty),
            Intrinsic::IsOnGpu => Value::constant("true", 1.0),
            Intrinsic::Time => self.input(Input::Time, expr),
            Intrinsic::DeltaTime => self.input(Input::DeltaTime, expr),
            Intrinsic::Frame => self.input(Input::Frame, expr),
            Intrinsic::Mouse(part) => self.input(Input::Mouse(part), expr),
            Intrinsic::GroupId => self.builtin(Builtin::GroupId),
            Intrinsic::LocalId => self.builtin(Builtin::LocalId),
            Intrinsic::LocalIndex => self.builtin(Builtin::LocalIndex),
            Intrinsic::GroupCount => self.group_count(),
            Intrinsic::GroupSize => {
                Value::call("vec3u", &group_size(&self.program[self.kernel]).map(Value::uint))
            }
            Intrinsic::GroupSync => self.only_effect(Self::barrier),
            Intrinsic::Print => self.only_effect(|this| this.record(&arguments[0], List::Prints, span)),
            Intrinsic::Assert => self.only_effect(|this| this.assert(&arguments[0], &arguments[1], span)),
            Intrinsic::Draw(shape) => self.only_effect(|this| this.draw(shape, arguments)),
            Intrinsic::Throw | Intrinsic::OutOfBounds => {
                self.only_effect(|this| this.record(&arguments[arguments.len() - 1], List::Failures, span))
            }
            Intrinsic::ClassOf
            | Intrinsic::IsA(_)
            | Intrinsic::Host(_)
            | Intrinsic::Dispatch(_)
            | Intrinsic::Render(_)
            | Intrinsic::ArrayCopy
            | Intrinsic::ArrayFill
            | Intrinsic::ArraySort
            | Intrinsic::StringUnits
            | Intrinsic::StringFromUnits => {
                self.refuse(span, "this runs on the CPU only", "move it out of the kernel");
                Value::placeholder()
            }
        }
    }

    fn only_effect(&mut self, write: impl FnOnce(&mut Self)) -> Value {
        write(self);
        self.body.summary.has_effects = true;
        Value::placeholder()
    }

    fn input(&mut self, input: Input, expr: &Expr) -> Value {
        self.load(&Place::uniform(Origin::Input(input), &expr.ty, input.name()), expr.span)
    }

    /// `Group.Sync()` orders both kinds of memory. The dearer barrier is left out where it would order nothing:
    /// the storage that the kernel writes is first reached after its last barrier.
    fn barrier(&mut self) {
        let shares_storage = |(memory, access): (&Memory, &Access)| {
            matches!(memory, Memory::Array(_) | Memory::Field(_)) && access.written && access.before_barrier
        };
        if self.usage.memory.iter().any(shares_storage) {
            self.line("storageBarrier();".into());
        }
        self.line("workgroupBarrier();".into());
    }

    fn wave(&mut self, op: Wave, arguments: &[Expr], ty: &Type) -> Value {
        let mut values = self.values(arguments);
        if !self.context.subgroups {
            return self.wave_of_one(op, values, ty);
        }
        self.module.uses_subgroups = true;
        // A result is volatile, since it depends on which lanes are active where it stands.
        let function = match op {
            Wave::LaneIndex => return self.builtin(Builtin::Lane),
            Wave::LaneCount => return self.builtin(Builtin::LaneCount),
            Wave::IsFirstLane => {
                // naga lacks `subgroupElect`.
                let before =
                    Value::call("subgroupExclusiveAdd", &[Value::uint(1)]).at_least(Volatility::Volatile);
                return Value::binary(BinaryOp::Equal, &before, &Value::uint(0));
            }
            Wave::Sum => "subgroupAdd",
            Wave::Product => "subgroupMul",
            Wave::Min => "subgroupMin",
            Wave::Max => "subgroupMax",
            Wave::And => "subgroupAnd",
            Wave::Or => "subgroupOr",
            Wave::Xor => "subgroupXor",
            Wave::PrefixSum => "subgroupExclusiveAdd",
            Wave::PrefixProduct => "subgroupExclusiveMul",
            Wave::All => "subgroupAll",
            Wave::Any => "subgroupAny",
            Wave::Ballot => "subgroupBallot",
            Wave::ReadFirst => "subgroupBroadcastFirst",
            Wave::Shuffle => "subgroupShuffle",
            Wave::ShuffleXor => "subgroupShuffleXor",
            Wave::ShuffleUp => "subgroupShuffleUp",
            Wave::ShuffleDown => "subgroupShuffleDown",
        };
        if let Some(lane) = values.get(1) {
            values[1] = self.opaque_unless_below(lane.clone(), MOST_LANES);
        }
        values[0] = self.opaque(values[0].clone());
        Value::call(function, &values).at_least(Volatility::Volatile)
    }

    /// On a device without subgroups, each thread is a wave by itself.
    fn wave_of_one(&mut self, op: Wave, mut values: Vec<Value>, ty: &Type) -> Value {
        match op {
            Wave::LaneIndex | Wave::PrefixSum => self.zero(ty),
            Wave::LaneCount => Value::uint(1),
            Wave::IsFirstLane => Value::constant("true", 1.0),
            Wave::PrefixProduct => {
                Value::call(&self.module.type_text(ty, Form::Plain), &[Value::constant("1", 1.0)])
            }
            Wave::Ballot => {
                let own_bit = Value::call("u32", &values);
                Value::call("vec4u", &[own_bit, Value::uint(0), Value::uint(0), Value::uint(0)])
            }
            Wave::Sum
            | Wave::Product
            | Wave::Min
            | Wave::Max
            | Wave::And
            | Wave::Or
            | Wave::Xor
            | Wave::All
            | Wave::Any
            | Wave::ReadFirst
            | Wave::Shuffle
            | Wave::ShuffleXor
            | Wave::ShuffleUp
            | Wave::ShuffleDown => values.swap_remove(0),
        }
    }
}

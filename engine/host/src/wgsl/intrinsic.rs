//! Built-ins that concern threads: ids, barriers, atomics and waves.

use warpscope_base::shader::Role;
use warpscope_base::source::Span;
use warpscope_script::ir::{Atomic, BinaryOp, Expr, Intrinsic, Type, Wave};

use super::entry::{Builtin, group_size};
use super::module::Form;
use super::place::{Place, Root};
use super::value::{Steadiness, Value};
use super::{Access, Emitter, Memory, Origin, Parameter};
use crate::input::Input;

impl Emitter<'_, '_> {
    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, arguments: &[Expr], expr: &Expr) -> Value {
        if let Some(input) = Input::of(intrinsic) {
            let parameter = Parameter {
                origin: Origin::Input(input),
                word: 0,
                ty: expr.ty.clone(),
                name: input.name().into(),
            };
            return self.load(&Place::new(Root::Uniform(parameter), &expr.ty), expr.span);
        }
        match intrinsic {
            Intrinsic::Math(math) => {
                return self.math(math, arguments, &expr.ty).marked(Role::Expression, expr.span);
            }
            Intrinsic::Atomic(op) => return self.atomic(op, arguments, expr.span),
            Intrinsic::Wave(op) => return self.wave(op, arguments, &expr.ty),
            Intrinsic::GroupId => return self.builtin(Builtin::GroupId),
            Intrinsic::LocalId => return self.builtin(Builtin::LocalId),
            Intrinsic::LocalIndex => return self.builtin(Builtin::LocalIndex),
            Intrinsic::GroupCount => return self.group_count(),
            Intrinsic::GroupSize => {
                return Value::call("vec3u", &group_size(&self.program[self.kernel]).map(Value::uint));
            }
            Intrinsic::GroupSync => self.barrier(),
            Intrinsic::Print => self.record(&arguments[0], false, expr.span),
            Intrinsic::Assert => self.assert(&arguments[0], &arguments[1], expr.span),
            Intrinsic::Draw(shape) => self.draw(shape, arguments),
            _ => self.refuse(expr.span, "this runs on the CPU only", "move it out of the kernel"),
        }
        self.body.summary.has_effects = true;
        Value::uint(0)
    }

    /// `Group.Sync()` orders both kinds of memory. The dearer barrier is left out where it would order nothing:
    /// the storage that the kernel writes is first reached after its last barrier.
    fn barrier(&mut self) {
        let shares_storage = |(memory, access): (&Memory, &Access)| {
            !matches!(memory, Memory::Shared(_)) && access.written && access.before_barrier
        };
        if self.usage.memory.iter().any(shares_storage) {
            self.line("storageBarrier();".into());
        }
        self.line("workgroupBarrier();".into());
    }

    fn atomic(&mut self, op: Atomic, arguments: &[Expr], span: Span) -> Value {
        let mut place = self.place(&arguments[0]);
        let at = self.body.lines.len();
        let mut values = self.values(&arguments[1..]);
        self.protect(place.values(), at);
        if matches!(place.root, Root::Variable { .. } | Root::Value(_)) {
            let help = "other threads cannot see a local variable, so plain arithmetic will do";
            self.refuse(
                arguments[0].span,
                "`Interlocked` needs a field or an array's element in GPU code",
                help,
            );
        }
        self.for_writing(&place, true);
        let is_float = place.ty == Type::FLOAT;
        let name = ["Add", "And", "Or", "Xor", "Min", "Max", "Exchange", "CompareExchangeWeak"][op as usize];
        let from_bits = |bits: Value| if is_float { Value::call("bitcast<f32>", &[bits]) } else { bits };
        if op == Atomic::Exchange || !(is_float || op == Atomic::CompareExchange) {
            let (pointer, value) =
                (self.reference(&place).unary("&"), self.atomic_bits(values.remove(0), &place.ty));
            let call =
                Value::call(&format!("atomic{name}"), &[pointer, value]).marked(Role::Expression, span);
            return from_bits(self.effect(call));
        }

        // WGSL has no atomic floats, and its compare-exchange may fail for no reason: both take a loop.
        self.pin_all(place.values().into_iter().chain(&mut values).collect());
        let pointer = self.reference(&place).unary("&");
        let [seen, attempt] = ["seen", "attempt"].map(|it| Value::name(self.fresh(it), Steadiness::Steady));
        let (first, new) = if op == Atomic::CompareExchange {
            (self.atomic_bits(values[1].clone(), &place.ty), values[0].clone())
        } else {
            let operands = [from_bits(seen.clone()), values[0].clone()];
            let new = match op {
                Atomic::Add => Value::binary(BinaryOp::Add, &operands[0], &operands[1]),
                _ => Value::call(&name.to_lowercase(), &operands),
            };
            (Value::call("atomicLoad", std::slice::from_ref(&pointer)).marked(Role::Expression, span), new)
        };
        let new = self.atomic_bits(new, &place.ty);
        let exchange = Value::call("atomicCompareExchangeWeak", &[pointer, seen.clone(), new])
            .marked(Role::Expression, span);
        let (seen_name, attempt) = (&seen.text, attempt.text);
        let differs = if op == Atomic::CompareExchange {
            format!(" || {seen_name} != {}", first.text)
        } else {
            String::new()
        };
        self.line(format!(
            "var {seen_name} = {};\nloop {{\nlet {attempt} = {};\n{seen_name} = {attempt}.old_value;\n\
             if {attempt}.exchanged{differs} {{ break; }}\n}}",
            first.text, exchange.text
        ));
        from_bits(seen)
    }

    fn wave(&mut self, op: Wave, arguments: &[Expr], ty: &Type) -> Value {
        let mut values = self.values(arguments);
        if !self.context.subgroups {
            return self.wave_of_one(op, values, ty);
        }
        self.module.uses_subgroups = true;
        let name = match op {
            Wave::LaneIndex => return self.builtin(Builtin::Lane),
            Wave::LaneCount => return self.builtin(Builtin::LaneCount),
            Wave::IsFirstLane => {
                let before =
                    Value::call("subgroupExclusiveAdd", &[Value::uint(1)]).at_least(Steadiness::Changing);
                return Value::binary(BinaryOp::Equal, &before, &Value::uint(0));
            }
            Wave::Sum => "Add".into(),
            Wave::Product => "Mul".into(),
            Wave::PrefixSum => "ExclusiveAdd".into(),
            Wave::PrefixProduct => "ExclusiveMul".into(),
            Wave::ReadFirst => "BroadcastFirst".into(),
            _ => format!("{op:?}"),
        };
        if let Some(lane) = values.get(1) {
            values[1] = self.opaque_unless_below(lane.clone(), 128);
        }
        values[0] = self.opaque(values[0].clone());
        Value::call(&format!("subgroup{name}"), &values).at_least(Steadiness::Changing)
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
            Wave::Ballot => Value::call(
                "vec4u",
                &[Value::call("u32", &values), Value::uint(0), Value::uint(0), Value::uint(0)],
            ),
            _ => values.swap_remove(0),
        }
    }
}

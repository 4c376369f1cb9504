//! Built-in functions. Those of whole vectors have the simulator's formulas, and so its bits.

use warpscope_wgsl_typed::ir::{Builtin, Expression, Family, Scalar, Type};

use super::literal;
use crate::plain::expressions::Value;
use crate::plain::needs;
use crate::plain::places::seen_type;
use crate::plain::writer::Writer;

impl Writer<'_> {
    /// `None` unless it works on emulated numbers. It has no `result` where that is not used.
    pub fn emulated_builtin(
        &mut self,
        builtin: Builtin,
        arguments: &[Expression],
        result: Option<&Type>,
    ) -> Option<Value> {
        let first = &arguments.first()?.ty;
        if let (Type::Atomic(scalar), Family::Atomic) = (seen_type(first).clone(), builtin.family()) {
            return self.emulates(scalar).then(|| self.emulated_atomic(scalar, builtin, arguments, result));
        }
        let scalar = self.emulated_scalar(first)?;
        match builtin.family() {
            Family::Numeric => Some(self.numeric(scalar, builtin, arguments, result?)),
            _ => Some(self.across_subgroup(scalar, builtin, arguments)),
        }
    }

    fn numeric(
        &mut self,
        scalar: Scalar,
        builtin: Builtin,
        arguments: &[Expression],
        result: &Type,
    ) -> Value {
        use Builtin::*;
        let mut operands: Vec<_> =
            arguments.iter().map(|argument| (self.value(argument), &argument.ty)).collect();
        match (builtin, result) {
            (Bitcast, _) => operands.remove(0).0,
            (Dot | Cross | Length | Distance | Normalize | FaceForward | Reflect | Refract, _) => {
                let vectors: Vec<_> =
                    operands.into_iter().map(|(value, ty)| self.components(value, ty)).collect();
                let components = self.geometric(scalar, builtin, &vectors);
                self.assembled(result, components)
            }
            // `modf` and `frexp`, which have a function for each member.
            (_, Type::Struct(structure)) => {
                let (value, ty) = operands.remove(0);
                let value = self.pinned(value);
                let mut members = Vec::new();
                for member in &structure.members {
                    let operation = format!("{}_{}", builtin.name(), member.name.text);
                    let call =
                        |writer: &mut Self, scalars: &[Value]| writer.emulated(scalar, &operation, scalars);
                    members.push(self.componentwise(&member.ty, vec![(value.clone(), ty)], call));
                }
                self.assembled(result, members)
            }
            _ => self.componentwise(result, operands, |writer, scalars| {
                writer.emulated(scalar, builtin.name(), scalars)
            }),
        }
    }

    /// Gives the result's components.
    fn geometric(&mut self, scalar: Scalar, builtin: Builtin, vectors: &[Vec<Value>]) -> Vec<Value> {
        match (builtin, vectors) {
            (Builtin::Dot, [a, b]) => vec![self.dot(scalar, a, b)],
            (Builtin::Length, [vector]) => vec![self.length(vector)],
            (Builtin::Distance, [a, b]) => {
                let difference = self.each("subtract", &[a, b]);
                vec![self.length(&difference)]
            }
            (Builtin::Normalize, [vector]) => {
                let length = [self.length(vector)];
                self.each("divide", &[vector, &length])
            }
            (Builtin::Cross, [a, b]) => {
                let rotated = |vector: &[Value], by: usize| [&vector[by..], &vector[..by]].concat();
                let forward = self.each("multiply", &[&rotated(a, 1), &rotated(b, 2)]);
                let backward = self.each("multiply", &[&rotated(a, 2), &rotated(b, 1)]);
                self.each("subtract", &[&forward, &backward])
            }
            (Builtin::FaceForward, [normal, incident, reference]) => {
                let along = [self.dot(scalar, incident, reference)];
                let faces = self.each("less", &[&along, &number(0.0)]);
                let flipped = self.each("negate", &[normal]);
                self.each("select", &[&flipped, normal, &faces])
            }
            (Builtin::Reflect, [incident, normal]) => {
                let along = [self.dot(scalar, normal, incident)];
                let factor = self.each("multiply", &[&along, &number(-2.0)]);
                self.each("fma", &[normal, &factor, incident])
            }
            (Builtin::Refract, [incident, normal, eta]) => self.refract(incident, normal, eta),
            _ => Vec::new(),
        }
    }

    /// An operation of `f64` on each component, with a name for each result. One component stands in every place.
    fn each(&mut self, operation: &str, operands: &[&[Value]]) -> Vec<Value> {
        let count = operands.iter().map(|operand| operand.len()).max().unwrap_or(0);
        let mut results = Vec::new();
        for index in 0..count {
            let scalars: Vec<Value> =
                operands.iter().map(|parts| parts[index % parts.len()].clone()).collect();
            let result = self.emulated(Scalar::F64, operation, &scalars);
            results.push(self.pinned(result));
        }
        results
    }

    fn dot(&mut self, scalar: Scalar, a: &[Value], b: &[Value]) -> Value {
        let mut sum = self.emulated(scalar, "multiply", &[a[0].clone(), b[0].clone()]);
        for (a, b) in a.iter().zip(b).skip(1) {
            let product = self.emulated(scalar, "multiply", &[a.clone(), b.clone()]);
            sum = self.emulated(scalar, "add", &[sum, product]);
        }
        self.pinned(sum)
    }

    fn length(&mut self, vector: &[Value]) -> Value {
        if vector.len() == 1 {
            return self.emulated(Scalar::F64, "abs", vector);
        }
        let squared = self.dot(Scalar::F64, vector, vector);
        let length = self.emulated(Scalar::F64, "sqrt", &[squared]);
        self.pinned(length)
    }

    fn refract(&mut self, incident: &[Value], normal: &[Value], eta: &[Value]) -> Vec<Value> {
        let along = [self.dot(Scalar::F64, normal, incident)];
        let along_squared = self.each("multiply", &[&along, &along]);
        let eta_squared = self.each("multiply", &[eta, eta]);
        let across_squared = self.each("subtract", &[&number(1.0), &along_squared]);
        let bent = self.each("multiply", &[&eta_squared, &across_squared]);
        let k = self.each("subtract", &[&number(1.0), &bent]);
        let root = self.each("sqrt", &[&k]);
        let is_reflected = self.each("less", &[&k, &number(0.0)]);
        let factor = self.each("fma", &[eta, &along, &root]);

        let ahead = self.each("multiply", &[eta, incident]);
        let back = self.each("multiply", &[&factor, normal]);
        let refracted = self.each("subtract", &[&ahead, &back]);
        self.each("select", &[&refracted, &number(0.0), &is_reflected])
    }

    /// What only moves or combines bits works on the words as they are.
    fn across_subgroup(&mut self, scalar: Scalar, builtin: Builtin, arguments: &[Expression]) -> Value {
        use Builtin::*;
        let is_sum = matches!(builtin, SubgroupAdd | SubgroupExclusiveAdd | SubgroupInclusiveAdd);
        let is_product = matches!(builtin, SubgroupMul | SubgroupExclusiveMul | SubgroupInclusiveMul);
        if is_sum || is_product || matches!(builtin, SubgroupMin | SubgroupMax) {
            self.cannot_emulate(scalar, builtin.name());
        }

        self.need(needs::SUBGROUPS, builtin.name());
        let ty = &arguments[0].ty;
        let value = self.value(&arguments[0]);
        let lane = arguments.get(1).map(|lane| {
            let lane = self.lane(builtin, lane);
            self.pinned(lane)
        });
        self.componentwise(ty, vec![(value, ty)], |writer, words| match (&lane, builtin) {
            (Some(lane), SubgroupBroadcast | QuadBroadcast) => {
                writer.broadcast(builtin, words[0].clone(), lane.clone())
            }
            (Some(lane), _) => writer.result_of(&format!("{}({}, {lane})", builtin.name(), words[0])),
            (None, _) => writer.result_of(&format!("{}({})", builtin.name(), words[0])),
        })
    }
}

fn number(value: f64) -> [Value; 1] {
    [literal(value.to_bits())]
}

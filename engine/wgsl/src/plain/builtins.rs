//! Calls of built-in functions. Most are written as they are.

use warpscope_base::invariant::OrBroken;
use warpscope_wgsl_typed::ir::{Builtin, Expression, Family, Member, Number, Scalar, StructType, Type};

use super::constants::all_numbers;
use super::expressions::{Known, Value};
use super::places::{Place, is_place, seen_type};
use super::writer::Writer;
use super::{Platform, needs};
use crate::reflect::as_launched;

/// What WGSL allows of a sample's offset, in texels.
const OFFSETS: std::ops::RangeInclusive<i128> = -8..=7;

const QUAD_LANES: u32 = 4;
const MOST_SUBGROUP_LANES: u32 = 128;

impl Writer<'_> {
    pub fn builtin_value(&mut self, builtin: Builtin, arguments: &[Expression], result: &Type) -> Value {
        if let Some(value) = self.emulated_builtin(builtin, arguments, Some(result)) {
            return value;
        }
        match builtin {
            Builtin::BufferLength => self.bytes(&arguments[0]).end,
            Builtin::ArrayLength | Builtin::WorkgroupUniformLoad => self.of_memory(builtin, &arguments[0]),
            // naga does not know it.
            Builtin::SubgroupElect if self.platform == Platform::Native => {
                self.need(needs::SUBGROUPS, builtin.name());
                let lanes_before = self.result_of("subgroupExclusiveAdd(1u)");
                self.arithmetic(lanes_before, "==", Value::unsigned(0))
            }
            Builtin::SubgroupBroadcast | Builtin::QuadBroadcast => {
                self.need(needs::SUBGROUPS, builtin.name());
                let value = self.value(&arguments[0]);
                let lane = self.lane(builtin, &arguments[1]);
                self.broadcast(builtin, value, lane)
            }
            Builtin::Transpose => self.transposed(&arguments[0], result),
            _ => self.ordinary_value(builtin, arguments, result),
        }
    }

    /// A call whose result, if it has one, is not used.
    pub fn builtin_statement(&mut self, builtin: Builtin, arguments: &[Expression]) {
        if let Some(call) = self.emulated_builtin(builtin, arguments, None) {
            return self.line(format!("{call};"));
        }
        // Some devices have the least and the greatest of 64-bit atomics alone, and give no result for them.
        if !matches!(builtin, Builtin::AtomicMin | Builtin::AtomicMax) {
            self.need_wide_atomics(builtin, arguments);
        }
        let arguments = self.arguments(builtin, arguments);
        self.line(format!("{}({});", builtin.name(), Value::list(&arguments)));
    }

    fn of_memory(&mut self, builtin: Builtin, pointer: &Expression) -> Value {
        let ty = seen_type(&pointer.ty);
        match (self.place(pointer), builtin) {
            (Place::Bytes(bytes), Builtin::ArrayLength) => self.view_length(bytes, ty),
            (Place::Bytes(bytes), _) => self.load_bytes_uniformly(&bytes, ty),
            (place, _) if matches!(*ty, Type::Atomic(scalar) if self.emulates(scalar)) => {
                let atomic = self.spelt(&place);
                self.emulated_uniform_load(&atomic)
            }
            (place, _) => {
                let call = format!("{}(&{})", builtin.name(), self.spelt(&place));
                if builtin == Builtin::ArrayLength { Value::unchanging(call) } else { self.result_of(&call) }
            }
        }
    }

    /// naga takes a lane only as a `u32`. It is a constant only where it is a broadcast's, and one that a subgroup or a
    /// quad can have.
    pub fn lane(&mut self, builtin: Builtin, lane: &Expression) -> Value {
        match builtin {
            Builtin::QuadBroadcast => self.index_below(QUAD_LANES, lane),
            Builtin::SubgroupBroadcast => self.index_below(MOST_SUBGROUP_LANES, lane),
            _ => self.hidden_unsigned(lane),
        }
    }

    /// Compilers take its lane only as a constant.
    pub fn broadcast(&mut self, builtin: Builtin, value: Value, lane: Value) -> Value {
        if lane.known == Known::Wholly {
            return self.result_of(&format!("{}({value}, {lane})", builtin.name()));
        }
        if builtin == Builtin::SubgroupBroadcast {
            return self.result_of(&format!("subgroupShuffle({value}, {lane})"));
        }
        let value = self.pinned(value);
        let quad: Vec<Value> =
            (0..QUAD_LANES).map(|each| self.result_of(&format!("quadBroadcast({value}, {each}u)"))).collect();
        self.operation(format!("array({})[{lane} % {QUAD_LANES}u]", Value::list(&quad)), &[lane])
    }

    /// Spelt out, since Mesa's drivers lose the device on a product of two transposes that are not square.
    fn transposed(&mut self, matrix: &Expression, result: &Type) -> Value {
        let [columns, rows] =
            [&matrix.ty, result].map(|ty| ty.part_count().or_broken("a matrix has columns"));
        let matrix = self.value(matrix);
        let matrix = self.named("matrix", &matrix);
        let mut cells = Vec::new();
        for row in 0..rows {
            cells.extend((0..columns).map(|column| format!("{matrix}[{column}u][{row}u]")));
        }
        let text = format!("{}({})", self.type_name(result), cells.join(", "));
        self.operation(text, &[matrix])
    }

    fn ordinary_value(&mut self, builtin: Builtin, arguments: &[Expression], result: &Type) -> Value {
        self.need_wide_atomics(builtin, arguments);
        if result.scalar() == Some(Scalar::F64) && lacks_double_form(builtin) {
            let message = format!("GPUs have no `{}` of `f64`", builtin.name());
            self.refuse(
                message,
                "it is emulated, but not beside matrices, texels or subgroup sums of 64 bits",
            );
        }

        let mut operands = self.arguments(builtin, arguments);
        if builtin.family() == Family::Numeric {
            self.hide_one(&mut operands);
        }
        let call = match builtin {
            // A stand-in's layers are the samples, and it has a level to name.
            Builtin::TextureNumSamples => format!("textureNumLayers({})", operands[0]),
            Builtin::TextureLoad if matches!(arguments[0].ty, Type::Texture(texture) if as_launched(texture) != texture) =>
            {
                format!("textureLoad({}, 0u)", Value::list(&operands))
            }
            Builtin::Bitcast => format!("bitcast<{}>({})", self.type_name(result), Value::list(&operands)),
            // naga gives the exponent as many bits as the float has, and a device may have no 16-bit integers.
            Builtin::Frexp if arguments[0].ty.scalar() == Some(Scalar::F16) => {
                let floats = Type::vector(Scalar::F32, arguments[0].ty.part_count().unwrap_or(1));
                format!("frexp({floats}({}))", operands[0])
            }
            _ => {
                let stand_in = self.wide_bit_function(builtin, result);
                format!("{}({})", stand_in.as_deref().unwrap_or(builtin.name()), Value::list(&operands))
            }
        };
        match (result, builtin.family()) {
            (Type::Struct(structure), _) => self.as_own_struct(&call, result, structure),
            (_, Family::Numeric) => self.operation(call, &operands),
            (_, Family::Texture) if !self.body.pins_loads => self.operation(call, &operands),
            _ => self.result_of(&call),
        }
    }

    /// The structs that built-ins return cannot be spelt, so their constants and variables have a twin's type.
    fn as_own_struct(&mut self, call: &str, ty: &Type, structure: &StructType) -> Value {
        let result = self.result_of(call);
        let convert = |member: &Member| format!("{}({result}.{})", member.ty, member.name.text);
        let members: Vec<String> = structure.members.iter().map(convert).collect();
        let twin = self.type_name(ty);
        self.operation(format!("{twin}({})", members.join(", ")), &[result])
    }

    fn need_wide_atomics(&mut self, builtin: Builtin, arguments: &[Expression]) {
        let target = arguments.first().map(|pointer| seen_type(&pointer.ty));
        let is_plain_access = matches!(builtin, Builtin::AtomicLoad | Builtin::AtomicStore);
        if matches!(target, Some(Type::Atomic(Scalar::I64 | Scalar::U64))) && !is_plain_access {
            self.need(needs::INT64_ATOMICS, builtin.name());
        }
    }

    fn arguments(&mut self, builtin: Builtin, arguments: &[Expression]) -> Vec<Value> {
        if builtin == Builtin::SubgroupBarrier {
            self.need(needs::SUBGROUP_BARRIER, builtin.name());
        }
        if builtin == Builtin::SubgroupBarrier || builtin.family() == Family::Subgroup {
            self.need(needs::SUBGROUPS, builtin.name());
        }

        let mut values = Vec::new();
        for (position, argument) in arguments.iter().enumerate() {
            values.push(self.argument(builtin, position, argument));
        }
        if has_far_offset(builtin, arguments) {
            self.move_offset_into_coordinates(builtin, arguments, &mut values);
        }
        values
    }

    fn argument(&mut self, builtin: Builtin, position: usize, argument: &Expression) -> Value {
        use Builtin::*;
        if is_place(&argument.ty) {
            let place = self.place(argument);
            let spelt = self.spelt(&place);
            let sign = if matches!(argument.ty, Type::Pointer(_)) { "&" } else { "" };
            return Value { text: format!("{sign}{spelt}"), ..spelt };
        }
        match (builtin, position) {
            (SubgroupShuffle | SubgroupShuffleDown | SubgroupShuffleUp | SubgroupShuffleXor, 1) => {
                self.lane(builtin, argument)
            }
            // Compilers refuse some constants here, which have a meaning at run time.
            (Smoothstep, 0) | (Clamp | Ldexp | ExtractBits, 1) | (InsertBits, 2) => {
                let value = self.value(argument);
                self.hidden(value)
            }
            _ => self.value(argument),
        }
    }

    fn move_offset_into_coordinates(
        &mut self,
        builtin: Builtin,
        arguments: &[Expression],
        values: &mut Vec<Value>,
    ) {
        let texture = arguments.iter().position(|argument| matches!(argument.ty, Type::Texture(_)));
        let (Some(texture), Some(offset)) = (texture, values.pop()) else { return };
        let level = match values.last() {
            Some(level) if builtin == Builtin::TextureSampleLevel => self.hidden(level.clone()),
            _ => Value::unsigned(0),
        };
        let offset = self.hidden(offset);
        // The sampler comes between them.
        let coordinates = texture + 2;
        let floats = &arguments[coordinates].ty;
        let size = format!("textureDimensions({}, u32({level}))", values[texture]);
        let step = self.operation(format!("({floats}({offset}) / {floats}({size}))"), &[level]);
        values[coordinates] = self.arithmetic(values[coordinates].clone(), "+", step);
    }
}

/// Whether it samples with an offset that no device takes.
fn has_far_offset(builtin: Builtin, arguments: &[Expression]) -> bool {
    let samples = builtin.family() == Family::Texture
        && arguments.iter().any(|argument| matches!(argument.ty, Type::Sampler { .. }));
    if !samples {
        return false;
    }
    let Some(last) = arguments.last() else { return false };
    let is_near = |number: Number| number.integer().is_some_and(|texels| OFFSETS.contains(&texels));
    matches!(last.ty, Type::Vector { scalar: Scalar::I32, .. })
        && !last.constant().is_some_and(|offset| all_numbers(offset, is_near))
}

/// SPIR-V has these for 16 and 32 bits alone. naga writes them for 64 all the same, which a driver need not survive.
fn lacks_double_form(builtin: Builtin) -> bool {
    use Builtin::*;
    let is_trigonometric =
        matches!(builtin, Sin | Cos | Tan | Asin | Acos | Atan | Atan2 | Radians | Degrees);
    let is_hyperbolic = matches!(builtin, Sinh | Cosh | Tanh | Asinh | Acosh | Atanh);
    is_trigonometric || is_hyperbolic || matches!(builtin, Exp | Exp2 | Log | Log2 | Pow)
}

//! `buffer` and its views, for compilers that have neither: the variable is an array of words, and a function for
//! each type that is seen in it takes a value apart or puts one together.

use warpscope_base::invariant::{self, OrBroken};
use warpscope_wgsl_typed::ir::{Expression, Length, Scalar, Type, VariableId};

use super::expressions::Value;
use super::places::Place;
use super::writer::Writer;

/// Offsets in a variable, in bytes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bytes {
    pub variable: VariableId,
    pub start: Value,
    /// Of the whole view, which gives a runtime-sized array its length.
    pub end: Value,
}

/// A function of the offset `at`, and for a store of `value`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Accessor {
    variable: VariableId,
    type_name: String,
    action: Action,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Action {
    Load,
    /// As `workgroupUniformLoad` does.
    UniformLoad,
    Store,
}

pub fn part_offset(whole: &Type, index: u32) -> u32 {
    match whole {
        Type::Struct(structure) => structure.members[index as usize].offset,
        _ => whole.part(index).or_broken_with("a composite has parts", || Type::U32).stride() * index,
    }
}

impl Writer<'_> {
    /// Two threads may write the halves of one word, so neither may write back the other's.
    fn has_atomic_words(&self, variable: VariableId) -> bool {
        self.module.variable(variable).access.can_write()
            && self.module.enabled.iter().any(|name| name == "f16")
    }

    pub fn words_type(&self, variable: VariableId, length: Length) -> String {
        let word = if self.has_atomic_words(variable) { "atomic<u32>" } else { "u32" };
        match length.count() {
            Some(bytes) => format!("array<{word}, {}>", bytes.div_ceil(4)),
            None => format!("array<{word}>"),
        }
    }

    pub fn whole_buffer(&mut self, variable: VariableId, length: Length) -> Bytes {
        let end = match length.count() {
            Some(bytes) => Value::unsigned(bytes),
            None => Value::unchanging(format!("(arrayLength(&{}) * 4u)", self.variable_name(variable))),
        };
        Bytes { variable, start: Value::unsigned(0), end }
    }

    pub fn bytes(&mut self, pointer: &Expression) -> Bytes {
        if let Place::Bytes(bytes) = self.place(pointer) {
            return bytes;
        }
        invariant::broken("a pointer to a buffer leads back to one");
        Bytes { variable: VariableId(0), start: Value::unsigned(0), end: Value::unsigned(0) }
    }

    /// `bufferView` and `bufferArrayView`.
    pub fn view(&mut self, arguments: &[Expression], seen: &Type) -> Bytes {
        let mut bytes = self.bytes(&arguments[0]);
        let offset = self.hidden_unsigned(&arguments[1]);
        let aligned = self.arithmetic(offset, "&", Value::unsigned(!(seen.align() - 1)));
        bytes.start = self.pinned(aligned);
        if let Some(size) = arguments.get(2) {
            let size = self.hidden_unsigned(size);
            bytes.end = self.arithmetic(bytes.start.clone(), "+", size);
        }
        bytes
    }

    /// A parameter of a sized `buffer` sees no more than that size.
    pub fn shorten(&mut self, bytes: &mut Bytes, size: u32) {
        let end = self.hidden(bytes.end.clone());
        bytes.end = self.operation(format!("min({end}, {size}u)"), &[end]);
    }

    pub fn view_length(&mut self, bytes: Bytes, array: &Type) -> Value {
        let size = self.arithmetic(bytes.end, "-", bytes.start);
        self.arithmetic(size, "/", Value::unsigned(part_offset(array, 1)))
    }

    pub fn load_bytes(&mut self, bytes: &Bytes, ty: &Type) -> Value {
        let function = self.accessor(bytes.variable, ty, Action::Load);
        self.operation(format!("{function}({})", bytes.start), std::slice::from_ref(&bytes.start))
    }

    pub fn load_bytes_uniformly(&mut self, bytes: &Bytes, ty: &Type) -> Value {
        let function = self.accessor(bytes.variable, ty, Action::UniformLoad);
        self.result_of(&format!("{function}({})", bytes.start))
    }

    pub fn store_bytes(&mut self, bytes: &Bytes, ty: &Type, value: &Value) {
        let function = self.accessor(bytes.variable, ty, Action::Store);
        self.line(format!("{function}({}, {value});", bytes.start));
    }

    fn accessor(&mut self, variable: VariableId, ty: &Type, action: Action) -> String {
        let type_name = self.type_name(ty);
        let key = Accessor { variable, type_name: type_name.clone(), action };
        if let Some(name) = self.declared.accessors.get(&key) {
            return name.clone();
        }

        let name = self.fresh_name(if action == Action::Store { "store" } else { "load" });
        let function = match (action, ty) {
            (Action::Store, Type::Scalar(scalar)) => {
                format!(
                    "fn {name}(at: u32, value: {type_name}) {{ {} }}",
                    self.store_scalar(variable, *scalar)
                )
            }
            (Action::Store, _) => {
                format!(
                    "fn {name}(at: u32, value: {type_name}) {{ {} }}",
                    self.each_part(variable, ty, action)
                )
            }
            (_, Type::Scalar(scalar)) => {
                format!("fn {name}(at: u32) -> {type_name} {{ return {}; }}", self.load_scalar(&key, *scalar))
            }
            _ => {
                let loads = self.each_part(variable, ty, action);
                format!(
                    "fn {name}(at: u32) -> {type_name} {{ var value: {type_name}; {loads} return value; }}"
                )
            }
        };
        self.declare(function);
        self.declared.accessors.insert(key, name.clone());
        name
    }

    /// The statements that load or store each part of `value`.
    fn each_part(&mut self, variable: VariableId, whole: &Type, action: Action) -> String {
        let access = |writer: &mut Self, part_type: &Type, part: String, offset: String| {
            let function = writer.accessor(variable, part_type, action);
            match action {
                Action::Store => format!("{function}(at + {offset}, value{part});"),
                Action::Load | Action::UniformLoad => format!("value{part} = {function}(at + {offset});"),
            }
        };
        if let Type::Struct(structure) = whole {
            let members = (0..).zip(&structure.members);
            let accesses = members.map(|(index, member)| {
                let part = self.part_suffix(whole, index);
                access(self, &member.ty, part, format!("{}u", member.offset))
            });
            return accesses.collect::<Vec<_>>().join(" ");
        }

        let (part_type, count) =
            whole.part(0).zip(whole.part_count()).or_broken_with("a value has a size", || (Type::U32, 0));
        if let Type::Vector { .. } = whole {
            let accesses = (0..count).map(|index| {
                access(self, &part_type, format!("[{index}u]"), format!("{}u", part_offset(whole, index)))
            });
            return accesses.collect::<Vec<_>>().join(" ");
        }
        let part = format!("[part]{}", self.unpadding(whole));
        let statement = access(self, &part_type, part, format!("part * {}u", part_type.stride()));
        format!("for (var part = 0u; part < {count}u; part++) {{ {statement} }}")
    }

    /// The word that holds the byte `at`, or one after it.
    fn word(&mut self, variable: VariableId, after: u32) -> String {
        let name = self.variable_name(variable);
        if self.is_uniform_of_rows(self.module.variable(variable)) {
            return format!("{name}[at / 16u][at / 4u % 4u + {after}u]");
        }
        format!("{name}[at / 4u + {after}u]")
    }

    fn load_word(&mut self, accessor: &Accessor, after: u32) -> String {
        let word = self.word(accessor.variable, after);
        if accessor.action == Action::UniformLoad {
            format!("workgroupUniformLoad(&{word})")
        } else if self.has_atomic_words(accessor.variable) {
            format!("atomicLoad(&{word})")
        } else {
            word
        }
    }

    fn load_scalar(&mut self, accessor: &Accessor, scalar: Scalar) -> String {
        let low = self.load_word(accessor, 0);
        match scalar.size() {
            2 => format!("f16(unpack2x16float({low} >> (at % 4u * 8u)).x)"),
            4 => format!("bitcast<{}>({low})", scalar.name()),
            _ if self.emulates(scalar) => format!("vec2<u32>({low}, {})", self.load_word(accessor, 1)),
            _ => {
                let high = self.load_word(accessor, 1);
                self.need_features_of(&Type::Scalar(Scalar::U64));
                format!("bitcast<{}>(u64({low}) | (u64({high}) << 32u))", scalar.name())
            }
        }
    }

    fn store_word(&mut self, variable: VariableId, after: u32, bits: &str) -> String {
        let word = self.word(variable, after);
        if self.has_atomic_words(variable) {
            format!("atomicStore(&{word}, {bits});")
        } else {
            format!("{word} = {bits};")
        }
    }

    fn store_scalar(&mut self, variable: VariableId, scalar: Scalar) -> String {
        match scalar.size() {
            2 => {
                let word = self.word(variable, 0);
                format!(
                    "let shift = at % 4u * 8u; atomicAnd(&{word}, ~(65535u << shift)); \
                     atomicOr(&{word}, pack2x16float(vec2<f32>(f32(value), 0.0f)) << shift);"
                )
            }
            4 => self.store_word(variable, 0, "bitcast<u32>(value)"),
            _ if self.emulates(scalar) => {
                self.store_word(variable, 0, "value.x") + &self.store_word(variable, 1, "value.y")
            }
            _ => {
                self.need_features_of(&Type::Scalar(Scalar::U64));
                let low = self.store_word(variable, 0, "u32(bits)");
                let high = self.store_word(variable, 1, "u32(bits >> 32u)");
                format!("let bits = bitcast<u64>(value); {low} {high}")
            }
        }
    }
}

//! Typed JSON: a struct is an object, a vector or array a list, a matrix a list of columns, an enum its name.
//! NaN and the infinities are the strings `"NaN"`, `"Infinity"` and `"-Infinity"`. An integer of 64 bits has all its
//! digits, and may be given as a string of them, since JavaScript cannot write it as a number.

use serde::{Serialize, Serializer};
use serde_json::Value as Json;

use crate::invariant::OrBroken;
pub use crate::json_text::describe;
use crate::json_text::{JsonText, Member};
use crate::layout::{Scalar, Type};
use crate::words::suggest;

/// The value that `words` hold. A runtime-sized array takes all that is there.
pub fn decode(ty: &Type, words: &[u32]) -> Json {
    decode_at(&ty.sized(words.len() as u32 * 4), words, 0)
}

/// The value at a byte offset.
pub fn decode_at(ty: &Type, words: &[u32], offset: u32) -> Json {
    serde_json::to_value(Typed { ty: ty.clone(), words, offset }).ok().or_broken("a typed value is JSON")
}

/// A value that writes itself as typed JSON, so that a large buffer needs no tree.
pub struct Typed<'a> {
    pub ty: Type,
    pub words: &'a [u32],
    pub offset: u32,
}

impl Serialize for Typed<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let Self { words, offset, .. } = *self;
        let parts = self.ty.parts().map(|(at, ty)| Typed { ty, words, offset: offset + at });
        match &self.ty {
            Type::Scalar(scalar) | Type::Atomic(scalar) => {
                scalar_json(*scalar, scalar.load(words, offset)).serialize(out)
            }
            Type::Enum(enumeration) => {
                let number = Scalar::I32.load(words, offset) as i32;
                match enumeration.name_of(number) {
                    Some(name) => name.serialize(out),
                    None => number.serialize(out),
                }
            }
            Type::Struct(structure) => {
                out.collect_map(structure.members.iter().map(|member| &member.name).zip(parts))
            }
            _ => out.collect_seq(parts),
        }
    }
}

pub fn scalar_json(scalar: Scalar, bits: u64) -> Json {
    match scalar {
        Scalar::Bool => (bits != 0).into(),
        Scalar::I32 => (bits as i32).into(),
        Scalar::I64 => (bits as i64).into(),
        Scalar::I16 => (bits as i16).into(),
        Scalar::I8 => (bits as i8).into(),
        Scalar::U8 | Scalar::U16 | Scalar::U32 | Scalar::U64 => bits.into(),
        Scalar::F16 | Scalar::F64 => float_json(scalar.number(bits)),
        // A whole number keeps all its digits.
        Scalar::F32 if scalar.number(bits) % 1.0 == 0.0 && scalar.number(bits).abs() < 1e15 => {
            float_json(scalar.number(bits))
        }
        // Through text, so that 0.1f prints as 0.1 and still reads back as the same f32.
        Scalar::F32 => float_json(scalar.text(bits).parse().unwrap_or(f64::NAN)),
    }
}

pub fn float_json(number: f64) -> Json {
    match number {
        f64::INFINITY => "Infinity".into(),
        f64::NEG_INFINITY => "-Infinity".into(),
        _ if number.is_nan() => "NaN".into(),
        _ => number.into(),
    }
}

/// Why some JSON is no value of a type.
#[derive(Clone, Debug, PartialEq)]
pub struct Mismatch {
    /// The keys and indices that lead to the part at fault.
    pub keys: Vec<String>,
    /// The same way as in source: `[2].mass`.
    pub path: String,
    pub problem: String,
}

impl Mismatch {
    fn new(problem: String) -> Self {
        Self { keys: Vec::new(), path: String::new(), problem }
    }

    fn within(mut self, key: String, path: &str) -> Self {
        self.keys.insert(0, key);
        self.path.insert_str(0, path);
        self
    }

    pub fn message(&self, variable: &str) -> String {
        format!("`{variable}{}` {}", self.path, self.problem)
    }
}

/// The words of a value. The JSON decides how long a runtime-sized array is; a member left out is zero.
pub fn encode(ty: &Type, json: &Json) -> Result<Vec<u32>, Mismatch> {
    encode_text(ty, JsonText::of_valid(&json.to_string()))
}

/// Writes a value at a byte offset, and leaves what the JSON does not name.
pub fn encode_at(ty: &Type, json: &Json, words: &mut [u32], offset: u32) -> Result<(), Mismatch> {
    encode_text_at(ty, JsonText::of_valid(&json.to_string()), words, offset)
}

/// As [`encode`], with no tree in between.
pub fn encode_text(ty: &Type, json: JsonText) -> Result<Vec<u32>, Mismatch> {
    let bytes = match ty.runtime_array() {
        Some((offset, _, stride)) => u64::from(offset) + u64::from(stride) * runtime_length(ty, json),
        None => ty.size().into(),
    };
    if bytes > crate::limits::MEMORY_BYTES / 2 {
        return Err(Mismatch::new(format!("would take {bytes} bytes, which is too large")));
    }
    let mut words = vec![0; bytes.div_ceil(4) as usize];
    encode_text_at(ty, json, &mut words, 0)?;
    Ok(words)
}

fn runtime_length(ty: &Type, json: JsonText) -> u64 {
    let Type::Struct(structure) = ty else { return json.items().count() as u64 };
    let Some(last) = structure.members.last() else { return 0 };
    json.get(&last.name).map_or(0, |member| runtime_length(&last.ty, member))
}

/// As [`encode_at`], with no tree in between.
pub fn encode_text_at(ty: &Type, json: JsonText, words: &mut [u32], offset: u32) -> Result<(), Mismatch> {
    let expected = |what: &str| Mismatch::new(format!("is `{ty}` and needs {what}, not {}", json.describe()));
    match ty {
        Type::Enum(enumeration) => {
            let Json::String(name) = json.scalar() else {
                return encode_text_at(&Type::I32, json, words, offset);
            };
            let Some((_, value)) = enumeration.variants.iter().find(|(variant, _)| *variant == name) else {
                let advice = suggest(&name, enumeration.variants.iter().map(|(name, _)| name.as_str()));
                return Err(Mismatch::new(format!("cannot be `{name}`: {advice}")));
            };
            Scalar::I32.store(words, offset, (*value as u32).into());
        }
        Type::Scalar(scalar) | Type::Atomic(scalar) => {
            scalar.store(words, offset, scalar_bits(*scalar, &json.scalar()).map_err(expected)?);
        }
        Type::Struct(structure) if json.is_object() => {
            for Member { key, value, .. } in json.members() {
                let Some(member) = structure.members.iter().find(|member| member.name == key) else {
                    let advice = suggest(&key, structure.members.iter().map(|member| member.name.as_str()));
                    return Err(Mismatch::new(format!("has no member `{key}`: {advice}")).within(key, ""));
                };
                encode_text_at(&member.ty, value, words, offset + member.offset)
                    .map_err(|mismatch| mismatch.within(key.clone(), &format!(".{key}")))?;
            }
        }
        Type::Struct(_) => return Err(expected("an object")),
        _ if json.is_list()
            && (ty.runtime_array().is_some() || json.items().count() == ty.part_count() as usize) =>
        {
            for (index, item) in (0..).zip(json.items()) {
                let Some((at, part)) = ty.part(index) else { break };
                encode_text_at(&part, item, words, offset + at)
                    .map_err(|mismatch| mismatch.within(index.to_string(), &ty.part_name(index)))?;
            }
        }
        Type::Array { count: None, .. } => return Err(expected("a list")),
        Type::Matrix { columns, .. } => return Err(expected(&format!("a list of {columns} columns"))),
        _ => return Err(expected(&format!("a list of {}", ty.part_count()))),
    }
    Ok(())
}

/// The bits of a scalar, or what was needed instead.
pub fn scalar_bits(scalar: Scalar, json: &Json) -> Result<u64, &'static str> {
    let bits = match json {
        Json::Bool(flag) if scalar == Scalar::Bool => Some(u64::from(*flag)),
        _ if scalar.is_float() => float_bits(scalar, json),
        _ => integer_bits(scalar, json),
    };
    bits.ok_or(match scalar {
        Scalar::Bool => "true or false",
        Scalar::I32 => "a whole number from -2147483648 to 2147483647",
        Scalar::U32 => "a whole number from 0 to 4294967295",
        Scalar::I16 => "a whole number from -32768 to 32767",
        Scalar::U16 => "a whole number from 0 to 65535",
        Scalar::I8 => "a whole number from -128 to 127",
        Scalar::U8 => "a whole number from 0 to 255",
        Scalar::F32 => "a number within ±3.4e38",
        Scalar::F16 => "a number within ±65504",
        Scalar::I64 => "a whole number from -9223372036854775808 to 9223372036854775807",
        Scalar::U64 => "a whole number from 0 to 18446744073709551615",
        Scalar::F64 => "a number within ±1.7e308",
    })
}

fn float_bits(scalar: Scalar, json: &Json) -> Option<u64> {
    let number: f64 = match json.as_str() {
        Some(name @ ("NaN" | "Infinity" | "-Infinity")) => name.parse().ok()?,
        _ => json.as_f64()?,
    };
    let bits = scalar.bits(number);
    (scalar.number(bits).is_finite() == number.is_finite()).then_some(bits)
}

fn integer_bits(scalar: Scalar, json: &Json) -> Option<u64> {
    let integer: i128 = match json {
        Json::String(digits) if scalar.is_wide() => digits.parse().ok()?,
        Json::Number(number) if !number.is_f64() => number.as_i128()?,
        // As `1e9` or `2.0`. An integer just below the least `i64` is also read as a float, and rounds up to it.
        _ => json.as_f64().filter(|number| number.fract() == 0.0 && *number > i64::MIN as f64)? as i128,
    };
    let bits = scalar.wrap(integer);
    (scalar.integer(bits) == Some(integer)).then_some(bits)
}

/// Sends a field of free JSON as text, through a format that does not describe itself.
pub mod as_text {
    use serde::de::DeserializeOwned;
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

    pub fn serialize<S: Serializer>(value: &impl Serialize, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&serde_json::to_string(value).map_err(ser::Error::custom)?)
    }

    pub fn deserialize<'de, T: DeserializeOwned, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
        serde_json::from_str(&String::deserialize(from)?).map_err(de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn particles() -> Type {
        let members =
            [("at", Type::Vector { scalar: Scalar::F32, size: 3 }), ("half", Type::Scalar(Scalar::F16))];
        Type::array(Type::structure("Particle", members.map(|(name, ty)| (name.to_owned(), ty))), None)
    }

    #[test]
    fn values_survive_a_round_trip() {
        let value =
            json!([{"at": [0.1, "NaN", "-Infinity"], "half": 1.5}, {"at": [1e-30, 2.0, 3.0], "half": -2.0}]);
        let words = encode(&particles(), &value).unwrap();
        assert_eq!(words.len(), 8);
        assert_eq!(decode(&particles(), &words), value);
    }

    #[test]
    fn numbers_of_64_bits_keep_every_digit() {
        let members = [("low", Scalar::I64), ("high", Scalar::U64), ("real", Scalar::F64)];
        let wide = Type::structure("Wide", members.map(|(name, ty)| (name.to_owned(), Type::Scalar(ty))));
        let value = json!({"low": i64::MIN + 1, "high": u64::MAX - 1, "real": 0.1 + 0.2});
        let words = encode(&wide, &value).unwrap();
        assert_eq!(words, [1, 0x8000_0000, 0xffff_fffe, 0xffff_ffff, 0x3333_3334, 0x3fd3_3333]);
        assert_eq!(decode(&wide, &words), value);

        let bits = |scalar, text| scalar_bits(scalar, &JsonText::of_valid(text).scalar()).ok();
        assert_eq!(bits(Scalar::U64, "\"9007199254740993\""), Some((1 << 53) + 1));
        assert_eq!(bits(Scalar::U64, "1e19"), Some(10u64.pow(19)));
        assert_eq!(bits(Scalar::I64, "-9223372036854775808"), Some(1 << 63));
        for text in ["18446744073709551616", "-1", "0.5", "\"NaN\""] {
            assert_eq!(bits(Scalar::U64, text), None, "{text}");
        }
        for text in ["9223372036854775808", "-9223372036854775809"] {
            assert_eq!(bits(Scalar::I64, text), None, "{text}");
        }
    }

    #[test]
    fn a_mismatch_names_the_part() {
        let message = |value| encode(&particles(), &value).unwrap_err().message("all");
        assert_eq!(
            message(json!([{}, {"at": [1]}])),
            "`all[1].at` is `vec3<f32>` and needs a list of 3, not a list of 1 item"
        );
        assert_eq!(message(json!([{"halt": 1}])), "`all[0]` has no member `halt`: did you mean `half`?");
        assert!(
            scalar_bits(Scalar::U32, &json!(-1)).is_err() && scalar_bits(Scalar::I32, &json!(0.5)).is_err()
        );
    }
}

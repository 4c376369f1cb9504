//! Holds an output against what is expected of it, and names the first elements that differ.

use serde_json::Value as Json;
use warpscope_base::json::{describe, scalar_bits, scalar_json};
use warpscope_base::layout::{Scalar, Type};
use warpscope_base::words::{count, grouped, suggest};
use warpscope_launch::case::{Form, Tolerance, ulps_between};
use warpscope_protocol::run::OutputInfo;
use warpscope_protocol::testing::Element;

use super::values::Value;

/// The elements of one output that are named.
const MOST_NAMED: usize = 5;
/// Beyond so many, the distance of two floats says no more than the floats do.
const MOST_TOLD_ULPS: u64 = 100_000;

pub(super) struct Comparison<'a> {
    name: &'a str,
    /// `None` for what is no output, such as the log.
    output: Option<&'a OutputInfo>,
    form: Form,
    tolerance: Tolerance,
    /// The way to the part in hand, for one that has no type to name it by.
    path: Vec<Step>,
    pub compared: u64,
    pub differing: u64,
    pub elements: Vec<Element>,
}

enum Step {
    Item(usize),
    Member(String),
}

impl<'a> Comparison<'a> {
    pub fn new(output: &'a OutputInfo, form: Form, tolerance: Tolerance) -> Self {
        Self { output: Some(output), form, ..Self::of_json(&output.name, tolerance) }
    }

    pub fn of_json(name: &'a str, tolerance: Tolerance) -> Self {
        let (path, elements) = (Vec::new(), Vec::new());
        Self { name, output: None, form: Form::Typed, tolerance, path, compared: 0, differing: 0, elements }
    }

    /// A struct's members that are not expected are not compared, nor is a part of memory whose expectation is `null`.
    pub fn walk(&mut self, got: Value, expected: Value) {
        let is_left_open = matches!(expected, Value::Json(Json::Null)) && got.ty().is_some();
        if is_left_open && !self.path.is_empty() {
            return;
        }
        if let Some((got_length, expected_length)) = got.length().zip(expected.length()) {
            return self.walk_lists(&got, &expected, got_length, expected_length);
        }
        if let Some((known, keys)) = got.keys().zip(expected.keys()) {
            for key in keys {
                match got.member(&key).zip(expected.member(&key)) {
                    Some((got, expected)) => self.descend(Step::Member(key), got, expected),
                    None => {
                        let advice = suggest(&key, known.iter().map(String::as_str));
                        self.differ(None, |_| format!("has no member `{key}`: {advice}"));
                    }
                }
            }
            return;
        }

        if self.agree(&got, &expected) {
            self.compared += 1;
        } else {
            self.differ(Some(&got), |comparison| comparison.complaint(&got, &expected));
        }
    }

    fn walk_lists(&mut self, got: &Value, expected: &Value, got_length: usize, expected_length: usize) {
        let noun = match self.form {
            Form::Words => "word",
            _ if self.output.is_none() => "line",
            _ => "element",
        };
        if got_length != expected_length {
            let (has, should) = (count(got_length as u64, noun), grouped(expected_length as u64));
            self.differ(None, |_| format!("has {has}, and should have {should}"));
        }
        for index in 0..got_length.min(expected_length) {
            if let Some((got, expected)) = got.item(index).zip(expected.item(index)) {
                self.descend(Step::Item(index), got, expected);
            }
        }
    }

    fn descend(&mut self, step: Step, got: Value, expected: Value) {
        self.path.push(step);
        self.walk(got, expected);
        self.path.pop();
    }

    fn agree(&self, got: &Value, expected: &Value) -> bool {
        // The common case of a large file, which needs no JSON.
        if got.scalar().is_some() && got.scalar() == expected.scalar() {
            return true;
        }
        if got.length().or(expected.length()).is_some() || got.keys().or(expected.keys()).is_some() {
            return false;
        }
        let (got_json, expected_json) = (got.to_json(), expected.to_json());
        let scalar = got.scalar();
        let is_same = |(scalar, bits)| scalar_bits(scalar, &expected_json) == Ok(bits);
        if got_json == expected_json || scalar.is_some_and(is_same) {
            return true;
        }
        if self.form == Form::Words {
            let floats = word(&got_json)
                .zip(word(&expected_json))
                .map(|(got, expected)| [got, expected].map(f32::from_bits));
            return self.tolerance != Tolerance::default()
                && floats.is_some_and(|[got, expected]| {
                    self.tolerance.admits(got.into(), expected.into(), Some(Scalar::F32))
                });
        }
        // As floats, integers beyond 2^53 would pass for their neighbours.
        let are_integers = !got_json.is_f64() && !expected_json.is_f64();
        if are_integers && self.tolerance == Tolerance::default() {
            return false;
        }
        let float = match scalar {
            Some((scalar, _)) => Some(scalar).filter(|scalar| scalar.is_float()),
            None => got_json.is_f64().then_some(Scalar::F64),
        };
        let numbers = got_json.as_f64().zip(expected_json.as_f64());
        numbers.is_some_and(|(got, expected)| self.tolerance.admits(got, expected, float))
    }

    /// "is 5, and should be 6".
    fn complaint(&self, got: &Value, expected: &Value) -> String {
        if let Some((scalar, words)) = self.typed_words(got, expected) {
            let [got, expected] =
                words.map(|word| format!("{} (word {word})", scalar_json(scalar, word.into())));
            return format!("is {got}, and should be {expected}");
        }
        let shown = |value: &Value| match (value.length(), value.keys()) {
            (Some(length), _) => format!("a list of {}", count(length as u64, "item")),
            (_, Some(_)) => "an object".into(),
            _ if self.output.is_none() => value.to_json().to_string(),
            _ => describe(&value.to_json()),
        };
        let distance = got
            .scalar()
            .filter(|(scalar, _)| scalar.is_float())
            .and_then(|(float, bits)| ulps_between(float.number(bits), expected.to_json().as_f64()?, float));
        let distance = distance.filter(|ulps| *ulps <= MOST_TOLD_ULPS);
        let distance = distance.map_or(String::new(), |ulps| format!(" ({} ulp away)", grouped(ulps)));
        format!("is {}, and should be {}{distance}", shown(got), shown(expected))
    }

    /// Two raw words, where the output's own type makes something other than a `u32` of them.
    fn typed_words(&self, got: &Value, expected: &Value) -> Option<(Scalar, [u32; 2])> {
        let Value::Typed { offset, .. } = got else { return None };
        let output = self.output.filter(|output| self.form == Form::Words && output.texture.is_none())?;
        let scalar = output.ty.as_ref()?.part_at(*offset, 4).ty.as_scalar();
        let scalar = scalar.filter(|scalar| matches!(scalar, Scalar::F32 | Scalar::I32))?;
        Some((scalar, [word(&got.to_json())?, word(&expected.to_json())?]))
    }

    /// `element` is `None` where it is the shape that differs.
    fn differ(&mut self, element: Option<&Value>, complaint: impl FnOnce(&Self) -> String) {
        self.compared += 1;
        self.differing += 1;
        if self.elements.len() == MOST_NAMED {
            return;
        }
        let offset = match element {
            Some(Value::Typed { offset, .. }) => Some(*offset),
            _ => None,
        };
        let message = format!("`{}{}` {}", self.name, self.path_of(element), complaint(self));
        let cell = offset.and_then(|offset| Some((self.name.to_owned(), self.byte_in_memory(offset)?)));
        self.elements.push(Element { message, cell, store: None, remark: None });
    }

    fn path_of(&self, element: Option<&Value>) -> String {
        let layout =
            self.output.filter(|output| output.texture.is_none()).and_then(|output| output.ty.as_ref());
        if let (Some(layout), Some(Value::Typed { ty, offset, .. })) = (layout, element)
            && ty.as_scalar().is_some()
        {
            return layout.part_at(*offset, ty.size()).path;
        }
        let step = |step: &Step| match step {
            Step::Item(index) => format!("[{index}]"),
            Step::Member(key) => format!(".{key}"),
        };
        self.path.iter().map(step).collect()
    }

    /// `None` for a script's field that is no array, whose stores the debugger does not trace.
    fn byte_in_memory(&self, offset: u32) -> Option<u32> {
        let output = self.output?;
        match (output.texture, self.path.first()) {
            (Some(texture), Some(Step::Item(texel))) if self.form != Form::Words => {
                texture.texel_offsets().nth(*texel)
            }
            _ if output.value.is_some() && !matches!(output.ty, Some(Type::Array { .. })) => None,
            _ => Some(offset),
        }
    }
}

fn word(json: &Json) -> Option<u32> {
    json.as_u64()?.try_into().ok()
}

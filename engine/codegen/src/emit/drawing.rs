//! What a kernel draws. It goes to a buffer of Warpscope's own, through helpers that no debugger shows.
//!
//! Every shape is a record of sixteen words, whose fourth is its kind. `warpscope_charts::scene` reads them, and says
//! what each word is.

use warpscope_base::finding::Kind;
use warpscope_base::invariant;
use warpscope_script::ir::{Expr, Shape, Type};

use super::Emitter;
use super::place::Place;
use crate::Bound;
use crate::log::values_in;
use crate::module::Section;
use crate::text::OWN_NAME;
use crate::value::Value;

/// What a record has left after a label's point, kind, colour and site.
const LABEL_WORDS: usize = 10;

/// A shape's arguments, whose types tell what they are.
#[derive(Default)]
struct Parts {
    vectors: Vec<Value>,
    /// Packed.
    colors: Vec<Value>,
    size: Option<Value>,
    integers: Vec<Value>,
}

fn row(three: Value, last: Value) -> Value {
    Value::call("vec4u", &[three, last])
}

impl Emitter<'_, '_> {
    pub(super) fn draw(&mut self, shape: Shape, arguments: &[Expr]) {
        let rows = match shape {
            Shape::Point | Shape::Sphere | Shape::Line | Shape::Arrow | Shape::Quad | Shape::Volume => {
                self.plain_rows(shape, arguments)
            }
            Shape::Triangle => self.triangle_rows(arguments),
            Shape::Text => self.label_rows(arguments),
            Shape::Voxels => return self.store_voxels(arguments),
        };
        let (shape_ty, scene) = self.scene();
        let [new, at] = ["new_shape", "shape_index"].map(|name| self.module.reserve(name));
        let text = format!(
            "fn {OWN_NAME}({new}: {shape_ty}) {{\nlet {at} = atomicAdd(&{scene}.count, 1u);\n\
             if {at} < arrayLength(&{scene}.shapes) {{ {scene}.shapes[{at}] = {new}; }}\n}}"
        );
        let function = self.module.declare(Section::Functions, "draw", &text);
        self.line(format!("{function}({});", Value::call(&shape_ty, &rows).text));
        // A volume's thread has no voxels, so it takes the room that was counted for those.
        self.count_draws(u64::from(shape != Shape::Volume));
    }

    /// The type of a record, and the buffer of them.
    fn scene(&mut self) -> (String, String) {
        let text = format!("struct {OWN_NAME} {{\na: vec4u,\nb: vec4u,\nc: vec4u,\nd: vec4u,\n}}");
        let shape_ty = self.module.declare(Section::Types, "Shape", &text);
        let text = format!("struct {OWN_NAME} {{\ncount: atomic<u32>,\nshapes: array<{shape_ty}>,\n}}");
        let scene_ty = self.module.declare(Section::Types, "Scene", &text);
        (shape_ty, self.bind(Bound::Shapes, "scene", "", &scene_ty, true))
    }

    fn shape_parts(&mut self, arguments: &[Expr]) -> Parts {
        let mut parts = Parts::default();
        for (value, argument) in self.values(arguments).into_iter().zip(arguments) {
            match argument.ty {
                Type::FLOAT3 => parts.vectors.push(value),
                Type::FLOAT4 => parts.colors.push(Value::call("pack4x8unorm", &[value])),
                Type::FLOAT => parts.size = Some(value),
                _ => parts.integers.push(value),
            }
        }
        parts
    }

    fn point_bits(&mut self, point: Value) -> Value {
        Value::call("bitcast<vec3u>", &[self.opaque(point)])
    }

    fn plain_rows(&mut self, shape: Shape, arguments: &[Expr]) -> Vec<Value> {
        let Parts { vectors, mut colors, size, integers } = self.shape_parts(arguments);
        let mut corners: Vec<Value> = vectors.into_iter().map(|point| self.point_bits(point)).collect();
        corners.extend(integers);
        corners.resize(4, Value::call("vec3u", &[Value::uint(0)]));

        let size = size.map_or(Value::uint(0), |size| Value::call("bitcast<u32>", &[self.opaque(size)]));
        let extras =
            [Value::uint(shape as u32), size, colors.pop().unwrap_or(Value::uint(0)), Value::uint(0)];
        corners.into_iter().zip(extras).map(|(corner, extra)| row(corner, extra)).collect()
    }

    fn triangle_rows(&mut self, arguments: &[Expr]) -> Vec<Value> {
        let Parts { mut vectors, mut colors, .. } = self.shape_parts(arguments);
        let normals = vectors.split_off(3);
        let mut corners: Vec<Value> = vectors.into_iter().map(|point| self.point_bits(point)).collect();
        let mut normals: Vec<Value> = normals.into_iter().map(|normal| self.packed_normal(normal)).collect();
        normals.resize(3, Value::uint(0));
        corners.push(Value::call("vec3u", &normals));

        if let [only] = &mut colors[..] {
            self.pin_all(vec![only]);
        }
        let colors = colors.iter().cycle().cloned();
        let extras = std::iter::once(Value::uint(Shape::Triangle as u32)).chain(colors);
        corners.into_iter().zip(extras).map(|(corner, extra)| row(corner, extra)).collect()
    }

    /// Of any length. Its largest component becomes one, which uses all eight bits.
    fn packed_normal(&mut self, normal: Value) -> Value {
        let [given, sizes] = ["shape_normal", "normal_sizes"].map(|name| self.module.reserve(name));
        let text = format!(
            "fn {OWN_NAME}({given}: vec3f) -> u32 {{\nlet {sizes} = abs({given});\n\
             return pack4x8snorm(vec4f({given} / max(max({sizes}.x, {sizes}.y), max({sizes}.z, 1e-30)), 0.0));\n}}"
        );
        Value::call(&self.module.declare(Section::Functions, "pack_normal", &text), &[normal])
    }

    /// A label holds no text, but a site and its values, as a record of the log does.
    fn label_rows(&mut self, arguments: &[Expr]) -> Vec<Value> {
        let [at, color, message] = arguments else {
            invariant::broken("a label has a point, a colour and a message");
            return Vec::new();
        };
        let shown = values_in(message);
        let mut values = self.values([at, color].into_iter().chain(shown.clone()));
        self.pin_all(values.iter_mut().collect());

        let mut words =
            vec![Value::call("pack4x8unorm", &values[1..2]), Value::uint(self.context.sites.number(message))];
        for (value, expr) in values.drain(2..).zip(shown) {
            self.flatten(Place::value(value, &expr.ty), message.span, &mut words);
        }
        let numbers = words.len() - 2;
        if numbers > LABEL_WORDS {
            let refusal = format!("this label holds {numbers} numbers; the limit is {LABEL_WORDS}");
            self.refuse_as(Kind::Limit, message.span, refusal, "draw it as two labels");
        }
        words.resize(2 + LABEL_WORDS, Value::uint(0));

        let first = row(self.point_bits(values.remove(0)), Value::uint(Shape::Text as u32));
        std::iter::once(first).chain(words.chunks(4).map(|four| Value::call("vec4u", four))).collect()
    }

    fn store_voxels(&mut self, arguments: &[Expr]) {
        let mut rows = self.values(arguments);
        let place = rows.remove(0);
        let (shape_ty, scene) = self.scene();
        let [new, at] = ["new_shape", "shape_index"].map(|name| self.module.reserve(name));
        let text = format!(
            "fn {OWN_NAME}({at}: u32, {new}: {shape_ty}) {{\n\
             if {at} < arrayLength(&{scene}.shapes) {{ {scene}.shapes[{at}] = {new}; }}\n}}"
        );
        let function = self.module.declare(Section::Functions, "store_voxels", &text);
        self.line(format!("{function}({}, {});", place.text, Value::call(&shape_ty, &rows).text));
        self.count_draws(1);
    }
}

//! What a kernel draws. It goes to a buffer of Warpscope's own, through a helper that no debugger shows.

use warpscope_script::ir::{Expr, Shape, Type};

use super::Emitter;
use crate::Bound;
use crate::module::Section;
use crate::text::OWN_NAME;
use crate::value::Value;

impl Emitter<'_, '_> {
    pub(super) fn draw(&mut self, shape: Shape, arguments: &[Expr]) {
        // Every shape has one record, and the type of an argument tells which member it goes in.
        let values = self.values(arguments);
        let of_type = |ty: Type| -> Vec<Value> {
            let pairs = values.iter().zip(arguments);
            pairs.filter(|(_, argument)| argument.ty == ty).map(|(value, _)| value.clone()).collect()
        };
        let points = of_type(Type::FLOAT3);
        let origin = self.zero(&Type::FLOAT3);
        let [a, b, c, d] = [0, 1, 2, 3].map(|index| points.get(index).unwrap_or(&origin).clone());
        let size = of_type(Type::FLOAT).pop().unwrap_or(Value::constant("0.0", 0.0));
        let color = Value::call("pack4x8unorm", &of_type(Type::FLOAT4));

        let text = format!(
            "struct {OWN_NAME} {{\na: vec3f,\nkind: u32,\nb: vec3f,\nsize: f32,\nc: vec3f,\ncolor: u32,\nd: vec3f,\n}}"
        );
        let shape_ty = self.module.declare(Section::Types, "Shape", &text);
        let function = self.draw_function(&shape_ty);
        let shape = Value::call(&shape_ty, &[a, Value::uint(shape as u32), b, size, c, color, d]);
        self.line(format!("{function}({});", shape.text));
        self.count_draws(1);
    }

    fn draw_function(&mut self, shape_ty: &str) -> String {
        let text = format!("struct {OWN_NAME} {{\ncount: atomic<u32>,\nshapes: array<{shape_ty}>,\n}}");
        let scene_ty = self.module.declare(Section::Types, "Scene", &text);
        let scene = self.bind(Bound::Shapes, "scene", "", &scene_ty, true);
        let [new, at] = ["new_shape", "shape_index"].map(|name| self.module.reserve(name));
        let text = format!(
            "fn {OWN_NAME}({new}: {shape_ty}) {{\nlet {at} = atomicAdd(&{scene}.count, 1u);\n\
             if {at} < arrayLength(&{scene}.shapes) {{ {scene}.shapes[{at}] = {new}; }}\n}}"
        );
        self.module.declare(Section::Functions, "draw", &text)
    }
}

//! What a kernel says and draws. Both go to buffers of Warpscope's own, through helpers that no debugger shows.

use warpscope_base::source::Span;
use warpscope_script::ir::{Expr, Piece, Scalar, Shape, Type};

use super::entry::Builtin;
use super::module::Section;
use super::place::{Place, Root};
use super::text::OWN_NAME;
use super::value::Value;
use super::{Bound, Emitter};
use crate::kernel_log::{FAILURE_WORDS, PRINT_WORDS, pieces};

/// A buffer of shapes starts with their count.
pub const SHAPES_HEADER_WORDS: u32 = 4;
pub const SHAPE_WORDS: u32 = 16;

impl Emitter<'_, '_> {
    pub(super) fn assert(&mut self, condition: &Expr, message: &Expr, span: Span) {
        let condition = self.value(condition);
        let (lines, ()) = self.nested(span, |this| this.record(message, true, span));
        self.line(format!("if {} {{", condition.unary("!").text));
        self.body.lines.extend(lines);
        self.line("}".into());
    }

    /// Logs the values of a message. The host has its text, and puts the two together.
    pub(super) fn record(&mut self, message: &Expr, is_failure: bool, span: Span) {
        *(if is_failure { &mut self.usage.asserts } else { &mut self.usage.prints }) = true;
        let pieces = pieces(self.program, message);
        let exprs = pieces
            .iter()
            .filter_map(|it| if let Piece::Value { value, .. } = it { Some(value) } else { None });
        let (values, thread) = (self.values(exprs.clone()), self.builtin(Builtin::ThreadId));
        let mut words = vec![Value::uint(self.context.sites.number(self.body.function, span))];
        words.extend(["x", "y", "z"].map(|axis| thread.dot(axis)));
        for (mut value, expr) in values.into_iter().zip(exprs) {
            self.pin_all(vec![&mut value]);
            self.flatten(Place::new(Root::Value(value), &expr.ty), span, &mut words);
        }
        let ty = format!(
            "struct {OWN_NAME} {{\nfailures_used: atomic<u32>,\nprints_used: atomic<u32>,\nfailures_count: atomic<u32>,\n\
             prints_count: atomic<u32>,\nfailures: array<u32, {FAILURE_WORDS}>,\nprints: array<u32, {PRINT_WORDS}>,\n}}"
        );
        let ty = self.module.declare(Section::Types, "KernelLog", &ty);
        let log = self.bind(Bound::Log, "kernel_log", "", &ty, true);
        let (list, room) = if is_failure { ("failures", FAILURE_WORDS) } else { ("prints", PRINT_WORDS) };
        let size = words.len();
        let [record, at, word] = ["log_record", "log_at", "log_word"].map(|it| self.module.reserve(it));
        let function = format!(
            "fn {OWN_NAME}({record}: array<u32, {size}>) {{\natomicAdd(&{log}.{list}_count, 1u);\n\
             if atomicLoad(&{log}.{list}_used) >= {room}u {{ return; }}\n\
             let {at} = atomicAdd(&{log}.{list}_used, {size}u);\n\
             for (var {word} = 0u; {word} < {size}u && {at} + {word} < {room}u; {word}++) {{\n\
             {log}.{list}[{at} + {word}] = {record}[{word}];\n}}\n}}"
        );
        let function = self.module.declare(
            Section::Functions,
            if is_failure { "log_failure" } else { "log_line" },
            &function,
        );
        self.line(format!("{function}({});", Value::call("array", &words).text));
    }

    fn flatten(&mut self, place: Place, span: Span, words: &mut Vec<Value>) {
        if self.part_count(&place.ty) == 0 {
            let value = self.load(&place, span);
            return words.push(match place.ty {
                Type::UINT => value,
                Type::BOOL => Value::call("u32", &[value]),
                _ => Value::call("bitcast<u32>", &[self.opaque(value)]),
            });
        }
        for index in 0..self.part_count(&place.ty) {
            let part = self.part(place.clone(), index);
            self.flatten(part, span, words);
        }
    }

    pub(super) fn draw(&mut self, shape: Shape, arguments: &[Expr]) {
        let values = self.values(arguments);
        let of_type =
            |ty: Type| values.iter().zip(arguments).filter(move |it| it.1.ty == ty).map(|it| it.0.clone());
        let origin = self.zero(&Type::Vector(Scalar::Float, 3));
        let mut points = of_type(Type::FLOAT3);
        let [a, b, c, d] = [(); 4].map(|()| points.next().unwrap_or(origin.clone()));
        let size = of_type(Type::FLOAT).next().unwrap_or(Value::constant("0.0", 0.0));
        let color = Value::call("pack4x8unorm", &of_type(Type::FLOAT4).collect::<Vec<_>>());

        let text = format!(
            "struct {OWN_NAME} {{\na: vec3f,\nkind: u32,\nb: vec3f,\nsize: f32,\nc: vec3f,\ncolor: u32,\nd: vec3f,\n}}"
        );
        let shape_ty = self.module.declare(Section::Types, "Shape", &text);
        let text = format!("struct {OWN_NAME} {{\ncount: atomic<u32>,\nshapes: array<{shape_ty}>,\n}}");
        let scene_ty = self.module.declare(Section::Types, "Scene", &text);
        let scene = self.bind(Bound::Shapes, "scene", "", &scene_ty, true);
        let [new, at] = ["new_shape", "shape_index"].map(|it| self.module.reserve(it));
        let text = format!(
            "fn {OWN_NAME}({new}: {shape_ty}) {{\nlet {at} = atomicAdd(&{scene}.count, 1u);\n\
             if {at} < arrayLength(&{scene}.shapes) {{ {scene}.shapes[{at}] = {new}; }}\n}}"
        );
        let function = self.module.declare(Section::Functions, "draw", &text);
        let shape = Value::call(&shape_ty, &[a, Value::uint(shape as u32), b, size, c, color, d]);
        self.line(format!("{function}({});", shape.text));
        self.count_draws(1);
    }
}

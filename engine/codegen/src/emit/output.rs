//! What a kernel says and draws. Both go to buffers of Warpscope's own, through helpers that no debugger shows.

use warpscope_base::source::Span;
use warpscope_script::ir::{Expr, Piece, Shape, Type};

use super::Emitter;
use super::entry::Builtin;
use super::place::Place;
use crate::Bound;
use crate::log::{FAILURE_WORDS, PRINT_WORDS, pieces};
use crate::module::Section;
use crate::text::OWN_NAME;
use crate::value::Value;

/// One of the log's two lists.
#[derive(Clone, Copy)]
pub enum List {
    Failures,
    Prints,
}

impl Emitter<'_, '_> {
    pub(super) fn assert(&mut self, condition: &Expr, message: &Expr, span: Span) {
        let condition = self.value(condition);
        let (lines, ()) = self.nested(span, |this| this.record(message, List::Failures, span));
        self.line(format!("if {} {{", condition.unary("!").text));
        self.body.lines.extend(lines);
        self.line("}".into());
    }

    /// Logs the values of a message. The host has its text, and puts the two together.
    pub(super) fn record(&mut self, message: &Expr, list: List, span: Span) {
        match list {
            List::Failures => self.usage.asserts = true,
            List::Prints => self.usage.prints = true,
        }
        let pieces = pieces(self.program, message);
        let exprs = pieces.iter().filter_map(Piece::value);
        let values = self.values(exprs.clone());
        let thread = self.builtin(Builtin::ThreadId);

        let mut words = vec![Value::uint(self.context.sites.number(self.body.function, span))];
        words.extend(["x", "y", "z"].map(|axis| thread.dot(axis)));
        for (mut value, expr) in values.into_iter().zip(exprs) {
            self.pin_all(vec![&mut value]);
            self.flatten(Place::value(value, &expr.ty), span, &mut words);
        }
        let function = self.log_function(list, words.len());
        self.line(format!("{function}({});", Value::call("array", &words).text));
    }

    /// The function that adds a record of `size` words to a list. It tests for room before it takes any, so that the
    /// count of used words cannot wrap.
    fn log_function(&mut self, list: List, size: usize) -> String {
        let ty = format!(
            "struct {OWN_NAME} {{\nfailures_used: atomic<u32>,\nprints_used: atomic<u32>,\nfailures_count: atomic<u32>,\n\
             prints_count: atomic<u32>,\nfailures: array<u32, {FAILURE_WORDS}>,\nprints: array<u32, {PRINT_WORDS}>,\n}}"
        );
        let ty = self.module.declare(Section::Types, "KernelLog", &ty);
        let log = self.bind(Bound::Log, "kernel_log", "", &ty, true);

        let (name, list, room) = match list {
            List::Failures => ("log_failure", "failures", FAILURE_WORDS),
            List::Prints => ("log_line", "prints", PRINT_WORDS),
        };
        let [record, at, word] = ["log_record", "log_at", "log_word"].map(|name| self.module.reserve(name));
        let function = format!(
            "fn {OWN_NAME}({record}: array<u32, {size}>) {{\natomicAdd(&{log}.{list}_count, 1u);\n\
             if atomicLoad(&{log}.{list}_used) >= {room}u {{ return; }}\n\
             let {at} = atomicAdd(&{log}.{list}_used, {size}u);\n\
             for (var {word} = 0u; {word} < {size}u && {at} + {word} < {room}u; {word}++) {{\n\
             {log}.{list}[{at} + {word}] = {record}[{word}];\n}}\n}}"
        );
        self.module.declare(Section::Functions, name, &function)
    }

    /// Adds the bits of each scalar of a place.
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

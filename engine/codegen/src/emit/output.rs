//! What a kernel says. It goes to a buffer of Warpscope's own, through helpers that no debugger shows.

use warpscope_base::source::Span;
use warpscope_script::ir::{BinaryOp, Expr, Type};

use super::Emitter;
use super::entry::Builtin;
use super::place::Place;
use crate::Bound;
use crate::log::{FAILURE_WORDS, PRINT_WORDS, values_in};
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
        let exprs = values_in(message);
        let values = self.values(exprs.clone());
        let thread = self.builtin(Builtin::ThreadId);

        let mut words = vec![Value::uint(self.context.sites.number(message))];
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
    pub(super) fn flatten(&mut self, place: Place, span: Span, words: &mut Vec<Value>) {
        if self.part_count(&place.ty) == 0 {
            let value = self.load(&place, span);
            if place.ty.is_wide() {
                let bits = Value::call("bitcast<u64>", &[self.opaque(value)]);
                let high = Value::binary(BinaryOp::ShiftRight, &bits, &Value::uint(32));
                return words.extend([bits, high].map(|word| Value::call("u32", &[word])));
            }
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
}

//! Pointers to a `buffer` as arguments: which may be passed, and whether the callee's views fit in them.

use warpscope_wgsl_syntax::Diagnostic;

use super::Checker;
use super::access::seen_type;
use super::aliasing::Root;
use crate::ir::{Builtin, Callee, Expression, ExpressionKind, FunctionId, Length, LocalId, Type};
use crate::operations::least_end_of_view;

/// A pointer to a `buffer` may be given for one to a smaller or an unsized `buffer`.
pub fn sees_less_of_buffer(argument: &Type, parameter: &Type) -> bool {
    let (Type::Pointer(given), Type::Pointer(wanted)) = (argument, parameter) else { return false };
    let fits = match (&given.ty, &wanted.ty) {
        (Type::Buffer(_), Type::Buffer(Length::Runtime)) => true,
        (Type::Buffer(Length::Fixed(bytes)), Type::Buffer(Length::Fixed(fewer))) => fewer <= bytes,
        _ => false,
    };
    fits && given.space == wanted.space && given.access == wanted.access
}

impl Checker<'_> {
    /// For the result of any built-in.
    pub(super) fn note_view(&mut self, result: &Expression) {
        if let ExpressionKind::Call(call) = &result.kind
            && matches!(call.callee, Callee::Builtin(Builtin::BufferView | Builtin::BufferArrayView))
        {
            self.note_viewed_bytes(result, least_end_of_view(seen_type(result), &call.arguments));
        }
    }

    pub(super) fn check_viewed_buffers(&mut self, callee: FunctionId, arguments: &[Expression]) {
        for (index, argument) in arguments.iter().enumerate() {
            let Some(&end) = self.summaries[callee.0].viewed_bytes.get(&Root::Local(LocalId(index))) else {
                continue;
            };
            match *seen_type(argument) {
                Type::Buffer(Length::Fixed(bytes)) if end > bytes.into() => {
                    let name = &self.module.function(callee).name.text;
                    let message = format!("`{name}` views this buffer up to byte {end}, but it has {bytes}");
                    self.report(Diagnostic::refused(argument.range, message));
                }
                _ => self.note_viewed_bytes(argument, end),
            }
        }
    }

    fn note_viewed_bytes(&mut self, pointer: &Expression, end: i128) {
        if let Some(root) = self.root(pointer) {
            let furthest = self.body.summary.viewed_bytes.entry(root).or_default();
            *furthest = end.max(*furthest);
        }
    }
}

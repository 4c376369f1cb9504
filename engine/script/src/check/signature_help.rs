//! The signatures of the call around the cursor.

use warpscope_base::ide::{Signature, Signatures};
use warpscope_base::source::Span;

use super::calls::Arg;
use super::classes::Owned;
use super::names::Operand;
use super::probe::OpenCall;
use super::{Checker, builtins};
use crate::ir::Type;
use crate::syntax::ast::{Mode, Parameter};

/// For a row of a table, whose parameters are those between its label's brackets.
pub fn listed_signature(label: String, help: &str) -> Signature {
    let parameters = builtins::parameters_in(&label).map(String::from).collect();
    Signature { label, parameters, doc: help.into() }
}

/// A built-in's signature, under the one of its names that was written.
pub fn signature_as_written(entry: &builtins::Entry, name: &str) -> String {
    entry.signature.replacen(&format!("{}(", entry.name), &format!("{name}("), 1)
}

fn builtin_signature(owner: &str, name: &str) -> Option<Signature> {
    let entry = builtins::find(owner, name)?;
    Some(listed_signature(signature_as_written(entry, name), entry.help))
}

impl<'a> Checker<'a> {
    pub(super) fn offer_signatures(
        &mut self,
        callee: &Operand<'a>,
        arguments: &[Arg<'a>],
        name: Span,
        call: Span,
    ) {
        self.offer_call(name, call, arguments.len(), |checker| checker.signatures_of(callee));
    }

    /// Notes a call if it is the innermost so far that holds the cursor. `given` counts its arguments.
    pub(super) fn offer_call(
        &mut self,
        callee: Span,
        call: Span,
        given: usize,
        list: impl FnOnce(&mut Self) -> Vec<Signature>,
    ) {
        let arguments = Span { start: callee.end, ..call };
        let is_innermost =
            self.probe.open_call.as_ref().is_none_or(|known| known.arguments.start < arguments.start);
        if self.is_cursor_in_brackets(arguments) && is_innermost {
            let list = list(self);
            let active =
                list.iter().position(|signature| signature.parameters.len() >= given).unwrap_or(0) as u32;
            self.probe.open_call =
                Some(OpenCall { signatures: Signatures { list, active, parameter: 0 }, arguments });
        }
    }

    /// Brackets that are not closed yet go on to the end of their last line.
    fn is_cursor_in_brackets(&self, arguments: Span) -> bool {
        let Some(cursor) = self.probe.cursor else { return false };
        if cursor.file != arguments.file || cursor.start <= arguments.start {
            return false;
        }
        let text = self.sources.text(arguments);
        if text.matches('(').count() == text.matches(')').count() {
            cursor.start < arguments.end
        } else {
            self.sources.line(cursor) <= self.sources.line(Span { start: arguments.end, ..arguments })
        }
    }

    fn signatures_of(&mut self, callee: &Operand<'a>) -> Vec<Signature> {
        let declared = match callee {
            Operand::Methods(methods) => methods.candidates.clone(),
            Operand::Class(class) => self.constructors(*class),
            Operand::MethodOf(value, name, _) => {
                match builtin_signature(self.builtin_owner(&value.ty), name.text) {
                    Some(signature) => return vec![signature],
                    None => self.extensions(name.text),
                }
            }
            Operand::Builtin(owner, name) => {
                return builtin_signature(owner, name.text).into_iter().collect();
            }
            Operand::Type(ty) => return self.value_signature(ty).into_iter().collect(),
            _ => Vec::new(),
        };
        declared.into_iter().map(|method| self.declared_signature(method)).collect()
    }

    fn declared_signature(&self, Owned { member, .. }: Owned<'a>) -> Signature {
        let text = |parameter: &Parameter| {
            format!("{} {}", self.sources.text(parameter.ty.span), parameter.name.text)
        };
        let parameters =
            member.parameters().iter().filter(|parameter| parameter.mode != Mode::This).map(text).collect();
        Signature { label: self.declaration_text(member), parameters, doc: self.documentation(member) }
    }

    /// The plainest way to make a value of a type that is built in.
    fn value_signature(&self, ty: &Type) -> Option<Signature> {
        let parameters: Vec<String> = match *ty {
            Type::Vector(scalar, size) => {
                "xyzw".chars().take(size.into()).map(|letter| format!("{} {letter}", scalar.name())).collect()
            }
            Type::Matrix(rows, columns) => (0..rows).map(|row| format!("float{columns} row{row}")).collect(),
            Type::Image => vec!["int width".into(), "int height".into()],
            _ => return None,
        };
        let label = format!("{}({})", self.type_name(ty), parameters.join(", "));
        Some(Signature { label, parameters, doc: String::new() })
    }
}

//! Notes, while the checker runs, what each name refers to and what is known of the one under the cursor.

use warpscope_base::ide::{Completion, Layout, Signatures};
use warpscope_base::source::Span;

use super::Checker;
use super::attributes::table::Row;
use super::body::Binding;
use super::builtins::{self, Side};
use super::classes::{Form, Owned};
use super::signature_help::signature_as_written;
use crate::ir::Type;
use crate::syntax::ast::Name;

/// With no cursor, nothing is noted.
#[derive(Default)]
pub struct Probe {
    pub cursor: Option<Span>,
    pub mentions: Vec<Mention>,
    pub overrides: Vec<Override>,
    pub hover: Option<Hover>,
    pub completions: Option<Vec<Completion>>,
    pub open_call: Option<OpenCall>,
}

/// One use of a name.
pub struct Mention {
    pub name: Span,
    /// The name in its declaration.
    pub declared: Span,
}

/// The name of an `override` method, and that of the method that it overrides.
pub struct Override {
    pub name: Span,
    pub overridden: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Hover {
    pub span: Span,
    /// The declaration.
    pub code: String,
    pub doc: String,
    /// A sentence on where it runs.
    pub side: String,
    pub layout: Option<Layout>,
}

impl Hover {
    fn new(name: Name, code: String) -> Self {
        Self { span: name.span, code, doc: String::new(), side: String::new(), layout: None }
    }
}

/// The innermost call around the cursor.
pub struct OpenCall {
    pub signatures: Signatures,
    /// From the end of the callee to the end of the call.
    pub arguments: Span,
}

impl<'a> Checker<'a> {
    pub(super) fn is_at_cursor(&self, span: Span) -> bool {
        self.probe.cursor.is_some_and(|cursor| span.contains(cursor) && span.start < span.end)
    }

    /// A name may be checked several times. The first hover is kept, unless a type in it was unknown.
    fn wants_hover(&self, name: Name) -> bool {
        self.is_at_cursor(name.span) && self.probe.hover.as_ref().is_none_or(|hover| hover.code.contains('?'))
    }

    /// Names that the compiler makes up are left out: their text is not in the source.
    pub(super) fn mention_at(&mut self, name: Name, declared: Span) {
        if self.probe.cursor.is_some()
            && self.sources.text(name.span) == name.text
            && !matches!(name.text, "" | "this")
        {
            self.probe.mentions.push(Mention { name: name.span, declared });
        }
    }

    pub(super) fn mention(&mut self, name: Name, owned: Owned<'a>) {
        if self.probe.cursor.is_none() {
            return;
        }
        let member = owned.member;
        // A constructor is renamed with its class.
        let declared = if member.is_constructor() { self.class(owned.class).name } else { member.name };
        self.mention_at(name, declared.span);

        let is_declaration = name.span == member.name.span;
        if is_declaration
            && member.modifiers.is_override
            && let Some(base) = self.inherited(owned)
        {
            self.probe.overrides.push(Override { name: name.span, overridden: base.member.name.span });
        }
        if self.wants_hover(name) {
            self.probe.hover =
                Some(Hover { doc: self.documentation(member), ..Hover::new(name, self.member_text(owned)) });
        }
    }

    /// Its declaration; or for a member of an enum, its value.
    fn member_text(&self, Owned { class, member }: Owned) -> String {
        let Form::Enum(id) = self.class(class).form else { return self.declaration_text(member) };
        let declared = &self.program[id];
        // One that is named before it is declared has no value yet.
        let variant = declared.variants.iter().find(|(name, _)| name == member.name.text);
        format!("{}.{} = {}", declared.name, member.name.text, variant.map_or(0, |(_, value)| *value))
    }

    pub(super) fn mention_local(&mut self, name: Name) {
        if self.probe.cursor.is_none() {
            return;
        }
        let Some(bound) = self.body.find(name.text).cloned() else { return };
        self.mention_at(name, bound.span);
        if self.wants_hover(name) {
            self.probe.hover = Some(Hover::new(name, self.binding_text(name.text, &bound.binding)));
        }
    }

    pub(super) fn binding_text(&self, name: &str, binding: &Binding<'a>) -> String {
        match binding {
            Binding::Local(local) => format!("{} {name}", self.type_name(&self.body.function[*local].ty)),
            Binding::Alias(place) if place.root().is_some() => {
                format!("ref {} {name}", self.type_name(&place.ty))
            }
            Binding::Alias(value) => format!("const {} {name}", self.type_name(&value.ty)),
            Binding::Instance(id) => format!("{} {name}", self.program[*id].class),
            Binding::Function(member) => self.declaration_text(member),
        }
    }

    pub(super) fn mention_builtin(&mut self, name: Name, owner: &str) {
        if self.wants_hover(name)
            && let Some(entry) = builtins::find(owner, name.text)
        {
            let hover = Hover::new(name, signature_as_written(entry, name.text));
            self.probe.hover =
                Some(Hover { doc: entry.help.into(), side: entry.side.sentence().into(), ..hover });
        }
    }

    pub(super) fn mention_attribute(&mut self, name: Name, row: &Row) {
        if self.wants_hover(name) {
            self.probe.hover =
                Some(Hover { doc: row.help.into(), ..Hover::new(name, format!("[{}]", row.signature)) });
        }
    }

    /// A type that is built in.
    pub(super) fn mention_type(&mut self, name: Name, ty: &Type) {
        if !self.wants_hover(name) {
            return;
        }
        let doc = match ty {
            Type::Vector(scalar, size) => {
                format!("{size} values of `{}`, named `{}`.", scalar.name(), &"xyzw"[..*size as usize])
            }
            Type::Matrix(rows, columns) => {
                format!("{rows} rows of {columns} floats. `m[i]` is a row; `mul` multiplies.")
            }
            Type::Image => "A 2D array of `float4` that kernels write and the page shows.".into(),
            Type::Small(small) => format!(
                "{} bits. An array packs them; arithmetic is done in `{}`.",
                small.bits(),
                small.carrier().name()
            ),
            _ => String::new(),
        };
        let doc = match ty.shape().and_then(|(scalar, _)| scalar.cost_on_gpu()) {
            Some(cost) => format!("{doc} In a kernel, {cost}.").trim_start().into(),
            None => doc,
        };
        let is_on_gpu = self.program.layout(ty).is_some() || matches!(ty, Type::Image | Type::Void);
        let side = if is_on_gpu { Side::Both } else { Side::Cpu };
        self.probe.hover =
            Some(Hover { doc, side: side.sentence().into(), ..Hover::new(name, self.type_name(ty)) });
    }

    /// A component, a length or a tuple's part.
    pub(super) fn mention_part(&mut self, name: Name, whole: &Type, part: &Type) {
        self.mention_builtin(name, self.builtin_owner(whole));
        if self.wants_hover(name) {
            let code = format!("{} {}.{}", self.type_name(part), self.type_name(whole), name.text);
            self.probe.hover = Some(Hover::new(name, code));
        }
    }
}

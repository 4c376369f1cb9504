//! Notes, while the checker runs, what each name refers to and what is known of the one under the cursor.

use warpscope_base::source::Span;

use super::body::Binding;
use super::classes::{Form, Owned, is_constructor};
use super::{Checker, builtins};
use crate::ide::{Completion, Hover, Signatures};
use crate::ir::Type;
use crate::syntax::ast::{Body, Member, MemberKind, MethodKind, Name};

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

    fn hover(&mut self, name: Name, describe: impl FnOnce(&mut Self) -> (String, String, &'static str)) {
        if self.is_at_cursor(name.span) && self.probe.hover.as_ref().is_none_or(|it| it.code.contains('?')) {
            let (code, doc, side) = describe(self);
            self.probe.hover = Some(Hover { span: name.span, code, doc, side: side.into() });
        }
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
        self.mention_at(
            name,
            if is_constructor(member) { self.class(owned.class).name.span } else { member.name.span },
        );
        if member.modifiers.is_override && name.span == member.name.span {
            let base = self
                .inherited(owned)
                .map(|base| Override { name: name.span, overridden: base.member.name.span });
            self.probe.overrides.extend(base);
        }
        self.hover(name, |checker| {
            let code = match (&member.kind, checker.class(owned.class).form) {
                (_, Form::Enum(id)) => {
                    let value = checker.program[id]
                        .variants
                        .iter()
                        .find(|it| it.0 == member.name.text)
                        .map(|it| it.1);
                    format!("{}.{} = {}", checker.program[id].name, member.name.text, value.unwrap_or(0))
                }
                _ => checker.declaration_text(member),
            };
            (code, checker.documentation(member), "")
        });
    }

    pub(super) fn mention_local(&mut self, name: Name) {
        let Some(bound) = self.probe.cursor.and_then(|_| self.body.find(name.text)).cloned() else { return };
        self.mention_at(name, bound.span);
        self.hover(name, |checker| (checker.binding_text(name.text, &bound.binding), String::new(), ""));
    }

    pub(super) fn binding_text(&self, name: &str, binding: &Binding<'a>) -> String {
        let ty = match binding {
            Binding::Local(local) => self.type_name(&self.body.function[*local].ty),
            Binding::Alias(value) => format!(
                "{} {}",
                if value.root().is_some() { "ref" } else { "const" },
                self.type_name(&value.ty)
            ),
            Binding::Instance(id) => self.program[*id].class.clone(),
            Binding::Function(member) => return self.declaration_text(member),
        };
        format!("{ty} {name}")
    }

    pub(super) fn mention_builtin(&mut self, name: Name, owner: &str) {
        if let Some(entry) = self.probe.cursor.and_then(|_| builtins::find(owner, name.text)) {
            let code = entry.signature.replacen(&format!("{}(", entry.name), &format!("{}(", name.text), 1);
            self.hover(name, |_| {
                (
                    if owner == "[" { format!("[{code}]") } else { code },
                    entry.help.into(),
                    entry.side.sentence(),
                )
            });
        }
    }

    pub(super) fn mention_type(&mut self, name: Name, ty: &Type) {
        self.hover(name, |checker| {
            let doc = match ty {
                Type::Vector(scalar, size) => {
                    format!("{size} values of `{}`, named `{}`.", scalar.name(), &"xyzw"[..*size as usize])
                }
                Type::Matrix(rows, columns) => {
                    format!("{rows} rows of {columns} floats. `m[i]` is a row; `mul` multiplies.")
                }
                Type::Image => "A 2D array of `float4` that kernels write and the page shows.".into(),
                _ => String::new(),
            };
            let on_gpu = checker.program.layout(ty).is_some() || matches!(ty, Type::Image | Type::Void);
            (
                checker.type_name(ty),
                doc,
                if on_gpu { builtins::Side::Both } else { builtins::Side::Cpu }.sentence(),
            )
        });
    }

    /// A component, a length or a tuple's part.
    pub(super) fn mention_part(&mut self, name: Name, whole: &Type, part: &Type) {
        self.mention_builtin(name, self.builtin_owner(whole));
        self.hover(name, |it| {
            (format!("{} {}.{}", it.type_name(part), it.type_name(whole), name.text), String::new(), "")
        });
    }

    /// A member's declaration on one line, without its attributes and body.
    pub(super) fn declaration_text(&self, member: &Member) -> String {
        let (text, start) = (&self.sources.file(member.span.file).text, member.span.start as usize);
        let after_attributes = member
            .attributes
            .iter()
            .filter(|it| it.span.end < member.name.span.start)
            .map(|it| it.span.end as usize)
            .max();
        let start = after_attributes.map_or(start, |end| end + text[end..].find(']').map_or(0, |it| it + 1));
        let (name, end) = (member.name, member.span.end as usize);
        let head = match &member.kind {
            MemberKind::Field(ty, value) if member.modifiers.constant => {
                format!(
                    "const {} {} = {}",
                    self.sources.text(ty.span),
                    name.text,
                    value.as_ref().map_or("", |it| self.sources.text(it.span))
                )
            }
            MemberKind::Field(ty, _) => format!("{} {}", self.sources.text(ty.span), name.text),
            MemberKind::Method(method) if matches!(method.kind, MethodKind::Getter | MethodKind::Setter) => {
                format!("{} {{ … }}", text.get(start..name.span.end as usize).unwrap_or(""))
            }
            MemberKind::Method(method) if method.kind == MethodKind::PrimaryConstructor => {
                let parameters: Vec<_> = method
                    .parameters
                    .iter()
                    .map(|it| self.sources.text(it.ty.span.to(it.name.span)))
                    .collect();
                format!("{}({})", name.text, parameters.join(", "))
            }
            MemberKind::Method(method) => {
                let body = method.body.as_ref().map_or(end, |it| match it {
                    Body::Block(_, span) => span.start as usize,
                    Body::Expr(value) => value.span.start as usize,
                });
                let end = method.chain.as_ref().map_or(body, |(target, _)| target.span.start as usize);
                text.get(start..end)
                    .unwrap_or("")
                    .trim_end_matches(|it: char| it.is_whitespace() || "=>;:".contains(it))
                    .into()
            }
            _ => text.get(start..end).and_then(|it| it.split('{').next()).unwrap_or("").into(),
        };
        head.split_whitespace().take(100).collect::<Vec<_>>().join(" ")
    }

    /// The comment lines just above a member, without their XML; or else its tooltip.
    pub(super) fn documentation(&self, member: &Member) -> String {
        let before = self.sources.file(member.span.file).text.get(..member.span.start as usize).unwrap_or("");
        let mut lines = before.rsplit('\n').map(str::trim);
        let starts_line = lines.next().is_some_and(str::is_empty);
        let mut comment: Vec<&str> = lines
            .take_while(|it| starts_line && it.starts_with("//"))
            .map(|it| it.trim_start_matches('/').trim())
            .collect();
        comment.reverse();
        let tooltip = member.attribute("Tooltip").and_then(|it| it.arguments.first());
        match tooltip.filter(|_| comment.is_empty()) {
            Some(tooltip) => self.sources.text(tooltip.value.span).trim_matches('"').into(),
            None => without_xml(&comment.join("\n")),
        }
    }
}

fn without_xml(comment: &str) -> String {
    const TAGS: [&str; 9] =
        ["summary", "remarks", "returns", "param", "paramref", "see", "c", "para", "value"];
    let (mut text, mut rest) = (String::new(), comment);
    while let Some((before, after)) = rest.split_once('<') {
        text += before;
        let is_tag = |(tag, _): &(&str, &str)| {
            tag.trim_start_matches('/').split(' ').next().is_some_and(|it| TAGS.contains(&it))
        };
        let Some((tag, after)) = after.split_once('>').filter(is_tag) else {
            (text, rest) = (text + "<", after);
            continue;
        };
        match (tag, tag.split('"').nth(1)) {
            ("c" | "/c", _) => text += "`",
            ("returns", _) => text += "\nReturns: ",
            (_, Some(name)) if tag.starts_with("param ") => text += &format!("\n`{name}`: "),
            (_, Some(name)) => text += &format!("`{name}`"),
            _ => {}
        }
        rest = after;
    }
    (text + rest).trim().into()
}

//! What could stand at the cursor, and the signatures of the call around it.

use warpscope_base::source::Span;

use super::Checker;
use super::body::Binding;
use super::builtins::{self, Entry};
use super::calls::Arg;
use super::classes::{ClassId, Form, Owned, is_constructor};
use super::names::Operand;
use super::types::TYPE_NAMES;
use crate::ide::{Completion, Signature, Signatures, Symbol};
use crate::ir::Type;
use crate::syntax::ast::{Attribute, MemberKind, MethodKind, Mode, Name};

const STATEMENT_WORDS: [&str; 22] = [
    "if", "else", "for", "foreach", "while", "do", "switch", "case", "default", "break", "continue",
    "return", "var", "const", "new", "ref", "out", "true", "false", "null", "this", "base",
];

fn plain(label: &str, symbol: Symbol, detail: &str) -> Completion {
    Completion { label: label.into(), symbol, detail: detail.into(), doc: String::new() }
}

fn of_entry(entry: &Entry) -> Completion {
    let symbol = if entry.is_class() {
        Symbol::Class
    } else if entry.is_method() && entry.owner != "[" {
        Symbol::Method
    } else {
        Symbol::Property
    };
    Completion { doc: entry.help.into(), ..plain(entry.name, symbol, entry.signature) }
}

pub fn attribute_completions() -> Vec<Completion> {
    builtins::of("[").map(of_entry).collect()
}

fn signature_of_entry(entry: &Entry, name: &str) -> Signature {
    let label = entry.signature.replacen(&format!("{}(", entry.name), &format!("{name}("), 1);
    Signature { label, parameters: entry.parameters().map(String::from).collect(), doc: entry.help.into() }
}

impl<'a> Checker<'a> {
    fn offer(&mut self, name: Name, list: impl FnOnce(&mut Self) -> Vec<Completion>) {
        if self.is_at_cursor(name.span) && self.probe.completions.as_ref().is_none_or(Vec::is_empty) {
            self.probe.completions = Some(list(self));
        }
    }

    fn completion(&self, owned: Owned<'a>) -> Option<Completion> {
        let member = owned.member;
        let is_named = !is_constructor(member)
            && !member.is_method(MethodKind::Operator)
            && !matches!(member.name.text, "this" | "");
        let (symbol, doc) = (Symbol::of(member), self.documentation(member));
        is_named.then(|| Completion {
            label: member.name.text.into(),
            symbol,
            detail: self.declaration_text(member),
            doc,
        })
    }

    fn member_completions(&self, class: ClassId, wanted: impl Fn(Owned<'a>) -> bool) -> Vec<Completion> {
        let is_inside =
            |it: &Owned| self.nesting(self.body.class).any(|around| self.derives(around, it.class));
        let is_open = |it: &Owned| {
            it.member.modifiers.public
                || (is_inside(it) && self.may_use(*it))
                || (self.is_own(it.member.span) && self.class(class).form != Form::Fixed)
        };
        self.all_members(class)
            .into_iter()
            .rev()
            .filter(|it| is_open(it) && wanted(*it))
            .filter_map(|it| self.completion(it))
            .collect()
    }

    fn type_completions(&self) -> Vec<Completion> {
        let declared = self.visible_types().into_iter().filter_map(|it| self.completion(it));
        let offered = crate::link::offered_types(self.library).into_iter();
        let offered = offered.map(|(name, doc)| Completion { doc, ..plain(&name, Symbol::Class, "library") });
        declared.chain(TYPE_NAMES.map(|it| plain(it, Symbol::Struct, ""))).chain(offered).collect()
    }

    pub(super) fn offer_types(&mut self, name: Name) {
        let bases =
            || ["Script", "Library"].into_iter().filter_map(|it| builtins::find("", it)).map(of_entry);
        self.offer(name, |checker| checker.type_completions().into_iter().chain(bases()).collect());
    }

    pub(super) fn offer_names(&mut self, name: Name) {
        self.offer(name, |checker| {
            let local = |name: &str| {
                let binding = &checker.body.find(name).filter(|_| name != "this")?.binding;
                let symbol =
                    if matches!(binding, Binding::Function(_)) { Symbol::Method } else { Symbol::Variable };
                Some(plain(name, symbol, &checker.binding_text(name, binding)))
            };
            let members =
                checker.nesting(checker.body.class).flat_map(|it| checker.member_completions(it, |_| true));
            let own = checker.body.visible().filter_map(local).chain(members);
            let words = STATEMENT_WORDS.map(|it| plain(it, Symbol::Keyword, ""));
            own.chain(builtins::of("").map(of_entry)).chain(checker.type_completions()).chain(words).collect()
        });
    }

    pub(super) fn offer_members(&mut self, owner: &Operand<'a>, name: Name) {
        let is_type = |it: Owned| matches!(it.member.kind, MemberKind::Type(_));
        self.offer(name, |checker| match owner {
            Operand::Class(class) => {
                checker.member_completions(*class, |it| checker.is_static(it) || is_type(it))
            }
            Operand::Instance(id, base) => checker
                .member_completions(base.unwrap_or(checker.instance_class(*id)), |it| {
                    !checker.is_static(it) && !is_type(it)
                }),
            Operand::Owner(owner) if builtins::is_math(owner) => {
                let named = |name: &&str| {
                    Some(Completion { label: (*name).into(), ..of_entry(builtins::find(owner, name)?) })
                };
                builtins::DOTTED_NAMES.iter().filter_map(named).collect()
            }
            Operand::Owner(owner) => builtins::of(owner).map(of_entry).collect(),
            Operand::Type(Type::Vector(..)) => {
                ["zero", "one"].map(|it| plain(it, Symbol::Constant, "")).into()
            }
            Operand::Type(Type::Matrix(..)) => {
                ["zero", "identity"].map(|it| plain(it, Symbol::Constant, "")).into()
            }
            Operand::Type(ty) => builtins::of(Self::static_owner(ty)).map(of_entry).collect(),
            Operand::Value(value) if !value.is_unknown() => checker.value_completions(&value.ty),
            _ => Vec::new(),
        });
    }

    fn value_completions(&mut self, ty: &Type) -> Vec<Completion> {
        let mut list = match (self.class_of_type(ty), ty) {
            (Some(class), _) => {
                self.member_completions(class, |it| !self.is_static(it) && it.member.type_decl().is_none())
            }
            (_, Type::Vector(scalar, size)) => {
                let letters = || {
                    ["xyzw", "rgba"]
                        .into_iter()
                        .take(if *size > 2 { 2 } else { 1 })
                        .map(|it| &it[..*size as usize])
                };
                let runs = letters().flat_map(|all| {
                    (1..=all.len())
                        .flat_map(move |length| (0..=all.len() - length).map(move |at| &all[at..at + length]))
                });
                let names = runs.chain(["yx", "xz", "zyx"].into_iter().take(if *size > 2 { 3 } else { 1 }));
                names
                    .map(|it| {
                        plain(it, Symbol::Field, &self.type_name(&Type::numbers(*scalar, it.len() as u8)))
                    })
                    .collect()
            }
            _ => self
                .struct_fields(ty)
                .iter()
                .map(|(name, ty)| plain(name, Symbol::Field, &self.type_name(ty)))
                .collect(),
        };
        let owner = self.builtin_owner(ty);
        list.extend(builtins::of(owner).map(of_entry));
        let receiver = match owner {
            "a string" => "string",
            "an array" => "T[]",
            _ => return list,
        };
        let extensions = crate::link::system_extensions().filter(|it| it.0 == receiver);
        list.into_iter().chain(extensions.map(|(_, name)| plain(name, Symbol::Method, ""))).collect()
    }

    pub(super) fn offer_attributes(&mut self, attribute: &Attribute) {
        self.mention_builtin(attribute.name, "[");
        self.offer(attribute.name, |_| attribute_completions());
        if let Some(entry) = builtins::find("[", attribute.name.text) {
            self.offer_list(attribute.name.span, attribute.span, 0, |_| {
                vec![signature_of_entry(entry, entry.name)]
            });
        }
    }

    fn offer_list(
        &mut self,
        callee: Span,
        call: Span,
        given: usize,
        list: impl FnOnce(&mut Self) -> Vec<Signature>,
    ) {
        let Some(cursor) = self.probe.cursor.filter(|it| it.file == call.file && it.start > callee.end)
        else {
            return;
        };
        let text = Span { start: callee.end, ..call };
        let is_closed =
            self.sources.text(text).matches('(').count() == self.sources.text(text).matches(')').count();
        let is_inside = if is_closed {
            cursor.start < call.end
        } else {
            self.sources.line(cursor) <= self.sources.line(Span { start: call.end, ..call })
        };
        if is_inside && self.probe.open_call.as_ref().is_none_or(|known| known.arguments.start < text.start) {
            let list = list(self);
            let active = list.iter().position(|it| it.parameters.len() >= given).unwrap_or(0) as u32;
            self.probe.open_call = Some(super::OpenCall {
                signatures: Signatures { list, active, parameter: 0 },
                arguments: text,
            });
        }
    }

    fn signature_of(&self, owned: Owned<'a>) -> Signature {
        let parameters = owned
            .member
            .method()
            .into_iter()
            .flat_map(|it| &it.parameters)
            .filter(|it| it.mode != Mode::This);
        let parameters =
            parameters.map(|it| format!("{} {}", self.sources.text(it.ty.span), it.name.text)).collect();
        Signature {
            label: self.declaration_text(owned.member),
            parameters,
            doc: self.documentation(owned.member),
        }
    }

    pub(super) fn offer_signatures(
        &mut self,
        callee: &Operand<'a>,
        arguments: &[Arg<'a>],
        name: Span,
        call: Span,
    ) {
        self.offer_list(name, call, arguments.len(), |checker| {
            let declared = match callee {
                Operand::Methods(methods) => methods.candidates.clone(),
                Operand::Class(class) => checker.constructors(*class),
                Operand::Builtin(owner, name) => {
                    return builtins::find(owner, name.text)
                        .map(|it| signature_of_entry(it, name.text))
                        .into_iter()
                        .collect();
                }
                Operand::MethodOf(value, name) => {
                    match builtins::find(checker.builtin_owner(&value.ty), name.text) {
                        Some(entry) => return vec![signature_of_entry(entry, name.text)],
                        None => checker.extensions(name.text),
                    }
                }
                Operand::Type(ty) => {
                    let parameters: Vec<String> = match *ty {
                        Type::Vector(scalar, size) => "xyzw"
                            .chars()
                            .take(size.into())
                            .map(|it| format!("{} {it}", scalar.name()))
                            .collect(),
                        Type::Matrix(rows, columns) => {
                            (0..rows).map(|it| format!("float{columns} row{it}")).collect()
                        }
                        Type::Image => vec!["int width".into(), "int height".into()],
                        _ => return Vec::new(),
                    };
                    return vec![Signature {
                        label: format!("{}({})", checker.type_name(ty), parameters.join(", ")),
                        parameters,
                        doc: String::new(),
                    }];
                }
                _ => Vec::new(),
            };
            declared.into_iter().map(|it| checker.signature_of(it)).collect()
        });
    }
}

//! What could stand at the cursor. The checker calls these wherever it looks a name up.

use warpscope_base::ide::{Completion, Symbol};

use super::Checker;
use super::attributes::table as attributes;
use super::body::Binding;
use super::builtins::{self, Entry};
use super::classes::{ClassId, Owned};
use super::names::Operand;
use super::signature_help::listed_signature;
use super::type_names::TYPE_NAMES;
use crate::ir::Type;
use crate::syntax::ast::{Attribute, Member, MemberKind, MethodKind, Name, TypeWord};

const STATEMENT_WORDS: [&str; 22] = [
    "if", "else", "for", "foreach", "while", "do", "switch", "case", "default", "break", "continue",
    "return", "var", "const", "new", "ref", "out", "true", "false", "null", "this", "base",
];

pub fn symbol_of(member: &Member) -> Symbol {
    match &member.kind {
        MemberKind::Field(..) if member.modifiers.constant => Symbol::Constant,
        MemberKind::Field(..) => Symbol::Field,
        MemberKind::Method(method) if matches!(method.kind, MethodKind::Getter | MethodKind::Setter) => {
            Symbol::Property
        }
        MemberKind::Method(_) if member.attribute("Kernel").is_some() => Symbol::Function,
        MemberKind::Method(_) => Symbol::Method,
        MemberKind::Type(decl) if decl.word == TypeWord::Struct => Symbol::Struct,
        MemberKind::Type(decl) if decl.word == TypeWord::Enum => Symbol::Enum,
        MemberKind::Type(_) | MemberKind::Alias(_) => Symbol::Class,
        MemberKind::Variant(_) => Symbol::EnumMember,
    }
}

pub fn attribute_completions() -> Vec<Completion> {
    let of_row = |row: &attributes::Row| Completion {
        doc: row.help.into(),
        ..plain(row.name(), Symbol::Property, row.signature)
    };
    attributes::ROWS.iter().map(of_row).collect()
}

fn plain(label: &str, symbol: Symbol, detail: &str) -> Completion {
    Completion { label: label.into(), symbol, detail: detail.into(), doc: String::new() }
}

fn of_entry(entry: &Entry) -> Completion {
    let symbol = if entry.is_class() {
        Symbol::Class
    } else if entry.is_method() {
        Symbol::Method
    } else {
        Symbol::Property
    };
    Completion { doc: entry.help.into(), ..plain(entry.name, symbol, entry.signature) }
}

fn builtin_completions(owner: &str) -> Vec<Completion> {
    builtins::of(owner).map(of_entry).chain(added_completions(owner)).collect()
}

fn added_completions(owner: &str) -> impl Iterator<Item = Completion> {
    crate::link::system_additions(owner).map(|name| plain(name, Symbol::Method, ""))
}

/// After `Math.` the functions have .NET's names.
fn math_completions(owner: &str) -> Vec<Completion> {
    let named =
        |name: &&str| Some(Completion { label: (*name).into(), ..of_entry(builtins::find(owner, name)?) });
    builtins::DOTTED_NAMES.iter().filter_map(named).chain(added_completions("Math")).collect()
}

/// Not all of them: each run of neighbouring components, and the few others that are common.
fn common_swizzles(size: u8) -> Vec<&'static str> {
    let size = usize::from(size);
    let alphabets: &[&str] = if size > 2 { &["xyzw", "rgba"] } else { &["xyzw"] };
    let mut swizzles = Vec::new();
    for letters in alphabets {
        for length in 1..=size {
            swizzles.extend((0..=size - length).map(|start| &letters[start..start + length]));
        }
    }
    swizzles.push("yx");
    if size > 2 {
        swizzles.extend(["xz", "zyx"]);
    }
    swizzles
}

impl<'a> Checker<'a> {
    /// A name may be checked several times. The first list that is not empty is kept.
    fn offer(&mut self, name: Name, list: impl FnOnce(&mut Self) -> Vec<Completion>) {
        if self.is_at_cursor(name.span) && self.probe.completions.as_ref().is_none_or(Vec::is_empty) {
            self.probe.completions = Some(list(self));
        }
    }

    pub(super) fn offer_types(&mut self, name: Name) {
        self.offer(name, |checker| {
            let mut list = checker.type_completions();
            list.extend(
                ["Script", "Library"].into_iter().filter_map(|base| builtins::find("", base)).map(of_entry),
            );
            list
        });
    }

    pub(super) fn offer_names(&mut self, name: Name) {
        self.offer(name, |checker| {
            let mut list = checker.local_completions();
            for class in checker.nesting(checker.body.class) {
                list.extend(checker.member_completions(class, |_| true));
            }
            list.extend(builtin_completions(""));
            list.extend(checker.type_completions());
            list.extend(STATEMENT_WORDS.map(|word| plain(word, Symbol::Keyword, "")));
            list
        });
    }

    pub(super) fn offer_members(&mut self, owner: &Operand<'a>, name: Name) {
        let constants = |names: [&str; 2]| names.map(|name| plain(name, Symbol::Constant, "")).into();
        self.offer(name, |checker| match owner {
            Operand::Class(class) => {
                checker.member_completions(*class, |owned| checker.belongs_to_class(owned))
            }
            Operand::Instance { id, as_base } => {
                let class = as_base.unwrap_or(checker.instance_class(*id));
                checker.member_completions(class, |owned| !checker.belongs_to_class(owned))
            }
            Operand::Owner(owner) if builtins::is_math(owner) => math_completions(owner),
            Operand::Owner(owner) => builtin_completions(owner),
            Operand::Type(Type::Vector(..)) => constants(["zero", "one"]),
            Operand::Type(Type::Matrix(..)) => constants(["zero", "identity"]),
            Operand::Type(ty) => {
                let own = builtins::of(Self::static_owner(ty)).map(of_entry);
                own.chain(added_completions(&checker.type_name(ty))).collect()
            }
            Operand::Value(value) if !value.is_unknown() => checker.value_completions(&value.ty),
            _ => Vec::new(),
        });
    }

    /// Also its hover and its signature.
    pub(super) fn offer_attributes(&mut self, attribute: &Attribute) {
        self.offer(attribute.name, |_| attribute_completions());
        if let Some(row) = attributes::find(attribute.name.text) {
            self.mention_attribute(attribute.name, row);
            let signatures = |_: &mut Self| vec![listed_signature(row.signature.into(), row.help)];
            self.offer_call(attribute.name.span, attribute.span, 0, signatures);
        }
    }

    /// As opposed to each of its values or instances.
    fn belongs_to_class(&self, owned: Owned) -> bool {
        self.is_static(owned) || owned.member.type_decl().is_some()
    }

    fn local_completions(&self) -> Vec<Completion> {
        let of_name = |name: &str| {
            let binding = &self.body.find(name)?.binding;
            let symbol =
                if matches!(binding, Binding::Function(_)) { Symbol::Method } else { Symbol::Variable };
            Some(plain(name, symbol, &self.binding_text(name, binding)))
        };
        self.body.visible().filter(|name| *name != "this").filter_map(of_name).collect()
    }

    /// `None` for a member that no name stands for.
    fn member_completion(&self, member: &Member) -> Option<Completion> {
        if member.is_constructor()
            || member.is_method(MethodKind::Operator)
            || matches!(member.name.text, "this" | "")
        {
            return None;
        }
        Some(Completion {
            label: member.name.text.into(),
            symbol: symbol_of(member),
            detail: self.declaration_text(member),
            doc: self.documentation(member),
        })
    }

    /// The most derived first.
    fn member_completions(&self, class: ClassId, is_wanted: impl Fn(Owned<'a>) -> bool) -> Vec<Completion> {
        let members = self.all_members(class).into_iter().rev();
        let offered = members.filter(|owned| self.is_offered(*owned, class) && is_wanted(*owned));
        offered.filter_map(|owned| self.member_completion(owned.member)).collect()
    }

    /// Fewer members are offered than compile: from outside, a library shows only what is public.
    fn is_offered(&self, owned: Owned<'a>, class: ClassId) -> bool {
        let is_inside = self.nesting(self.body.class).any(|around| self.derives(around, owned.class));
        owned.member.modifiers.public
            || (is_inside && self.may_use(owned))
            || (self.is_own(owned.member.span) && !self.class(class).prefers_instances)
    }

    fn type_completions(&self) -> Vec<Completion> {
        let declared = self.visible_types();
        // A leading `_` marks a type as its library's own.
        let is_offered =
            |owned: &&Owned| self.is_own(owned.member.span) || !owned.member.name.text.starts_with('_');
        let mut list: Vec<_> = declared
            .iter()
            .filter(is_offered)
            .filter_map(|owned| self.member_completion(owned.member))
            .collect();
        list.extend(TYPE_NAMES.map(|name| plain(name, Symbol::Struct, "")));
        for offered in crate::link::offered_types(self.library) {
            list.push(Completion { doc: offered.doc, ..plain(&offered.name, Symbol::Class, "library") });
        }
        list
    }

    fn value_completions(&mut self, ty: &Type) -> Vec<Completion> {
        let mut list = if let Some(class) = self.class_of_type(ty) {
            self.member_completions(class, |owned| !self.belongs_to_class(owned))
        } else if let Type::Vector(scalar, size) = *ty {
            let type_of = |swizzle: &str| self.type_name(&Type::numbers(scalar, swizzle.len() as u8));
            common_swizzles(size)
                .into_iter()
                .map(|swizzle| plain(swizzle, Symbol::Field, &type_of(swizzle)))
                .collect()
        } else {
            let parts = self.struct_fields(ty);
            parts.iter().map(|(name, ty)| plain(name, Symbol::Field, &self.type_name(ty))).collect()
        };
        list.extend(builtin_completions(self.builtin_owner(ty)));

        let own = match ty {
            Type::String => Some("string"),
            Type::Image => Some("Image"),
            Type::Array(..) if !self.is_object(ty) => Some("T[]"),
            _ => None,
        };
        let receivers = own.into_iter().chain(self.enumerated(ty).map(|_| "IEnumerable<T>"));
        list.extend(
            receivers.flat_map(crate::link::system_extensions).map(|name| plain(name, Symbol::Method, "")),
        );
        list
    }
}

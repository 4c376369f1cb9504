//! Overriding and overloading. An instance's class is known when the script compiles; for an object, see `dispatch`.

use super::Checker;
use super::classes::{ClassId, Owned};
use super::names::did_you_mean;
use crate::ir::Type;
use crate::syntax::ast::{Member, MethodKind, Parameter};

/// The earlier overloads that a method is compared with, which keeps the work linear.
const COMPARED_OVERLOADS: usize = 100;

impl<'a> Checker<'a> {
    /// Whether two methods of one name take the same parameters.
    pub(super) fn same_parameters(&mut self, first: Owned<'a>, second: Owned<'a>) -> bool {
        let (Some(one), Some(other)) = (first.member.method(), second.member.method()) else { return false };
        let by_reference = |parameter: &Parameter| parameter.mode.is_ref_or_out();
        let unknown = vec![Type::Unknown; one.type_parameters.len()];
        one.kind == other.kind
            && one.type_parameters.len() == other.type_parameters.len()
            && one.parameters.iter().map(by_reference).eq(other.parameters.iter().map(by_reference))
            && {
                let [first, second] = [first, second].map(|owned| self.signature(owned, &unknown));
                first
                    .parameters
                    .iter()
                    .zip(&second.parameters)
                    .all(|(one, other)| self.is_same_but_for_names(one, other))
            }
    }

    /// The members with the name of `owned` in the classes that derive from its own, from `class` upwards.
    pub(super) fn nearer_namesakes(&self, owned: Owned<'a>, class: ClassId) -> Vec<Owned<'a>> {
        let mut namesakes = Vec::new();
        for class in self.lineage(class).take_while(|derived| *derived != owned.class) {
            let members = self.class(class).named(owned.member.name.text);
            namesakes.extend(members.iter().map(|member| Owned { class, member }));
        }
        namesakes
    }

    /// What a call of `owned` runs on an instance of `class`. A property may be overridden by an automatic one.
    pub(super) fn overrider(&mut self, owned: Owned<'a>, class: ClassId) -> Owned<'a> {
        if !owned.member.modifiers.overridable() {
            return owned;
        }
        for other in self.nearer_namesakes(owned, class) {
            let is_automatic_property = other.member.method().is_none();
            if other.member.modifiers.is_override
                && (is_automatic_property || self.same_parameters(owned, other))
            {
                return other;
            }
        }
        owned
    }

    /// The method of a base class that a method overrides or hides.
    pub(super) fn inherited(&mut self, owned: Owned<'a>) -> Option<Owned<'a>> {
        let base = self.class(owned.class).base?;
        let name = owned.member.name.text;
        let candidates = self.in_class(owned.class, |checker| checker.accessible_members(base, name));
        candidates.into_iter().find(|candidate| self.same_parameters(owned, *candidate))
    }

    pub(super) fn refuse_duplicate_overload(&mut self, owned: Owned<'a>) {
        let name = owned.member.name;
        // Conversions may differ in their results alone.
        if matches!(name.text, "implicit" | "explicit") {
            return;
        }
        let overloads = self.class(owned.class).named(name.text).iter().copied();
        let earlier = overloads.take_while(|member| !std::ptr::eq(*member, owned.member));
        for member in earlier.take(COMPARED_OVERLOADS).collect::<Vec<_>>() {
            if member.type_parameters().is_empty()
                && self.same_parameters(owned, Owned { member, ..owned })
                && !self.signature(owned, &[]).parameters.contains(&Type::Unknown)
            {
                self.error(name.span, format!("`{}` is declared twice with the same parameters", name.text));
            }
        }
    }

    /// Checks a method's `override` and `abstract`, or its lack of them.
    pub(super) fn check_override(&mut self, owned: Owned<'a>) {
        let Member { name, modifiers, .. } = *owned.member;
        let inherited = self.inherited(owned).filter(|base| base.member.modifiers.overridable());
        match inherited {
            None if modifiers.is_override => self.refuse_override_of_nothing(owned),
            Some(base) if modifiers.is_override => self.check_override_result(owned, base),
            Some(_) if !modifiers.hides => {
                let message =
                    format!("`{}` hides the base's method, which the base goes on calling", name.text);
                self.warn(name.span, message, "add `override`");
            }
            _ => {}
        }

        // A property is reported at its getter.
        let is_setter = owned.member.is_method(MethodKind::Setter);
        if modifiers.is_abstract && !self.class(owned.class).is_abstract() && !is_setter {
            let message = format!("`{}` is abstract, but its class is not", name.text);
            self.error_with(name.span, message, "write `abstract class`");
        }
    }

    /// An automatic property is a field, which an object reads without asking for its class.
    pub(super) fn refuse_override_of_automatic(&mut self, owned: Owned<'a>) {
        let Some(base) = self.class(owned.class).base.filter(|_| owned.member.modifiers.is_override) else {
            return;
        };
        let name = owned.member.name;
        if self.members_named(base, name.text).last().is_some_and(|first| first.member.method().is_none()) {
            let message = format!("an object cannot override the automatic property `{}`", name.text);
            self.error_with(name.span, message, "make that one `abstract`, or give it a `=>`");
        }
    }

    fn refuse_override_of_nothing(&mut self, owned: Owned<'a>) {
        let name = owned.member.name;
        // `object` and `Script` declare these, as it were.
        if matches!(name.text, "ToString" | "Equals" | "GetHashCode" | "Start" | "Update") {
            return;
        }
        let inherited = self.class(owned.class).base.map_or(Vec::new(), |base| self.all_members(base));
        let overridable =
            inherited.iter().map(|owned| owned.member).filter(|member| member.modifiers.overridable());
        let help = match overridable.clone().find(|member| member.name.text == name.text) {
            Some(member) => format!("the base declares `{}`", self.declaration_text(member)),
            None => did_you_mean(name.text, overridable.map(|member| member.name.text)),
        };
        let message = format!(
            "`{}` overrides nothing: no base has a `virtual` or `abstract` method like it",
            name.text
        );
        self.error_with(name.span, message, help);
    }

    fn check_override_result(&mut self, owned: Owned<'a>, base: Owned<'a>) {
        if !owned.member.type_parameters().is_empty() {
            return;
        }
        let own = self.signature(owned, &[]).result.clone();
        let wanted = self.signature(base, &[]).result.clone();
        let is_more_derived = self.is_object(&own) && self.reference_conversion(&own, &wanted).is_some();
        if !self.is_same_but_for_names(&own, &wanted)
            && own != Type::Unknown
            && wanted != Type::Unknown
            && !is_more_derived
        {
            let name = owned.member.name;
            let wanted = self.type_name(&wanted);
            let message =
                format!("`{}` must return `{wanted}`, as the method that it overrides does", name.text);
            self.error(name.span, message);
        }
    }

    /// Reports an abstract method that an instance of `class` would have no body for.
    pub(super) fn require_override(&mut self, owned: Owned<'a>, class: ClassId) {
        let member = owned.member;
        if !member.modifiers.is_abstract || member.method().is_none() || self.class(class).is_abstract() {
            return;
        }
        if self.overrider(owned, class).member.modifiers.is_abstract && !self.class(class).is_interface() {
            let name = self.class(class).name;
            let message = format!("`{}` does not override the abstract `{}`", name.text, member.name.text);
            let help =
                format!("add `{} {{ ... }}`", self.declaration_text(member).replace("abstract", "override"));
            self.error_with(name.span, message, help);
        }
    }
}

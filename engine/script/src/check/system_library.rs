//! The checker's own uses of the parts of .NET that are written in the script language. `link` has added their files.
//!
//! A class named `_Owner` there gives more static members to the built-in class or type `Owner`.

use warpscope_base::source::Span;

use super::Checker;
use super::calls::{Arg, Methods, Receiver};
use super::classes::{ClassId, Owned};
use super::members::units;
use super::names::{Operand, Use};
use crate::ir::{Expr, ExprKind, Type};
use crate::syntax::ast::{Name, TypeRef};

impl<'a> Checker<'a> {
    pub(super) fn system_class(&mut self, name: &str, arguments: Vec<Type>) -> Option<ClassId> {
        let declared =
            self.class(ClassId::LIBRARY).named(name).iter().find(|member| self.is_system(member.span))?;
        let owned = self.with_arity(Owned { class: ClassId::LIBRARY, member: declared }, arguments.len());
        if owned.member.type_decl()?.type_parameters.len() != arguments.len() {
            return None;
        }
        self.class_of(owned, arguments)
    }

    pub(super) fn system_type(&mut self, name: &str, arguments: Vec<Type>, span: Span) -> Type {
        let class = self.system_class(name, arguments);
        class.and_then(|class| self.type_of_class(class)).unwrap_or_else(|| self.not_linked(name, span).ty)
    }

    fn not_linked(&mut self, name: &str, span: Span) -> Expr {
        self.error(
            span,
            format!("this needs .NET's `{}`, which is not available here", name.trim_start_matches('_')),
        )
    }

    pub(super) fn new_system_object(&mut self, ty: &Type, arguments: Vec<Expr>, span: Span) -> Expr {
        match self.class_of_type(ty) {
            Some(class) => {
                self.construct_from(class, None, arguments.into_iter().map(Arg::of).collect(), span)
            }
            None => Expr::unknown(span),
        }
    }

    /// Calls a static method that has no overloads.
    pub(super) fn call_system(
        &mut self,
        class: &str,
        method: &str,
        types: Vec<Type>,
        arguments: Vec<Expr>,
        span: Span,
    ) -> Expr {
        let class = self.system_class(class, Vec::new());
        let Some(owned) = class.and_then(|class| self.members_named(class, method).next()) else {
            return self.not_linked(method, span);
        };
        let signature = self.signature(owned, &types);
        let values = arguments
            .into_iter()
            .zip(&signature.parameters)
            .map(|(value, ty)| self.convert(value, ty))
            .collect();
        Expr::new(ExprKind::Call(self.function(owned, None, types), values), signature.result.clone(), span)
    }

    /// `value.name(arguments)`, as if the script had it.
    pub(super) fn call_member(
        &mut self,
        value: Expr,
        name: &'a str,
        arguments: Vec<Expr>,
        span: Span,
    ) -> Expr {
        let operand = self.member_of_value(value, Name::generated(name, span), &[], Use::Call);
        self.call_operand(operand, arguments.into_iter().map(Arg::of).collect(), span, span)
    }

    /// `value.name`, as if the script had it.
    pub(super) fn read_member(&mut self, value: Expr, name: Name<'a>) -> Expr {
        let span = value.span;
        let operand = self.member_of_value(value, name, &[], Use::Any);
        self.value(operand, span)
    }

    /// A string as a `char[]`.
    pub(super) fn characters(&mut self, text: Expr) -> Expr {
        units(text).typed(Type::array(self.char_type()))
    }

    /// The class that adds to a built-in owner, if it is linked.
    pub(super) fn system_addition(&mut self, owner: &str) -> Option<ClassId> {
        self.system_class(&format!("_{owner}"), Vec::new())
    }

    /// The member that the system library adds to a built-in owner.
    pub(super) fn added_member(
        &mut self,
        owner: &str,
        name: Name<'a>,
        arguments: &'a [TypeRef<'a>],
    ) -> Option<Operand<'a>> {
        let class = self.system_addition(owner)?;
        let found: Vec<Owned> =
            self.members_named(class, name.text).filter(|owned| owned.member.modifiers.public).collect();
        if found.is_empty() {
            None
        } else {
            Some(self.declared(name, found, Receiver::None, arguments, false))
        }
    }

    /// A call of the overload that the system library adds to a built-in method, if one takes these arguments.
    pub(super) fn call_added_overload(
        &mut self,
        owner: &str,
        name: Name<'a>,
        arguments: &[Arg<'a>],
        span: Span,
    ) -> Option<Expr> {
        let Operand::Methods(methods): Operand<'a> = self.added_member(owner, name, &[])? else {
            return None;
        };
        self.call_if_fits(methods, arguments, span)
    }

    pub(super) fn call_if_fits(
        &mut self,
        methods: Methods<'a>,
        arguments: &[Arg<'a>],
        span: Span,
    ) -> Option<Expr> {
        let fit = self.choose(&methods, arguments, false, span)?;
        Some(self.call_fit(methods, &fit, arguments.to_vec(), span))
    }
}

//! `new` for declared types and library instances, with its initialisers; `with`; and tuples.

use warpscope_base::source::Span;

use super::Checker;
use super::assignment::{Source, Target};
use super::calls::{Arg, Receiver};
use super::dispatch::{Identity, Operation};
use super::names::{Operand, Use};
use crate::ir::{Block, Expr, ExprKind, InstanceId, Stmt, StmtKind, Type};
use crate::lower::narrow::narrow;
use crate::syntax::ast::{self, Argument, ExprKind as Syntax, Name};

/// The size of a field's value that is still copied into one `Construct`. Nested initialisers copy at each level.
const COPIED_VALUE_LIMIT: usize = 200;

impl<'a> Checker<'a> {
    pub(super) fn creation(&mut self, new: &'a ast::New<'a>, wanted: Option<&Type>, span: Span) -> Expr {
        let ty = match (&new.ty, wanted) {
            (Some(ty), _) => self.value_type(ty),
            (None, Some(ty)) => self.nullable_value(ty).unwrap_or(ty.clone()),
            (None, None) => self.error(span, "`new()` needs a type here").ty,
        };
        let arguments = self.arguments(&new.arguments);
        let keyword = Span { end: span.start + "new".len() as u32, ..span };
        let callee = new.ty.as_ref().map_or(keyword, |ty| ty.span);
        self.offer_signatures(&self.type_operand(ty.clone()), &arguments, callee, span);

        let value = self.make_value(&ty, arguments, span);
        self.initialise(value, &new.initialisers)
    }

    /// `value with { field = ... }`
    pub(super) fn changed_copy(&mut self, value: &'a ast::Expr<'a>, changes: &'a [ast::Expr<'a>]) -> Expr {
        let value = self.expression(value, None);
        if self.is_record_object(&value.ty) {
            let span = value.span;
            let id = self.dispatcher(&value.ty, Operation::Identity(Identity::Clone), span);
            let copy = Expr::new(ExprKind::Call(id, vec![value.clone()]), value.ty, span);
            return self.initialise(copy, changes);
        }
        if value.ty.is_array() {
            return self.error(value.span, "`with` needs a struct or a record");
        }
        self.initialise(value, changes)
    }

    /// Runs a library instance's constructor and initialisers.
    pub(super) fn make_instance(
        &mut self,
        id: InstanceId,
        new: Option<&'a ast::New<'a>>,
        span: Span,
        block: &mut Block,
    ) {
        let class = self.instance_class(id);
        if let Some(ast::New { ty: Some(ty), .. }) = new
            && self.fixed_class(ty) != Some(class)
        {
            self.instance_as_value(id, span);
            return;
        }

        self.with_hoisted(block, |checker, block| {
            let arguments = checker.arguments(new.map_or(&[], |new| &new.arguments));
            checker.offer_signatures(&Operand::Class(class), &arguments, span, span);
            block.push(checker.construct_from(class, Some(id), arguments, span).evaluate());
            for item in new.iter().flat_map(|new| &new.initialisers) {
                let Some((name, value)) = checker.member_initialiser(item) else { continue };
                checker.offer_members(&Operand::instance(id), name);
                let operand = checker.member_of_class(class, name, Receiver::Instance(id), &[]);
                checker.store(Target { operand, span: name.span }, Source::Written(value), item.span, block);
            }
        });
    }

    /// The two sides of `field = value`. Anything else is reported.
    fn member_initialiser(&mut self, item: &'a ast::Expr<'a>) -> Option<(Name<'a>, &'a ast::Expr<'a>)> {
        if let Syntax::Assign(target, None, value) = &*item.kind
            && let Some(name) = target.name()
        {
            return Some((name, value));
        }
        if !matches!(*item.kind, Syntax::Error) {
            self.error(item.span, "expected `field = value`");
        }
        None
    }

    /// A value with the items in its braces applied: assignments to members, or things to add to a collection.
    pub(super) fn initialise(&mut self, value: Expr, items: &'a [ast::Expr<'a>]) -> Expr {
        if items.is_empty() || value.is_unknown() {
            return value;
        }
        let is_blank = matches!(value.kind, ExprKind::Zero);
        let variable_name = match self.class_of_type(&value.ty) {
            Some(class) => self.class(class).name.text.to_lowercase(),
            None => "value".into(),
        };
        let mut block = Vec::new();
        let made = self.body.hold(&variable_name, value, &mut block);
        for item in items {
            if self.is_object(&made.ty) && !matches!(*item.kind, Syntax::Assign(..)) {
                self.add_item(&made, item, &mut block);
            } else {
                self.set_member(&made, item, &mut block);
            }
        }

        let assignments = &block[1..];
        if is_blank && let Some(construction) = self.as_construction(&made, assignments) {
            return construction;
        }
        made.after(block)
    }

    fn set_member(&mut self, made: &Expr, item: &'a ast::Expr<'a>, block: &mut Block) {
        // A lone name is an assignment that is still being typed.
        if let Some(name) = item.name() {
            self.offer_members(&Operand::Value(made.clone()), name);
        }
        if let Syntax::Assign(key, None, value) = &*item.kind
            && let Syntax::Key(indices) = &*key.kind
        {
            let operand = self.index_of(Operand::Value(made.clone()), key.span, indices, key.span);
            return self.store(Target { operand, span: key.span }, Source::Written(value), item.span, block);
        }
        let Some((name, value)) = self.member_initialiser(item) else { return };
        self.offer_members(&Operand::Value(made.clone()), name);
        let operand = self.member_of_value(made.clone(), name, &[], Use::Any);
        // `Items = { 1, 2 }` adds to the object that is there.
        if let (Syntax::List(items), Operand::Value(member)) = (&*value.kind, &operand)
            && self.is_object(&member.ty)
            && self.sources.text(value.span).starts_with('{')
        {
            return block.push(self.initialise(member.clone(), items).evaluate());
        }
        self.store(Target { operand, span: name.span }, Source::Written(value), item.span, block);
    }

    /// `collection.Add(item)`, where `{ key, value }` gives two arguments.
    fn add_item(&mut self, collection: &Expr, item: &'a ast::Expr<'a>, block: &mut Block) {
        if let Syntax::Spread(items) = &*item.kind {
            let items = self.expression(items, None);
            return block
                .push(self.call_member(collection.clone(), "AddRange", vec![items], item.span).evaluate());
        }
        let add = self.member_of_value(collection.clone(), Name::generated("Add", item.span), &[], Use::Call);
        let Operand::Methods(add) = add else {
            // It is no collection, so this reports that an assignment was expected.
            self.member_initialiser(item);
            return;
        };
        let arguments = match &*item.kind {
            Syntax::List(parts) if self.sources.text(item.span).starts_with('{') => {
                parts.iter().map(Arg::later).collect()
            }
            _ => vec![Arg::later(item)],
        };
        block.push(self.call_methods(add, arguments, item.span).evaluate());
    }

    /// One expression for assignments to a blank struct's fields, if they are written in the order of the fields.
    fn as_construction(&mut self, made: &Expr, assignments: &[Stmt]) -> Option<Expr> {
        let fields = self.struct_fields(&made.ty);
        if fields.is_empty() {
            return None;
        }
        let mut parts: Vec<Expr> = fields.into_iter().map(|(_, ty)| Expr::zero(ty, made.span)).collect();
        let mut next = 0;
        for stmt in assignments {
            let StmtKind::Assign { target, value, .. } = &stmt.kind else { return None };
            let ExprKind::Field(_, index) = target.kind else { return None };
            if index < next || value.size() >= COPIED_VALUE_LIMIT {
                return None;
            }
            *parts.get_mut(index as usize)? = value.clone();
            next = index + 1;
        }
        Some(Expr::new(ExprKind::Construct(parts), made.ty.clone(), made.span))
    }

    /// `(a, b)`, which makes a vector where one is wanted.
    pub(super) fn tuple(&mut self, parts: &'a [Argument<'a>], wanted: Option<&Type>, span: Span) -> Expr {
        if let Some(vector @ Type::Vector(..)) = wanted {
            let arguments = self.arguments(parts);
            return self.make_value(vector, arguments, span);
        }
        let wanted = wanted.map(|wanted| self.nullable_value(wanted).unwrap_or(wanted.clone()));
        let values: Vec<Expr> = match wanted.and_then(|wanted| self.tuple_parts(&wanted)) {
            Some(types) if types.len() == parts.len() => {
                parts.iter().zip(&types).map(|(part, ty)| self.expression_as(&part.value, ty)).collect()
            }
            _ => parts.iter().map(|part| self.free_tuple_part(&part.value)).collect(),
        };
        if values.is_empty() || values.iter().any(Expr::is_unknown) {
            return Expr::unknown(span);
        }

        // As in C#, `(x, y)` names its parts after its variables.
        let names = parts.iter().map(|part| part.name.or(part.value.last_name()).map(|name| name.text));
        let types = values.iter().map(|value| value.ty.clone());
        let ty = self.tuple_type(names.zip(types).collect(), span);
        Expr::new(ExprKind::Construct(values), ty, span)
    }

    /// A tuple's type cannot be narrowed later, so a weak part is narrowed now if the method may yet run on the GPU.
    fn free_tuple_part(&mut self, part: &'a ast::Expr<'a>) -> Expr {
        let value = self.expression(part, None);
        if self.body.is_weak(&value) && !self.body.facts.names_wide && !self.body.facts.makes_arrays {
            narrow(value)
        } else {
            value
        }
    }
}

//! Making values: `new`, vectors and matrices, arrays, tuples and library instances.

use warpscope_base::source::Span;

use super::Checker;
use super::assignment::{Gives, Source};
use super::calls::{Arg, Methods, Receiver};
use super::classes::{ClassId, Form, Owned, is_constructor};
use super::names::{Operand, Use};
use crate::ir::{Block, Expr, ExprKind, InstanceId, Intrinsic, Scalar, Type};
use crate::lower::narrow::narrow;
use crate::lower::{assign, fold};
use crate::syntax::ast::{self, Argument, ExprKind as Syntax, MemberKind, Name};

/// Elements of an array that a thread holds for itself.
const STACK_ARRAY_LIMIT: i64 = 4096;

impl<'a> Checker<'a> {
    pub(super) fn constructors(&self, class: ClassId) -> Vec<Owned<'a>> {
        let members =
            self.class(class).members.iter().filter(|it| is_constructor(it) && !it.modifiers.is_static);
        members.map(|member| Owned { class, member }).collect()
    }

    pub(super) fn construct(
        &mut self,
        class: ClassId,
        instance: Option<InstanceId>,
        arguments: &'a [Argument<'a>],
        span: Span,
    ) -> Expr {
        let arguments = self.arguments(arguments);
        self.construct_from(class, instance, arguments, span)
    }

    pub(super) fn construct_from(
        &mut self,
        class: ClassId,
        instance: Option<InstanceId>,
        arguments: Vec<Arg<'a>>,
        span: Span,
    ) -> Expr {
        let (candidates, form) = (self.constructors(class), self.class(class).form);
        let (ty, name) =
            (self.type_of_class(class).unwrap_or(Type::Void), Name { span, ..self.class(class).name });
        let takes_nothing = |it: &Owned| it.member.method().is_some_and(|it| it.parameters.is_empty());
        if arguments.is_empty() {
            let has_values = self
                .own_fields(class)
                .iter()
                .any(|it| matches!(it.member.kind, MemberKind::Field(_, Some(_))));
            match form {
                Form::Enum(_) => return Expr::zero(ty, span),
                Form::Struct(_)
                    if !(candidates.iter().any(takes_nothing) || has_values && candidates.is_empty()) =>
                {
                    return Expr::zero(ty, span);
                }
                _ if candidates.is_empty() => {
                    return Expr::new(
                        ExprKind::Call(self.constructor(class, None, instance), Vec::new()),
                        ty,
                        span,
                    );
                }
                _ => {}
            }
        } else if candidates.is_empty() {
            let help = "declare one, or set the fields by name: `new Name { field = value }`";
            self.error_with(span, format!("`{}` has no constructor that takes arguments", name.text), help);
            return self.give_up(arguments, span);
        }
        let name = Name { span: Span { end: span.start, ..span }, ..name };
        let methods = Methods { name, receiver: Receiver::None, candidates, arguments: &[], bare: false };
        let Some(fit) = self.choose(&methods, &arguments, true, span) else {
            return self.give_up(arguments, span);
        };
        let (id, mut before) = (self.constructor(class, Some(fit.owned.member), instance), Vec::new());
        let values = self.pass(&fit, arguments, &mut before, span);
        Expr::new(ExprKind::Call(id, values), ty, span).after(before)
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
        if let Some(ty) = new.and_then(|it| it.ty.as_ref()).filter(|it| self.fixed_class(it) != Some(class)) {
            let message =
                format!("this field is a `{}`, fixed when the script compiles", self.class(class).name.text);
            self.error_with(
                ty.span,
                message,
                "declare a field for each kind, and choose between them with `if`",
            );
            return;
        }
        self.with_hoisted(block, |checker, block| {
            let arguments = checker.arguments(new.map_or(&[], |it| &it.arguments));
            checker.offer_signatures(&Operand::Class(class), &arguments, span, span);
            block.push(checker.construct_from(class, Some(id), arguments, span).evaluate());
            for item in new.iter().flat_map(|it| &it.initialisers) {
                let Some((name, value)) = checker.member_initialiser(item) else { continue };
                checker.offer_members(&Operand::Instance(id, None), name);
                let target = checker.member_of_class(class, name, Receiver::Instance(id, false), &[]);
                checker.store(
                    (target, name.span),
                    None,
                    Source::Written(value),
                    Gives::Nothing,
                    item.span,
                    block,
                );
            }
        });
    }

    fn member_initialiser(&mut self, item: &'a ast::Expr<'a>) -> Option<(Name<'a>, &'a ast::Expr<'a>)> {
        let found = if let Syntax::Assign(target, None, value) = &*item.kind {
            target.name().map(|it| (it, value))
        } else {
            None
        };
        if found.is_none() && !matches!(*item.kind, Syntax::Error) {
            self.error(item.span, "expected `field = value`");
        }
        found
    }

    pub(super) fn creation(&mut self, new: &'a ast::New<'a>, wanted: Option<&Type>, span: Span) -> Expr {
        let ty = match (&new.ty, wanted) {
            (Some(ty), _) => self.value_type(ty),
            (None, Some(ty)) => ty.clone(),
            (None, None) => self.error(span, "`new()` needs a type here").ty,
        };
        let (arguments, class) = (self.arguments(&new.arguments), self.class_of_type(&ty));
        let callee = new.ty.as_ref().map_or(Span { end: span.start + 3, ..span }, |it| it.span);
        self.offer_signatures(
            &class.map_or(Operand::Type(ty.clone()), Operand::Class),
            &arguments,
            callee,
            span,
        );
        let value = match class {
            Some(class) => self.construct_from(class, None, arguments, span),
            None => self.make_value(&ty, arguments, span),
        };
        self.initialise(value, &new.initialisers)
    }

    pub(super) fn changed_copy(&mut self, value: &'a ast::Expr<'a>, changes: &'a [ast::Expr<'a>]) -> Expr {
        match self.expression(value, None) {
            value if value.ty.is_array() => self.error(value.span, "`with` needs a struct"),
            value => self.initialise(value, changes),
        }
    }

    fn initialise(&mut self, value: Expr, items: &'a [ast::Expr<'a>]) -> Expr {
        if items.is_empty() || value.is_unknown() {
            return value;
        }
        let (is_blank, mut block) = (matches!(value.kind, ExprKind::Zero), Vec::new());
        let name = self
            .class_of_type(&value.ty)
            .map_or("value".into(), |it| self.class(it).name.text.to_lowercase());
        let made = self.body.hold(&name, value, &mut block);
        for item in items {
            if self.is_object(&made.ty) && !matches!(*item.kind, Syntax::Assign(..)) {
                self.add_item(&made, item, &mut block);
                continue;
            }
            item.name().into_iter().for_each(|name| self.offer_members(&Operand::Value(made.clone()), name));
            if let Some((name, value)) = self.member_initialiser(item) {
                self.offer_members(&Operand::Value(made.clone()), name);
                let target = self.member_of_value(made.clone(), name, &[], Use::Any);
                self.store(
                    (target, name.span),
                    None,
                    Source::Written(value),
                    Gives::Nothing,
                    item.span,
                    &mut block,
                );
            }
        }
        match self.as_construction(&made, &block[1..]).filter(|_| is_blank) {
            Some(value) => value,
            None => made.after(block),
        }
    }

    /// One expression for assignments to a blank struct's fields, where their order allows it.
    fn as_construction(&mut self, made: &Expr, assignments: &[crate::ir::Stmt]) -> Option<Expr> {
        let mut parts: Vec<Expr> =
            self.struct_fields(&made.ty).into_iter().map(|(_, ty)| Expr::zero(ty, made.span)).collect();
        let mut next = 0;
        for stmt in assignments {
            let crate::ir::StmtKind::Assign {
                target: Expr { kind: ExprKind::Field(_, at), .. }, value, ..
            } = &stmt.kind
            else {
                return None;
            };
            (*at >= next && value.size() < 200).then_some(())?;
            (*parts.get_mut(*at as usize)?, next) = (value.clone(), at + 1);
        }
        (!parts.is_empty()).then(|| Expr::new(ExprKind::Construct(parts), made.ty.clone(), made.span))
    }

    fn add_item(&mut self, collection: &Expr, item: &'a ast::Expr<'a>, block: &mut Block) {
        let name = Name { text: "Add", span: Span { end: item.span.start, ..item.span } };
        let parts =
            if let Syntax::List(parts) = &*item.kind { parts.as_slice() } else { std::slice::from_ref(item) };
        let later = |part: &'a ast::Expr<'a>| Arg {
            name: None,
            mode: ast::Mode::Value,
            value: super::calls::Given::Later(part),
            span: part.span,
        };
        match self.member_of_value(collection.clone(), name, &[], Use::Call) {
            Operand::Methods(methods) => block
                .push(self.call_methods(methods, parts.iter().map(later).collect(), item.span).evaluate()),
            _ => drop(self.member_initialiser(item)),
        }
    }

    /// `float3(...)`, `float2x2(...)`, `new Image(...)` and the like.
    pub(super) fn make_value(&mut self, ty: &Type, arguments: Vec<Arg<'a>>, span: Span) -> Expr {
        if let Some(class) = self.class_of_type(ty) {
            return self.construct_from(class, None, arguments, span);
        }
        if *ty == Type::String && arguments.len() == 2 {
            return self
                .call_extension(
                    Name { text: "Repeated", span: Span { end: span.start, ..span } },
                    arguments,
                    span,
                )
                .unwrap_or(Expr::unknown(span));
        }
        let mut values: Vec<Expr> = arguments
            .into_iter()
            .map(|it| self.given(it, ty.shape().map(|(it, _)| Type::Scalar(it)).as_ref()))
            .collect();
        let name = self.type_name(ty);
        match (ty, values.len()) {
            _ if *ty == Type::Unknown || values.iter().any(Expr::is_unknown) => Expr::unknown(span),
            (Type::Image, _) => self.image(values, span),
            (Type::Scalar(_) | Type::Vector(..) | Type::Matrix(..) | Type::Struct(_), 0) => {
                Expr::zero(ty.clone(), span)
            }
            (Type::Matrix(..), 1) if matches!(values[0].ty, Type::Matrix(..)) => {
                self.cast(values.remove(0), ty)
            }
            (Type::Scalar(_) | Type::Vector(..), 1) => self.cast(values.remove(0), ty),
            (&Type::Vector(scalar, size), _) => {
                match self.components(values, scalar, size.into(), &name, span) {
                    Some(parts) => Expr::new(ExprKind::Construct(parts), ty.clone(), span),
                    None => Expr::unknown(span),
                }
            }
            (&Type::Matrix(rows, columns), _) => self.matrix(values, rows, columns, span),
            _ => self.error(span, format!("`{name}` cannot be made in this way")),
        }
    }

    /// Scalars and vectors that hold `count` components in all, converted.
    fn components(
        &mut self,
        values: Vec<Expr>,
        scalar: Scalar,
        count: usize,
        name: &str,
        span: Span,
    ) -> Option<Vec<Expr>> {
        let size = |value: &Expr| value.ty.shape().map_or(1, |(_, size)| size);
        let given: usize = values.iter().map(|it| usize::from(size(it))).sum();
        if given != count {
            self.error(span, format!("`{name}` has {count} components, and these arguments give {given}"));
            return None;
        }
        let convert = |value: Expr| {
            let ty = Type::numbers(scalar, size(&value));
            if self.conversion(&value, &ty).is_some() {
                self.convert(value, &ty)
            } else {
                self.cast(value, &ty)
            }
        };
        Some(values.into_iter().map(convert).collect())
    }

    fn matrix(&mut self, mut values: Vec<Expr>, rows: u8, columns: u8, span: Span) -> Expr {
        let (ty, row, mut before) =
            (Type::Matrix(rows, columns), Type::Vector(Scalar::Float, columns), Vec::new());
        let count = usize::from(rows * columns);
        if let [only] = &mut values[..] {
            values = vec![self.body.reusable(only.take(), &mut before); count];
        }
        let parts = if values.len() == usize::from(rows)
            && values.iter().all(|it| matches!(it.ty, Type::Vector(..)))
        {
            values.into_iter().map(|it| self.convert(it, &row)).collect()
        } else if values.len() == count {
            let cells: Vec<Expr> = values.into_iter().map(|it| self.convert(it, &Type::FLOAT)).collect();
            cells
                .chunks(columns.into())
                .map(|it| Expr::new(ExprKind::Construct(it.to_vec()), row.clone(), span))
                .collect()
        } else {
            return self.error(
                span,
                format!(
                    "`{}` is made from {rows} rows, or from {count} numbers row by row",
                    self.type_name(&ty)
                ),
            );
        };
        Expr::new(ExprKind::Construct(parts), ty, span).after(before)
    }

    fn image(&mut self, mut values: Vec<Expr>, span: Span) -> Expr {
        let mut before = Vec::new();
        if let [size @ Expr { ty: Type::Vector(_, 2), .. }] = &mut values[..] {
            let size = self.body.reusable(size.take(), &mut before);
            values = vec![size.clone().swizzle(&[0]), size.swizzle(&[1])];
        }
        if values.len() != 2 {
            return self.error_with(
                span,
                "an image needs its width and height",
                "write `new Image(512, 512)`",
            );
        }
        self.body.needs_cpu(span, "`new Image`");
        let lengths = values.into_iter().map(|it| self.length(it)).collect();
        Expr::new(ExprKind::NewArray(lengths), Type::Image, span).after(before)
    }

    fn length(&mut self, value: Expr) -> Expr {
        match self.whole_number(value) {
            value if value.as_literal().and_then(fold::whole).is_some_and(|it| it < 0) => {
                self.error(value.span, "a length cannot be negative")
            }
            value => value,
        }
    }

    pub(super) fn array_creation(&mut self, expr: &'a ast::Expr<'a>) -> Expr {
        let (span, Syntax::NewArray { ty, lengths, items, on_stack }) = (expr.span, &*expr.kind) else {
            return Expr::unknown(expr.span);
        };
        let ty = ty.as_ref().map(|it| self.value_type(it));
        if !on_stack {
            self.body.needs_cpu(span, "`new` for an array");
        }
        let length = |it: &'a ast::Expr<'a>| {
            let value = match on_stack {
                true => Expr::int(
                    self.whole_constant(it, 1, STACK_ARRAY_LIMIT, "the length of a `stackalloc`").unwrap_or(1)
                        as i32,
                    it.span,
                ),
                false => self.expression(it, None),
            };
            self.length(value)
        };
        let lengths: Vec<Expr> = lengths.iter().map(length).collect();
        let Some(Syntax::List(items)) = items.as_ref().map(|it| &*it.kind) else {
            return ty.map_or(Expr::unknown(span), |ty| Expr::new(ExprKind::NewArray(lengths), ty, span));
        };
        if lengths
            .first()
            .is_some_and(|it| it.as_literal().and_then(fold::whole) != Some(items.len() as i128))
        {
            return self.error_with(
                lengths[0].span,
                format!("this length is not {}, the number of items", items.len()),
                "leave the brackets empty",
            );
        }
        self.list(items, ty.as_ref(), span)
    }

    /// `{ a, b }` or `[a, b]`.
    pub(super) fn list(&mut self, items: &'a [ast::Expr<'a>], wanted: Option<&Type>, span: Span) -> Expr {
        let Some(ty) = wanted else {
            let values: Vec<Expr> = items.iter().map(|it| self.expression(it, None)).collect();
            let element = match self.common_type(&values, None, span) {
                _ if items.is_empty() => self.error(span, "an empty list needs a type").ty,
                Type::Void => self.error(span, "these items give no values").ty,
                element => element,
            };
            let values = values.into_iter().map(|it| self.convert(it, &element)).collect();
            return Expr::new(ExprKind::Construct(values), self.array_of(element, 1, span), span);
        };
        match (self.class_of_type(ty), ty) {
            (Some(class), Type::Array(..)) => {
                let made = self.construct_from(class, None, Vec::new(), span);
                self.initialise(made, items)
            }
            (_, Type::Array(element, 1)) => {
                let values = items.iter().map(|it| self.expression_as(it, element)).collect();
                Expr::new(ExprKind::Construct(values), ty.clone(), span)
            }
            (_, Type::Array(element, rank)) => self.table(items, element, *rank, span),
            (_, Type::Vector(..) | Type::Matrix(..)) => {
                let values = items.iter().map(|it| Arg::of(self.expression(it, None))).collect();
                self.make_value(ty, values, span)
            }
            (_, Type::Unknown) => Expr::unknown(span),
            _ => self
                .error(span, format!("a list makes an array, but `{}` is needed here", self.type_name(ty))),
        }
    }

    /// `{ { 1, 2 }, { 3, 4 } }`
    fn table(&mut self, items: &'a [ast::Expr<'a>], element: &Type, rank: u8, span: Span) -> Expr {
        let mut cells: Vec<(Vec<i32>, &ast::Expr)> =
            items.iter().enumerate().map(|(at, it)| (vec![at as i32], it)).collect();
        let mut lengths = vec![items.len()];
        for level in 1..usize::from(rank) {
            let mut inner = Vec::new();
            for (path, row) in cells {
                let Syntax::List(row_items) = &*row.kind else {
                    return self.error(row.span, "expected a row in `{ }`");
                };
                lengths.resize(level + 1, row_items.len());
                if lengths[level] != row_items.len() {
                    return self.error(
                        row.span,
                        format!(
                            "this row has {} items, and the first has {}",
                            row_items.len(),
                            lengths[level]
                        ),
                    );
                }
                inner.extend(
                    row_items.iter().enumerate().map(|(at, it)| ([&path[..], &[at as i32]].concat(), it)),
                );
            }
            cells = inner;
        }
        lengths.resize(rank.into(), 0);
        let (ty, mut block) = (self.array_of(element.clone(), rank, span), Vec::new());
        let blank = ExprKind::NewArray(lengths.into_iter().map(|it| Expr::int(it as i32, span)).collect());
        let table = self.body.hold("table", Expr::new(blank, ty, span), &mut block);
        for (path, cell) in cells {
            let place = table.clone().index(path.into_iter().map(|it| Expr::int(it, cell.span)).collect());
            block.push(assign(place, self.expression_as(cell, element), span));
        }
        table.after(block)
    }

    pub(super) fn tuple(&mut self, parts: &'a [Argument<'a>], wanted: Option<&Type>, span: Span) -> Expr {
        if let Some(ty @ Type::Vector(..)) = wanted {
            let arguments = self.arguments(parts);
            return self.make_value(ty, arguments, span);
        }
        let wanted = wanted.and_then(|it| self.tuple_parts(it)).filter(|it| it.len() == parts.len());
        let check = |(at, part): (usize, &'a Argument<'a>)| match wanted.as_ref() {
            Some(types) => self.expression_as(&part.value, &types[at]),
            None => match self.expression(&part.value, None) {
                value if self.body.is_weak(&value) && self.body.facts.cpu_only.is_none() => narrow(value),
                value => value,
            },
        };
        let values: Vec<Expr> = parts.iter().enumerate().map(check).collect();
        if values.is_empty() || values.iter().any(Expr::is_unknown) {
            return Expr::unknown(span);
        }
        let names = parts.iter().map(|it| it.name.or(it.value.name()).map(|it| it.text));
        let ty = self.tuple_type(names.zip(values.iter().map(|it| it.ty.clone())).collect(), span);
        Expr::new(ExprKind::Construct(values), ty, span)
    }

    /// A new array with `count` elements of another, from `start` on.
    pub(super) fn copy_of(&mut self, array: Expr, start: Expr, count: Expr, before: &mut Block) -> Expr {
        let (span, count) = (array.span, self.body.hold("count", count, before));
        let lengths = match array.ty.element() {
            Some((_, rank @ 2..)) => (0..rank).map(|it| array.clone().length(Some(it))).collect(),
            _ => vec![count.clone()],
        };
        let copy =
            self.body.hold("copy", Expr::new(ExprKind::NewArray(lengths), array.ty.clone(), span), before);
        let arguments = vec![array, start, copy.clone(), Expr::int(0, span), count];
        before.push(Expr::intrinsic(Intrinsic::ArrayCopy, arguments, Type::Void, span).evaluate());
        copy
    }
}

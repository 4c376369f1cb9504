//! Statements.

use warpscope_base::source::Span;

use super::Checker;
use super::body::Binding;
use super::members::units;
use super::names::{Operand, Use};
use crate::ir::{BinaryOp, Block, Expr, ExprKind, Intrinsic, LocalId, Stmt, StmtKind, Type, Value};
use crate::lower::statement;
use crate::syntax::ast::{self, ExprKind as Syntax, MethodKind, Name, StmtKind as Written};

impl<'a> Checker<'a> {
    pub(super) fn block(&mut self, statements: &'a [ast::Stmt<'a>], span: Span) -> Block {
        let mut block = Vec::new();
        self.scoped(span, |checker| {
            let functions = || {
                statements.iter().filter_map(|it| {
                    if let Written::Function(member) = &it.kind { Some(&**member) } else { None }
                })
            };
            functions().for_each(|member| checker.bind(member.name, Binding::Function(member)));
            statements.iter().for_each(|it| checker.statement(it, &mut block));
            // One that nothing calls is checked all the same.
            for member in functions().filter(|it| it.method().is_some_and(|it| it.type_parameters.is_empty()))
            {
                checker.local_function(
                    super::classes::Owned { class: checker.body.class, member },
                    Vec::new(),
                    member.name.span,
                );
            }
        });
        block
    }

    /// The body of an `if` or a loop.
    pub(super) fn embedded(&mut self, stmt: &'a ast::Stmt<'a>) -> Block {
        match &stmt.kind {
            Written::Block(statements) => self.block(statements, stmt.span),
            _ => self.block(std::slice::from_ref(stmt), stmt.span),
        }
    }

    /// Puts the variables that `check`'s expressions declare ahead of the statements that it adds.
    pub(super) fn with_hoisted(&mut self, block: &mut Block, check: impl FnOnce(&mut Self, &mut Block)) {
        let (outer, start) = (std::mem::take(&mut self.body.hoisted), block.len());
        check(self, block);
        block.splice(start..start, std::mem::replace(&mut self.body.hoisted, outer));
    }

    fn statement(&mut self, stmt: &'a ast::Stmt<'a>, block: &mut Block) {
        let check = |checker: &mut Self, block: &mut Block| match &stmt.kind {
            Written::If(condition, then, otherwise) => {
                checker.if_statement(condition, then, otherwise.as_deref(), stmt.span, block)
            }
            _ => checker.other_statement(stmt, block),
        };
        self.deeper(stmt.span, 1, |checker| checker.with_hoisted(block, check));
    }

    fn if_statement(
        &mut self,
        condition: &'a ast::Expr<'a>,
        then: &'a ast::Stmt<'a>,
        otherwise: Option<&'a ast::Stmt<'a>>,
        span: Span,
        block: &mut Block,
    ) {
        let span = Span { end: condition.span.end.max(span.start), ..span };
        let (condition, then) = (self.condition(condition), self.loop_or_branch_body(then));
        let otherwise = otherwise.map(|it| self.embedded(it)).unwrap_or_default();
        block.push(statement(StmtKind::If { condition, then, otherwise }, span));
    }

    fn loop_or_branch_body(&mut self, body: &'a ast::Stmt<'a>) -> Block {
        if self.sources.text(body.span) == ";" && matches!(body.kind, Written::Block(_)) {
            self.warn(
                body.span,
                "this `;` is the whole body, so what follows always runs once",
                "remove it, or write `{ }` if that is meant",
            );
        }
        self.embedded(body)
    }

    fn other_statement(&mut self, stmt: &'a ast::Stmt<'a>, block: &mut Block) {
        let span = stmt.span;
        match &stmt.kind {
            Written::Block(statements) if !statements.is_empty() => {
                block.push(statement(StmtKind::Block(self.block(statements, span)), span))
            }
            Written::Declare(declaration) => self.declaration(declaration, span, block),
            Written::Expr(expr) => self.expression_statement(expr, block),
            Written::For(written) => self.for_statement(written, span, block),
            Written::Do(body, condition) => {
                let (body, condition) = (self.loop_body(body), self.condition(condition));
                let (span, condition) = (condition.span, Some(condition));
                block.push(statement(
                    StmtKind::Loop { condition, test_first: false, body, step: Vec::new() },
                    span,
                ));
            }
            Written::Foreach(parts) => self.scoped(span, |it| it.foreach(parts, span, block)),
            Written::Switch(value, sections) => self.switch_statement(value, sections, span, block),
            Written::Break if self.body.in_loop || self.body.in_switch => {
                block.push(statement(StmtKind::Break, span))
            }
            Written::Continue if self.body.in_loop => block.push(statement(StmtKind::Continue, span)),
            Written::Break | Written::Continue => {
                drop(self.error(span, format!("{} is not inside a loop", self.quote(span))))
            }
            Written::Return(value) => self.return_statement(value.as_ref(), span, block),
            // What could not be read may have been the `return`.
            Written::Error => block.push(statement(StmtKind::Return(None), span)),
            Written::If(..) | Written::Block(_) | Written::Function(_) => {}
        }
    }

    pub(super) fn loop_body(&mut self, body: &'a ast::Stmt<'a>) -> Block {
        let outer = std::mem::replace(&mut self.body.in_loop, true);
        let block = self.loop_or_branch_body(body);
        self.body.in_loop = outer;
        block
    }

    fn declaration(&mut self, declaration: &'a ast::Declaration<'a>, span: Span, block: &mut Block) {
        for (name, value) in &declaration.variables {
            let own = value.as_ref().map_or(name.span, |it| name.span.to(it.span));
            let span = if declaration.variables.len() == 1 { span } else { own };
            if declaration.constant {
                let value = self.constant_value(&declaration.ty, value.as_ref(), name.span);
                self.declare_constant(*name, value);
                continue;
            }
            let is_library = declaration.ty.is("var") || self.fixed_class(&declaration.ty).is_some();
            let named = value
                .as_ref()
                .filter(|it| is_library && matches!(*it.kind, Syntax::Name(..) | Syntax::Member(..)));
            let operand = named.map(|it| (self.operand(it), it.span));
            if let Some((Operand::Instance(id, _), _)) = operand {
                self.bind(*name, Binding::Instance(id));
                continue;
            }
            let ty = self.declared_type(&declaration.ty);
            let value = match (operand, value, &ty) {
                (Some((operand, at)), ..) => {
                    let value = self.value(operand, at);
                    self.in_kernel_dimensions(value.at(at))
                }
                (_, Some(value), _) if declaration.by_reference => self.expression(value, None),
                (_, Some(value), Some(ty)) => self.expression_as(value, ty),
                (_, Some(value), None) => self.expression(value, None),
                (_, None, Some(ty)) => Expr::zero(ty.clone(), name.span),
                (_, None, None) => self.error(name.span, "a `var` needs a value, which gives its type"),
            };
            if declaration.by_reference {
                self.alias_variable(*name, value, block);
            } else {
                let inferred = ty.is_none();
                self.let_variable(
                    *name,
                    Expr { ty: ty.unwrap_or(value.ty.clone()), ..value },
                    inferred,
                    span,
                    block,
                );
            }
        }
    }

    pub(super) fn expression_statement(&mut self, expr: &'a ast::Expr<'a>, block: &mut Block) {
        let value = match &*expr.kind {
            Syntax::Assign(..) | Syntax::Step { .. } => return drop(self.assignment(expr, false, block)),
            Syntax::Throw(thrown) => {
                block.push(self.throw(thrown.as_ref(), expr.span));
                let result = Some(self.body.function.result.clone()).filter(|it| *it != Type::Void);
                let jump = match self.body.parallel {
                    Some(_) => return,
                    None => StmtKind::Return(result.map(|ty| Expr::zero(ty, expr.span))),
                };
                return block.push(statement(jump, expr.span));
            }
            Syntax::Call(callee, arguments) if self.is_parallel_for(callee) => {
                return self.parallel_for(callee, arguments, expr.span, block);
            }
            _ => {
                self.body.discarded = expr.span;
                self.expression(expr, None)
            }
        };
        if !matches!(*expr.kind, Syntax::Call(..) | Syntax::New(_)) && !value.is_unknown() {
            let help = if matches!(*expr.kind, Syntax::Binary(BinaryOp::Equal, ..)) {
                "to assign, write `=`"
            } else {
                "assign it, or pass it to a method"
            };
            self.error_with(
                expr.span,
                format!("{} does nothing as a statement", self.quote(expr.span)),
                help,
            );
        } else if matches!(value.kind, ExprKind::Intrinsic(Intrinsic::Math(_), _)) {
            self.warn(expr.span, "this result is not used, and the call changes nothing", "assign it");
        }
        match value.kind {
            ExprKind::Block(before, last) => {
                block.extend(before);
                block.extend(
                    (!matches!(last.kind, ExprKind::Zero | ExprKind::Local(_)))
                        .then(|| last.at(expr.span).evaluate()),
                );
            }
            _ => block.push(value.evaluate()),
        }
    }

    /// A `throw` is an assertion that fails.
    pub(super) fn throw(&mut self, thrown: Option<&'a ast::Expr<'a>>, span: Span) -> Stmt {
        let message = match super::instances::creation(thrown) {
            Some(new) => match new.arguments.last() {
                Some(text) => self.expression_as(&text.value, &Type::String),
                None => {
                    Expr::text(new.ty.as_ref().and_then(|it| it.last_name()).map_or("", |it| it.text), span)
                }
            },
            None => self.error_with(
                span,
                "exceptions are not supported",
                "`throw new Exception(\"why\")` stops the run, and nothing can catch it",
            ),
        };
        failure(message, span)
    }

    pub(super) fn return_statement(
        &mut self,
        value: Option<&'a ast::Expr<'a>>,
        span: Span,
        block: &mut Block,
    ) {
        let result = if self.body.in_constructor { Type::Void } else { self.body.function.result.clone() };
        let value =
            match (value, &result) {
                (Some(value), Type::Void) => {
                    self.expression(value, Some(&Type::Unknown));
                    Some(self.error_with(
                        value.span,
                        "this method is `void`, so it returns no value",
                        "give the method a result type",
                    ))
                }
                (Some(value), _) => Some(self.expression_as(value, &result)),
                (None, Type::Void | Type::Unknown) => {
                    self.body.this(span).filter(|_| self.body.in_constructor && self.body.parallel.is_none())
                }
                (None, _) => Some(self.error(
                    span,
                    format!("this `return` needs a value of type `{}`", self.type_name(&result)),
                )),
            };
        block.push(statement(StmtKind::Return(value), span));
    }

    fn for_statement(&mut self, written: &'a ast::For<'a>, span: Span, block: &mut Block) {
        let mut inner = Vec::new();
        self.scoped(span, |checker| {
            if let Some(directive) = written.directive.as_ref().filter(|_| checker.body.parallel.is_none()) {
                return checker.parallel_loop(written, directive, span, &mut inner);
            }
            written.start.iter().for_each(|it| checker.statement(it, &mut inner));
            checker.with_hoisted(&mut inner, |checker, inner| {
                let (condition, mut step) =
                    (written.condition.as_ref().map(|it| checker.condition(it)), Vec::new());
                written.step.iter().for_each(|it| checker.expression_statement(it, &mut step));
                let body = checker.loop_body(&written.body);
                inner.push(statement(
                    StmtKind::Loop { condition, test_first: true, body, step },
                    written.head,
                ));
            });
        });
        if inner.len() == 1 {
            block.append(&mut inner)
        } else {
            block.push(statement(StmtKind::Block(inner), written.head))
        }
    }

    fn foreach(
        &mut self,
        ast::Foreach { variable, collection: items, body }: &'a ast::Foreach<'a>,
        span: Span,
        block: &mut Block,
    ) {
        let (head, items, mut outer) =
            (Span { end: items.span.end.max(span.start), ..span }, self.expression(items, None), Vec::new());
        let is_text = items.ty == Type::String;
        let items = self.body.hold("items", if is_text { units(items) } else { items }, &mut outer);
        let index = self.body.hold("index", Expr::int(0, head), &mut outer);
        let (count, item) = self.count_and_item(items, &index);
        let item = if is_text { item.convert(&self.char_type()) } else { item };
        let (mut each, first) = (Vec::new(), self.body.function.locals.len());
        self.deconstruct(variable, item, &mut each);
        each.iter_mut().for_each(|it| it.span = head);
        let declared = (first..self.body.function.locals.len())
            .map(|it| (LocalId(it as u32), "the variable of a `foreach`, a copy of the element"));
        self.body.read_only.extend(declared);
        each.extend(self.loop_body(body));
        let step = vec![statement(
            StmtKind::Assign { target: index.clone(), op: Some(BinaryOp::Add), value: Expr::int(1, head) },
            head,
        )];
        let condition = Some(index.binary(BinaryOp::Less, count).at(head));
        outer.push(statement(StmtKind::Loop { condition, test_first: true, body: each, step }, head));
        block.push(statement(StmtKind::Block(outer), head));
    }

    /// How many items a `foreach` goes through, and the one at `index`.
    fn count_and_item(&mut self, items: Expr, index: &Expr) -> (Expr, Expr) {
        let span = items.span;
        if let Some((_, rank)) = self.element(&items.ty) {
            let (mut rest, mut indices) = (index.clone(), Vec::new());
            let fastest_first: Vec<u8> =
                if items.ty == Type::Image { vec![0, 1] } else { (0..rank).rev().collect() };
            for dimension in &fastest_first[..usize::from(rank) - 1] {
                let length = items.clone().length(Some(*dimension));
                indices.push(rest.clone().binary(BinaryOp::Remainder, length.clone()));
                rest = rest.binary(BinaryOp::Divide, length);
            }
            indices.push(rest);
            if items.ty != Type::Image {
                indices.reverse();
            }
            return (items.clone().length(None), items.index(indices));
        }
        let name = |text| Name { text, span: Span { end: span.start, ..span } };
        let has = |checker: &Self, text| {
            checker.class_of_type(&items.ty).is_some_and(|it| !checker.class(it).named(text).is_empty())
        };
        if let (true, Some(getter)) =
            (has(self, "Count"), ["ElementAt", "this"].into_iter().find(|it| has(self, it)))
        {
            let count = self.member_of_value(items.clone(), name("Count"), &[], Use::Any);
            let (count, at) = (self.value(count, span), vec![super::calls::Arg::of(index.clone())]);
            let item = match self.member_of_value(items, name(getter), &[], Use::Any) {
                Operand::Property(methods, _) => self.call_accessor(methods, MethodKind::Getter, at, span),
                Operand::Methods(methods) => self.call_methods(methods, at, span),
                other => self.value(other, span),
            };
            return (self.convert(count, &Type::INT), item);
        }
        if !items.is_unknown() {
            self.error(
                span,
                format!(
                    "`foreach` needs an array, a string or a collection, and this is `{}`",
                    self.type_name(&items.ty)
                ),
            );
        }
        (Expr::int(0, span), Expr::unknown(span))
    }
}

pub fn failure(message: Expr, span: Span) -> Stmt {
    Expr::intrinsic(
        Intrinsic::Assert,
        vec![Expr::literal(Value::Bool(false), span), message],
        Type::Void,
        span,
    )
    .evaluate()
}

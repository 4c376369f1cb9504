//! The names that a declaration takes from the module, or from WGSL itself.

use std::collections::HashMap;

use crate::ast::{
    Attributes, Block, Call, Declaration, DeclarationKind, Expression, ExpressionKind, Field, Function, Name,
    Selector, Statement, StatementKind, Templated, Value,
};

/// Every use of a name that no local or parameter hides, in the order of the text. Built-in functions, types and
/// enumerants are among them, since a module may declare those names too.
pub fn free_names<'a>(declaration: &Declaration<'a>) -> Vec<Name<'a>> {
    let mut walk = Walk::default();
    walk.attributes(&declaration.attributes);
    match &declaration.kind {
        DeclarationKind::Value(value) => walk.value(value),
        DeclarationKind::Alias { ty, .. } => walk.templated(ty),
        DeclarationKind::Struct { members, .. } => walk.fields(members),
        DeclarationKind::Function(function) => walk.function(function),
        DeclarationKind::ConstAssert(condition) => walk.expression(condition),
    }
    walk.free
}

#[derive(Default)]
struct Walk<'a> {
    free: Vec<Name<'a>>,
    /// Those in scope, the innermost last.
    locals: Vec<&'a str>,
    /// How often each name is in `locals`.
    counts: HashMap<&'a str, usize>,
}

impl<'a> Walk<'a> {
    fn declare(&mut self, name: Name<'a>) {
        self.locals.push(name.text);
        *self.counts.entry(name.text).or_default() += 1;
    }

    fn scoped(&mut self, walk: impl FnOnce(&mut Self)) {
        let outer = self.locals.len();
        walk(self);
        for name in self.locals.drain(outer..) {
            self.counts.entry(name).and_modify(|count| *count -= 1);
        }
    }

    fn attributes(&mut self, attributes: &Attributes<'a>) {
        for attribute in &attributes.list {
            let takes_words = matches!(attribute.name.text, "builtin" | "interpolate" | "early_depth_test");
            if !takes_words && let Some(arguments) = &attribute.arguments {
                self.expressions(arguments);
            }
        }
    }

    fn fields(&mut self, fields: &[Field<'a>]) {
        for field in fields {
            self.attributes(&field.attributes);
            self.templated(&field.ty);
        }
    }

    fn value(&mut self, value: &Value<'a>) {
        self.expressions(&value.template);
        if let Some(ty) = &value.ty {
            self.templated(ty);
        }
        self.expressions(value.initializer.as_slice());
    }

    /// Parameters are in scope in the body alone.
    fn function(&mut self, function: &Function<'a>) {
        self.fields(&function.parameters);
        self.attributes(&function.result_attributes);
        if let Some(result) = &function.result {
            self.templated(result);
        }
        for parameter in &function.parameters {
            self.declare(parameter.name);
        }
        self.block(&function.body);
    }

    fn block(&mut self, block: &Block<'a>) {
        self.scoped(|walk| walk.statements(block));
    }

    /// Leaves the block's names in scope.
    fn statements(&mut self, block: &Block<'a>) {
        self.attributes(&block.attributes);
        for statement in &block.statements {
            self.statement(statement);
        }
    }

    fn statement(&mut self, statement: &Statement<'a>) {
        self.attributes(&statement.attributes);
        match &statement.kind {
            StatementKind::Block(block) => self.block(block),
            StatementKind::Declare(value) => {
                self.value(value);
                self.declare(value.name);
            }
            StatementKind::Assign { target, value, .. } => {
                self.expression(target);
                self.expression(value);
            }
            StatementKind::Increment { target: operand, .. }
            | StatementKind::Ignore(operand)
            | StatementKind::Return(Some(operand))
            | StatementKind::ConstAssert(operand) => self.expression(operand),
            StatementKind::Call(call) => self.call(call),
            StatementKind::If { clauses, otherwise } => {
                for (test, body) in clauses {
                    self.expression(&test.expression);
                    self.block(body);
                }
                if let Some(body) = otherwise {
                    self.block(body);
                }
            }
            StatementKind::Switch { selector, body_attributes, cases } => {
                self.expression(&selector.expression);
                self.attributes(body_attributes);
                for case in cases {
                    for selector in &case.selectors {
                        if let Selector::Value(value) = selector {
                            self.expression(value);
                        }
                    }
                    self.block(&case.body);
                }
            }
            StatementKind::Loop { body, continuing } => self.scoped(|walk| {
                walk.statements(body);
                let Some(continuing) = continuing else { return };
                walk.statements(&continuing.body);
                if let Some(test) = &continuing.break_if {
                    walk.expression(&test.expression);
                }
            }),
            StatementKind::For { start, test, update, body } => self.scoped(|walk| {
                if let Some(start) = start {
                    walk.statement(start);
                }
                if let Some(test) = test {
                    walk.expression(&test.expression);
                }
                if let Some(update) = update {
                    walk.statement(update);
                }
                walk.block(body);
            }),
            StatementKind::While { test, body } => {
                self.expression(&test.expression);
                self.block(body);
            }
            StatementKind::Break
            | StatementKind::Continue
            | StatementKind::Return(None)
            | StatementKind::Discard => {}
        }
    }

    fn expressions(&mut self, expressions: &[Expression<'a>]) {
        for expression in expressions {
            self.expression(expression);
        }
    }

    fn expression(&mut self, expression: &Expression<'a>) {
        match &expression.kind {
            ExpressionKind::Literal(_) => {}
            ExpressionKind::Name(name) => self.templated(name),
            ExpressionKind::Call(call) => self.call(call),
            ExpressionKind::Parenthesized(operand)
            | ExpressionKind::Unary(_, operand)
            | ExpressionKind::AddressOf(operand)
            | ExpressionKind::Dereference(operand)
            | ExpressionKind::Member { base: operand, .. } => self.expression(operand),
            ExpressionKind::Binary(_, left, right) | ExpressionKind::Index { base: left, index: right } => {
                self.expression(left);
                self.expression(right);
            }
        }
    }

    fn call(&mut self, call: &Call<'a>) {
        self.templated(&call.callee);
        self.expressions(&call.arguments);
    }

    fn templated(&mut self, templated: &Templated<'a>) {
        if self.counts.get(templated.name.text).is_none_or(|count| *count == 0) {
            self.free.push(templated.name);
        }
        self.expressions(&templated.template);
    }
}

//! Declarations, assignments and the other statements that hold no block.

use warpscope_wgsl_typed::ir::{
    Assignment, Block, Callee, Expression, ExpressionKind, Family, Function, LocalId, Statement,
    StatementKind, Type,
};

use super::expressions::Value;
use super::places::{Place, is_place, seen_type};
use super::writer::Writer;

/// What a local's name stands for.
#[derive(Clone, Debug)]
pub enum Meaning {
    Value(Value),
    Place(Place),
}

impl Writer<'_> {
    /// With no braces: every name is declared once, so no scope has to end.
    pub fn block(&mut self, function: &Function, block: &Block) {
        for statement in &block.statements {
            self.statement(function, statement);
        }
    }

    pub fn statement(&mut self, function: &Function, statement: &Statement) {
        self.origin = statement.range;
        match &statement.kind {
            StatementKind::Block(block) => self.block(function, block),
            StatementKind::Declare { local, value } => self.local(function, *local, value.as_ref()),
            StatementKind::Assign(assignment) => self.assignment(assignment),
            StatementKind::Evaluate(expression) => self.evaluate(expression),
            StatementKind::Call(call) => {
                self.begin(&call.arguments);
                self.call_statement(call);
            }
            StatementKind::If { clauses, otherwise } => self.if_chain(function, clauses, otherwise.as_ref()),
            StatementKind::Switch { selector, cases } => self.switch(function, selector, cases),
            StatementKind::Loop(repeated) => self.repeat(function, repeated),
            StatementKind::Break => self.line("break;"),
            StatementKind::Continue => self.line("continue;"),
            StatementKind::Return(None) => self.line("return;"),
            StatementKind::Return(Some(result)) => {
                let result = self.whole_value(result);
                self.line(format!("return {result};"));
            }
            StatementKind::Discard => self.line("discard;"),
        }
    }

    /// Starts a statement that evaluates these.
    fn begin<'e>(&mut self, expressions: impl IntoIterator<Item = &'e Expression>) {
        self.body.pins_loads = expressions.into_iter().any(may_change_memory);
    }

    /// Of the only expression of a statement.
    pub fn whole_value(&mut self, expression: &Expression) -> Value {
        self.begin([expression]);
        self.value(expression)
    }

    pub fn local(&mut self, function: &Function, id: LocalId, initializer: Option<&Expression>) {
        let local = &function.locals[id.0];
        self.begin(initializer);
        let meaning = match initializer {
            Some(pointer) if is_place(&local.ty) => Meaning::Place(self.pinned_place(pointer)),
            Some(initializer) if !local.is_variable => {
                let value = self.value(initializer);
                Meaning::Value(self.named(&local.name.text, &value))
            }
            _ => {
                // Older versions of naga do not set a variable in a loop to zero again.
                let value = match initializer {
                    Some(initializer) => self.value(initializer),
                    None => self.zero(&local.ty),
                };
                let name = self.fresh_name(&local.name.text);
                self.line(format!("var {name} = {value};"));
                Meaning::Place(Place::local(name, self.type_name(&local.ty)))
            }
        };
        self.body.locals[id.0] = Some(meaning);
    }

    fn evaluate(&mut self, expression: &Expression) {
        self.begin([expression]);
        match &expression.kind {
            ExpressionKind::Call(call) if family(call.callee) == Some(Family::Atomic) => {
                self.call_statement(call)
            }
            // Their effects have become statements, and what is left has none.
            _ if is_place(&expression.ty) => drop(self.place(expression)),
            _ => drop(self.value(expression)),
        }
    }

    fn assignment(&mut self, assignment: &Assignment) {
        let Assignment { target, components, operator, value } = assignment;
        self.begin([target, value]);
        let ty = seen_type(&target.ty);
        let is_spelt_once = operator.is_none() && components.is_none();
        let place = if is_spelt_once { self.place(target) } else { self.pinned_place(target) };

        let value = match operator {
            Some(operator) => {
                let mut old = self.load(&place, ty);
                let mut old_type = ty.clone();
                if let (Some(components), Some(scalar)) = (components, ty.scalar()) {
                    old = self.swizzled(old, ty, components);
                    old_type = Type::vector(scalar, components.len() as u32);
                }
                self.binary(*operator, (old, &old_type), value, &old_type)
            }
            None => self.value(value),
        };
        match components {
            Some(components) => self.store_components(&place, ty, components, value),
            None => self.store(&place, ty, &value),
        }
    }

    fn store_components(&mut self, place: &Place, vector: &Type, components: &[u8], value: Value) {
        let value = self.named("parts", &value);
        let scalar = vector.part(0).unwrap_or_else(|| vector.clone());
        for (position, &component) in (0..).zip(components) {
            let part = match components.len() {
                1 => value.clone(),
                _ => Value::unchanging(format!("{value}{}", self.part_suffix(vector, position))),
            };
            let target = self.member(place.clone(), vector, component.into());
            self.store(&target, &scalar, &part);
        }
    }
}

fn family(callee: Callee) -> Option<Family> {
    if let Callee::Builtin(builtin) = callee { Some(builtin.family()) } else { None }
}

fn may_change_memory(expression: &Expression) -> bool {
    let mut pending = vec![expression];
    while let Some(expression) = pending.pop() {
        match &expression.kind {
            ExpressionKind::Constant(_) | ExpressionKind::Local(_) | ExpressionKind::Variable(_) => {}
            ExpressionKind::Load(inner)
            | ExpressionKind::AddressOf(inner)
            | ExpressionKind::Dereference(inner)
            | ExpressionKind::Member { base: inner, .. }
            | ExpressionKind::Swizzle { base: inner, .. }
            | ExpressionKind::Unary(_, inner)
            | ExpressionKind::Splat(inner)
            | ExpressionKind::Convert(inner) => pending.push(inner),
            ExpressionKind::Index { base: left, index: right } | ExpressionKind::Binary(_, left, right) => {
                pending.extend([&**left, &**right]);
            }
            ExpressionKind::Compose(parts) => pending.extend(parts),
            ExpressionKind::Call(call) => match family(call.callee) {
                // Other threads write while this one waits at a barrier.
                None | Some(Family::Atomic | Family::Barrier) => return true,
                Some(_) => pending.extend(&call.arguments),
            },
        }
    }
    false
}

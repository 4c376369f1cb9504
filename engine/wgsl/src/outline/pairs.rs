//! Finds which texture an entry point samples with which sampler, through `let`s and parameters.

use std::collections::{BTreeMap, BTreeSet};

use warpscope_wgsl_typed::ir::{
    Call, Callee, Expression, ExpressionKind, Function, FunctionId, LocalId, Module, Reach, Statement,
    StatementKind, Type, VariableId,
};

use crate::places::each_statement;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pair<T> {
    pub texture: T,
    pub sampler: T,
}

/// A texture or a sampler, as one function knows it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Handle {
    Variable(VariableId),
    Parameter(usize),
}

type Summaries = BTreeMap<FunctionId, BTreeSet<Pair<Handle>>>;

pub fn sampling_pairs(module: &Module, entry: FunctionId, reach: &Reach) -> Vec<Pair<VariableId>> {
    let is_sampler = |id: &VariableId| matches!(module.variable(*id).ty, Type::Sampler { .. });
    if !reach.variables.iter().any(is_sampler) {
        return Vec::new();
    }

    // Each function comes after those that it calls.
    let mut summaries = Summaries::new();
    for &id in &reach.functions {
        let pairs = Finder::pairs_of(module.function(id), &summaries);
        summaries.insert(id, pairs);
    }
    let of_variables = |pair: &Pair<Handle>| match (pair.texture, pair.sampler) {
        (Handle::Variable(texture), Handle::Variable(sampler)) => Some(Pair { texture, sampler }),
        _ => None,
    };
    summaries[&entry].iter().filter_map(of_variables).collect()
}

struct Finder<'a> {
    callees: &'a Summaries,
    locals: BTreeMap<LocalId, Handle>,
    pairs: BTreeSet<Pair<Handle>>,
}

impl<'a> Finder<'a> {
    fn pairs_of(function: &Function, callees: &'a Summaries) -> BTreeSet<Pair<Handle>> {
        let parameters = function.parameters.iter().enumerate();
        let locals = parameters.map(|(index, parameter)| (parameter.local, Handle::Parameter(index)));
        let mut finder = Self { callees, locals: locals.collect(), pairs: BTreeSet::new() };
        if let Ok(body) = &function.body {
            each_statement(body, &mut |statement| finder.statement(statement));
        }
        finder.pairs
    }

    /// Without the statements inside it.
    fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Declare { local, value: Some(value) } => {
                self.expression(value);
                if let Some(handle) = self.handle(value) {
                    self.locals.insert(*local, handle);
                }
            }
            StatementKind::Assign(assignment) => {
                self.expression(&assignment.target);
                self.expression(&assignment.value);
            }
            StatementKind::Evaluate(value) | StatementKind::Return(Some(value)) => self.expression(value),
            StatementKind::Call(call) => self.call(call),
            StatementKind::If { clauses, .. } => {
                for (test, _) in clauses {
                    self.expression(&test.expression);
                }
            }
            StatementKind::Switch { selector, .. } => self.expression(&selector.expression),
            StatementKind::Loop(looped) => {
                for test in looped.test.iter().chain(&looped.break_if) {
                    self.expression(&test.expression);
                }
            }
            _ => {}
        }
    }

    fn expression(&mut self, expression: &Expression) {
        use ExpressionKind as Kind;
        match &expression.kind {
            Kind::Constant(_) | Kind::Local(_) | Kind::Variable(_) => {}
            Kind::Load(inner)
            | Kind::AddressOf(inner)
            | Kind::Dereference(inner)
            | Kind::Member { base: inner, .. }
            | Kind::Swizzle { base: inner, .. }
            | Kind::Unary(_, inner)
            | Kind::Splat(inner)
            | Kind::Convert(inner) => self.expression(inner),
            Kind::Index { base: left, index: right } | Kind::Binary(_, left, right) => {
                self.expression(left);
                self.expression(right);
            }
            Kind::Compose(parts) => parts.iter().for_each(|part| self.expression(part)),
            Kind::Call(call) => self.call(call),
        }
    }

    fn call(&mut self, call: &Call) {
        for argument in &call.arguments {
            self.expression(argument);
        }
        let pairs: Vec<Pair<Handle>> = match call.callee {
            Callee::Builtin(_) => self.pair_of_builtin(call).into_iter().collect(),
            Callee::Function(id) => {
                let pairs = self.callees.get(&id).into_iter().flatten();
                pairs.filter_map(|pair| self.pair_of_callee(*pair, call)).collect()
            }
        };
        self.pairs.extend(pairs);
    }

    /// In every built-in, the sampler follows the texture.
    fn pair_of_builtin(&self, call: &Call) -> Option<Pair<Handle>> {
        let neighbours = call.arguments.windows(2).find(|pair| matches!(pair[1].ty, Type::Sampler { .. }))?;
        Some(Pair { texture: self.handle(&neighbours[0])?, sampler: self.handle(&neighbours[1])? })
    }

    fn pair_of_callee(&self, pair: Pair<Handle>, call: &Call) -> Option<Pair<Handle>> {
        let as_given = |handle| match handle {
            Handle::Variable(_) => Some(handle),
            Handle::Parameter(index) => self.handle(call.arguments.get(index)?),
        };
        Some(Pair { texture: as_given(pair.texture)?, sampler: as_given(pair.sampler)? })
    }

    fn handle(&self, expression: &Expression) -> Option<Handle> {
        match (&expression.ty, &expression.kind) {
            (Type::Texture(_) | Type::Sampler { .. }, ExpressionKind::Variable(id)) => {
                Some(Handle::Variable(*id))
            }
            (Type::Texture(_) | Type::Sampler { .. }, ExpressionKind::Local(id)) => {
                self.locals.get(id).copied()
            }
            _ => None,
        }
    }
}

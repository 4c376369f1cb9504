//! Local functions. Each becomes a plain function that takes the variables it captures as its first arguments.
//!
//! A call needs those before the function's body is checked, so they are found from its text: any variable in scope
//! whose name is one of its words is captured. One too many does no harm.

use std::collections::HashSet;

use warpscope_base::invariant::OrBroken;
use warpscope_base::source::Span;

use super::Checker;
use super::body::{Binding, Body, Bound};
use super::classes::Owned;
use super::functions::FunctionKey;
use crate::ir::{Expr, FunctionId, LocalId, Type};
use crate::syntax::ast::Name;
use crate::syntax::lexer::is_word_character;

impl<'a> Checker<'a> {
    pub(super) fn is_local_function(&self, owned: Owned<'a>) -> bool {
        match self.body.find(owned.member.name.text) {
            Some(Bound { binding: Binding::Function(member), .. }) => std::ptr::eq(*member, owned.member),
            _ => false,
        }
    }

    /// The function, and the values of what it captures as they are at `span`.
    pub(super) fn local_function(
        &mut self,
        owned: Owned<'a>,
        type_arguments: Vec<Type>,
        span: Span,
    ) -> (FunctionId, Vec<Expr>) {
        let name = owned.member.name.text;
        // Its words mean what they do where it is declared, which may be further out than the call.
        let depth = self.body.find(name).map(|bound| bound.depth).or_broken("a local function is in scope");
        // A trial's variables may have other types than the real ones will.
        if self.body.is_trial {
            return (FunctionId::default(), Vec::new());
        }
        let id = self.local_function_id(owned, &type_arguments, depth);

        let mut values = Vec::new();
        for captured in self.captures[&id].clone() {
            values.push(match self.body.find_from(captured, depth) {
                Some(&Bound { binding: Binding::Local(local), .. }) => self.body.function.read(local, span),
                _ => self.error(span, format!("`{name}` uses `{captured}`, which is not declared yet")),
            });
        }
        (id, values)
    }

    fn local_function_id(&mut self, owned: Owned<'a>, type_arguments: &[Type], depth: usize) -> FunctionId {
        let instance = self.body.instance;
        let mut body = self.body_for(owned, instance, type_arguments);
        let key = FunctionKey { member: owned.key(), instance, type_arguments: body.argument_types() };
        if let Some(id) = self.function_ids.get(&key) {
            return *id;
        }

        let name = owned.member.name.text;
        let captured = self.capture_into(&mut body, name, depth);
        let id = self.queue_method(owned, body, format!("{}.{name}", self.body.function.path));
        self.function_ids.insert(key, id);
        self.captures.insert(id, captured);
        id
    }

    /// Puts into `inner`'s scope what the local function `function` names. Gives the variables among that, in the order of
    /// the parameters that they have become.
    fn capture_into(&self, inner: &mut Body<'a>, function: &'a str, depth: usize) -> Vec<&'a str> {
        let variables = self.variables_named(inner, vec![function], depth);
        for &(name, local) in &variables {
            let variable = &self.body.function[local];
            let parameter = inner.add_hidden_parameter(name, variable.ty.clone(), variable.span);
            inner.facts.shared_parameters.push(parameter);
        }
        variables.into_iter().map(|(name, _)| name).collect()
    }

    /// `this`, and the variables that these words name, themselves or through local functions. Whatever else they name
    /// is put into `inner`'s scope.
    pub(super) fn variables_named(
        &self,
        inner: &mut Body<'a>,
        mut words: Vec<&'a str>,
        depth: usize,
    ) -> Vec<(&'a str, LocalId)> {
        let mut variables = Vec::new();
        let mut seen = HashSet::new();
        words.insert(0, "this");
        while let Some(name) = words.pop() {
            let Some(bound) = self.body.find_from(name, depth).filter(|_| seen.insert(name)) else {
                continue;
            };
            match &bound.binding {
                Binding::Local(local) => variables.push((name, *local)),
                // As in C#, a `ref` variable cannot be captured.
                Binding::Alias(place) if place.root().is_some() => {}
                Binding::Alias(_) | Binding::Instance(_) => {
                    inner.bind(name, bound.binding.clone(), bound.span)
                }
                Binding::Function(member) => {
                    let parameters: Vec<_> =
                        member.parameters().iter().map(|parameter| parameter.name).collect();
                    words.extend(self.free_words(member.span, &parameters));
                    inner.bind(name, bound.binding.clone(), bound.span);
                }
            }
        }
        variables
    }

    /// The words in a local function or a lambda, less its parameters.
    pub(super) fn free_words(&self, code: Span, parameters: &[Name]) -> Vec<&'a str> {
        let is_parameter = |word: &str| parameters.iter().any(|parameter| parameter.text == word);
        let words = self.sources.text(code).split(|character| !is_word_character(character));
        words.filter(|word| !word.is_empty() && !is_parameter(word)).collect()
    }
}

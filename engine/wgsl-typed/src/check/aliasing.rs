//! What a function reads and writes, and the rule that it never reaches written memory by two names.

use std::collections::{BTreeMap, BTreeSet};

use warpscope_wgsl_syntax::Diagnostic;

use super::Checker;
use crate::ir::{Callee, Expression, ExpressionKind, FunctionId, LocalId, Type, VariableId};

/// The variable or parameter through which memory, or a texture, is reached.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Root {
    Variable(VariableId),
    Local(LocalId),
}

/// With those of the functions that it calls.
#[derive(Default)]
pub struct Effects {
    reads: BTreeSet<Root>,
    writes: BTreeSet<Root>,
}

impl Effects {
    pub fn written_variables(&self) -> Vec<VariableId> {
        variables(&self.writes).collect()
    }

    pub fn assume_written(&mut self, variables: &[VariableId]) {
        self.writes.extend(variables.iter().copied().map(Root::Variable));
    }

    fn touches(&self, root: Root) -> bool {
        self.reads.contains(&root) || self.writes.contains(&root)
    }
}

fn variables(roots: &BTreeSet<Root>) -> impl Iterator<Item = VariableId> {
    roots.iter().map_while(|root| if let Root::Variable(id) = root { Some(*id) } else { None })
}

impl Checker<'_> {
    /// Of a reference, a pointer or a texture.
    pub(super) fn root(&self, mut expression: &Expression) -> Option<Root> {
        loop {
            expression = match &expression.kind {
                ExpressionKind::Variable(id) => return Some(Root::Variable(*id)),
                ExpressionKind::Local(id) => {
                    return Some(self.body.let_roots.get(id).copied().unwrap_or(Root::Local(*id)));
                }
                ExpressionKind::AddressOf(base)
                | ExpressionKind::Dereference(base)
                | ExpressionKind::Index { base, .. }
                | ExpressionKind::Member { base, .. } => base,
                // A view of a buffer.
                ExpressionKind::Call(call) if matches!(call.callee, Callee::Builtin(_)) => {
                    call.arguments.first()?
                }
                _ => return None,
            };
        }
    }

    pub(super) fn note_read(&mut self, reference: &Expression) {
        let root = self.root(reference);
        self.body.summary.effects.reads.extend(root);
    }

    pub(super) fn note_write(&mut self, reference: &Expression) {
        let root = self.root(reference);
        self.body.summary.effects.writes.extend(root);
    }

    /// Adds what a call does to the effects of the function in hand.
    pub(super) fn note_effects_of_call(&mut self, callee: FunctionId, arguments: &[Expression]) {
        for (index, argument) in arguments.iter().enumerate() {
            let parameter = Root::Local(LocalId(index));
            if matches!(argument.ty, Type::Pointer(_) | Type::Texture(_)) {
                if self.summaries[callee.0].effects.reads.contains(&parameter) {
                    self.note_read(argument);
                }
                if self.summaries[callee.0].effects.writes.contains(&parameter) {
                    self.note_write(argument);
                }
            }
        }
        if self.body.callees.insert(callee) {
            let theirs = &self.summaries[callee.0].effects;
            let ours = &mut self.body.summary.effects;
            ours.reads.extend(variables(&theirs.reads).map(Root::Variable));
            ours.writes.extend(variables(&theirs.writes).map(Root::Variable));
        }
    }

    pub(super) fn aliased_argument(
        &self,
        callee: FunctionId,
        arguments: &[Expression],
    ) -> Option<Diagnostic> {
        let effects = &self.summaries[callee.0].effects;
        let name = &self.module.function(callee).name.text;
        // For each root so far, an argument that has it and whether that one is written.
        let mut earlier: BTreeMap<Root, (&Expression, bool)> = BTreeMap::new();
        for (index, argument) in arguments.iter().enumerate() {
            let parameter = Root::Local(LocalId(index));
            if !matches!(argument.ty, Type::Pointer(_)) || !effects.touches(parameter) {
                continue;
            }
            let root = self.root(argument)?;
            let is_written = effects.writes.contains(&parameter);

            if let Some((first, first_is_written)) = earlier.insert(root, (argument, is_written))
                && (is_written || first_is_written)
            {
                let message = format!(
                    "two pointers given to `{name}` lead into one variable, and it writes through one"
                );
                return Some(
                    Diagnostic::refused(argument.range, message)
                        .with_other(first.range)
                        .with_help("pass one pointer to the whole variable, or pass a copy"),
                );
            }
            if let Root::Variable(id) = root
                && (effects.writes.contains(&root) || (is_written && effects.reads.contains(&root)))
            {
                let variable = &self.module.variable(id).name.text;
                let message = format!(
                    "`{name}` reaches `{variable}` both by name and through this pointer, and writes it"
                );
                return Some(
                    Diagnostic::refused(argument.range, message).with_help("let it use only one of the two"),
                );
            }
        }
        None
    }
}

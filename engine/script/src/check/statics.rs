//! Static fields and static constructors. Those of a class are made when the first of them is named.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::Checker;
use super::classes::{ClassId, Owned};
use super::functions::Job;
use super::instances::Slot;
use crate::ir::{self, Block, Expr, ExprKind, FunctionId, GlobalId, Node};
use crate::syntax::ast::MemberKind;

/// The function that gives one class's static fields their values.
pub struct Initialiser {
    function: FunctionId,
    globals: Vec<GlobalId>,
}

impl<'a> Checker<'a> {
    /// Makes the globals of a class's static fields, and queues their initialiser; unless that is done.
    pub(super) fn add_statics(&mut self, class: ClassId) {
        if !self.classes_with_statics.insert(class) {
            return;
        }
        let members = self.static_members(class);
        if members.is_empty() {
            return;
        }

        let prefix = self.static_prefix(class);
        let mut globals = Vec::new();
        for owned in members {
            if let Some(Slot::Global(id)) = self.add_field(owned, None, &prefix) {
                globals.push(id);
            }
        }
        let function = self.add_function(format!("{prefix}InitialiseStatics"), self.class(class).name.span);
        self.static_initialisers.push(Initialiser { function, globals });
        self.queue.push_back(Job::Statics { id: function, class });
    }

    /// A class's static fields and static constructor.
    fn static_members(&self, class: ClassId) -> Vec<Owned<'a>> {
        let mut members = self.own_members(class);
        members.retain(|owned| match owned.member.kind {
            MemberKind::Field(..) => self.is_static(*owned) && !owned.member.modifiers.constant,
            _ => owned.member.is_constructor() && owned.member.modifiers.is_static,
        });
        members
    }

    /// What the paths of a class's static members start with.
    pub(super) fn static_prefix(&self, class: ClassId) -> String {
        let class = self.class(class);
        if class.is_script || class.outer.is_none() { String::new() } else { format!("{}.", class.name.text) }
    }

    /// The body of the present class's [`Initialiser`]: the fields' values, and then the static constructor.
    pub(super) fn statics_body(&mut self) -> Block {
        self.body.in_constructor = true;
        let members = self.static_members(self.body.class);
        let mut block = Vec::new();
        for owned in &members {
            self.describe_field(*owned, None);
            self.initialise_field(*owned, None, &mut block);
        }
        for Owned { member, .. } in members {
            if let Some(constructor) = member.method() {
                block.extend(self.written_body(constructor, member.name));
            }
        }
        block
    }

    /// Each comes after those whose fields it uses: a depth-first search, with its own stack. A cycle is cut anywhere.
    pub(super) fn ordered_static_initialisers(&self) -> Vec<FunctionId> {
        enum Visit {
            Enter(usize),
            Leave(usize),
        }
        let initialisers = &self.static_initialisers;
        let mut owners = HashMap::new();
        for (index, initialiser) in initialisers.iter().enumerate() {
            owners.extend(initialiser.globals.iter().map(|global| (*global, index)));
        }

        let mut order = Vec::new();
        let mut entered = HashSet::new();
        let mut stack: Vec<Visit> = (0..initialisers.len()).rev().map(Visit::Enter).collect();
        while let Some(visit) = stack.pop() {
            match visit {
                Visit::Enter(index) if entered.insert(index) => {
                    stack.push(Visit::Leave(index));
                    let used = globals_used_from(&self.program, initialisers[index].function);
                    let needed: BTreeSet<_> =
                        used.iter().filter_map(|global| owners.get(global).copied()).collect();
                    stack.extend(needed.into_iter().map(Visit::Enter));
                }
                Visit::Enter(_) => {}
                Visit::Leave(index) => order.push(initialisers[index].function),
            }
        }
        order
    }
}

/// The globals that a function names, itself or through its calls.
fn globals_used_from(program: &ir::Program, root: FunctionId) -> HashSet<GlobalId> {
    let mut globals = HashSet::new();
    let mut seen = HashSet::new();
    let mut pending = vec![root];
    while let Some(id) = pending.pop() {
        ir::walk(&program[id].body, &mut |node| match node {
            Node::Expr(Expr { kind: ExprKind::Global(global), .. }) => {
                globals.insert(*global);
            }
            Node::Expr(Expr { kind: ExprKind::Call(callee, _), .. }) if seen.insert(*callee) => {
                pending.push(*callee)
            }
            _ => {}
        });
    }
    globals
}

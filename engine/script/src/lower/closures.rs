//! Lets lambdas and iterators share a variable with the code around them.
//!
//! The checker has given each a copy. That serves for a variable which never changes. Any other moves into a box, and
//! all that use it hold the box.

use std::collections::{BTreeMap, BTreeSet};

use super::{Facts, Notes, each_expression, passing, rewrite, rewrite_statements, statement};
use crate::ir::*;

/// A lambda's class and its method.
pub struct Closure {
    pub class: StructId,
    pub function: FunctionId,
    /// The variables of the method that start from the fields, in their order.
    pub captured: Vec<LocalId>,
}

/// One of the things that stand for a variable.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Holder {
    Variable(FunctionId, LocalId),
    Field(StructId, usize),
}

type Links = BTreeMap<Holder, Vec<Holder>>;

pub fn share_variables(program: &mut Program, facts: &mut [Facts], notes: &Notes) {
    let in_closures = notes
        .closures
        .iter()
        .flat_map(|closure| (0..closure.captured.len()).map(|index| Holder::Field(closure.class, index)));
    let in_iterators = notes.iterators.iter().flat_map(|iterator| {
        let shared = &facts[iterator.method.0 as usize].shared_parameters;
        shared.iter().map(|parameter| Holder::Variable(iterator.method, *parameter))
    });
    let escaping: Vec<Holder> = in_closures.chain(in_iterators).collect();
    if escaping.is_empty() {
        return;
    }
    let mut links = links(program, facts, notes);
    let changed = changed_variables(program, facts);
    let mut boxes = BTreeMap::new();
    for start in escaping {
        let group = take_group(&mut links, start);
        let is_changed = group.iter().any(|holder| changed.contains(holder));
        // The `this` of a struct belongs to its caller, so a lambda keeps its copy.
        let is_borrowed = |holder: &Holder| matches!(*holder, Holder::Variable(id, local) if program[id][local].name == "this");
        let variable = group.iter().find_map(|holder| {
            if let Holder::Variable(id, local) = *holder { Some(program[id][local].clone()) } else { None }
        });
        if let Some(Local { name, ty, span, .. }) =
            if is_changed && !group.iter().any(is_borrowed) { variable } else { None }
        {
            let class = program.add_box(&name, ty, span);
            boxes.extend(group.into_iter().map(|holder| (holder, class)));
        }
    }
    let mut functions = BTreeSet::new();
    for (holder, class) in &boxes {
        match *holder {
            Holder::Field(closure, index) => program[closure].fields[index].ty = Type::object(*class),
            Holder::Variable(id, _) => _ = functions.insert(id),
        }
    }
    for id in functions {
        Boxing { id, boxes: &boxes, notes }.apply(&mut program[id], facts);
    }
}

/// Which holders hand a variable to which, both ways round.
fn links(program: &Program, facts: &[Facts], notes: &Notes) -> Links {
    let mut links = Links::new();
    let mut link = |one: Holder, other: Holder| {
        links.entry(one).or_default().push(other);
        links.entry(other).or_default().push(one);
    };
    for Closure { class, function, captured } in &notes.closures {
        for (index, local) in captured.iter().enumerate() {
            link(Holder::Field(*class, index), Holder::Variable(*function, *local));
        }
    }
    let classes: BTreeSet<StructId> = notes.closures.iter().map(|closure| closure.class).collect();
    for id in program.function_ids() {
        each_expression(&program[id].body, |expr| {
            let (ExprKind::Construct(parts) | ExprKind::Call(_, parts)) = &expr.kind else { return };
            for (index, part) in parts.iter().enumerate() {
                if let ExprKind::Local(local) = part.kind
                    && let Some(receiver) = receiver(expr, index, facts)
                    && !matches!(receiver, Holder::Field(class, _) if !classes.contains(&class))
                {
                    link(Holder::Variable(id, local), receiver);
                }
            }
        });
    }
    links
}

/// What may take a part of a construction, or an argument of a call, as a variable rather than as a value.
fn receiver(whole: &Expr, index: usize, facts: &[Facts]) -> Option<Holder> {
    let parameter = LocalId(index as u32);
    match (&whole.kind, &whole.ty) {
        (ExprKind::Construct(_), Type::Struct(class)) => Some(Holder::Field(*class, index)),
        (ExprKind::Call(callee, _), _) if facts[callee.0 as usize].shared_parameters.contains(&parameter) => {
            Some(Holder::Variable(*callee, parameter))
        }
        _ => None,
    }
}

/// All that stand for the same variable as `start`. Empty if they have been taken before.
fn take_group(links: &mut Links, start: Holder) -> Vec<Holder> {
    let mut group = Vec::new();
    let mut pending = vec![start];
    while let Some(holder) = pending.pop() {
        if let Some(linked) = links.remove(&holder) {
            group.push(holder);
            pending.extend(linked);
        }
    }
    group
}

fn changed_variables(program: &Program, facts: &[Facts]) -> BTreeSet<Holder> {
    let changed_parameters = passing::changed_parameters(program);
    let mut changed = BTreeSet::new();
    for id in program.function_ids() {
        passing::each_changed_place(
            &program[id].body,
            &|callee, position| {
                let parameter = LocalId(position as u32);
                let is_reference = program[callee].parameters.get(position) == Some(&Passing::Reference);
                is_reference
                    && changed_parameters.contains(&(callee, parameter))
                    && !facts[callee.0 as usize].shared_parameters.contains(&parameter)
            },
            &mut |place| {
                changed.extend(place.root().and_then(|root| Some(Holder::Variable(id, root.local()?))))
            },
        );
    }
    changed
}

/// Puts the shared variables of one function in their boxes.
struct Boxing<'b> {
    id: FunctionId,
    boxes: &'b BTreeMap<Holder, StructId>,
    notes: &'b Notes,
}

impl Boxing<'_> {
    fn apply(&self, function: &mut Function, facts: &mut [Facts]) {
        let (holders, prologue) = self.declare_boxes(function, &mut facts[self.id.0 as usize]);
        let closure = self.notes.closures.iter().find(|closure| closure.function == self.id);
        rewrite(&mut function.body, &mut |expr| {
            if let ExprKind::Local(local) = expr.kind
                && let Some(&(holder, class)) = holders.get(&local)
            {
                *expr = Expr::new(ExprKind::Local(holder), Type::object(class), expr.span)
                    .item(0)
                    .field(0, expr.ty.clone());
            } else {
                self.hand_on_boxes(expr, facts);
            }
        });
        rewrite_statements(&mut function.body, &mut |stmt| {
            let StmtKind::Let(local, value) = &mut stmt.kind else { return };
            let Some(&(_, class)) = holders.get(local) else { return };
            let is_from_object = closure.is_some_and(|closure| closure.captured.contains(local));
            *value = if is_from_object {
                value.take().typed(Type::object(class))
            } else {
                Expr::object(class, vec![value.take()], stmt.span)
            };
        });
        function.body.splice(0..0, prologue);
    }

    /// For each shared variable, the one that holds its box and the class of that. An ordinary parameter gets a new
    /// variable, which the statements declare.
    fn declare_boxes(
        &self,
        function: &mut Function,
        facts: &mut Facts,
    ) -> (BTreeMap<LocalId, (LocalId, StructId)>, Block) {
        let mut holders = BTreeMap::new();
        let mut prologue = Vec::new();
        for local in (0..function.next_local().0).map(LocalId) {
            let Some(&class) = self.boxes.get(&Holder::Variable(self.id, local)) else { continue };
            let mut holder = local;
            if facts.shared_parameters.contains(&local) {
                function.parameters[local.0 as usize] = Passing::Value;
                facts.optional_references.retain(|parameter| *parameter != local);
            } else if (local.0 as usize) < function.parameters.len() {
                holder = function.next_local();
                function.locals.push(function[local].clone());
                function[local].generated = true;
                let boxed = Expr::object(class, vec![function.read(local, function.span)], function.span);
                prologue.push(statement(StmtKind::Let(holder, boxed), Stmt::HIDDEN));
            }
            function[holder].ty = Type::object(class);
            holders.insert(local, (holder, class));
        }
        (holders, prologue)
    }

    /// A lambda's object, or a local function, gets the box and not what is in it.
    fn hand_on_boxes(&self, whole: &mut Expr, facts: &[Facts]) {
        let (ExprKind::Construct(parts) | ExprKind::Call(_, parts)) = &whole.kind else { return };
        let takes_box = |index: &usize| {
            receiver(whole, *index, facts).is_some_and(|holder| self.boxes.contains_key(&holder))
        };
        let boxed: Vec<usize> = (0..parts.len()).filter(takes_box).collect();
        let (ExprKind::Construct(parts) | ExprKind::Call(_, parts)) = &mut whole.kind else { return };
        for index in boxed {
            if let ExprKind::Field(object, _) = &mut parts[index].kind
                && let ExprKind::Index(holder, _) = &mut object.kind
            {
                parts[index] = holder.take();
            }
        }
    }
}

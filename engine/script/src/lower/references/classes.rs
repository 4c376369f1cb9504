//! Which classes of object each variable and field of a program may hold.
//!
//! A kernel that calls a delegate in a field must be compiled for the lambdas that can get there, and not for every lambda
//! of that type. This follows assignments through the whole program, in no order, and takes a field of all objects as one.

use std::collections::{BTreeMap, BTreeSet};

use warpscope_base::source::Span;

use crate::ir::*;

/// Something that holds references.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slot {
    Variable(FunctionId, LocalId),
    Result(FunctionId),
    Global(GlobalId),
    /// By its declaration, which the classes that inherit it share.
    Field(Span, String),
    /// Those of all tuples, whose names may differ for the same memory.
    TuplePart,
    /// The elements of all arrays of a type.
    Elements(Type),
    /// It holds just this class.
    New(StructId),
}

impl Slot {
    pub fn field(program: &Program, id: StructId, index: u32) -> Self {
        let field = &program[id].fields[index as usize];
        if program[id].kind == StructKind::Tuple {
            Self::TuplePart
        } else {
            Self::Field(field.span, field.name.clone())
        }
    }

    /// That of the reference at `path` in a value of type `ty`, which itself lies in `self`.
    pub fn within<'p>(self, program: &'p Program, mut ty: &'p Type, path: &[u32]) -> Self {
        let mut slot = self;
        for &index in path {
            if let Type::Struct(id) = *ty {
                slot = Self::field(program, id, index);
                ty = &program[id].fields[index as usize].ty;
            }
        }
        slot
    }
}

#[derive(Default)]
pub struct Classes {
    /// For each slot, those whose values it is given.
    sources: BTreeMap<Slot, BTreeSet<Slot>>,
}

impl Classes {
    pub fn of(program: &Program) -> Self {
        let mut classes = Self::default();
        for function in program.function_ids() {
            let mut flows = Flows { program, function, classes: &mut classes };
            walk(&program[function].body, &mut |node| match node {
                Node::Stmt(stmt) => flows.statement(stmt),
                Node::Expr(expr) => flows.expression(expr),
            });
        }
        classes
    }

    pub fn held_by(&self, slot: &Slot) -> BTreeSet<StructId> {
        let mut classes = BTreeSet::new();
        let mut seen = BTreeSet::from([slot]);
        let mut pending = vec![slot];
        while let Some(slot) = pending.pop() {
            if let Slot::New(class) = slot {
                classes.insert(*class);
            }
            pending.extend(self.sources.get(slot).into_iter().flatten().filter(|source| seen.insert(source)));
        }
        classes
    }
}

struct Flows<'f> {
    program: &'f Program,
    function: FunctionId,
    classes: &'f mut Classes,
}

impl Flows<'_> {
    /// Where the value of a reference to an object comes from.
    fn slots(&self, expr: &Expr) -> Vec<Slot> {
        let Some(class) = self.program.class_of(&expr.ty) else { return Vec::new() };
        match &expr.kind {
            ExprKind::Local(local) => vec![Slot::Variable(self.function, *local)],
            ExprKind::Global(id) => vec![Slot::Global(*id)],
            ExprKind::Field(base, index) if let Type::Struct(id) = base.ty => {
                vec![Slot::field(self.program, id, *index)]
            }
            ExprKind::Index(array, _) => vec![Slot::Elements(array.ty.clone())],
            ExprKind::Call(callee, _) => vec![Slot::Result(*callee)],
            ExprKind::Construct(_) | ExprKind::NewArray(_) => vec![Slot::New(class)],
            ExprKind::Convert(value) | ExprKind::Block(_, value) => self.slots(value),
            ExprKind::Conditional(_, yes, no) => [self.slots(yes), self.slots(no)].concat(),
            _ => Vec::new(),
        }
    }

    fn link(&mut self, to: Slot, from: Slot) {
        self.classes.sources.entry(to).or_default().insert(from);
    }

    fn give(&mut self, to: impl Fn() -> Slot, value: &Expr) {
        for source in self.slots(value) {
            self.link(to(), source);
        }
    }

    fn statement(&mut self, stmt: &Stmt) {
        let function = self.function;
        match &stmt.kind {
            StmtKind::Let(local, value) => self.give(|| Slot::Variable(function, *local), value),
            StmtKind::Return(Some(value)) => self.give(|| Slot::Result(function), value),
            StmtKind::Assign { target, value, .. } => {
                for slot in self.slots(target) {
                    self.give(|| slot.clone(), value);
                }
            }
            _ => {}
        }
    }

    fn expression(&mut self, expr: &Expr) {
        let program = self.program;
        match (&expr.kind, &expr.ty) {
            (ExprKind::Call(callee, arguments), _) => self.pass(*callee, 0, arguments),
            // The stream and the size stand where the kernel has its id.
            (ExprKind::Intrinsic(Intrinsic::Dispatch(kernel), arguments), _) => {
                self.pass(*kernel, 1, &arguments[2..])
            }
            (ExprKind::Intrinsic(Intrinsic::Render(method), arguments), _) => {
                self.pass(*method, 1, &arguments[1..])
            }
            (ExprKind::Intrinsic(Intrinsic::ArrayFill, arguments), _) => {
                self.give(|| Slot::Elements(arguments[0].ty.clone()), &arguments[1])
            }
            (ExprKind::Construct(parts), Type::Struct(id)) => {
                for (index, part) in (0..).zip(parts) {
                    self.give(|| Slot::field(program, *id, index), part);
                }
            }
            (ExprKind::Construct(items), Type::Array(..)) => {
                for item in items {
                    self.give(|| Slot::Elements(expr.ty.clone()), item);
                }
            }
            // One array under two types.
            (ExprKind::Convert(array), Type::Array(..)) if program.class_of(&expr.ty).is_none() => {
                let [one, other] = [&array.ty, &expr.ty].map(|ty| Slot::Elements(ty.clone()));
                self.link(one.clone(), other.clone());
                self.link(other, one);
            }
            _ => {}
        }
    }

    fn pass(&mut self, callee: FunctionId, first: u32, arguments: &[Expr]) {
        for (position, argument) in (first..).zip(arguments) {
            let parameter = Slot::Variable(callee, LocalId(position));
            self.give(|| parameter.clone(), argument);
            if self.program[callee].parameters.get(position as usize) == Some(&Passing::Reference) {
                for slot in self.slots(argument) {
                    self.link(slot, parameter.clone());
                }
            }
        }
    }
}

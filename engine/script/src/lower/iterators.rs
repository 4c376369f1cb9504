//! Finishes the methods with `yield`. The body moves to the `MoveNext` of a class of its own, and the method only makes
//! an object of that class. That object stays as it was made: each enumeration runs on a copy.

use std::collections::BTreeMap;

use super::resumable::{Frame, make_resumable};
use super::{Facts, assign, hidden, rewrite, rewrite_statements};
use crate::ir::*;

/// A method with `yield`, as the checker leaves it.
pub struct Iterator {
    pub method: FunctionId,
    pub class: StructId,
    /// The variable of the method that stands for the object.
    pub state: LocalId,
    pub move_next: FunctionId,
    /// Its `GetEnumerator`.
    pub copy: FunctionId,
}

pub fn lower(program: &mut Program, facts: &mut [Facts], iterators: &[Iterator]) {
    for iterator in iterators {
        let method = &mut program[iterator.method];
        let body = std::mem::take(&mut method.body);
        let mut move_next = Function {
            body,
            parameters: vec![Passing::Value],
            callable: false,
            attributes: Attributes::default(),
            ..method.clone()
        };
        let moved = swap_with_first(&mut move_next, iterator.state);

        let first_field = program[iterator.class].fields.len();
        define_method(program, iterator);
        let parameters = (0..program[iterator.method].parameters.len() as u32).map(LocalId);
        let fields: BTreeMap<LocalId, usize> = parameters.map(moved).zip(first_field..).collect();
        let position = program[iterator.class].fields.len();
        program[iterator.class].fields.push(Field::new("position", Type::INT, move_next.span));

        let place = move_next.read(LocalId(0), move_next.span).item(0);
        make_resumable(program, &mut move_next, Frame { place, id: iterator.class, position, fields });
        program[iterator.move_next] = move_next;
        facts[iterator.move_next.0 as usize].names_wide = facts[iterator.method.0 as usize].names_wide;
        define_copy(&mut program[iterator.copy], iterator.class);
    }
}

/// Makes a variable the function's first, and gives where each has gone.
fn swap_with_first(function: &mut Function, local: LocalId) -> impl Fn(LocalId) -> LocalId + use<> {
    let moved = move |old: LocalId| match old {
        LocalId(0) => local,
        _ if old == local => LocalId(0),
        _ => old,
    };
    function.locals.swap(0, local.0 as usize);
    rewrite(&mut function.body, &mut |expr| {
        if let ExprKind::Local(old) = &mut expr.kind {
            *old = moved(*old);
        }
    });
    rewrite_statements(&mut function.body, &mut |stmt| {
        if let StmtKind::Let(old, _) | StmtKind::Try { exception: old, .. } = &mut stmt.kind {
            *old = moved(*old);
        }
    });
    moved
}

/// The method stores its parameters in a new object, which gets a field for each.
fn define_method(program: &mut Program, iterator: &Iterator) {
    let mut method = std::mem::take(&mut program[iterator.method]);
    let span = method.span;
    method.locals.truncate(method.parameters.len());
    let mut body = Vec::new();
    let blank = Expr::new(ExprKind::NewArray(vec![Expr::int(1, span)]), Type::object(iterator.class), span);
    let object = method.hold("iterator", blank, &mut body);
    body[0].span = Stmt::HIDDEN;
    for parameter in (0..method.parameters.len() as u32).map(LocalId) {
        let Local { name, ty, span: declared, .. } = &method[parameter];
        let fields = &mut program[iterator.class].fields;
        body.push(assign(
            object.clone().item(0).field(fields.len(), ty.clone()),
            method.read(parameter, span),
            Stmt::HIDDEN,
        ));
        fields.push(Field::new(name, ty.clone(), *declared));
    }
    body.push(hidden(StmtKind::Return(Some(object.recast(&method.result)))));
    program[iterator.method] = Function { body, ..method };
}

fn define_copy(function: &mut Function, class: StructId) {
    let span = function.span;
    let object = function.add_local("iterator", Type::object(class), span);
    function.parameters.push(Passing::Value);
    function.result = Type::object(class);
    let copy =
        Expr::new(ExprKind::Construct(vec![function.read(object, span).item(0)]), Type::object(class), span);
    function.body = vec![hidden(StmtKind::Return(Some(copy)))];
}

//! The places in a file's methods where a statement can be put.

use warpscope_base::insertion::Gap;
use warpscope_base::source::{FileId, Span};

use crate::syntax::ast::{Body, Member, MemberKind, Stmt, StmtKind};

pub fn gaps(file: FileId, text: &str) -> Vec<Gap> {
    let (tree, _) = crate::syntax::parse(file, text);
    let mut found = Vec::new();
    for member in &tree.members {
        in_member(member, &mut found);
    }
    found
}

fn in_member(member: &Member, found: &mut Vec<Gap>) {
    match &member.kind {
        MemberKind::Type(declaration) => {
            for member in &declaration.members {
                in_member(member, found);
            }
        }
        MemberKind::Method(method) if let Some(Body::Block(statements, _)) = &method.body => {
            in_block(statements, 0, None, found);
        }
        _ => {}
    }
}

/// `in_loop` is the loop whose own body this is.
fn in_block(statements: &[Stmt], depth: u32, in_loop: Option<Span>, found: &mut Vec<Gap>) {
    for (index, statement) in statements.iter().enumerate() {
        inside(statement, depth + 1, found);
        let is_last = index + 1 == statements.len();
        found.push(Gap { after: statement.span, depth, in_loop, is_last, needs_braces: false });
    }
}

/// The body of an `if` or a loop, which may lack braces.
fn in_body(body: &Stmt, depth: u32, in_loop: Option<Span>, found: &mut Vec<Gap>) {
    if let StmtKind::Block(statements) = &body.kind {
        return in_block(statements, depth, in_loop, found);
    }
    inside(body, depth + 1, found);
    found.push(Gap { after: body.span, depth, in_loop, is_last: true, needs_braces: true });
}

fn inside(statement: &Stmt, depth: u32, found: &mut Vec<Gap>) {
    let as_loop = Some(statement.span);
    match &statement.kind {
        StmtKind::Block(statements) => in_block(statements, depth, None, found),
        StmtKind::Function(member) => in_member(member, found),
        StmtKind::If(_, then, otherwise) => {
            in_body(then, depth, None, found);
            if let Some(otherwise) = otherwise {
                in_body(otherwise, depth, None, found);
            }
        }
        StmtKind::For(parts) => in_body(&parts.body, depth, as_loop, found),
        StmtKind::Foreach(parts) => in_body(&parts.body, depth, as_loop, found),
        StmtKind::Do(body, _) => in_body(body, depth, as_loop, found),
        StmtKind::Switch(_, sections) => {
            for section in sections {
                in_block(&section.body, depth, None, found);
            }
        }
        StmtKind::Using(_, body) => inside(body, depth, found),
        StmtKind::Try(_)
        | StmtKind::Yield(_)
        | StmtKind::Atomic(_)
        | StmtKind::Declare(_)
        | StmtKind::Expr(_)
        | StmtKind::Break
        | StmtKind::Continue
        | StmtKind::Return(_)
        | StmtKind::Error => {}
    }
}

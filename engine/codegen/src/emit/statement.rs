//! Statements. Each is marked once, however many lines it becomes.

use warpscope_base::layout;
use warpscope_base::source::Span;
use warpscope_script::ir::{self, Case, Expr, ExprKind, LocalId, Stmt, StmtKind, Type};

use super::Emitter;
use super::body::Binding;
use super::loops::for_loop;
use super::place::{Place, Root};
use crate::limits::VARIABLE_BYTES;
use crate::module::Form;
use crate::text;
use crate::value::{Value, Volatility};

fn jumps(statement: &Stmt) -> bool {
    matches!(statement.kind, StmtKind::Return(_) | StmtKind::Break | StmtKind::Continue)
}

/// Whether WGSL can see that a block never reaches its end.
pub fn always_returns(block: &[Stmt]) -> bool {
    block.iter().any(|statement| match &statement.kind {
        StmtKind::Return(_) => true,
        StmtKind::Block(block) => always_returns(block),
        StmtKind::If { then, otherwise, .. } => always_returns(then) && always_returns(otherwise),
        _ => false,
    })
}

impl Emitter<'_, '_> {
    /// Leaves out what follows a jump.
    pub(super) fn statements(&mut self, block: &[Stmt]) {
        for statement in block {
            self.statement(statement);
            if jumps(statement) {
                break;
            }
        }
    }

    /// What stands between two braces, which the caller writes.
    pub(super) fn block(&mut self, block: &[Stmt], span: Span) {
        let (lines, ()) = self.nested(span, |this| match block {
            [Stmt { kind: StmtKind::Block(inner), .. }] if for_loop(inner).is_none() => {
                this.statements(inner)
            }
            _ => this.statements(block),
        });
        self.body.lines.extend(lines);
    }

    pub(super) fn statement(&mut self, statement: &Stmt) {
        let span = statement.span;
        match &statement.kind {
            StmtKind::Block(block) => self.inner_block(block, span),
            StmtKind::If { condition, then, otherwise } => self.branch(span, condition, then, otherwise),
            StmtKind::Loop { .. } => self.repeat(&[], statement),
            StmtKind::Switch { value, cases } => self.switch(span, value, cases),
            StmtKind::Try { .. } => self.refuse(span, "GPU code cannot catch", "move it out of the kernel"),
            StmtKind::Let(id, value) => self.one_statement(span, |this| this.define(*id, value)),
            StmtKind::Assign { target, op, value } => {
                self.one_statement(span, |this| this.assign(target, *op, value))
            }
            StmtKind::Eval(expr) => self.one_statement(span, |this| this.discard(expr)),
            StmtKind::Return(value) => self.one_statement(span, |this| this.leave(value.as_ref())),
            StmtKind::Break => self.one_statement(span, |this| this.line("break;".into())),
            StmtKind::Continue => self.one_statement(span, |this| this.line("continue;".into())),
        }
    }

    /// A block that is a statement gets braces only where they mean something.
    fn inner_block(&mut self, block: &[Stmt], span: Span) {
        let needs_braces = |statement: &Stmt| matches!(statement.kind, StmtKind::Let(..)) || jumps(statement);
        if let Some((start, repeat)) = for_loop(block) {
            let names = self.body.scope.depth();
            self.repeat(start, repeat);
            self.body.scope.truncate(names);
        } else if block.iter().any(needs_braces) {
            self.line("{".into());
            self.block(block, span);
            self.line("}".into());
        } else {
            self.statements(block);
        }
    }

    fn define(&mut self, id: LocalId, expr: &Expr) {
        if expr.ty.is_array() {
            let array = self.declare_array(id, expr);
            return self.bind_local(id, array);
        }
        let value = self.last_value(expr);
        match self.body.locals.get(&id).cloned() {
            Some(Binding::Place(place)) if self.body.hoisted.contains(&id) => {
                self.store(&place, value, expr.span)
            }
            _ => self.declare(id, value, false),
        }
    }

    fn discard(&mut self, expr: &Expr) {
        let result = self.value(expr);
        let result_text = result.text.clone();
        let value = self.inline(result);
        let is_effect = value.text != result_text;
        if is_effect {
            self.line(format!("{};", value.text));
        } else if value.volatility == Volatility::Volatile {
            // Its reads still take place, for the checks to see.
            self.line(format!("_ = {};", value.text));
        }
    }

    fn leave(&mut self, result: Option<&Expr>) {
        let Some(result) = result else { return self.line("return;".into()) };
        let value = self.last_value(result);
        self.line(if result.ty == Type::Void { "return;".into() } else { format!("return {};", value.text) });
    }

    pub(super) fn bind_local(&mut self, id: LocalId, binding: Binding) {
        self.body.locals.insert(id, binding);
    }

    /// The mark that shows a local to the debugger, if the user knows it.
    pub(super) fn show_local(&mut self, id: LocalId) -> String {
        let local = &self.program[self.body.function][id];
        if local.generated {
            return String::new();
        }
        // Only where it says more than WGSL's type.
        let layout = match local.ty {
            _ if local.is_handle => Some(layout::Type::handle()),
            Type::Struct(_) | Type::Enum(_) => self.program.shown_layout(&local.ty),
            _ => None,
        };
        self.module.show(&local.name, layout)
    }

    pub(super) fn declare(&mut self, id: LocalId, value: Value, must_vary: bool) {
        let local = &self.program[self.body.function][id];
        let name = self.fresh(&local.name);
        let mark = self.show_local(id);
        let varies = must_vary || self.body.changed.contains(&id);
        // naga would fold a constant through a `let`: see `opaque`.
        let keyword = if varies || value.is_constant() { "var" } else { "let" };
        self.line(format!("{keyword} {mark}{name} = {};", value.text));

        let place = if varies {
            self.count_variable(&local.ty, 1);
            Place::variable(name, &local.ty)
        } else {
            Place::value(Value::name(name, Volatility::Stable), &local.ty)
        };
        self.bind_local(id, Binding::Place(place));
    }

    /// A new array of the thread's own, or another name for an array.
    fn declare_array(&mut self, id: LocalId, value: &Expr) -> Binding {
        let (length, elements) = match &value.kind {
            ExprKind::Construct(elements) => (elements.len() as f64, self.values(elements)),
            // A length that is not known is refused below.
            ExprKind::NewArray(lengths) => (self.value(&lengths[0]).known.unwrap_or(0.0), Vec::new()),
            _ => {
                return match self.local_array(value) {
                    Some((place, _)) => Binding::Place(place),
                    None => Binding::Array(self.array(value)),
                };
            }
        };
        let element = value.ty.element_or_self();
        let bytes = length * f64::from(self.program.gpu_layout(&element).stride());
        if length < 1.0 || bytes > VARIABLE_BYTES as f64 {
            let message = format!("a thread's own array takes from 1 element to {VARIABLE_BYTES} bytes");
            self.refuse(value.span, message, "use a field, and give each thread a part of it");
        }

        let local = &self.program[self.body.function][id];
        let name = self.fresh(&local.name);
        let mark = self.show_local(id);
        self.count_variable(&element, length as u64);
        let ty = format!("array<{}, {length}>", self.module.type_text(&element, Form::Plain));
        self.line(format!("var {mark}{name} = {};", Value::call(&ty, &elements).text));
        let root = Root::Variable { name, ty: element, length: Some(length as u32), is_pointer: false };
        Binding::Place(Place::new(root, &local.ty))
    }

    /// Writes the head of a statement that has a body, up to its brace, which lies outside the mark.
    fn head(&mut self, span: Span, keyword: &str, value: &Expr) {
        self.one_statement(span, |this| {
            let value = this.condition(value);
            let value = this.inline(value);
            this.line(format!("{keyword} {}", value.text));
        });
        if let Some(last) = self.body.lines.last_mut() {
            last.push_str(" {");
        }
    }

    fn branch(&mut self, span: Span, condition: &Expr, then: &[Stmt], otherwise: &[Stmt]) {
        self.head(span, "if", condition);
        self.block(then, span);
        if let [next @ Stmt { kind: StmtKind::If { .. }, .. }] = otherwise {
            let names = self.body.scope.depth();
            let (mut lines, ()) = self.deeper(1, span, |this| this.aside(|this| this.statement(next)));
            self.body.scope.truncate(names);
            // It chains only if its condition needed no lines of its own.
            if text::without_marks(&lines[0]).starts_with("if ") {
                lines[0].insert_str(0, "} else ");
                self.body.lines.extend(lines);
                return;
            }
            self.line("} else {".into());
            self.body.lines.extend(lines);
        } else if !otherwise.is_empty() {
            self.line("} else {".into());
            self.block(otherwise, span);
        }
        self.line("}".into());
    }

    fn switch(&mut self, span: Span, value: &Expr, cases: &[Case]) {
        self.head(span, "switch", value);
        for case in cases {
            let labels = self.labels(case, &value.ty);
            self.line(if case.default { "default {".into() } else { format!("case {labels} {{") });
            self.deeper(1, span, |this| this.block(case.without_last_break(), span));
            self.line("}".into());
        }
        if !cases.iter().any(|case| case.default) {
            self.line("default {}".into());
        }
        self.line("}".into());
    }

    fn labels(&mut self, case: &Case, ty: &Type) -> String {
        let mut labels = Vec::new();
        for &label in &case.labels {
            let literal =
                if *ty == Type::UINT { ir::Value::Uint(label as u32) } else { ir::Value::Int(label as i32) };
            labels.push(self.literal(&literal, ty).text);
        }
        labels.join(", ")
    }
}

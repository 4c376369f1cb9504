//! Loops: a `for` or a `while` where the parts fit one, and otherwise WGSL's general `loop`.

use warpscope_base::invariant;

use warpscope_base::source::Span;
use warpscope_script::ir::{Expr, Stmt, StmtKind};

use super::Emitter;
use crate::text;
use crate::value::Value;

/// The declarations and the loop of a `for`.
pub fn for_loop(block: &[Stmt]) -> Option<(&[Stmt], &Stmt)> {
    let (last, start) = block.split_last()?;
    let is_start = |statement: &Stmt| matches!(statement.kind, StmtKind::Let(..) | StmtKind::Assign { .. });
    (matches!(last.kind, StmtKind::Loop { .. }) && start.iter().all(is_start)).then_some((start, last))
}

/// A statement that fits a `for`'s header, without its semicolon.
fn header_part(lines: &[String]) -> Option<String> {
    match lines {
        [] => Some(String::new()),
        [line] if !line.contains(['\n', '{']) => Some(line.replace(';', "")),
        _ => None,
    }
}

/// A loop's condition, and the lines that must run before each test of it.
struct Test {
    lines: Vec<String>,
    value: Value,
    span: Span,
}

/// The parts of a loop, written but not yet put together.
struct Parts {
    start: Vec<String>,
    test: Test,
    test_first: bool,
    body: Vec<String>,
    step: Vec<String>,
}

impl Emitter<'_, '_> {
    pub(super) fn repeat(&mut self, start: &[Stmt], statement: &Stmt) {
        let StmtKind::Loop { condition, test_first, body, step } = &statement.kind else {
            return invariant::broken("only a loop is written as one");
        };
        let span = statement.span;
        let (start, ()) = self.aside(|this| this.statements(start));

        // In the order in which they run, since a part may name what an earlier one declares.
        let names = self.body.scope.depth();
        self.body.loops += 1;
        let first_test = if *test_first { Some(self.test(condition.as_ref(), span)) } else { None };
        let (body, ()) = self.aside(|this| this.deeper(1, span, |this| this.block(body, span)));
        let (step, ()) = self.aside(|this| this.statements(step));
        let test = first_test.unwrap_or_else(|| self.test(condition.as_ref(), span));
        self.body.loops -= 1;
        self.body.scope.truncate(names);

        self.assemble_loop(Parts { start, test, test_first: *test_first, body, step });
    }

    fn test(&mut self, condition: Option<&Expr>, loop_span: Span) -> Test {
        let Some(condition) = condition else {
            // Tint refuses a loop with no way out, so even an endless one has a test.
            return Test { lines: Vec::new(), value: Value::constant("true", 1.0), span: loop_span };
        };
        let (lines, value) = self.aside(|this| this.condition(condition));
        Test { lines, value, span: condition.span }
    }

    fn assemble_loop(&mut self, mut parts: Parts) {
        let test_fits_header = parts.test_first && parts.test.lines.is_empty();
        let header_step = if test_fits_header { header_part(&parts.step) } else { None };
        let header_start = if header_step.is_some() { header_part(&parts.start) } else { None };

        // A start that is not in the header stands ahead of the loop, in a scope that ends with it.
        let has_own_scope = header_start.is_none() && !parts.start.is_empty();
        if has_own_scope {
            self.line("{".into());
            self.body.lines.append(&mut parts.start);
        }
        match header_step {
            Some(step) => {
                let start = header_start.unwrap_or_default();
                let test = text::marked(self.statement_role(), parts.test.span, &parts.test.value.text);
                if start.is_empty() && step.is_empty() {
                    self.line(format!("while {test} {{"));
                } else {
                    self.line(format!("for ({start}; {test}; {step}) {{"));
                }
                self.body.lines.extend(parts.body);
            }
            None => self.general_loop(parts),
        }
        self.line(if has_own_scope { "}\n}" } else { "}" }.into());
    }

    /// All but its closing brace.
    fn general_loop(&mut self, Parts { test, test_first, body, step, .. }: Parts) {
        let is_over = test.value.unary("!").text;
        let write_test = |this: &mut Self, exit: String| {
            this.one_statement(test.span, |this| {
                this.body.lines.extend_from_slice(&test.lines);
                this.line(exit);
            });
        };

        self.line("loop {".into());
        if test_first {
            write_test(self, format!("if {is_over} {{ break; }}"));
            if step.is_empty() {
                self.body.lines.extend(body);
                return;
            }
        }
        // In a scope of its own, so that the names it declares are free again below.
        self.line("{".into());
        self.body.lines.extend(body);
        self.line("}\ncontinuing {".into());
        self.body.lines.extend(step);
        if !test_first {
            write_test(self, format!("break if {is_over};"));
        }
        self.line("}".into());
    }
}

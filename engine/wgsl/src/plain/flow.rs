//! Branches and loops.

use warpscope_wgsl_typed::ir::{
    Block, Case, Expression, Function, LocalId, Loop, Number, Scalar, Statement, StatementKind, Test,
};

use super::constants::literal;
use super::expressions::Value;
use super::places::{Place, is_place};
use super::statements::Meaning;
use super::writer::{Line, Writer};

/// Compilers nest each `else if` in the one before, so a longer chain is cut into runs of so many.
const LONGEST_CHAIN: usize = 8;

impl Writer<'_> {
    fn test(&mut self, test: &Test) -> Value {
        self.origin = test.header;
        self.whole_value(&test.expression)
    }

    pub fn if_chain(&mut self, function: &Function, clauses: &[(Test, Block)], otherwise: Option<&Block>) {
        if clauses.len() <= LONGEST_CHAIN {
            let write_otherwise =
                otherwise.map(|block| move |writer: &mut Self| writer.block(function, block));
            return self.clauses(function, clauses, write_otherwise);
        }

        let is_open = self.fresh_name("undecided");
        self.line(format!("var {is_open} = true;"));
        for run in clauses.chunks(LONGEST_CHAIN) {
            self.open(&format!("if {is_open}"));
            self.line(format!("{is_open} = false;"));
            self.clauses(function, run, Some(|writer: &mut Self| writer.line(format!("{is_open} = true;"))));
            self.close();
        }
        if let Some(otherwise) = otherwise {
            self.open(&format!("if {is_open}"));
            self.block(function, otherwise);
            self.close();
        }
    }

    /// Each clause is in the `else` of the one before, where its test has room for statements.
    fn clauses(
        &mut self,
        function: &Function,
        clauses: &[(Test, Block)],
        otherwise: Option<impl Fn(&mut Self)>,
    ) {
        for (position, (test, body)) in clauses.iter().enumerate() {
            let holds = self.test(test);
            self.open(&format!("if {holds}"));
            self.block(function, body);
            if position + 1 < clauses.len() || otherwise.is_some() {
                self.close();
                self.open("else");
            }
        }
        if let Some(write) = otherwise {
            write(self);
        }
        for _ in clauses {
            self.close();
        }
    }

    pub fn switch(&mut self, function: &Function, selector: &Test, cases: &[Case]) {
        let scalar = selector.expression.ty.scalar().unwrap_or(Scalar::I32);
        let mut value = self.test(selector);
        let is_emulated = self.emulates(scalar);
        if is_emulated {
            value = self.position_of_case(value, cases);
        }
        self.open(&format!("switch {value}"));
        for (position, case) in cases.iter().enumerate() {
            self.origin = selector.header;
            if case.is_default {
                // No other case has its values, so they need no mention.
                self.open("default:");
            } else if is_emulated {
                self.open(&format!("case {position}u:"));
            } else {
                let values = case.values.iter().map(|&value| literal(Number::Integer(value), scalar));
                self.open(&format!("case {}:", values.collect::<Vec<_>>().join(", ")));
            }
            self.block(function, &case.body);
            self.close();
        }
        self.close();
    }

    pub fn repeat(&mut self, function: &Function, repeated: &Loop) {
        if let Some(start) = &repeated.start {
            self.statement(function, start);
        }
        let mut outer_variables = Vec::new();
        let ((), lines) = self.aside(|writer| writer.round(function, repeated, &mut outer_variables));
        self.origin = repeated.keyword;
        self.body.lines.extend(outer_variables);
        self.open("loop");
        self.body.lines.extend(lines);
        self.close();
    }

    fn round(&mut self, function: &Function, repeated: &Loop, outer_variables: &mut Vec<Line>) {
        if let Some(test) = &repeated.test {
            let holds = self.test(test);
            let holds = self.hidden(holds);
            self.line(format!("if !{holds} {{ break; }}"));
        }

        // `continuing` sees the body's names, even where a jump has passed their declarations, or where nothing
        // reaches them. Browsers refuse the first and naga panics on the second, so they live outside the loop.
        let is_body_seen = !repeated.continuing.statements.is_empty() || repeated.break_if.is_some();
        let mut may_have_jumped = false;
        for statement in &repeated.body.statements {
            match &statement.kind {
                StatementKind::Declare { local, value } if is_body_seen && may_have_jumped => {
                    self.origin = statement.range;
                    self.outer_local(function, *local, value.as_ref(), outer_variables);
                }
                _ => self.statement(function, statement),
            }
            may_have_jumped |= may_jump(statement);
        }

        if is_body_seen || repeated.update.is_some() {
            self.origin = repeated.keyword;
            self.open("continuing");
            if let Some(update) = &repeated.update {
                self.statement(function, update);
            }
            self.block(function, &repeated.continuing);
            if let Some(test) = &repeated.break_if {
                let holds = self.test(test);
                self.line(format!("break if {holds};"));
            }
            self.close();
        }
    }

    /// Declares a local, and then moves what it holds to variables outside the loop.
    fn outer_local(
        &mut self,
        function: &Function,
        id: LocalId,
        initializer: Option<&Expression>,
        outer_variables: &mut Vec<Line>,
    ) {
        let local = &function.locals[id.0];
        self.local(function, id, initializer);
        let Some(mut meaning) = self.body.locals[id.0].take() else { return };
        match &mut meaning {
            Meaning::Place(place) if is_place(&local.ty) => {
                for index in place.indices() {
                    index.clone_from(&self.outer_variable("index", "u32", index, outer_variables));
                }
            }
            Meaning::Place(place) => {
                let type_name = self.type_name(&local.ty);
                let inner = self.spelt(place);
                let outer = self.outer_variable(&local.name.text, &type_name, &inner, outer_variables);
                *place = Place::local(outer.text, type_name);
            }
            Meaning::Value(value) => {
                let type_name = self.type_name(&local.ty);
                *value = self.outer_variable(&local.name.text, &type_name, value, outer_variables);
            }
        }
        self.body.locals[id.0] = Some(meaning);
    }

    fn outer_variable(
        &mut self,
        like: &str,
        type_name: &str,
        value: &Value,
        declarations: &mut Vec<Line>,
    ) -> Value {
        let name = self.fresh_name(like);
        self.line(format!("var {name}: {type_name};"));
        declarations.extend(self.body.lines.pop());
        self.line(format!("{name} = {value};"));
        Value::unchanging(name)
    }
}

/// Whether the statement after it may be passed over.
fn may_jump(statement: &Statement) -> bool {
    !matches!(
        statement.kind,
        StatementKind::Declare { .. }
            | StatementKind::Assign(_)
            | StatementKind::Evaluate(_)
            | StatementKind::Call(_)
    )
}

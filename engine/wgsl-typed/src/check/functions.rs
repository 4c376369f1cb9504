//! Function declarations, and what is kept while a body is checked.

use std::collections::{BTreeMap, BTreeSet};

use warpscope_wgsl_syntax::ast;
use warpscope_wgsl_syntax::{Diagnostic, TextRange, Verdict};

use super::aliasing::{Effects, Root};
use super::entry::{FUNCTION_ATTRIBUTES, StageLimits};
use super::flow::Enclosing;
use super::interface::{PORT_ATTRIBUTES, Port};
use super::names::Meaning;
use super::{Checker, Result, owned, spaces};
use crate::ir::{Block, Function, FunctionId, Local, LocalId, Parameter, Type, Uses};

/// Chromium refuses more.
const MOST_PARAMETERS: usize = 255;

/// What a function's callers need to know of its body.
#[derive(Default)]
pub struct Summary {
    pub effects: Effects,
    pub stages: StageLimits,
    /// How many bytes the views of each `buffer` are known to reach.
    pub viewed_bytes: BTreeMap<Root, i128>,
}

#[derive(Default)]
pub struct Body {
    pub function_name: String,
    pub result: Option<Type>,
    pub locals: Vec<Local>,
    /// Of each `let` that names a pointer or a texture.
    pub let_roots: BTreeMap<LocalId, Root>,
    /// The loops and switches around the statement in hand, the innermost last.
    pub enclosing: Vec<Enclosing>,
    pub callees: BTreeSet<FunctionId>,
    pub calls_subgroups: bool,
    pub summary: Summary,
}

/// How a function's parameters and its result pass between stages.
pub struct Ports {
    pub parameters: Vec<Port>,
    pub result: Option<Port>,
}

impl<'a> Checker<'a> {
    pub(super) fn function(
        &mut self,
        declaration: &ast::Declaration<'a>,
        text: &ast::Function<'a>,
        uses: Uses,
    ) -> Result {
        let given = self.listed_attributes(&declaration.attributes, &FUNCTION_ATTRIBUTES, "a function")?;
        self.attribute_filters(&declaration.attributes)?;
        let stage = self.stage(given, text.name)?;
        let ports = self.signature(text)?;
        if let Some(must_use) = given.get("must_use")
            && text.result.is_none()
        {
            return Err(Diagnostic::error(
                must_use.range,
                "`@must_use` is for a function that returns a value",
            ));
        }

        let parameters = (0..)
            .zip(&ports.parameters)
            .map(|(index, port)| Parameter { local: LocalId(index), input: port.input });
        let parameters = parameters.collect();
        let body = self.function_body(text);
        let mistake = body.as_ref().err().filter(|reason| reason.verdict != Verdict::Unsimulated).cloned();
        let Body { result, locals, calls_subgroups, summary, .. } = std::mem::take(&mut self.body);
        let uses = self.with_pipeline_diagnostics(uses);
        let writes = if body.is_ok() { summary.effects.written_variables() } else { Vec::new() };

        let id = FunctionId(self.module.functions.len());
        self.module.functions.push(Function {
            name: owned(text.name),
            extent: declaration.range,
            stage,
            locals,
            parameters,
            result,
            inputs: Vec::new(),
            outputs: Vec::new(),
            must_use: given.get("must_use").is_some(),
            body,
            uses,
            writes,
            calls_subgroups,
        });
        self.summaries.push(summary);
        // Its callers can be checked whatever its body holds.
        self.names.declare_global(text.name, Meaning::Function(id), Uses::default());
        if let Some(mistake) = mistake {
            return Err(mistake);
        }
        if self.module.function(id).body.is_err() {
            self.assume_all_written(id);
        }
        self.check_use_as_entry_point(id, &ports)
    }

    /// Leaves the parameters as the first locals of the body, and gives the attributes.
    fn signature(&mut self, text: &ast::Function<'a>) -> Result<Ports> {
        self.body.function_name = text.name.text.into();
        if let Some(spare) = text.parameters.get(MOST_PARAMETERS) {
            self.report(Diagnostic::refused(
                spare.name.range,
                format!("a function has at most {MOST_PARAMETERS} parameters"),
            ));
        }
        let mut ports = Ports { parameters: Vec::new(), result: None };
        for parameter in &text.parameters {
            let given = self.attributes(&parameter.attributes, &PORT_ATTRIBUTES, "a parameter")?;
            let ty = self.type_named(&parameter.ty)?;
            check_nameable(&ty, "a parameter", parameter.ty.range)?;
            self.check_array_lengths(&ty, parameter.ty.range);
            ports.parameters.push(self.port(given, &ty, parameter.name.range)?);
            self.body.locals.push(Local { name: owned(parameter.name), ty, is_variable: false });
        }

        if let Some(result) = &text.result {
            let given = self.attributes(&text.result_attributes, &PORT_ATTRIBUTES, "a function's result")?;
            let ty = self.type_named(result)?;
            spaces::check_constructible(&ty, "a function's result", result.range)?;
            self.check_array_lengths(&ty, result.range);
            ports.result = Some(self.port(given, &ty, result.range)?);
            self.body.result = Some(ty);
        }
        Ok(ports)
    }

    fn function_body(&mut self, text: &ast::Function<'a>) -> Result<Block> {
        // The parameters are in the same scope as the body's own declarations.
        self.names.open_scope();
        for (index, parameter) in text.parameters.iter().enumerate() {
            self.names.declare_local(parameter.name, Meaning::Local(LocalId(index)))?;
        }
        let (block, exits) =
            self.under_attributes(&text.body.attributes, |checker| checker.statements(&text.body))?;

        if let Some(result) = &self.body.result
            && exits.next
        {
            let closing_brace = TextRange { start: text.body.range.end - 1, end: text.body.range.end };
            let message = format!("`{}` can end without returning a value", text.name.text);
            let mistake = Diagnostic::error(closing_brace, message)
                .with_other(text.name.range)
                .with_help(format!("return a `{result}` on every path"));
            // Native wgpu takes `discard` for an end, and no compute shader can call this.
            if !self.body.summary.stages.needs_fragment() {
                return Err(mistake);
            }
            self.report(mistake.with_verdict(Verdict::Refused));
        }
        Ok(block)
    }

    /// For a function whose body could not be followed.
    fn assume_all_written(&mut self, id: FunctionId) {
        let reached = self.module.reach(id).variables;
        let writable: Vec<_> =
            reached.into_iter().filter(|&used| self.module.variable(used).is_writable()).collect();
        self.summaries[id.0].effects.assume_written(&writable);
        self.module.functions[id.0].writes = writable;
    }
}

/// For what a parameter or a `let` stands for.
pub fn check_nameable(ty: &Type, what: &str, range: TextRange) -> Result {
    if matches!(ty, Type::Pointer(_)) || spaces::is_handle(ty) {
        return Ok(());
    }
    spaces::check_constructible(ty, what, range)
}

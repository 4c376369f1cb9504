//! From text to a checked naga module.

use std::ops::Range;

use naga::valid::ModuleInfo;
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::shader::Shader;
use warpscope_base::source::Span;

use crate::text::edit::{Edit, Edited};
use crate::text::outline::{Outline, outline};
use crate::text::tokens::{Token, tokens};
use crate::text::{bounds, dialect, skeleton};
use crate::{message, validate};

/// Each costs another reading of the text.
const MOST_DEFERRED_CONSTANTS: usize = 40;

/// Overrides are not applied, and functions may take pointers into any address space.
pub struct Parsed {
    pub module: naga::Module,
    pub info: ModuleInfo,
    /// What naga read, which its spans refer to.
    pub(crate) text: Edited,
    pub(crate) edits: Vec<Edit>,
    pub(crate) outline: Outline,
}

impl Parsed {
    /// The bytes of [`Shader::text`] that one of the module's spans stands for.
    pub fn range(&self, span: naga::Span) -> Option<Range<usize>> {
        span.to_range().map(|range| self.text.original(range))
    }
}

pub(crate) fn scan(shader: &Shader) -> Result<(Vec<Token<'_>>, Outline), Finding> {
    let refuse = |it: bounds::TooDeep| {
        Finding::new(Kind::Limit, shader.source_span(it.range), it.message).with_help(it.help)
    };
    let tokens = tokens(&shader.text);
    bounds::check_nesting(&tokens).map_err(refuse)?;
    let outline = outline(&tokens);
    bounds::check_dependencies(&tokens, &outline).map_err(refuse)?;
    bounds::check_struct_sizes(&tokens, &outline).map_err(refuse)?;
    Ok((tokens, outline))
}

pub fn parse(shader: &Shader) -> Result<Parsed, Vec<Finding>> {
    let (tokens, outline) = scan(shader)?;
    let mut edits = dialect::edits(&shader.text, &tokens, &outline);
    let (mut failures, fixed) = (Vec::new(), edits.len());
    let mut first_error = None;
    let (mut text, mut module) = loop {
        let text = Edited::new(&shader.text, &edits);
        let error = match naga::front::wgsl::parse_str(&text.text) {
            Ok(module) => break (text, module),
            Err(error) => error,
        };
        let finding = message::of_parse_error(shader, &text, &error);
        let at = error.labels().find_map(|(span, _)| span.to_range()).map(|range| text.original(range).start);
        match at.filter(|at| !failures.contains(at) && failures.len() < MOST_DEFERRED_CONSTANTS) {
            Some(at) if message::is_unreadable(&finding) => failures.push(at),
            Some(_) if !finding.message.contains("const") => return Err(finding.into()),
            _ => return Err(first_error.unwrap_or(finding).into()),
        }
        first_error.get_or_insert(finding);
        edits.truncate(fixed);
        edits.extend(dialect::defer_constants(&tokens, &outline, &failures));
    };
    let mut info = check(shader, &text, &module);
    if let Err(first) = &info {
        edits.extend(dialect::hide_constants(&shader.text, &tokens, &outline));
        if let Ok(again) = read(shader, &edits) {
            (text, module) = again;
            let start = |finding: &Finding| finding.span.map(|span: Span| span.start);
            info = check(shader, &text, &module)
                .map_err(|it| if start(&it) == start(first) { first.clone() } else { it });
        }
    }
    Ok(Parsed { module, info: info?, text, edits, outline })
}

pub(crate) fn read(shader: &Shader, edits: &[Edit]) -> Result<(Edited, naga::Module), Finding> {
    let text = Edited::new(&shader.text, edits);
    let module =
        naga::front::wgsl::parse_str(&text.text).map_err(|it| message::of_parse_error(shader, &text, &it))?;
    Ok((text, module))
}

fn check(shader: &Shader, text: &Edited, module: &naga::Module) -> Result<ModuleInfo, Finding> {
    let info = validate::validate(module)
        .map_err(|error| message::of_invalid_module(shader, text, module, &error))?;
    let Some((span, message)) = validate::overlooked(module, &info, &text.text) else { return Ok(info) };
    let span = span.to_range().and_then(|range| shader.source_span(text.original(range)));
    Err(Finding::new(Kind::CompileError, span, message))
}

/// Of the module's resources and entry points alone.
pub(crate) fn parse_skeleton(shader: &Shader) -> Result<Parsed, Finding> {
    let (tokens, outline) = scan(shader)?;
    let mut edits = skeleton::edits(&tokens, &outline);
    let is_free = |edit: &Edit, cuts: &[Edit]| !cuts.iter().any(|cut| cut.range.contains(&edit.range.start));
    let others: Vec<Edit> = dialect::edits(&shader.text, &tokens, &outline)
        .into_iter()
        .filter(|it| is_free(it, &edits))
        .collect();
    edits.extend(others);
    let (text, module) = read(shader, &edits)?;
    Ok(Parsed { info: check(shader, &text, &module)?, module, text, edits, outline })
}

//! From text to a checked naga module.

use std::ops::Range;

use naga::valid::ModuleInfo;
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::shader::Shader;
use warpscope_base::source::Span;

use crate::text::edit::{Edit, Edited};
use crate::text::outline::{Outline, outline};
use crate::text::tokens::{Token, tokens};
use crate::text::{bounds, dialect};
use crate::{message, validate};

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
        Finding::new(Kind::CompileError, shader.source_span(it.range), it.message).with_help(it.help)
    };
    let tokens = tokens(&shader.text);
    bounds::check_nesting(&tokens).map_err(refuse)?;
    let outline = outline(&tokens);
    bounds::check_dependencies(&tokens, &outline).map_err(refuse)?;
    Ok((tokens, outline))
}

pub fn parse(shader: &Shader) -> Result<Parsed, Vec<Finding>> {
    let (tokens, outline) = scan(shader)?;
    let mut edits = dialect::edits(&shader.text, &tokens, &outline);
    let (mut text, mut module) = read(shader, &edits)?;
    let mut info = check(shader, &text, &module);
    if let Err(first) = &info {
        edits.extend(dialect::hide_constants(&shader.text, &tokens, &outline));
        if let Ok(again) = read(shader, &edits) {
            (text, module) = again;
            let start = |finding: &Finding| finding.span.map(|span: Span| span.start);
            info = check(shader, &text, &module).map_err(|it| if start(&it) == start(first) { first.clone() } else { it });
        }
    }
    Ok(Parsed { module, info: info?, text, edits, outline })
}

pub(crate) fn read(shader: &Shader, edits: &[Edit]) -> Result<(Edited, naga::Module), Finding> {
    let text = Edited::new(&shader.text, edits);
    let module = naga::front::wgsl::parse_str(&text.text).map_err(|it| message::of_parse_error(shader, &text, &it))?;
    Ok((text, module))
}

fn check(shader: &Shader, text: &Edited, module: &naga::Module) -> Result<ModuleInfo, Finding> {
    validate::validate(module).map_err(|error| message::of_invalid_module(shader, text, module, &error))
}

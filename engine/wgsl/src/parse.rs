//! From text to a checked naga module.

use std::ops::Range;

use naga::valid::ModuleInfo;
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::shader::Shader;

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

/// The tokens and the outline of a text that is not too deep to read.
pub(crate) fn scan(shader: &Shader) -> Result<(Vec<Token<'_>>, Outline), Finding> {
    let refuse = |excess: bounds::TooDeep| {
        Finding::new(Kind::Limit, shader.source_span(excess.range), excess.message).with_help(excess.help)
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
    let (text, module) = read_deferring_constants(shader, &tokens, &outline, &mut edits)?;
    let first_error = match check(shader, &text, &module) {
        Ok(info) => return Ok(Parsed { module, info, text, edits, outline }),
        Err(error) => error,
    };

    // naga may have refused something only because it took a `let` for a constant.
    edits.extend(dialect::hide_constants(&shader.text, &tokens, &outline));
    let Ok((text, module)) = read(shader, &edits) else { return Err(first_error.into()) };
    let start = |finding: &Finding| finding.span.map(|span| span.start);
    match check(shader, &text, &module) {
        Ok(info) => Ok(Parsed { module, info, text, edits, outline }),
        // The same mistake was put better before the edits.
        Err(error) if start(&error) == start(&first_error) => Err(first_error.into()),
        Err(error) => Err(error.into()),
    }
}

/// Each time that naga cannot work out a constant, adds edits that leave it to run time, and reads again.
fn read_deferring_constants(
    shader: &Shader,
    tokens: &[Token],
    outline: &Outline,
    edits: &mut Vec<Edit>,
) -> Result<(Edited, naga::Module), Finding> {
    let given_edits = edits.len();
    let mut failures = Vec::new();
    let mut first_error = None;
    loop {
        let text = Edited::new(&shader.text, edits);
        let error = match naga::front::wgsl::parse_str(&text.text) {
            Ok(module) => return Ok((text, module)),
            Err(error) => error,
        };
        let finding = message::of_parse_error(shader, &text, &error);
        let at = error.labels().find_map(|(span, _)| span.to_range()).map(|range| text.original(range).start);

        let new_place = at.filter(|at| !failures.contains(at) && failures.len() < MOST_DEFERRED_CONSTANTS);
        match new_place {
            Some(at) if message::is_unreadable(&finding) => failures.push(at),
            // A mistake of the user's own.
            Some(_) if !finding.message.contains("const") => return Err(finding),
            // Deferring did not help, or the value was needed as a constant.
            _ => return Err(first_error.unwrap_or(finding)),
        }
        first_error.get_or_insert(finding);
        edits.truncate(given_edits);
        edits.extend(dialect::defer_constants(tokens, outline, &failures));
    }
}

pub(crate) fn read(shader: &Shader, edits: &[Edit]) -> Result<(Edited, naga::Module), Finding> {
    let text = Edited::new(&shader.text, edits);
    let module = naga::front::wgsl::parse_str(&text.text)
        .map_err(|error| message::of_parse_error(shader, &text, &error))?;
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
    let mut dialect_edits = dialect::edits(&shader.text, &tokens, &outline);
    dialect_edits.retain(|edit| !edits.iter().any(|cut| cut.range.contains(&edit.range.start)));
    edits.extend(dialect_edits);
    let (text, module) = read(shader, &edits)?;
    Ok(Parsed { info: check(shader, &text, &module)?, module, text, edits, outline })
}

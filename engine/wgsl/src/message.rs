//! naga's errors as findings.

use std::error::Error;
use std::ops::Range;

use naga::front::wgsl::ParseError;
use naga::valid::ValidationError;
use naga::{Scalar, TypeInner, VectorSize, WithSpan};
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::shader::Shader;
use warpscope_base::source::Span;

use crate::text::edit::Edited;

/// How the message starts when the fault is Warpscope's. A browser's GPU may still run the shader.
pub const UNREADABLE: &str = "valid WGSL that the simulator cannot read yet";

pub fn unreadable(span: Option<Span>, what: &str) -> Finding {
    Finding::new(Kind::CompileError, span, format!("{UNREADABLE}: {what}"))
        .with_help("run it on the GPU in the browser, or write this part another way")
}

/// Whether [`unreadable`] made it.
pub fn is_unreadable(finding: &Finding) -> bool {
    finding.message.starts_with(UNREADABLE)
}

fn sentence(text: &str) -> String {
    let mut characters = text.trim().trim_end_matches('.').chars();
    let first = characters.next().map(|first| match characters.clone().next() {
        Some(second) if second.is_uppercase() => first,
        _ => first.to_ascii_lowercase(),
    });
    first.into_iter().chain(characters).collect()
}

pub fn of_parse_error(shader: &Shader, text: &Edited, error: &ParseError) -> Finding {
    let labels: Vec<(Range<usize>, &str)> =
        error.labels().filter_map(|(span, label)| Some((text.original(span.to_range()?), label))).collect();
    let span = |index: usize| labels.get(index).and_then(|(range, _)| shader.source_span(range.clone()));
    let message = sentence(error.message());
    let is_news =
        |remark: &String| !remark.is_empty() && !message.contains(remark) && !remark.contains("https:");
    let remarks = labels.iter().map(|(_, label)| *label).chain(error.notes()).map(sentence);
    let help: Vec<String> = remarks.filter(is_news).collect();
    if ["not yet supported", "not yet implemented", "not implemented as constant expression"]
        .iter()
        .any(|words| message.contains(words))
    {
        return unreadable(span(0), &message);
    }
    let mut finding = Finding::new(Kind::CompileError, span(0), message).with_other(span(1));
    finding.help = (!help.is_empty()).then(|| help.join("; "));
    finding
}

/// Rewords the causes that naga gives in its own terms, and spells types as WGSL does.
fn plain_cause(cause: &str) -> String {
    let handle =
        cause.find('[').zip(cause.find(']')).and_then(|(start, end)| cause.get(start..=end)).unwrap_or("");
    let has = |words: &str| cause.contains(words);
    if has("`return` expression None") {
        return "this function can end without returning a value".into();
    } else if has("does not match the declared return type") {
        return "this value is not of the type that the function returns".into();
    } else if has("valid destination for a store") {
        return format!(
            "the target {handle} cannot be written: a buffer needs `var<storage, read_write>` for that"
        );
    } else if has("doesn't match the type stored in") {
        return format!("the value {handle} is not of the type of what it is assigned to");
    } else if has("Type flags")
        && cause.split("required").last().is_some_and(|it| it.contains("HOST_SHAREABLE"))
    {
        return "this address space cannot hold this type: no buffer holds a `bool`, and a uniform holds no atomic \
                and no runtime-sized array"
            .into();
    } else if has("Type flags") {
        return "this address space cannot hold this type: only a storage buffer holds a runtime-sized array, and \
                only that and workgroup memory hold atomics"
            .into();
    }
    let mut cause = cause.to_owned();
    let sizes = [VectorSize::Bi, VectorSize::Tri, VectorSize::Quad];
    for scalar in [Scalar::BOOL, Scalar::I32, Scalar::U32, Scalar::F32, Scalar::F16] {
        let name = crate::lower::scalar(scalar).name();
        let mut spell =
            |ty: TypeInner, wgsl: String| cause = cause.replace(&format!("{ty:?}"), &format!("`{wgsl}`"));
        spell(TypeInner::Scalar(scalar), name.into());
        for rows in sizes {
            spell(TypeInner::Vector { size: rows, scalar }, format!("vec{}<{name}>", rows as u8));
            for columns in sizes {
                spell(
                    TypeInner::Matrix { columns, rows, scalar },
                    format!("mat{}x{}<{name}>", columns as u8, rows as u8),
                );
            }
        }
    }
    cause
}

pub fn of_invalid_module(
    shader: &Shader,
    text: &Edited,
    module: &naga::Module,
    error: &WithSpan<ValidationError>,
) -> Finding {
    let range =
        error.spans().filter_map(|(span, _)| span.to_range()).last().map(|range| text.original(range));
    let causes = std::iter::successors(Some(error.as_inner() as &dyn Error), |&cause| cause.source());
    let causes: Vec<String> = causes.map(|cause| cause.to_string()).collect();
    let function = match error.as_inner() {
        ValidationError::Function { handle, .. } => module.functions.try_get(*handle).ok(),
        ValidationError::EntryPoint { name, .. } => {
            module.entry_points.iter().find(|entry| entry.name == *name).map(|entry| &entry.function)
        }
        _ => None,
    };
    // naga names an expression by its handle, as `[12]`.
    let source_of = |index: usize| {
        let expressions = &function?.expressions;
        let range = expressions.get_span(expressions.iter().nth(index)?.0).to_range()?;
        shader.text.get(text.original(range)).filter(|code| code.len() <= 60 && !code.contains('\n'))
    };
    let cause = plain_cause(causes.last().map_or("", |cause| cause));
    let mut pieces = cause.split('[');
    let mut message = pieces.next().unwrap_or("").to_owned();
    for piece in pieces {
        match piece.split_once(']').and_then(|(number, rest)| Some((number.parse::<usize>().ok()?, rest))) {
            Some((index, rest)) => {
                let is_expression = !message.to_lowercase().trim_end().ends_with("type");
                match source_of(index).filter(|_| is_expression) {
                    Some(code) => message += &format!("`{code}`"),
                    None => message.truncate(message.trim_end().len()),
                }
                message += rest;
            }
            None => message += &format!("[{piece}"),
        }
    }
    let start = range.or_else(|| {
        let name = function?.name.as_deref()?;
        crate::tokens(&shader.text)
            .windows(2)
            .find(|pair| (pair[0].text, pair[1].text) == ("fn", name))
            .map(|pair| pair[1].range())
    });
    Finding::new(Kind::CompileError, start.and_then(|range| shader.source_span(range)), sentence(&message))
}

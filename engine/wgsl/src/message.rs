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
use crate::text::tokens::tokens;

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

/// Without a full stop, and without a capital unless it starts with an acronym.
fn sentence(text: &str) -> String {
    let mut characters: Vec<char> = text.trim().trim_end_matches('.').chars().collect();
    let is_acronym = characters.get(1).is_some_and(|second| second.is_uppercase());
    if !is_acronym && let Some(first) = characters.first_mut() {
        first.make_ascii_lowercase();
    }
    characters.into_iter().collect()
}

/// How naga says that it lacks something.
const NAGA_LACKS: [&str; 3] =
    ["not yet supported", "not yet implemented", "not implemented as constant expression"];

pub fn of_parse_error(shader: &Shader, text: &Edited, error: &ParseError) -> Finding {
    let labels: Vec<(Range<usize>, &str)> =
        error.labels().filter_map(|(span, label)| Some((text.original(span.to_range()?), label))).collect();
    let span = |index: usize| labels.get(index).and_then(|(range, _)| shader.source_span(range.clone()));
    let message = sentence(error.message());
    if NAGA_LACKS.iter().any(|words| message.contains(words)) {
        return unreadable(span(0), &message);
    }

    let adds_something =
        |remark: &String| !remark.is_empty() && !message.contains(remark) && !remark.contains("https:");
    let remarks = labels.iter().map(|(_, label)| *label).chain(error.notes()).map(sentence);
    let help: Vec<String> = remarks.filter(adds_something).collect();
    let mut finding = Finding::new(Kind::CompileError, span(0), message).with_other(span(1));
    if !help.is_empty() {
        finding.help = Some(help.join("; "));
    }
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
        && cause.split("required").last().is_some_and(|required| required.contains("HOST_SHAREABLE"))
    {
        return "this address space cannot hold this type: no buffer holds a `bool`, and a uniform holds no atomic \
                and no runtime-sized array"
            .into();
    } else if has("Type flags") {
        return "this address space cannot hold this type: only a storage buffer holds a runtime-sized array, and \
                only that and workgroup memory hold atomics"
            .into();
    }
    spell_types(cause)
}

/// naga prints types in Rust's debug format.
fn spell_types(cause: &str) -> String {
    let mut cause = cause.to_owned();
    let sizes = [VectorSize::Bi, VectorSize::Tri, VectorSize::Quad];
    for scalar in [Scalar::BOOL, Scalar::I32, Scalar::U32, Scalar::F32, Scalar::F16] {
        let name = match (scalar.kind, scalar.width) {
            (naga::ScalarKind::Bool, _) => "bool",
            (naga::ScalarKind::Sint, _) => "i32",
            (naga::ScalarKind::Uint, _) => "u32",
            (_, 2) => "f16",
            _ => "f32",
        };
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
    let function = match error.as_inner() {
        ValidationError::Function { handle, .. } => module.functions.try_get(*handle).ok(),
        ValidationError::EntryPoint { name, .. } => {
            module.entry_points.iter().find(|entry| entry.name == *name).map(|entry| &entry.function)
        }
        _ => None,
    };
    let short_source_of = |index: usize| {
        let expressions = &function?.expressions;
        let (handle, _) = expressions.iter().nth(index)?;
        let range = expressions.get_span(handle).to_range()?;
        shader.text.get(text.original(range)).filter(|code| code.len() <= 60 && !code.contains('\n'))
    };

    let mut root_cause: &dyn Error = error.as_inner();
    while let Some(deeper) = root_cause.source() {
        root_cause = deeper;
    }
    let message = replace_handles(&plain_cause(&root_cause.to_string()), short_source_of);

    let innermost = error.spans().filter_map(|(span, _)| span.to_range()).last();
    let range = match innermost {
        Some(range) => Some(text.original(range)),
        None => function.and_then(|function| function_name(&shader.text, function.name.as_deref()?)),
    };
    Finding::new(Kind::CompileError, range.and_then(|range| shader.source_span(range)), sentence(&message))
}

/// naga names an expression or a type by its handle, as `[12]`. An expression's becomes its source, where there is
/// one, and the others are dropped.
fn replace_handles<'a>(cause: &str, source_of: impl Fn(usize) -> Option<&'a str>) -> String {
    let mut pieces = cause.split('[');
    let mut message: String = pieces.next().into_iter().collect();
    for piece in pieces {
        let handle =
            piece.split_once(']').and_then(|(number, rest)| Some((number.parse::<usize>().ok()?, rest)));
        let Some((index, rest)) = handle else {
            message += &format!("[{piece}");
            continue;
        };
        let is_type = message.to_lowercase().trim_end().ends_with("type");
        match source_of(index) {
            Some(code) if !is_type => message += &format!("`{code}`"),
            _ => message.truncate(message.trim_end().len()),
        }
        message += rest;
    }
    message
}

/// Where a function's name is declared.
fn function_name(text: &str, name: &str) -> Option<Range<usize>> {
    let tokens = tokens(text);
    let pair = tokens.windows(2).find(|pair| pair[0].text == "fn" && pair[1].text == name)?;
    Some(pair[1].range())
}

//! A finding as JSON.

use serde_json::{Value as Json, json};
use warpscope_base::finding::Finding;
use warpscope_base::source::{Columns, Sources, Span};

pub fn to_json(sources: &Sources, finding: &Finding) -> Json {
    let place =
        |span: Option<Span>| span.map(|span| sources.place(span.file, span.start, Columns::Characters));
    let file = |span: Option<Span>| span.map(|span| &sources.file(span.file).name);
    let here = place(finding.span);
    let other = place(finding.other);
    without_nulls(json!({
        "kind": finding.kind,
        "severity": finding.kind.severity(),
        "file": file(finding.span),
        "line": here.map(|place| place.line),
        "column": here.map(|place| place.column),
        "other_file": file(finding.other),
        "other_line": other.map(|place| place.line),
        "other_column": other.map(|place| place.column),
        "variable": finding.variable,
        "message": finding.message,
        "help": finding.help,
        "guess": finding.guess,
        "dispatches": finding.dispatches.as_ref().map(|dispatches| Vec::from_iter(dispatches.indices.iter().map(|index| index + 1))),
        "dispatch_label": finding.dispatches.as_ref().map(|dispatches| &dispatches.first_label),
        "count": finding.count,
    }))
}

/// An object without its members that are `null`.
pub fn without_nulls(mut json: Json) -> Json {
    if let Some(object) = json.as_object_mut() {
        object.retain(|_, value| !value.is_null());
    }
    json
}

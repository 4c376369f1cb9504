//! The Static Analysis Results Interchange Format, version 2.1.0.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};
use warpscope_base::finding::Kind;
use warpscope_base::insertion::Insertion;
use warpscope_base::source::Span;
use warpscope_local::uri;

use super::{Located, Region};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

#[derive(Default)]
pub struct Sarif {
    kinds: BTreeSet<Kind>,
    results: Vec<Json>,
}

impl Sarif {
    pub fn add(&mut self, located: &Located) {
        let finding = located.finding;
        let place = match located.region(finding.span) {
            Some(region) => location(&region),
            None => json!({ "physicalLocation": { "artifactLocation": artifact(located.program) } }),
        };
        let mut result = json!({
            "ruleId": finding.kind.name(),
            "level": located.severity.name(),
            "message": { "text": as_plain_text(&located.message_with_advice()) },
            "locations": [place],
            "occurrenceCount": finding.count.max(1),
        });
        if let Some(other) = located.region(finding.other) {
            result["relatedLocations"] = json!([location(&other)]);
        }
        if let Some(changes) = changes(located) {
            result["fixes"] =
                json!([{ "description": { "text": Insertion::FIX_TITLE }, "artifactChanges": changes }]);
        }
        self.kinds.insert(finding.kind);
        self.results.push(result);
    }

    /// `is_complete` is false where a program could not be checked to its end.
    pub fn text(&self, is_complete: bool) -> String {
        let rule = |kind: &Kind| json!({ "id": kind.name(), "defaultConfiguration": { "level": kind.severity().name() } });
        let driver = json!({
            "name": "Warpscope",
            "version": env!("CARGO_PKG_VERSION"),
            "rules": self.kinds.iter().map(rule).collect::<Json>(),
        });
        let run = json!({
            "tool": { "driver": driver },
            "invocations": [{ "executionSuccessful": is_complete }],
            "columnKind": "unicodeCodePoints",
            "results": self.results,
        });
        format!("{:#}", json!({ "$schema": SCHEMA, "version": "2.1.0", "runs": [run] }))
    }
}

/// In a message, `[a](b)` would be a link.
fn as_plain_text(message: &str) -> String {
    message.replace("](", "] (")
}

fn artifact(path: &str) -> Json {
    json!({ "uri": uri::of_path(path) })
}

fn lines_and_columns(Region { start, end, .. }: &Region) -> Json {
    json!({ "startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column })
}

fn location(region: &Region) -> Json {
    json!({ "physicalLocation": { "artifactLocation": artifact(region.file), "region": lines_and_columns(region) } })
}

/// `None` unless it has a fix, all of which is on disk.
fn changes(located: &Located) -> Option<Vec<Json>> {
    let mut changes = Vec::new();
    for insertions in located.finding.fix.chunk_by(|one, next| one.file == next.file) {
        let mut replacements = Vec::new();
        for Insertion { file, at, text } in insertions {
            let region = located.region(Some(Span { file: *file, start: *at, end: *at }))?;
            replacements.push(
                json!({ "deletedRegion": lines_and_columns(&region), "insertedContent": { "text": text } }),
            );
        }
        let file = &located.sources.file(insertions[0].file).name;
        changes.push(json!({ "artifactLocation": artifact(file), "replacements": replacements }));
    }
    (!changes.is_empty()).then_some(changes)
}

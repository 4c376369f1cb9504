//! Findings as the editor's diagnostics, each with the edits that it offers.

use std::collections::BTreeMap;

use lsp_types::{
    CodeAction, CodeActionKind, CodeActionParams, CodeActionResponse, Diagnostic,
    DiagnosticRelatedInformation, DiagnosticSeverity, PublishDiagnosticsNotification,
    PublishDiagnosticsParams, Uri,
};
use warpscope_base::finding::{Finding, Kind, Severity};
use warpscope_base::insertion::{Insertion, allow_comment};
use warpscope_base::source::{FileId, Span};

use crate::client;
use crate::documents::{Documents, range_of};
use crate::navigation::edit_of;
use crate::workspace::{Reading, Workspace};

#[derive(Clone, PartialEq)]
pub struct Mark {
    path: String,
    diagnostic: Diagnostic,
    actions: Vec<CodeAction>,
}

impl Mark {
    /// One with no place on disk is shown on the program's first line.
    pub fn of(workspace: &Workspace, reading: &Reading, finding: &Finding) -> Self {
        let on_disk = [finding.span, finding.other]
            .into_iter()
            .flatten()
            .find(|span| reading.path_of(span.file).is_some());
        let span = on_disk.unwrap_or(reading.sources.line_span(FileId::MAIN, 1));
        let other =
            finding.other.filter(|&other| other != span).and_then(|other| workspace.location(reading, other));
        let related =
            |location| DiagnosticRelatedInformation { location, message: finding.kind.other_label().into() };
        let diagnostic = Diagnostic {
            range: range_of(&reading.sources, span),
            severity: Some(severity(reading, finding)),
            code: Some(finding.kind.name().to_owned().into()),
            source: Some("warpscope".into()),
            message: [vec![finding.message.clone()], finding.advice()].concat().join("\n").into(),
            related_information: other.map(|other| vec![related(other)]),
            code_description: None,
            tags: None,
            data: None,
        };
        let path = reading.path_of(span.file).unwrap_or(reading.program.file.clone());
        Self { path, diagnostic, actions: Vec::new() }
    }

    /// For one of Check's.
    pub fn with_actions(mut self, workspace: &Workspace, reading: &Reading, finding: &Finding) -> Self {
        let action = |title: String, insertions: &[Insertion], is_preferred| {
            let replacement = |Insertion { file, at, text }: &Insertion| {
                Some((workspace.location(reading, Span { file: *file, start: *at, end: *at })?, text.clone()))
            };
            Some(CodeAction {
                title,
                kind: Some(CodeActionKind::QuickFix),
                diagnostics: Some(vec![self.diagnostic.clone()]),
                is_preferred: Some(is_preferred),
                edit: Some(edit_of(insertions.iter().map(replacement).collect::<Option<Vec<_>>>()?)),
                ..CodeAction::default()
            })
        };
        let mut actions = Vec::new();
        if !finding.fix.is_empty() {
            actions.extend(action(Insertion::FIX_TITLE.into(), &finding.fix, true));
        }
        if let Some(comment) =
            reading.project.language().and_then(|id| allow_comment(finding, id, &reading.sources))
        {
            actions.extend(action(
                format!("Allow `{}` on this line", finding.kind.name()),
                &[comment],
                false,
            ));
        }
        self.actions = actions;
        self
    }
}

fn severity(reading: &Reading, finding: &Finding) -> DiagnosticSeverity {
    // Sound code that Warpscope cannot run as it stands is not wrong.
    let lacks_launch = finding.kind == Kind::LaunchError && reading.program.launch.is_none();
    match finding.kind.severity() {
        _ if lacks_launch || finding.kind == Kind::Unsimulated => DiagnosticSeverity::Information,
        Severity::Error => DiagnosticSeverity::Error,
        Severity::Warning => DiagnosticSeverity::Warning,
        Severity::Note => DiagnosticSeverity::Hint,
    }
}

/// What the editor has been sent, by path.
#[derive(Default)]
pub struct Published(BTreeMap<String, (Option<i32>, Vec<Mark>)>);

impl Published {
    /// Every open document hears of each of its versions, even where it has no marks.
    pub fn replace<'a>(&mut self, documents: &Documents, marks: impl Iterator<Item = &'a Mark>) {
        let mut by_path: BTreeMap<String, Vec<Mark>> = BTreeMap::new();
        for path in documents.paths().into_iter().chain(self.0.keys().cloned()) {
            by_path.entry(path).or_default();
        }
        for mark in marks {
            let of_file = by_path.entry(mark.path.clone()).or_default();
            // Check repeats the compiler's warnings, and programs may share a file.
            match of_file.iter_mut().find(|known| known.diagnostic == mark.diagnostic) {
                Some(known) if known.actions.is_empty() => known.actions = mark.actions.clone(),
                Some(_) => {}
                None => of_file.push(mark.clone()),
            }
        }

        for (path, marks) in by_path {
            let version = documents.get(&path).map(|document| document.version);
            let state = (version, marks);
            if self.0.get(&path) != Some(&state) {
                send(documents.uri_of(&path), version, &state.1);
            }
            if version.is_none() && state.1.is_empty() {
                self.0.remove(&path);
            } else {
                self.0.insert(path, state);
            }
        }
    }

    /// Its marks go with it, unless the next round finds that a program still has them.
    pub fn close(&mut self, documents: &Documents, path: &str) {
        if self.0.remove(path).is_some() {
            send(documents.uri_of(path), None, &[]);
        }
    }

    /// By whole lines, since a cursor is seldom right on a mark.
    pub fn actions(&self, documents: &Documents, params: &CodeActionParams) -> Vec<CodeActionResponse> {
        let marks = documents.path_of(&params.text_document.uri).and_then(|path| self.0.get(&path));
        let mut actions: Vec<CodeAction> = Vec::new();
        for Mark { diagnostic, actions: offered, .. } in marks.into_iter().flat_map(|(_, marks)| marks) {
            if diagnostic.range.start.line > params.range.end.line
                || diagnostic.range.end.line < params.range.start.line
            {
                continue;
            }
            for action in offered {
                if actions.iter().all(|known| known.edit != action.edit) {
                    actions.push(action.clone());
                }
            }
        }
        actions.into_iter().map(Into::into).collect()
    }
}

fn send(uri: Uri, version: Option<i32>, marks: &[Mark]) {
    let diagnostics = marks.iter().map(|mark| mark.diagnostic.clone()).collect();
    client::notify::<PublishDiagnosticsNotification>(PublishDiagnosticsParams { uri, version, diagnostics });
}

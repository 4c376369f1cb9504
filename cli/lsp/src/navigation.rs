//! Names across files: definitions, references, renaming and the outline.

use std::collections::HashMap;

use lsp_types::{
    Definition, DefinitionParams, DefinitionResponse, DocumentSymbol, DocumentSymbolParams,
    DocumentSymbolResponse, Location, ReferenceParams, RenameParams, SymbolKind, TextDocumentPositionParams,
    TextEdit, Uri, WorkspaceEdit,
};
use warpscope_base::source::{FileId, Project, SourceFile, Sources, Span};
use warpscope_protocol::Failure;
use warpscope_protocol::ide::{Cursor, FindDefinition, FindReferences, ListSymbols, Outline, Rename, Symbol};

use crate::documents::range_of;
use crate::workspace::{Reading, Workspace};

pub fn definition(
    workspace: &mut Workspace,
    params: DefinitionParams,
) -> Result<Option<DefinitionResponse>, Failure> {
    let location = find_definition(workspace, &params.text_document_position_params)?;
    Ok(location.map(|location| Definition::from(location).into()))
}

fn find_definition(
    workspace: &mut Workspace,
    place: &TextDocumentPositionParams,
) -> Result<Option<Location>, Failure> {
    let Some((reading, cursor)) = workspace.cursor(place) else { return Ok(None) };
    let span = workspace.engine.ask(FindDefinition(cursor))?;
    Ok(span.and_then(|span| workspace.location(&reading, span)))
}

pub fn references(
    workspace: &mut Workspace,
    params: ReferenceParams,
) -> Result<Option<Vec<Location>>, Failure> {
    let place = &params.text_document_position_params;
    let mut found =
        in_every_program(workspace, place, |workspace, cursor| workspace.engine.ask(FindReferences(cursor)))?;
    if !params.context.include_declaration {
        let declaration = find_definition(workspace, place)?;
        found.retain(|location| Some(location) != declaration.as_ref());
    }
    Ok(Some(found))
}

pub fn rename(workspace: &mut Workspace, params: RenameParams) -> Result<Option<WorkspaceEdit>, Failure> {
    let new_text = params.new_name;
    let ask = |workspace: &mut Workspace, cursor| workspace.engine.ask(Rename(cursor, new_text.clone()));
    let places = in_every_program(workspace, &params.text_document_position_params, ask)?;
    Ok(Some(edit_of(places.into_iter().map(|place| (place, new_text.clone())))))
}

pub fn edit_of(replacements: impl IntoIterator<Item = (Location, String)>) -> WorkspaceEdit {
    let mut changes: HashMap<Uri, Vec<TextEdit>> = HashMap::new();
    for (Location { uri, range }, new_text) in replacements {
        changes.entry(uri).or_default().push(TextEdit { range, new_text });
    }
    WorkspaceEdit { changes: Some(changes), ..WorkspaceEdit::default() }
}

/// A file may be shared, and a name in it that was changed in one program alone would break the others.
fn in_every_program(
    workspace: &mut Workspace,
    place: &TextDocumentPositionParams,
    ask: impl Fn(&mut Workspace, Cursor) -> Result<Vec<Span>, Failure>,
) -> Result<Vec<Location>, Failure> {
    let Some((reading, cursor)) = workspace.cursor(place) else { return Ok(Vec::new()) };
    let locate = |workspace: &Workspace, reading: &Reading, spans: Vec<Span>| -> Vec<Location> {
        spans.into_iter().filter_map(|span| workspace.location(reading, span)).collect()
    };
    let spans = ask(workspace, cursor.clone())?;
    let mut found = locate(workspace, &reading, spans);

    if let Some(declared) = workspace.engine.ask(FindDefinition(cursor))?
        && let Some(path) = reading.path_of(declared.file)
    {
        for program in workspace.users_of(&path).into_iter().filter(|program| *program != reading.program) {
            let other = workspace.read(program);
            let Some(file) = other.file_at(&path) else { continue };
            let at_declaration = other.cursor(file, declared.start);
            // Its defines may leave the declaration out.
            if workspace.engine.ask(FindDefinition(at_declaration.clone()))?.is_none() {
                continue;
            }
            let in_other = |failure: Failure| {
                Failure::because(format!("in `{}`: {}", other.program.file, failure.summary()))
            };
            let spans = ask(workspace, at_declaration).map_err(in_other)?;
            found.extend(locate(workspace, &other, spans));
        }
    }
    found.sort_by(|one, other| (&one.uri.0, one.range).cmp(&(&other.uri.0, other.range)));
    found.dedup();
    Ok(found)
}

pub fn outline(
    workspace: &mut Workspace,
    params: DocumentSymbolParams,
) -> Result<Option<DocumentSymbolResponse>, Failure> {
    let Some(path) = workspace.documents.path_of(&params.text_document.uri) else { return Ok(None) };
    let Some(document) = workspace.documents.get(&path) else { return Ok(None) };
    let file = SourceFile::new(&path, &document.text);
    let sources = Sources::new(&Project { files: vec![file.clone()], ..Project::default() });
    let list = workspace.engine.ask(ListSymbols(FileId::MAIN, file))?;
    Ok(Some(symbols(&sources, list).into()))
}

#[expect(deprecated, reason = "the struct has no default, so its old member has to be named")]
fn symbols(sources: &Sources, list: Vec<Outline>) -> Vec<DocumentSymbol> {
    let symbol = |Outline { name, symbol, span, extent, children }| DocumentSymbol {
        name,
        kind: symbol_kind(symbol),
        // Editors refuse a name that lies outside its declaration.
        range: range_of(
            sources,
            Span { start: extent.start.min(span.start), end: extent.end.max(span.end), ..span },
        ),
        selection_range: range_of(sources, span),
        children: Some(symbols(sources, children)),
        detail: None,
        tags: None,
        deprecated: None,
    };
    list.into_iter().filter(|outline| !outline.name.is_empty()).map(symbol).collect()
}

fn symbol_kind(symbol: Symbol) -> SymbolKind {
    match symbol {
        Symbol::Variable => SymbolKind::Variable,
        Symbol::Field => SymbolKind::Field,
        Symbol::Constant => SymbolKind::Constant,
        Symbol::Property => SymbolKind::Property,
        Symbol::Method => SymbolKind::Method,
        Symbol::Function => SymbolKind::Function,
        Symbol::Class => SymbolKind::Class,
        Symbol::Struct => SymbolKind::Struct,
        Symbol::Enum => SymbolKind::Enum,
        Symbol::EnumMember => SymbolKind::EnumMember,
        Symbol::Keyword => SymbolKind::Key,
    }
}

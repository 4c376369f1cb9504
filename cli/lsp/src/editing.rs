//! Help with the text at the cursor: completion, hover and signatures.

use lsp_types::{
    ActiveParameter, CompletionItem, CompletionItemKind, CompletionParams, CompletionResponse, HoverParams,
    MarkupContent, MarkupKind, ParameterInformation, SignatureHelp, SignatureHelpParams,
    SignatureInformation,
};
use warpscope_protocol::Failure;
use warpscope_protocol::ide::{Complete, Completion, ExplainCall, Hover, Signature, Symbol};

use crate::workspace::Workspace;

pub fn complete(
    workspace: &mut Workspace,
    params: CompletionParams,
) -> Result<Option<CompletionResponse>, Failure> {
    let Some((_, cursor)) = workspace.cursor(&params.text_document_position_params) else { return Ok(None) };
    let item = |(index, Completion { label, symbol, detail, doc })| CompletionItem {
        label,
        kind: Some(completion_kind(symbol)),
        detail: Some(detail),
        documentation: markdown(doc).map(Into::into),
        // The nearest come first.
        sort_text: Some(format!("{index:06}")),
        ..CompletionItem::default()
    };
    let items: Vec<CompletionItem> =
        workspace.engine.ask(Complete(cursor))?.into_iter().enumerate().map(item).collect();
    Ok(Some(items.into()))
}

pub fn hover(workspace: &mut Workspace, params: HoverParams) -> Result<Option<lsp_types::Hover>, Failure> {
    let Some((_, cursor)) = workspace.cursor(&params.text_document_position_params) else { return Ok(None) };
    let card = workspace.engine.ask(Hover(cursor))?.and_then(markdown);
    Ok(card.map(|card| lsp_types::Hover { contents: card.into(), range: None }))
}

pub fn signatures(
    workspace: &mut Workspace,
    params: SignatureHelpParams,
) -> Result<Option<SignatureHelp>, Failure> {
    let Some((_, cursor)) = workspace.cursor(&params.text_document_position_params) else { return Ok(None) };
    let parameter = |text: String| ParameterInformation { label: text.into(), documentation: None };
    let information = |Signature { label, parameters, doc }| SignatureInformation {
        label,
        documentation: markdown(doc).map(Into::into),
        parameters: Some(parameters.into_iter().map(parameter).collect()),
        active_parameter: None,
    };
    Ok(workspace.engine.ask(ExplainCall(cursor))?.map(|found| SignatureHelp {
        signatures: found.list.into_iter().map(information).collect(),
        active_signature: Some(found.active),
        active_parameter: Some(ActiveParameter::Int(found.parameter)),
    }))
}

fn markdown(value: String) -> Option<MarkupContent> {
    (!value.is_empty()).then_some(MarkupContent { kind: MarkupKind::Markdown, value })
}

fn completion_kind(symbol: Symbol) -> CompletionItemKind {
    match symbol {
        Symbol::Variable => CompletionItemKind::Variable,
        Symbol::Field => CompletionItemKind::Field,
        Symbol::Constant => CompletionItemKind::Constant,
        Symbol::Property => CompletionItemKind::Property,
        Symbol::Method => CompletionItemKind::Method,
        Symbol::Function => CompletionItemKind::Function,
        Symbol::Class => CompletionItemKind::Class,
        Symbol::Struct => CompletionItemKind::Struct,
        Symbol::Enum => CompletionItemKind::Enum,
        Symbol::EnumMember => CompletionItemKind::EnumMember,
        Symbol::Keyword => CompletionItemKind::Keyword,
    }
}

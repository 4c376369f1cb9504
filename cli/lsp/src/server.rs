//! Hands each message to the code that answers it, and does the rest of the work when the editor is quiet.

use std::time::Duration;

use lsp_server::{ErrorCode, Notification, Request, Response, ResponseError};
use lsp_types::{
    CodeActionParams, DidChangeConfigurationParams, DidChangeTextDocumentParams,
    DidChangeWorkspaceFoldersParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams,
    DidSaveTextDocumentParams, LspNotificationMethod as Told, LspRequestMethod as Asked,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};
use warpscope_base::words::capitalized;
use warpscope_local::disk::absolute;
use warpscope_local::uri;
use warpscope_local::watch::Seen;
use warpscope_protocol::Failure;

use crate::checking::Checking;
use crate::diagnostics::Published;
use crate::settings::Settings;
use crate::workspace::Workspace;
use crate::{client, editing, navigation};

/// Compiling waits for a pause this long in the typing.
const PAUSE: Duration = Duration::from_millis(100);
/// Between two looks at the files that are not open, such as a launch.
const DISK_POLL: Duration = Duration::from_secs(1);
const INCREMENTAL_SYNC: u32 = 2;

#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    #[default]
    New,
    Serving,
    ShutDown,
}

#[derive(Default)]
pub struct Server {
    stage: Stage,
    workspace: Workspace,
    checking: Checking,
    published: Published,
    /// Something has changed since the programs were compiled.
    is_behind: bool,
    /// The files that they were compiled from.
    seen: Seen,
}

type Reply = Result<Json, ResponseError>;

fn error(code: ErrorCode, message: impl Into<String>) -> ResponseError {
    ResponseError { code: code as i32, message: message.into(), data: None }
}

fn parsed<P: DeserializeOwned>(params: Json) -> Result<P, ResponseError> {
    serde_json::from_value(params).map_err(|cause| error(ErrorCode::InvalidParams, cause.to_string()))
}

impl Server {
    pub fn exit_status(&self) -> u8 {
        u8::from(self.stage != Stage::ShutDown)
    }

    /// How long to wait for a message before the next [`Self::work`].
    pub fn patience(&self) -> Duration {
        if self.is_behind || self.checking.is_running() { PAUSE } else { DISK_POLL }
    }

    pub fn work(&mut self) {
        if self.stage != Stage::Serving {
            return;
        }
        if self.seen.has_changed() {
            self.workspace.forget_owners();
            self.is_behind = true;
        }
        self.catch_up();
        while self.checking.take_reply(&self.workspace) {
            self.published.replace(&self.workspace.documents, self.checking.marks());
        }
    }

    fn catch_up(&mut self) {
        if !std::mem::take(&mut self.is_behind) {
            return;
        }
        // The search for owners reads too many files to watch.
        for path in self.workspace.documents.paths() {
            self.workspace.owner_of(&path);
        }
        self.workspace.engine.disk.start_watching();
        self.checking.compile(&mut self.workspace);
        self.seen = self.workspace.engine.disk.stop_watching();
        self.published.replace(&self.workspace.documents, self.checking.marks());
    }

    pub fn answer(&mut self, Request { id, method, params }: Request) -> Response {
        let response_result = match (self.stage, Asked::from(method.as_str())) {
            (Stage::New, Asked::Initialize) => Ok(self.initialize(&params)),
            (Stage::New, _) => Err(error(ErrorCode::ServerNotInitialized, "`initialize` comes first")),
            (Stage::ShutDown, _) => Err(error(ErrorCode::InvalidRequest, "the server is shut down")),
            (Stage::Serving, asked) => self.serve(asked, params),
        };
        Response { id, response_result }
    }

    fn serve(&mut self, asked: Asked, params: Json) -> Reply {
        match asked {
            Asked::TextDocumentCompletion => self.call(editing::complete, params),
            Asked::TextDocumentHover => self.call(editing::hover, params),
            Asked::TextDocumentSignatureHelp => self.call(editing::signatures, params),
            Asked::TextDocumentDefinition => self.call(navigation::definition, params),
            Asked::TextDocumentReferences => self.call(navigation::references, params),
            Asked::TextDocumentRename => self.call(navigation::rename, params),
            Asked::TextDocumentDocumentSymbol => self.call(navigation::outline, params),
            Asked::TextDocumentCodeAction => {
                // An edit for an older text would land in the wrong place.
                self.catch_up();
                Ok(json!(
                    self.published.actions(&self.workspace.documents, &parsed::<CodeActionParams>(params)?)
                ))
            }
            Asked::Shutdown => {
                self.checking = Checking::default();
                self.stage = Stage::ShutDown;
                Ok(Json::Null)
            }
            other => Err(error(ErrorCode::MethodNotFound, format!("`{other}` is not served"))),
        }
    }

    fn call<P: DeserializeOwned, R: Serialize>(
        &mut self,
        handler: fn(&mut Workspace, P) -> Result<R, Failure>,
        params: Json,
    ) -> Reply {
        let result = handler(&mut self.workspace, parsed(params)?);
        result
            .map(|result| json!(result))
            .map_err(|failure| error(ErrorCode::RequestFailed, capitalized(failure.summary())))
    }

    /// It reads only the members that it needs, so that a client's odd capability does not keep it from starting.
    fn initialize(&mut self, params: &Json) -> Json {
        let named = params["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        self.workspace.folders =
            named.chain([&params["rootUri"]]).filter_map(|uri| uri::to_path(uri.as_str()?)).collect();
        self.workspace.folders.dedup();
        self.checking.can_show_progress = params["capabilities"]["window"]["workDoneProgress"] == true;
        self.configure(&params["initializationOptions"]);
        self.stage = Stage::Serving;

        let capabilities = json!({
            "textDocumentSync": { "openClose": true, "change": INCREMENTAL_SYNC, "save": { "includeText": false } },
            "completionProvider": { "triggerCharacters": [".", "@"] },
            "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
            "hoverProvider": true,
            "definitionProvider": true,
            "referencesProvider": true,
            "renameProvider": true,
            "documentSymbolProvider": true,
            "codeActionProvider": { "codeActionKinds": ["quickfix"] },
            "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
        });
        json!({ "capabilities": capabilities, "serverInfo": { "name": "Warpscope", "version": env!("CARGO_PKG_VERSION") } })
    }

    fn configure(&mut self, json: &Json) {
        let folder = self.workspace.folders.first().cloned().unwrap_or_else(|| absolute(""));
        match Settings::read(json, &folder) {
            Ok(Some(settings)) => self.workspace.settings = settings,
            Ok(None) => {}
            Err(problem) => client::warn(format!("Warpscope's settings were not taken: {problem}")),
        }
    }

    pub fn hear(&mut self, Notification { method, params }: Notification) {
        if self.stage == Stage::Serving
            && let Err(refusal) = self.take(Told::from(method.as_str()), params)
        {
            client::log(format!("`{method}` was ignored: {}", refusal.message));
        }
    }

    fn take(&mut self, told: Told, params: Json) -> Result<(), ResponseError> {
        match told {
            Told::TextDocumentDidChange => {
                self.change(parsed(params)?);
                self.is_behind = true;
                return Ok(());
            }
            Told::TextDocumentDidSave => {
                self.save(&parsed(params)?);
                return Ok(());
            }
            Told::TextDocumentDidOpen => self.open(parsed(params)?),
            Told::TextDocumentDidClose => self.close(&parsed(params)?),
            Told::WorkspaceDidChangeConfiguration => {
                self.configure(&parsed::<DidChangeConfigurationParams>(params)?.settings)
            }
            Told::WorkspaceDidChangeWorkspaceFolders => self.change_folders(parsed(params)?),
            Told::WorkspaceDidChangeWatchedFiles => {}
            _ => return Ok(()),
        }
        self.workspace.forget_owners();
        self.is_behind = true;
        Ok(())
    }

    fn open(&mut self, params: DidOpenTextDocumentParams) {
        let text = params.text_document.text.clone();
        let path = self.workspace.documents.open(params.text_document);
        self.workspace.engine.disk.set_unsaved(&path, Some(text));
    }

    fn change(
        &mut self,
        DidChangeTextDocumentParams { text_document, content_changes }: DidChangeTextDocumentParams,
    ) {
        let Workspace { documents, engine, .. } = &mut self.workspace;
        let Some(path) = documents.path_of(&text_document.text_document_identifier.uri) else { return };
        let Some(document) = documents.get_mut(&path) else { return };
        content_changes.into_iter().for_each(|change| document.change(change));
        document.version = text_document.version;
        engine.disk.set_unsaved(&path, Some(document.text.clone()));
    }

    fn save(&mut self, params: &DidSaveTextDocumentParams) {
        self.workspace.forget_owners();
        self.is_behind = true;
        self.catch_up();
        if self.workspace.settings.checks_on_save
            && let Some(path) = self.workspace.documents.path_of(&params.text_document.uri)
        {
            self.checking.check(&path);
        }
    }

    fn close(&mut self, params: &DidCloseTextDocumentParams) {
        let Workspace { documents, engine, .. } = &mut self.workspace;
        let Some(path) = documents.path_of(&params.text_document.uri) else { return };
        self.published.close(documents, &path);
        documents.close(&path);
        engine.disk.set_unsaved(&path, None);
    }

    fn change_folders(&mut self, DidChangeWorkspaceFoldersParams { event }: DidChangeWorkspaceFoldersParams) {
        let removed: Vec<String> =
            event.removed.iter().filter_map(|folder| uri::to_path(&folder.uri.0)).collect();
        self.workspace.folders.retain(|folder| !removed.contains(folder));
        self.workspace.folders.extend(event.added.iter().filter_map(|folder| uri::to_path(&folder.uri.0)));
    }
}

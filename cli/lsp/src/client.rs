//! The editor, on standard input and output.

use std::time::Duration;

use lsp_server::{Message, Notification};
use lsp_types::{
    LogMessageNotification, LogMessageParams, MessageType, ShowMessageNotification, ShowMessageParams,
};
use serde_json::json;
use warpscope_local::framing::{self, Frames};

pub struct Client(Frames);

pub enum Heard {
    Message(Message),
    Nothing,
    End,
}

impl Client {
    pub fn open() -> Self {
        Self(Frames::open())
    }

    pub fn listen(&mut self, wait: Duration) -> Heard {
        while let Some(body) = self.0.next_body(wait) {
            match body.and_then(|body| serde_json::from_slice(&body).map_err(|error| error.to_string())) {
                Ok(message) => return Heard::Message(message),
                Err(problem) => refuse_unreadable(&problem),
            }
        }
        if self.0.has_ended() { Heard::End } else { Heard::Nothing }
    }
}

/// JSON-RPC answers such a message under no id, which the crate's `Response` cannot hold.
fn refuse_unreadable(problem: &str) {
    let error = json!({ "code": lsp_server::ErrorCode::ParseError as i32, "message": problem });
    framing::send(&json!({ "jsonrpc": "2.0", "id": null, "error": error }));
}

pub fn send(message: impl Into<Message>) {
    let mut json = json!(message.into());
    json["jsonrpc"] = "2.0".into();
    framing::send(&json);
}

pub fn notify<N: lsp_types::Notification>(params: N::Params) {
    send(Notification::new(N::METHOD.to_string(), params));
}

pub fn log(message: String) {
    notify::<LogMessageNotification>(LogMessageParams { kind: MessageType::Info, message });
}

pub fn warn(message: String) {
    notify::<ShowMessageNotification>(ShowMessageParams { kind: MessageType::Warning, message });
}

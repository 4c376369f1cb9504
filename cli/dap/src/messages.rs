//! Requests, and the arguments that the adapter reads. Any others are ignored, since clients add their own.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};
use warpscope_local::input::LinkSettings;
use warpscope_protocol::Failure;

/// The body of a response.
pub type Reply<T = Json> = Result<T, Refusal>;

/// Why a request failed, for the user.
pub struct Refusal(pub String);

impl From<String> for Refusal {
    fn from(message: String) -> Self {
        Self(message)
    }
}

impl From<&str> for Refusal {
    fn from(message: &str) -> Self {
        Self(message.into())
    }
}

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Self {
        failure.summary().into()
    }
}

#[derive(Deserialize)]
pub struct Request {
    pub seq: i64,
    #[serde(default)]
    pub command: String,
    #[serde(default)]
    arguments: Json,
}

impl Request {
    /// `None` for an event or a response, which a client has no cause to send.
    pub fn parse(body: &[u8]) -> Result<Option<Self>, String> {
        let message: Json =
            serde_json::from_slice(body).map_err(|error| format!("it is not JSON: {error}"))?;
        if message["type"] == "event" || message["type"] == "response" {
            return Ok(None);
        }
        serde_json::from_value(message).map_err(|error| format!("it is no request: {error}"))
    }

    pub fn arguments<T: DeserializeOwned>(&self) -> Reply<T> {
        // Lua has one value for an empty object and an empty list.
        let is_empty = self.arguments.is_null() || self.arguments == json!([]);
        let arguments = if is_empty { json!({}) } else { self.arguments.clone() };
        serde_json::from_value(arguments)
            .map_err(|error| format!("the arguments of `{}` are wrong: {error}", self.command).into())
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Initialize {
    pub lines_start_at1: Option<bool>,
    pub columns_start_at1: Option<bool>,
    pub path_format: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Launch {
    pub program: String,
    pub launch: Option<String>,
    pub stop_on_entry: Option<bool>,
    pub no_debug: Option<bool>,
    pub cwd: Option<String>,
    #[serde(flatten)]
    pub link: LinkSettings,
}

#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Source {
    pub path: Option<String>,
    pub source_reference: Option<u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ReadSource {
    pub source: Option<Source>,
    pub source_reference: Option<u32>,
}

#[derive(Deserialize)]
pub struct SetBreakpoints {
    pub source: Source,
    pub breakpoints: Option<Vec<SourceBreakpoint>>,
    /// The older form.
    pub lines: Option<Vec<u32>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SourceBreakpoint {
    pub line: u32,
    pub condition: Option<String>,
    pub hit_condition: Option<String>,
    pub log_message: Option<String>,
}

#[derive(Deserialize)]
pub struct SetExceptionBreakpoints {
    pub filters: Option<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DataBreakpointInfo {
    pub name: String,
    pub variables_reference: Option<u32>,
    pub frame_id: Option<u32>,
}

#[derive(Deserialize)]
pub struct SetDataBreakpoints {
    pub breakpoints: Vec<DataBreakpoint>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DataBreakpoint {
    pub data_id: String,
    pub access_type: Option<String>,
    pub condition: Option<String>,
    pub hit_condition: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Step {
    pub thread_id: Option<u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StackTrace {
    pub thread_id: u32,
    pub start_frame: Option<usize>,
    pub levels: Option<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Scopes {
    pub frame_id: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Variables {
    pub variables_reference: u32,
    pub filter: Option<String>,
    pub start: Option<u32>,
    pub count: Option<u32>,
}

/// Also of `whoWrote`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Evaluate {
    pub expression: String,
    pub frame_id: Option<u32>,
    pub context: Option<String>,
}

/// Whether an optional text says anything. Clients send a cleared field as an empty one.
pub fn is_given(text: Option<&String>) -> bool {
    text.is_some_and(|text| !text.trim().is_empty())
}

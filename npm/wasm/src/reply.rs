//! What goes back to JavaScript: a call's value, and the errors and news that it caused.

use std::cell::RefCell;
use std::error::Error;
use std::fmt;

use serde::Serialize;
use serde_json::Value;
use warpscope_webgpu::wgc::device::Device;
use warpscope_webgpu::wgt::error::{self as gpu_error, ErrorType, WebGpuError};

/// JavaScript throws it.
pub struct TypeError(pub String);

pub type Outcome = Result<Value, TypeError>;

/// npm/src/engine.ts describes the members.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Reply {
    #[serde(skip_serializing_if = "Value::is_null")]
    pub value: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub type_error: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lost: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub output: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub projects: Vec<(String, String)>,
}

thread_local! {
    /// What wgpu's callbacks heard. They run within a call on their own device, so its reply takes them.
    static EVENTS: RefCell<Reply> = RefCell::default();
}

impl Reply {
    pub fn take_events(&mut self) {
        let Self { errors, lost, .. } = EVENTS.take();
        self.errors = errors;
        self.lost = lost;
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a reply is plain data")
    }
}

pub fn listen_to(device: &Device) {
    device.on_uncaptured_error(std::sync::Arc::new(|error| {
        EVENTS.with_borrow_mut(|events| events.errors.push(of_scope(&error)));
    }));
    device.set_device_lost_closure(Box::new(|_, message| {
        EVENTS.with_borrow_mut(|events| events.lost = Some(message));
    }));
}

/// A device that is freed says that it is lost, which is no news for the next call's device.
pub fn forget_events() {
    EVENTS.take();
}

pub fn of_scope(error: &gpu_error::Error) -> Value {
    match error {
        gpu_error::Error::Validation { source, .. } => error_json(ErrorType::Validation, source.as_ref()),
        gpu_error::Error::OutOfMemory { source } => error_json(ErrorType::OutOfMemory, source.as_ref()),
        gpu_error::Error::Internal { source, .. } => error_json(ErrorType::Internal, source.as_ref()),
    }
}

/// Its message has a line for each cause.
pub fn error_json(kind: ErrorType, error: &(dyn Error + 'static)) -> Value {
    let kind = match kind {
        ErrorType::Validation => "validation",
        ErrorType::OutOfMemory => "out-of-memory",
        ErrorType::Internal | ErrorType::DeviceLost => "internal",
    };
    let causes: Vec<String> =
        std::iter::successors(Some(error), |&error| error.source()).map(ToString::to_string).collect();
    serde_json::json!({ "type": kind, "message": causes.join("\n  ") })
}

/// A validation error that only JavaScript can see.
#[derive(Debug)]
pub struct Refusal(pub String);

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl Error for Refusal {}

impl WebGpuError for Refusal {
    fn webgpu_error_type(&self) -> ErrorType {
        ErrorType::Validation
    }
}

//! What a WGSL project says about joining its files, and what the files ask for in turn.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::source::{FileId, Sources, Span};

/// The launch keys `defines`, `include` and `dialect`. The command writes `-D`, `-I` and `--dialect` into them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LinkOptions {
    pub defines: BTreeMap<String, Define>,
    /// Folders, named as the project's files are.
    pub include: Vec<String>,
    pub dialect: Option<Dialect>,
    /// The files are a capture's: plain WGSL as a browser got it, with nothing to join.
    pub is_verbatim: bool,
    /// Those of a test case, which get kernels of their own.
    pub calls: Vec<Call>,
}

/// A key of a case's `expect.returns`: an expression, after any statements that it needs.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Call {
    pub text: String,
    pub span: Span,
}

impl Call {
    /// The name of the kernel that makes a case's call of this index.
    pub fn entry(index: usize) -> String {
        format!("warpscope_call_{}", index + 1)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Define {
    /// `-D NAME`, or `true`.
    On,
    /// `false`. It is not defined, and that is on purpose.
    Off,
    Text(String),
}

/// Directives and a prelude that cannot be assumed from the text alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Dialect {
    ComputeToys,
}

/// A name that the files test or use, and that a launch may therefore define.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DefineUse {
    pub name: String,
    /// Its first use.
    pub span: Span,
    /// It is only ever tested for being on. Otherwise its value matters.
    pub is_flag: bool,
    /// What the files define it as when the launch does not.
    pub default: Option<String>,
}

impl LinkOptions {
    /// From a project's launch, without its calls. What is ill-formed is left out: reading the launch as a whole reports it.
    pub fn of(sources: &Sources) -> Self {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Keys {
            defines: Json,
            include: Json,
            dialect: Json,
            capture: Json,
        }
        let keys: Keys = serde_json::from_str(&sources.file(FileId::LAUNCH).text).unwrap_or_default();
        let defines = keys.defines.as_object().into_iter().flatten();
        let folders = keys.include.as_array().into_iter().flatten();
        Self {
            defines: defines
                .filter_map(|(name, value)| Some((name.clone(), Define::from_json(value)?)))
                .collect(),
            include: folders.filter_map(Json::as_str).map(String::from).collect(),
            dialect: keys.dialect.as_str().and_then(Dialect::named),
            is_verbatim: !keys.capture.is_null(),
            calls: Vec::new(),
        }
    }
}

impl Define {
    /// `None` unless it is a boolean, a number or a string.
    pub fn from_json(value: &Json) -> Option<Self> {
        match value {
            Json::Bool(true) => Some(Self::On),
            Json::Bool(false) => Some(Self::Off),
            Json::Number(number) => Some(Self::Text(number.to_string())),
            Json::String(text) => Some(Self::Text(text.clone())),
            Json::Null | Json::Array(_) | Json::Object(_) => None,
        }
    }
}

impl Dialect {
    pub const ALL: &[Self] = &[Self::ComputeToys];

    pub fn name(self) -> &'static str {
        match self {
            Self::ComputeToys => "compute.toys",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|dialect| dialect.name() == name)
    }
}

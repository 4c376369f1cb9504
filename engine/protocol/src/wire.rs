//! How a question and its reply travel between the page and a worker.
//!
//! The format is postcard, whose decoders are a fraction of the size of a self-describing format's. Its price is
//! that a field of free JSON needs `#[serde(with = "warpscope_base::json::as_text")]`.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use warpscope_base::file_bytes::{self, FileBytes};
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::invariant::OrBroken;

/// A question for the engine.
pub trait Ask: Serialize + DeserializeOwned + 'static {
    /// Unique among questions.
    const NAME: &'static str;
    type Reply: Serialize + DeserializeOwned + 'static;
}

/// Makes each type a question, named after it: `asks! { Run => RunReport, }`.
#[macro_export]
macro_rules! asks {
    ($($ask:ty => $reply:ty),* $(,)?) => {$(
        impl $crate::Ask for $ask {
            const NAME: &'static str = concat!(module_path!(), "::", stringify!($ask));
            type Reply = $reply;
        }
    )*};
}

/// Why a question has no reply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Failure {
    /// The program, its launch or the question is wrong. Never empty.
    Refused(Vec<Finding>),
    Cancelled,
}

impl Failure {
    /// A refusal that belongs to no place in a file.
    pub fn because(message: impl Into<String>) -> Self {
        Finding::new(Kind::LaunchError, None, message).into()
    }

    pub fn into_findings(self) -> Vec<Finding> {
        if let Self::Refused(findings) = self { findings } else { Vec::new() }
    }

    /// One line for a status bar.
    pub fn summary(&self) -> &str {
        match self {
            Self::Refused(findings) => {
                let first_error = findings.iter().find(|finding| finding.is_error());
                first_error.or(findings.first()).map_or("", |finding| &finding.message)
            }
            Self::Cancelled => "stopped",
        }
    }
}

impl From<Finding> for Failure {
    fn from(finding: Finding) -> Self {
        Self::Refused(vec![finding])
    }
}

impl From<Vec<Finding>> for Failure {
    fn from(findings: Vec<Finding>) -> Self {
        Self::Refused(findings)
    }
}

/// How far a question that takes long has come.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub text: String,
    /// From 0 to 1, where it is known.
    pub fraction: Option<f64>,
}

/// A message, with the contents of its data files beside it, where they need not be copied.
#[derive(Clone, Debug, PartialEq)]
pub struct Encoded {
    pub body: Vec<u8>,
    pub files: Vec<FileBytes>,
}

/// One without files.
impl From<Vec<u8>> for Encoded {
    fn from(body: Vec<u8>) -> Self {
        Self { body, files: Vec::new() }
    }
}

pub fn encode(message: &impl Serialize) -> Encoded {
    let mut files = Vec::new();
    let body = file_bytes::aside(&mut files, || postcard::to_allocvec(message));
    Encoded { body: body.ok().or_broken("every message of the protocol can be written by postcard"), files }
}

pub fn decode<T: DeserializeOwned>(message: &Encoded) -> Result<T, Failure> {
    file_bytes::aside(&mut message.files.clone(), || postcard::from_bytes(&message.body)).map_err(|error| {
        Failure::because(format!("the page and its engine do not match ({error}); reload the page"))
    })
}

/// Words that travel as one block of bytes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "serde_bytes::ByteBuf", into = "serde_bytes::ByteBuf")]
pub struct WordBlock(pub Vec<u32>);

impl From<serde_bytes::ByteBuf> for WordBlock {
    fn from(bytes: serde_bytes::ByteBuf) -> Self {
        Self(bytemuck::pod_collect_to_vec(&bytes))
    }
}

impl From<WordBlock> for serde_bytes::ByteBuf {
    fn from(block: WordBlock) -> Self {
        Self::from(bytemuck::cast_slice(&block.0))
    }
}

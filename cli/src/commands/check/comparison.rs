//! `--compare`: with a GPU now, or for a capture with what its GPU left then.

use serde_json::{Value as Json, json};
use warpscope_base::difference::Difference;
use warpscope_base::finding::Moment;
use warpscope_base::source::{Sources, Span};
use warpscope_launch::capture::is_capture;
use warpscope_local::Engine;
use warpscope_protocol::Failure;
use warpscope_protocol::capture::CompareCapture;
use warpscope_protocol::check::Compare;

use crate::result;

pub struct Comparison {
    summary: String,
    dispatches: u64,
    pub mismatch: Option<Mismatch>,
}

pub struct Mismatch {
    /// The members of its JSON object that say where it is.
    place: Json,
    difference: Difference,
    store: Option<(Span, Moment)>,
    advice: String,
}

impl Comparison {
    pub fn make(engine: &mut Engine, question: Compare) -> Result<Self, Failure> {
        if is_capture(question.recording.project()) {
            return Self::with_results(engine, question);
        }
        let comparison = engine.ask(question)?;
        let summary = comparison.summary();
        let mismatch = comparison.mismatch.map(|mismatch| Mismatch {
            place: json!({ "kernel": mismatch.kernel }),
            difference: mismatch.difference,
            store: mismatch.store,
            advice: mismatch.advice,
        });
        Ok(Self { summary, dispatches: comparison.dispatches, mismatch })
    }

    fn with_results(engine: &mut Engine, question: Compare) -> Result<Self, Failure> {
        let Compare { recording, max_steps, tolerance } = question;
        let comparison = engine.ask(CompareCapture { recording, max_steps, tolerance })?;
        let mismatch = comparison.first().cloned().map(|mismatch| Mismatch {
            place: json!({
                "dispatch": mismatch.dispatch.map(|index| index + 1),
                "dispatch_label": mismatch.label,
                "buffer": mismatch.buffer,
                "reason": mismatch.reason,
            }),
            difference: mismatch.difference,
            store: mismatch.store,
            advice: mismatch.advice,
        });
        Ok(Self { summary: comparison.summary(), dispatches: comparison.compared.into(), mismatch })
    }

    pub fn to_json(&self, sources: &Sources) -> Json {
        let mismatch = self.mismatch.as_ref().map(|Mismatch { place, difference, store, .. }| {
            let mut json = place.clone();
            json["element"] = json!(difference.element);
            json["simulator"] = json!(difference.values[0]);
            json["gpu"] = json!(difference.values[1]);
            json["count"] = json!(difference.count);
            json["line"] = json!(store.map(|(span, _)| sources.line(span)));
            json
        });
        json!({ "dispatches": self.dispatches, "mismatch": mismatch })
    }

    pub fn print(&self, sources: &Sources) {
        result::remark(&format!("compare: {}", self.summary));
        let Some(mismatch) = &self.mismatch else { return };
        if let Some((span, _)) = mismatch.store {
            result::remark(&format!(
                "  stored at {}:{}: {}",
                sources.file(span.file).name,
                sources.line(span),
                sources.text(span)
            ));
        }
        result::remark(&format!("  help: {}", mismatch.advice));
    }
}

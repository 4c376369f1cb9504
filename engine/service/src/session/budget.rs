//! How far a run may go, and the slices in which it goes there.

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::limits::{DEFAULT_MAX_STEPS, DEFAULT_MAX_TURNS};
use warpscope_base::machine::{Clock, Until};
use warpscope_base::source::Span;

/// A slice is a few milliseconds, whether its turns are of one thread or of thousands.
const SLICE: Until = Until { position: 20_000, steps: 2_000_000 };

#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    max_steps: Option<u64>,
    end: Until,
}

impl Budget {
    /// So many steps from `start`, or the default limits.
    pub fn new(max_steps: Option<u64>, start: Clock) -> Self {
        let end = Until {
            position: max_steps.map_or(start.position + DEFAULT_MAX_TURNS, |_| u64::MAX),
            steps: start.steps.saturating_add(max_steps.unwrap_or(DEFAULT_MAX_STEPS)),
        };
        Self { max_steps, end }
    }

    /// Where the next slice ends; or the limit's finding, at `span`, when the budget is spent.
    pub fn slice(&self, now: Clock, span: Option<Span>) -> Result<Until, Finding> {
        let reached = if now.steps >= self.end.steps {
            format!("the limit of {} steps", self.max_steps.unwrap_or(DEFAULT_MAX_STEPS))
        } else if now.position >= self.end.position {
            format!(
                "the default limit of {DEFAULT_MAX_TURNS} statements one after another ({} steps)",
                now.steps
            )
        } else {
            let position = (now.position + SLICE.position).min(self.end.position);
            return Ok(Until { position, steps: (now.steps + SLICE.steps).min(self.end.steps) });
        };
        Err(Finding::new(Kind::Limit, span, format!("the program was still running at {reached}"))
            .with_help("look for a loop that never ends, or raise the limit: `--max-steps`, or Tools → Step limit in the page"))
    }
}

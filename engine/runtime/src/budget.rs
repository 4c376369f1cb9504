//! How far a run may go, and the slices in which it goes there.

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::limits::{DEFAULT_MAX_STEPS, DEFAULT_MAX_TURNS};
use warpscope_base::machine::{Clock, Until};
use warpscope_base::source::Span;

/// A slice is a few milliseconds, whether its turns are of one thread or of thousands.
const SLICE: Until = Until { position: 20_000, steps: 2_000_000 };

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    max_steps: u64,
    end: Until,
}

impl Budget {
    /// So many steps from `start`, or the default limits.
    pub fn new(max_steps: Option<u64>, start: Clock) -> Self {
        // A loop of one thread takes few steps for its time, so the default limits turns too. The user's own limit
        // is the only one.
        let last_position = if max_steps.is_some() { u64::MAX } else { start.position + DEFAULT_MAX_TURNS };
        let max_steps = max_steps.unwrap_or(DEFAULT_MAX_STEPS);
        Self {
            max_steps,
            end: Until { position: last_position, steps: start.steps.saturating_add(max_steps) },
        }
    }

    /// Where the next slice ends; or the limit's finding, at `span`, when the budget is spent.
    pub fn slice(&self, now: Clock, span: Option<Span>) -> Result<Until, Finding> {
        if now.steps >= self.end.steps {
            return Err(still_running_at(&format!("the limit of {} steps", self.max_steps), span));
        }
        if now.position >= self.end.position {
            let limit = format!(
                "the default limit of {DEFAULT_MAX_TURNS} statements one after another ({} steps)",
                now.steps
            );
            return Err(still_running_at(&limit, span));
        }
        Ok(Until {
            position: (now.position + SLICE.position).min(self.end.position),
            steps: (now.steps + SLICE.steps).min(self.end.steps),
        })
    }
}

fn still_running_at(limit: &str, span: Option<Span>) -> Finding {
    Finding::new(Kind::Limit, span, format!("the program was still running at {limit}")).with_help(
        "look for a loop that never ends, or raise the limit: `--max-steps`, or Tools → Step limit in the page",
    )
}

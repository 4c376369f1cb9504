//! The actions of a recording that the simulator has time for.
//!
//! A GPU plays in a minute what the simulator needs hours for. So past an allowance, only what does not repeat
//! is taken. Whoever follows an itinerary says what it took, since that is another run than the user's.

use warpscope_base::action::Action;
use warpscope_base::machine::{Clock, Until};
use warpscope_launch::recording::Actions;

/// A few seconds with every check on.
const ALLOWANCE: Until = Until { position: 3_000_000, steps: 30_000_000 };

pub(crate) struct Itinerary<'a> {
    actions: &'a Actions,
    /// The index of the next action, until the allowance is spent.
    next: usize,
    /// Where the allowance ends.
    end: Until,
    /// From then on: those of the remaining actions that do not repeat.
    outline: Option<std::vec::IntoIter<Action>>,
}

impl<'a> Itinerary<'a> {
    /// The actions from an index on, for a run whose clock says `now`.
    pub fn new(actions: &'a Actions, from: usize, now: Clock) -> Self {
        let end = Until { position: now.position + ALLOWANCE.position, steps: now.steps + ALLOWANCE.steps };
        Self { actions, next: from, end, outline: None }
    }

    /// Every action, with no allowance.
    pub fn whole(actions: &'a Actions) -> Self {
        Self { actions, next: 0, end: Until::END, outline: None }
    }

    /// The action to take when the run's clock says `now`.
    pub fn next(&mut self, now: Clock) -> Option<Action> {
        let is_out_of_time = now.position >= self.end.position || now.steps >= self.end.steps;
        if is_out_of_time {
            let outline =
                self.outline.get_or_insert_with(|| self.actions.outline_from(self.next).into_iter());
            return outline.next();
        }
        let action = self.actions.get(self.next);
        self.next += 1;
        action
    }
}

//! What an editor edits.

use leptos::prelude::*;
use serde_json::Value as Json;
use warpscope_protocol::panel::Part;

/// Why the last value was refused, if it was.
pub type Problem = RwSignal<Option<String>>;

/// A value, and the way to change it.
#[derive(Clone, Copy)]
pub struct Bound {
    pub value: Memo<Json>,
    pub set: Callback<Json>,
    pub read_only: bool,
}

impl Bound {
    pub fn new(
        value: impl Fn() -> Json + Send + Sync + 'static,
        set: impl Fn(Json) + Send + Sync + 'static,
    ) -> Self {
        Self { value: Memo::new(move |_| value()), set: Callback::new(set), read_only: false }
    }

    /// A member, a component or an item of the value. Setting it sets the whole.
    pub fn part(self, part: &Part) -> Self {
        let value = {
            let part = part.clone();
            move || part.of(&self.value.read()).clone()
        };
        let set = {
            let part = part.clone();
            move |value| self.set.run(part.replaced(self.value.get_untracked(), value))
        };
        Self { read_only: self.read_only || part.read_only, ..Self::new(value, set) }
    }

    /// A string without its quotes, and anything else as JSON. It is tracked.
    pub fn text(self) -> String {
        match &*self.value.read() {
            Json::String(text) => text.clone(),
            other => other.to_string(),
        }
    }

    /// Takes the value that was typed, or shows why it is refused.
    pub fn set_or_refuse(self, typed: Result<Json, String>, problem: Problem) {
        match typed {
            Ok(value) => {
                self.set.run(value);
                problem.set(None);
            }
            Err(reason) => problem.set(Some(reason)),
        }
    }
}

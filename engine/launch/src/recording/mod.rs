//! A run as a value: its sources, its launch at the start, and what the user then did.
//!
//! The simulator is deterministic, so whoever has a recording can have that run again. Every result carries the
//! [`Identity`] of the recording that it came from, which tells a stale one without anybody having to clear it.

mod actions;
mod identity;
mod journal;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use warpscope_base::action::Action;
use warpscope_base::source::Project;

pub use self::actions::{Actions, Tally};
pub use self::identity::{Change, Identity, hash};
pub use self::journal::Journal;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Parts", into = "Parts")]
pub struct Recording {
    project: Arc<Project>,
    actions: Actions,
    /// With no actions.
    start: Identity,
}

/// What travels. The hashes are made anew.
#[derive(Serialize, Deserialize)]
struct Parts {
    project: Arc<Project>,
    actions: Actions,
}

impl Recording {
    pub fn new(project: Arc<Project>, actions: Actions) -> Self {
        let start = Identity::of_start(&project, hash(&project.data));
        Self { project, actions, start }
    }

    /// With its launch at the start.
    pub fn project(&self) -> &Arc<Project> {
        &self.project
    }

    pub fn actions(&self) -> &Actions {
        &self.actions
    }

    pub fn identity(&self) -> Identity {
        self.start.after(self.actions.hash())
    }

    /// Its identity before any action, after the first, and so on to its own.
    pub fn identities(&self) -> impl Iterator<Item = Identity> {
        self.actions.hashes().map(|actions| self.start.after(actions))
    }

    pub fn push(&mut self, action: Action) {
        self.actions.push(action);
    }

    pub fn with_actions(&self, actions: Actions) -> Self {
        Self { project: self.project.clone(), actions, start: self.start }
    }

    /// Of another project. It is made at every keystroke, so data that has not changed is not hashed again.
    pub fn with_project(&self, project: Arc<Project>, actions: Actions) -> Self {
        let data = if project.data == self.project.data { self.start.data() } else { hash(&project.data) };
        Self { start: Identity::of_start(&project, data), project, actions }
    }
}

impl Default for Recording {
    fn default() -> Self {
        Project::default().into()
    }
}

impl From<Project> for Recording {
    fn from(project: Project) -> Self {
        Self::new(Arc::new(project), Actions::default())
    }
}

impl From<Parts> for Recording {
    fn from(Parts { project, actions }: Parts) -> Self {
        Self::new(project, actions)
    }
}

impl From<Recording> for Parts {
    fn from(Recording { project, actions, .. }: Recording) -> Self {
        Self { project, actions }
    }
}

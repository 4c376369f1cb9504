//! Telling recordings apart, and saying how two differ.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};
use warpscope_base::source::Project;

/// A hash of each part of a recording. It holds for one build of Warpscope, and is never stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    files: u64,
    launch: u64,
    data: u64,
    actions: u64,
}

pub fn hash(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Identity {
    pub(super) fn of_start(project: &Project, data: u64) -> Self {
        Self { files: hash(&project.files), launch: hash(&project.launch.text), data, actions: 0 }
    }

    pub(super) fn after(self, actions: u64) -> Self {
        Self { actions, ..self }
    }

    pub(super) fn data(self) -> u64 {
        self.data
    }

    /// The first part in which another differs.
    pub fn change_to(self, other: Self) -> Option<Change> {
        if self.files != other.files {
            Some(Change::Program)
        } else if (self.launch, self.data) != (other.launch, other.data) {
            Some(Change::Inputs)
        } else if self.actions != other.actions {
            Some(Change::Actions)
        } else {
            None
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Program,
    /// The launch or a data file.
    Inputs,
    Actions,
}

impl Change {
    /// "The program has changed since it was checked", for the participle "checked".
    pub fn since_it_was(self, participle: &str) -> String {
        format!("{} since it was {participle}", self.in_words())
    }

    pub fn in_words(self) -> &'static str {
        match self {
            Self::Program => "The program has changed",
            Self::Inputs => "The launch or a control has changed",
            Self::Actions => "The run has gone on",
        }
    }
}

//! The editor's questions.

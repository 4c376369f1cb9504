//! Programs, and what their authors would be told.

mod operations;
mod rules;

//! What features add to a link, and never to a saved project.

use std::cell::RefCell;

use serde_json::Value as Json;
use warpscope_base::source::Project;

#[derive(Clone, Copy)]
pub struct Addition {
    pub key: &'static str,
    pub what: &'static str,
    pub state: fn(&Project) -> Option<Json>,
}

thread_local! {
    static ADDITIONS: RefCell<Vec<Addition>> = RefCell::default();
}

/// Lets a link hold passing state, which `app().extras[key]` has when the link is opened. `what` ends the
/// sentence "It also holds …", and `state` is given the project as the link has it.
pub fn add_to_links(key: &'static str, what: &'static str, state: fn(&Project) -> Option<Json>) {
    ADDITIONS.with_borrow_mut(|all| all.push(Addition { key, what, state }));
}

pub fn is_for_links_only(key: &str) -> bool {
    ADDITIONS.with_borrow(|all| all.iter().any(|addition| addition.key == key))
}

pub fn all() -> Vec<Addition> {
    ADDITIONS.with_borrow(Vec::clone)
}

//! The keys that are held over a picture, for a program that reads them while it plays.

use std::cell::RefCell;
use std::collections::BTreeSet;

use warpscope_base::action::Action;
use warpscope_protocol::panel::HELD_KEYS;
use web_sys::KeyboardEvent;

use super::animation;
use crate::run;

thread_local! {
    static HELD: RefCell<BTreeSet<u8>> = RefCell::default();
}

/// Says whether the program took it. Shortcuts, and the keys that leave the picture, stay the page's.
pub fn press(event: &KeyboardEvent) -> bool {
    let is_for_page = event.ctrl_key()
        || event.meta_key()
        || event.alt_key()
        || event.key() == "Tab"
        || event.key().starts_with('F') && event.key().len() > 1;
    let is_read = animation::current().takes_keys && run::state().is_playing.get_untracked();
    let Ok(code) = u8::try_from(event.key_code()) else { return false };
    if is_for_page || !is_read {
        return false;
    }
    event.prevent_default();
    if HELD.with_borrow_mut(|held| held.insert(code)) {
        report();
    }
    true
}

pub fn release(event: &KeyboardEvent) {
    let was_held = |code: u8| HELD.with_borrow_mut(|held| held.remove(&code));
    if u8::try_from(event.key_code()).is_ok_and(was_held) {
        report();
    }
}

/// The picture has lost the focus, and will not hear of their release.
pub fn release_all() {
    if !HELD.take().is_empty() {
        report();
    }
}

fn report() {
    // An action that the run cannot take would start another.
    if run::state().is_current.get_untracked() {
        let value = HELD.with_borrow(|held| held.iter().copied().collect());
        run::intend(|controller| controller.act(Action::Set { path: HELD_KEYS.into(), value }));
    }
}

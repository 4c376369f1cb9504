//! The places in the shell where a feature can add elements of its own.

use std::cell::RefCell;

use leptos::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// Choosing what to work on.
    BarLeft,
    /// Running it.
    BarMiddle,
    BarRight,
    /// At the right of the file tabs.
    EditorTools,
    /// At the right of the bar above an animation.
    PictureTools,
    /// The full width under the bar.
    UnderBar,
    StatusBar,
    /// Dialogs.
    Overlay,
}

#[derive(Clone)]
struct Part {
    slot: Slot,
    order: i32,
    view: ViewFn,
}

thread_local! {
    static PARTS: RefCell<Vec<Part>> = RefCell::default();
}

/// Adds elements to a slot; lower orders come first. For use in a feature's `install`.
pub fn add(slot: Slot, order: i32, view: impl Into<ViewFn>) {
    PARTS.with_borrow_mut(|parts| parts.push(Part { slot, order, view: view.into() }));
}

/// The views of all that has been added to it.
pub fn slot(slot: Slot) -> Vec<AnyView> {
    let mut parts = PARTS.with_borrow(Vec::clone);
    parts.retain(|part| part.slot == slot);
    parts.sort_by_key(|part| part.order);
    parts.iter().map(|part| part.view.run()).collect()
}

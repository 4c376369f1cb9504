//! Small services of the browser: the clipboard, timers, preferences and focus.

use std::time::Duration;

use gloo::timers::callback::Timeout;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Element, HtmlElement, HtmlInputElement, KeyboardEvent, ResizeObserver, Storage};

/// Whether the browser allowed it.
pub async fn copy_text(text: &str) -> bool {
    // Outside a secure context there is no `clipboard` to call.
    window().is_secure_context()
        && JsFuture::from(window().navigator().clipboard().write_text(text)).await.is_ok()
}

/// Follows a value once it has stood still for a while.
pub fn debounced<T: Send + Sync + 'static>(
    pause: Duration,
    value: impl Fn() -> T + 'static,
) -> ReadSignal<Option<T>> {
    let (settled, settle) = signal(None);
    // The effect keeps each timer until its next run, which cancels it by dropping it.
    Effect::new(move |_last_timer: Option<Timeout>| {
        let value = value();
        Timeout::new(pause.as_millis() as u32, move || {
            settle.try_set(Some(value));
        })
    });
    settled
}

/// Calls a function whenever an element's size changes, for as long as the current view lives.
pub fn on_resize(element: &Element, act: impl Fn() + 'static) {
    let callback = Closure::<dyn Fn()>::new(act);
    let Ok(observer) = ResizeObserver::new(callback.as_ref().unchecked_ref()) else { return };
    observer.observe(element);
    // The callback must live for as long as the observer may call it.
    let kept = StoredValue::new_local((observer, callback));
    on_cleanup(move || {
        kept.try_with_value(|(observer, _)| observer.disconnect());
    });
}

// Not gloo's storage: that throws where the browser refuses the page a store, and wraps each value in JSON, while
// these are stored as plain text.
fn lasting_store() -> Option<Storage> {
    window().local_storage().ok().flatten()
}

fn visit_store() -> Option<Storage> {
    window().session_storage().ok().flatten()
}

/// Other sites may share the page's origin, and so its stores.
fn prefixed(key: &str) -> String {
    format!("warpscope.{key}")
}

/// Keeps a small setting in this browser, and says whether the browser allowed it.
pub fn remember(key: &str, value: &str) -> bool {
    lasting_store().is_some_and(|store| store.set_item(&prefixed(key), value).is_ok())
}

pub fn remembered(key: &str) -> Option<String> {
    lasting_store()?.get_item(&prefixed(key)).ok()?
}

/// Notes a fact for as long as this tab is open, reloads included.
pub fn remember_for_visit(fact: &str) {
    if let Some(store) = visit_store() {
        _ = store.set_item(&prefixed(fact), "");
    }
}

pub fn is_remembered_for_visit(fact: &str) -> bool {
    visit_store().is_some_and(|store| matches!(store.get_item(&prefixed(fact)), Ok(Some(_))))
}

/// A `keydown` handler for a list or a row of tabs: the arrow keys move the focus among its controls.
pub fn move_focus(event: KeyboardEvent) {
    let is_typing = event.target().is_some_and(|target| target.has_type::<HtmlInputElement>());
    let direction = match event.key().as_str() {
        "ArrowDown" => 1,
        "ArrowUp" => -1,
        "ArrowRight" if !is_typing => 1,
        "ArrowLeft" if !is_typing => -1,
        _ => return,
    };

    let Some(list) = event.current_target().map(JsCast::unchecked_into::<HtmlElement>) else { return };
    let Ok(controls) = list.query_selector_all("button:enabled, input") else { return };
    let focused = document().active_element().map(Into::into);
    let Some(current) = (0..controls.length()).find(|&index| controls.get(index) == focused) else { return };

    event.prevent_default();
    let next = (current as i32 + direction).rem_euclid(controls.length() as i32);
    if let Some(control) = controls.get(next as u32) {
        _ = control.unchecked_ref::<HtmlElement>().focus();
    }
}

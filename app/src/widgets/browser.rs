//! Small services of the browser: the clipboard, timers, preferences and focus.

use std::time::Duration;

use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{HtmlElement, HtmlInputElement, KeyboardEvent};

/// Whether the browser allowed it.
pub async fn copy_text(text: &str) -> bool {
    window().is_secure_context()
        && JsFuture::from(window().navigator().clipboard().write_text(text)).await.is_ok()
}

/// Follows a value once it has stood still for a while.
pub fn debounced<T: Send + Sync + 'static>(
    pause: Duration,
    value: impl Fn() -> T + 'static,
) -> ReadSignal<Option<T>> {
    let (settled, settle) = signal(None);
    Effect::new(move |timer: Option<Option<TimeoutHandle>>| {
        timer.flatten().inspect(TimeoutHandle::clear);
        let value = value();
        set_timeout_with_handle(move || _ = settle.try_set(Some(value)), pause).ok()
    });
    settled
}

/// Calls a function whenever an element's size changes, for as long as the current view lives.
pub fn on_resize(element: &web_sys::Element, act: impl Fn() + 'static) {
    let act = Closure::<dyn Fn()>::new(act);
    if let Ok(observer) = web_sys::ResizeObserver::new(act.as_ref().unchecked_ref()) {
        observer.observe(element);
        let kept = StoredValue::new_local((observer, act));
        on_cleanup(move || _ = kept.try_with_value(|(observer, _)| observer.disconnect()));
    }
}

/// Keeps a small setting in this browser, and says whether the browser allowed it.
pub fn remember(key: &str, value: &str) -> bool {
    let store = window().local_storage().ok().flatten();
    store.is_some_and(|store| store.set_item(&format!("warpscope.{key}"), value).is_ok())
}

pub fn remembered(key: &str) -> Option<String> {
    window().local_storage().ok()??.get_item(&format!("warpscope.{key}")).ok()?
}

/// Notes a fact for as long as this tab is open, reloads included.
pub fn remember_for_visit(fact: &str) {
    _ = window()
        .session_storage()
        .ok()
        .flatten()
        .map(|store| store.set_item(&format!("warpscope.{fact}"), ""));
}

pub fn is_remembered_for_visit(fact: &str) -> bool {
    let store = window().session_storage().ok().flatten();
    store.is_some_and(|store| matches!(store.get_item(&format!("warpscope.{fact}")), Ok(Some(_))))
}

/// A `keydown` handler for a list or a row of tabs: the arrow keys move the focus among its controls.
pub fn move_focus(event: KeyboardEvent) {
    let is_typing = event.target().is_some_and(|it| it.has_type::<HtmlInputElement>());
    let step = match event.key().as_str() {
        "ArrowDown" => 1,
        "ArrowUp" => -1,
        "ArrowRight" if !is_typing => 1,
        "ArrowLeft" if !is_typing => -1,
        _ => return,
    };
    let Some(list) = event.current_target().map(JsCast::unchecked_into::<HtmlElement>) else { return };
    let Ok(items) = list.query_selector_all("button:enabled, input") else { return };
    let focused = document().active_element().map(Into::into);
    if let Some(at) = (0..items.length()).find(|&at| items.get(at) == focused) {
        event.prevent_default();
        let next = (at as i32 + step).rem_euclid(items.length() as i32);
        items.get(next as u32).inspect(|it| _ = it.unchecked_ref::<HtmlElement>().focus());
    }
}

//! A modal dialog. The browser holds the focus inside it, and Escape closes it.

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Event, HtmlElement, MouseEvent};

use super::icons::{self, icon_button};

/// Its children exist only while it is open.
#[component]
pub fn Dialog(
    title: &'static str,
    open: RwSignal<bool>,
    /// Most of the screen.
    #[prop(optional)]
    wide: bool,
    children: ChildrenFn,
) -> AnyView {
    let shown = move || {
        let dialog = NodeRef::<leptos::html::Dialog>::new();
        dialog.on_load(|dialog| _ = dialog.show_modal());
        give_focus_back_afterwards();
        // A press on the backdrop has the dialog itself as its target.
        let close_on_backdrop = move |event: MouseEvent| {
            if event.target() == event.current_target() {
                open.set(false);
            }
        };
        view! {
            <dialog
                node_ref=dialog
                class:wide=wide
                aria-label=title
                on:close=move |_: Event| open.set(false)
                on:mousedown=close_on_backdrop
            >
                <div class="dialog-title">
                    <h2>{title}</h2>
                    {icon_button(icons::CLOSE, "Close", move || open.set(false))}
                </div>
                <div class="dialog-body">{children()}</div>
            </dialog>
        }
    };
    let is_open = Memo::new(move |_| open.get());
    (move || is_open.get().then(|| untrack(&shown))).into_any()
}

/// The browser does this for a dialog that is closed, but not for one that is removed.
fn give_focus_back_afterwards() {
    let opener =
        StoredValue::new_local(document().active_element().map(JsCast::unchecked_into::<HtmlElement>));
    on_cleanup(move || {
        let Some(Some(opener)) = opener.try_get_value() else { return };
        // By then the dialog has gone, and what closed it may have put the focus somewhere better.
        queue_microtask(move || {
            let is_focus_lost = document().active_element() == document().body().map(Into::into);
            if is_focus_lost {
                _ = opener.focus();
            }
        });
    });
}

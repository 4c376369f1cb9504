//! A modal dialog. The browser holds the focus inside it, and Escape closes it.

use leptos::prelude::*;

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
        let opener =
            document().active_element().map(wasm_bindgen::JsCast::unchecked_into::<web_sys::HtmlElement>);
        let opener = StoredValue::new_local(opener);
        dialog.on_load(|dialog| _ = dialog.show_modal());
        on_cleanup(move || {
            if let Some(Some(opener)) = opener.try_get_value() {
                queue_microtask(move || {
                    if document().active_element() == document().body().map(Into::into) {
                        _ = opener.focus();
                    }
                });
            }
        });
        let close_on_backdrop = move |event: web_sys::MouseEvent| {
            if event.target() == event.current_target() {
                open.set(false);
            }
        };
        view! {
            <dialog
                node_ref=dialog
                class:wide=wide
                aria-label=title
                on:close=move |_: web_sys::Event| open.set(false)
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

//! The one screen: a bar, the editor, four docks of tabs, and a status line. Features fill it.

mod commands;
mod docks;
mod menus;
mod slots;
mod splitter;
mod status_bar;
mod theme;

pub use commands::{Command, Menu};
pub use docks::{Dock, Tab, is_showing, maximize, show_tab};
use leptos::prelude::*;
pub use slots::{Slot, add, slot};
pub use splitter::{Edge, splitter};
use wasm_bindgen::prelude::*;

use crate::notices::{self, Notice, notify};
use crate::state::Tone;
use crate::widgets::{icon, icons};

/// Whether the page is shown inside another: `?embed`.
pub fn is_embedded() -> bool {
    let query = window().location().search().unwrap_or_default();
    web_sys::UrlSearchParams::new_with_str(&query).is_ok_and(|parameters| parameters.has("embed"))
}

pub fn install() {
    docks::install();
    commands::install();
    menus::install();
    theme::install();
    let open_manual = || _ = window().open_with_url_and_target("manual/index.html", "_blank");
    Command::new("Manual", open_manual).menu(Menu::Help).add();
    if !is_embedded() {
        work_offline(&Closure::<dyn Fn()>::new(offer_update).into_js_value());
    }
}

#[wasm_bindgen(js_namespace = warpscope)]
extern "C" {
    /// Registers the service worker, which calls back when it has a newer version.
    #[wasm_bindgen(js_name = workOffline)]
    fn work_offline(on_update: &JsValue);
}

fn offer_update() {
    let notice = Notice::new("update", Tone::Plain, "A new version of Warpscope is ready.");
    notify(notice.action("Reload", || _ = window().location().reload()));
}

/// `editor` makes the view in the middle.
pub fn view(editor: fn() -> AnyView) -> AnyView {
    if let Some(splash) = document().get_element_by_id("splash") {
        splash.remove();
    }
    view! {
        <div class="ide" class:embedded=is_embedded() data-maximized=docks::maximized_name>
            {bar()}
            <section class="under-bar" aria-label="Notices">{notices::view()} {slot(Slot::UnderBar)}</section>
            <main class="workbench">
                {docks::view(Dock::Left)}
                <div class="column middle">{editor()} {docks::view(Dock::Bottom)}</div>
                <div class="column right">
                    {splitter("right", "Width of the right column", Edge::Left)}
                    {docks::view(Dock::Side)} {docks::view(Dock::Output)}
                </div>
            </main>
            {status_bar::view()} {slot(Slot::Overlay)}
        </div>
    }
    .into_any()
}

fn bar() -> AnyView {
    view! {
        <header class="bar">
            <h1 class="brand">{icon(icons::LOGO)} <span>"Warpscope"</span></h1>
            <div class="group left">{menus::menu(Menu::File)} {slot(Slot::BarLeft)}</div>
            <div class="group middle">{slot(Slot::BarMiddle)}</div>
            <div class="group right">
                {menus::menu(Menu::Tools)} {menus::menu(Menu::Help)} {slot(Slot::BarRight)}
            </div>
        </header>
    }
    .into_any()
}

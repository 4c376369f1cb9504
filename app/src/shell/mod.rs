//! The one screen: a bar, the editor, four docks of tabs, and a status line. Features fill it.

mod commands;
mod docks;
mod slots;
mod splitter;
mod theme;

pub use commands::{Command, Menu};
pub use docks::{Dock, Tab, is_showing, maximize, show_tab};
use leptos::prelude::*;
pub use slots::{Slot, add, slot};
pub use splitter::{Edge, splitter};
use wasm_bindgen::prelude::*;

use crate::notices::{self, Notice, notify};
use crate::run;
use crate::state::{Status, Tone, app, tone_class};
use crate::widgets::{icon, icons};

/// Whether the page is shown inside another: `?embed`.
pub fn is_embedded() -> bool {
    let query = window().location().search().unwrap_or_default();
    web_sys::UrlSearchParams::new_with_str(&query).is_ok_and(|it| it.has("embed"))
}

pub fn install() {
    docks::install();
    notices::install();
    commands::install();
    theme::install();
    let open_manual = || _ = window().open_with_url_and_target("manual/index.html", "_blank");
    Command::new("Manual", open_manual).menu(Menu::Help).add();
    if !is_embedded() {
        work_offline(&Closure::<dyn Fn()>::new(offer_update).into_js_value());
    }
}

#[wasm_bindgen(js_namespace = warpscope)]
extern "C" {
    #[wasm_bindgen(js_name = workOffline)]
    fn work_offline(on_update: &JsValue);
}

fn offer_update() {
    let notice = Notice::new("update", Tone::Plain, "A new version of Warpscope is ready.");
    notify(notice.action("Reload", || _ = window().location().reload()));
}

pub fn view(editor: fn() -> AnyView) -> AnyView {
    document().get_element_by_id("splash").inspect(web_sys::Element::remove);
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
            {status_bar()} {slot(Slot::Overlay)}
        </div>
    }
    .into_any()
}

fn bar() -> AnyView {
    view! {
        <header class="bar">
            <h1 class="brand">{icon(icons::LOGO)} <span>"Warpscope"</span></h1>
            <div class="group left">{commands::menu(Menu::File)} {slot(Slot::BarLeft)}</div>
            <div class="group middle">{slot(Slot::BarMiddle)}</div>
            <div class="group right">
                {commands::menu(Menu::Tools)} {commands::menu(Menu::Help)} {slot(Slot::BarRight)}
            </div>
        </header>
    }
    .into_any()
}

fn status_bar() -> AnyView {
    let app = app();
    let job = move || {
        run::state().busy.get().map(|job| {
            view! {
                <span class="job">
                    <progress aria-label="Progress" value=job.fraction></progress>
                    {job.text}
                </span>
            }
        })
    };
    let status = Memo::new(move |_| match run::state().busy.get() {
        Some(busy) if busy.is_frame => Status::new(Tone::Plain, "Running…"),
        _ => app.status.read().at(run::state().now.get()),
    });
    let text = move || status.get().text;
    view! {
        <footer class="page-status">
            <span role="status" class=move || tone_class(status.read().tone) title=text>{text}</span>
            {job}
            <span class="hint">{move || app.hint.get()}</span>
            {slot(Slot::StatusBar)}
        </footer>
    }
    .into_any()
}

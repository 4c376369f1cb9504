//! Line icons: each is one SVG path on a grid of 16.

use leptos::prelude::*;
use web_sys::MouseEvent;

pub const LOGO: &str = "M2 3h12M2 6.3h5l3 3.4h4M2 9.7h3l3 3.3h6M11 6.3h3M2 13h2";
pub const PLAY: &str = "M4.5 2.8v10.4L13 8z";
pub const PAUSE: &str = "M5.5 3v10M10.5 3v10";
pub const NEXT_FRAME: &str = "M3.5 3v10L10 8zM12.5 3v10";
pub const STOP: &str = "M3.5 3.5h9v9h-9z";
pub const BUG: &str = "M5 6h6v4.5a3 3 0 0 1-6 0zM6 6V4.5a2 2 0 0 1 4 0V6M2 9h3M11 9h3M2.5 5 5 6.5M13.5 5 11 6.5M2.5 13 5 11.5M13.5 13 11 11.5";
pub const SHIELD: &str = "M8 1.8 13 3.6v4.2c0 3-2 5.2-5 6.4-3-1.2-5-3.4-5-6.4V3.6zM5.8 8l1.6 1.6 2.9-3.2";
pub const GAUGE: &str = "M3.2 12.8a6 6 0 1 1 9.6 0M8 9.5l3-3.5";
pub const CHECK: &str = "M3 8.5l3.3 3.3L13 4.5";
pub const CLOSE: &str = "M4 4l8 8M12 4l-8 8";
pub const PLUS: &str = "M8 3v10M3 8h10";
pub const ARROW_UP: &str = "M8 13V3M4 7l4-4 4 4";
pub const CHEVRON_DOWN: &str = "M5 6.5l3 3 3-3";
pub const CHEVRON_RIGHT: &str = "M6.5 5l3 3-3 3";
pub const MAXIMIZE: &str = "M9.5 3H13v3.5M6.5 13H3V9.5M13 3 9.3 6.7M3 13l3.7-3.7";
pub const RESTORE: &str = "M13 6.5H9.5V3M3 9.5h3.5V13M9.5 6.5l4-4M6.5 9.5l-4 4";
pub const DOWNLOAD: &str = "M8 2v8M4.8 7 8 10.2 11.2 7M3 13.5h10";
pub const UPLOAD: &str = "M8 10.5v-8M4.8 5.5 8 2.3l3.2 3.2M3 13.5h10";
pub const LINK: &str =
    "M6.5 9.5l3-3M7 4.5l1-1a3.2 3.2 0 0 1 4.5 4.5l-1 1M9 11.5l-1 1A3.2 3.2 0 0 1 3.5 8l1-1";
pub const GRID: &str = "M2.5 2.5h4.5v4.5H2.5zM9 2.5h4.5v4.5H9zM2.5 9h4.5v4.5H2.5zM9 9h4.5v4.5H9z";
pub const BOOK: &str =
    "M8 4C6.5 2.8 4.5 2.7 2 3v9.5c2.5-.3 4.5-.2 6 1 1.5-1.2 3.5-1.3 6-1V3c-2.5-.3-4.5-.2-6 1zv9.5";
pub const CHIP: &str =
    "M4 4h8v8H4zM6.5 1.5V4M9.5 1.5V4M6.5 12v2.5M9.5 12v2.5M1.5 6.5H4M1.5 9.5H4M12 6.5h2.5M12 9.5h2.5";
pub const COLUMNS: &str = "M2 3h12v10H2zM8 3v10";
pub const LOCK: &str = "M4 7.5h8v6H4zM5.5 7.5V5a2.5 2.5 0 0 1 5 0v2.5";
pub const TRASH: &str = "M3 4.5h10M6.5 4.5v-2h3v2M4.5 4.5l.5 9h6l.5-9";
pub const COPY: &str = "M5.5 5.5h8v8h-8zM2.5 10.5v-8h8";
pub const RESET: &str = "M3 3v3.5h3.5M3.3 6.3A5 5 0 1 1 3 8.5";
pub const INFO: &str = "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zM8 7.5V11M8 5v.1";
pub const WARNING: &str = "M8 2.2 14.3 13.3H1.7zM8 6.5v3M8 11.4v.1";
pub const ERROR: &str = "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zM6 6l4 4M10 6l-4 4";

pub fn icon(path: &'static str) -> AnyView {
    view! { <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d=path></path></svg> }.into_any()
}

/// A button that shows only an icon. The label is its name and its tooltip.
pub fn icon_button(path: &'static str, label: impl Into<String>, press: impl Fn() + 'static) -> AnyView {
    button(path, label.into(), Box::new(move |_| press()))
}

/// One that takes its row out of a list. The next row moves under the pointer, so a double click counts once.
pub fn remove_button(path: &'static str, label: impl Into<String>, remove: impl Fn() + 'static) -> AnyView {
    let press = move |click: MouseEvent| {
        if click.detail() <= 1 {
            remove();
        }
    };
    button(path, label.into(), Box::new(press))
}

fn button(path: &'static str, label: String, press: Box<dyn Fn(MouseEvent)>) -> AnyView {
    view! {
        <button class="quiet icon-only" aria-label=label.clone() title=label on:click=press>
            {icon(path)}
        </button>
    }
    .into_any()
}

//! Keeps one row of a scrolling list in view.

use leptos::html::Div;
use leptos::prelude::*;

/// For the list's holder: it scrolls to the first match of `selector` whenever what `cause` reads has changed.
pub fn keep_in_view<T>(selector: &'static str, cause: impl Fn() -> T + 'static) -> NodeRef<Div> {
    let holder = NodeRef::<Div>::new();
    Effect::new(move || {
        cause();
        request_animation_frame(move || {
            // The list may be gone by then.
            if let Some(holder) = holder.try_get_untracked().flatten() {
                reveal(&holder, selector);
            }
        });
    });
    holder
}

/// Puts the row in the middle, unless all of it is in view already.
fn reveal(holder: &web_sys::HtmlElement, selector: &str) {
    let find = |selector| holder.query_selector(selector).ok().flatten();
    let Some(row) = find(selector) else { return };
    let row = row.get_bounding_client_rect();
    let view = holder.get_bounding_client_rect();
    // A table's heading stays on top of its rows.
    let top = view.top() + f64::from(find("thead").map_or(0, |heading| heading.client_height()));

    if row.top() < top || row.bottom() > view.bottom() {
        let distance = row.top().midpoint(row.bottom()) - top.midpoint(view.bottom());
        holder.set_scroll_top(holder.scroll_top() + distance as i32);
    }
}

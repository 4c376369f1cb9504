//! Keeps one row of a scrolling list in view.

use leptos::html::Div;
use leptos::prelude::*;

/// For the list's holder: it scrolls to the first match of `selector` whenever what `cause` reads has changed.
pub fn keep_in_view<T>(selector: &'static str, cause: impl Fn() -> T + 'static) -> NodeRef<Div> {
    let holder = NodeRef::<Div>::new();
    Effect::new(move || {
        cause();
        request_animation_frame(move || {
            _ = holder.try_get_untracked().flatten().and_then(|it| reveal(&it, selector))
        });
    });
    holder
}

fn reveal(holder: &web_sys::HtmlElement, selector: &str) -> Option<()> {
    let top_and_bottom = |it: &web_sys::Element| {
        let area = it.get_bounding_client_rect();
        (area.top(), area.bottom())
    };
    let (row, view) = (top_and_bottom(&holder.query_selector(selector).ok()??), top_and_bottom(holder));
    // A table's heading stays on top of its rows.
    let heading = holder.query_selector("thead").ok()?.map_or(0, |it| it.client_height());
    let top = view.0 + f64::from(heading);
    if row.0 < top || row.1 > view.1 {
        holder.set_scroll_top(holder.scroll_top() + (row.0.midpoint(row.1) - top.midpoint(view.1)) as i32);
    }
    Some(())
}

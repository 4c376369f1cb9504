//! What surrounds every picture.

use leptos::prelude::*;

/// A figure, with its title and its tools as the caption.
pub fn frame(class: &'static str, title: String, tools: AnyView, body: AnyView) -> AnyView {
    view! {
        <figure class=class>
            <figcaption><strong>{title}</strong> {tools}</figcaption>
            {body}
        </figure>
    }
    .into_any()
}

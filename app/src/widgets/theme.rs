//! Whether the page is light or dark. Styles follow by themselves, and whatever paints a canvas asks here.

use std::sync::LazyLock;

use leptos::prelude::*;

static IS_DARK: LazyLock<ArcRwSignal<bool>> = LazyLock::new(ArcRwSignal::default);

/// It is tracked.
pub fn is_dark() -> bool {
    IS_DARK.get()
}

pub fn set_dark(is_dark: bool) {
    if let Some(root) = document().document_element() {
        _ = root.set_attribute("data-theme", if is_dark { "dark" } else { "light" });
    }
    IS_DARK.set(is_dark);
}

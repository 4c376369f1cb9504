//! One buffer, as a table or a heatmap, with a cell to select.

use std::sync::Arc;

use leptos::prelude::*;

use super::shape::Shape;
use super::{heatmap, table};
use crate::state::{MemoryCell, app};
use crate::{arrays, run};

pub fn view(shape: Arc<Shape>, is_heatmap: RwSignal<bool>) -> AnyView {
    let has_script_types = untrack(|| app().language_can(|can| can.has_host_code));
    let description = shape.describe(has_script_types);
    let name = shape.name.clone();
    let shape = StoredValue::new(shape);

    let selected = selected_scalar(shape);
    let select = Callback::new(move |index: u32| {
        let shape = shape.get_value();
        let Some(last) = shape.count.checked_sub(1) else { return };
        let index = index.min(last);
        selected.set(Some(index));
        app().cell.set(Some(MemoryCell { buffer: shape.name.clone(), offset: shape.offset(index) }));
    });
    let go_to = move |event| {
        if let Ok(element) = event_target_value(&event).parse::<u32>() {
            select.run(element.saturating_mul(shape.read_value().per_element()));
        }
    };

    let contents = move || {
        let view = if is_heatmap.get() { heatmap::view } else { table::view };
        untrack(|| view(shape.get_value(), selected, select))
    };
    view! {
        <div class="toolbar">
            <code class="dim spacer type" title=description.clone()>{description.clone()}</code>
            <input class="go-to" type="number" min="0" placeholder="Index" aria-label="Go to index" on:input=go_to />
            {view_switch(is_heatmap)}
            {arrays::save_menu(name, None)}
        </div>
        {contents}
        <div class="toolbar cell-bar">{move || cell_bar(&shape.read_value(), selected.get())}</div>
    }
    .into_any()
}

/// Its index. It follows the page's selected cell, which is a byte and so cannot tell a texel's channels apart.
fn selected_scalar(shape: StoredValue<Arc<Shape>>) -> RwSignal<Option<u32>> {
    let selected = RwSignal::new(None);
    Effect::new(move || {
        let shape = shape.get_value();
        let offset = app().cell.get().filter(|cell| cell.buffer == shape.name).map(|cell| cell.offset);
        if offset != selected.get_untracked().map(|index| shape.offset(index)) {
            selected.set(offset.map(|offset| shape.index_at(offset)));
        }
    });
    selected
}

fn view_switch(is_heatmap: RwSignal<bool>) -> impl IntoView {
    let choice = move |label: &'static str, value: bool| {
        let is_chosen = is_heatmap.get_untracked() == value;
        view! {
            <label>
                <input type="radio" name="buffer-view" checked=is_chosen on:change=move |_| is_heatmap.set(value) />
                {label}
            </label>
        }
    };
    view! {
        <div class="segmented" role="radiogroup" aria-label="View">
            {choice("Table", false)} {choice("Heatmap", true)}
        </div>
    }
}

fn cell_bar(shape: &Shape, selected: Option<u32>) -> AnyView {
    let Some(index) = selected else {
        return view! { <span class="dim">"Pick a cell to find the thread that wrote it."</span> }.into_any();
    };
    view! {
        <code class="spacer">{shape.path(index)}</code>
        <button on:click=|_| find_writer()>"Who wrote this?"</button>
    }
    .into_any()
}

fn find_writer() {
    if let Some(cell) = app().cell.get_untracked() {
        run::intend(|controller| controller.find_writer(cell.buffer, cell.offset, None));
    }
}

//! Memory where the user stands: what the next turn touches, and a region's cells.

use std::sync::LazyLock;

use leptos::prelude::*;
use warpscope_base::machine::{Region, RegionInfo};
use warpscope_base::words::capitalized;
use warpscope_charts::{Painter, Point, Rect};
use warpscope_protocol::debug::cell::{self, Workgroup};
use warpscope_protocol::debug::chart::{Arrows, Request, View};
use warpscope_protocol::debug::export::Panel;
use warpscope_protocol::debug::inspect::MEMORY_PAGE;
use warpscope_protocol::debug::touches::Touch;
use warpscope_protocol::debug::{Cell, CellValue, ReadCells};

use super::chart::{Lens, chart_plot};
use super::history::{self, kind_class};
use super::in_view::keep_in_view;
use super::inputs::{CHEVRON_LEFT, choice};
use super::session::{here, select_cell, show_cell};
use super::{export, timeline};
use crate::run::{self, Subject, state};
use crate::state::{MemoryCell, app};
use crate::widgets::{self, Plot, Zoom, icon_button, icons};

const SHOWN_TOUCHES: usize = 6;
const TIMELINE_ICON: &str = "M2 13.5h12M2 4h4M5 7h5M9 10h5";

/// What is in view.
#[derive(Default)]
struct Place {
    /// A region's label.
    region: RwSignal<Option<String>>,
    /// The byte at which the page of cells starts.
    first_byte: RwSignal<u32>,
}

static PLACE: LazyLock<Place> = LazyLock::new(Place::default);

fn find_region(is_wanted: impl Fn(&RegionInfo) -> bool) -> Option<RegionInfo> {
    untrack(|| here(|here| here.regions.iter().find(|region| is_wanted(region)).cloned()))
}

fn page_bytes(region: &RegionInfo) -> u32 {
    cell::unit(region) * MEMORY_PAGE
}

fn bring_selected_cell_into_view() {
    let Some(cell) = state().cell.get() else { return };
    if let Some(region) = find_region(|region| region.region == cell.region) {
        PLACE.first_byte.set(cell.offset - cell.offset % page_bytes(&region));
        PLACE.region.set(Some(cell::label(&region)));
    }
}

/// A cell that is picked among the run's buffers is here that of the array that has the name at this position.
fn select_cell_picked_in_run() {
    let Some(MemoryCell { buffer, offset }) = app().cell.get() else { return };
    // There a variable of that name is most often bound to another buffer.
    if app().is_capture.get_untracked() {
        return;
    }
    if let Some(region) =
        find_region(|region| region.name == buffer && matches!(region.region, Region::Buffer(_)))
    {
        select_cell(Some(Cell::new(region.region, offset, cell::unit(&region), Workgroup::default())));
    }
}

pub fn install() {
    LazyLock::force(&PLACE);
    Effect::new(bring_selected_cell_into_view);
    Effect::new(select_cell_picked_in_run);
}

pub fn view() -> AnyView {
    let has_cell = Memo::new(|_| state().cell.get().is_some());
    view! {
        <div class="debug-step">{arrows()} {export::button("this step's arrows", || Panel::Arrows)}</div>
        <div class="debug-touches">{touches}</div>
        {regions()}
        {move || has_cell.get().then(|| untrack(history::view))}
    }
    .into_any()
}

fn arrows() -> AnyView {
    // The diagram counts in pixels, so its data is as large as its canvas.
    let size = RwSignal::new((1.0, 1.0));
    let bounds = move || size.with(|&(width, height)| Rect::sized(width, height));
    let draw = move |painter: &mut Painter| here(|here| Arrows::new(&here.touches).diagram.draw(painter));
    let tooltip =
        move |point: Point| untrack(|| here(|here| Arrows::new(&here.touches).describe(bounds(), point)));
    let on_click = move |point: Point| {
        if let Some(target) = untrack(|| here(|here| Arrows::new(&here.touches).target(bounds(), point))) {
            timeline::pick(target);
        }
    };
    view! {
        <Plot
            label="Arrows from the threads of this step to the cells that they touch"
            extent=Signal::derive(bounds)
            draw=draw
            size=size
            tooltip=tooltip
            on_click=on_click
        />
    }
    .into_any()
}

/// What the followed thread is about to read and write, each a way back to where the value came from.
fn touches() -> AnyView {
    let own: Vec<Touch> = here(|here| {
        let own = here.touches.touches.iter().filter(|touch| touch.thread == here.point.thread);
        own.take(SHOWN_TOUCHES).cloned().collect()
    });
    let chip = |Touch { cell, name, kind, value, before, .. }| {
        let verb = if kind.writes() { "writes" } else { "reads" };
        let value = if kind.writes() { format!("{before} → {value}") } else { value };
        view! {
            <button class=format!("debug-chip {}", kind_class(kind)) title="Show this cell's history" on:click=move |_| show_cell(cell)>
                {verb} " " <code>{name} " = " {value}</code>
            </button>
        }
    };
    let who = (!own.is_empty()).then(|| here(|here| capitalized(&here.who)));
    view! { <span class="dim">{who}</span> {own.into_iter().map(chip).collect_view()} }.into_any()
}

/// A tab for each region, and the one that is shown.
fn regions() -> AnyView {
    let regions = Memo::new(|_| here(|here| here.regions.clone()));
    let shown = Memo::new(move |_| {
        let regions = regions.read();
        let chosen = regions.iter().find(|region| Some(cell::label(region)) == PLACE.region.get());
        chosen.or(regions.iter().find(|region| region.writable)).or(regions.first()).cloned()
    });
    let shown_label = move || shown.read().as_ref().map(cell::label).unwrap_or_default();
    let level = RwSignal::new(0);
    let picture = Signal::derive(move || View::Memory(shown_label(), level.get()));

    let tabs = move || region_tabs(&regions.read(), shown);
    let tools = move || shown.get().map(|region| (level_list(&region, level), pager(&region)));
    let show_over_time = move || timeline::show(View::Values(untrack(shown_label)));
    let exported = move || Panel::Chart(Request { view: picture.get(), window: None, by_cycle: true });
    let body = move || {
        shown.get().map(|region| match region.texture {
            Some(_) => untrack(|| chart_plot(picture, Lens::new(), Zoom::Both, timeline::pick)),
            None => untrack(|| cells(region)),
        })
    };
    view! {
        <div class="toolbar debug-tools debug-regions">
            <div class="names">{tabs}</div>
            {tools}
            {icon_button(TIMELINE_ICON, "Show it over time", show_over_time)}
            {export::button("this memory", exported)}
        </div>
        {body}
    }
    .into_any()
}

/// Of too many, only the launch's own have tabs, and a list has them all.
fn region_tabs(regions: &[RegionInfo], shown: Memo<Option<RegionInfo>>) -> AnyView {
    let tabs = |some: &[RegionInfo]| some.iter().map(|region| region_tab(region, shown)).collect_view();
    if regions.len() <= widgets::MOST_BUTTONS {
        return tabs(regions).into_any();
    }
    let own =
        untrack(|| here(|here| here.launch.as_ref().map_or(Vec::new(), |launch| launch.regions.clone())));
    let labels = StoredValue::new(regions.iter().map(cell::label).collect::<Vec<_>>());
    let chosen = move || {
        let shown = shown.read().as_ref().map(cell::label)?;
        labels.try_read_value()?.iter().position(|label| *label == shown)
    };
    let choose = move |place: usize| show_region(labels.read_value()[place].clone());
    view! { {widgets::picker("All memory", labels.get_value(), chosen, choose)} {tabs(&own)} }.into_any()
}

fn show_region(label: String) {
    PLACE.region.set(Some(label));
    PLACE.first_byte.set(0);
}

fn region_tab(region: &RegionInfo, shown: Memo<Option<RegionInfo>>) -> AnyView {
    let label = StoredValue::new(cell::label(region));
    let is_shown = Memo::new(move |_| shown.read().as_ref().map(cell::label) == label.try_get_value());
    let show = move |_| show_region(label.get_value());
    let title = match (region.texture, region.region) {
        (Some(texture), _) => format!("{} texture", texture.format.name()),
        (None, Region::Shared(_)) => format!("{}, workgroup memory", region.ty),
        (None, Region::Buffer(_)) => format!("{}, buffer", region.ty),
    };
    view! { <button class="mono" title=title aria-pressed=move || is_shown.get().to_string() on:click=show>{label.get_value()}</button> }
        .into_any()
}

/// For a texture with mip levels.
fn level_list(region: &RegionInfo, level: RwSignal<u32>) -> Option<AnyView> {
    let levels = region.texture?.levels;
    let options = move || (0..levels).map(|level| (format!("level {level}"), level)).collect();
    (levels > 1).then(|| choice("Mip level", level, options))
}

/// For a buffer of more than one page.
fn pager(region: &RegionInfo) -> Option<AnyView> {
    let page = page_bytes(region);
    let bytes = region.bytes;
    if region.texture.is_some() || bytes <= page {
        return None;
    }
    let unit = cell::unit(region);
    let element_bytes = region.ty.part(1).map_or(unit, |(offset, _)| offset);

    let start = cell::first_byte(region);
    let first_byte = PLACE.first_byte;
    let earlier = move || first_byte.update(|first| *first = first.saturating_sub(page));
    let later = move || {
        first_byte.update(|first| {
            let next = start.max(*first) + page;
            if next < bytes {
                *first = next;
            }
        });
    };
    let jump = move |event| {
        if let Ok(index) = event_target_value(&event).parse::<u32>() {
            first_byte.set(index.saturating_mul(element_bytes).min(bytes - unit));
        }
    };
    let first_element = move || first_byte.get() / element_bytes.max(1);
    let pager = view! {
        {icon_button(CHEVRON_LEFT, "Earlier cells", earlier)}
        <input class="debug-index" type="number" min="0" aria-label="First element shown" prop:value=first_element on:change=jump />
        {icon_button(icons::CHEVRON_RIGHT, "Later cells", later)}
    };
    Some(pager.into_any())
}

#[derive(Clone)]
struct Page {
    cells: Vec<CellValue>,
    /// Those of the stop before, to mark what has changed.
    earlier: Vec<CellValue>,
}

fn cells(region: RegionInfo) -> AnyView {
    let page = RwSignal::new(None::<Page>);
    // The thread decides whose workgroup memory it is.
    let moment = Memo::new(|_| here(|here| Some((here.point.position, here.point.thread))));
    let label = cell::label(&region);
    let question = move || {
        moment.get()?;
        Some(ReadCells { region: label.clone(), from: PLACE.first_byte.get() })
    };
    run::watch_with(Subject::Session, question, move |reply| {
        let Some(Ok(cells)) = reply else { return };
        page.update(|page| {
            let earlier = page.take().map(|page| page.cells).unwrap_or_default();
            *page = Some(Page { cells, earlier });
        });
    });

    let content = move || {
        let Page { cells, earlier } = page.get()?;
        let here = state().here.get()?;
        let buttons = cells.iter().map(|cell| cell_button(cell, &region, &here.touches.touches, &earlier));
        let absent = cells
            .is_empty()
            .then(|| view! { <p class="dim">{format!("{} does not exist at this step.", cell::label(&region))}</p> });
        Some((buttons.collect_view(), absent))
    };
    let first_shown = Memo::new(move |_| Some(page.read().as_ref()?.cells.first()?.cell));
    let holder = keep_in_view("[aria-pressed=true]", move || (first_shown.get(), state().cell.get()));
    view! { <div class="debug-cells scroll" node_ref=holder>{content}</div> }.into_any()
}

fn cell_button(shown: &CellValue, region: &RegionInfo, touches: &[Touch], earlier: &[CellValue]) -> AnyView {
    let CellValue { name, value, .. } = shown;
    let cell = shown.cell;
    let overlaps = move |other: Cell| other.region == cell.region && other.overlaps(cell.offset, cell.size);

    let touches = touches.iter().filter(|touch| overlaps(touch.cell) && touch.cell.owner == cell.owner);
    // An atomic says more than a store, and a store more than a load.
    let strongest = touches.map(|touch| touch.kind).max_by_key(|kind| (kind.is_atomic(), kind.writes()));
    let is_changed = earlier.iter().any(|old| old.cell == cell && old.value != *value);
    let is_selected = move || state().cell.get().is_some_and(overlaps);
    // The tab names the region, unless that is this one cell.
    let short_name = name.strip_prefix(&region.name).filter(|path| !path.is_empty()).unwrap_or(name);
    view! {
        <button
            class=format!("{} {}", strongest.map_or("", kind_class), if is_changed { "changed" } else { "" })
            aria-label=format!("{name} = {value}")
            title=format!("{name} = {value}")
            aria-pressed=move || is_selected().to_string()
            on:click=move |_| show_cell(cell)
        >
            <small>{short_name.to_owned()}</small> <span>{value.to_string()}</span>
        </button>
    }
    .into_any()
}

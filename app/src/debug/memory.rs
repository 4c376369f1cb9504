//! Memory at the present step: what this step touches, a region's cells, and one cell's history.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use leptos::prelude::*;
use warpscope_base::finding::Moment;
use warpscope_base::machine::{Region, RegionInfo};
use warpscope_base::words::capitalized;
use warpscope_protocol::debug::chart::{ATOMIC, READ, View, uses};
use warpscope_protocol::debug::draw::{Arrows, Rect};
use warpscope_protocol::debug::export::Panel;
use warpscope_protocol::debug::history::Entry;
use warpscope_protocol::debug::inspect::MEMORY_PAGE;
use warpscope_protocol::debug::touches::Touch;
use warpscope_protocol::debug::{Cell, CellValue, History, Move, ReadCells, ReadHistory, Watchpoint, cell};

use super::canvas::{Canvas, Lens, chart_plot, theme};
use super::in_view::keep_in_view;
use super::inputs::choice;
use super::session::{go, here, select_cell, show_cell};
use super::{export, timeline};
use crate::run::{self, Subject, state};
use crate::state::{MemoryCell, app};
use crate::widgets::{Painter, Plot, Viewport, Zoom, grouped, icon_button, icons, prose};

const SHOWN_TOUCHES: usize = 6;

/// The region in view, by name, and the byte at which its page of cells starts.
static PLACE: LazyLock<(RwSignal<Option<String>>, RwSignal<u32>)> = LazyLock::new(Default::default);

fn region_of(cell: Cell) -> Option<RegionInfo> {
    here(|it| it.regions.iter().find(|it| it.region == cell.region).cloned())
}

fn page_bytes(region: &RegionInfo) -> u32 {
    cell::unit(region) * MEMORY_PAGE
}

pub fn install() {
    let (name, from) = *PLACE;
    Effect::new(move || {
        let Some(cell) = state().cell.get() else { return };
        if let Some(region) = untrack(|| region_of(cell)) {
            from.set(cell.offset - cell.offset % page_bytes(&region));
            name.set(Some(cell::label(&region)));
        }
    });
    // A cell that is picked among the run's buffers is here that of the array that has the name at this step.
    Effect::new(|| {
        let Some(MemoryCell { buffer, offset }) = app().cell.get() else { return };
        let is_named =
            |region: &&RegionInfo| region.name == buffer && matches!(region.region, Region::Buffer(_));
        if let Some(region) = untrack(|| here(|here| here.regions.iter().find(is_named).cloned())) {
            select_cell(Some(Cell::new(region.region, offset, cell::unit(&region), (0, 0))));
        }
    });
}

fn kind_class(uses: u8) -> &'static str {
    match uses {
        READ => "read",
        ATOMIC => "atomic",
        _ => "write",
    }
}

pub fn view() -> AnyView {
    let has_cell = Memo::new(|_| state().cell.get().is_some());
    view! {
        <div class="debug-step">{arrows()} {export::button("this step's arrows", || Panel::Arrows)}</div>
        <div class="debug-touches">{touches}</div>
        {region()}
        {move || has_cell.get().then(|| untrack(history))}
    }
    .into_any()
}

fn arrows() -> AnyView {
    let size = RwSignal::new((1.0, 1.0));
    let bounds = move || size.with(|&(width, height)| Rect::new(0.0, 0.0, width, height));
    let target =
        move |(x, y): (f64, f64)| untrack(|| here(|it| Arrows::new(&it.touches, bounds()).target([x, y])));
    let draw = move |painter: &Painter| {
        here(|it| Arrows::new(&it.touches, bounds()).draw(&mut Canvas::new(painter), &theme()))
    };
    view! {
        <Plot
            label="Arrows from the threads of this step to the cells that they touch"
            extent=Signal::derive(move || Viewport::sized(size.get().0, size.get().1))
            draw=draw
            size=size
            tooltip={move |point| target(point).map(|it| it.1)}
            on_click={move |point| _ = target(point).map(|it| timeline::pick(it.0))}
        />
    }
    .into_any()
}

/// What the followed thread is about to read and write, each a way back to where the value came from.
fn touches() -> AnyView {
    let (who, own) = here(|it| {
        let own = it.touches.touches.iter().filter(|touch| touch.thread == it.standing.thread);
        (capitalized(&it.who), own.take(SHOWN_TOUCHES).cloned().collect::<Vec<_>>())
    });
    let chip = |Touch { cell, name, kind, value, before, .. }| {
        let (verb, value) =
            if kind.writes() { ("writes", format!("{before} → {value}")) } else { ("reads", value) };
        view! {
            <button class=format!("debug-chip {}", kind_class(uses(kind))) title="Show this cell's history" on:click=move |_| show_cell(cell)>
                {verb} " " <code>{name} " = " {value}</code>
            </button>
        }
    };
    let label = (!own.is_empty()).then_some(who);
    view! { <span class="dim">{label}</span> {own.into_iter().map(chip).collect_view()} }.into_any()
}

fn region() -> AnyView {
    let (name, from) = *PLACE;
    let regions = Memo::new(|_| here(|it| it.regions.clone()));
    let shown = Memo::new(move |_| {
        let regions = regions.read();
        let chosen = regions.iter().find(|it| Some(cell::label(it)) == name.get());
        chosen.or(regions.iter().find(|it| it.writable)).or(regions.first()).cloned()
    });
    let tab = move |region: RegionInfo| {
        let own = cell::label(&region);
        let is_shown = Memo::new(move |_| shown.read().as_ref().is_some_and(|it| cell::label(it) == own));
        let (own, place) = (
            cell::label(&region),
            if matches!(region.region, Region::Shared(_)) { "workgroup memory" } else { "buffer" },
        );
        let show = move |_| {
            name.set(Some(own.clone()));
            from.set(0);
        };
        let title = region
            .texture
            .map_or(format!("{}, {place}", region.ty), |it| format!("{} texture", it.format.name()));
        view! { <button class="mono" title=title aria-pressed=move || is_shown.get().to_string() on:click=show>{cell::label(&region)}</button> }
    };
    let level = RwSignal::new(0);
    let shown_name = move || shown.read().as_ref().map(cell::label).unwrap_or_default();
    let picture = Signal::derive(move || View::Memory(shown_name(), level.get()));
    let tools = move || {
        let region = shown.get()?;
        let (page, unit, bytes) = (page_bytes(&region), cell::unit(&region), region.bytes);
        let levels = region.texture.map_or(0, |it| it.levels);
        let levels = (levels > 1).then(|| {
            choice("Mip level", level, move || (0..levels).map(|it| (format!("level {it}"), it)).collect())
        });
        let stride = region.ty.part(1).map_or(unit, |(offset, _)| offset);
        let jump = move |event| {
            _ = event_target_value(&event)
                .parse::<u32>()
                .map(|index| from.set(index.saturating_mul(stride).min(bytes - unit)))
        };
        let pages = (region.texture.is_none() && bytes > page).then(|| {
            view! {
                {icon_button("M9.5 5l-3 3 3 3", "Earlier cells", move || from.update(|it| *it = it.saturating_sub(page)))}
                <input class="debug-index" type="number" min="0" aria-label="First element shown" prop:value=move || from.get() / stride.max(1) on:change=jump />
                {icon_button(icons::CHEVRON_RIGHT, "Later cells", move || from.update(|it| *it += if *it + page < bytes { page } else { 0 }))}
            }
        });
        Some((levels, pages))
    };
    let body = move || {
        shown.get().map(|region| match region.texture {
            Some(_) => untrack(|| chart_plot(picture, Lens::new(), Zoom::Both, timeline::pick)),
            None => untrack(|| cells(region)),
        })
    };
    view! {
        <div class="toolbar debug-tools debug-regions">
            <div class="names">{move || regions.get().into_iter().map(tab).collect_view()}</div>
            {tools}
            {icon_button("M2 13.5h12M2 4h4M5 7h5M9 10h5", "Show it over time", move || timeline::show(View::Values(untrack(shown_name))))}
            {export::button("this memory", move || Panel::Chart(warpscope_protocol::debug::chart::Request { view: picture.get(), window: None, by_cycle: true }))}
        </div>
        {body}
    }
    .into_any()
}

fn cells(region: RegionInfo) -> AnyView {
    // The cells now, and those of the stop before.
    let pages = RwSignal::new(None::<(Vec<CellValue>, Vec<CellValue>)>);
    let moment = Memo::new(|_| here(|it| Some((it.standing.position, it.standing.thread))));
    let name = cell::label(&region);
    let question = move || moment.get().map(|_| ReadCells { region: name.clone(), from: PLACE.1.get() });
    run::watch_with(Subject::Session, question, move |reply| {
        if let Some(Ok(new)) = reply {
            pages.update(|pages| *pages = Some((new, pages.take().map(|it| it.0).unwrap_or_default())));
        }
    });
    let content = move || {
        let (now, before) = pages.get()?;
        let touches = state().here.get()?;
        let button = |CellValue { cell, name, value }: &CellValue| {
            let cell = *cell;
            let is_here = |it: &&Touch| {
                (it.cell.region, it.cell.owner) == (cell.region, cell.owner)
                    && it.cell.overlaps(cell.offset, cell.size)
            };
            let touch = touches.touches.touches.iter().filter(is_here).map(|it| uses(it.kind)).max();
            let is_changed = before.iter().any(|old| old.cell == cell && old.value != *value);
            let is_selected = move || {
                state()
                    .cell
                    .get()
                    .is_some_and(|it| it.region == cell.region && it.overlaps(cell.offset, cell.size))
            };
            let short = name.strip_prefix(&region.name).filter(|it| !it.is_empty()).unwrap_or(name);
            view! {
                <button
                    class=format!("{} {}", touch.map_or("", kind_class), if is_changed { "changed" } else { "" })
                    aria-label=format!("{name} = {value}")
                    title=format!("{name} = {value}")
                    aria-pressed=move || is_selected().to_string()
                    on:click=move |_| show_cell(cell)
                >
                    <small>{short.to_owned()}</small> <span>{value.to_string()}</span>
                </button>
            }
        };
        let absent = now
            .is_empty()
            .then(|| view! { <p class="dim">{format!("{} does not exist at this step.", cell::label(&region))}</p> });
        Some((now.iter().map(button).collect_view(), absent))
    };
    let first_shown = Memo::new(move |_| pages.read().as_ref().and_then(|it| Some(it.0.first()?.cell)));
    let holder = keep_in_view("[aria-pressed=true]", move || (first_shown.get(), state().cell.get()));
    view! { <div class="debug-cells scroll" node_ref=holder>{content}</div> }.into_any()
}

fn history() -> AnyView {
    let state = state();
    let around = RwSignal::new(None);
    Effect::watch(move || state.cell.get(), move |_, _, _| around.set(None), false);
    let recording = Memo::new(move |_| here(|here| Some(here.standing.length)));
    let position = Memo::new(|_| here(|it| it.standing.position));
    let reply = run::watch(Subject::Session, move || {
        recording.get()?;
        Some(ReadHistory {
            cell: state.cell.get()?,
            around: around.get().unwrap_or_else(|| position.get_untracked()),
        })
    });
    let history = move || reply.get()?.ok().filter(|it| Some(it.cell) == state.cell.get());
    let is_watched =
        move || state.watchpoints.get().iter().any(|watchpoint| Some(watchpoint.cell) == state.cell.get());
    let toggle_watch = move |_| {
        let Some(History { cell, name, .. }) = untrack(history).as_deref().cloned() else { return };
        let was_watched = untrack(is_watched);
        let toggle = |all: &mut Vec<Watchpoint>| match was_watched {
            true => all.retain(|watchpoint| watchpoint.cell != cell),
            false => all.push(Watchpoint { cell, name, on_read: false }),
        };
        run::intend(|controller| controller.change_watchpoints(toggle));
    };
    let holder = keep_in_view("tr.followed, tr.future", move || (reply.get(), position.get()));
    view! {
        <section class="debug-history" aria-label="History of the cell">
            <div class="toolbar debug-tools">
                <h3 class="spacer mono">{move || history().map_or("Searching…".into(), |it| it.name.clone())}</h3>
                <button class="primary" on:click=move |_| _ = state.cell.get_untracked().map(|it| go(Move::Writer(it)))>"Who wrote this?"</button>
                <button class="quiet" title="Continue and Play stop at each store to this cell" aria-pressed=move || is_watched().to_string() on:click=toggle_watch>
                    "Watchpoint"
                </button>
                {icon_button(icons::CLOSE, "Close the history", || select_cell(None))}
            </div>
            {move || history().and_then(|it| verdict(&it))}
            <div class="scroll" tabindex="0" node_ref=holder>{move || history().map(|it| entries(it, position, around))}</div>
        </section>
    }
    .into_any()
}

fn verdict(history: &History) -> Option<AnyView> {
    let racing = history.entries.iter().filter(|it| it.races_with.is_some());
    let lines: BTreeSet<u32> = racing.filter_map(|it| Some(it.line?.number)).collect();
    let lines = lines.iter().map(u32::to_string).reduce(|all, line| format!("{all} and {line}"))?;
    let text = format!(
        "A race on line {lines}: no barrier separates these threads, so their order decides the result."
    );
    Some(view! { <p class="debug-race">{text}</p> }.into_any())
}

fn entries(history: Arc<History>, present: Memo<u64>, around: RwSignal<Option<u64>>) -> AnyView {
    let row = |entry: &Entry| {
        let Entry { position, thread, .. } = *entry;
        let kind = kind_class(uses(entry.deed.kind()));
        let race = entry.races_with.as_ref().map(|rival| format!("⚠ races with {rival}"));
        view! {
            <tr
                class:after-barrier=entry.follows_barrier
                class:followed=move || present.get() == position
                class:future=move || { present.get() < position }
                on:click=move |_| go(Move::Moment(Moment { position, thread }))
            >
                <td><button class="link">{grouped(position)}</button></td>
                <td class="text">{entry.who.clone()}</td>
                <td>{entry.line.map(|it| it.number)}</td>
                <td class=format!("debug-state {kind}")>{entry.deed.verb()}</td>
                <td>{entry.value.clone()}</td>
                <td class="text error" title="No barrier lies between the two, so a GPU may run them in either order">{race}</td>
            </tr>
        }
    };
    let part = |entries: &[Entry]| {
        view! {
            <tbody>
                <tr class="part"><th scope="rowgroup" colspan="6" class="text">{prose(&entries[0].part)}</th></tr>
                {entries.iter().map(row).collect_view()}
            </tbody>
        }
    };
    let more = |count: u64, side: &str, edge: Option<&Entry>| {
        let edge = edge.map(|it| it.position);
        let label = format!("{} {side} accesses", grouped(count));
        (count > 0).then(
            || view! { <button class="link padded" on:click=move |_| around.set(edge)>{label}</button> },
        )
    };
    if history.entries.is_empty() {
        return crate::widgets::empty("Nothing touches this cell in the recording.");
    }
    view! {
        {more(history.earlier, "earlier", history.entries.first())}
        <table class="debug-table" aria-label="Accesses">
            <thead><tr><th>"step"</th><th class="text">"who"</th><th>"line"</th><th class="text">"access"</th><th>"value"</th><th><span hidden>"race"</span></th></tr></thead>
            {history.entries.chunk_by(|first, next| first.part == next.part).map(part).collect_view()}
        </table>
        {more(history.later, "later", history.entries.last())}
    }
    .into_any()
}

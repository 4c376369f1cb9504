//! Panes of tabs. A tab's view exists only while it is showing, so a hidden one asks the engine nothing.

use std::cell::RefCell;
use std::sync::{Arc, LazyLock};

use leptos::prelude::*;

use super::splitter::{Edge, splitter};
use crate::widgets::{self, icon, icons};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dock {
    /// Left of the editor, full height: something to read while working.
    Left,
    /// Top right: what goes in.
    Side,
    /// Bottom right: what came out.
    Output,
    /// Under the editor: findings, the log, timelines.
    Bottom,
}

impl Dock {
    /// As the style sheets know it.
    fn name(self) -> &'static str {
        match self {
            Self::Left => "left",
            Self::Side => "side",
            Self::Output => "output",
            Self::Bottom => "bottom",
        }
    }

    /// For a screen reader.
    fn label(self) -> &'static str {
        match self {
            Self::Left => "Guide",
            Self::Side => "Inputs",
            Self::Output => "Results",
            Self::Bottom => "Details",
        }
    }

    /// The output dock takes the room that the side dock leaves.
    fn splitter(self) -> Option<AnyView> {
        match self {
            Self::Left => Some(splitter("left", "Width of the guide", Edge::Right)),
            Self::Side => Some(splitter("side", "Height of the inputs", Edge::Bottom)),
            Self::Bottom => Some(splitter("bottom", "Height of the details", Edge::Top)),
            Self::Output => None,
        }
    }
}

#[derive(Clone)]
pub struct Tab {
    dock: Dock,
    title: &'static str,
    order: i32,
    view: ViewFn,
    is_offered: Arc<dyn Fn() -> bool + Send + Sync>,
    badge: Arc<dyn Fn() -> usize + Send + Sync>,
}

struct Layout {
    /// Titles, the one asked for last at the end. A dock shows the latest that it offers.
    asked_for: RwSignal<Vec<&'static str>>,
    maximized: RwSignal<Option<Dock>>,
}

static LAYOUT: LazyLock<Layout> =
    LazyLock::new(|| Layout { asked_for: RwSignal::default(), maximized: RwSignal::default() });

thread_local! {
    static TABS: RefCell<Vec<Tab>> = RefCell::default();
}

pub fn install() {
    LazyLock::force(&LAYOUT);
}

impl Tab {
    /// The title names the tab everywhere, so no two share one. Lower orders come first.
    pub fn new(dock: Dock, order: i32, title: &'static str, view: impl Into<ViewFn>) -> Self {
        Self { dock, title, order, view: view.into(), is_offered: Arc::new(|| true), badge: Arc::new(|| 0) }
    }

    /// Offers the tab only while this holds. A dock with no tab on offer takes no room.
    pub fn when(self, is_offered: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { is_offered: Arc::new(is_offered), ..self }
    }

    /// A count beside the title, unless it is zero.
    pub fn badge(self, count: impl Fn() -> usize + Send + Sync + 'static) -> Self {
        Self { badge: Arc::new(count), ..self }
    }

    pub fn add(self) {
        TABS.with_borrow_mut(|tabs| {
            tabs.push(self);
            tabs.sort_by_key(|tab| tab.order);
        });
    }
}

/// Brings a tab to the front of its dock, now or as soon as it is on offer.
pub fn show_tab(title: &'static str) {
    LAYOUT.asked_for.update(|titles| {
        titles.retain(|earlier| *earlier != title);
        titles.push(title);
    });
}

pub fn is_showing(title: &str) -> bool {
    let dock = TABS.with_borrow(|tabs| tabs.iter().find(|tab| tab.title == title).map(|tab| tab.dock));
    dock.is_some_and(|dock| front(&offered(dock)) == Some(title))
}

/// Gives one dock the whole screen, or with `None` ends that.
pub fn maximize(dock: Option<Dock>) {
    LAYOUT.maximized.set(dock);
}

/// A dock that has lost all its tabs gives the screen back.
pub fn maximized_name() -> Option<&'static str> {
    LAYOUT.maximized.get().filter(|&dock| !offered(dock).is_empty()).map(Dock::name)
}

fn tabs_of(dock: Dock) -> Vec<Tab> {
    TABS.with_borrow(|tabs| tabs.iter().filter(|tab| tab.dock == dock).cloned().collect())
}

fn offered(dock: Dock) -> Vec<&'static str> {
    tabs_of(dock).iter().filter(|tab| (tab.is_offered)()).map(|tab| tab.title).collect()
}

/// The title that a dock with these on offer shows.
fn front(offered: &[&'static str]) -> Option<&'static str> {
    let latest = LAYOUT.asked_for.read().iter().rev().copied().find(|title| offered.contains(title));
    latest.or(offered.first().copied())
}

pub fn view(dock: Dock) -> AnyView {
    let titles = Memo::new(move |_| offered(dock));
    let showing = Memo::new(move |_| front(&titles.read()));
    let tab_named = move |title| tabs_of(dock).into_iter().find(|tab| tab.title == title);
    let buttons =
        move || titles.get().into_iter().filter_map(tab_named).map(|tab| button(tab, showing)).collect_view();
    // Untracked, so that a tab is built anew only when it comes to the front.
    let body = move || showing.get().and_then(tab_named).map(|tab| untrack(|| tab.view.run()));
    view! {
        <section
            class=format!("dock {}", dock.name())
            aria-label=dock.label()
            hidden=move || titles.read().is_empty()
        >
            {dock.splitter()}
            <div class="tab-bar">
                <div class="tabs" role="tablist" aria-label=dock.label() on:keydown=widgets::move_focus>
                    {buttons}
                </div>
                {maximize_button(dock)}
            </div>
            <div class="tab-body" role="tabpanel" tabindex="0" aria-label=move || showing.get()>
                {body}
            </div>
        </section>
    }
    .into_any()
}

fn maximize_button(dock: Dock) -> AnyView {
    let is_maximized = move || LAYOUT.maximized.get() == Some(dock);
    let verb = move || if is_maximized() { "Restore" } else { "Maximize" };
    view! {
        <button
            class="quiet icon-only"
            aria-label=move || format!("{} {} pane", verb(), dock.name())
            title=verb
            on:click=move |_| maximize(if is_maximized() { None } else { Some(dock) })
        >
            {move || icon(if is_maximized() { icons::RESTORE } else { icons::MAXIMIZE })}
        </button>
    }
    .into_any()
}

fn button(Tab { title, badge, .. }: Tab, showing: Memo<Option<&'static str>>) -> AnyView {
    let is_front = move || showing.get() == Some(title);
    let badge = move || {
        let count = badge();
        (count > 0).then(|| view! { <span class="badge">{count}</span> })
    };
    view! {
        <button
            role="tab"
            aria-selected=move || is_front().to_string()
            tabindex=move || if is_front() { "0" } else { "-1" }
            on:click=move |_| show_tab(title)
            on:focus=move |_| show_tab(title)
        >
            {title} {badge}
        </button>
    }
    .into_any()
}

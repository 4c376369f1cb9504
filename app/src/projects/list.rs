//! The saved projects: opening, renaming, duplicating and deleting them, and the bin.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::current::{self, OPEN, Saving};
use super::store::{self, Entry, Record};
use super::{opening, saving, tabs};
use crate::engine;
use crate::notices;
use crate::shell::{self, Command, Menu, Slot};
use crate::widgets::{self, Dialog, icon, icon_button, icons, remove_button};

const MAY_BE_CLEARED: &str = "The browser refused to make its storage persistent. It may delete these projects when it is short \
    of room, and Safari does after a week without a visit. Download what you want to keep.";

pub fn install() {
    let is_open = RwSignal::new(false);
    Command::new("Projects…", move || is_open.set(true)).menu(Menu::File).add();
    Command::new("Save", saving::save).keys("Ctrl+S").add();
    shell::add(
        Slot::Overlay,
        0,
        move || view! { <Dialog title="Projects" open=is_open>{body(is_open)}</Dialog> },
    );
    shell::add(Slot::BarLeft, 90, move || {
        let state = || match (OPEN.saving.get(), OPEN.mismatch.get()) {
            (Saving::Failed, _) => "not saved",
            (Saving::UnderwayWithData, _) => "saving…",
            (_, Some(reason)) => reason,
            (_, None) if OPEN.id.read().is_some() => "saved",
            (_, None) => "",
        };
        view! {
            <button
                class="quiet project-title"
                title="Your saved projects"
                data-saving=|| format!("{:?}", OPEN.saving.get())
                on:click=move |_| is_open.set(true)
            >
                <span>{|| OPEN.title.get()}</span>
                <small class:error=|| OPEN.saving.get() == Saving::Failed>{state}</small>
            </button>
        }
    });
    shell::add(Slot::StatusBar, 70, || {
        let warning = || view! { <span class="warning" title=MAY_BE_CLEARED>{icon(icons::WARNING)} "The browser may clear saved work"</span> };
        move || OPEN.may_be_cleared.get().then(warning)
    });
}

pub fn undo_row(text: String, undo: impl Fn() + 'static) -> AnyView {
    view! { <p class="undo" role="alert"><span>{text}</span> <button on:click=move |_| undo()>"Undo"</button></p> }
        .into_any()
}

fn is_open_project(id: &str) -> bool {
    OPEN.id.read_untracked().as_deref() == Some(id)
}

/// The latest version, whichever tab made it.
async fn entry(id: &str) -> Result<Entry, String> {
    if is_open_project(id) {
        tabs::catch_up().await?;
    }
    // It may have turned out to be deleted.
    if is_open_project(id) { Ok(saving::open_entry()) } else { Ok(store::load(id).await?.take_up()) }
}

async fn open(id: String) -> Result<(), String> {
    if is_open_project(&id) { tabs::catch_up().await } else { opening::open_saved(id).await }
}

async fn rename(id: String, title: String) -> Result<(), String> {
    if title.is_empty() {
        return Err("A project needs a name.".into());
    }
    let mut entry = entry(&id).await?;
    if is_open_project(&id) {
        OPEN.title.set(title.clone());
    }
    entry.shared.title = title;
    store::save(id, entry);
    Ok(())
}

async fn duplicate(id: String) -> Result<(), String> {
    let mut entry = entry(&id).await?;
    entry.shared.title = store::free_title(&format!("{} (copy)", entry.shared.title)).await;
    store::save(store::new_id(), entry);
    Ok(())
}

async fn delete(id: String) -> Result<(), String> {
    let entry = entry(&id).await?;
    if is_open_project(&id) {
        current::disown();
    }
    store::save(id, Entry { binned: true, ..entry });
    Ok(())
}

async fn restore(id: String) -> Result<(), String> {
    let entry = Entry { binned: false, ..entry(&id).await? };
    // What was deleted while it was open is still on the screen, and becomes that project again.
    if OPEN.id.read_untracked().is_none() && entry.shared == current::snapshot() {
        current::adopt(id.clone(), entry.shared.title.clone());
        notices::dismiss("fork");
    }
    store::save(id, entry);
    Ok(())
}

fn when(modified: f64) -> String {
    let minutes = ((js_sys::Date::now() - modified) / 60_000.0) as u64;
    let ago = |count, unit| warpscope_base::words::count(count, unit) + " ago";
    match minutes {
        0 => "just now".into(),
        1..60 => ago(minutes, "minute"),
        60..1440 => ago(minutes / 60, "hour"),
        _ => ago(minutes / 1440, "day"),
    }
}

/// The dialog's state.
#[derive(Clone, Copy)]
struct List {
    is_open: RwSignal<bool>,
    /// `None` until they have been read.
    records: RwSignal<Option<Vec<Record>>>,
    problem: RwSignal<Option<String>>,
    /// The ids of those deleted since it opened.
    deleted: RwSignal<Vec<String>>,
}

impl List {
    fn attempt(self, work: impl Future<Output = Result<(), String>> + 'static) {
        spawn_local(async move {
            // The dialog may have closed by then.
            self.problem.try_set(work.await.err());
        });
    }

    fn records(self, binned: bool) -> Vec<Record> {
        self.records.get().into_iter().flatten().filter(|record| record.binned == binned).collect()
    }

    fn row(self, Record { id, title, main, modified, .. }: Record) -> AnyView {
        let is_current = is_open_project(&id);
        let id = StoredValue::new(id);
        let on_open = move |_| {
            let id = id.get_value();
            self.attempt(async move {
                open(id).await?;
                self.is_open.set(false);
                Ok(())
            });
        };
        let on_change =
            move |event| self.attempt(rename(id.get_value(), event_target_value(&event).trim().into()));
        let on_delete = move || {
            self.deleted.write().push(id.get_value());
            self.attempt(delete(id.get_value()));
        };
        view! {
            <li aria-current=is_current.then_some("true")>
                <input aria-label=format!("Name of {title}") value=title.clone() on:change=on_change />
                <span class="dim">{main} " · " {when(modified)}</span>
                <button aria-label=format!("Open {title}") on:click=on_open>"Open"</button>
                {icon_button(icons::COPY, format!("Duplicate {title}"), move || self.attempt(duplicate(id.get_value())))}
                {remove_button(icons::TRASH, format!("Delete {title}"), on_delete)}
            </li>
        }
        .into_any()
    }

    fn binned_row(self, Record { id, title, modified, .. }: Record) -> AnyView {
        let id = StoredValue::new(id);
        let erase = move || {
            let id = id.get_value();
            self.attempt(async move { store::erase(&id).await });
        };
        view! {
            <li>
                <span class="name">{title.clone()}</span>
                <span class="dim">"deleted " {when(modified)}</span>
                <button aria-label=format!("Restore {title}") on:click=move |_| self.attempt(restore(id.get_value()))>"Restore"</button>
                {remove_button(icons::CLOSE, format!("Erase {title} for good"), erase)}
            </li>
        }
        .into_any()
    }

    fn undo(self) -> Option<AnyView> {
        let binned = self.records(true);
        let deleted = self.deleted.get();
        let last = deleted.iter().rev().find_map(|id| binned.iter().find(|record| record.id == *id))?;
        let id = last.id.clone();
        Some(undo_row(format!("Deleted “{}”.", last.title), move || self.attempt(restore(id.clone()))))
    }

    fn bin(self) -> AnyView {
        let is_shown = RwSignal::new(false);
        let count = Memo::new(move |_| self.records(true).len());
        let rows = move || {
            view! {
                <ul class="entries" aria-label="Bin">
                    <For each=move || self.records(true) key=|record| record.id.clone() children=move |record| self.binned_row(record) />
                </ul>
            }
        };
        view! {
            <div hidden=move || count.get() == 0>
                <button class="link" aria-expanded=move || is_shown.get().to_string() on:click=move |_| is_shown.update(|shown| *shown = !*shown)>
                    "Bin (" {count} ")"
                </button>
                {move || is_shown.get().then(rows)}
            </div>
        }
        .into_any()
    }
}

fn body(is_open: RwSignal<bool>) -> AnyView {
    let list = List {
        is_open,
        records: RwSignal::default(),
        problem: RwSignal::default(),
        deleted: RwSignal::default(),
    };
    engine::follow(
        || OPEN.saves.track(),
        move |()| async move {
            list.records.try_set(Some(store::list_with_bin().await));
        },
    );
    let is_empty = move || list.records.read().is_some() && list.records(false).is_empty();
    view! {
        <p class="dim">"Projects are saved in this browser as you type. To keep one elsewhere, use File, Download project."</p>
        {|| OPEN.may_be_cleared.get().then(|| view! { <p class="warning">{MAY_BE_CLEARED}</p> })}
        {move || is_empty().then(|| widgets::empty("Nothing is saved yet. Change an example, or start from the File menu."))}
        <ul class="entries">
            <For each=move || list.records(false) key=|record| (record.id.clone(), record.title.clone()) children=move |record| list.row(record) />
        </ul>
        <p class="error" role="alert">{list.problem}</p>
        {move || list.undo()}
        {list.bin()}
    }
    .into_any()
}

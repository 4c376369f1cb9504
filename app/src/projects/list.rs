//! The saved projects: opening, renaming, duplicating and deleting them.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::OPEN;
use super::store::{self, Entry, Record, Saving};
use crate::engine;
use crate::shell::{self, Command, Menu, Slot};
use crate::widgets::{self, Dialog, icon_button, icons};

pub fn install() {
    let is_open = RwSignal::new(false);
    Command::new("Projects…", move || is_open.set(true)).menu(Menu::File).add();
    Command::new("Save", super::save).keys("Ctrl+S").add();
    shell::add(
        Slot::Overlay,
        0,
        move || view! { <Dialog title="Projects" open=is_open>{body(is_open)}</Dialog> },
    );
    shell::add(Slot::BarLeft, 90, move || {
        let state = || match (OPEN.saving.get(), OPEN.id.read().is_some()) {
            (Saving::Failed, _) => "not saved",
            (_, true) => "saved",
            (_, false) => "",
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
}

pub fn undo_row(text: String, undo: impl Fn() + 'static) -> AnyView {
    view! { <p class="undo" role="alert"><span>{text}</span> <button on:click=move |_| undo()>"Undo"</button></p> }
        .into_any()
}

fn is_open_project(id: &str) -> bool {
    OPEN.id.read_untracked().as_deref() == Some(id)
}

/// The open project is taken from the page: reading the store would hide that another tab has changed it.
async fn entry(id: &str) -> Result<Entry, String> {
    match is_open_project(id) {
        true => Ok(Entry { shared: super::snapshot(), trusted: crate::state::app().trusted.get_untracked() }),
        false => store::load(id).await,
    }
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

/// The open project stays on the screen, as one that is not saved.
async fn delete(id: String, deleted: RwSignal<Vec<(String, Entry)>>) -> Result<(), String> {
    let entry = entry(&id).await?;
    store::remove(&id).await?;
    if is_open_project(&id) {
        OPEN.id.set(None);
        super::remember_in_tab("", "");
    }
    deleted.try_update(|all| all.push((id, entry)));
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

fn body(is_open: RwSignal<bool>) -> AnyView {
    let records = RwSignal::new(None::<Vec<Record>>);
    let problem = RwSignal::new(None::<String>);
    let deleted = RwSignal::new(Vec::<(String, Entry)>::new());
    engine::follow(
        || OPEN.saves.track(),
        move |()| async move { _ = records.try_set(Some(store::list().await)) },
    );
    let attempt = move |work: std::pin::Pin<Box<dyn Future<Output = Result<(), String>>>>| {
        spawn_local(async move { _ = problem.try_set(work.await.err()) });
    };
    let row = move |Record { id, title, main, modified, .. }: Record| {
        let is_current = is_open_project(&id);
        let id = StoredValue::new(id);
        let open = move |_| {
            attempt(Box::pin(async move {
                if !is_current {
                    super::open_saved(id.get_value()).await?;
                }
                is_open.set(false);
                Ok(())
            }));
        };
        let on_change =
            move |event| attempt(Box::pin(rename(id.get_value(), event_target_value(&event).trim().into())));
        view! {
            <li aria-current=is_current.then_some("true")>
                <input aria-label=format!("Name of {title}") value=title.clone() on:change=on_change />
                <span class="dim">{main} " · " {when(modified)}</span>
                <button aria-label=format!("Open {title}") on:click=open>"Open"</button>
                {icon_button(icons::COPY, format!("Duplicate {title}"), move || attempt(Box::pin(duplicate(id.get_value()))))}
                {icon_button(icons::TRASH, format!("Delete {title}"), move || attempt(Box::pin(delete(id.get_value(), deleted))))}
            </li>
        }
    };
    let undo = move || {
        let title = deleted.read().last()?.1.shared.title.clone();
        Some(undo_row(format!("Deleted “{title}”."), move || {
            if let Some((id, entry)) = deleted.try_update(Vec::pop).flatten() {
                if OPEN.id.read_untracked().is_none() && entry.shared == super::snapshot() {
                    super::adopt(id.clone(), entry.shared.title.clone());
                }
                store::save(id, entry);
            }
        }))
    };
    let is_empty = move || records.read().as_ref().is_some_and(Vec::is_empty);
    view! {
        <p class="dim">"Projects are saved in this browser as you type. To keep one elsewhere, use File, Download project."</p>
        {move || is_empty().then(|| widgets::empty("Nothing is saved yet. Change an example, or start from the File menu."))}
        <ul class="entries">
            <For each=move || records.get().unwrap_or_default() key=|it| (it.id.clone(), it.title.clone()) children=row />
        </ul>
        <p class="error" role="alert">{problem}</p>
        {undo}
    }
    .into_any()
}

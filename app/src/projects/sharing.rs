//! Making links, and opening other people's.

use std::cell::RefCell;

use leptos::prelude::*;
use leptos::task::spawn_local;
use warpscope_base::words;
use warpscope_protocol::link::{self, Shared};

use super::additions::{self, Addition};
use super::store::Entry;
use super::{current, history, opening};
use crate::local_files;
use crate::notices::{self, Notice};
use crate::shell::{self, Command, Menu, Slot};
use crate::state::{Tone, app};
use crate::widgets::{self, icon, icons};

/// Characters of a message on the stricter chat services.
const CHAT_LENGTH: usize = 2000;

thread_local! {
    static REMARKS: RefCell<Vec<Remarker>> = RefCell::default();
}

/// Something to know about a link that has just been copied, and a button that does something about it.
pub struct Remark {
    pub sentence: &'static str,
    pub button: (&'static str, fn()),
}

type Remarker = fn() -> Option<Remark>;

pub fn remark_on_links(remark: Remarker) {
    REMARKS.with_borrow_mut(|all| all.push(remark));
}

/// The error is a sentence.
pub fn open_link(fragment: &str) -> Result<(), String> {
    let shared = link::decode(fragment)
        .map_err(|refusal| format!("This link {refusal}. Your own work is untouched."))?;
    opening::show(None, Entry::new(shared, false));
    if !shell::is_embedded() {
        let text =
            "Opened from a link. Your own work is under File, Projects; a change saves this there too.";
        spawn_local(async move {
            if !super::store::list().await.is_empty() {
                notices::notify(Notice::new("link", Tone::Plain, text));
            }
        });
    }
    Ok(())
}

/// A link's fragment, and a sentence on what it holds beside the project, if anything.
struct Fragment {
    text: String,
    additions: Option<String>,
}

/// With all that features add, if that fits. Says so if it fails.
fn fragment() -> Option<Fragment> {
    let mut shared = current::snapshot();
    let mut held = Vec::new();
    for Addition { key, what, state } in additions::all() {
        if let Some(state) = untrack(|| state(&shared.project)) {
            shared.extras.insert(key.into(), state);
            held.push(what.to_owned());
        }
    }
    if held.is_empty() {
        return plain_fragment();
    }
    let held = words::list(&held);
    match link::encode(&shared) {
        Ok(text) => Some(Fragment { text, additions: Some(format!("It also holds {held}.")) }),
        Err(_) => {
            Some(Fragment { additions: Some(format!("It had no room for {held}.")), ..plain_fragment()? })
        }
    }
}

fn plain_fragment() -> Option<Fragment> {
    fragment_of(&current::snapshot())
}

fn fragment_of(shared: &Shared) -> Option<Fragment> {
    match link::encode(shared) {
        Ok(text) => Some(Fragment { text, additions: None }),
        Err(refusal) => {
            let is_capture = app().is_capture.get_untracked();
            let other_way = if is_capture { ", or cut out one dispatch" } else { "" };
            let text = format!("A link to this project {refusal}. Send it as a file{other_way}.");
            let notice = Notice::new("link", Tone::Error, text);
            notices::notify(notice.action("Download project", current::download_project));
            None
        }
    }
}

fn site() -> String {
    let location = window().location();
    [location.origin(), location.pathname()].map(Result::unwrap_or_default).concat()
}

fn share() {
    if let Some(fragment) = fragment() {
        copy_link(fragment);
    }
}

fn share_program_alone() {
    if let Some(fragment) = plain_fragment() {
        copy_link(fragment);
    }
}

fn copy_link(Fragment { text, additions }: Fragment) {
    let remarks: Vec<Remark> = REMARKS.with_borrow(Vec::clone).into_iter().filter_map(untrack).collect();
    let holds = if app().is_capture.get_untracked() {
        "It holds the application's shaders, and what was captured of its buffers and textures."
    } else {
        "It holds the program, its launch and the controls' values."
    };
    spawn_local(async move {
        let mut sentences = vec![holds];
        sentences.extend(additions.as_deref());
        sentences.extend(remarks.iter().map(|remark| remark.sentence));
        let mut notice = copy(&text, &sentences.join(" ")).await;
        for Remark { button: (label, act), .. } in remarks {
            notice = notice.action(label, act);
        }
        if additions.is_some() {
            notice = notice.action("Copy the program alone", share_program_alone);
        }
        notices::notify(notice.action("Copy embed code", copy_embed_code));
    });
}

/// For a project that need not be the open one. `holds` is a sentence on what is in it.
pub fn copy_link_to(shared: &Shared, holds: &'static str) {
    if let Some(Fragment { text, .. }) = fragment_of(shared) {
        spawn_local(async move { notices::notify(copy(&text, holds).await) });
    }
}

/// Gives the notice that says how that went.
async fn copy(fragment: &str, holds: &str) -> Notice {
    history::remember_in_tab(&history::tab_state(), fragment);
    let link = site() + fragment;
    let start = if widgets::copy_text(&link).await {
        "Link copied."
    } else {
        "The browser kept us from the clipboard: copy the link from the address bar."
    };
    let caution = if link.len() > CHAT_LENGTH {
        format!(" At {} characters, some chat programs will cut it.", widgets::grouped(link.len() as u64))
    } else {
        String::new()
    };
    Notice::new("link", Tone::Good, format!("{start} {holds}{caution}"))
}

fn copy_embed_code() {
    let Some(fragment) = fragment() else { return };
    let source = format!("{}?embed{}", site(), fragment.text).replace('"', "%22");
    let code = format!(
        r#"<iframe src="{source}" title="Warpscope" width="100%" height="560" style="border: 0"></iframe>"#
    );
    spawn_local(async move {
        if widgets::copy_text(&code).await {
            app().say(Tone::Good, "Embed code copied");
        } else {
            local_files::download("embed.html", code.as_bytes());
        }
    });
}

fn open_in_full() {
    if let Some(fragment) = fragment() {
        _ = window().open_with_url_and_target_and_features(&(site() + &fragment.text), "_blank", "noopener");
    }
}

pub fn install() {
    Command::new("Copy link", share).menu(Menu::File).starts_group(true).add();
    Command::new("Copy embed code", copy_embed_code).menu(Menu::File).add();
    shell::add(Slot::BarRight, 90, || {
        if shell::is_embedded() {
            button("Open in Warpscope", "Changes here are not saved: go on in a tab of its own", open_in_full)
        } else {
            button("Share", "Copy a link that holds this program", share)
        }
    });
}

fn button(label: &'static str, hint: &'static str, act: fn()) -> AnyView {
    view! { <button class="share" title=hint on:click=move |_| act()>{icon(icons::LINK)} {label}</button> }
        .into_any()
}

//! Making links, and opening other people's.

use std::cell::RefCell;
use std::rc::Rc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use serde_json::Value as Json;
use warpscope_protocol::link;

use super::store::Entry;
use crate::shell::{self, Command, Menu, Notice, Slot};
use crate::state::{Tone, app};
use crate::widgets::{self, icon, icons};

/// Characters of a message on the stricter chat services.
const CHAT_LENGTH: usize = 2000;

#[derive(Clone)]
struct Addition {
    key: &'static str,
    what: &'static str,
    state: Rc<dyn Fn() -> Option<Json>>,
}

thread_local! {
    static ADDITIONS: RefCell<Vec<Addition>> = RefCell::default();
}

/// Lets a link hold passing state, which `app().extras[key]` has when the link is opened. `what` ends the
/// sentence "It also holds …".
pub fn add_to_links(key: &'static str, what: &'static str, state: impl Fn() -> Option<Json> + 'static) {
    ADDITIONS.with_borrow_mut(|all| all.push(Addition { key, what, state: Rc::new(state) }));
}

pub fn is_for_links_only(key: &str) -> bool {
    ADDITIONS.with_borrow(|all| all.iter().any(|it| it.key == key))
}

/// The error is a sentence.
pub fn open_link(fragment: &str) -> Result<(), String> {
    let shared = link::decode(fragment)
        .map_err(|refusal| format!("This link {refusal}. Your own work is untouched."))?;
    super::show(None, Entry { shared, trusted: false });
    if !shell::is_embedded() {
        let text =
            "Opened from a link. Your own work is under File, Projects; a change saves this there too.";
        spawn_local(async move {
            if !super::store::list().await.is_empty() {
                shell::notify(Notice::new("link", Tone::Plain, text));
            }
        });
    }
    Ok(())
}

/// The fragment for the open project, and a sentence on each thing that features added. Says so if it fails.
fn fragment() -> Option<(String, String)> {
    let (mut shared, mut sentences) = (super::snapshot(), String::new());
    for Addition { key, what, state } in ADDITIONS.with_borrow(Vec::clone) {
        if let Some(state) = untrack(|| state()) {
            shared.extras.insert(key.into(), state);
            sentences += &format!(" It also holds {what}.");
        }
    }
    let refuse = |refusal: &link::Refusal| {
        let notice =
            Notice::new("link", Tone::Error, format!("A link to this project {refusal}. Send it as a file."));
        shell::notify(notice.action("Download project", super::files::download_project));
    };
    Some((link::encode(&shared).inspect_err(refuse).ok()?, sentences))
}

fn site() -> String {
    let location = window().location();
    [location.origin(), location.pathname()].map(Result::unwrap_or_default).concat()
}

fn share() {
    let Some((fragment, sentences)) = fragment() else { return };
    super::remember_in_tab(&super::tab_state(), &fragment);
    let link = site() + &fragment;
    spawn_local(async move {
        let start = match widgets::copy_text(&link).await {
            true => "Link copied.",
            false => "The browser kept us from the clipboard: copy the link from the address bar.",
        };
        let caution = match link.len() {
            ..=CHAT_LENGTH => String::new(),
            length => {
                format!(" At {} characters, some chat programs will cut it.", widgets::grouped(length as u64))
            }
        };
        let text =
            format!("{start} It holds the program, its launch and the controls' values.{sentences}{caution}");
        shell::notify(Notice::new("link", Tone::Good, text).action("Copy embed code", copy_embed_code));
    });
}

fn copy_embed_code() {
    let Some((fragment, _)) = fragment() else { return };
    let source = format!("{}?embed{fragment}", site()).replace('"', "%22");
    let code = format!(
        r#"<iframe src="{source}" title="Warpscope" width="100%" height="560" style="border: 0"></iframe>"#
    );
    spawn_local(async move {
        if widgets::copy_text(&code).await {
            app().say(Tone::Good, "Embed code copied");
        } else {
            widgets::download("embed.html", code.as_bytes());
        }
    });
}

fn open_in_full() {
    if let Some((fragment, _)) = fragment() {
        _ = window().open_with_url_and_target_and_features(&(site() + &fragment), "_blank", "noopener");
    }
}

pub fn install() {
    Command::new("Copy link", share).menu(Menu::File).starts_group(true).add();
    Command::new("Copy embed code", copy_embed_code).menu(Menu::File).add();
    shell::add(Slot::BarRight, 90, || {
        let (label, hint, act): (_, _, fn()) = match shell::is_embedded() {
            true => {
                ("Open in Warpscope", "Changes here are not saved: go on in a tab of its own", open_in_full)
            }
            false => ("Share", "Copy a link that holds this program", share),
        };
        view! { <button class="share" title=hint on:click=move |_| act()>{icon(icons::LINK)} {label}</button> }
    });
}

//! Says in the status bar what is followed, and offers to stop.

use leptos::prelude::*;

use super::{FOLLOWED, Origin, stop, taking};
use crate::shell::{self, Command, Menu, Slot};
use crate::state::{Tone, app};

const EDITS_STAY_HERE: &str =
    "Changes made here are saved in this browser, and never written to the files on disk.";

pub fn install() {
    let is_following = Memo::new(|_| FOLLOWED.read().is_some());
    Command::new("Go back to the files on disk", taking::revert)
        .enabled(move || is_following.get())
        .menu(Menu::File)
        .add();
    Command::new("Stop following", stop_as_asked).enabled(move || is_following.get()).menu(Menu::File).add();
    shell::add(Slot::StatusBar, 60, move || move || is_following.get().then(badge));
}

fn stop_as_asked() {
    stop();
    app().say(Tone::Plain, "No longer following the files");
}

fn badge() -> AnyView {
    let is_edited = || {
        let followed = FOLLOWED.read();
        let base = followed.as_ref().and_then(|followed| followed.base.as_ref());
        base.is_some_and(|base| !base.has_code_of(&app().project.read()))
    };
    view! {
        <span class="following" title=|| format!("{} {EDITS_STAY_HERE}", describe_origin())>
            <span>"Following the files on disk"</span>
            {move || is_edited().then(|| view! { <span class="warning">"edited here, not on disk"</span> })}
            <button class="link" aria-label="Stop following" on:click=|_| stop_as_asked()>"Stop"</button>
        </span>
    }
    .into_any()
}

fn describe_origin() -> String {
    match FOLLOWED.read().as_ref().map(|followed| &followed.origin) {
        Some(Origin::Folder { main, .. }) => format!("The page follows {main}, and the files that it needs."),
        _ => "The page follows the files that warpscope open serves.".into(),
    }
}

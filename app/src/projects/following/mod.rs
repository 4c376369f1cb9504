//! Keeps the open project in step with files on disk, which `warpscope open` serves or a picked folder holds.
//!
//! A save on disk reaches the page as an edit does. Nothing is ever written to disk: a change made in the page makes
//! the project a saved one, as it does a link.

mod command;
mod folder;
mod merge;
mod taking;
mod view;

use std::cell::Cell;
use std::sync::LazyLock;

use leptos::prelude::*;
use leptos::task::spawn_local;
use serde::{Deserialize, Serialize};
use warpscope_base::source::Project;
use warpscope_protocol::link::{self, Shared};
use wasm_bindgen::prelude::*;

pub use self::folder::{FolderKey, can_pick as can_pick_folder, pick as pick_folder};
use self::merge::Base;
use super::{history, opening, secrets};
use crate::notices::{self, Notice};
use crate::state::Tone;

/// Between two looks at the files.
const PAUSE_MS: u32 = 200;
/// Of the notice on what is wrong with the files, or why they are no longer followed.
const TOPIC: &str = "following";

#[wasm_bindgen(js_namespace = ["warpscope", "following"])]
extern "C" {
    async fn pause(milliseconds: u32);
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Origin {
    Command { token: String },
    Folder { key: FolderKey, main: String },
}

/// All that is needed to go on following after a reload.
#[derive(Clone, Serialize, Deserialize)]
pub struct Followed {
    origin: Origin,
    /// `None` until its project is open.
    base: Option<Base>,
}

/// What a look at the files showed.
struct Seen {
    /// Unless it is that of the last look.
    version: Option<Shared>,
    /// A sentence on why the files cannot be read as they are now.
    problem: Option<String>,
}

enum Source {
    Command(command::Command),
    Folder(folder::Folder),
}

/// What the open project follows.
static FOLLOWED: LazyLock<RwSignal<Option<Followed>>> = LazyLock::new(RwSignal::default);

thread_local! {
    /// Counts each start and stop, so that a follower knows when it is no longer wanted.
    static TURN: Cell<u32> = const { Cell::new(0) };
}

pub fn install() {
    LazyLock::force(&FOLLOWED);
    view::install();
    opening::on_open(stop);
}

impl Followed {
    pub fn new(origin: Origin) -> Self {
        Self { origin, base: None }
    }

    pub fn now() -> Option<Self> {
        FOLLOWED.get_untracked()
    }

    /// What the tab's history entry or its address names.
    pub fn named_by_tab() -> Option<Self> {
        let remembered = history::followed().and_then(|json| serde_json::from_str(&json).ok());
        remembered.or_else(|| Some(Self::new(Origin::Command { token: history::command_token()? })))
    }

    /// For where the project that it was followed into is not to be had.
    pub fn afresh(self) -> Self {
        Self::new(self.origin)
    }

    /// Makes it the open project's, and the tab's.
    fn remember(self) {
        let without_secrets =
            |launch: &str| secrets::hidden_in(&Project::default().with_launch(launch)).launch.text;
        let base = self.base.clone().map(|base| base.with_launches_changed(without_secrets));
        let token = if let Origin::Command { token } = &self.origin { Some(token.as_str()) } else { None };
        let json = serde_json::to_string(&Self { origin: self.origin.clone(), base }).ok();
        history::remember_followed(json.as_deref(), token);
        FOLLOWED.set(Some(self));
    }
}

/// The project stays on the screen.
pub fn stop() {
    TURN.set(TURN.get() + 1);
    FOLLOWED.set(None);
    history::remember_followed(None, None);
    notices::dismiss(TOPIC);
    notices::dismiss(taking::TOPIC);
}

/// Returns after the first look. The error is a sentence on why there was no project to open.
pub async fn follow(followed: Followed) -> Result<(), String> {
    TURN.set(TURN.get() + 1);
    let source = match followed.origin.clone() {
        Origin::Command { token } => Source::Command(command::Command::new(token)),
        Origin::Folder { key, main } => Source::Folder(folder::Folder::new(key, main)),
    };
    let mut follower = Follower { followed, source, turn: TURN.get(), problem: None };
    while follower.followed.base.is_none() {
        if !follower.look().await? {
            return Ok(());
        }
    }
    spawn_local(follower.go_on());
    Ok(())
}

/// As [`follow`], and says so itself if it fails.
pub fn start(followed: Followed) {
    spawn_local(async {
        if let Err(problem) = follow(followed).await {
            notices::notify(Notice::new(TOPIC, Tone::Error, problem));
        }
    });
}

struct Follower {
    followed: Followed,
    source: Source,
    turn: u32,
    /// The one that the user has been told of.
    problem: Option<String>,
}

impl Follower {
    async fn go_on(mut self) {
        let reason = loop {
            match self.look().await {
                Ok(true) => pause(PAUSE_MS).await,
                Ok(false) => return,
                Err(reason) => break reason,
            }
        };
        stop();
        let text = format!("{reason} What you see here no longer follows the files.");
        let again = move || start(self.followed.clone());
        notices::notify(Notice::new(TOPIC, Tone::Warning, text).action("Follow again", again));
    }

    /// Says whether it is still wanted. The error says why it cannot go on.
    async fn look(&mut self) -> Result<bool, String> {
        if self.turn != TURN.get() {
            return Ok(false);
        }
        let seen = match &mut self.source {
            Source::Command(command) => command.look().await,
            Source::Folder(folder) => folder.look().await,
        };
        if self.turn != TURN.get() {
            return Ok(false);
        }

        let Seen { version, mut problem } = seen?;
        if let Some(shared) = version {
            match link::check_size(&shared.project) {
                Ok(()) => self.take(shared),
                Err(refusal) => return Err(format!("The project {refusal}.")),
            }
        }
        if self.followed.base.is_none() {
            return problem.map_or(Ok(true), Err);
        }
        std::mem::swap(&mut self.problem, &mut problem);
        match &self.problem {
            _ if self.problem == problem => {}
            Some(problem) => {
                let text = format!("{problem} The page keeps the last version until that is mended.");
                notices::notify(Notice::new(TOPIC, Tone::Error, text));
            }
            None => notices::dismiss(TOPIC),
        }
        Ok(true)
    }

    fn take(&mut self, shared: Shared) {
        let base = match &self.followed.base {
            Some(base) => taking::update(base, shared.project),
            None => taking::open(shared),
        };
        // To open a project stops whatever was followed.
        self.turn = TURN.get();
        self.followed.base = Some(base);
        self.followed.clone().remember();
    }
}

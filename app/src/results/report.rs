//! File, Save a report.

use leptos::prelude::*;
use leptos::task::spawn_local;
use warpscope_protocol::results::WriteReport;
use wasm_bindgen::JsValue;

use super::{has_run, title};
use crate::forms::units;
use crate::shell::{Command, Menu};
use crate::state::{Tone, app};
use crate::{local_files, pictures, run};

pub fn install() {
    Command::new("Save a report of the run", || spawn_local(save()))
        .menu(Menu::File)
        .starts_group(true)
        .enabled(has_run)
        .add();
}

async fn save() {
    let language = window().navigator().language().unwrap_or("en".into());
    let date = js_sys::Date::new_0().to_locale_string(&language, &JsValue::UNDEFINED).into();
    let name = format!("{} report.html", title());
    let question = WriteReport {
        title: title(),
        date: Some(date),
        scene: pictures::scene_view(),
        units: untrack(units::system),
    };
    let is_out_of_date = run::state()
        .screen
        .get_untracked()
        .is_some_and(|screen| screen.project.files != app().project.read_untracked().files);
    match run::errand("Writing the report", question).await {
        Ok(report) => {
            local_files::download(&name, report.html.as_bytes());
            if is_out_of_date {
                app().say(Tone::Warning, format!("Saved {name}, which is of the run before your last edit"));
            } else {
                app().say(Tone::Good, format!("Saved {name}"));
            }
        }
        Err(failure) => app().say_failure(&failure),
    }
}

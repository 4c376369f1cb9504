//! Offers a shader's dialect when the engine sees its signs, and offers to leave it when they are gone.

use leptos::prelude::*;
use serde_json::json;
use warpscope_base::link::Dialect;
use warpscope_launch::{Launch, Section};
use warpscope_protocol::run::{Device, DialectOffer};

use crate::fields::actions;
use crate::notices::{Notice, dismiss, notify};
use crate::run;
use crate::state::{Tone, app};

const TOPIC: &str = "dialect";
/// The default screen is sized for the simulator. A GPU has time for this one.
const SCREEN_ON_GPU: [u32; 2] = [512, 288];

pub fn install() {
    let offer = Memo::new(|_| (app().opened.get(), app().analysis.read().dialect_offer));
    Effect::new(move || match offer.get() {
        (_, Some(DialectOffer::Use(dialect))) => {
            let text = format!(
                "This shader is written for {}, whose directives and prelude are off.",
                dialect.name()
            );
            let switch_on = move || actions::edit_and_restart(|launch| switch_on(launch, dialect));
            notify(Notice::new(TOPIC, Tone::Plain, text).action("Use the dialect", switch_on));
        }
        (_, Some(DialectOffer::Leave(dialect))) => {
            let text = format!(
                "This shader has bindings of its own, and the launch says it is for {}.",
                dialect.name()
            );
            let switch_off = || actions::edit_and_restart(switch_off);
            notify(Notice::new(TOPIC, Tone::Plain, text).action("Read it as plain WGSL", switch_off));
        }
        (_, None) => dismiss(TOPIC),
    });
}

fn switch_on(launch: &mut Launch, dialect: Dialect) {
    let screen = launch.entry(Section::Buffers, "screen").cloned();
    let on_gpu = untrack(|| run::state().device()) == Device::Gpu;
    let screen = screen.or(on_gpu.then(|| json!({ "texture": { "size": SCREEN_ON_GPU } })));
    launch.set_dialect(Some(dialect));
    launch.put(Section::Buffers, "screen", screen);
}

fn switch_off(launch: &mut Launch) {
    launch.set_dialect(None);
}

//! The switch between the GPU and the simulator, and the name of the GPU in the status bar.

use leptos::prelude::*;
use warpscope_base::words::capitalized;
use warpscope_controller::Gpu;
use warpscope_protocol::run::{Device, NoGpu};

use crate::run;
use crate::shell::{self, Slot};
use crate::state::app;
use crate::widgets::{self, icon, icons};

const HELD_BACK: &str = "A link or a capture starts nothing on the GPU until you press Run";
const HAD_GPU: &str = "had-gpu";

pub fn install() {
    shell::add(Slot::StatusBar, 90, || {
        view! { <span class="adapter" title=describe_gpu>{icon(icons::CHIP)} {describe_gpu}</span> }
    });
    Effect::new(|| {
        if run::state().has_gpu() {
            widgets::remember_for_visit(HAD_GPU);
        }
    });
}

pub fn switch() -> AnyView {
    view! {
        <div class="segmented" role="radiogroup" aria-label="Device">
            {choice(Device::Gpu, "GPU")} {choice(Device::Simulator, "Simulator")}
        </div>
        {|| is_held_back().then(|| view! { <span class="dim held-back" title=HELD_BACK>"simulator until Run"</span> })}
    }
    .into_any()
}

fn choice(device: Device, label: &'static str) -> AnyView {
    view! {
        <label>
            <input
                type="radio"
                name="device"
                prop:checked=move || run::state().device() == device
                disabled=move || device == Device::Gpu && !run::state().has_gpu()
                on:change=move |_| app().choose_device(device)
            />
            {label}
        </label>
    }
    .into_any()
}

/// A link's program has run on the simulator, whatever the switch says.
fn is_held_back() -> bool {
    !app().trusted.get() && run::state().device() == Device::Gpu && run::state().report().is_some()
}

fn describe_gpu() -> String {
    match run::state().gpu.get() {
        Gpu::Searching => "Looking for a GPU…".into(),
        Gpu::Missing(reason) => format!("{}: everything runs on the simulator", why_missing(&reason)),
        Gpu::Found(adapter) if adapter.is_software => "WebGPU in software, not a real GPU".into(),
        Gpu::Found(adapter) => adapter.name,
    }
}

fn why_missing(reason: &NoGpu) -> String {
    match reason {
        // A block outlasts a reload, and the engine's memory of the loss does not.
        NoGpu::NoAdapter if widgets::is_remembered_for_visit(HAD_GPU) => {
            capitalized(&NoGpu::Blocked.message())
        }
        NoGpu::NoAdapter => "No WebGPU in this browser".into(),
        _ => capitalized(&reason.message()),
    }
}

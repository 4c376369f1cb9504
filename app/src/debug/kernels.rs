//! Part on the CPU: which kernels run on the simulator while the rest runs on the GPU.

use std::sync::LazyLock;

use leptos::prelude::*;
use warpscope_base::words::count;
use warpscope_protocol::run::Device;

use super::inputs::choice;
use super::session;
use crate::run;
use crate::shell::{self, Command, Menu, Slot};
use crate::state::app;
use crate::widgets::{Dialog, empty};

/// How many of a kernel's groups run on the simulator.
const NO_GROUPS: u32 = 0;
const ALL_GROUPS: u32 = u32::MAX;
const FIRST_GROUPS: [u32; 6] = [1, 2, 4, 16, 64, 256];

static IS_OPEN: LazyLock<RwSignal<bool>> = LazyLock::new(RwSignal::default);

pub fn open() {
    IS_OPEN.set(true);
}

pub fn install() {
    LazyLock::force(&IS_OPEN);
    Command::new("Part on the CPU…", open)
        .menu(Menu::Tools)
        .enabled(|| app().language.get().is_none_or(|language| language.capabilities().has_dispatches))
        .add();
    shell::add(
        Slot::Overlay,
        12,
        || view! { <Dialog title="Part on the CPU" open=*IS_OPEN>{form()}</Dialog> },
    );
    shell::add(Slot::StatusBar, 70, || status);
}

fn status() -> Option<AnyView> {
    let names: Vec<String> = app().simulated_kernels.read().iter().map(|(name, _)| name.clone()).collect();
    if names.is_empty() || run::state().device() != Device::Gpu {
        return None;
    }
    Some(view! { <button class="link" on:click=|_| open()>{format!("On the CPU: {}", names.join(", "))}</button> }.into_any())
}

fn options() -> Vec<(String, u32)> {
    let mut options = vec![("On the GPU".into(), NO_GROUPS), ("On the CPU".into(), ALL_GROUPS)];
    // Only a shader that is generated for host code can be told to skip its first groups.
    if app().language.get().is_some_and(|language| language.capabilities().has_host_code) {
        let option = |groups: u32| (format!("First {} on the CPU", count(groups.into(), "group")), groups);
        options.extend(FIRST_GROUPS.map(option));
    }
    options
}

fn simulated_groups(kernel: &str) -> u32 {
    let kernels = app().simulated_kernels.read_untracked();
    kernels.iter().find(|(name, _)| name == kernel).map_or(NO_GROUPS, |&(_, groups)| groups)
}

fn set_simulated_groups(kernel: &str, groups: u32) {
    let mut kernels = app().simulated_kernels.write();
    kernels.retain(|(name, _)| name != kernel);
    if groups != NO_GROUPS {
        kernels.push((kernel.into(), groups));
    }
}

fn row(kernel: String) -> AnyView {
    let groups = RwSignal::new(simulated_groups(&kernel));
    let name = kernel.clone();
    Effect::watch(move || groups.get(), move |&groups, _, _| set_simulated_groups(&name, groups), false);
    view! { <label class="row"><code class="spacer">{kernel}</code> {choice("Where the kernel runs", groups, options)}</label> }.into_any()
}

fn form() -> AnyView {
    let kernels = app().analysis.read_untracked().kernels.clone();
    if kernels.is_empty() {
        return empty("This program has no kernel, or does not compile yet.");
    }
    let debug = |_| {
        IS_OPEN.set(false);
        app().wants_gpu.set(true);
        session::start_as_asked();
    };
    view! {
        <div class="stack">
            <p class="dim">
                "With the GPU chosen, the kernels that you put on the CPU run on the simulator and can be stepped, while the rest runs at the GPU's speed. "
                <code>"[Cpu]"</code> " on a kernel does the same. With none on the CPU, Debug simulates everything."
            </p>
            {kernels.into_iter().map(row).collect_view()}
            <div class="row">
                <span class="spacer dim">{|| (!run::state().has_gpu()).then_some("There is no GPU here, so everything is simulated.")}</span>
                <button class="primary" disabled=|| !run::state().has_gpu() on:click=debug>"Debug with these"</button>
            </div>
        </div>
    }
    .into_any()
}

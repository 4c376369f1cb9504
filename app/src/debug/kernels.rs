//! Part on the CPU: which kernels run on the simulator while the rest runs on the GPU.

use std::sync::LazyLock;

use leptos::prelude::*;
use warpscope_base::source::Language;
use warpscope_protocol::run::Device;

use super::inputs::choice;
use super::session;
use crate::run;
use crate::shell::{self, Command, Menu, Slot};
use crate::state::app;
use crate::widgets::{Dialog, empty};

static IS_OPEN: LazyLock<RwSignal<bool>> = LazyLock::new(RwSignal::default);

pub fn open() {
    IS_OPEN.set(true);
}

pub fn install() {
    LazyLock::force(&IS_OPEN);
    Command::new("Part on the CPU…", open)
        .menu(Menu::Tools)
        .enabled(|| app().language.get() != Some(Language::Tgpu))
        .add();
    shell::add(
        Slot::Overlay,
        12,
        || view! { <Dialog title="Part on the CPU" open=*IS_OPEN>{form()}</Dialog> },
    );
    shell::add(Slot::StatusBar, 70, || {
        let names =
            || app().simulated_kernels.read().iter().map(|it| it.0.clone()).collect::<Vec<_>>().join(", ");
        move || {
            let names =
                Some(names()).filter(|names| !names.is_empty() && run::state().device() == Device::Gpu)?;
            Some(view! { <button class="link" on:click=|_| open()>{format!("On the CPU: {names}")}</button> })
        }
    });
}

fn row(kernel: String) -> AnyView {
    let before =
        app().simulated_kernels.read_untracked().iter().find(|it| it.0 == kernel).map_or(0, |it| it.1);
    let (groups, name) = (RwSignal::new(before), kernel.clone());
    let keep = move |&groups: &u32, _: Option<&u32>, _| {
        let mut kernels = app().simulated_kernels.write();
        kernels.retain(|it| it.0 != name);
        kernels.extend((groups > 0).then(|| (name.clone(), groups)));
    };
    Effect::watch(move || groups.get(), keep, false);
    let options = move || {
        // Only a script's shader can be told to skip its first groups.
        let counts: &[u32] =
            if app().language.get() == Some(Language::Script) { &[1, 2, 4, 16, 64, 256] } else { &[] };
        let part = |&count: &u32| {
            (format!("First {} on the CPU", warpscope_base::words::count(count.into(), "group")), count)
        };
        [("On the GPU".into(), 0), ("On the CPU".into(), u32::MAX)]
            .into_iter()
            .chain(counts.iter().map(part))
            .collect()
    };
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

//! Analysing the project as it is typed, and Run and Stop.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::Duration;

use leptos::prelude::*;
use leptos::task::spawn_local;
use warpscope_base::limits::DEFAULT_MAX_STEPS;
use warpscope_base::source::Language;
use warpscope_protocol::Failure;
use warpscope_protocol::run::{Analysis, Analyze, BrowserMessages, Device, Ending, FindGpu, Run, RunReport};

use crate::engine::{self, Worker};
use crate::shell::{self, Command, Menu, Slot};
use crate::state::{Gpu, Tone, app};
use crate::widgets::{self, Dialog, icon, icons};

/// Long enough to skip the states in the middle of a word, short enough to feel immediate.
const TYPING_PAUSE: Duration = Duration::from_millis(120);

type Activity = (Signal<bool>, Callback<()>);

thread_local! {
    static ACTIVITIES: RefCell<Vec<Activity>> = RefCell::default();
}

/// Puts something that goes on between questions, such as an animation, under the Stop button.
pub fn on_stop(
    is_active: impl Fn() -> bool + Send + Sync + 'static,
    stop: impl Fn() + Send + Sync + 'static,
) {
    let activity = (Signal::derive(is_active), Callback::new(move |()| stop()));
    ACTIVITIES.with_borrow_mut(|all| all.push(activity));
}

fn can_stop() -> bool {
    let activities = ACTIVITIES.with_borrow(Vec::clone);
    app().job.read().is_some() || activities.iter().any(|(is_active, _)| is_active.get())
}

pub fn stop() {
    for (is_active, stop) in ACTIVITIES.with_borrow(Vec::clone) {
        if is_active.get_untracked() {
            stop.run(());
        }
    }
    engine::cancel();
}

/// Runs the project from the start, on the chosen device; a stranger's program, on the simulator.
pub fn run() {
    let app = app();
    if app.job.read_untracked().is_some() {
        engine::cancel();
    }
    app.runs.update(|count| *count += 1);
    let latest = move || (app.runs.get_untracked(), app.opened.get_untracked());
    let this = latest();
    app.say(Tone::Plain, "Running…");
    spawn_local(async move {
        if app.gpu.get_untracked() == Gpu::Searching {
            find_gpu().await;
        }
        if this != latest() {
            return;
        }
        let question = Run {
            project: app.project_to_run(),
            device: if app.trusted.get_untracked() { app.device.get_untracked() } else { Device::Simulator },
            max_steps: app.max_steps.get_untracked(),
            simulated_kernels: app.simulated_kernels.get_untracked(),
        };
        let reply = engine::job("Running", question).await;
        if this == latest() {
            show_outcome(reply);
        }
    });
}

/// Shows how a run, or a call into one, came out.
pub fn show_outcome(reply: Result<RunReport, Failure>) {
    let app = app();
    match reply {
        Ok(report) => {
            let device = if report.device == Device::Gpu { "the GPU" } else { "the simulator" };
            let time = widgets::duration(report.stats.seconds);
            let errors = report.findings.iter().filter(|it| it.is_error()).count() as u64;
            match (report.ending, report.findings.last()) {
                (Ending::Finished, _) if errors > 0 => {
                    let errors = warpscope_base::words::count(errors, "error");
                    app.say(Tone::Warning, format!("Finished on {device} in {time}, with {errors}"));
                }
                (Ending::Finished, _) => app.say(Tone::Good, format!("Finished on {device} in {time}")),
                (Ending::Fault, Some(fault)) => app.say(Tone::Error, app.describe(fault)),
                _ => app.say(Tone::Plain, format!("Stopped after {time} on {device}")),
            }
            let is_quiet = report.findings.is_empty() && untrack(|| shell::is_showing("Findings"));
            if is_quiet && !report.log.is_empty() {
                shell::show_tab("Log");
            }
            app.refusal.set(Vec::new());
            app.report.set(Some(Arc::new(report)));
        }
        Err(failure) => {
            app.say_failure(&failure);
            app.report.set(None);
            if let Failure::Refused(findings) = failure {
                app.refusal.set(findings);
            }
        }
    }
}

fn run_as_asked() {
    app().trusted.set(true);
    run();
}

async fn find_gpu() {
    let adapter = loop {
        match Worker::Run.ask(FindGpu).await {
            // Stop replaced the worker before it could answer.
            Err(Failure::Cancelled) => {}
            reply => break reply.ok().flatten(),
        }
    };
    if app().gpu.get_untracked() == Gpu::Searching {
        let wants_gpu = widgets::remembered("device").is_none_or(|it| it == "gpu");
        app().device.set(if adapter.is_some() && wants_gpu { Device::Gpu } else { Device::Simulator });
        app().gpu.set(adapter.map_or(Gpu::Missing, Gpu::Found));
    }
}

fn analyse_while_typing() {
    let app = app();
    let settled = widgets::debounced(TYPING_PAUSE, move || app.project.get());
    let project = move || settled.get().map(Arc::unwrap_or_clone).filter(|it| !it.files.is_empty());
    let analyzed = RwSignal::new(Analysis::default());
    Worker::Language.watch_with(
        move || project().map(Analyze),
        move |reply| match reply {
            Some(Ok(analysis)) => analyzed.set(analysis),
            Some(Err(Failure::Refused(findings))) => {
                analyzed.set(Analysis { findings, ..Analysis::default() })
            }
            _ => {}
        },
    );
    // Browsers refuse some WGSL that our compiler takes, so a clean shader gets their opinion too.
    let browser_messages = move || {
        let is_clean = !analyzed.read().findings.iter().any(|it| it.is_error());
        let is_wgsl = app.language.get() == Some(Language::Wgsl);
        (is_clean && is_wgsl && app.has_gpu()).then(|| untrack(project))?.map(BrowserMessages)
    };
    Effect::new(move || app.analysis.set(Arc::new(analyzed.get())));
    Worker::Language.watch_with(browser_messages, move |reply| {
        if let Some(Ok(messages)) = reply
            && !messages.is_empty()
        {
            let mut analysis = analyzed.get_untracked();
            analysis.findings.extend(messages);
            app.analysis.set(Arc::new(analysis));
        }
    });
}

fn offer_step_limit() {
    let is_open = RwSignal::new(false);
    Command::new("Step limit…", move || is_open.set(true)).menu(Menu::Tools).add();
    let choice = |steps: u64| {
        view! {
            <label class="row">
                <input
                    type="radio"
                    name="steps"
                    checked=app().max_steps.get_untracked().unwrap_or(DEFAULT_MAX_STEPS) == steps
                    on:change=move |_| app().max_steps.set(Some(steps).filter(|&it| it != DEFAULT_MAX_STEPS))
                />
                {if steps == u64::MAX { "No limit".into() } else { format!("{} steps", widgets::grouped(steps)) }}
            </label>
        }
    };
    shell::add(Slot::Overlay, 0, move || {
        view! {
            <Dialog title="Step limit" open=is_open>
                <p>"A step is one statement run by one thread, on the CPU or in the simulator. A run ends at its limit."</p>
                {[1_000_000, 100_000_000, DEFAULT_MAX_STEPS, u64::MAX].map(choice)}
            </Dialog>
        }
    });
}

pub fn install() {
    analyse_while_typing();
    offer_step_limit();
    Effect::watch(|| app().project.track(), |_, _, _| app().refusal.set(Vec::new()), false);
    spawn_local(find_gpu());
    Command::new("Run", run_as_asked).keys("Ctrl+Enter").add();
    Command::new("Stop", stop).keys("Ctrl+.").enabled(can_stop).add();
    shell::add(Slot::BarMiddle, 0, || {
        view! {
            <button class="primary" title="Run (Ctrl+Enter)" on:click=|_| run_as_asked()>
                {icon(icons::PLAY)} "Run"
            </button>
            <button class="quiet" title="Stop (Ctrl+.)" disabled=|| !can_stop() on:click=|_| stop()>
                {icon(icons::STOP)} "Stop"
            </button>
            <div class="segmented" role="radiogroup" aria-label="Device">
                {device_choice(Device::Gpu, "GPU")} {device_choice(Device::Simulator, "Simulator")}
            </div>
            <span class="divider"></span>
        }
    });
    shell::add(Slot::StatusBar, 90, || {
        let text = || match app().gpu.get() {
            Gpu::Searching => "Looking for a GPU…".into(),
            Gpu::Missing => "No WebGPU in this browser: everything runs on the simulator".into(),
            Gpu::Found(it) if it.is_software => "WebGPU in software, not a real GPU".into(),
            Gpu::Found(it) => it.name,
        };
        view! { <span class="adapter">{icon(icons::CHIP)} {text}</span> }
    });
}

fn device_choice(device: Device, label: &'static str) -> AnyView {
    let choose = move |_| {
        app().device.set(device);
        widgets::remember("device", &label.to_lowercase());
    };
    view! {
        <label>
            <input
                type="radio"
                name="device"
                prop:checked=move || app().device.get() == device
                disabled=move || device == Device::Gpu && !app().has_gpu()
                on:change=choose
            />
            {label}
        </label>
    }
    .into_any()
}

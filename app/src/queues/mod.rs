//! The work-queue model: one queue beside many, for ranks, the open program or a workload file.

mod controls;
mod gantt;
mod source;

use std::sync::Arc;

use leptos::prelude::*;
use warpscope_base::words::count;
use warpscope_protocol::queues::{CompareQueues, Comparison, Reason};

use self::gantt::{Gantt, Rows, milliseconds, wait_style};
use self::source::{Settings, Source};
use crate::engine;
use crate::shell::{self, Command, Dock, Menu, Tab};
use crate::state::app;
use crate::widgets::{Chart, LineChart, Margins, Plot, Series, Viewport, Zoom, empty, short_number};

const TITLE: &str = "Queues";

struct Compared {
    /// One queue, then many.
    sides: [Gantt; 2],
    makespans_ms: Vec<f64>,
}

/// What is on show, or the sentence that stands in for it.
type Shown = RwSignal<Result<Arc<Compared>, String>>;

pub fn install() {
    let settings = Settings::new();
    let is_asked_for = RwSignal::new(false);
    let uses_streams = Memo::new(|_| {
        let has_host_code = app().language_can(|can| can.has_host_code);
        has_host_code && app().project.read().files.iter().any(|file| file.text.contains("Stream("))
    });
    Effect::new(move || {
        if uses_streams.get() {
            settings.source.set(Source::Script);
        } else if settings.source.get_untracked() == Source::Script {
            settings.source.set(Source::Ranks);
        }
    });
    Effect::watch(|| app().opened.get(), move |_, _, _| is_asked_for.set(false), false);
    let show = move || {
        is_asked_for.set(true);
        shell::show_tab(TITLE);
        shell::maximize(Some(Dock::Output));
    };
    Command::new("Work queues (a model)", show).menu(Menu::Tools).add();
    Tab::new(Dock::Output, -20, TITLE, move || view(settings))
        .when(move || is_asked_for.get() || uses_streams.get())
        .add();
    crate::projects::on_files(move |files| {
        for (name, bytes) in files.extract_if(.., |(name, bytes)| is_workload_file(name, bytes)) {
            settings.open_file(name, &bytes);
            show();
        }
    });
}

/// Any other JSON is a launch or a project, and neither has this key.
fn is_workload_file(name: &str, bytes: &[u8]) -> bool {
    const KEY: &[u8] = b"\"launches\"";
    name.to_lowercase().ends_with(".json") && bytes.windows(KEY.len()).any(|word| word == KEY)
}

fn view(settings: Settings) -> AnyView {
    settings.follow_script();
    let shown: Shown = RwSignal::new(Err("Modelling…".into()));
    engine::watch_with(
        move || settings.workload().map(CompareQueues).ok(),
        move |reply| {
            shown.set(match reply {
                Some(Ok(Comparison { sides, makespans_ms })) => {
                    Ok(Arc::new(Compared { sides: sides.map(Gantt::new), makespans_ms }))
                }
                Some(Err(failure)) => Err(failure.summary().into()),
                // There was no workload to ask about, and the settings say why.
                None => Err(untrack(|| settings.workload()).err().unwrap_or_default()),
            });
        },
    );
    let speed_up = Signal::derive(move || match &*shown.read() {
        Ok(compared) => speed_up_chart(&compared.makespans_ms),
        Err(_) => speed_up_chart(&[]),
    });
    // A memo, so that a slider redraws the charts and does not make them again.
    let obstacle = Memo::new(move |_| shown.read().as_ref().err().cloned());
    let charts = move || match obstacle.get() {
        Some(sentence) => empty(&sentence),
        None => comparison(shown),
    };
    view! {
        <div class="queues">
            {controls::toolbar(settings)}
            <div class="settings">
                {controls::sliders(settings)}
                <LineChart label="Modelled speed-up against the number of queues" chart=speed_up />
            </div>
            <div class="comparison">{charts}</div>
        </div>
    }
    .into_any()
}

/// `makespans_ms` is for one queue, two, and so on.
fn speed_up_chart(makespans_ms: &[f64]) -> Chart {
    let point =
        |(queues, &makespan_ms): (u32, &f64)| (f64::from(queues), ratio(makespans_ms[0], makespan_ms));
    let points = (1..).zip(makespans_ms).map(point).collect();
    let series = vec![Series { name: "Speed-up over one queue".into(), points }];
    Chart { series, x_title: "Queues".into(), y_title: "Speed-up".into(), ..Chart::default() }
}

fn ratio(one_queue_ms: f64, ms: f64) -> f64 {
    if ms > 0.0 { one_queue_ms / ms } else { 1.0 }
}

fn comparison(shown: Shown) -> AnyView {
    let is_same_scale = RwSignal::new(true);
    let selected = RwSignal::new(None);
    let entry = |reason: Reason| {
        let (color, line, _) = wait_style(reason);
        view! {
            <span class="swatch">
                <i class="wait" style:border-top-style=line style:color=format!("var({color})")></i>
                {format!("Wait: {}", reason.name())}
            </span>
        }
    };
    view! {
        <div class="legend">
            {Reason::ALL.map(entry)}
            <span class="spacer"></span>
            <label class="swatch"><input type="checkbox" bind:checked=is_same_scale /> "Same time scale"</label>
        </div>
        <div class="sides">{[0, 1].map(|index| side(shown, index, is_same_scale, selected))}</div>
    }
    .into_any()
}

fn side(
    shown: Shown,
    index: usize,
    is_same_scale: RwSignal<bool>,
    selected: RwSignal<Option<usize>>,
) -> AnyView {
    let compared = move || shown.get().ok();
    let makespans = move || {
        compared()
            .map_or([0.0; 2], |compared| compared.sides.each_ref().map(|side| side.run.outcome.makespan_ms))
    };
    let extent = Memo::new(move |_| {
        let all = makespans();
        let end = if is_same_scale.get() { all[0].max(all[1]) } else { all[index] };
        Viewport::sized(if end > 0.0 { end } else { 1.0 }, 1.0)
    });
    let view = RwSignal::new(None);
    Effect::watch(move || extent.get(), move |_, _, _| view.set(None), false);
    let queues = move || {
        count(compared().map_or(1, |compared| compared.sides[index].run.workload.queues).into(), "queue")
    };
    let heading = move || {
        let all = makespans();
        let gain = if index == 0 {
            String::new()
        } else {
            format!(", speed-up {}", short_number(ratio(all[0], all[1])))
        };
        format!("{}: {}{gain}", queues(), milliseconds(all[index]))
    };
    let chart = move |by: &'static str, rows: fn(&Gantt) -> &Rows| {
        view! {
            <Plot
                label=Signal::derive(move || format!("Gantt chart by {by}, with {}", queues()))
                extent
                view
                margins=Margins { left: 44.0, ..Margins::AXES }
                zoom=Zoom::Each
                draw=move |painter| {
                    if let Some(compared) = compared() {
                        let gantt = &compared.sides[index];
                        gantt.draw(rows(gantt), selected.get(), painter);
                    }
                }
                tooltip=Callback::new(move |point| {
                    let gantt = &untrack(compared)?.sides[index];
                    gantt.describe(rows(gantt), point)
                })
                on_click=Callback::new(move |point| selected.set(untrack(compared).and_then(|compared| rows(&compared.sides[index]).launch_at(point))))
            />
        }
    };
    view! {
        <section class="gantt">
            <header>
                <h3>{heading}</h3>
                <span class="dim">{move || compared().map(|compared| compared.sides[index].summary())}</span>
            </header>
            {chart("queue", |gantt| &gantt.by_queue)}
            {chart("multiprocessor", |gantt| &gantt.by_multiprocessor)}
        </section>
    }
    .into_any()
}

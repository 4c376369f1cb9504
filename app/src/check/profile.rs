//! What the model makes of each line: a table, and heat in the gutter.

use std::sync::{Arc, LazyLock};

use leptos::prelude::*;
use warpscope_base::source::{FileId, Sources};
use warpscope_launch::recording::Change;
use warpscope_protocol::check::{Footprint, LineProfile, Model, Profile, Traffic};

use super::pictures;
use crate::editor::{self, Decoration};
use crate::run::{self, Controller};
use crate::shell::{Dock, Tab};
use crate::state::app;
use crate::widgets::grouped;

#[derive(Clone, Copy, PartialEq)]
enum Figure {
    Executions,
    LaneUse,
    BankConflicts,
    Transactions,
}

const FIGURES: [Figure; 4] =
    [Figure::Executions, Figure::LaneUse, Figure::BankConflicts, Figure::Transactions];
/// The stylesheet has classes `heat-0` to `heat-5`.
const HEAT_LEVELS: f64 = 5.0;
const MOST_ROWS: usize = 2000;
const MOST_SOURCE_CHARACTERS: usize = 120;

/// The figure that the gutter shows.
static HEAT: LazyLock<RwSignal<Figure>> = LazyLock::new(|| RwSignal::new(Figure::Executions));

impl Figure {
    fn name(self) -> &'static str {
        match self {
            Self::Executions => "Executions",
            Self::LaneUse => "Lane use",
            Self::BankConflicts => "Bank conflicts",
            Self::Transactions => "Transactions",
        }
    }

    fn meaning(self) -> &'static str {
        match self {
            Self::Executions => "Statements run, summed over threads",
            Self::LaneUse => "The share of each warp's lanes that were active",
            Self::BankConflicts => "Extra passes through the banks of workgroup memory",
            Self::Transactions => "Sectors of buffers fetched or written",
        }
    }

    /// How much the line costs by this figure. For lane use, that is its idle lanes.
    fn weight(self, line: &LineProfile, model: Model) -> u64 {
        match self {
            Self::Executions => line.executions,
            Self::LaneUse => (line.turns * u64::from(model.lanes)).saturating_sub(line.executions),
            Self::BankConflicts => line.shared.excess(),
            Self::Transactions => line.global.cost,
        }
    }

    fn text(self, line: &LineProfile, model: Model) -> Option<String> {
        let has_cost = |traffic: Traffic| traffic.cost > 0;
        match self {
            Self::Executions => (line.turns > 0).then(|| grouped(line.executions)),
            Self::LaneUse => (line.turns > 0).then(|| format!("{:.0}%", line.lane_use(model) * 100.0)),
            Self::BankConflicts => has_cost(line.shared).then(|| grouped(line.shared.excess())),
            Self::Transactions => has_cost(line.global).then(|| grouped(line.global.cost)),
        }
    }

    /// Each line's weight as a share of the greatest.
    fn shares(self, profile: &Profile) -> Vec<f64> {
        let weights = || profile.lines.iter().map(|line| self.weight(line, profile.model));
        let most = weights().max().unwrap_or(0).max(1);
        weights().map(|weight| weight as f64 / most as f64).collect()
    }
}

/// The last check's profile, as it stands to the project now.
#[derive(Clone, PartialEq)]
struct Profiled {
    profile: Arc<Profile>,
    sources: Arc<Sources>,
    change: Option<Change>,
}

static CURRENT: LazyLock<Memo<Option<Profiled>>> = LazyLock::new(|| {
    let profile =
        Memo::new(|_| Some(Arc::new(run::state().checked.get()?.value.report.as_ref()?.profile.clone())));
    Memo::new(move |_| {
        let checked = run::state().checked.get()?;
        let profile = profile.get().filter(|profile| !profile.lines.is_empty())?;
        let sources = app().sources_of(checked.value.recording.project());
        Some(Profiled { profile, sources, change: run::state().change_since(checked.claim) })
    })
});

pub fn install() {
    LazyLock::force(&HEAT);
    LazyLock::force(&CURRENT);
    Tab::new(Dock::Bottom, 5, "Profile", view).when(|| CURRENT.read().is_some()).add();
    editor::decorate(heat_in_gutter);
}

/// The last check's kernels. A machine without warps has no multiprocessors for them to fill.
pub(super) fn footprints() -> Vec<Footprint> {
    match &*CURRENT.read() {
        Some(Profiled { profile, .. }) if profile.model.lanes > 1 => profile.footprints.clone(),
        _ => Vec::new(),
    }
}

pub(super) fn caveat() -> String {
    match CURRENT.read().as_ref().and_then(|profiled| profiled.change) {
        Some(change) => format!("{}.", change.since_it_was("checked")),
        None => "A model, not a measurement.".into(),
    }
}

fn heat_in_gutter() -> Vec<Decoration> {
    let Some(Profiled { profile, change: None, .. }) = &CURRENT.get() else { return Vec::new() };
    // The debugger has marks of its own there.
    if crate::debug::is_open() {
        return Vec::new();
    }
    let heat = |(line, share): (&LineProfile, f64)| {
        let describe =
            |figure: &Figure| Some(format!("{}: {}", figure.name(), figure.text(line, profile.model)?));
        let figures: Vec<String> = FIGURES.iter().filter_map(describe).collect();
        let class = format!("heat heat-{}", (share * HEAT_LEVELS).ceil());
        Decoration::line(line.file, line.line).strip(&class, &format!("{} (a model)", figures.join(", ")))
    };
    profile.lines.iter().zip(HEAT.get().shares(profile)).map(heat).collect()
}

fn view() -> AnyView {
    let has_warps = || app().language_can(|can| can.has_warps);
    let body = || {
        let checked = CURRENT.get()?;
        Some(
            view! { <div class="profile-table">{table(&checked)}</div> <div class="profile-pictures" tabindex="0">{move || picture(&checked)}</div> },
        )
    };
    view! {
        <div class="profile-pane">
            <div class="toolbar">
                <span>{caveat}</span>
                {move || has_warps().then(|| view! {
                    {setting("Lanes", &[4, 8, 16, 32, 64, 128], |model| &mut model.lanes)}
                    {setting("Banks", &[8, 16, 32, 64], |model| &mut model.banks)}
                    {setting("Sector bytes", &[16, 32, 64, 128], |model| &mut model.sector_bytes)}
                })}
            </div>
            <div class="profile-body">{body}</div>
        </div>
    }
    .into_any()
}

fn setting(label: &'static str, choices: &'static [u32], field: fn(&mut Model) -> &mut u32) -> AnyView {
    let change = move |event| {
        if let Ok(value) = event_target_value(&event).parse() {
            app().model.update(|model| *field(model) = value);
            run::intend(Controller::check);
        }
    };
    let option = |&choice: &u32| view! { <option selected=move || *field(&mut app().model.get()) == choice>{choice}</option> };
    view! { <label>{label} <select aria-label=label on:change=change>{choices.iter().map(option).collect_view()}</select></label> }.into_any()
}

fn table(Profiled { profile, sources, .. }: &Profiled) -> AnyView {
    let shares = FIGURES.map(|figure| figure.shares(profile));
    let rows = profile.lines.iter().enumerate().take(MOST_ROWS).map(|(index, line)| {
        let line_shares = shares.each_ref().map(|column| column[index]);
        row(line, line_shares, profile.model, sources)
    });
    let rows = rows.collect_view();
    view! {
        <table class="data" aria-label="Profile">
            <thead><tr><th scope="col">"Line"</th> {FIGURES.map(heading)} <th scope="col">"Source"</th></tr></thead>
            <tbody>{rows}</tbody>
        </table>
    }
    .into_any()
}

fn heading(figure: Figure) -> AnyView {
    view! {
        <th scope="col" class="figure">
            <button
                class="quiet"
                title=format!("{}. Press to show it in the gutter.", figure.meaning())
                aria-pressed=move || (HEAT.get() == figure).to_string()
                on:click=move |_| HEAT.set(figure)
            >
                {figure.name()}
            </button>
        </th>
    }
    .into_any()
}

fn row(line: &LineProfile, shares: [f64; 4], model: Model, sources: &Sources) -> AnyView {
    let place = (line.file, line.line);
    let span = sources.line_span(line.file, line.line);
    let label = match line.file {
        FileId::MAIN => line.line.to_string(),
        file => format!("{}:{}", sources.file(file).name, line.line),
    };
    let cell = |(figure, share): (Figure, f64)| {
        view! { <td class="figure" style=format!("--share: {:.0}%", share * 100.0)>{figure.text(line, model)}</td> }
    };
    let source: String = sources.text(span).trim().chars().take(MOST_SOURCE_CHARACTERS).collect();
    let choose = move |_| {
        app().line.set(Some(place));
        editor::reveal(span);
    };
    view! {
        <tr class:chosen=move || app().line.get() == Some(place) on:click=choose>
            <th scope="row"><button class="quiet" aria-label=format!("Line {label}")>{label.clone()}</button></th>
            {FIGURES.into_iter().zip(shares).map(cell).collect_view()}
            <td class="source"><code>{source}</code></td>
        </tr>
    }
    .into_any()
}

/// The memory of the chosen line, or else of the line that wastes most.
fn picture(Profiled { profile, change, .. }: &Profiled) -> Option<AnyView> {
    if profile.model.lanes <= 1 {
        return None;
    }
    let has_accesses = |line: &&LineProfile| line.worst_shared.is_some() || line.worst_global.is_some();
    let lines = || profile.lines.iter().filter(has_accesses);
    let waste = |line: &&LineProfile| (line.shared.excess(), line.global.excess(), line.shared.cost);
    let chosen = lines().find(|line| app().line.get() == Some((line.file, line.line)));
    let line = chosen.or_else(|| lines().max_by_key(waste))?;
    Some(pictures::view(line, profile.model, change.is_none()))
}

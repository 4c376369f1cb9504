//! One of the debugger's charts, which asks the engine for its cells again as the user zooms and pans.

use std::sync::Arc;

use leptos::prelude::*;
use warpscope_charts::heatmap::{Heatmap, MARGINS};
use warpscope_charts::{Painter, Point, Viewport};
use warpscope_protocol::debug::MakeChart;
use warpscope_protocol::debug::chart::{Chart, Request, Target, View, Window};

use super::session::here;
use crate::run::{self, Subject};
use crate::widgets::{Plot, Zoom};

/// Which part of a chart is in view.
#[derive(Clone, Copy)]
pub struct Lens {
    /// It keeps to the followed thread until the user zooms or pans.
    pub follows: RwSignal<bool>,
    /// `None` for all.
    pub view: RwSignal<Option<Viewport>>,
    pub by_cycle: RwSignal<bool>,
    /// The last view that following chose.
    followed: StoredValue<Option<Viewport>>,
}

impl Lens {
    pub fn new() -> Self {
        let lens = Self {
            follows: RwSignal::new(true),
            view: RwSignal::default(),
            by_cycle: RwSignal::new(true),
            followed: StoredValue::default(),
        };
        // Any change that following did not make is the user's.
        let on_change = move |view: &Option<Viewport>, _: Option<&_>, _| {
            if *view != lens.followed.get_value() {
                lens.follows.set(false);
            }
        };
        Effect::watch(move || lens.view.get(), on_change, false);
        lens
    }

    pub fn request(self, view: View) -> Request {
        let window = if self.follows.get() {
            None
        } else {
            Some(self.view.get().map_or(Window::ALL, Window::covering))
        };
        Request { view, window, by_cycle: self.by_cycle.get() }
    }

    /// Shows the window that the engine chose.
    fn follow(self, heatmap: &Heatmap) {
        let chosen = heatmap.window().viewport();
        let is_all = chosen == Viewport::sized(heatmap.x.total as f64, heatmap.y.total as f64);
        let view = if is_all { None } else { Some(chosen) };
        self.followed.set_value(view);
        self.view.set(view);
    }
}

/// While the next chart is on its way, the last one is drawn at the new zoom, so the engine never holds up a frame.
pub fn chart_plot(view: Signal<View>, lens: Lens, zoom: Zoom, pick: fn(Target)) -> AnyView {
    let chart = RwSignal::new(Arc::new(Chart::default()));
    let request = Memo::new(move |_| lens.request(view.get()));
    let point = Memo::new(|_| here(|here| Some(here.point.clone())));
    // It asks again wherever the user goes.
    let question = move || {
        point.get()?;
        Some(MakeChart(request.get()))
    };
    run::watch_with(Subject::Session, question, move |reply| {
        let Some(Ok(new)) = reply else { return };
        if lens.follows.get_untracked() {
            lens.follow(&new.heatmap);
        }
        chart.set(Arc::new(new));
    });

    let label = Signal::derive(move || {
        let Heatmap { problem, title, .. } = &chart.read().heatmap;
        problem.as_ref().unwrap_or(title).clone()
    });
    let extent = Signal::derive(move || {
        let Heatmap { x, y, .. } = &chart.read().heatmap;
        Viewport::sized(x.total.max(1) as f64, y.total.max(1) as f64)
    });
    let draw = move |painter: &mut Painter| chart.read().heatmap.draw(painter, false);
    let tooltip = move |(x, y): Point| chart.read_untracked().describe(x as u64, y as u64);
    let on_click = move |(x, y): Point| {
        if let Some(target) = chart.get_untracked().target(x as u64, y as u64) {
            pick(target);
        }
    };
    view! {
        <Plot label=label extent=extent draw=draw margins=MARGINS zoom=zoom view=lens.view tooltip=tooltip on_click=on_click />
    }
    .into_any()
}

//! The Picture tab: a run's scene, images, textures, heatmaps and plots.

mod animation;
mod camera;
mod frame;
mod grid;
mod heatmap;
mod image;
mod keys;
mod plot;
mod pointer;
mod scene;
mod screen;

pub use animation::{can_play, transport};
use leptos::prelude::*;
pub use scene::scene_view;
use warpscope_base::driver::Section;
use warpscope_protocol::panel::{Figure, FigureKind};
use warpscope_protocol::results::Picture;

use crate::fields::{model, output};
use crate::run;
use crate::shell::{self, Dock, Slot, Tab};
use crate::state::app;

pub fn install() {
    keys::install();
    let has_any = Memo::new(|_| has_any());
    Tab::new(Dock::Output, -10, "Picture", view).when(move || has_any.get()).add();
}

/// Whether the run on the screen has anything to show. It is tracked.
pub fn has_any() -> bool {
    model().has_scene() || !figures().is_empty()
}

/// In the order in which the tab shows them. It is tracked.
pub fn all() -> Vec<Picture> {
    let scene = model().has_scene().then(|| Picture::Scene(scene_view()));
    scene.into_iter().chain(figures().into_iter().map(Picture::Figure)).collect()
}

fn figures() -> Vec<Figure> {
    if app().language_can(|can| can.has_host_code) { declared_figures() } else { textures() }
}

/// Those that the script's attributes ask for, and that the run has data for.
fn declared_figures() -> Vec<Figure> {
    let is_shown = |figure: &&Figure| {
        model().is_shown(figure.show_if) && output(&figure.path).is_some_and(|output| output.words > 0)
    };
    model().panel.read().figures.iter().filter(is_shown).cloned().collect()
}

/// Every texture of the run, `screen` first and inputs last.
fn textures() -> Vec<Figure> {
    let Some(report) = run::state().report() else { return Vec::new() };
    let mut textures: Vec<_> = report.outputs.iter().filter(|output| output.texture.is_some()).collect();
    textures.sort_by_key(|texture| (texture.section == Section::Input, texture.name != "screen"));
    textures.into_iter().map(|texture| Figure::plain(&texture.name)).collect()
}

fn view() -> AnyView {
    let all = Memo::new(|_| figures());
    let chosen = RwSignal::new(String::new());
    let choices = Memo::new(move |_| if shows_one_texture() { all.get() } else { Vec::new() });
    let figures = Memo::new(move |_| {
        let choices = choices.read();
        let one = choices.iter().find(|figure| figure.path == *chosen.read()).or(choices.first());
        one.map_or_else(|| all.get(), |figure| vec![figure.clone()])
    });
    let toolbar = move || {
        let chooser = move || texture_chooser(&choices.read(), chosen);
        view! { <div class="toolbar">{transport()} <span class="spacer"></span> {chooser} {shell::slot(Slot::PictureTools)}</div> }
    };
    let has_scene = Memo::new(|_| model().has_scene());
    let can_play = Memo::new(|_| can_play());
    view! {
        {move || can_play.get().then(toolbar)}
        <div class="figures">
            {move || has_scene.get().then(scene::view)}
            <For each=move || figures.get() key=|figure| format!("{figure:?}") children=figure_view />
        </div>
    }
    .into_any()
}

/// A WGSL animation's first texture is its screen, and the others would crowd that and slow its frames.
fn shows_one_texture() -> bool {
    let is_animation = || run::state().screen.get()?.animation.map(|animation| animation.plays_at_once);
    app().language_can(|can| can.is_shader) && is_animation() == Some(true)
}

fn texture_chooser(choices: &[Figure], chosen: RwSignal<String>) -> Option<AnyView> {
    if choices.len() < 2 {
        return None;
    }
    let option = |figure: &Figure| {
        let is_chosen = *chosen.read_untracked() == figure.path;
        view! { <option selected=is_chosen>{figure.path.clone()}</option> }
    };
    let options = choices.iter().map(option).collect_view();
    let choose = move |event| chosen.set(event_target_value(&event));
    Some(view! { <select aria-label="Texture" on:change=choose>{options}</select> }.into_any())
}

fn figure_view(figure: Figure) -> AnyView {
    match figure.kind.clone() {
        FigureKind::Plot { axis } => plot::view(figure, axis),
        FigureKind::Image => image::view(figure),
        FigureKind::Heatmap { width, range } => heatmap::view(figure, width, range),
    }
}

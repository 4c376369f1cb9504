//! The page's canvas as a surface for the drawing that exported pictures share, and a chart that zooms and pans.

use std::sync::Arc;

use leptos::prelude::*;
use warpscope_protocol::debug::MakeChart;
use warpscope_protocol::debug::chart::{Chart, Request, Target, View, Window};
use warpscope_protocol::debug::draw::{MARGINS, Rect, Rgb, Surface, Theme, draw_chart};
use wasm_bindgen::{Clamped, JsCast};
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, ImageData};

use super::session::here;
use crate::run::{self, Subject};
use crate::widgets::{self, Margins, Painter, Plot, Viewport, Zoom};

pub struct Canvas<'a>(&'a CanvasRenderingContext2d);

impl<'a> Canvas<'a> {
    pub fn new(painter: &'a Painter) -> Self {
        // At this size a monospaced character is the seven pixels that the layout counts on.
        painter.context.set_font(&format!("11.6px {}", painter.color("--mono")));
        painter.context.set_text_align("left");
        Self(&painter.context)
    }
}

fn css([red, green, blue]: Rgb) -> String {
    widgets::css([red, green, blue, 255])
}

pub fn theme() -> Theme {
    Theme::new(crate::widgets::theme::is_dark())
}

impl Surface for Canvas<'_> {
    fn fill(&mut self, rect: Rect, color: Rgb) {
        let [left, top, right, bottom] = [rect.left, rect.top, rect.right, rect.bottom].map(f64::round);
        self.0.set_fill_style_str(&css(color));
        self.0.fill_rect(left, top, right - left, bottom - top);
    }

    fn line(&mut self, from: [f64; 2], to: [f64; 2], color: Rgb) {
        self.0.set_stroke_style_str(&css(color));
        self.0.begin_path();
        self.0.move_to(from[0], from[1]);
        self.0.line_to(to[0], to[1]);
        self.0.stroke();
    }

    fn text(&mut self, text: &str, [x, y]: [f64; 2], color: Rgb) {
        self.0.set_fill_style_str(&css(color));
        _ = self.0.fill_text(text, x, y + 0.5);
    }

    fn cells(&mut self, colors: &[Rgb], width: u32, rect: Rect, clip: Rect) {
        let mut rgba = vec![[255; 4]; colors.len()];
        rgba.iter_mut().zip(colors).for_each(|(pixel, &[red, green, blue])| *pixel = [red, green, blue, 255]);
        let draw = || {
            let pixels = ImageData::new_with_u8_clamped_array(Clamped(rgba.as_flattened()), width).ok()?;
            let scratch: HtmlCanvasElement = document().create_element("canvas").ok()?.unchecked_into();
            scratch.set_width(width);
            scratch.set_height(pixels.height());
            scratch
                .get_context("2d")
                .ok()??
                .unchecked_into::<CanvasRenderingContext2d>()
                .put_image_data(&pixels, 0.0, 0.0)
                .ok()?;
            self.0
                .draw_image_with_html_canvas_element_and_dw_and_dh(
                    &scratch,
                    rect.left,
                    rect.top,
                    rect.width(),
                    rect.height(),
                )
                .ok()
        };
        self.0.save();
        self.0.set_image_smoothing_enabled(false);
        self.0.begin_path();
        self.0.rect(clip.left, clip.top, clip.width(), clip.height());
        self.0.clip();
        draw();
        self.0.restore();
    }
}

/// Which part of a chart is in view.
#[derive(Clone, Copy)]
pub struct Lens {
    /// It keeps to the followed thread until the user zooms or pans.
    pub follows: RwSignal<bool>,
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
        let on_change = move |view: &Option<Viewport>, _: Option<&_>, _| {
            if *view != lens.followed.get_value() {
                lens.follows.set(false);
            }
        };
        Effect::watch(move || lens.view.get(), on_change, false);
        lens
    }

    pub fn request(self, view: View) -> Request {
        let units = |from: f64, to: f64| from as u64..to.ceil() as u64;
        let chosen = || {
            self.view
                .get()
                .map_or(Window::ALL, |it| Window { x: units(it.left, it.right), y: units(it.top, it.bottom) })
        };
        Request { view, window: (!self.follows.get()).then(chosen), by_cycle: self.by_cycle.get() }
    }
}

/// While the next chart is on its way, the last one is drawn at the new zoom, so the engine never holds up a frame.
pub fn chart_plot(view: Signal<View>, lens: Lens, zoom: Zoom, pick: fn(Target)) -> AnyView {
    let chart = RwSignal::new(Arc::new(Chart::default()));
    let request = Memo::new(move |_| lens.request(view.get()));
    let moment = Memo::new(|_| here(|here| Some(here.standing.clone())));
    let question = move || moment.get().map(|_| MakeChart(request.get()));
    run::watch_with(Subject::Session, question, move |reply| {
        let Some(Ok(new)) = reply else { return };
        if lens.follows.get_untracked() {
            let Window { x, y } = new.window();
            let view = Viewport {
                left: x.start as f64,
                right: x.end as f64,
                top: y.start as f64,
                bottom: y.end as f64,
            };
            let view =
                Some(view).filter(|view| *view != Viewport::sized(new.x.total as f64, new.y.total as f64));
            lens.followed.set_value(view);
            lens.view.set(view);
        }
        chart.set(Arc::new(new));
    });
    let extent = Signal::derive(move || {
        chart.with(|it| Viewport::sized(it.x.total.max(1) as f64, it.y.total.max(1) as f64))
    });
    let draw = move |painter: &Painter| {
        let Viewport { left, right, top, bottom } = painter.view;
        let bounds =
            Rect::new(0.0, 0.0, painter.area.right + MARGINS.right, painter.area.bottom + MARGINS.bottom);
        draw_chart(
            &mut Canvas::new(painter),
            &chart.read(),
            Rect { left, top, right, bottom },
            bounds,
            &theme(),
            false,
        );
    };
    let Rect { left, right, top, bottom } = MARGINS;
    view! {
        <Plot
            label=Signal::derive(move || chart.with(|it| it.problem.clone().unwrap_or_else(|| it.title.clone())))
            extent=extent
            draw=draw
            margins=Margins { left, right, top, bottom }
            zoom=zoom
            view=lens.view
            tooltip={move |(x, y): (f64, f64)| chart.read_untracked().describe(x as u64, y as u64)}
            on_click={move |(x, y): (f64, f64)| _ = chart.get_untracked().target(x as u64, y as u64).map(pick)}
        />
    }
    .into_any()
}

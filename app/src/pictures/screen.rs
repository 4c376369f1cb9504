//! Where a picture appears: on a canvas that the GPU draws from the run worker, or on one that the page fills.
//!
//! A canvas that has been handed to a worker can never be drawn on here again, so a screen has one of each, and
//! shows the one that was drawn last.

use std::cell::RefCell;

use leptos::html::Canvas;
use leptos::prelude::*;
use warpscope_protocol::Failure;
use warpscope_protocol::panel::{Pixels, Show, Shown, ShownScene, Subject};
use warpscope_protocol::run::Device;
use wasm_bindgen::{Clamped, JsCast};
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, ImageData};

use crate::{run, widgets};

thread_local! {
    /// Whether each canvas name is taken. Reusing a name lets the worker drop the canvas that had it.
    static IS_TAKEN: RefCell<Vec<bool>> = RefCell::default();
}

/// For as long as the current view lives.
fn reserve_name() -> String {
    let number = IS_TAKEN.with_borrow_mut(|is_taken| match is_taken.iter().position(|taken| !taken) {
        Some(free) => {
            is_taken[free] = true;
            free
        }
        None => {
            is_taken.push(true);
            is_taken.len() - 1
        }
    });
    on_cleanup(move || IS_TAKEN.with_borrow_mut(|is_taken| is_taken[number] = false));
    format!("picture{number}")
}

/// Shows a subject, again after every frame. It fills its parent. `on_scene` gets what a scene has beside its pixels.
pub fn view(
    subject: impl Fn() -> Option<Subject> + 'static,
    on_scene: impl Fn(ShownScene) + Clone + 'static,
) -> AnyView {
    let gpu_canvas = NodeRef::<Canvas>::new();
    let page_canvas = NodeRef::<Canvas>::new();
    let name = reserve_name();
    let is_handed_over = StoredValue::new(false);
    let question = move || {
        run::state().changes.track();
        let is_on_gpu = run::state().screen.get_untracked()?.report.device == Device::Gpu;
        let canvas = gpu_canvas.get()?;
        if is_on_gpu && !is_handed_over.get_value() {
            run::transfer(&name, &canvas.transfer_control_to_offscreen().ok()?.into());
            is_handed_over.set_value(true);
        }
        Some(Show { subject: subject()?, canvas: is_handed_over.get_value().then(|| name.clone()) })
    };

    let is_drawn_by_gpu = RwSignal::new(false);
    let problem = RwSignal::new(None);
    run::watch_with(run::Subject::Run, question, move |reply| match reply {
        Some(Ok(Shown { pixels, scene })) => {
            problem.set(None);
            is_drawn_by_gpu.set(pixels.is_none());
            if let Some(pixels) = pixels
                && let Some(canvas) = page_canvas.get_untracked()
            {
                paint(&canvas, &pixels);
            }
            if let Some(scene) = scene {
                on_scene(scene);
            }
        }
        Some(Err(failure @ Failure::Refused(_))) => problem.set(Some(failure.summary().to_owned())),
        _ => {}
    });
    view! {
        <canvas node_ref=gpu_canvas class="on-gpu" class:behind=move || !is_drawn_by_gpu.get()></canvas>
        <canvas node_ref=page_canvas class:behind=is_drawn_by_gpu></canvas>
        {move || problem.get().map(|text| widgets::empty(&text))}
    }
    .into_any()
}

/// `None` if the browser refused.
fn paint(canvas: &HtmlCanvasElement, Pixels { width, rgba }: &Pixels) -> Option<()> {
    let pixels = ImageData::new_with_u8_clamped_array(Clamped(rgba), *width).ok()?;
    resized(canvas, [*width, pixels.height()])?.put_image_data(&pixels, 0.0, 0.0).ok()
}

fn resized(canvas: &HtmlCanvasElement, [width, height]: [u32; 2]) -> Option<CanvasRenderingContext2d> {
    canvas.set_width(width);
    canvas.set_height(height);
    canvas.get_context("2d").ok()?.map(JsCast::unchecked_into)
}

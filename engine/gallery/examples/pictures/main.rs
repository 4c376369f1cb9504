//! Makes static/gallery: a picture of a real run of each example. Names on the command line pick some.

mod canvas;
#[path = "../../../service/tests/support/mod.rs"]
mod support;

use std::error::Error;
use std::path::Path;

use serde_json::Value as Json;
use warpscope_base::action::{Action, Frame};
use warpscope_base::driver::Section;
use warpscope_base::language::Capabilities;
use warpscope_charts::color::stepped_gradient;
use warpscope_charts::scene::Camera;
use warpscope_data::Picture;
use warpscope_gallery::{EXAMPLES, Example};
use warpscope_protocol::panel::{Act, Describe, Inspect, Pixels, SceneView, Show, Subject, Survey};
use warpscope_protocol::queues::{ModelQueues, Reason, RecordWorkload, Workload};
use warpscope_protocol::run::{Device, OutputInfo, RunReport};

use crate::canvas::{Canvas, HEIGHT, WIDTH};
use crate::support::{ask, try_run, words};

/// An animation is caught after so many frames, of a thirtieth of a second each.
const FRAMES: u32 = 90;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../static/gallery");
    std::fs::create_dir_all(&folder)?;
    let names: Vec<String> = std::env::args().skip(1).collect();
    let is_picked = |example: &&Example| names.is_empty() || names.iter().any(|name| name == example.name);
    for example in EXAMPLES.iter().filter(is_picked) {
        println!("{}", example.name);
        let canvas = if capabilities(example).has_cycles {
            memory_by_cycle(example)
        } else if example.topic() == "Streams" {
            gantt(example)
        } else {
            result(example)
        };
        let png = canvas.picture.to_png().map_err(|error| format!("{error:?}"))?;
        std::fs::write(folder.join(example.picture()), png)?;
    }
    Ok(())
}

fn capabilities(example: &Example) -> Capabilities {
    example.language().expect("every example has a language").capabilities()
}

/// It runs the example once for each cycle, cut off there.
fn memory_by_cycle(example: &Example) -> Canvas {
    let mut launch: Json = serde_json::from_str(example.launch).unwrap_or_default();
    let cycles = try_run(&example.project(), Device::Simulator).unwrap().stats.cycles.unwrap();
    let mut first: Vec<f64> =
        launch["data"].as_array().into_iter().flatten().filter_map(Json::as_f64).collect();
    first.resize(words("memory").len(), 0.0);
    let after = |cycle: u64| {
        launch["max_cycles"] = cycle.into();
        try_run(&example.project().with_launch(&launch.to_string()), Device::Simulator).unwrap();
        words("memory").into_iter().map(|word| f64::from(word as i32)).collect()
    };
    Canvas::history(&[first].into_iter().chain((1..=cycles).map(after)).collect::<Vec<_>>())
}

/// Its streams on four queues.
fn gantt(example: &Example) -> Canvas {
    let recorded = ask(RecordWorkload { recording: example.project().into(), ..RecordWorkload::default() })
        .unwrap()
        .workload;
    let workload = Workload { queues: 4, ..recorded };
    let outcome = ask(ModelQueues(workload.clone())).unwrap();

    let mut canvas = Canvas::blank();
    let rows = workload.streams().last().map_or(1.0, |last| f64::from(last + 1));
    let x = |ms: f64| 0.05 + 0.9 * ms / outcome.makespan_ms;
    for ((launch, timing), gaps) in
        workload.launches.iter().zip(&outcome.launches).zip(outcome.gaps(&workload))
    {
        let y = |share: f64| 0.06 + 0.88 * (f64::from(launch.stream) + share) / rows;
        for (reason, [start, end]) in gaps {
            let color = if reason == Reason::FalseDependence { [226, 88, 92] } else { [120, 128, 148] };
            canvas.fill(x(start)..x(end), y(0.5)..y(0.5), color);
        }
        let color = stepped_gradient(0.35 + 0.2 * f64::from(workload.queue_of(launch)));
        canvas.fill(x(timing.start_ms)..x(timing.end_ms), y(0.0)..y(1.0), color);
    }
    canvas
}

/// Its scene, or else its picture, or else the last of its longest buffers.
fn result(example: &Example) -> Canvas {
    let device = if example.topic() == "Bugs" { Device::Simulator } else { Device::Gpu };
    let mut report = try_run(&example.project(), device).unwrap();
    let mut figures = Vec::new();
    if capabilities(example).has_host_code {
        figures = ask(Describe(example.project().files)).unwrap().figures;
    }
    if ask(Inspect).unwrap().animation.is_some_and(|animation| animation.plays_at_once) {
        report = animate();
    }

    let is_figure = |output: &OutputInfo| figures.iter().any(|figure| figure.path == output.name);
    let outputs =
        report.outputs.iter().filter(|output| output.section == Section::Buffer || is_figure(output));
    let output =
        outputs.max_by_key(|output| (output.texture.is_some(), is_figure(output), output.words)).unwrap();
    let subject = match ask(Survey(true)).ok().and_then(|survey| survey.ball) {
        Some((centre, radius)) => {
            let view =
                SceneView { camera: Some(Camera::framing((centre, radius * 0.6))), ..SceneView::default() };
            Subject::Scene { view, size: [WIDTH * 2, HEIGHT * 2], pixel_ratio: 1.0 }
        }
        None if output.texture.is_some() => {
            Subject::Texture { path: output.name.clone(), level: 0, layer: 0 }
        }
        None => return numbers(output),
    };
    let Pixels { width, rgba } = ask(Show { subject, canvas: None }).unwrap().pixels.unwrap();
    Canvas::covered_by(&Picture { width, height: rgba.len() as u32 / 4 / width, rgba: rgba.into_vec() })
}

fn animate() -> RunReport {
    for _ in 0..FRAMES {
        ask(Act(Action::Frame(Frame { ticks: Frame::TICKS_PER_SECOND / 30, ..Frame::default() }))).unwrap();
    }
    ask(Inspect).unwrap().report
}

fn numbers(output: &OutputInfo) -> Canvas {
    let scalar = output.ty.as_ref().unwrap().leaves(1)[0].scalar;
    let numbers: Vec<f64> = words(&output.name).into_iter().map(|bits| scalar.number(bits.into())).collect();
    let side = numbers.len().isqrt();
    if side >= 32 && side * side == numbers.len() {
        Canvas::heatmap(&numbers, side)
    } else {
        Canvas::bars(&numbers)
    }
}

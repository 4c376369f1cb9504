//! Charts, and their export.

use warpscope_base::machine::ThreadStatus;
use warpscope_charts::heatmap::{Accessed, Mark};
use warpscope_protocol::debug::chart::{Chart, Request, View, Window};
use warpscope_protocol::debug::export::{Animation, Export, Panel};
use warpscope_protocol::debug::{ExportPicture, Inspect, MakeChart, Move};

use super::{exchange, go, sort, start, wgsl};
use crate::support::ask;

fn chart(view: View, window: Option<Window>) -> Chart {
    ask(MakeChart(Request { view, window, by_cycle: true })).unwrap()
}

/// A word for each cell of a row.
fn row(chart: &Chart, row: u32) -> String {
    let heatmap = &chart.heatmap;
    let thread = |column| chart.target(heatmap.x.unit(column), heatmap.y.unit(row)).unwrap().thread.unwrap();
    let word = |column| match heatmap.mark(column, row) {
        Mark::Running(line) => line.number.to_string(),
        Mark::Status(status) => ["_", ">", "~", "x", "=", "-"][status as usize].into(),
        Mark::Access(Accessed::Read) => format!("r{}", thread(column)),
        Mark::Access(Accessed::Write) => format!("w{}", thread(column)),
        mark => heatmap.value_text(mark).unwrap_or(".".into()),
    };
    (0..heatmap.x.count).map(word).collect::<Vec<_>>().join(" ")
}

#[test]
fn timelines_show_divergence_waits_accesses_and_values() {
    start(exchange());
    let lines = chart(View::Lines, None);
    assert_eq!(lines.heatmap.window(), Window { x: 0..16, y: 0..64 }, "the followed workgroup");
    assert_eq!(row(&lines, 0), "9 4 5 10 x 13 14 = = = = = = = 15 -");
    assert_eq!(row(&lines, 33), "~ ~ ~ ~ ~ ~ ~ 9 4 5 10 11 13 14 ~ 15");
    assert_eq!(lines.describe(4, 1).unwrap(), "thread 1, step 4\nline 11: v += 1000u;");
    assert_eq!(row(&chart(View::Accesses("tile".into()), None), 1), ". . . . . w1 . . . . . . . . . r62");
    assert_eq!(
        row(&chart(View::Values("tile".into()), None), 1),
        format!("{}{}", "0 ".repeat(6), ["1002"; 10].join(" "))
    );
    assert_eq!(
        row(&chart(View::Variable("v".into()), None), 1),
        format!(". . . 2 2 {} .", ["1002"; 10].join(" "))
    );
    assert_eq!(
        chart(View::Variable("nothing".into()), None).heatmap.problem.unwrap(),
        "`nothing` is not in scope here"
    );

    go(Move::Seek(20));
    let grid = chart(View::Grid, None);
    let statuses = [(0, 0), (0, 2), (1, 2), (0, 3)].map(|(x, y)| grid.heatmap.mark(x, y));
    use ThreadStatus::*;
    assert_eq!(statuses, [Done, MaskedOff, Running, Ready].map(Mark::Status));
    assert_eq!(grid.target(5, 3).unwrap().thread, Some(101));
}

#[test]
fn assembly_has_heatmaps_over_cycles() {
    let cycles = start(sort()).point.length_in_cycles.unwrap();
    let memory = chart(View::Values("memory".into()), Some(Window::ALL)).heatmap;
    assert_eq!(u64::from(memory.x.count), cycles + 1);
    let last: Vec<_> =
        (0..32).map(|cell| memory.number(memory.mark(memory.x.count - 1, cell)).unwrap()).collect();
    assert_eq!(last, (1..=32).map(f64::from).collect::<Vec<_>>());
    assert!(row(&chart(View::Variable("flags".into()), None), 0).starts_with("none none none none less"));
    assert!(row(&chart(View::Variable("PC".into()), None), 0).starts_with("0 6 8 9 4"));
    let registers = chart(View::Registers, None);
    assert_eq!(registers.heatmap.row_names[3 * 16 + 1], "R3 1");
    assert!(row(&registers, 3 * 16 + 1).starts_with("0 3 3"));
}

#[test]
fn a_window_too_long_to_replay_is_sampled_and_says_so() {
    let shader = "@group(0) @binding(0) var<storage, read_write> data: array<u32, 2048>;
        @compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {
            for (var k = 0u; k < 40u; k++) { data[id.x] += 1u; }
        }";
    start(wgsl(shader, 2048));
    for view in [View::Lines, View::Accesses("data".into())] {
        let whole = chart(view, Some(Window::ALL)).heatmap;
        assert!(whole.is_sampled);
        for column in (0..whole.x.count).step_by(50) {
            let rows: Vec<_> =
                (0..whole.y.count).filter(|&row| whole.mark(column, row) != Mark::Empty).collect();
            let diagonal = column * whole.y.count / whole.x.count;
            assert!(
                !rows.is_empty() && rows.iter().all(|row| row.abs_diff(diagonal) <= 2),
                "{column}: {rows:?}"
            );
        }
    }
    let values = chart(View::Values("data".into()), Some(Window::ALL)).heatmap;
    assert_eq!([10, 250].map(|row| values.number(values.mark(300, row))), [Some(40.0), Some(0.0)]);
    assert!(!chart(View::Lines, Some(Window { x: 100_000..100_500, y: 0..2048 })).heatmap.is_sampled);
}

#[test]
fn every_view_exports_as_a_png_and_as_a_gif_of_different_frames() {
    start(exchange());
    let before = go(Move::Seek(5));
    let views = [
        View::Lines,
        View::Accesses("tile".into()),
        View::Variable("v".into()),
        View::Grid,
        View::Memory("result".into(), 0),
    ];
    let charts = views.map(|view| Panel::Chart(Request { view, window: None, by_cycle: false }));
    for panel in charts.into_iter().chain([Panel::Arrows, Panel::Source]) {
        let export = Export {
            panels: vec![panel],
            size: [240, 160],
            is_dark: false,
            by_cycle: false,
            animation: None,
        };
        let png = ask(ExportPicture(export.clone())).unwrap().bytes;
        assert_eq!(
            png::Decoder::new(std::io::Cursor::new(png)).read_info().unwrap().info().size(),
            (240, 160)
        );

        let animation = Some(Animation { frames_per_second: 20, most_frames: 5, stretch: Some(0..99) });
        let gif = ask(ExportPicture(Export { animation, ..export.clone() })).unwrap().bytes;
        let mut options = gif::DecodeOptions::new();
        options.set_color_output(gif::ColorOutput::RGBA);
        let frames: Vec<_> = options.read_info(&gif[..]).unwrap().into_iter().map(Result::unwrap).collect();
        assert_eq!(frames.iter().map(|frame| frame.delay).collect::<Vec<_>>(), [5; 5]);
        // Under the title, which names the step and so always differs.
        let changes = |frame: &&gif::Frame| frame.buffer[240 * 22 * 4..].chunks(4).any(|pixel| pixel[3] != 0);
        assert!(frames.iter().filter(changes).count() >= 3, "{:?}", export.panels);
    }
    assert_eq!(ask(Inspect::default()).unwrap(), before, "exporting leaves the user where they stood");

    let huge = Export {
        panels: vec![Panel::Source],
        size: [100_000, 200],
        is_dark: true,
        by_cycle: false,
        animation: None,
    };
    assert_eq!(
        ask(ExportPicture(huge)).unwrap_err().summary(),
        "the width is 100000, and must be from 160 to 4096"
    );
}

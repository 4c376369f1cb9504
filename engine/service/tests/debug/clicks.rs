//! Timelines of many threads: where a click lands, and what the key names.

use warpscope_charts::heatmap::MARGINS;
use warpscope_charts::{Painter, Pen, Point, Rect, Rgb, Rgba, Surface, TextStyle, Theme};
use warpscope_protocol::debug::MakeChart;
use warpscope_protocol::debug::chart::{Chart, Mark, Request, View, Window};

use super::{go, place, start, wgsl};
use crate::support::ask;

const SUMS: &str = "var<workgroup> part: array<u32, 64>;
@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) t: u32) {
    part[t] = t;
    for (var gap = 32u; gap > 0u; gap /= 2u) {
        workgroupBarrier();
        if t >= gap && t < 2u * gap {
            part[t - gap] += part[t];
        }
    }
}";

fn whole_recording(view: View) -> Chart {
    ask(MakeChart(Request { view, window: Some(Window::ALL), by_cycle: false })).unwrap()
}

#[test]
fn a_click_lands_on_the_thread_and_line_of_its_tooltip() {
    for (groups, is_sampled) in [(1024, false), (4096, true)] {
        start(wgsl(SUMS, groups));
        let chart = whole_recording(View::Lines);
        let heatmap = &chart.heatmap;
        assert_eq!(heatmap.is_sampled, is_sampled);
        let cells =
            (0..heatmap.y.count).flat_map(|row| (0..heatmap.x.count).map(move |column| (column, row)));
        let marked: Vec<_> =
            cells.filter(|&(column, row)| heatmap.mark(column, row) != Mark::Empty).collect();
        let (running, idle): (Vec<_>, Vec<_>) = marked
            .into_iter()
            .partition(|&(column, row)| matches!(heatmap.mark(column, row), Mark::Running(_)));
        assert!(running.len() > 500);
        for &(column, row) in running.iter().step_by(23).chain(idle.iter().step_by(idle.len() / 10 + 1)) {
            let (x, y) = (heatmap.x.unit(column), heatmap.y.unit(row));
            let tooltip = chart.describe(x, y).unwrap();
            let landed = place(&go(chart.target(x, y).unwrap().destination().unwrap()));
            let (thread, line) = landed.split_once(" on ").unwrap();
            assert!(tooltip.starts_with(&format!("{thread},")), "{tooltip} led to {landed}");
            assert!(
                !tooltip.contains("line") || tooltip.contains(&format!("{line}:")),
                "{tooltip} led to {landed}"
            );
        }
    }
}

/// Keeps the words under a chart.
#[derive(Default)]
struct Key {
    words: Vec<String>,
}

const HEIGHT: f64 = 200.0;

impl Surface for Key {
    fn fill(&mut self, _: Rect, _: Rgb) {}

    fn stroke(&mut self, _: &[Point], _: Pen) {}

    fn image(&mut self, _: &[Rgba], _: u32, _: Rect) {}

    fn push_clip(&mut self, _: Rect) {}

    fn pop_clip(&mut self) {}

    fn text(&mut self, text: &str, (_, y): Point, _: TextStyle) {
        if y > HEIGHT - 20.0 {
            self.words.push(text.into());
        }
    }
}

#[test]
fn the_key_names_every_line_on_a_laptop_and_counts_what_has_no_room() {
    let more = "workgroupBarrier();\n".repeat(6);
    start(wgsl(&SUMS.replace("part[t] = t;", &format!("{more}part[t] = t;")), 1));
    let heatmap = whole_recording(View::Lines).heatmap;
    let key = |width| {
        let mut key = Key::default();
        let view = Rect::sized(heatmap.x.total as f64, heatmap.y.total as f64);
        let area = Rect::sized(width, HEIGHT).shrunk_by(MARGINS);
        heatmap.draw(&mut Painter { surface: &mut key, theme: Theme::new(false), view, area }, false);
        key.words
    };
    let lines: Vec<String> = heatmap.lines.keys().map(|line| line.number.to_string()).collect();
    assert_eq!(lines.len(), 11);
    assert!(key(740.0).ends_with(&lines), "{:?}", key(740.0));
    assert!(key(480.0).last().unwrap().starts_with('+'), "{:?}", key(480.0));
}

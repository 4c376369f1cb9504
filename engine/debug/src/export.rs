//! Views as a PNG of one step, or as an animated GIF of many.

use std::ops::{Range, RangeInclusive};

use serde::{Deserialize, Serialize};
use warpscope_base::finding::{Finding, Kind};

use crate::chart::{Chart, Request};
use crate::debugger::{Debugger, Line};
use crate::draw::{Arrows, Raster, Rect, Rgb, Surface, Theme, draw_chart, fit};
use crate::tape::{Interruption, Outcome, Pace};

pub const SIDES: RangeInclusive<u32> = 160..=4096;
pub const FRAMES: RangeInclusive<u32> = 1..=2000;
/// A GIF's delays are hundredths of a second, and browsers slow down anything under two.
pub const RATES: RangeInclusive<u32> = 1..=50;
pub const MOST_PANELS: usize = 8;
const MOST_BYTES: usize = 256 << 20;
const TITLE_HEIGHT: f64 = 22.0;
const LINE_HEIGHT: f64 = 14.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Panel {
    Chart(Request),
    /// The threads of a turn, joined to the cells that they touch.
    Arrows,
    /// The code, with where the warps stand.
    Source,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Animation {
    pub frames_per_second: u32,
    /// Longer stretches skip steps evenly.
    pub most_frames: u32,
    /// In steps, or in cycles if `by_cycle`. `None` for what the first timeline shows, or else the whole run.
    pub stretch: Option<Range<u64>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Export {
    /// One under another.
    pub panels: Vec<Panel>,
    /// Of each panel, in pixels.
    pub size: [u32; 2],
    pub is_dark: bool,
    pub by_cycle: bool,
    /// `None` for a PNG of the present step.
    pub animation: Option<Animation>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Picture {
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
    pub frames: u32,
}

fn refuse(message: impl ToString) -> Interruption {
    Interruption::Failed(Finding::new(Kind::LaunchError, None, message.to_string()))
}

impl Export {
    fn validate(&self) -> Outcome {
        let animation = self.animation.iter();
        let animation = animation.flat_map(|it| {
            [("frame rate", it.frames_per_second, RATES), ("frame limit", it.most_frames, FRAMES)]
        });
        let panels = ("number of views", self.panels.len() as u32, 1..=MOST_PANELS as u32);
        let mut figures = [("width", self.size[0], SIDES), ("height", self.size[1], SIDES), panels]
            .into_iter()
            .chain(animation);
        figures.find(|(_, figure, range)| !range.contains(figure)).map_or(Ok(()), |(name, figure, range)| {
            Err(refuse(format!(
                "the {name} is {figure}, and must be from {} to {}",
                range.start(),
                range.end()
            )))
        })
    }
}

impl Debugger {
    pub async fn export(&mut self, export: &Export, pace: &mut dyn Pace) -> Outcome<Picture> {
        export.validate()?;
        // A timeline is the same in every frame, but for its cursor.
        let mut timelines = Vec::new();
        for panel in &export.panels {
            timelines.push(match panel {
                Panel::Chart(request) if request.view.is_timeline() => {
                    let chart =
                        self.chart(&Request { by_cycle: export.by_cycle, ..request.clone() }, pace).await?;
                    Some(chart.problem.clone().map_or(Ok(chart), |problem| Err(refuse(problem)))?)
                }
                Panel::Chart(Request { view: crate::chart::View::Memory(name, _), .. }) => {
                    self.region_named(name).map(|_| None).map_err(refuse)?
                }
                _ => None,
            });
        }
        let Some(animation) = &export.animation else {
            let raster = self.frame(export, &mut timelines, pace).await?;
            return Ok(Picture { bytes: png(&raster).map_err(refuse)?, frames: 1 });
        };
        let (position, thread) = (self.position, self.thread);
        let picture = self.animate(export, animation, &mut timelines, pace).await;
        (self.position, self.thread) = (position, thread);
        picture
    }

    async fn animate(
        &mut self,
        export: &Export,
        animation: &Animation,
        timelines: &mut [Option<Chart>],
        pace: &mut dyn Pace,
    ) -> Outcome<Picture> {
        let cycles = self.tape.recorded_cycles().filter(|_| export.by_cycle);
        let shown = timelines.iter().flatten().next().map(|chart| chart.x.units());
        let stretch = animation.stretch.clone().or(shown).unwrap_or(0..u64::MAX);
        let last = stretch.end.saturating_sub(1).min(cycles.unwrap_or(self.tape.recorded()));
        let first = stretch.start.min(last);
        let frames = (last - first + 1).min(animation.most_frames.into());
        let (width, height) = (export.size[0] as u16, (export.size[1] * export.panels.len() as u32) as u16);
        let mut encoder = gif::Encoder::new(Vec::new(), width, height, &[]).map_err(refuse)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(refuse)?;
        let mut before = Vec::new();
        for index in 0..frames {
            let at = first
                + (u128::from(last - first) * u128::from(index) / u128::from((frames - 1).max(1))) as u64;
            match cycles {
                Some(_) => self.tape.seek_cycle(at, pace).await?,
                None => self.tape.seek(at, pace).await?,
            }
            self.position = self.tape.position();
            if self.tape.recorded_cycles().is_none() {
                self.follow_turn();
            }
            let raster = self.frame(export, timelines, pace).await?;
            let mut frame = gif_frame(&raster, &before);
            before = raster.pixels;
            // Rounding each frame's end, not its length, keeps the rate true.
            let end_of = |index: u64| index * 100 / u64::from(animation.frames_per_second);
            frame.delay = (end_of(index + 1) - end_of(index)) as u16;
            encoder.write_frame(&frame).map_err(refuse)?;
            if encoder.get_ref().len() > MOST_BYTES {
                return Err(refuse("the GIF would be over 256 MiB; ask for fewer or smaller frames"));
            }
            pace.yield_now(self.position).await?;
        }
        Ok(Picture { bytes: encoder.into_inner().map_err(refuse)?, frames: frames as u32 })
    }

    async fn frame(
        &mut self,
        export: &Export,
        timelines: &mut [Option<Chart>],
        pace: &mut dyn Pace,
    ) -> Outcome<Raster> {
        let (theme, [width, height]) = (Theme::new(export.is_dark), export.size);
        let mut raster = Raster::new([width, height * export.panels.len() as u32], theme.background);
        let cycle = self.here(pace).await?.cycles().filter(|_| export.by_cycle);
        let when = cycle.map_or(format!("step {}", self.position), |cycle| format!("cycle {cycle}"));
        for ((index, panel), timeline) in (0..).zip(&export.panels).zip(timelines) {
            let top = f64::from(height * index);
            let bounds = Rect::new(0.0, top + TITLE_HEIGHT, width.into(), f64::from(height) - TITLE_HEIGHT);
            let mut draw = |chart: &Chart, fades| {
                let (x, y) = (chart.x.units(), chart.y.units());
                let view = Rect {
                    left: x.start as f64,
                    right: x.end as f64,
                    top: y.start as f64,
                    bottom: y.end as f64,
                };
                draw_chart(&mut raster, chart, view, bounds, &theme, fades);
                chart.title.clone()
            };
            let title = match (panel, timeline) {
                (_, Some(chart)) => {
                    chart.cursor = [Some(cycle.unwrap_or(self.position)), None];
                    draw(chart, export.animation.is_some())
                }
                (Panel::Chart(request), None) => draw(&self.chart(request, pace).await?, false),
                (Panel::Arrows, None) => {
                    Arrows::new(&self.touches(pace).await?, bounds).draw(&mut raster, &theme);
                    "Threads and cells".into()
                }
                (Panel::Source, None) => {
                    self.here(pace).await?;
                    self.draw_source(&mut raster, bounds, &theme)
                }
            };
            raster.fill(Rect::new(0.0, top, width.into(), TITLE_HEIGHT - 2.0), theme.panel);
            let room = f64::from(width) - 8.0 - when.len() as f64 * crate::draw::CHARACTER[0];
            raster.text(&fit(&title, room - 16.0), [8.0, top + 10.0], theme.text);
            raster.text(&when, [room, top + 10.0], theme.text);
        }
        Ok(raster)
    }

    /// Returns the file's name.
    fn draw_source(&self, raster: &mut Raster, bounds: Rect, theme: &Theme) -> String {
        let running = self.machine().next().map(|next| Line::of(&self.sources, next.span));
        let center = running.unwrap_or(Line { file: Default::default(), number: 1 });
        let (marks, room) = (self.warp_marks(), (bounds.height() / LINE_HEIGHT) as u32);
        let count = self.sources.lines(center.file).line_count();
        // It scrolls by half pages, so that the text mostly stands still.
        let half = (room / 2).max(1);
        let first =
            ((center.number / half * half).saturating_sub(half / 2)).min(count.saturating_sub(room)) + 1;
        for (row, number) in (0..room).zip(first.min(center.number)..=count) {
            let line = Line { number, ..center };
            let strip =
                Rect::new(0.0, bounds.top + f64::from(row) * LINE_HEIGHT, bounds.width(), LINE_HEIGHT);
            let (y, here) = (strip.center()[1], marks.iter().filter(|mark| mark.line == line));
            if running == Some(line) {
                raster.fill(strip, theme.current);
            }
            let warps = here.flat_map(|mark| mark.warps.iter().map(|_| mark.status));
            for (index, status) in (0..8).zip(warps) {
                raster
                    .fill(Rect::new(4.0 + f64::from(index) * 6.0, y - 5.0, 5.0, 10.0), theme.status(status));
            }
            raster.text(&format!("{number:>4}"), [52.0, y], theme.dim);
            raster.text(
                &fit(&line.text(&self.sources).replace('\t', "    "), bounds.width() - 96.0),
                [90.0, y],
                theme.text,
            );
        }
        self.sources.file(center.file).name.clone()
    }
}

/// Charts have few colours and long runs of them, which is far quicker than quantising. A photograph needs that.
/// What has not changed since the frame before is left transparent, and takes next to no room.
fn gif_frame(raster: &Raster, before: &[Rgb]) -> gif::Frame<'static> {
    let [width, height] = raster.size.map(|side| side as u16);
    let (mut palette, mut indices) = (vec![None], Vec::with_capacity(raster.pixels.len()));
    let mut last = (None, 0);
    for (at, pixel) in raster.pixels.iter().enumerate() {
        let color = (before.get(at) != Some(pixel)).then_some(*pixel);
        if color != last.0 {
            let index = palette.iter().position(|it| *it == color).unwrap_or(palette.len());
            let Ok(byte) = u8::try_from(index) else {
                return gif::Frame::from_rgb_speed(width, height, raster.pixels.as_flattened(), 20);
            };
            palette.extend((index == palette.len()).then_some(color));
            last = (color, byte);
        }
        indices.push(last.1);
    }
    let palette: Vec<u8> = palette.into_iter().flat_map(Option::unwrap_or_default).collect();
    gif::Frame::from_palette_pixels(width, height, indices, palette, Some(0))
}

fn png(raster: &Raster) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, raster.size[0], raster.size[1]);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(raster.pixels.as_flattened())?;
    writer.finish()?;
    Ok(bytes)
}

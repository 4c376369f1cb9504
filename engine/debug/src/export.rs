//! Gathers views into a PNG of one position, or an animated GIF of many. `warpscope_charts` draws and encodes them.

use std::ops::{Range, RangeInclusive};

use serde::{Deserialize, Serialize};
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::source::{FileId, Line};
use warpscope_charts::encode::{self, Gif};
use warpscope_charts::heatmap::{Heatmap, MARGINS};
use warpscope_charts::listing::{self, ListedLine};
use warpscope_charts::sheet::Sheet;
use warpscope_charts::{Painter, Raster, Theme};

use crate::chart::{Arrows, Request, View};
use crate::debugger::Debugger;
use crate::tape::{Interruption, Outcome, Pace};

pub const SIDES: RangeInclusive<u32> = 160..=4096;
pub const FRAMES: RangeInclusive<u32> = 1..=2000;
/// A GIF's delays are hundredths of a second, and browsers slow down anything under two.
pub const RATES: RangeInclusive<u32> = 1..=50;
pub const MOST_PANELS: usize = 8;
const MOST_BYTES: usize = 256 << 20;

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
    /// Longer stretches skip positions evenly.
    pub most_frames: u32,
    /// In turns, or in cycles if `by_cycle`. `None` for what the first timeline shows, or else the whole run.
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
    /// `None` for a PNG of the present position.
    pub animation: Option<Animation>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Picture {
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
    pub frames: u32,
}

fn refuse(message: impl Into<String>) -> Interruption {
    Interruption::Failed(Finding::new(Kind::LaunchError, None, message.into()))
}

fn require(name: &str, figure: u32, range: RangeInclusive<u32>) -> Outcome {
    if range.contains(&figure) {
        return Ok(());
    }
    Err(refuse(format!("the {name} is {figure}, and must be from {} to {}", range.start(), range.end())))
}

impl Export {
    fn panel_count(&self) -> u32 {
        self.panels.len() as u32
    }

    fn validate(&self) -> Outcome {
        let [width, height] = self.size;
        require("width", width, SIDES)?;
        require("height", height, SIDES)?;
        require("number of views", self.panel_count(), 1..=MOST_PANELS as u32)?;
        if let Some(animation) = &self.animation {
            require("frame rate", animation.frames_per_second, RATES)?;
            require("frame limit", animation.most_frames, FRAMES)?;
        }
        Ok(())
    }
}

/// A panel, with what is the same in every frame done once.
enum Prepared<'a> {
    /// Only its cursor moves.
    Timeline(Box<Heatmap>),
    /// A chart of one position.
    Snapshot(&'a Request),
    Arrows,
    Source,
}

/// At most `most` times, evenly spaced from the first of a stretch to its last.
fn frame_times(stretch: RangeInclusive<u64>, most: u32) -> Vec<u64> {
    let length = stretch.end() - stretch.start();
    let count = (length + 1).min(most.into());
    let gaps = u128::from((count - 1).max(1));
    (0..count).map(|index| stretch.start() + (u128::from(length) * u128::from(index) / gaps) as u64).collect()
}

/// Returns its title.
fn draw_heatmap(sheet: &mut Sheet, panel: u32, heatmap: &Heatmap, fades_future: bool) -> String {
    heatmap.draw(&mut sheet.painter(panel, heatmap.window().viewport(), MARGINS), fades_future);
    heatmap.title.clone()
}

impl Debugger {
    pub async fn export(&mut self, export: &Export, pace: &mut dyn Pace) -> Outcome<Picture> {
        export.validate()?;
        let mut panels = Vec::new();
        for panel in &export.panels {
            panels.push(self.prepare(panel, export.by_cycle, pace).await?);
        }

        let Some(animation) = &export.animation else {
            let raster = self.draw_frame(export, &mut panels, pace).await?;
            return Ok(Picture { bytes: encode::png(&raster).map_err(refuse)?, frames: 1 });
        };
        // An animation moves the user along, and puts them back even if it fails.
        let Self { position, thread, .. } = *self;
        let picture = self.animate(export, animation, &mut panels, pace).await;
        self.position = position;
        self.thread = thread;
        picture
    }

    /// It refuses a panel that no frame could show.
    async fn prepare<'a>(
        &mut self,
        panel: &'a Panel,
        by_cycle: bool,
        pace: &mut dyn Pace,
    ) -> Outcome<Prepared<'a>> {
        match panel {
            Panel::Chart(request) if request.view.is_timeline() => {
                let heatmap = self.chart(&Request { by_cycle, ..request.clone() }, pace).await?.heatmap;
                match heatmap.problem {
                    Some(problem) => Err(refuse(problem)),
                    None => Ok(Prepared::Timeline(Box::new(heatmap))),
                }
            }
            Panel::Chart(request) => {
                if let View::Memory(name, _) = &request.view {
                    self.region_named(name).map_err(refuse)?;
                }
                Ok(Prepared::Snapshot(request))
            }
            Panel::Arrows => Ok(Prepared::Arrows),
            Panel::Source => Ok(Prepared::Source),
        }
    }

    async fn animate(
        &mut self,
        export: &Export,
        animation: &Animation,
        panels: &mut [Prepared<'_>],
        pace: &mut dyn Pace,
    ) -> Outcome<Picture> {
        let length_in_cycles = if export.by_cycle { self.tape.recorded_cycles() } else { None };
        let first_timeline = panels.iter().find_map(|panel| match panel {
            Prepared::Timeline(heatmap) => Some(heatmap.x.units()),
            _ => None,
        });
        let wanted = animation.stretch.clone().or(first_timeline).unwrap_or(0..u64::MAX);
        let last = wanted.end.saturating_sub(1).min(length_in_cycles.unwrap_or(self.tape.recorded()));
        let times = frame_times(wanted.start.min(last)..=last, animation.most_frames);

        let size = Sheet::size(export.size, export.panel_count());
        let mut gif = Gif::new(size, animation.frames_per_second).map_err(refuse)?;
        for &time in &times {
            if length_in_cycles.is_some() {
                self.tape.seek_cycle(time, pace).await?;
            } else {
                self.tape.seek(time, pace).await?;
            }
            self.position = self.tape.position();
            // Where groups run one after another, the followed thread's soon ends.
            if !self.machine().groups_interleave() {
                self.follow_turn();
            }

            gif.add_frame(self.draw_frame(export, panels, pace).await?).map_err(refuse)?;
            if gif.bytes() > MOST_BYTES {
                return Err(refuse("the GIF would be over 256 MiB; ask for fewer or smaller frames"));
            }
            pace.yield_now(self.position).await?;
        }
        Ok(Picture { bytes: gif.finish().map_err(refuse)?, frames: times.len() as u32 })
    }

    /// Of where the user stands.
    async fn draw_frame(
        &mut self,
        export: &Export,
        panels: &mut [Prepared<'_>],
        pace: &mut dyn Pace,
    ) -> Outcome<Raster> {
        let (unit, now) = match self.here(pace).await?.cycles() {
            Some(cycle) if export.by_cycle => ("cycle", cycle),
            _ => ("step", self.position),
        };

        let mut sheet = Sheet::new(export.size, export.panel_count(), Theme::new(export.is_dark));
        for (index, panel) in (0..).zip(panels) {
            let title = match panel {
                Prepared::Timeline(heatmap) => {
                    heatmap.cursor_x = Some(now);
                    heatmap.cursor_y = None;
                    draw_heatmap(&mut sheet, index, heatmap, export.animation.is_some())
                }
                Prepared::Snapshot(request) => {
                    draw_heatmap(&mut sheet, index, &self.chart(request, pace).await?.heatmap, false)
                }
                Prepared::Arrows => {
                    let touches = self.touches(pace).await?;
                    Arrows::new(&touches).diagram.draw(&mut sheet.plain_painter(index));
                    "Threads and cells".into()
                }
                Prepared::Source => {
                    self.here(pace).await?;
                    self.draw_source(&mut sheet.plain_painter(index))
                }
            };
            sheet.draw_title(index, &title, &format!("{unit} {now}"));
        }
        Ok(sheet.into_raster())
    }

    /// Returns the file's name.
    fn draw_source(&self, painter: &mut Painter) -> String {
        let running = self.machine().next().map(|turn| Line::of(&self.sources, turn.span));
        // No line runs at the end.
        let focus = running.unwrap_or(Line { file: FileId::MAIN, number: 1 });
        let marks = self.warp_marks();
        let listed = |number| {
            let line = Line { number, ..focus };
            let marks = marks.iter().filter(|mark| mark.line == line);
            let warps = marks.flat_map(|mark| std::iter::repeat_n(mark.status, mark.warps.len())).collect();
            ListedLine { text: line.text(&self.sources), is_current: running == Some(line), warps }
        };
        listing::draw(painter, self.sources.lines(focus.file).line_count(), focus.number, listed);
        self.sources.file(focus.file).name.clone()
    }
}

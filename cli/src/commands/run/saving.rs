//! Writes the files of `--save`, with the page's own encoders.

use serde_json::{Value as Json, json};
use warpscope_base::source::Project;
use warpscope_base::words;
use warpscope_charts::encode::{self, Gif};
use warpscope_data::SaveFormat;
use warpscope_local::Engine;
use warpscope_protocol::Failure;
use warpscope_protocol::panel::{Inspect, Save};

use super::pictures::{self, SCENE, View};
use super::targets::{self, Format, Target};
use crate::result;

/// A GIF counts in hundredths of a second, and viewers slow down a frame that lasts only one.
const GIF_FRAMES_PER_SECOND: u32 = 50;
const MOST_GIF_BYTES: usize = 256 << 20;
const LONGEST_GIF_SIDE: u32 = u16::MAX as u32;

/// A file in the making.
pub struct Saving {
    pub target: Target,
    view: View,
    film: Option<Film>,
}

struct Film {
    gif: Gif,
    size: [u32; 2],
    frames: u32,
}

/// A file that has been written.
pub struct Saved {
    target: Target,
    bytes: usize,
    pub frames: Option<u32>,
}

impl Saving {
    pub fn prepare(engine: &mut Engine, targets: &[Target], project: &Project) -> Result<Vec<Self>, Failure> {
        if targets.is_empty() {
            return Ok(Vec::new());
        }
        let has_scene = targets::check_names(engine, targets, project)?;
        let figures = pictures::figures(engine, project)?;
        let prepare = |target: &Target| {
            let is_scene = has_scene && target.name == SCENE;
            let view = if is_scene { View::Scene(None) } else { View::of(&target.name, &figures) };
            Self { target: target.clone(), view, film: None }
        };
        Ok(targets.iter().map(prepare).collect())
    }

    pub fn is_gif(&self) -> bool {
        self.target.format == Format::Gif
    }

    /// Adds the run as it is now to a GIF.
    pub fn add_frame(&mut self, engine: &mut Engine) -> Result<(), Failure> {
        let refuse = |cause: String| self.target.refusal(&cause);
        let raster =
            self.view.draw(engine, &self.target.name).map_err(|failure| refuse(failure.summary().into()))?;
        let size = raster.size();
        let in_words = |size: [u32; 2]| words::joined(&size, " × ");
        if size.iter().any(|side| !(1..=LONGEST_GIF_SIDE).contains(side)) {
            return Err(refuse(format!(
                "it is {}, and a GIF's sides are 1 to {LONGEST_GIF_SIDE}",
                in_words(size)
            )));
        }

        let film = match &mut self.film {
            Some(film) => film,
            none => none.insert(Film {
                gif: Gif::new(size, GIF_FRAMES_PER_SECOND).map_err(refuse)?,
                size,
                frames: 0,
            }),
        };
        if size != film.size {
            return Err(refuse(format!(
                "it changes its size from {} to {}",
                in_words(film.size),
                in_words(size)
            )));
        }
        film.gif.add_frame(raster).map_err(refuse)?;
        film.frames += 1;
        if film.gif.bytes() > MOST_GIF_BYTES {
            let limit = words::bytes(MOST_GIF_BYTES as u64);
            return Err(refuse(format!("it passes the limit of {limit} at frame {}", film.frames)));
        }
        Ok(())
    }

    /// Once the run is over.
    pub fn write(mut self, engine: &mut Engine) -> Result<Saved, Failure> {
        if matches!(self.view, View::Scene(_)) && !engine.ask(Inspect)?.state.has_scene {
            return Err(self
                .target
                .refusal("the run has called no `Render`; one in `Update` needs `--frames`"));
        }
        // A program that plays no frame is its own one.
        if self.is_gif() && self.film.is_none() {
            self.add_frame(engine)?;
        }

        let Self { target, mut view, film } = self;
        let frames = film.as_ref().map(|film| film.frames);
        let is_drawn = target.format == Format::Still(SaveFormat::Png)
            && matches!(view, View::Plot { .. } | View::Scene(_));
        let bytes = match film {
            Some(film) => film.gif.finish().map_err(|cause| target.refusal(&cause))?,
            None if is_drawn => {
                encode::png(&view.draw(engine, &target.name)?).map_err(|cause| target.refusal(&cause))?
            }
            None => {
                let width = view.row_length(engine, &target.name)?;
                let file_name = target.file.display().to_string();
                engine.ask(Save { path: target.name.clone(), file_name, width })?.into_vec()
            }
        };
        // The inputs were told apart before the run.
        result::save(&target.file, &[], &bytes)?;
        Ok(Saved { target, bytes: bytes.len(), frames })
    }
}

impl Saved {
    pub fn to_json(&self) -> Json {
        let Target { name, file, .. } = &self.target;
        let mut json = json!({ "name": name, "file": file.display().to_string(), "bytes": self.bytes });
        if let Some(frames) = self.frames {
            json["frames"] = frames.into();
        }
        json
    }

    pub fn in_words(&self) -> String {
        let Target { name, file, .. } = &self.target;
        let frames = self.frames.map_or(String::new(), |frames| words::count(frames.into(), "frame") + ", ");
        format!("Saved `{name}` as {}: {frames}{}", file.display(), words::bytes(self.bytes as u64))
    }
}

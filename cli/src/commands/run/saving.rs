//! Writes the files of `--save`, with the page's own encoders.

use serde_json::{Value as Json, json};
use warpscope_base::source::Project;
use warpscope_base::words;
use warpscope_charts::encode;
use warpscope_data::SaveFormat;
use warpscope_local::Engine;
use warpscope_protocol::Failure;
use warpscope_protocol::panel::{Figure, FigureKind, Inspect, Save, SceneView};
use warpscope_protocol::results::{Film, Picture};

use super::pictures::{self, SCENE};
use super::targets::{self, Format, Target};
use crate::result;

/// A file in the making.
pub struct Saving {
    pub target: Target,
    picture: Picture,
    /// It has no frames unless the file is a GIF.
    film: encode::Film,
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
            let picture = if is_scene {
                Picture::Scene(SceneView::default())
            } else {
                pictures::of_output(&target.name, &figures)
            };
            Self { target: target.clone(), picture, film: encode::Film::new(*Film::RATES.end()) }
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
            pictures::draw(engine, &mut self.picture).map_err(|failure| refuse(failure.summary().into()))?;
        self.film.add_frame(raster).map_err(refuse)
    }

    /// Once the run is over.
    pub fn write(mut self, engine: &mut Engine) -> Result<Saved, Failure> {
        if matches!(self.picture, Picture::Scene(_)) && !engine.ask(Inspect)?.state.has_scene {
            return Err(self
                .target
                .refusal("the run has called no `Render`; one in `Update` needs `--frames`"));
        }
        // A program that plays no frame is its own one.
        if self.is_gif() && self.film.frames() == 0 {
            self.add_frame(engine)?;
        }

        let Self { target, mut picture, film } = self;
        let frames = (target.format == Format::Gif).then(|| film.frames());
        let is_drawn = matches!(
            picture,
            Picture::Scene(_) | Picture::Figure(Figure { kind: FigureKind::Plot { .. }, .. })
        );
        let bytes = match target.format {
            Format::Gif => film.finish().map_err(|cause| target.refusal(&cause))?,
            Format::Still(SaveFormat::Png) if is_drawn => {
                encode::png(&pictures::draw(engine, &mut picture)?).map_err(|cause| target.refusal(&cause))?
            }
            Format::Still(_) => {
                let width = pictures::row_length(engine, &picture)?;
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

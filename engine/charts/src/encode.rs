//! Rasters as PNG and animated GIF files. An error says what is wrong, or is the encoder's own message.

use warpscope_base::words;

use crate::color::Rgb;
use crate::raster::Raster;

/// The palette entry that shows the frame before.
const TRANSPARENT: u8 = 0;
/// Of the quantiser: from 1, the best, to 30, the quickest.
const QUANTISING_SPEED: i32 = 20;

fn message(error: impl ToString) -> String {
    error.to_string()
}

pub fn png(raster: &Raster) -> Result<Vec<u8>, String> {
    png_of(raster.size, png::ColorType::Rgb, raster.pixels.as_flattened())
}

pub(crate) fn png_of(
    [width, height]: [u32; 2],
    channels: png::ColorType,
    data: &[u8],
) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(channels);
    let mut writer = encoder.write_header().map_err(message)?;
    writer.write_image_data(data).map_err(message)?;
    writer.finish().map_err(message)?;
    Ok(bytes)
}

/// A GIF of pictures whose size is known only from the first.
pub struct Film {
    frames_per_second: u32,
    begun: Option<(Gif, [u32; 2])>,
}

impl Film {
    const MOST_BYTES: usize = 256 << 20;
    const LONGEST_SIDE: u32 = u16::MAX as u32;

    pub fn new(frames_per_second: u32) -> Self {
        Self { frames_per_second, begun: None }
    }

    pub fn frames(&self) -> u32 {
        self.begun.as_ref().map_or(0, |(gif, _)| gif.frames as u32)
    }

    pub fn add_frame(&mut self, raster: Raster) -> Result<(), String> {
        let size = raster.size;
        let in_words = |size: [u32; 2]| words::joined(&size, " × ");
        if size.iter().any(|side| !(1..=Self::LONGEST_SIDE).contains(side)) {
            return Err(format!(
                "it is {}, and a GIF's sides are 1 to {}",
                in_words(size),
                Self::LONGEST_SIDE
            ));
        }
        let (gif, first_size) = match &mut self.begun {
            Some(begun) => begun,
            none => none.insert((Gif::new(size, self.frames_per_second)?, size)),
        };
        if size != *first_size {
            return Err(format!("it changes its size from {} to {}", in_words(*first_size), in_words(size)));
        }
        gif.add_frame(raster)?;
        if gif.bytes() > Self::MOST_BYTES {
            let limit = words::bytes(Self::MOST_BYTES as u64);
            return Err(format!("it passes the limit of {limit} at frame {}", gif.frames));
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Vec<u8>, String> {
        let (gif, _) = self.begun.ok_or("it has no frame")?;
        gif.finish()
    }
}

/// An animation that repeats for ever.
pub struct Gif {
    encoder: gif::Encoder<Vec<u8>>,
    frames_per_second: u32,
    frames: u64,
    last_pixels: Vec<Rgb>,
}

impl Gif {
    /// Each side must be under 65,536.
    pub fn new([width, height]: [u32; 2], frames_per_second: u32) -> Result<Self, String> {
        let mut encoder = gif::Encoder::new(Vec::new(), width as u16, height as u16, &[]).map_err(message)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(message)?;
        Ok(Self { encoder, frames_per_second, frames: 0, last_pixels: Vec::new() })
    }

    pub fn add_frame(&mut self, raster: Raster) -> Result<(), String> {
        // Charts have few colours and long runs of them, which is far quicker than quantising. A photograph needs that.
        let mut frame = exact_frame(&raster, &self.last_pixels).unwrap_or_else(|| quantised_frame(&raster));
        // Delays are whole hundredths of a second. Rounding each frame's start, not its length, keeps the rate true.
        let start_of = |frame: u64| frame * 100 / u64::from(self.frames_per_second);
        frame.delay = (start_of(self.frames + 1) - start_of(self.frames)) as u16;

        self.frames += 1;
        self.last_pixels = raster.pixels;
        self.encoder.write_frame(&frame).map_err(message)
    }

    /// The size of the file so far.
    pub fn bytes(&self) -> usize {
        self.encoder.get_ref().len()
    }

    pub fn finish(self) -> Result<Vec<u8>, String> {
        self.encoder.into_inner().map_err(message)
    }
}

/// What has not changed since the frame before is left transparent, and takes next to no room. `None` if the rest has
/// more colours than a palette holds.
fn exact_frame(raster: &Raster, last_pixels: &[Rgb]) -> Option<gif::Frame<'static>> {
    // `None` is the transparent entry.
    let mut palette: Vec<Option<Rgb>> = vec![None];
    let mut indices = Vec::with_capacity(raster.pixels.len());
    let mut index = TRANSPARENT;
    for (at, pixel) in raster.pixels.iter().enumerate() {
        let color = if last_pixels.get(at) == Some(pixel) { None } else { Some(*pixel) };
        if color != palette[usize::from(index)] {
            let found = palette.iter().position(|&entry| entry == color).unwrap_or_else(|| {
                palette.push(color);
                palette.len() - 1
            });
            index = u8::try_from(found).ok()?;
        }
        indices.push(index);
    }

    let [width, height] = raster.size.map(|side| side as u16);
    let palette: Vec<u8> = palette.into_iter().flat_map(Option::unwrap_or_default).collect();
    Some(gif::Frame::from_palette_pixels(width, height, indices, palette, Some(TRANSPARENT)))
}

fn quantised_frame(raster: &Raster) -> gif::Frame<'static> {
    let [width, height] = raster.size.map(|side| side as u16);
    gif::Frame::from_rgb_speed(width, height, raster.pixels.as_flattened(), QUANTISING_SPEED)
}

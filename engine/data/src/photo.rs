//! PNG and JPEG files, as pixels and as the numbers of a buffer.

use std::io::Cursor;

use warpscope_base::layout::Scalar;
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::elements::{Elements, Numbers};
use crate::{Error, FileFormat, Picture};

/// Pixels of one file: as many as fit a buffer as `float4`.
const MAX_PIXELS: u64 = crate::MAX_BYTES as u64 / 16;
const CHANNELS: [&str; 4] = ["red", "green", "blue", "alpha"];

pub struct Photo {
    width: usize,
    height: usize,
    /// RGBA from 0 to 65535, in rows from the top.
    pixels: Vec<[u16; 4]>,
    notes: Vec<String>,
}

pub fn decode(format: FileFormat, bytes: &[u8]) -> Result<Photo, Error> {
    if format == FileFormat::Jpeg { decode_jpeg(bytes) } else { decode_png(bytes) }
}

pub fn read_png(bytes: &[u8]) -> Result<Picture, Error> {
    let Photo { width, height, pixels, .. } = decode_png(bytes)?;
    let rgba = pixels.into_iter().flatten().map(high_byte).collect();
    Ok(Picture { width: width as u32, height: height as u32, rgba })
}

fn check_size(width: usize, height: usize) -> Result<(), Error> {
    if width as u64 * height as u64 > MAX_PIXELS {
        return Err(Error::new(format!(
            "the picture is {width} × {height}; the most is {MAX_PIXELS} pixels"
        )));
    }
    Ok(())
}

fn decode_png(bytes: &[u8]) -> Result<Photo, Error> {
    let unreadable = |error| Error::new(format!("this is not a readable PNG file: {error}"));
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().map_err(unreadable)?;
    check_size(reader.info().width as usize, reader.info().height as usize)?;
    let is_animated = reader.info().animation_control.is_some_and(|animation| animation.num_frames > 1);
    let mut buffer = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let frame = reader.next_frame(&mut buffer).map_err(unreadable)?;
    let samples = frame.color_type.samples();
    let size = if frame.bit_depth == png::BitDepth::Sixteen { 2 } else { 1 };
    let pixel = |bytes: &[u8]| {
        // A sample of one byte is taken twice, which scales 255 to 65535.
        let sample = |index: usize| u16::from_be_bytes([bytes[index * size], bytes[index * size + size - 1]]);
        let [red, green, blue] = if samples < 3 { [0; 3] } else { [0, 1, 2] }.map(sample);
        [red, green, blue, if samples % 2 == 0 { sample(samples - 1) } else { u16::MAX }]
    };
    let mut notes = Vec::new();
    if is_animated {
        notes.push("left out: all frames but the first".into());
    }
    Ok(Photo {
        width: frame.width as usize,
        height: frame.height as usize,
        pixels: buffer[..frame.buffer_size()].chunks_exact(samples * size).map(pixel).collect(),
        notes,
    })
}

fn decode_jpeg(bytes: &[u8]) -> Result<Photo, Error> {
    let unreadable = |error| Error::new(format!("this is not a readable JPEG file: {error}"));
    // Otherwise the rest of a file that is cut short would be filled in.
    let options = DecoderOptions::default().set_strict_mode(true).jpeg_set_out_colorspace(ColorSpace::RGB);
    let mut decoder = JpegDecoder::new_with_options(Cursor::new(bytes), options);
    decoder.decode_headers().map_err(unreadable)?;
    let (width, height) = decoder.dimensions().unwrap_or_default();
    check_size(width, height)?;
    let rgb = decoder.decode().map_err(unreadable)?;
    let pixel = |&[red, green, blue]: &[u8; 3]| [red, green, blue, u8::MAX].map(|byte| u16::from(byte) * 257);
    let (triples, _) = rgb.as_chunks();
    let photo = Photo { width, height, pixels: triples.iter().map(pixel).collect(), notes: Vec::new() };

    let tags = decoder.exif().and_then(|raw| exif::Reader::new().read_raw(raw.clone()).ok());
    let orientation =
        tags.and_then(|tags| tags.get_field(exif::Tag::Orientation, exif::In::PRIMARY)?.value.get_uint(0));
    Ok(match orientation {
        Some(orientation @ 2..=8) => photo.upright(orientation),
        _ => photo,
    })
}

fn high_byte(sample: u16) -> u8 {
    sample.to_be_bytes()[0]
}

impl Photo {
    /// A camera stores the pixels as its sensor lay, with Exif's number for the way to show them.
    fn upright(self, orientation: u32) -> Self {
        let is_transposed = orientation >= 5;
        let mirrors_x = matches!(orientation, 2 | 3 | 7 | 8);
        let mirrors_y = matches!(orientation, 3 | 4 | 6 | 7);
        let (width, height) =
            if is_transposed { (self.height, self.width) } else { (self.width, self.height) };
        let pixel = |index: usize| {
            let (x, y) =
                if is_transposed { (index / width, index % width) } else { (index % width, index / width) };
            let x = if mirrors_x { self.width - 1 - x } else { x };
            let y = if mirrors_y { self.height - 1 - y } else { y };
            self.pixels[y * self.width + x]
        };
        Self { width, height, pixels: (0..self.pixels.len()).map(pixel).collect(), notes: self.notes }
    }

    /// Names those that say anything: alpha that is not opaque, and colours that are not grey.
    fn leave_out_channels(&mut self, first: usize) {
        let says_something = |channel: usize| {
            let usual = |pixel: &[u16; 4]| if channel == 3 { u16::MAX } else { pixel[0] };
            self.pixels.iter().any(|pixel| pixel[channel] != usual(pixel))
        };
        let lost: Vec<&str> =
            (first..4).filter(|&channel| says_something(channel)).map(|at| CHANNELS[at]).collect();
        if !lost.is_empty() {
            self.notes.push(format!("left out of each pixel: {}", lost.join(", ")));
        }
    }

    fn into_numbers(self, values: Vec<f64>, each: usize) -> Numbers {
        Numbers {
            values,
            shape: vec![self.height, self.width, each],
            notes: self.notes,
            ..Numbers::default()
        }
    }

    /// The first channels of each pixel: floats from 0 to 1, integers from 0 to 255.
    pub fn channels(mut self, scalar: Scalar, count: usize) -> Numbers {
        self.leave_out_channels(count);
        let value = |sample: &u16| match scalar {
            _ if scalar.is_float() => f64::from(*sample) / 65535.0,
            _ => high_byte(*sample).into(),
        };
        let values = self.pixels.iter().flat_map(|pixel| pixel[..count].iter().map(value)).collect();
        self.into_numbers(values, count)
    }

    /// One element a pixel: a float or a byte is its brightness, an integer its four bytes, and a vector its channels.
    pub fn elements(mut self, elements: &Elements) -> Result<Numbers, Error> {
        let scalar = match (elements.scalar(), elements.leaves.len()) {
            (Some(scalar), count @ 2..=4) => return Ok(self.channels(scalar, count)),
            (Some(scalar), 1) => scalar,
            _ => {
                let element = &elements.element;
                return Err(Error::new(format!("a picture fills numbers or vectors, not `{element}`")));
            }
        };
        if !scalar.is_integer() || scalar.size() < 4 {
            self.leave_out_channels(3);
        }
        let value = |pixel: &[u16; 4]| {
            let [red, green, blue, _] = pixel.map(f64::from);
            // The luma of Rec. 709, with whole weights so that white is exactly 1.
            let brightness = (2126.0 * red + 7152.0 * green + 722.0 * blue) / (10_000.0 * 65535.0);
            match scalar {
                _ if scalar.is_float() => brightness,
                Scalar::Bool => brightness.round(),
                Scalar::U8 | Scalar::I16 | Scalar::U16 => (brightness * 255.0).round(),
                integer => integer.number(u32::from_le_bytes(pixel.map(high_byte)).into()),
            }
        };
        let values = self.pixels.iter().map(value).collect();
        Ok(self.into_numbers(values, 1))
    }
}

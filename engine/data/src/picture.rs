//! PNG files, and textures as a screen shows them.

use std::io::Cursor;

use warpscope_base::layout::Scalar;
use warpscope_base::texture::{Format, TextureInfo};

use crate::Error;
use crate::elements::{Elements, Numbers};

/// Pixels of one PNG file: as many as fit a buffer as `float4`.
const MAX_PIXELS: u64 = crate::MAX_BYTES as u64 / 16;

/// Rows from the top, four bytes a pixel.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Picture {
    pub width: u32,
    pub height: u32,
    pub rgba: Vec<u8>,
}

impl Picture {
    /// One layer or slice of a mip level. Floats show from 0 to 1 and integers from 0 to 255; one channel is grey.
    pub fn of_texture(info: &TextureInfo, words: &[u32], level: u32, layer: u32) -> Self {
        let [width, height, _] = info.level_size(level);
        let Some(start) = info.texel_offset(level, [0, 0, layer]) else { return Self::default() };
        let (format, pixels) = (without_curve(info.format), width * height);
        let byte = |bits: u32| (f32::from_bits(bits) * 255.0 + 0.5) as u8;
        // An `Image`, every frame.
        if format.name() == "rgba32float" {
            let texels = words.iter().skip(start as usize / 4).chain(std::iter::repeat(&0));
            return Self {
                width,
                height,
                rgba: texels.take(pixels as usize * 4).map(|bits| byte(*bits)).collect(),
            };
        }
        let pixel = |index: u32| {
            let [red, green, blue, alpha] =
                format.load(words, start + index * format.bytes()).map(|bits| match format.scalar() {
                    Scalar::F32 => byte(bits),
                    integer => integer.number(bits) as u8,
                });
            match format.channels() {
                1 => [red, red, red, 255],
                4 => [red, green, blue, alpha],
                _ => [red, green, blue, 255],
            }
        };
        Self { width, height, rgba: (0..pixels).flat_map(pixel).collect() }
    }

    pub fn to_png(&self) -> Result<Vec<u8>, Error> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width, self.height);
        encoder.set_color(png::ColorType::Rgba);
        let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&self.rgba));
        written.map_err(|error| Error::new(format!("the picture cannot be written: {error}")))?;
        Ok(file)
    }
}

/// A PNG file and a screen hold sRGB bytes already, so a texture's bytes pass through unchanged.
pub fn without_curve(format: Format) -> Format {
    format.name().strip_suffix("-srgb").and_then(Format::named).unwrap_or(format)
}

/// Height, width, and RGBA from 0 to 65535.
fn decode(bytes: &[u8]) -> Result<([usize; 2], Vec<[u16; 4]>), Error> {
    let unreadable = |error| Error::new(format!("this is not a readable PNG file: {error}"));
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().map_err(unreadable)?;
    let (width, height) = reader.info().size();
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        return Err(Error::new(format!(
            "the picture is {width} × {height}; the most is {MAX_PIXELS} pixels"
        )));
    }
    let mut buffer = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let frame = reader.next_frame(&mut buffer).map_err(unreadable)?;
    let (samples, size) =
        (frame.color_type.samples(), if frame.bit_depth == png::BitDepth::Sixteen { 2 } else { 1 });
    let pixel = |bytes: &[u8]| {
        let sample = |index: usize| u16::from_be_bytes([bytes[index * size], bytes[index * size + size - 1]]);
        let [red, green, blue] = if samples < 3 { [0; 3] } else { [0, 1, 2] }.map(sample);
        [red, green, blue, if samples % 2 == 0 { sample(samples - 1) } else { u16::MAX }]
    };
    let pixels = buffer[..frame.buffer_size()].chunks_exact(samples * size).map(pixel).collect();
    Ok(([frame.height as usize, frame.width as usize], pixels))
}

fn high_byte(sample: u16) -> u8 {
    sample.to_be_bytes()[0]
}

pub fn read_png(bytes: &[u8]) -> Result<Picture, Error> {
    let ([height, width], pixels) = decode(bytes)?;
    Ok(Picture {
        width: width as u32,
        height: height as u32,
        rgba: pixels.into_iter().flatten().map(high_byte).collect(),
    })
}

/// The first channels of each pixel: floats from 0 to 1, integers from 0 to 255.
pub fn channels(bytes: &[u8], scalar: Scalar, count: usize) -> Result<Numbers, Error> {
    let ([height, width], pixels) = decode(bytes)?;
    let value = |sample: u16| match scalar {
        Scalar::F32 | Scalar::F16 => f64::from(sample) / 65535.0,
        _ => high_byte(sample).into(),
    };
    let values = pixels.into_iter().flat_map(|pixel| pixel.into_iter().take(count).map(value)).collect();
    Ok(Numbers { values, shape: vec![height, width, count], ..Numbers::default() })
}

/// One element a pixel: a float is its brightness, an integer its four bytes, and a vector its channels.
pub fn numbers(bytes: &[u8], elements: &Elements) -> Result<Numbers, Error> {
    let scalar = match (elements.scalar(), elements.leaves.len()) {
        (Some(scalar), count @ 2..=4) => return channels(bytes, scalar, count),
        (Some(scalar), 1) => scalar,
        _ => {
            let element = &elements.element;
            return Err(Error::new(format!("a picture fills numbers or vectors, not `{element}`")));
        }
    };
    let ([height, width], pixels) = decode(bytes)?;
    let value = |pixel: [u16; 4]| {
        let [red, green, blue, _] = pixel.map(f64::from);
        let brightness = (2126.0 * red + 7152.0 * green + 722.0 * blue) / (10_000.0 * 65535.0);
        match scalar {
            Scalar::F32 | Scalar::F16 => brightness,
            Scalar::Bool => brightness.round(),
            integer => integer.number(u32::from_le_bytes(pixel.map(high_byte))),
        }
    };
    Ok(Numbers {
        values: pixels.into_iter().map(value).collect(),
        shape: vec![height, width, 1],
        ..Numbers::default()
    })
}

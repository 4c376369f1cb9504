//! Textures as a screen shows them, and as PNG files.

use warpscope_base::invariant::OrBroken;
use warpscope_base::layout::Scalar;
use warpscope_base::texture::{Format, TextureInfo};

use crate::Error;

/// Rows from the top, four bytes a pixel.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Picture {
    pub width: u32,
    pub height: u32,
    pub rgba: Vec<u8>,
}

/// What becomes of a picture's fourth channel, on the screen and in a file alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alpha {
    /// A script's `Image` is opaque, and so is an animation.
    Ignored,
    /// Unless it is zero throughout, as it is where a program never sets it.
    Kept,
}

impl Picture {
    /// One layer or slice of a mip level. Floats show from 0 to 1 and integers from 0 to 255; one channel is grey.
    pub fn of_texture(info: &TextureInfo, words: &[u32], level: u32, layer: u32, alpha: Alpha) -> Self {
        let [width, height, _] = info.level_size(level);
        let Some(start) = info.texel_offset(level, [0, 0, layer]) else { return Self::default() };
        let format = without_curve(info.format);
        let pixels = width * height;
        let byte = |bits: u32| (f32::from_bits(bits) * 255.0 + 0.5) as u8;

        // A script's `Image` has this format and is shown every frame, so it skips the general path.
        if format.name() == "rgba32float" {
            let texels = words.iter().skip(start as usize / 4).chain(std::iter::repeat(&0));
            let rgba = texels.take(pixels as usize * 4).map(|bits| byte(*bits)).collect();
            return Self { width, height, rgba }.with_alpha(alpha);
        }

        let pixel = |index: u32| {
            let [red, green, blue, alpha] =
                format.load(words, start + index * format.bytes()).map(|bits| match format.scalar() {
                    Scalar::F32 => byte(bits as u32),
                    integer => integer.number(bits) as u8,
                });
            match format.channels() {
                1 => [red, red, red, 255],
                4 => [red, green, blue, alpha],
                _ => [red, green, blue, 255],
            }
        };
        Self { width, height, rgba: (0..pixels).flat_map(pixel).collect() }.with_alpha(alpha)
    }

    pub(crate) fn with_alpha(mut self, alpha: Alpha) -> Self {
        let (pixels, _) = self.rgba.as_chunks_mut::<4>();
        if alpha == Alpha::Ignored || pixels.iter().all(|pixel| pixel[3] == 0) {
            for pixel in pixels {
                pixel[3] = u8::MAX;
            }
        }
        self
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

/// The first level of a texture that holds linear light, in the bytes that a screen or a PNG file wants.
pub fn light_to_srgb(info: &TextureInfo, words: &[u32]) -> (TextureInfo, Vec<u32>) {
    let format =
        Format::named("rgba8unorm-srgb").or_broken_with("the usual formats exist", || Format::RGBA8_UNORM);
    let encoded = TextureInfo { format, levels: 1, ..*info };
    let mut texels = vec![0; encoded.bytes() as usize / 4];
    for index in 0..texels.len() as u32 {
        format.store(&mut texels, index * 4, info.format.load(words, index * info.format.bytes()));
    }
    (encoded, texels)
}

/// A PNG file and a screen hold sRGB bytes already, so a texture's bytes pass through unchanged.
pub fn without_curve(format: Format) -> Format {
    format.name().strip_suffix("-srgb").and_then(Format::named).unwrap_or(format)
}

//! Files into textures and a script's images.

use warpscope_base::layout::{Scalar, Type};
use warpscope_base::source::DataFile;
use warpscope_base::texture::Format;

use crate::elements::{Elements, Numbers};
use crate::picture::without_curve;
use crate::{Error, FileFormat, Loaded, checked_format, photo, raw, read_numbers};

/// How far arithmetic may have left a number outside the range of a normalised format.
const ROUNDING: f64 = 1e-3;

/// The texels of a texture. Numbers are the values that a shader reads, one for each of the format's channels.
pub fn load_texture(file: &DataFile, variable: &str, format: Format) -> Result<Loaded, Error> {
    if checked_format(file)? == FileFormat::Raw {
        return Ok(raw(&file.bytes));
    }
    let channels = Channels {
        scalar: format.scalar(),
        count: format.channels(),
        run_to_one: format.name().contains("unorm"),
    };
    let (values, is_picture) = channels.load(file, variable)?;
    let stored_as = if is_picture { without_curve(format) } else { format };
    let scalar = format.scalar();
    let texels = values.words.chunks(texel_type(scalar, channels.count).stride() as usize / 4);
    let mut words = vec![0; (texels.len() * format.bytes() as usize).div_ceil(4)];
    for (index, texel) in (0..).zip(texels) {
        let offset = index * format.bytes();
        let texel = [0, 1, 2, 3].map(|channel| scalar.load(texel, channel * scalar.size()));
        stored_as.store(&mut words, offset, texel);
        let mut pairs = texel.into_iter().zip(stored_as.load(&words, offset)).take(channels.count as usize);
        if let Some((given, _)) = pairs.find(|&(given, kept)| !is_kept(format, given, kept)) {
            let given = scalar.text(given);
            return Err(Error::new(format!(
                "texel {index} has {given}, which `{}` cannot hold",
                format.name()
            )));
        }
    }
    Ok(Loaded { words, ..values })
}

/// A `float4` for each pixel, from 0 to 1 where the file is a picture.
pub fn load_image(file: &DataFile, variable: &str) -> Result<Loaded, Error> {
    if checked_format(file)? == FileFormat::Raw {
        return Ok(raw(&file.bytes));
    }
    let channels = Channels { scalar: Scalar::F32, count: 4, run_to_one: true };
    let (pixels, _is_picture) = channels.load(file, variable)?;
    Ok(pixels)
}

pub(crate) fn texel_type(scalar: Scalar, channels: u32) -> Type {
    if channels == 1 { Type::Scalar(scalar) } else { Type::Vector { scalar, size: channels } }
}

/// Whether storing a channel rounded it at most, and did not clamp it.
fn is_kept(format: Format, given: u64, kept: u64) -> bool {
    let [given, kept] = [given, kept].map(|bits| format.scalar().number(bits));
    if format.name().contains("norm") {
        let least = if format.name().contains("snorm") { -1.0 } else { 0.0 };
        (least - ROUNDING..=1.0 + ROUNDING).contains(&given)
    } else if format.name().ends_with("ufloat") && given.is_finite() {
        (0.0..65536.0).contains(&given)
    } else if format.scalar() == Scalar::F32 {
        given.is_finite() == kept.is_finite()
    } else {
        given == kept
    }
}

#[derive(Clone, Copy)]
struct Channels {
    scalar: Scalar,
    count: u32,
    /// 1 is full brightness.
    run_to_one: bool,
}

impl Channels {
    /// Also says whether the file is a picture, whose colours are on the sRGB curve already.
    fn load(self, file: &DataFile, variable: &str) -> Result<(Loaded, bool), Error> {
        let Self { scalar, count, .. } = self;
        let elements = Elements::of(&Type::array(texel_type(scalar, count), None))?;
        let format = checked_format(file)?;
        if let FileFormat::Png | FileFormat::Jpeg = format {
            let numbers = photo::decode(format, &file.bytes)?.channels(scalar, count as usize);
            return Ok((elements.fill(numbers)?, true));
        }

        let mut numbers = read_numbers(format, file, variable, &elements)?;
        let is_picture = self.run_to_one && numbers.full_scale.is_some();
        if is_picture && let Some(full) = numbers.full_scale {
            for value in &mut numbers.values {
                *value /= full;
            }
            numbers.notes.push(format!("took its numbers as a picture's, with {full} for 1"));
        }
        if self.run_to_one && count == 4 {
            make_opaque(&mut numbers);
        }
        Ok((elements.fill(numbers)?, is_picture))
    }
}

/// Gives rows of red, green and blue their alpha.
fn make_opaque(numbers: &mut Numbers) {
    if let [_, _, channels @ 3, 1] = &mut numbers.shape[..] {
        *channels = 4;
        numbers.values = numbers.values.chunks(3).flat_map(|rgb| [rgb[0], rgb[1], rgb[2], 1.0]).collect();
    }
}

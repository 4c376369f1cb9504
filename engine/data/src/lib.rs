//! Numbers as people type them, units, and the files that fill and save buffers: CSV, `.npy`, raw and PNG.
//!
//! Nothing here guesses silently: input that could mean two things is refused with both meanings.

mod csv_dialect;
mod csv_read;
mod elements;
mod npy;
pub mod number;
mod picture;
mod save;
pub mod units;

use std::fmt;

use serde::{Deserialize, Serialize};
use warpscope_base::layout::Type;
use warpscope_base::texture::Format;

use crate::elements::{Elements, Numbers};
pub use crate::picture::{Picture, read_png};
pub use crate::save::{Contents, extent, save, save_json, save_rows};

/// Bytes of one data file, and of the buffer that it fills.
pub const MAX_BYTES: usize = 256 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FileFormat {
    Csv,
    Npy,
    Raw,
    Png,
}

impl FileFormat {
    pub const ALL: [Self; 4] = [Self::Csv, Self::Npy, Self::Raw, Self::Png];

    /// The format that a file name's ending picks, in any letter case.
    pub fn of(file_name: &str) -> Result<Self, Error> {
        match file_name.rsplit('.').next().unwrap_or("").to_ascii_lowercase().as_str() {
            "csv" | "tsv" | "txt" => Ok(Self::Csv),
            "npy" => Ok(Self::Npy),
            "bin" | "raw" | "dat" => Ok(Self::Raw),
            "png" => Ok(Self::Png),
            _ => Err(Error::new("this kind of file cannot be read: use .csv, .npy, .bin or .png")),
        }
    }

    pub fn ending(self) -> &'static str {
        match self {
            Self::Csv => "csv",
            Self::Npy => "npy",
            Self::Raw => "bin",
            Self::Png => "png",
        }
    }
}

/// Why a file cannot be read or written. The caller adds the file's name.
#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    pub line: Option<u64>,
    pub message: String,
}

impl Error {
    fn new(message: impl Into<String>) -> Self {
        Self { line: None, message: message.into() }
    }

    fn at(line: u64, message: impl Into<String>) -> Self {
        Self { line: Some(line), message: message.into() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            Some(line) => write!(out, "line {line}: {}", self.message),
            None => out.write_str(&self.message),
        }
    }
}

impl std::error::Error for Error {}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Loaded {
    pub words: Vec<u32>,
    /// The elements along each axis, slowest first: `[height, width]` for a picture or a grid. Empty for raw bytes.
    pub shape: Vec<u32>,
    /// What was left out of the file, a sentence each.
    pub notes: Vec<String>,
}

/// The words of a value of `ty`. The file decides how long a runtime-sized array is. Raw bytes are taken as
/// they are, whatever their number.
pub fn load(file_name: &str, bytes: &[u8], ty: &Type) -> Result<Loaded, Error> {
    let is_text_for_words =
        file_name.to_ascii_lowercase().ends_with(".txt") && *ty == Type::array(Type::U32, None);
    let numbers = match checked_format(file_name, bytes)? {
        FileFormat::Raw => return Ok(raw(bytes)),
        FileFormat::Csv if is_text_for_words => {
            let notes = vec!["read as bytes, four to a word; name it .csv to read its numbers".into()];
            return Ok(Loaded { shape: vec![bytes.len().div_ceil(4) as u32], notes, ..raw(bytes) });
        }
        FileFormat::Csv => csv_read::read,
        FileFormat::Npy => npy::read,
        FileFormat::Png => picture::numbers,
    };
    let elements = Elements::of(ty)?;
    elements.fill(numbers(bytes, &elements)?)
}

/// The texels of a texture. Numbers are the values that a shader reads, one for each of the format's channels.
pub fn load_texture(file_name: &str, bytes: &[u8], format: Format) -> Result<Loaded, Error> {
    let (scalar, channels) = (format.scalar(), format.channels());
    let texel = if channels == 1 { Type::Scalar(scalar) } else { Type::Vector { scalar, size: channels } };
    let elements = Elements::of(&Type::array(texel, None))?;
    let (numbers, stored_as): (Numbers, _) = match checked_format(file_name, bytes)? {
        FileFormat::Raw => return Ok(raw(bytes)),
        FileFormat::Csv => (csv_read::read(bytes, &elements)?, format),
        FileFormat::Npy => (npy::read(bytes, &elements)?, format),
        FileFormat::Png => {
            (picture::channels(bytes, scalar, channels as usize)?, picture::without_curve(format))
        }
    };
    let values = elements.fill(numbers)?;
    let texels = values.words.chunks(channels as usize);
    let mut words = vec![0; (texels.len() * format.bytes() as usize).div_ceil(4)];
    for (index, texel) in (0..).zip(texels) {
        let texel = std::array::from_fn(|channel| texel.get(channel).copied().unwrap_or(0));
        stored_as.store(&mut words, index * format.bytes(), texel);
    }
    Ok(Loaded { words, ..values })
}

fn checked_format(file_name: &str, bytes: &[u8]) -> Result<FileFormat, Error> {
    match bytes.len() {
        0 => Err(Error::new("the file is empty")),
        1..=MAX_BYTES => FileFormat::of(file_name),
        _ => Err(too_large()),
    }
}

fn too_large() -> Error {
    Error::new(format!("the data takes more than {}", warpscope_base::words::bytes(MAX_BYTES as u64)))
}

fn raw(bytes: &[u8]) -> Loaded {
    Loaded { words: bytemuck::pod_collect_to_vec(bytes), ..Loaded::default() }
}

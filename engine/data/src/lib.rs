//! Numbers as people type them, units, and the files that fill and save buffers: CSV, NumPy's, raw bytes and pictures.
//!
//! Nothing here guesses silently: input that could mean two things is refused with both meanings, and whatever a file
//! holds that is not read is named in a note.

mod csv;
mod elements;
pub mod folder;
mod names;
mod npy;
mod npz;
pub mod number;
mod photo;
mod picture;
mod save;
mod texture;
pub mod units;

use std::fmt;

use warpscope_base::driver::{Fate, InputFile};
use warpscope_base::layout::Type;
use warpscope_base::source::DataFile;
use warpscope_base::words;

use crate::elements::{Elements, Numbers};
pub use crate::photo::read_png;
pub use crate::picture::{Alpha, Picture, light_to_srgb};
pub use crate::save::{Contents, SaveFormat, extent, picture, save, save_json, save_rows};
pub use crate::texture::{load_image, load_texture};

/// Bytes of one data file, and of the buffer that it fills.
pub const MAX_BYTES: usize = 256 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileFormat {
    Csv,
    Npy,
    Npz,
    Raw,
    Png,
    Jpeg,
}

impl FileFormat {
    const ENDINGS: [(&str, Self); 11] = [
        (".csv", Self::Csv),
        (".tsv", Self::Csv),
        (".txt", Self::Csv),
        (".npy", Self::Npy),
        (".npz", Self::Npz),
        (".bin", Self::Raw),
        (".raw", Self::Raw),
        (".dat", Self::Raw),
        (".png", Self::Png),
        (".jpg", Self::Jpeg),
        (".jpeg", Self::Jpeg),
    ];

    /// The format that a file name's ending picks, in any letter case.
    pub fn of(file_name: &str) -> Result<Self, Error> {
        let name = file_name.to_ascii_lowercase();
        let found = Self::ENDINGS.into_iter().find(|(ending, _)| name.ends_with(ending));
        let unknown = || format!("this kind of file cannot be read: use {}", Self::endings().join(", "));
        found.map(|(_, format)| format).ok_or_else(|| Error::new(unknown()))
    }

    /// Of all the files that can be read, with their dots.
    pub fn endings() -> [&'static str; 11] {
        Self::ENDINGS.map(|(ending, _)| ending)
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
    /// What was left out of the file or taken for granted, a sentence each.
    pub notes: Vec<String>,
}

impl Loaded {
    /// What an output tells of the file that it was filled from.
    pub fn origin(&self, file: &DataFile) -> InputFile {
        InputFile {
            name: file.name.clone(),
            width: if let [_, .., width] = self.shape[..] { Some(width) } else { None },
            elements: self.shape.iter().product(),
            fate: Fate::Intact,
            notes: self.notes.iter().map(|note| format!("`{}`: {note}", file.name)).collect(),
        }
    }
}

/// The words of `variable`, whose type is `ty`. The file decides how long a runtime-sized array is. Raw bytes are
/// taken as they are, whatever their number.
pub fn load(file: &DataFile, variable: &str, ty: &Type) -> Result<Loaded, Error> {
    let format = checked_format(file)?;
    if format == FileFormat::Raw {
        return Ok(raw(&file.bytes));
    }
    if file.name.to_ascii_lowercase().ends_with(".txt") && *ty == Type::array(Type::U32, None) {
        let notes = vec!["read as bytes, four to a word; name it .csv to read its numbers".into()];
        return Ok(Loaded { shape: vec![file.bytes.len().div_ceil(4) as u32], notes, ..raw(&file.bytes) });
    }
    let elements = Elements::of(ty)?;
    let numbers = match format {
        FileFormat::Png | FileFormat::Jpeg => photo::decode(format, &file.bytes)?.elements(&elements)?,
        _ => read_numbers(format, file, variable, &elements)?,
    };
    elements.fill(numbers)
}

/// For the formats that hold numbers, and not pixels or bytes.
fn read_numbers(
    format: FileFormat,
    file: &DataFile,
    variable: &str,
    elements: &Elements,
) -> Result<Numbers, Error> {
    match format {
        FileFormat::Npy => npy::read(&file.bytes, elements),
        FileFormat::Npz => npz::read(&file.bytes, variable, elements),
        _ => csv::read(&file.bytes, elements),
    }
}

/// Refuses to pour numbers of one shape into another. Axes may be joined or split, as a picture is to fill a list,
/// but not cut anew: 3 × 2 is not 2 × 3.
pub fn check_shape(held: &[usize], wanted: &[usize]) -> Result<(), Error> {
    // Joining axes drops some strides and splitting adds some. Cutting anew does both.
    let strides = |shape: &[usize]| -> Vec<usize> {
        (0..shape.len()).map(|axis| shape[axis..].iter().product()).filter(|stride| *stride > 1).collect()
    };
    let is_within =
        |few: &[usize], many: &[usize]| strides(few).iter().all(|stride| strides(many).contains(stride));
    if is_within(held, wanted) || is_within(wanted, held) {
        return Ok(());
    }
    let [held, wanted] = [held, wanted].map(sides);
    Err(Error::new(format!(
        "the file's shape is {held}, and {wanted} is needed: transpose or reshape it first"
    )))
}

/// "3 × 2".
fn sides(shape: &[usize]) -> String {
    let length = shape.iter().rposition(|side| *side != 1).map_or(1, |last| last + 1);
    shape.iter().take(length).map(usize::to_string).collect::<Vec<_>>().join(" × ")
}

fn checked_format(file: &DataFile) -> Result<FileFormat, Error> {
    match file.bytes.len() {
        0 => Err(Error::new("the file is empty")),
        1..=MAX_BYTES => FileFormat::of(&file.name),
        _ => Err(too_large()),
    }
}

fn too_large() -> Error {
    Error::new(format!("the data takes more than {}", words::bytes(MAX_BYTES as u64)))
}

fn raw(bytes: &[u8]) -> Loaded {
    Loaded { words: bytemuck::pod_collect_to_vec(bytes), ..Loaded::default() }
}

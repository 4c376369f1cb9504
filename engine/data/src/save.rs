//! Writes a buffer as a file that [`crate::load`] reads back.

use serde_json::Value as Json;
use warpscope_base::layout::{Scalar, Type};
use warpscope_base::texture::TextureInfo;

use crate::elements::Elements;
use crate::texture::texel_type;
use crate::{Alpha, Error, Picture, npy};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SaveFormat {
    Csv,
    Npy,
    Raw,
    Png,
}

impl SaveFormat {
    pub const ALL: [Self; 4] = [Self::Csv, Self::Npy, Self::Raw, Self::Png];

    /// The format that a file name's ending picks.
    pub fn of(file_name: &str) -> Result<Self, Error> {
        let ending = file_name.rsplit('.').next().unwrap_or_default();
        let found = Self::ALL.into_iter().find(|format| ending.eq_ignore_ascii_case(format.ending()));
        found.ok_or_else(|| Error::new("this kind of file cannot be written: use .csv, .npy, .bin or .png"))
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

#[derive(Clone, Copy)]
pub struct Contents<'a> {
    pub name: &'a str,
    pub ty: &'a Type,
    pub words: &'a [u32],
    /// Of a texture, the first mip level is saved, with its layers one below the other.
    pub texture: Option<&'a TextureInfo>,
    /// Elements in a row, where the buffer is a grid.
    pub width: Option<u32>,
    pub alpha: Alpha,
}

pub fn save(format: SaveFormat, contents: Contents) -> Result<Vec<u8>, Error> {
    match (format, contents.texture) {
        (SaveFormat::Raw, _) => Ok(bytemuck::cast_slice(contents.words).into()),
        (SaveFormat::Png, _) => picture(contents)?.to_png(),
        (_, Some(info)) => save_texels(format, contents, info),
        (SaveFormat::Csv, None) => Grid::of(contents)?.csv(contents.name),
        (SaveFormat::Npy, None) => {
            let grid = Grid::of(contents)?;
            npy::write(&grid.elements, &grid.shape, grid.scalars())
        }
    }
}

/// What a PNG file of it shows.
pub fn picture(contents: Contents) -> Result<Picture, Error> {
    let Some(info) = contents.texture else {
        return Ok(Grid::of(contents)?.picture()?.with_alpha(contents.alpha));
    };
    let [width, height, layers] = info.size;
    let rgba = (0..layers)
        .flat_map(|layer| Picture::of_texture(info, contents.words, 0, layer, contents.alpha).rgba);
    Ok(Picture { width, height: height * layers, rgba: rgba.collect() })
}

/// Saves a texture as the grid of the values that a shader reads from it.
fn save_texels(format: SaveFormat, contents: Contents, info: &TextureInfo) -> Result<Vec<u8>, Error> {
    let channels = info.format.channels();
    let ty = Type::array(texel_type(info.format.scalar(), channels), None);
    let is_wide = info.format.scalar().is_wide();
    let mut words = Vec::new();
    for index in 0..info.size.iter().product() {
        let texel = info.format.load(contents.words, index * info.format.bytes());
        for bits in &texel[..channels as usize] {
            words.push(*bits as u32);
            words.extend(is_wide.then_some((bits >> 32) as u32));
        }
        // A vector of three is padded as one of four.
        words.resize(words.len().next_multiple_of(ty.stride() as usize / 4), 0);
    }
    save(format, Contents { ty: &ty, words: &words, texture: None, width: Some(info.size[0]), ..contents })
}

/// The least and the greatest of the finite numbers, or 0 and 1 if there are none.
pub fn extent(numbers: impl Iterator<Item = f64>) -> [f64; 2] {
    let finite = numbers.filter(|number| number.is_finite()).map(|number| [number; 2]);
    finite.reduce(|[low, high], [next, _]| [low.min(next), high.max(next)]).unwrap_or([0.0, 1.0])
}

/// A CSV file of values that have no layout: strings, `double`s, and structs that hold them.
pub fn save_json(name: &str, value: &Json) -> Result<Vec<u8>, Error> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let header = items.first().map(|first| leaves(first).iter().map(|(path, _)| title(path, name)).collect());
    let rows = items.iter().map(|item| leaves(item).into_iter().map(|(_, leaf)| json_cell(leaf)).collect());
    write_csv(header.into_iter().chain(rows))
}

/// The scalars and strings of a value, each after its path.
fn leaves(value: &Json) -> Vec<(String, &Json)> {
    fn collect<'a>(value: &'a Json, path: String, found: &mut Vec<(String, &'a Json)>) {
        match value {
            Json::Object(members) => {
                for (name, member) in members {
                    collect(member, format!("{path}.{name}"), found);
                }
            }
            Json::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    collect(item, format!("{path}[{index}]"), found);
                }
            }
            _ => found.push((path, value)),
        }
    }
    let mut found = Vec::new();
    collect(value, String::new(), &mut found);
    found
}

/// The header's cell for a path within an element. An element that is one value goes by its variable's name.
fn title(path: &str, variable: &str) -> String {
    text_cell(if path.is_empty() { variable } else { path.trim_start_matches('.') })
}

/// A CSV file of these rows. Null is an empty cell.
pub fn save_rows(rows: &[Vec<Json>]) -> Result<Vec<u8>, Error> {
    write_csv(rows.iter().map(|row| row.iter().map(json_cell).collect()))
}

fn json_cell(value: &Json) -> String {
    match value {
        Json::Null => String::new(),
        Json::String(text) => text_cell(text),
        _ => value.to_string(),
    }
}

/// An apostrophe keeps a spreadsheet from taking text for a formula, a number or a date.
fn text_cell(text: &str) -> String {
    let is_risky = text.starts_with(|first: char| {
        first.is_ascii_digit() || first.is_whitespace() || "=+-@'".contains(first)
    });
    if is_risky { format!("'{text}") } else { text.into() }
}

fn write_csv(mut rows: impl Iterator<Item = Vec<String>>) -> Result<Vec<u8>, Error> {
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    rows.try_for_each(|row| writer.write_record(row)).map_err(|error| Error::new(error.to_string()))?;
    writer.into_inner().map_err(|error| Error::new(error.to_string()))
}

fn scalar_cell(scalar: Scalar, variants: &[(String, i32)], bits: u64) -> String {
    match variants.iter().find(|(_, value)| *value == bits as i32) {
        Some((name, _)) => text_cell(name),
        // With its minus, a spreadsheet would take it for a formula.
        None if scalar.number(bits) == f64::NEG_INFINITY => text_cell(&scalar.text(bits)),
        None => scalar.text(bits),
    }
}

/// The width of the squarest picture that has just so many pixels.
fn squarest_width(pixels: u32) -> u32 {
    let height = (1..=pixels.isqrt()).rfind(|height| pixels.is_multiple_of(*height));
    height.map_or(1, |height| pixels / height)
}

/// A buffer's elements, and how many lie along each axis.
struct Grid<'a> {
    elements: Elements,
    words: &'a [u32],
    shape: Vec<u32>,
}

impl<'a> Grid<'a> {
    fn of(contents: Contents<'a>) -> Result<Self, Error> {
        let elements = Elements::of(contents.ty)?;
        let bytes = (contents.words.len() as u32 * 4).saturating_sub(elements.offset);
        let inner: u32 = elements.lengths.iter().flatten().product();
        let open_length = bytes / (inner * elements.stride).max(1);
        let lengths: Vec<u32> = elements.lengths.iter().map(|length| length.unwrap_or(open_length)).collect();
        let shape = match (&lengths[..], contents.width) {
            ([], _) => vec![1],
            (&[length], Some(width @ 1..)) if length.is_multiple_of(width) => vec![length / width, width],
            (lengths, _) => lengths.into(),
        };
        Ok(Self { elements, words: contents.words, shape })
    }

    fn length(&self) -> u32 {
        self.shape.iter().product()
    }

    fn scalars(&self) -> impl Iterator<Item = u64> {
        let Elements { leaves, offset, stride, .. } = &self.elements;
        (0..self.length()).flat_map(move |index| {
            leaves.iter().map(move |leaf| leaf.scalar.load(self.words, offset + index * stride + leaf.offset))
        })
    }

    /// A grid of numbers keeps its rows; anything else has a header and an element a row.
    fn csv(&self, name: &str) -> Result<Vec<u8>, Error> {
        let leaves = &self.elements.leaves;
        let variants: Vec<_> = leaves.iter().map(|leaf| self.elements.variants(leaf)).collect();
        let columns = leaves.iter().zip(&variants).cycle();
        let mut cells = self
            .scalars()
            .zip(columns)
            .map(|(bits, (leaf, variants))| scalar_cell(leaf.scalar, variants, bits));

        let titles = self.elements.column_names().into_iter().map(|path| title(path, name));
        let (header, width) = match self.shape[..] {
            [_, .., width] if leaves.len() == 1 => (None, width as usize),
            _ => (Some(titles.collect()), leaves.len()),
        };
        let rows = std::iter::from_fn(|| {
            let row: Vec<String> = cells.by_ref().take(width).collect();
            if row.is_empty() { None } else { Some(row) }
        });
        write_csv(header.into_iter().chain(rows))
    }

    /// The reverse of reading a picture. Numbers outside 0 to 1 are spread from black to white.
    fn picture(&self) -> Result<Picture, Error> {
        let each = self.elements.leaves.len();
        let (Some(scalar), ..=4) = (self.elements.scalar(), each) else {
            let element = &self.elements.element;
            return Err(Error::new(format!("a picture is made of numbers or vectors, not `{element}`")));
        };
        let length = self.length();
        let width = if let [_, .., width] = self.shape[..] { width } else { squarest_width(length) };

        let is_integer = scalar.is_integer();
        let bits: Vec<u64> = self.scalars().collect();
        let [low, high] = match extent(bits.iter().map(|bits| scalar.number(*bits))) {
            _ if each > 1 || scalar == Scalar::U8 => [0.0, if is_integer { 255.0 } else { 1.0 }],
            [low, high] if low >= 0.0 && high <= 1.0 => [0.0, 1.0],
            extent => extent,
        };
        // Words that reach into their fourth byte are taken for packed RGBA.
        let is_packed = scalar == Scalar::U32 && each == 1 && high > f64::from(0x00ff_ffff);
        let byte = |bits: &u64| ((scalar.number(*bits) - low) / (high - low) * 255.0).round() as u8;
        let pixel = |element: &[u64]| match element {
            [packed] if is_packed => (*packed as u32).to_le_bytes(),
            [grey] => [byte(grey), byte(grey), byte(grey), 255],
            _ => std::array::from_fn(|at| element.get(at).map_or(if at == 3 { 255 } else { 0 }, byte)),
        };
        Ok(Picture {
            width,
            height: length / width.max(1),
            rgba: bits.chunks(each).flat_map(pixel).collect(),
        })
    }
}

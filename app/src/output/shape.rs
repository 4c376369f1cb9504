//! A buffer of any type as one list of scalars, in memory order, and how to lay that out as a table.

use std::ops::Range;

use warpscope_base::layout::{Scalar, Type};
use warpscope_base::texture::TextureInfo;
use warpscope_base::value::Value;
use warpscope_protocol::run::OutputInfo;

/// An element with more scalars than this gets a row for each.
const MAX_COLUMNS: u32 = 64;
/// A longer array of plain numbers has several in each row.
const MAX_UNWRAPPED: u32 = 16;

#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    pub name: String,
    pub ty: Type,
    pub texture: Option<TextureInfo>,
    /// Scalars in all.
    pub count: u32,
    /// The titles of the scalars of one row.
    pub columns: Vec<String>,
    pub rows: Rows,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rows {
    /// An element or a texel each.
    Elements,
    /// Several elements each, which are plain numbers.
    Wrapped,
    /// A scalar each, named by its path.
    Scalars,
}

/// `float3[4]`, where WGSL has `array<vec3f, 4>`.
fn as_in_a_script(ty: &Type) -> String {
    let name = |scalar: &Scalar| match scalar {
        Scalar::Bool => "bool",
        Scalar::I32 => "int",
        Scalar::U32 => "uint",
        Scalar::F32 => "float",
        Scalar::F16 => "half",
        Scalar::U8 => "byte",
        Scalar::I8 => "sbyte",
        Scalar::U16 => "ushort",
        Scalar::I16 => "short",
        Scalar::I64 => "long",
        Scalar::U64 => "ulong",
        Scalar::F64 => "double",
    };
    match ty {
        Type::Scalar(scalar) | Type::Atomic(scalar) => name(scalar).into(),
        Type::Vector { scalar, size } => format!("{}{size}", name(scalar)),
        Type::Matrix { scalar, columns, rows } if columns == rows => {
            format!("{}{rows}x{columns}", name(scalar))
        }
        Type::Array { element, count: Some(count), .. } => format!("{}[{count}]", as_in_a_script(element)),
        _ => ty.to_string(),
    }
}

fn scalar_count(ty: &Type) -> u32 {
    match ty {
        Type::Struct(structure) => {
            structure.members.iter().map(|member| scalar_count(&member.ty)).fold(0, u32::saturating_add)
        }
        _ if ty.as_scalar().is_some() => 1,
        _ => ty.part(0).map_or(0, |(_, part)| scalar_count(&part).saturating_mul(ty.part_count())),
    }
}

/// Which member or element of a type holds its scalar number `index`, and the scalar's number within that.
fn part_holding(ty: &Type, mut index: u32) -> (u32, u32) {
    if let Type::Struct(structure) = ty {
        let mut part = 0;
        for member in structure.members.iter() {
            let Some(rest) = index.checked_sub(scalar_count(&member.ty)) else { break };
            part += 1;
            index = rest;
        }
        return (part, index);
    }
    match ty.part(0) {
        Some((_, first)) => {
            let each = scalar_count(&first).max(1);
            (index / each, index % each)
        }
        None => (0, index),
    }
}

/// The offset and type of a type's scalar number `index`. `visit` is told of each part on the way down.
fn descend(ty: &Type, index: u32, visit: &mut impl FnMut(&Type, u32)) -> (u32, Type) {
    let (part, index_in_part) = part_holding(ty, index);
    let Some((start, inner)) = ty.part(part) else { return (0, ty.clone()) };
    visit(ty, part);
    let (offset, scalar) = descend(&inner, index_in_part, visit);
    (start + offset, scalar)
}

fn path(ty: &Type, index: u32) -> String {
    let mut path = String::new();
    descend(ty, index, &mut |ty, part| path += &ty.part_name(part));
    path
}

/// How a buffer of `count` scalars is laid out, and the titles of its columns.
fn buffer_layout(ty: &Type, count: u32) -> (Rows, Vec<String>) {
    let one_column = vec!["value".to_owned()];
    let (Type::Array { .. }, Some((_, element))) = (ty, ty.part(0)) else {
        return (Rows::Scalars, one_column);
    };
    if let Some(scalar) = element.as_scalar() {
        if count <= MAX_UNWRAPPED {
            return (Rows::Elements, one_column);
        }
        let across = if scalar.is_float() || scalar.is_wide() { 4 } else { 8 };
        return (Rows::Wrapped, (0..across).map(|column| format!("+{column}")).collect());
    }

    let scalars = scalar_count(&element);
    if !(1..=MAX_COLUMNS).contains(&scalars) {
        return (Rows::Scalars, one_column);
    }
    let title = |index| path(&element, index).trim_start_matches('.').to_owned();
    (Rows::Elements, (0..scalars).map(title).collect())
}

impl Shape {
    /// `None` for an output that has no layout in memory, such as a string.
    pub fn of(output: &OutputInfo) -> Option<Self> {
        let name = output.name.clone();
        let ty = output.ty.clone()?;
        let Some(texture) = output.texture else {
            let count = scalar_count(&ty);
            let (rows, columns) = buffer_layout(&ty, count);
            return Some(Self { name, ty, texture: None, count, columns, rows });
        };

        let channels = texture.format.channels();
        let count = texture.size.into_iter().fold(channels, u32::saturating_mul);
        let columns = ["r", "g", "b", "a"].into_iter().take(channels as usize).map(String::from).collect();
        Some(Self { name, ty, texture: Some(texture), count, columns, rows: Rows::Elements })
    }

    /// Scalars in a row.
    pub fn across(&self) -> u32 {
        self.columns.len() as u32
    }

    /// Scalars from one element of the outermost array to the next.
    pub fn per_element(&self) -> u32 {
        if self.rows == Rows::Elements { self.across() } else { 1 }
    }

    pub fn describe(&self, has_script_types: bool) -> String {
        match &self.texture {
            Some(TextureInfo { size, format, .. }) => format!("{} × {} {}", size[0], size[1], format.name()),
            None if has_script_types => as_in_a_script(&self.ty),
            None => self.ty.to_string(),
        }
    }

    pub fn row_title(&self, row: u32) -> String {
        if let Some(texture) = &self.texture {
            return self.coordinates(texture, row * self.across());
        }
        match self.rows {
            Rows::Elements => row.to_string(),
            Rows::Wrapped => (row * self.across()).to_string(),
            Rows::Scalars => self.path(row),
        }
    }

    fn coordinates(&self, texture: &TextureInfo, index: u32) -> String {
        let (_, [x, y, z]) = texture.texel_at(self.offset(index));
        let [_, _, layers] = texture.size;
        if layers == 1 { format!("({x}, {y})") } else { format!("({x}, {y}, {z})") }
    }

    /// As the source would name it: `bodies[3].at.x`.
    pub fn path(&self, index: u32) -> String {
        match &self.texture {
            Some(texture) => {
                let channel = &self.columns[(index % self.across()) as usize];
                format!("{}{}.{channel}", self.name, self.coordinates(texture, index))
            }
            None => self.name.clone() + &path(&self.ty, index),
        }
    }

    /// In bytes. The channels of a texel share its offset.
    pub fn offset(&self, index: u32) -> u32 {
        match &self.texture {
            Some(texture) => index / self.across() * texture.format.bytes(),
            None => descend(&self.ty, index, &mut |_, _| {}).0,
        }
    }

    /// The last scalar that starts at or before a byte.
    pub fn index_at(&self, offset: u32) -> u32 {
        let mut low = 0;
        let mut high = self.count;
        while high - low > 1 {
            let middle = low.midpoint(high);
            if self.offset(middle) <= offset {
                low = middle;
            } else {
                high = middle;
            }
        }
        low
    }

    /// The words that hold some scalars.
    pub fn words(&self, scalars: Range<u32>) -> Range<u32> {
        let last = scalars.end.min(self.count).saturating_sub(1);
        let first = scalars.start.min(last);
        // The last may be a channel of a texel, which has up to four words.
        self.offset(first) / 4..self.offset(last) / 4 + 4
    }

    /// `None` unless it is among `words`, which start at the word `first`.
    pub fn value(&self, index: u32, first: u32, words: &[u32]) -> Option<Value> {
        if index >= self.count {
            return None;
        }
        let within =
            |offset: u32| offset.checked_sub(first * 4).filter(|&at| (at as usize) < words.len() * 4);
        if let Some(TextureInfo { format, .. }) = self.texture {
            let texel = format.load(words, within(self.offset(index))?);
            return Some(Value::Scalar(format.scalar(), texel[(index % self.across()) as usize]));
        }
        let (offset, ty) = descend(&self.ty, index, &mut |_, _| {});
        Some(Value::read(&ty, words, within(offset)?))
    }
}

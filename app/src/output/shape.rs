//! A buffer of any type as one list of scalars, in memory order, and how to lay that out as a table.

use std::ops::Range;

use warpscope_base::layout::{Scalar, Type};
use warpscope_base::texture::TextureInfo;
use warpscope_base::value::Value;
use warpscope_protocol::run::OutputInfo;

/// An element with more scalars than this gets a row for each.
const MOST_COLUMNS: u32 = 64;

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

fn as_in_a_script(ty: &Type) -> String {
    let name = |scalar: &Scalar| match scalar {
        Scalar::Bool => "bool",
        Scalar::I32 => "int",
        Scalar::U32 => "uint",
        Scalar::F32 | Scalar::F16 => "float",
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
        Type::Struct(it) => it.members.iter().fold(0, |sum, it| sum.saturating_add(scalar_count(&it.ty))),
        _ if ty.as_scalar().is_some() => 1,
        _ => ty.part(0).map_or(0, |(_, part)| scalar_count(&part).saturating_mul(ty.part_count())),
    }
}

/// The offset and type of a type's scalar. `visit` is told of each step down.
fn descend(ty: &Type, mut index: u32, visit: &mut impl FnMut(&Type, u32)) -> (u32, Type) {
    let mut part = 0;
    if let Type::Struct(it) = ty {
        for count in it.members.iter().map(|it| scalar_count(&it.ty)) {
            let Some(rest) = index.checked_sub(count) else { break };
            (part, index) = (part + 1, rest);
        }
    } else if let Some((_, first)) = ty.part(0) {
        let each = scalar_count(&first).max(1);
        (part, index) = (index / each, index % each);
    }
    let Some((start, inner)) = ty.part(part) else { return (0, ty.clone()) };
    visit(ty, part);
    let (offset, scalar) = descend(&inner, index, visit);
    (start + offset, scalar)
}

fn path(ty: &Type, index: u32) -> String {
    let mut path = String::new();
    descend(ty, index, &mut |ty, part| path += &ty.part_name(part));
    path
}

impl Shape {
    pub fn of(output: &OutputInfo) -> Option<Self> {
        let ty = output.ty.clone()?;
        let mut count = scalar_count(&ty);
        let element = ty.part(0).filter(|_| matches!(ty, Type::Array { .. })).map(|it| it.1);
        let (rows, columns) = match (&output.texture, element) {
            (Some(texture), _) => {
                let channels = texture.format.channels();
                count = texture.size.iter().fold(channels, |count, &side| count.saturating_mul(side));
                (
                    Rows::Elements,
                    ["r", "g", "b", "a"][..channels as usize].iter().map(|&it| it.into()).collect(),
                )
            }
            (None, Some(element)) => match (element.as_scalar(), scalar_count(&element)) {
                (Some(_), _) if count <= 16 => (Rows::Elements, vec!["value".into()]),
                (Some(scalar), _) => {
                    let across = if matches!(scalar, Scalar::F32 | Scalar::F16) { 4 } else { 8 };
                    (Rows::Wrapped, (0..across).map(|it| format!("+{it}")).collect())
                }
                (None, each @ 1..=MOST_COLUMNS) => (
                    Rows::Elements,
                    (0..each).map(|it| path(&element, it).trim_start_matches('.').into()).collect(),
                ),
                _ => (Rows::Scalars, vec!["value".into()]),
            },
            (None, None) => (Rows::Scalars, vec!["value".into()]),
        };
        Some(Self { name: output.name.clone(), ty, texture: output.texture, count, columns, rows })
    }

    pub fn across(&self) -> u32 {
        self.columns.len() as u32
    }

    /// Scalars from one element of the outermost array to the next.
    pub fn per_element(&self) -> u32 {
        if self.rows == Rows::Elements { self.across() } else { 1 }
    }

    pub fn describe(&self, is_script: bool) -> String {
        match &self.texture {
            Some(TextureInfo { size, format, .. }) => format!("{} × {} {}", size[0], size[1], format.name()),
            None if is_script => as_in_a_script(&self.ty),
            None => self.ty.to_string(),
        }
    }

    pub fn row_title(&self, row: u32) -> String {
        match self.rows {
            Rows::Elements if self.texture.is_some() => self.texel(row * self.across()),
            Rows::Elements => row.to_string(),
            Rows::Wrapped => (row * self.across()).to_string(),
            Rows::Scalars => self.path(row),
        }
    }

    fn texel(&self, index: u32) -> String {
        match self.texture.map(|it| (it.size[2], it.texel_at(self.offset(index)).1)) {
            Some((1, [x, y, _])) => format!("({x}, {y})"),
            Some((_, [x, y, z])) => format!("({x}, {y}, {z})"),
            None => String::new(),
        }
    }

    /// As the source would name it: `bodies[3].at.x`.
    pub fn path(&self, index: u32) -> String {
        match self.texture {
            Some(_) => format!(
                "{}{}.{}",
                self.name,
                self.texel(index),
                self.columns[(index % self.across()) as usize]
            ),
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
        let (mut low, mut high) = (0, self.count);
        while high - low > 1 {
            let middle = low.midpoint(high);
            (low, high) = if self.offset(middle) <= offset { (middle, high) } else { (low, middle) };
        }
        low
    }

    /// The words that hold some scalars.
    pub fn words(&self, scalars: Range<u32>) -> Range<u32> {
        let last = scalars.end.min(self.count).saturating_sub(1);
        self.offset(scalars.start.min(last)) / 4..self.offset(last) / 4 + 4
    }

    /// `None` unless it is among `words`, which start at the word `first`.
    pub fn value(&self, index: u32, first: u32, words: &[u32]) -> Option<Value> {
        let within =
            |offset: u32| offset.checked_sub(first * 4).filter(|&at| (at as usize) < words.len() * 4);
        if index >= self.count {
            return None;
        }
        if let Some(TextureInfo { format, .. }) = self.texture {
            let texel = format.load(words, within(self.offset(index))?);
            return Some(Value::Scalar(format.scalar(), texel[(index % self.across()) as usize]));
        }
        let (offset, ty) = descend(&self.ty, index, &mut |_, _| {});
        Some(Value::read(&ty, words, within(offset)?))
    }
}

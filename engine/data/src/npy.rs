//! NumPy's `.npy` files: plain and structured arrays of any number type, byte order and axis order.

use std::collections::BTreeSet;

use npyz::{DType, Endianness, Field, NpyHeader, Order, TypeChar, TypeStr, WriteOptions, WriterBuilder};
use warpscope_base::layout::Scalar;
use warpscope_base::words;

use crate::elements::{Elements, Numbers};
use crate::names::Names;
use crate::{Error, MAX_BYTES, too_large};

const MAGIC: &[u8] = b"\x93NUMPY";
const MAX_HEADER_BYTES: usize = 1 << 16;
const MAX_HEADER_DEPTH: i32 = 6;

/// One scalar of a record.
struct Column {
    name: String,
    offset: usize,
    ty: TypeStr,
}

pub fn read(bytes: &[u8], elements: &Elements) -> Result<Numbers, Error> {
    let (header, data) = split_header(bytes)?;
    let dtype = header.dtype();
    let size = match dtype.num_bytes() {
        Some(size @ 1..) if !header.uses_pickled_array() => size,
        _ => return Err(Error::new("the array holds Python objects, not numbers")),
    };
    let needed = header.len().saturating_mul(size as u64);
    if needed > data.len() as u64 || needed == 0 {
        let held = data.len();
        return Err(Error::new(format!("the array's shape takes {needed} bytes, and the file holds {held}")));
    }

    let mut columns = Vec::new();
    flatten(&dtype, String::new(), 0, &mut columns)?;
    let titles: Vec<String> = columns.iter().map(|column| column.name.clone()).collect();
    let is_real = |column: &Column| decode(&column.ty, &[]).is_some();
    let numeric = (0..columns.len()).filter(|&index| is_real(&columns[index])).collect();
    let chosen = elements.choose_columns(&titles, numeric).map_err(Error::new)?;
    let not_numbers = || Error::new(format!("the array's type is {}, not real numbers", dtype.descr()));
    if chosen.is_empty() {
        return Err(not_numbers());
    }
    if header.len() * chosen.len() as u64 > MAX_BYTES as u64 / 4 {
        return Err(too_large());
    }

    let mut shape: Vec<usize> = header.shape().iter().map(|&side| side as usize).collect();
    let mut numbers = Numbers::default();
    numbers.values.reserve_exact(header.len() as usize * chosen.len());
    for index in 0..header.len() as usize {
        let record = match header.order() {
            Order::C => index,
            Order::Fortran => fortran_index(index, &shape),
        };
        for Column { offset, ty, .. } in chosen.iter().map(|&at| &columns[at]) {
            let field = &data[record * size + offset..][..ty.num_bytes().unwrap_or(0)];
            match decode(ty, field).ok_or_else(not_numbers)? {
                Real::Integer(integer) => numbers.push_integer(integer),
                Real::Float(float) => numbers.values.push(float),
            }
        }
    }
    shape.push(chosen.len());

    let mut notes = Vec::from_iter(note_on_unread(&titles, &chosen));
    let spare = data.len() as u64 - needed;
    if spare > 0 {
        notes.push(format!("left out: {} after its first array", words::bytes(spare)));
    }
    let full_scale = match &dtype {
        DType::Plain(ty) if ty.type_char() == TypeChar::Uint && size <= 2 => {
            Some(f64::from((1 << (8 * size)) - 1))
        }
        _ => None,
    };
    Ok(Numbers { shape, notes, full_scale, ..numbers })
}

/// Where an array whose first axis runs fastest keeps the record that has this index when the last does.
fn fortran_index(index: usize, shape: &[usize]) -> usize {
    let mut rest = index;
    let mut position = 0;
    for side in shape.iter().rev() {
        position = position * side + rest % side;
        rest /= side;
    }
    position
}

fn note_on_unread(titles: &[String], chosen: &[usize]) -> Option<String> {
    if chosen.len() >= titles.len() {
        return None;
    }
    let chosen: BTreeSet<&usize> = chosen.iter().collect();
    let unread = titles.iter().enumerate().filter(|(at, _)| !chosen.contains(at));
    let names: Names = unread.map(|(_, title)| format!("`{}`", title.trim_start_matches('.'))).collect();
    Some(format!("left out: {}", names.list()))
}

fn split_header(bytes: &[u8]) -> Result<(NpyHeader, &[u8]), Error> {
    let (version, length, rest) = match bytes.strip_prefix(MAGIC) {
        Some([1, _, a, b, rest @ ..]) => (1, u16::from_le_bytes([*a, *b]).into(), rest),
        Some([version, _, a, b, c, d, rest @ ..]) => {
            (*version, u32::from_le_bytes([*a, *b, *c, *d]) as usize, rest)
        }
        _ => return Err(Error::new("this is not a .npy file: save it with `numpy.save`")),
    };
    if length > rest.len().min(MAX_HEADER_BYTES) {
        return Err(Error::new("the .npy header is cut short, or longer than 64 KiB"));
    }
    let (text, data) = rest.split_at(length);
    // Before version 3 the header is Latin-1, and the parser reads only version 3's UTF-8.
    let text =
        if version < 3 { encoding_rs::mem::decode_latin1(text) } else { String::from_utf8_lossy(text) };
    check_header(&text)?;
    let header = [MAGIC, &[version.max(3), 0], &(text.len() as u32).to_le_bytes(), text.as_bytes()].concat();
    let header = NpyHeader::from_reader(&header[..])
        .map_err(|error| Error::new(format!("this is not a readable .npy file: {error}")))?;
    Ok((header, data))
}

/// The header's parser recurses, and allocates and multiplies what it is told to.
fn check_header(text: &str) -> Result<(), Error> {
    let mut depth = 0;
    for character in text.chars() {
        match character {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth -= 1,
            _ => {}
        }
        if depth > MAX_HEADER_DEPTH {
            return Err(Error::new(format!("the .npy header nests more than {MAX_HEADER_DEPTH} brackets")));
        }
    }

    let shape = text.rsplit("shape").next().and_then(|rest| rest.split(')').next()).unwrap_or("");
    let sides = shape
        .split(|character: char| !character.is_ascii_digit())
        .filter_map(|side| side.parse::<f64>().ok());
    if sides.map(|side| side.max(1.0)).product::<f64>() > MAX_BYTES as f64 {
        return Err(too_large());
    }
    Ok(())
}

/// Lists the scalars of a record, named as an element's are: `.position.x`, `.weights[7]`.
fn flatten(dtype: &DType, name: String, mut offset: usize, columns: &mut Vec<Column>) -> Result<(), Error> {
    let mut part = |dtype: &DType, name: String| {
        let at = offset;
        offset +=
            dtype.num_bytes().filter(|size| *size > 0).ok_or(Error::new(format!("`{name}` is empty")))?;
        flatten(dtype, name, at, columns)
    };
    match dtype {
        DType::Record(fields) => {
            fields.iter().try_for_each(|field| part(&field.dtype, format!("{name}.{}", field.name)))
        }
        DType::Array(length @ ..=4, inner) => {
            "xyzw".chars().take(*length as usize).try_for_each(|axis| part(inner, format!("{name}.{axis}")))
        }
        DType::Array(length, inner) => {
            (0..*length).try_for_each(|index| part(inner, format!("{name}[{index}]")))
        }
        DType::Plain(_) if columns.len() >= 1 << 16 => {
            Err(Error::new("a record has more than 65536 numbers"))
        }
        DType::Plain(ty) => {
            columns.push(Column { name, offset, ty: ty.clone() });
            Ok(())
        }
    }
}

enum Real {
    Integer(i128),
    Float(f64),
}

/// `None` for a type that is not a real number.
fn decode(ty: &TypeStr, bytes: &[u8]) -> Option<Real> {
    let push = |bits: u64, byte: &u8| bits << 8 | u64::from(*byte);
    let bits = match ty.endianness() {
        Endianness::Big => bytes.iter().fold(0, push),
        _ => bytes.iter().rev().fold(0, push),
    };
    Some(match (ty.type_char(), ty.size_field()) {
        (TypeChar::Bool | TypeChar::Uint, 1..=8) => Real::Integer(bits.into()),
        // Shifting up and down again extends the sign.
        (TypeChar::Int, size @ 1..=8) => {
            Real::Integer(((bits << (64 - 8 * size)) as i64 >> (64 - 8 * size)).into())
        }
        (TypeChar::Float, 2) => Real::Float(Scalar::F16.number(bits)),
        (TypeChar::Float, 4) => Real::Float(Scalar::F32.number(bits)),
        (TypeChar::Float, 8) => Real::Float(f64::from_bits(bits)),
        _ => return None,
    })
}

/// `scalars` are the bits of each element's leaves in turn. Structs become records.
pub fn write(
    elements: &Elements,
    shape: &[u32],
    scalars: impl Iterator<Item = u64>,
) -> Result<Vec<u8>, Error> {
    let failed = |error: &dyn std::error::Error| Error::new(error.to_string());
    let plain = |scalar: Scalar| {
        let name = match scalar {
            Scalar::Bool => "|b1",
            Scalar::U8 => "|u1",
            Scalar::I8 => "|i1",
            Scalar::U16 => "<u2",
            Scalar::I16 => "<i2",
            Scalar::I32 => "<i4",
            Scalar::U32 => "<u4",
            Scalar::F32 => "<f4",
            Scalar::F16 => "<f2",
            Scalar::I64 => "<i8",
            Scalar::U64 => "<u8",
            Scalar::F64 => "<f8",
        };
        name.parse().map(DType::Plain).map_err(|error| failed(&error))
    };
    let mut shape: Vec<u64> = shape.iter().map(|&side| side.into()).collect();
    let is_struct = matches!(elements.element, warpscope_base::layout::Type::Struct(_));
    let dtype = match elements.scalar() {
        Some(scalar) if !is_struct => {
            if elements.leaves.len() > 1 {
                shape.push(elements.leaves.len() as u64);
            }
            plain(scalar)?
        }
        _ => {
            let columns = elements.column_names().into_iter().zip(&elements.leaves);
            let fields =
                columns.map(|(name, leaf)| Ok(Field { name: name.into(), dtype: plain(leaf.scalar)? }));
            DType::Record(fields.collect::<Result<_, Error>>()?)
        }
    };

    let options = WriteOptions::new_header_only().dtype(dtype).shape(&shape);
    let mut file = options.writer(Vec::new()).write_header_only().map_err(|error| failed(&error))?;
    for (bits, leaf) in scalars.zip(elements.leaves.iter().cycle()) {
        match leaf.scalar {
            Scalar::Bool => file.push((bits != 0).into()),
            scalar => file.extend(&bits.to_le_bytes()[..scalar.size() as usize]),
        }
    }
    Ok(file)
}

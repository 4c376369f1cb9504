//! A buffer seen as a list of like elements, and the way a file's numbers get into it.

use std::collections::BTreeSet;

use serde_json::Value as Json;
use warpscope_base::json::{float_json, scalar_bits};
use warpscope_base::layout::{Leaf, Scalar, Type};
use warpscope_base::words::count;

use crate::number::MAX_EXACT;
use crate::{Error, Loaded, MAX_BYTES, check_shape, sides, too_large};

/// Scalars in one element.
const MAX_LEAVES: usize = 65_536;

/// A file's numbers, with the last axis running fastest.
#[derive(Default)]
pub struct Numbers {
    pub values: Vec<f64>,
    /// By index, what an integer beyond 2^53 has over its nearest float. It ends with the last that has any.
    pub rounded_off: Vec<i16>,
    pub shape: Vec<usize>,
    /// For text, the line of each index of the first axis.
    pub lines: Vec<u64>,
    pub notes: Vec<String>,
    /// The value of full brightness, for the unsigned bytes or 16-bit words that pictures are kept in.
    pub full_scale: Option<f64>,
}

impl Numbers {
    pub fn push_integer(&mut self, integer: i128) {
        let nearest = integer as f64;
        if nearest as i128 != integer {
            self.rounded_off.resize(self.values.len(), 0);
            self.rounded_off.push((integer - nearest as i128) as i16);
        }
        self.values.push(nearest);
    }

    fn json(&self, index: usize) -> Json {
        let value = self.values[index];
        if value.abs() < MAX_EXACT || !value.is_finite() {
            return float_json(value);
        }
        let rest = self.rounded_off.get(index).copied().unwrap_or(0);
        let integer = serde_json::Number::from_i128((value as i128).saturating_add(rest.into()));
        integer.map_or_else(|| float_json(value), Json::Number)
    }

    /// Of one of its values, if the file is text.
    fn line_of(&self, index: usize) -> Option<u64> {
        let values_per_line = self.values.len().checked_div(self.lines.len())?;
        self.lines.get(index / values_per_line).copied()
    }
}

pub struct Elements {
    pub element: Type,
    pub leaves: Vec<Leaf>,
    /// The byte at which the first lies.
    pub offset: u32,
    pub stride: u32,
    /// The lengths of the nested arrays, outermost first. Only the first can be open.
    pub lengths: Vec<Option<u32>>,
}

impl Elements {
    /// Unwraps a type down to what it repeats.
    pub fn of(ty: &Type) -> Result<Self, Error> {
        let mut element = ty;
        let mut offset = 0;
        let mut stride = ty.size();
        let mut lengths = Vec::new();
        loop {
            match element {
                // An inner array goes on the outer one only if no padding lies between its repetitions.
                Type::Array { element: inner, count, stride: step }
                    if lengths.is_empty() || element.size() == stride =>
                {
                    lengths.push(*count);
                    element = inner;
                    stride = *step;
                }
                // A struct that only wraps its last member, or that is a header before it.
                Type::Struct(structure)
                    if lengths.is_empty()
                        && (structure.members.len() == 1 || element.runtime_array().is_some()) =>
                {
                    let last = &structure.members[structure.members.len() - 1];
                    element = &last.ty;
                    stride = last.ty.size();
                    offset += last.offset;
                }
                _ => break,
            }
        }

        let leaves = element.leaves(MAX_LEAVES + 1);
        if !(1..=MAX_LEAVES).contains(&leaves.len()) {
            return Err(Error::new(format!(
                "an element must hold from 1 to {MAX_LEAVES} numbers; use a .bin file"
            )));
        }
        Ok(Self { element: element.clone(), leaves, offset, stride, lengths })
    }

    /// The name of each scalar's column: `position.x`.
    pub fn column_names(&self) -> Vec<&str> {
        self.leaves.iter().map(|leaf| leaf.path.trim_start_matches('.')).collect()
    }

    /// The names and values of the enum that a scalar is, if it is one.
    pub fn variants(&self, leaf: &Leaf) -> Vec<(String, i32)> {
        match self.element.part_at(leaf.offset, leaf.scalar.size()).ty {
            Type::Enum(enumeration) => enumeration.variants.clone(),
            _ => Vec::new(),
        }
    }

    /// Some title is the name of one of the element's members.
    pub fn is_named_by(&self, titles: &[String]) -> bool {
        let keys: BTreeSet<String> =
            titles.iter().map(|title| key(title)).filter(|key| !key.is_empty()).collect();
        self.column_names().into_iter().any(|name| keys.contains(&key(name)))
    }

    /// The columns to read, in order. Titles that name the element's members place them; otherwise the
    /// `numeric` columns are taken as they come.
    pub fn choose_columns(&self, titles: &[String], numeric: Vec<usize>) -> Result<Vec<usize>, String> {
        let names = self.column_names();
        let keys: Vec<String> = titles.iter().map(|title| key(title)).collect();
        let find = |name: &&str| {
            let wanted = key(name);
            keys.iter().position(|key| *key == wanted && !wanted.is_empty())
        };
        let found: Vec<Option<usize>> = names.iter().map(find).collect();

        if let Some(columns) = found.iter().copied().collect::<Option<Vec<usize>>>() {
            if let Some(&column) = columns.iter().find(|&&column| keys[column + 1..].contains(&keys[column]))
            {
                return Err(format!("two columns are named `{}`", titles[column]));
            }
            return Ok(columns);
        }

        // Some names are missing. That is harmless if none is there, or each stands where it would be taken anyway.
        let is_in_place = numeric.len() == names.len()
            && found.iter().zip(&numeric).all(|(found, column)| found.is_none_or(|found| found == *column));
        match found.iter().position(Option::is_none) {
            Some(missing) if !is_in_place && found.iter().any(Option::is_some) => Err(format!(
                "no column is named `{}`; `{}` needs {}",
                names[missing],
                self.element,
                names[..names.len().min(20)].join(", ")
            )),
            _ => Ok(numeric),
        }
    }

    /// How many elements the numbers make along each axis.
    fn shape_of(&self, numbers: &Numbers) -> Result<Vec<u32>, Error> {
        let each = self.leaves.len();
        let total = numbers.values.len();
        if total == 0 {
            return Err(Error::new("the file holds no numbers"));
        }

        // The last axes lie within an element.
        let mut shape = numbers.shape.clone();
        let mut taken = 1;
        while taken < each
            && let Some(side) = shape.pop()
        {
            taken *= side;
        }
        if each == 1 {
            shape.pop_if(|side| *side == 1);
        }

        if taken != each {
            // Only a plain list is cut into elements: a table with other columns is more likely a mistake.
            let is_list = numbers.shape.len() <= 1 || numbers.shape[1..].iter().all(|side| *side == 1);
            if !is_list || !total.is_multiple_of(each) {
                let sides = sides(&numbers.shape);
                let needed = count(each as u64, "number");
                return Err(Error::new(format!(
                    "the file holds {sides} numbers, and each `{}` takes {needed}",
                    self.element
                )));
            }
            shape = vec![total / each];
        }
        Ok(if shape.is_empty() { vec![1] } else { shape.into_iter().map(|side| side as u32).collect() })
    }

    /// The scalars along each axis of the buffer, slowest first, where an open array has this length.
    fn sides(&self, open_length: u64) -> Vec<usize> {
        let arrays =
            self.lengths.iter().map(|length| length.map_or(open_length as usize, |length| length as usize));
        match self.element {
            Type::Matrix { columns, rows, .. } => arrays.chain([columns as usize, rows as usize]).collect(),
            _ => arrays.chain([self.leaves.len()]).collect(),
        }
    }

    pub fn fill(&self, mut numbers: Numbers) -> Result<Loaded, Error> {
        let shape = self.shape_of(&numbers)?;
        let length = (numbers.values.len() / self.leaves.len()) as u64;
        let unit: u64 = self.lengths.iter().flatten().map(|&length| u64::from(length)).product();
        let is_open = self.lengths.first() == Some(&None);
        let fits = length == unit || (is_open && length.is_multiple_of(unit));
        if !fits {
            let needed = if is_open { "a multiple of " } else { "" };
            let found = count(length, "element");
            return Err(Error::new(format!("the file holds {found}, and the buffer takes {needed}{unit}")));
        }
        check_shape(&numbers.shape, &self.sides(length / unit))?;
        let bytes = u64::from(self.offset) + length * u64::from(self.stride);
        if bytes > MAX_BYTES as u64 {
            return Err(too_large());
        }

        let mut words = vec![0; bytes.div_ceil(4) as usize];
        self.store(&numbers, &mut words)?;
        if self.offset > 0 {
            numbers
                .notes
                .push("the file fills the struct's last array; the members before it are zero".into());
        }
        Ok(Loaded { words, shape, notes: numbers.notes })
    }

    fn store(&self, numbers: &Numbers, words: &mut [u32]) -> Result<(), Error> {
        for (index, &value) in numbers.values.iter().enumerate() {
            let element = index / self.leaves.len();
            let leaf = &self.leaves[index % self.leaves.len()];
            let json = numbers.json(index);
            let bits = scalar_bits(leaf.scalar, &json).map_err(|needed| {
                let given =
                    if json.is_u64() || json.is_i64() { json.to_string() } else { format!("{value:?}") };
                Error {
                    line: numbers.line_of(index),
                    message: format!("element [{element}]{} needs {needed}, not {given}", leaf.path),
                }
            })?;
            leaf.scalar.store(words, self.offset + element as u32 * self.stride + leaf.offset, bits);
        }
        Ok(())
    }

    /// The scalar that every leaf is, if they are alike.
    pub fn scalar(&self) -> Option<Scalar> {
        let first = self.leaves[0].scalar;
        self.leaves.iter().all(|leaf| leaf.scalar == first).then_some(first)
    }
}

/// A title without its case, its punctuation and a unit in round brackets: `Position X (mm)` is `position.x`.
fn key(title: &str) -> String {
    let name = title.split('(').next().unwrap_or(title);
    name.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

//! The description of a panel: a tree of controls, each with the editor for its type.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use warpscope_base::layout::{Scalar, Type};
use warpscope_data::number::significant;
use warpscope_data::units::{System, shown_value};
use warpscope_dotnet::{self as dotnet, Number};

use super::Figure;

/// A larger array within a value is shown, and not edited.
const EDITED_ARRAY_BYTES: u32 = 512;
/// The significant digits of a number that was converted to another unit.
const CONVERTED_DIGITS: usize = 6;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Panel {
    pub controls: Vec<Control>,
    pub figures: Vec<Figure>,
    pub has_update: bool,
}

impl Panel {
    /// Every control, those within groups too.
    pub fn all(&self) -> Vec<&Control> {
        // Breadth first: the list is its own queue.
        let mut all = Vec::from_iter(&self.controls);
        let mut next = 0;
        while let Some(&control) = all.get(next) {
            if let ControlKind::Group(inner) = &control.kind {
                all.extend(inner);
            }
            next += 1;
        }
        all
    }

    pub fn fields(&self) -> impl Iterator<Item = (&str, &Field)> {
        self.all().into_iter().filter_map(|control| match &control.kind {
            ControlKind::Field(field) => Some((control.path.as_str(), &**field)),
            _ => None,
        })
    }

    pub fn field(&self, path: &str) -> Option<&Field> {
        self.fields().find(|(known, _)| *known == path).map(|(_, field)| field)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Control {
    /// As a launch names it. Unique in the panel.
    pub path: String,
    pub label: String,
    pub tooltip: Option<String>,
    pub key: Option<String>,
    /// One of the state's expressions.
    pub show_if: Option<u32>,
    pub kind: ControlKind,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ControlKind {
    Group(Vec<Control>),
    Button,
    Field(Box<Field>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    pub editor: Editor,
    /// What its initialiser gives.
    #[serde(with = "warpscope_base::json::as_text")]
    pub default: Json,
    pub read_only: bool,
    /// A change takes effect through `Start`, so it starts the run again.
    pub restarts: bool,
    /// Neither `Start` nor `Update` assigns to it, so what it holds is what the user gave.
    pub is_input: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Editor {
    Number(NumberStyle),
    Flag,
    /// An enum's names and values.
    Choice(Vec<(String, i32)>),
    Text,
    /// Any value that is typed unseen.
    Password(Box<Editor>),
    /// Three or four floats from 0 to 1.
    Color,
    /// The components of a vector.
    Row(Vec<Part>),
    /// The members of a struct or an object, or the rows of a matrix.
    Parts(Vec<Part>),
    /// A short array, whose value is known as JSON. `blank` is a new item.
    List {
        item: Box<Editor>,
        #[serde(with = "warpscope_base::json::as_text")]
        blank: Json,
    },
    /// A value or null. `blank` is the value that it starts with.
    Optional {
        value: Box<Editor>,
        #[serde(with = "warpscope_base::json::as_text")]
        blank: Json,
    },
    /// An array of any length, which stays in the run. Each column is a scalar of its element.
    Array {
        shows: Shows,
        columns: Vec<Part>,
    },
    /// Shown, and not edited.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Shows {
    /// Its length, with the table folded away.
    Summary,
    Table,
    /// A place to drop a file.
    File,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    /// A struct's member. Other parts go by their index.
    pub member: Option<String>,
    /// The index in a list, or a column's word within its element.
    pub index: u32,
    pub label: String,
    pub tooltip: Option<String>,
    pub read_only: bool,
    pub editor: Editor,
}

impl Part {
    pub fn new(index: u32, label: impl Into<String>, editor: Editor) -> Self {
        Self { member: None, index, label: label.into(), tooltip: None, read_only: false, editor }
    }

    pub fn of<'a>(&self, whole: &'a Json) -> &'a Json {
        match &self.member {
            Some(member) => &whole[member],
            None => &whole[self.index as usize],
        }
    }

    /// `whole` with this part changed. A value that is not of the editor's shape stays as it is.
    pub fn replaced(&self, mut whole: Json, value: Json) -> Json {
        match (&mut whole, &self.member) {
            (Json::Object(members), Some(member)) => {
                members.insert(member.clone(), value);
            }
            (Json::Array(items), None) if items.len() > self.index as usize => {
                items[self.index as usize] = value
            }
            _ => {}
        }
        whole
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NumberStyle {
    pub is_whole: bool,
    /// A `float`, whose digits past the seventh mean nothing.
    pub is_single: bool,
    /// What its type and its `Range` allow.
    pub limits: [f64; 2],
    pub has_slider: bool,
    pub step: Option<f64>,
    pub pow2: bool,
    pub log: bool,
    pub format: String,
    pub unit: String,
}

impl NumberStyle {
    pub fn of(scalar: Scalar) -> Self {
        let limits = match scalar {
            Scalar::Bool => [0.0, 1.0],
            Scalar::U8 => [0.0, u8::MAX.into()],
            Scalar::I8 => [i8::MIN.into(), i8::MAX.into()],
            Scalar::U16 => [0.0, u16::MAX.into()],
            Scalar::I16 => [i16::MIN.into(), i16::MAX.into()],
            Scalar::I32 => [i32::MIN.into(), i32::MAX.into()],
            Scalar::U32 => [0.0, u32::MAX.into()],
            Scalar::F32 => [-3.4e38, 3.4e38],
            Scalar::F16 => [-65504.0, 65504.0],
            Scalar::I64 => [i64::MIN as f64, i64::MAX as f64],
            Scalar::U64 => [0.0, u64::MAX as f64],
            Scalar::F64 => [f64::MIN, f64::MAX],
        };
        let is_single = matches!(scalar, Scalar::F32 | Scalar::F16);
        Self { is_whole: !scalar.is_float(), is_single, limits, ..Self::default() }
    }

    /// In its format and a system of units, without the unit.
    pub fn spell(&self, number: f64, system: System) -> String {
        let shown = shown_value(number, &self.unit, system);
        let number = if shown != number {
            Number::Double(significant(shown, CONVERTED_DIGITS))
        } else if self.is_whole && self.limits[0] == f64::from(i32::MIN) {
            // In hexadecimal or binary, a negative `int` has 32 bits.
            Number::Int(number as i32)
        } else if self.is_whole && self.limits[1] > i64::MAX as f64 {
            Number::Unsigned(number as u64)
        } else if self.is_whole {
            Number::Long(number as i64)
        } else if self.is_single {
            Number::Single(number as f32)
        } else {
            Number::Double(number)
        };
        // A format for whole numbers does not suit one that was converted.
        dotnet::number(number, &self.format).or_else(|_| dotnet::number(number, "")).unwrap_or_default()
    }

    /// Why a number cannot be the value. `spell` writes a number as the box does.
    pub fn check(&self, number: f64, spell: &dyn Fn(f64) -> String) -> Result<(), String> {
        let [low, high] = self.limits;
        // Compared as they are stored, so that a `float` at its limit is not refused for its rounding.
        let stored = |number: f64| if self.is_single { f64::from(number as f32) } else { number };
        if !(stored(low)..=stored(high)).contains(&stored(number)) {
            return Err(format!("must be from {} to {}", spell(low), spell(high)));
        }
        if self.is_whole && number.fract() != 0.0 {
            return Err("must be a whole number".into());
        }
        if self.pow2 && number.log2().fract() != 0.0 {
            let below = number.max(low).max(1e-30).log2().floor().exp2();
            return Err(format!("must be a power of two, such as {}", spell(below)));
        }
        Ok(())
    }
}

impl Editor {
    /// For a value that has a type and no attributes.
    pub fn of(ty: &Type) -> Self {
        match ty {
            Type::Scalar(Scalar::Bool) => Self::Flag,
            Type::Scalar(scalar) | Type::Atomic(scalar) => Self::Number(NumberStyle::of(*scalar)),
            Type::Enum(enumeration) => Self::Choice(enumeration.variants.clone()),
            Type::Vector { .. } => Self::Row(Self::parts_of(ty)),
            Type::Array { count: None, .. } => Self::Other,
            Type::Array { .. } if ty.size() > EDITED_ARRAY_BYTES => Self::Other,
            _ => Self::Parts(Self::parts_of(ty)),
        }
    }

    fn parts_of(ty: &Type) -> Vec<Part> {
        let mut parts = Vec::new();
        for (index, (_offset, part_type)) in (0..).zip(ty.parts()) {
            let label = ty.part_name(index).trim_start_matches('.').to_owned();
            let member = matches!(ty, Type::Struct(_)).then(|| label.clone());
            parts.push(Part { member, ..Part::new(index, label, Self::of(&part_type)) });
        }
        parts
    }

    /// Whether it or a part of it passes a test.
    pub fn any(&self, test: &dyn Fn(&Self) -> bool) -> bool {
        if test(self) {
            return true;
        }
        match self {
            Self::Row(parts) | Self::Parts(parts) | Self::Array { columns: parts, .. } => {
                parts.iter().any(|part| part.editor.any(test))
            }
            Self::Password(inner) | Self::List { item: inner, .. } | Self::Optional { value: inner, .. } => {
                inner.any(test)
            }
            _ => false,
        }
    }

    pub fn is_secret(&self) -> bool {
        self.any(&|editor| matches!(editor, Self::Password(_)))
    }

    /// Whether every number of a value is within its range.
    pub fn allows(&self, value: &Json) -> bool {
        match self {
            Self::Number(style) => {
                value.as_f64().is_none_or(|number| style.check(number, &|_| String::new()).is_ok())
            }
            Self::Password(inner) | Self::Optional { value: inner, .. } => inner.allows(value),
            Self::Row(parts) | Self::Parts(parts) => {
                parts.iter().all(|part| part.editor.allows(part.of(value)))
            }
            Self::List { item, .. } => {
                value.as_array().into_iter().flatten().all(|element| item.allows(element))
            }
            _ => true,
        }
    }
}

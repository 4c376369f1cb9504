//! The editor for a script's type, as its attributes shape it.

use serde_json::Value as Json;
use warpscope_base::json;
use warpscope_base::layout::{self, COMPONENTS};
use warpscope_protocol::panel::{Editor, NumberStyle, Part, Shows};
use warpscope_script::ir::{self, Attributes, Scalar, Type};

/// Boxes of one field. A struct may hold lists of itself, so this also ends that recursion.
const MAX_PARTS: u32 = 512;
const MAX_DEPTH: u32 = 6;
/// A box holds a `double`, in which whole numbers are exact up to here.
const MAX_EXACT: f64 = 9_007_199_254_740_991.0;

pub(super) fn editor(program: &ir::Program, ty: &Type, attributes: &Attributes) -> Editor {
    let mut editors = Editors { program, parts_left: MAX_PARTS };
    match ty.element() {
        Some((element, rank)) if program.layout(&element).is_some() && (!attributes.list || rank > 1) => {
            let shows = match attributes {
                Attributes { file: true, .. } => Shows::File,
                Attributes { table: true, .. } => Shows::Table,
                _ => Shows::Summary,
            };
            let mut columns = Vec::new();
            if let Some(layout) = program.layout(&element) {
                flatten(Part::new(0, "", editors.of(&element, attributes, 0)), &layout, &mut columns);
            }
            Editor::Array { shows, columns }
        }
        _ => editors.of(ty, attributes, 0),
    }
}

/// A member's name as a label: `maxSpeed` stays as it is, so that it can be found in the code.
pub(super) fn label(path: &str, attributes: &Attributes) -> String {
    attributes.label.clone().unwrap_or_else(|| path.rsplit('.').next().unwrap_or(path).into())
}

/// Adds a column for each scalar of `part`, whose index is its first word.
fn flatten(part: Part, ty: &layout::Type, columns: &mut Vec<Part>) {
    let inner = match &part.editor {
        Editor::Row(inner) | Editor::Parts(inner) => inner.clone(),
        Editor::Color => {
            let channel = |(index, name)| Part::new(index, name, Editor::of(&layout::Type::F32));
            (0..ty.part_count()).zip(["r", "g", "b", "a"]).map(channel).collect()
        }
        Editor::Other | Editor::Password(_) => return,
        _ => return columns.push(part),
    };
    for inner in inner {
        let Some((offset, ty)) = ty.part(inner.index) else { continue };
        let joint = if part.label.is_empty() || inner.label.starts_with('[') { "" } else { "." };
        let column = Part {
            index: part.index + offset / 4,
            label: format!("{}{joint}{}", part.label, inner.label),
            read_only: part.read_only || inner.read_only,
            ..inner
        };
        flatten(column, &ty, columns);
    }
}

struct Editors<'a> {
    program: &'a ir::Program,
    parts_left: u32,
}

impl Editors<'_> {
    fn of(&mut self, ty: &Type, attributes: &Attributes, depth: u32) -> Editor {
        let Some(left) = self.parts_left.checked_sub(1).filter(|_| depth <= MAX_DEPTH) else {
            return Editor::Other;
        };
        self.parts_left = left;
        let program = self.program;
        let mut inner = |ty: &Type, attributes: &Attributes| self.of(ty, attributes, depth + 1);
        match *ty {
            Type::String if attributes.password => Editor::Password(Box::new(Editor::Text)),
            Type::String => Editor::Text,
            Type::Scalar(scalar) if attributes.password => {
                Editor::Password(Box::new(number(scalar, attributes)))
            }
            Type::Scalar(Scalar::Bool) => Editor::Flag,
            Type::Scalar(scalar) => number(scalar, attributes),
            Type::Enum(id) => Editor::Choice(program[id].variants.clone()),
            Type::Vector(Scalar::Float, 3 | 4) if attributes.color => Editor::Color,
            Type::Vector(scalar, size) => {
                let component =
                    |(index, name)| Part::new(index, name, inner(&Type::Scalar(scalar), attributes));
                Editor::Row((0..size.into()).zip(COMPONENTS).map(component).collect())
            }
            Type::Matrix(rows, size) => {
                let row = |index| {
                    Part::new(
                        index,
                        format!("[{index}]"),
                        inner(&Type::Vector(Scalar::Float, size), attributes),
                    )
                };
                Editor::Parts((0..rows.into()).map(row).collect())
            }
            Type::Struct(id) => {
                let member = |(index, field): (u32, &ir::Field)| {
                    let own = Attributes {
                        password: attributes.password || field.attributes.password,
                        ..field.attributes.clone()
                    };
                    Part {
                        member: Some(field.name.clone()),
                        tooltip: own.tooltip.clone(),
                        read_only: own.read_only,
                        ..Part::new(index, label(&field.name, &own), inner(&field.ty, &own))
                    }
                };
                Editor::Parts(
                    (0..)
                        .zip(&program[id].fields)
                        .filter(|(_, it)| !it.attributes.hidden)
                        .map(member)
                        .collect(),
                )
            }
            Type::Array(ref element, 1) => {
                let item = inner(element, attributes);
                Editor::List { blank: blank(program, element, &item), item: Box::new(item) }
            }
            _ => Editor::Other,
        }
    }
}

/// A list's new item: zeros, or the nearest number that its range allows.
fn blank(program: &ir::Program, ty: &Type, editor: &Editor) -> Json {
    match (editor, ty) {
        (Editor::Number(style), _) => {
            let number = f64::from(style.pow2).max(style.limits[0]).min(style.limits[1]);
            if style.is_whole { (number as i64).into() } else { number.into() }
        }
        (Editor::Parts(parts), Type::Struct(id)) => {
            let member = |part: &Part| {
                let field = &program[*id].fields[part.index as usize];
                (field.name.clone(), blank(program, &field.ty, &part.editor))
            };
            parts.iter().map(member).collect()
        }
        (Editor::Row(parts), Type::Vector(scalar, _)) => {
            parts.iter().map(|part| blank(program, &Type::Scalar(*scalar), &part.editor)).collect()
        }
        (Editor::Password(inner), _) => blank(program, ty, inner),
        (_, Type::String) => "".into(),
        _ => program.layout(ty).map_or(Json::Array(Vec::new()), |layout| json::decode(&layout, &[])),
    }
}

fn number(scalar: Scalar, attributes: &Attributes) -> Editor {
    let wide = |limits| NumberStyle { limits, is_whole: scalar.is_integer(), ..NumberStyle::default() };
    let plain = match scalar.layout() {
        Some(scalar) => NumberStyle::of(scalar),
        None if scalar == Scalar::Double => wide([f64::MIN, f64::MAX]),
        None => wide([if scalar == Scalar::Long { -MAX_EXACT } else { 0.0 }, MAX_EXACT]),
    };
    // `0.1f` reaches us as 0.10000000149.
    let tidy = |it: f64| {
        if f64::from(it as f32) == it && !plain.is_whole {
            (it as f32).to_string().parse().unwrap_or(it)
        } else {
            it
        }
    };
    let [least, most] = plain.limits;
    let limits =
        attributes.range.map_or(plain.limits, |(low, high)| [tidy(low).max(least), tidy(high).min(most)]);
    Editor::Number(NumberStyle {
        limits,
        has_slider: attributes.range.is_some()
            && !attributes.no_slider
            && limits[0] < limits[1]
            && limits[1] < 1e38,
        step: attributes.step.filter(|step| *step > 0.0).map(tidy),
        pow2: attributes.pow2,
        log: attributes.log && limits[0] > 0.0,
        format: attributes.format.clone().unwrap_or_default(),
        unit: attributes.unit.clone().unwrap_or_default(),
        ..plain
    })
}
